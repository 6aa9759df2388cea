//! `hiprun check`: what will go wrong at launch or at run time, and the fix.

mod options;
mod write;

use std::io::{ErrorKind, Write};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use hiprun::internal::analysis::{Checker, Found, HazardKind, Proposal, no_kernels};
use hiprun_object::Entry;

use crate::exit::Exit;
use crate::inspect::Input;
use crate::{devices, say};
use options::{GateOptions, LaunchOptions};

#[derive(clap::Args)]
#[command(after_help = "Findings exit 4; notes do not.

Examples:
  hiprun check libkernels.so --allow spills
  hiprun check libkernels.so --baseline last-release.json --min-occupancy 2
  hiprun check kernel.co -k scale --grid 4096 --block 512 --device hip")]
pub struct Args {
    /// Check only this kernel: its plain, demangled or mangled name
    #[arg(short, long, value_name = "NAME")]
    kernel: Option<String>,
    /// Say nothing of this finding or note; repeat the option, or list several with commas
    #[arg(long, value_name = "NAME", value_delimiter = ',', ignore_case = true, value_parser = hazard_kinds())]
    allow: Vec<HazardKind>,
    /// Show every finding in full; by default those of one kind are folded
    #[arg(long)]
    all: bool,
    /// Write one JSON object per line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    launch: LaunchOptions,
    #[command(flatten)]
    gate: GateOptions,
}

fn hazard_kinds() -> impl TypedValueParser<Value = HazardKind> {
    PossibleValuesParser::new(HazardKind::ALL.iter().map(|(_, name)| name))
        .map(|name| HazardKind::named(&name).expect("clap has checked the name"))
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let baseline = args.gate.baseline()?;
    let mut file = args.input.open(args.kernel.as_deref())?;
    let device = args.launch.device.map(|choice| devices::open(choice, &file.code, None));
    let proposal = Proposal {
        grid: args.launch.grid.unwrap_or([1; 3]).into(),
        block: args.launch.block.map(Into::into),
        shared: args.launch.shared.unwrap_or(0),
        device: device.transpose()?,
    };
    let of_file = |hazard| Found { hazard, within: None };
    let mut found = Vec::from_iter(proposal.narrow(&mut file.entries).map(of_file));

    let mut checker = Checker::new(proposal, args.gate.budget(), baseline);
    let mut kernels = 0;
    let exit = file.for_each_object(|picked| {
        kernels += picked.kernels.len() as u64;
        checker.add(picked);
        Ok(())
    })?;
    let all = hiprun::internal::container(&file.code).entries();
    if (file.entries.len() < all.len() || args.kernel.is_some()) && checker.wants_more_objects() {
        all.iter().flat_map(Entry::object).for_each(|object| checker.consider(&object));
    }
    found.extend(checker.finish());
    if kernels == 0 && exit == Exit::Success && !file.entries.is_empty() {
        found.push(of_file(no_kernels()));
    }
    let is_hidden =
        |kind: HazardKind| args.allow.contains(&kind) || (kind.is_note() && say::is_quiet());
    found.retain(|found| !is_hidden(found.hazard.kind));
    let findings = found.iter().filter(|found| !found.hazard.kind.is_note()).count() as u64;

    let mut out = Vec::new();
    if args.json {
        found.iter().try_for_each(|found| write::json(&mut out, found))?;
        let summary =
            serde_json::json!({"type": "summary", "kernels": kernels, "findings": findings});
        writeln!(out, "{summary}")?;
    } else if args.all {
        found.iter().try_for_each(|found| write::text(&mut out, &[found]))?;
    } else {
        write::folded(&mut out, &found)?;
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
