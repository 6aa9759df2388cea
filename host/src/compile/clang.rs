//! Compiling HIP and OpenCL C, with ROCm's files where they are installed and with ours otherwise.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use hiprun_decoder::internal::Temporary;
use hiprun_object::Target;
use tempfile::TempDir;

use super::cache::{self, Compiled, Slot};
use super::rocm::{Rocm, joined};
use super::{CompileError, Messages, find_clang, headers};

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Hip,
    /// HIP with CUDA's names.
    Cuda,
    OpenCl,
}

/// No source that people write comes near this.
const MAX_SOURCE_BYTES: u64 = 256 << 20;
/// What line tables and messages call the folder of our headers.
const OUR_FOLDER: &str = "hiprun-include";
/// How clang's messages say that a name is declared twice.
const CLASHES: [&str; 6] = [
    "error: redefinition of",
    "error: typedef redefinition",
    "error: conflicting types",
    "error: definition of type",
    "cannot overload",
    "differ only in their return type",
];

/// How much is included ahead of the source.
#[derive(Clone, Copy, PartialEq)]
enum Prelude {
    Everything,
    /// Qualifiers, coordinates, barriers, atomics and printf: for source that defines `float4` or the like itself.
    Basics,
    /// For source that brings the language itself.
    Allocator,
    Nothing,
}

/// Which half of a HIP file is compiled.
enum Side {
    Device,
    /// With the file of the device's half, if that has been made.
    Host(Option<PathBuf>),
}

/// A compiler that is set up for one source file.
pub struct Clang<'a> {
    program: PathBuf,
    source: &'a Path,
    language: Language,
    target: &'a Target,
    flags: &'a [OsString],
    rocm: Rocm,
    /// Holds our headers.
    work: TempDir,
    _listed: Temporary,
    side: Side,
    prelude: Prelude,
    /// The source names a half type, and may count on a header that it does not include.
    uses_half: bool,
}

impl<'a> Clang<'a> {
    pub fn new(
        source: &'a Path,
        language: Language,
        target: &'a Target,
        flags: &'a [OsString],
    ) -> Result<Self, CompileError> {
        let text = read_source(source)?;
        let program = find_clang::find()?;
        let rocm = Rocm::find(flags, target);
        let work =
            tempfile::Builder::new().prefix("hiprun").tempdir().map_err(CompileError::Scratch)?;
        headers::write(work.path(), flags, |name| rocm.has_header(name))
            .map_err(CompileError::Scratch)?;
        let uses_half = text.contains("__half") || text.contains("2half");
        Ok(Self {
            program,
            source,
            language,
            target,
            flags,
            rocm,
            _listed: Temporary::new(work.path()),
            work,
            side: Side::Device,
            prelude: Prelude::Everything,
            uses_half,
        })
    }

    fn is_hip(&self) -> bool {
        self.language != Language::OpenCl
    }

    /// From now on, compiles the host's half, which is to hold `bundle`.
    pub fn turn_to_host(&mut self, bundle: Option<&[u8]>) -> Result<(), CompileError> {
        let write = |bundle| {
            // By its name, it becomes part of the cache's key.
            let path = self.work.path().join(cache::name_of(bundle));
            fs::write(&path, bundle).map(|()| path).map_err(CompileError::Scratch)
        };
        self.side = Side::Host(bundle.map(write).transpose()?);
        Ok(())
    }

    pub fn program(&self) -> &Path {
        &self.program
    }

