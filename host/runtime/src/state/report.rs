//! What hiprun itself says from inside the program: on stderr, and in the file of `--report`.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::Write;
use std::path::Path;
use std::sync::Mutex;

use hiprun::internal::capture::Ending;
use hiprun::internal::host_code;
use hiprun::internal::notice::Notice;
use hiprun::internal::report_text::{self, Setting};
use hiprun::internal::session::Event;
use hiprun::{Fault, FaultKind};
use hiprun_object::Kernel;
use serde_json::json;

use super::caller::CallStack;
use super::console::Console;
use super::{Failure, files, lock, memory, process};

/// A program that probes by trial and error would drown its own output in more.
const MAX_WARNINGS: usize = 20;

/// A finished report. It may hold ANSI styles, which only a terminal gets.
pub fn plain(text: impl Display) {
    let mut text = format!("{text}\n");
    if anstream::AutoStream::choice(&std::io::stderr()) == anstream::ColorChoice::Never {
        text = anstream::adapter::strip_str(&text).to_string();
    }
    // A failed write to stderr has nowhere left to be reported.
    drop(Console::Error.write_all(text.as_bytes()));
}

/// Something worth knowing; `-q` drops it.
pub fn note(message: impl Display) {
    if process::session().notes {
        plain(Notice::Note.with(message));
    }
}

/// Something that may be wrong, and leaves the exit code alone.
pub fn warning(message: impl Display) {
    plain(Notice::Warning.with(message));
}

/// Tells of a capture that is now whole.
pub fn captured(launch: u64, path: &Path, ending: &Ending) {
    files::write_json(json!({
        "type": "capture",
        "launch": launch,
        "file": path.to_string_lossy(),
        "end": ending.ended.name(),
    }));
    note(format_args!("saved launch {launch} as {}", path.display()));
    if ending.is_overlapped {
        warning(format_args!(
            "other work ran beside launch {launch}, so a replay may have another result"
        ));
    }
}

/// A reason to doubt the output. The run then exits 4.
pub fn suspect(message: impl Display) {
    process::record(Event::Suspect);
    plain(Notice::Warning.with(message));
}

/// Something that hiprun could not do. The run then exits 1.
pub fn error(message: String) {
    process::record(Event::Failure);
    files::write_json(json!({"type": "error", "message": message, "exit": 1}));
    plain(Notice::Error.with(message));
}

/// Explains a call's failure, unless HIP's code says it all, or the same has been said before.
pub fn failed_call(function: &'static str, failure: &Failure) {
    static ERRORS: Mutex<BTreeSet<(u32, &str, String)>> = Mutex::new(BTreeSet::new());
    static WARNED_AT: Mutex<Vec<CallStack>> = Mutex::new(Vec::new());

    let Some(explanation) = &failure.explanation else { return };
    let status = failure.status.name().to_string_lossy();
    let message =
        |stack: &CallStack| format!("{function} {stack} failed with {status}: {explanation}");
    if failure.is_ours {
        if lock(&ERRORS).insert((std::process::id(), function, explanation.clone())) {
            error(message(&CallStack::capture()));
        }
        return;
    }
    let stack = CallStack::capture();
    let mut warned_at = lock(&WARNED_AT);
    if warned_at.len() < MAX_WARNINGS && !warned_at.contains(&stack) {
        plain(Notice::Warning.with(message(&stack)));
        warned_at.push(stack);
        if warned_at.len() == MAX_WARNINGS && process::session().notes {
            plain(Notice::Note.with("no more failed calls will be explained"));
        }
    }
}

/// Explains the failure of work that was queued, whose call has returned.
pub fn failed_later(failure: &Failure) {
    let status = failure.status.name().to_string_lossy();
    let explanation = failure.explanation.as_deref().unwrap_or(&status);
    if failure.is_ours {
        return error(explanation.to_owned());
    }
    let message = format!("work in a stream failed when its turn came: {explanation}");
    let help = "the call that queued it was valid then; was its memory freed meanwhile?".to_owned();
    host_fault(&host_code::fault(FaultKind::OutOfBounds, message, Vec::new(), help));
}

/// The run then exits 3. `help` is advice that names an option.
pub fn fault(
    fault: &Fault,
    kernel: Option<&Kernel>,
    launch: Option<u64>,
    setting: Setting,
    help: Option<&str>,
) {
    process::record(Event::Fault);
    files::write_fault(fault, kernel, launch);
    plain(report_text::fault(fault, setting, help));
}

/// For a host thread that followed a pointer to device memory.
pub fn host_access(address: u64, stack: &CallStack) {
    let message = format!("the host accessed device memory: {}", memory::space().describe(address));
    let help = "only kernels can follow such a pointer: copy the data with hipMemcpy, or allocate \
                it with hipMallocManaged or hipHostMalloc";
    host_fault(&host_code::fault(FaultKind::OutOfBounds, message, stack.backtrace(), help.into()));
}

fn host_fault(found: &Fault) {
    fault(
        found,
        None,
        None,
        Setting { grid: 1.into(), block: 1.into(), has_line_tables: false },
        None,
    );
}
