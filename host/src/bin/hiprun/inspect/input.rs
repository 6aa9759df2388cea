//! The file that `inspect`, `check` and `extract` read, and the objects and kernels they pick from it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hiprun::internal::analysis::{Picked, label};
use hiprun::internal::capture::is_capture;
use hiprun::internal::compile::{DEFAULT_TARGET, is_source};
use hiprun::internal::words::printable;
use hiprun::{CodeObject, Error, Misfit};
use hiprun_object::{Entry, Target, find_kernels};

use crate::exit::{Exit, usage};
use crate::{replay, say, source};

#[derive(clap::Args)]
pub struct Input {
    /// A code object, an offload bundle, a program or library with HIP code, or source to compile
    #[arg(value_hint = clap::ValueHint::FilePath)]
    pub file: PathBuf,
    /// Only the objects that run on this GPU, or what to compile source for
    #[arg(long, value_name = "gfxNNN")]
    target: Option<Target>,
    #[command(flatten)]
    compiler: source::Options,
}

impl Input {
    /// `kernel` narrows what [`File::for_each_object`] visits.
    pub fn open(&self, kernel: Option<&str>) -> anyhow::Result<File> {
        let target = self.target.as_ref().map(Target::to_string);
        let (code, kernel) = if is_source(&self.file) {
            let target = target.as_deref().unwrap_or(DEFAULT_TARGET).parse()?;
            source::code_with(&self.compiler.compile(&self.file, target), kernel)?
        } else {
            self.compiler.refuse_for(&self.file)?;
            (open_code(&self.file)?, kernel.map(String::from))
        };
        let container = hiprun::internal::container(&code);
        for id in container.skipped() {
            say::note(format_args!(
                "left out the entry `{}`, which is not AMDGPU machine code",
                printable(id)
            ));
        }
        let all = container.entries();
        let several_units = all.iter().any(|entry| entry.unit() != all[0].unit());
        let fits =
            |entry: &&Entry| self.target.as_ref().is_none_or(|target| entry.target().fits(target));
        let entries = all.iter().filter(fits).cloned().collect();
        let code = target.map_or(Ok(code.clone()), |target| code.for_target(&target))?;
        Ok(File { path: self.file.clone(), code, entries, several_units, kernel })
    }
}

/// A capture stands for the code object in it.
fn open_code(path: &Path) -> anyhow::Result<CodeObject> {
    if !is_capture(path) {
        return Ok(CodeObject::open(path)?);
    }
    Ok(CodeObject::from_bytes(replay::open(path)?.object()?.bytes())?)
}

/// An open file, narrowed to `--target`.
pub struct File {
    path: PathBuf,
    pub code: CodeObject,
    pub entries: Vec<Entry>,
    several_units: bool,
    kernel: Option<String>,
}

impl File {
    /// The entry's bundle, where the file has several.
    pub fn unit(&self, entry: &Entry) -> Option<usize> {
        self.several_units.then(|| entry.unit())
    }

    /// Reads one entry at a time, so memory does not grow with the file. One that cannot be read is
    /// reported, and fails the command after the rest were visited.
    pub fn for_each<T>(
        &self,
        read: impl Fn(&Entry) -> hiprun_object::Result<T>,
        mut visit: impl FnMut(&Entry, T) -> anyhow::Result<()>,
    ) -> anyhow::Result<Exit> {
        let mut exit = Exit::Success;
        for entry in &self.entries {
            match read(entry) {
                Ok(value) => visit(entry, value)?,
                Err(error) => {
                    let which = (self.entries.len() > 1)
                        .then(|| format!(" ({})", label(entry.target(), self.unit(entry))));
                    let error = error.to_string();
                    say::error(format_args!(
                        "{}{}: {}",
                        self.path.display(),
                        which.unwrap_or_default(),
                        printable(&error)
                    ));
                    exit = Exit::Failure;
                }
            }
        }
        Ok(exit)
    }

    /// Visits every object, or those that have the kernel which was named.
    pub fn for_each_object(
        &self,
        mut visit: impl FnMut(&Picked) -> anyhow::Result<()>,
    ) -> anyhow::Result<Exit> {
        let name = self.kernel.as_deref();
        let mut found = false;
        let mut others = BTreeSet::new();
        let exit = self.for_each(Entry::object, |entry, object| {
            let all = object.kernels().iter();
            let kernels = name.map_or_else(
                || all.clone().collect(),
                |name| find_kernels(all.clone(), |kernel| kernel, name),
            );
            if name.is_some() && kernels.is_empty() {
                others.extend(
                    all.filter(|_| !found)
                        .map(|kernel| printable(&kernel.plain_name()).into_owned()),
                );
                return Ok(());
            }
            found = true;
            visit(&Picked { object: &object, kernels, unit: self.unit(entry) })
        })?;
        match name {
            Some(name) if !found && exit == Exit::Success && !self.entries.is_empty() => {
                Err(usage(Error::Misfit(Misfit::UnknownKernel {
                    name: name.into(),
                    kernels: others.into_iter().collect(),
                })))
            }
            _ => Ok(exit),
        }
    }
}
