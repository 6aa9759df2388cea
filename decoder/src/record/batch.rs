//! A run of whole packets that decodes on its own.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::error::{Problem, ProblemKind};
use crate::format::Format;
use crate::format::table::Table;
use crate::record::{FormatRef, Record};
use crate::wire::notes::{HALF_WRITTEN, Notes};
use crate::wire::packet::{FormatName, Frame, Framer, Packet, Wire, is_zero, u32_at};
use crate::wire::short_forms::{self, ShortForms};

/// A kernel can make a new format for every call, so the cache starts afresh at this many.
const MAX_CACHED_FORMATS: usize = 1024;

/// Bytes that a batch borrows, owns, or shares with the other batches of a buffer.
pub(crate) enum Bytes<'a> {
    Own(Cow<'a, [u8]>),
    Shared(Arc<Vec<u8>>, std::ops::Range<usize>),
}

impl Deref for Bytes<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Own(bytes) => bytes,
            Self::Shared(buffer, range) => &buffer[range.clone()],
        }
    }
}

/// Some thousand records in a row. Batches are independent, so different threads can render them.
pub struct Batch<'a> {
    pub(crate) table: Arc<Table>,
    pub(crate) wire: Wire,
    /// The offset of `bytes` in the buffer, or among the messages.
    pub(crate) offset: u64,
    pub(crate) bytes: Bytes<'a>,
    pub(crate) notes: Notes<'a>,
    /// Whether the host tried to read the strings that the packets point to. For a raw buffer, nobody did.
    pub(crate) was_witnessed: bool,
    /// What is wrong with the input around these bytes.
    pub(crate) problems: Vec<Problem>,
    /// By OpenCL id, the reading that some packet of this batch leaves no doubt about.
    settled: OnceLock<FxHashMap<u32, ShortForms>>,
}

impl<'a> Batch<'a> {
    pub(crate) fn new(table: &Arc<Table>, wire: Wire, offset: u64, bytes: Bytes<'a>) -> Self {
        Self {
            table: table.clone(),
            wire,
            offset,
            bytes,
            notes: Notes::default(),
            was_witnessed: true,
            problems: Vec::new(),
            settled: OnceLock::new(),
        }
    }

