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

impl Messages<'_> {
    /// Runs `command`, and passes on its stderr as it comes. Returns whether it succeeded.
    pub(super) fn run(&mut self, command: &mut Command) -> io::Result<bool> {
        let mut child = command.stderr(Stdio::piped()).spawn()?;
        let mut stderr = child.stderr.take().expect("stderr is piped");
        let mut piece = [0; 4096];
        while let count @ 1.. = stderr.read(&mut piece)? {
            self.say(&piece[..count]);
        }
        Ok(child.wait()?.success())
    }

    /// A sink that fails does not fail the compilation.
    pub(super) fn say(&mut self, text: &[u8]) {
        let _ = self.sink.write_all(text);
    }
}
