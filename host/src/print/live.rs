//! Reads the printf buffer while its kernel runs.
//!
//! A cursor passes over the packets that are whole, in the order of their claims, and waits at the
//! first that is not. A packet that is damaged, or claimed and never written, therefore keeps all
//! behind it until the kernel ends.
//!
//! On the emulator, the pages behind the cursor are given back, and waves that get far ahead of it
//! are held at their next claim. Unless the caller chose its size, the buffer is also rewound: when
//! half is used, the host swaps `used` for 0. An allocator's compare-and-swap then fails and starts
//! again at the front, while the cursor finishes the old lap.

use std::ops::Range;
use std::sync::Arc;

use hiprun_decoder::Table;
use hiprun_decoder::internal::{unmarked_packets, whole_packets};

use super::HostcallError;
use super::buffer::{PrintfBuffer, UNWRITTEN};
use super::ledger::WHOLE_WORD;
use crate::Result;

/// The least that is looked at, and the most that is read at once.
const SMALLEST_WINDOW: u64 = 16 << 10;
const LARGEST_WINDOW: u64 = 2 << 20;
/// How far waves may get ahead of the cursor: they fill one window while another is read.
const AHEAD: u64 = 2 * LARGEST_WINDOW;
/// While the cursor waits, waves must go on, since one of them has the packet to finish. They get
/// this much in each turn: the first figure until they are [`FAR_AHEAD`], and then the second.
const ALLOWANCES: [u64; 2] = [256 << 10, 16 << 10];
const FAR_AHEAD: u64 = 8 << 20;

/// How much of the buffer has been read. Offsets count from the first packet.
#[derive(Default)]
pub(super) struct Cursor {
    at: u64,
    /// The bytes of the laps that the cursor has finished.
    lap_start: u64,
    /// Where the cursor's lap ends, if the kernel is in the next.
    lap_end: Option<u64>,
    /// The pages before this offset have been given back.
    released: u64,
    window: u64,
    /// How many turns in a row have found a packet that is not whole.
    pub stalled_turns: u32,
    /// Whether the last turn found so much that the next should follow at once.
    pub is_behind: bool,
}

/// Whole packets in a row.
pub(super) struct Stretch {
    /// Where they are in the buffer.
    pub start: u64,
    pub bytes: Vec<u8>,
}

impl Cursor {
    /// The bytes of all packets that have been read.
    pub fn position(&self) -> u64 {
        self.lap_start + self.at
    }

    /// The packets that have become whole, which the caller must then [`pass`](Self::pass).
    pub fn peek(&mut self, buffer: &PrintfBuffer, table: &Arc<Table>) -> Result<Stretch> {
        let claimed = self.lap_end.map_or_else(|| buffer.used(), Ok)?.max(self.at);
        let mut window = self.window.max(SMALLEST_WINDOW);
        if claimed > self.at + window {
            // A HIP packet starts with its length, and the window must hold it.
            let length = u64::from(buffer.word(self.at)? >> 2);
            window = window.max(if self.at + length <= claimed { length } else { 0 });
        }
        let bytes = whole_start(buffer, table, self.at..claimed.min(self.at + window))?;
        self.window = (4 * bytes.len() as u64).min(LARGEST_WINDOW);
        self.is_behind = bytes.len() as u64 >= LARGEST_WINDOW / 2;
        let is_stalled = bytes.is_empty() && claimed > self.at;
        self.stalled_turns = if is_stalled { self.stalled_turns.saturating_add(1) } else { 0 };
        Ok(Stretch { start: self.at, bytes })
    }

    /// All that is left of the cursor's lap, whole or not.
    pub fn rest(&self, buffer: &PrintfBuffer) -> Result<Stretch> {
        let claimed = self.lap_end.map_or_else(|| buffer.used(), Ok)?.max(self.at);
        Ok(Stretch { start: self.at, bytes: buffer.read(self.at..claimed)? })
    }

    pub fn is_a_lap_behind(&self) -> bool {
        self.lap_end.is_some()
    }

    /// Moves on by `bytes`, whose memory is no longer needed.
    pub fn pass(&mut self, buffer: &PrintfBuffer, bytes: u64) {
        self.at += bytes;
        let ends_lap = self.lap_end == Some(self.at);
        self.released = buffer.release(self.released..self.at, ends_lap);
        if ends_lap {
            *self = Self { lap_start: self.position(), window: self.window, ..Self::default() };
        }
    }

    /// Rewinds the buffer if that is due, and tells the waves how far they may go.
    pub fn steer(&mut self, buffer: &PrintfBuffer) -> Result<()> {
        let is_close = buffer.used()?.saturating_sub(self.at) <= 2 * AHEAD;
        if buffer.is_rewindable && self.lap_end.is_none() && self.at > buffer.bytes / 2 && is_close
        {
            self.lap_end = Some(buffer.rewind());
            self.pass(buffer, 0);
        }
        let used = buffer.used()?;
        let unread = (self.lap_end.unwrap_or(0) + used).saturating_sub(self.at);
        if self.lap_end.is_some() && used > self.at / 4 * 3 {
            return Err(HostcallError::NeverWritten { offset: self.position(), unread }.into());
        }
        let mut limit = (used + AHEAD).saturating_sub(unread);
        if self.stalled_turns > 0 {
            limit = limit.max(used + ALLOWANCES[usize::from(unread > FAR_AHEAD)]);
        }
        buffer.gate.set_limit(limit);
        Ok(())
    }
}

/// The whole packets at the start of `place`.
fn whole_start(buffer: &PrintfBuffer, table: &Arc<Table>, place: Range<u64>) -> Result<Vec<u8>> {
    if place.is_empty() {
        return Ok(Vec::new());
    }
    let mut bytes;
    let length = if buffer.is_watched {
        // The bytes are read last, so that they are no older than what is known about them.
        let bits = buffer.ledger.page(place.clone()).bits(place.clone());
        let in_use = buffer.unfinished.in_use(place.start);
        bytes = buffer.read(place)?;
        let surely_whole = 4 * whole_words(&bits);
        whole_packets(table, &bytes, |packet| {
            let words = || &bits[packet.start / 4..packet.end.div_ceil(4)];
            // Idle lanes are believed only where too little is missing to be an argument of HIP's.
            let limit = || {
                if words().windows(2).any(|pair| pair == [0, 0]) {
                    in_use.by_any
                } else {
                    in_use.by_busy
                }
            };
            packet.end <= surely_whole
                || words()[0] == WHOLE_WORD && packet.end as u64 <= limit()
                || words().iter().all(|&word| word == WHOLE_WORD)
        })
    } else {
        bytes = buffer.read(place)?;
        unmarked_packets(table, &bytes, UNWRITTEN)
    };
    bytes.truncate(length);
    bytes.shrink_to_fit();
    Ok(bytes)
}

/// How many words at the start of `bits` are whole, or up to 31 fewer.
fn whole_words(bits: &[u8]) -> usize {
    const STEP: usize = 32;
    STEP * bits.as_chunks().0.iter().take_while(|&&words| words == [WHOLE_WORD; STEP]).count()
}
