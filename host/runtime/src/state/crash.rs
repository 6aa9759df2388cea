//! Explains the crash of a host thread that follows a pointer to device memory.
//!
//! Device addresses are not mapped on the host, so the access raises SIGSEGV. Any other SIGSEGV
//! goes to whatever handled it before.

use std::ffi::c_void;
use std::sync::OnceLock;

use super::caller::CallStack;
use super::{console, memory, process, report};

static EARLIER: OnceLock<libc::sigaction> = OnceLock::new();

/// Installs the handler, once.
pub fn watch() {
    EARLIER.get_or_init(|| {
        // SAFETY: zeros are a valid `sigaction`, and the handler has the form that SA_SIGINFO says.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            let mut earlier = std::mem::zeroed();
            action.sa_sigaction = handle as *const () as usize;
            // The program's own handler may need its other stack, for a stack overflow.
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
            libc::sigaction(libc::SIGSEGV, &action, &mut earlier);
            earlier
        }
    });
}

extern "C" fn handle(signal: i32, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes this, and it has an address unless a process sent the signal.
    let address = unsafe { ((*info).si_code > 0).then(|| (*info).si_addr().addr() as u64) };
    // Not safe in just any handler, but this signal interrupts only the instruction that caused
    // it, and neither the allocator nor the runtime follows device pointers.
    if let Some(address) = address.filter(|&address| memory::space().is_on_device(address)) {
        let stack = CallStack::capture_interrupted();
        console::flush_for_the_last_time();
        // Reading line tables needs more stack than a handler may have.
        std::thread::scope(|scope| {
            let explain = || report::host_access(address, &stack);
            drop(std::thread::Builder::new().spawn_scoped(scope, explain));
        });
        process::end_now();
    }
    let Some(earlier) = EARLIER.get() else { return };
    // SAFETY: the earlier handler is called in the form that its flags give. With none, the
    // default action is put back, and happens when this handler returns.
    unsafe {
        match earlier.sa_sigaction {
            libc::SIG_DFL | libc::SIG_IGN => {
                libc::sigaction(signal, earlier, std::ptr::null_mut());
                libc::raise(signal);
            }
            handler => {
                if earlier.sa_flags & libc::SA_RESETHAND != 0 {
                    libc::signal(signal, libc::SIG_DFL);
                }
                type Handler = extern "C" fn(i32, *mut libc::siginfo_t, *mut c_void);
                std::mem::transmute::<usize, Handler>(handler)(signal, info, context);
            }
        }
    }
}
