//! The program's allocations on a GPU, which are followed only for `--capture`.

use std::collections::{BTreeMap, VecDeque};
use std::io;
use std::sync::{Arc, Mutex};

use hiprun::internal::capture::{Area, AreaKind};
use hiprun::internal::{Call, MemoryKind, hosted};

use crate::abi::*;
use crate::state::caller::Caller;
use crate::state::lock;

/// How many freed allocations are remembered.
const REMEMBERED: usize = 1 << 10;

/// By the address that the program frees them by. Kernels reach registered memory at another.
static LIVE: Mutex<BTreeMap<Address, Area>> = Mutex::new(BTreeMap::new());
static FREED: Mutex<VecDeque<Area>> = Mutex::new(VecDeque::new());

pub fn add(function: &'static str, kind: MemoryKind, address: Address, bytes: u64) {
    add_named(Arc::new(Caller::of(function)), kind, address, bytes);
}

pub fn add_named(name: Call, kind: MemoryKind, key: Address, bytes: u64) {
    let mut address = key;
    if kind == MemoryKind::Registered {
        amd!(hipHostGetDevicePointer(&raw mut address, key, 0_u32));
    }
    if address != 0 {
        lock(&LIVE).insert(key, Area::new(address, bytes, AreaKind::Labelled(kind), Some(name)));
    }
}

pub fn remove(function: &'static str, key: Address) {
    if let Some(area) = lock(&LIVE).remove(&key) {
        let freed_by = Some(Arc::new(Caller::of(function)) as Call);
        let mut freed = lock(&FREED);
        freed.truncate(REMEMBERED - 1);
        freed.push_front(Area { kind: AreaKind::Freed, freed_by, ..area });
    }
}

/// The allocation that last held `address`.
pub fn freed(address: Address) -> Option<Area> {
    lock(&FREED).iter().find(|area| area.range().contains(&address)).cloned()
}

/// The allocation that HIP has at `address`. It may fail, so it is for a thread aside.
fn known_to_hip(address: Address) -> Option<Area> {
    let mut start: Address = 0;
    let mut bytes = 0_u64;
    let status = amd!(hipMemGetAddressRange(&raw mut start, &raw mut bytes, address));
    let area = Area::new(start, bytes, AreaKind::Labelled(MemoryKind::Device), None);
    (status == hipSuccess && area.range().contains(&address)).then_some(area)
}

/// All that was seen to be allocated and still is, and whatever else `arguments` point into: other
/// code's variables, and memory that is mapped or imported. It is for a thread aside.
pub fn live(arguments: &[u8]) -> Vec<Area> {
    let mut all = lock(&LIVE).clone();
    // A reset, a graph or the unloading of code frees memory unseen. HIP has no record of the host's own.
    all.retain(|_, area| match area.kind {
        AreaKind::Labelled(MemoryKind::Registered) => true,
        _ => known_to_hip(area.address).is_some(),
    });
    let words = arguments.as_chunks().0.iter().copied().map(u64::from_le_bytes);
    let others = words.filter_map(known_to_hip);
    all.into_values().chain(others).collect()
}

/// Reads an area of a capture. It is for a thread aside.
pub fn read(area: &Area, offset: u64, into: &mut [u8]) -> io::Result<()> {
    let address = area.address + offset;
    if area.kind == AreaKind::Variable {
        // SAFETY: it lies in the image of a kernel that is being launched.
        return unsafe { hosted::copy_from_gpu(address, into) };
    }
    let status = amd!(hipMemcpy(into.as_mut_ptr(), address, into.len(), hipMemcpyDefault));
    if status != hipSuccess {
        let status = status.name().to_string_lossy();
        return Err(io::Error::other(format!("copying from {address:#x} failed with {status}")));
    }
    Ok(())
}
