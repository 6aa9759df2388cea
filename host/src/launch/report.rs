//! What a launch did.

use std::time::Duration;

use hiprun_decoder::{Run, Stop};

use super::StackUse;
use super::sanitize::Inspected;
use crate::print::{HostcallError, Printed};
use crate::{Error, Fault, Finding, Loss, Output, Problem, Profile, Result, WavePosition};

/// What a launch printed, and how it ended. A fault is not an `Err`, because the output before it
/// is still wanted: [`check`](Self::check) makes it one.
#[derive(Debug)]
#[must_use = "the kernel may have faulted or lost output: call `check`"]
pub struct Report {
    output: Output,
    end: End,
    loss: Option<Loss>,
    stack: StackUse,
    wave_instructions: Option<u64>,
    elapsed: Duration,
    /// The first problem among the records that went to a callback.
    pub(super) streamed_problem: Option<Problem>,
    pub(super) inspected: Inspected,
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

impl End {
    pub(crate) fn check(&self) -> Result<()> {
        match self {
            Self::Finished => Ok(()),
            Self::Fault(fault) => Err(Error::Fault(fault.clone())),
            Self::TimedOut(_) => Err(Error::TimedOut),
            Self::Cancelled(_) => Err(Error::Cancelled),
        }
    }
}

/// What a dump keeps of a fault.
fn summarize(fault: &Fault) -> hiprun_decoder::Fault {
    let mut summary = hiprun_decoder::Fault::default();
    summary.kind = fault.kind.name().to_owned();
    summary.message.clone_from(&fault.message);
    summary.block = fault.block;
    summary.thread = fault.thread;
    (summary.file, summary.line) =
        fault.location().map(|place| (place.file.clone(), place.line)).unzip();
    summary
}

impl Report {
    pub(crate) fn new(
        printed: Printed,
        mut run: Run,
        end: End,
        stack: StackUse,
        wave_instructions: Option<u64>,
        elapsed: Duration,
    ) -> Self {
        let Printed { mut output, loss, unfinished_messages, .. } = printed;
        run.loss = match loss.map(|loss| loss.records) {
            None => hiprun_decoder::Loss::None,
            Some(None) => hiprun_decoder::Loss::Suspected,
            Some(Some(records)) => hiprun_decoder::Loss::Counted(records),
        };
        match &end {
            End::Finished => {}
            End::Fault(fault) => run.fault = Some(summarize(fault)),
            End::TimedOut(_) => run.stop = Some(Stop::Timeout),
            End::Cancelled(_) => run.stop = Some(Stop::Interrupt),
        }
        run.unfinished = unfinished_messages;
        run.stack_peak = stack.peak.map(u64::from);
        run.wave_instructions = wave_instructions;
        Self {
            output: output.take(run),
            end,
            loss,
            stack,
            wave_instructions,
            elapsed,
            streamed_problem: None,
            inspected: Inspected::default(),
        }
    }

    /// Everything whole that the kernel printed, also before a fault or a stop, less what went to a callback.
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

    /// What [`Launch::sanitize`](crate::Launch::sanitize) has found, the likeliest cause first.
    pub fn findings(&self) -> &[Finding] {
        &self.inspected.findings
    }

    /// Whether the kernel synchronised through more atomics than the race checker can follow.
    pub fn may_have_missed_races(&self) -> bool {
        self.inspected.is_partial
    }

    /// Whether the emulator met a buffer descriptor with a size and format 0, through which loads give 0
    /// and stores vanish. That is nearly always a mistake.
    pub fn used_unbound_buffer(&self) -> bool {
        self.inspected.used_unbound_buffer
    }

    /// What [`Launch::profile`](crate::Launch::profile) has counted.
    pub fn profile(&self) -> Option<&Profile> {
        self.inspected.profile.as_ref()
    }

    /// Says so if output was, or may have been, lost to a full printf buffer.
    pub fn loss(&self) -> Option<Loss> {
        self.loss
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

    /// Fails unless the kernel finished with no findings, and its output is known to be whole and sound.
    pub fn check(&self) -> Result<()> {
        self.end.check()?;
        if !self.findings().is_empty() {
            return Err(Error::Findings(self.findings().to_vec()));
        }
        if let Some(loss) = self.loss {
            return Err(Error::Loss(loss));
        }
        let count = self.output.run().unfinished;
        if count > 0 {
            return Err(HostcallError::Unfinished { count }.into());
        }
        let problem = self.streamed_problem.clone().or_else(|| self.output.first_problem());
        problem.map_or(Ok(()), |problem| Err(Error::Damaged(problem)))
    }
}
