//! The files that all processes of a session share.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::files::{self, Destination, FileError};

/// What happened in a process. Of two, the greater decides the exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    /// It called HIP.
    Used,
    /// Output was lost or is in doubt, or a checker found something.
    Suspect,
    /// A kernel faulted, or the host followed a device pointer.
    Fault,
    /// hiprun could not do something.
    Failure,
    /// The time limit passed.
    TimedOut,
}

impl Event {
    const ALL: [Self; 5] = [Self::Used, Self::Suspect, Self::Fault, Self::Failure, Self::TimedOut];

    /// The code that takes the place of the program's own.
    pub fn exit_code(self) -> Option<u8> {
        match self {
            Self::Used => None,
            Self::Suspect => Some(4),
            Self::Fault => Some(3),
            Self::Failure => Some(1),
            Self::TimedOut => Some(124),
        }
    }
}

/// The file that all processes of a session append to.
#[derive(Clone, Debug, PartialEq)]
pub struct Log(pub(super) PathBuf);

impl Log {
    /// Starts an empty one.
    pub fn create(path: PathBuf) -> io::Result<Self> {
        File::create_new(&path)?;
        std::path::absolute(path).map(Self)
    }

    /// Notes an event of this process.
    pub fn add(&self, event: Event) -> io::Result<()> {
        let line = format!("{} {event:?}\n", std::process::id());
        File::options().append(true).open(&self.0)?.write_all(line.as_bytes())
    }

    /// Each event, with the id of its process.
    pub fn events(&self) -> io::Result<Vec<(u32, Event)>> {
        let parse = |line: &str| {
            let (process, name) = line.split_once(' ')?;
            Some((
                process.parse().ok()?,
                Event::ALL.into_iter().find(|event| format!("{event:?}") == name)?,
            ))
        };
        Ok(fs::read_to_string(&self.0)?.lines().filter_map(parse).collect())
    }

    /// Opens a file to append to. The first process of the session that does so empties it.
    pub fn open_output(&self, kind: OutputKind, path: &Path) -> Result<SharedOutput, FileError> {
        let unwritable = |cause| FileError::Unwritable { path: path.to_owned(), cause };
        let list = File::options().create(true).append(true).open(self.list_of(kind));
        let mut list = list.map_err(unwritable)?;
        let out: Box<dyn Write + Send> = match files::destination(path)? {
            Destination::File(file) => {
                list.lock().map_err(unwritable)?;
                if !self.outputs(kind).contains(&file) {
                    files::check(&[], &[path])?;
                    files::write(path, |_| Ok(()))?;
                    list.write_all(&[file.as_os_str().as_bytes(), b"\0"].concat())
                        .map_err(unwritable)?;
                }
                list.unlock().map_err(unwritable)?;
                Box::new(BufWriter::new(
                    File::options().append(true).open(file).map_err(unwritable)?,
                ))
            }
            _ => Box::new(files::create(path)?),
        };
        Ok(SharedOutput { path: path.to_owned(), out, list })
    }

    /// Lists a file that one process is to write alone. Returns false if another has listed it.
    pub fn claim(&self, kind: OutputKind, path: &Path) -> io::Result<bool> {
        let mut list = File::options().create(true).append(true).open(self.list_of(kind))?;
        list.lock()?;
        if self.outputs(kind).iter().any(|listed| listed == path) {
            return Ok(false);
        }
        list.write_all(&[path.as_os_str().as_bytes(), b"\0"].concat()).map(|()| true)
    }

    /// The regular files that have been opened.
    pub fn outputs(&self, kind: OutputKind) -> Vec<PathBuf> {
        let list = fs::read(self.list_of(kind)).unwrap_or_default();
        let names = list.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        names.map(|name| OsStr::from_bytes(name).into()).collect()
    }

    fn list_of(&self, kind: OutputKind) -> PathBuf {
        self.0.with_extension(format!("{kind:?}"))
    }
}

/// Which option a file is for.
#[derive(Clone, Copy, Debug)]
pub enum OutputKind {
    /// `--dump`.
    Dump,
    /// `--report`.
    Report,
    /// `--capture`.
    Capture,
}

/// An output file that other processes of the session may be writing too.
pub struct SharedOutput {
    path: PathBuf,
    out: Box<dyn Write + Send>,
    /// Its lock is held by whoever writes.
    list: File,
}

impl SharedOutput {
    /// Adds what `contents` writes, in one piece.
    pub fn append(
        &mut self,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), FileError> {
        let written = self.list.lock().and_then(|()| contents(&mut self.out));
        let written = written.and_then(|()| self.out.flush()).and(self.list.unlock());
        written.map_err(|cause| FileError::Unwritable { path: self.path.clone(), cause })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }
}
