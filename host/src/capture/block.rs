//! What the writer and the reader agree on: tags, limits, and the two forms of a block's body.

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec_with_limit;

pub(super) const MAGIC: &[u8; 8] = b"\x89HIPCAP\n";
pub(super) const VERSION: u32 = 1;
pub(super) const HEADER_BYTES: usize = 20;
/// The part of a header that `DONE` sums. With its own checksum, every header would sum alike.
pub(super) const SUMMED_BYTES: usize = 16;

pub(super) type Tag = [u8; 4];
pub(super) const HEAD: Tag = *b"HEAD";
pub(super) const ARGUMENTS: Tag = *b"ARGS";
pub(super) const CODE: Tag = *b"CODE";
pub(super) const AREA: Tag = *b"AREA";
pub(super) const BEFORE: Tag = *b"DATA";
pub(super) const EXIT: Tag = *b"EXIT";
pub(super) const AFTER: Tag = *b"POST";
pub(super) const DONE: Tag = *b"DONE";

/// The most bytes that a piece stands for.
pub(super) const PIECE_BYTES: usize = 1 << 20;
pub(super) const MAX_BODY_BYTES: usize = 2 << 20;
pub(super) const MAX_AREAS: usize = 1 << 20;
pub(super) const MAX_CODE_BYTES: u64 = 4 << 30;
/// Above this lie the addresses by which kernels reach LDS and their stacks.
pub(super) const ADDRESS_END: u64 = 1 << 48;

const STORED: u32 = 0;
const DEFLATED: u32 = 1;

/// The body of a block that holds bytes of memory or of code.
pub(super) struct Piece<'a> {
    pub address: u64,
    pub length: usize,
    method: u32,
    payload: &'a [u8],
}

impl<'a> Piece<'a> {
    pub fn encode(address: u64, bytes: &[u8]) -> Vec<u8> {
        let deflated = deflate(bytes);
        let method = if deflated.is_some() { DEFLATED } else { STORED };
        let length = bytes.len() as u32;
        let payload = deflated.as_deref().unwrap_or(bytes);
        [&address.to_le_bytes()[..], &length.to_le_bytes(), &method.to_le_bytes(), payload].concat()
    }

    pub fn parse(body: &'a [u8]) -> Option<Self> {
        let (address, rest) = body.split_first_chunk()?;
        let (length, rest) = rest.split_first_chunk()?;
        let (method, payload) = rest.split_first_chunk()?;
        let piece = Self {
            address: u64::from_le_bytes(*address),
            length: u32::from_le_bytes(*length) as usize,
            method: u32::from_le_bytes(*method),
            payload,
        };
        let has_payload = match piece.method {
            STORED => payload.len() == piece.length,
            method => method == DEFLATED,
        };
        let is_in_range = (1..=PIECE_BYTES).contains(&piece.length) && piece.address < ADDRESS_END;
        (has_payload && is_in_range).then_some(piece)
    }

    pub fn end(&self) -> u64 {
        self.address + self.length as u64
    }

    pub fn expand(&self) -> Option<Vec<u8>> {
        if self.method == STORED {
            return Some(self.payload.to_vec());
        }
        let bytes = decompress_to_vec_with_limit(self.payload, self.length).ok()?;
        (bytes.len() == self.length).then_some(bytes)
    }
}

/// Gives nothing for bytes that would hardly shrink. Noise is the slowest to compress, so a large
/// piece is judged by samples.
fn deflate(bytes: &[u8]) -> Option<Vec<u8>> {
    const FASTEST: u8 = 1;
    const SAMPLES: usize = 8;
    const SAMPLE_BYTES: usize = 1024;

    let shrunk = |bytes: &[u8]| {
        Some(compress_to_vec(bytes, FASTEST)).filter(|packed| packed.len() < bytes.len() / 8 * 7)
    };
    if bytes.len() >= 4 * SAMPLES * SAMPLE_BYTES {
        let parts = bytes.chunks_exact(bytes.len() / SAMPLES);
        shrunk(&Vec::from_iter(parts.map(|part| &part[..SAMPLE_BYTES])).concat())?;
    }
    shrunk(bytes)
}

/// Keys with their values, each a u32 length and that much UTF-8.
#[derive(Default)]
pub(super) struct Pairs(Vec<(String, String)>);

impl Pairs {
    pub fn add(&mut self, key: &str, value: impl ToString) {
        self.0.push((key.to_owned(), value.to_string()));
    }

    /// What is unknown is left out.
    pub fn add_known(&mut self, key: &str, value: Option<impl ToString>) {
        if let Some(value) = value {
            self.add(key, value);
        }
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut body = Vec::new();
        for text in self.0.iter().flat_map(|(key, value)| [key, value]) {
            body.extend((text.len() as u32).to_le_bytes());
            body.extend(text.as_bytes());
        }
        body
    }

    pub fn parse(mut body: &[u8]) -> Result<Self, String> {
        fn text(body: &mut &[u8]) -> Option<String> {
            let (length, rest) = body.split_first_chunk()?;
            let (text, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
            *body = rest;
            Some(str::from_utf8(text).ok()?.to_owned())
        }
        let mut pairs = Vec::new();
        while !body.is_empty() {
            let pair = text(&mut body).zip(text(&mut body));
            pairs.push(pair.ok_or("a key or a value is not whole text")?);
        }
        Ok(Self(pairs))
    }

    pub fn optional<T: std::str::FromStr>(&self, key: &str) -> Result<Option<T>, String> {
        let value = self.0.iter().find(|pair| pair.0 == key).map(|pair| pair.1.parse());
        value.transpose().map_err(|_| format!("`{key}` has no valid value"))
    }

    pub fn required<T: std::str::FromStr>(&self, key: &str) -> Result<T, String> {
        self.optional(key)?.ok_or_else(|| format!("`{key}` is missing"))
    }
}
