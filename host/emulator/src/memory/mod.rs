//! The GPU's address space.
//!
//! An allocation gets an address of its own, far from all others, and host pages behind it. An access
//! is checked against the zone that its address lies in: a whole buffer, or a section or variable of
//! an image. So an index that is too large lands in empty space, and is caught to the byte.
//!
//! That misses an access that lands wholly inside another zone, as it may among an image's
//! variables, and a stale pointer whose address has been handed out again.

mod addresses;
mod storage;
mod twin;
mod unset;
mod view;
mod window;

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use self::addresses::Addresses;
pub use self::addresses::DEVICE_ADDRESSES;
pub(crate) use self::storage::{Bytes, Storage};
pub(crate) use self::twin::Twin;
use self::unset::UnsetBits;
pub(crate) use self::view::{Sharing, View};
pub(crate) use self::window::{OVERREAD, Window};
use crate::Error;

/// Locks what stays consistent also when a holder panics.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What a kernel may do with some bytes. It may always read them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rights {
    Read,
    Write,
    Execute,
}

/// A part of an allocation, by offset, that one access must not leave.
#[derive(Clone, Debug)]
pub(crate) struct Zone {
    pub range: Range<u64>,
    pub rights: Rights,
}

/// The GPU's memory. Every method may be called while a kernel runs.
#[derive(Clone, Debug, Default)]
pub struct Memory(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    map: Mutex<Map>,
    /// Counts frees, so that a running kernel learns of them without taking the lock.
    frees: AtomicU64,
    /// Counts those of them that held code.
    unloads: AtomicU64,
    /// Some allocation may have unset bits that count.
    has_unset_bits: AtomicBool,
    /// Counts the times that all bits were declared set.
    unset_era: AtomicU64,
}

#[derive(Debug, Default)]
struct Map {
    /// The end and owner of each allocation, by its start.
    entries: BTreeMap<u64, (u64, Weak<Allocation>)>,
    addresses: Addresses,
}

impl Map {
    fn reserve(&mut self, bytes: u64) -> Option<u64> {
        let end_below = |limit| self.entries.range(..limit).next_back().map(|(_, &(end, _))| end);
        let start = self.addresses.take(bytes, end_below)?;
        self.entries.insert(start, (start + bytes, Weak::new()));
        Some(start)
    }

    fn reserve_at(&mut self, address: u64, bytes: u64) -> Option<()> {
        let end = address.checked_add(bytes.max(1))?;
        let below = self.entries.range(..end).next_back();
        if below.is_some_and(|(&other, &(taken, _))| taken.max(other + 1) > address) {
            return None;
        }
        self.entries.insert(address, (address + bytes, Weak::new()));
        self.addresses.hold(address);
        Some(())
    }
}

impl Memory {
    /// Allocates zeroed bytes, aligned to 2 MiB. Of a large allocation, only the pages that are
    /// touched take memory.
    pub fn allocate(&self, bytes: u64) -> Result<Arc<Allocation>, Error> {
        self.allocate_zoned(None, bytes, whole(bytes), |_, _| Ok(()))
    }

    /// Has allocations keep away from wherever another process is likely to have had any, so that
    /// its stale pointers stay invalid here.
    pub fn keep_aside(&self) {
        self.map().addresses.keep_aside();
    }

    /// Allocates zeroed bytes at the address that they had in another process.
    pub fn allocate_at(&self, address: u64, bytes: u64) -> Result<Arc<Allocation>, Error> {
        self.allocate_zoned(Some(address), bytes, whole(bytes), |_, _| Ok(()))
    }

    /// Allocates zeroed, page-aligned bytes whose address is the same on the host.
    pub fn allocate_at_host_address(&self, bytes: u64) -> Result<Arc<Allocation>, Error> {
        let storage = Storage::pages(bytes)?;
        Ok(self.publish(storage.host_address(), bytes, storage, whole(bytes)))
    }

    /// Lets kernels use memory that the program owns, at its host address. Gives nothing if some of
    /// it is allocated already, or is no host address.
    ///
    /// # Safety
    ///
    /// The bytes must be readable, and writable if a kernel writes them, until the allocation is
    /// dropped and the launches that were running then have ended.
    pub unsafe fn adopt(&self, start: NonNull<u8>, bytes: u64) -> Option<Arc<Allocation>> {
        let address = start.as_ptr().expose_provenance() as u64;
        let end = address.checked_add(bytes.max(1))?;
        if address < DEVICE_ADDRESSES.end && DEVICE_ADDRESSES.start < end {
            return None;
        }
        self.map().reserve_at(address, bytes)?;
        // SAFETY: the caller's promise covers every view, as those end with their launch.
        let storage = unsafe { Storage::foreign(start, bytes as usize) };
        Some(self.publish(address, bytes, storage, whole(bytes)))
    }

    /// Allocates bytes that `fill` initialises, given their address.
    pub(crate) fn allocate_zoned(
        &self,
        wanted: Option<u64>,
        bytes: u64,
        zones: Vec<Zone>,
        fill: impl FnOnce(u64, &mut [u8]) -> Result<(), Error>,
    ) -> Result<Arc<Allocation>, Error> {
        let mut storage = Storage::aligned_as(wanted.unwrap_or(0), bytes)?;
        let address = match wanted {
            Some(address) => {
                self.map().reserve_at(address, bytes).ok_or(Error::Occupied { address, bytes })?;
                address
            }
            None => {
                let source = io::ErrorKind::OutOfMemory.into();
                self.map().reserve(bytes).ok_or(Error::OutOfMemory { bytes, source })?
            }
        };
        let filled = fill(address, &mut storage.exclusive()[..bytes as usize]);
        let allocation = self.publish(address, bytes, storage, zones);
        filled.map(|()| allocation)
    }

