//! hiprun's own `libamdhip64`: HIP's C interface over the emulator, inside the program's process.
//! Under `--device hip` it stands in front of AMD's library instead: see [`relay`].
//!
//! This is a shared library, and no program. It is a `[[bin]]` because `cargo install` installs
//! nothing else, and `build.rs` links it with `-shared`. The compiler still takes it for a program,
//! so this crate can have no `thread_local!` and no link-time optimisation.
//!
//! The loader makes two copies that share nothing: the runtime, and the auditor that redirects the
//! search for AMD's library. So the auditor does nothing at load time. State starts on first use and is
//! never torn down, since constructors and destructors of other libraries call in at any time.

#![no_main]
#![allow(non_upper_case_globals, reason = "constants have their names in HIP")]

#[macro_use]
mod export;
mod abi;
mod api;
mod loader;
mod relay;
mod state;
