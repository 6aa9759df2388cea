//! Checks one access against what its cells remember, and leaves its stamp in them.

use std::ops::Range;

use super::order::Relation;
use super::pieces::Piece;
use super::shadow::{Layer, Page};
use super::stamp::{Role, Stamp};
use super::suspects::Loads;
use super::{Duplicates, History, Shared};
use crate::checkers::Actor;
use crate::checkers::log::{Log, Site, Witness};
use crate::error::Access;
use crate::inspection::{AlarmKind, RaceCause};
use crate::isa::{Direction, Transfer};
use crate::probe::{Effect, ProbedAccess, Space, Target, Touch};
use crate::registers::LANES;

const ATOMICS: [Layer; 2] = [Layer::Atomic, Layer::OtherAtomic];
const READS: [Layer; 2] = [Layer::Read, Layer::OtherRead];

#[derive(Clone, Copy)]
struct Cell {
    index: usize,
    address: u64,
    bytes: u32,
}

pub(super) struct Visit<'v, 'a> {
    shared: &'v mut Shared<'a>,
    history: &'v mut History,
    log: &'v mut Log,
    actor: &'v Actor<'v>,
    access: &'v ProbedAccess,
    touch: &'v Touch,
    /// Of the lane that is being visited.
    stamp: Stamp,
    role: Role,
    block: Range<u32>,
    sure: u32,
    /// An atomic store to this memory looks like a plain one.
    hides_stores: bool,
    /// It is an atomic that later ones pass on, and not only the next two.
    joins_chain: bool,
    /// The writes that it has read as flags.
    flags: Vec<Stamp>,
    /// The addresses whose chains it reads or joins.
    chained: Vec<u64>,
    /// A lane's race with a site counts once, however many cells it has.
    counted: Option<(usize, Site)>,
}

impl<'v, 'a> Visit<'v, 'a> {
    pub fn new(
        shared: &'v mut Shared<'a>,
        history: &'v mut History,
        log: &'v mut Log,
        actor: &'v Actor<'v>,
        access: &'v ProbedAccess,
        touch: &'v Touch,
        stamp: Stamp,
    ) -> Self {
        let role = stamp.role();
        let clock = &mut history.clocks.waves[actor.seat.wave];
        let hides_stores = touch.space == Space::Lds || shared.shape.family.hides_atomic_stores();
        if access.effect != Effect::Load && (role.is_marked() || hides_stores) {
            clock.memorise(&mut shared.order, stamp, touch.space);
        }
        // Chains for the bins of a histogram would grow with every count.
        let joins_chain = role.access() == Access::Atomic
            && (access.returns() || clock.has_fenced || touch.is_uniform());
        let sure = clock.sure;
        let block = history.clocks.numbers.clone();
        Self {
            shared,
            history,
            log,
            actor,
            access,
            touch,
            stamp,
            role,
            block,
            sure,
            hides_stores,
            joins_chain,
            flags: Vec::new(),
            chained: Vec::new(),
            counted: None,
        }
    }

    #[inline]
    pub fn piece(&mut self, page: &mut Page, piece: Piece) {
        if self.role == Role::Read && self.reads_settled_values(page, piece) {
            return page.remember_reads(piece, self.stamp, &self.block);
        }
        if self.role == Role::Store && self.replaces_settled_values(page, piece) {
            let stamp = |lane| self.stamp.in_lane(lane).with_role(self.role_of_store(lane));
            return page.remember_stores(piece, stamp);
        }
        for index in 0..piece.count {
            let address = piece.address + index as u64 * u64::from(piece.stride);
            self.bytes(page, piece.lane + index, address, piece.bytes);
        }
    }

    /// Every write that its cells remember is a plain store that is plainly before it.
    #[inline]
    fn reads_settled_values(&self, page: &mut Page, piece: Piece) -> bool {
        let cells = page.cells_of(piece);
        page.stamps(Layer::Store, cells.clone()).iter().all(|&store| self.plainly_follows(store))
            && !page.stamps(Layer::Atomic, cells).iter().any(|atomic| atomic.exists())
    }

