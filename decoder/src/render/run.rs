//! The fastest path: the text of many packets at once, with no [`Record`](crate::Record) made for any.
//!
//! It deals some packets onto pages, one page for each format and one line for each packet. The format's plan fills a
//! [`Page`] column by column, and then the lines are joined in the order of their packets.
//!
//! A line counts only if its arguments end exactly where its packet does, and no other reading of them competes. It is
//! then what the record would give. Any other line is made again from its record.

use std::ops::Range;

use super::out::{LONGEST_MOVE, Out, Window};
use super::page::{Line, Page, ROOM};
use crate::format::Format;
use crate::format::plan::TextPlan;
use crate::limits::MAX_PACKET;
use crate::record::batch::Records;
use crate::run::Stream;
use crate::wire::packet::{Framer, HASHED_HEADER, ID_HEADER, hashed_header, u32_at};

/// How many packets are dealt at once. Their lines stay in the nearest cache.
const LINES: usize = 64;
const JOINED_ROOM: usize = LINES * ROOM;

/// Writes the text of ordinary records.
#[derive(Default)]
pub struct RunWriter {
    pages: Vec<Page>,
    /// The lines in the order of their packets.
    runs: Vec<Run>,
    joined: Vec<u8>,
}

/// Packets in a row that have one format.
struct Run {
    page: usize,
    lines: Range<usize>,
}

/// The format of a page.
struct Heading<'a> {
    /// Its hash or id.
    name: u64,
    format: &'a Format,
    plan: &'a TextPlan,
}

impl RunWriter {
    /// Takes the next records for as long as they are ordinary and for `stream`, and `out` is shorter than `limit`.
    /// Appends their text, and returns their number.
    pub fn write(
        &mut self,
        records: &mut Records<'_>,
        stream: Stream,
        out: &mut Vec<u8>,
        limit: usize,
    ) -> u64 {
        let mut headings = Vec::new();
        let mut total = 0;
        while out.len() < limit
            && let Some((framer, rest)) = records.written_packets()
        {
            let bytes = &rest[..rest.len().min(MAX_PACKET)];
            self.deal(framer, bytes, stream, &mut headings);
            for (page, heading) in self.pages.iter_mut().zip(headings.drain(..)) {
                page.fill(heading.plan, &heading.format.layout, bytes);
            }
            let count = self.join(records, out, limit);
            total += count as u64;
            if count < LINES {
                break;
            }
        }
        total
    }

    /// Gives lines to the packets at the start of `bytes`, up to one that has no plan.
    fn deal<'a>(
        &mut self,
        framer: Framer<'a>,
        bytes: &[u8],
        stream: Stream,
        headings: &mut Vec<Heading<'a>>,
    ) {
        let table = framer.table;
        self.runs.clear();
        if !framer.has_ids() {
            let header = |packet: &[u8]| hashed_header(packet, stream == Stream::Stderr);
            self.deal_by(bytes, HASHED_HEADER, header, |hash| table.by_hash(hash), headings);
        } else if stream == Stream::Stdout {
            let header = |packet: &[u8]| {
                let id = u32_at(packet, 0)?;
                Some((ID_HEADER + table.by_id(id)?.layout.size, id.into()))
            };
            self.deal_by(bytes, ID_HEADER, header, |id| table.by_id(id as u32), headings);
        }
    }

    /// `header` gives the length of a packet and the name of its format.
    #[inline(always)]
    fn deal_by<'a>(
        &mut self,
        bytes: &[u8],
        header_size: usize,
        header: impl Fn(&[u8]) -> Option<(usize, u64)>,
        format: impl Fn(u64) -> Option<&'a Format>,
        headings: &mut Vec<Heading<'a>>,
    ) {
        let header_at = |at: u32| header(bytes.get(at as usize..at as usize + header_size)?);
        let mut at = 0;
        let mut left = LINES;
        while left > 0
            && let Some((_, name)) = header_at(at)
            && let Some(page) = self.page_for(name, &format, headings)
        {
            let lines = self.pages[page].add(headings[page].plan, left, || {
                let (length, _) = header_at(at).filter(|header| header.1 == name)?;
                let start = at;
                at += length as u32;
                Some(start + header_size as u32..at)
            });
            left -= lines.len();
            self.runs.push(Run { page, lines });
        }
    }

    /// `None` if the format is unknown, or its text is not for a line.
    #[inline(always)]
    fn page_for<'a>(
        &mut self,
        name: u64,
        format: impl Fn(u64) -> Option<&'a Format>,
        headings: &mut Vec<Heading<'a>>,
    ) -> Option<usize> {
        if let Some(known) = headings.iter().position(|heading| heading.name == name) {
            return Some(known);
        }
        let format = format(name)?;
        let plan = format.plan.as_ref().filter(|plan| plan.fits_window(ROOM))?;
        let page = headings.len();
        headings.push(Heading { name, format, plan });
        match self.pages.get_mut(page) {
            Some(used) => used.clear(),
            None => self.pages.push(Page::default()),
        }
        Some(page)
    }

    /// Appends the lines, up to one whose record has a problem. Takes their records, and returns their number.
    #[inline(never)]
    fn join(&mut self, records: &mut Records<'_>, out: &mut Vec<u8>, limit: usize) -> usize {
        self.joined.resize(Window::<JOINED_ROOM>::SIZE, 0);
        let mut joined = Window::<JOINED_ROOM>::new(&mut self.joined, 0);
        let mut count = 0;
        let mut taken = 0;
        'runs: for run in &self.runs {
            let mut lines = &self.pages[run.page].lines()[run.lines.clone()];
            loop {
                let (good, rest) = lines.split_at(put_good(&mut joined, lines));
                count += good.len();
                taken = good.last().map_or(taken, Line::end);
                let [spoilt, later @ ..] = rest else { break };
                joined.drain_into(out);
                if out.len() >= limit || !write_record(records, taken..spoilt.end(), out) {
                    break 'runs;
                }
                count += 1;
                taken = spoilt.end();
                lines = later;
            }
        }
        joined.drain_into(out);
        records.skip_packets(count, taken);
        count
    }
}

/// Appends the lines before the first that does not count, and returns their number.
#[inline(always)]
fn put_good(out: &mut impl Out, lines: &[Line]) -> usize {
    for (index, line) in lines.iter().enumerate() {
        match line.text.first_chunk::<LONGEST_MOVE>() {
            Some(start) if line.length <= LONGEST_MOVE && line.counts() => {
                out.put_start(start, line.length)
            }
            _ if line.counts() => out.put(&line.text[..line.length]),
            _ => return index,
        }
    }
    lines.len()
}

/// Appends the text of the packet at `place` among the bytes that are left, or nothing if it has a problem.
#[cold]
fn write_record(records: &mut Records<'_>, place: Range<usize>, out: &mut Vec<u8>) -> bool {
    let start = out.len();
    let record = records.peek(place.start).filter(|record| record.packet.len() == place.len());
    let is_written = record.is_some_and(|record| record.write_text(out).is_ok());
    if !is_written {
        out.truncate(start);
    }
    is_written
}
