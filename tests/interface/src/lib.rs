//! Uses every item that the last release documented: each path, signature, field, variant and trait
//! implementation. Nothing here runs. If this crate stops compiling, so may a user's program.
//!
//! `tests/interface/record` writes the modules. Mend the library, never these files.

#![allow(dead_code, deprecated, non_snake_case, unreachable_patterns, unused, clippy::all)]

#[rustfmt::skip]
mod hiprun;
#[rustfmt::skip]
mod hiprun_decoder;
#[rustfmt::skip]
mod hiprun_device;