    /// It frees no lock, no two lanes share a cell, and all that its cells remember is plainly before it.
    #[inline]
    fn replaces_settled_values(&self, page: &mut Page, piece: Piece) -> bool {
        if piece.count == 1 || piece.stride != piece.bytes || !self.history.locks.is_empty() {
            return false;
        }
        let cells = page.cells_of(piece);
        let is_own = |store: &Stamp| store.wave == self.stamp.wave && store.time == self.stamp.time;
        let follows_all = |layer| {
            page.stamps(layer, cells.clone()).iter().all(|&earlier| self.plainly_follows(earlier))
        };
        !page.stamps(Layer::Store, cells.clone()).iter().any(is_own)
            && Layer::ALL.into_iter().all(follows_all)
    }

    /// Visits some bytes of one lane, all in `page`.
    fn bytes(&mut self, page: &mut Page, lane: usize, address: u64, bytes: u32) {
        self.stamp = self.stamp.in_lane(lane);
        let cells = page.cells(address, bytes);
        let mut cell = Cell { index: cells.start, address, bytes: page.cell_bytes() };
        if self.role != Role::Read {
            self.stamp = self.stamp.with_role(self.role_in(page, cell));
        }
        while cell.index < cells.end {
            match self.role {
                Role::Read => self.read(page, cell),
                Role::Store => self.store(page, cell),
                _ => self.marked(page, cell),
            }
            cell.index += 1;
            cell.address = cell.address.wrapping_add(cell.bytes.into());
        }
    }

    /// What the lane's access is for, as far as its value and the cell's past tell.
    fn role_in(&mut self, page: &Page, cell: Cell) -> Role {
        let key = (self.touch.space, cell.address);
        match self.role {
            // It frees a lock.
            Role::Store if self.hides_stores && self.history.locks.contains(&key) => {
                Role::MarkedStore
            }
            Role::Store => self.role_of_store(self.stamp.lane()),
            Role::Swap => {
                let own_load = READS
                    .map(|layer| page.get(layer, cell.index))
                    .into_iter()
                    .find(|read| read.wave == self.stamp.wave && read.role() == Role::Read);
                if let Some(load) =
                    own_load.filter(|_| self.access.effect == Effect::CompareAndSwap)
                {
                    self.shared.suspects.excuse(self.log.pc(load.site()));
                    return Role::Update;
                }
                if self.hides_stores {
                    self.history.locks.insert(key);
                }
                Role::Swap
            }
            role => role,
        }
    }

    /// Memory is cleared to zeros or to ones, and flags are set to something else.
    #[inline]
    fn role_of_store(&self, lane: usize) -> Role {
        let may_set_flag = self.hides_stores && !matches!(self.data(lane, 0), 0 | u32::MAX);
        if may_set_flag { Role::Signal } else { Role::Store }
    }

    /// Program order or a barrier puts `earlier` before this access, or there is none.
    #[inline]
    fn plainly_follows(&self, earlier: Stamp) -> bool {
        !earlier.exists()
            || earlier.wave == self.stamp.wave
            || earlier.time < self.sure && self.block.contains(&earlier.wave)
    }

    #[inline]
    fn check(&mut self, page: &Page, layer: Layer, cell: Cell) {
        let earlier = page.get(layer, cell.index);
        if !self.plainly_follows(earlier) {
            self.judge(earlier, cell);
        }
    }

    #[inline]
    fn read(&mut self, page: &mut Page, cell: Cell) {
        let store = page.get(Layer::Store, cell.index);
        if !self.plainly_follows(store) && !self.follows_duplicate(page, store, cell) {
            self.judge(store, cell);
        }
        if page.get(Layer::Atomic, cell.index).exists() {
            ATOMICS.into_iter().for_each(|layer| self.check(page, layer, cell));
        }
        page.remember(READS, cell.index, self.stamp, &self.block);
    }

    #[inline(never)]
    fn follows_duplicate(&mut self, page: &Page, store: Stamp, cell: Cell) -> bool {
        let duplicate = page.get(Layer::Duplicate, cell.index);
        let is_own = |own: &Duplicates| {
            own.original == store
                && (own.waves >> self.actor.seat.wave & 1 != 0 || own.earliest < self.sure)
        };
        duplicate.exists()
            && (self.history.duplicates.get(&(self.touch.space, cell.address)).is_some_and(is_own)
                || self.cause(duplicate).is_none())
    }

