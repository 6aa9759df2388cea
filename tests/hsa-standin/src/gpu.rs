//! The one GPU, and the memory handed out on it.

use std::collections::BTreeMap;
use std::ptr::NonNull;
use std::sync::{Arc, LazyLock, Mutex};

use hiprun_emulator::{Allocation, DEVICE_ADDRESSES, Emulator, Memory};
use hiprun_object::{Feature, Target};

use crate::lock;

/// What all pools hold together.
pub const MEMORY_BYTES: u64 = 16 << 30;

pub struct Gpu {
    pub target: Target,
    pub emulator: Emulator,
    /// By the address that was handed out.
    allocations: Mutex<BTreeMap<u64, Block>>,
    /// The host's own memory that kernels may use, by its address.
    pinned: Mutex<BTreeMap<u64, Arc<Allocation>>>,
    /// Not the GPU's memory, but where its pages come from.
    host_pages: Memory,
}

struct Block {
    allocation: Arc<Allocation>,
    _pages: Arc<Allocation>,
}

impl Gpu {
    /// The GPU that `HSA_STANDIN_TARGET` names.
    pub fn find() -> Option<&'static Self> {
        static GPU: LazyLock<Option<Gpu>> = LazyLock::new(|| {
            let name = std::env::var("HSA_STANDIN_TARGET").ok().filter(|name| !name.is_empty())?;
            Gpu::new(&name)
                .inspect_err(|error| eprintln!("hsa-standin: HSA_STANDIN_TARGET: {error}"))
                .ok()
        });
        GPU.as_ref()
    }

    pub fn get() -> &'static Self {
        Self::find().expect("HIP asks for nothing once it has found no GPU")
    }

    fn new(name: &str) -> Result<Self, hiprun_emulator::Error> {
        let emulator = Emulator::new(name)?;
        // A real GPU has each of its features either on or off. These are the usual settings.
        let named: Target = name.parse()?;
        let sramecc =
            matches!(named.processor(), "gfx906" | "gfx908" | "gfx90a" | "gfx942" | "gfx950");
        let xnack = named.version() < (10, 3, 0);
        let mut full = named.processor().to_owned();
        if sramecc {
            full += if named.sramecc() == Feature::Off { ":sramecc-" } else { ":sramecc+" };
        }
        if xnack {
            full += if named.xnack() == Feature::On { ":xnack+" } else { ":xnack-" };
        }
        Ok(Self {
            target: full.parse()?,
            emulator,
            allocations: Mutex::default(),
            pinned: Mutex::default(),
            host_pages: Memory::default(),
        })
    }

    pub fn free_bytes(&self) -> u64 {
        MEMORY_BYTES.saturating_sub(
            lock(&self.allocations).values().map(|block| block.allocation.size()).sum(),
        )
    }

    /// Memory at the same address for the host, of which kernels may use just `bytes`. Large blocks are aligned as by
    /// the real driver, on which device `malloc` relies.
    pub fn allocate(&self, bytes: u64) -> Option<u64> {
        const PAGE: u64 = 4096;
        const LARGE_PAGE: u64 = 2 << 20;
        if bytes > self.free_bytes() {
            return None;
        }
        let alignment = if bytes >= LARGE_PAGE { LARGE_PAGE } else { PAGE };
        let padded = bytes.next_multiple_of(PAGE) + alignment;
        let pages = self.host_pages.allocate_at_host_address(padded).ok()?;
        let address = pages.address().next_multiple_of(alignment);
        let start = NonNull::new(std::ptr::with_exposed_provenance_mut(address as usize))?;
        // SAFETY: the pages are freed after the allocation, and HIP frees nothing that a running kernel uses.
        let allocation = unsafe { self.emulator.memory().adopt(start, bytes) }?;
        lock(&self.allocations).insert(address, Block { allocation, _pages: pages });
        Some(address)
    }

    /// Whether `address` was allocated.
    pub fn free(&self, address: u64) -> bool {
        lock(&self.allocations).remove(&address).is_some()
    }

    /// Lets kernels use the host's own memory, unless it overlaps some that they already may.
    ///
    /// # Safety
    /// The range must be valid until it is unpinned.
    pub unsafe fn pin(&self, start: NonNull<u8>, bytes: u64) {
        // SAFETY: the caller's promise.
        if let Some(allocation) = unsafe { self.emulator.memory().adopt(start, bytes) } {
            lock(&self.pinned).insert(allocation.address(), allocation);
        }
    }

    pub fn unpin(&self, address: u64) {
        lock(&self.pinned).remove(&address);
    }

    /// Copies between any two of GPU memory, loaded images and the host's own memory.
    ///
    /// # Safety
    /// A range that does not start in an image must be valid on the host.
    pub unsafe fn copy(&self, to: u64, from: u64, bytes: usize) {
        const STEP: usize = 1 << 16;
        // Only images are not at their host address.
        let image = |address| {
            self.emulator.memory().find(address).filter(|_| DEVICE_ADDRESSES.contains(&address))
        };
        let target = image(to);
        let source = image(from);
        let mut staging = vec![0; bytes.min(STEP)];
        for done in (0..bytes).step_by(STEP) {
            let part = &mut staging[..STEP.min(bytes - done)];
            let to = to + done as u64;
            let from = from + done as u64;
            match &source {
                Some(source) => source.read(from - source.address(), part),
                // SAFETY: the caller's promise.
                None => unsafe { part.as_mut_ptr().copy_from(from as *const u8, part.len()) },
            }
            match &target {
                Some(target) => target.write(to - target.address(), part),
                // SAFETY: the caller's promise.
                None => unsafe { part.as_ptr().copy_to(to as *mut u8, part.len()) },
            }
        }
    }
}
