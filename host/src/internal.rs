//! What only hiprun's own fronts and fuzzers need. Nothing here is a stable interface.

use hiprun_object::{Container, Kernel, Object, Scalar};

pub use crate::backend::ROCM_STACK_CUT;
pub use crate::backend::emulator::figures;
pub use crate::device::{AddressSpace, Call, Label, MemoryKind, Span};
use crate::launch::Inner;
pub use crate::launch::delivery::Waits;
#[cfg(feature = "cli")]
pub use crate::launch::listener::{Listener, Listening, Speaker};
pub use crate::launch::{Company, DirectModule, LaunchExt, Progress};
use crate::{Arg, Buffer, CodeObject, Launch, Module};

#[cfg(feature = "analysis")]
pub mod analysis {
    pub use crate::analysis::*;
}

pub mod array {
    pub use crate::array::*;
}

#[cfg(feature = "capture")]
pub mod capture {
    pub use crate::capture::*;
}

#[cfg(feature = "compile")]
pub mod compile {
    pub use crate::compile::*;
}

#[cfg(feature = "cli")]
pub mod hosted {
    pub use crate::backend::hip::hosted::*;
}

pub mod host_code {
    pub use crate::host_code::*;
}

#[cfg(feature = "cli")]
pub mod notice {
    pub use crate::notice::*;
}

pub mod files {
    pub use crate::files::*;
}

#[cfg(feature = "lines")]
pub mod lines {
    pub use crate::lines::*;
}

#[cfg(feature = "report-text")]
pub mod report_text {
    pub use crate::report_text::*;
}

#[cfg(feature = "cli")]
pub mod session {
    pub use crate::session::*;
}

pub mod syntax {
    pub use crate::syntax::*;
}

#[cfg(feature = "cli")]
pub mod triton {
    pub use crate::triton::*;
}

pub mod words {
    pub use crate::words::*;
}

/// The file's entries.
pub fn container(code: &CodeObject) -> &Container {
    &code.container
}

/// The kernel that `launch` is of.
pub fn kernel<'a>(launch: &Launch<'a>) -> &'a Kernel {
    launch.kernel
}

/// The object that `launch` is of.
pub fn object<'a>(launch: &Launch<'a>) -> &'a Object {
    &launch.unit.object
}

/// Whether the object that `launch` is of has line tables.
pub fn has_line_tables(launch: &Launch<'_>) -> bool {
    launch.unit.object.has_line_tables()
}

/// For each kernel, the shortest name that [`Module::launch`] finds it by.
pub fn kernel_names(module: &Module) -> Vec<String> {
    module.kernel_names()
}

/// The element type and extents of a global variable, where the debug information has them.
pub fn type_of_global(module: &Module, name: &str) -> Option<(Scalar, Vec<u64>)> {
    module.type_of_global(name)
}

/// Tells that `arg` holds the address of `buffer`. The launch keeps it, and its reports call it `name`.
pub fn add_inner_buffer<T>(arg: &mut Arg, name: String, buffer: &Buffer<T>) {
    arg.1.push(Inner { name, buffer: buffer.raw.clone() });
}
