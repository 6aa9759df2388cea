//! Runs a launch: shares its blocks out among host threads, and gathers how they ended.
//!
//! Each host thread is a worker, which claims blocks in order and gives their waves turns. Nothing
//! here reads the clock: a wait is told by what a wave does, in three steps.
//!
//! 1. A wave that sleeps, or whose loop reads the same addresses again, gives up its turn
//!    (`poll.rs`). That is a guess, and a wrong one costs only time.
//! 2. A worker runs one block at a time, which is quickest. While its blocks wait it doubles their
//!    number, as they may wait for a later one (`worker.rs`). The launch holds a fixed number of
//!    waves at most, however many workers it has.
//! 3. A block is stuck when its whole state repeats and it changes no memory (`stall.rs`). It is a
//!    deadlock when every block is stuck, none can start, and nothing outside may write
//!    (`standstill.rs`). That is a proof.
//!
//! So a wait that counts its polls, reads a clock or stores to global memory still lets other waves
//! and blocks run, but is never called a deadlock. It is left to the time limit.

mod access;
mod block;
mod buffer;
mod cache;
mod claims;
mod compiled;
mod footprint;
mod gather;
mod global;
mod local;
mod poll;
mod pool;
mod probing;
mod rerun;
mod shared;
mod stall;
mod standstill;
mod start;
mod storm;
mod wave;
mod worker;

use std::sync::Mutex;
use std::time::Duration;

pub(crate) use self::shared::Gpu;
use self::shared::SharedRun;

use self::worker::{Worker, WorkerReport};
use crate::dispatch::{Dispatch, DispatchEnd, DispatchOutcome};
use crate::error::{Deadlock, Error};
use crate::memory::lock;

/// The most waves that a launch has in flight: more than any GPU that is emulated holds.
pub(crate) const RESIDENT_WAVES: u32 = 1 << 14;

/// A launch runs so many instructions before it wakes another thread, which costs about as much.
const SMALL_LAUNCH: u64 = 1 << 13;

/// How often the caller of a long launch gets a turn.
const ATTEND_INTERVAL: Duration = Duration::from_millis(2);

/// With `attend`, only a small launch runs on the calling thread.
pub(crate) fn run(
    gpu: &Gpu,
    dispatch: &Dispatch,
    attend: Option<&mut dyn FnMut()>,
) -> Result<DispatchOutcome, Error> {
    let launch = &SharedRun::new(gpu, dispatch)?;
    if !dispatch.checks.unset {
        gpu.memory.declare_all_set();
    }
    let mut first = Worker::new(launch);
    // A watch may block until the caller has had a turn.
    let starts_here = attend.is_none() || launch.watched.is_empty();
    if starts_here && first.run(SMALL_LAUNCH) {
        return gather(launch, vec![first.finish()]);
    }

    let first = Mutex::new(Some(first));
    let reports = Mutex::new(Vec::new());
    let work = || {
        let begun = lock(&first).take();
        let mut worker = begun.unwrap_or_else(|| Worker::new(launch));
        worker.run(u64::MAX);
        let report = worker.finish();
        lock(&reports).push(report);
    };
    let threads = if dispatch.checks.looks_for_bugs() { 1 } else { dispatch.threads.max(1) };
    let workers = launch.start.blocks.min(threads as u64) as usize;
    let helpers = if attend.is_some() { workers } else { workers - 1 };
    gpu.pool.share(helpers, &work, |crew| {
        let _guard = HaltOnPanic(launch);
        match attend {
            Some(attend) if !crew.is_empty() => {
                while !crew.ends_within(ATTEND_INTERVAL) {
                    attend();
                    launch.set_caller_turns(launch.caller_turns() + 1);
                }
            }
            _ => {
                launch.set_caller_turns(u64::MAX);
                work();
            }
        }
    });
    gather(launch, std::mem::take(&mut lock(&reports)))
}

/// Without it, a panic of the caller's would wait for the kernel's end.
struct HaltOnPanic<'a>(&'a SharedRun<'a>);

impl Drop for HaltOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.halt();
        }
    }
}

fn gather(launch: &SharedRun, reports: Vec<WorkerReport>) -> Result<DispatchOutcome, Error> {
    let mut outcome = DispatchOutcome {
        end: DispatchEnd::Finished,
        wave_instructions: 0,
        stack_peak: 0,
        unfinished: Vec::new(),
        inspection: Default::default(),
    };
    let mut faults = Vec::new();
    let mut held_lanes = Vec::new();
    for report in reports {
        if let Some(error) = report.error {
            return Err(error);
        }
        outcome.wave_instructions += report.instructions;
        outcome.stack_peak = outcome.stack_peak.max(report.stack_peak);
        outcome.unfinished.extend(report.unfinished);
        outcome.inspection.add(report.inspection);
        faults.extend(report.faults);
        held_lanes.extend(report.held_lane);
    }
    outcome.unfinished.sort();
    if launch.is_deadlocked() {
        let deadlock = Deadlock {
            waiting: outcome.unfinished.clone(),
            unstarted_blocks: launch.unclaimed(),
            held_lane: held_lanes.into_iter().min(),
        };
        faults.extend(deadlock.into_fault());
    }
    let lowest =
        faults.into_iter().min_by_key(|fault| (fault.position.block, fault.position.thread));
    outcome.end = match lowest {
        Some(fault) => DispatchEnd::Fault(fault),
        None if launch.dispatch.control.blocks_done() >= launch.start.blocks => {
            DispatchEnd::Finished
        }
        None => DispatchEnd::Stopped,
    };
    Ok(outcome)
}
