//! Writes the blocks of a dump.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::replace_file::write_atomically;
use super::{DONE, HEAD, HEADER, MAGIC, MESSAGES, NOTES, PACKETS, PREAMBLE, Tag, body};
use crate::capture::output::Output;
use crate::limits::VERSION;
use crate::wire::packet::Wire;

impl Output {
    /// Writes a dump, which [`Reader::dump`](crate::Reader::dump) replays without the code object.
    ///
    /// # Errors
    ///
    /// If writing fails.
    pub fn write_dump(&self, writer: impl Write) -> io::Result<()> {
        write(self, writer)
    }

    /// Writes a dump to a file, which appears whole or not at all.
    ///
    /// # Errors
    ///
    /// If writing fails. A file that was there before is then unchanged.
    pub fn save_dump(&self, path: impl AsRef<Path>) -> io::Result<()> {
        write_atomically(path.as_ref(), |file| self.write_dump(file))
    }
}

fn write(output: &Output, writer: impl Write) -> io::Result<()> {
    let mut writer = BufWriter::new(writer);
    writer.write_all(MAGIC)?;
    writer.write_all(&VERSION.to_le_bytes())?;
    let mut length = PREAMBLE as u64
        + write_block(&mut writer, HEAD, &body::encode_head(&output.table, output.run()))?;
    for batch in &output.batches {
        if !batch.notes.is_empty() {
            length += write_block(&mut writer, NOTES, &body::encode_notes(&batch.notes))?;
        }
        length += write_block(
            &mut writer,
            if batch.wire == Wire::Messages { MESSAGES } else { PACKETS },
            &batch.bytes,
        )?;
    }
    write_block(&mut writer, DONE, &length.to_le_bytes())?;
    writer.flush()
}

fn write_block(writer: &mut impl Write, tag: Tag, body: &[u8]) -> io::Result<u64> {
    let fields =
        [&tag[..], &(body.len() as u64).to_le_bytes(), &crc32fast::hash(body).to_le_bytes()]
            .concat();
    writer.write_all(&fields)?;
    writer.write_all(&crc32fast::hash(&fields).to_le_bytes())?;
    writer.write_all(body)?;
    Ok((HEADER + body.len()) as u64)
}
