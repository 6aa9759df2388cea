//! The fastest path: the text of many packets in one loop, with no [`Record`](crate::Record) made for any.
//!
//! It takes a hashed packet whose format has a plan, and whose arguments end exactly where the packet does. Nothing
//! about such a packet is in doubt, so it gives what the record would. It stops before any other packet.

use super::out::Window;
use crate::format::plan::TextPlan;
use crate::format::{Format, Layout};

use crate::record::batch::Records;
use crate::run::Stream;
use crate::wire::packet::{HASHED_HEADER, hashed_header};
use crate::wire::short_forms;

/// Small enough to stay in the nearest cache. It is emptied when half full, and a longer line is left to its record.
const ROOM: usize = 8 << 10;

/// Writes the text of ordinary records.
pub struct RunWriter {
    bytes: Vec<u8>,
}

impl Default for RunWriter {
    fn default() -> Self {
        Self { bytes: vec![0; Window::<ROOM>::SIZE] }
    }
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
        let mut total = 0;
        while out.len() < limit {
            let (count, length) = self.fill(records, stream);
            out.extend_from_slice(&self.bytes[..length]);
            total += count as u64;
            if length < ROOM / 2 {
                break;
            }
        }
        total
    }

    /// Returns the number of records, and the length of their text.
    fn fill(&mut self, records: &mut Records<'_>, stream: Stream) -> (usize, usize) {
        let Some((table, all)) = records.whole_hashed_packets() else { return (0, 0) };
        let mut window = Window::<ROOM>::new(&mut self.bytes);
        let mut rest = all;
        let mut count = 0;
        let mut kept = 0;
        let mut last: Option<Shortcuts<'_>> = None;
        while kept < ROOM / 2
            && let Some((length, hash)) = hashed_header(rest, stream == Stream::Stderr)
        {
            if last.is_none_or(|last| last.hash != hash) {
                last = table.by_hash(hash).and_then(|format| Shortcuts::new(hash, format));
            }
            let Some(Shortcuts { plan, doubtful, .. }) = last else { break };
            // The steps get all that follows, so that a text is measured in one piece.
            let Some(after) = plan.write_steps(&rest[HASHED_HEADER..], &mut window) else { break };
            if rest.len() - after.len() != length || window.has_overflowed() {
                break;
            }
            if doubtful.is_some_and(|layout| may_have_nulls(layout, &rest[HASHED_HEADER..length])) {
                break;
            }
            rest = after;
            count += 1;
            kept = window.length;
        }
        records.skip_packets(count, all.len() - rest.len());
        (count, kept)
    }
}

/// What is known of the format that the last packet had.
#[derive(Clone, Copy)]
struct Shortcuts<'a> {
    hash: u64,
    plan: &'a TextPlan,
    /// Set if a null string could leave the packet's length as it is, by making a text of a number.
    doubtful: Option<&'a Layout>,
}

impl<'a> Shortcuts<'a> {
    fn new(hash: u64, format: &'a Format) -> Option<Self> {
        let plan = format.plan.as_ref().filter(|plan| plan.only_appends)?;
        let layout = &format.layout;
        let is_doubtful = layout.texts > 1 && layout.texts < layout.slots.len();
        Some(Self { hash, plan, doubtful: is_doubtful.then_some(layout) })
    }
}

#[inline(never)]
fn may_have_nulls(layout: &Layout, arguments: &[u8]) -> bool {
    let (reading, _) = short_forms::with_texts(layout, arguments);
    reading.short != 0 || reading.ambiguous
}
