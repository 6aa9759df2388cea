//! `hiprun exec`: runs a whole program with hiprun's runtime in place of AMD's.
//!
//! The emulator, or the relay to a GPU, runs inside the program's own processes. This one starts them, keeps the time
//! limit, and works out the exit code from what they have logged.

mod child;
mod gpu;
mod libraries;
mod options;
mod outputs;
mod source;

use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitStatus};
use std::time::SystemTime;

use anyhow::{Context, anyhow};
use hiprun::internal::hosted;
use hiprun::internal::session::{Event, Log, Session};
use hiprun::{Device, HipError};

use crate::devices::Choice;
use crate::exit::{self, Exit};
use crate::say;
pub use options::Args;
pub use source::has_main;

pub fn run(args: Args) -> anyhow::Result<Exit> {
    if args.lib_dir {
        let folder = libraries::lasting_folder()?;
        io::stdout().write_all(&[folder.as_os_str().as_bytes(), b"\n"].concat())?;
        return Ok(Exit::Success);
    }
    if let Choice::Hip(_) = args.device {
        gpu::check(&args)?;
    }
    let program = Path::new(&args.command[0]);
    let scratch = tempfile::Builder::new().prefix("hiprun").tempdir();
    let scratch = scratch.context("cannot make a temporary folder")?;
    let log = Log::create(scratch.path().join("log")).context("cannot write a temporary file")?;
    let mut session = session(&args, &log)?;
    let folder = libraries::folder(scratch.path())?;

    let mut command = Command::new(source::program(&args, &folder, scratch.path())?);
    command.args(&args.command[1..]);
    libraries::redirect(&mut command, &folder, !args.no_audit, session.is_on_gpu);
    if let Choice::Hip(index) = args.device {
        gpu::select(&mut command, index)?;
    }
    session.deadline = args.timeout.and_then(|limit| SystemTime::now().checked_add(limit));
    session.export(&mut command);
    let status = child::run(&mut command, session.deadline, &log);
    let status = status.map_err(|error| cannot_start(program, error))?;

    let events = log.events().context("cannot read what the program's processes have logged")?;
    // The loader ends a program with this code when it lacks a library.
    let has_not_started = events.is_empty() && status.is_some_and(|it| it.code() == Some(127));
    if session.is_on_gpu && session.hip_library.is_none() && has_not_started {
        return Err(HipError::NoLibrary.into());
    }
    let exit = judge(&args, status, events.into_iter().map(|(_, event)| event).max());
    outputs::finish(&session, &log)?;
    Ok(exit)
}

/// Checks the options, so that no mistake in them waits for the program's first call.
fn session(args: &Args, log: &Log) -> anyhow::Result<Session> {
    let target = args.target.as_ref().map(ToString::to_string);
    let is_on_gpu = matches!(args.device, Choice::Hip(_));
    if let Some(target) = target.as_ref().filter(|_| !is_on_gpu) {
        Device::emulator(target)?;
    }
    let session = Session {
        is_on_gpu,
        hip_library: is_on_gpu.then(hosted::installed_file).flatten(),
        capture: args.capture.as_deref().map(outputs::absolute_folder).transpose()?,
        capture_kernels: args.kernels.clone(),
        capture_launches: args.launches.clone(),
        target,
        release: source::release(args.command[0].as_ref()),
        stack: args.stack,
        printf_buffer: args.printf_buffer,
        threads: args.jobs.map(|jobs| jobs.get().into()),
        ids: args.ids,
        only: args.only.clone(),
        matches: args.matches.clone(),
        dump: args.dump.as_deref().map(outputs::absolute).transpose()?,
        report: args.report.as_deref().map(outputs::absolute).transpose()?,
        stats: args.stats,
        sanitize: args.checks.kinds().to_vec(),
        allow: args.checks.allow.clone(),
        profile: args.checks.profile,
        notes: !say::is_quiet(),
        deadline: None,
        log: Some(log.clone()),
    };
    session.line_options().map_err(|why| exit::usage(format!("--only: {why}")))?;
    outputs::prepare(&session, log, &args.command)?;
    Ok(session)
}

fn cannot_start(program: &Path, error: io::Error) -> anyhow::Error {
    let name = program.display();
    let is_bare_name = !program.as_os_str().as_bytes().contains(&b'/');
    if error.kind() == io::ErrorKind::NotFound && is_bare_name && program.is_file() {
        return anyhow!("there is no `{name}` on PATH; for the one in this folder, write ./{name}");
    }
    anyhow!("cannot start {name}: {error}")
}

/// `status` is `None` at the time limit, and `gravest` if no process called HIP.
fn judge(args: &Args, status: Option<ExitStatus>, gravest: Option<Event>) -> Exit {
    let name = args.command[0].display();
    let Some(status) = status.filter(|_| gravest != Some(Event::TimedOut)) else {
        let limit = humantime::format_duration(args.timeout.unwrap_or_default());
        say::error(format_args!("{name} was stopped at its time limit of {limit}"));
        return Exit::TimedOut;
    };
    // As in a shell, the signals by which a user or a reader ends a program need no word.
    if let Some(signal) = status.signal().filter(|&it| it != libc::SIGINT && it != libc::SIGPIPE) {
        let signal_name = signal_hook::low_level::signal_name(signal).unwrap_or("a signal");
        say::error(format_args!("{name} was ended by {signal_name}"));
    }
    match gravest {
        Some(Event::Suspect) => Exit::Suspect,
        Some(Event::Fault) => Exit::Fault,
        Some(Event::Failure) => Exit::Failure,
        _ => {
            if gravest.is_none() {
                let device =
                    if let Choice::Hip(_) = args.device { "a GPU" } else { "the emulator" };
                say::warning(format_args!("{name} never called HIP, so nothing ran on {device}"));
            }
            let code = status.code().or(status.signal().map(|signal| 128 + signal));
            Exit::Program(code.unwrap_or(1) as u8)
        }
    }
}
