//! Reading a buffer's contents from a `.npy` file or a raw one.

use std::path::Path;

use anyhow::{Context, bail};
use hiprun::internal::array::{Layout, npy};

/// A file's elements, little-endian.
pub struct Data {
    /// A raw file has none.
    pub layout: Option<Layout>,
    pub bytes: Vec<u8>,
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

pub fn read(path: &Path) -> anyhow::Result<Data> {
    let parse = || {
        let bytes = std::fs::read(path)?;
        if npy::is_npy(&bytes) || has_npy_name(path) {
            let (layout, bytes) = npy::read(bytes)?;
            return Ok(Data { layout: Some(layout), bytes });
        }
        if has_extension(path, "npz") {
            bail!("it is an archive of arrays; unzip it, or write one array with numpy.save");
        }
        Ok(Data { layout: None, bytes })
    };
    parse().with_context(|| format!("cannot read {}", path.display()))
}
