//! Running one kernel, and what there is to say once it has ended.

use std::sync::Arc;

use hiprun::internal::report_text::{self, Setting};
use hiprun::internal::{Company, LaunchExt, ROCM_STACK_CUT, host_code};
use hiprun::{End, Fault, FaultKind, Launch, Report, Stack};
use hiprun_object::Kernel;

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
pub fn run(launch: Launch<'_>, hold: Hold, stack_limit: Option<&StackLimit>) -> Result {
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
    match outcome.end() {
        End::Finished => {
            if let Some(fault) = stack_limit.and_then(|limit| overflow(&outcome, kernel, limit)) {
                report::fault(&fault, Some(kernel), setting(), None);
                process::stop_device(status_of(&fault));
            }
        }
        End::Fault(fault) => {
            hold.wait();
            report::fault(fault, Some(kernel), setting(), option_to_try(fault));
            process::stop_device(status_of(fault));
        }
        End::TimedOut(waves) | End::Cancelled(waves) => {
            let reason = format!("`{}` was stopped at the time limit", kernel.plain_name());
            report::plain(report_text::stopped(&reason, waves, setting()));
        }
        _ => return Err(Failure::lacking("a report for this end of a launch")),
    }
    Ok(())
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

/// A kernel gets all the stack that it asks for, and is held to the program's limit afterwards.
/// Only so can the report say which limit would do.
fn overflow(outcome: &Report, kernel: &Kernel, limit: &StackLimit) -> Option<Fault> {
    let stack = outcome.stack();
    // HIP gives at least the part that the compiler could count.
    let allowed = limit.bytes.max(stack.fixed.into());
    let peak = stack.peak.filter(|&peak| u64::from(peak) > allowed)?;
    let message = format!(
        "stack overflow in `{}`: it needs {peak} bytes per thread, and the limit is {allowed}",
        kernel.plain_name()
    );
    let mut help = format!(
        "before this launch, call\n  hipDeviceSetLimit(hipLimitStackSize, {peak});\n\
         This is measured for this input and is no bound."
    );
    if peak > ROCM_STACK_CUT {
        help +=
            &format!("\nROCm up to 6.3 silently cuts a dynamic stack to {ROCM_STACK_CUT} bytes.");
    }
    Some(host_code::fault(FaultKind::StackOverflow, message, limit.launched_at.backtrace(), help))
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
