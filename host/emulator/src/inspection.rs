//! What a launch can be checked for, and what the checkers hand back. All is in addresses.

use crate::error::{Access, Position};
use crate::isa::TextOperand;

/// What to watch in a launch. With none of them, it runs as if there were no checkers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Checks {
    /// Accesses that nothing puts in order.
    pub race: bool,
    /// Uses of values that nothing has set.
    pub unset: bool,
    /// Barriers that only some threads reach.
    pub barrier: bool,
    /// Results that are used before their wait.
    pub wait: bool,
    /// NaNs and infinities that are made from finite values.
    pub non_finite: bool,
    /// Counts for each instruction.
    pub profile: bool,
}

impl Checks {
    /// Whether anything but counts is asked for. The launch then runs on one host thread, so that
    /// its schedule, and with it the verdict, is always the same.
    pub fn looks_for_bugs(self) -> bool {
        Self { profile: false, ..self } != Self::default()
    }
}

/// What the checkers saw.
#[derive(Debug, Default)]
pub struct Inspection {
    /// In the order in which they first occurred.
    pub alarms: Vec<Alarm>,
    /// An instruction may have several entries, which add up.
    pub counts: Vec<Counts>,
    /// The launch synchronised more than the race checker can follow, so races may have been missed.
    pub is_partial: bool,
    /// A wave used a buffer descriptor that has a size, but format 0. This is noted in every launch.
    pub used_unbound_buffer: bool,
}

impl Inspection {
    pub(crate) fn add(&mut self, other: Self) {
        self.alarms.extend(other.alarms);
        self.counts.extend(other.counts);
        self.is_partial |= other.is_partial;
        self.used_unbound_buffer |= other.used_unbound_buffer;
    }
}

/// One kind of trouble at one pair of instructions.
#[derive(Clone, Debug)]
pub struct Alarm {
    /// What it was, the first time.
    pub kind: AlarmKind,
    /// Where it showed.
    pub place: Position,
    /// The instruction that ran before and has a part in it.
    pub earlier: Option<Position>,
    /// How often it occurred.
    pub count: u64,
}

/// What an [`Alarm`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants describe their fields")]
pub enum AlarmKind {
    /// Two accesses to `spot`, the earlier one first.
    Race { cause: RaceCause, accesses: [Access; 2], spot: Spot },
    /// An unset value reached `sink`. The earlier instruction loaded it from `source`.
    Unset { sink: Sink, source: Option<Spot> },
    /// The thread was turned off at the earlier barrier, and now does `next`.
    SkippedBarrier { next: AfterSkip },
    /// Waves of one block met at different barriers.
    MismatchedBarriers,
    /// `register` is read or overwritten while the earlier load into it may be in flight.
    EarlyRegister { register: TextOperand, overwrites: bool, counter: &'static str },
    /// LDS is read while the earlier load straight into it may be in flight.
    EarlyLds { offset: u32, counter: &'static str },
    /// The earlier instruction made a NaN or an infinity, which is now stored to `spot`.
    NonFinite { mnemonic: &'static str, is_nan: bool, spot: Spot },
}

/// Why two accesses race.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RaceCause {
    /// Nothing orders them.
    Unordered,
    /// They are lanes of one store, with different values.
    Lanes,
    /// A barrier lies between them, but the store was not waited for before it.
    StoreInFlight,
    /// They are in order, but the writer's block has no fence after the store.
    NoRelease,
    /// They are in order, but the reader's block has no fence before the load.
    NoAcquire,
}

/// A use of a value that matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sink {
    /// It is part of an address.
    Address,
    /// It decides a branch, or which lanes run.
    Branch,
    /// It is written to global memory.
    Store(Spot),
    /// An atomic builds on it, in global memory.
    Update(Spot),
}

/// What shows that a thread which missed a barrier had not returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AfterSkip {
    /// It writes to LDS or global memory.
    Store,
    /// It reaches a barrier.
    Barrier,
}

/// A byte of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spot {
    /// By its address.
    Global(u64),
    /// By its offset in the block's LDS.
    Lds(u32),
    /// By its offset in the thread's stack.
    Stack(u32),
}

/// What one instruction did, summed over waves.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    /// The instruction's address.
    pub pc: u64,
    /// How often a wave ran it.
    pub instructions: u64,
    /// The lanes that were on.
    pub active_lanes: u64,
    /// The lanes that those waves have.
    pub lanes: u64,
    /// As `instructions`, if it computes in double precision.
    pub double_instructions: u64,
    /// The distinct bytes of global memory that each vector access asked for.
    pub global_bytes_used: u64,
    /// The whole cache lines that hold them.
    pub global_bytes_moved: u64,
    /// The fewest whole lines that could hold as many.
    pub global_bytes_least: u64,
    /// The passes that its LDS accesses take without bank conflicts.
    pub lds_passes: u64,
    /// The passes that conflicts add.
    pub lds_extra_passes: u64,
    /// The bytes that it moved to and from stacks.
    pub scratch_bytes: u64,
}
