//! Reads the blocks of a dump, and saves what it can from damaged ones.
//!
//! A header has a checksum of its own, so a damaged length is never believed. After such a header, the bytes up to the
//! next intact one are taken as one body. Its tag is the one that it still has or that mends the checksum; failing
//! that it is read as packets, which are found by their hashes. Every such place is reported.
//!
//! A checksum says that a block changed, not where, so its records are given although some may be wrong. Blocks that
//! are missing whole show only in the length at the end, and blocks that changed places do not show at all.

use std::borrow::Cow;
use std::io;
use std::sync::Arc;

use super::{DONE, HEAD, HEADER, MAGIC, MESSAGES, NOTES, PACKETS, PREAMBLE, Tag, body};
use crate::error::{Error, Problem, ProblemKind};
use crate::format::table::Table;
use crate::limits::VERSION;
use crate::record::batch::{Batch, Bytes};
use crate::run::Run;
use crate::wire::batching::BATCH_BYTES;
use crate::wire::input::Input;
use crate::wire::notes::Notes;
use crate::wire::packet::{BUFFER_HEADER, Wire, u32_at, u64_at};

const TAGS: [Tag; 5] = [HEAD, NOTES, MESSAGES, PACKETS, DONE];
/// How far to look for the next block after a damaged header. What lies before it is then read as one block.
const MAX_SEARCH: usize = 32 * BATCH_BYTES;

struct DumpBlock<'a> {
    tag: Tag,
    body: Cow<'a, [u8]>,
    /// Whether the body matches its checksum.
    intact: bool,
}

#[derive(Default)]
pub(crate) struct DumpReader<'a> {
    /// Where this dump starts in the input.
    start: u64,
    /// The bytes of packets, and of messages, so far.
    read: [u64; 2],
    notes: Notes<'a>,
    problems: Vec<Problem>,
    ended: bool,
    /// Whether the formats and the launch are as they were written.
    pub head_intact: bool,
}

impl<'a> DumpReader<'a> {
    pub fn open(input: &mut Input<'a>) -> Result<(Self, Table, Run), Error> {
        let mut blocks = Self { start: input.position(), ..Self::default() };
        let first = input.peek(PREAMBLE + HEADER)?;
        if !MAGIC.starts_with(&first[..first.len().min(MAGIC.len())]) {
            first.get(PREAMBLE..).and_then(intact_header).filter(|header| header.0 == HEAD).ok_or(
                Error::NotADump {
                    start: std::array::from_fn(|at| first.get(at).copied().unwrap_or(0)),
                },
            )?;
            blocks.report(blocks.start, ProblemKind::Checksum { length: MAGIC.len() });
        }
        if let Some(found) = u32_at(first, MAGIC.len()).filter(|&found| found != VERSION) {
            return Err(Error::UnknownVersion { found });
        }
        input.take(PREAMBLE)?;
        let head = blocks.block(input)?;
        blocks.head_intact = head.intact && head.tag == HEAD;
        let (table, run) = body::decode_head(&head.body);
        Ok((blocks, table, run))
    }

