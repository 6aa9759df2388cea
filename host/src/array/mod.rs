//! Arrays of numbers as kernels hold them: element types, shapes and `.npy` files.

mod element;
mod error;
mod layout;
mod literal;
pub mod npy;

pub use element::{Class, Element, Number};
pub use error::ArrayError;
pub use layout::Layout;
pub use literal::is_number;
