//! What a device must do. Launch checks, argument packing, stack policy and printf live above this.

pub(crate) mod emulator;
pub(crate) mod hip;

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use hiprun_emulator::{Checks, Fault, Inspection, Position, Standoff, WriteWatch};

use crate::{Cause, Dim3, Result};

/// One device: the emulator, or a GPU behind HIP.
pub(crate) trait Backend: Send + Sync {
    fn describe(&self) -> &Description;

    /// Loads an object that is already edited.
    fn load(&self, object: hiprun_object::Object) -> Result<Box<dyn Program>>;

    /// Allocates `bytes` zeroed bytes; `bytes` may be 0. Callable while a kernel runs.
    fn allocate(&self, bytes: u64, placement: Placement) -> Result<Arc<dyn Memory>>;
}

/// The facts about a device that launches are checked against.
#[derive(Clone, Debug)]
pub(crate) struct Description {
    /// `emu` or `hip:N`.
    pub id: String,
    /// The product's name, for people.
    pub name: String,
    /// With features, such as `gfx90a:sramecc+:xnack-`.
    pub target: String,
    pub is_emulator: bool,
    pub abilities: Abilities,
    pub max_block_threads: u32,
    pub max_grid: Dim3,
    pub lds_bytes: u32,
    /// How many waves of a launch can be in flight at once.
    pub resident_waves: u32,
    /// Whether device atomics reach host memory, as hostcall needs.
    pub host_atomics: bool,
}

/// What a device can do. Code above the back ends asks this, and never which back end it has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Abilities {
    /// Whether it tells of each store to a watched range, and who made it.
    pub sees_writes: bool,
    /// Whether it checks each stack access and reports the peak. Only what is used then takes memory.
    pub measures_stack: bool,
    /// Whether an allocation takes memory only where it is written.
    pub allocates_lazily: bool,
    /// Whether kernels run on threads of this process.
    pub uses_host_threads: bool,
    /// Whether it launches kernels that the object does not export.
    pub finds_local_kernels: bool,
    /// Whether an ordinary launch can be given a barrier for its whole grid.
    pub syncs_grids: bool,
    /// The size above which a dynamic stack must be written into the image, since the runtime would cut it.
    pub stack_cut: Option<u32>,
    /// The most stack that a launch gets without asking for it by number.
    pub largest_stack: u32,
    /// The most that kernels may `malloc`, if they would otherwise use up the host's memory.
    pub heap_limit: Option<u64>,
}

/// ROCm up to 6.3 silently cuts a larger dynamic stack to this many bytes.
pub const ROCM_STACK_CUT: u32 = 16384;

impl Abilities {
    pub const EMULATOR: Self = Self {
        sees_writes: true,
        measures_stack: true,
        allocates_lazily: true,
        uses_host_threads: true,
        finds_local_kernels: true,
        syncs_grids: true,
        stack_cut: None,
        largest_stack: u32::MAX,
        heap_limit: Some(4 << 30),
    };

    pub const HIP: Self = Self {
        sees_writes: false,
        measures_stack: false,
        allocates_lazily: false,
        uses_host_threads: false,
        finds_local_kernels: false,
        syncs_grids: false,
        stack_cut: Some(ROCM_STACK_CUT),
        // What every release accepts for every target.
        largest_stack: 130_992,
        heap_limit: None,
    };
}

/// Who uses an allocation, and when.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Placement {
    /// Device memory, which the host copies only between launches.
    Device,
    /// Device memory for a running kernel's `malloc`: not zeroed, and aligned to 2 MiB from that size.
    Heap,
    /// The printf buffer. The host must be able to read it after a fault, or while a kernel hangs.
    Printf,
    /// Coherent host memory that both sides use while a kernel runs.
    Hostcall,
}

/// An allocation, freed on drop. Callers keep offsets in range.
pub(crate) trait Memory: Send + Sync {
    /// The address that kernels use.
    fn address(&self) -> u64;
    fn read(&self, offset: u64, into: &mut [u8]) -> Result<()>;
    fn write(&self, offset: u64, from: &[u8]) -> Result<()>;
    /// Atomically exchanges an aligned word of `Printf` or `Hostcall` memory, with acquire and release order.
    fn swap(&self, offset: u64, value: u64) -> u64;
    /// For a back end that can check for unset values.
    fn mark_unset(&self) {}
    /// On a device that allocates lazily, zeroes bytes and gives their memory back.
    fn discard(&self, _range: Range<u64>) {}
}

/// A loaded image, unloaded on drop.
pub(crate) trait Program: Send + Sync {
    /// Where the image's address 0 lies on the device, if the back end can tell.
    fn base(&self) -> Option<u64>;

    /// The memory of the global variable `symbol`.
    fn global(&self, symbol: &hiprun_object::Symbol) -> Result<Arc<dyn Memory>>;

    /// Reads device memory by address, for `%s` under a run-time format. Returns how many bytes
    /// could be read: fewer at the end of an allocation, and 0 for an address that is not mapped.
    fn peek(&self, address: u64, into: &mut [u8]) -> usize;

    /// Runs a kernel. Until it ends, the calling thread calls `host` again and again: at once if
    /// the last call returned `Continue(Busy)`, else within a millisecond or so. `Break` stops the
    /// kernel; a back end that cannot stop one returns `Halt::Stopped` and leaks what it may use.
    fn dispatch(&self, dispatch: &Dispatch, host: &mut Host) -> Result<Dispatched>;
}

/// The host's work during a launch. It is given the number of finished blocks, where known.
pub(crate) type Host<'a> = dyn FnMut(Option<u64>) -> ControlFlow<(), Pace> + 'a;

/// Whether the host found work to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pace {
    Busy,
    Idle,
}

/// One checked launch.
pub(crate) struct Dispatch<'a> {
    /// The kernel's `.name`.
    pub kernel: &'a str,
    /// The address of its descriptor in the image.
    pub descriptor: u64,
    /// The whole kernarg segment, with every explicit and hidden argument at its offset.
    pub kernarg: &'a [u8],
    /// In blocks.
    pub grid: Dim3,
    pub block: Dim3,
    pub static_lds: u32,
    pub dynamic_lds: u32,
    /// Private bytes per thread in all.
    pub stack: u32,
    /// Whether the loaded descriptor asks for a dynamic stack, so that `stack` must be set as the
    /// device's limit for this launch. Otherwise the limit is left alone.
    pub set_stack_limit: bool,
    /// Host threads, for the emulator.
    pub threads: usize,
    /// For the emulator too.
    pub checks: Checks,
    /// Told of writes, by a back end that can see them.
    pub observer: Option<&'a dyn WriteWatch>,
    /// Whether anything may yet free a stuck kernel, for a back end that finds deadlocks.
    pub others_may_write: Option<&'a (dyn Fn(Standoff) -> bool + Sync)>,
}

/// How a launch went.
#[derive(Debug)]
pub(crate) struct Dispatched {
    pub halt: Halt,
    pub wave_instructions: Option<u64>,
    pub stack_peak: Option<u32>,
    pub inspection: Inspection,
}

/// Why a kernel no longer runs, in the back end's terms.
#[derive(Debug)]
pub(crate) enum Halt {
    Finished,
    /// The host asked for it. The emulator says where the waves were.
    Stopped(Vec<Position>),
    /// The emulator's fault, in addresses.
    Fault(Fault),
    /// The emulator lacks the instruction at `address`.
    Unsupported {
        cause: Cause,
        address: u64,
    },
    /// A GPU's fault, of which only the runtime's words are known.
    Reported {
        kind: crate::FaultKind,
        message: String,
    },
}
