//! Internal to hiprun: runs AMDGPU machine code on the host. Nothing here is a stable interface.
//!
//! The emulator knows addresses, not names or printf. It runs the loads, stores and atomics that a
//! GPU would, so the code above it is the same for both.

mod alu;
mod dispatch;
mod error;
mod exec;
pub mod float;
mod image;
mod isa;
mod listing;
mod memory;
mod registers;
mod simd;
mod translate;

pub use crate::dispatch::{Control, Dispatch, DispatchEnd, DispatchOutcome, WaveWrite, WriteWatch};
pub use crate::error::{Access, Error, Fault, FaultKind, Position, Space};
pub use crate::image::Image;
pub use crate::isa::TextOperand;
pub use crate::listing::{Decoded, disassemble, opcodes};
pub use crate::memory::{Allocation, Memory};

use hiprun_object::{Object, Target};

/// One emulated GPU.
#[derive(Debug)]
pub struct Emulator {
    target: Target,
    family: isa::Family,
    memory: Memory,
}

impl Emulator {
    /// A GPU for `target`, such as `gfx942`, `gfx90a:xnack-` or `gfx11-generic`.
    pub fn new(target: &str) -> Result<Self, Error> {
        let (target, family) = isa::Family::named(target)?;
        Ok(Self { target, family, memory: Memory::default() })
    }

    /// The GPU's memory.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    /// Places and relocates an object.
    pub fn load(&self, object: &Object) -> Result<Image, Error> {
        Image::load(&self.memory, object)
    }

    /// The most waves that one host thread has in flight.
    pub const RESIDENT_WAVES: u32 = 512;

    /// Runs a kernel to its end, on this thread and `dispatch.threads - 1` more.
    pub fn run(&self, dispatch: &Dispatch) -> Result<DispatchOutcome, Error> {
        exec::run(self, dispatch)
    }
}
