//! What a launch did.

use std::fmt;
use std::time::Duration;

use crate::{Error, Fault, Output, Result, StackUse, WavePosition};

/// What a launch printed, and how it ended. A fault is not an `Err`, because the output before it
/// is still wanted: [`check`](Self::check) makes it one.
#[derive(Debug)]
#[must_use = "the kernel may have faulted or lost output: call `check`"]
pub struct Report {
    pub(crate) output: Output,
    pub(crate) end: End,
    pub(crate) loss: Option<Loss>,
    pub(crate) lost: Option<u64>,
    pub(crate) incomplete: u64,
    pub(crate) stack: StackUse,
    pub(crate) wave_instructions: Option<u64>,
    pub(crate) elapsed: Duration,
}

/// How a launch ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum End {
    /// Every thread returned.
    Finished,
    /// The kernel faulted.
    Fault(Box<Fault>),
    /// The time limit passed. The emulator says where the waves were.
    TimedOut(Vec<WavePosition>),
    /// The launch was cancelled. The emulator says where the waves were.
    Cancelled(Vec<WavePosition>),
}

/// Output that did not fit, or may not have fitted, in the printf buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loss {
    /// The buffer's size in bytes.
    pub buffer: u64,
    /// Exactly how many records were dropped. `None` if the kernel's allocator keeps no count, as
    /// AMD's does not, and the buffer ended too full to rule out a loss.
    pub records: Option<u64>,
    /// A buffer size that would have held everything, if the allocator counts.
    pub needed: Option<u64>,
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let buffer = self.buffer;
        match self.records {
            Some(1) => write!(
                f,
                "1 record was lost: the printf buffer of {buffer} bytes was full"
            )?,
            Some(n) => write!(
                f,
                "{n} records were lost: the printf buffer of {buffer} bytes was full"
            )?,
            None => write!(
                f,
                "output may have been lost: the printf buffer of {buffer} bytes ended too full to tell"
            )?,
        }
        self.needed
            .map_or(Ok(()), |needed| write!(f, "; {needed} bytes would do"))
    }
}

impl Report {
    /// Everything whole that the kernel printed, also before a fault or a stop.
    pub fn output(&self) -> &Output {
        &self.output
    }

    /// How the launch ended.
    pub fn end(&self) -> &End {
        &self.end
    }

    /// The fault that ended the launch, if one did.
    pub fn fault(&self) -> Option<&Fault> {
        match &self.end {
            End::Fault(fault) => Some(fault),
            _ => None,
        }
    }

    /// Says so if output was, or may have been, lost to a full printf buffer.
    pub fn loss(&self) -> Option<Loss> {
        self.loss
    }

    /// How many records were begun but not finished when the kernel faulted or was stopped. They
    /// are left out of the output.
    pub fn incomplete(&self) -> u64 {
        self.incomplete
    }

    /// The stack that the launch had, and how much of it was used.
    pub fn stack(&self) -> StackUse {
        self.stack
    }

    /// The most stack that any thread used, in bytes, if it was measured.
    pub fn stack_peak(&self) -> Option<u32> {
        self.stack.peak
    }

    /// How many instructions the emulator ran, each counted once per wave.
    pub fn wave_instructions(&self) -> Option<u64> {
        self.wave_instructions
    }

    /// How long the kernel ran.
    pub fn elapsed(&self) -> Duration {
        self.elapsed
    }

    /// Fails unless the kernel finished and its output is known to be whole.
    pub fn check(&self) -> Result<()> {
        match &self.end {
            End::Finished => self.loss.map_or(Ok(()), |loss| Err(Error::Loss(loss))),
            End::Fault(fault) => Err(Error::Fault(fault.clone())),
            End::TimedOut(_) => Err(Error::TimedOut),
            End::Cancelled(_) => Err(Error::Cancelled),
        }
    }
}
