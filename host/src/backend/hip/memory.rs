//! Allocations: GPU memory, which is copied, and pinned host memory, which is read in place.

use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU32, AtomicU64, fence};

use super::api::{Handle, fetch};
use super::gpu::{Gpu, Resource};
use crate::HipError;
use crate::Result;
use crate::backend::{Memory, Placement};
use crate::error::hip::code;

pub(super) fn allocate(
    gpu: &Arc<Gpu>,
    bytes: u64,
    placement: Placement,
) -> Result<Arc<dyn Memory>, HipError> {
    const COHERENT: u32 = 0x4000_0000;
    const NON_COHERENT: u32 = 0x8000_0000;
    // HIP gives a null pointer for no bytes.
    let size = usize::try_from(bytes.max(1)).unwrap_or(usize::MAX);
    let result = match placement {
        Placement::Device => {
            DeviceMemory::allocate(gpu, size).and_then(DeviceMemory::zeroed).map(share)
        }
        Placement::Heap => DeviceMemory::allocate(gpu, size).map(share),
        // Atomics on coherent memory cross the bus. Where they cannot, the GPU does them in its cache, as it does for
        // HIP's own buffer; what is still in that cache at a fault is lost.
        Placement::Printf if !gpu.description.host_atomics => {
            HostMemory::allocate(gpu, size, NON_COHERENT).map(share)
        }
        Placement::Printf | Placement::Hostcall => {
            HostMemory::allocate(gpu, size, COHERENT).map(share)
        }
    };
    let host = matches!(placement, Placement::Printf | Placement::Hostcall);
    result.map_err(|error| match error {
        HipError::Call { code: code::OUT_OF_MEMORY, .. } => HipError::OutOfMemory { bytes, host },
        other => other,
    })
}

fn share(memory: impl Memory + 'static) -> Arc<dyn Memory> {
    Arc::new(memory)
}

/// Frees a resource when the last user is gone.
pub(super) struct Owner {
    pub gpu: Arc<Gpu>,
    resource: Option<Resource>,
}

impl Owner {
    pub fn new(gpu: &Arc<Gpu>, resource: Resource) -> Arc<Self> {
        Arc::new(Self { gpu: gpu.clone(), resource: Some(resource) })
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        if let Some(resource) = self.resource.take() {
            self.gpu.release(resource);
        }
    }
}

/// GPU memory that lives as long as its owner: an allocation, or a module's variable.
pub(super) struct DeviceMemory {
    pub owner: Arc<Owner>,
    pub address: Handle,
    pub size: usize,
}

impl DeviceMemory {
    fn allocate(gpu: &Arc<Gpu>, size: usize) -> Result<Self, HipError> {
        let api = gpu.enter()?;
        // SAFETY: the pointer is to a pointer.
        let address = fetch(|address| unsafe { api.hipMalloc(address, size) })?;
        Ok(Self { owner: Owner::new(gpu, Resource::Device(address)), address, size })
    }

    fn zeroed(self) -> Result<Self, HipError> {
        let api = self.owner.gpu.enter()?;
        // SAFETY: the range is this allocation. The fill may return early, and launches do not wait for its stream.
        unsafe {
            api.hipMemset(self.address, 0, self.size).and_then(|()| api.hipStreamSynchronize(0))
        }?;
        Ok(self)
    }

    fn at(&self, offset: u64, len: usize) -> Handle {
        assert!(
            offset.saturating_add(len as u64) <= self.size as u64,
            "callers keep offsets in range"
        );
        self.address + offset as usize
    }
}

impl Memory for DeviceMemory {
    fn address(&self) -> u64 {
        self.address as u64
    }

    fn read(&self, offset: u64, into: &mut [u8]) -> Result<()> {
        let from = self.at(offset, into.len());
        // SAFETY: both ranges are valid, and the copy is complete on return.
        Ok(unsafe { self.owner.gpu.enter()?.hipMemcpyDtoH(into.as_mut_ptr(), from, into.len()) }?)
    }

