//! Running the `hiprun` command as a user would.

use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::OnceLock;

use crate::root;

/// Runs `cargo build` with `args` and returns the folder that holds the results. Naming the whole workspace gives
/// each crate the features that it has in the tests, so nothing is compiled twice.
pub fn cargo_build(args: &[&str]) -> PathBuf {
    // A test executable is TARGET/PROFILE/deps/NAME.
    let test = std::env::current_exe().expect("the test's own path");
    let folder = test.ancestors().nth(2).expect("tests run from Cargo's target folder");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(root()).args(["build", "--quiet", "--workspace"]).args(args);
    if folder.ends_with("release") {
        cargo.arg("--release");
    }
    cargo.run().exits(0);
    folder.to_owned()
}

/// The command: `HIPRUN_BIN`, or else a build of this checkout.
pub fn hiprun_path() -> &'static Path {
    static PATH: OnceLock<PathBuf> = OnceLock::new();
    PATH.get_or_init(|| match std::env::var_os("HIPRUN_BIN") {
        Some(path) => path.into(),
        None => cargo_build(&["--bins"]).join("hiprun"),
    })
}

/// The command, set to start at the top of the checkout and to use the emulator.
pub fn hiprun() -> Command {
    let mut command = Command::new(hiprun_path());
    command.current_dir(root()).env("HIPRUN_DEVICE", "emu").env_remove("CLICOLOR_FORCE");
    command.env("HIPRUN_CACHE", root().join("target/kernel-cache/hiprun"));
    command
}

/// Runs a [`Command`] to its end.
pub trait Run {
    /// Panics if the program cannot be started.
    fn run(&mut self) -> Ran;
}

impl Run for Command {
    fn run(&mut self) -> Ran {
        let output = self
            .output()
            .unwrap_or_else(|error| panic!("cannot start {self:?}: {error}; see tests/run"));
        Ran::new(self, output)
    }
}

/// What a command did.
pub struct Ran {
    /// The exit code, or minus the signal that killed it.
    pub code: i32,
    /// Its stdout, with bytes that are not UTF-8 replaced.
    pub stdout: String,
    /// Its stderr, likewise.
    pub stderr: String,
    /// Its stdout, exactly.
    pub stdout_bytes: Vec<u8>,
    command: String,
}

impl Ran {
    /// For a child that the test spawned and waited for itself.
    pub fn new(command: &Command, output: Output) -> Self {
        Self {
            code: output.status.code().unwrap_or_else(|| -output.status.signal().unwrap_or(0)),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
            stdout_bytes: output.stdout,
            command: format!("{command:?}"),
        }
    }

    /// Asserts the exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self}");
        self
    }

    /// Asserts that stderr holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "stderr lacks {text:?}\n{self}");
        self
    }

    /// Asserts the whole of stdout.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert_eq!(self.stdout, text, "{self}");
        self
    }

    /// Stdout as JSON Lines.
    #[track_caller]
    pub fn json_lines(&self) -> Vec<serde_json::Value> {
        let parse = |line| {
            serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line}\n{self}"))
        };
        self.stdout.lines().map(parse).collect()
    }
}

impl std::fmt::Display for Ran {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{}\nexit {}\n--- stdout\n{:.2000}--- stderr\n{:.6000}",
            self.command, self.code, self.stdout, self.stderr
        )
    }
}
