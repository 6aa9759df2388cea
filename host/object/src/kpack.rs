//! `.kpack` archives, in which ROCm's libraries and PyTorch keep their kernels, and the references to them.
//!
//! An archive is "KPAK", a 32-bit version and the 64-bit offset of a msgpack index. The index's `toc` maps
//! `LIBRARY#UNIT` to targets, and each of those to the `ordinal` of a payload.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use rmpv::ValueRef;

use crate::bundle::{Fields, Stored};
use crate::error::slice;
use crate::{Error, Result, metadata};

pub(crate) const MAGIC: &[u8] = b"KPAK";
/// In a reference's paths, this stands for any target.
const ANY_TARGET: &str = "@GFXARCH@";

/// One code object of an archive.
pub(crate) struct Member {
    /// The library that it was taken from, and the unit there.
    pub unit: (String, u64),
    pub target: String,
    pub stored: Stored,
    pub range: Range<u64>,
}

fn get<'a>(map: &'a ValueRef<'a>, key: &str) -> Option<&'a ValueRef<'a>> {
    entries(map)?.iter().find(|entry| metadata::is(&entry.0, key)).map(|entry| &entry.1)
}

fn entries<'a>(map: &'a ValueRef<'a>) -> Option<&'a [(ValueRef<'a>, ValueRef<'a>)]> {
    match map {
        ValueRef::Map(entries) => Some(entries),
        _ => None,
    }
}

pub(crate) fn members(file: &Bytes) -> Result<Vec<Member>> {
    let mut header = Fields::new(file, MAGIC.len() as u64, "a kpack archive's header");
    let version = header.number(4)?;
    if version != 1 {
        return Err(Error::NotRead(format!("version {version} of the kpack format")));
    }
    let offset = header.number(8)?;
    slice(file, offset, 1, "a kpack archive's index")?;
    let damaged = || Error::Damaged {
        what: "kpack archive",
        offset,
        problem: "its index is not as the format has it",
    };
    let index = metadata::decode_value(&file[offset as usize..]).ok_or_else(damaged)?;

    let scheme = get(&index, "compression_scheme").and_then(metadata::text);
    let is_compressed = match scheme.as_deref() {
        None | Some("none") => false,
        Some("zstd-per-kernel") => true,
        Some(other) => {
            return Err(Error::NotRead(format!(
                "the kpack compression `{}`",
                other.escape_debug()
            )));
        }
    };
    let payloads = if is_compressed {
        frames(file, get(&index, "zstd_offset").and_then(ValueRef::as_u64).ok_or_else(damaged)?)?
    } else {
        blobs(&index).ok_or_else(damaged)?
    };

    let mut members = Vec::new();
    let mut is_taken = vec![false; payloads.len()];
    for (key, targets) in get(&index, "toc").and_then(entries).ok_or_else(damaged)? {
        let key = metadata::text(key).ok_or_else(damaged)?;
        let numbered = key
            .rsplit_once('#')
            .and_then(|(name, unit)| Some((name.to_owned(), unit.parse().ok()?)));
        let unit = numbered.unwrap_or((key, 0));
        for (target, entry) in entries(targets).ok_or_else(damaged)? {
            let ordinal =
                get(entry, "ordinal").and_then(ValueRef::as_u64).ok_or_else(damaged)? as usize;
            let (start, size) = *payloads.get(ordinal).ok_or_else(damaged)?;
            // Each payload serves once, or a small file could hold any amount of work.
            if std::mem::replace(&mut is_taken[ordinal], true) {
                return Err(damaged());
            }
            let payload = file.slice_ref(slice(file, start, size, "a payload of a kpack archive")?);
            let stored = if is_compressed {
                Stored::Frame { offset: start, payload }
            } else {
                Stored::Plain(payload)
            };
            let target = metadata::text(target).ok_or_else(damaged)?;
            members.push(Member { unit: unit.clone(), target, stored, range: 0..size });
        }
    }
    Ok(members)
}

/// The offset and size of each plain payload.
fn blobs(index: &ValueRef<'_>) -> Option<Vec<(u64, u64)>> {
    let blobs = get(index, "blobs")?.as_array()?.iter();
    blobs.map(|blob| Some((get(blob, "offset")?.as_u64()?, get(blob, "size")?.as_u64()?))).collect()
}

/// The offset and size of each zstd frame: they follow a 32-bit count, each behind its 32-bit size.
fn frames(file: &[u8], offset: u64) -> Result<Vec<(u64, u64)>> {
    let mut fields = Fields::new(file, offset, "a payload of a kpack archive");
    let mut frames = Vec::new();
    for _ in 0..fields.number(4)? {
        let size = fields.number(4)?;
        frames.push((fields.offset, size));
        fields.take(size)?;
    }
    Ok(frames)
}

/// Where a library says that its kernels are.
#[derive(Debug, Clone)]
pub struct Reference {
    /// The library's name in the archives.
    pub(crate) library: String,
    /// Relative to the library's folder.
    pub(crate) patterns: Vec<String>,
}

impl Reference {
    pub(crate) fn parse(section: &[u8]) -> Option<Self> {
        let map = metadata::decode_value(section)?;
        let patterns = get(&map, "kpack_search_paths")?.as_array()?.iter().map(metadata::text);
        Some(Self {
            library: metadata::text(get(&map, "kernel_name")?)?,
            patterns: patterns.collect::<Option<_>>()?,
        })
    }

    /// The archives that exist, for a library at `path`.
    pub(crate) fn archives(&self, path: &Path) -> Vec<PathBuf> {
        let library = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let mut found = Vec::new();
        for pattern in &self.patterns {
            let pattern = library.with_file_name("").join(pattern);
            let name = pattern.file_name().unwrap_or_default().to_string_lossy();
            match name.split_once(ANY_TARGET) {
                Some((start, end)) => {
                    let files =
                        fs::read_dir(pattern.with_file_name("")).into_iter().flatten().flatten();
                    let fits = |name: &str| {
                        name.strip_prefix(start)
                            .is_some_and(|rest| rest.starts_with("gfx") && rest.ends_with(end))
                    };
                    found.extend(
                        files
                            .filter(|file| fits(&file.file_name().to_string_lossy()))
                            .map(|file| file.path()),
                    );
                }
                None => found.push(pattern.clone()),
            }
        }
        found.retain(|archive| archive.is_file());
        found.sort();
        found.dedup();
        found
    }
}
