//! Reading an array from a `.npy` file or a raw one, without reading more than can be used.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileTypeExt;
use std::path::Path;

use super::{ArrayError, Layout, npy};

/// The most that is read from a file, and from a pipe whose size nothing states.
const MAX_FILE_BYTES: usize = 16 << 30;
const MAX_STREAM_BYTES: usize = 256 << 20;

/// A file's elements, little-endian.
pub struct Data {
    /// A raw file has none.
    pub layout: Option<Layout>,
    pub bytes: Vec<u8>,
}

/// Each message is a phrase to show after the file's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Array(#[from] ArrayError),
    #[error("it is an archive of arrays; unzip it, or write one array with numpy.save")]
    Archive,
    #[error("it is a device with no end; state a size, as in 1024xf32=@FILE")]
    Endless,
    #[error("it is over the limit of {} GiB", MAX_FILE_BYTES >> 30)]
    TooLarge,
    #[error("it is a stream of over {} MiB; state its size, as in 1024xf32=@FILE", MAX_STREAM_BYTES >> 20)]
    LongStream,
    /// A raw file is longer than was asked for. A stream does not tell by how much.
    #[error("it has more bytes than the buffer")]
    Longer { bytes: Option<u64> },
}

pub fn has_npy_name(path: &Path) -> bool {
    has_extension(path, "npy")
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Whether the name says that the file holds numbers as text, whose bytes are not those numbers.
pub fn has_text_name(path: &Path) -> bool {
    ["csv", "tsv", "txt", "json"].iter().any(|extension| has_extension(path, extension))
}

/// `wanted` is the size that a raw file should have. A device such as `/dev/zero` gives just that many bytes.
pub fn read(path: &Path, wanted: Option<usize>) -> Result<Data, ReadError> {
    let mut file = File::open(path)?;
    if has_extension(path, "npz") {
        return Err(ReadError::Archive);
    }
    let metadata = file.metadata()?;
    let mut bytes = Vec::new();
    read_up_to(&mut file, npy::PREFIX_BYTES, &mut bytes)?;
    if npy::is_npy(&bytes) || has_npy_name(path) {
        let start = npy::data_start(&bytes)?;
        read_up_to(&mut file, start, &mut bytes)?;
        let size = npy::layout(&bytes)?.bytes();
        if size > MAX_FILE_BYTES {
            return Err(ReadError::TooLarge);
        }
        read_up_to(&mut file, start + size + 1, &mut bytes)?;
        let (layout, bytes) = npy::read(bytes)?;
        return Ok(Data { layout: Some(layout), bytes });
    }

    let length = metadata.is_file().then_some(metadata.len());
    let is_endless = metadata.file_type().is_char_device() && !bytes.is_empty();
    let (limit, excess) = match wanted {
        Some(wanted) if wanted <= MAX_FILE_BYTES => (wanted, ReadError::Longer { bytes: length }),
        Some(_) => return Err(ReadError::TooLarge),
        None if is_endless => return Err(ReadError::Endless),
        None if length.is_some() => (MAX_FILE_BYTES, ReadError::TooLarge),
        None => (MAX_STREAM_BYTES, ReadError::LongStream),
    };
    if length.is_some_and(|length| length > limit as u64) {
        return Err(excess);
    }
    read_up_to(&mut file, limit + 1, &mut bytes)?;
    if bytes.len() > limit && !is_endless {
        return Err(excess);
    }
    bytes.truncate(limit);
    Ok(Data { layout: None, bytes })
}

/// Reads until `bytes` has `length` of them, or the file ends.
fn read_up_to(file: &mut File, length: usize, bytes: &mut Vec<u8>) -> io::Result<()> {
    file.take(length.saturating_sub(bytes.len()) as u64).read_to_end(bytes).map(drop)
}
