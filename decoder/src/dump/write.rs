//! Writes the blocks of a dump.

use std::io::{self, BufReader, BufWriter, Seek, Write};
use std::path::Path;

use tempfile::SpooledTempFile;

use super::{DONE, HEAD, HEADER, MAGIC, MESSAGES, NOTES, PACKETS, PREAMBLE, Tag, body};
use crate::capture::output::Output;
use crate::limits::VERSION;
use crate::output_file::{Destination, OutputFile};
use crate::wire::packet::Wire;

/// A spool moves from memory to a file at this size.
const SPOOLED_IN_MEMORY: usize = 1 << 20;
const COPY_BYTES: usize = 256 << 10;

impl Output {
    /// Writes a dump, which [`Reader::dump`](crate::Reader::dump) replays without the code object.
    ///
    /// # Errors
    ///
    /// If writing fails.
    pub fn write_dump(&self, writer: impl Write) -> io::Result<()> {
        write(io::empty(), self, writer)
    }

    /// Writes a dump to a file, which appears whole or not at all.
    ///
    /// # Errors
    ///
    /// If writing fails. A file that was there before is then unchanged.
    pub fn save_dump(&self, path: impl AsRef<Path>) -> io::Result<()> {
        let mut file = OutputFile::create(&Destination::of(path.as_ref())?)?;
        self.write_dump(&mut file)?;
        file.publish()
    }
}

/// The blocks of a launch that is still running. A dump starts by saying how its launch ended, so
/// they wait in a file that has no name, and that no kind of death leaves behind.
pub struct Spool {
    blocks: SpooledTempFile,
    is_empty: bool,
    failure: Option<io::Error>,
}

impl Spool {
    /// A spool whose file, if it needs one, is in `folder`.
    pub fn new(folder: &Path) -> Self {
        let blocks = SpooledTempFile::new_in(SPOOLED_IN_MEMORY, folder);
        Self { blocks, is_empty: true, failure: None }
    }

    /// Adds the launch's next records. A failure is kept for [`write_dump`](Self::write_dump).
    pub fn push(&mut self, piece: &Output) {
        self.is_empty &= piece.batches.is_empty();
        if self.failure.is_none()
            && let Err(error) = write_batches(piece, &mut self.blocks)
        {
            // The disk may be full, and other outputs need the room.
            self.blocks = SpooledTempFile::new(0);
            self.failure = Some(error);
        }
    }

    /// Whether it has been given no record.
    pub fn is_empty(&self) -> bool {
        self.is_empty
    }

    /// Writes the dump of the launch that ended as `last` says, with the records of `last` at its end.
    ///
    /// # Errors
    ///
    /// If writing fails, or spooling did.
    pub fn write_dump(mut self, last: &Output, writer: impl Write) -> io::Result<()> {
        if let Some(error) = self.failure {
            return Err(error);
        }
        self.blocks.rewind()?;
        let capacity = if self.blocks.is_rolled() { COPY_BYTES } else { 1 << 12 };
        write(BufReader::with_capacity(capacity, self.blocks), last, writer)
    }
}

fn write(mut earlier: impl io::Read, last: &Output, writer: impl Write) -> io::Result<()> {
    let mut writer = BufWriter::new(writer);
    writer.write_all(MAGIC)?;
    writer.write_all(&VERSION.to_le_bytes())?;
    let mut length = PREAMBLE as u64;
    length += write_block(&mut writer, HEAD, &body::encode_head(&last.table, last.run()))?;
    length += io::copy(&mut earlier, &mut writer)?;
    length += write_batches(last, &mut writer)?;
    write_block(&mut writer, DONE, &length.to_le_bytes())?;
    writer.flush()
}

fn write_batches(output: &Output, writer: &mut impl Write) -> io::Result<u64> {
    let mut length = 0;
    for batch in &output.batches {
        if !batch.notes.is_empty() {
            length += write_block(writer, NOTES, &body::encode_notes(&batch.notes))?;
        }
        let tag = if batch.wire == Wire::Messages { MESSAGES } else { PACKETS };
        length += write_block(writer, tag, &batch.bytes)?;
    }
    Ok(length)
}

/// What precedes a block's body, in a dump or a capture.
pub fn block_header(tag: Tag, body: &[u8]) -> Vec<u8> {
    let fields =
        [&tag[..], &(body.len() as u64).to_le_bytes(), &crc32fast::hash(body).to_le_bytes()]
            .concat();
    [&fields[..], &crc32fast::hash(&fields).to_le_bytes()].concat()
}

fn write_block(writer: &mut impl Write, tag: Tag, body: &[u8]) -> io::Result<u64> {
    writer.write_all(&block_header(tag, body))?;
    writer.write_all(body)?;
    Ok((HEADER + body.len()) as u64)
}
