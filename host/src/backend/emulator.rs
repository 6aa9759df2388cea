//! The emulator as a back end.

use std::ops::ControlFlow;
use std::sync::Arc;

use hiprun_emulator::{Allocation, Control, Emulator, Image};
use hiprun_object::{Object, Symbol, Target};

use super::{
    Abilities, Backend, Description, Dispatch, Dispatched, Halt, Host, Memory, Pace, Placement,
    Program,
};
use crate::{Cause, Error, Result};

/// Compilers widen loads of arguments up to this alignment.
const KERNARG_ALIGN: usize = 64;

/// What the emulator tells programs of itself.
pub mod figures {
    /// Programs size their grids by this and [`THREADS_PER_UNIT`]. Together they hold fewer waves than the emulator
    /// keeps alive.
    pub const COMPUTE_UNITS: u32 = 64;
    /// The threads that a compute unit holds.
    pub const THREADS_PER_UNIT: u32 = 2048;
    /// The registers of a block, and of a compute unit.
    pub const REGISTERS: i32 = 1 << 16;
    /// The emulator's clocks tick at this many kHz.
    pub const CLOCK: i32 = 100_000;
    /// The width of the memory bus, in bits.
    pub const BUS_WIDTH: i32 = 64;
}

struct Emulated {
    emulator: Arc<Emulator>,
    description: Description,
}

pub(crate) fn open(target: &Target) -> Result<Box<dyn Backend>> {
    open_over(target, hiprun_emulator::Memory::default())
}

/// An emulator whose kernels see what `memory` holds.
pub(crate) fn open_over(
    target: &Target,
    memory: hiprun_emulator::Memory,
) -> Result<Box<dyn Backend>> {
    let emulator = Arc::new(Emulator::with_memory(&target.to_string(), memory).map_err(failed)?);
    Ok(Box::new(Emulated { emulator, description: describe(target) }))
}

/// The limits that HIP has for a GPU of this target, so that what runs here can be launched there.
pub(crate) fn describe(target: &Target) -> Description {
    Description {
        id: "emu".to_owned(),
        name: "hiprun emulator".to_owned(),
        target: target.to_string(),
        is_emulator: true,
        abilities: Abilities::EMULATOR,
        max_block_threads: 1024,
        max_grid: [i32::MAX as u32, 65536, 65536].into(),
        lds_bytes: target.lds_size(),
        resident_waves: Emulator::RESIDENT_WAVES,
        host_atomics: true,
    }
}

pub(crate) fn failed(error: hiprun_emulator::Error) -> Error {
    Error::Emulator { cause: Cause::new(error), place: None }
}

impl Backend for Emulated {
    fn describe(&self) -> &Description {
        &self.description
    }

    fn load(&self, object: Object) -> Result<Box<dyn Program>> {
        Ok(Box::new(Loaded::new(self.emulator.clone(), &object, None)?))
    }

    fn allocate(&self, bytes: u64, _: Placement) -> Result<Arc<dyn Memory>> {
        let allocation = self.emulator.memory().allocate(bytes).map_err(failed)?;
        Ok(Arc::new(Part { allocation, start: 0 }))
    }
}

/// An allocation from `start` on.
pub(crate) struct Part {
    pub allocation: Arc<Allocation>,
    pub start: u64,
}

impl Memory for Part {
    fn address(&self) -> u64 {
        self.allocation.address() + self.start
    }

    fn read(&self, offset: u64, into: &mut [u8]) -> Result<()> {
        self.allocation.read(self.start + offset, into);
        Ok(())
    }

    fn write(&self, offset: u64, from: &[u8]) -> Result<()> {
        self.allocation.write(self.start + offset, from);
        Ok(())
    }

    fn mark_unset(&self) {
        // A global variable shares its allocation, and always has a value.
        if self.start == 0 {
            self.allocation.mark_unset();
        }
    }

    fn swap(&self, offset: u64, value: u64) -> u64 {
        self.allocation.swap(self.start + offset, value)
    }

    fn discard(&self, range: std::ops::Range<u64>) {
        self.allocation.discard(self.start + range.start..self.start + range.end);
    }
}

pub(crate) struct Loaded {
    emulator: Arc<Emulator>,
    image: Image,
    /// For each managed variable, the address in the image of its first value and of its pointer.
    managed: Vec<(u64, u64)>,
}

