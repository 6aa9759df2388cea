//! Reads a printf buffer as it lay in memory: header, packets, and any slack after them.

use std::io;
use std::sync::Arc;

use crate::error::{Problem, ProblemKind};
use crate::format::table::Table;
use crate::record::batch::{Batch, Bytes};
use crate::wire::batching::{BATCH_BYTES, Batcher};
use crate::wire::input::Input;
use crate::wire::packet::{BUFFER_HEADER, Wire, u32_at};

#[derive(Default)]
pub(crate) struct RawBuffer {
    /// The bytes of packets that are still to come.
    remaining: usize,
    /// The room that the buffer had left, if its header tells.
    free: Option<usize>,
    batcher: Batcher,
    problems: Vec<Problem>,
}

impl RawBuffer {
    pub fn open(input: &mut Input<'_>) -> io::Result<Self> {
        let header = input.take(BUFFER_HEADER)?;
        let mut buffer = Self::default();
        let Some((used, size)) = u32_at(&header, 0).zip(u32_at(&header, 4)) else {
            buffer
                .problems
                .push(Problem { offset: input.position(), kind: ProblemKind::InputCutShort });
            return Ok(buffer);
        };
        buffer.remaining = used as usize;
        // The allocator counts the header against `size`, although the host has already taken it off.
        buffer.free =
            size.checked_sub(used).map(|free| (free as usize).saturating_sub(BUFFER_HEADER));
        if buffer.free.is_none() {
            buffer
                .problems
                .push(Problem { offset: 0, kind: ProblemKind::BufferHeader { used, size } });
        }
        Ok(buffer)
    }

    pub fn next<'a>(
        &mut self,
        input: &mut Input<'a>,
        table: &Arc<Table>,
    ) -> io::Result<Option<Batch<'a>>> {
        if self.remaining == 0 && self.problems.is_empty() {
            return Ok(None);
        }
        let offset = input.position();
        let mut window = 2 * BATCH_BYTES;
        let length = loop {
            let bytes = input.peek(window.min(self.remaining))?;
            match self.batcher.cut(table, bytes, bytes.len() < window) {
                Some(length) => break length,
                None => window = window.saturating_mul(2),
            }
        };
        if length == 0 && self.remaining > 0 {
            self.problems.push(Problem { offset, kind: ProblemKind::InputCutShort });
            self.remaining = 0;
        }
        self.remaining -= length;
        let mut batch = Batch::new(table, Wire::Packets, offset, Bytes::Own(input.take(length)?));
        batch.was_witnessed = false;
        batch.problems = std::mem::take(&mut self.problems);
        Ok(Some(batch))
    }

    pub fn might_have_overflowed(&self, table: &Table) -> bool {
        self.free.is_some_and(|free| self.batcher.might_have_overflowed(table, free))
    }
}
