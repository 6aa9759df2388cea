//! Cuts a printf buffer into batches at packet boundaries, and judges whether it may have overflowed.

use crate::format::table::Table;
use crate::wire::packet::{FormatName, Frame, Framer, Wire};

/// A batch ends with the packet that reaches this size: small enough to stay in cache with its text.
pub(crate) const BATCH_BYTES: usize = 128 << 10;
/// Nothing bounds a packet with text in it. One that was dropped is taken to be at most this long, or twice as long as
/// the longest that was kept.
const LIKELY_TEXT_PACKET: usize = 1 << 10;
/// The same bound where no packet was kept at all, and so none hints at a size.
const LIKELY_LONE_PACKET: usize = 64 << 10;

#[derive(Debug, Default)]
pub(crate) struct Batcher {
    longest: usize,
    saw_inline: bool,
}

impl Batcher {
    /// The length of the batch that starts `bytes`, or `None` if more of the buffer is needed to tell.
    pub fn cut(&mut self, table: &Table, bytes: &[u8], is_last: bool) -> Option<usize> {
        let framer = Framer { table, wire: Wire::Packets };
        let mut at = 0;
        while at < bytes.len().min(BATCH_BYTES) {
            // Only the packet that ends a batch needs its format looked up.
            if let Some(length) =
                framer.hashed_length(&bytes[at..]).filter(|length| at + length < BATCH_BYTES)
            {
                self.longest = self.longest.max(length);
                at += length;
                continue;
            }
            let (length, checked) = match framer.frame(&bytes[at..]) {
                Frame::Whole(packet) => {
                    self.saw_inline |= matches!(packet.name, FormatName::Inline(_));
                    // A damaged length may end anywhere, and a batch must not.
                    let next = at + packet.length;
                    (
                        packet.length,
                        next < BATCH_BYTES
                            || !matches!(framer.frame(&bytes[next..]), Frame::Invalid),
                    )
                }
                Frame::UnknownHash { length, .. } => (length, at + length < BATCH_BYTES),
                Frame::Cut if !is_last => return (at > 0).then_some(at),
                Frame::Cut | Frame::Invalid => (0, false),
            };
            if checked {
                self.longest = self.longest.max(length);
                at += length;
                continue;
            }
            let from = at + 4;
            at = match framer.next_start(bytes, from, bytes.len()) {
                Some(start) => start,
                None if length > 0 => at + length,
                None if is_last => bytes.len(),
                // A packet that starts near the end of what we have cannot be recognised yet.
                None => from.max(bytes.len().saturating_sub(BATCH_BYTES / 2) / 4 * 4),
            };
        }
        Some(at.min(bytes.len()))
    }

    /// Whether some packet so far had its format in it.
    pub fn saw_inline(&self) -> bool {
        self.saw_inline
    }

    /// Whether a packet may have been too long for the `free` bytes that the buffer had left.
    pub fn might_have_overflowed(&self, table: &Table, free: usize) -> bool {
        let header = if (Framer { table, wire: Wire::Packets }).has_ids() { 4 } else { 12 };
        let mut longest = table
            .formats()
            .map(|format| header + format.layout.size)
            .fold(self.longest, usize::max);
        if self.saw_inline
            || table.has_run_time_formats
            || table.formats().any(|format| format.layout.texts > 0)
        {
            longest = (2 * longest).max(if self.longest == 0 {
                LIKELY_LONE_PACKET
            } else {
                LIKELY_TEXT_PACKET
            });
        }
        free < longest
    }
}
