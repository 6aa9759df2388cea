//! Keeps the program's other work away from a launch that is being captured.
//!
//! What other work writes meanwhile would pass for that launch's result. So the launch waits for the
//! work that runs, and new work waits for it. But a kernel may itself be waiting for other work, so
//! a wait for one lasts only so long, and the capture then says that it was overlapped.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::{lock, process, saving};

const PATIENCE: Duration = Duration::from_secs(3);

static STATE: Mutex<State> = Mutex::new(State { running: 0, alone: 0, reading: 0, overlaps: 0 });
static CHANGED: Condvar = Condvar::new();

struct State {
    /// All work that has its turn.
    running: usize,
    /// The launches that have, or wait for, a turn of their own.
    alone: usize,
    /// Those of them that are reading memory, which always ends.
    reading: usize,
    /// Counts the times that work began beside such a launch.
    overlaps: u64,
}

/// Leave to write memory, until it is dropped.
pub struct Turn {
    is_alone: bool,
    /// The count of overlaps when it began, unless other work ran even then.
    began: Option<u64>,
}

fn wait_while(
    state: MutexGuard<'static, State>,
    limit: Duration,
    condition: fn(&mut State) -> bool,
) -> MutexGuard<'static, State> {
    CHANGED.wait_timeout_while(state, limit, condition).unwrap_or_else(PoisonError::into_inner).0
}

/// Returns once no launch is alone, or at least none is reading.
fn await_others() -> MutexGuard<'static, State> {
    let state = wait_while(lock(&STATE), PATIENCE, |state| state.alone > 0);
    let mut state = wait_while(state, Duration::MAX, |state| state.reading > 0);
    state.overlaps += u64::from(state.alone > 0);
    state
}

/// For work that is not captured. On the emulator, a capture without a result needs no quiet.
pub fn shared() -> Option<Turn> {
    let session = process::session();
    (session.capture.is_some() && (session.is_on_gpu || saving::has_filter())).then(unguarded)
}

/// A turn that other work may share.
pub fn unguarded() -> Turn {
    await_others().running += 1;
    Turn { is_alone: false, began: None }
}

pub fn alone() -> Turn {
    let mut state = await_others();
    state.alone += 1;
    let mut state = wait_while(state, PATIENCE, |state| state.running > 0);
    let began = (state.running == 0).then_some(state.overlaps);
    state.running += 1;
    Turn { is_alone: true, began }
}

impl Turn {
    pub fn is_overlapped(&self) -> bool {
        self.began != Some(lock(&STATE).overlaps)
    }

    /// Runs `read`, during which no work begins.
    pub fn reading<T>(&self, read: impl FnOnce() -> T) -> T {
        struct Reading;
        impl Drop for Reading {
            fn drop(&mut self) {
                lock(&STATE).reading -= 1;
                CHANGED.notify_all();
            }
        }
        lock(&STATE).reading += 1;
        let _reading = Reading;
        read()
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut state = lock(&STATE);
        state.running -= 1;
        state.alone -= usize::from(self.is_alone);
        CHANGED.notify_all();
    }
}
