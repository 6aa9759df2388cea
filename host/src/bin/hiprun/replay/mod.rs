//! `hiprun replay`: runs a captured launch again, with the options of `run`.

mod outcome;
mod pointers;

use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::ValueHint;
use clap::builder::Resettable;
use hiprun::CodeObject;
use hiprun::internal::capture::{Capture, Ended, Rebuilt, Replay};
use hiprun::internal::compile::is_source;
use hiprun::internal::words::printable;
use hiprun_object::{Hidden, Object};

use crate::exit::{Exit, usage};
use crate::run::{self, Common, Maker};
use crate::{say, signals, source};
use outcome::Outcome;
pub use pointers::{Pointers, Typing, describe_area};

const AFTER_HELP: &str = "\
Buffer N runs from where argument N points to the end of that allocation. In a struct, N.M is the
pointer in its M-th 8 bytes, counted from 0.

Examples:
  hiprun exec --device hip --capture saved -- ./app      saves the launch that faults
  hiprun replay saved/7.capture --sanitize
  hiprun replay saved/7.capture --code app.hip --show 0 --rtol 1e-5

Exit codes:
  0 success   1 could not run   2 bad command line   3 the kernel faulted
  4 the result differs, output lost, or a finding   124 time limit   130 Ctrl-C";

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = AFTER_HELP, mut_args = for_replay)]
pub struct Args {
    /// A file that `hiprun exec --capture` wrote
    #[arg(value_hint = ValueHint::FilePath)]
    capture: PathBuf,
    /// Run the kernel from this source, code object or program in place of the captured one
    #[arg(long, value_name = "FILE", value_hint = ValueHint::AnyPath, help_heading = "Launch")]
    code: Option<PathBuf>,
    /// The kernel's name in the file of --code [default: the captured one's]
    #[arg(short, long, value_name = "NAME", requires = "code", help_heading = "Launch")]
    kernel: Option<String>,
    /// The element type of buffer N or of a global; without N, of all memory whose type the code does not tell
    #[arg(long = "type", value_name = "[N=]TYPE", value_delimiter = ',', help_heading = "Launch")]
    types: Vec<Typing>,
    #[command(flatten)]
    common: Common,
}

/// The options of `run` that differ here. A tolerance has the captured result to apply to, and there is no GPU.
fn for_replay(option: clap::Arg) -> clap::Arg {
    match option.get_long() {
        Some("rtol" | "atol" | "tolerance") => option.requires(Resettable::Reset),
        Some("stack") => option.help(
            "Bytes per thread for a kernel with a dynamic stack; with `auto`, needing more than the captured limit is a fault",
        ),
        Some("printf-buffer") => option.help("Room for printf output [default: no limit]"),
        _ => option,
    }
}

pub fn open(path: &Path) -> anyhow::Result<Capture> {
    Capture::open(path).with_context(|| path.display().to_string())
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    signals::watch()?;
    let inputs = Vec::from_iter(args.code.as_deref().into_iter().chain([args.capture.as_path()]));
    run::check_files(&inputs, &[], &args.common)?;
    let capture = open(&args.capture)?;
    let code = match &args.code {
        Some(file) => Some(rebuild(file, &capture, &args)?),
        None => args.common.compiler.refuse_for(&args.capture).map(|()| None)?,
    };
    let rebuilt = code.as_ref().map(|(code, kernel)| Rebuilt { code, kernel: kernel.as_deref() });
    let replay = Replay::new(&capture, rebuilt)
        .with_context(|| format!("cannot replay {}", args.capture.display()))?;
    replay.doubts.iter().for_each(|doubt| say::warning(printable(doubt)));

    let launch = replay.launch();
    let pointers = Pointers::new(&capture, hiprun::internal::kernel(&launch), &args.types)?;
    announce(&capture, &launch);
    let mut maker = Maker::new(&replay.device, args.common.seed);
    maker.made = pointers.buffers(&replay)?;
    let outcome = Outcome::new(&replay, &pointers, &args);
    let mut results = run::set_and_watch(&replay.module, maker, &args.common)?;
    results.sequel = Some(&outcome);
    let launch = run::configure(launch, &args.common, &replay.device);
    let has_heap = uses_heap(hiprun::internal::object(&launch));
    let exit = run::perform(launch, &results, &args.common)?;
    if exit == Exit::Fault && capture.head.device.starts_with("hip") {
        remark_on_fault(&capture, has_heap);
    }
    Ok(exit)
}

fn uses_heap(object: &Object) -> bool {
    object.kernels().iter().any(|kernel| kernel.hidden_offset(Hidden::Heap).is_some())
}

/// A capture from a GPU may lack memory that the kernel had every right to.
fn remark_on_fault(capture: &Capture, has_heap: bool) {
    if capture.ending.ended == Ended::Finished {
        say::warning(
            "on the GPU this launch finished: a GPU lets small overruns pass, but memory that the \
             capture left out faults here too",
        );
    }
    if has_heap {
        say::note("a capture from a GPU leaves out what earlier kernels got from `malloc`");
    }
}

/// The code in `file`, and the kernel's name there if that is not the captured one.
fn rebuild(
    file: &Path,
    capture: &Capture,
    args: &Args,
) -> anyhow::Result<(CodeObject, Option<String>)> {
    if !is_source(file) {
        args.common.compiler.refuse_for(file)?;
        return Ok((CodeObject::open(file)?, args.kernel.clone()));
    }
    let object = capture.object()?;
    let target =
        capture.head.target.split(':').next().unwrap_or_default().parse().map_err(usage)?;
    let compile = args.common.compiler.compile(file, target).with_types(true);
    // Only its own name makes the compiler instantiate a template that the file does not launch.
    let plain = capture.kernel(&object)?.plain_name();
    let instance = plain.contains('<').then_some(&*plain);
    source::code_with(&compile, args.kernel.as_deref().or(instance))
}

fn announce(capture: &Capture, launch: &hiprun::Launch<'_>) {
    let head = &capture.head;
    let mut note = format!(
        "replaying launch {}, `{}`, from {} ({})",
        head.launch,
        hiprun::internal::kernel(launch).plain_name(),
        head.device,
        head.target
    );
    if let Ended::Fault { message, .. } = &capture.ending.ended {
        note += &format!("; it ended in a fault: {message}");
    }
    say::note(printable(&note));
}
