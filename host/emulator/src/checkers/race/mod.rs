//! Data races, in LDS and global memory.
//!
//! A wave is one thread here: its instructions are ordered, across all its lanes. Two accesses to a
//! byte race if one writes, they are not both atomic or volatile, and neither barriers nor a chain of
//! atomics puts one before the other (`order.rs`). That holds for every schedule with the same
//! chains, not only for the one that ran. Each access is checked against the few that its bytes
//! remember (`shadow.rs`, `visit.rs`), and a racy load counts only if its value matters
//! (`suspects.rs`).
//!
//! It errs towards silence. It misses races within a wave other than in one store, races that a lock
//! or an unrelated atomic happened to order in this run, and volatile accesses that are not atomic.

mod clocks;
mod order;
mod pieces;
mod shadow;
mod stamp;
mod suspects;
mod visit;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use self::clocks::Clocks;
use self::order::{Learnt, Order};
use self::pieces::{PAGE, pieces};
pub(crate) use self::shadow::Before;
use self::shadow::Page;
use self::stamp::{Role, Stamp};
pub(crate) use self::suspects::Suspects;
use self::visit::Visit;
use super::log::Log;
use super::{Actor, Seat, Shape, in_slot};
use crate::isa::{Allowances, Fence, Queue};
use crate::memory::Memory;
use crate::probe::{Effect, ProbedAccess, Space, Touch};

/// The most loads from LDS that the blocks in flight put off together, and the least that each may.
const MOST_DEFERRED: usize = 4096;
const LEAST_DEFERRED: usize = 256;

pub(super) struct Races<'a> {
    shared: Shared<'a>,
    watched: &'a [Range<u64>],
    global: Before,
    blocks: Vec<Block>,
}

/// What all blocks have in common, but for the shadow of global memory.
struct Shared<'a> {
    shape: Shape,
    memory: &'a Memory,
    order: Order,
    suspects: Suspects,
    /// For each address of global memory, what its atomics have passed on.
    chains: FxHashMap<u64, Learnt>,
}

#[derive(Default)]
struct Block {
    history: History,
    lds: Vec<Page>,
    /// All writes to LDS were before this time.
    lds_written_until: u32,
    /// Loads that were after all those. They matter only if a write comes before the next barrier.
    deferred: Vec<(Stamp, Touch)>,
}

/// What a block has done to synchronise.
#[derive(Default)]
struct History {
    clocks: Clocks,
    has_invalidated: bool,
    /// For each address of LDS, the last atomic of each wave.
    chains: FxHashMap<u64, Vec<Stamp>>,
    /// The words that it has swapped as one does a lock.
    locks: FxHashSet<(Space, u64)>,
    duplicates: FxHashMap<(Space, u64), Duplicates>,
}

/// A block's stores of the value that `original` had put in a cell.
struct Duplicates {
    original: Stamp,
    /// A bit for each wave.
    waves: u32,
    earliest: u32,
}

impl<'a> Races<'a> {
    pub fn new(shape: Shape, memory: &'a Memory, watched: &'a [Range<u64>]) -> Self {
        let shared = Shared {
            shape,
            memory,
            order: Order::new(shape.waves),
            suspects: Suspects::default(),
            chains: FxHashMap::default(),
        };
        Self { shared, watched, global: Before::default(), blocks: Vec::new() }
    }

    pub fn begin(&mut self, slot: usize, index: u64, waves: usize) {
        let shape = self.shared.shape;
        let block = in_slot(&mut self.blocks, slot);
        let clocks = Clocks::new(self.shared.order.begin(index), waves, shape.family.is_gfx94x());
        block.history = History { clocks, ..History::default() };
        block.lds.iter_mut().for_each(Page::clear);
        block.lds.resize_with(u64::from(shape.lds_bytes).div_ceil(PAGE) as usize, Page::default);
        block.lds_written_until = 0;
        block.deferred.clear();
    }

    fn clocks(&mut self, seat: Seat) -> &mut Clocks {
        &mut self.blocks[seat.slot].history.clocks
    }

    pub fn time(&mut self, seat: Seat) -> u32 {
        self.clocks(seat).date(seat.wave)
    }

    /// `in_flight` is the time of the wave's oldest LDS store that may not be complete.
    pub fn signal(&mut self, seat: Seat, in_flight: Option<u32>) {
        self.blocks[seat.slot].history.clocks.arrive(&mut self.shared.order, seat.wave, in_flight);
    }

    pub fn end_wave(&mut self, seat: Seat) {
        self.signal(seat, None);
    }

    pub fn pass_barrier(&mut self, slot: usize, wave: usize, round: u64) {
        let block = &mut self.blocks[slot];
        block.history.clocks.pass(&mut self.shared.order, wave, round);
        let floor = block.history.clocks.waves[wave].floor();
        if block.deferred.first().is_some_and(|(stamp, _)| stamp.time < floor) {
            block.deferred.retain(|(stamp, _)| stamp.time >= floor);
        }
    }

