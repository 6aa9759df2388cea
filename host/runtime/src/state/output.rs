//! What kernels print, on its way to the program's stdout and stderr.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::sync::Mutex;

use hiprun::decoder::{Run, Stream};
use hiprun::internal::lines::{Printer, Remark, Tally, more_room};
use hiprun::internal::words::count;
use hiprun::internal::{LaunchExt, Waits};
use hiprun::{End, Launch, Output, Report};

use super::console::{Console, Hold};
use super::files::Recording;
use super::{Failure, Result, lock, process, report, stats};
use crate::abi::*;

/// All launches share it, so that a line which one leaves unfinished is known to the next. There
/// is none once it has failed.
static PRINTER: Mutex<Option<Printer>> = Mutex::new(None);

pub fn open() -> Result {
    let session = process::session();
    let options =
        session.line_options().map_err(|why| Failure::ours(hipErrorNotInitialized, why))?;
    let sink = |stream, text: &[u8]| match stream {
        Stream::Stdout => Console::Out.write_all(text),
        Stream::Stderr => Console::Error.write_all(text),
    };
    *lock(&PRINTER) = Some(Printer::new(options, NonZeroUsize::new(process::threads()), sink));
    Ok(())
}

/// Ends a labelled line that is unfinished. After a crash, a kernel may still hold the printer.
pub fn close() {
    if let Ok(mut printer) = PRINTER.try_lock()
        && let Some(printer) = printer.as_mut()
    {
        drop(printer.end_input(&Run::default()));
    }
}

/// Runs a launch, printing its records as they come, and then says if any were lost or damaged.
pub fn run(launch: Launch<'_>, hold: Hold) -> Result<Report> {
    let session = process::session();
    // The report and the dump always say who printed what.
    let wants_origins = session.ids
        || !session.only.is_empty()
        || session.report.is_some()
        || session.dump.is_some();
    let mut outlet = Outlet::default();
    let launch = launch.origins(wants_origins).print_with(&Waits::default(), |piece| {
        hold.wait();
        outlet.take(piece);
    });
    match launch.run() {
        Ok(outcome) => {
            outlet.finish(&outcome);
            Ok(outcome)
        }
        Err(error) => {
            outlet.recording.finish(&Output::default(), true);
            Err(Failure::ours(hipErrorNotSupported, error))
        }
    }
}

/// Where the records of one launch go.
#[derive(Default)]
pub struct Outlet {
    recording: Recording,
    tally: Tally,
}

impl Outlet {
    pub fn take(&mut self, piece: Output) {
        self.recording.push(&piece);
        self.tally.merge(print(piece));
    }

    pub fn finish(self, outcome: &Report) {
        let has_ended_well = *outcome.end() == End::Finished && outcome.loss().is_none();
        self.recording.finish(outcome.output(), has_ended_well);
        warn_of_doubts(outcome, &self.tally);
        stats::add(outcome, self.tally);
    }
}

fn print(piece: Output) -> Tally {
    let mut guard = lock(&PRINTER);
    let Some(printer) = guard.as_mut() else { return Tally::default() };
    let printed = printer.push(piece);
    let tally = printer.take_tally();
    if let Err(error) = printed {
        *guard = None;
        // A program that ignores SIGPIPE decides for itself what a closed pipe means.
        if error.kind() != io::ErrorKind::BrokenPipe {
            report::error(format!("cannot print what kernels print: {error}"));
        }
    }
    tally
}

fn warn_of_doubts(outcome: &Report, tally: &Tally) {
    let run = outcome.output().run();
    let subject = || format!("the output of `{}`", hiprun_object::demangle(&run.kernel));
    if let Some(loss) = outcome.loss() {
        report::suspect(format_args!("{}: {loss}\n{}", subject(), more_room(loss)));
    }
    if run.unfinished > 0 {
        let records = count(run.unfinished, "half-written record");
        report::suspect(format_args!("{}: left out {records}", subject()));
    }
    if tally.problems > 0 {
        for remark in tally.remarks(&subject(), run) {
            if let Remark::Warning(warning) = remark {
                report::suspect(warning);
            }
        }
    }
}
