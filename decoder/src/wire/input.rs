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
                if buffer.len() - *start < count {
                    buffer.drain(..std::mem::take(start));
                    fill(buffer, count, stream)?;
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

/// Reads until `buffer` has `count` bytes or the stream ends. `read_to_end` would start with small reads each time.
fn fill(buffer: &mut Vec<u8>, count: usize, stream: &mut dyn Read) -> io::Result<()> {
    let mut filled = buffer.len();
    let result = loop {
        if filled == count {
            break Ok(());
        }
        if filled == buffer.len() {
            buffer.resize(count.min(filled + MAX_RESERVE), 0);
        }
        match stream.read(&mut buffer[filled..]) {
            Ok(0) => break Ok(()),
            Ok(more) => filled += more,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => break Err(error),
        }
    };
    buffer.truncate(filled);
    result
}
