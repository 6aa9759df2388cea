//! The parts of regions that compiled code reaches without a search.

use super::Rights;
use super::view::{Region, Sharing};

/// Compiled code may read so many bytes from any place inside a window.
pub(crate) const OVERREAD: usize = 64;
pub(crate) const WINDOWS: usize = 256;

/// Some bytes of one region. It is valid for as long as the view that made it keeps that.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Window {
    pub start: u64,
    /// The host's address of `start`.
    pub host: u64,
    /// Its length, which is below 2^31.
    pub readable: u32,
    /// The same, or zero if a store is not allowed or must be reported.
    pub writable: u32,
    /// The settings of a buffer descriptor that is known to mean plain bytes: the upper half of its
    /// second word, and its fourth word as the high one.
    pub plain_buffer: u64,
    pub sharing: Sharing,
}

impl Window {
    pub const EMPTY: Self = Self {
        start: 0,
        host: 0,
        readable: 0,
        writable: 0,
        plain_buffer: u64::MAX,
        sharing: Sharing::NONE,
    };

    /// Which of a view's windows the instruction at `pc` uses.
    pub fn slot(pc: u64) -> usize {
        pc as usize / 4 % WINDOWS
    }

    /// As much of `region` around `address` as has the same high word.
    pub(super) fn around(region: &Region, address: u64) -> Self {
        const REACH: u64 = (1 << 30) - 1;
        let start = region.start.max(address.saturating_sub(REACH)).max(address >> 32 << 32);
        let end = (region.start + region.overreadable()).min(address + REACH);
        let readable = end.saturating_sub(start) as u32;
        let is_plain = region.rights == Rights::Write && !region.sharing.has(Sharing::WATCHED);
        Self {
            start,
            host: region.bytes().all().as_ptr().expose_provenance() as u64 + (start - region.start),
            readable,
            writable: if is_plain { readable } else { 0 },
            sharing: region.sharing,
            ..Self::EMPTY
        }
    }
}
