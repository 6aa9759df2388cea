//! What hiprun itself says. All of it goes to stderr, in colour only on a terminal.

use std::fmt::Display;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use hiprun::internal::notice::Notice;
pub use hiprun::internal::words::count;

static QUIET: AtomicBool = AtomicBool::new(false);
static ERRORS: Mutex<Vec<String>> = Mutex::new(Vec::new());

pub fn set_quiet(quiet: bool) {
    QUIET.store(quiet, Ordering::Relaxed);
}

pub fn is_quiet() -> bool {
    QUIET.load(Ordering::Relaxed)
}

/// Something worth knowing; `-q` drops it.
pub fn note(message: impl Display) {
    if !is_quiet() {
        plain(Notice::Note.with(message));
    }
}

/// A reason to doubt the result.
pub fn warning(message: impl Display) {
    plain(Notice::Warning.with(message));
}

/// A reason why there is no result.
pub fn error(message: impl Display) {
    let message = message.to_string();
    plain(Notice::Error.with(&message));
    ERRORS.lock().unwrap_or_else(PoisonError::into_inner).push(message);
}

/// Every error so far.
pub fn errors() -> Vec<String> {
    ERRORS.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

/// Text with no label, such as counters or a finished report. It may hold `anstyle` styles.
pub fn plain(text: impl Display) {
    let text = format!("{text}\n");
    // A failed write to stderr has nowhere left to be reported.
    crate::progress::suspend(|| drop(anstream::stderr().write_all(text.as_bytes())));
}
