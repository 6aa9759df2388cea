//! `--device hip`: what it rules out, and which GPU the program sees.

use std::env;
use std::process::Command;

use hiprun::Stack;
use hiprun::internal::compile::is_source;

use super::Args;
use crate::exit::usage;

pub fn check(args: &Args) -> anyhow::Result<()> {
    anyhow::ensure!(cfg!(target_arch = "x86_64"), "`exec --device hip` needs an x86-64 host");
    let sees_threads = "packets carry no thread id, and only the emulator sees who writes them";
    let sees_instructions = "only the emulator sees each instruction";
    let replay = "; or save the launch with `--capture`, and use `hiprun replay`";
    let is_compiled = !is_source(args.command[0].as_ref());
    let options = [
        ("--sanitize", !args.checks.kinds().is_empty(), sees_instructions, replay),
        ("--profile", args.checks.profile, sees_instructions, replay),
        ("--stats", args.stats, sees_instructions, replay),
        ("--stack measure", args.stack == Some(Stack::Measure), sees_instructions, replay),
        ("--ids", args.ids, sees_threads, replay),
        ("--only", !args.only.is_empty(), sees_threads, replay),
        ("--target", args.target.is_some() && is_compiled, "a GPU has its own", ""),
        ("--jobs", args.jobs.is_some(), "a GPU uses no host threads", ""),
    ];
    match options.into_iter().find(|option| option.1) {
        Some((option, _, reason, way)) => Err(usage(format!(
            "`{option}` cannot be used on a GPU: {reason}\nuse `--device emu`{way}"
        ))),
        None => Ok(()),
    }
}

/// Makes GPU `index` the program's device 0. For any but the first, that hides the others.
pub fn select(command: &mut Command, index: usize) -> anyhow::Result<()> {
    const LISTS: [&str; 2] = ["HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"];
    if index == 0 {
        return Ok(());
    }
    let count = hiprun::Device::hip_count()?;
    anyhow::ensure!(
        index < count,
        "there is no hip:{index}: HIP sees {}, numbered from 0",
        crate::say::count(count as u64, "GPU")
    );
    let list = LISTS.iter().find_map(|name| env::var(name).ok().filter(|list| !list.is_empty()));
    let listed = list.and_then(|list| Some(list.split(',').nth(index)?.to_owned()));
    command.env(LISTS[0], listed.unwrap_or_else(|| index.to_string())).env_remove(LISTS[1]);
    Ok(())
}
