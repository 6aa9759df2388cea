//! The command line of `hiprun run`.

use std::ffi::OsString;
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

use clap::ValueHint;
use hiprun::Stack;
use hiprun::internal::array::is_number;
use hiprun::internal::syntax::values;

use super::{globals, results};
use crate::{devices, lines, source};

const AFTER_HELP: &str = "\
Kernel arguments, in the kernel's order:
  42  -1  0x1f  2.5  true           a scalar
  f32=2  u8=7  bytes=0a0b0c0d       a scalar of a stated type; any bytes
  1024xf32  32x32xf32=1.5           a buffer, zeroed or filled
  8xi32=iota  4xi32=3,1,4,1         a buffer, counting or listed
  8xf32=rand  =randn  =uninit       a buffer, uniform, normal or never written
  '{4xf32 i32=4}'  '[4xf32 4xf32]'  a struct with a pointer in it; a buffer of pointers
  @in.npy  1024xf32=@raw.bin        a buffer from a file
  str=hello  null  local=4K         a C string; a null pointer; OpenCL local memory

Examples:
  hiprun hello.co --grid 2 --block 64
  hiprun reduce.hip 4096xf32=rand 16xf32=uninit --grid 16 --block 256 --sanitize
  hiprun scale.hip 8xf32=iota 2.5 --block 8 --show 0
  hiprun libmodel.so -k softmax @x.npy 4096xf32 --block 256 --expect 1=y.npy --rtol 1e-5
  hiprun kernel.co --grid 100 --block 256 --ids --only block=3,thread=0..4

Exit codes:
  0 success   1 could not run   2 bad command line   3 the kernel faulted
  4 output lost, a finding, or --expect differed   124 time limit   130 Ctrl-C";

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// A code object, offload bundle, program or library; or HIP, CUDA or OpenCL source or a Cargo package to compile first
    #[arg(required = true, value_hint = ValueHint::AnyPath)]
    pub file: Option<PathBuf>,
    /// The kernel's arguments (see below)
    #[arg(value_name = "ARG", value_parser = unmask)]
    pub arguments: Vec<String>,

    /// The kernel's plain, demangled or mangled name; optional when the file has one kernel
    #[arg(short, long, value_name = "NAME", help_heading = "Launch")]
    pub kernel: Option<String>,
    /// Blocks in the grid
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = values::dimensions, default_value = "1")]
    #[arg(help_heading = "Launch")]
    pub grid: [u32; 3],
    /// Threads per block [default: the kernel's required block, or 1]
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = values::dimensions, help_heading = "Launch")]
    pub block: Option<[u32; 3]>,
    /// Dynamic shared memory (LDS) per block, such as 4096 or 16K, where Triton has not recorded it [default: 0]
    #[arg(long, value_name = "SIZE", value_parser = values::size, help_heading = "Launch")]
    pub shared: Option<u64>,
    /// `auto` takes a GPU that fits the file, else the emulator; `hip` never falls back
    #[arg(long, value_name = "auto|emu|hip[:N]", env = "HIPRUN_DEVICE", default_value = "auto")]
    #[arg(hide_env_values = true, help_heading = "Device")]
    pub device: devices::Choice,
    /// Which object of a bundle to run, or what to compile for
    #[arg(long, value_name = "gfxNNN", help_heading = "Device")]
    pub target: Option<hiprun_object::Target>,

    #[command(flatten)]
    pub common: Common,
}

// The options that `run` and `replay` share.
#[derive(clap::Args)]
#[group(skip)]
pub struct Common {
    /// Write a global variable before the launch; VALUE is spelt as a kernel argument
    #[arg(long, value_name = "NAME=VALUE", value_parser = globals::setting, help_heading = "Launch")]
    pub set: Vec<(String, String)>,
    /// The seed for buffers filled with `rand` and `randn`
    #[arg(long, value_name = "N", default_value = "0", help_heading = "Launch")]
    pub seed: u64,
    /// Bytes per thread for a kernel with a dynamic stack; `measure` first tries the launch on the emulator
    #[arg(long, value_name = "auto|measure|SIZE", value_parser = stack, default_value = "auto")]
    #[arg(env = "HIPRUN_STACK", hide_env_values = true, help_heading = "Launch")]
    pub stack: Stack,
    /// Room for printf output [default: 64M on a GPU; on the emulator, no limit]
    #[arg(long, value_name = "SIZE", value_parser = values::size, help_heading = "Launch")]
    pub printf_buffer: Option<u64>,
    /// Stop the kernel after this long, such as 30s, and keep its output
    #[arg(long, value_name = "TIME", value_parser = values::duration, help_heading = "Launch")]
    pub timeout: Option<Duration>,

    /// Host threads [default: one per core]
    #[arg(short, long, value_name = "N", help_heading = "Device")]
    pub jobs: Option<NonZeroU16>,

    /// Also write a self-contained dump, for `hiprun decode`; - is stdout, in place of the text
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub dump: Option<PathBuf>,
    /// Print counters on stderr
    #[arg(long, help_heading = "Output")]
    pub stats: bool,
    #[command(flatten, next_help_heading = "Output")]
    pub lines: lines::Options,
    #[command(flatten)]
    pub results: results::Options,
    #[command(flatten)]
    pub checks: crate::sanitize::Options,
    #[command(flatten)]
    pub compiler: source::Options,
}

pub fn stack(text: &str) -> Result<Stack, String> {
    match text.trim().to_ascii_lowercase().as_str() {
        "auto" | "" => Ok(Stack::Auto),
        "measure" => Ok(Stack::Measure),
        size => values::size(size)
            .map(Stack::Bytes)
            .map_err(|why| format!("{why}; or `auto` or `measure`")),
    }
}

/// No real argument holds a NUL.
const MASK: char = '\0';

/// Hides the sign of kernel arguments such as `-1e-3`, `-0x10` and `-inf`, which clap would read as options.
pub fn mask_negative_numbers(words: &mut [OsString], command: &clap::Command) {
    let takes_value = |word: &OsString| {
        let spellings = |arg: &clap::Arg| {
            [
                arg.get_long().map(|long| format!("--{long}")),
                arg.get_short().map(|short| format!("-{short}")),
            ]
        };
        let options = command
            .get_arguments()
            .filter(|arg| arg.get_action().takes_values() && !arg.is_require_equals_set());
        options.flat_map(spellings).flatten().any(|spelling| *word == *spelling)
    };
    if words.get(1).is_some_and(|word| word != "run" && command.find_subcommand(word).is_some()) {
        return;
    }
    for at in 2..words.len() {
        if let Some(word) =
            words[at].to_str().filter(|word| word.starts_with('-') && is_number(word))
            && !takes_value(&words[at - 1])
        {
            words[at] = format!("{MASK}{word}").into();
        }
    }
}

fn unmask(word: &str) -> Result<String, std::convert::Infallible> {
    Ok(word.trim_start_matches(MASK).to_owned())
}
