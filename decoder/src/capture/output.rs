//! All that one launch printed, in memory.

use std::io::{self, Write};
use std::sync::Arc;

use crate::error::Problem;
use crate::format::table::Table;
use crate::record::Record;
use crate::record::batch::Batch;
use crate::run::Run;
use crate::wire::batching::BATCH_BYTES;

/// All that one launch printed: its hostcall messages in order of arrival, then the packets of its printf buffer.
/// A launch that streams hands it over in pieces, each of which is an `Output` too.
#[derive(Debug, Default)]
pub struct Output {
    pub(crate) table: Arc<Table>,
    pub(crate) run: Run,
    pub(crate) batches: Vec<Batch<'static>>,
}

/// What only hiprun itself needs of an [`Output`].
pub trait OutputExt {
    /// The records in batches, for rendering on several threads.
    fn batches(&self) -> &[Batch<'static>];

    /// The same, to keep.
    fn into_batches(self) -> Vec<Batch<'static>>;
}

impl OutputExt for Output {
    fn batches(&self) -> &[Batch<'static>] {
        &self.batches
    }

    fn into_batches(self) -> Vec<Batch<'static>> {
        self.batches
    }
}

impl Output {
    /// The launch, and how it ended.
    pub fn run(&self) -> &Run {
        &self.run
    }

    /// The records, and a [`Problem`] in the place of whatever is not one.
    pub fn records(&self) -> impl Iterator<Item = Result<Record<'_>, Problem>> {
        self.batches.iter().flat_map(Batch::records)
    }

    /// The first sign that some text is missing or wrong. [`Run::loss`] tells of packets that never got in.
    pub fn first_problem(&self) -> Option<Problem> {
        self.records().find_map(|record| record.map_or_else(Some, |record| record.problem()))
    }

    /// Writes the text of every record, of both streams, and passes over problems.
    ///
    /// # Errors
    ///
    /// If writing fails.
    pub fn write_to(&self, mut writer: impl Write) -> io::Result<()> {
        let mut text = Vec::new();
        for record in self.records().flatten() {
            record.write_text(&mut text).ok();
            if text.len() >= BATCH_BYTES {
                writer.write_all(&text)?;
                text.clear();
            }
        }
        writer.write_all(&text)?;
        writer.flush()
    }
}
