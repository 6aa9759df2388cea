//! A block: its waves, its LDS and its barrier.

use super::local::Lds;
use super::shared::Wait;
use super::stall::Stall;
use super::start::StartState;
use super::wave::{State, Wave};
use crate::error::Position;
use crate::registers::sgpr;

#[derive(Default)]
pub(super) struct Block {
    pub waves: Vec<Wave>,
    pub lds: Lds,
    /// How often the barrier has completed.
    completions: u64,
    pub stall: Stall,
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
        self.stall.reset();
    }

    pub fn has_ended(&self) -> bool {
        self.waves.iter().all(|wave| wave.state == State::Ended)
    }

    pub fn can_run(&self) -> bool {
        self.waves.iter().any(|wave| wave.state == State::Ready)
    }

    pub fn is_at_barrier(&self) -> bool {
        self.waves.iter().any(|wave| wave.state == State::Waiting)
    }

    /// Gives its waves no more turns.
    pub fn abandon(&mut self) {
        for wave in self.waves.iter_mut().filter(|wave| wave.state == State::Ready) {
            wave.state = State::Faulted;
        }
    }

    /// How it waits, if it is stuck.
    pub fn manner_of_waiting(&self) -> Option<Wait> {
        if self.is_at_barrier() || self.held_lane().is_some() {
            return Some(Wait::HoldsUp);
        }
        let waves = self.waves.iter().filter(|wave| wave.state != State::Ended);
        waves.map(|wave| Wait::At(wave.pc)).reduce(Wait::and)
    }

    /// The block and thread of a lane that is turned off while others of its wave retry an atomic.
    pub fn held_lane(&self) -> Option<(u64, u32)> {
        let mut retrying =
            self.waves.iter().filter(|wave| wave.state == State::Ready && wave.has_exchanged);
        retrying.find_map(|wave| {
            let off = wave.lanes & !wave.registers.exec();
            (off != 0).then(|| (wave.block, wave.first_thread + off.trailing_zeros()))
        })
    }

    /// Shows [`Stall`] all that decides what the block does next, but for global memory.
    pub fn compare_state(&mut self) {
        const STATES: &[u8] = &[0, 1, 2, 3, 4, 5, 6, 7];
        let completions = self.completions;
        let places = self.waves.iter().flat_map(move |wave| {
            let state = 2 * wave.state as usize + usize::from(wave.signalled > completions);
            let scalars = &wave.registers.scalars[..=usize::from(sgpr::SCC)];
            [&STATES[state..=state], bytemuck::bytes_of(&wave.pc), bytemuck::cast_slice(scalars)]
        });
        let rows = self.waves.iter().flat_map(|wave| {
            let vectors = &wave.registers.rows[wave.registers.row_index(0, 0)..];
            vectors.iter().chain(wave.scratch.all_rows()).map(|row| bytemuck::cast_slice(&row.0))
        });
        self.stall.compare(places.chain(rows).chain([self.lds.bytes()]));
    }

    /// A wave that has signalled the barrier's current round.
    fn has_arrived(&self, wave: &Wave) -> bool {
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
