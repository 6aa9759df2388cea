//! Gathers packets and messages as the host gets them.

use std::borrow::Cow;
use std::sync::Arc;

use super::output::Output;
use super::witness::Witness;
use crate::format::table::Table;
use crate::limits::MAX_PACKET;
use crate::record::Record;
use crate::record::batch::{Batch, Bytes, InlineFormats};
use crate::run::Run;
use crate::wire::batching::{BATCH_BYTES, Batcher};
use crate::wire::notes::Notes;
use crate::wire::packet::{BUFFER_HEADER, MESSAGE_HEADER, Wire};

/// Makes the [`Output`] of one launch, at once or in pieces.
#[derive(Debug, Default)]
pub struct Builder {
    table: Arc<Table>,
    messages: Vec<Batch<'static>>,
    packets: Vec<Batch<'static>>,
    /// The bytes of all messages so far, those already taken too.
    message_bytes: u64,
    /// The same for packets.
    packet_bytes: usize,
    batcher: Batcher,
    formats: InlineFormats,
}

impl Builder {
    /// A builder with no records yet.
    pub fn new(table: Arc<Table>) -> Self {
        Self { table, ..Self::default() }
    }

    /// Adds the next packets of the printf buffer. A piece must end where a packet does.
    pub fn push_packets(&mut self, packets: Vec<u8>, witness: &mut impl Witness) {
        let piece = Arc::new(packets);
        let mut start = 0;
        while let Some(length @ 1..) = self.batcher.cut(&self.table, &piece[start..], true) {
            let bytes = Bytes::Shared(piece.clone(), start..start + length);
            let offset = (BUFFER_HEADER + self.packet_bytes) as u64;
            let mut batch = Batch::new(&self.table, Wire::Packets, offset, bytes);
            if witness.knows_origins() || witness.stopped_early() || self.may_lack_something() {
                batch.notes = self.notes_on(&batch, witness);
            }
            self.packets.push(batch);
            self.packet_bytes += length;
            start += length;
        }
    }

    /// Whether some packet may point to a string, or have arguments that were stored short.
    fn may_lack_something(&self) -> bool {
        self.batcher.saw_inline() || self.table.needs_witness
    }

    /// `batch` follows the packets so far.
    fn notes_on(&self, batch: &Batch<'_>, witness: &mut impl Witness) -> Notes<'static> {
        let mut notes = Notes::default();
        for record in batch.records().flatten() {
            let offset = self.packet_bytes + record.at;
            notes.take_down(record, offset, witness);
        }
        notes.origins.to_mut().shrink_to_fit();
        notes
    }

    /// Adds a joined hostcall message, which came when `buffer_used` bytes of the printf buffer were claimed.
    pub fn push_message(
        &mut self,
        message: &[u8],
        buffer_used: u32,
        witness: &mut impl Witness,
    ) -> Option<Record<'_>> {
        if self.messages.last().is_none_or(|batch| batch.bytes.len() >= BATCH_BYTES) {
            let empty = Bytes::Own(Cow::default());
            self.messages.push(Batch::new(&self.table, Wire::Messages, self.message_bytes, empty));
        }
        let batch = self.messages.last_mut()?;
        let Bytes::Own(bytes) = &mut batch.bytes else {
            return None;
        };
        let bytes = bytes.to_mut();
        let message = &message[..message.len().min(MAX_PACKET / 8 * 8)];
        let place = bytes.len();
        let length = message.len().next_multiple_of(8);
        bytes.extend((length as u32).to_le_bytes());
        bytes.extend(buffer_used.to_le_bytes());
        bytes.extend_from_slice(message);
        bytes.resize(place + MESSAGE_HEADER + length, 0);
        self.message_bytes += (MESSAGE_HEADER + length) as u64;

        let mut notes = std::mem::take(&mut batch.notes);
        if let Some(record) = batch.record_starting(place, &mut self.formats) {
            notes.take_down(record, 0, witness);
        }
        batch.notes = notes;
        batch.record_starting(place, &mut self.formats)
    }

    /// Whether a buffer that ended with `free` bytes of room was too full to rule out a loss.
    pub fn might_have_overflowed(&self, free: usize) -> bool {
        self.batcher.might_have_overflowed(&self.table, free)
    }

    /// Takes what was added since the last call. Offsets go on counting in the next piece.
    pub fn take(&mut self, run: Run) -> Output {
        let mut batches = std::mem::take(&mut self.messages);
        batches.append(&mut self.packets);
        Output { table: self.table.clone(), run, batches }
    }
}
