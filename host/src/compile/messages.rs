//! Where a compiler's messages go.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};

/// The caller's sink for warnings, errors and progress.
pub struct Messages<'a> {
    pub sink: &'a mut dyn Write,
    /// Whether they may have ANSI styles.
    pub colour: bool,
    /// Whether to leave out progress.
    pub quiet: bool,
}

/// How a compiler ended.
pub(super) struct Ended {
    pub succeeded: bool,
    /// All that it wrote to stderr.
    pub said: String,
}

impl Messages<'_> {
    /// Runs `command`, and passes on its stderr as it comes.
    pub(super) fn run(&mut self, command: &mut Command) -> io::Result<Ended> {
        let mut child = command.stderr(Stdio::piped()).spawn()?;
        let mut stderr = child.stderr.take().expect("stderr is piped");
        let mut said = Vec::new();
        let mut piece = [0; 4096];
        while let count @ 1.. = stderr.read(&mut piece)? {
            self.say(&piece[..count]);
            said.extend(&piece[..count]);
        }
        let succeeded = child.wait()?.success();
        Ok(Ended { succeeded, said: String::from_utf8_lossy(&said).into_owned() })
    }

    /// A sink that fails does not fail the compilation.
    pub(super) fn say(&mut self, text: &[u8]) {
        let _ = self.sink.write_all(text);
    }
}
