//! Which bits of an allocation nothing has set. Only pages that are partly set take memory.

use std::ops::Range;
use std::sync::MutexGuard;
use std::sync::atomic::Ordering::Relaxed;

use rustc_hash::FxHashMap;

use super::{Allocation, Memory, lock};

const PAGE: u64 = 4096;

#[derive(Debug, Default)]
pub(super) struct UnsetBits {
    /// It holds only while the memory has this era.
    era: u64,
    /// The bits of each byte on a page that is not listed.
    rest: u8,
    /// A set bit stands for an unset one. A page without bytes is all set.
    pages: FxHashMap<u64, Option<Box<[u8]>>>,
}

impl Memory {
    pub(crate) fn has_unset_bits(&self) -> bool {
        self.0.has_unset_bits.load(Relaxed)
    }

    /// For a launch whose stores are not followed, and which may so set anything.
    pub(crate) fn declare_all_set(&self) {
        if self.has_unset_bits() {
            self.0.has_unset_bits.store(false, Relaxed);
            self.0.unset_era.fetch_add(1, Relaxed);
        }
    }
}

impl Allocation {
    /// Has the checker of unset values take every byte for one that nothing has written, until the
    /// host or a kernel writes it, or a launch runs without that checker.
    pub fn mark_unset(&self) {
        let mut bits = self.unset_bits();
        *bits = UnsetBits::new(bits.era, true);
        self.memory.0.has_unset_bits.store(true, Relaxed);
    }

    pub(super) fn mark_set(&self, range: Range<u64>) {
        if self.unset.get().is_some() {
            self.unset_bits().set(range);
        }
    }

    /// Fills `into`, which holds zeros, with a one for each unset bit.
    pub(crate) fn read_unset(&self, offset: u64, into: &mut [u8]) {
        if self.unset.get().is_some() {
            self.unset_bits().read(offset, into);
        }
    }

    pub(crate) fn write_unset(&self, offset: u64, from: &[u8]) {
        if from.iter().all(|&byte| byte == 0) {
            return self.mark_set(offset..offset + from.len() as u64);
        }
        self.unset_bits().write(offset, from);
        self.memory.0.has_unset_bits.store(true, Relaxed);
    }

    fn unset_bits(&self) -> MutexGuard<'_, UnsetBits> {
        let era = self.memory.0.unset_era.load(Relaxed);
        let mut bits = lock(self.unset.get_or_init(Default::default));
        if bits.era != era {
            *bits = UnsetBits::new(era, false);
        }
        bits
    }
}

/// Cuts a range at the ends of pages: each page's number, and the part of it.
fn pieces(range: Range<u64>) -> impl Iterator<Item = (u64, Range<usize>)> {
    (range.start / PAGE..range.end.div_ceil(PAGE)).map(move |page| {
        let start = range.start.saturating_sub(page * PAGE);
        let end = (range.end - page * PAGE).min(PAGE);
        (page, start as usize..end as usize)
    })
}

impl UnsetBits {
    fn new(era: u64, are_unset: bool) -> Self {
        Self { era, rest: if are_unset { u8::MAX } else { 0 }, pages: FxHashMap::default() }
    }

    fn read(&self, offset: u64, mut into: &mut [u8]) {
        for (page, part) in pieces(offset..offset + into.len() as u64) {
            let (piece, rest) = into.split_at_mut(part.len());
            match self.pages.get(&page) {
                Some(Some(bytes)) => piece.copy_from_slice(&bytes[part]),
                Some(None) => piece.fill(0),
                None => piece.fill(self.rest),
            }
            into = rest;
        }
    }

    fn write(&mut self, offset: u64, mut from: &[u8]) {
        for (page, part) in pieces(offset..offset + from.len() as u64) {
            let (piece, rest) = from.split_at(part.len());
            self.bytes_of(page)[part].copy_from_slice(piece);
            from = rest;
        }
    }

    fn set(&mut self, range: Range<u64>) {
        for (page, part) in pieces(range) {
            let is_set = self.pages.get(&page).map_or(self.rest == 0, Option::is_none);
            if is_set {
                continue;
            }
            let ends_page = part.end == PAGE as usize;
            let bytes = self.bytes_of(page);
            bytes[part].fill(0);
            if ends_page && bytes.iter().all(|&byte| byte == 0) {
                self.pages.insert(page, None);
            }
        }
    }

    fn bytes_of(&mut self, page: u64) -> &mut [u8] {
        let filled = |byte| vec![byte; PAGE as usize].into_boxed_slice();
        let rest = self.rest;
        self.pages
            .entry(page)
            .or_insert_with(|| Some(filled(rest)))
            .get_or_insert_with(|| filled(0))
    }
}
