//! Choosing a clang, and saying how to install what is missing.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use super::CompileError;

/// The first release with `-mprintf-kind`.
const OLDEST: u32 = 17;

/// `HIPRUN_CLANG`, or else the newest clang on `PATH`.
pub fn find() -> Result<PathBuf, CompileError> {
    if let Some(chosen) = env::var_os("HIPRUN_CLANG").filter(|chosen| !chosen.is_empty()) {
        let path = PathBuf::from(chosen);
        return match Command::new(&path).arg("-dumpversion").output() {
            Ok(_) => Ok(path),
            Err(cause) => Err(CompileError::BadChosenClang { path, cause }),
        };
    }
    let folders: Vec<PathBuf> =
        env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let programs =
        folders.iter().flat_map(fs::read_dir).flatten().flatten().map(|entry| entry.path());
    let clangs: Vec<(u32, PathBuf)> =
        programs.filter_map(|path| Some((release(&path)?, path))).collect();
    // Of equal releases, the first on PATH.
    match clangs.into_iter().rev().max_by_key(|(release, _)| *release) {
        Some((OLDEST.., clang)) => Ok(clang),
        Some((release, path)) => Err(CompileError::OldClang { path, release, oldest: OLDEST }),
        None => Err(CompileError::NoClang),
    }
}

/// The major version of a program called `clang-N`, `clang` or `amdclang`.
fn release(path: &Path) -> Option<u32> {
    match path.file_name()?.to_str()? {
        "clang" | "amdclang" => ask(path, "-dumpversion")?.split('.').next()?.parse().ok(),
        name => name.strip_prefix("clang-")?.parse().ok().filter(|_| path.is_file()),
    }
}

/// How to install the linker, if `clang` cannot find it.
pub fn missing_linker(clang: &Path) -> Option<String> {
    if Path::new(&ask(clang, "-print-prog-name=ld.lld")?).is_absolute() {
        return None;
    }
    let package = release(clang).map_or("lld".into(), |release| format!("lld-{release}"));
    Some(format!(
        "clang needs LLVM's linker; install it with `apt install {package}` or `dnf install lld`"
    ))
}

fn ask(clang: &Path, question: &str) -> Option<String> {
    let answer = Command::new(clang).arg(question).output().ok()?.stdout;
    Some(String::from_utf8_lossy(&answer).trim().to_owned())
}
