//! `hiprun completions`.

use std::io::Write;

use crate::exit::Exit;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hiprun completions bash > ~/.local/share/bash-completion/completions/hiprun
  hiprun completions fish > ~/.config/fish/completions/hiprun.fish")]
pub struct Args {
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

pub fn run(args: Args, mut command: clap::Command) -> anyhow::Result<Exit> {
    // clap_complete panics when a write fails, as it does on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "hiprun", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(Exit::Success)
}
