//! Working without the interpreter lock, and what `fork` makes of that.
//!
//! A thread that forks holds the interpreter lock, so only threads inside [`unlocked`] can hold one of the library's
//! locks then. If there is one, the child could wait for it forever: it refuses all work, and frees nothing.

use std::ops::Deref;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use pyo3::marker::Ungil;
use pyo3::prelude::*;

use crate::errors::Error;

static BUSY_THREADS: AtomicUsize = AtomicUsize::new(0);
static IS_UNUSABLE: AtomicBool = AtomicBool::new(false);

/// To be called in the child.
#[pyfunction]
pub fn after_fork() {
    IS_UNUSABLE.fetch_or(BUSY_THREADS.load(SeqCst) > 0, SeqCst);
}

pub fn check() -> PyResult<()> {
    if IS_UNUSABLE.load(SeqCst) {
        return Err(Error::new_err(
            "this process was forked while another thread ran a kernel, so it cannot use hiprun; \
             fork between launches, or use multiprocessing's \"spawn\" or \"forkserver\"",
        ));
    }
    Ok(())
}

/// Runs `work` while other Python threads go on.
pub fn unlocked<T: Ungil>(py: Python<'_>, work: impl Ungil + FnOnce() -> T) -> PyResult<T> {
    struct Busy;
    impl Drop for Busy {
        fn drop(&mut self) {
            BUSY_THREADS.fetch_sub(1, SeqCst);
        }
    }
    check()?;
    BUSY_THREADS.fetch_add(1, SeqCst);
    let _busy = Busy;
    Ok(py.detach(work))
}

/// Holds a value whose drop takes the library's locks.
pub struct Guarded<T>(Option<T>);

impl<T> Guarded<T> {
    pub fn new(value: T) -> Self {
        Self(Some(value))
    }
}

impl<T> Deref for Guarded<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("only the drop takes it")
    }
}

impl<T> Drop for Guarded<T> {
    fn drop(&mut self) {
        if IS_UNUSABLE.load(SeqCst) {
            std::mem::forget(self.0.take());
        }
    }
}
