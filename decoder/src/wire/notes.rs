//! What the host knew about the packets of a batch, beyond their bytes. Each note names its packet by its place.

use std::borrow::Cow;

use crate::run::Origin;
use crate::wire::packet::{u32_at, u64_at};

/// An origin, as a dump stores it: u32 place, u16 thread, u16 site (from 1; 0 for none), u64 block.
pub(crate) const ORIGIN_SIZE: usize = 16;
/// In `unwritten`: the packet lacks bytes that its text needs.
pub(crate) const HALF_WRITTEN: u32 = u32::MAX;

/// Every list is in the order of the places.
#[derive(Clone, Debug, Default)]
pub(crate) struct Notes<'a> {
    /// Files and lines.
    pub sites: Vec<(String, u32)>,
    /// For a `%s` with a pointer: the place, the address, and the text that was there.
    pub strings: Vec<(u32, u64, Vec<u8>)>,
    /// The place, and how many of the packet's last bytes were never written.
    pub unwritten: Vec<(u32, u32)>,
    pub origins: Cow<'a, [u8]>,
}

impl Notes<'_> {
    pub fn is_empty(&self) -> bool {
        self.strings.is_empty() && self.unwritten.is_empty() && self.origins.is_empty()
    }

    /// `guess` is the likely index of the origin.
    #[inline]
    pub fn origin(&self, at: usize, guess: usize) -> Option<Origin<'_>> {
        let (origins, _) = self.origins.as_chunks::<ORIGIN_SIZE>();
        let place = |origin: &[u8; ORIGIN_SIZE]| u32_at(origin, 0).unwrap_or(0) as usize;
        let origin = match origins.get(guess) {
            Some(origin) if place(origin) == at => origin,
            _ => &origins[origins.binary_search_by_key(&at, place).ok()?],
        };
        let ids = u32_at(origin, 4)?;
        let site = (ids as usize >> 16).checked_sub(1).and_then(|site| self.sites.get(site));
        Some(Origin {
            block: u64_at(origin, 8)?,
            thread: ids & 0xffff,
            source: site.map(|(file, line)| (file.as_str(), *line)),
        })
    }

    /// A batch has at most 32,768 packets and a block 1,024 threads, so sites and threads fit 16 bits.
    pub fn add_origin(&mut self, at: usize, origin: Origin<'_>) {
        let site = origin.source.map_or(0, |(file, line)| {
            let known = self.sites.iter().rposition(|site| site.1 == line && site.0 == file);
            1 + known.unwrap_or_else(|| {
                self.sites.push((file.into(), line));
                self.sites.len() - 1
            })
        });
        let ids = (site as u128) << 48 | u128::from(origin.thread as u16) << 32;
        self.origins
            .to_mut()
            .extend((u128::from(origin.block) << 64 | ids | at as u128).to_le_bytes());
    }

    #[inline]
    pub fn string(&self, at: usize, address: u64) -> Option<&[u8]> {
        let found = self
            .strings
            .binary_search_by_key(&(at, address), |string| (string.0 as usize, string.1));
        Some(&self.strings[found.ok()?].2)
    }

    #[inline]
    pub fn unwritten(&self, at: usize) -> Option<u32> {
        let found = self.unwritten.binary_search_by_key(&at, |note| note.0 as usize);
        Some(self.unwritten[found.ok()?].1)
    }
}