    #[inline]
    fn store(&mut self, page: &mut Page, cell: Cell) {
        let store = page.get(Layer::Store, cell.index);
        if store.wave == self.stamp.wave && store.time == self.stamp.time {
            return self.compare_lanes(store, cell);
        }
        let duplicate = page.get(Layer::Duplicate, cell.index);
        if !self.plainly_follows(store) || !self.plainly_follows(duplicate) {
            if self.is_duplicate(page, cell) {
                return;
            }
            self.check(page, Layer::Store, cell);
            self.check(page, Layer::Duplicate, cell);
        }
        for layer in [Layer::Atomic, Layer::OtherAtomic, Layer::Read, Layer::OtherRead] {
            self.check(page, layer, cell);
            page.erase(layer, cell.index);
        }
        page.erase(Layer::Duplicate, cell.index);
        page.set(Layer::Store, cell.index, self.stamp);
    }

    /// Notes a store of the value that an unordered store has put there already.
    #[inline(never)]
    fn is_duplicate(&mut self, page: &mut Page, cell: Cell) -> bool {
        let original = page.get(Layer::Store, cell.index);
        let mut present = [0; 4];
        let into = &mut present[..cell.bytes as usize];
        match self.touch.space {
            Space::Lds => {
                into.copy_from_slice(&self.actor.lds[cell.address as usize..][..into.len()])
            }
            _ => drop(self.shared.memory.peek(cell.address, into)),
        }
        if page.get(Layer::Atomic, cell.index).exists()
            || self.stored(self.stamp.lane(), cell) != Some(u32::from_le_bytes(present))
        {
            return false;
        }
        if self.cause(original).is_none() {
            return self.cause(page.get(Layer::Duplicate, cell.index)).is_some();
        }
        page.set(Layer::Duplicate, cell.index, self.stamp);
        let fresh = || Duplicates { original, waves: 0, earliest: u32::MAX };
        let own =
            self.history.duplicates.entry((self.touch.space, cell.address)).or_insert_with(fresh);
        if own.original != original {
            *own = fresh();
        }
        own.waves |= 1 << self.actor.seat.wave;
        own.earliest = own.earliest.min(self.stamp.time);
        true
    }

    /// Another lane of this store has been to the cell.
    #[inline(never)]
    fn compare_lanes(&mut self, other: Stamp, cell: Cell) {
        if self.stored(other.lane(), cell) != self.stored(self.stamp.lane(), cell) {
            self.report(other, cell, RaceCause::Lanes);
        }
    }

    /// A word of what `lane` stores.
    #[inline]
    fn data(&self, lane: usize, word: i16) -> u32 {
        let Target::Vector(Transfer { direction: Direction::Store { from }, .. }) =
            self.access.target
        else {
            return 0;
        };
        self.actor.registers.row(from + self.touch.word + word, lane / LANES).0[lane % LANES]
    }

    /// What `lane` puts in the cell.
    fn stored(&self, lane: usize, cell: Cell) -> Option<u32> {
        let skipped = cell.address.wrapping_sub(self.touch.address(lane));
        (skipped < self.touch.bytes.into()).then(|| {
            let word = self.data(lane, (skipped / 4) as i16) >> (skipped % 4 * 8);
            word & u32::MAX >> (32 - 8 * cell.bytes)
        })
    }

    /// An atomic, or a marked load or store.
    #[inline(never)]
    fn marked(&mut self, page: &mut Page, cell: Cell) {
        if self.role == Role::MarkedRead {
            self.read(page, cell);
        } else {
            for layer in [Layer::Store, Layer::Duplicate, Layer::Read, Layer::OtherRead] {
                self.check(page, layer, cell);
            }
        }
        let acquires = self.role == Role::MarkedRead || self.access.returns();
        if acquires {
            for layer in [Layer::Store, Layer::Duplicate, Layer::Atomic, Layer::OtherAtomic] {
                let write = page.get(layer, cell.index);
                if !self.plainly_follows(write) && self.flags.last() != Some(&write) {
                    self.flags.push(write);
                }
            }
        }
        let has_chain =
            self.joins_chain || acquires && page.get(Layer::Atomic, cell.index).exists();
        if has_chain && self.chained.last() != Some(&(cell.address & !3)) {
            self.chained.push(cell.address & !3);
        }
        if self.role != Role::MarkedRead {
            page.remember(ATOMICS, cell.index, self.stamp, &self.block);
        }
    }

