//! Runs a launch: shares its blocks out among host threads, and gathers how they ended.
//!
//! Each host thread is a worker, which claims blocks in order and gives their waves turns. A turn
//! ends at a barrier, at a sleep, or when its fuel is used up. A worker whose blocks only poll
//! memory takes more. A deadlock is reported when the state of every worker has repeated for a
//! second. That misses a wait that counts its polls, which is left to the time limit.

mod access;
mod block;
mod buffer;
mod global;
mod local;
mod stall;
mod start;
mod wave;
mod worker;

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use self::start::StartState;
use self::worker::Worker;
use crate::{Dispatch, DispatchEnd, DispatchOutcome, Emulator, Error, Memory};

/// How long every worker must have polled in vain before that is a deadlock, in milliseconds.
const STALL_LIMIT: u64 = 1000;
const NOT_STALLED: u64 = u64::MAX;

/// What the workers share.
struct SharedRun<'a> {
    dispatch: &'a Dispatch<'a>,
    memory: &'a Memory,
    start: StartState,
    watched: Vec<Range<u64>>,
    next_block: AtomicU64,
    /// No more blocks start.
    faulted: AtomicBool,
    /// No more turns start.
    halted: AtomicBool,
    began: Instant,
    /// For each worker, since when it has been stuck or done.
    stalls: Vec<AtomicU64>,
}

impl SharedRun<'_> {
    /// Blocks start in order, as on a GPU.
    fn claim(&self) -> Option<u64> {
        let next =
            |block: u64| (block < self.start.blocks && !self.has_faulted()).then_some(block + 1);
        self.next_block.fetch_update(Relaxed, Relaxed, next).ok()
    }

    fn has_unclaimed(&self) -> bool {
        self.next_block.load(Relaxed) < self.start.blocks
    }

    fn fault(&self) {
        self.faulted.store(true, Relaxed);
    }

    fn has_faulted(&self) -> bool {
        self.faulted.load(Relaxed)
    }

    fn halt(&self) {
        self.halted.store(true, Relaxed);
    }

    fn must_stop(&self) -> bool {
        self.halted.load(Relaxed) || self.dispatch.control.is_stopped()
    }

    /// Tells whether all workers have now been stuck for too long.
    fn note_stall(&self, worker: usize, is_stuck: bool) -> bool {
        let since = &self.stalls[worker];
        if !is_stuck {
            if since.load(Relaxed) != NOT_STALLED {
                since.store(NOT_STALLED, Relaxed);
            }
            return false;
        }
        std::thread::yield_now();
        let now = self.began.elapsed().as_millis() as u64;
        since.fetch_min(now, Relaxed);
        self.stalls.iter().all(|since| now.saturating_sub(since.load(Relaxed)) >= STALL_LIMIT)
    }
}

pub(crate) fn run(emulator: &Emulator, dispatch: &Dispatch) -> Result<DispatchOutcome, Error> {
    let start = StartState::new(emulator, dispatch)?;
    let blocks = start.blocks;
    let workers = blocks.min(dispatch.threads.max(1) as u64) as usize;
    let launch = &SharedRun {
        dispatch,
        memory: &emulator.memory,
        start,
        watched: dispatch.observer.map(|observer| observer.ranges()).unwrap_or_default(),
        next_block: AtomicU64::new(0),
        faulted: AtomicBool::new(false),
        halted: AtomicBool::new(false),
        began: Instant::now(),
        stalls: (0..workers).map(|_| AtomicU64::new(NOT_STALLED)).collect(),
    };
    let reports =
        std::thread::scope(|scope| {
            let mut others = Vec::new();
            for number in 1..workers {
                // If the system has no more threads to give, fewer do the work.
                match std::thread::Builder::new()
                    .spawn_scoped(scope, move || Worker::new(launch, number).run())
                {
                    Ok(thread) => others.push(thread),
                    Err(_) => launch.stalls[number].store(0, Relaxed),
                }
            }
            let mut reports = vec![Worker::new(launch, 0).run()];
            reports.extend(others.into_iter().map(|thread| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            }));
            reports
        });

    let mut outcome = DispatchOutcome {
        end: DispatchEnd::Finished,
        wave_instructions: 0,
        stack_peak: 0,
        unfinished: Vec::new(),
    };
    let mut faults = Vec::new();
    for report in reports {
        if let Some(error) = report.error {
            return Err(error);
        }
        outcome.wave_instructions += report.instructions;
        outcome.stack_peak = outcome.stack_peak.max(report.stack_peak);
        outcome.unfinished.extend(report.unfinished);
        faults.extend(report.faults);
    }
    outcome.unfinished.sort();
    let is_complete = outcome.unfinished.is_empty() && launch.next_block.load(Relaxed) == blocks;
    outcome.end = match faults
        .into_iter()
        .min_by_key(|fault| (fault.position.block, fault.position.thread))
    {
        Some(fault) => DispatchEnd::Fault(fault),
        None if is_complete => DispatchEnd::Finished,
        None => DispatchEnd::Stopped,
    };
    Ok(outcome)
}
