//! An input file. It is read and never mapped, since a mapped file that shrinks kills the process.

use std::fs::File;
use std::io;
use std::os::fd::AsFd;
use std::path::Path;

use hiprun_decoder::Input;

use super::relay::Relay;

pub struct Source(File);

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

impl Source {
    pub fn open(path: &Path) -> io::Result<Self> {
        // Stdin is read as a file, since std's buffer for it would hold bytes that a relay passes by.
        let file = if is_stdin(path) {
            io::stdin().as_fd().try_clone_to_owned()?.into()
        } else {
            File::open(path)?
        };
        Ok(Self(file))
    }

    pub fn input(&self) -> Input<'_> {
        Relay::new(&self.0).map_or_else(Input::stream, Input::stream)
    }

    /// Known only for a regular file.
    pub fn length(&self) -> Option<u64> {
        self.0.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len())
    }
}
