//! Where a kernel's records go while it runs: to stdout and stderr, and to the dump.

use std::io;
use std::time::{Duration, Instant};

use hiprun::internal::Waits;
use hiprun::internal::files::{Dump, Spool};
use hiprun::internal::lines::Printer;
use hiprun::{Cancel, Output};
use hiprun_decoder::Stream;

use super::Common;
use crate::{files, lines, signals};

/// Once nothing can be printed, a kernel gets this long to end by itself and earn its exit code.
const GRACE: Duration = Duration::from_millis(300);
/// The same, if a dump still takes the records.
const GRACE_FOR_DUMP: Duration = Duration::from_secs(2);

pub struct Outlet {
    /// The printer, or why it can take no more.
    pub printer: io::Result<Printer>,
    /// Whether the kernel was stopped for that reason.
    pub has_stopped_kernel: bool,
    /// The time that readers have kept us waiting.
    pub waits: Waits,
    dump: Option<(Dump, Spool)>,
    has_printed: bool,
    failed_at: Option<Instant>,
    /// Without one, the kernel must finish, since its buffers are wanted.
    grace: Option<Duration>,
}

impl Outlet {
    pub fn new(args: &Common, wants_buffers: bool) -> Self {
        let waits = Waits::default();
        let sink_waits = waits.clone();
        // Text in the same stream would damage the dump, which holds it anyway.
        let is_stdout_taken = args.dump.as_deref().is_some_and(files::is_stdout);
        let sink = move |stream, text: &[u8]| match stream {
            Stream::Stdout if is_stdout_taken => Ok(()),
            _ => sink_waits.during(|| lines::write(stream, text)),
        };
        let dump = args.dump.as_deref().map(Dump::new).map(|dump| {
            let spool = dump.launch();
            (dump, spool)
        });
        let grace = if dump.is_some() && !is_stdout_taken { GRACE_FOR_DUMP } else { GRACE };
        Self {
            printer: Ok(Printer::new(args.lines.for_printer(), args.jobs.map(Into::into), sink)),
            has_stopped_kernel: false,
            waits,
            dump,
            has_printed: false,
            failed_at: None,
            grace: (!wants_buffers).then_some(grace),
        }
    }

    pub fn take(&mut self, piece: Output) {
        self.has_printed = true;
        if let Some((_, spool)) = &mut self.dump {
            spool.push(&piece);
        }
        if let Ok(printer) = &mut self.printer
            && let Err(error) = printer.push(piece)
        {
            self.printer = Err(error);
        }
    }

    /// Stops a kernel whose output has nowhere to go. One that has fallen silent gets no failed
    /// write to tell of that, so this looks for itself.
    pub fn review(&mut self, cancel: &Cancel) {
        if self.printer.is_ok() && !(self.has_printed && signals::is_stdout_closed()) {
            return;
        }
        let failed_at = self.failed_at.get_or_insert_with(Instant::now);
        if self.grace.is_some_and(|grace| failed_at.elapsed() >= grace) {
            self.has_stopped_kernel = true;
            cancel.cancel();
        }
    }

    /// Writes the dump, if one is wanted. `last` is the report's output.
    pub fn write_dump(&mut self, last: &Output) -> anyhow::Result<()> {
        match self.dump.take() {
            Some((mut dump, spool)) => dump.append(spool, last).map_err(files::error),
            None => Ok(()),
        }
    }
}
