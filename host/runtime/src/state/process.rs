//! The life of the runtime in one process: its start, a fork, the time limit, and the exit code.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, Once, OnceLock};
use std::time::SystemTime;

use hiprun::Cancel;
use hiprun::internal::session::{Event, Session};

use super::scheduler::{self, Mark};
use super::{Failure, Result, console, files, lock, output, stats, thread};
use crate::abi::*;

/// Stops all kernels at the time limit.
pub static CANCEL: LazyLock<Cancel> = LazyLock::new(Cancel::new);

/// The process that first called HIP.
static OWNER: AtomicU32 = AtomicU32::new(0);
static IS_FORKED: AtomicBool = AtomicBool::new(false);
static IS_TIMED_OUT: AtomicBool = AtomicBool::new(false);
/// After a fault, all calls fail with this code, as in HIP 7.
static STOPPED: OnceLock<Status> = OnceLock::new();
/// The gravest event, with the process that had it.
static WORST: Mutex<Option<(u32, Event)>> = Mutex::new(None);
/// Ends the launches on a GPU, which the scheduler does not know.
static AT_TIME_LIMIT: OnceLock<fn()> = OnceLock::new();

/// Runs after the destructors of the program, and of the libraries that use this one.
#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = at_exit;

pub fn session() -> &'static Session {
    static SESSION: LazyLock<Session> = LazyLock::new(Session::inherited);
    &SESSION
}

/// How many host threads a launch gets.
pub fn threads() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    session().threads.unwrap_or(*CORES)
}

/// Comes first in every call.
pub fn start() -> Result {
    static STARTED: OnceLock<Result> = OnceLock::new();

    extern "C" fn forked() {
        IS_FORKED.store(true, Relaxed);
    }

    if is_forked() {
        let reason = "this process was forked after HIP was first called, and has none of the runtime's threads; \
                      AMD's runtime hangs there too: fork earlier, or call exec";
        return Err(Failure::ours(hipErrorNotInitialized, reason));
    }
    let start = || {
        OWNER.store(std::process::id(), Relaxed);
        // SAFETY: the handler only stores a flag, and this library is never unloaded.
        unsafe { libc::pthread_atfork(None, None, Some(forked)) };
        record(Event::Used);
        files::open()?;
        output::open()?;
        if session().deadline.is_some() {
            thread::spawn(enforce_deadline)
                .map_err(|error| Failure::ours(hipErrorNotInitialized, error))?;
        }
        Ok(())
    };
    STARTED.get_or_init(start).clone()
}

pub fn on_time_limit(stop: fn()) {
    AT_TIME_LIMIT.get_or_init(|| stop);
}

pub fn is_forked() -> bool {
    IS_FORKED.load(Relaxed)
}

pub fn stop_device(status: Status) {
    STOPPED.get_or_init(|| status);
}

/// Fails once the device has stopped.
pub fn check_device() -> Result {
    // The program is about to be ended, and is not to go on as if its kernels had run.
    while IS_TIMED_OUT.load(Relaxed) && !thread::current().is_worker.get() {
        std::thread::park();
    }
    STOPPED.get().map_or(Ok(()), |&status| Err(status.into()))
}

pub fn panicked() -> Failure {
    Failure::ours(hipErrorUnknown, "hiprun's runtime panicked, which is a bug of its own")
}

/// Makes `event` count towards the exit code of this process and of `hiprun exec`.
pub fn record(event: Event) {
    let new = Some((std::process::id(), event));
    let mut worst = lock(&WORST);
    if worst.is_some_and(|(process, old)| process == std::process::id() && old >= event) {
        return;
    }
    *worst = new;
    if let Some(log) = &session().log {
        // The log is gone if this process outlives `hiprun exec`. Its own exit code still tells.
        drop(log.add(event));
    }
}

/// Lets all queued work end, as HIP does before code is unloaded. A host function cannot.
pub fn drain() {
    if !thread::current().is_worker.get() {
        console::release();
        scheduler::everything().iter().for_each(Mark::wait);
        drop(check_device());
    }
}

fn exit_code() -> Option<u8> {
    lock(&WORST).filter(|worst| worst.0 == std::process::id())?.1.exit_code()
}

/// Says what had to wait for the last launch. The time limit may pass while the program exits.
fn sum_up() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        output::close();
        super::checks::close();
        stats::close(IS_TIMED_OUT.load(Relaxed));
    });
}

extern "C" fn at_exit() {
    if OWNER.load(Relaxed) == 0 {
        return;
    }
    if !is_forked() {
        drop(std::panic::catch_unwind(|| {
            drain();
            sum_up();
        }));
    }
    if let Some(code) = exit_code() {
        // SAFETY: glibc lets an exit handler call `exit` again, and goes on with those that are left.
        unsafe { libc::exit(code.into()) };
    }
}

/// Ends the process without the program's exit handlers, but with all that it has printed.
pub fn end_now() -> ! {
    sum_up();
    console::flush();
    hiprun::internal::files::remove_temporaries();
    // SAFETY: it only ends the process.
    unsafe { libc::_exit(exit_code().unwrap_or(1).into()) }
}

fn enforce_deadline() {
    while let Some(left) =
        session().deadline.and_then(|time| time.duration_since(SystemTime::now()).ok())
    {
        std::thread::sleep(left);
    }
    IS_TIMED_OUT.store(true, Relaxed);
    record(Event::TimedOut);
    stop_device(hipErrorLaunchTimeOut);
    CANCEL.cancel();
    console::release();
    scheduler::everything().iter().for_each(Mark::wait);
    AT_TIME_LIMIT.get().inspect(|stop| stop());
    end_now();
}
