//! An input file. It is read and never mapped, since a mapped file that shrinks kills the process.

use std::fs::File;
use std::io;
use std::path::Path;

use hiprun_decoder::Input;

pub enum Source {
    Stdin,
    File(File),
}

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

impl Source {
    pub fn open(path: &Path) -> io::Result<Self> {
        if is_stdin(path) { Ok(Self::Stdin) } else { File::open(path).map(Self::File) }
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
