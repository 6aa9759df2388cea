//! hiprtc's functions, which AMD's library also exports up to HIP 6. A compiler stays AMD's, so
//! each is passed on to libhiprtc.

use std::ffi::{CStr, CString};

use super::enter;
use crate::abi::hipErrorNotSupported;
use crate::loader;
use crate::state::Failure;

/// None has more parameters than this, and all are integers or pointers.
type Forwarded = extern "C" fn(usize, usize, usize, usize, usize, usize, usize, usize) -> usize;

/// `HIPRTC_ERROR_INTERNAL_ERROR`.
const FAILED: usize = 11;

fn find(name: &'static str) -> Option<Forwarded> {
    let symbol = CString::new(name).ok()?;
    let libraries = [format!("libhiprtc.so.{}", loader::release()), "libhiprtc.so".to_owned()];
    let in_library = |library: CString| loader::function_in(&library, 0, &symbol);
    let found = libraries.into_iter().flat_map(CString::new).find_map(in_library);
    // HIP 5's libhiprtc may lead back here.
    let Some(address) = found.filter(|&address| !loader::is_own(address)) else {
        let reason = "it needs AMD's libhiprtc, which was not found on LD_LIBRARY_PATH";
        enter(name, &|_| Err(Failure::ours(hipErrorNotSupported, reason)));
        return None;
    };
    // SAFETY: the C calling convention lets a function be passed more arguments than it takes.
    Some(unsafe { std::mem::transmute::<usize, Forwarded>(address) })
}

macro_rules! forwarded {
    ($otherwise:expr; $($name:ident)*) => {$(
        export!($name);
        extern "C" fn $name(a: usize, b: usize, c: usize, d: usize, e: usize, f: usize, g: usize, h: usize) -> usize {
            find(stringify!($name)).map_or($otherwise, |function| function(a, b, c, d, e, f, g, h))
        }
    )*};
}

const NO_LIBRARY: &CStr = c"libhiprtc was not found";

forwarded! { NO_LIBRARY.as_ptr().expose_provenance(); hiprtcGetErrorString }

forwarded! {
    FAILED;
    hiprtcAddNameExpression hiprtcCompileProgram hiprtcCreateProgram hiprtcDestroyProgram
    hiprtcGetBitcode hiprtcGetBitcodeSize hiprtcGetCode hiprtcGetCodeSize hiprtcGetLoweredName
    hiprtcGetProgramLog hiprtcGetProgramLogSize hiprtcLinkAddData hiprtcLinkAddFile
    hiprtcLinkComplete hiprtcLinkCreate hiprtcLinkDestroy hiprtcVersion
}
