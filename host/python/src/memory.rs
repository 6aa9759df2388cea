//! Device memory. The emulators of all targets share it, so an array belongs to no target.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use hiprun::internal::AddressSpace;
use hiprun::internal::compile::DEFAULT_TARGET;
use hiprun::{Buffer, Device};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;

use crate::errors::{bad_argument, raise};
use crate::fork::{self, Guarded};

/// The unit in which [`Memory::update`] compares.
const PAGE: usize = 4096;

/// The process's one emulator of `target`.
pub fn emulator(target: &str) -> PyResult<Device> {
    static SPACE: LazyLock<Arc<AddressSpace>> = LazyLock::new(Arc::default);
    static DEVICES: LazyLock<Mutex<HashMap<String, Device>>> = LazyLock::new(Mutex::default);
    fork::check()?;
    let mut devices = DEVICES.lock().unwrap_or_else(PoisonError::into_inner);
    Ok(match devices.entry(target.to_owned()) {
        Entry::Occupied(known) => known.get().clone(),
        Entry::Vacant(new) => new.insert(SPACE.emulator(target).map_err(raise)?).clone(),
    })
}

/// One allocation, or a global variable.
#[pyclass(frozen, module = "hiprun._native")]
pub struct Memory {
    /// It is locked only while the interpreter lock is held and no Python code runs.
    buffer: Guarded<Mutex<Buffer<u8>>>,
    #[pyo3(get)]
    pub address: u64,
}

impl Memory {
    pub fn of(buffer: Buffer<u8>) -> Self {
        Self { address: buffer.address(), buffer: Guarded::new(Mutex::new(buffer)) }
    }

    pub fn with<T>(&self, work: impl FnOnce(&mut Buffer<u8>) -> hiprun::Result<T>) -> PyResult<T> {
        fork::check()?;
        let result = work(&mut self.buffer.lock().unwrap_or_else(PoisonError::into_inner));
        result.map_err(raise)
    }
}

#[pymethods]
impl Memory {
    #[new]
    fn new(bytes: usize) -> PyResult<Self> {
        Ok(Self::of(emulator(DEFAULT_TARGET)?.zeroed(bytes).map_err(raise)?))
    }

    #[getter]
    fn size(&self) -> PyResult<usize> {
        self.with(|buffer| Ok(buffer.len()))
    }

    fn mark_uninit(&self) -> PyResult<()> {
        self.with(|buffer| {
            buffer.mark_uninit();
            Ok(())
        })
    }

    fn write(&self, offset: usize, host: PyBuffer<u8>) -> PyResult<()> {
        let bytes = bytes_of(&host)?;
        // SAFETY: see `bytes_of`.
        self.with(|buffer| buffer.write(offset, unsafe { &*bytes }))
    }

    /// Makes `host` equal to the bytes from `offset` on, unless it is read-only, and says whether they differed.
    /// Pages that are equal are not written: PyTorch takes a file that is mapped read-only for writable.
    fn update(&self, offset: usize, host: PyBuffer<u8>) -> PyResult<bool> {
        let bytes = bytes_of(&host)?;
        self.with(|buffer| {
            let mut page = [0; PAGE];
            let mut differed = false;
            for start in (0..bytes.len()).step_by(PAGE) {
                let page = &mut page[..PAGE.min(bytes.len() - start)];
                buffer.read(offset.saturating_add(start), page)?;
                // SAFETY: see `bytes_of`.
                if unsafe { &(&*bytes)[start..][..page.len()] } == page {
                    continue;
                }
                differed = true;
                if !host.readonly() {
                    // SAFETY: see `bytes_of`. They are writable.
                    unsafe { (&mut *bytes)[start..][..page.len()].copy_from_slice(page) };
                }
            }
            Ok(differed)
        })
    }
}

/// The bytes stay valid while `host` is held. No Python code can touch them while the caller has the interpreter lock.
fn bytes_of(host: &PyBuffer<u8>) -> PyResult<*mut [u8]> {
    if !host.is_c_contiguous() {
        return Err(bad_argument("the buffer is not contiguous"));
    }
    let start = match host.len_bytes() {
        0 => std::ptr::dangling_mut(),
        _ => host.buf_ptr().cast::<u8>(),
    };
    Ok(std::ptr::slice_from_raw_parts_mut(start, host.len_bytes()))
}

/// Where a buffer lies on the host.
#[pyfunction]
pub fn address_of(host: PyBuffer<u8>) -> usize {
    host.buf_ptr().addr()
}
