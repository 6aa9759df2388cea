//! Compiling HIP and OpenCL C, with ROCm's files where they are installed and with ours otherwise.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use hiprun_object::Target;

use super::{CompileError, Messages, find_clang};

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Hip,
    OpenCl,
}

const HEADER: &str = include_str!("hiprun.h");
const OPENCL_BUILTINS: &str = include_str!("opencl_builtins.h");
/// How clang's messages say that a name or a header is missing.
const LACKS_A_DECLARATION: [&str; 6] = [
    "undeclared identifier",
    "unknown type name",
    "no matching function",
    "__host__ function",
    "fatal error: 'hip",
    "fatal error: 'roc",
];

pub fn compile(
    source: &Path,
    language: Language,
    target: &Target,
    flags: &[OsString],
    messages: &mut Messages<'_>,
) -> Result<Vec<u8>, CompileError> {
    let clang = find_clang::find()?;
    let rocm = Rocm::find(flags);
    let work =
        tempfile::Builder::new().prefix("hiprun").tempdir().map_err(CompileError::Scratch)?;
    write_headers(work.path(), &rocm).map_err(CompileError::Scratch)?;

    let command = || {
        let mut command = Command::new(&clang);
        command
            .args(language_flags(language, target))
            .args(rocm.flags(language))
            .args(["-O3", "-gline-tables-only"]);
        command.arg("-I").arg(work.path()).arg(joined([
            "-fdebug-prefix-map=".as_ref(),
            work.path(),
            "=hiprun".as_ref(),
        ]));
        // Clang would take a leading `-` or `@` for an option or a response file.
        let guarded = matches!(source.as_os_str().as_encoded_bytes().first(), Some(b'-' | b'@'));
        command.args(flags).arg(Path::new(if guarded { "." } else { "" }).join(source));
        command
    };
    let cannot_start = |cause| CompileError::CannotStart { program: clang.clone(), cause };
    let preprocessed = command()
        .args(["-E", "-dD", "-o", "-"])
        .stderr(Stdio::null())
        .output()
        .map_err(cannot_start)?;

    let object = work.path().join("kernel.co");
    let mut command = command();
    command
        .args(prelude(&String::from_utf8_lossy(&preprocessed.stdout), language, &rocm))
        .arg("-o")
        .arg(&object);
    command.args(messages.colour.then_some("-fcolor-diagnostics")).stdout(Stdio::null());
    let ended = messages.run(&mut command).map_err(cannot_start)?;
    if !ended.succeeded {
        let advice = [rocm.advice(language, &ended.said), find_clang::missing_linker(&clang)];
        return Err(CompileError::Rejected {
            compiler: clang,
            path: source.to_owned(),
            target: target.to_string(),
            advice: advice.into_iter().flatten().collect(),
        });
    }
    fs::read(object).map_err(|_| CompileError::NoObject { compiler: clang })
}

fn language_flags(language: Language, target: &Target) -> Vec<String> {
    let flags = match language {
        Language::Hip => format!(
            "-x hip --offload-arch={target} --cuda-device-only --no-gpu-bundle-output -fuse-cuid=none -mprintf-kind=buffered"
        ),
        Language::OpenCl => format!(
            "-x cl -cl-std=CL2.0 -cl-kernel-arg-info -target amdgcn-amd-amdhsa -mcpu={target}"
        ),
    };
    flags.split(' ').map(String::from).collect()
}

fn write_headers(folder: &Path, rocm: &Rocm) -> io::Result<()> {
    fs::write(folder.join("hiprun.h"), HEADER)?;
    fs::write(folder.join("hiprun_opencl.h"), OPENCL_BUILTINS)?;
    if !rocm.headers {
        fs::create_dir(folder.join("hip"))?;
        fs::write(folder.join("hip/hip_runtime.h"), "#include <hiprun.h>\n")?;
    }
    Ok(())
}

/// Flags that include as much of our headers as the source does not bring itself.
fn prelude(preprocessed: &str, language: Language, rocm: &Rocm) -> Vec<&'static str> {
    let mut flags = Vec::new();
    if !preprocessed.contains("__printf_alloc") {
        flags.extend(["-include", "hiprun.h"]);
        if !rocm.headers && preprocessed.contains("#define __global__") {
            flags.push("-DHIPRUN_ALLOCATOR_ONLY");
        }
    }
    if language == Language::OpenCl && !rocm.libraries {
        flags.extend(["-include", "hiprun_opencl.h"]);
    }
    flags
}

/// Which of ROCm's files a compilation uses.
struct Rocm {
    /// An installation that we found, and that the user's flags do not replace.
    root: Option<PathBuf>,
    headers: bool,
    libraries: bool,
}

impl Rocm {
    fn find(flags: &[OsString]) -> Self {
        let given = |name: &str| {
            flags.iter().any(|flag| flag.as_encoded_bytes().starts_with(name.as_bytes()))
        };
        let root = PathBuf::from(env::var_os("ROCM_PATH").unwrap_or("/opt/rocm".into()));
        let complete = root.join("include/hip/hip_runtime.h").is_file()
            && root.join("amdgcn/bitcode").is_dir();
        let root = (complete && !given("--rocm-path")).then_some(root);
        let installed = root.is_some() || given("--rocm-path");
        let libraries = !given("-nogpulib")
            && (installed || given("--rocm-device-lib-path") || given("--hip-device-lib"));
        Self {
            root,
            headers: libraries && !given("-nogpuinc") && (installed || given("--hip-path")),
            libraries,
        }
    }

    fn flags(&self, language: Language) -> Vec<OsString> {
        let mut flags: Vec<OsString> =
            self.root.iter().map(|root| joined(["--rocm-path=".as_ref(), root])).collect();
        flags.extend((!self.libraries).then(|| "-nogpulib".into()));
        flags.extend((!self.headers && language == Language::Hip).then(|| "-nogpuinc".into()));
        flags
    }

    /// What to do if a failed compilation, by its `messages`, lacked something that ROCm may have.
    fn advice(&self, language: Language, messages: &str) -> Option<String> {
        let (lacking, wanted) = match language {
            Language::Hip if !self.headers => (
                "headers were not found, so only the basics of hiprun.h are declared",
                "HIP's host API (hipMalloc and its kin), other hip/ headers, vector types or the maths library",
            ),
            Language::OpenCl if !self.libraries => (
                "device libraries were not found, so only the basic built-in functions are defined",
                "any other",
            ),
            _ => return None,
        };
        let signs: &[&str] = match language {
            Language::Hip => &LACKS_A_DECLARATION,
            Language::OpenCl => &["undefined hidden symbol", "undefined symbol"],
        };
        signs.iter().any(|sign| messages.contains(sign)).then(|| {
            format!("ROCm's {lacking}\nif the file uses {wanted}, install ROCm or set ROCM_PATH")
        })
    }
}

fn joined<const N: usize>(parts: [&Path; N]) -> OsString {
    parts.into_iter().map(Path::as_os_str).collect()
}