impl Loaded {
    /// Without a `base`, the image goes anywhere.
    pub fn new(emulator: Arc<Emulator>, object: &Object, base: Option<u64>) -> Result<Self> {
        let image = match base {
            Some(base) => emulator.load_at(object, base),
            None => emulator.load(object),
        };
        let image = image.map_err(failed)?;
        let mut managed = Vec::new();
        // On a GPU, HIP does this.
        for (pointer, value) in object.managed_variables() {
            let address = image.base() + value.address;
            image.allocation().write(pointer.address, &address.to_le_bytes());
            managed.push((value.address, pointer.address));
        }
        Ok(Self { emulator, image, managed })
    }

    /// A managed variable is wherever its pointer leads.
    fn managed(&self, symbol: &Symbol) -> Option<Part> {
        let &(_, pointer) = self.managed.iter().find(|(value, _)| *value == symbol.address)?;
        let mut word = [0; 8];
        self.image.allocation().read(pointer, &mut word);
        let address = u64::from_le_bytes(word);
        let allocation = self.emulator.memory().find(address)?;
        let start = address - allocation.address();
        (symbol.size <= allocation.size() - start).then_some(Part { allocation, start })
    }
}

impl Program for Loaded {
    fn base(&self) -> Option<u64> {
        Some(self.image.base())
    }

    fn global(&self, symbol: &Symbol) -> Result<Arc<dyn Memory>> {
        let in_image =
            || Part { allocation: self.image.allocation().clone(), start: symbol.address };
        Ok(Arc::new(self.managed(symbol).unwrap_or_else(in_image)))
    }

    fn peek(&self, address: u64, into: &mut [u8]) -> usize {
        self.emulator.memory().peek(address, into)
    }

    fn dispatch(&self, dispatch: &Dispatch, host: &mut Host) -> Result<Dispatched> {
        let bytes = dispatch.kernarg.len().max(1).next_multiple_of(KERNARG_ALIGN);
        let kernarg = self.emulator.memory().allocate(bytes as u64).map_err(failed)?;
        kernarg.write(0, dispatch.kernarg);
        let grid = <[u32; 3]>::from(dispatch.grid);
        let block = <[u32; 3]>::from(dispatch.block);
        let control = Control::default();
        let launch = hiprun_emulator::Dispatch {
            descriptor: self.image.base() + dispatch.descriptor,
            kernarg: kernarg.address(),
            grid: std::array::from_fn(|axis| grid[axis] * block[axis]),
            block,
            lds: dispatch.static_lds + dispatch.dynamic_lds,
            stack: dispatch.stack,
            threads: dispatch.threads,
            checks: dispatch.checks,
            control: &control,
            observer: dispatch.observer,
            others_may_write: dispatch.others_may_write,
        };
        let result = self.emulator.run_attended(&launch, &mut || attend(host, &control));
        let ran = match result {
            Err(error @ hiprun_emulator::Error::UnsupportedInstruction { address, .. }) => {
                return Ok(Dispatched {
                    halt: Halt::Unsupported { cause: Cause::new(error), address },
                    wave_instructions: None,
                    stack_peak: None,
                    inspection: Default::default(),
                });
            }
            other => other.map_err(failed)?,
        };
        Ok(Dispatched {
            wave_instructions: Some(ran.wave_instructions),
            stack_peak: Some(ran.stack_peak),
            inspection: ran.inspection,
            halt: match ran.end {
                hiprun_emulator::DispatchEnd::Finished => Halt::Finished,
                hiprun_emulator::DispatchEnd::Fault(fault) => Halt::Fault(fault),
                hiprun_emulator::DispatchEnd::Stopped => Halt::Stopped(ran.unfinished),
            },
        })
    }
}

/// Gives the host a turn, and some more while it is busy. Not endlessly, since the emulator counts these calls.
fn attend(host: &mut Host, control: &Control) {
    const MOST_TURNS: u32 = 8;
    for _ in 0..MOST_TURNS {
        if control.is_stopped() {
            return;
        }
        match host(Some(control.blocks_done())) {
            ControlFlow::Continue(Pace::Busy) => {}
            ControlFlow::Continue(Pace::Idle) => return,
            ControlFlow::Break(()) => control.stop(),
        }
    }
}
