//! The latest accesses to each piece of memory.
//!
//! A page has a cell for each word, until a narrower access splits its cells. It keeps each kind of
//! stamp in a layer of its own, which takes memory only once it is used.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::pieces::{PAGE, Piece};
use super::stamp::Stamp;
use crate::memory::Memory;

#[derive(Clone, Copy)]
pub(super) enum Layer {
    /// The last plain store, and an unordered one of the same value.
    Store,
    Duplicate,
    /// Since that store: the last atomic or marked store, and one of another wave.
    Atomic,
    OtherAtomic,
    /// Likewise for loads.
    Read,
    OtherRead,
}

impl Layer {
    pub const ALL: [Self; 6] = [
        Self::Store,
        Self::Duplicate,
        Self::Atomic,
        Self::OtherAtomic,
        Self::Read,
        Self::OtherRead,
    ];
}

#[derive(Default)]
pub(super) struct Page {
    /// A word has 2 to the power of this many cells.
    splits: u32,
    layers: [Box<[Stamp]>; 6],
}

impl Page {
    /// The cells of some bytes of the page, which are split first if they must be.
    #[inline]
    pub fn cells(&mut self, address: u64, bytes: u32) -> Range<usize> {
        let start = (address % PAGE) as u32;
        if (start | bytes) & (self.cell_bytes() - 1) != 0 {
            self.split(2 - (start | bytes).trailing_zeros());
        }
        let shift = 2 - self.splits;
        (start >> shift) as usize..((start + bytes) >> shift) as usize
    }

    #[inline]
    pub fn cell_bytes(&self) -> u32 {
        4 >> self.splits
    }

    #[cold]
    fn split(&mut self, splits: u32) {
        let copies = 1 << (splits - self.splits);
        for layer in &mut self.layers {
            *layer = layer.iter().flat_map(|&stamp| std::iter::repeat_n(stamp, copies)).collect();
        }
        self.splits = splits;
    }

    #[inline]
    pub fn get(&self, layer: Layer, cell: usize) -> Stamp {
        self.layers[layer as usize].get(cell).copied().unwrap_or_default()
    }

    #[inline]
    pub fn set(&mut self, layer: Layer, cell: usize, stamp: Stamp) {
        if self.layers[layer as usize].is_empty() {
            self.add(layer);
        }
        self.layers[layer as usize][cell] = stamp;
    }

    #[cold]
    fn add(&mut self, layer: Layer) {
        let cells = PAGE as usize / self.cell_bytes() as usize;
        self.layers[layer as usize] = vec![Stamp::default(); cells].into();
    }

    #[inline]
    pub fn erase(&mut self, layer: Layer, cell: usize) {
        if let Some(stamp) = self.layers[layer as usize].get_mut(cell) {
            *stamp = Stamp::default();
        }
    }

    pub fn clear(&mut self) {
        self.layers.iter_mut().for_each(|layer| layer.fill(Stamp::default()));
    }

    /// The cells of all lanes of a piece.
    #[inline]
    pub fn cells_of(&mut self, piece: Piece) -> Range<usize> {
        if piece.stride < self.cell_bytes() {
            self.split(2 - piece.stride.ilog2());
        }
        let first = self.cells(piece.address, piece.bytes).start;
        first..first + (piece.span() >> (2 - self.splits)) as usize
    }

    /// There are none where the layer is not in use.
    #[inline]
    pub fn stamps(&self, layer: Layer, cells: Range<usize>) -> &[Stamp] {
        self.layers[layer as usize].get(cells).unwrap_or_default()
    }

    /// Makes `stamp` the latest of a pair of layers. The other keeps the access that is least
    /// likely to be ordered with what comes: one of another block, or else of another wave.
    #[inline]
    pub fn remember(&mut self, layers: [Layer; 2], cell: usize, stamp: Stamp, block: &Range<u32>) {
        let [latest, other] = layers;
        let previous = self.get(latest, cell);
        if previous.exists() && previous.wave != stamp.wave {
            let kept = self.get(other, cell);
            if !kept.exists() || block.contains(&kept.wave) || !block.contains(&previous.wave) {
                self.set(other, cell, previous);
            }
        }
        self.set(latest, cell, stamp);
    }

