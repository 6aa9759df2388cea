//! What `decode` says about an input after its lines.

use std::fmt::Write;
use std::path::Path;

use anyhow::bail;
use hiprun::internal::lines::Tally;
use hiprun_decoder::{Fault, Loss, ProblemKind, Run, Stop};
use indicatif::HumanCount;

use crate::exit::Exit;
use crate::say;

/// Tells of loss and of how the kernel ended. `code` is the code object of a raw buffer.
pub fn judge(name: &str, run: &Run, tally: &Tally, code: Option<&Path>) -> anyhow::Result<Exit> {
    let is_unknown = |kind: &ProblemKind| {
        matches!(kind, ProblemKind::UnknownHash { .. } | ProblemKind::UnknownId { .. })
    };
    // To a HIP object's table, OpenCL's packets look damaged.
    let is_damaged = |kind: &ProblemKind| matches!(kind, ProblemKind::Damaged { .. });
    let kinds = || tally.shown.iter().map(|problem| &problem.kind);
    let unknown = kinds().any(is_unknown);
    let doubtful = unknown || tally.records == 0 && kinds().any(is_damaged);
    if let Some(code) = code.filter(|_| doubtful).map(Path::display) {
        if unknown && tally.records == 0 {
            bail!(
                "{code} is the wrong code object for {name}: it has none of the formats that the packets name"
            );
        }
        say::note(format_args!(
            "{code} may be the wrong code object, or another build of the right one"
        ));
    }
    match run.loss {
        Loss::None | Loss::Counted(0) => {}
        Loss::Counted(lost) => say::warning(format_args!(
            "{name}: {} lost because the printf buffer was full; run again with a larger --printf-buffer",
            say::count(lost, "record")
        )),
        _ => say::warning(format_args!(
            "{name}: the printf buffer ended too full to rule out lost lines; run again with a larger --printf-buffer"
        )),
    }
    if run.unfinished > 0 {
        say::warning(format_args!(
            "{name}: left out {}",
            say::count(run.unfinished, "half-written record")
        ));
    }
    if let Some(stop) = run.stop {
        let cause = if stop == Stop::Timeout { "its time limit" } else { "an interrupt" };
        say::warning(format_args!(
            "{name}: kernel {} was stopped by {cause}, so its output is incomplete",
            run.kernel
        ));
    }
    if let Some(fault) = &run.fault {
        say::error(format_args!("{name}: kernel {} faulted: {}", run.kernel, describe(fault)));
        return Ok(Exit::Fault);
    }
    let whole = tally.problems == 0
        && matches!(run.loss, Loss::None | Loss::Counted(0))
        && run.unfinished == 0
        && run.stop.is_none();
    Ok(if whole { Exit::Success } else { Exit::Suspect })
}

fn describe(fault: &Fault) -> String {
    let mut text = format!("{} ({})", fault.message, fault.kind);
    if let Some((block, thread)) = fault.block.zip(fault.thread) {
        write!(text, "\nin block {block}, thread {thread}").ok();
    }
    if let Some((file, line)) = fault.file.as_ref().zip(fault.line) {
        write!(text, "\nat {file}:{line}").ok();
    }
    text
}

/// The table of `--stats`, the largest format first.
pub fn stats(tally: &Tally) {
    let mut rows: Vec<_> = tally.by_format.iter().collect();
    rows.sort_by_key(|&(format, usage)| (std::cmp::Reverse(usage.bytes), format));
    let mut table = format!("{:>14} {:>14}  format", "records", "bytes");
    let mut add_row = |records, bytes, name: &str| {
        let [records, bytes] = [records, bytes].map(|count| HumanCount(count).to_string());
        write!(table, "\n{records:>14} {bytes:>14}  {name}").ok();
    };
    for (format, usage) in &rows {
        add_row(usage.records, usage.bytes, &format!("{:?}", String::from_utf8_lossy(format)));
    }
    add_row(
        rows.iter().map(|row| row.1.records).sum(),
        rows.iter().map(|row| row.1.bytes).sum(),
        "total",
    );
    say::plain(table);
}
