//! What stops decoding, and what only spoils a part of it.

use crate::limits::{MAX_PADDING, VERSION};

/// Why an input could not be decoded at all, or any further.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Reading failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The input does not start as a dump does.
    #[error("not a hiprun dump")]
    #[non_exhaustive]
    NotADump {
        /// Its first bytes, with zeros for any that it lacks.
        start: [u8; 8],
    },
    /// The dump has a format version that this release does not read.
    #[error(
        "dump format version {found} is unknown to this hiprun, which reads version {VERSION}; a newer hiprun may read it"
    )]
    UnknownVersion {
        /// The version in the file.
        found: u32,
    },
}

/// Something that is missing or may be wrong. Decoding goes on after it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("at offset {offset}: {kind}")]
#[non_exhaustive]
pub struct Problem {
    /// For a packet, its offset in the printf buffer, counting the 8-byte header. For a hostcall message, its offset
    /// among the messages. For a problem of the input as a whole, the offset in the input.
    pub offset: u64,
    /// What is wrong.
    pub kind: ProblemKind,
}

/// What a [`Problem`] is.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message says what it and its fields mean")]
pub enum ProblemKind {
    #[error("unknown format hash {hash:016x}; the packet is skipped")]
    UnknownHash { hash: u64 },
    #[error("unknown format id {id}; {skipped} bytes are skipped")]
    UnknownId { id: u32, skipped: usize },
    #[error("damaged packet; {skipped} bytes are skipped")]
    Damaged { skipped: usize },
    #[error("{skipped} bytes of the buffer were claimed but not written in full, and are skipped")]
    Unwritten { skipped: usize },
    #[error("a packet is cut short after {present} bytes")]
    PacketCutShort { present: usize },
    #[error(
        "the arguments of {format:?} can be read in more than one way, so its text may be wrong"
    )]
    Ambiguous { format: String },
    #[error("the compiler did not store the argument of `{conversion}`")]
    ArgumentNotStored { conversion: String },
    #[error(
        "`{conversion}` is refused: it asks for {wanted} bytes, and the limit for the widths and precisions of one record is {MAX_PADDING}"
    )]
    TooWide { conversion: String, wanted: u64 },
    #[error(
        "the host could not read the text of a `%s` at {address:#x}, so the address is shown; under a format that is no literal, the text must be in global memory"
    )]
    UnreadString { address: u64 },
    #[error("a hostcall message has the unknown control word {control:#x}")]
    UnknownControl { control: u64 },
    #[error("the input is cut short")]
    InputCutShort,
    #[error("the buffer's header is damaged: it says that {used} of {size} bytes are used")]
    BufferHeader { used: u32, size: u32 },
    #[error(
        "{length} bytes of the dump are damaged (checksum mismatch); what was read from them may be wrong"
    )]
    Checksum { length: usize },
    #[error("the dump is damaged: it was written with {written} bytes before this point")]
    DumpLength { written: u64 },
    #[error("bytes that are no dump follow the end of the dump")]
    TrailingBytes,
}

pub(crate) fn lossy(text: &[u8]) -> String {
    String::from_utf8_lossy(text).into_owned()
}
