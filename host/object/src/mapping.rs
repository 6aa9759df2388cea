//! Large files, which are mapped so that only what is used is read.
//!
//! Touching a mapping past the end of its file kills the process, and a compiler that rebuilds a
//! file in place first empties it. So the mapping serves only to list the file and to expand
//! compressed bundles, and the file's length is checked before each expansion. Objects are read
//! into memory of their own. What remains open is a file that shrinks during one such step.

use std::fs::File;
use std::os::unix::fs::FileExt;

use bytes::Bytes;

use crate::error::{Error, Result};

#[derive(Debug)]
pub(crate) struct Mapping {
    file: File,
    pub bytes: Bytes,
}

impl Mapping {
    pub fn new(file: File) -> Result<Self> {
        // SAFETY: nothing here writes to the file. The head of this module says what is done about
        // another process that does.
        let bytes = Bytes::from_owner(unsafe { memmap2::Mmap::map(&file) }?);
        Ok(Self { file, bytes })
    }

    pub fn check_length(&self) -> Result<()> {
        let is_whole = self.file.metadata()?.len() >= self.bytes.len() as u64;
        if is_whole { Ok(()) } else { Err(Error::Shrank) }
    }

    /// A copy of `part`, which is some of the mapped bytes, made without touching them.
    pub fn read(&self, part: &[u8]) -> Result<Bytes> {
        let offset = part.as_ptr().addr() - self.bytes.as_ptr().addr();
        let mut copy = vec![0; part.len()];
        self.file.read_exact_at(&mut copy, offset as u64)?;
        Ok(copy.into())
    }
}
