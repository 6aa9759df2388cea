//! Which bytes of the printf buffer were written, and by whom.
//!
//! Many threads take these notes at once. They are kept in chunks, which exist from the first write
//! until their packets have been read.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock};

use super::writers::Writer;
use crate::lock;

const CHUNK_BYTES: u64 = 64 << 10;
const CHUNK_WORDS: usize = CHUNK_BYTES as usize / 4;
/// The bits of a word whose four bytes are written.
pub(super) const WHOLE_WORD: u8 = 0xf;

/// Offsets count from the buffer's first packet.
#[derive(Default)]
pub(super) struct Ledger {
    chunks: Mutex<BTreeMap<u64, Arc<Chunk>>>,
}

struct Chunk {
    /// For each word, a bit for each of its bytes that was written.
    written: Box<[AtomicU8]>,
    /// The writer of the last store that began at each word.
    writers: OnceLock<Box<[AtomicU64]>>,
}

impl Chunk {
    #[inline(always)]
    fn note_all(&self, size: u64, stores: impl Iterator<Item = (u64, Option<Writer>)>) {
        for (offset, writer) in stores {
            self.note_writer(offset, writer);
            if (offset | size).is_multiple_of(4) {
                for cell in &self.written[index(offset)..][..size as usize / 4] {
                    cell.store(WHOLE_WORD, Release);
                }
            } else {
                words(offset..offset + size).for_each(|(word, bits)| self.note_word(word, bits));
            }
        }
    }

    /// This comes before the store's words are noted, so that whoever sees those finds the writer.
    #[inline(always)]
    fn note_writer(&self, offset: u64, writer: Option<Writer>) {
        if let Some(writer) = writer {
            let writers = self.writers.get_or_init(|| bytemuck::zeroed_slice_box(CHUNK_WORDS));
            writer.store(&writers[index(offset)]);
        }
    }

    /// A word belongs to one packet and so to one thread, which is why no atomic update is needed.
    #[inline(always)]
    fn note_word(&self, offset: u64, bits: u8) {
        let cell = &self.written[index(offset)];
        cell.store(if bits == WHOLE_WORD { bits } else { cell.load(Relaxed) | bits }, Release);
    }
}

impl Ledger {
    pub fn pen(&self) -> Pen<'_> {
        Pen { ledger: self, last: None }
    }

    /// The notes on `bytes`. Those that are taken later may show in it too.
    pub fn page(&self, bytes: Range<u64>) -> Page {
        let first = bytes.start / CHUNK_BYTES;
        let chunks = lock(&self.chunks);
        let numbers = first..bytes.end.div_ceil(CHUNK_BYTES);
        Page { first, chunks: numbers.map(|number| chunks.get(&number).cloned()).collect() }
    }

    /// Drops the chunks from the one that holds `bytes.start` to the last that ends within `bytes`.
    pub fn forget(&self, bytes: Range<u64>) {
        let mut chunks = lock(&self.chunks);
        for number in bytes.start / CHUNK_BYTES..bytes.end / CHUNK_BYTES {
            chunks.remove(&number);
        }
    }

    /// Drops the chunk that holds `offset`.
    pub fn forget_around(&self, offset: u64) {
        lock(&self.chunks).remove(&(offset / CHUNK_BYTES));
    }
}

/// Takes notes, and needs the lock only when they move to another chunk.
pub(super) struct Pen<'a> {
    ledger: &'a Ledger,
    last: Option<(u64, Arc<Chunk>)>,
}

impl Pen<'_> {
    /// Notes a store of `size` bytes at each offset, all of them within `span`.
    #[inline]
    pub fn note_all(
        &mut self,
        span: Range<u64>,
        size: u64,
        stores: impl Iterator<Item = (u64, Option<Writer>)>,
    ) {
        if span.start / CHUNK_BYTES != (span.end - 1) / CHUNK_BYTES {
            return stores.for_each(|(offset, writer)| self.note(offset..offset + size, writer));
        }
        let chunk = self.chunk(span.start);
        // With a constant size, a store's words need no loop.
        match size {
            1 => chunk.note_all(1, stores),
            4 => chunk.note_all(4, stores),
            8 => chunk.note_all(8, stores),
            12 => chunk.note_all(12, stores),
            16 => chunk.note_all(16, stores),
            _ => chunk.note_all(size, stores),
        }
    }

    /// Notes a store.
    pub fn note(&mut self, bytes: Range<u64>, writer: Option<Writer>) {
        self.chunk(bytes.start).note_writer(bytes.start, writer);
        for (word, bits) in words(bytes) {
            self.chunk(word).note_word(word, bits);
        }
    }

    #[inline]
    fn chunk(&mut self, offset: u64) -> &Chunk {
        let number = offset / CHUNK_BYTES;
        if self.last.as_ref().is_some_and(|last| last.0 != number) {
            self.last = None;
        }
        &self.last.get_or_insert_with(|| (number, Self::fetch(self.ledger, number))).1
    }

    #[cold]
    fn fetch(ledger: &Ledger, number: u64) -> Arc<Chunk> {
        let blank = || {
            let written = bytemuck::zeroed_slice_box(CHUNK_WORDS);
            Arc::new(Chunk { written, writers: OnceLock::new() })
        };
        lock(&ledger.chunks).entry(number).or_insert_with(blank).clone()
    }
}

/// Some chunks in a row, to read without the lock.
pub(super) struct Page {
    first: u64,
    chunks: Vec<Option<Arc<Chunk>>>,
}

impl Page {
    #[inline]
    fn chunk(&self, offset: u64) -> Option<&Chunk> {
        self.chunks.get((offset / CHUNK_BYTES).checked_sub(self.first)? as usize)?.as_deref()
    }

    #[inline]
    pub fn writer(&self, offset: u64) -> Option<Writer> {
        Writer::load(&self.chunk(offset)?.writers.get()?[index(offset)])
    }

    /// Whether the kernel wrote all of these bytes.
    pub fn is_written(&self, bytes: Range<u64>) -> bool {
        words(bytes).all(|(word, bits)| {
            self.chunk(word)
                .is_some_and(|chunk| chunk.written[index(word)].load(Acquire) & bits == bits)
        })
    }

    /// The bits of each word in `bytes`, as they are now.
    pub fn bits(&self, bytes: Range<u64>) -> Vec<u8> {
        let mut bits = Vec::with_capacity((bytes.end - bytes.start).div_ceil(4) as usize);
        let mut at = bytes.start / 4 * 4;
        while at < bytes.end {
            let end = (at + 1).next_multiple_of(CHUNK_BYTES).min(bytes.end);
            let count = (end - at).div_ceil(4) as usize;
            match self.chunk(at) {
                Some(chunk) => {
                    let cells = &chunk.written[index(at)..][..count];
                    bits.extend(cells.iter().map(|cell| cell.load(Acquire)));
                }
                None => bits.resize(bits.len() + count, 0),
            }
            at = end;
        }
        bits
    }
}

#[inline]
fn index(offset: u64) -> usize {
    (offset / 4) as usize % CHUNK_WORDS
}

/// The offset of each word that `bytes` touches, with a bit for each byte of it that they cover.
#[inline]
fn words(Range { start, end }: Range<u64>) -> impl Iterator<Item = (u64, u8)> {
    (start / 4..end.div_ceil(4)).map(move |index| {
        let word = 4 * index;
        let from_start = WHOLE_WORD << start.saturating_sub(word);
        (word, from_start & (WHOLE_WORD >> (word + 4).saturating_sub(end)))
    })
}
