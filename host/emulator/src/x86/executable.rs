//! Memory that holds finished code.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use memmap2::{Mmap, MmapMut};

/// Its pages are never both writable and executable.
pub(crate) struct Executable {
    pages: Mmap,
    skipped: usize,
}

impl Executable {
    /// Fails where the system allows no new code.
    pub fn new(code: &[u8]) -> Option<Self> {
        // Code that always started a page would crowd into a few sets of the host's caches.
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let skipped = COUNT.fetch_add(1, Relaxed) % 61 * 23 % 61 * 64;
        let mut pages = MmapMut::map_anon(skipped + code.len()).ok()?;
        pages[skipped..].copy_from_slice(code);
        Some(Self { pages: pages.make_exec().ok()?, skipped })
    }

    #[inline(always)]
    pub fn start(&self) -> *const u8 {
        self.pages.as_ptr().wrapping_add(self.skipped)
    }
}
