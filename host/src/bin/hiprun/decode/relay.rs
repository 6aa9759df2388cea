//! Reads a pipe without getting in the way of its writer.
//!
//! Linux locks a pipe for the whole of each copy, and wakes the writer of a full pipe at each read. So all that the pipe
//! holds is first spliced, with no copy, into a pipe of our own, and is read from there.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::ptr::null_mut;

/// A pipe of the default size holds half a batch, so its writer and we would take turns.
const PIPE_BYTES: libc::c_int = 1 << 20;

pub struct Relay<R> {
    source: R,
    reader: PipeReader,
    writer: PipeWriter,
    /// How many bytes our own pipe holds.
    held: usize,
}

impl<R: AsFd> Relay<R> {
    /// Gives `source` back if it is no pipe, or we can get no large one.
    pub fn new(source: R) -> Result<Self, R> {
        match enlarge(source.as_fd()).then(io::pipe) {
            Some(Ok((reader, writer))) if enlarge(writer.as_fd()) => {
                Ok(Self { source, reader, writer, held: 0 })
            }
            _ => Err(source),
        }
    }
}

impl<R: AsFd + Read> Read for Relay<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.held == 0 {
            let from = self.source.as_fd().as_raw_fd();
            let to = self.writer.as_raw_fd();
            // SAFETY: both descriptors are open, and a pipe takes no offset.
            let moved =
                unsafe { libc::splice(from, null_mut(), to, null_mut(), PIPE_BYTES as usize, 0) };
            match usize::try_from(moved) {
                Ok(0) => return Ok(0),
                Ok(moved) => self.held = moved,
                // A plain read works, or tells why not.
                Err(_) => return self.source.read(into),
            }
        }
        let count = self.reader.read(into)?;
        self.held -= count;
        Ok(count)
    }
}

/// Whether it is a pipe, and now a large one.
fn enlarge(descriptor: BorrowedFd<'_>) -> bool {
    // SAFETY: it takes no pointer. For what is no pipe it fails, which does no harm.
    unsafe { libc::fcntl(descriptor.as_raw_fd(), libc::F_SETPIPE_SZ, PIPE_BYTES) >= 0 }
}
