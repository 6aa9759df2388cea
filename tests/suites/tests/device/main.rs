//! The device half: `hiprun-device`, `hiprun.h`, `hiprun build` and the examples.

mod allocator;
mod build;
mod header;
mod runner;
mod rust;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, OnceLock, PoisonError};

use hiprun_suites::*;

/// The command, with no ROCm in sight and the tools that `tests/run` installs.
fn compiling() -> Command {
    let mut command = hiprun();
    command.env("HIPRUN_CLANG", CLANG).env("ROCM_PATH", "/nonexistent");
    command.env("RUST_SRC_PATH", tool_dir("rust-src"));
    // All packages share one build of `core` and of the macros.
    command.env("CARGO_TARGET_DIR", root().join("target/gpu"));
    command
}

/// Cargo gives a package's object the same path for every processor, so its builds take turns.
fn with_cargo<T>(build: impl FnOnce() -> T) -> T {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    build()
}

/// What `hiprun build` makes of a package.
fn build_package(package: &str, target: &str) -> PathBuf {
    let name = format!("{}.{target}.co", package.replace('/', "-"));
    let object = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    with_cargo(|| {
        compiling().args(["build", package, "--target", target, "-o"]).arg(&object).run().exits(0)
    });
    object
}

/// `tests/kernels/device/rust`, for a processor of each wave size.
fn rust_kernels() -> &'static [PathBuf; 2] {
    static OBJECTS: OnceLock<[PathBuf; 2]> = OnceLock::new();
    OBJECTS.get_or_init(|| {
        ["gfx942", "gfx1100"].map(|target| build_package("tests/kernels/device/rust", target))
    })
}

fn launch(object: &Path, words: &str) -> Ran {
    hiprun().arg(object).args(words.split(' ')).run()
}

fn sorted(text: &str) -> Vec<&str> {
    let mut lines: Vec<_> = text.lines().collect();
    lines.sort_unstable();
    lines
}

/// What the kernels called `coordinates` print for `--grid 2,3,2 --block 3,2,4`.
fn coordinates() -> String {
    let points = |[x, y, z]: [u32; 3]| {
        (0..x * y * z).map(move |at| format!("{}{}{}", at % x, at / x % y, at / x / y))
    };
    let block = |block| points([3, 2, 4]).map(move |thread| format!("{thread} {block} 324 232\n"));
    points([2, 3, 2]).flat_map(block).collect()
}
