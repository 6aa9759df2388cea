//! The command's output under stress: live, endless, slowly read, signalled, and written to files.

mod files;
mod readers;
mod settings;
mod signals;
mod streaming;

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use hiprun_suites::*;

fn kernels() -> PathBuf {
    Compile::file("output/print.hip").build()
}

fn hostcall_kernels() -> PathBuf {
    rocm::clang_hip(CLANG, "output/hostcall.hip", "gfx942", "")
}

/// A launch from `output/print.hip`, in `folder`.
fn launch(folder: &TempDir, words: &str) -> Command {
    let mut command = hiprun();
    command.current_dir(folder).arg(kernels()).arg("-k").args(words.split(' '));
    command
}

/// A script in `folder`, in which `P` launches from `output/print.hip` and `H` is the command.
fn script(folder: &TempDir, text: &str) -> Command {
    let mut shell = Command::new("bash");
    shell.current_dir(folder).env("HIPRUN_DEVICE", "emu");
    shell.env("HIPRUN", hiprun_path()).env("KERNELS", kernels());
    shell
        .arg("-c")
        .arg(format!(r#"H() {{ "$HIPRUN" "$@"; }}; P() {{ H "$KERNELS" -k "$@"; }}; {text}"#));
    shell
}

fn names_in(folder: &TempDir) -> Vec<String> {
    let entries = std::fs::read_dir(folder).unwrap();
    let mut names =
        Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().display().to_string()));
    names.sort();
    names
}

fn replay(dump: &Path) -> Ran {
    hiprun().arg("decode").arg(dump).run()
}

/// A command whose stdout is read as it comes. It is killed if the test fails first.
struct Running {
    command: Command,
    child: Child,
    stdout: Option<BufReader<ChildStdout>>,
}

impl Running {
    fn start(mut command: Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let stdout = child.stdout.take().map(BufReader::new);
        Self { command, child, stdout }
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        self.stdout.as_mut().unwrap().read_line(&mut line).unwrap();
        if line.is_empty() {
            panic!("the output ended\n{}", self.end());
        }
        line
    }

    fn signal(&self, signal: i32) {
        // SAFETY: the child has not been waited for, so the id is still its own.
        assert_eq!(unsafe { libc::kill(self.child.id().cast_signed(), signal) }, 0);
    }

    /// Closes the pipe, as `head` does.
    fn leave(&mut self) {
        self.stdout = None;
    }

    /// Reads the rest, and waits.
    fn end(&mut self) -> Ran {
        let mut stdout = Vec::new();
        if let Some(pipe) = &mut self.stdout {
            pipe.read_to_end(&mut stdout).unwrap();
        }
        let mut stderr = Vec::new();
        self.child.stderr.as_mut().unwrap().read_to_end(&mut stderr).unwrap();
        let status = self.child.wait().unwrap();
        Ran::new(&self.command, std::process::Output { status, stdout, stderr })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// Checks lines of `BLOCK THREAD COUNT [DIGITS]`: each thread counts from 0, and misses nothing.
#[derive(Default)]
struct Counters(HashMap<(u32, u32), u32>);

impl Counters {
    /// Returns the thread, its count and the digits.
    #[track_caller]
    fn add<'a>(&mut self, line: &'a str) -> (u32, u32, &'a str) {
        let mut words = line.trim_end_matches('\n').split(' ');
        let [block, thread, count] =
            [(); 3].map(|()| words.next().and_then(|word| word.parse().ok()).expect(line));
        let next = self.0.entry((block, thread)).or_default();
        assert_eq!(count, *next, "{line}");
        *next += 1;
        (thread, count, words.next().unwrap_or(""))
    }

    /// The number of lines in `text`.
    #[track_caller]
    fn of(text: &str) -> usize {
        let mut counters = Self::default();
        text.lines().map(|line| counters.add(line)).count()
    }
}

fn thousand_digits() -> String {
    "0123456789".repeat(100)
}