    fn publish(
        &self,
        address: u64,
        size: u64,
        storage: Storage,
        mut zones: Vec<Zone>,
    ) -> Arc<Allocation> {
        zones.retain(|zone| zone.range.end <= size && (!zone.range.is_empty() || size == 0));
        zones.sort_by_key(|zone| zone.range.start);
        let storage = Arc::new(storage);
        let memory = self.clone();
        let allocation =
            Arc::new(Allocation { address, size, storage, zones, memory, unset: OnceLock::new() });
        self.map().entries.insert(address, (address + size, Arc::downgrade(&allocation)));
        allocation
    }

    /// The allocation that holds `address`.
    pub fn find(&self, address: u64) -> Option<Arc<Allocation>> {
        let [below, _] = self.neighbours(address);
        below.filter(|allocation| address - allocation.address < allocation.size)
    }

    /// The allocations that have some of `range`, each with its part.
    pub(crate) fn overlapping(&self, range: Range<u64>) -> Vec<(Arc<Allocation>, Range<u64>)> {
        let map = self.map();
        let entries =
            map.entries.range(..range.end).rev().take_while(|(_, (end, _))| *end > range.start);
        let parts = entries.filter_map(|(&start, (end, owner))| {
            Some((owner.upgrade()?, start.max(range.start)..range.end.min(*end)))
        });
        parts.collect()
    }

    /// Copies the bytes at `address`, as far as their allocation goes, and says how many.
    pub fn peek(&self, address: u64, into: &mut [u8]) -> usize {
        let Some(allocation) = self.find(address) else {
            return 0;
        };
        let offset = address - allocation.address;
        let count = into.len().min((allocation.size - offset) as usize);
        allocation.read(offset, &mut into[..count]);
        count
    }

    /// The zone that is closest to `address`, if it lies within 4 GiB. A tie goes to the lower.
    pub(crate) fn nearest(&self, address: u64) -> Option<Range<u64>> {
        let distance = |zone: &Range<u64>| {
            let below = zone.start.saturating_sub(address);
            // Padding counts with the variable before it.
            below.max(address.saturating_sub(zone.end)).max(u64::from(below > 0) * 256)
        };
        let neighbours = self.neighbours(address);
        let zones = neighbours.iter().flatten().flat_map(|allocation| {
            let base = allocation.address;
            allocation.zones.iter().map(move |zone| base + zone.range.start..base + zone.range.end)
        });
        let closest = zones.min_by_key(|zone| (distance(zone), !zone.contains(&address)));
        closest.filter(|zone| distance(zone) <= 1 << 32)
    }

    /// The last allocation that starts at or below `address`, and the first above it.
    fn neighbours(&self, address: u64) -> [Option<Arc<Allocation>>; 2] {
        let map = self.map();
        let below = map.entries.range(..=address).next_back();
        let above = map.entries.range(address.saturating_add(1)..).next();
        [below, above].map(|entry| entry.and_then(|(_, (_, owner))| owner.upgrade()))
    }

    fn map(&self) -> MutexGuard<'_, Map> {
        lock(&self.0.map)
    }

    /// How many images have been freed.
    pub(crate) fn unloads(&self) -> u64 {
        self.0.unloads.load(Ordering::Acquire)
    }
}

fn whole(bytes: u64) -> Vec<Zone> {
    vec![Zone { range: 0..bytes, rights: Rights::Write }]
}

/// Device memory, freed on drop. The host may use it while a kernel does.
#[derive(Debug)]
pub struct Allocation {
    address: u64,
    size: u64,
    storage: Arc<Storage>,
    zones: Vec<Zone>,
    memory: Memory,
    unset: OnceLock<Mutex<UnsetBits>>,
}

impl Allocation {
    /// The address that kernels use.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// The size in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// Its addresses.
    pub fn range(&self) -> Range<u64> {
        self.address..self.address + self.size
    }

    /// Copies bytes out. Panics if they are not all inside.
    pub fn read(&self, offset: u64, into: &mut [u8]) {
        self.bytes().read(offset as usize, into);
    }

    /// Copies bytes in. Panics if they are not all inside.
    pub fn write(&self, offset: u64, from: &[u8]) {
        self.bytes().write(offset as usize, from);
        self.mark_set(offset..offset + from.len() as u64);
    }

    /// Atomically exchanges eight aligned bytes. Panics if they are not all inside.
    pub fn swap(&self, offset: u64, value: u64) -> u64 {
        self.bytes().double(offset as usize).swap(value, Ordering::SeqCst)
    }

    /// Zeroes bytes, and gives the host back the pages among them. Panics if they are not all inside.
    pub fn discard(&self, range: Range<u64>) {
        self.storage.discard(range.start as usize..range.end as usize);
    }

    fn bytes(&self) -> Bytes<'_> {
        self.storage.bytes(0..self.size as usize)
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if self.zones.iter().any(|zone| zone.rights == Rights::Execute) {
            self.memory.0.unloads.fetch_add(1, Ordering::Release);
        }
        let mut map = self.memory.map();
        map.entries.remove(&self.address);
        map.addresses.give_back(self.address);
        self.memory.0.frees.fetch_add(1, Ordering::Release);
    }
}
