//! What only the `hiprun` command needs. Nothing here is a stable interface.

use hiprun_object::{Container, Kernel, Target};

pub use crate::backend::ROCM_STACK_CUT;
use crate::backend::emulator;
pub use crate::launch::{LaunchExt, Progress};
use crate::launch::{check_lds, check_shape, check_support};
use crate::{CodeObject, Device, Dim3, Launch, Result};

/// Small pieces of messages.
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

/// Whether the object that `launch` is of has line tables.
pub fn has_line_tables(launch: &Launch<'_>) -> bool {
    launch.unit.object.has_line_tables()
}

/// Checks all of a launch but its arguments, against `device`, or else any GPU of `target`.
/// A block of `None` is the kernel's default.
pub fn check_launch(
    kernel: &Kernel,
    target: &Target,
    device: Option<&Device>,
    grid: Dim3,
    block: Option<Dim3>,
    shared: u64,
) -> Result<()> {
    let limits =
        device.map_or_else(|| emulator::describe(target), |device| device.describe().clone());
    check_shape(&limits, kernel, grid, block)?;
    check_lds(&limits, kernel, shared)?;
    check_support(&limits, kernel)
}
