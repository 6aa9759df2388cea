//! Carries junk through loads, stores and atomics, and reports what reaches global memory.

use std::sync::Arc;

use super::shade::{Origin, Word};
use super::{Deed, Purpose, Taint, merge};
use crate::checkers::Actor;
use crate::checkers::log::Log;
use crate::inspection::Sink;
use crate::isa::{Address, Direction, ScalarLoad, Segment, Transfer};
use crate::memory::{Allocation, DEVICE_ADDRESSES};
use crate::probe::{Effect, ProbedAccess, Space, Target, Touch};
use crate::registers::{Operand, lanes_of};

/// The shadow of up to 16 words, as many as one lane or one scalar load moves.
type Words = [Word; 16];

/// One access, on its way through the shadow.
struct Passage<'p> {
    log: &'p mut Log,
    actor: &'p Actor<'p>,
    access: &'p ProbedAccess,
    touch: &'p Touch,
    /// What junk gets that this access is the first to load.
    origin: Option<Origin>,
    /// The lanes that loaded such junk.
    first_loads: u64,
    /// The allocation of global memory that was used last.
    allocation: Option<Arc<Allocation>>,
}

/// The bits of word `index` in an access of `bytes` bytes.
fn used_bits(bytes: u32, index: usize) -> u32 {
    u32::MAX >> (32 - 8 * (bytes - 4 * index as u32).min(4))
}

