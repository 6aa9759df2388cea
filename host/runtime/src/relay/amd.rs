//! AMD's library: loading it, and calling it.

use std::ffi::{CStr, CString, c_void};
use std::os::unix::ffi::OsStrExt;
use std::sync::OnceLock;

use hiprun::internal::hosted;
use hiprun::internal::session::LIBRARY_NAMES;

use crate::abi::*;
use crate::loader;
use crate::state::{process, report, thread};

/// Calls AMD's function of this name, which returns a `hipError_t`. The arguments must have its types.
macro_rules! amd {
    ($name:ident($($argument:expr),* $(,)?)) => {{
        static ORIGINAL: $crate::relay::amd::Original = $crate::relay::amd::Original::new(c_name!($name));
        type Returned = $crate::abi::Status;
        let original = ORIGINAL.get();
        // SAFETY: each use passes the types that hip_runtime_api.h gives the function.
        let function: extern "C" fn($(amd!(@any $argument)),*) -> Returned = unsafe { std::mem::transmute_copy(&original) };
        function($($argument),*)
    }};
    (@any $argument:expr) => { _ };
}

/// One of AMD's functions, looked up on first use.
pub struct Original {
    name: &'static CStr,
    address: OnceLock<usize>,
}

impl Original {
    pub const fn new(name: &'static CStr) -> Self {
        Self { name, address: OnceLock::new() }
    }

    /// One that this release lacks fails with `hipErrorNotSupported`.
    pub fn get(&self) -> usize {
        let find = || function(self.name).unwrap_or(unsupported as *const ()).expose_provenance();
        *self.address.get_or_init(find)
    }
}

extern "C" fn unsupported() -> Status {
    hipErrorNotSupported
}

/// For a function that the program calls and AMD's library lacks. Without hiprun, it would not have been found.
pub fn stand_in_for(name: &CStr) -> *const () {
    report::warning(format_args!(
        "this release of AMD's runtime has no `{}`, so it fails with hipErrorNotSupported",
        name.to_string_lossy()
    ));
    unsupported as *const ()
}

pub fn function(name: &CStr) -> Option<*const ()> {
    // SAFETY: the handle stays open, and the name is a C string.
    let address =
        unsafe { libc::dlsym(std::ptr::with_exposed_provenance_mut(library()), name.as_ptr()) };
    (!address.is_null()).then_some(address.cast_const().cast())
}

/// Loading AMD's library before the program starts has it torn down after the program's static
/// objects, which may call it as they end.
#[used]
#[unsafe(link_section = ".init_array")]
static AT_START: extern "C" fn() = {
    extern "C" fn at_start() {
        if !loader::is_auditor() && process::session().is_on_gpu {
            library();
        }
    }
    at_start
};

/// The handle. A process that cannot have one ends here.
fn library() -> usize {
    static HANDLE: OnceLock<usize> = OnceLock::new();
    *HANDLE.get_or_init(|| {
        load().map(<*mut c_void>::expose_provenance).unwrap_or_else(|why| {
            report::error(why);
            process::end_now()
        })
    })
}

fn load() -> Result<*mut c_void, String> {
    // A later request goes to the first library that has its name, and that must not be AMD's.
    for name in LIBRARY_NAMES.into_iter().flat_map(CString::new) {
        drop(open(&name, libc::RTLD_NOLOAD));
    }
    let handle = open(loader::AMDS_LIBRARY, 0).or_else(|reason| {
        if !reason.contains(&*loader::AMDS_LIBRARY.to_string_lossy()) {
            return Err(format!("cannot load the HIP runtime: {reason}"));
        }
        // There is no auditor, or it knows of no file.
        let file = process::session().hip_library.as_ref();
        let file = file.ok_or_else(|| hiprun::HipError::NoLibrary.to_string())?;
        let file = CString::new(file.as_os_str().as_bytes()).unwrap_or_default();
        open(&file, 0).map_err(|reason| format!("cannot load the HIP runtime: {reason}"))
    })?;
    // SAFETY: the handle is open, and the name is a C string.
    let probe = unsafe { libc::dlsym(handle, c"hipInit".as_ptr()) }.addr();
    if loader::is_own(probe) {
        return Err(
            "the HIP runtime that was found is hiprun's own; name AMD's in HIPRUN_HIP_LIBRARY"
                .into(),
        );
    }
    let path = loader::module_at(probe).map_or(c"libamdhip64", |module| module.path);
    // SAFETY: it is the runtime that the program or the user asked for, and is never closed.
    let adopted = unsafe { hosted::adopt(handle, loader::as_path(path)) };
    adopted.map(|()| handle).map_err(|error| error.to_string())
}

/// The error is the loader's own message.
fn open(name: &CStr, flags: i32) -> Result<*mut c_void, String> {
    // SAFETY: the name is a C string that leads to this library or AMD's, and a message is a C string too.
    unsafe {
        let handle = libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | flags);
        match libc::dlerror() {
            _ if !handle.is_null() => Ok(handle),
            reason if reason.is_null() => Err(String::new()),
            reason => Err(CStr::from_ptr(reason).to_string_lossy().into_owned()),
        }
    }
}

/// Whether the code at `address` is AMD's runtime or the driver's library below it.
pub fn is_amds(address: usize) -> bool {
    let bias_of = |address| loader::module_at(address).map(|module| module.bias);
    let landmarks =
        [function(c"hipInit").map(<*const ()>::addr), hosted::driver_function("hsa_init")];
    bias_of(address)
        .is_some_and(|bias| landmarks.into_iter().flatten().any(|it| bias_of(it) == Some(bias)))
}

/// The calling thread's GPU.
pub fn device() -> i32 {
    let mut device = 0;
    amd!(hipGetDevice(&raw mut device));
    device
}

/// Runs `work` on a thread of its own, whose calls leave the program's last error alone and are
/// allowed while a stream is being recorded.
pub fn aside<T: Send>(device: i32, work: impl FnOnce() -> T + Send) -> T {
    const RELAXED: u32 = 2;
    let run = || {
        thread::make_own();
        amd!(hipSetDevice(device));
        let mut mode = RELAXED;
        amd!(hipThreadExchangeStreamCaptureMode(&raw mut mode));
        work()
    };
    let ended = std::thread::scope(|scope| scope.spawn(run).join());
    ended.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Whether the release cuts a dynamic stack to [`ROCM_STACK_CUT`](hiprun::internal::ROCM_STACK_CUT).
pub fn cuts_stacks() -> bool {
    let mut version = 0_i32;
    amd!(hipRuntimeGetVersion(&raw mut version));
    version < 60_400_000
}

/// The name of a module's kernel.
pub fn kernel_name(kernel: Handle) -> Option<String> {
    let original = function(c"hipKernelNameRef")?;
    // SAFETY: that is its type in hip_runtime_api.h.
    let name_of =
        unsafe { std::mem::transmute::<*const (), extern "C" fn(Handle) -> Text>(original) };
    name_of(kernel).to_string().ok()
}
