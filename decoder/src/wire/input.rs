//! Bytes to decode, from memory or from a stream.

use std::borrow::Cow;
use std::io::{self, Read};

/// A damaged length must not reserve memory that no data fills.
const MAX_RESERVE: usize = 1 << 20;

/// What a [`Reader`](crate::Reader) reads.
pub struct Input<'a> {
    source: ByteSource<'a>,
    position: u64,
}

enum ByteSource<'a> {
    Memory(&'a [u8]),
    Stream { stream: Box<dyn Read + Send + 'a>, buffer: Vec<u8>, start: usize },
}

impl<'a> Input<'a> {
    /// Bytes in memory, such as a mapped file. Batches borrow them.
    pub fn bytes(bytes: &'a [u8]) -> Self {
        Self { source: ByteSource::Memory(bytes), position: 0 }
    }

    /// A stream, which is read about one batch at a time. It needs no buffer of its own.
    pub fn stream(stream: impl Read + Send + 'a) -> Self {
        Self {
            source: ByteSource::Stream { stream: Box::new(stream), buffer: Vec::new(), start: 0 },
            position: 0,
        }
    }

    pub(crate) fn position(&self) -> u64 {
        self.position
    }

    /// The next `count` bytes; fewer only at the end.
    pub(crate) fn peek(&mut self, count: usize) -> io::Result<&[u8]> {
        let rest = match &mut self.source {
            ByteSource::Memory(bytes) => *bytes,
            ByteSource::Stream { stream, buffer, start } => {
                let missing = count.saturating_sub(buffer.len() - *start);
                if missing > 0 {
                    buffer.drain(..std::mem::take(start));
                    buffer.reserve(missing.min(MAX_RESERVE));
                    stream.take(missing as u64).read_to_end(buffer)?;
                }
                &buffer[*start..]
            }
        };
        Ok(&rest[..count.min(rest.len())])
    }

    /// Takes the next `count` bytes; fewer only at the end.
    pub(crate) fn take(&mut self, count: usize) -> io::Result<Cow<'a, [u8]>> {
        let count = self.peek(count)?.len();
        self.position += count as u64;
        Ok(match &mut self.source {
            ByteSource::Memory(bytes) => bytes.split_off(..count).unwrap_or_default().into(),
            ByteSource::Stream { buffer, start: 0, .. } if count == buffer.len() => {
                std::mem::take(buffer).into()
            }
            ByteSource::Stream { buffer, start, .. } => {
                *start += count;
                buffer[*start - count..*start].to_vec().into()
            }
        })
    }
}