    fn write(&self, offset: u64, from: &[u8]) -> Result<()> {
        let api = self.owner.gpu.enter()?;
        let to = self.at(offset, from.len());
        // SAFETY: both ranges are valid. A copy from pageable memory may return before it has reached the GPU.
        Ok(unsafe {
            api.hipMemcpyHtoD(to, from.as_ptr(), from.len())
                .and_then(|()| api.hipStreamSynchronize(0))
        }?)
    }

    fn swap(&self, _offset: u64, _value: u64) -> u64 {
        unreachable!("only host memory is swapped")
    }
}

/// Pinned host memory. Using it needs no call to HIP, so it stays readable when the GPU is lost.
struct HostMemory {
    _owner: Arc<Owner>,
    start: *mut u8,
    size: usize,
    device_address: Handle,
}

// SAFETY: the memory is reached through atomics alone, and HIP lets any thread free it.
unsafe impl Send for HostMemory {}
// SAFETY: as above.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    fn allocate(gpu: &Arc<Gpu>, size: usize, flags: u32) -> Result<Self, HipError> {
        let api = gpu.enter()?;
        // SAFETY: the pointer is to a pointer.
        let start = fetch(|start| unsafe { api.hipHostMalloc(start, size, flags) })?;
        let owner = Owner::new(gpu, Resource::Host(start.expose_provenance()));
        // SAFETY: `start` is a new allocation of `size` bytes, which nothing else knows yet.
        let device_address = unsafe {
            start.write_bytes(0, size);
            fetch(|address| api.hipHostGetDevicePointer(address, start, 0))?
        };
        Ok(Self { _owner: owner, start, size, device_address })
    }

    fn bytes(&self, offset: u64, len: usize) -> &[AtomicU8] {
        // SAFETY: the allocation is initialised, and lives as long as its owner.
        let all = unsafe { std::slice::from_raw_parts(self.start.cast::<AtomicU8>(), self.size) };
        &all[offset as usize..][..len]
    }

    /// A range as aligned words and the bytes around them. The GPU must see each word written once and whole,
    /// which `memcpy` does not promise.
    fn words(&self, offset: u64, len: usize) -> (&[AtomicU8], &[AtomicU32], &[AtomicU8]) {
        // SAFETY: any four bytes are an `AtomicU32`.
        unsafe { self.bytes(offset, len).align_to() }
    }
}

impl Memory for HostMemory {
    fn address(&self) -> u64 {
        self.device_address as u64
    }

    fn read(&self, offset: u64, into: &mut [u8]) -> Result<()> {
        let (head, words, tail) = self.words(offset, into.len());
        let (first, rest) = into.split_at_mut(head.len());
        let (middle, last) = rest.as_chunks_mut::<4>();
        for (to, from) in middle.iter_mut().zip(words) {
            *to = from.load(Relaxed).to_ne_bytes();
        }
        for (to, from) in first.iter_mut().chain(last).zip(head.iter().chain(tail)) {
            *to = from.load(Relaxed);
        }
        fence(Acquire);
        Ok(())
    }

    fn write(&self, offset: u64, from: &[u8]) -> Result<()> {
        let (head, words, tail) = self.words(offset, from.len());
        let (first, rest) = from.split_at(head.len());
        let (middle, last) = rest.as_chunks::<4>();
        fence(Release);
        for (from, to) in middle.iter().zip(words) {
            to.store(u32::from_ne_bytes(*from), Relaxed);
        }
        for (from, to) in first.iter().chain(last).zip(head.iter().chain(tail)) {
            to.store(*from, Relaxed);
        }
        Ok(())
    }

    fn swap(&self, offset: u64, value: u64) -> u64 {
        // SAFETY: any eight bytes are an `AtomicU64`.
        let (_, word, _) = unsafe { self.bytes(offset, 8).align_to::<AtomicU64>() };
        word[0].swap(value, AcqRel)
    }
}
