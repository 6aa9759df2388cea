//! A PROGRAM that is source.

use std::path::{Path, PathBuf};

use hiprun::internal::compile::{Compile, DEFAULT_TARGET, is_source};

use super::Args;
use crate::{devices, signals, source};

/// The file to start: the PROGRAM itself, or what it compiles to in `scratch`.
pub fn program(args: &Args, libraries: &Path, scratch: &Path) -> anyhow::Result<PathBuf> {
    let file = Path::new(&args.command[0]);
    if !is_source(file) {
        args.compiler.refuse_for(file)?;
        return Ok(file.to_owned());
    }
    let folder = scratch.join("bin");
    std::fs::create_dir(&folder)?;
    let program = folder.join(file.file_stem().unwrap_or("program".as_ref()));
    let compile = compilation(args, file)?;
    let link =
        || source::with_messages(|messages| compile.link_program(&program, libraries, messages));
    signals::put_off_during(scratch, link)??;
    Ok(program)
}

/// Source asks for no release of HIP. It gets the one that the runtime is tested against, but CUDA
/// gets the first whose last error stays until it is read, as CUDA's does.
pub fn release(file: &Path) -> Option<u32> {
    let is_cuda = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cu"));
    is_source(file).then_some(if is_cuda { 7 } else { 6 })
}

/// Whether the command line is only options and one source file with a `main`.
pub fn is_whole_program(args: &Args) -> bool {
    let [file] = args.command.as_slice() else { return false };
    // What is wrong with a file is said when it is compiled.
    is_source(file.as_ref())
        && compilation(args, file.as_ref()).is_ok_and(|it| it.has_main().unwrap_or(false))
}

fn compilation(args: &Args, file: &Path) -> anyhow::Result<Compile> {
    let target = match &args.target {
        Some(target) => target.clone(),
        None => devices::gpu_target(args.device).as_deref().unwrap_or(DEFAULT_TARGET).parse()?,
    };
    Ok(args.compiler.compile(file, target))
}
