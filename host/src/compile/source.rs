//! From a source file or a Cargo package to a code object.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use hiprun_object::{Object, Target};

use super::{CompileError, Messages, cargo, clang};

/// What to compile for where there is no GPU.
pub const DEFAULT_TARGET: &str = "gfx942";

/// One compilation.
#[derive(Clone, Debug)]
pub struct Compile {
    path: PathBuf,
    target: Target,
    flags: Vec<OsString>,
}

impl Compile {
    /// `path` is a source file, or a Cargo package's folder or manifest.
    pub fn new(path: impl Into<PathBuf>, target: Target) -> Self {
        Self { path: path.into(), target, flags: Vec::new() }
    }

    /// Adds flags for clang, or for Cargo (`-C` and `--cfg` go to rustc).
    #[must_use]
    pub fn flags(mut self, flags: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.flags.extend(flags.into_iter().map(Into::into));
        self
    }

    /// Returns a bare ELF with line tables.
    pub fn run(&self, mut messages: Messages<'_>) -> Result<Vec<u8>, CompileError> {
        let Self { path, target, flags } = self;
        fs::metadata(path)
            .map_err(|cause| CompileError::Unreadable { path: path.clone(), cause })?;
        let elf = match Source::recognise(path) {
            Some(Source::File(language)) => {
                clang::compile(path, language, target, flags, &mut messages)?
            }
            Some(Source::Package(manifest)) => {
                cargo::compile(&manifest, target, flags, &mut messages)?
            }
            None => return Err(CompileError::NotSource { path: path.clone() }),
        };
        // Compilers list a format once per call, and ROCm 6 prints nothing if one repeats.
        Object::parse(elf)
            .and_then(|object| object.without_repeated_formats())
            .map_err(|cause| CompileError::Unusable { path: path.clone(), cause })
    }
}

/// Whether `path` is something to compile, by its name alone.
pub fn is_source(path: &Path) -> bool {
    Source::recognise(path).is_some()
}

enum Source {
    File(clang::Language),
    Package(PathBuf),
}

impl Source {
    fn recognise(path: &Path) -> Option<Self> {
        let manifest = path.join("Cargo.toml");
        if manifest.is_file() {
            return Some(Self::Package(manifest));
        }
        if path.ends_with("Cargo.toml") {
            return Some(Self::Package(path.to_owned()));
        }
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "hip" => Some(Self::File(clang::Language::Hip)),
            "cl" => Some(Self::File(clang::Language::OpenCl)),
            _ => None,
        }
    }
}
