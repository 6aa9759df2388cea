//! Locking.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks state that stays valid when a caller's callback panics.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
