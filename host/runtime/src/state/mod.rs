//! What the runtime knows and does, apart from how C calls it.

pub mod caller;
pub mod capture;
mod checks;
pub mod console;
mod crash;
pub mod device;
pub mod event;
mod execution;
mod failure;
mod files;
pub mod graph;
pub mod handles;
pub mod launch;
pub mod memory;
pub mod output;
pub mod process;
pub mod registry;
pub mod report;
pub mod saving;
pub mod scheduler;
mod stats;
pub mod stream;
pub mod thread;
pub mod transfer;
pub mod turns;
pub mod work;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use failure::{Failure, Result, require};

/// After a panic the run has failed anyway, and the program must still be able to end.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
