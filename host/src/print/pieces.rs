//! Turns what has been printed so far into pieces of output, with packets and messages in the order of their calls.
//!
//! A message knows how much of the buffer was claimed when it came, and so which packets go before it.

use std::collections::HashMap;
use std::sync::Arc;

use hiprun_decoder::internal::{Builder, TableExt};
use hiprun_decoder::{Output, Run, Table};

use super::Printing;
use super::buffer::PrintfBuffer;
use super::live::{Cursor, Stretch};
use super::witness::OfBuffer;
use crate::{Result, lock};

/// After this many turns, messages no longer wait for a packet that is not whole.
const PATIENCE: u32 = 25;

/// The state of a buffer whose packets are streamed.
pub(super) struct Reading {
    cursor: Cursor,
    pub packets: Builder,
    run: Run,
}

impl Reading {
    pub fn new(table: &Arc<Table>, run: Run) -> Self {
        Self { cursor: Cursor::default(), packets: Builder::new(table.clone()), run }
    }
}

impl Printing {
    /// The streamed records that have become whole since the last call.
    pub fn take_pieces(&self) -> Result<Vec<Output>> {
        let Some((buffer, reading)) = self.buffer.as_ref().zip(self.reading.as_ref()) else {
            return Ok(self.take_messages());
        };
        let reading = &mut *lock(reading);
        let stretch = reading.cursor.peek(buffer, &self.table)?;
        let mut pieces = self.interleave(buffer, reading, stretch, false);
        if reading.cursor.stalled_turns > PATIENCE {
            pieces.extend(self.take_messages());
        }
        if buffer.is_watched
            && let Err(error) = reading.cursor.steer(buffer)
        {
            lock(&self.services).failure.get_or_insert(error);
        }
        Ok(pieces)
    }

    /// Whether records come so fast that waves would have to wait if the host paused.
    pub fn is_behind(&self) -> bool {
        self.reading.as_ref().is_some_and(|reading| lock(reading).cursor.is_behind)
    }

    /// All streamed records that are left, once no kernel runs.
    pub(super) fn last_pieces(&self, stopped_early: bool) -> Result<Vec<Output>> {
        let mut pieces = Vec::new();
        if let Some((buffer, reading)) = self.buffer.as_ref().zip(self.reading.as_ref()) {
            let reading = &mut *lock(reading);
            for _lap in 0..=u8::from(reading.cursor.is_a_lap_behind()) {
                let stretch = reading.cursor.rest(buffer)?;
                pieces.extend(self.interleave(buffer, reading, stretch, stopped_early));
            }
        }
        pieces.extend(self.take_messages());
        Ok(pieces)
    }

    fn take_messages(&self) -> Vec<Output> {
        let groups = lock(&self.services).take(u64::MAX);
        groups.into_iter().map(|(_, messages)| messages).collect()
    }

    /// Passes `stretch`, which is at the cursor, and the messages that came before its end.
    fn interleave(
        &self,
        buffer: &PrintfBuffer,
        reading: &mut Reading,
        stretch: Stretch,
        stopped_early: bool,
    ) -> Vec<Output> {
        let Stretch { start, bytes } = stretch;
        let position = reading.cursor.position();
        let length = bytes.len();
        let groups = lock(&self.services).take(position + length as u64);
        let mut pieces = Vec::new();
        let mut add_packets = |pieces: &mut Vec<Output>, from: usize, bytes: Vec<u8>| {
            if !bytes.is_empty() {
                let part = Stretch { start: start + from as u64, bytes };
                self.decode(buffer, part, position - start, stopped_early, &mut reading.packets);
                pieces.push(reading.packets.take(reading.run.clone()));
            }
        };
        let mut done = 0;
        for (claimed, messages) in groups {
            let end = (claimed.saturating_sub(position) as usize).max(done);
            add_packets(&mut pieces, done, bytes[done..end].to_vec());
            pieces.push(messages);
            done = end;
        }
        add_packets(&mut pieces, done, if done == 0 { bytes } else { bytes[done..].to_vec() });
        reading.cursor.pass(buffer, length as u64);
        pieces
    }

    /// Adds packets to `output`, with all that is known about them. `rewound` bytes came in earlier laps.
    pub(super) fn decode(
        &self,
        buffer: &PrintfBuffer,
        stretch: Stretch,
        rewound: u64,
        stopped_early: bool,
        output: &mut Builder,
    ) {
        let Stretch { start, mut bytes } = stretch;
        let infers = !buffer.is_watched && (stopped_early || self.table.needs_write_tracking());
        if infers {
            buffer.infer_writes(start, &mut bytes, stopped_early);
        }
        // A copy, so that waves that print meanwhile need not wait for the lock.
        let sites = lock(&self.sites).lines();
        let mut witness = OfBuffer {
            program: &*self.program,
            sites: &sites,
            page: buffer.ledger.page(start..start + bytes.len() as u64),
            rewound,
            is_tracked: infers || buffer.is_watched,
            has_origins: self.origins,
            stopped_early,
            strings: HashMap::new(),
        };
        output.push_packets(bytes, &mut witness);
    }
}