    /// Makes each cell of a piece remember only the store of its lane.
    #[inline]
    pub fn remember_stores(&mut self, piece: Piece, stamp_of: impl Fn(usize) -> Stamp) {
        let cells = self.cells_of(piece);
        let shift = piece.stride.ilog2() + self.splits - 2;
        if self.layers[Layer::Store as usize].is_empty() {
            self.add(Layer::Store);
        }
        let [stores, others @ ..] = &mut self.layers;
        for stamps in others.iter_mut().filter_map(|layer| layer.get_mut(cells.clone())) {
            stamps.fill(Stamp::default());
        }
        for (index, store) in stores[cells].iter_mut().enumerate() {
            *store = stamp_of(piece.lane + (index >> shift));
        }
    }

    /// [Remembers](Self::remember) the loads of a piece. Each cell gets the last lane that reads it.
    #[inline]
    pub fn remember_reads(&mut self, piece: Piece, stamp: Stamp, block: &Range<u32>) {
        let cells = self.cells_of(piece);
        let shift = piece.stride.ilog2() + self.splits - 2;
        let stamps = (0..)
            .map(|index: usize| stamp.in_lane(piece.lane + (index >> shift).min(piece.count - 1)));
        let latest = self.stamps(Layer::Read, cells.clone());
        let is_own = |read: &Stamp| !read.exists() | (read.wave == stamp.wave);
        if !latest.is_empty() && latest.iter().all(is_own) {
            let latest = &mut self.layers[Layer::Read as usize][cells];
            return latest.iter_mut().zip(stamps).for_each(|(read, stamp)| *read = stamp);
        }
        for (cell, stamp) in cells.zip(stamps) {
            self.remember([Layer::Read, Layer::OtherRead], cell, stamp, block);
        }
    }
}

pub(super) struct GlobalPage {
    pub page: Page,
    /// The host serves it while the kernel runs, in ways that cannot be seen from here.
    pub is_watched: bool,
    /// Its bytes before the launch, if the launch has written to it.
    before: Option<Box<[u8]>>,
}

/// The pages of global memory that a launch has touched, by their address.
#[derive(Default)]
pub(crate) struct Before(FxHashMap<u64, GlobalPage>);

impl Before {
    pub(super) fn page(
        &mut self,
        start: u64,
        will_write: bool,
        memory: &Memory,
        watched: &[Range<u64>],
    ) -> &mut GlobalPage {
        let page = self.0.entry(start).or_insert_with(|| {
            let holder = memory.find(start).map_or(start..start, |found| found.range());
            let is_watched =
                watched.iter().any(|range| range.start < holder.end && holder.start < range.end);
            GlobalPage { page: Page::default(), is_watched, before: None }
        });
        if will_write && page.before.is_none() {
            page.before = Some(bytes_now(memory, start));
        }
        page
    }

    /// A memory with the same addresses, in which those pages are as they were before the launch.
    /// `needed` are addresses of other allocations that it must have.
    pub fn restore(&self, memory: &Memory, needed: &[u64]) -> Option<crate::memory::Twin> {
        let mut twin = memory.twin();
        for &address in needed {
            twin.copy_constants(address)?;
        }
        for (&start, page) in &self.0 {
            let bytes = page.before.clone().unwrap_or_else(|| bytes_now(memory, start));
            twin.write(start, &bytes)?;
        }
        Some(twin)
    }
}

/// Memory that the program owns may start or end anywhere in a page. The rest is then zero.
fn bytes_now(memory: &Memory, start: u64) -> Box<[u8]> {
    let mut bytes = vec![0; PAGE as usize];
    for (allocation, part) in memory.overlapping(start..start + PAGE) {
        let into = &mut bytes[(part.start - start) as usize..(part.end - start) as usize];
        allocation.read(part.start - allocation.address(), into);
    }
    bytes.into()
}
