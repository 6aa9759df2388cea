//! Allocating and freeing, by HIP's rules. The library keeps the allocations and their labels.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Mutex};

use hiprun::internal::{AddressSpace, Label, MemoryKind};

use super::caller::Caller;
use super::handles::Table;
use super::{Failure, Result, crash, lock, require};
use crate::abi::*;

/// Pitched rows start at multiples of this.
pub const PITCH_ALIGNMENT: u64 = 256;

pub static POOLS: Table<Pool> = Table::new(hipErrorInvalidValue);
/// The pool of each allocation that came from one.
static POOLED: Mutex<BTreeMap<Address, Arc<Pool>>> = Mutex::new(BTreeMap::new());
/// For each allocation that a graph holds, who has freed it since the graph last ran.
static HELD_BY_GRAPHS: Mutex<BTreeMap<Address, Option<Arc<Caller>>>> = Mutex::new(BTreeMap::new());

/// It is apart from the device, whose target may not be known until the first kernel is loaded.
pub fn space() -> &'static Arc<AddressSpace> {
    static SPACE: LazyLock<Arc<AddressSpace>> = LazyLock::new(Arc::default);
    &SPACE
}

/// The device has as much memory as the host, since that is where it lies.
pub fn total() -> u64 {
    // SAFETY: these only read settings.
    unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) as u64 * libc::sysconf(libc::_SC_PAGESIZE) as u64 }
}

pub fn available() -> u64 {
    total().saturating_sub(space().allocated())
}

/// No bytes give a null pointer.
pub fn allocate(
    function: &'static str,
    kind: MemoryKind,
    bytes: u64,
    flags: u32,
) -> Result<Address> {
    if bytes == 0 {
        return Ok(0);
    }
    require(bytes <= available(), hipErrorOutOfMemory)?;
    crash::watch();
    let allocated = space().allocate(kind, bytes, flags, Arc::new(Caller::of(function)));
    if let (Ok(address), true) = (&allocated, kind.is_on_device()) {
        super::checks::note_allocation(*address);
    }
    allocated.map_err(|error| Failure::explained(hipErrorOutOfMemory, error))
}

/// Lets kernels use memory that the program owns.
pub fn register(function: &'static str, address: Address, bytes: u64, flags: u32) -> Result {
    require(address != 0 && bytes != 0 && !space().is_on_device(address), hipErrorInvalidValue)?;
    let made = Arc::new(Caller::of(function));
    // SAFETY: the program promises that the memory stays until it is unregistered.
    let is_new = unsafe { space().adopt(address, bytes, flags, made) };
    require(is_new, hipErrorHostMemoryAlreadyRegistered)
}

/// The allocation that starts at `address`, if the program can free it.
pub fn to_be_freed(address: Address) -> Result<Arc<Label>> {
    let label = space().label(address);
    let label = label
        .filter(|label| label.address == address && MemoryKind::ALLOCATED.contains(&label.kind));
    label.ok_or_else(|| {
        let place = space().describe(address);
        Failure::explained(hipErrorInvalidValue, format_args!("it cannot free {place}"))
    })
}

pub fn free(address: Address, caller: Arc<Caller>) -> Result {
    if let Some(freed_by) = lock(&HELD_BY_GRAPHS).get_mut(&address) {
        *freed_by = Some(caller);
        return Ok(());
    }
    let label = to_be_freed(address)?;
    if let Some(pool) = lock(&POOLED).remove(&address) {
        lock(&pool.0)[hipMemPoolAttrUsedMemCurrent as usize] -= label.bytes;
    }
    space().free(address, caller);
    Ok(())
}

/// For `hipDeviceReset`.
pub fn free_all(caller: &Arc<Caller>) {
    for label in space().labels() {
        // What cannot be freed belongs to a module, and stays.
        drop(free(label.address, caller.clone()));
    }
}

/// A pool only counts: its memory is allocated and freed like any other, for exact bounds.
pub struct Pool(Mutex<[u64; hipMemPoolAttrUsedMemHigh as usize + 1]>);

impl Pool {
    pub fn create() -> Handle {
        let reuse =
            hipMemPoolReuseFollowEventDependencies..=hipMemPoolReuseAllowInternalDependencies;
        POOLS.add(Self(Mutex::new(std::array::from_fn(|index| {
            reuse.contains(&(index as u32)).into()
        }))))
    }

    pub fn hold(self: &Arc<Self>, address: Address, bytes: u64) {
        lock(&POOLED).insert(address, self.clone());
        let mut values = lock(&self.0);
        values[hipMemPoolAttrUsedMemCurrent as usize] += bytes;
        for high in [hipMemPoolAttrUsedMemHigh, hipMemPoolAttrReservedMemHigh] {
            values[high as usize] =
                values[high as usize].max(values[hipMemPoolAttrUsedMemCurrent as usize]);
        }
    }

    pub fn get(&self, attribute: u32) -> Result<u64> {
        let index = match attribute {
            hipMemPoolAttrReservedMemCurrent => hipMemPoolAttrUsedMemCurrent,
            other => other,
        };
        Ok(*lock(&self.0).get(index as usize).filter(|_| index != 0).ok_or(hipErrorInvalidValue)?)
    }

    pub fn set(&self, attribute: u32, value: u64) -> Result {
        match attribute {
            hipMemPoolReuseFollowEventDependencies..=hipMemPoolAttrReleaseThreshold => {}
            hipMemPoolAttrUsedMemHigh | hipMemPoolAttrReservedMemHigh if value == 0 => {}
            _ => return Err(hipErrorInvalidValue.into()),
        }
        lock(&self.0)[attribute as usize] = value;
        Ok(())
    }
}

/// An allocation of a graph. Each launch gets the same address, so a free takes effect only once
/// no graph is left to allocate it again.
pub struct GraphMemory {
    pub address: Address,
}

impl GraphMemory {
    pub fn new(address: Address) -> Arc<Self> {
        lock(&HELD_BY_GRAPHS).insert(address, None);
        Arc::new(Self { address })
    }

    pub fn claim(&self) {
        lock(&HELD_BY_GRAPHS).insert(self.address, None);
    }
}

impl Drop for GraphMemory {
    fn drop(&mut self) {
        if let Some(Some(caller)) = lock(&HELD_BY_GRAPHS).remove(&self.address) {
            space().free(self.address, caller);
        }
    }
}
