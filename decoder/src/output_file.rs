//! The one way in which hiprun writes a file: it appears whole, or what was there stays.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// What a path leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    /// This process's standard output, whatever that is.
    Stdout,
    /// Its standard error.
    Stderr,
    /// A device, a pipe or another open descriptor. It is appended to.
    Stream(PathBuf),
    /// A regular file, present or to come, by a path without links. It is replaced.
    File(PathBuf),
}

impl Destination {
    /// Follows the links in `path`, also one whose target is missing.
    ///
    /// # Errors
    ///
    /// If the path names a folder, or lies in one that is missing.
    pub fn of(path: &Path) -> io::Result<Self> {
        let descriptors = fs::canonicalize("/dev/fd").ok();
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            let spelling = path.as_os_str().as_encoded_bytes();
            let names_folder = spelling.ends_with(b"/") || spelling.ends_with(b"/.");
            let absolute = std::path::absolute(&path)?;
            let parts = absolute.parent().zip(absolute.file_name());
            let (folder, name) =
                parts.filter(|_| !names_folder).ok_or(io::ErrorKind::IsADirectory)?;
            let folder = fs::canonicalize(folder)?;
            let place = folder.join(name);
            if Some(&folder) == descriptors.as_ref() {
                return Ok(match name.to_str() {
                    Some("1") => Self::Stdout,
                    Some("2") => Self::Stderr,
                    _ => Self::Stream(place),
                });
            }
            match fs::symlink_metadata(&place) {
                Ok(found) if found.is_symlink() => path = folder.join(fs::read_link(&place)?),
                Ok(found) if found.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
                Ok(found) if !found.is_file() => return Ok(Self::Stream(place)),
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => return Ok(Self::File(place)),
            }
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }
}

/// A file that is being written. Until it is [published](Self::publish), it has a temporary name.
pub struct OutputFile {
    out: BufWriter<Box<dyn Write + Send>>,
    draft: Option<Draft>,
}

struct Draft {
    file: File,
    name: TempPath,
    target: PathBuf,
    _listed: Temporary,
}

impl OutputFile {
    /// Opens `destination`. For a named pipe, that waits for a reader.
    ///
    /// # Errors
    ///
    /// If it cannot be opened, or is a read-only file.
    pub fn create(destination: &Destination) -> io::Result<Self> {
        let mut draft = None;
        let out: Box<dyn Write + Send> = match destination {
            Destination::Stdout => Box::new(io::stdout()),
            Destination::Stderr => Box::new(io::stderr()),
            Destination::Stream(path) => Box::new(File::options().append(true).open(path)?),
            Destination::File(path) => Box::new(draft.insert(Draft::of(path)?).file.try_clone()?),
        };
        Ok(Self { out: BufWriter::new(out), draft })
    }

    /// Puts what is written so far in the old file's place. What is written later is appended.
    ///
    /// # Errors
    ///
    /// If the file system fails. The old file then stays.
    pub fn publish(&mut self) -> io::Result<()> {
        self.out.flush()?;
        if let Some(draft) = self.draft.take() {
            draft.file.sync_all()?;
            draft.name.persist(&draft.target)?;
        }
        Ok(())
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl Draft {
    fn of(target: &Path) -> io::Result<Self> {
        let permissions = fs::metadata(target).ok().map(|old| old.permissions());
        if let Some(permissions) = &permissions {
            // A rename asks only whether the folder may be written, and root may write anything.
            if permissions.readonly() {
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
            }
            File::options().append(true).open(target)?;
        }
        let folder = target.parent().unwrap_or(target);
        let mut temporaries = temporaries();
        let made = tempfile::Builder::new()
            .prefix(".hiprun")
            .make_in(folder, |path| File::create_new(path))?;
        let (file, name) = made.into_parts();
        temporaries.push(name.to_path_buf());
        drop(temporaries);
        let draft =
            Self { _listed: Temporary(name.to_path_buf()), file, name, target: target.to_owned() };
        if let Some(permissions) = permissions {
            draft.file.set_permissions(permissions)?;
        }
        Ok(draft)
    }
}

fn temporaries() -> MutexGuard<'static, Vec<PathBuf>> {
    static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// While this lives, [`remove_temporaries`] removes a file or a folder.
pub struct Temporary(PathBuf);

impl Temporary {
    /// Lists `path`, which its owner removes in the ordinary course of things.
    pub fn new(path: &Path) -> Self {
        temporaries().push(path.to_owned());
        Self(path.to_owned())
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        temporaries().retain(|path| *path != self.0);
    }
}

/// For a process that is about to end without unwinding. Any thread that goes on to make a file waits for ever.
pub fn remove_temporaries() {
    let temporaries = temporaries();
    for path in temporaries.iter() {
        fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)).ok();
    }
    std::mem::forget(temporaries);
}
