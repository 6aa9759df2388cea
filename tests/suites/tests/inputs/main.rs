//! Sources, arguments and libraries as people have them.

mod arguments;
mod comparing;
mod gate;
mod language;
mod libraries;
mod sources;

use std::path::{Path, PathBuf};
use std::process::Command;

use hiprun_suites::*;

/// The command, with no ROCm in sight.
fn without_rocm() -> Command {
    let mut command = hiprun();
    command
        .env("HIPRUN_CLANG", CLANG)
        .env("ROCM_PATH", "/nonexistent")
        .env_remove("HIP_DEVICE_LIB_PATH");
    command
}

fn with_rocm() -> Command {
    let mut command = without_rocm();
    command.env("ROCM_PATH", rocm::rocm_path());
    command
}

fn kernel_file(name: &str) -> PathBuf {
    root().join("tests/kernels/inputs").join(name)
}

/// The words of `line`, as a shell would split it at spaces outside single quotes.
fn words(line: &str) -> Vec<&str> {
    let split = |(index, part)| {
        if index % 2 == 1 { vec![part] } else { str::split_whitespace(part).collect() }
    };
    line.split('\'').enumerate().flat_map(split).collect()
}

/// A folder in which commands run.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(temp_dir())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    fn copy(&self, name: &str, from: &Path) -> &Self {
        self.write(name, std::fs::read(from).unwrap())
    }

    /// With a cache of the folder's own, since its path is part of every key.
    fn command(&self, line: &str) -> Command {
        let mut command = without_rocm();
        command.current_dir(&self.0).env("HIPRUN_CACHE", self.path("cache")).args(words(line));
        command
    }

    fn run(&self, line: &str) -> Ran {
        self.command(line).run()
    }
}

/// Runs a source file of `tests/kernels/inputs`.
fn run_source(name: &str, line: &str) -> Ran {
    without_rocm().arg(kernel_file(name)).args(words(line)).run()
}

/// What `hiprun build` makes of a source file of `tests/kernels/inputs`, as the file `name` of `folder`.
fn build_into(folder: &Folder, name: &str, source: &str, line: &str) {
    let mut command = without_rocm();
    command
        .arg("build")
        .arg(kernel_file(source))
        .arg("-o")
        .arg(folder.path(name))
        .args(words(line))
        .run()
        .exits(0);
}

/// A `.npy` file with this text as its header.
fn npy(header: &str, data: &[u8]) -> Vec<u8> {
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data]
        .concat()
}

/// A flat `.npy` file of `count` elements.
fn flat_npy(dtype: &str, count: usize, data: &[u8]) -> Vec<u8> {
    npy(&format!("{{'descr': '{dtype}', 'fortran_order': False, 'shape': ({count},), }}\n"), data)
}
