//! The dump file: a magic number, a version, and checksummed blocks. docs/formats.md describes every byte.

mod body;
mod read;

use std::io::{self, BufWriter, Write};

pub(crate) use read::Blocks;

use crate::frame::Wire;
use crate::input::Input;
use crate::output::Output;

const MAGIC: &[u8; 8] = b"\x89HIPRUN\n";
pub(crate) const VERSION: u32 = 1;
const PREAMBLE: usize = 12;

/// A block's header: its tag, the u64 length and the CRC-32 of its body, and the CRC-32 of those 16 bytes.
const HEADER: usize = 20;

type Tag = [u8; 4];
/// The table and the run. Comes first, so that a dump that is cut short still has them.
const HEAD: Tag = *b"HEAD";
/// The notes of the batch in the next block.
const NOTES: Tag = *b"NOTE";
const MESSAGES: Tag = *b"MSGS";
const PACKETS: Tag = *b"PKTS";
/// The end, and how many bytes came before it.
const DONE: Tag = *b"DONE";

/// Whether a dump comes next.
pub(crate) fn starts(input: &mut Input<'_>) -> io::Result<bool> {
    Ok(input.peek(MAGIC.len())? == MAGIC)
}

pub(crate) fn write(output: &Output, writer: impl Write) -> io::Result<()> {
    let mut writer = BufWriter::new(writer);
    writer.write_all(MAGIC)?;
    writer.write_all(&VERSION.to_le_bytes())?;
    let mut length = PREAMBLE as u64
        + write_block(&mut writer, HEAD, &body::encode_head(output.table(), output.run()))?;
    for batch in output.batches() {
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
