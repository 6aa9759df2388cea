//! Who wrote where. Packets carry no thread id, but the emulator sees every store.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hiprun_decoder::Origin;
use hiprun_decoder::internal::origin;
use hiprun_emulator::WaveWrite;

use crate::Location;
use crate::symbols::Symbolizer;

const THREAD_BITS: u32 = 10;
const SITE_BITS: u32 = 18;
/// Enough frames to get out of any library's printf.
const CALLS_KEPT: usize = 8;

/// A block, a thread and a call site, in one word that is never 0. Blocks start in order, so no
/// emulated launch gets as far as the 2^36 that would not fit.
#[derive(Clone, Copy)]
pub(super) struct Writer(u64);

impl Writer {
    pub fn new(block: u64, thread: u32, site: u32) -> Self {
        Self((block << THREAD_BITS | u64::from(thread)) << SITE_BITS | u64::from(site))
    }

    pub fn same_thread(self, other: Self) -> bool {
        self.0 >> SITE_BITS == other.0 >> SITE_BITS
    }

    pub fn store(self, cell: &AtomicU64) {
        cell.store(self.0, Relaxed);
    }

    /// The writer in a cell that started as 0.
    pub fn load(cell: &AtomicU64) -> Option<Self> {
        Some(cell.load(Relaxed)).filter(|&word| word != 0).map(Self)
    }
}

/// The source lines that stores came from, each looked up once.
#[derive(Default)]
pub(super) struct Sites {
    numbers: HashMap<Vec<u64>, u32>,
    lines: SiteLines,
    by_line: HashMap<Location, u32>,
}

impl Sites {
    /// The site of a store without a line. Sites with one follow it.
    pub const UNKNOWN: u32 = 1;

    pub fn number(&mut self, write: &WaveWrite<'_>, symbolizer: Symbolizer<'_>) -> u32 {
        let calls: Vec<u64> =
            [write.pc].iter().chain(write.returns.iter().rev()).take(CALLS_KEPT).copied().collect();
        if let Some(&number) = self.numbers.get(&calls) {
            return number;
        }
        let next = Self::UNKNOWN + 1 + self.lines.0.len() as u32;
        let line = symbolizer.call_site(&calls).filter(|_| next < 1 << SITE_BITS);
        let number = line.map_or(Self::UNKNOWN, |line| {
            *self.by_line.entry(line).or_insert_with_key(|line| {
                Arc::make_mut(&mut self.lines.0).push(line.clone());
                next
            })
        });
        self.numbers.insert(calls, number);
        number
    }

    /// The lines of the sites so far.
    pub fn lines(&self) -> SiteLines {
        self.lines.clone()
    }
}

/// The line of each site that has one.
#[derive(Clone, Default)]
pub(super) struct SiteLines(Arc<Vec<Location>>);

impl SiteLines {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn origin(&self, Writer(word): Writer) -> Origin<'_> {
        let site = word as usize & ((1 << SITE_BITS) - 1);
        let line =
            site.checked_sub(Sites::UNKNOWN as usize + 1).and_then(|index| self.0.get(index));
        let thread = (word >> SITE_BITS) as u32 & ((1 << THREAD_BITS) - 1);
        origin(word >> (SITE_BITS + THREAD_BITS), thread, line.map(|line| (&*line.file, line.line)))
    }
}
