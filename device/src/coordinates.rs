//! Where a thread is in its launch.

use crate::shim;

/// A position or a size along the three axes of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dim3 {
    /// The axis that varies fastest.
    pub x: u32,
    /// The second axis.
    pub y: u32,
    /// The third axis.
    pub z: u32,
}

#[inline(always)]
fn per_axis(value: impl Fn(u32) -> u32) -> Dim3 {
    Dim3 { x: value(0), y: value(1), z: value(2) }
}

/// This thread's position in its block: HIP's `threadIdx`.
#[inline(always)]
pub fn thread_idx() -> Dim3 {
    per_axis(|axis| shim::__hiprun_thread_index(axis))
}

/// This block's position in the grid: HIP's `blockIdx`.
#[inline(always)]
pub fn block_idx() -> Dim3 {
    per_axis(|axis| shim::__hiprun_block_index(axis))
}

/// The threads of a block: HIP's `blockDim`.
#[inline(always)]
pub fn block_dim() -> Dim3 {
    per_axis(|axis| shim::__hiprun_block_size(axis))
}

/// The blocks of the grid: HIP's `gridDim`.
#[inline(always)]
pub fn grid_dim() -> Dim3 {
    // A size is never 0; saying so keeps the panic handler out of the kernel.
    per_axis(|axis| shim::__hiprun_grid_threads(axis) / shim::__hiprun_block_size(axis).max(1))
}
