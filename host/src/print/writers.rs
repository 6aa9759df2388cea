//! Who wrote where. Packets carry no thread id, but the emulator sees every store.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hiprun_decoder::Origin;
use hiprun_decoder::internal::origin;
use hiprun_emulator::WaveWrite;

use super::shadow::Shadow;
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
}

/// The writer of the last store that began at each word of a buffer.
pub(super) struct Writers(Shadow<AtomicU64>);

impl Writers {
    pub fn new(buffer_bytes: u64) -> Self {
        Self(Shadow::new(buffer_bytes))
    }

    pub fn set(&self, offset: u64, writer: Writer) {
        self.0.cell(offset).store(writer.0, Relaxed);
    }

    pub fn get(&self, offset: u64) -> Option<Writer> {
        Some(self.0.get(offset)?.load(Relaxed)).filter(|&word| word != 0).map(Writer)
    }
}

/// The source lines that stores came from, each looked up once.
#[derive(Default)]
pub(super) struct Sites {
    numbers: HashMap<Vec<u64>, u32>,
    lines: Vec<Location>,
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
        let next = Self::UNKNOWN + 1 + self.lines.len() as u32;
        let line = symbolizer.call_site(&calls).filter(|_| next < 1 << SITE_BITS);
        let number = line.map_or(Self::UNKNOWN, |line| {
            *self.by_line.entry(line).or_insert_with_key(|line| {
                self.lines.push(line.clone());
                next
            })
        });
        self.numbers.insert(calls, number);
        number
    }

    pub fn origin(&self, Writer(word): Writer) -> Origin<'_> {
        let site = word as usize & ((1 << SITE_BITS) - 1);
        let line =
            site.checked_sub(Self::UNKNOWN as usize + 1).and_then(|index| self.lines.get(index));
        let thread = (word >> SITE_BITS) as u32 & ((1 << THREAD_BITS) - 1);
        origin(word >> (SITE_BITS + THREAD_BITS), thread, line.map(|line| (&*line.file, line.line)))
    }
}
