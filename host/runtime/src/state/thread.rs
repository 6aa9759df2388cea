//! What HIP keeps for each host thread.
//!
//! It hangs on a POSIX key, which unlike `thread_local!` links into this library, and still works
//! while static destructors run.

use std::cell::{Cell, OnceCell, RefCell};
use std::ffi::c_void;
use std::sync::{Arc, OnceLock};

use super::stream::Stream;
use crate::abi::{Handle, Status, dim3};

#[derive(Default)]
pub struct Thread {
    pub last_error: Cell<Option<Status>>,
    /// One for each `<<<>>>` whose arguments are being evaluated.
    pub configurations: RefCell<Vec<Configuration>>,
    /// `hipStreamPerThread`.
    pub stream: OnceCell<Arc<Stream>>,
    pub capture_mode: Cell<u32>,
    /// Whether it is one of the runtime's own, on which host functions run.
    pub is_worker: Cell<bool>,
    /// Whether it is in a call that is being passed on to AMD's runtime.
    pub is_relaying: Cell<bool>,
}

pub struct Configuration {
    pub grid: dim3,
    pub block: dim3,
    pub shared: u64,
    pub stream: Handle,
    /// What `hipSetupArgument` has placed.
    pub arguments: Vec<u8>,
}

/// The calling thread's. `Thread` is not `Sync`, so the reference cannot leave the thread.
pub fn current() -> &'static Thread {
    static KEY: OnceLock<libc::pthread_key_t> = OnceLock::new();

    unsafe extern "C" fn release(thread: *mut c_void) {
        // SAFETY: it is the box from below, and its thread is ending.
        drop(unsafe { Box::from_raw(thread.cast::<Thread>()) });
    }

    // SAFETY: the key's values are null or a box that lives until its thread ends. No reference
    // is kept from one call of the program to the next.
    unsafe {
        let key = *KEY.get_or_init(|| {
            let mut key = 0;
            assert_eq!(
                libc::pthread_key_create(&mut key, Some(release)),
                0,
                "no thread key is left"
            );
            key
        });
        let mut thread = libc::pthread_getspecific(key).cast::<Thread>();
        if thread.is_null() {
            thread = Box::into_raw(Box::default());
            libc::pthread_setspecific(key, thread.cast());
        }
        &*thread
    }
}

/// Starts a thread of the runtime's own. The emulator's threads descend from these.
pub fn spawn(body: fn()) -> std::io::Result<std::thread::JoinHandle<()>> {
    /// Host functions are the program's code, and expect a thread's usual stack.
    const STACK_BYTES: usize = 8 << 20;

    std::thread::Builder::new().name(NAME.to_owned()).stack_size(STACK_BYTES).spawn(move || {
        make_own();
        body();
    })
}

/// Makes a new thread one of the runtime's own.
///
/// It takes none of the program's signals, and none of its floating-point settings: `-ffast-math`
/// makes a program's threads flush denormals, which would change what kernels compute.
pub fn make_own() {
    unsafe extern "C" {
        fn fesetenv(environment: *const c_void) -> i32;
    }
    const FE_DFL_ENV: *const c_void = std::ptr::without_provenance(usize::MAX);

    // SAFETY: these change only this thread, with a set that is filled before it is read.
    unsafe {
        let mut signals = std::mem::zeroed();
        libc::sigfillset(&mut signals);
        libc::sigdelset(&mut signals, libc::SIGSEGV);
        libc::sigdelset(&mut signals, libc::SIGPIPE);
        libc::pthread_sigmask(libc::SIG_SETMASK, &signals, std::ptr::null_mut());
        fesetenv(FE_DFL_ENV);
    }
    current().is_worker.set(true);
}

const NAME: &str = "hiprun";

/// How many threads the program itself has, if the system tells.
pub fn count_of_program() -> Option<usize> {
    let tasks = std::fs::read_dir("/proc/self/task").ok()?.flatten();
    let names = tasks.filter_map(|task| std::fs::read(task.path().join("comm")).ok());
    Some(names.filter(|name| !name.starts_with(NAME.as_bytes())).count())
}
