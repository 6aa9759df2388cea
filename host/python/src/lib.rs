//! `hiprun._native`: what the Python package needs of the library. `hiprun/_native.pyi` has its types.
//!
//! Nothing here knows NumPy, and no argument is trusted: whatever Python passes, no memory is misused.

mod code;
mod dlpack;
mod errors;
mod fork;
mod launch;
mod memory;
mod numbers;
mod outcome;
mod records;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use hiprun::internal::figures;

    #[pymodule_export]
    use crate::{
        code::{Kernel, Module, compile, describe_target, is_source},
        dlpack::describe_capsule,
        fork::after_fork,
        launch::Options,
        memory::{Memory, address_of},
        numbers::{pack_number, passes_for},
        outcome::Outcome,
        records::Dump,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const DEFAULT_TARGET: &str = hiprun::internal::compile::DEFAULT_TARGET;
    #[pymodule_export]
    const FIRST_DEVICE_ADDRESS: u64 = hiprun_emulator::DEVICE_ADDRESSES.start;
    #[pymodule_export]
    const COMPUTE_UNITS: u32 = figures::COMPUTE_UNITS;
    #[pymodule_export]
    const THREADS_PER_UNIT: u32 = figures::THREADS_PER_UNIT;
    #[pymodule_export]
    const REGISTERS: i32 = figures::REGISTERS;
    #[pymodule_export]
    const CLOCK: i32 = figures::CLOCK;
    #[pymodule_export]
    const BUS_WIDTH: i32 = figures::BUS_WIDTH;
}
