//! SIGINT, SIGTERM and SIGHUP.
//!
//! Before a launch, a signal removes our temporary files and ends the process. From the launch on,
//! the first one only stops the kernel, so that its output and files are still delivered. A reader
//! who takes nothing must not hold that up for ever, and is cut off.

use std::ffi::c_int;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, RawFd};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use hiprun::Cancel;
use hiprun::internal::files::remove_temporaries;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGURG, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::{flag, low_level};

use crate::exit::Exit;

/// A repeat within this time is the same request: `timeout` signals both the process and its group.
const REPEAT: Duration = Duration::from_millis(500);
/// How long a reader may take nothing after a signal.
const PATIENCE: Duration = Duration::from_secs(2);

static LAUNCH: OnceLock<Cancel> = OnceLock::new();
static RECEIVED: OnceLock<Exit> = OnceLock::new();
static HAS_CUT_OFF: AtomicBool = AtomicBool::new(false);

/// Takes over the signals. Call it once, on the thread that writes to stdout and stderr.
pub fn watch() -> io::Result<()> {
    // A file that outgrows `ulimit -f` is then a failed write. SIGURG only wakes a thread.
    for harmless in [SIGXFSZ, SIGURG] {
        flag::register(harmless, Arc::default())?;
    }
    let hangup = Some(SIGHUP).filter(|&signal| !is_ignored(signal));
    let mut signals = Signals::new([SIGINT, SIGTERM].into_iter().chain(hangup))?;
    // SAFETY: the call has no conditions.
    let writer = unsafe { libc::pthread_self() } as usize;
    std::thread::Builder::new().spawn(move || {
        let mut signals = signals.forever();
        let Some(signal) = signals.next() else { return };
        let exit = *RECEIVED.get_or_init(|| exit_for(signal));
        if let Some(launch) = LAUNCH.get() {
            let first = Instant::now();
            launch.cancel();
            std::thread::Builder::new().spawn(move || cut_off_idle_readers(writer)).ok();
            signals.find(|_| first.elapsed() > REPEAT);
        }
        remove_temporaries();
        if LAUNCH.get().is_none() {
            low_level::emulate_default_handler(signal).ok();
        }
        low_level::exit(exit.code().into());
    })?;
    Ok(())
}

/// For a command that does not [`watch`]. A signal that comes during `work` ends the process
/// afterwards, once `scratch` is removed.
pub fn put_off_during<T>(scratch: &Path, work: impl FnOnce() -> T) -> io::Result<T> {
    let ending = [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals = Signals::new(ending)?;
    let result = work();
    if let Some(signal) = signals.pending().next() {
        std::fs::remove_dir_all(scratch).ok();
        low_level::emulate_default_handler(signal)?;
    }
    Ok(result)
}

/// From now on, the first signal triggers the result and leaves the process running.
pub fn cancel_launch() -> &'static Cancel {
    LAUNCH.get_or_init(Cancel::new)
}

/// How to end, if there was a signal.
pub fn received() -> Option<Exit> {
    RECEIVED.get().copied()
}

/// Whether some output went nowhere, because its reader was cut off.
pub fn has_cut_off_a_reader() -> bool {
    HAS_CUT_OFF.load(SeqCst)
}

fn exit_for(signal: c_int) -> Exit {
    match signal {
        SIGHUP => Exit::HungUp,
        SIGTERM => Exit::Terminated,
        _ => Exit::Interrupted,
    }
}

/// As under `nohup`.
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: an all-zero `sigaction` is valid, and the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &raw mut action);
        action.sa_sigaction == libc::SIG_IGN
    }
}

/// Points a stream that stays full at /dev/null. The signal makes a blocked write start again there.
fn cut_off_idle_readers(writer: usize) -> io::Result<()> {
    let nowhere = File::options().write(true).open("/dev/null")?;
    loop {
        for stream in [libc::STDOUT_FILENO, libc::STDERR_FILENO] {
            if poll(stream, libc::POLLOUT, PATIENCE) == Some(0) {
                HAS_CUT_OFF.store(true, SeqCst);
                // SAFETY: the stream stays open, and the main thread lives as long as the process.
                unsafe {
                    libc::dup2(nowhere.as_raw_fd(), stream);
                    libc::pthread_kill(writer as libc::pthread_t, SIGURG);
                }
            }
        }
        std::thread::sleep(PATIENCE / 20);
    }
}

/// Whether stdout is a pipe that nobody reads any more.
pub fn is_stdout_closed() -> bool {
    poll(libc::STDOUT_FILENO, 0, Duration::ZERO).is_some_and(|events| events & libc::POLLERR != 0)
}

/// The events that `stream` has within `limit`, unless a signal comes first.
fn poll(stream: RawFd, events: i16, limit: Duration) -> Option<i16> {
    let mut request = libc::pollfd { fd: stream, events, revents: 0 };
    // SAFETY: the pointer is to one request.
    let status = unsafe { libc::poll(&raw mut request, 1, limit.as_millis() as c_int) };
    (status >= 0).then_some(request.revents)
}
