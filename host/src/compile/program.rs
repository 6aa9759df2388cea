//! From one source file with a `main` to a program.
//!
//! The device's half is compiled as for a single launch, bundled, and handed to the compilation of
//! the host's half. Both are cached; the link is not, since it reads the user's libraries.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

use hiprun_object::write_bundle;

use super::clang::{Clang, Language, read_source};
use super::rocm::joined;
use super::{Compile, CompileError, Messages};

impl Compile {
    /// Whether the file is HIP or CUDA that defines `main`, given the macros.
    pub fn has_main(&self) -> Result<bool, CompileError> {
        let Some(language) = self.language().filter(|&language| language != Language::OpenCl)
        else {
            return Ok(false);
        };
        if !read_source(self.path())?.contains("main") {
            return Ok(false);
        }
        let (flags, _) = split_off_inputs(self.clang_flags());
        let mut clang = Clang::new(self.path(), language, self.target(), &flags)?;
        clang.turn_to_host(None)?;
        Ok(defines_main(&clang.preprocess(None)?.0))
    }

    /// Writes the program to `output`, linked with the `libamdhip64` in `libraries`.
    pub fn link_program(
        &self,
        output: &Path,
        libraries: &Path,
        mut messages: Messages<'_>,
    ) -> Result<(), CompileError> {
        let path = self.path();
        let language = self.language().filter(|&language| language != Language::OpenCl);
        let language = language.ok_or_else(|| CompileError::NoMain { path: path.to_owned() })?;
        let (flags, inputs) = split_off_inputs(self.clang_flags());
        let mut clang = Clang::new(path, language, self.target(), &flags)?;

        let mut device_said = Vec::new();
        let device = clang.compile(None, &mut Messages { sink: &mut device_said, ..messages });
        messages.say(&device_said);
        let mut bundle = Vec::new();
        write_bundle(&[(self.target().clone(), self.finish(device?)?)], &mut bundle)
            .map_err(CompileError::Scratch)?;

        clang.turn_to_host(Some(&bundle))?;
        let mut host_said = Vec::new();
        let host = clang.compile(None, &mut Messages { sink: &mut host_said, ..messages });
        // Both halves parse the whole file, and so mostly give the same warnings.
        if host.is_err() || device_said.is_empty() {
            messages.say(&host_said);
        }
        let object = output.with_added_extension("o");
        std::fs::write(&object, host?).map_err(CompileError::Scratch)?;

        let mut link = Command::new(clang.program());
        link.args(["--driver-mode=g++", "-Qunused-arguments", "-pthread"]).arg(object).args(inputs);
        link.arg(joined("-L", libraries)).args(&flags).args(["-lamdhip64", "-o"]).arg(output);
        let linked = link.output();
        let linked = linked.map_err(|cause| CompileError::CannotStart {
            program: clang.program().into(),
            cause,
        })?;
        if !linked.status.success() && !self.has_main()? {
            return Err(CompileError::NoMain { path: path.to_owned() });
        }
        messages.say(&linked.stderr);
        if !linked.status.success() {
            return Err(CompileError::NotLinked { path: path.to_owned() });
        }
        Ok(())
    }
}

/// The flags for every step, and the objects and libraries that only the link reads.
fn split_off_inputs(flags: Vec<OsString>) -> (Vec<OsString>, Vec<OsString>) {
    let is_input = |flag: &OsStr| {
        let extension = Path::new(flag).extension().unwrap_or_default();
        !flag.as_encoded_bytes().starts_with(b"-")
            && ["o", "a", "so"].iter().any(|it| extension == *it)
    };
    let quiet = OsString::from("-Qunused-arguments");
    flags.into_iter().chain([quiet]).partition(|flag| !is_input(flag))
}

/// Whether preprocessed text has `int main(`, or the like, outside its directives.
fn defines_main(preprocessed: &str) -> bool {
    let code: Vec<&str> = preprocessed.lines().filter(|line| !line.starts_with('#')).collect();
    let code = code.join("\n");
    code.match_indices("main").any(|(at, name)| {
        let before = &code[..at];
        let result = before.split_whitespace().next_back().unwrap_or_default();
        let result = result.rsplit([';', '}']).next().unwrap_or_default();
        before.ends_with(char::is_whitespace)
            && ["int", "auto", "signed", "int32_t"].contains(&result)
            && code[at + name.len()..].trim_start().starts_with('(')
    })
}
