//! The options for a compiler, and compiling with its messages on stderr.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use hiprun::CodeObject;
use hiprun::internal::compile::{Compile, CompileError, Messages};
use hiprun_object::Target;

use crate::exit::usage;
use crate::say;

#[derive(Default, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Compiling source")]
pub struct Options {
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<OsString>,
    /// Look for headers in this folder too
    #[arg(short = 'I', value_name = "DIR")]
    include_folders: Vec<PathBuf>,
    /// Optimise at this level [default: 3]
    #[arg(short = 'O', value_name = "LEVEL", value_parser = ["0", "1", "2", "3", "s", "z", "g", "fast"])]
    #[arg(overrides_with = "level", hide_possible_values = true)]
    level: Option<String>,
    /// Pass one flag to the compiler, as in -X -ffast-math
    #[arg(short = 'X', value_name = "FLAG", allow_hyphen_values = true)]
    compiler_flags: Vec<OsString>,
}

impl Options {
    pub fn compile(&self, source: &Path, target: Target) -> Compile {
        Compile::new(source, target)
            .defines(&self.defines)
            .include_folders(&self.include_folders)
            .level(self.level.clone())
            .flags(&self.compiler_flags)
    }

    /// For a file that is compiled already, the options would silently do nothing.
    pub fn refuse_for(&self, file: &Path) -> anyhow::Result<()> {
        let given = [
            ("-D", !self.defines.is_empty()),
            ("-I", !self.include_folders.is_empty()),
            ("-O", self.level.is_some()),
            ("-X", !self.compiler_flags.is_empty()),
        ];
        match given.into_iter().find(|(_, is_given)| *is_given) {
            Some((option, _)) => {
                Err(usage(format!("{option} is for source, and {} is not source", file.display())))
            }
            None => Ok(()),
        }
    }
}

/// Calls `run` with stderr as the place for the compiler's messages.
pub fn with_messages<T>(
    run: impl FnOnce(Messages<'_>) -> Result<T, CompileError>,
) -> anyhow::Result<T> {
    let mut stderr = std::io::stderr();
    let colour = anstream::AutoStream::choice(&stderr) != anstream::ColorChoice::Never;
    run(Messages { sink: &mut stderr, colour, quiet: say::is_quiet() }).map_err(|error| match error
    {
        CompileError::NotSource { .. } | CompileError::NotForPackages { .. } => usage(error),
        _ => error.into(),
    })
}

/// The code, and the name under which it has `kernel`, which may be an instance of a template.
pub fn code_with(
    compile: &Compile,
    kernel: Option<&str>,
) -> anyhow::Result<(CodeObject, Option<String>)> {
    let (elf, kernel) = with_messages(|messages| match kernel {
        Some(name) => compile.run_for_kernel(name, messages).map(|(elf, name)| (elf, Some(name))),
        None => Ok((compile.run(messages)?, None)),
    })?;
    Ok((CodeObject::from_bytes(elf)?, kernel))
}
