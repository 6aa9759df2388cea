//! From a source file or a Cargo package to a code object.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use hiprun_object::{Object, Target, find_kernels};

use super::clang::{Clang, Language};
use super::rocm::joined;
use super::{CompileError, Messages, cargo, instance};

/// What to compile for where there is no GPU.
pub const DEFAULT_TARGET: &str = "gfx942";

/// One compilation.
#[derive(Clone, Debug)]
pub struct Compile {
    path: PathBuf,
    target: Target,
    defines: Vec<OsString>,
    include_folders: Vec<PathBuf>,
    level: Option<String>,
    has_types: bool,
    flags: Vec<OsString>,
}

impl Compile {
    /// `path` is a source file, or a Cargo package's folder or manifest.
    pub fn new(path: impl Into<PathBuf>, target: Target) -> Self {
        Self {
            path: path.into(),
            target,
            defines: Vec::new(),
            include_folders: Vec::new(),
            level: None,
            has_types: false,
            flags: Vec::new(),
        }
    }

    /// Adds macros, each `NAME` or `NAME=VALUE`.
    #[must_use]
    pub fn defines(mut self, defines: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.defines.extend(defines.into_iter().map(Into::into));
        self
    }

    /// Adds folders to look for headers in.
    #[must_use]
    pub fn include_folders(
        mut self,
        folders: impl IntoIterator<Item = impl Into<PathBuf>>,
    ) -> Self {
        self.include_folders.extend(folders.into_iter().map(Into::into));
        self
    }

    /// What follows `-O`, such as `0` or `s`. The default is 3.
    #[must_use]
    pub fn level(mut self, level: Option<String>) -> Self {
        self.level = level;
        self
    }

    /// Whether clang also records the types of variables.
    #[must_use]
    pub fn with_types(mut self, has_types: bool) -> Self {
        self.has_types = has_types;
        self
    }

    /// Adds flags for clang, or for Cargo (`-C` and `--cfg` go to rustc).
    #[must_use]
    pub fn flags(mut self, flags: impl IntoIterator<Item = impl Into<OsString>>) -> Self {
        self.flags.extend(flags.into_iter().map(Into::into));
        self
    }

    /// Returns a bare ELF with line tables.
    pub fn run(&self, mut messages: Messages<'_>) -> Result<Vec<u8>, CompileError> {
        self.run_with(None, &mut messages)
    }

    /// As [`run`](Self::run), but a template's instance such as `fill<float, 3>` is made if the source lacks it.
    /// Also returns the name to find the kernel by.
    pub fn run_for_kernel(
        &self,
        name: &str,
        mut messages: Messages<'_>,
    ) -> Result<(Vec<u8>, String), CompileError> {
        let plain = self.run_with(None, &mut messages)?;
        let is_hip = matches!(self.language(), Some(Language::Hip | Language::Cuda));
        let Some(declaration) = instance::declaration(name).filter(|_| is_hip) else {
            return Ok((plain, name.to_owned()));
        };
        if !find_kernels(self.parse(plain.clone())?.kernels(), |kernel| kernel, name).is_empty() {
            return Ok((plain, name.to_owned()));
        }
        // The source's own warnings have been shown. If there is no such template, the caller will list what there is.
        let mut said = Vec::new();
        let mut held = Messages { sink: &mut said, ..messages };
        let Ok(elf) = self.run_with(Some(&declaration), &mut held) else {
            messages.say(&said);
            return Ok((plain, name.to_owned()));
        };
        let symbol = instance::symbol(&self.parse(elf.clone())?);
        Ok((elf, symbol.unwrap_or_else(|| name.to_owned())))
    }

    fn run_with(
        &self,
        after: Option<&str>,
        messages: &mut Messages<'_>,
    ) -> Result<Vec<u8>, CompileError> {
        let Self { path, target, .. } = self;
        fs::metadata(path)
            .map_err(|cause| CompileError::Unreadable { path: path.clone(), cause })?;
        let elf = match Source::recognise(path) {
            Some(Source::File(language)) => {
                Clang::new(path, language, target, &self.clang_flags())?.compile(after, messages)?
            }
            Some(Source::Package(manifest)) => {
                cargo::compile(&manifest, target, &self.cargo_flags()?, messages)?
            }
            None => return Err(CompileError::NotSource { path: path.clone() }),
        };
        self.finish(elf)
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn target(&self) -> &Target {
        &self.target
    }

    pub(super) fn language(&self) -> Option<Language> {
        match Source::recognise(&self.path)? {
            Source::File(language) => Some(language),
            Source::Package(_) => None,
        }
    }

    /// Compilers list a format once per call, and ROCm 6 prints nothing if one repeats.
    pub(super) fn finish(&self, elf: Vec<u8>) -> Result<Vec<u8>, CompileError> {
        self.parse(elf)?.without_repeated_formats().map_err(|cause| self.unusable(cause))
    }

    fn parse(&self, elf: Vec<u8>) -> Result<Object, CompileError> {
        Object::parse(elf).map_err(|cause| self.unusable(cause))
    }

    fn unusable(&self, cause: hiprun_object::Error) -> CompileError {
        CompileError::Unusable { path: self.path.clone(), cause }
    }

    /// Each value is joined to its option, so that none is taken for an option itself.
    pub(super) fn clang_flags(&self) -> Vec<OsString> {
        let defines = self.defines.iter().map(|define| joined("-D", define.as_ref()));
        let folders = self.include_folders.iter().map(|folder| joined("-I", folder));
        let level = self.level.iter().map(|level| format!("-O{level}").into());
        let types = self.has_types.then(|| "-g".into());
        defines.chain(folders).chain(level).chain(types).chain(self.flags.iter().cloned()).collect()
    }

    fn cargo_flags(&self) -> Result<Vec<OsString>, CompileError> {
        let unusable = [("-D", self.defines.len()), ("-I", self.include_folders.len())];
        if let Some((option, _)) = unusable.into_iter().find(|(_, given)| *given > 0) {
            return Err(CompileError::NotForPackages { option });
        }
        let level = self.level.iter().map(|level| format!("-Copt-level={level}").into());
        Ok(level.chain(self.flags.iter().cloned()).collect())
    }
}

/// Whether `path` is something to compile, by its name alone.
pub fn is_source(path: &Path) -> bool {
    Source::recognise(path).is_some()
}

enum Source {
    File(Language),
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
            "hip" | "cpp" | "cc" | "cxx" => Some(Self::File(Language::Hip)),
            "cu" => Some(Self::File(Language::Cuda)),
            "cl" => Some(Self::File(Language::OpenCl)),
            _ => None,
        }
    }
}
