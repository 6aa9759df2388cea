//! The way in for every function that C calls.
//!
//! An exported name is only a jump through a pointer, so it passes on arguments that it knows nothing
//! of. The first call sets the pointer: to our own function, or under `--device hip` to AMD's or to
//! one of the relay's. ROCm is built for x86-64, and on AArch64 the jump leads straight to ours.

use std::ffi::CStr;
use std::sync::atomic::{AtomicPtr, Ordering::Release};

use crate::relay;
use crate::state::process;

/// Exports the function of this name, which need not be public.
macro_rules! export {
    ($name:ident) => {
        #[cfg(target_arch = "x86_64")]
        const _: () = {
            static ENTRY: $crate::export::Entry =
                $crate::export::Entry::new(c_name!($name), $name as *const ());

            #[unsafe(naked)]
            #[unsafe(export_name = stringify!($name))]
            extern "C" fn jump() {
        std::arch::naked_asm!("lea r11, [rip + {}]", "jmp [r11]", sym ENTRY)
            }
        };
        #[cfg(target_arch = "aarch64")]
        const _: () = {
            #[unsafe(naked)]
            #[unsafe(export_name = stringify!($name))]
            extern "C" fn jump() {
        std::arch::naked_asm!("b {}", sym $name)
            }
        };
    };
}

/// A name as a `&CStr`.
macro_rules! c_name {
    ($name:ident) => {
        const { $crate::export::c_string(concat!(stringify!($name), "\0")) }
    };
}

pub const fn c_string(text: &'static str) -> &'static CStr {
    match CStr::from_bytes_with_nul(text.as_bytes()) {
        Ok(text) => text,
        Err(_) => panic!("it must end in its only NUL"),
    }
}

#[repr(C)]
pub struct Entry {
    /// First, since the jump reads it through the entry's address.
    target: AtomicPtr<()>,
    own: AtomicPtr<()>,
    name: &'static CStr,
}

#[cfg(target_arch = "x86_64")]
impl Entry {
    pub const fn new(name: &'static CStr, own: *const ()) -> Self {
        let target = AtomicPtr::new(first_call as *mut ());
        Self { target, own: AtomicPtr::new(own.cast_mut()), name }
    }

    extern "C" fn choose(&self) -> *const () {
        let relayed = process::session().is_on_gpu.then(|| relay::function(self.name)).flatten();
        let target = relayed.unwrap_or_else(|| self.own.load(std::sync::atomic::Ordering::Relaxed));
        self.target.store(target.cast_mut(), Release);
        target
    }
}

/// Calls [`Entry::choose`] on the entry in r11, and jumps to the result with the registers that
/// hold arguments as they were. No function of HIP's has more than two floats.
#[cfg(target_arch = "x86_64")]
#[unsafe(naked)]
extern "C" fn first_call() {
    std::arch::naked_asm!(
        "push rdi; push rsi; push rdx; push rcx; push r8; push r9",
        "sub rsp, 24",
        "movsd [rsp], xmm0; movsd [rsp + 8], xmm1",
        "mov rdi, r11",
        "call {}",
        "movsd xmm0, [rsp]; movsd xmm1, [rsp + 8]",
        "add rsp, 24",
        "pop r9; pop r8; pop rcx; pop rdx; pop rsi; pop rdi",
        "jmp rax",
        sym Entry::choose,
    )
}
