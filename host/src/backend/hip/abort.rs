//! Outliving the runtime's `abort()`.
//!
//! ROCm 6 answers a GPU fault by aborting from one of its own threads. A handler for SIGABRT that never returns stops
//! that thread alone, so the launch can end as a fault and its output, which is in host memory, can still be read.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Once, OnceLock};

use super::api::Api;
use crate::FaultKind;
use crate::backend::Halt;

static ENABLED: AtomicBool = AtomicBool::new(false);
/// Kernels that are running, or were left running. With none, an abort is no GPU fault.
static KERNELS: AtomicUsize = AtomicUsize::new(0);
static ABORTED: AtomicBool = AtomicBool::new(false);
static FAULT_ADDRESS: AtomicU64 = AtomicU64::new(NO_ADDRESS);
const NO_ADDRESS: u64 = u64::MAX;
/// What the program had chosen for SIGABRT. Set before our handler is installed.
static PREVIOUS: OnceLock<libc::sigaction> = OnceLock::new();
/// Decides in place of this module, in a program that launches its own kernels.
static HOOK: OnceLock<fn()> = OnceLock::new();
static INSTALL: Once = Once::new();

thread_local! {
    /// A thread that launches is not the runtime's, and nobody would report its abort.
    static LAUNCHES: Cell<bool> = const { Cell::new(false) };
}

/// Makes a GPU fault end the launch with a [`Fault`](crate::Fault) and the kernel's output.
///
/// Without this, ROCm 6 aborts the process on a fault, and buffered output is lost with it. After a caught fault,
/// every further use of a GPU in this process fails with [`HipError::Lost`](crate::HipError::Lost).
///
/// # Safety
/// This handles SIGABRT from the first launch on a GPU. While a kernel runs, a thread that aborts and has itself
/// launched nothing is taken for the runtime's: it sleeps for ever, with any locks that it holds, and the rest of the
/// process goes on. The program must not rely on such an abort to stop it. Every other SIGABRT goes to the handler
/// that the program had before that launch.
pub unsafe fn catch_hip_aborts() {
    ENABLED.store(true, SeqCst);
}

/// A kernel is about to start.
pub(super) fn expect(api: &Api) {
    LAUNCHES.set(true);
    KERNELS.fetch_add(1, SeqCst);
    if ENABLED.load(SeqCst) {
        INSTALL.call_once(|| install(api));
    }
}

/// The kernel has ended.
pub(super) fn expect_no_more() {
    KERNELS.fetch_sub(1, SeqCst);
}

#[cfg(feature = "cli")]
pub(super) fn divert(api: &Api, hook: fn()) {
    HOOK.get_or_init(|| hook);
    INSTALL.call_once(|| install(api));
}

#[cfg(feature = "cli")]
pub(super) fn give_up() {
    ABORTED.store(true, SeqCst);
}

pub(super) fn happened() -> bool {
    ABORTED.load(SeqCst)
}

/// The memory fault that the driver has told of, if any.
pub(super) fn memory_fault() -> Option<Halt> {
    let address = Some(FAULT_ADDRESS.load(SeqCst)).filter(|&address| address != NO_ADDRESS)?;
    let message = format!("the GPU reported a memory fault in the page of {address:#x}");
    Some(Halt::Reported { kind: FaultKind::OutOfBounds, message })
}

/// Why the runtime has aborted.
pub(super) fn cause() -> Halt {
    memory_fault().unwrap_or_else(|| Halt::Reported {
        kind: FaultKind::Trap,
        message: "the kernel trapped or raised an exception, and the HIP runtime gave up".into(),
    })
}

