//! One host thread's view of memory: the zones that it has used, found again without a lock.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::Acquire;

use super::window::{WINDOWS, Window};
use super::{Bytes, DEVICE_ADDRESSES, Memory, Rights, Storage};

const RECENT: usize = 128;

/// Who may write some memory while a wave waits for it to change: a set of the constants.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub(crate) struct Sharing(u8);

impl Sharing {
    pub const NONE: Self = Self(0);
    /// Other waves. All global memory has this.
    pub const DEVICE: Self = Self(1);
    /// The program, at any time: the memory has a host address.
    pub const HOST: Self = Self(2);
    /// Whoever watches the launch's writes to it.
    pub const WATCHED: Self = Self(4);

    #[inline(always)]
    pub fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }

    #[inline(always)]
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// A zone, by address. It keeps its pages alive, so a free during a launch is safe.
pub(crate) struct Region {
    pub start: u64,
    pub length: u64,
    pub rights: Rights,
    pub sharing: Sharing,
    /// Where it starts in its allocation.
    pub offset: u64,
    storage: Arc<Storage>,
}

impl Region {
    #[inline(always)]
    pub fn bytes(&self) -> Bytes<'_> {
        self.storage.bytes(self.offset as usize..(self.offset + self.length) as usize)
    }

    /// How many of its bytes may be the start of an overread.
    pub(super) fn overreadable(&self) -> u64 {
        self.length.min((self.storage.overreadable() as u64).saturating_sub(self.offset))
    }

    #[inline(always)]
    pub fn holds(&self, address: u64, size: u64) -> bool {
        size <= self.length && address.wrapping_sub(self.start) <= self.length - size
    }
}

pub(crate) struct View<'a> {
    pub memory: &'a Memory,
    /// Sorted by address.
    regions: Vec<Region>,
    /// By a hash of an address, the region that was last found there. It is checked before use.
    recent: [u32; RECENT],
    pub windows: [Window; WINDOWS],
    watched: &'a [Range<u64>],
    frees: u64,
}

impl<'a> View<'a> {
    pub fn watching(memory: &'a Memory, watched: &'a [Range<u64>]) -> Self {
        Self {
            memory,
            regions: Vec::new(),
            recent: [0; _],
            windows: [Window::EMPTY; _],
            watched,
            frees: 0,
        }
    }

    /// Forgets what it knows if anything has been freed since the last call.
    pub fn refresh(&mut self) {
        let frees = self.memory.0.frees.load(Acquire);
        if std::mem::replace(&mut self.frees, frees) != frees {
            self.windows.fill(Window::EMPTY);
            self.regions.clear();
        }
    }

    /// Opens the window of the instruction at `pc` on `address`, if anything is there.
    pub fn open(&mut self, pc: u64, address: u64, plain_buffer: Option<u64>) {
        if let Some(window) = self.region(address).map(|region| Window::around(region, address)) {
            let plain_buffer = plain_buffer.unwrap_or(window.plain_buffer);
            self.windows[Window::slot(pc)] = Window { plain_buffer, ..window };
        }
    }

    /// The region that holds the byte at `address`.
    #[inline(always)]
    pub fn region(&mut self, address: u64) -> Option<&Region> {
        let slot =
            ((address >> 16).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - RECENT.ilog2())) as usize;
        if !self
            .regions
            .get(self.recent[slot] as usize)
            .is_some_and(|region| region.holds(address, 1))
        {
            self.recent[slot] = self.search(address)? as u32;
        }
        self.regions.get(self.recent[slot] as usize)
    }

    #[inline(never)]
    fn search(&mut self, address: u64) -> Option<usize> {
        let after = self.regions.partition_point(|region| region.start <= address);
        let known = after.checked_sub(1).filter(|&index| self.regions[index].holds(address, 1));
        known.or_else(|| self.learn(address))
    }

    #[cold]
    fn learn(&mut self, address: u64) -> Option<usize> {
        let allocation = self.memory.find(address)?;
        let offset = address - allocation.address;
        let after = allocation.zones.partition_point(|zone| zone.range.start <= offset);
        let zone = allocation.zones[..after].last().filter(|zone| zone.range.contains(&offset))?;
        let start = allocation.address + zone.range.start;
        let end = allocation.address + zone.range.end;
        let mut sharing = Sharing::DEVICE;
        if !DEVICE_ADDRESSES.contains(&start) {
            sharing.add(Sharing::HOST);
        }
        if self.watched.iter().any(|range| range.start < end && start < range.end) {
            sharing.add(Sharing::WATCHED);
        }
        let region = Region {
            start,
            length: end - start,
            rights: zone.rights,
            sharing,
            offset: zone.range.start,
            storage: allocation.storage.clone(),
        };
        let index = self.regions.partition_point(|known| known.start <= region.start);
        self.regions.insert(index, region);
        Some(index)
    }
}
