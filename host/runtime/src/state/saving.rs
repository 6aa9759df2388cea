//! `--capture`: which launches are saved, and their files. Both devices share it.

use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hiprun::internal::capture::{Ended, Ending, ReadMemory, Recording, Snapshot, Subject};
use hiprun::internal::files::{self, FileError, OutputFile};
use hiprun::internal::session::{self, OutputKind};
use hiprun_object::{Kernel, find_kernels};

use super::{process, report};

static LAUNCHES: AtomicU64 = AtomicU64::new(0);

/// The number of a launch that the program asks for now.
pub fn count_launch() -> u64 {
    LAUNCHES.fetch_add(1, Relaxed)
}

/// Takes back the number of a launch that was refused, unless a later one has been given out.
pub fn uncount_launch(number: u64) {
    let _ = LAUNCHES.compare_exchange(number + 1, number, Relaxed, Relaxed);
}

/// When a launch is saved.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    Always,
    UnlessFinished,
}

/// Whether only the launches that `-k` and `--launch` name are saved.
pub fn has_filter() -> bool {
    let session = process::session();
    !session.capture_kernels.is_empty() || !session.capture_launches.is_empty()
}

/// Whether a launch with this number might be saved, whatever its kernel.
fn may_keep(number: u64) -> bool {
    let session = process::session();
    let numbers = &session.capture_launches;
    session.capture.is_some() && (numbers.is_empty() || numbers.contains(&number))
}

/// Whether `-k` names this kernel.
pub fn is_named(kernel: &Kernel) -> bool {
    let mut names = process::session().capture_kernels.iter();
    names.any(|name| !find_kernels([kernel], |kernel| kernel, name).is_empty())
}

pub fn wish(number: u64, kernel: &Kernel) -> Option<Keep> {
    let fits = || process::session().capture_kernels.is_empty() || is_named(kernel);
    let keep = if has_filter() { Keep::Always } else { Keep::UnlessFinished };
    (may_keep(number) && fits()).then_some(keep)
}

/// What a capture calls this process.
pub fn program_name() -> String {
    let path = std::env::current_exe().unwrap_or_default();
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// A launch whose memory has been read, and which has yet to end. A failure is reported, makes the
/// run exit 1 and does not stop the launch.
pub struct Saving {
    pub number: u64,
    state: State,
}

enum State {
    Streamed { recording: Recording, file: OutputFile, path: PathBuf },
    Kept(Snapshot),
}

impl Saving {
    pub fn begin(keep: Keep, subject: Subject, read: ReadMemory<'_>) -> Option<Self> {
        let number = subject.head.launch;
        let state = match keep {
            Keep::UnlessFinished => Snapshot::take(subject, read).map(State::Kept),
            Keep::Always => create(number).and_then(|(mut file, path)| {
                let recording = Recording::begin(subject, read, &mut file)?;
                Ok(State::Streamed { recording, file, path })
            }),
        };
        state.map(|state| Self { number, state }).inspect_err(|error| failed(number, error)).ok()
    }

    pub fn finish(self, ending: &Ending, read: ReadMemory<'_>) {
        let written = match self.state {
            State::Kept(_) if ending.ended == Ended::Finished => return,
            State::Kept(snapshot) => create(self.number).and_then(|(mut file, path)| {
                snapshot.write(ending, &mut file).map(|()| (file, path))
            }),
            State::Streamed { recording, mut file, path } => {
                recording.finish(ending, read, &mut file).map(|()| (file, path))
            }
        };
        match written.and_then(|(mut file, path)| file.publish().map(|()| path)) {
            Ok(path) => report::captured(self.number, &path, ending),
            Err(error) => failed(self.number, &error),
        }
    }
}

pub fn failed(number: u64, why: &dyn std::fmt::Display) {
    report::error(format!("cannot capture launch {number}: {why}"));
}

/// `N.capture`, or `N.PID.capture` if another process of the session has taken that name.
fn create(number: u64) -> io::Result<(OutputFile, PathBuf)> {
    static LAST_CLAIMED: AtomicU64 = AtomicU64::new(u64::MAX);

    let session = process::session();
    let (pattern, log) =
        session.capture.as_ref().zip(session.log.as_ref()).ok_or(io::ErrorKind::NotFound)?;
    let process = std::process::id();
    let folder = session::expand(pattern, process, &|name| std::env::var_os(name));
    let folder = folder.map_err(io::Error::other)?;
    std::fs::create_dir_all(&folder)
        .map_err(|cause| io::Error::other(FileError::Unwritable { path: folder.clone(), cause }))?;
    let mut path = folder.join(format!("{number}.capture"));
    // A launch that HIP refuses hands its number on to the next.
    let is_own = LAST_CLAIMED.load(Relaxed) == number;
    if is_own || log.claim(OutputKind::Capture, &path)? {
        LAST_CLAIMED.store(number, Relaxed);
    } else {
        path.set_extension(format!("{process}.capture"));
    }
    Ok((files::create(&path).map_err(io::Error::other)?, path))
}
