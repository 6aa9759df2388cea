//! Which bytes of the printf buffer were written, by whom, and which waves may be in the middle of a packet.
//!
//! Many threads take these notes at once. They are kept in chunks, which exist from the first write
//! until their packets have been read.
//!
//! A packet is whole once all its bytes are written. But padding never is, nor the room that a short
//! argument leaves. Such a packet is whole once its wave has left it, which shows when the wave claims
//! more room, calls the host, stops, or has a whole turn without a store to the buffer.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock};

use super::writers::Writer;
use crate::lock;

const CHUNK_BYTES: u64 = 64 << 10;
const CHUNK_WORDS: usize = CHUNK_BYTES as usize / 4;
/// The bits of a word whose four bytes are written.
pub(super) const WHOLE_WORD: u8 = 0xf;

/// A block, and a wave's number in it.
pub(super) type WaveId = (u64, u32);

/// Offsets count from the buffer's first packet.
#[derive(Default)]
pub(super) struct Ledger {
    chunks: Mutex<BTreeMap<u64, Arc<Chunk>>>,
    writing: Mutex<HashMap<WaveId, Writing>>,
    /// Spares a kernel that is not printing the lock at each turn.
    is_anyone_writing: AtomicBool,
}

struct Chunk {
    /// For each word, a bit for each of its bytes that was written.
    written: Box<[AtomicU8]>,
    /// The writer of the last store that began at each word.
    writers: OnceLock<Box<[AtomicU64]>>,
}

/// A wave that may be in the middle of a packet.
struct Writing {
    span: Range<u64>,
    has_stored_this_turn: bool,
}

impl Ledger {
    /// Notes that `wave` stores within `span`. This comes before the stores themselves are noted.
    pub fn enter(&self, wave: WaveId, span: Range<u64>) {
        let mut writing = lock(&self.writing);
        let before = writing.get(&wave).map_or(&span, |entry| &entry.span);
        let span = span.start.min(before.start)..span.end.max(before.end);
        writing.insert(wave, Writing { span, has_stored_this_turn: true });
        self.is_anyone_writing.store(true, Relaxed);
    }

    /// Notes that `wave` has done all that it will do to the packets that it has begun.
    pub fn leave(&self, wave: WaveId) {
        self.update(wave, |_| false);
    }

    pub fn end_turn(&self, wave: WaveId) {
        self.update(wave, |entry| std::mem::take(&mut entry.has_stored_this_turn));
    }

    fn update(&self, wave: WaveId, stays: impl FnOnce(&mut Writing) -> bool) {
        if !self.is_anyone_writing.load(Relaxed) {
            return;
        }
        let mut writing = lock(&self.writing);
        if writing.get_mut(&wave).is_some_and(|entry| !stays(entry)) {
            writing.remove(&wave);
            self.is_anyone_writing.store(!writing.is_empty(), Relaxed);
        }
    }

    /// The lowest offset from `start` on at which a wave may still be writing.
    pub fn first_in_use(&self, start: u64) -> u64 {
        let writing = lock(&self.writing);
        let spans = writing.values().map(|entry| &entry.span).filter(|span| span.end > start);
        spans.map(|span| span.start.max(start)).min().unwrap_or(u64::MAX)
    }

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
    /// Notes a store. A word belongs to one packet and so to one thread, which is why no atomic update is needed.
    #[inline]
    pub fn note(&mut self, bytes: Range<u64>, writer: Option<Writer>) {
        if let Some(writer) = writer {
            let chunk = self.chunk(bytes.start);
            let writers = chunk.writers.get_or_init(|| bytemuck::zeroed_slice_box(CHUNK_WORDS));
            writer.store(&writers[index(bytes.start)]);
        }
        for (word, bits) in words(bytes) {
            let cell = &self.chunk(word).written[index(word)];
            cell.store(if bits == WHOLE_WORD { bits } else { cell.load(Relaxed) | bits }, Release);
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