impl Taint<'_> {
    pub fn access(
        &mut self,
        log: &mut Log,
        actor: &Actor,
        access: &ProbedAccess,
        touches: &[Touch],
    ) {
        self.check_address(log, actor, access);
        if let Target::Scalar(load) = access.target {
            self.shadow(actor).scalars[load.into.into()..][..load.bytes.div_ceil(4) as usize]
                .fill(Word::default());
        }
        if let Target::Vector(Transfer { direction: Direction::Load { into }, bytes, .. }) =
            access.target
        {
            let exec = actor.registers.exec();
            let shadow = self.shadow(actor);
            (into..into + bytes.div_ceil(4) as i16)
                .for_each(|vgpr| shadow.vector_mut(vgpr).lanes &= !exec);
        }
        for touch in touches {
            let mut passage = Passage {
                log,
                actor,
                access,
                touch,
                origin: None,
                first_loads: 0,
                allocation: None,
            };
            match access.target {
                Target::Scalar(load) => self.scalar_load(&mut passage, load),
                Target::Vector(transfer) => match transfer.direction {
                    Direction::Load { into } => self.load(&mut passage, into + touch.word),
                    Direction::Store { from } => self.store(&mut passage, from + touch.word),
                    Direction::Atomic { operands, into, .. } => {
                        self.atomic(&mut passage, operands, into)
                    }
                },
            }
            if let Some(origin) = passage.origin {
                self.sources[origin as usize - 1].lanes = passage.first_loads;
            }
        }
    }

    fn check_address(&mut self, log: &mut Log, actor: &Actor, access: &ProbedAccess) {
        let vector = |vgpr: Option<i16>| vgpr.map_or(Operand::NONE, Operand::Vgpr);
        let parts = match access.target {
            Target::Scalar(ScalarLoad { base, scalar_offset, .. }) => [
                (Operand::Sgpr(base), 2),
                (Operand::Sgpr(scalar_offset), 1),
                (Operand::NONE, 0),
                (Operand::NONE, 0),
            ],
            Target::Vector(Transfer { address, .. }) => {
                let Address { segment, base, vgpr, wide, index, scalar_offset, .. } = address;
                let has_pair = matches!(segment, Segment::Global | Segment::Buffer);
                [
                    (Operand::Sgpr(base), 1 + usize::from(has_pair)),
                    (vector(vgpr), 1 + usize::from(wide)),
                    (vector(index), 1),
                    (scalar_offset, 1),
                ]
            }
        };
        let exec = actor.registers.exec() & actor.lanes;
        let gathers = self.gathers();
        let shadow = self.shadow(actor);
        let mut lanes = 0;
        let mut origin = 0;
        for (operand, words) in parts {
            for index in 0..words {
                let (junk, its_origin) = match operand.word(index) {
                    Operand::Vgpr(vgpr) => {
                        (shadow.vector(vgpr).lanes & exec, shadow.vector(vgpr).origin)
                    }
                    other => {
                        let word = shadow.word(other, 0);
                        (if word.junk == 0 { 0 } else { exec }, word.origin)
                    }
                };
                if junk != 0 {
                    lanes |= junk;
                    origin = merge(origin, its_origin, gathers);
                }
            }
        }
        if lanes != 0 {
            self.report(log, actor, access.pc, lanes, origin, Sink::Address);
        }
    }

    /// Whether nothing that the access reads can be junk.
    fn reads_no_junk(&self, passage: &Passage) -> bool {
        let is_poisoned = matches!(self.purpose, Purpose::Racy(suspects) if suspects.is_loaded_at(passage.access.pc));
        !is_poisoned
            && match passage.touch.space {
                Space::Lds => self.blocks[passage.actor.seat.slot].junk_words == 0,
                Space::Global => !self.follows_global(),
                Space::Stack => false,
            }
    }

    fn follows_global(&self) -> bool {
        matches!(self.purpose, Purpose::Unset) && self.memory.has_unset_bits()
    }

    fn scalar_load(&mut self, passage: &mut Passage, load: ScalarLoad) {
        if !self.reads_no_junk(passage) {
            let words = self.fetch(passage, passage.touch.first_lane());
            let count = passage.touch.words() as usize;
            self.shadow(passage.actor).scalars[load.into.into()..][..count]
                .copy_from_slice(&words[..count]);
        }
    }

    /// The first word of the stack that all lanes use, if they use the same whole words.
    fn whole_rows(touch: &Touch) -> Option<usize> {
        let offset = touch.offsets[touch.first_lane()];
        let are_rows = touch.space == Space::Stack && (offset | touch.bytes).is_multiple_of(4);
        (are_rows && touch.is_uniform()).then_some(offset as usize / 4)
    }

    fn load(&mut self, passage: &mut Passage, into: i16) {
        let Passage { actor, touch, .. } = *passage;
        let gathers = self.gathers();
        if self.reads_no_junk(passage) {
            return;
        }
        if let Some(first) = Self::whole_rows(touch) {
            for (row, vgpr) in (first..).zip(into..into + touch.words()) {
                let [stack, register] = self.shadow(actor).stack_and_vector(row, vgpr);
                register.copy(stack, touch.lanes, gathers);
                let junk = stack.lanes & touch.lanes;
                if junk != 0 && stack.origin == 0 {
                    let origin = self.first_load(passage, junk);
                    self.shadow(actor).vector_mut(vgpr).origin = origin;
                }
            }
            return;
        }
        for lane in lanes_of(touch.lanes) {
            if touch.space == Space::Lds && !gathers && self.is_known_in_lds(passage, lane) {
                continue;
            }
            let words = self.fetch(passage, lane);
            for (vgpr, &word) in (into..into + touch.words()).zip(&words) {
                self.shadow(actor).vector_mut(vgpr).set(lane, word, gathers);
            }
        }
    }

    #[inline]
    fn is_known_in_lds(&self, passage: &Passage, lane: usize) -> bool {
        let offset = passage.touch.offsets[lane] as usize;
        let words = offset / 4..(offset + passage.touch.bytes as usize).div_ceil(4);
        self.blocks[passage.actor.seat.slot].lds[words].iter().all(|word| word.junk == 0)
    }

    fn store(&mut self, passage: &mut Passage, from: i16) {
        let Passage { actor, touch, .. } = *passage;
        let gathers = self.gathers();
        let registers = from..from + touch.words();
        if let Some(first) = Self::whole_rows(touch) {
            for (row, vgpr) in (first..).zip(registers) {
                let [stack, register] = self.shadow(actor).stack_and_vector(row, vgpr);
                stack.copy(register, touch.lanes, gathers);
            }
            return;
        }
        let shadow = self.shadow(actor);
        let junk_lanes = registers.clone().fold(0, |lanes, vgpr| lanes | shadow.vector(vgpr).lanes);
        if junk_lanes & touch.lanes == 0 && self.reads_no_junk(passage) {
            return;
        }
        let mut blamed = 0;
        let mut origin = 0;
        for lane in lanes_of(touch.lanes) {
            let mut words = [Word::default(); 4];
            let words = &mut words[..registers.len()];
            if junk_lanes >> lane & 1 != 0 {
                for (index, vgpr) in registers.clone().enumerate() {
                    let word = self.shadow(actor).vector(vgpr).get(lane);
                    words[index] = Word { junk: word.junk & used_bits(touch.bytes, index), ..word };
                }
                if touch.space == Space::Global && self.matters(words, touch.bytes) {
                    blamed |= 1 << lane;
                    let origins =
                        words.iter().filter(|word| word.junk != 0).map(|word| word.origin);
                    origin = origins.fold(origin, |origin, other| merge(origin, other, gathers));
                    words.fill(Word::default());
                }
            }
            self.deposit(passage, lane, words);
        }
        self.blame(passage, blamed, origin, Sink::Store);
    }

    /// Whether what one lane stores to global memory is more than a struct with padding.
    fn matters(&self, words: &[Word], bytes: u32) -> bool {
        let has = |test: &dyn Fn(&Word) -> bool| words.iter().any(test);
        match self.purpose {
            Purpose::Racy(_) => has(&|word| word.junk != 0),
            // A NaN's sign alone is a number.
            Purpose::NonFinite => has(&|word| word.junk.count_ones() > 1),
            Purpose::Unset => {
                let is_all_junk = words
                    .iter()
                    .enumerate()
                    .all(|(index, word)| word.junk == used_bits(bytes, index));
                let is_widened = matches!(words, [Word { junk: 0xff | 0xffff, .. }]) && bytes == 4;
                is_all_junk || is_widened || has(&|word| word.junk != 0 && word.is_worked)
            }
        }
    }

    fn blame(
        &mut self,
        passage: &mut Passage,
        lanes: u64,
        origin: Origin,
        sink: fn(crate::Spot) -> Sink,
    ) {
        if lanes != 0 {
            let sink = sink(passage.touch.spot(lanes.trailing_zeros() as usize));
            self.report(passage.log, passage.actor, passage.access.pc, lanes, origin, sink);
        }
    }

    fn atomic(&mut self, passage: &mut Passage, operands: [i16; 2], into: Option<i16>) {
        let Passage { actor, touch, access, .. } = *passage;
        let gathers = self.gathers();
        let count = touch.words() as usize;
        let shadow = self.shadow(actor);
        let inputs = operands.into_iter().flat_map(|first| first..first + touch.words());
        let junk_lanes = inputs.clone().fold(0, |lanes, vgpr| lanes | shadow.vector(vgpr).lanes);
        let results = into.map_or(0..0, |into| into..into + touch.words());
        if junk_lanes & touch.lanes == 0 && self.reads_no_junk(passage) {
            results.for_each(|vgpr| self.shadow(actor).vector_mut(vgpr).lanes &= !touch.lanes);
            return;
        }
        let mut blamed = 0;
        let mut blamed_origin = 0;
        for lane in lanes_of(touch.lanes) {
            let mut old = self.fetch(passage, lane);
            let shadow = self.shadow(actor);
            let given: Vec<Word> =
                inputs.clone().map(|vgpr| shadow.vector(vgpr).get(lane)).collect();
            let mut new = [given[0], given[count - 1]];
            let builds_on = if access.effect == Effect::Exchange { &[][..] } else { &old[..count] };
            let mut junk = given.iter().chain(builds_on).filter(|word| word.junk != 0).peekable();
            if junk.peek().is_some() {
                let origin = junk.fold(0, |origin, word| merge(origin, word.origin, gathers));
                if touch.space == Space::Global {
                    blamed |= 1 << lane;
                    blamed_origin = merge(blamed_origin, origin, gathers);
                    new = [Word::default(); 2];
                    old = Words::default();
                } else if access.effect != Effect::Exchange {
                    new = [Word { junk: u32::MAX, is_worked: true, origin }; 2];
                }
            }
            self.deposit(passage, lane, &new[..count]);
            for (vgpr, &word) in results.clone().zip(&old) {
                self.shadow(actor).vector_mut(vgpr).set(lane, word, gathers);
            }
        }
        if let Some(origin) = passage.origin {
            self.sources[origin as usize - 1].lanes = passage.first_loads;
        }
        self.blame(passage, blamed, blamed_origin, Sink::Update);
    }

    /// The origin of junk that `lanes` are the first to load.
    fn first_load(&mut self, passage: &mut Passage, lanes: u64) -> Origin {
        passage.first_loads |= lanes;
        *passage.origin.get_or_insert_with(|| {
            let deed = Deed::Loaded(Box::new(passage.touch.clone()));
            self.originate(passage.log, passage.actor, passage.access.pc, lanes, deed)
        })
    }

    /// The shadow of the aligned word `index` of the access's memory.
    fn word_at(&mut self, passage: &mut Passage, lane: usize, index: u64) -> Word {
        let Passage { actor, touch, access, .. } = *passage;
        let mut word = match touch.space {
            Space::Lds => self.blocks[actor.seat.slot].lds[index as usize],
            Space::Stack => self.shadow(actor).stack_mut(index as usize).get(lane),
            Space::Global => Word::default(),
        };
        if let Purpose::Racy(suspects) = self.purpose
            && suspects.is_loaded_at(access.pc)
        {
            let [bits, origin] = suspects.poison(actor, access.pc, touch.space, index);
            word.origin = origin | if word.junk == 0 { 0 } else { word.origin };
            word.junk |= bits;
        }
        word
    }

    /// The shadow of what `lane` reads.
    fn fetch(&mut self, passage: &mut Passage, lane: usize) -> Words {
        let touch = passage.touch;
        let address = touch.address(lane);
        let count = touch.words() as usize;
        let mut words = Words::default();
        if touch.space == Space::Global && self.follows_global() {
            let mut junk = [0_u32; 16];
            if let Some((allocation, offset)) = self.allocation_at(passage, address) {
                allocation.read_unset(
                    offset,
                    &mut bytemuck::cast_slice_mut(&mut junk)[..touch.bytes as usize],
                );
            }
            words.iter_mut().zip(&junk[..count]).for_each(|(word, &junk)| word.junk = junk);
        } else {
            let shift = address as u32 % 4 * 8;
            for (index, word) in words[..count].iter_mut().enumerate() {
                let used = used_bits(touch.bytes, index);
                let low = self.word_at(passage, lane, address / 4 + index as u64);
                *word = Word { junk: low.junk >> shift & used, ..low };
                if used.leading_zeros() < shift {
                    let high = self.word_at(passage, lane, address / 4 + index as u64 + 1);
                    let high = Word { junk: high.junk << (32 - shift), ..high };
                    *word = word.merged(high, used & u32::MAX << (32 - shift));
                }
            }
        }
        for word in words[..count].iter_mut().filter(|word| word.junk != 0 && word.origin == 0) {
            word.origin = self.first_load(passage, 1 << lane);
        }
        words
    }

    /// Gives the memory that `lane` writes the shadow `words`.
    fn deposit(&mut self, passage: &mut Passage, lane: usize, words: &[Word]) {
        let touch = passage.touch;
        let address = touch.address(lane);
        if touch.space == Space::Global {
            let has_junk = words.iter().any(|word| word.junk != 0);
            if matches!(self.purpose, Purpose::Unset)
                && (has_junk || self.memory.has_unset_bits())
                && let Some((allocation, offset)) = self.allocation_at(passage, address)
            {
                let mut junk = [0_u32; 4];
                junk.iter_mut().zip(words).for_each(|(junk, word)| *junk = word.junk);
                allocation
                    .write_unset(offset, &bytemuck::cast_slice(&junk)[..touch.bytes as usize]);
            }
            return;
        }
        let shift = address as u32 % 4 * 8;
        for (index, &word) in words.iter().enumerate() {
            let used = used_bits(touch.bytes, index);
            let place = address as usize / 4 + index;
            self.merge_at(
                passage,
                lane,
                place,
                Word { junk: word.junk << shift, ..word },
                used << shift,
            );
            if used.leading_zeros() < shift {
                let high = Word { junk: word.junk >> (32 - shift), ..word };
                self.merge_at(passage, lane, place + 1, high, used >> (32 - shift));
            }
        }
    }

    #[inline]
    fn merge_at(&mut self, passage: &Passage, lane: usize, index: usize, new: Word, mask: u32) {
        let gathers = self.gathers();
        let merged = |old: Word| {
            let mut word = old.merged(new, mask);
            if gathers && old.junk & !mask != 0 {
                word.origin |= old.origin;
            }
            word
        };
        if passage.touch.space == Space::Stack {
            let shade = self.shadow(passage.actor).stack_mut(index);
            shade.set(lane, merged(shade.get(lane)), gathers);
            return;
        }
        let block = &mut self.blocks[passage.actor.seat.slot];
        let word = &mut block.lds[index];
        block.junk_words -= usize::from(word.junk != 0);
        *word = merged(*word);
        block.junk_words += usize::from(word.junk != 0);
    }

    /// The allocation at `address` and the offset in it, unless the host may write it unseen.
    fn allocation_at<'p>(
        &self,
        passage: &'p mut Passage,
        address: u64,
    ) -> Option<(&'p Allocation, u64)> {
        if passage.allocation.as_ref().is_none_or(|last| !last.range().contains(&address)) {
            passage.allocation = self.memory.find(address).filter(|found| {
                DEVICE_ADDRESSES.contains(&address)
                    && !self.watched.iter().any(|range| found.range().contains(&range.start))
            });
        }
        passage.allocation.as_deref().map(|allocation| (allocation, address - allocation.address()))
    }
}
