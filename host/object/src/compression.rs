//! zlib and zstd streams, expanded whole or only as far as needed.
//!
//! Memory grows with what a stream really holds, never with what its header claims.

use miniz_oxide::inflate::stream::{InflateState, inflate};
use miniz_oxide::{DataFormat, MZFlush, MZStatus};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use crate::MAX_EXPANDED_SIZE;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Method {
    Zlib,
    Zstd,
}

pub(crate) struct Expanded {
    pub data: Vec<u8>,
    /// The bytes of the stream that were read.
    pub consumed: usize,
}

/// Expands a stream that holds exactly `size` bytes. `None` if it is damaged.
pub(crate) fn expand(method: Method, stream: &[u8], size: u64) -> Option<Expanded> {
    let size = usize::try_from(size).ok().filter(|_| size <= MAX_EXPANDED_SIZE)?;
    expand_start(method, stream, size + 1).filter(|expanded| expanded.data.len() == size)
}

/// Expands a whole zstd frame of no stated size. `None` if it is damaged or over the limit.
pub(crate) fn expand_frame(frame: &[u8]) -> Option<Vec<u8>> {
    let limit = MAX_EXPANDED_SIZE as usize;
    Some(expand_start(Method::Zstd, frame, limit)?.data).filter(|data| data.len() < limit)
}

/// Expands a stream until it ends or has given at least `wanted` bytes. `None` if it is damaged.
pub(crate) fn expand_start(method: Method, stream: &[u8], wanted: usize) -> Option<Expanded> {
    let mut rest = stream;
    let data = match method {
        Method::Zlib => zlib(&mut rest, wanted),
        Method::Zstd => zstd(&mut rest, wanted),
    }?;
    Some(Expanded { data, consumed: stream.len() - rest.len() })
}

fn zlib(stream: &mut &[u8], wanted: usize) -> Option<Vec<u8>> {
    let mut state = InflateState::new_boxed(DataFormat::Zlib);
    let mut data = Vec::new();
    let mut piece = [0; 1 << 15];
    while data.len() < wanted {
        let step = inflate(&mut state, stream, &mut piece, MZFlush::None);
        *stream = &stream[step.bytes_consumed..];
        data.extend_from_slice(&piece[..step.bytes_written]);
        if step.status.ok()? == MZStatus::StreamEnd {
            break;
        }
    }
    Some(data)
}

fn zstd(stream: &mut &[u8], wanted: usize) -> Option<Vec<u8>> {
    /// The header of an empty last block, and room for a checksum.
    const END_OF_FRAME: [u8; 7] = [1, 0, 0, 0, 0, 0, 0];

    let mut decoder = FrameDecoder::new();
    decoder.set_max_window_size(MAX_EXPANDED_SIZE);
    decoder.init(&mut *stream).ok()?;
    if !decoder.decode_blocks(stream, BlockDecodingStrategy::UptoBytes(wanted)).ok()? {
        // The decoder holds back a whole window, often all of the data, until the frame ends.
        decoder.decode_blocks(END_OF_FRAME.as_slice(), BlockDecodingStrategy::All).ok()?;
    }
    decoder.collect()
}
