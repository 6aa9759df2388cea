//! `--sort`: orders an index of the records, and leaves their packets where they are.

use std::collections::TryReserveError;
use std::io;

use hiprun_decoder::internal::{BatchExt, InlineFormats, RecordExt};
use hiprun_decoder::{Batch, Problem, Record};

use super::pipeline::Job;
use super::room::{self, Room};
use super::tally::Tally;
use super::{Options, Style, label};
use crate::words::count;

const RECORDS_PER_JOB: usize = 4096;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    block: u64,
    thread: u32,
    call: u64,
    batch: u32,
    place: u32,
}

#[derive(Default)]
pub struct Sorted<'a> {
    batches: Vec<Batch<'a>>,
    entries: Vec<Entry>,
    room: Room,
}

impl<'a> Sorted<'a> {
    /// What will not be printed is counted in `tally` now. After an error, nothing is held.
    pub fn extend(
        &mut self,
        batches: impl IntoIterator<Item = Batch<'a>>,
        options: &Options,
        tally: &mut Tally,
    ) -> io::Result<()> {
        let style = Style { options, input: None, by_format: false };
        batches.into_iter().try_for_each(|batch| self.add(batch, style, tally)).map_err(|_| {
            let records = std::mem::take(self).entries.len();
            room::exhausted("--sort", &count(records as u64, "record"))
        })
    }

    fn add(
        &mut self,
        batch: Batch<'a>,
        style: Style<'_>,
        tally: &mut Tally,
    ) -> Result<(), TryReserveError> {
        let before = self.entries.len();
        for record in batch.records() {
            match record {
                Ok(record) if style.options.selects(&record) => {
                    // A record whose origin was damaged comes last.
                    let (block, thread) = label::speaker(&record).unwrap_or((u64::MAX, 0));
                    if self.entries.len() == self.entries.capacity() {
                        let more = (self.entries.len() / 8).max(RECORDS_PER_JOB);
                        self.room.take(more * size_of::<Entry>())?;
                        self.entries.try_reserve_exact(more)?;
                    }
                    self.entries.push(Entry {
                        block,
                        thread,
                        call: record.call_order(),
                        batch: self.batches.len() as u32,
                        place: record.place(),
                    });
                }
                hidden => drop(style.admit(&hidden, tally)),
            }
        }
        if self.entries.len() > before {
            self.room.take(batch.footprint())?;
            self.batches.try_reserve(1)?;
            self.batches.push(batch);
        }
        Ok(())
    }

    /// The records in order.
    pub fn jobs(&mut self) -> impl Iterator<Item = impl Job> + Send {
        self.entries.sort_unstable();
        let batches = &self.batches[..];
        self.entries.chunks(RECORDS_PER_JOB).map(move |entries| Part { batches, entries })
    }
}

struct Part<'s, 'a> {
    batches: &'s [Batch<'a>],
    entries: &'s [Entry],
}

impl Job for Part<'_, '_> {
    fn records(&self) -> impl Iterator<Item = Result<Record<'_>, Problem>> {
        let mut formats = InlineFormats::default();
        self.entries.iter().filter_map(move |entry| {
            self.batches[entry.batch as usize].record_at(entry.place, &mut formats).map(Ok)
        })
    }
}
