//! The end of a program whose kernel faults, or outlasts the time limit.
//!
//! ROCm 6 aborts on one of its own threads, and HIP 7 fails every later call. Either way, what the
//! kernels had printed comes out first, then the report, then the capture.

use std::sync::{Once, OnceLock};

use hiprun::internal::capture::Ended;
use hiprun::internal::hosted;
use hiprun::internal::report_text::Setting;
use hiprun::{End, Fault};

use super::flight::{self, Group};
use super::{amd, capture, printing};
use crate::abi::*;
use crate::state::caller::CallStack;
use crate::state::{console, process, report, thread};

/// What calls fail with, once a kernel has faulted.
static STATUS: OnceLock<Status> = OnceLock::new();

/// Comes before each launch.
pub fn watch() -> Result<(), Status> {
    static ONCE: Once = Once::new();

    // Exit handlers run last first, so this comes before the runtime's, which would wait for a lost GPU.
    extern "C" fn at_exit() {
        if process::is_forked() {
            return;
        }
        check(hipSuccess);
        if STATUS.get().is_some() {
            // SAFETY: null means every stream.
            unsafe { libc::fflush(std::ptr::null_mut()) };
            process::end_now();
        }
    }

    ONCE.call_once(|| {
        drop(hosted::on_abort(on_abort));
        // SAFETY: this library is never unloaded.
        unsafe { libc::atexit(at_exit) };
    });
    STATUS.get().map_or(Ok(()), |&status| Err(status))
}

/// Whether the abort on this thread is the runtime's answer to a kernel.
fn is_abort_for_kernel() -> bool {
    let is_runtimes = || {
        let caller = CallStack::capture_interrupted().first_outside_libc();
        !thread::current().is_relaying.get() && caller.is_some_and(amd::is_amds)
    };
    hosted::memory_fault().is_some() || is_runtimes() && !flight::running().is_empty()
}

/// It runs in a signal handler, but for a signal that its thread has raised itself.
fn on_abort() {
    if process::is_forked() || !is_abort_for_kernel() {
        return;
    }
    // The runtime's threads have small stacks.
    let end = || {
        thread::make_own();
        conclude(hosted::fault_of_abort(), hipErrorLaunchFailure);
        process::end_now()
    };
    std::thread::scope(|scope| drop(std::thread::Builder::new().spawn_scoped::<_, ()>(scope, end)));
}

/// Looks for a fault in what a call has returned.
pub fn check(status: Status) -> Status {
    let is_fault =
        [hipErrorIllegalAddress, hipErrorAssert, hipErrorLaunchFailure].contains(&status);
    if let Some(fault) = hosted::memory_fault() {
        conclude(fault, hipErrorIllegalAddress);
    } else if is_fault {
        check_wait(status);
    }
    status
}

/// The same for a wait that was valid, so that any error is the GPU's.
pub fn check_wait(status: Status) -> Status {
    let fault = (status != hipSuccess).then(|| hosted::fault_of_status(status.0)).flatten();
    if let Some(fault) = fault.filter(|_| !flight::running().is_empty()) {
        conclude(fault, status);
    }
    status
}

/// Reports the first fault. A thread that comes with another waits for that.
fn conclude(mut fault: Fault, status: Status) {
    STATUS.get_or_init(|| {
        hosted::give_up();
        let running = flight::running();
        let only = only_launch(&running);
        let ended = Ended::from(&End::Fault(Box::new(fault.clone())));
        fault.message += &place(&running);
        printing::end_all(End::Fault(Box::new(fault.clone())));
        console::flush();

        fault.help = Some(help(only));
        let kernel = only.and(running.first()).and_then(|group| group.kernels.first());
        let setting = Setting { grid: 1.into(), block: 1.into(), has_line_tables: false };
        report::fault(&fault, kernel.map(|known| known.kernel()), only, setting, None);
        capture::finish_standing(only, ended);
        status
    });
}

/// The process ends after this, which leaves it to the driver to end the kernels.
pub fn stop_at_time_limit() {
    STATUS.get_or_init(|| {
        hosted::give_up();
        let running = flight::running();
        printing::end_all(End::TimedOut(Vec::new()));
        if !running.is_empty() {
            report::note(format_args!(
                "the time limit has passed; the GPU's last work was{}",
                place(&running).trim_start_matches(", in")
            ));
        }
        capture::finish_standing(only_launch(&running), Ended::Stopped);
        hipErrorLaunchTimeOut
    });
}

fn only_launch(running: &[Group]) -> Option<u64> {
    let [group] = running else { return None };
    group.numbers.filter(|_| group.launches == 1 && !group.has_graph).map(|numbers| numbers.0)
}

/// The end of a sentence that says what was running.
fn place(running: &[Group]) -> String {
    if running.is_empty() {
        return String::new();
    }
    format!(", in {}", Vec::from_iter(running.iter().map(describe)).join(" or "))
}

fn describe(group: &Group) -> String {
    let names = group.kernels.iter().map(|known| format!("`{}`", known.kernel().plain_name()));
    let mut names = Vec::from_iter(names);
    if group.has_other_kernels {
        names.push(
            if names.is_empty() { "of code that hiprun has not read" } else { "others" }.to_owned(),
        );
    }
    let launches = group.numbers.map(|(first, last)| match group.launches {
        1 => format!("launch {first} ({})", names.join(", ")),
        _ => format!("one of launches {first} to {last} ({})", names.join(", ")),
    });
    let graph = group.has_graph.then(|| "a graph".to_owned());
    Vec::from_iter(launches.into_iter().chain(graph)).join(" or ")
}

fn help(only: Option<u64>) -> String {
    match only {
        Some(number) if capture::is_standing(number) => {
            "`hiprun replay` on the capture shows the thread and the source line".to_owned()
        }
        Some(number) => format!(
            "save it with `--capture DIR --launch {number}`; `hiprun replay` then shows the thread and the source line"
        ),
        None => "`--capture DIR` finds and saves the launch, and `--device emu` shows the thread and the source line"
            .to_owned(),
    }
}