    /// The records, and a [`Problem`] in the place of whatever is not one.
    pub fn records(&self) -> Records<'_> {
        Records {
            batch: self,
            bytes: &self.bytes,
            at: 0,
            ordinal: 0,
            problems: self.problems.iter(),
            formats: InlineFormats::default(),
            plain: Default::default(),
        }
    }

    /// The record of the packet that starts at `at`.
    pub(crate) fn record_starting(
        &self,
        at: usize,
        formats: &mut InlineFormats,
    ) -> Option<Record<'_>> {
        let Frame::Whole(packet) = self.framer().frame(self.bytes.get(at..)?) else {
            return None;
        };
        self.record(&self.bytes, at, 0, packet, formats).ok()
    }

    pub(crate) fn framer(&self) -> Framer<'_> {
        Framer { table: &self.table, wire: self.wire }
    }

    #[cold]
    pub(crate) fn problem(&self, at: usize, kind: ProblemKind) -> Problem {
        Problem { offset: self.offset + at as u64, kind }
    }

    /// The record of a whole packet, or why it is none and where to go on.
    #[inline(always)]
    fn record<'b>(
        &'b self,
        bytes: &'b [u8],
        at: usize,
        ordinal: usize,
        Packet { name, control, arguments, length }: Packet<'b>,
        formats: &mut InlineFormats,
    ) -> Result<Record<'b>, (ProblemKind, usize)> {
        let packet = &bytes[at..at + length];
        let stored = &packet[arguments..];
        let unwritten =
            if self.notes.unwritten.is_empty() { None } else { self.notes.unwritten(at) };
        let blank = matches!(name, FormatName::Inline([]))
            && self.wire == Wire::Packets
            && !stored.is_empty()
            && is_zero(stored);
        if unwritten == Some(HALF_WRITTEN) || blank {
            return Err((ProblemKind::Unwritten { skipped: length }, at + length));
        }
        let format = match name {
            FormatName::Known(format) => FormatRef::Table(format),
            FormatName::Inline(text) => FormatRef::Inline(formats.get(text, self.framer())),
        };
        let layout = &format.get().layout;
        let (reading, used) = if layout.texts > 0 {
            short_forms::with_texts(layout, stored)
        } else if layout.shifts > 0 {
            let reading =
                short_forms::with_shifts(layout, stored, unwritten.map(|bytes| bytes as usize));
            (if reading.ambiguous { self.settle(packet, reading) } else { reading }, layout.size)
        } else {
            (ShortForms::default(), layout.size)
        };
        // Surplus arguments are allowed, but a packet among them shows that the length is damaged.
        if used < stored.len()
            && let Some(next) = self.framer().next_start(bytes, at + arguments + used, at + length)
        {
            return Err((ProblemKind::Damaged { skipped: next - at }, next));
        }
        Ok(Record { batch: self, format, packet, arguments, reading, control, at, ordinal })
    }

    /// An OpenCL call site always stores the same literals, so one clear packet settles its others.
    #[cold]
    fn settle(&self, packet: &[u8], doubtful: ShortForms) -> ShortForms {
        let settled = self.settled.get_or_init(|| {
            let mut settled = FxHashMap::default();
            let mut rest = &self.bytes[..];
            while self.framer().has_ids()
                && let Frame::Whole(Packet {
                    name: FormatName::Known(format),
                    arguments,
                    length,
                    ..
                }) = self.framer().frame(rest)
            {
                let reading =
                    short_forms::with_shifts(&format.layout, &rest[arguments..length], None);
                if !reading.ambiguous {
                    settled.insert(u32_at(rest, 0).unwrap_or(0), reading);
                }
                rest = &rest[length..];
            }
            settled
        });
        u32_at(packet, 0).and_then(|id| settled.get(&id).copied()).unwrap_or(doubtful)
    }

    /// Why no packet is at `at`, and where to go on.
    #[cold]
    fn skip(&self, bytes: &[u8], at: usize, frame: &Frame<'_>) -> (ProblemKind, usize) {
        let framer = self.framer();
        let end =
            if let Frame::UnknownHash { length, .. } = frame { at + length } else { bytes.len() };
        let found = framer.next_start(bytes, at + if framer.has_ids() { 4 } else { 1 }, end);
        let next = found.unwrap_or(end);
        let skipped = next - at;
        let kind = match (frame, u32_at(bytes, at)) {
            (Frame::UnknownHash { hash: 0, .. }, _) | (_, Some(0)) => {
                ProblemKind::Unwritten { skipped }
            }
            (&Frame::UnknownHash { hash, .. }, _) if found.is_none() => {
                ProblemKind::UnknownHash { hash }
            }
            (Frame::Cut, _) if found.is_none() => ProblemKind::PacketCutShort { present: skipped },
            (Frame::Invalid, Some(id)) if framer.has_ids() => {
                ProblemKind::UnknownId { id, skipped }
            }
            _ => ProblemKind::Damaged { skipped },
        };
        (kind, next)
    }
}

/// What only hiprun itself needs of a [`Batch`].
pub trait BatchExt {
    /// The record whose [`place`](super::RecordExt::place) this is.
    fn record_at(&self, place: u32, formats: &mut InlineFormats) -> Option<Record<'_>>;

    /// About how much memory it holds.
    fn footprint(&self) -> usize;
}

impl BatchExt for Batch<'_> {
    fn record_at(&self, place: u32, formats: &mut InlineFormats) -> Option<Record<'_>> {
        self.record_starting(place as usize, formats)
    }

    fn footprint(&self) -> usize {
        let strings: usize = self.notes.strings.iter().map(|string| string.2.len()).sum();
        size_of::<Self>() + self.bytes.len() + self.notes.origins.len() + strings
    }
}

impl std::fmt::Debug for Batch<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Batch")
            .field("offset", &self.offset)
            .field("bytes", &self.bytes.len())
            .finish_non_exhaustive()
    }
}

/// The formats that travelled in packets, compiled.
#[derive(Debug, Default)]
pub struct InlineFormats {
    /// For buffered packets and for hostcall messages, which store `%s` differently.
    by_text: [FxHashMap<Box<[u8]>, Arc<Format>>; 2],
}

