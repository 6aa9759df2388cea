//! Writing through the program's own C streams, where text keeps its place among the host's.
//!
//! On a GPU, what the host prints just after a launch comes before what the kernel prints, since
//! starting takes a while. To keep that order here, a kernel's first text is held until the program
//! waits for the device, or for a moment.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::time::{Duration, Instant};

const HOLD: Duration = Duration::from_millis(200);
const NAP: Duration = Duration::from_micros(100);

/// Counts the times that the program has waited for the device, or asked after it.
static WAITS: AtomicU64 = AtomicU64::new(0);
static HAS_CRASHED: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    static stdout: *mut libc::FILE;
    static stderr: *mut libc::FILE;
}

/// The moment at which a launch was queued.
#[derive(Clone, Copy)]
pub struct Hold {
    waits: u64,
    since: Instant,
}

impl Hold {
    pub fn now() -> Self {
        Self { waits: WAITS.load(SeqCst), since: Instant::now() }
    }

    /// For a launch that the program waits for.
    pub fn none() -> Self {
        let hold = Self::now();
        release();
        hold
    }

    /// Returns once the launch may print.
    pub fn wait(self) {
        while WAITS.load(SeqCst) == self.waits && self.since.elapsed() < HOLD {
            std::thread::sleep(NAP.max(self.since.elapsed() / 8));
        }
    }
}

/// Lets all launches that are queued now print.
pub fn release() {
    WAITS.fetch_add(1, SeqCst);
}

#[derive(Clone, Copy)]
pub enum Console {
    Out,
    Error,
}

impl Console {
    fn file(self) -> *mut libc::FILE {
        // SAFETY: the C library sets both before any other library starts.
        unsafe {
            match self {
                Self::Out => stdout,
                Self::Error => stderr,
            }
        }
    }
}

/// Each write is whole and is flushed, so that a crash of the program loses none of it.
impl Write for Console {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Self::Error = self {
            if HAS_CRASHED.load(SeqCst) {
                return io::stderr().write(bytes);
            }
            flush();
        }
        // SAFETY: the stream is open, and locks itself.
        let is_written = unsafe {
            libc::fwrite(bytes.as_ptr().cast(), 1, bytes.len(), self.file()) == bytes.len()
                && libc::fflush(self.file()) == 0
        };
        if is_written { Ok(bytes.len()) } else { Err(io::Error::last_os_error()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes out what the host has printed so far.
pub fn flush() {
    // SAFETY: the stream is open, and locks itself.
    unsafe { libc::fflush(Console::Out.file()) };
}

/// For a thread that has crashed, perhaps inside `printf` and so holding the lock of a stream.
/// Reports then go past C's streams.
pub fn flush_for_the_last_time() {
    HAS_CRASHED.store(true, SeqCst);
    flush();
}
