//! `--device hip`: this library in front of AMD's.
//!
//! Most exports jump straight to AMD's function. Those in [`watch`] come here first, to learn the
//! program's code, allocations and launches, and then go on to it as well.
//!
//! HIP keeps a last error for each thread. So on the program's threads, hiprun's own calls come
//! before the program's or are sure to succeed, and all others are made [`amd::aside`].

#[macro_use]
pub mod amd;
mod capture;
mod code;
mod fault;
mod flight;
mod graphs;
mod launch;
mod memory;
mod printing;
mod stack;
mod watch;

use std::ffi::CStr;
use std::sync::Once;

use crate::state::{process, report};

/// These only gather the arguments of a launch, which `hipLaunchByPtr` then makes.
const KEPT: [&CStr; 2] = [c"hipConfigureCall", c"hipSetupArgument"];
/// These do not start AMD's runtime, so a program may still fork after them.
const NO_USE: [&str; 4] = ["__hipRegister", "__hipUnregister", "hiprtc", "hipGetError"];

/// What an export is to jump to, unless that is the function that serves the emulator.
pub fn function(name: &'static CStr) -> Option<*const ()> {
    static START: Once = Once::new();

    let is_use = !NO_USE.iter().any(|prefix| name.to_bytes().starts_with(prefix.as_bytes()));
    if is_use && !process::is_forked() {
        START.call_once(|| {
            process::on_time_limit(fault::stop_at_time_limit);
            if let Err(failure) = process::start() {
                report::error(failure.explanation.unwrap_or_default());
            }
        });
    }
    if KEPT.contains(&name) {
        return None;
    }
    let original = amd::function(name);
    let watched = original.and_then(|_| watch::function(name));
    Some(watched.or(original).unwrap_or_else(|| amd::stand_in_for(name)))
}
