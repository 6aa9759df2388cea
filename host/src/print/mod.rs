//! The host's side of printf: the buffer, and hostcall.

mod buffer;
mod error;
mod hostcall;
mod messages;
mod services;
mod shadow;
mod witness;
mod writers;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use hiprun_decoder::internal::{Builder, TableExt};
use hiprun_decoder::{Run, Table};
use hiprun_emulator::{WaveWrite, WriteWatch};
use hiprun_object::Object;

pub(crate) use buffer::{GPU_DEFAULT_BYTES, check_size};
use buffer::{HEADER, PrintfBuffer};
pub(crate) use error::HostcallError;
use hostcall::HostcallBuffer;
use messages::Messages;
use services::{Collected, Services};
use writers::{Sites, Writer, Writers};

use crate::backend::Program;
use crate::symbols::Symbolizer;
use crate::{Device, Loss, Output, Result, lock};

/// Defined by objects whose allocator counts what it drops.
pub(crate) const COUNTS_LOSSES: &str = "__hiprun_counts_losses";

/// Collects what the kernels of one report print: a launch, and its init and fini kernels.
pub(crate) struct Printing {
    buffer: Option<PrintfBuffer>,
    hostcall: Option<HostcallBuffer>,
    services: Mutex<Services>,
    /// Who wrote the printf buffer's packets, if origins are wanted.
    writers: Option<Writers>,
    /// Who wrote hostcall's requests, if origins are wanted.
    senders: Option<Writers>,
    sites: Mutex<Sites>,
    has_lines: bool,
    /// The launch, as the batches describe it.
    run: Run,
    table: Arc<Table>,
    object: Arc<Object>,
    program: Arc<dyn Program>,
    device: Device,
}

/// What one kernel needs in order to print.
pub(crate) struct Needs {
    /// Whether it takes a printf buffer.
    pub buffer: bool,
    /// That buffer's size, unless it is the device's default.
    pub buffer_bytes: Option<u64>,
    /// If it takes a hostcall buffer, how many of its waves can be in flight at once.
    pub hostcall_waves: Option<u64>,
    /// Whether to note who prints each record.
    pub origins: bool,
}

/// All that was printed.
pub(crate) struct Printed {
    pub output: Builder,
    pub loss: Option<Loss>,
    pub unfinished_messages: u64,
}

impl Printing {
    pub fn new(
        device: &Device,
        object: &Arc<Object>,
        table: &Arc<Table>,
        program: Arc<dyn Program>,
    ) -> Self {
        let kept = Collected { output: Builder::new(table.clone()), bytes: 0 };
        let services =
            Services { messages: Messages::new(), kept, keeps: true, batch: None, failure: None };
        Self {
            buffer: None,
            hostcall: None,
            services: Mutex::new(services),
            writers: None,
            senders: None,
            sites: Mutex::default(),
            has_lines: false,
            run: Run::default(),
            table: table.clone(),
            object: object.clone(),
            program,
            device: device.clone(),
        }
    }

    /// Sends hostcall records to [`take_batch`](Self::take_batch), and to the report only if `keep`.
    pub fn stream(&mut self, run: Run, keep: bool) {
        let mut services = lock(&self.services);
        services.batch = Some(Collected { output: Builder::new(self.table.clone()), bytes: 0 });
        self.run = run;
        services.keeps = keep;
    }

    /// Makes the buffers that a kernel needs, unless an earlier kernel's will do.
    pub fn prepare(&mut self, needs: &Needs) -> Result<()> {
        if needs.buffer && self.buffer.is_none() {
            self.buffer = Some(PrintfBuffer::new(&self.device, needs.buffer_bytes)?);
        }
        if let Some(waves) = needs.hostcall_waves
            && self.hostcall.as_ref().is_none_or(|buffer| buffer.packets < waves)
        {
            self.hostcall = Some(HostcallBuffer::new(&*self.device.0.backend, waves)?);
        }
        if needs.origins {
            self.writers =
                self.writers.take().or_else(|| Some(Writers::new(self.buffer.as_ref()?.bytes)));
            self.senders = self.hostcall.as_ref().map(|buffer| Writers::new(buffer.bytes));
            self.has_lines = self.object.has_line_tables();
        }
        Ok(())
    }

    pub fn buffer_address(&self) -> u64 {
        self.buffer.as_ref().map_or(0, |buffer| buffer.memory.address())
    }

