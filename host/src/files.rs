//! Output files: checked before the work, and written so that a failure leaves what was there.

use std::fs::Metadata;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use hiprun_decoder::Output;
pub use hiprun_decoder::internal::{Destination, OutputFile, Spool, Temporary, remove_temporaries};

/// hiprun writes none of these, so such a name is a slip of the hand or of the shell's completion.
const SOURCE_EXTENSIONS: [&str; 14] =
    ["hip", "cl", "clcpp", "cu", "cuh", "c", "cc", "cpp", "cxx", "h", "hpp", "rs", "py", "toml"];

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("{} would overwrite the input", .0.display())]
    IsInput(PathBuf),
    #[error("{} would overwrite a source file", .0.display())]
    IsSource(PathBuf),
    #[error("{} would be written twice", .0.display())]
    Twice(PathBuf),
    #[error("{} is where {stream} goes; name /dev/{stream} to append to it", path.display())]
    IsRedirected { path: PathBuf, stream: &'static str },
    /// The cause is no `source`, so that a closed pipe here is never taken for the one on stdout.
    #[error("cannot write {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
}

impl FileError {
    /// Whether the names that the user gave are at odds, rather than the file system at fault.
    pub fn is_misuse(&self) -> bool {
        !matches!(self, Self::Unwritable { .. })
    }
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> FileError {
    |cause| FileError::Unwritable { path: path.to_owned(), cause }
}

/// What `path` leads to. `-` is stdout.
pub fn destination(path: &Path) -> Result<Destination, FileError> {
    if path.as_os_str() == "-" {
        return Ok(Destination::Stdout);
    }
    Destination::of(path).map_err(unwritable(path))
}

pub fn create(path: &Path) -> Result<OutputFile, FileError> {
    OutputFile::create(&destination(path)?).map_err(unwritable(path))
}

/// Replaces `path` with what `contents` writes, all at once.
pub fn write(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    let mut file = create(path)?;
    contents(&mut file).and_then(|()| file.publish()).map_err(unwritable(path))
}

/// Fails now, before any long work, if an output cannot be written or would destroy something.
pub fn check(inputs: &[&Path], outputs: &[&Path]) -> Result<(), FileError> {
    let inputs: Vec<_> = inputs.iter().filter_map(|path| identity(path.metadata())).collect();
    let redirections =
        [("stdout", open_identity(io::stdout())), ("stderr", open_identity(io::stderr()))];
    let mut replaced = Vec::new();
    for &path in outputs {
        let destination = destination(path)?;
        let old = match &destination {
            Destination::Stdout => redirections[0].1,
            Destination::Stderr => redirections[1].1,
            Destination::Stream(place) | Destination::File(place) => identity(place.metadata()),
        };
        if old.is_some_and(|old| inputs.contains(&old)) {
            return Err(FileError::IsInput(path.into()));
        }
        match &destination {
            Destination::Stdout | Destination::Stderr => {}
            Destination::Stream(place) => check_stream(place).map_err(unwritable(path))?,
            Destination::File(place) => {
                if replaced.contains(place) {
                    return Err(FileError::Twice(path.into()));
                }
                if old.is_some() && has_source_name(place) {
                    return Err(FileError::IsSource(path.into()));
                }
                let redirection = redirections.iter().find(|(_, to)| old.is_some() && *to == old);
                if let Some(&(stream, _)) = redirection {
                    return Err(FileError::IsRedirected { path: path.into(), stream });
                }
                OutputFile::create(&destination).map_err(unwritable(path))?;
                replaced.push(place.clone());
            }
        }
    }
    Ok(())
}

/// The same for every name of a regular file. A device or a pipe loses nothing by being written.
fn identity(metadata: io::Result<Metadata>) -> Option<(u64, u64)> {
    metadata.ok().filter(Metadata::is_file).map(|file| (file.dev(), file.ino()))
}

fn open_identity(stream: impl AsFd) -> Option<(u64, u64)> {
    identity(
        stream.as_fd().try_clone_to_owned().and_then(|copy| std::fs::File::from(copy).metadata()),
    )
}

fn has_source_name(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    SOURCE_EXTENSIONS.iter().any(|source| extension.eq_ignore_ascii_case(source))
}

/// Does not open it, since the reader of a named pipe would take the closing for the end.
fn check_stream(path: &Path) -> io::Result<()> {
    if path.metadata()?.file_type().is_socket() {
        return Err(io::Error::other("it is a socket"));
    }
    let name = std::ffi::CString::new(path.as_os_str().as_bytes())?;
    // SAFETY: the name is a C string.
    match unsafe { libc::access(name.as_ptr(), libc::W_OK) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// A dump of any number of launches, in the order of their ends. It opens after each.
pub struct Dump {
    path: PathBuf,
    /// Where spools go: on the dump's own disk, if it has one.
    folder: PathBuf,
    file: Option<OutputFile>,
}

impl Dump {
    /// Touches no file yet.
    pub fn new(path: &Path) -> Self {
        let folder = match destination(path) {
            Ok(Destination::File(file)) => file.with_file_name(""),
            _ => std::env::temp_dir(),
        };
        Self { path: path.to_owned(), folder, file: None }
    }

    /// Room for the records of a launch while it runs.
    pub fn launch(&self) -> Spool {
        Spool::new(&self.folder)
    }

    /// Adds a launch that has ended. `last` is its report's output.
    pub fn append(&mut self, spool: Spool, last: &Output) -> Result<(), FileError> {
        let file = match &mut self.file {
            Some(file) => file,
            None => self.file.insert(create(&self.path)?),
        };
        let written = spool.write_dump(last, &mut *file).and_then(|()| file.publish());
        written.map_err(unwritable(&self.path))
    }

    /// Writes an empty dump if no launch was added.
    pub fn finish(&mut self) -> Result<(), FileError> {
        match self.file {
            Some(_) => Ok(()),
            None => self.append(self.launch(), &Output::default()),
        }
    }
}
