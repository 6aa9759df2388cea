//! Clang's offload bundles, plain and compressed.

use std::ops::Range;

use bytes::Bytes;
use md5::{Digest, Md5};

use crate::compression::{Method, expand, expand_start};
use crate::error::slice;
use crate::{Error, MAX_EXPANDED_SIZE, Result};

pub(crate) const PLAIN_MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
const COMPRESSED_MAGIC: &[u8] = b"CCOB";
const HEADER: &str = "a bundle's header";
/// How much of a compressed bundle is expanded to list it: room for several hundred entries.
const DIRECTORY_SIZE: usize = 32 << 10;
/// How many times over the members of a bundle may cover it.
const MAX_SHARING: u64 = 16;

pub(crate) fn is_bundle(bytes: &[u8]) -> bool {
    bytes.starts_with(PLAIN_MAGIC) || bytes.starts_with(COMPRESSED_MAGIC)
}

/// Reads little-endian numbers in a row.
pub(crate) struct Fields<'a> {
    data: &'a [u8],
    pub offset: u64,
    /// What an error calls them.
    what: &'static str,
}

impl<'a> Fields<'a> {
    pub fn new(data: &'a [u8], offset: u64, what: &'static str) -> Self {
        Self { data, offset, what }
    }

    pub fn take(&mut self, size: u64) -> Result<&'a [u8]> {
        let bytes = slice(self.data, self.offset, size, self.what)?;
        self.offset += size;
        Ok(bytes)
    }

    pub fn number(&mut self, size: u64) -> Result<u64> {
        Ok(self.take(size)?.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
    }
}

/// One payload of a bundle.
pub(crate) struct Member {
    /// The id as stored: any text, not to be trusted.
    pub id: String,
    /// Where the payload is in the plain bundle.
    pub range: Range<u64>,
}

/// The members of the plain bundle at `start` of `data`, and the bundle's size.
fn directory(data: &[u8], start: usize) -> Result<(Vec<Member>, u64)> {
    let mut fields = Fields::new(data, (start + PLAIN_MAGIC.len()) as u64, HEADER);
    let mut members = Vec::new();
    for _ in 0..fields.number(8)? {
        let offset = fields.number(8)?;
        let size = fields.number(8)?;
        let id_size = fields.number(8)?;
        let id = String::from_utf8_lossy(fields.take(id_size)?).into_owned();
        members.push(Member { id, range: offset..offset.saturating_add(size) });
    }
    let size =
        members.iter().map(|member| member.range.end).fold(fields.offset - start as u64, u64::max);
    // Members may share bytes, but without a bound a small file could hold any amount of work.
    let sizes = members.iter().map(|member| member.range.end - member.range.start);
    if sizes.fold(0, u64::saturating_add) / MAX_SHARING > size {
        return Err(Error::Damaged {
            what: "bundle",
            offset: start as u64,
            problem: "its entries overlap",
        });
    }
    Ok((members, size))
}

/// The bytes of one bundle as the file has them.
#[derive(Clone)]
pub(crate) enum Stored {
    Plain(Bytes),
    Compressed(Compressed),
    /// One object as a zstd frame, which is at `offset` in its archive.
    Frame {
        offset: u64,
        payload: Bytes,
    },
}

#[derive(Clone)]
pub(crate) struct Compressed {
    /// Where the bundle is in its file.
    offset: u64,
    method: Method,
    stream: Bytes,
    size: u64,
    hash: u64,
}

/// What is wrong with a compressed bundle.
pub(crate) type Damage = &'static str;

const UNREADABLE: Damage = "its data does not expand to the size that it states";

impl Compressed {
    pub fn damaged(&self, problem: Damage) -> Error {
        Error::Damaged { what: "compressed bundle", offset: self.offset, problem }
    }

    /// The plain bundle.
    pub fn expand(&self) -> Result<Bytes, Damage> {
        let data = expand(self.method, &self.stream, self.size).ok_or(UNREADABLE)?.data;
        if Md5::digest(&data)[..8] != self.hash.to_le_bytes() {
            return Err("its data does not match its checksum");
        }
        Ok(data.into())
    }

    fn members(&self) -> Result<Vec<Member>, Damage> {
        let start = expand_start(self.method, &self.stream, DIRECTORY_SIZE).ok_or(UNREADABLE)?.data;
        if !start.starts_with(PLAIN_MAGIC) {
            return Err("it does not hold a bundle");
        }
        match directory(&start, 0) {
            Ok((members, size)) if size <= self.size => Ok(members),
            _ => Err("its list of entries is damaged"),
        }
    }
}

/// A bundle, listed but not expanded.
pub(crate) struct Bundle {
    pub stored: Stored,
    pub members: Vec<Member>,
    /// Where the bundle ends in its file.
    pub end: usize,
}

impl Bundle {
    /// Reads the bundle at `start`, where [`is_bundle`] holds.
    pub fn parse(file: &Bytes, start: usize) -> Result<Self> {
        if file[start..].starts_with(COMPRESSED_MAGIC) {
            return Self::parse_compressed(file, start);
        }
        let (members, size) = directory(file, start)?;
        let bytes = file.slice_ref(slice(file, start as u64, size, "a bundle")?);
        Ok(Self { members, end: start + bytes.len(), stored: Stored::Plain(bytes) })
    }

    fn parse_compressed(file: &Bytes, start: usize) -> Result<Self> {
        let offset = start as u64;
        let mut fields = Fields::new(file, offset + COMPRESSED_MAGIC.len() as u64, HEADER);
        let version = fields.number(2)? as u16;
        let method = fields.number(2)? as u16;
        let (total, size) = match version {
            1 => (None, fields.number(4)?),
            2 => (Some(fields.number(4)?), fields.number(4)?),
            3 => (Some(fields.number(8)?), fields.number(8)?),
            _ => return Err(Error::BundleVersion(version)),
        };
        let method = match method {
            0 => Method::Zlib,
            1 => Method::Zstd,
            _ => return Err(Error::Compression(method)),
        };
        if size > MAX_EXPANDED_SIZE {
            return Err(Error::TooLarge {
                what: "a compressed bundle",
                size,
                limit: MAX_EXPANDED_SIZE,
            });
        }
        let hash = fields.number(8)?;
        let stream_start = fields.offset as usize;
        let mut compressed =
            Compressed { offset, method, stream: file.slice(stream_start..), size, hash };
        let end = match total {
            Some(total) => start + slice(file, offset, total, "a compressed bundle")?.len(),
            // Version 1 does not state its length: only the stream knows where it ends.
            None => {
                stream_start
                    + expand(method, &compressed.stream, size)
                        .ok_or_else(|| compressed.damaged(UNREADABLE))?
                        .consumed
            }
        };
        compressed.stream.truncate(end.saturating_sub(stream_start));
        Ok(Self {
            members: compressed.members().map_err(|damage| compressed.damaged(damage))?,
            stored: Stored::Compressed(compressed),
            end,
        })
    }
}
