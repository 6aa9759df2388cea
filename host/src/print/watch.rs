//! What the emulator's threads do when a wave writes to the printf buffer or to hostcall's.

use std::ops::Range;

use hiprun_emulator::{WaveWrite, WriteWatch};

use super::Printing;
use super::buffer::{HEADER, PrintfBuffer};
use super::hostcall::HostcallBuffer;
use super::unfinished::WaveId;
use super::writers::{Sites, Writer};
use crate::lock;
use crate::symbols::Symbolizer;

impl Printing {
    fn site(&self, write: &WaveWrite<'_>) -> u32 {
        if !self.has_lines {
            return Sites::UNKNOWN;
        }
        lock(&self.sites).number(write, Symbolizer::new(&self.object, self.program.base()))
    }

    fn wave(&self, block: u64, thread: u32) -> WaveId {
        (block, thread / self.wave_size)
    }

    fn wrote_to_buffer(&self, buffer: &PrintfBuffer, write: &WaveWrite<'_>, wave: WaveId) {
        let base = buffer.memory.address();
        let size = u64::from(write.bytes);
        let lanes = || offsets(write, base + HEADER, buffer.bytes - HEADER);
        let mut mask = 0;
        let mut lowest = u64::MAX;
        let mut highest = 0;
        for (thread, offset) in lanes() {
            mask |= 1 << (thread % 64);
            lowest = lowest.min(offset);
            highest = highest.max(offset);
        }
        if mask == 0 {
            // A claim, or a call of the host.
            let callers = write.lanes.iter().fold(0, |mask, (thread, _)| mask | 1 << (thread % 64));
            buffer.unfinished.leave(wave, callers);
            if write.lanes[0].1 == base {
                buffer.gate.pass(|| buffer.used().unwrap_or(0));
            }
            return;
        }
        let span = lowest..highest + size;
        if self.reading.is_some() {
            buffer.unfinished.enter(wave, mask, span.clone());
        }
        let mut pen = buffer.ledger.pen();
        if self.origins {
            let site = self.site(write);
            let writer = |thread| Some(Writer::new(write.block, thread, site));
            pen.note_all(span, size, lanes().map(|(thread, offset)| (offset, writer(thread))));
        } else {
            pen.note_all(span, size, lanes().map(|(_, offset)| (offset, None)));
        }
    }

    fn wrote_requests(&self, hostcall: &HostcallBuffer, write: &WaveWrite<'_>) {
        let mut site = None;
        for (thread, offset) in offsets(write, hostcall.memory.address(), hostcall.bytes) {
            // Serving here, on the wave's own thread, spares it the wait for another thread's turn.
            if hostcall.is_signal(offset) {
                self.serve();
            } else if let Some(sender) =
                hostcall.slot(offset).and_then(|slot| self.senders.get(slot))
            {
                let site = *site.get_or_insert_with(|| self.site(write));
                Writer::new(write.block, thread, site).store(sender);
            }
        }
    }
}

/// The threads whose writes lie in the `bytes` from `start`, and their offsets there.
fn offsets<'a>(
    write: &'a WaveWrite<'_>,
    start: u64,
    bytes: u64,
) -> impl Iterator<Item = (u32, u64)> + 'a {
    let limit = (bytes + 1).saturating_sub(write.bytes.into());
    write
        .lanes
        .iter()
        .map(move |&(thread, address)| (thread, address.wrapping_sub(start)))
        .filter(move |lane| lane.1 < limit)
}

impl WriteWatch for Printing {
    fn ranges(&self) -> Vec<Range<u64>> {
        let buffer = self.buffer.iter().map(|buffer| (buffer.memory.address(), buffer.bytes));
        let hostcall = self.hostcall.iter().map(|buffer| (buffer.memory.address(), buffer.bytes));
        buffer.chain(hostcall).map(|(start, bytes)| start..start + bytes).collect()
    }

    fn wrote(&self, write: &WaveWrite<'_>) {
        if let Some((buffer, &(thread, _))) = self.buffer.as_ref().zip(write.lanes.first()) {
            self.wrote_to_buffer(buffer, write, self.wave(write.block, thread));
        }
        if let Some(hostcall) = &self.hostcall {
            self.wrote_requests(hostcall, write);
        }
    }

    fn turn_ended(&self, block: u64, thread: u32, has_stopped: bool) {
        match &self.buffer {
            Some(buffer) if has_stopped => {
                buffer.unfinished.leave(self.wave(block, thread), u64::MAX)
            }
            Some(buffer) => buffer.unfinished.end_turn(self.wave(block, thread)),
            None => {}
        }
    }
}
