//! `hiprun build`: from a source file or a Cargo package to a code object.

mod bundle;
mod cargo;
mod clang;
mod find_clang;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use hiprun_object::{Object, Target};

use crate::exit::{self, Exit};
use crate::{devices, files};

/// What to compile for where there is no GPU.
pub const DEFAULT_TARGET: &str = "gfx942";

const EXAMPLES: &str = "\
Examples:
  hiprun build kernel.hip -o kernel.co
  hiprun build kernel.cl -o kernel.co --target gfx1100 -- -O1 -DN=64
  hiprun build my-package -o kernel.co --target gfx90a,gfx942 -- --features fast

Environment:
  HIPRUN_CLANG   the clang to use, instead of the newest on PATH
  ROCM_PATH      HIP's headers and device libraries, instead of /opt/rocm; neither is required
  RUST_SRC_PATH  Rust's library source, where the rust-src component is not installed";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A .hip or .cl file, or a Cargo package (its folder or Cargo.toml)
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
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    files::check_outputs(&args.source, [args.output.as_path()])?;

    let mut objects: Vec<(Target, Vec<u8>)> = Vec::new();
    for target in if args.target.is_empty() { vec![default_target()?] } else { args.target } {
        if objects.iter().all(|(done, _)| *done != target) {
            let object = compile_with(&args.source, &target, &args.flags)?;
            objects.push((target, object));
        }
    }
    files::write(&args.output, |out| match objects.as_slice() {
        [(_, object)] => out.write_all(object),
        several => bundle::write(several, out),
    })?;
    Ok(Exit::Success)
}

fn default_target() -> anyhow::Result<Target> {
    Ok(devices::gpu_target(devices::Choice::Auto).as_deref().unwrap_or(DEFAULT_TARGET).parse()?)
}

/// Whether `path` is something to compile, by its name alone.
pub fn is_source(path: &Path) -> bool {
    Source::recognise(path).is_some()
}

/// A bare ELF with line tables, for `hiprun SOURCE`.
pub fn compile(source: &Path, target: &str) -> anyhow::Result<Vec<u8>> {
    compile_with(source, &target.parse().map_err(exit::usage)?, &[])
}

fn compile_with(path: &Path, target: &Target, flags: &[OsString]) -> anyhow::Result<Vec<u8>> {
    let name = path.display();
    fs::metadata(path).with_context(|| format!("cannot read {name}"))?;
    let elf = match Source::recognise(path) {
        Some(Source::File(language)) => clang::compile(path, language, target, flags)?,
        Some(Source::Package(manifest)) => cargo::compile(&manifest, target, flags)?,
        None => {
            return Err(exit::usage(format!(
                "{name} is not a .hip file, a .cl file or a folder with a Cargo.toml"
            )));
        }
    };
    let object = Object::parse(elf)
        .with_context(|| format!("cannot use what the compiler made of {name}"))?;
    // Compilers list a format once per call, and ROCm 6 prints nothing if one repeats.
    Ok(object.without_repeated_formats()?)
}

enum Source {
    File(clang::Language),
    Package(PathBuf),
}

impl Source {
    fn recognise(path: &Path) -> Option<Self> {
        let manifest = path.join("Cargo.toml");
        if manifest.is_file() {
            return Some(Self::Package(manifest));
        }
        if path.ends_with("Cargo.toml") {
            return Some(Self::Package(path.to_owned()));
        }
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "hip" => Some(Self::File(clang::Language::Hip)),
            "cl" => Some(Self::File(clang::Language::OpenCl)),
            _ => None,
        }
    }
}
