//! The emulator's memory as a whole program uses it: by address, and with labels.

use std::ptr::NonNull;
use std::sync::{Arc, Mutex};

use hiprun_emulator::{Allocation, DEVICE_ADDRESSES, Memory};

use super::labels::{Call, Freed, Label, Labels, MemoryKind};
use crate::backend::emulator;
use crate::code::parse_target;
use crate::{Device, Result, lock};

/// Memory that emulators of any target can share. A program may allocate before it loads any code.
#[derive(Default)]
pub struct AddressSpace {
    pub(super) memory: Memory,
    /// A variable's memory belongs to its image.
    pub(super) labels: Mutex<Labels<Option<Arc<Allocation>>>>,
    /// Whether it holds another process's memory, whose addresses say nothing about this one's.
    pub(super) is_foreign: bool,
}

/// Bytes that were found to lie in one allocation, which they keep alive.
pub struct Span {
    pub(super) allocation: Arc<Allocation>,
    pub(super) start: u64,
    pub(super) kind: MemoryKind,
}

impl Span {
    /// The kind of its allocation.
    pub fn kind(&self) -> MemoryKind {
        self.kind
    }

    /// Copies bytes out.
    pub fn read(&self, offset: u64, into: &mut [u8]) {
        self.allocation.read(self.start + offset, into);
    }

    /// Copies bytes in.
    pub fn write(&self, offset: u64, from: &[u8]) {
        self.allocation.write(self.start + offset, from);
    }
}

impl AddressSpace {
    /// An emulator of `target` whose kernels see this memory, and whose faults use its labels.
    pub fn emulator(self: &Arc<Self>, target: &str) -> Result<Device> {
        let backend = emulator::open_over(&parse_target(target)?, self.memory.clone())?;
        Device::with_space(backend, Some(self.clone()))
    }

    /// Allocates zeroed bytes of one of [`MemoryKind::ALLOCATED`], and returns their address.
    pub fn allocate(&self, kind: MemoryKind, bytes: u64, flags: u32, made: Call) -> Result<u64> {
        let allocation = if kind.is_on_device() {
            self.memory.allocate(bytes)
        } else {
            self.memory.allocate_at_host_address(bytes)
        };
        let allocation = allocation.map_err(emulator::failed)?;
        let address = allocation.address();
        let mut labels = lock(&self.labels);
        let number = labels.count + 1;
        labels.add(Label { address, bytes, kind, flags, number, made }, Some(allocation));
        Ok(address)
    }

    /// Has the checker of unset values take the allocation at `address` for junk, until it is written.
    pub fn mark_uninit(&self, address: u64) {
        self.memory.find(address).inspect(|allocation| allocation.mark_unset());
    }

    /// Lets kernels use memory of the caller's. Returns false if they can use some of it already.
    ///
    /// # Safety
    /// The bytes must be readable, and stay so until they are freed here and no kernel runs.
    /// Kernels may write to them.
    pub unsafe fn adopt(&self, address: u64, bytes: u64, flags: u32, made: Call) -> bool {
        let start = NonNull::new(std::ptr::with_exposed_provenance_mut(address as usize));
        // SAFETY: the caller makes the same promise.
        let Some(allocation) = start.and_then(|start| unsafe { self.memory.adopt(start, bytes) })
        else {
            return false;
        };
        let mut labels = lock(&self.labels);
        let kind = MemoryKind::Registered;
        let number = labels.count + 1;
        labels.add(Label { address, bytes, kind, flags, number, made }, Some(allocation));
        true
    }

    /// Allocates a `__managed__` variable, and returns its address.
    pub fn allocate_global(&self, name: String, value: &[u8]) -> Result<u64> {
        let bytes = value.len() as u64;
        let address = self.allocate(MemoryKind::ManagedGlobal, bytes, 0, Arc::new(name))?;
        if let Some(allocation) = self.memory.find(address) {
            allocation.write(0, value);
        }
        Ok(address)
    }

    /// Gives a variable of loaded code its name and its bounds.
    pub fn label_global(&self, address: u64, bytes: u64, name: String) {
        let mut labels = lock(&self.labels);
        let kind = MemoryKind::Global;
        let number = labels.count + 1;
        labels.add(Label { address, bytes, kind, flags: 0, number, made: Arc::new(name) }, None);
    }

