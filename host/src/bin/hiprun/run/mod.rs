//! `hiprun run`: launches a kernel and prints what it prints.

mod advice;
mod arguments;
mod buffers;
mod expect;
mod globals;
mod load;
mod options;
mod outlet;
mod results;
mod subject;
mod verdict;

use std::cell::RefCell;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::Context;
use hiprun::internal::LaunchExt;
use hiprun::internal::syntax::argument::{self, Form};
use hiprun::internal::triton;
use hiprun::{Device, End, Error, Launch, Misfit, Module, Report};

use crate::devices::Choice;
use crate::exit::{self, Exit};
use crate::progress::Progress;
use crate::{files, heap, lines, sanitize, say, signals};
pub use buffers::{Bound, Made, Maker, dotted};
pub use expect::{Verdict, describe as describe_mismatch};
use globals::Globals;
use load::Loaded;
pub use options::{Args, Common, mask_negative_numbers, stack};
use outlet::Outlet;
use results::Results;
pub use results::Sequel;
pub use subject::Subject;

pub fn run(mut args: Args) -> anyhow::Result<Exit> {
    if args.device == Choice::Auto && args.common.checks.needs_emulator() {
        args.device = Choice::Emulator;
    }
    let file = args.file.as_deref().expect("clap requires a file");
    signals::watch()?;
    check_files(&[file], &args.arguments, &args.common)?;
    let loaded = Loaded::new(file, &args)?;
    let launch = loaded.launch().map_err(|error| with_advice(error, &args))?;
    let (launch, results) = prepare(launch, file, &loaded, &args)?;
    let launch = configure(launch, &args.common, &loaded.device);
    perform(launch, &results, &args.common).map_err(|error| with_advice(error, &args))
}

/// Runs a launch that is ready, and hands over all that it leaves.
pub fn perform(launch: Launch<'_>, results: &Results<'_>, args: &Common) -> hiprun::Result<Exit> {
    let has_line_tables = hiprun::internal::has_line_tables(&launch);
    let wants_buffers = args.results.needs_the_end() || results.sequel.is_some();
    let outlet = RefCell::new(Outlet::new(args, wants_buffers));
    let report = execute(launch, &outlet);
    let outlet = outlet.into_inner();
    match report {
        Ok(report) => Ok(deliver(&report, outlet, results, args, has_line_tables)),
        Err(error) => {
            // The launch's error matters more than one of printing what `--uniq` held back.
            drop(outlet.printer.and_then(|printer| printer.close()));
            Err(error)
        }
    }
}

/// Gives the launch its arguments, globals and shape.
fn prepare<'a>(
    launch: Launch<'a>,
    file: &Path,
    loaded: &Loaded,
    args: &'a Args,
) -> anyhow::Result<(Launch<'a>, Results<'a>)> {
    let kernel = hiprun::internal::kernel(&launch);
    let object = hiprun::internal::object(&launch);
    let needs = triton::Needs::of(triton::json_beside(file).as_deref(), object, kernel);
    if needs.lacks_json && args.shared.is_none() {
        say::note(format_args!(
            "a Triton kernel's LDS size is in {}, which is missing; if it uses LDS, give --shared",
            file.with_extension("json").display()
        ));
    }
    let scratch =
        needs.scratch_pointers(kernel, args.arguments.len(), args.grid, &loaded.device)?;
    let mut maker = Maker::new(&loaded.device, args.common.seed);
    let arguments = arguments::bind(&args.arguments, scratch.len(), kernel, &mut maker)?;
    let results = set_and_watch(&loaded.module, maker, &args.common)?;

    let block = args.block.or(needs.threads.map(|threads| [threads, 1, 1]));
    advice::give(object, kernel, args.grid, block.or(kernel.required_block).is_none());
    let shared = args.shared.unwrap_or(needs.shared);
    let mut launch = arguments.into_iter().chain(scratch).fold(launch, Launch::arg).shared(shared);
    if let Some(block) = block {
        launch = launch.block(block);
    }
    Ok((launch.grid(args.grid).finalize(true), results))
}

/// Carries out `--set`, and finds the buffers and variables that are wanted after the launch.
pub fn set_and_watch<'a>(
    module: &Module,
    mut maker: Maker<'_>,
    args: &'a Common,
) -> anyhow::Result<Results<'a>> {
    let mut globals = Globals::new(module);
    for (name, value) in &args.set {
        globals.set(name, value, &mut maker)?;
    }
    Results::new(&args.results, maker.made, &globals)
}

/// `code` is read, as are the files that the kernel's `arguments` and the options name.
pub fn check_files(code: &[&Path], arguments: &[String], args: &Common) -> anyhow::Result<()> {
    let words = arguments.iter().chain(args.set.iter().map(|(_, value)| value));
    let data: Vec<PathBuf> =
        words.filter_map(|word| argument::parse(word).ok()).flat_map(files_in).collect();
    let data = data.iter().map(PathBuf::as_path).chain(args.results.expected_files());
    let inputs: Vec<&Path> = data.chain(code.iter().copied()).collect();
    let outputs: Vec<&Path> = args.results.saved_files().chain(args.dump.as_deref()).collect();
    files::check(&inputs, &outputs)?;
    if !args.dump.as_deref().is_some_and(files::is_stdout) {
        return Ok(());
    }
    if args.lines.json || args.results.uses_stdout() {
        Err(exit::usage("the dump cannot share stdout with --json, --show or --save"))
    } else if io::stdout().is_terminal() {
        Err(exit::usage("a dump is binary, and stdout is a terminal; name a file, or use a pipe"))
    } else {
        Ok(())
    }
}

