//! `--sort`: orders an index of the records, and leaves their packets where they are.

use std::borrow::Borrow;

use hiprun_decoder::internal::{BatchExt, InlineFormats, RecordExt};
use hiprun_decoder::{Batch, Problem, Record};

use super::Style;
use super::pipeline::Job;
use super::tally::Tally;

const RECORDS_PER_JOB: usize = 4096;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    block: u64,
    thread: u32,
    call: u64,
    batch: u32,
    place: u32,
}

pub struct Sorted<'a> {
    batches: Vec<&'a Batch<'a>>,
    entries: Vec<Entry>,
}

impl<'a> Sorted<'a> {
    /// What will not be printed is counted in `tally` now. A record whose origin was damaged comes last.
    pub fn new<'b: 'a>(
        batches: &'a [impl Borrow<Batch<'b>>],
        style: Style<'_>,
        tally: &mut Tally,
    ) -> Self {
        let batches: Vec<&Batch<'_>> = batches
            .iter()
            .map(|batch| -> &Batch<'b> { batch.borrow() })
            .map(|batch| batch as _)
            .collect();
        let mut entries = Vec::new();
        for (batch, records) in (0..).zip(&batches) {
            for record in Batch::records(records) {
                match record {
                    Ok(record) if style.options.selects(&record) => {
                        let (block, thread) =
                            super::label::speaker(&record).unwrap_or((u64::MAX, 0));
                        entries.push(Entry {
                            block,
                            thread,
                            call: record.call_order(),
                            batch,
                            place: record.place(),
                        });
                    }
                    hidden => drop(style.admit(&hidden, tally)),
                }
            }
        }
        entries.sort_unstable();
        Self { batches, entries }
    }

    pub fn jobs(&self) -> impl Iterator<Item = impl Job> {
        self.entries.chunks(RECORDS_PER_JOB).map(|entries| Part { batches: &self.batches, entries })
    }
}

struct Part<'a> {
    batches: &'a [&'a Batch<'a>],
    entries: &'a [Entry],
}

impl Job for Part<'_> {
    fn records(&self) -> impl Iterator<Item = Result<Record<'_>, Problem>> {
        let mut formats = InlineFormats::default();
        self.entries.iter().filter_map(move |entry| {
            self.batches[entry.batch as usize].record_at(entry.place, &mut formats).map(Ok)
        })
    }
}
