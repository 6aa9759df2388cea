//! Reading what a kernel prints on a GPU, when a program launches it and hiprun only lends the buffer.

use std::sync::Arc;
use std::time::Instant;

use hiprun_decoder::{Run, Table};
use hiprun_object::Object;

use crate::backend::hip::hosted::HostedProgram;
use crate::print::{Needs, Printing, Streams};
use crate::{Device, End, Output, Report, Result, StackUse};

/// An object that prints, as the program has loaded it.
pub struct Speaker {
    program: Arc<HostedProgram>,
    table: Arc<Table>,
}

impl Speaker {
    /// `object` is not edited. `base` is where its address 0 lies, if that is known.
    pub fn new(object: Arc<Object>, base: Option<u64>) -> Self {
        let table = Arc::new(Table::parse(object.printf_entries()));
        Self { program: Arc::new(HostedProgram { object, base }), table }
    }
}

/// A printf buffer for one launch at a time. It keeps its address for as long as they end well.
pub struct Listener {
    /// It is used for nothing else, so its spare buffer is always the same one.
    device: Device,
    bytes: Option<u64>,
    address: u64,
}

impl Listener {
    /// Allocates on GPU `index`. Nothing later calls HIP for the buffer.
    ///
    /// # Safety
    /// As for [`Device::hip`].
    pub unsafe fn new(index: usize, bytes: Option<u64>, speaker: &Speaker) -> Result<Self> {
        // SAFETY: the caller makes the same promise.
        let mut listener = Self { device: unsafe { Device::hip(index) }?, bytes, address: 0 };
        let first = listener.listen(speaker, Run::default())?;
        listener.address = first.printing.buffer_address();
        first.printing.finish(false)?;
        Ok(listener)
    }

    /// What the kernel must be given.
    pub fn address(&self) -> u64 {
        self.address
    }

    /// Empties the buffer for the launch that `run` describes.
    pub fn listen(&mut self, speaker: &Speaker, run: Run) -> Result<Listening> {
        if let Some(bytes) = self.bytes {
            crate::print::check_size(bytes)?;
        }
        let program = &speaker.program;
        let mut printing =
            Printing::new(&self.device, &program.object, &speaker.table, program.clone());
        printing.stream(run.clone(), Streams::All);
        printing.prepare(&Needs {
            buffer: true,
            buffer_bytes: self.bytes,
            hostcall_waves: None,
            origins: false,
            // It serves only to tell who wrote what, which a GPU does not show.
            wave_size: 64,
        })?;
        Ok(Listening { printing, run, began: Instant::now() })
    }
}

/// The buffer while its kernel may run.
pub struct Listening {
    printing: Printing,
    run: Run,
    began: Instant,
}

impl Listening {
    /// The records that have become whole since the last call.
    pub fn take(&self) -> Result<Vec<Output>> {
        self.printing.take_pieces()
    }

    /// The records that are left, and the report.
    pub fn finish(self, end: End) -> Result<(Vec<Output>, Report)> {
        let mut printed = self.printing.finish(end != End::Finished)?;
        let pieces = std::mem::take(&mut printed.pieces);
        let stack = StackUse { dynamic: false, fixed: 0, limit: 0, peak: None };
        Ok((pieces, Report::new(printed, self.run, end, stack, None, self.began.elapsed())))
    }
}
