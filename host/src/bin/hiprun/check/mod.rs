//! `hiprun check`: what will go wrong at launch or at run time, and the fix.

mod code;
mod finding;
mod launch;
mod metadata;

use std::io::{ErrorKind, Write};

use crate::exit::Exit;
use crate::inspect::calls::CallGraph;
use crate::inspect::{Input, Picked};
use crate::say;
use finding::{Finding, Name};

#[derive(clap::Args)]
#[command(after_help = "Findings exit 4; notes do not.

Examples:
  hiprun check libkernels.so --allow spills
  hiprun check kernel.co -k scale --grid 4096 --block 512 --device hip")]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Check only this kernel: its plain, demangled or mangled name
    #[arg(short, long, value_name = "NAME")]
    kernel: Option<String>,
    /// Say nothing of this finding or note; repeat the option, or list several with commas
    #[arg(long, value_name = "NAME", value_delimiter = ',', ignore_case = true)]
    allow: Vec<Name>,
    /// Write one JSON object per line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    launch: launch::Options,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let mut file = args.input.open()?;
    let mut out = Vec::new();
    let (mut findings, mut kernels) = (0, 0);
    let mut report = |finding: Finding, within: Option<&Picked>| {
        if args.allow.contains(&finding.name) || (finding.name.is_note() && say::is_quiet()) {
            return Ok(());
        }
        findings += u64::from(!finding.name.is_note());
        if args.json {
            finding.write_json(&mut out, within)
        } else {
            finding.write_text(&mut out, within)
        }
    };

    let (launch, wrong_target) = args.launch.resolve(&mut file)?;
    wrong_target.map_or(Ok(()), |finding| report(finding, None))?;
    let exit = file.for_each_object(args.kernel.as_deref(), |picked| {
        let mut graph = CallGraph::new(picked.object);
        let mut found = metadata::of_object(picked);
        for kernel in &picked.kernels {
            found.extend(metadata::of_kernel(picked.object, kernel, &mut graph));
            found.extend(launch.check(picked.object, kernel));
        }
        found.extend(code::check(picked, &mut graph));
        kernels += picked.kernels.len() as u64;
        Ok(found.into_iter().try_for_each(|finding| report(finding, Some(picked)))?)
    })?;
    if kernels == 0 && exit == Exit::Success && !file.entries.is_empty() {
        report(metadata::no_kernels(), None)?;
    }

    if args.json {
        writeln!(
            out,
            "{}",
            serde_json::json!({"type": "summary", "kernels": kernels, "findings": findings})
        )?;
    }
    // The verdict stands even if the reader has stopped reading.
    match anstream::stdout().write_all(&out) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => return Err(error.into()),
        _ => {}
    }
    if !args.json && exit == Exit::Success {
        say::note(format_args!(
            "{} in {}",
            say::count(findings, "finding"),
            say::count(kernels, "kernel")
        ));
    }
    Ok(exit.max(if findings == 0 { Exit::Success } else { Exit::Suspect }))
}
