//! Running the program: its signals, its time limit, and the processes that it leaves.
//!
//! The program stays in hiprun's process group, so that it can read the terminal and gets Ctrl-C
//! from it. A signal that a process sends to hiprun is passed on.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant, SystemTime};
use std::{fs, mem, ptr};

use hiprun::internal::session::Log;

const PASSED_ON: [i32; 6] =
    [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGUSR1, libc::SIGUSR2];
/// How long processes that use HIP get, after the time limit, to say where their kernels were.
const GRACE: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(10);

/// Runs `command` to its end. Returns `None` if the time limit passed first.
pub fn run(
    command: &mut Command,
    deadline: Option<SystemTime>,
    log: &Log,
) -> io::Result<Option<ExitStatus>> {
    let signals = Signals::block();
    let unblocked = signals.earlier;
    // SAFETY: between fork and exec, the closure makes only system calls.
    unsafe {
        // Orphans become our children, so that the time limit can find them.
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, i32::from(deadline.is_some()));
        command.pre_exec(move || {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            libc::sigprocmask(libc::SIG_SETMASK, &unblocked, ptr::null_mut());
            Ok(())
        });
    }
    let mut child = command.spawn()?;
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        let Ok(left) = deadline.map_or(Ok(Duration::from_secs(1 << 20)), |time| {
            time.duration_since(SystemTime::now())
        }) else {
            return stop_all(&mut child, log).map(|()| None);
        };
        if let Some(signal) = signals.wait(left) {
            kill(child.id(), signal);
        }
    }
}

/// Ends every descendant. Those that use HIP know the deadline, and end by themselves.
fn stop_all(child: &mut Child, log: &Log) -> io::Result<()> {
    let began = Instant::now();
    loop {
        let users = log.events()?;
        let (own_way, others): (Vec<u32>, _) = descendants()
            .into_iter()
            .partition(|id| began.elapsed() < GRACE && users.iter().any(|(user, _)| user == id));
        if own_way.is_empty() && others.is_empty() {
            return child.wait().map(drop);
        }
        // A launcher may be carrying their output, so it is only held back once they are done.
        if own_way.is_empty() {
            others.into_iter().for_each(|id| kill(id, libc::SIGKILL));
        }
        std::thread::sleep(POLL);
    }
}

/// The living processes below this one.
fn descendants() -> Vec<u32> {
    let with_parent = |entry: fs::DirEntry| {
        let id: u32 = entry.file_name().to_str()?.parse().ok()?;
        let stat = fs::read(entry.path().join("stat")).ok()?;
        // The state and the parent follow the name, which is in parentheses.
        let after_name = stat.rsplit(|&byte| byte == b')').next()?;
        let mut fields = str::from_utf8(after_name).ok()?.split_whitespace();
        fields.next().filter(|&state| state != "Z")?;
        Some((id, fields.next()?.parse::<u32>().ok()?))
    };
    let all: Vec<_> =
        fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(with_parent).collect();
    let mut found = vec![std::process::id()];
    let mut next = 0;
    while let Some(&parent) = found.get(next) {
        found.extend(all.iter().filter(|process| process.1 == parent).map(|process| process.0));
        next += 1;
    }
    found.split_off(1)
}

fn kill(process: u32, signal: i32) {
    // SAFETY: it touches no memory, and the process is one that this command started.
    unsafe { libc::kill(process as i32, signal) };
}

/// The signals that are taken by waiting for them. They stay blocked until hiprun ends.
struct Signals {
    blocked: libc::sigset_t,
    earlier: libc::sigset_t,
}

impl Signals {
    fn block() -> Self {
        // SAFETY: zeros are an empty set, and the calls write only to these sets.
        unsafe {
            let mut signals = Self { blocked: mem::zeroed(), earlier: mem::zeroed() };
            for signal in PASSED_ON.into_iter().chain([libc::SIGCHLD]) {
                libc::sigaddset(&mut signals.blocked, signal);
            }
            // If it was inherited as ignored, no child could be waited for.
            libc::signal(libc::SIGCHLD, libc::SIG_DFL);
            libc::sigprocmask(libc::SIG_BLOCK, &signals.blocked, &mut signals.earlier);
            signals
        }
    }

    /// Waits for any of them. Returns it if the program has not had it too, as from a terminal.
    fn wait(&self, limit: Duration) -> Option<i32> {
        let limit =
            libc::timespec { tv_sec: limit.as_secs() as _, tv_nsec: limit.subsec_nanos().into() };
        // SAFETY: zeros are a valid `siginfo_t`, and the call writes only to that.
        let (signal, info) = unsafe {
            let mut info: libc::siginfo_t = mem::zeroed();
            (libc::sigtimedwait(&self.blocked, &mut info, &limit), info)
        };
        (PASSED_ON.contains(&signal) && info.si_code != libc::SI_KERNEL).then_some(signal)
    }
}
