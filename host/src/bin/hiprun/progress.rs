//! A progress bar on stderr, for work that turns out to be long.

use std::io::IsTerminal;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::say;

/// Work that ends sooner than this shows nothing.
const DELAY: Duration = Duration::from_millis(700);

/// The bar now on the screen.
static SHOWN: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Draws only on a terminal and without `-q`, and clears itself when dropped.
pub struct Progress {
    template: &'static str,
    total: Option<u64>,
    show_from: Option<Instant>,
}

impl Progress {
    /// Counts the blocks of a launch. A GPU does not tell how far it is, so there the total is `None`.
    pub fn blocks(total: Option<u64>) -> Self {
        match total {
            Some(_) => {
                Self::new("{spinner} running {bar:30} {human_pos}/{human_len} blocks", total)
            }
            None => Self::new("{spinner} running", None),
        }
    }

    /// Counts bytes of input. Hidden when stdout is the terminal too, where the text itself is the progress.
    pub fn bytes(total: Option<u64>) -> Self {
        let mut progress = match total {
            Some(_) => Self::new("decoding {bar:30} {bytes}/{total_bytes}", total),
            None => Self::new("decoding {bytes}", None),
        };
        progress.show_from = progress.show_from.filter(|_| !std::io::stdout().is_terminal());
        progress
    }

    fn new(template: &'static str, total: Option<u64>) -> Self {
        let visible = std::io::stderr().is_terminal() && !say::is_quiet();
        Self { template, total, show_from: visible.then(|| Instant::now() + DELAY) }
    }

    pub fn set(&self, done: u64) {
        if self.show_from.is_none_or(|from| Instant::now() < from) {
            return;
        }
        let mut shown = shown();
        let bar = shown.get_or_insert_with(|| {
            let style =
                ProgressStyle::with_template(self.template).expect("the templates above are valid");
            let bar = self.total.map_or_else(ProgressBar::no_length, ProgressBar::new);
            bar.with_style(style).with_finish(ProgressFinish::AndClear)
        });
        bar.set_position(done);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        shown().take();
    }
}

/// Takes the bar off the screen while `write` prints to the terminal.
pub fn suspend<T>(write: impl FnOnce() -> T) -> T {
    let bar = shown().take();
    drop(bar);
    write()
}

fn shown() -> MutexGuard<'static, Option<ProgressBar>> {
    SHOWN.lock().unwrap_or_else(PoisonError::into_inner)
}
