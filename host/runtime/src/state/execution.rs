//! Running one kernel, and what there is to say once it has ended.

use std::sync::Arc;

use hiprun::internal::report_text::{self, Setting};
use hiprun::internal::{Company, LaunchExt, host_code};
use hiprun::{End, Fault, FaultKind, Launch, Stack};

use super::caller::CallStack;
use super::console::Hold;
use super::{Failure, Result, checks, output, process, report, scheduler};
use crate::abi::*;

/// The stack that the program allowed a launch.
pub struct StackLimit {
    pub bytes: u64,
    pub launched_at: CallStack,
}

/// A fault is reported here and stops the device. An error is something that hiprun could not do.
/// `number` is the launch's, if the program asked for it.
pub fn run(
    launch: Launch<'_>,
    hold: Hold,
    stack_limit: Option<&StackLimit>,
    number: Option<u64>,
) -> Result<End> {
    let kernel = hiprun::internal::kernel(&launch);
    let object = hiprun::internal::object(&launch);
    let outcome = output::run(checks::apply(with_options(launch)), hold)?;

    let run = outcome.output().run();
    let setting = || Setting {
        grid: run.grid.into(),
        block: run.block.into(),
        has_line_tables: object.has_line_tables(),
    };
    checks::add(&outcome, setting());
    let overflow = stack_limit.filter(|_| *outcome.end() == End::Finished).and_then(|limit| {
        let mut fault = host_code::stack_overflow(&outcome, kernel, limit.bytes)?;
        fault.backtrace = limit.launched_at.backtrace();
        Some(End::Fault(Box::new(fault)))
    });
    let end = overflow.unwrap_or_else(|| outcome.end().clone());
    match &end {
        End::Finished => {}
        End::Fault(fault) => {
            hold.wait();
            report::fault(fault, Some(kernel), number, setting(), option_to_try(fault));
            process::stop_device(status_of(fault));
        }
        End::TimedOut(waves) | End::Cancelled(waves) => {
            let reason = format!("`{}` was stopped at the time limit", kernel.plain_name());
            report::plain(report_text::stopped(&reason, waves, setting()));
        }
        _ => return Err(Failure::lacking("a report for this end of a launch")),
    }
    Ok(end)
}

fn with_options(launch: Launch<'_>) -> Launch<'_> {
    let session = process::session();
    let launch = launch
        .threads(process::threads())
        .stack(session.stack.unwrap_or_default())
        .cancel_on(&process::CANCEL)
        .company(Company::Ask(Arc::new(scheduler::others_may_write)));
    match session.printf_buffer {
        Some(bytes) => launch.printf_buffer(bytes),
        None => launch,
    }
}

fn option_to_try(fault: &Fault) -> Option<&'static str> {
    let has_option = matches!(process::session().stack, Some(Stack::Bytes(_)));
    (fault.kind == FaultKind::StackOverflow && has_option)
        .then_some("run without `--stack` to measure what the kernel needs")
}

/// What all later calls fail with, as in HIP 7.
fn status_of(fault: &Fault) -> Status {
    match fault.kind {
        FaultKind::Trap | FaultKind::Deadlock => hipErrorLaunchFailure,
        _ => hipErrorIllegalAddress,
    }
}
