//! Writing a file so that a failure leaves what was there before.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::Context;

/// Replaces `path` with what `contents` writes, all at once.
pub fn write(path: &Path, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> anyhow::Result<()> {
    let fill = |file: &File| {
        let mut out = BufWriter::new(file);
        contents(&mut out).and_then(|()| out.flush())
    };
    let written = match draft(path) {
        Ok(Some((draft, target))) => fill(draft.as_file()).and_then(|()| Ok(draft.persist(target).map(drop)?)),
        Ok(None) => File::create(path).and_then(|file| fill(&file)),
        Err(error) => Err(error),
    };
    written.with_context(|| cannot_write(path))
}

/// Fails now, before any long work, if [`write`] is sure to.
pub fn check_writable(path: &Path) -> anyhow::Result<()> {
    draft(path).map(drop).with_context(|| cannot_write(path))
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

/// A temporary file and the file it will replace, through any link. None for a pipe or a device.
fn draft(path: &Path) -> io::Result<Option<(tempfile::NamedTempFile, std::path::PathBuf)>> {
    let existing = fs::metadata(path).ok();
    let target = match &existing {
        Some(metadata) if metadata.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
        Some(metadata) if !metadata.is_file() => return Ok(None),
        Some(_) => path.canonicalize()?,
        None => std::path::absolute(path)?,
    };
    let create = |path: &Path| File::create_new(path);
    let draft = tempfile::Builder::new().prefix(".hiprun").make_in(target.parent().unwrap_or(&target), create)?;
    if let Some(metadata) = existing {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    Ok(Some((draft, target)))
}
