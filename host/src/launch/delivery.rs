//! Handing records to the caller while the kernel runs.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::print::Streams;
use crate::{Output, Problem};

/// Adds up the time for which a reader has kept the output waiting. No time limit counts it.
#[derive(Clone, Debug, Default)]
pub struct Waits(Arc<AtomicU64>);

impl Waits {
    /// Runs `write`, all of which counts as waiting.
    pub fn during<T>(&self, write: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = write();
        self.0.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
        result
    }

    pub(super) fn total(&self) -> Duration {
        Duration::from_nanos(self.0.load(Relaxed))
    }
}

/// A caller's wish for records.
pub(crate) struct Delivery<'a> {
    callback: Box<dyn FnMut(Output) + 'a>,
    pub streams: Streams,
    pub waits: Waits,
    /// Whether to look for [`first_problem`](Self::first_problem).
    checks: bool,
    /// Of the records that were handed over, and that the report can thus not check itself.
    pub first_problem: Option<Problem>,
}

impl<'a> Delivery<'a> {
    /// For a callback of which nothing is known, so that all its time counts as waiting.
    pub fn new(streams: Streams, mut callback: impl FnMut(Output) + 'a) -> Self {
        let waits = Waits::default();
        let clock = waits.clone();
        let callback = Box::new(move |piece| clock.during(|| callback(piece)));
        Self { callback, streams, waits, checks: streams == Streams::All, first_problem: None }
    }

    /// For a printer, which finds problems and measures its `waits` itself.
    pub fn to_printer(waits: &Waits, callback: impl FnMut(Output) + 'a) -> Self {
        Self {
            callback: Box::new(callback),
            streams: Streams::All,
            waits: waits.clone(),
            checks: false,
            first_problem: None,
        }
    }

    pub fn hand_over(&mut self, pieces: impl IntoIterator<Item = Output>) {
        for piece in pieces {
            if self.checks && self.first_problem.is_none() {
                self.first_problem = piece.first_problem();
            }
            (self.callback)(piece);
        }
    }
}
