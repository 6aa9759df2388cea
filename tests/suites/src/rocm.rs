//! AMD's runtime over the stand-in driver, and the compilers that need ROCm's files. `tests/setup.d/rocm.sh` installs them.
//!
//! Sources are relative to `tests/kernels` unless absolute. Results are cached by the text of the source and of the
//! headers beside it.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use crate::{CLANG, Ran, Run, cached, cargo_build, hiprun, root, tool_dir};

/// A file or folder that the set-up script installs.
fn installed(name: &str) -> PathBuf {
    let path = tool_dir(name);
    assert!(path.exists(), "{} is missing; run tests/setup.d/rocm.sh", path.display());
    path
}

/// AMD's unmodified HIP runtime.
pub fn hip_library() -> PathBuf {
    installed("runtime/lib/libamdhip64.so.6")
}

/// A folder laid out like a ROCm installation: headers, device libraries and `lib/libamdhip64.so`.
pub fn rocm_path() -> PathBuf {
    installed("rocm")
}

/// The stand-in for the HSA runtime, built from this checkout.
pub fn standin() -> &'static Path {
    static PATH: OnceLock<PathBuf> = OnceLock::new();
    PATH.get_or_init(|| cargo_build(&["--lib"]).join("libhsa_standin.so"))
}

/// Makes AMD's runtime in `command` see one GPU, the emulator as `target`.
pub fn over_standin<'a>(command: &'a mut Command, target: &str) -> &'a mut Command {
    command
        .env("LD_PRELOAD", standin())
        .env("HSA_STANDIN_TARGET", target)
        .env("HIPRUN_HIP_LIBRARY", hip_library())
}

/// The command, set to launch through AMD's runtime on a stand-in `target`.
pub fn hiprun_on_hip(target: &str) -> Command {
    let mut command = hiprun();
    over_standin(&mut command, target).env("HIPRUN_DEVICE", "hip");
    command
}

/// A plain HIP program that launches a kernel without parameters from an unedited object, over the stand-in.
/// Its environment may set `SHARED` and `STACK` (bytes) and `LAUNCHES`.
pub fn amd_launch(
    object: &Path,
    target: &str,
    kernel: &str,
    grid: [u32; 3],
    block: [u32; 3],
) -> Command {
    let mut command = Command::new(host_program(
        "hip/launch.c",
        "-D__HIP_PLATFORM_AMD__ -rdynamic -l:libamdhip64.so.6",
    ));
    command.arg(object).arg(kernel).args([grid, block].map(|[x, y, z]| format!("{x},{y},{z}")));
    over_standin(&mut command, target);
    command
}

/// What AMD's runtime prints for [`amd_launch`].
pub fn amd_prints(
    object: &Path,
    target: &str,
    kernel: &str,
    grid: [u32; 3],
    block: [u32; 3],
) -> Ran {
    amd_launch(object, target, kernel, grid, block).run()
}

/// A program for this machine, which may use HIP's headers and link AMD's libraries.
pub fn host_program(source: impl AsRef<Path>, flags: &str) -> PathBuf {
    let libraries = installed("runtime/lib");
    produce(source, "program", |source| {
        let mut clang = Command::new(CLANG);
        clang.arg(joined("--rocm-path=", rocm_path())).arg("-I").arg(rocm_path().join("include"));
        clang
            .arg("-L")
            .arg(&libraries)
            .arg(joined("-Wl,--allow-shlib-undefined,-rpath,", &libraries));
        clang.arg("-O2").arg(source).args(flags.split_whitespace()).arg("-o");
        clang
    })
}

/// A bare ELF from `clang` with HIP's real headers and device libraries. Its printf is hostcall unless `flags` differ.
pub fn clang_hip(clang: &str, source: impl AsRef<Path>, target: &str, flags: &str) -> PathBuf {
    produce(source, &format!("{target}.co"), |source| {
        let mut clang = Command::new(clang);
        clang.args(["-x", "hip", "--cuda-device-only", "--no-gpu-bundle-output", "-O2"]);
        clang.arg(format!("--offload-arch={target}")).arg(joined("--rocm-path=", rocm_path()));
        clang
            .arg("-I")
            .arg(root().join("tests/kernels"))
            .args(flags.split_whitespace())
            .arg(source)
            .arg("-o");
        clang
    })
}

/// A bare ELF from OpenCL C with AMD's device libraries.
pub fn clang_opencl(source: impl AsRef<Path>, target: &str, flags: &str) -> PathBuf {
    produce(source, &format!("{target}.co"), |source| {
        let mut clang = Command::new(CLANG);
        clang
            .args(["-x", "cl", "-cl-std=CL2.0", "-target", "amdgcn-amd-amdhsa", "-O2"])
            .arg(format!("-mcpu={target}"));
        // The call of `__printf_alloc` appears only after optimisation.
        clang
            .args(["-Xclang", "-mlink-builtin-bitcode-postopt"])
            .arg(joined("--rocm-path=", rocm_path()));
        clang.args(flags.split_whitespace()).arg(source).arg("-o");
        clang
    })
}

/// A bare ELF from hiprtc 6.3.3, which crashes on gfx950.
pub fn hiprtc(source: impl AsRef<Path>, target: &str, flags: &str) -> PathBuf {
    let compiler = host_program("producers/hiprtc.c", "-l:libhiprtc.so");
    produce(source, &format!("{target}.co"), |source| {
        let mut hiprtc = Command::new(compiler);
        hiprtc.arg(std::fs::read_to_string(source).expect("a kernel's source"));
        hiprtc.arg(format!("--offload-arch={target}")).args(flags.split_whitespace());
        hiprtc
    })
}

/// A bare ELF from a Python program that takes a target and an output path and may import Triton.
pub fn triton(source: impl AsRef<Path>, target: &str) -> PathBuf {
    produce(source, &format!("{target}.co"), |source| {
        let mut python = Command::new("python3");
        python.env("PYTHONPATH", installed("triton")).env("TRITON_HOME", root().join("target"));
        python.arg(source).arg(target);
        python
    })
}

/// The file that the command made by `compiler` writes to a path given as its last argument.
fn produce(
    source: impl AsRef<Path>,
    suffix: &str,
    compiler: impl FnOnce(&Path) -> Command,
) -> PathBuf {
    let source = root().join("tests/kernels").join(source);
    let mut command = compiler(&source);
    let folder = std::fs::read_dir(source.with_file_name("")).expect("a source's folder");
    let mut inputs: Vec<PathBuf> =
        folder.map(|entry| entry.expect("a folder entry").path()).collect();
    inputs.retain(|path| path.extension().is_some_and(|extension| extension == "h"));
    inputs.sort();
    inputs.extend([
        source.clone(),
        root().join("tests/kernels/kit.h"),
        root().join("tests/setup.d/rocm.sh"),
    ]);
    let texts: Vec<u8> =
        inputs.iter().flat_map(|path| std::fs::read(path).expect("a source")).collect();
    let stem = source.file_stem().expect("a source has a name").to_string_lossy();
    let name = format!("{stem}.{}", suffix.replace(':', "_"));
    cached(&name, &[&texts, format!("{command:?}").as_bytes()], |path| {
        drop(command.arg(path).run().exits(0))
    })
}

fn joined(option: &str, path: impl AsRef<OsStr>) -> std::ffi::OsString {
    [option.as_ref(), path.as_ref()].into_iter().collect()
}