    /// Order flows through the access only now, so that it does not excuse the access itself.
    pub fn finish(mut self) {
        let space = self.touch.space;
        let wave = self.actor.seat.wave;
        if self.role == Role::Store && space == Space::Global {
            self.history.clocks.note_plain_store(wave);
        }
        let acquires = self.role == Role::MarkedRead || self.access.returns();
        self.chained.sort_unstable();
        self.chained.dedup();
        let order = &mut self.shared.order;
        let clock = &mut self.history.clocks.waves[wave];
        if space == Space::Lds {
            for &address in &self.chained {
                let chain = self.history.chains.entry(address).or_default();
                chain.retain(|link| link.wave != self.stamp.wave || !self.joins_chain);
                let is_news = |link: &&Stamp| acquires && link.time >= self.sure;
                self.flags.extend(chain.iter().filter(is_news));
                chain.extend(self.joins_chain.then_some(self.stamp));
            }
            self.chained.clear();
        }
        self.flags.into_iter().for_each(|flag| clock.acquire(order, flag, space));
        for address in self.chained {
            let chain = self.shared.chains.entry(address).or_default();
            if self.joins_chain {
                *chain = order.release(self.stamp, clock.reach(), clock.learnt, *chain);
            }
            if acquires {
                clock.learnt = order.join(clock.learnt, *chain);
            }
        }
    }

    /// Why `earlier` may not be before this access, if so.
    fn cause(&mut self, earlier: Stamp) -> Option<RaceCause> {
        if self.plainly_follows(earlier) {
            return None;
        }
        let is_near = self.block.contains(&earlier.wave);
        let clocks = &mut self.history.clocks;
        let is_lds_write =
            self.touch.space == Space::Lds && earlier.role().access() != Access::Read;
        let was_in_flight = is_lds_write && clocks.was_in_flight(earlier);
        let clock = &mut clocks.waves[self.actor.seat.wave];
        if is_near && earlier.time < clock.floor() {
            return was_in_flight.then_some(RaceCause::StoreInFlight);
        }
        let reads_from_afar = !is_near && self.access.effect == Effect::Load;
        let needs_flush = reads_from_afar && !earlier.role().is_marked();
        let needs_invalidation = reads_from_afar && self.role == Role::Read;
        match clock.relation(&mut self.shared.order, earlier, needs_flush) {
            Relation::Unordered => Some(RaceCause::Unordered),
            Relation::Unflushed => Some(RaceCause::NoRelease),
            Relation::Before => (needs_invalidation && !self.history.has_invalidated)
                .then_some(RaceCause::NoAcquire),
        }
    }

    #[inline(never)]
    fn judge(&mut self, earlier: Stamp, cell: Cell) {
        if earlier.conflicts_with(self.stamp, self.hides_stores)
            && let Some(cause) = self.cause(earlier)
        {
            self.report(earlier, cell, cause);
        }
    }

    fn witness(&self, stamp: Stamp) -> Witness {
        let (block, wave) = self.shared.order.locate(stamp.wave);
        let thread = wave * self.shared.shape.lanes + stamp.lane() as u32;
        Witness { site: stamp.site(), block: block.into(), thread }
    }

    fn report(&mut self, earlier: Stamp, cell: Cell, cause: RaceCause) {
        let space = self.touch.space;
        let accesses = [earlier, self.stamp].map(|stamp| stamp.role().access());
        let kind = AlarmKind::Race { cause, accesses, spot: space.spot(cell.address) };
        let [first, second] = [earlier, self.stamp].map(|stamp| self.witness(stamp));
        let pair = (self.stamp.lane(), first.site);
        let is_new = self.counted.replace(pair) != Some(pair);
        let alarm = self.log.raise(kind, second, Some(first), is_new.into());

        let (reader, writer) = match accesses {
            [Access::Read, _] => (first, second),
            [_, Access::Read] => (second, first),
            _ => return,
        };
        let is_near = reader.block == writer.block;
        let loads = Loads {
            pc: self.log.pc(reader.site),
            block: reader.block,
            round: is_near.then_some(self.actor.seat.round),
            space,
            word: cell.address / 4,
        };
        let bits = u32::MAX >> (32 - 8 * cell.bytes) << (cell.address % 4 * 8);
        let writing_wave = is_near.then_some((writer.thread / self.shared.shape.lanes) as usize);
        self.shared.suspects.add(alarm, loads, bits, writing_wave);
    }
}
