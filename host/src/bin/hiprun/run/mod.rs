//! `hiprun run`: launches a kernel and prints what it prints.

mod arguments;
mod data;
mod interrupt;
mod options;
mod results;
mod verdict;

use std::io;
use std::path::Path;

use anyhow::{Context, anyhow};
use hiprun::internal::LaunchExt;
use hiprun::internal::compile::{DEFAULT_TARGET, is_source};
use hiprun::{Cancel, CodeObject, Device, End, Error, Launch, Misfit, Report};

use crate::devices::{self, Choice};
use crate::exit::{self, Exit};
use crate::lines::Printer;
use crate::progress::{self, Progress};
use crate::{build, decode, files, say};
use interrupt::Interrupt;
pub use options::{Args, mask_negative_numbers, stack};
use results::Results;

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let target = args.target.as_ref().map(ToString::to_string);
    let file = args.file.as_deref().expect("clap requires a file");
    files::check_outputs(file, args.results.saved_files().chain(args.dump.as_deref()))?;
    let code = open(file, target.as_deref(), args.device)?;
    let device = devices::open(args.device, &code, target.as_deref())?;
    let module = device.load(&code)?;
    let launch = match &args.kernel {
        Some(name) => module.launch(name.trim()),
        None => module.launch_only(),
    };
    let launch = launch.map_err(|error| with_advice(error, &args))?;
    let arguments = arguments::bind(&args.arguments, hiprun::internal::kernel(&launch), &device)?;
    let results = Results::new(&args.results, &arguments.buffers)?;

    let launch = configure(arguments.args.into_iter().fold(launch, Launch::arg), &args, &device);
    let has_line_tables = hiprun::internal::has_line_tables(&launch);
    let mut printer = Printer::new(&args.lines, args.jobs.map(Into::into));
    match execute(launch, &args, &mut printer) {
        Ok((report, printed)) => {
            Ok(deliver(&report, printed, printer, &results, &args, has_line_tables))
        }
        Err(error) => {
            // The launch's error matters more than one of printing what `--uniq` held back.
            drop(printer.close());
            Err(error)
        }
    }
}

fn open(file: &Path, target: Option<&str>, device: Choice) -> anyhow::Result<CodeObject> {
    if is_source(file) {
        let target = target.map(String::from).or_else(|| devices::gpu_target(device));
        return Ok(CodeObject::from_bytes(build::compile(
            file,
            target.as_deref().unwrap_or(DEFAULT_TARGET),
        )?)?);
    }
    let code = CodeObject::open(file).map_err(|error| {
        if decode::is_dump(file) {
            anyhow!("{} is a dump, not code; replay it with `hiprun decode`", file.display())
        } else {
            error.into()
        }
    })?;
    Ok(target.map_or(Ok(code.clone()), |target| code.for_target(target))?)
}

fn configure<'a>(mut launch: Launch<'a>, args: &Args, device: &Device) -> Launch<'a> {
    // JSON and dumps carry origins where they are known; the flags demand them.
    let likes_origins = args.lines.json || args.dump.is_some();
    launch = launch
        .company(hiprun::internal::Company::Nobody)
        .grid(args.grid)
        .shared(args.shared)
        .stack(args.stack)
        .threads(args.jobs.map_or(0, |jobs| jobs.get().into()))
        .origins(args.lines.origin_flag().is_some() || (likes_origins && device.is_emulator()))
        .keep_printed(args.dump.is_some() || args.lines.sort)
        .finalize(true);
    if let Some(block) = args.block {
        launch = launch.block(block);
    }
    if let Some(bytes) = args.printf_buffer {
        launch = launch.printf_buffer(bytes);
    }
    if let Some(limit) = args.timeout {
        launch = launch.timeout(limit);
    }
    launch
}

