//! `hiprun build`: from a source file or a Cargo package to a code object.

use std::ffi::OsString;
use std::path::PathBuf;

use hiprun::internal::compile::DEFAULT_TARGET;
use hiprun_object::{Target, write_bundle};

use crate::exit::Exit;
use crate::{devices, files, source};

const EXAMPLES: &str = "\
Examples:
  hiprun build kernel.hip -o kernel.co
  hiprun build kernel.cl -o kernel.co --target gfx1100 -O1 -DN=64
  hiprun build my-package -o kernel.co --target gfx90a,gfx942 -- --features fast

Environment:
  HIPRUN_CLANG   the clang to use, instead of the newest on PATH
  HIPRUN_CACHE   the folder for compiled source, instead of ~/.cache/hiprun; `off` keeps nothing
  ROCM_PATH      HIP's headers and device libraries, instead of /opt/rocm; neither is required
  RUST_SRC_PATH  Rust's library source, where the rust-src component is not installed";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A .hip, .cu, .cpp, .cc or .cl file, or a Cargo package (its folder or Cargo.toml)
    source: PathBuf,
    /// The code object to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// What to compile for; several give a bundle [default: the GPU present, else gfx942]
    #[arg(long, value_name = "gfxNNN", value_delimiter = ',')]
    target: Vec<Target>,
    /// More flags for clang, or for Cargo (-C and --cfg go to rustc)
    #[arg(last = true, value_name = "FLAGS")]
    flags: Vec<OsString>,
    #[command(flatten)]
    compiler: source::Options,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    crate::signals::watch()?;
    files::check(&[&args.source], &[&args.output])?;

    let mut objects: Vec<(Target, Vec<u8>)> = Vec::new();
    for target in if args.target.is_empty() { vec![default_target()?] } else { args.target } {
        if objects.iter().all(|(done, _)| *done != target) {
            let compile = args.compiler.compile(&args.source, target.clone()).flags(&args.flags);
            let object = source::with_messages(|messages| compile.run(messages))?;
            objects.push((target, object));
        }
    }
    files::write(&args.output, |out| match objects.as_slice() {
        [(_, object)] => out.write_all(object),
        several => write_bundle(several, out),
    })?;
    Ok(Exit::Success)
}

fn default_target() -> anyhow::Result<Target> {
    Ok(devices::gpu_target(devices::Choice::Auto).as_deref().unwrap_or(DEFAULT_TARGET).parse()?)
}
