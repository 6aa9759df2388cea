//! A block: its waves, its LDS and its barrier.

use super::local::Lds;
use super::start::StartState;
use super::wave::{State, Wave};
use crate::Position;

#[derive(Default)]
pub(super) struct Block {
    pub waves: Vec<Wave>,
    pub lds: Lds,
    /// How often the barrier has completed.
    completions: u64,
}

impl Block {
    /// Makes it block `index`, in the memory that it already has.
    pub fn begin(&mut self, start: &StartState, index: u64, lds: u32) {
        let place = start.place(index);
        self.waves.resize_with(place.waves, || Wave::new(start.halves()));
        for (number, wave) in self.waves.iter_mut().enumerate() {
            start.begin(wave, index, &place, number);
        }
        self.lds.reset(lds);
        self.completions = 0;
    }

    pub fn has_ended(&self) -> bool {
        self.waves.iter().all(|wave| wave.state == State::Ended)
    }

    pub fn can_run(&self) -> bool {
        self.waves.iter().any(|wave| wave.state == State::Ready)
    }

    /// A wave that has signalled the barrier's current round.
    pub fn has_arrived(&self, wave: &Wave) -> bool {
        wave.signalled > self.completions
    }

    /// Tells whether the wave is the first to arrive.
    pub fn signal(&mut self, wave: usize) -> bool {
        let is_first = !self.waves.iter().any(|wave| self.has_arrived(wave));
        self.waves[wave].signalled = self.completions + 1;
        is_first
    }

    pub fn wait(&mut self, wave: usize) {
        if self.has_arrived(&self.waves[wave]) {
            self.waves[wave].state = State::Waiting;
        }
    }

    /// Completes the barrier if it can. As on a GPU, waves that have ended do not count.
    pub fn release(&mut self) {
        // Waves run in order, so the last is the likeliest to be missing.
        if self.waves.iter().rev().all(|wave| wave.state == State::Ended || self.has_arrived(wave))
        {
            self.completions += 1;
            for wave in self.waves.iter_mut().filter(|wave| wave.state == State::Waiting) {
                wave.state = State::Ready;
            }
        }
    }

    pub fn unfinished(&self) -> impl Iterator<Item = Position> {
        let waves = self.waves.iter().filter(|wave| wave.state != State::Ended);
        waves.map(|wave| wave.position(wave.first_active_lane()))
    }
}
