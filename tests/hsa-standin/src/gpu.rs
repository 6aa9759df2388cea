//! The one GPU, and the memory handed out on it.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, Mutex};

use hiprun_emulator::{Allocation, Emulator};
use hiprun_object::{Feature, Target};

use crate::lock;

/// What all pools hold together.
pub const MEMORY_BYTES: u64 = 16 << 30;

pub struct Gpu {
    pub target: Target,
    pub emulator: Emulator,
    /// By the address that was handed out.
    allocations: Mutex<BTreeMap<u64, Arc<Allocation>>>,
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
        Ok(Self { target: full.parse()?, emulator, allocations: Mutex::default() })
    }

    pub fn free_bytes(&self) -> u64 {
        MEMORY_BYTES.saturating_sub(
            lock(&self.allocations).values().map(|allocation| allocation.size()).sum(),
        )
    }

    /// Whole pages, at the same address for the host. Large blocks are aligned as by the real driver, on which
    /// device `malloc` relies.
    pub fn allocate(&self, bytes: u64) -> Option<u64> {
        const PAGE: u64 = 4096;
        const LARGE_PAGE: u64 = 2 << 20;
        if bytes > self.free_bytes() {
            return None;
        }
        let alignment = if bytes >= LARGE_PAGE { LARGE_PAGE } else { PAGE };
        let padded = bytes.next_multiple_of(PAGE) + alignment - PAGE;
        let allocation = self.emulator.memory().allocate_at_host_address(padded).ok()?;
        let address = allocation.address().next_multiple_of(alignment);
        lock(&self.allocations).insert(address, allocation);
        Some(address)
    }

    /// Whether `address` was allocated.
    pub fn free(&self, address: u64) -> bool {
        lock(&self.allocations).remove(&address).is_some()
    }

    /// Copies between any two of GPU memory, loaded images and the host's own memory.
    ///
    /// # Safety
    /// A range that does not start in the GPU's memory must be valid on the host.
    pub unsafe fn copy(&self, to: u64, from: u64, bytes: usize) {
        const STEP: usize = 1 << 16;
        let target = self.emulator.memory().find(to);
        let source = self.emulator.memory().find(from);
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
