//! Arrays of numbers as kernels hold them: element types, shapes, files, random contents and comparison.

mod compare;
mod element;
mod error;
pub mod file;
mod layout;
mod literal;
pub mod npy;
mod random;

pub use compare::{Difference, Mismatch, Tolerance};
pub use element::{Class, Element, Number};
pub use error::ArrayError;
pub use layout::Layout;
pub use literal::is_number;
pub use random::Random;
