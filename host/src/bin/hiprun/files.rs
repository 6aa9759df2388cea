//! The library's output files, with the command's errors.

use std::io::{self, Write};
use std::path::Path;

use hiprun::internal::files::{self, FileError};

use crate::exit::usage;

/// Replaces `path` with what `contents` writes, all at once.
pub fn write(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> anyhow::Result<()> {
    files::write(path, contents).map_err(error)
}

/// Fails now, before any long work, if [`write()`] is sure to, or would destroy something.
pub fn check(inputs: &[&Path], outputs: &[&Path]) -> anyhow::Result<()> {
    files::check(inputs, outputs).map_err(error)
}

/// A reader of stdout who has gone ends the command quietly, whatever name stdout was given.
pub fn error(error: FileError) -> anyhow::Error {
    match error {
        FileError::Unwritable { path, cause }
            if cause.kind() == io::ErrorKind::BrokenPipe && is_stdout(&path) =>
        {
            cause.into()
        }
        error if error.is_misuse() => usage(error),
        error => error.into(),
    }
}

pub fn is_stdout(path: &Path) -> bool {
    matches!(files::destination(path), Ok(files::Destination::Stdout))
}
