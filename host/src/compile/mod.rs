//! Compiling HIP, OpenCL C and Rust with the user's own compilers.

mod cache;
mod cargo;
mod clang;
mod error;
mod find_clang;
mod headers;
mod instance;
mod messages;
mod program;
mod rocm;
mod source;

pub use error::CompileError;
pub use messages::Messages;
pub use source::{Compile, DEFAULT_TARGET, is_source};