impl InlineFormats {
    fn get(&mut self, text: &[u8], framer: Framer<'_>) -> Arc<Format> {
        let known = &mut self.by_text[framer.wire as usize];
        if let Some(format) = known.get(text) {
            return format.clone();
        }
        if known.len() == MAX_CACHED_FORMATS {
            known.clear();
        }
        let format = Arc::new(Format::compile(text, framer.inline_storage()));
        known.insert(text.into(), format.clone());
        format
    }
}

/// The iterator of [`Batch::records`].
#[derive(Debug)]
pub struct Records<'a> {
    batch: &'a Batch<'a>,
    bytes: &'a [u8],
    at: usize,
    ordinal: usize,
    problems: std::slice::Iter<'a, Problem>,
    formats: InlineFormats,
    plain: [Option<PlainPacket<'a>>; 16],
}

/// A hashed packet that has just the size of its format. Any with the same control word and hash is read alike.
#[derive(Debug)]
struct PlainPacket<'a> {
    start: [u8; 12],
    format: &'a Format,
    control: u64,
    length: usize,
}

impl<'a> PlainPacket<'a> {
    #[inline(always)]
    fn new(batch: &Batch<'_>, bytes: &[u8], packet: &Packet<'a>) -> Option<Self> {
        let FormatName::Known(format) = packet.name else {
            return None;
        };
        let start = bytes[..packet.arguments].try_into().ok()?;
        let layout = &format.layout;
        let is_plain = layout.texts + layout.shifts + batch.notes.unwritten.len() == 0
            && packet.arguments + layout.size == packet.length;
        is_plain.then_some(Self { start, format, control: packet.control, length: packet.length })
    }
}

impl<'a> Iterator for Records<'a> {
    type Item = Result<Record<'a>, Problem>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let batch = self.batch;
        let at = self.at;
        if at >= self.bytes.len() {
            return self.problems.next().cloned().map(Err);
        }
        let ordinal = self.ordinal;
        self.ordinal += 1;
        // Most packets start as an earlier one did, which leaves nothing to work out.
        if let Some(plain) = &self.plain[self.slot()]
            && let Some(packet) = self.bytes[at..].get(..plain.length)
            && packet.first_chunk() == Some(&plain.start)
        {
            self.at += plain.length;
            return Some(Ok(Record {
                batch,
                format: FormatRef::Table(plain.format),
                packet,
                arguments: plain.start.len(),
                reading: ShortForms::default(),
                control: plain.control,
                at,
                ordinal,
            }));
        }
        Some(self.work_out(ordinal))
    }
}

impl<'a> Records<'a> {
    /// The bytes that are left, and how to read them, if they are packets and all were written.
    pub(crate) fn written_packets(&self) -> Option<(Framer<'a>, &'a [u8])> {
        let batch = self.batch;
        let rest = self.bytes.get(self.at..)?;
        (batch.wire == Wire::Packets && batch.notes.unwritten.is_empty())
            .then(|| (batch.framer(), rest))
    }

    /// The record of the packet that starts `ahead` bytes on.
    pub(crate) fn peek(&mut self, ahead: usize) -> Option<Record<'a>> {
        self.batch.record_starting(self.at + ahead, &mut self.formats)
    }

    pub(crate) fn skip_packets(&mut self, count: usize, bytes: usize) {
        self.ordinal += count;
        self.at += bytes;
    }

    /// The next packet's place in `plain`, from the first byte of its hash.
    #[inline(always)]
    fn slot(&self) -> usize {
        let byte = self.bytes.get(self.at + 4).copied().unwrap_or(0);
        usize::from(byte) % self.plain.len()
    }

    #[inline(never)]
    fn work_out(&mut self, ordinal: usize) -> Result<Record<'a>, Problem> {
        let batch = self.batch;
        let at = self.at;
        let record = match batch.framer().frame(&self.bytes[at..]) {
            Frame::Whole(packet) => {
                if let Some(plain) = PlainPacket::new(batch, &self.bytes[at..], &packet) {
                    self.plain[self.slot()] = Some(plain);
                }
                batch.record(self.bytes, at, ordinal, packet, &mut self.formats)
            }
            other => Err(batch.skip(self.bytes, at, &other)),
        };
        match record {
            Ok(record) => {
                self.at += record.packet.len();
                Ok(record)
            }
            Err((kind, next)) => {
                self.at = next;
                Err(batch.problem(at, kind))
            }
        }
    }
}
