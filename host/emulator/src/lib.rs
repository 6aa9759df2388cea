//! Internal to hiprun: runs AMDGPU machine code on the host. Nothing here is a stable interface.
//!
//! The emulator knows addresses, not names or printf. It runs the loads, stores and atomics that a
//! GPU would, so the code above it is the same for both.

mod alu;
mod checkers;
mod dispatch;
mod error;
mod exec;
pub mod float;
mod image;
mod inspection;
mod isa;
mod listing;
mod memory;
mod native;
mod probe;
mod registers;
mod simd;
mod translate;
mod x86;

pub use crate::dispatch::{
    Control, Dispatch, DispatchEnd, DispatchOutcome, Standoff, WaveWrite, WriteWatch,
};
pub use crate::error::{Access, Deadlock, Error, Fault, FaultKind, Position, RegisterKind, Space};
pub use crate::image::Image;
pub use crate::inspection::{
    AfterSkip, Alarm, AlarmKind, Checks, Counts, Inspection, RaceCause, Sink, Spot,
};
pub use crate::isa::TextOperand;
pub use crate::listing::{Decoded, disassemble, opcodes};
pub use crate::memory::{Allocation, DEVICE_ADDRESSES, Memory};

use hiprun_object::Object;

/// One emulated GPU. Launches may run at once, from several threads.
pub struct Emulator(exec::Gpu);

impl Emulator {
    /// The most waves that a launch has in flight, on any number of host threads.
    pub const RESIDENT_WAVES: u32 = exec::RESIDENT_WAVES;

    /// A GPU for `target`, such as `gfx942`, `gfx90a:xnack-` or `gfx11-generic`.
    pub fn new(target: &str) -> Result<Self, Error> {
        Self::with_memory(target, Memory::default())
    }

    /// A GPU whose memory may hold allocations already.
    pub fn with_memory(target: &str, memory: Memory) -> Result<Self, Error> {
        let (target, family) = isa::Family::named(target)?;
        Ok(Self(exec::Gpu::new(target, family, memory)))
    }

    /// The GPU's memory.
    pub fn memory(&self) -> &Memory {
        &self.0.memory
    }

    /// Places and relocates an object.
    pub fn load(&self, object: &Object) -> Result<Image, Error> {
        Image::load(self.memory(), object, None)
    }

    /// Places an object at `base`, where it lay in another process.
    pub fn load_at(&self, object: &Object, base: u64) -> Result<Image, Error> {
        Image::load(self.memory(), object, Some(base))
    }

    /// Runs a kernel to its end, on this thread and up to `dispatch.threads - 1` more.
    pub fn run(&self, dispatch: &Dispatch) -> Result<DispatchOutcome, Error> {
        exec::run(&self.0, dispatch, None)
    }

    /// Runs a kernel to its end, while this thread calls `attend` every 2 ms or so. A small launch
    /// that watches no address runs on this thread, wakes no other, and ends before the first call.
    pub fn run_attended(
        &self,
        dispatch: &Dispatch,
        attend: &mut dyn FnMut(),
    ) -> Result<DispatchOutcome, Error> {
        exec::run(&self.0, dispatch, Some(attend))
    }
}

impl std::fmt::Debug for Emulator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Emulator({})", self.0.target)
    }
}
