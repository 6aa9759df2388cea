//! The dump file: a magic number, a version, and checksummed blocks. docs/formats.md describes every byte.

mod body;
pub(crate) mod read;
pub(crate) mod write;

use std::io;

pub(crate) use read::DumpReader;

use crate::wire::input::Input;

const MAGIC: &[u8; 8] = b"\x89HIPRUN\n";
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
