//! `hiprun check`: what will go wrong at launch or at run time, and the fix.

mod options;
mod write;

use std::io::{ErrorKind, Write};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use hiprun::internal::analysis::{Hazard, HazardKind, Picked, Proposal, hazards, no_kernels};

use crate::exit::Exit;
use crate::inspect::Input;
use crate::{devices, say};
use options::LaunchOptions;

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
    #[arg(long, value_name = "NAME", value_delimiter = ',', ignore_case = true, value_parser = hazard_kinds())]
    allow: Vec<HazardKind>,
    /// Write one JSON object per line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    launch: LaunchOptions,
}

fn hazard_kinds() -> impl TypedValueParser<Value = HazardKind> {
    PossibleValuesParser::new(HazardKind::ALL.iter().map(|(_, name)| name))
        .map(|name| HazardKind::named(&name).expect("clap has checked the name"))
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let mut file = args.input.open()?;
    let mut out = Vec::new();
    let mut findings = 0;
    let mut kernels = 0;
    let mut report = |hazard: Hazard, within: Option<&Picked>| {
        if args.allow.contains(&hazard.kind) || (hazard.kind.is_note() && say::is_quiet()) {
            return Ok(());
        }
        findings += u64::from(!hazard.kind.is_note());
        let write = if args.json { write::json } else { write::text };
        write(&mut out, &hazard, within)
    };

    let device = args.launch.device.map(|choice| devices::open(choice, &file.code, None));
    let proposal = Proposal {
        grid: args.launch.grid.unwrap_or([1; 3]).into(),
        block: args.launch.block.map(Into::into),
        shared: args.launch.shared.unwrap_or(0),
        device: device.transpose()?,
    };
    if let Some(wrong_target) = proposal.narrow(&mut file.entries) {
        report(wrong_target, None)?;
    }
    let exit = file.for_each_object(args.kernel.as_deref(), |picked| {
        kernels += picked.kernels.len() as u64;
        for hazard in hazards(picked, &proposal) {
            report(hazard, Some(picked))?;
        }
        Ok(())
    })?;
    if kernels == 0 && exit == Exit::Success && !file.entries.is_empty() {
        report(no_kernels(), None)?;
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
