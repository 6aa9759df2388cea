//! What hiprun could not do.

pub(crate) mod hip;
mod misfit;

use std::fmt;
use std::path::PathBuf;

use hiprun_decoder::Problem;

pub use hip::HipError;
pub use misfit::Misfit;

use crate::{Fault, Finding, Loss};

/// The result of anything in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why hiprun could not do something, or, from [`Report::check`](crate::Report::check), why a
/// launch that ran is not to be trusted. Each message is complete without its source.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    /// A file cannot be read, or is no code object that hiprun can load.
    #[error("{}{cause}", path.as_ref().map(|path| format!("{}: ", path.display())).unwrap_or_default())]
    #[non_exhaustive]
    Code { path: Option<PathBuf>, cause: Cause },
    /// The file has no object for the device, or for the target asked for.
    #[error(
        "the file holds code for {}, not for {wanted}; compile it with --offload-arch={}",
        found.join(", "),
        wanted.split(':').next().unwrap_or(wanted)
    )]
    #[non_exhaustive]
    WrongTarget { wanted: String, found: Vec<String> },
    /// The emulator lacks a target, an instruction or a mode, or ran out of memory.
    #[error("{cause}{}", place.as_ref().map(|frame| format!(", in {frame}")).unwrap_or_default())]
    #[non_exhaustive]
    Emulator { cause: Cause, place: Option<Box<crate::Frame>> },
    /// HIP is missing, or refused a call.
    #[error(transparent)]
    Hip(#[from] HipError),
    /// What the caller asked for does not fit the kernel or the device. Nothing ran.
    #[error(transparent)]
    Misfit(#[from] Misfit),
    /// The kernel takes an argument that hiprun cannot supply, such as an image.
    #[error("kernel `{kernel}` takes an argument of kind `{kind}`, which hiprun cannot supply")]
    UnsupportedArgument { kernel: String, kind: String },
    /// The compiler wrote no instruction for the kernel, so a GPU would run whatever follows it.
    #[error(
        "kernel `{kernel}` has no code, so a GPU would run whatever follows it in the file; \
         the compiler does this when every path has undefined behaviour, such as a call through null"
    )]
    #[non_exhaustive]
    NoCode { kernel: String },
    /// The kernel needs hostcall, and the GPU cannot do it.
    #[error(
        "kernel `{kernel}` needs hostcall, but {device} has no PCIe atomics; \
         compile with -mprintf-kind=buffered, and with -DNDEBUG if it asserts"
    )]
    #[non_exhaustive]
    NoHostAtomics { kernel: String, device: String },
    /// The file's globals cannot be constructed on this device.
    #[error("{0}")]
    Constructors(Cause),
    /// The file has device code, but no kernel to launch.
    #[error("the file has no kernel")]
    NoKernels,
    /// The kernel called the host in a way that hiprun does not serve: for another
    /// service than printf and memory, against the rules, or past a limit.
    #[error("{0}")]
    Hostcall(Cause),
    /// The run on the emulator for [`Stack::Measure`](crate::Stack::Measure) failed, so nothing ran
    /// on the GPU. Addresses inside of buffers and structs are not valid on the emulator.
    #[error("the stack could not be measured on the emulator: {0}")]
    Unmeasured(Box<Error>),
    /// The kernel faulted.
    #[error("{0}")]
    Fault(Box<Fault>),
    /// The kernel was stopped at its time limit.
    #[error("the kernel was stopped at its time limit")]
    TimedOut,
    /// The launch was cancelled.
    #[error("the launch was cancelled")]
    Cancelled,
    /// Output was, or may have been, lost.
    #[error("{0}")]
    Loss(Loss),
    /// A packet is damaged, or its text is in doubt.
    #[error("the output is damaged {0}")]
    Damaged(Problem),
    /// The checkers found these.
    #[error("{}", Vec::from_iter(.0.iter().map(Finding::to_string)).join("\n"))]
    Findings(Vec<Finding>),
}

/// The details of an [`Error`], of which only the message is public.
#[derive(Debug)]
pub struct Cause(Box<dyn std::error::Error + Send + Sync>);

impl Cause {
    pub(crate) fn new(error: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self(Box::new(error))
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