    /// Frees the allocation that starts at `address`, if there is one, and remembers `by`.
    pub fn free(&self, address: u64, by: Call) {
        let allocation = lock(&self.labels).remove(address, by);
        // Giving pages back takes long, so it is done without the lock.
        drop(allocation);
    }

    /// The allocation that holds `address`.
    pub fn label(&self, address: u64) -> Option<Arc<Label>> {
        lock(&self.labels).overlapping(address..address.saturating_add(1)).cloned()
    }

    /// All live allocations.
    pub fn labels(&self) -> Vec<Arc<Label>> {
        lock(&self.labels).all()
    }

    /// The bytes that are allocated and not freed.
    pub fn allocated(&self) -> u64 {
        lock(&self.labels).allocated
    }

    /// The freed allocation that a pointer to `address` was meant for. The host may have put
    /// something else where pinned memory was.
    pub(crate) fn freed(&self, address: u64) -> Option<Freed> {
        let freed = lock(&self.labels).freed(address).cloned();
        freed.filter(|freed| freed.label.kind == MemoryKind::Registered || !self.is_host(address))
    }

    /// Whether the program has ordinary memory at `address`, as far as is known.
    pub(crate) fn is_host(&self, address: u64) -> bool {
        !self.is_foreign && is_mapped(address)
    }

    /// Whether `address` is, or was, device memory that the host cannot follow.
    pub fn is_on_device(&self, address: u64) -> bool {
        // Sanitizers map their own memory among the device's addresses.
        DEVICE_ADDRESSES.contains(&address) && !is_mapped(address)
    }

    /// Finds `bytes` at `address`. `None` is ordinary host memory. An error ends a sentence that
    /// starts with what the bytes are for.
    pub fn span(&self, address: u64, bytes: u64) -> Result<Option<Span>, String> {
        let Some(allocation) = self.memory.find(address) else {
            if self.is_on_device(address) {
                return Err(format!("is {}", self.describe(address)));
            }
            return Ok(None);
        };
        let label = self.label(address);
        let end =
            label.as_ref().map_or(allocation.address() + allocation.size(), |it| it.range().end);
        let kind = label.map_or(MemoryKind::Device, |label| label.kind);
        match bytes.saturating_sub(end - address) {
            0 => Ok(Some(Span { start: address - allocation.address(), allocation, kind })),
            // Only a part of a larger object may be registered.
            _ if kind == MemoryKind::Registered => Ok(None),
            over => Err(format!(
                "is {} at {}: {} past its end",
                count_bytes(bytes),
                self.describe(address),
                count_bytes(over)
            )),
        }
    }

    /// Says what lies at `address`, as in `offset 4 of global `x`, which has 8 bytes`.
    pub fn describe(&self, address: u64) -> String {
        let within = |label: &Label| {
            let offset = address.wrapping_sub(label.address) as i64;
            format!("offset {offset} of {label}, which has {}", count_bytes(label.bytes))
        };
        if let Some(label) = self.label(address) {
            return within(&label);
        }
        if let Some(Freed { label, by }) = self.freed(address) {
            let offset = address - label.address;
            let size = count_bytes(label.bytes);
            return format!("offset {offset} of {label}, whose {size} {by} freed");
        }
        if self.memory.find(address).is_some() {
            return format!("{address:#x}, which is in loaded code or the heap of kernels");
        }
        if is_mapped(address) {
            return format!("{address:#x}, which is ordinary host memory");
        }
        /// Device allocations lie further apart than twice this.
        const NEAR: u64 = 1 << 20;
        let around = address.saturating_sub(NEAR)..address.saturating_add(NEAR);
        let near = lock(&self.labels).overlapping(around).cloned();
        match near.filter(|label| label.kind == MemoryKind::Device) {
            Some(label) => format!("{}, and so outside of it", within(&label)),
            None => format!("{address:#x}, which is in no allocation"),
        }
    }
}

/// Whether the host has memory of its own at `address`.
fn is_mapped(address: u64) -> bool {
    // SAFETY: neither call reads or changes the page. `msync` fails if there is none.
    unsafe {
        let page = address & !(libc::sysconf(libc::_SC_PAGESIZE) as u64 - 1);
        libc::msync(std::ptr::without_provenance_mut(page as usize), 1, libc::MS_ASYNC) == 0
    }
}

pub(crate) fn count_bytes(count: impl Into<u64>) -> String {
    match count.into() {
        1 => "1 byte".to_owned(),
        count => format!("{count} bytes"),
    }
}
