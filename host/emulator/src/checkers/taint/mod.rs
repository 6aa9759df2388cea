//! Follows *junk* through registers, stacks and memory, bit by bit, until it matters.
//!
//! Correct code reads junk all the time: it spills registers that nobody wrote, computes on tiles that
//! are partly filled, and copies padding. So junk is only reported when it reaches an address, a
//! branch, a bit of EXEC or global memory. The rules for each operation are in `probe/rules.rs`.
//!
//! One engine serves three purposes, which differ in what junk is: unset values, the values of racy
//! loads, and new NaNs and infinities.
//!
//! It misses an unset variable for which the compiler has picked a value, a stack slot that holds an
//! earlier variable's value, and a store to global memory that is only partly unset, which is taken
//! for a struct with padding. A register has one origin for all its lanes.

mod lanes;
mod memory;
mod non_finite;
mod shade;
mod steps;

use std::ops::Range;

use rustc_hash::FxHashMap;

use self::shade::{Origin, Shadow, Word};
use super::log::{Log, Site, Witness};
use super::{Actor, Shape, Suspects, in_slot};
use crate::inspection::{AlarmKind, Sink};
use crate::isa::Flow;
use crate::memory::Memory;
use crate::probe::{Bits, Touch};
use crate::registers::{Registers, sgpr};

#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    /// An origin is the load that first brought the junk from memory.
    Unset,
    /// An origin is a set of suspects.
    Racy(&'a Suspects),
    /// An origin is the instruction that made the value.
    NonFinite,
}

/// The last time that an instruction was an origin.
struct Source {
    /// Of its first lane.
    wave: Witness,
    lanes: u64,
    deed: Deed,
}

enum Deed {
    Loaded(Box<Touch>),
    Made { mnemonic: &'static str, is_nan: bool },
}

#[derive(Default)]
struct Block {
    waves: Vec<Shadow>,
    lds: Vec<Word>,
    /// How many words of LDS have junk.
    junk_words: usize,
}

pub(super) struct Taint<'a> {
    purpose: Purpose<'a>,
    shape: Shape,
    memory: &'a Memory,
    watched: &'a [Range<u64>],
    blocks: Vec<Block>,
    /// Origin 1 is the first.
    sources: Vec<Source>,
    source_numbers: FxHashMap<Site, Origin>,
    confirmed: u32,
    /// For trying out operations that move values between lanes.
    spare: Registers,
    float_inputs: non_finite::Inputs,
}

impl<'a> Taint<'a> {
    pub fn new(
        purpose: Purpose<'a>,
        shape: Shape,
        memory: &'a Memory,
        watched: &'a [Range<u64>],
    ) -> Self {
        Self {
            purpose,
            shape,
            memory,
            watched,
            blocks: Vec::new(),
            sources: Vec::new(),
            source_numbers: FxHashMap::default(),
            confirmed: 0,
            spare: Registers::new(shape.lanes as usize / crate::registers::LANES),
            float_inputs: non_finite::Inputs::default(),
        }
    }

    pub fn begin(&mut self, slot: usize, threads: u32) {
        let shape = self.shape;
        let starts_unset = matches!(self.purpose, Purpose::Unset);
        let block = in_slot(&mut self.blocks, slot);
        block.waves.clear();
        block.waves.extend((0..threads).step_by(shape.lanes as usize).map(|first| {
            let lanes = u64::MAX >> (64 - shape.lanes.min(threads - first));
            Shadow::new(shape, lanes, starts_unset)
        }));
        let words = shape.lds_bytes.div_ceil(4) as usize;
        block.lds.clear();
        block.lds.resize(words, if starts_unset { Word::JUNK } else { Word::default() });
        block.junk_words = if starts_unset { words } else { 0 };
    }

    pub fn confirmed(&self) -> u32 {
        self.confirmed
    }

    #[inline]
    fn shadow(&mut self, actor: &Actor) -> &mut Shadow {
        &mut self.blocks[actor.seat.slot].waves[actor.seat.wave]
    }

    /// Origins are sets, so none is dropped for another.
    fn gathers(&self) -> bool {
        matches!(self.purpose, Purpose::Racy(_))
    }

    /// Makes the instruction at `pc` an origin.
    fn originate(
        &mut self,
        log: &mut Log,
        actor: &Actor,
        pc: u64,
        lanes: u64,
        deed: Deed,
    ) -> Origin {
        let wave = log.witness(actor, pc, 1);
        let origin =
            *self.source_numbers.entry(wave.site).or_insert(self.sources.len() as Origin + 1);
        let source = Source { wave, lanes, deed };
        match self.sources.get_mut(origin as usize - 1) {
            Some(known) => *known = source,
            None => self.sources.push(source),
        }
        origin
    }

    /// Junk from `origin` matters in `lanes`.
    fn report(
        &mut self,
        log: &mut Log,
        actor: &Actor,
        pc: u64,
        lanes: u64,
        origin: Origin,
        sink: Sink,
    ) {
        if self.gathers() {
            self.confirmed |= origin;
            return;
        }
        let place = log.witness(actor, pc, lanes);
        let source = (origin as usize).checked_sub(1).map(|index| &self.sources[index]);
        let source_lane = source.map_or(0, |source| {
            let common = source.lanes & lanes;
            if common != 0 { common } else { source.lanes }.trailing_zeros()
        });
        let earlier = source
            .map(|source| Witness { thread: source.wave.thread + source_lane, ..source.wave });
        let kind = match (self.purpose, source.map(|source| &source.deed), sink) {
            (_, Some(&Deed::Made { mnemonic, is_nan }), Sink::Store(spot) | Sink::Update(spot)) => {
                AlarmKind::NonFinite { mnemonic, is_nan, spot }
            }
            (Purpose::NonFinite, ..) => return,
            (_, Some(Deed::Loaded(touch)), _) => {
                AlarmKind::Unset { sink, source: Some(touch.spot(source_lane as usize)) }
            }
            _ => AlarmKind::Unset { sink, source: None },
        };
        log.raise(kind, place, earlier, lanes.count_ones().into());
    }

    pub fn flow(&mut self, log: &mut Log, actor: &Actor, flow: Flow, pc: u64) {
        let shadow = self.shadow(actor);
        let (register, is_junk, sink) = match flow {
            Flow::Branch { test, .. } => {
                let bits = if test == sgpr::SCC { 1 } else { actor.registers.lane_count() as u32 };
                let tested = Bits { value: actor.registers.mask(test), junk: shadow.pair(test) };
                (test, tested.low(bits).may_be_zero_or_not(), Sink::Branch)
            }
            Flow::Jump { to } | Flow::Call { to } => (to, shadow.pair(to) != 0, Sink::Address),
            _ => return,
        };
        if is_junk {
            let origin = shadow.scalars[usize::from(register)].origin;
            self.report(log, actor, pc, actor.registers.exec(), origin, sink);
        }
    }

    /// After a step that may have written EXEC.
    #[inline]
    fn check_exec(&mut self, log: &mut Log, actor: &Actor, pc: u64) {
        let shadow = self.shadow(actor);
        let junk = shadow.pair(sgpr::EXEC);
        if junk != 0 {
            let origin = shadow.scalars[usize::from(sgpr::EXEC)].origin;
            shadow.set_scalars(sgpr::EXEC, 2, 0, Word::default());
            if junk & actor.lanes != 0 {
                self.report(log, actor, pc, junk & actor.lanes, origin, Sink::Branch);
            }
        }
    }
}

/// The origin of a result that has junk from both.
fn merge(first: Origin, second: Origin, gathers: bool) -> Origin {
    if gathers || first == 0 { first | second } else { first }
}