    pub fn hostcall_address(&self) -> u64 {
        self.hostcall.as_ref().map_or(0, |buffer| buffer.memory.address())
    }

    /// Answers the waves that wait for the host. Returns whether there were any. The emulator's
    /// threads call this too, so an error is kept for [`failure`](Self::failure).
    pub fn serve(&self) -> bool {
        let Some(hostcall) = &self.hostcall else {
            return false;
        };
        let mut services = lock(&self.services);
        services.can_take_more()
            && hostcall.serve(|request| services.answer(self, request)).unwrap_or_else(|error| {
                services.failure = Some(error);
                false
            })
    }

    /// Why hostcall can no longer be served, if so.
    pub fn failure(&self) -> Result<()> {
        lock(&self.services).failure.take().map_or(Ok(()), Err)
    }

    /// The hostcall records since the last call, if streaming and there are any.
    pub fn take_batch(&self) -> Option<Output> {
        let mut services = lock(&self.services);
        let batch = services.batch.as_mut().filter(|batch| batch.bytes > 0)?;
        batch.bytes = 0;
        Some(batch.output.take(self.run.clone()))
    }

    pub fn is_empty(&self) -> Result<bool> {
        Ok(lock(&self.services).kept.bytes == 0
            && self.buffer.as_ref().map_or(Ok(0), PrintfBuffer::used)? == 0)
    }

    /// Reads the buffer. `stopped_early` says that waves may have stopped in the middle of a packet.
    pub fn finish(mut self, stopped_early: bool) -> Result<Printed> {
        let mut output = std::mem::take(&mut lock(&self.services).kept.output);
        let unfinished_messages = lock(&self.services).messages.unfinished();
        let Some(buffer) = self.buffer.take() else {
            return Ok(Printed { output, loss: None, unfinished_messages });
        };
        let mut packets = buffer.packets()?;
        let used = packets.len() as u64;
        let sees_writes = self.device.abilities().sees_writes;
        let infers = !sees_writes && (stopped_early || self.table.needs_write_tracking());
        if infers {
            buffer.infer_writes(&mut packets, stopped_early);
        }
        let sites = lock(&self.sites);
        let mut witness = witness::OfBuffer {
            program: &*self.program,
            sites: &sites,
            writers: self.writers.as_ref(),
            tracked: (infers || sees_writes).then_some(&buffer),
            stopped_early,
            strings: HashMap::new(),
        };
        output.push_packets(packets, &mut witness);

        let loss = if self.object.symbols().iter().any(|symbol| symbol.name == COUNTS_LOSSES) {
            buffer.counted_loss(used)?
        } else {
            let suspected = Loss { buffer: buffer.bytes, records: None, needed: None };
            output.might_have_overflowed(buffer.free(used) as usize).then_some(suspected)
        };
        if !stopped_early {
            buffer.recycle(&self.device, used)?;
        }
        Ok(Printed { output, loss, unfinished_messages })
    }

    fn site(&self, write: &WaveWrite<'_>) -> u32 {
        if !self.has_lines {
            return Sites::UNKNOWN;
        }
        lock(&self.sites).number(write, Symbolizer::new(&self.object, self.program.base()))
    }

    fn wrote_packets(&self, buffer: &PrintfBuffer, write: &WaveWrite<'_>) {
        let mut site = None;
        for (thread, offset) in
            offsets(write, buffer.memory.address() + HEADER, buffer.bytes - HEADER)
        {
            buffer.note_write(offset, write.bytes);
            if let Some(writers) = &self.writers {
                writers.set(
                    offset,
                    Writer::new(write.block, thread, *site.get_or_insert_with(|| self.site(write))),
                );
            }
        }
    }

    fn wrote_requests(&self, hostcall: &HostcallBuffer, write: &WaveWrite<'_>) {
        let mut site = None;
        for (thread, offset) in offsets(write, hostcall.memory.address(), hostcall.bytes) {
            // Serving here, on the wave's own thread, spares it the wait for another thread's turn.
            if HostcallBuffer::is_doorbell(offset) {
                self.serve();
            } else if let Some(senders) =
                self.senders.as_ref().filter(|_| hostcall.is_request(offset))
            {
                senders.set(
                    offset,
                    Writer::new(write.block, thread, *site.get_or_insert_with(|| self.site(write))),
                );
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
        if let Some(buffer) = &self.buffer {
            self.wrote_packets(buffer, write);
        }
        if let Some(hostcall) = &self.hostcall {
            self.wrote_requests(hostcall, write);
        }
    }
}
