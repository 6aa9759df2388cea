//! `hiprun extract`: writes out each code object of a file as a bare ELF.

use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;

use crate::exit::Exit;
use crate::inspect::Input;
use crate::{files, signals};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hiprun extract libkernels.so -o objects
  hiprun extract program --target gfx942 -o objects")]
pub struct Args {
    /// The folder to write to; it is created if need be
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    input: Input,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    signals::watch()?;
    let file = args.input.open(None)?;
    std::fs::create_dir_all(&args.output)
        .with_context(|| format!("cannot create {}", args.output.display()))?;
    let stem = args.input.file.file_stem().unwrap_or_default().to_string_lossy();
    let stem = &stem[..stem.floor_char_boundary(128)];

    let mut times_used = HashMap::new();
    let mut listing = Vec::new();
    let mut worst = Exit::Success;
    let exit = file.for_each(hiprun_object::Entry::bytes, |entry, bytes| {
        // No text from the file gets into a name: a target is written anew from what was understood of it.
        let mut name = format!("{stem}.{}", entry.target().to_string().replace(':', "_"));
        if let Some(unit) = file.unit(entry) {
            name += &format!(".unit{unit}");
        }
        let times = *times_used.entry(name.clone()).and_modify(|times| *times += 1).or_insert(1);
        let suffix = if times == 1 { ".co".to_owned() } else { format!(".{times}.co") };
        let path = args.output.join(name + &suffix);
        let written = files::check(&[&args.input.file], &[&path])
            .and_then(|()| files::write(&path, |out| out.write_all(&bytes)));
        match written {
            Ok(()) => writeln!(listing, "{}", path.display())?,
            Err(error) => worst = worst.max(Exit::report(&error)),
        }
        Ok(())
    })?;
    // Listed last, so that a closed pipe does not end the work early.
    if let Err(error) = std::io::stdout().write_all(&listing) {
        worst = worst.max(Exit::report(&error.into()));
    }
    Ok(exit.max(worst))
}
