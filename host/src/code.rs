//! Files that hold device code.

use std::path::{Path, PathBuf};

use hiprun_object::{Container, Entry, Target};

use crate::{Cause, Error, Misfit, Result};

/// A file of device code: an ELF code object, an offload bundle, or a host program or library
/// with HIP code in it. Opening one lists its objects; they are read when a device loads them.
#[derive(Clone, Debug)]
pub struct CodeObject {
    pub(crate) container: Container,
    pub(crate) path: Option<PathBuf>,
    wanted: Option<Target>,
}

impl CodeObject {
    /// Opens a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(Container::open(&path), Some(path.as_ref().to_owned()))
    }

    /// Takes a file's bytes, such as those of `include_bytes!`.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Result<Self> {
        Self::new(Container::parse(bytes.into()), None)
    }

    fn new(container: hiprun_object::Result<Container>, path: Option<PathBuf>) -> Result<Self> {
        Ok(Self { container: container.map_err(bad_code(&path))?, path, wanted: None })
    }

    /// The targets that the file has code for, such as `gfx90a:xnack+`, in the file's order.
    pub fn targets(&self) -> Vec<String> {
        self.container.targets().iter().map(ToString::to_string).collect()
    }

    /// Narrows the file to the objects that run on `target`.
    pub fn for_target(&self, target: &str) -> Result<Self> {
        let wanted = parse_target(target)?;
        let narrowed = Self { wanted: Some(wanted.clone()), ..self.clone() };
        narrowed.entries_for(&wanted)?;
        Ok(narrowed)
    }

    /// The targets that an emulator could take on, best first.
    pub(crate) fn candidates(&self) -> Vec<&Target> {
        self.wanted.as_ref().map_or_else(|| self.container.targets(), |wanted| vec![wanted])
    }

    /// The objects to load on `device`: at least one, and at most one of each source file.
    pub(crate) fn entries_for(&self, device: &Target) -> Result<Vec<&Entry>> {
        let allowed = self.wanted.as_ref().unwrap_or(device);
        let mut entries = self.container.entries_for(allowed);
        let found = match entries.first() {
            Some(entry) => vec![entry.target().to_string()],
            None => self.targets(),
        };
        entries.retain(|entry| entry.target().fits(device));
        if entries.is_empty() {
            return Err(Error::WrongTarget { wanted: device.to_string(), found });
        }
        Ok(entries)
    }
}

pub(crate) fn parse_target(target: &str) -> Result<Target, Misfit> {
    target.parse().map_err(|error| Misfit::Target(Cause::new(error)))
}

/// Turns an error of the object reader into ours, with the file's name.
pub(crate) fn bad_code(path: &Option<PathBuf>) -> impl Fn(hiprun_object::Error) -> Error {
    move |error| Error::Code { path: path.clone(), cause: Cause::new(error) }
}
