//! What a launch is given, and how it ended.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::{Checks, Fault, Inspection, Position};

/// One launch, with the contents of an HSA dispatch packet.
#[derive(Clone, Copy)]
pub struct Dispatch<'a> {
    /// The address of the kernel descriptor.
    pub descriptor: u64,
    /// The address of the arguments, hidden ones included.
    pub kernarg: u64,
    /// The grid in work-items. Blocks at its far edges may be partial.
    pub grid: [u32; 3],
    /// Work-items per block.
    pub block: [u32; 3],
    /// Bytes of LDS per block, static and dynamic together.
    pub lds: u32,
    /// Bytes of scratch that a thread may use. Only what it touches takes memory.
    pub stack: u32,
    /// Host threads to run blocks on.
    pub threads: usize,
    /// What to look for, and whether to count.
    pub checks: Checks,
    /// Stops the launch and shows its progress.
    pub control: &'a Control,
    /// Is told of writes.
    pub observer: Option<&'a dyn WriteWatch>,
    /// Is asked when all waves of the GPU are stuck, and again after each nap: may anything still
    /// write to device memory? If not, it is a deadlock. Waves that poll a watched range or a host
    /// address are never in one.
    pub others_may_write: Option<&'a (dyn Fn(Standoff) -> bool + Sync)>,
}

/// How the waves of a launch are stuck.
#[derive(Clone, Copy, Debug)]
pub struct Standoff {
    /// A barrier, blocks that cannot start, or lanes that may hold a lock wait behind them.
    pub holds_up_others: bool,
    /// They hold up nothing, all poll at one instruction, and the launch has used no atomic.
    pub is_lone_poll: bool,
}

/// The link between one launch and other threads.
#[derive(Debug, Default)]
pub struct Control {
    stop: AtomicBool,
    blocks_done: AtomicU64,
}

impl Control {
    /// Ends the launch within about a millisecond, with [`DispatchEnd::Stopped`].
    pub fn stop(&self) {
        self.stop.store(true, Relaxed);
    }

    /// How many blocks have finished.
    pub fn blocks_done(&self) -> u64 {
        self.blocks_done.load(Relaxed)
    }

    /// Whether [`stop`](Self::stop) was called.
    pub fn is_stopped(&self) -> bool {
        self.stop.load(Relaxed)
    }

    pub(crate) fn finish_blocks(&self, count: u64) {
        self.blocks_done.fetch_add(count, Relaxed);
    }
}

/// Sees the writes to some addresses, on the thread that emulates them. It may allocate and free.
pub trait WriteWatch: Sync {
    /// The addresses to watch. Asked once per launch. Waves that poll them are taken to wait for an
    /// answer that will come.
    fn ranges(&self) -> Vec<Range<u64>>;
    /// A store or atomic has just written to them.
    fn wrote(&self, write: &WaveWrite);
    /// The wave that holds `thread` of `block` has had a turn. `has_stopped` says that it has ended
    /// or reached a barrier, so that it may get no other.
    fn turn_ended(&self, _block: u64, _thread: u32, _has_stopped: bool) {}
}

/// One store or atomic of one wave.
#[derive(Debug)]
pub struct WaveWrite<'a> {
    /// The flat index of the block.
    pub block: u64,
    /// The flat thread index and address of each lane that wrote to a watched range. Of lanes whose
    /// atomic is on one address, only the first is given, and none if their compare-and-swap failed.
    /// The winners of a loop around a compare-and-swap may come together.
    pub lanes: &'a [(u32, u64)],
    /// Bytes per lane.
    pub bytes: u32,
    /// The instruction's address.
    pub pc: u64,
    /// The return addresses of the wave's calls, outermost first.
    pub returns: &'a [u64],
}

/// How a launch went.
#[derive(Debug)]
pub struct DispatchOutcome {
    /// Why it ended.
    pub end: DispatchEnd,
    /// Instructions run, counted once per wave.
    pub wave_instructions: u64,
    /// One past the highest scratch byte that a thread touched, rounded up to whole words.
    pub stack_peak: u32,
    /// The waves that had started but not ended, in order, a faulting one included.
    pub unfinished: Vec<Position>,
    /// What [`Dispatch::checks`] have found.
    pub inspection: Inspection,
}

/// Why a launch ended.
#[derive(Debug)]
pub enum DispatchEnd {
    /// Every wave ran to its end.
    Finished,
    /// The fault of the lowest block and thread.
    Fault(Fault),
    /// [`Control::stop`] was called.
    Stopped,
}
