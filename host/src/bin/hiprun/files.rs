//! Writing a file so that a failure leaves what was there before.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::Context;

/// Replaces `path` with what `contents` writes, all at once.
pub fn write(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    let written = hiprun_decoder::write_atomically(path, |file| {
        let mut out = BufWriter::new(file);
        contents(&mut out).and_then(|()| out.flush())
    });
    written.with_context(|| cannot_write(path))
}

/// Fails now, before any long work, if [`write()`] is sure to.
pub fn check_writable(path: &Path) -> anyhow::Result<()> {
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
