//! A stand-in for the HSA runtime whose one GPU is hiprun's emulator.
//!
//! Preload `libhsa_standin.so`, and AMD's unmodified HIP runtime loads and dispatches kernels as it would on
//! hardware. A kernel gets its arguments, shape and stack from the dispatch packet alone. HIP's own fill and copy
//! kernels run on the emulator like any other.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `HSA_STANDIN_TARGET` | the GPU, such as `gfx942` or `gfx90a:xnack+`; without it there is none |
//! | `HSA_STANDIN_NO_ATOMICS` | if set, the link to the host has no PCIe atomics |
//! | `HSA_STANDIN_TRACE` | if set, each dispatch packet is described on stderr |
//!
//! The exported functions are those of `hsa.h` and `hsa_ext_amd.h`, with the contracts given there. Handles are
//! references to state that is never freed, since HIP still calls in while the process exits.

mod agent;
mod dispatch;
mod fault;
mod gpu;
mod loader;
mod memory;
mod missing;
mod queue;
mod signal;
mod status;

use std::ffi::c_void;
use std::sync::{Mutex, MutexGuard, PoisonError};

use status::Status;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Where a query's answer goes. The caller has made room for the type that the attribute has.
#[repr(transparent)]
struct Answer(*mut c_void);

impl Answer {
    fn give<T>(self, value: T) -> Status {
        // SAFETY: each caller passes the attribute's own type.
        unsafe { self.0.cast::<T>().write_unaligned(value) };
        Status::SUCCESS
    }

    /// Text in a field of `room` bytes, filled up with zeros.
    fn give_text(self, text: &str, room: usize) -> Status {
        let mut field = text.as_bytes().to_vec();
        field.resize(room, 0);
        // SAFETY: each caller passes the attribute's own length.
        unsafe { self.0.cast::<u8>().copy_from(field.as_ptr(), room) };
        Status::SUCCESS
    }
}

/// A value that a caller passes to get it back in a callback.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct UserData(usize);

/// Calls `visit` on each item until one call does not succeed.
fn iterate<T>(items: impl IntoIterator<Item = T>, mut visit: impl FnMut(T) -> Status) -> Status {
    items
        .into_iter()
        .map(&mut visit)
        .find(|&status| status != Status::SUCCESS)
        .unwrap_or(Status::SUCCESS)
}

/// Refuses a request loudly, so that nothing the stand-in lacks passes for a result.
fn unsupported(what: std::fmt::Arguments) -> Status {
    eprintln!("hsa-standin: {what} is not supported");
    Status::ERROR
}
