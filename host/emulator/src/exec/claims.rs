//! A worker's dealings in blocks. Short blocks are claimed and reported several at a time, because
//! the two counters are all that busy workers share.

use std::ops::Range;

use super::shared::SharedRun;

/// A claim should last for about so many instructions.
const WORTHWHILE: u64 = 1 << 14;
/// Longer blocks may follow short ones, and no other worker can take over what one has claimed.
const MOST_BLOCKS: u64 = 16;
const FEWEST_CLAIMS: u64 = 16;

pub(super) struct Claims<'a> {
    launch: &'a SharedRun<'a>,
    /// Claimed, and not yet started.
    waiting: Range<u64>,
    ended: u64,
    reported: u64,
}

impl<'a> Claims<'a> {
    pub fn new(launch: &'a SharedRun<'a>) -> Self {
        Self { launch, waiting: 0..0, ended: 0, reported: 0 }
    }

    /// Up to `count` blocks to start. `instructions` is how many the worker has run.
    pub fn take(&mut self, count: u64, instructions: u64) -> Range<u64> {
        if self.waiting.is_empty() {
            self.report();
            let fair = self.launch.start.blocks
                / FEWEST_CLAIMS
                / self.launch.dispatch.threads.max(1) as u64;
            let worthwhile = WORTHWHILE.saturating_mul(self.ended) / instructions.max(1);
            self.waiting = self.launch.claim(worthwhile.min(MOST_BLOCKS).min(fair).max(count));
        }
        let first = self.waiting.start;
        let end = self.waiting.end.min(first + count).min(self.launch.lowest_fault());
        self.waiting.start = end.max(first);
        first..self.waiting.start
    }

    pub fn has_unstarted(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn count_end(&mut self) {
        self.ended += 1;
    }

    /// Makes room in the GPU for as many blocks as have ended.
    pub fn report(&mut self) {
        if self.reported < self.ended {
            self.launch.dispatch.control.finish_blocks(self.ended - self.reported);
            self.reported = self.ended;
        }
    }
}
