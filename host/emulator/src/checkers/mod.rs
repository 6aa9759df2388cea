//! The checkers: they see what the probes show of a launch, and raise alarms.
//!
//! This file hands each probe to the checkers that are on, and gives each block in flight a slot, by
//! which they find their state. Every checker's own file says how it works and what it can miss.

mod actor;
mod banks;
mod barrier;
mod log;
pub(crate) mod profile;
mod race;
mod taint;
mod waits;

use std::ops::Range;

use rustc_hash::FxHashMap;

pub(crate) use self::actor::{Actor, Seat, Shape};
use self::barrier::Barriers;
use self::log::Log;
use self::race::Races;
pub(crate) use self::race::{Before, Suspects};
use self::taint::{Purpose, Taint};
use self::waits::Waits;
use crate::inspection::{Checks, Inspection};
use crate::isa::{Allowances, Fence, Flow};
use crate::memory::Memory;
use crate::probe::{Effect, Issue, ProbedAccess, ProbedStep, Run, Stretch, Touch};

/// What every checker needs to know of a block in flight.
#[derive(Default)]
struct Roster {
    live_waves: usize,
    /// For each wave, the barriers that it has passed.
    rounds: Vec<u64>,
    /// A bit for each wave whose last instruction waited at a barrier.
    waiting: u32,
}

pub(crate) struct Checkers<'a> {
    log: Log,
    races: Option<Races<'a>>,
    barriers: Option<Barriers>,
    /// Also on for races, since a store that is still in flight is not ordered.
    waits: Option<Waits>,
    /// Follows unset values, or in a second run the values of racy loads.
    values: Option<Taint<'a>>,
    non_finite: Option<Taint<'a>>,
    rosters: Vec<Roster>,
    slots: FxHashMap<u64, usize>,
    free_slots: Vec<usize>,
    /// The block that ran last, and its slot.
    current: Option<(u64, usize)>,
}

impl<'a> Checkers<'a> {
    /// With `suspects`, it follows their values in place of unset ones.
    pub fn new(
        checks: Checks,
        shape: Shape,
        memory: &'a Memory,
        watched: &'a [Range<u64>],
        suspects: Option<&'a Suspects>,
    ) -> Self {
        let purpose = suspects.map_or(Purpose::Unset, Purpose::Racy);
        let taint = |purpose| Taint::new(purpose, shape, memory, watched);
        Self {
            log: Log::default(),
            races: checks.race.then(|| Races::new(shape, memory, watched)),
            barriers: checks.barrier.then(Barriers::default),
            waits: (checks.wait || checks.race).then(|| Waits::new(shape.family, checks.wait)),
            values: checks.unset.then(|| taint(purpose)),
            non_finite: checks.non_finite.then(|| taint(Purpose::NonFinite)),
            rosters: Vec::new(),
            slots: FxHashMap::default(),
            free_slots: Vec::new(),
            current: None,
        }
    }

    /// Where a wave's state is. `threads` is asked for the size of a block that is new.
    #[inline(always)]
    pub fn seat(&mut self, block: u64, wave: usize, threads: &dyn Fn() -> [u32; 2]) -> Seat {
        let slot = match self.current {
            Some((current, slot)) if current == block => slot,
            _ => self.turn_to(block, threads),
        };
        // A wave that runs again has passed its barrier.
        if self.rosters[slot].waiting >> wave & 1 != 0 {
            self.pass_barrier(slot, wave);
        }
        Seat { slot, wave, round: self.rosters[slot].rounds[wave] }
    }

    #[inline(never)]
    fn pass_barrier(&mut self, slot: usize, wave: usize) {
        let roster = &mut self.rosters[slot];
        roster.waiting &= !(1 << wave);
        roster.rounds[wave] += 1;
        if let Some(races) = &mut self.races {
            races.pass_barrier(slot, wave, roster.rounds[wave]);
        }
    }

    #[inline(never)]
    fn turn_to(&mut self, block: u64, size: &dyn Fn() -> [u32; 2]) -> usize {
        let slot = self.slots.get(&block).copied().unwrap_or_else(|| {
            let [threads, waves] = size();
            self.begin(block, threads, waves as usize)
        });
        self.current = Some((block, slot));
        slot
    }

    fn begin(&mut self, block: u64, threads: u32, waves: usize) -> usize {
        let slot = self.free_slots.pop().unwrap_or(self.rosters.len());
        self.slots.insert(block, slot);
        *in_slot(&mut self.rosters, slot) =
            Roster { live_waves: waves, rounds: vec![0; waves], waiting: 0 };
        self.races.iter_mut().for_each(|races| races.begin(slot, block, waves));
        self.barriers.iter_mut().for_each(|barriers| barriers.begin(slot, waves));
        self.waits.iter_mut().for_each(|waits| waits.begin(slot, waves));
        for taint in self.values.iter_mut().chain(&mut self.non_finite) {
            taint.begin(slot, threads);
        }
        slot
    }

