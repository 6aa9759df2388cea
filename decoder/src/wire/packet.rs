//! Where packets start and end, and where to go on after damage.
//!
//! Packets have no marker between them: a HIP packet gives its length, and an OpenCL id implies one. So where a length
//! or an id is wrong or was never written, [`Framer::next_start`] tries each later offset until one surely starts a
//! packet. That is a known 64-bit hash after a possible length; or a readable format whose arguments fit the length;
//! or, for OpenCL, a chain of packets with known ids.
//!
//! A packet has no checksum, so damage that leaves its length and its format alone is not seen. Recovery passes over a
//! run-time format that is empty, over 4 KiB or no UTF-8, and over a short run of OpenCL packets between two damaged
//! places. Arguments that happen to spell a packet, or a chain of ids, are taken for one.

use crate::format::table::{Dialect, Table, TableExt};
use crate::format::{Format, Storage};
use crate::limits::MAX_PACKET;

/// The two words before a printf buffer's first packet.
pub(crate) const BUFFER_HEADER: usize = 8;
/// Our own two words before each stored hostcall message: its length, and how much of the printf buffer was used.
pub(crate) const MESSAGE_HEADER: usize = 8;

/// The control word and the hash.
pub(crate) const HASHED_HEADER: usize = 12;
/// OpenCL's id.
pub(crate) const ID_HEADER: usize = 4;

const STDERR: u32 = 1;
const HASHED: u32 = 2;
/// After damage, a format in a packet is believed only if it is no longer than this.
const PLAUSIBLE_FORMAT: usize = 4096;
/// After damage, an OpenCL id is believed only if this many packets follow from it.
const PLAUSIBLE_CHAIN: usize = 8;

/// What a run of bytes holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Wire {
    /// Part of a printf buffer.
    Packets,
    /// Joined hostcall messages.
    Messages,
}

pub(crate) enum FormatName<'a> {
    Known(&'a Format),
    /// The format's text, which the packet holds.
    Inline(&'a [u8]),
}

pub(crate) struct Packet<'a> {
    pub name: FormatName<'a>,
    /// Bit 0 is set for stderr. A hostcall message may have others, which are unknown.
    pub control: u64,
    /// Where the arguments start.
    pub arguments: usize,
    pub length: usize,
}

pub(crate) enum Frame<'a> {
    Whole(Packet<'a>),
    UnknownHash {
        hash: u64,
        length: usize,
    },
    /// The bytes end before the packet does.
    Cut,
    Invalid,
}

