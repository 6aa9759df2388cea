//! Arrays of numbers as kernels hold them: element types, shapes and `.npy` files.

mod element;
mod layout;
pub mod npy;

pub use element::{Class, Element, Number, is_number};
pub use layout::Layout;
