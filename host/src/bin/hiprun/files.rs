//! Writing a file so that a failure leaves what was there before.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::exit::usage;

/// Replaces `path` with what `contents` writes, all at once.
pub fn write(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    let written = hiprun_decoder::internal::write_atomically(path, |file| {
        let mut out = BufWriter::new(file);
        contents(&mut out).and_then(|()| out.flush())
    });
    written.with_context(|| cannot_write(path))
}

/// Fails now, before any long work, if [`write()`] is sure to, or would replace `input` or another of `outputs`.
pub fn check_outputs<'a>(
    input: &Path,
    outputs: impl IntoIterator<Item = &'a Path>,
) -> anyhow::Result<()> {
    let mut taken = vec![identity(input)];
    for path in outputs {
        check_writable(path)?;
        let name = path.display();
        let file = identity(path);
        match taken.iter().position(|other| file.is_some() && *other == file) {
            Some(0) => return Err(usage(format!("{name} would overwrite the input"))),
            Some(_) => return Err(usage(format!("{name} would be written twice"))),
            None => taken.push(file),
        }
    }
    Ok(())
}

/// One spelling for a regular file, present or to come. A device or a pipe loses nothing by being written.
fn identity(path: &Path) -> Option<PathBuf> {
    if path.exists() {
        return path.canonicalize().ok().filter(|path| path.is_file());
    }
    let folder = std::path::absolute(path).ok()?.parent()?.canonicalize();
    Some(folder.ok()?.join(path.file_name()?))
}

fn check_writable(path: &Path) -> anyhow::Result<()> {
    let probe = || match path.metadata() {
        Ok(existing) if existing.is_dir() => Err(io::ErrorKind::IsADirectory.into()),
        Ok(_) => Ok(()),
        Err(_) => tempfile::tempfile_in(std::path::absolute(path)?.with_file_name(".")).map(drop),
    };
    probe().with_context(|| cannot_write(path))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