    /// Clang with the language, the target, the headers and the user's flags, but no input or output.
    fn command(&self) -> Command {
        let target = self.target;
        let language = if self.is_hip() {
            format!("-x hip --offload-arch={target} -fuse-cuid=none -mprintf-kind=buffered")
        } else {
            // The macro declares the built-in functions for each address space too. Internalising removes the
            // callable copy of each kernel, whose use of local memory would draw a warning.
            format!(
                "-x cl -cl-std=CL2.0 -cl-kernel-arg-info -target amdgcn-amd-amdhsa -mcpu={target} \
                 -D__opencl_c_named_address_space_builtins=1 -mllvm -amdgpu-internalize-symbols"
            )
        };
        let mut command = Command::new(&self.program);
        command.args(language.split_whitespace()).args(self.rocm.flags(self.is_hip()));
        // ROCm 6.0 and 6.1 refuse clang's default, which only the generic targets need.
        if !target.processor().ends_with("-generic") {
            command.arg("-mcode-object-version=5");
        }
        command.args(["-O3", "-gline-tables-only", "-isystem"]).arg(self.work.path());
        let mut prefix_map = joined("-fdebug-prefix-map=", self.work.path());
        prefix_map.push(format!("={OUR_FOLDER}"));
        command.arg(prefix_map);
        if self.flags.iter().any(|flag| flag == "-mwavefrontsize64") {
            command.arg("-DHIPRUN_WAVE64");
        }
        command.args(self.prelude_flags()).args(self.flags);
        command
    }

