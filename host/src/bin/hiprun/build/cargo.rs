//! Building a Cargo package for the GPU, with a stable toolchain and nothing from LLVM.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, bail};
use hiprun_object::Target;

use crate::say;

/// The target has no prebuilt `core`, and links only whole programs.
const CARGO_FLAGS: &str = "rustc --lib --crate-type=cdylib --release --target=amdgcn-amd-amdhsa -Zbuild-std=core \
    --message-format=json-render-diagnostics --config=profile.release.lto=true --config=profile.release.codegen-units=1 \
    --config=profile.release.debug='limited'";
/// The linker optimises, so that it inlines hiprun-device's bitcode. It would otherwise also insist on
/// a kernel descriptor for every exported name.
const RUSTC_FLAGS: [&str; 2] = ["-Clinker-plugin-lto", "-Clink-arg=--undefined-version"];
const INSTALL_RUST: &str = "building a package needs Rust; install it with `rustup default stable`";

pub fn compile(manifest: &Path, target: &Target, flags: &[OsString]) -> anyhow::Result<Vec<u8>> {
    let (for_rustc, for_cargo) = split_flags(flags);
    let rustflags =
        [target_flags(target), RUSTC_FLAGS.map(OsString::from).into(), for_rustc].concat();

    let mut cargo = Command::new("cargo");
    cargo
        .args(CARGO_FLAGS.split_whitespace())
        .arg("--manifest-path")
        .arg(std::path::absolute(manifest)?);
    cargo.args(say::is_quiet().then_some("--quiet")).args(for_cargo).stderr(Stdio::inherit());
    // The first lets a stable toolchain use unstable features. The second overrides RUSTFLAGS, which is meant for the host.
    cargo
        .env("RUSTC_BOOTSTRAP", "1")
        .env("CARGO_ENCODED_RUSTFLAGS", rustflags.join(OsStr::new("\x1f")));
    // Cargo has no other way to name the library's source.
    cargo.env("__CARGO_TESTS_ONLY_SRC_ROOT", library_source()?);

    let output = cargo.output().context(INSTALL_RUST)?;
    if !output.status.success() {
        bail!("Cargo could not build {} for {target}", manifest.display());
    }
    let object = last_object(&output.stdout).context("Cargo built no code object")?;
    fs::read(&object).with_context(|| format!("cannot read {}", object.display()))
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
fn library_source() -> anyhow::Result<PathBuf> {
    let sysroot = Command::new("rustc")
        .args(["--print", "sysroot"])
        .stderr(Stdio::inherit())
        .output()
        .context(INSTALL_RUST)?;
    let sysroot = PathBuf::from(String::from_utf8_lossy(&sysroot.stdout).trim_end());
    let named = env::var_os("RUST_SRC_PATH").filter(|path| !path.is_empty()).map(PathBuf::from);
    let places = [Some(&sysroot), named.as_ref()].into_iter().flatten();
    let mut folders = places.flat_map(|place| {
        ["", "library", "lib/rustlib/src/rust/library"].map(|under| place.join(under))
    });
    if let Some(library) = folders.find(|folder| folder.join("core/Cargo.toml").is_file()) {
        return Ok(library.canonicalize()?);
    }
    let cause = match &named {
        Some(path) => format!("RUST_SRC_PATH={} does not hold it", path.display()),
        None => "it is not installed".into(),
    };
    bail!(
        "a Rust kernel needs the source of `core`, and {cause}\n\
         install it with `rustup component add rust-src`, or set RUST_SRC_PATH to the `library` folder of this Rust release"
    )
}

/// The package itself is the last thing that Cargo builds.
fn last_object(messages: &[u8]) -> Option<PathBuf> {
    String::from_utf8_lossy(messages).lines().rev().find_map(|line| {
        let message: serde_json::Value = serde_json::from_str(line).ok()?;
        let mut files = message["filenames"].as_array()?.iter().filter_map(|file| file.as_str());
        files.find(|file| file.ends_with(".elf")).map(PathBuf::from)
    })
}