/// Runs the kernel, printing hostcall lines as they come. Also returns how that printing went.
fn execute(
    launch: Launch<'_>,
    args: &Args,
    printer: &mut Printer,
) -> anyhow::Result<(Report, io::Result<()>)> {
    let cancel = Cancel::new();
    let _interrupt = Interrupt::cancels(&cancel)?;
    let mut printed = Ok(());
    let mut bar = None;
    let launch = launch.cancel_on(&cancel).on_progress(|now| {
        bar.get_or_insert_with(|| Progress::blocks(now.blocks_done.map(|_| now.blocks)))
            .set(now.blocks_done.unwrap_or(0));
    });
    let launch = launch.on_print(|batch| {
        // `--sort` waits for the report, unless the launch fails and this is the last chance.
        let print = if args.lines.sort { Printer::print_buffered } else { Printer::print_output };
        if printed.is_ok() {
            printed = progress::suspend(|| print(printer, batch)).inspect_err(|_| cancel.cancel());
        }
    });
    Ok((launch.run().map_err(|error| with_advice(error, args))?, printed))
}

/// Hands over all that the launch left. A step that fails, or a reader who has gone, costs the user no other step.
fn deliver(
    report: &Report,
    printed: io::Result<()>,
    mut printer: Printer,
    results: &Results<'_>,
    args: &Args,
    has_line_tables: bool,
) -> Exit {
    let settle = |step: anyhow::Result<()>| {
        step.map_or_else(|error| Exit::report(&error), |()| Exit::Success)
    };
    let output = report.output();
    let is_finished = *report.end() == End::Finished;
    let mut exit = Exit::Success;
    if let Some(path) = &args.dump {
        exit = settle(files::write(path, |out| output.write_dump(out)));
    }
    if is_finished {
        exit = exit.max(settle(results.save()));
    }

    let was_stopped_by_us = printed.is_err() && matches!(report.end(), End::Cancelled(_));
    let mut records = None;
    let print = || {
        printed?;
        if args.lines.sort {
            printer.print_output(output)?
        } else {
            printer.print_buffered(output)?
        }
        let tally = printer.end_input(output.run(), "the kernel's output")?;
        records = Some(tally.records);
        exit = exit.max(if tally.problems > 0 { Exit::Suspect } else { Exit::Success });
        // The JSON summary is the last line, while the text of `--uniq` comes before the buffers.
        let show = || {
            if is_finished { results.show(args.lines.json) } else { Ok(()) }
        };
        if args.lines.json {
            show()?;
            Ok(printer.close()?)
        } else {
            printer.close()?;
            show()
        }
    };
    let printing = settle(print().context("cannot print"));
    exit = exit.max(printing);

    if !was_stopped_by_us {
        exit = exit.max(verdict::judge(report, args, has_line_tables));
    }
    if is_finished {
        exit = exit.max(results.compare().unwrap_or_else(|error| Exit::report(&error)));
    } else if !results.is_empty() {
        say::warning("the kernel did not finish, so no buffer was shown, saved or compared");
        exit = if exit == Exit::Success { Exit::Suspect } else { exit };
    }
    if args.stats {
        verdict::stats(report, records);
    }
    exit
}

/// The library's messages name no options, so this adds them.
fn with_advice(error: Error, args: &Args) -> anyhow::Error {
    let advice = match &error {
        Error::Misfit(Misfit::AmbiguousKernel { .. }) if args.kernel.is_none() => {
            "choose with `-k NAME`; `hiprun inspect` lists them all".to_owned()
        }
        Error::Misfit(Misfit::NoOrigins { .. }) => {
            format!("{} needs `--device emu`", args.lines.origin_flag().unwrap_or_default())
        }
        Error::Misfit(Misfit::BlockTooLarge { .. }) => {
            "use a smaller `--block` and a larger `--grid`".to_owned()
        }
        Error::Misfit(Misfit::RequiredBlock { .. }) => "leave out `--block`".to_owned(),
        _ => return error.into(),
    };
    exit::usage(format!("{error}\n{advice}"))
}
