//! Splits the bytes after a packet's format into its arguments.

use std::ops::Range;

use crate::format::{Holds, Slot};
use crate::wire::packet::u64_at;

const ONES: u64 = u64::MAX / 0xff;

/// Has the top bit of its lowest byte that is under `limit` set, and none below it.
#[inline]
pub(crate) fn bytes_under(word: u64, limit: u8) -> u64 {
    word.wrapping_sub(ONES * u64::from(limit)) & !word & (ONES * 0x80)
}

/// How many bytes are searched for a NUL at once.
pub(crate) const SHORT_TEXT: usize = 32;

/// Where the first NUL is, with no branch on its place.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[inline(always)]
pub(crate) fn short_text_length(bytes: &[u8; SHORT_TEXT]) -> Option<usize> {
    use safe_arch::{cmp_eq_mask_i8_m128i, m128i, move_mask_i8_m128i};

    let nuls = bytes.as_chunks::<16>().0.iter().rev().fold(0, |later, &half| {
        later << 16 | move_mask_i8_m128i(cmp_eq_mask_i8_m128i(half.into(), m128i::default()))
    });
    (nuls != 0).then(|| nuls.trailing_zeros() as usize)
}

/// Where the first NUL is.
#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
#[inline(always)]
pub(crate) fn short_text_length(bytes: &[u8; SHORT_TEXT]) -> Option<usize> {
    memchr::memchr(0, bytes)
}

/// The length of the text that starts `bytes`, which are whole words.
#[inline]
pub(crate) fn text_length(bytes: &[u8]) -> Option<usize> {
    // Most strings are a few words long, and a call to memchr costs more than those.
    const SHORT: usize = 64;
    for at in (0..SHORT).step_by(8) {
        let zeros = bytes_under(u64_at(bytes, at)?, 1);
        if zeros != 0 {
            return Some(at + zeros.trailing_zeros() as usize / 8);
        }
    }
    Some(SHORT + memchr::memchr(0, &bytes[SHORT..])?)
}

/// The room of a text with its NUL and padding.
#[inline]
pub(crate) fn text_room(length: usize) -> usize {
    length / 8 * 8 + 8
}

impl Slot {
    /// The length of the value that starts `bytes`, and the room it takes. `None` if it is not all there.
    #[inline(always)]
    pub(crate) fn measure(&self, bytes: &[u8], reading: u64) -> Option<(usize, usize)> {
        let short = self.short & reading != 0;
        let (length, room) = match self.holds {
            Holds::Text if short => (0, 0),
            Holds::Text => text_length(bytes).map(|length| (length, text_room(length)))?,
            _ if short => (self.size - 4, self.size - 4),
            Holds::Literal => {
                (memchr::memchr(0, bytes.get(..self.size)?).unwrap_or(self.size), self.size)
            }
            _ => (self.size, self.size),
        };
        (room <= bytes.len()).then_some((length, room))
    }
}

/// The arguments of one packet, in order: what each holds, and where its value is.
#[derive(Clone)]
pub(crate) struct Arguments<'a> {
    slots: &'a [Slot],
    pub bytes: &'a [u8],
    /// Which slots have their short form.
    reading: u64,
    pub index: usize,
    pub at: usize,
}

impl<'a> Arguments<'a> {
    #[inline]
    pub fn new(slots: &'a [Slot], bytes: &'a [u8], reading: u64) -> Self {
        Self { slots, bytes, reading, index: 0, at: 0 }
    }

    pub fn rewind(&mut self) {
        self.index = 0;
        self.at = 0;
    }

    pub fn is_complete(&self) -> bool {
        self.index == self.slots.len()
    }
}

impl Iterator for Arguments<'_> {
    type Item = (Holds, Range<usize>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let slot = self.slots.get(self.index)?;
        let (length, room) = slot.measure(&self.bytes[self.at..], self.reading)?;
        let value = self.at..self.at + length;
        self.index += 1;
        self.at += room;
        Some((slot.holds, value))
    }
}