fn install(api: &Api) {
    type Register = unsafe extern "C" fn(
        unsafe extern "C" fn(*const Event, *mut c_void) -> c_int,
        *mut c_void,
    ) -> c_int;
    // SAFETY: an all-zero `sigaction` is valid, and the handler calls only functions that are safe in one.
    // `Register` is the function's type in hsa_ext_amd.h; without it, a memory fault is merely reported as a trap.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGABRT, std::ptr::null(), &raw mut action);
        PREVIOUS.get_or_init(|| action);
        // The program's mask and flags stay, since its handler runs inside ours.
        action.sa_sigaction = on_abort as *const () as usize;
        action.sa_flags = action.sa_flags & !libc::SA_RESETHAND | libc::SA_SIGINFO;
        libc::sigaction(libc::SIGABRT, &raw const action, std::ptr::null_mut());
        if let Some(register) = api.driver_function("hsa_amd_register_system_event_handler") {
            std::mem::transmute::<usize, Register>(register)(on_event, std::ptr::null_mut());
        }
    }
}

unsafe extern "C" fn on_abort(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes a valid `info`, and all these functions are async-signal-safe.
    unsafe {
        let ours = (*info).si_pid() == libc::getpid();
        if let Some(hook) = HOOK.get().filter(|_| ours) {
            hook();
        } else if ours && KERNELS.load(SeqCst) > 0 && !LAUNCHES.get() {
            ABORTED.store(true, SeqCst);
            loop {
                libc::pause();
            }
        }
        pass_on(signal, info, context);
    }
}

/// Does with a signal what the system would have done without our handler.
///
/// # Safety
/// The arguments must be those of a signal handler.
unsafe fn pass_on(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    type Plain = unsafe extern "C" fn(c_int);
    type WithInfo = unsafe extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
    static HAS_RUN: AtomicBool = AtomicBool::new(false);
    let Some(previous) = PREVIOUS.get() else { return };
    let is_spent = HAS_RUN.swap(true, SeqCst) && previous.sa_flags & libc::SA_RESETHAND != 0;
    // SAFETY: `SA_SIGINFO` tells the handler's type, and `signal` and `raise` are async-signal-safe.
    unsafe {
        match previous.sa_sigaction {
            libc::SIG_IGN => {}
            handler if handler == libc::SIG_DFL || is_spent => {
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
            }
            handler if previous.sa_flags & libc::SA_SIGINFO != 0 => {
                std::mem::transmute::<usize, WithInfo>(handler)(signal, info, context);
            }
            handler => std::mem::transmute::<usize, Plain>(handler)(signal),
        }
    }
}

/// The start of `hsa_amd_event_t`.
#[repr(C)]
struct Event {
    kind: u32,
    agent: u64,
    address: u64,
}

/// Notes a memory fault's address, then lets the runtime print its own message and abort.
unsafe extern "C" fn on_event(event: *const Event, _data: *mut c_void) -> c_int {
    const MEMORY_FAULT: u32 = 0;
    const NOT_HANDLED: c_int = 0x1000;
    // SAFETY: the runtime passes a valid event, and one of this kind has an address.
    unsafe {
        if (*event).kind == MEMORY_FAULT {
            FAULT_ADDRESS.store((*event).address, SeqCst);
        }
    }
    NOT_HANDLED
}

/// Lets the process end although a GPU is lost: the runtime's exit handlers would wait for its kernel, or for the
/// thread that aborted. Exit handlers run last first, so ours comes before them.
pub(super) fn skip_teardown() {
    // ROCm is built for glibc alone.
    #[cfg(target_env = "gnu")]
    {
        unsafe extern "C" {
            fn on_exit(handler: extern "C" fn(c_int, *mut c_void), data: *mut c_void) -> c_int;
        }
        extern "C" fn leave(status: c_int, _data: *mut c_void) {
            // SAFETY: the process is already exiting with this status; null means every stream.
            unsafe {
                libc::fflush(std::ptr::null_mut());
                libc::_exit(status);
            }
        }
        // SAFETY: the handler has the type that glibc declares, and uses no data.
        unsafe { on_exit(leave, std::ptr::null_mut()) };
    }
}
