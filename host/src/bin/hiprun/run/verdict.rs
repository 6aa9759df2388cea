//! What there is to say once a launch has ended, and the exit code that it earns.

use std::fmt::Write;

use hiprun::internal::ROCM_STACK_CUT;
use hiprun::internal::lines::more_room;
use hiprun::internal::report_text::{self, Setting};
use hiprun::{Access, End, Fault, FaultKind, Region, Report, Stack, StackUse};
use indicatif::HumanCount;

use super::Common;
use crate::exit::Exit;
use crate::{say, signals};

/// `stack_limit` is what the kernel gets in the user's own program.
pub fn judge(report: &Report, args: &Common, has_line_tables: bool, stack_limit: u32) -> Exit {
    let run = report.output().run();
    let setting = Setting { grid: run.grid.into(), block: run.block.into(), has_line_tables };
    if let Some(loss) = report.loss() {
        say::warning(format_args!("{loss}\n{}", more_room(loss)));
    }
    if report.used_unbound_buffer() {
        say::warning(format_args!(
            "the kernel used a buffer descriptor of format 0, so its loads gave 0 and its stores were dropped\n\
             set the format in its fourth word: 0x20000 on gfx9, 0x31014000 on gfx10, 0x31004000 on later targets"
        ));
    }
    if run.unfinished > 0 {
        say::warning(format_args!(
            "left out {}",
            say::count(run.unfinished, "half-written record")
        ));
    }
    if args.stack != Stack::Auto && !report.stack().dynamic {
        say::note(format_args!(
            "`--stack` has no effect: the kernel has a static stack of {} bytes",
            report.stack().fixed
        ));
    }
    match report.end() {
        End::Fault(fault) => {
            say::plain(report_text::fault(fault, setting, option_to_try(fault, args)));
            Exit::Fault
        }
        End::TimedOut(waves) => {
            let limit = humantime::format_duration(args.timeout.unwrap_or_default());
            let reason = format!("the kernel was stopped at its time limit of {limit}");
            say::plain(report_text::stopped(&reason, waves, setting));
            Exit::TimedOut
        }
        End::Cancelled(waves) => {
            say::plain(report_text::stopped("the kernel was interrupted", waves, setting));
            signals::received().unwrap_or(Exit::Interrupted)
        }
        _ => {
            note_stack(report.stack(), stack_limit, &run.kernel);
            if report.loss().is_some() || run.unfinished > 0 {
                Exit::Suspect
            } else {
                Exit::Success
            }
        }
    }
}

/// The library's help names no options, so this adds them.
fn option_to_try(fault: &Fault, args: &Common) -> Option<&'static str> {
    let is_past_lds = |access: &Access| access.region == Some(Region::Lds) && access.offset >= 0;
    if fault.kind == FaultKind::StackOverflow && matches!(args.stack, Stack::Bytes(_)) {
        Some("run without `--stack` to measure what the kernel needs")
    } else if fault.access.as_ref().is_some_and(is_past_lds) {
        Some("`--shared SIZE` sets the bytes of dynamic shared memory")
    } else {
        None
    }
}

/// Tells how to make the user's own HIP program give the kernel what it was seen to need.
fn note_stack(stack: StackUse, limit: u32, kernel: &str) {
    let enough = stack.fixed.min(ROCM_STACK_CUT).max(limit);
    let Some(peak) = stack.peak.filter(|&peak| stack.dynamic && peak > enough) else {
        return;
    };
    let mut note = format!(
        "`{}` used {peak} bytes of stack per thread; HIP's default is {}. Before launching it on a GPU, call\n  \
         hipDeviceSetLimit(hipLimitStackSize, {peak});\n\
         This is measured for this input and is no bound.",
        hiprun_object::demangle(kernel),
        StackUse::HIP_DEFAULT,
    );
    if peak > ROCM_STACK_CUT {
        let cut = ROCM_STACK_CUT;
        let _ = write!(
            note,
            "\nROCm up to 6.3 silently cuts a dynamic stack to {cut} bytes; hiprun gets around that."
        );
    }
    say::note(note);
}

pub fn stats(report: &Report, records: Option<u64>) {
    let run = report.output().run();
    let seconds = report.elapsed().as_secs_f64();
    let instructions = |count: u64| {
        format!("{} ({:.1} million/s)", HumanCount(count), count as f64 / seconds / 1e6)
    };
    let rows = [
        ("device", Some(format!("{} ({})", run.device, run.target))),
        ("kernel time", Some(format!("{:.3?}", report.elapsed()))),
        ("wave instructions", report.wave_instructions().map(instructions)),
        (
            "stack peak",
            report
                .stack_peak()
                .map(|peak| format!("{} per thread", say::count(peak.into(), "byte"))),
        ),
        ("records", records.map(|records| HumanCount(records).to_string())),
        (
            "lost",
            report.loss().and_then(|loss| loss.records).map(|lost| HumanCount(lost).to_string()),
        ),
    ];
    for (name, value) in rows {
        if let Some(value) = value {
            say::plain(format_args!("{name:19}{value}"));
        }
    }
}
