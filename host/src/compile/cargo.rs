//! Building a Cargo package for the GPU, with a stable toolchain and nothing from LLVM.

use std::ffi::{OsStr, OsString};
use std::io::Seek;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use hiprun_object::Target;

use super::{CompileError, Messages};

/// The target has no prebuilt `core`, and links only whole programs.
const CARGO_FLAGS: &str = "rustc --lib --crate-type=cdylib --release --target=amdgcn-amd-amdhsa -Zbuild-std=core \
    --message-format=json-render-diagnostics --config=profile.release.lto=true --config=profile.release.codegen-units=1 \
    --config=profile.release.debug='limited'";
/// The linker optimises, so that it inlines hiprun-device's bitcode. It would otherwise also insist on
/// a kernel descriptor for every exported name.
const RUSTC_FLAGS: [&str; 2] = ["-Clinker-plugin-lto", "-Clink-arg=--undefined-version"];

pub fn compile(
    manifest: &Path,
    target: &Target,
    flags: &[OsString],
    messages: &mut Messages<'_>,
) -> Result<Vec<u8>, CompileError> {
    let unreadable = |path: &Path, cause| CompileError::Unreadable { path: path.to_owned(), cause };
    let (for_rustc, for_cargo) = split_flags(flags);
    let rustflags =
        [target_flags(target), RUSTC_FLAGS.map(OsString::from).into(), for_rustc].concat();

    let mut cargo = Command::new("cargo");
    cargo
        .args(CARGO_FLAGS.split_whitespace())
        .arg("--manifest-path")
        .arg(std::path::absolute(manifest).map_err(|cause| unreadable(manifest, cause))?);
    cargo.args(messages.quiet.then_some("--quiet")).args(for_cargo);
    if messages.colour {
        cargo.env("CARGO_TERM_COLOR", "always");
    }
    // The first lets a stable toolchain use unstable features. The second overrides RUSTFLAGS, which is meant for the host.
    cargo
        .env("RUSTC_BOOTSTRAP", "1")
        .env("CARGO_ENCODED_RUSTFLAGS", rustflags.join(OsStr::new("\x1f")));
    // Cargo has no other way to name the library's source.
    cargo.env("__CARGO_TESTS_ONLY_SRC_ROOT", library_source()?);

    let mut artifacts = tempfile::tempfile().map_err(CompileError::Scratch)?;
    cargo.stdout(artifacts.try_clone().map_err(CompileError::Scratch)?);
    if !messages.run(&mut cargo).map_err(CompileError::NoRust)? {
        return Err(CompileError::PackageRejected {
            manifest: manifest.to_owned(),
            target: target.to_string(),
        });
    }
    let artifacts = artifacts.rewind().and_then(|()| io::read_to_string(artifacts));
    let object = last_object(&artifacts.map_err(CompileError::Scratch)?)
        .ok_or(CompileError::NoObject { compiler: "Cargo".into() })?;
    fs::read(&object).map_err(|cause| unreadable(&object, cause))
}

/// `gfx90a:xnack+` is the processor `gfx90a` with the feature `+xnack`.
fn target_flags(target: &Target) -> Vec<OsString> {
    let id = target.to_string();
    let mut parts = id.split(':');
    let processor = parts.next().map(|processor| format!("-Ctarget-cpu={processor}"));
    let features = parts.map(|feature| feature.split_at(feature.len() - 1));
    processor
        .into_iter()
        .chain(features.map(|(name, sign)| format!("-Ctarget-feature={sign}{name}")))
        .map(Into::into)
        .collect()
}

/// The user's flags for rustc, and those for Cargo.
fn split_flags(flags: &[OsString]) -> (Vec<OsString>, Vec<OsString>) {
    let mut value_follows = false;
    flags.iter().cloned().partition(|flag| {
        let text = flag.to_string_lossy();
        let for_rustc = value_follows || text.starts_with("-C") || text.starts_with("--cfg");
        value_follows = text == "-C" || text == "--cfg";
        for_rustc
    })
}

/// The `library` folder of the rust-src component, or else of `RUST_SRC_PATH`.
fn library_source() -> Result<PathBuf, CompileError> {
    let sysroot = Command::new("rustc")
        .args(["--print", "sysroot"])
        .output()
        .map_err(CompileError::NoRust)?;
    let sysroot = PathBuf::from(String::from_utf8_lossy(&sysroot.stdout).trim_end());
    let named = env::var_os("RUST_SRC_PATH").filter(|path| !path.is_empty()).map(PathBuf::from);
    let places = [Some(&sysroot), named.as_ref()].into_iter().flatten();
    let mut folders = places.flat_map(|place| {
        ["", "library", "lib/rustlib/src/rust/library"].map(|under| place.join(under))
    });
    let library = folders.find(|folder| folder.join("core/Cargo.toml").is_file());
    library
        .and_then(|library| library.canonicalize().ok())
        .ok_or_else(|| CompileError::NoRustSource { named: named.clone() })
}

/// The package itself is the last thing that Cargo builds.
fn last_object(artifacts: &str) -> Option<PathBuf> {
    artifacts.lines().rev().find_map(|line| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        let mut files = message["filenames"].as_array()?.iter().filter_map(|file| file.as_str());
        files.find(|file| file.ends_with(".elf")).map(PathBuf::from)
    })
}
