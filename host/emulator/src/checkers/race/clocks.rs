//! The clocks of one block's waves, and how barriers and fences move them.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::order::{Learnt, Order, Reach, Relation, Search};
use super::stamp::Stamp;
use crate::probe::Space;

/// What a wave does between signalling a barrier and waiting for it is dated this much later, so
/// that it lies above the floor which that barrier will set.
const PAST_THE_BARRIER: u32 = 1 << 10;

#[derive(Default)]
pub(super) struct Clock {
    /// Goes on after each store and atomic.
    pub time: u32,
    reach: Reach,
    /// As the floor, but below any store that was in flight at the barrier.
    pub sure: u32,
    has_unflushed_stores: bool,
    /// It has signalled a barrier, and done nothing since.
    has_just_signalled: bool,
    pub has_fenced: bool,
    pub learnt: Learnt,
    /// What [`Order::memorise`] was last told.
    memorised: (Reach, Learnt),
    /// The stores that it has learnt from, by wave and time.
    acquired: FxHashSet<(u32, u32)>,
    search: Search,
}

/// What the waves bring to a barrier, and take from it.
#[derive(Clone, Default)]
struct Meeting {
    round: u64,
    time: u32,
    learnt: Learnt,
    has_written_back: bool,
    /// Waves with LDS stores in flight, and the time of the oldest.
    in_flight: Vec<(u32, u32)>,
}

#[derive(Default)]
pub(super) struct Clocks {
    /// The numbers of the block's waves in the launch.
    pub numbers: Range<u32>,
    pub waves: Vec<Clock>,
    /// Stores stay in a cache until a fence writes them back. Otherwise a wait is enough.
    needs_write_back: bool,
    next: Meeting,
    last: Meeting,
}

impl Clocks {
    pub fn new(numbers: Range<u32>, waves: usize, needs_write_back: bool) -> Self {
        let waves = (0..waves).map(|_| Clock::default()).collect();
        Self { numbers, waves, needs_write_back, ..Self::default() }
    }

    /// The time of the wave's next access.
    pub fn date(&mut self, wave: usize) -> u32 {
        let clock = &mut self.waves[wave];
        if std::mem::take(&mut clock.has_just_signalled) {
            clock.time += PAST_THE_BARRIER;
        }
        clock.time
    }

    /// A wave that ends arrives at all later barriers.
    pub fn arrive(&mut self, order: &mut Order, wave: usize, in_flight: Option<u32>) {
        let clock = &mut self.waves[wave];
        clock.has_just_signalled = true;
        self.next.time = self.next.time.max(clock.time + 1);
        self.next.learnt = order.join(self.next.learnt, clock.learnt);
        self.next.in_flight.extend(in_flight.map(|time| (self.numbers.start + wave as u32, time)));
    }

    pub fn pass(&mut self, order: &mut Order, wave: usize, round: u64) {
        if self.last.round != round {
            self.last = Meeting { round, ..self.next.clone() };
            self.next.has_written_back = false;
            self.next.in_flight.clear();
        }
        let floor = self.last.time;
        let clock = &mut self.waves[wave];
        clock.time = clock.time.max(floor);
        clock.reach.floor = floor;
        clock.sure = self.last.in_flight.iter().fold(floor, |sure, &(_, time)| sure.min(time));
        if self.last.has_written_back || !self.needs_write_back {
            clock.reach.flushed_floor = floor;
        }
        // The meeting has what the wave had learnt when it signalled.
        clock.learnt = match std::mem::take(&mut clock.has_just_signalled) {
            true => self.last.learnt,
            false => order.join(clock.learnt, self.last.learnt),
        };
    }

    pub fn note_plain_store(&mut self, wave: usize) {
        self.waves[wave].has_unflushed_stores = true;
    }

    /// The wave's stores to global memory are complete.
    pub fn finish_stores(&mut self, wave: usize) {
        if !self.needs_write_back {
            self.flush(wave);
        }
    }

    pub fn write_back(&mut self, wave: usize) {
        self.flush(wave);
        self.next.has_written_back = true;
    }

    fn flush(&mut self, wave: usize) {
        let clock = &mut self.waves[wave];
        clock.has_unflushed_stores = false;
        clock.reach.flushed = clock.time;
        clock.reach.flushed_floor = clock.reach.floor;
    }

    /// Whether `stamp` is an LDS store that was still in flight at the last barrier.
    pub fn was_in_flight(&self, stamp: Stamp) -> bool {
        let covers = |&(wave, oldest): &(u32, u32)| wave == stamp.wave && stamp.time >= oldest;
        stamp.time < self.last.time && self.last.in_flight.iter().any(covers)
    }
}

impl Clock {
    pub fn floor(&self) -> u32 {
        self.reach.floor
    }

    pub fn reach(&self) -> Reach {
        let flushed = if self.has_unflushed_stores { self.reach.flushed } else { u32::MAX };
        Reach { flushed, ..self.reach }
    }

    /// Before a store that may be read as a flag. Readers of LDS know the floor already.
    pub fn memorise(&mut self, order: &mut Order, stamp: Stamp, space: Space) {
        let now = (self.reach(), self.learnt);
        if now.1 != self.memorised.1 || space == Space::Global && now.0 != self.memorised.0 {
            order.memorise(stamp, now.0, now.1);
            self.memorised = now;
        }
    }

    /// Learns what the writer knew at `stamp`.
    pub fn acquire(&mut self, order: &mut Order, stamp: Stamp, space: Space) {
        if self.acquired.insert((stamp.wave, stamp.time)) {
            let (mut reach, learnt) = order.recall(stamp);
            // Within a block there may be no fence to see.
            if space == Space::Lds {
                reach.flushed = u32::MAX;
            }
            self.learnt = order.release(stamp, reach, learnt, self.learnt);
        }
    }

    pub fn relation(&mut self, order: &mut Order, stamp: Stamp, needs_flush: bool) -> Relation {
        order.relation(&mut self.search, self.learnt, stamp, needs_flush)
    }
}