    pub fn wait(&mut self, seat: Seat, allowances: &Allowances) {
        if allowances[Queue::of_stores(self.shared.shape.family) as usize] == Some(0) {
            self.clocks(seat).finish_stores(seat.wave);
        }
    }

    pub fn fence(&mut self, seat: Seat, fence: Fence) {
        self.clocks(seat).waves[seat.wave].has_fenced = true;
        match fence {
            Fence::WriteBack => self.clocks(seat).write_back(seat.wave),
            Fence::Invalidate => self.blocks[seat.slot].history.has_invalidated = true,
        }
    }

    pub fn access(
        &mut self,
        log: &mut Log,
        actor: &Actor,
        access: &ProbedAccess,
        touches: &[Touch],
    ) {
        let role = match (access.effect, access.is_marked) {
            (Effect::Load, false) => Role::Read,
            (Effect::Load, true) => Role::MarkedRead,
            (Effect::Store, false) => Role::Store,
            (Effect::Store, true) => Role::MarkedStore,
            (Effect::Update, _) => Role::Update,
            (Effect::Exchange | Effect::CompareAndSwap, _) => Role::Swap,
        };
        for touch in touches.iter().filter(|touch| touch.space != Space::Stack) {
            let site = log.site(actor, access.pc);
            let clocks = self.clocks(actor.seat);
            let wave = clocks.numbers.start + actor.seat.wave as u32;
            let stamp = Stamp::new(wave, clocks.date(actor.seat.wave), site, touch.bytes, role);
            self.shared.order.count_access();
            match touch.space {
                Space::Lds => self.in_lds(log, actor, access, touch, stamp),
                _ => self.in_global(log, actor, access, touch, stamp),
            }
            if access.effect != Effect::Load {
                self.clocks(actor.seat).waves[actor.seat.wave].time += 1;
            }
        }
    }

    fn in_lds(
        &mut self,
        log: &mut Log,
        actor: &Actor,
        access: &ProbedAccess,
        touch: &Touch,
        stamp: Stamp,
    ) {
        let share = (MOST_DEFERRED >> self.blocks.len().ilog2()).max(LEAST_DEFERRED);
        let block = &mut self.blocks[actor.seat.slot];
        let sure = block.history.clocks.waves[actor.seat.wave].sure;
        if stamp.role() == Role::Read && block.lds_written_until <= sure {
            if block.deferred.len() >= share {
                block.catch_up();
            }
            block.deferred.push((stamp, touch.clone()));
            return;
        }
        if access.effect != Effect::Load {
            block.catch_up();
            block.lds_written_until = block.lds_written_until.max(stamp.time + 1);
        }
        let history = &mut block.history;
        let mut visit = Visit::new(&mut self.shared, history, log, actor, access, touch, stamp);
        for piece in pieces(touch, access.effect == Effect::Load) {
            visit.piece(&mut block.lds[(piece.address / PAGE) as usize], piece);
        }
        visit.finish();
    }

    fn in_global(
        &mut self,
        log: &mut Log,
        actor: &Actor,
        access: &ProbedAccess,
        touch: &Touch,
        stamp: Stamp,
    ) {
        let memory = self.shared.memory;
        let writes = access.effect != Effect::Load;
        let history = &mut self.blocks[actor.seat.slot].history;
        let mut visit = Visit::new(&mut self.shared, history, log, actor, access, touch, stamp);
        let mut start = touch.address(touch.first_lane()) & !(PAGE - 1);
        let mut found = self.global.page(start, writes, memory, self.watched);
        for piece in pieces(touch, !writes) {
            if piece.address & !(PAGE - 1) != start {
                start = piece.address & !(PAGE - 1);
                found = self.global.page(start, writes, memory, self.watched);
            }
            if !found.is_watched {
                visit.piece(&mut found.page, piece);
            }
        }
        visit.finish();
    }

    /// Tells whether races may have been missed for want of room or time.
    pub fn finish(self, log: &mut Log, confirm: &mut dyn FnMut(&Suspects, &Before) -> u32) -> bool {
        self.shared.suspects.settle(log, |suspects| confirm(suspects, &self.global));
        self.shared.order.has_given_up
    }
}

impl Block {
    /// Puts the deferred loads in the shadow.
    fn catch_up(&mut self) {
        let waves = &self.history.clocks.numbers;
        for (stamp, touch) in self.deferred.drain(..) {
            for piece in pieces(&touch, true) {
                self.lds[(piece.address / PAGE) as usize].remember_reads(piece, stamp, waves);
            }
        }
    }
}
