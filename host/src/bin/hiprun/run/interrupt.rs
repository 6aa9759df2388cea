//! Ctrl-C or SIGTERM stops the kernel and keeps its output; at any other time it ends the process.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use hiprun::Cancel;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::exit::Exit;

/// A repeat within this time is the same request: `timeout` signals both the process and its group.
const REPEAT: Duration = Duration::from_millis(500);

static WAS_TERMINATED: AtomicBool = AtomicBool::new(false);

/// How to end after a signal.
pub fn exit() -> Exit {
    if WAS_TERMINATED.load(Ordering::SeqCst) { Exit::Terminated } else { Exit::Interrupted }
}

/// While this lives, the first signal cancels the launch.
pub struct Interrupt {
    is_running: Arc<AtomicBool>,
}

impl Interrupt {
    pub fn cancels(cancel: &Cancel) -> std::io::Result<Self> {
        let is_running = Arc::new(AtomicBool::new(true));
        let mut signals = Signals::new([SIGINT, SIGTERM])?;
        let cancel = cancel.clone();
        let watch = Self { is_running: is_running.clone() };
        std::thread::Builder::new().spawn(move || {
            let mut times = signals.forever().map(|signal| {
                WAS_TERMINATED.store(signal == SIGTERM, Ordering::SeqCst);
                Instant::now()
            });
            let Some(first) = times.next() else { return };
            if is_running.load(Ordering::Relaxed) {
                cancel.cancel();
                times.find(|&time| time - first > REPEAT);
            }
            signal_hook::low_level::exit(exit().code().into());
        })?;
        Ok(watch)
    }
}

impl Drop for Interrupt {
    fn drop(&mut self) {
        self.is_running.store(false, Ordering::Relaxed);
    }
}
