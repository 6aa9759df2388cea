//! Files that hold device code.
use crate::Result;
/// A file of device code: an ELF code object, an offload bundle, or a host program or library.
#[derive(Clone)]
pub struct CodeObject {}

impl CodeObject {
    /// Opens a file.
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self> {
        todo!()
    }
    /// Reads a file's bytes.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        todo!()
    }
    /// The targets that the file has code for.
    pub fn targets(&self) -> Vec<String> {
        todo!()
    }
    /// Keeps only the objects that run on `target`.
    pub fn for_target(&self, target: &str) -> Result<Self> {
        todo!()
    }
}
