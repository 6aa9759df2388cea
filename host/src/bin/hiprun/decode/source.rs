//! An input file. It is read and never mapped, since a mapped file that shrinks kills the process.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::Path;

use hiprun_decoder::Input;

/// A pipe of the default size holds half a batch, so its writer and we would take turns.
const PIPE_BYTES: libc::c_int = 1 << 20;

pub enum Source {
    Stdin,
    File(File),
}

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

impl Source {
    pub fn open(path: &Path) -> io::Result<Self> {
        let source = if is_stdin(path) { Self::Stdin } else { Self::File(File::open(path)?) };
        let descriptor = match &source {
            Self::Stdin => libc::STDIN_FILENO,
            Self::File(file) => file.as_raw_fd(),
        };
        // SAFETY: it takes no pointer. For what is no pipe it fails, which does no harm.
        unsafe { libc::fcntl(descriptor, libc::F_SETPIPE_SZ, PIPE_BYTES) };
        Ok(source)
    }

    pub fn input(&self) -> Input<'_> {
        match self {
            Self::Stdin => Input::stream(io::stdin()),
            Self::File(file) => Input::stream(file),
        }
    }

    /// Known only for a regular file.
    pub fn length(&self) -> Option<u64> {
        let Self::File(file) = self else {
            return None;
        };
        file.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len())
    }
}
