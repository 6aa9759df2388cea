//! From PROGRAM, which may be source, to the file to start.

use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use hiprun::internal::compile::{Compile, DEFAULT_TARGET, is_source};
use hiprun_object::Container;

use super::Args;
use crate::{devices, signals, source};

/// The file to start: the PROGRAM itself, or what it compiles to in `scratch`.
pub fn program(args: &Args, libraries: &Path, scratch: &Path) -> anyhow::Result<PathBuf> {
    let file = Path::new(&args.command[0]);
    if !is_source(file) {
        args.compiler.refuse_for(file)?;
        ensure!(
            !is_device_code(file),
            "{} is device code, not a program; to launch one of its kernels, use `hiprun run`",
            file.display()
        );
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

/// Linkers mark a code object as executable, and `execvp` would then give it to the shell as a script.
fn is_device_code(file: &Path) -> bool {
    let is_looked_up_on_path = !file.as_os_str().as_bytes().contains(&b'/');
    let mut start = [0; 64];
    !is_looked_up_on_path
        && file.is_file()
        && File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && Container::is_only_for_devices(&start)
}

/// Source asks for no release of HIP. It gets the one that the runtime is tested against, but CUDA
/// gets the first whose last error stays until it is read, as CUDA's does.
pub fn release(file: &Path) -> Option<u32> {
    let is_cuda = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cu"));
    is_source(file).then_some(if is_cuda { 7 } else { 6 })
}

/// Whether PROGRAM is a source file with a `main`.
pub fn has_main(args: &Args) -> bool {
    let Some(file) = args.command.first() else { return false };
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
