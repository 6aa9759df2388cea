//! The functions that hiprun looks at before or after AMD's runtime does.

use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::state::{process, report, thread};

/// Defines `find`, which gives the function for each of these names. In a body, the first parameter
/// is the name, and the second is AMD's function with the others as its parameters.
macro_rules! watched {
    ($(fn $first:ident $(| $other:ident)* ($name:ident, $next:ident $(, $parameter:ident: $type:ty)* $(,)?) -> $result:ty $body:block)*) => {
        pub fn find(wanted: &std::ffi::CStr) -> Option<*const ()> {
            $({
                type Next = extern "C" fn($($type),*) -> $result;
                #[allow(clippy::too_many_arguments, reason = "they are HIP's")]
                fn body($name: &'static str, $next: Next, $($parameter: $type),*) -> $result $body
                watched!(@each wanted ($($parameter: $type),*) $result, $first $($other)*);
            })*
            None
        }
    };
    (@each $wanted:ident $parameters:tt $result:ty, $($name:ident)*) => {
        $(watched!(@one $wanted $parameters $result, $name);)*
    };
    (@one $wanted:ident ($($parameter:ident: $type:ty),*) $result:ty, $name:ident) => {
        if $wanted == c_name!($name) {
            extern "C" fn entry($($parameter: $type),*) -> $result {
                static ORIGINAL: $crate::relay::amd::Original = $crate::relay::amd::Original::new(c_name!($name));
                // SAFETY: the parameters are those that hip_runtime_api.h gives the function.
                let next = unsafe { std::mem::transmute::<usize, Next>(ORIGINAL.get()) };
                let mut result = None;
                super::relay(&mut || result = Some(body(stringify!($name), next, $($parameter),*)));
                result.unwrap_or_else(|| next($($parameter),*))
            }
            return Some(entry as *const ());
        }
    };
}

mod code;
mod graphs;
mod launches;
mod memory;
mod waits;

pub fn function(name: &CStr) -> Option<*const ()> {
    let allocations = || process::session().capture.as_ref().and_then(|_| memory::find(name));
    let others = [code::find, graphs::find, launches::find, waits::find];
    others.iter().find_map(|find| find(name)).or_else(allocations)
}

/// Runs `body`, unless the call is not the program's own: AMD's library calls some of its exports
/// through ours, and so does hiprun.
fn relay(body: &mut dyn FnMut()) {
    let thread = thread::current();
    if thread.is_worker.get() || thread.is_relaying.replace(true) {
        return;
    }
    if catch_unwind(AssertUnwindSafe(body)).is_err() {
        report::error(process::panicked().explanation.unwrap_or_default());
        process::end_now();
    }
    thread.is_relaying.set(false);
}
