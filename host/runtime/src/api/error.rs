//! Error handling.

use std::ffi::c_char;

use crate::abi::*;
use crate::state::{process, thread};

export!(hipPeekAtLastError);
extern "C" fn hipPeekAtLastError() -> Status {
    match process::check_device() {
        Ok(()) => thread::current().last_error.get().unwrap_or(hipSuccess),
        Err(failure) => failure.status,
    }
}

export!(hipGetLastError);
extern "C" fn hipGetLastError() -> Status {
    let status = hipPeekAtLastError();
    thread::current().last_error.set(None);
    status
}

export!(hipExtGetLastError);
extern "C" fn hipExtGetLastError() -> Status {
    hipGetLastError()
}

export!(hipGetErrorName);
extern "C" fn hipGetErrorName(status: Status) -> *const c_char {
    status.name().as_ptr()
}

export!(hipGetErrorString);
extern "C" fn hipGetErrorString(status: Status) -> *const c_char {
    status.text().as_ptr()
}

export!(hipDrvGetErrorName);
extern "C" fn hipDrvGetErrorName(status: Status, name: Out<*const c_char>) -> Status {
    name.set_if_wanted(status.name().as_ptr());
    if status.words().is_none() || name.is_null() { hipErrorInvalidValue } else { hipSuccess }
}

export!(hipDrvGetErrorString);
extern "C" fn hipDrvGetErrorString(status: Status, text: Out<*const c_char>) -> Status {
    text.set_if_wanted(status.text().as_ptr());
    if status.words().is_none() || text.is_null() { hipErrorInvalidValue } else { hipSuccess }
}