    fn prelude_flags(&self) -> Vec<&'static str> {
        let mut included = Vec::new();
        let mut flags = Vec::new();
        match self.prelude {
            Prelude::Everything if self.is_hip() => {
                included.extend(if self.rocm.headers {
                    &["hiprun.h", "hiprun/rocm.h"][..]
                } else {
                    &["hip/hip_runtime.h"]
                });
                included.extend((self.language == Language::Cuda).then_some("hiprun/cuda.h"));
                included.extend(self.uses_half.then_some("hip/hip_fp16.h"));
            }
            Prelude::Everything => included.extend(["hiprun.h", "hiprun/opencl_vectors.h"]),
            Prelude::Basics => {
                flags.push("-DHIPRUN_BASICS");
                included.push("hiprun.h");
            }
            Prelude::Allocator => {
                flags.push("-DHIPRUN_ALLOCATOR_ONLY");
                included.push("hiprun.h");
            }
            Prelude::Nothing => flags.push("-DHIPRUN_BASICS"),
        }
        included.extend((!self.is_hip() && !self.rocm.libraries).then_some("hiprun/opencl.h"));
        flags.extend(included.into_iter().flat_map(|header| ["-include", header]));
        flags
    }

    /// The source as an argument. Clang would take a leading `-` or `@` for an option or a response file.
    fn input(&self) -> PathBuf {
        let is_guarded =
            matches!(self.source.as_os_str().as_encoded_bytes().first(), Some(b'-' | b'@'));
        Path::new(if is_guarded { "." } else { "" }).join(self.source)
    }

    /// Runs clang, with the text `after` behind the source.
    fn run(&self, after: Option<&str>, more: &[&OsStr]) -> Result<Output, CompileError> {
        let mut command = self.command();
        match &self.side {
            Side::Device if !self.is_hip() => {}
            Side::Device => drop(command.args(["--cuda-device-only", "--no-gpu-bundle-output"])),
            Side::Host(bundle) => {
                command.args(["--cuda-host-only", "-c", "-Qunused-arguments"]);
                if let Some(bundle) = bundle {
                    command.args(["-Xclang", "-fcuda-include-gpubinary", "-Xclang"]).arg(bundle);
                }
            }
        }
        match after {
            Some(text) => {
                let file = self.work.path().join("instance.hip");
                fs::write(&file, text).map_err(CompileError::Scratch)?;
                command.arg("-include").arg(self.input()).arg(file)
            }
            None => command.arg(self.input()),
        };
        let ran = command.args(more).output();
        ran.map_err(|cause| CompileError::CannotStart { program: self.program.clone(), cause })
    }

    fn without_temporary_names(&self, output: &[u8]) -> String {
        String::from_utf8_lossy(output).replace(&*self.work.path().to_string_lossy(), OUR_FOLDER)
    }

    /// The preprocessed text, and clang's log of what it ran and read.
    pub fn preprocess(&self, after: Option<&str>) -> Result<(String, String), CompileError> {
        let ran = self.run(after, &["-E", "-dD", "-H", "-v", "-o", "-"].map(OsStr::new))?;
        Ok((self.without_temporary_names(&ran.stdout), self.without_temporary_names(&ran.stderr)))
    }

    /// A bare ELF: the code object, or the host's object file.
    pub fn compile(
        &mut self,
        after: Option<&str>,
        messages: &mut Messages<'_>,
    ) -> Result<Vec<u8>, CompileError> {
        let (mut text, mut log) = self.preprocess(after)?;
        if let Some(smaller) = self.prelude_for(&text).filter(|&prelude| prelude != self.prelude) {
            self.prelude = smaller;
            (text, log) = self.preprocess(after)?;
        }
        let colour = OsStr::new(if messages.colour {
            "-fcolor-diagnostics"
        } else {
            "-fno-color-diagnostics"
        });
        let flags: Vec<&OsStr> =
            self.flags.iter().map(OsString::as_os_str).chain([colour]).collect();
        // A flag such as -save-temps is given for its effect on other files.
        let has_other_outputs = flags.iter().any(|flag| {
            ["-save-", "--save-", "-fsave-", "-M", "-ftime-"]
                .iter()
                .any(|start| flag.as_encoded_bytes().starts_with(start.as_bytes()))
        });
        let slot =
            Slot::new(self.source, &flags, &text, log.as_bytes()).filter(|_| !has_other_outputs);
        if let Some(kept) = slot.as_ref().and_then(Slot::read) {
            messages.say(&kept.messages);
            return Ok(kept.elf);
        }

        let object = self.work.path().join("kernel.co");
        let output = [colour, "-o".as_ref(), object.as_ref()];
        let mut ran = self.run(after, &output)?;
        if !ran.status.success()
            && self.prelude == Prelude::Everything
            && declares_a_name_twice(&ran.stderr)
        {
            self.prelude = Prelude::Basics;
            ran = Some(self.run(after, &output)?)
                .filter(|again| again.status.success())
                .unwrap_or(ran);
        }
        let said = self.without_temporary_names(&ran.stderr);
        messages.say(said.as_bytes());
        if !ran.status.success() {
            return Err(self.rejected(&said));
        }
        let elf = fs::read(object)
            .map_err(|_| CompileError::NoObject { compiler: self.program.clone() })?;
        let compiled = Compiled { elf, messages: said.into() };
        if let Some(slot) = slot {
            let _ = slot.write(&compiled);
        }
        Ok(compiled.elf)
    }

    /// The smaller prelude that source needs if it defines the allocator or the language outside our headers.
    fn prelude_for(&self, preprocessed: &str) -> Option<Prelude> {
        let our_file = format!(" \"{OUR_FOLDER}/");
        let mut is_ours = false;
        let mut prelude = None;
        for line in preprocessed.lines() {
            if line.starts_with("# ") {
                is_ours = line.contains(&our_file) || line.contains("\"<command line>\"");
            } else if is_ours {
                continue;
            } else if line.contains("__printf_alloc")
                || line.starts_with("#define HIPRUN_ALLOCATOR_ONLY")
            {
                return Some(Prelude::Nothing);
            } else if !self.rocm.headers && line.starts_with("#define __global__") {
                prelude = Some(Prelude::Allocator);
            }
        }
        prelude
    }

    /// The error for a compilation that failed with the messages `said`.
    pub fn rejected(&self, said: &str) -> CompileError {
        let advice =
            [self.rocm.advice(self.is_hip(), said), find_clang::missing_linker(&self.program)];
        CompileError::Rejected {
            compiler: self.program.clone(),
            path: self.source.to_owned(),
            target: self.target.to_string(),
            advice: advice.into_iter().flatten().collect(),
        }
    }
}

fn declares_a_name_twice(messages: &[u8]) -> bool {
    let plain = String::from_utf8_lossy(messages).replace("\x1b[0m", "").replace("\x1b[1m", "");
    CLASHES.iter().any(|sign| plain.contains(sign))
}

pub fn read_source(path: &Path) -> Result<String, CompileError> {
    let unreadable = |cause| CompileError::Unreadable { path: path.to_owned(), cause };
    let file = fs::metadata(path).map_err(unreadable)?;
    if !file.is_file() || file.len() > MAX_SOURCE_BYTES {
        return Err(CompileError::NotAFile { path: path.to_owned(), limit: MAX_SOURCE_BYTES });
    }
    Ok(String::from_utf8_lossy(&fs::read(path).map_err(unreadable)?).into_owned())
}