fn files_in(form: Form) -> Vec<PathBuf> {
    match form {
        Form::File(_, path) => vec![path],
        Form::Struct(inner) | Form::Pointers(inner) => {
            inner.into_iter().flat_map(files_in).collect()
        }
        _ => Vec::new(),
    }
}

pub fn configure<'a>(mut launch: Launch<'a>, args: &Common, device: &Device) -> Launch<'a> {
    // JSON and dumps carry origins where they are known; the flags demand them.
    let likes_origins = args.lines.json || args.dump.is_some();
    let wants_origins =
        args.lines.origin_flag().is_some() || (likes_origins && device.is_emulator());
    if wants_origins {
        heap::fix_thresholds();
    }
    launch = launch
        .company(hiprun::internal::Company::Nobody)
        .stack(args.stack)
        .threads(args.jobs.map_or(0, |jobs| jobs.get().into()))
        .origins(wants_origins);
    if let Some(bytes) = args.printf_buffer {
        launch = launch.printf_buffer(bytes);
    }
    if let Some(limit) = args.timeout {
        launch = launch.timeout(limit);
    }
    args.checks.apply(launch)
}

/// Runs the kernel, printing its lines as they come.
fn execute(launch: Launch<'_>, outlet: &RefCell<Outlet>) -> Result<Report, Error> {
    let cancel = signals::cancel_launch();
    let waits = outlet.borrow().waits.clone();
    let mut bar = None;
    let launch = launch.cancel_on(cancel).on_progress(|now| {
        bar.get_or_insert_with(|| Progress::blocks(now.blocks_done.map(|_| now.blocks)))
            .set(now.blocks_done.unwrap_or(0));
        outlet.borrow_mut().review(cancel);
    });
    launch.print_with(&waits, |piece| outlet.borrow_mut().take(piece)).run()
}

/// Hands over all that the launch left. A step that fails, or a reader who has gone, costs the user no other step.
fn deliver(
    report: &Report,
    mut outlet: Outlet,
    results: &Results<'_>,
    args: &Common,
    has_line_tables: bool,
) -> Exit {
    let settle = |step: anyhow::Result<()>| {
        step.map_or_else(|error| Exit::report(&error), |()| Exit::Success)
    };
    let output = report.output();
    let is_finished = *report.end() == End::Finished;
    let mut exit = settle(outlet.write_dump(output));
    let mut verdicts = Vec::new();
    if is_finished {
        exit = results.save().map(settle).fold(exit, Exit::max);
        exit = exit.max(settle(results.compare(report).map(|found| verdicts = found)));
    }

    let was_stopped_by_us = outlet.has_stopped_kernel && matches!(report.end(), End::Cancelled(_));
    if was_stopped_by_us && args.dump.as_deref().is_some_and(|dump| !files::is_stdout(dump)) {
        say::note(
            "the kernel was stopped when its lines could not be shown, and the dump ends there",
        );
    }
    let mut records = None;
    let print = || {
        let mut printer = outlet.printer?;
        let tally = printer.end_input(output.run())?;
        if !was_stopped_by_us {
            lines::say(tally.remarks("the kernel's output", output.run()));
        }
        records = Some(tally.records);
        if tally.problems > 0 && !was_stopped_by_us {
            exit = exit.max(Exit::Suspect);
        }
        // The JSON summary is the last line, while the text of `--uniq` comes before the buffers.
        let show = || {
            if is_finished { results.show(args.lines.json, &verdicts) } else { Ok(()) }
        };
        if args.lines.json {
            show()?;
            sanitize::write_json(report)?;
            Ok(printer.close()?)
        } else {
            printer.close()?;
            show()
        }
    };
    let printing = settle(print().context("cannot print"));
    exit = exit.max(printing);

    exit = exit.max(sanitize::judge(report, has_line_tables));
    if !was_stopped_by_us {
        exit = exit.max(verdict::judge(report, args, has_line_tables, results.stack_limit()));
    }
    exit = verdicts.iter().map(Verdict::say).fold(exit, Exit::max);
    if !is_finished && !results.is_empty() {
        say::warning("the kernel did not finish, so no buffer was shown, saved or compared");
        exit = if exit == Exit::Success { Exit::Suspect } else { exit };
    }
    if args.stats {
        verdict::stats(report, records);
    }
    if signals::has_cut_off_a_reader() {
        say::warning("the reader took no more after the signal, so the last lines were not shown");
    }
    signals::received().unwrap_or(exit)
}

/// The library's messages name no options, so this adds them.
fn with_advice(error: Error, args: &Args) -> anyhow::Error {
    let advice = match &error {
        Error::Misfit(Misfit::AmbiguousKernel { .. }) if args.kernel.is_none() => {
            "choose with `-k NAME`; `hiprun inspect` lists them all".to_owned()
        }
        Error::Misfit(Misfit::NoOrigins { .. }) => {
            format!("{} needs `--device emu`", args.common.lines.origin_flag().unwrap_or_default())
        }
        Error::Misfit(Misfit::NoCheckers { .. }) => {
            "`--sanitize` and `--profile` need `--device emu`".to_owned()
        }
        Error::Misfit(Misfit::BlockTooLarge { .. }) => {
            "use a smaller `--block` and a larger `--grid`".to_owned()
        }
        Error::Misfit(Misfit::RequiredBlock { .. }) => "leave out `--block`".to_owned(),
        _ => return error.into(),
    };
    exit::usage(format!("{error}\n{advice}"))
}
