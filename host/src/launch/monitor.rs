//! The calling thread's work while a kernel runs: serving it, telling the caller, and deciding when to stop it.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::{Callbacks, Progress, Settings};
use crate::Error;
use crate::backend::Pace;
use crate::print::Printing;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// Watches one kernel.
pub(super) struct Monitor<'a, 'c> {
    printing: &'a Printing,
    settings: &'a Settings,
    callbacks: &'a mut Callbacks<'c>,
    blocks: u64,
    begun: Instant,
    /// The time limit counts from the first turn, since HIP takes a second to set up its first launch.
    first_turn: Option<Instant>,
    /// What earlier kernels used of the time limit.
    spent_before: Duration,
    next_progress: Duration,
    stop: Option<StopReason>,
}

/// Why the host stopped a kernel.
pub(super) enum StopReason {
    TimedOut,
    Cancelled,
    Failed(Error),
}

impl<'a, 'c> Monitor<'a, 'c> {
    pub fn new(
        printing: &'a Printing,
        settings: &'a Settings,
        callbacks: &'a mut Callbacks<'c>,
        blocks: u64,
        spent_before: Duration,
    ) -> Self {
        Self {
            printing,
            settings,
            callbacks,
            blocks,
            begun: Instant::now(),
            first_turn: None,
            spent_before,
            next_progress: PROGRESS_INTERVAL,
            stop: None,
        }
    }

    /// One round of work. `Break` asks the back end to stop the kernel.
    pub fn turn(&mut self, blocks_done: Option<u64>) -> ControlFlow<(), Pace> {
        self.first_turn.get_or_insert_with(Instant::now);
        let spent = self.spent();
        let was_busy = self.printing.serve();
        self.deliver();
        self.tell_progress(blocks_done);
        self.stop = self.reason_to_stop(spent);
        match self.stop {
            Some(_) => ControlFlow::Break(()),
            None if was_busy => ControlFlow::Continue(Pace::Busy),
            None => ControlFlow::Continue(Pace::Idle),
        }
    }

    /// The time since the kernel was dispatched.
    pub fn elapsed(&self) -> Duration {
        self.begun.elapsed()
    }

    /// How much of the time limit is used up.
    pub fn spent(&self) -> Duration {
        self.spent_before + self.first_turn.map_or(Duration::ZERO, |turn| turn.elapsed())
    }

    /// Delivers the last records, once the kernel no longer runs.
    pub fn finish(mut self) -> Option<StopReason> {
        // A wave that was stopped may have sent the end of a message that has not been served.
        self.deliver();
        self.printing.serve();
        self.deliver();
        match self.stop {
            failed @ Some(StopReason::Failed(_)) => failed,
            stop => self.printing.failure().err().map(StopReason::Failed).or(stop),
        }
    }

    fn deliver(&mut self) {
        if let Some(on_print) = &mut self.callbacks.on_print
            && let Some(batch) = self.printing.take_batch()
        {
            on_print(&batch);
        }
    }

    fn tell_progress(&mut self, blocks_done: Option<u64>) {
        let elapsed = self.elapsed();
        if let Some(on_progress) = &mut self.callbacks.on_progress
            && elapsed >= self.next_progress
        {
            on_progress(Progress { blocks_done, blocks: self.blocks, elapsed });
            self.next_progress = elapsed + PROGRESS_INTERVAL;
        }
    }

    fn reason_to_stop(&self, spent: Duration) -> Option<StopReason> {
        if let Err(error) = self.printing.failure() {
            Some(StopReason::Failed(error))
        } else if self.settings.cancel.is_cancelled() {
            Some(StopReason::Cancelled)
        } else if self.settings.timeout.is_some_and(|limit| spent >= limit) {
            Some(StopReason::TimedOut)
        } else {
            None
        }
    }
}