    pub fn next(
        &mut self,
        input: &mut Input<'a>,
        table: &Arc<Table>,
    ) -> io::Result<Option<Batch<'a>>> {
        let mut wire = Wire::Packets;
        let mut bytes = Cow::from(&[][..]);
        while !self.ended && bytes.is_empty() {
            let offset = input.position();
            let DumpBlock { tag, body, intact } = self.block(input)?;
            match tag {
                NOTES if intact => self.notes = body::decode_notes(body).unwrap_or_default(),
                NOTES => self.notes = Notes::default(),
                PACKETS => bytes = body,
                MESSAGES => {
                    wire = Wire::Messages;
                    bytes = body;
                }
                DONE if !self.ended => {
                    self.end(input, offset, u64_at(&body, 0).filter(|_| intact))?
                }
                _ => {}
            }
        }
        if bytes.is_empty() && self.problems.is_empty() {
            return Ok(None);
        }
        let read = &mut self.read[wire as usize];
        let offset = *read + if wire == Wire::Packets { BUFFER_HEADER as u64 } else { 0 };
        *read += bytes.len() as u64;
        let mut batch = Batch::new(table, wire, offset, Bytes::Own(bytes));
        batch.notes = std::mem::take(&mut self.notes);
        batch.problems = std::mem::take(&mut self.problems);
        Ok(Some(batch))
    }

    fn end(&mut self, input: &mut Input<'a>, offset: u64, written: Option<u64>) -> io::Result<()> {
        self.ended = true;
        if let Some(written) = written.filter(|&written| written != offset - self.start) {
            self.report(offset, ProblemKind::DumpLength { written });
        }
        if !input.peek(1)?.is_empty() && !super::starts(input)? {
            self.report(input.position(), ProblemKind::TrailingBytes);
        }
        Ok(())
    }

    fn block(&mut self, input: &mut Input<'a>) -> io::Result<DumpBlock<'a>> {
        let offset = input.position();
        let header = input.peek(HEADER)?;
        if header.len() < HEADER {
            input.take(HEADER)?;
            self.cut_short(input);
            return Ok(DumpBlock { tag: DONE, body: Cow::default(), intact: false });
        }
        let Some((tag, length, checksum)) = intact_header(header) else {
            return self.salvage(input);
        };
        input.take(HEADER)?;
        let body = input.take(length)?;
        let intact = crc32fast::hash(&body) == checksum;
        if body.len() < length {
            self.cut_short(input);
        } else if !intact {
            self.report(offset, ProblemKind::Checksum { length: HEADER + length });
        }
        Ok(DumpBlock { tag, body, intact })
    }

    /// Takes all up to the next intact header as the body of a block whose own header is damaged.
    #[cold]
    fn salvage(&mut self, input: &mut Input<'a>) -> io::Result<DumpBlock<'a>> {
        let offset = input.position();
        let ahead = input.peek(MAX_SEARCH + HEADER)?;
        let searched = ahead.len().min(MAX_SEARCH);
        let is_header = |bytes: &[u8]| {
            TAGS.iter().any(|tag| bytes.starts_with(tag)) && intact_header(bytes).is_some()
        };
        let length = (1..searched).find(|&at| is_header(&ahead[at..])).unwrap_or(searched);
        let header = &ahead[..HEADER];
        let mends = |tag: &Tag| {
            header.starts_with(tag) || intact_header(&[tag, &header[4..]].concat()).is_some()
        };
        let tag = TAGS.into_iter().find(mends);
        let checksum = u32_at(header, 12);
        // With no sign of a header, the bytes may well be packets, which are found by their hashes.
        let skipped = if tag.is_some() || offset == self.start + PREAMBLE as u64 {
            HEADER.min(length)
        } else {
            0
        };
        self.report(offset, ProblemKind::Checksum { length });
        if tag.is_none() {
            self.notes = Notes::default();
        }
        input.take(skipped)?;
        let body = input.take(length - skipped)?;
        Ok(DumpBlock {
            tag: tag.unwrap_or(PACKETS),
            // Any four zeros would pass for the checksum of nothing.
            intact: !body.is_empty() && Some(crc32fast::hash(&body)) == checksum,
            body,
        })
    }

    fn cut_short(&mut self, input: &Input<'_>) {
        self.ended = true;
        self.report(input.position(), ProblemKind::InputCutShort);
    }

    fn report(&mut self, offset: u64, kind: ProblemKind) {
        self.problems.push(Problem { offset, kind });
    }
}

/// The tag, length and checksum of the block that starts `bytes`.
pub fn intact_header(bytes: &[u8]) -> Option<(Tag, usize, u32)> {
    let checked = bytes.get(..HEADER - 4)?;
    (u32_at(bytes, HEADER - 4)? == crc32fast::hash(checked)).then_some(())?;
    Some((*checked.first_chunk()?, u64_at(checked, 4)?.try_into().ok()?, u32_at(checked, 12)?))
}