#[inline]
pub(crate) fn u32_at(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

#[inline]
pub(crate) fn u64_at(bytes: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

/// The length and the hash, if `bytes` start as a hashed packet for stderr or not, as `is_stderr` says.
#[inline(always)]
pub(crate) fn hashed_header(bytes: &[u8], is_stderr: bool) -> Option<(usize, u64)> {
    let control = u32_at(bytes, 0)?;
    let flags = HASHED | if is_stderr { STDERR } else { 0 };
    (control & (HASHED | STDERR) == flags).then_some(((control >> 2) as usize, u64_at(bytes, 4)?))
}

pub(crate) fn is_zero(bytes: &[u8]) -> bool {
    bytes.iter().all(|&byte| byte == 0)
}

/// Whether `text` has a control character that text seldom has.
pub(crate) fn has_odd_bytes(text: &[u8]) -> bool {
    text.iter().any(|byte| byte.is_ascii_control() && !b"\t\n\r\x1b".contains(byte))
}

/// Reads the packets of one wire format.
#[derive(Clone, Copy)]
pub(crate) struct Framer<'a> {
    pub table: &'a Table,
    pub wire: Wire,
}

impl<'a> Framer<'a> {
    /// The packet at the start of `bytes`.
    #[inline(always)]
    pub fn frame(self, bytes: &'a [u8]) -> Frame<'a> {
        let Some(first) = u32_at(bytes, 0) else {
            return Frame::Cut;
        };
        if self.wire == Wire::Messages {
            return message(bytes, first as usize);
        }
        let length = (first >> 2) as usize;
        if length < 12 || length % 8 != 4 || self.table.dialect() == Dialect::OpenCl {
            return self.opencl(bytes, first);
        }
        let Some(packet) = bytes.get(..length) else {
            return Frame::Cut;
        };
        let control = u64::from(first & STDERR);
        if first & HASHED == 0 {
            return inline(packet, 4, control);
        }
        let hash = u64_at(packet, 4).unwrap_or(0);
        match self.table.by_hash(hash) {
            Some(format) => Frame::Whole(Packet {
                name: FormatName::Known(format),
                control,
                arguments: 12,
                length,
            }),
            None => Frame::UnknownHash { hash, length },
        }
    }

    /// The length of the whole hashed packet at the start of `bytes`, whether or not its hash is known.
    #[inline(always)]
    pub fn hashed_length(self, bytes: &[u8]) -> Option<usize> {
        let first = u32_at(bytes, 0)?;
        let length = (first >> 2) as usize;
        let is_hashed = first & HASHED != 0 && self.wire == Wire::Packets && !self.has_ids();
        (is_hashed && length % 8 == 4 && (HASHED_HEADER..=bytes.len()).contains(&length))
            .then_some(length)
    }

    fn opencl(self, bytes: &[u8], id: u32) -> Frame<'a> {
        let Some(format) = self.table.by_id(id) else {
            return Frame::Invalid;
        };
        let length = ID_HEADER + format.layout.size;
        if length > bytes.len() {
            return Frame::Cut;
        }
        Frame::Whole(Packet {
            name: FormatName::Known(format),
            control: 0,
            arguments: ID_HEADER,
            length,
        })
    }

    #[inline]
    pub fn has_ids(self) -> bool {
        self.wire == Wire::Packets && self.table.dialect() == Dialect::OpenCl
    }

    /// How the arguments of a format that travels in its packet are stored.
    pub fn inline_storage(self) -> Storage<'static> {
        if self.wire == Wire::Messages { Storage::Hostcall } else { Storage::Inline }
    }

    /// The first offset in `from..to` at which a packet surely starts.
    #[cold]
    pub fn next_start(self, bytes: &'a [u8], from: usize, to: usize) -> Option<usize> {
        if self.has_ids() {
            let unwritten =
                bytes.get(from..to)?.iter().take_while(|&&byte| byte == 0).count() / 4 * 4;
            return (from..to).step_by(4).find(|&at| {
                self.starts_chain(&bytes[at..], unwritten > 0 && at == from + unwritten)
            });
        }
        (from..to).find(|&at| self.surely_starts(&bytes[at..]))
    }

    fn surely_starts(self, bytes: &'a [u8]) -> bool {
        let first = u32_at(bytes, 0).unwrap_or(0);
        if self.wire == Wire::Packets && first & HASHED != 0 {
            return (first >> 2) % 8 == 4
                && u64_at(bytes, 4).is_some_and(|hash| self.table.by_hash(hash).is_some());
        }
        let text_at = if self.wire == Wire::Messages { MESSAGE_HEADER + 8 } else { 4 };
        let start = bytes.get(text_at..).unwrap_or_default().iter().take(PLAUSIBLE_FORMAT);
        if first == 0 || start.copied().position(|byte| byte == 0).is_none_or(|length| length == 0)
        {
            return false;
        }
        let Frame::Whole(Packet {
            name: FormatName::Inline(text),
            control: 0 | 1,
            arguments,
            length,
        }) = self.frame(bytes)
        else {
            return false;
        };
        if has_odd_bytes(text) || str::from_utf8(text).is_err() {
            return false;
        }
        let layout = Format::compile(text, self.inline_storage()).layout;
        length - arguments == layout.size || layout.texts > 0 && length - arguments > layout.size
    }

    /// An id is a small number, as many an argument is, so only a chain of packets shows where one starts.
    fn starts_chain(self, mut bytes: &'a [u8], after_gap: bool) -> bool {
        for link in 0..PLAUSIBLE_CHAIN {
            match self.frame(bytes) {
                Frame::Whole(packet) => bytes = &bytes[packet.length..],
                _ => {
                    return link > 0
                        && (bytes.is_empty() || after_gap && u32_at(bytes, 0) == Some(0));
                }
            }
        }
        true
    }
}

fn message(bytes: &[u8], length: usize) -> Frame<'_> {
    if !(16..=MAX_PACKET).contains(&length) || !length.is_multiple_of(8) {
        return Frame::Invalid;
    }
    let Some(message) = bytes.get(..MESSAGE_HEADER + length) else {
        return Frame::Cut;
    };
    inline(message, MESSAGE_HEADER + 8, u64_at(message, MESSAGE_HEADER).unwrap_or(0))
}

fn inline(packet: &[u8], text_at: usize, control: u64) -> Frame<'_> {
    let Some(end) = memchr::memchr(0, &packet[text_at..]) else {
        return Frame::Invalid;
    };
    let name = FormatName::Inline(&packet[text_at..text_at + end]);
    Frame::Whole(Packet {
        name,
        control,
        arguments: text_at + (end + 1).next_multiple_of(8),
        length: packet.len(),
    })
}
