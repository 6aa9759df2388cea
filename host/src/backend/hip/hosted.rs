//! AMD's runtime as a program's own, which hiprun only stands in front of.

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hiprun_object::{Object, Symbol};

use super::api::{Api, fetch};
use super::launch::as_fault;
pub use super::locate::named_file;
use super::{abort, locate};
use crate::backend::{Dispatch, Dispatched, Halt, Host, Memory, Program};
use crate::{Fault, HipError, Result};

/// Makes the library of this `dlopen` handle the process's runtime.
///
/// # Safety
/// It must be AMD's libamdhip64, and stay loaded.
pub unsafe fn adopt(handle: *mut c_void, path: &Path) -> Result<()> {
    // SAFETY: the caller gives up a valid handle.
    let library = unsafe { libloading::os::unix::Library::from_raw(handle) };
    Ok(Api::adopt(library.into(), path)?)
}

/// The runtime's file, for a program that does not lead to one itself. It is loaded only if nothing
/// but the loader can find it.
pub fn installed_file() -> Option<PathBuf> {
    let known = named_file().or_else(locate::in_users_folders).or_else(locate::in_usual_folder);
    let found = known.or_else(|| {
        let (library, _) = locate::runtime().ok()?;
        // SAFETY: only the function's address is used, and `dladdr` gives a C string if it succeeds.
        let path = unsafe {
            let mut info = std::mem::zeroed();
            let function = *library.get::<*const c_void>("hipInit").ok()?;
            (libc::dladdr(function, &mut info) != 0).then(|| CStr::from_ptr(info.dli_fname))?
        };
        let path = PathBuf::from(OsStr::from_bytes(path.to_bytes()));
        // It is not made to be unloaded.
        std::mem::forget(library);
        Some(path)
    })?;
    std::path::absolute(found).ok()
}

/// The target of GPU `index`, with its features. Unlike opening the GPU, this changes no limit.
pub fn target(index: usize) -> Result<String> {
    Ok(super::gpu::describe(Api::get()?, index as c_int)?.target)
}

/// Has `hook` called first when a thread of this process aborts. If it returns, the signal goes on
/// to the handler that the program had.
pub fn on_abort(hook: fn()) -> Result<()> {
    abort::divert(Api::get()?, hook);
    Ok(())
}

/// Keeps hiprun from calling HIP again, since a kernel has faulted or will not end.
pub fn give_up() {
    abort::give_up();
}

/// The address of a function in the driver's library below HIP.
pub fn driver_function(name: &str) -> Option<usize> {
    Api::get().ok()?.driver_function(name)
}

/// The memory fault that the driver has told of, if any.
pub fn memory_fault() -> Option<Fault> {
    fault_of(abort::memory_fault()?)
}

/// The fault that the runtime has aborted for.
pub fn fault_of_abort() -> Fault {
    fault_of(abort::cause()).expect("an abort is a reported fault")
}

/// The fault that a wait for the GPU tells of by this code, from HIP 7 on.
pub fn fault_of_status(code: u32) -> Option<Fault> {
    fault_of(as_fault(HipError::Call { call: "a wait", code: code.cast_signed() }).ok()?)
}

fn fault_of(halt: Halt) -> Option<Fault> {
    let Halt::Reported { kind, message } = halt else { return None };
    Some(*Fault::unplaced(kind, message))
}

/// Copies from the GPU through the driver, which waits for no stream and, unlike HIP, knows all
/// of a loaded image.
///
/// # Safety
/// The bytes at `address` must lie in an allocation or an image.
pub unsafe fn copy_from_gpu(address: u64, into: &mut [u8]) -> io::Result<()> {
    type Copy = unsafe extern "C" fn(*mut u8, u64, usize) -> c_int;
    let copy = driver_function("hsa_memory_copy").ok_or(io::ErrorKind::Unsupported)?;
    // SAFETY: that is its type in hsa.h, and both ranges are valid.
    match unsafe {
        std::mem::transmute::<usize, Copy>(copy)(into.as_mut_ptr(), address, into.len())
    } {
        0 => Ok(()),
        status => Err(io::Error::other(format!("hsa_memory_copy failed with {status:#x}"))),
    }
}

/// Code that the program has loaded, and launches itself.
pub(crate) struct HostedProgram {
    pub object: Arc<Object>,
    pub base: Option<u64>,
}

impl HostedProgram {
    /// Where the section or the allocation that holds `address` ends.
    fn end_of(&self, address: u64) -> Option<u64> {
        let in_image =
            |base| Some(base + self.object.section_at(address.checked_sub(base)?)?.range.end);
        self.base.and_then(in_image).or_else(|| {
            let api = Api::get().ok()?;
            let mut size = 0;
            // SAFETY: the pointers are to a pointer and a size.
            let start = fetch(|start| unsafe {
                api.hipMemGetAddressRange(start, &raw mut size, address as usize)
            });
            Some((start.ok()? + size) as u64)
        })
    }
}

impl Program for HostedProgram {
    fn base(&self) -> Option<u64> {
        self.base
    }

    fn global(&self, _: &Symbol) -> Result<Arc<dyn Memory>> {
        unreachable!("the program looks up its own variables")
    }

    fn peek(&self, address: u64, into: &mut [u8]) -> usize {
        if abort::happened() {
            let offset = self.base.and_then(|base| address.checked_sub(base));
            let constants =
                offset.and_then(|offset| super::module::peek_constants(&self.object, offset, into));
            return constants.unwrap_or(0);
        }
        let Some(end) = self.end_of(address) else { return 0 };
        let count = into.len().min(end.saturating_sub(address) as usize);
        // SAFETY: the bytes lie in a section or an allocation.
        unsafe { copy_from_gpu(address, &mut into[..count]) }.map_or(0, |()| count)
    }

    fn dispatch(&self, _: &Dispatch, _: &mut Host) -> Result<Dispatched> {
        unreachable!("the program launches its own kernels")
    }
}
