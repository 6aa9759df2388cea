//! `printf!` and `println!` for AMDGPU kernels.
//!
//! ```text
//! #![no_std]
//! #![feature(abi_gpu_kernel)]
//!
//! use hiprun_device::{printf, println, thread_idx};
//!
//! #[unsafe(no_mangle)]
//! pub extern "gpu-kernel" fn hello(value: f32) {
//!     printf!("thread %u: %f\n", thread_idx().x, value);
//!     println!("value = {value:.3}");
//! }
//! ```
//!
//! `hiprun my-package 2.5 --block 4` builds that with a stable toolchain and runs it.
//!
//! Nothing is formatted on the GPU. A call stores the hash of its format and its arguments in HIP's printf buffer,
//! and the host makes the text. The crate type-checks for any target, but a call links only for `amdgcn-amd-amdhsa`.
//!
//! The default feature `panic-handler` prints a panic's place and any literal message to stderr, then traps.

#![no_std]

#[expect(missing_docs, reason = "only the macros use it")]
mod argument;
mod coordinates;
#[expect(missing_docs, reason = "only the macros use it")]
mod field;
#[expect(missing_docs, reason = "only the macros use it")]
mod format;
#[expect(missing_docs, reason = "only the macros use it")]
mod packet;
#[cfg(all(feature = "panic-handler", target_arch = "amdgpu"))]
mod panic;
mod shim;

pub use coordinates::{Dim3, block_dim, block_idx, grid_dim, thread_idx};

/// What the macros and the `hiprun` command use. Any release may change it.
#[doc(hidden)]
pub mod __private {
    pub use hiprun_macros::{lower_c, lower_rust};

    pub use crate::argument::*;
    pub use crate::field::Kind;
    pub use crate::format::{Choice, Part, Template};
    pub use crate::packet::{Stream, send};

    /// The header for HIP C++ and OpenCL C.
    pub const HEADER: &str = include_str!("../include/hiprun.h");
}

/// Prints with a C format. The packet is the one that clang writes for the same call.
///
/// | Conversion | Argument |
/// |---|---|
/// | `%d %i %u %o %x %X %c`, also with `h` or `hh`; a `*` | an integer of up to 32 bits, `bool` or `char` |
/// | the same with `l`, `ll`, `j`, `z` or `t` | `i64`, `u64`, `isize` or `usize` |
/// | `%f %e %g %a` and their capitals | `f32` or `f64` |
/// | `%s` | `&str` or `&CStr` |
/// | `%p` | a pointer or a reference |
///
/// Anything else, and a wrong number of arguments, is a compile error.
#[macro_export]
macro_rules! printf {
    ($($call:tt)*) => { $crate::__private::lower_c!($crate, $($call)*) };
}

/// Prints with a Rust format, and gives the text that `std::print!` gives.
///
/// Arguments may be integers, floats, `bool`, `char`, `&str`, pointers, and references to those. A type's own
/// `Display` or `Debug` is not used, as that would need `core::fmt` on the GPU.
#[macro_export]
macro_rules! print {
    ($($call:tt)*) => { $crate::__private::lower_rust!($crate, Stdout, "", $($call)*) };
}

/// Like [`print!`], with a newline.
#[macro_export]
macro_rules! println {
    () => { $crate::print!("\n") };
    ($($call:tt)*) => { $crate::__private::lower_rust!($crate, Stdout, "\n", $($call)*) };
}

/// Like [`print!`], to stderr.
#[macro_export]
macro_rules! eprint {
    ($($call:tt)*) => { $crate::__private::lower_rust!($crate, Stderr, "", $($call)*) };
}

/// Like [`println!`], to stderr.
#[macro_export]
macro_rules! eprintln {
    () => { $crate::eprint!("\n") };
    ($($call:tt)*) => { $crate::__private::lower_rust!($crate, Stderr, "\n", $($call)*) };
}
