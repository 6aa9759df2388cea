//! The `hiprun` command: reads the command line and hands it to one subcommand.

mod build;
mod check;
mod completions;
mod decode;
mod devices;
mod exec;
mod exit;
mod extract;
mod files;
mod heap;
mod inspect;
mod lines;
mod progress;
mod replay;
mod run;
mod sanitize;
mod say;
mod signals;
mod source;

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use hiprun::internal::compile::is_source;

use exit::Exit;

/// Runs AMD GPU kernels and whole HIP programs, on the built-in emulator or on a GPU.
#[derive(Parser)]
#[command(
    name = "hiprun",
    version,
    override_usage = "hiprun [run] [OPTIONS] <FILE> [ARG]...\n       hiprun <COMMAND>",
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    arg_required_else_help = true,
    max_term_width = 110
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: run::Args,
    /// Print no notes and no progress; warnings and errors still appear
    #[arg(short, long, global = true, help_heading = None)]
    quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Launch a kernel and print what it prints (the default)
    Run(Box<run::Args>),
    /// Run a whole HIP program on the emulator, with no GPU and no ROCm, or watch it on a GPU
    Exec(Box<exec::Args>),
    /// Run a launch again on the emulator, from a file that `exec --capture` saved
    Replay(Box<replay::Args>),
    /// Print the lines that --dump saved, or decode a raw printf buffer
    Decode(Box<decode::Args>),
    /// List a file's targets, kernels, arguments, resources and formats
    Inspect(Box<inspect::Args>),
    /// Say what will go wrong at launch or at run time, and the fix
    Check(Box<check::Args>),
    /// Write out each code object as a bare ELF
    Extract(Box<extract::Args>),
    /// Compile the device code of a HIP, CUDA or OpenCL file, or of a Cargo package
    Build(Box<build::Args>),
    /// List the devices that can run kernels
    Devices(Box<devices::Args>),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

fn main() -> ExitCode {
    let mut command = Cli::command();
    let words = words(&command);
    let is_json = words.iter().take_while(|word| *word != "--").any(|word| word == "--json");
    let parsed = command
        .try_get_matches_from_mut(&words)
        .and_then(|matches| Cli::from_arg_matches(&matches));
    let cli = parsed.unwrap_or_else(|error| {
        if is_json && error.use_stderr() {
            let text = error.to_string();
            let message =
                text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            write_error_record(message, Exit::Usage);
        }
        error.exit()
    });
    say::set_quiet(cli.quiet);
    let result = match cli.command {
        None => match mistyped_command(&cli.run, &command) {
            Some(error) => Err(error),
            None => match as_program(&words).filter(|it| is_bare(it) && exec::has_main(it)) {
                Some(args) => exec::run(with_variables_of(&cli.run, *args)),
                None => run::run(cli.run),
            },
        },
        Some(Command::Run(args)) => run::run(*args),
        Some(Command::Exec(args)) => exec::run(*args),
        Some(Command::Replay(args)) => replay::run(*args),
        Some(Command::Decode(args)) => decode::run(*args),
        Some(Command::Inspect(args)) => inspect::run(*args),
        Some(Command::Check(args)) => check::run(*args),
        Some(Command::Extract(args)) => extract::run(*args),
        Some(Command::Build(args)) => build::run(*args),
        Some(Command::Devices(args)) => devices::run(*args),
        Some(Command::Completions(args)) => completions::run(args, Cli::command()),
    };
    let exit = result.unwrap_or_else(|error| Exit::report(&error));
    if matches!(exit, Exit::Failure | Exit::Usage) {
        hint(&words, exit);
    }
    if is_json && matches!(exit, Exit::Failure | Exit::Usage) {
        say::errors().iter().for_each(|message| write_error_record(message, exit));
    }
    exit.code().into()
}

/// The message is on stderr too, so nothing is lost if stdout is gone.
fn write_error_record(message: &str, exit: Exit) {
    let record = serde_json::json!({"type": "error", "message": message, "exit": exit.code()});
    let _ = writeln!(std::io::stdout(), "{record}");
}

/// The command line, with a leading `-q` moved behind the subcommand: after any option, clap would take the
/// subcommand's name for the file to run.
fn words(command: &clap::Command) -> Vec<OsString> {
    let mut words: Vec<OsString> = std::env::args_os().collect();
    if let [_, first, second, ..] = words.as_slice()
        && (first == "-q" || first == "--quiet")
        && command.find_subcommand(second).is_some()
    {
        words.swap(1, 2);
    }
    run::mask_negative_numbers(&mut words, command);
    words
}

/// The command line as one of `exec`, if it names source and has no option of a single launch.
fn as_program(words: &[OsString]) -> Option<Box<exec::Args>> {
    let (name, rest) = words.split_first()?;
    rest.iter().find(|word| is_source(word.as_ref()))?;
    let with_command = [name.as_os_str(), "exec".as_ref()].into_iter();
    match Cli::try_parse_from(with_command.chain(rest.iter().map(OsString::as_os_str)))
        .ok()?
        .command
    {
        Some(Command::Exec(args)) => Some(args),
        _ => None,
    }
}

/// `hiprun vadd.hip` can mean `exec` only with no words after the file, since those are a kernel's arguments.
fn is_bare(program: &exec::Args) -> bool {
    program.command.len() == 1
}

/// After an error, names the words that were probably meant otherwise than they were read.
fn hint(words: &[OsString], exit: Exit) {
    let is_checker = |name: &str| name.parse::<hiprun::FindingKind>().is_ok();
    let own = words.split(|word| word == "--").next().unwrap_or_default();
    let after_sanitize = own.iter().skip_while(|word| *word != "--sanitize").nth(1);
    if let Some(list) = after_sanitize.and_then(|word| word.to_str())
        && list.split(',').all(is_checker)
    {
        say::note(format_args!("to choose checkers, write --sanitize={list}"));
    } else if exit == Exit::Usage
        && let Some(program) = as_program(words).filter(|it| !is_bare(it) && exec::has_main(it))
    {
        let file = program.command[0].display();
        say::note(format_args!("to give arguments to its `main`, use `hiprun exec {file} ARG...`"));
    }
}

/// `HIPRUN_DEVICE` and `HIPRUN_STACK`, which `run` has read, hold for `hiprun FILE` with a `main` too.
fn with_variables_of(launch: &run::Args, mut program: exec::Args) -> exec::Args {
    if let devices::Choice::Hip(_) = launch.device {
        program.device = launch.device;
    }
    if launch.common.stack != hiprun::Stack::Auto {
        program.stack = Some(launch.common.stack);
    }
    program
}

/// `hiprun inspekt k.co` reads as a run of the file `inspekt`.
fn mistyped_command(args: &run::Args, command: &clap::Command) -> Option<anyhow::Error> {
    let word = args.file.as_ref().filter(|file| !file.exists())?.to_str()?;
    let names: Vec<&str> = command.get_subcommands().map(clap::Command::get_name).collect();
    let message =
        format!("`{word}` is neither a file nor a command; the commands are {}", names.join(", "));
    let next_is_file = args.arguments.first().is_some_and(|next| Path::new(next).exists());
    (next_is_file && word.chars().all(|c| c.is_ascii_alphabetic())).then(|| exit::usage(message))
}
