//! Requests that do not fit the kernel or the device.

use super::Cause;
use crate::Dim3;

/// How a request fails to fit the kernel or the device.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Misfit {
    /// A target's name that is none.
    #[error("{0}")]
    Target(Cause),
    /// No kernel has the name.
    #[error("no kernel is named `{name}`; the file has {}", list(kernels))]
    UnknownKernel { name: String, kernels: Vec<String> },
    /// A name fits several kernels, or none was given and there are several.
    #[error("more than one kernel fits; name one of {}", list(kernels))]
    #[non_exhaustive]
    AmbiguousKernel { kernels: Vec<String> },
    /// Too many or too few arguments.
    #[error("{signature} takes {wanted} argument{}, but got {found}", if *wanted == 1 { "" } else { "s" })]
    #[non_exhaustive]
    ArgumentCount { signature: String, wanted: usize, found: usize },
    /// An argument of the wrong width or kind.
    #[error("argument {index} of {signature} must be {wanted}, but is {found}")]
    #[non_exhaustive]
    Argument { signature: String, index: usize, wanted: String, found: String },
    /// A buffer that another device allocated.
    #[error("argument {index} is a buffer of another device")]
    #[non_exhaustive]
    ForeignBuffer { index: usize },
    /// A dimension of 0.
    #[error("grid {grid} and block {block}: no dimension may be 0")]
    #[non_exhaustive]
    Empty { grid: Dim3, block: Dim3 },
    /// More threads in a block than the kernel or the device allows.
    #[error("block {block} has {} threads, but `{kernel}` allows at most {max}", block.count())]
    #[non_exhaustive]
    BlockTooLarge { kernel: String, block: Dim3, max: u32 },
    /// A block other than the one the kernel was compiled for.
    #[error("`{kernel}` requires block {required}, not {block}")]
    #[non_exhaustive]
    RequiredBlock { kernel: String, block: Dim3, required: Dim3 },
    /// More blocks than the device can number.
    #[error("grid {grid} is too large: with block {block}, dimension {axis} can be at most {max}")]
    #[non_exhaustive]
    GridTooLarge { grid: Dim3, block: Dim3, axis: char, max: u32 },
    /// More LDS than a block can have.
    #[error(
        "{fixed} bytes of static and {dynamic} of dynamic shared memory exceed the {max} that a block can have"
    )]
    #[non_exhaustive]
    SharedTooLarge { fixed: u32, dynamic: u64, max: u32 },
    /// A stack size that the target cannot give.
    #[error("a stack of {bytes} bytes per thread is more than the {max} that {target} allows")]
    #[non_exhaustive]
    StackTooLarge { bytes: u64, max: u32, target: String },
    /// A larger stack than a module with globals was loaded for.
    #[error(
        "a stack of {bytes} bytes needs the module to be loaded again, which would reset its globals: \
         it is loaded for {loaded}; call `Module::reserve_stack` before its first use"
    )]
    #[non_exhaustive]
    StackNotReserved { bytes: u32, loaded: u32 },
    /// A printf buffer size that the format cannot express.
    #[error("a printf buffer of {bytes} bytes is out of range: it must have {min} to {max}")]
    #[non_exhaustive]
    PrintfBuffer { bytes: u64, min: u64, max: u64 },
    /// Origins were asked of a GPU.
    #[error(
        "{device} cannot tell which thread printed a line: packets carry no thread id, and only the emulator sees who writes them"
    )]
    #[non_exhaustive]
    NoOrigins { device: String },
    /// Checkers or a profile were asked of a GPU.
    #[error("{device} cannot check or profile a kernel: only the emulator sees each instruction")]
    #[non_exhaustive]
    NoCheckers { device: String },
    /// No global variable has the name.
    #[error("no global variable is named `{name}`; the file has {}", list(globals))]
    #[non_exhaustive]
    UnknownGlobal { name: String, globals: Vec<String> },
    /// A global variable that is not a whole number of the elements asked for.
    #[error(
        "global `{name}` has {bytes} bytes, which is no whole number of {element}-byte elements"
    )]
    #[non_exhaustive]
    GlobalSize { name: String, bytes: u64, element: usize },
    /// A copy that reaches past the end of a buffer.
    #[error("{count} elements from index {start} do not fit in a buffer of {len}")]
    #[non_exhaustive]
    Range { start: usize, count: usize, len: usize },
}

/// Names the first few of `names`: a library can have thousands.
fn list(names: &[String]) -> String {
    const SHOWN: usize = 12;
    let shown: Vec<_> = names.iter().take(SHOWN).map(|name| format!("`{name}`")).collect();
    match names.len() {
        0 => "none".to_owned(),
        1..=SHOWN => shown.join(", "),
        all => format!("{} and {} more", shown.join(", "), all - SHOWN),
    }
}
