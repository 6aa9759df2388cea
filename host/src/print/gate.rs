//! Holds the emulator's threads back while the host has not read what they printed.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, PoisonError};

use crate::lock;

/// Open until the host first sets a limit, which shows that it has a thread of its own to read with.
pub(super) struct Gate {
    limit: AtomicU64,
    sleepers: Mutex<u32>,
    moved: Condvar,
}

impl Default for Gate {
    fn default() -> Self {
        Self { limit: AtomicU64::new(u64::MAX), sleepers: Mutex::new(0), moved: Condvar::new() }
    }
}

impl Gate {
    /// Returns once `used` gives no more than the limit.
    pub fn pass(&self, used: impl Fn() -> u64) {
        let is_shut = || used() > self.limit.load(Relaxed);
        if is_shut() {
            let mut sleepers = lock(&self.sleepers);
            *sleepers += 1;
            let woken = self.moved.wait_while(sleepers, |_| is_shut());
            *woken.unwrap_or_else(PoisonError::into_inner) -= 1;
        }
    }

    pub fn set_limit(&self, limit: u64) {
        let sleepers = lock(&self.sleepers);
        self.limit.store(limit, Relaxed);
        if *sleepers > 0 {
            self.moved.notify_all();
        }
    }

    pub fn open(&self) {
        self.set_limit(u64::MAX);
    }
}
