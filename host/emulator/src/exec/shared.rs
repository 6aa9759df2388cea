//! What workers share: those of one GPU, and those of one launch.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use hiprun_object::Target;

use super::RESIDENT_WAVES;
use super::cache::Cache;
use super::pool::Pool;
use super::standstill::Standstill;
use super::start::StartState;
use crate::checkers::Suspects;
use crate::dispatch::{Dispatch, Standoff};
use crate::error::Error;
use crate::isa::Family;
use crate::memory::{Memory, lock};

/// All that outlives a launch.
pub(crate) struct Gpu {
    pub target: Target,
    family: Family,
    pub memory: Memory,
    pub(super) cache: Cache,
    pub(super) pool: Pool,
    pub(super) standstill: Standstill,
}

impl Gpu {
    pub fn new(target: Target, family: Family, memory: Memory) -> Self {
        Self {
            target,
            family,
            memory,
            cache: Cache::default(),
            pool: Pool::default(),
            standstill: Standstill::default(),
        }
    }
}

pub(super) struct SharedRun<'a> {
    pub gpu: &'a Gpu,
    pub dispatch: &'a Dispatch<'a>,
    pub start: StartState,
    pub watched: Vec<Range<u64>>,
    /// If it is a second run, the loads that it is about.
    pub suspects: Option<&'a Suspects>,
    /// The most blocks in flight.
    capacity: u64,
    next_block: AtomicU64,
    /// No block starts above this one, which has faulted.
    lowest_fault: AtomicU64,
    /// No more turns start.
    halted: AtomicBool,
    deadlocked: AtomicBool,
    workers: AtomicUsize,
    /// The workers whose last round was not one of waiting.
    busy_workers: AtomicUsize,
    has_used_atomics: AtomicBool,
    /// For each worker, how it waited when it was last stuck.
    waits: Mutex<BTreeMap<usize, Wait>>,
    caller_turns: AtomicU64,
}

impl<'a> SharedRun<'a> {
    pub fn new(gpu: &'a Gpu, dispatch: &'a Dispatch<'a>) -> Result<Self, Error> {
        let start = StartState::new(&gpu.target, gpu.family, &gpu.memory, dispatch)?;
        Ok(Self {
            gpu,
            dispatch,
            capacity: u64::from(RESIDENT_WAVES) / start.waves() as u64,
            start,
            watched: dispatch.observer.map(|observer| observer.ranges()).unwrap_or_default(),
            suspects: None,
            next_block: AtomicU64::new(0),
            lowest_fault: AtomicU64::new(u64::MAX),
            halted: AtomicBool::new(false),
            deadlocked: AtomicBool::new(false),
            workers: AtomicUsize::new(0),
            busy_workers: AtomicUsize::new(0),
            has_used_atomics: AtomicBool::new(false),
            waits: Mutex::default(),
            caller_turns: AtomicU64::new(0),
        })
    }

    /// Up to `count` blocks in a row. Blocks start in order, as on a GPU.
    pub fn claim(&self, count: u64) -> Range<u64> {
        if self.has_faulted() {
            return 0..0;
        }
        let limit = self.claimable_end();
        let end = |first: u64| limit.min(first.saturating_add(count));
        let advance = |first| (first < limit).then(|| end(first));
        self.next_block
            .fetch_update(Relaxed, Relaxed, advance)
            .map_or(0..0, |first| first..end(first))
    }

    fn claimable_end(&self) -> u64 {
        self.start.blocks.min(self.dispatch.control.blocks_done() + self.capacity)
    }

    pub fn can_start_more(&self) -> bool {
        self.next_block.load(Relaxed) < self.claimable_end()
    }

    pub fn unclaimed(&self) -> u64 {
        self.start.blocks - self.next_block.load(Relaxed)
    }

    pub fn fault(&self, block: u64) {
        self.lowest_fault.fetch_min(block, Relaxed);
    }

    pub fn lowest_fault(&self) -> u64 {
        self.lowest_fault.load(Relaxed)
    }

    pub fn has_faulted(&self) -> bool {
        self.lowest_fault() != u64::MAX
    }

    pub fn halt(&self) {
        self.halted.store(true, Relaxed);
    }

    pub fn must_stop(&self) -> bool {
        self.halted.load(Relaxed) || self.dispatch.control.is_stopped()
    }

    pub fn halt_in_deadlock(&self) {
        self.deadlocked.store(true, Relaxed);
        self.halt();
    }

    pub fn is_deadlocked(&self) -> bool {
        self.deadlocked.load(Relaxed)
    }

    /// Gives a new worker its number.
    pub fn enter(&self) -> usize {
        self.workers.fetch_add(1, Relaxed)
    }

    pub fn leave(&self, worker: usize) {
        lock(&self.waits).remove(&worker);
    }

    /// A worker has become busy, or has ceased to be.
    pub fn count_busy(&self, is_busy: bool) {
        if is_busy {
            self.busy_workers.fetch_add(1, Relaxed);
        } else {
            self.busy_workers.fetch_sub(1, Relaxed);
        }
    }

    pub fn is_anyone_busy(&self) -> bool {
        self.busy_workers.load(Relaxed) > 0
    }

    pub fn note_atomics(&self) {
        if !self.has_used_atomics.load(Relaxed) {
            self.has_used_atomics.store(true, Relaxed);
        }
    }

    /// Whether something outside the launch may yet free a stuck worker.
    pub fn others_may_write(&self, worker: usize, wait: Wait) -> bool {
        let mut waits = lock(&self.waits);
        waits.insert(worker, wait);
        let holds_up_others =
            self.unclaimed() > 0 || waits.values().any(|&wait| wait == Wait::HoldsUp);
        let is_at_one_place = wait != Wait::Scattered && waits.values().all(|&other| other == wait);
        drop(waits);
        let is_lone_poll =
            !holds_up_others && is_at_one_place && !self.has_used_atomics.load(Relaxed);
        let standoff = Standoff { holds_up_others, is_lone_poll };
        self.dispatch.others_may_write.is_some_and(|may_write| may_write(standoff))
    }

    /// Counts the caller's turns. It has no end of them if it does not attend.
    pub fn set_caller_turns(&self, turns: u64) {
        self.caller_turns.store(turns, Release);
    }

    pub fn caller_turns(&self) -> u64 {
        self.caller_turns.load(Acquire)
    }
}

/// How some stuck waves wait.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Wait {
    /// All at this instruction.
    At(u64),
    Scattered,
    /// See [`Standoff::holds_up_others`].
    HoldsUp,
}

impl Wait {
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::HoldsUp, _) | (_, Self::HoldsUp) => Self::HoldsUp,
            _ if self == other => self,
            _ => Self::Scattered,
        }
    }
}
