//! How many packets are whole, in a buffer that a kernel still writes.
//!
//! A packet is claimed first and filled later, in any order, and nothing marks its end. So the host
//! must know which bytes were written: the emulator tells it, and a GPU's buffer is filled with a
//! mark beforehand. Either way the answer may be too small, and the rest then comes later.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use crate::format::Holds;
use crate::format::table::Table;
use crate::record::batch::{Batch, Bytes, InlineFormats};
use crate::record::{FormatRef, Record};
use crate::wire::packet::{Frame, Framer, Wire};

/// The length of the packets at the start of `bytes` whose ranges `is_whole` accepts.
pub fn whole_packets(
    table: &Table,
    bytes: &[u8],
    mut is_whole: impl FnMut(Range<usize>) -> bool,
) -> usize {
    let framer = Framer { table, wire: Wire::Packets };
    let mut at = 0;
    loop {
        let rest = &bytes[at..];
        let framed_length = || match framer.frame(rest) {
            Frame::Whole(packet) => Some(packet.length),
            Frame::UnknownHash { length, .. } => Some(length),
            Frame::Cut | Frame::Invalid => None,
        };
        let Some(length) = framer.hashed_length(rest).or_else(framed_length) else { return at };
        if !is_whole(at..at + length) {
            return at;
        }
        at += length;
    }
}

/// The same for a buffer whose words held `mark` before the launch. No byte of `mark` may be 0.
///
/// A packet that keeps a mark for good ends the run, unless that is in the padding of a text. So
/// does one that points to a string, which may not have left the GPU's cache.
pub fn unmarked_packets(table: &Arc<Table>, bytes: &[u8], mark: [u8; 4]) -> usize {
    let batch = Batch::new(table, Wire::Packets, 0, Bytes::Own(Cow::Borrowed(bytes)));
    let mut formats = InlineFormats::default();
    whole_packets(table, bytes, |packet| {
        let marks = Marks { packet: &bytes[packet.clone()], mark };
        match batch.record_starting(packet.start, &mut formats) {
            Some(record) => !record.format().layout.string_pointers && marks.spare(&record),
            None => marks.spare_bytes(0..packet.len()),
        }
    })
}

struct Marks<'a> {
    packet: &'a [u8],
    mark: [u8; 4],
}

impl Marks<'_> {
    /// Whether no mark is left where `record` has a meaning. Numbers are stored a word at a time,
    /// and may hold any byte. Text is stored a byte at a time.
    fn spare(&self, record: &Record<'_>) -> bool {
        let has_name = match &record.format {
            FormatRef::Table(_) => self.spare_words(0..record.arguments),
            FormatRef::Inline(format) => self.spare_bytes(4..4 + format.text().len()),
        };
        let start = record.arguments;
        if record.format().layout.texts == 0 {
            return has_name && self.spare_words(start..self.packet.len());
        }
        // A text that lacks its end may read as a null string and some numbers.
        // A null string and a number may also read as a text, and a later text as that number.
        let trusts_numbers = record.reading.short == 0 && self.has_blank_padding(record);
        let mut arguments = record.arguments();
        let has_values = arguments.all(|(holds, value)| {
            let place = start + value.start..start + value.end;
            if holds != Holds::Text && trusts_numbers {
                self.spare_words(place)
            } else {
                self.spare_bytes(place)
            }
        });
        // And a null string with half of a number may read as a text that lacks the number.
        let unread = if arguments.is_complete() { start + arguments.at } else { start };
        has_name && has_values && self.spare_bytes(unread..self.packet.len())
    }

    /// Whether only marks and zeros follow each text, which is seldom so where a number was taken for one.
    fn has_blank_padding(&self, record: &Record<'_>) -> bool {
        let start = record.arguments;
        let is_blank = |at: usize| [0, self.mark[at % 4]].contains(&self.packet[at]);
        let mut arguments = record.arguments();
        while let Some((holds, value)) = arguments.next() {
            if holds == Holds::Text && !(start + value.end..start + arguments.at).all(is_blank) {
                return false;
            }
        }
        true
    }

    fn spare_words(&self, place: Range<usize>) -> bool {
        !self.packet[place].as_chunks().0.contains(&self.mark)
    }

    fn spare_bytes(&self, mut place: Range<usize>) -> bool {
        place.all(|at| self.packet[at] != self.mark[at % 4])
    }
}
