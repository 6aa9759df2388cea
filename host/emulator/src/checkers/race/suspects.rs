//! Racy loads whose value may not matter.
//!
//! Compilers load what the source does not ask for, and drop it. So a race with a load is only a
//! suspect, until a second run, with those loads poisoned, shows that the value is used.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::checkers::Actor;
use crate::checkers::log::Log;
use crate::probe::Space;

/// The most loaded words that are kept for one alarm.
const SAMPLES: u32 = 1 << 15;

/// The loads of one word, by one instruction, in one block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Loads {
    pub pc: u64,
    pub block: u64,
    /// Only those after so many barriers, if the writer is of the same block.
    pub round: Option<u64>,
    pub space: Space,
    pub word: u64,
}

#[derive(Clone, Copy, Default)]
struct Poison {
    bits: u32,
    suspects: u32,
    /// The writer, which may read its own value.
    spared_wave: Option<usize>,
}

struct Suspect {
    /// Several may share one, and are then confirmed together.
    bit: u32,
    pc: u64,
    samples: u32,
}

#[derive(Default)]
pub(crate) struct Suspects {
    /// By the number of their alarm.
    all: FxHashMap<usize, Suspect>,
    poison: FxHashMap<Loads, Poison>,
    loading: FxHashSet<u64>,
    /// Loads that start a compare-and-swap loop, which checks their value.
    excused: FxHashSet<u64>,
}

impl Suspects {
    pub(super) fn add(&mut self, alarm: usize, loads: Loads, bits: u32, writer: Option<usize>) {
        let bit = 1 << (self.all.len() % 32);
        let suspect = self.all.entry(alarm).or_insert(Suspect { bit, pc: loads.pc, samples: 0 });
        if suspect.samples == SAMPLES {
            return;
        }
        let poison =
            self.poison.entry(loads).or_insert(Poison { spared_wave: writer, ..Poison::default() });
        suspect.samples += u32::from(poison.suspects & suspect.bit == 0);
        poison.bits |= bits;
        poison.suspects |= suspect.bit;
        poison.spared_wave = poison.spared_wave.filter(|&spared| Some(spared) == writer);
        self.loading.insert(loads.pc);
    }

    pub(super) fn excuse(&mut self, pc: u64) {
        self.excused.insert(pc);
    }

    /// Withdraws the alarms of those that are excused, or that `confirm` does not name.
    pub(super) fn settle(mut self, log: &mut Log, confirm: impl FnOnce(&Self) -> u32) {
        self.loading.retain(|pc| !self.excused.contains(pc));
        let confirmed = if self.loading.is_empty() { 0 } else { confirm(&self) };
        for (&alarm, suspect) in &self.all {
            if confirmed & suspect.bit == 0 || !self.loading.contains(&suspect.pc) {
                log.withdraw(alarm);
            }
        }
    }

    /// The bits of all that are still in question.
    pub fn open(&self) -> u32 {
        let open = self.all.values().filter(|suspect| self.loading.contains(&suspect.pc));
        open.fold(0, |bits, suspect| bits | suspect.bit)
    }

    pub fn is_loaded_at(&self, pc: u64) -> bool {
        self.loading.contains(&pc)
    }

    /// The racy bits of the word at `4 * word`, and the suspects that they belong to.
    pub fn poison(&self, actor: &Actor, pc: u64, space: Space, word: u64) -> [u32; 2] {
        let mut found = [0; 2];
        for round in [None, Some(actor.seat.round)] {
            if let Some(poison) =
                self.poison.get(&Loads { pc, block: actor.block, round, space, word })
                && poison.spared_wave != Some(actor.seat.wave)
            {
                found = [found[0] | poison.bits, found[1] | poison.suspects];
            }
        }
        found
    }
}