    #[inline]
    pub fn stretch(&mut self, actor: &Actor, stretch: &Stretch) {
        if let Some(waits) = &mut self.waits {
            waits.check_registers(&mut self.log, actor, stretch);
        }
    }

    /// Whether the run's steps need not be shown one by one.
    #[inline]
    pub fn pass(&mut self, seat: Seat, exec: u64, run: &Run) -> bool {
        self.values.as_mut().is_none_or(|values| values.passes(seat, exec, run))
    }

    #[inline]
    pub fn before_step(&mut self, actor: &Actor, step: &ProbedStep) {
        if let Some(values) = &mut self.values {
            values.step(&mut self.log, actor, step);
        }
        if let Some(non_finite) = &mut self.non_finite {
            non_finite.before_float_step(&mut self.log, actor, step);
        }
    }

    #[inline]
    pub fn after_step(&mut self, actor: &Actor, step: &ProbedStep) {
        if let Some(non_finite) = &mut self.non_finite {
            non_finite.after_float_step(&mut self.log, actor, step);
        }
    }

    pub fn access(&mut self, actor: &Actor, access: &ProbedAccess, touches: &[Touch]) {
        let log = &mut self.log;
        if let Some(barriers) = self.barriers.as_mut().filter(|_| access.effect != Effect::Load) {
            barriers.store(log, actor, access.pc, touches);
        }
        let mut time = 0;
        if let Some(races) = &mut self.races {
            time = races.time(actor.seat);
            races.access(log, actor, access, touches);
        }
        if let Some(waits) = &mut self.waits {
            waits.access(log, actor, access, touches, time);
        }
        for taint in self.values.iter_mut().chain(&mut self.non_finite) {
            taint.access(log, actor, access, touches);
        }
    }

    pub fn issue(&mut self, actor: &Actor, issue: &Issue) {
        if let Some(waits) = &mut self.waits {
            waits.issue(&mut self.log, actor, issue);
        }
    }

    pub fn wait(&mut self, seat: Seat, allowances: &Allowances) {
        if let Some(waits) = &mut self.waits {
            waits.wait(seat, allowances);
        }
        if let Some(races) = &mut self.races {
            races.wait(seat, allowances);
        }
    }

    pub fn fence(&mut self, seat: Seat, fence: Fence) {
        if let Some(races) = &mut self.races {
            races.fence(seat, fence);
        }
    }

    pub fn flow(&mut self, actor: &Actor, flow: Flow, pc: u64) {
        match flow {
            Flow::Barrier { signal, wait, .. } => {
                if signal {
                    self.signal(actor, pc);
                }
                self.rosters[actor.seat.slot].waiting |= u32::from(wait) << actor.seat.wave;
            }
            Flow::End => self.end(actor),
            _ => self
                .values
                .iter_mut()
                .for_each(|values| values.flow(&mut self.log, actor, flow, pc)),
        }
    }

    fn signal(&mut self, actor: &Actor, pc: u64) {
        if let Some(barriers) = &mut self.barriers {
            barriers.signal(&mut self.log, actor, pc);
        }
        if let Some(races) = &mut self.races {
            let in_flight =
                self.waits.as_ref().and_then(|waits| waits.oldest_lds_store(actor.seat));
            races.signal(actor.seat, in_flight);
        }
    }

    fn end(&mut self, actor: &Actor) {
        let Seat { slot, .. } = actor.seat;
        self.races.iter_mut().for_each(|races| races.end_wave(actor.seat));
        self.waits.iter_mut().for_each(|waits| waits.end_wave(actor.seat));
        self.rosters[slot].live_waves -= 1;
        if self.rosters[slot].live_waves == 0 {
            self.slots.remove(&actor.block);
            self.free_slots.push(slot);
            self.current = None;
        }
    }

    /// In a second run, a bit for each of the [`Suspects`] whose value has mattered.
    pub fn confirmed(&self) -> u32 {
        self.values.as_ref().map_or(0, Taint::confirmed)
    }

    /// `confirm` is asked which suspects matter, if there are any.
    pub fn finish(mut self, confirm: &mut dyn FnMut(&Suspects, &Before) -> u32) -> Inspection {
        let is_partial = self.races.is_some_and(|races| races.finish(&mut self.log, confirm));
        Inspection { alarms: self.log.into_alarms(), is_partial, ..Inspection::default() }
    }
}

/// A checker's state for `slot`, which may be a new one.
fn in_slot<T: Default>(blocks: &mut Vec<T>, slot: usize) -> &mut T {
    if blocks.len() <= slot {
        blocks.resize_with(slot + 1, T::default);
    }
    &mut blocks[slot]
}
