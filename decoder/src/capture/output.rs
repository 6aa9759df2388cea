//! All that one launch printed, in memory.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use crate::capture::witness::Witness;
use crate::error::Problem;
use crate::format::table::Table;
use crate::limits::MAX_PACKET;
use crate::record::Record;
use crate::record::batch::{Batch, Bytes, InlineFormats};
use crate::run::Run;
use crate::wire::batching::{BATCH_BYTES, Cutter};
use crate::wire::notes::Notes;
use crate::wire::packet::{BUFFER_HEADER, Wire};

/// All that one launch printed: its hostcall messages in order of arrival, then the packets of its printf buffer.
#[derive(Debug, Default)]
pub struct Output {
    table: Arc<Table>,
    run: Run,
    messages: Vec<Batch<'static>>,
    packets: Vec<Batch<'static>>,
    cutter: Cutter,
    formats: InlineFormats,
}

impl Output {
    /// An output with no records yet.
    #[doc(hidden)]
    pub fn new(table: Arc<Table>) -> Self {
        Self { table, ..Self::default() }
    }

    /// The formats.
    #[doc(hidden)]
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The launch, and how it ended.
    pub fn run(&self) -> &Run {
        &self.run
    }

    /// The launch, to describe it before a dump is written.
    #[doc(hidden)]
    pub fn run_mut(&mut self) -> &mut Run {
        &mut self.run
    }

    /// Takes the packets of the printf buffer: the used bytes after its header.
    #[doc(hidden)]
    pub fn set_buffer(
        &mut self,
        packets: impl AsRef<[u8]> + Send + Sync + 'static,
        witness: &mut impl Witness,
    ) {
        let buffer: Arc<dyn AsRef<[u8]> + Send + Sync> = Arc::new(packets);
        let bytes = (*buffer).as_ref();
        self.packets.clear();
        let mut start = 0;
        while let Some(length @ 1..) = self.cutter.cut(&self.table, &bytes[start..], true) {
            let shared = Bytes::Shared(buffer.clone(), start..start + length);
            let mut batch =
                Batch::new(&self.table, Wire::Packets, (BUFFER_HEADER + start) as u64, shared);
            let mut notes = Notes::default();
            for record in batch.records().flatten() {
                let offset = start + record.at;
                notes.take_down(record, offset, witness);
            }
            notes.origins.to_mut().shrink_to_fit();
            batch.notes = notes;
            self.packets.push(batch);
            start += length;
        }
    }

    /// Whether a buffer that ended with `free` bytes of room was too full to rule out a loss.
    #[doc(hidden)]
    pub fn might_have_overflowed(&self, free: usize) -> bool {
        self.cutter.might_have_overflowed(&self.table, free)
    }

    /// Adds a joined hostcall message, which came when `buffer_used` bytes of the printf buffer were claimed.
    #[doc(hidden)]
    pub fn push_message(
        &mut self,
        message: &[u8],
        buffer_used: u32,
        witness: &mut impl Witness,
    ) -> Option<Record<'_>> {
        if self.messages.last().is_none_or(|batch| batch.bytes.len() >= BATCH_BYTES) {
            let offset =
                self.messages.last().map_or(0, |batch| batch.offset + batch.bytes.len() as u64);
            self.messages.push(Batch::new(
                &self.table,
                Wire::Messages,
                offset,
                Bytes::Own(Cow::default()),
            ));
        }
        let batch = self.messages.last_mut()?;
        let Bytes::Own(bytes) = &mut batch.bytes else {
            return None;
        };
        let (bytes, message) = (bytes.to_mut(), &message[..message.len().min(MAX_PACKET / 8 * 8)]);
        let (place, length) = (bytes.len() as u32, message.len().next_multiple_of(8));
        bytes.extend((length as u32).to_le_bytes().iter().chain(&buffer_used.to_le_bytes()));
        bytes.extend_from_slice(message);
        bytes.resize(bytes.len().next_multiple_of(8), 0);
        let mut notes = std::mem::take(&mut batch.notes);
        if let Some(record) = batch.record_at(place, &mut self.formats) {
            notes.take_down(record, 0, witness);
        }
        batch.notes = notes;
        batch.record_at(place, &mut self.formats)
    }

    /// Drops the hostcall messages so far, for a caller that has shown them and needs them no more.
    #[doc(hidden)]
    pub fn forget_messages(&mut self) {
        self.messages.clear();
    }

    /// The records in batches, for rendering on several threads.
    #[doc(hidden)]
    pub fn batches(&self) -> impl Iterator<Item = &Batch<'static>> {
        self.messages.iter().chain(&self.packets)
    }

    /// The records, and a [`Problem`] in the place of whatever is not one.
    pub fn records(&self) -> impl Iterator<Item = Result<Record<'_>, Problem>> {
        self.batches().flat_map(Batch::records)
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
