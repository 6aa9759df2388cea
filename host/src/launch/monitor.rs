//! The calling thread's work while a kernel runs: serving it, telling the caller, and deciding when to stop it.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::{Callbacks, Progress, Settings};
use crate::backend::Pace;
use crate::print::Printing;
use crate::{Error, Result};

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
    /// How long readers had kept the output waiting before this kernel.
    waited_before: Duration,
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
            waited_before: waited(callbacks),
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
        let last_turn = LastTurn(self.printing);
        let spent = self.spent();
        let has_served = self.printing.serve();
        let delivered = self.deliver();
        self.tell_progress(blocks_done);
        self.stop = delivered.err().map(StopReason::Failed).or_else(|| self.reason_to_stop(spent));
        if self.stop.is_some() {
            return ControlFlow::Break(());
        }
        std::mem::forget(last_turn);
        let is_busy = has_served || self.printing.is_behind();
        ControlFlow::Continue(if is_busy { Pace::Busy } else { Pace::Idle })
    }

    /// The time since the kernel was dispatched.
    pub fn elapsed(&self) -> Duration {
        self.begun.elapsed()
    }

    /// How much of the time limit is used up.
    pub fn spent(&self) -> Duration {
        let running = self.first_turn.map_or(Duration::ZERO, |turn| turn.elapsed());
        self.spent_before + running.saturating_sub(waited(self.callbacks) - self.waited_before)
    }

    /// Says why the kernel was stopped, once it no longer runs.
    pub fn finish(self) -> Option<StopReason> {
        self.printing.release_waves();
        // A wave that was stopped may have sent the end of a message that has not been served.
        self.printing.serve_last();
        match self.stop {
            failed @ Some(StopReason::Failed(_)) => failed,
            stop => self.printing.failure().err().map(StopReason::Failed).or(stop),
        }
    }

    fn deliver(&mut self) -> Result<()> {
        if let Some(delivery) = &mut self.callbacks.delivery {
            delivery.hand_over(self.printing.take_pieces()?);
        }
        Ok(())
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

fn waited(callbacks: &Callbacks<'_>) -> Duration {
    callbacks.delivery.as_ref().map_or(Duration::ZERO, |delivery| delivery.waits.total())
}

/// Dropped when the kernel is to stop or a callback panics. No turn follows, so no wave may wait for one.
struct LastTurn<'a>(&'a Printing);

impl Drop for LastTurn<'_> {
    fn drop(&mut self) {
        self.0.release_waves();
    }
}
