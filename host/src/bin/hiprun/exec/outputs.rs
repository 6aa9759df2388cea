//! The files of `--dump`, `--report` and `--capture`, which the program's own processes write.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use anyhow::Context;
use hiprun::internal::files::{Destination, Dump, destination};
use hiprun::internal::session::{self, Log, OutputKind, Session};

use crate::{exit, files, say};

/// Fails now if a file is sure to fail later. Those that all processes share are emptied, so that
/// none is left from an earlier run.
pub fn prepare(session: &Session, log: &Log, command: &[OsString]) -> anyhow::Result<()> {
    let mut checked = Vec::new();
    let mut shared = Vec::new();
    for (kind, pattern) in session.outputs() {
        let [one, another] = samples(pattern)?;
        if one == another {
            shared.push((kind, one.clone()));
        }
        if one.parent() == another.parent() {
            checked.push(one);
        }
    }
    let words = Vec::from_iter(command.iter().map(Path::new));
    files::check(&words, &Vec::from_iter(checked.iter().map(PathBuf::as_path)))?;
    for (kind, path) in shared {
        if let Ok(Destination::File(_)) = destination(&path) {
            log.open_output(kind, &path).map_err(files::error)?;
        }
    }
    session.capture.as_deref().map_or(Ok(()), prepare_folder)
}

/// Makes as much of the folder as all processes share, and tries writing there.
fn prepare_folder(pattern: &Path) -> anyhow::Result<()> {
    let [one, another] = samples(pattern)?;
    let shared = one.components().zip(another.components()).take_while(|(a, b)| a == b);
    let folder: PathBuf = shared.map(|(part, _)| part).collect();
    let tried = std::fs::create_dir_all(&folder).and_then(|()| tempfile::tempfile_in(&folder));
    tried.map(drop).with_context(|| format!("cannot write captures to {}", folder.display()))
}

/// What `pattern` would be in two different processes.
fn samples(pattern: &Path) -> anyhow::Result<[PathBuf; 2]> {
    let sample = |process: u32| {
        let path = session::expand(pattern, process, &|_| Some(process.to_string().into()));
        path.map_err(|why| exit::usage(format!("{}: {why}", pattern.display())))
    };
    Ok([sample(0)?, sample(1)?])
}

/// The program may change its folder. A `%` in the name of ours is no part of the pattern.
pub fn absolute(pattern: &Path) -> anyhow::Result<PathBuf> {
    if pattern.as_os_str() == "-" {
        return Ok(pattern.to_owned());
    }
    absolute_folder(pattern)
}

pub fn absolute_folder(pattern: &Path) -> anyhow::Result<PathBuf> {
    let here = std::env::current_dir().context("cannot find the current folder")?;
    let pieces = Vec::from_iter(here.as_os_str().as_bytes().split(|&byte| byte == b'%'));
    Ok(PathBuf::from(OsString::from_vec(pieces.join(&b"%%"[..]))).join(pattern))
}

/// Makes a dump to which no launch was added one that opens, and says if nothing was captured.
pub fn finish(session: &Session, log: &Log) -> anyhow::Result<()> {
    if session.capture.is_some() && log.outputs(OutputKind::Capture).is_empty() {
        if session.capture_kernels.is_empty() && session.capture_launches.is_empty() {
            say::note(
                "nothing was captured: without `-k` or `--launch`, only a launch that faults is",
            );
        } else {
            say::warning("nothing was captured: no launch fits `-k` and `--launch`");
        }
    }
    let mut dumps = log.outputs(OutputKind::Dump);
    dumps.retain(|path| path.metadata().is_ok_and(|file| file.len() == 0));
    dumps.iter().try_for_each(|path| Dump::new(path).finish().map_err(files::error))
}
