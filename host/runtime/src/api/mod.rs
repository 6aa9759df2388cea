//! The functions that C calls, in a file for each chapter of HIP's reference.
//!
//! They convert their arguments and call `state`. [`enter`] does what all have in common.

#![allow(non_snake_case, reason = "the functions have their names in HIP")]
#![allow(clippy::too_many_arguments, reason = "they are HIP's")]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::abi::*;
use crate::loader;
use crate::state::stream::{self, Stream};
use crate::state::{Result, process, report, thread};

/// Exports each function, and under the names in `also` too, as one that returns `hipError_t`. A
/// first parameter of type [`Call`] is not one of C's.
macro_rules! functions {
    ($($(#[also($($other:ident),+)])* fn $name:ident $parameters:tt -> Result $body:block)*) => {$(
        functions!(@export $name $parameters $body);
        $($(functions!(@export $other $parameters $body);)+)*
    )*};
    (@export $name:ident ($call:ident: Call $(, $parameter:ident: $type:ty)* $(,)?) $body:block) => {
        export!($name);
        extern "C" fn $name($($parameter: $type),*) -> Status {
            super::enter(stringify!($name), &|$call: super::Call| -> Result { $body })
        }
    };
    (@export $name:ident ($($parameter:ident: $type:ty),* $(,)?) $body:block) => {
        functions!(@export $name (_call: Call $(, $parameter: $type)*) $body);
    };
}

mod capture;
mod compiler;
mod context;
mod copy;
mod device;
mod error;
mod event;
mod fill;
mod graph;
mod launch;
mod memory;
mod missing;
mod module;
mod node;
mod pointer;
mod registration;
mod streams;

/// A call that is being served.
#[derive(Clone, Copy)]
struct Call {
    name: &'static str,
}

impl Call {
    /// In a function whose name ends in `_spt`, stream 0 is the thread's own.
    fn is_per_thread(self) -> bool {
        self.name.ends_with("_spt")
    }

    fn stream(self, handle: Handle) -> Result<Arc<Stream>> {
        stream::get(if handle == 0 && self.is_per_thread() { hipStreamPerThread } else { handle })
    }
}

/// Runs a call, reports what there is to say of its failure, and keeps that as the last error.
fn enter(name: &'static str, body: &dyn Fn(Call) -> Result) -> Status {
    let status = guarded(name, &|| {
        process::start()?;
        process::check_device()?;
        body(Call { name })
    });
    // Before HIP 7, each call set the last error, also to success.
    if status != hipErrorNotReady && (status != hipSuccess || loader::release() < 7) {
        thread::current().last_error.set(Some(status));
    }
    status
}

/// Lets no panic into the program.
fn guarded(name: &'static str, body: &dyn Fn() -> Result) -> Status {
    let result = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|_| Err(process::panicked()));
    let Err(failure) = result else { return hipSuccess };
    drop(catch_unwind(|| report::failed_call(name, &failure)));
    failure.status
}
