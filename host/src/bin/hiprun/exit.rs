//! Exit codes, and which one an error earns.

use std::fmt;
use std::io;

use crate::say;

/// How the command ends. Of two outcomes, the greater is the one to report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    /// It ran, and nothing is known or suspected to be lost.
    Success,
    /// The program of `exec` ended with this code, and hiprun found nothing wrong.
    Program(u8),
    /// It ran, but output was or may have been lost or damaged, `--expect` differed, or `check` found something.
    Suspect,
    /// The kernel faulted or trapped.
    Fault,
    /// hiprun could not do it.
    Failure,
    /// The command line does not fit.
    Usage,
    /// The time limit passed.
    TimedOut,
    /// SIGHUP.
    HungUp,
    /// Ctrl-C.
    Interrupted,
    /// SIGTERM.
    Terminated,
}

impl Exit {
    /// Shows the error that ended a subcommand. A closed pipe is no error: the reader has all it wants.
    pub fn report(error: &anyhow::Error) -> Self {
        if is_closed_pipe(error) {
            return Self::Success;
        }
        say::error(format_args!("{error:#}"));
        let is_misfit = matches!(error.downcast_ref(), Some(hiprun::Error::Misfit(_)));
        if is_misfit || error.is::<Usage>() { Self::Usage } else { Self::Failure }
    }

    pub fn code(self) -> u8 {
        match self {
            Exit::Success => 0,
            Exit::Program(code) => code,
            Exit::Failure => 1,
            Exit::Usage => 2,
            Exit::Fault => 3,
            Exit::Suspect => 4,
            Exit::TimedOut => 124,
            Exit::HungUp => 129,
            Exit::Interrupted => 130,
            Exit::Terminated => 143,
        }
    }
}

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// An error that ends the command with [`Exit::Usage`].
pub fn usage(message: impl fmt::Display) -> anyhow::Error {
    Usage(message.to_string()).into()
}

#[derive(Debug)]
struct Usage(String);

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}
