//! Proves that some blocks will never get further by themselves: their whole state repeats.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::block::Block;

/// Rounds without progress that are not worth hashing.
const PATIENCE: u64 = 64;

/// Brent's search for a cycle, over the states after rounds that changed no global memory.
#[derive(Default)]
pub(super) struct Stall {
    rounds: u64,
    /// Hashes of the registers and of the memories, at the last power of two.
    mark: (u64, u64),
    since_mark: u64,
    period: Option<u64>,
    /// Global memory has been read since the mark.
    has_read: bool,
}

pub(super) enum Verdict {
    Unknown,
    /// Only another thread's write can help.
    Polling,
    Endless,
}

fn hash_registers(blocks: &[Block]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for block in blocks {
        for wave in &block.waves {
            (wave.pc, wave.state, block.has_arrived(wave), &wave.registers).hash(&mut hasher);
        }
    }
    hasher.finish()
}

fn hash_memories(blocks: &[Block]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for block in blocks {
        block.lds.hash(&mut hasher);
        block.waves.iter().for_each(|wave| wave.scratch.hash(&mut hasher));
    }
    hasher.finish()
}

impl Stall {
    pub fn after_round(&mut self, blocks: &[Block], has_read: bool) -> Verdict {
        self.rounds += 1;
        self.since_mark += 1;
        self.has_read |= has_read;
        let is_due = self.period.map_or(self.rounds > PATIENCE, |period| period == self.since_mark);
        if is_due {
            if self.mark.0 == hash_registers(blocks) && self.mark.1 == hash_memories(blocks) {
                self.period = Some(std::mem::take(&mut self.since_mark));
            } else if self.period.is_some() {
                *self = Self::default();
            }
        }
        if self.period.is_none() && self.rounds >= PATIENCE && self.rounds.is_power_of_two() {
            self.mark = (hash_registers(blocks), hash_memories(blocks));
            self.since_mark = 0;
            self.has_read = false;
        }
        match self.period {
            None => Verdict::Unknown,
            Some(_) if self.has_read => Verdict::Polling,
            Some(_) => Verdict::Endless,
        }
    }
}
