//! HIP's C interface as data: its error codes, constants and structs, and the pointers that
//! callers pass.
//!
//! Everything has HIP's own name, by which a test holds it to HIP's headers. A field whose name
//! starts with `_` stands for fields that the runtime leaves alone.

#![allow(non_camel_case_types, non_snake_case)]

mod constants;
mod pointers;
mod properties;
mod status;
mod structs;

pub use constants::*;
pub use pointers::{Address, Handle, In, Out, Text};
pub use properties::*;
pub use status::*;
pub use structs::*;
