//! The command line of `hiprun exec`.

use std::ffi::OsString;
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

use clap::ValueHint;
use hiprun::Stack;
use hiprun::internal::syntax::values;

use crate::devices;

const AFTER_HELP: &str = "\
Put `--` before the program if it has options of its own: hiprun takes those before `--` for itself.
In the names for --dump, --report and --capture, %p is the process id and %q{NAME} an environment variable.

Examples:
  hiprun exec -- ./app --size 100
  hiprun exec vadd.hip
  hiprun exec --target gfx1100 --timeout 10m -- ctest -j4
  hiprun exec --device hip --capture saved -- ./app
  hiprun exec --report 'rank%q{PMI_RANK}.jsonl' -- mpirun -n 2 ./solver

The exit code is the program's own. These take its place, even if the program ignored the error:
  1 hiprun lacks something   3 after a fault   4 output lost, or a finding   124 time limit";

#[derive(Default, clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The program, or a source file with a `main` to compile first; then its arguments
    #[arg(value_name = "PROGRAM", required_unless_present = "lib_dir", value_hint = ValueHint::AnyPath)]
    pub command: Vec<OsString>,

    /// Bytes per thread for kernels with a dynamic stack; `auto` is what they need, or 16K on a GPU [default: the program's limit]
    #[arg(long, value_name = "auto|SIZE", value_parser = crate::run::stack, help_heading = "Launch")]
    pub stack: Option<Stack>,
    /// Room for each launch's buffered printf [default: 64M on a GPU; on the emulator, no limit]
    #[arg(long, value_name = "SIZE", value_parser = values::size, help_heading = "Launch")]
    pub printf_buffer: Option<u64>,
    /// Stop the program and its children after this long, such as 30s, and say where its kernels were
    #[arg(long, value_name = "TIME", value_parser = values::duration, help_heading = "Launch")]
    pub timeout: Option<Duration>,

    /// `hip` passes every call on to AMD's runtime, and takes over buffered printf
    #[arg(long, value_name = "emu|hip[:N]", default_value = "emu", help_heading = "Device")]
    pub device: devices::Choice,
    /// The GPU to emulate [default: one that the program has code for, else gfx942]
    #[arg(long, value_name = "gfxNNN", help_heading = "Device")]
    pub target: Option<hiprun_object::Target>,
    /// Host threads for each launch [default: one per core]
    #[arg(short, long, value_name = "N", help_heading = "Device")]
    pub jobs: Option<NonZeroU16>,
    /// Redirect with LD_LIBRARY_PATH alone, for a program that does not start with LD_AUDIT
    #[arg(long, help_heading = "Device")]
    pub no_audit: bool,
    /// Print the folder of hiprun's libamdhip64, to link with, and run nothing
    #[arg(long, conflicts_with = "command", help_heading = "Device")]
    pub lib_dir: bool,

    /// Save launches as DIR/N.capture, for `hiprun replay`; with no filter, the one that faults
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Capture")]
    pub capture: Option<PathBuf>,
    /// Save the launches of this kernel; may be repeated
    #[arg(
        short,
        long = "kernel",
        value_name = "NAME",
        requires = "capture",
        help_heading = "Capture"
    )]
    pub kernels: Vec<String>,
    /// Save the launch with this number, counting all launches from 0; may be a list
    #[arg(long = "launch", value_name = "N", value_delimiter = ',', requires = "capture")]
    #[arg(help_heading = "Capture")]
    pub launches: Vec<u64>,

    /// Also write what the kernels print to a dump, for `hiprun decode`
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub dump: Option<PathBuf>,
    /// Write records, faults, errors and a summary there as JSON Lines
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub report: Option<PathBuf>,
    /// Print counters for each kernel on stderr
    #[arg(long, help_heading = "Output")]
    pub stats: bool,
    /// Label each line of a kernel with its block, thread and, given line tables, file:line
    #[arg(long, help_heading = "Output")]
    pub ids: bool,
    /// Show only these blocks and threads, such as block=3,thread=0..4
    #[arg(long, value_name = "WHO", help_heading = "Output")]
    pub only: Vec<String>,
    /// Show only the records whose format contains TEXT; may be repeated
    #[arg(
        long = "match",
        value_name = "TEXT",
        allow_hyphen_values = true,
        help_heading = "Output"
    )]
    pub matches: Vec<String>,

    #[command(flatten)]
    pub checks: crate::sanitize::Options,
    #[command(flatten)]
    pub compiler: crate::source::Options,
}
