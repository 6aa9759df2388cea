//! The objects that a program holds by handle.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::{Result, lock};
use crate::abi::{Handle, Status};

/// A handle that has not been given out before, and is greater than all that have.
///
/// Handles look like pointers, for bindings that store them as such, but lie where no code or
/// data does. So they cannot equal the host addresses by which compiled programs name kernels.
pub fn fresh() -> Handle {
    static NEXT: AtomicU64 = AtomicU64::new(0x0e00_0000_0000);
    NEXT.fetch_add(16, Relaxed)
}

pub struct Table<T> {
    entries: Mutex<BTreeMap<Handle, Arc<T>>>,
    /// What HIP answers for a handle that is not here.
    unknown: Status,
}

impl<T> Table<T> {
    pub const fn new(unknown: Status) -> Self {
        Self { entries: Mutex::new(BTreeMap::new()), unknown }
    }

    pub fn add(&self, entry: impl Into<Arc<T>>) -> Handle {
        let handle = fresh();
        self.insert(handle, entry.into());
        handle
    }

    /// Keeps an earlier entry with that handle.
    pub fn insert(&self, handle: Handle, entry: Arc<T>) {
        lock(&self.entries).entry(handle).or_insert(entry);
    }

    pub fn get(&self, handle: Handle) -> Result<Arc<T>> {
        Ok(lock(&self.entries).get(&handle).ok_or(self.unknown)?.clone())
    }

    pub fn remove(&self, handle: Handle) -> Result<Arc<T>> {
        Ok(lock(&self.entries).remove(&handle).ok_or(self.unknown)?)
    }

    pub fn all(&self) -> Vec<Arc<T>> {
        lock(&self.entries).values().cloned().collect()
    }
}
