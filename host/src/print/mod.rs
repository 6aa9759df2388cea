//! The host's side of printf: the buffer, and hostcall.

mod buffer;
mod error;
mod gate;
mod hostcall;
mod ledger;
mod live;
mod messages;
mod pieces;
mod services;
mod unfinished;
mod watch;
mod witness;
mod writers;

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex};

use hiprun_decoder::internal::Builder;
use hiprun_decoder::{Run, Table};
use hiprun_object::Object;

use buffer::PrintfBuffer;
pub(crate) use buffer::{GPU_DEFAULT_BYTES, check_size};
pub(crate) use error::HostcallError;
use hostcall::HostcallBuffer;
use pieces::Reading;
use services::Services;
use writers::Sites;

use crate::backend::Program;
use crate::{Device, Loss, Output, Result, lock};

/// Defined by objects whose allocator counts what it drops.
pub(crate) const COUNTS_LOSSES: &str = "__hiprun_counts_losses";

/// Collects what the kernels of one report print: a launch, and its init and fini kernels.
pub(crate) struct Printing {
    buffer: Option<PrintfBuffer>,
    hostcall: Option<HostcallBuffer>,
    services: Mutex<Services>,
    /// How far the buffer has been read, if its packets are streamed.
    reading: Option<Mutex<Reading>>,
    /// Whether to note who prints each record.
    origins: bool,
    /// Who wrote each of hostcall's requests, if origins are wanted.
    senders: Box<[AtomicU64]>,
    wave_size: u32,
    sites: Mutex<Sites>,
    has_lines: bool,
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
    pub wave_size: u32,
}

/// Which records are handed over while the kernel runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Streams {
    Messages,
    All,
}

/// What was printed and not yet taken.
pub(crate) struct Printed {
    /// The last of the streamed records.
    pub pieces: Vec<Output>,
    /// The records that are not streamed.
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
        Self {
            buffer: None,
            hostcall: None,
            services: Mutex::new(Services::new(table)),
            reading: None,
            origins: false,
            senders: Box::default(),
            wave_size: 64,
            sites: Mutex::default(),
            has_lines: false,
            table: table.clone(),
            object: object.clone(),
            program,
            device: device.clone(),
        }
    }

    /// Sends records to [`take_pieces`](Self::take_pieces), as those of `run`, and not to the report.
    pub fn stream(&mut self, run: Run, streams: Streams) {
        self.reading =
            (streams == Streams::All).then(|| Mutex::new(Reading::new(&self.table, run.clone())));
        lock(&self.services).streamed = Some(run);
    }

    /// Makes the buffers that a kernel needs, unless an earlier kernel's will do.
    pub fn prepare(&mut self, needs: &Needs) -> Result<()> {
        if needs.buffer && self.buffer.is_none() {
            self.buffer = Some(PrintfBuffer::new(&self.device, needs.buffer_bytes)?);
        }
        if let Some(waves) = needs.hostcall_waves
            && self.hostcall.as_ref().is_none_or(|buffer| buffer.packets < waves)
        {
            self.hostcall =
                Some(HostcallBuffer::new(&*self.device.0.backend, &self.object, waves)?);
        }
        self.wave_size = needs.wave_size;
        self.origins = needs.origins;
        if needs.origins {
            let slots = self.hostcall.as_ref().map_or(0, HostcallBuffer::slots);
            self.senders = bytemuck::zeroed_slice_box(slots);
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
        self.serve_if(Services::can_take_more)
    }

    /// Answers the waves of a kernel that has stopped, however much is waiting to be taken.
    pub fn serve_last(&self) {
        self.serve_if(|services| services.failure.is_none());
    }

    fn serve_if(&self, is_ready: impl FnOnce(&Services) -> bool) -> bool {
        let Some(hostcall) = &self.hostcall else {
            return false;
        };
        let mut services = lock(&self.services);
        is_ready(&services)
            && hostcall.serve(|request| services.answer(self, request)).unwrap_or_else(|error| {
                services.failure = Some(error);
                false
            })
    }

    /// Why hostcall can no longer be served, if so.
    pub fn failure(&self) -> Result<()> {
        lock(&self.services).failure.take().map_or(Ok(()), Err)
    }

    /// Lets go of the waves that wait for their packets to be read, since nobody will for now.
    pub fn release_waves(&self) {
        if let Some(buffer) = &self.buffer {
            buffer.gate.open();
        }
    }

    pub fn is_empty(&self) -> Result<bool> {
        Ok(lock(&self.services).bytes == 0
            && self.buffer.as_ref().map_or(Ok(0), PrintfBuffer::used)? == 0)
    }

    /// Reads what is left. `stopped_early` says that waves may have stopped in the middle of a packet.
    pub fn finish(mut self, stopped_early: bool) -> Result<Printed> {
        let pieces = self.last_pieces(stopped_early)?;
        let mut output = std::mem::take(&mut lock(&self.services).output);
        let unfinished_messages = lock(&self.services).messages.unfinished();
        let Some(buffer) = self.buffer.take() else {
            return Ok(Printed { pieces, output, loss: None, unfinished_messages });
        };
        let used = buffer.used()?;
        let free = buffer.free(used) as usize;
        let might_have_overflowed = match &self.reading {
            Some(reading) => lock(reading).packets.might_have_overflowed(free),
            None => {
                let all = live::Stretch { start: 0, bytes: buffer.read(0..used)? };
                self.decode(&buffer, all, 0, stopped_early, &mut output);
                output.might_have_overflowed(free)
            }
        };
        let loss = if self.object.symbols().iter().any(|symbol| symbol.name == COUNTS_LOSSES) {
            buffer.counted_loss(used)?
        } else {
            might_have_overflowed.then_some(Loss {
                buffer: buffer.bytes,
                records: None,
                needed: None,
            })
        };
        if !stopped_early {
            buffer.recycle(&self.device, used)?;
        }
        Ok(Printed { pieces, output, loss, unfinished_messages })
    }
}
