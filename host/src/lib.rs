//! Launches AMDGPU kernels, on a GPU or on an embedded emulator, and collects what they print.
//!
//! ```
//! let code = hiprun::CodeObject::open("examples/walk.co")?;
//! let device = hiprun::Device::emulator_for(&code)?;
//! let module = device.load(&code)?;
//! let keys = device.upload(&[3_u32, 1, 4, 1])?;
//! let mut depths = device.zeroed::<u32>(4)?;
//!
//! let report = module.launch("walk")?.grid(1).block(4).arg(&keys).arg(&mut depths).run()?;
//! report.output().write_to(std::io::stdout())?; // key 3 takes 7 steps ...
//! report.check()?; // a fault or lost output becomes an error
//! assert_eq!(depths.to_vec()?, [7, 0, 2, 0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`CodeObject`] is a file, and a [`Device`] loads it as a [`Module`]. A [`Launch`] is checked
//! against the kernel's metadata before it runs, and ends in a [`Report`]: the [`Output`], as text,
//! typed [`Record`]s or a dump; any [`Fault`], with its thread and source line; any [`Loss`] of
//! output; and the stack that was used.
//!
//! The emulator needs no GPU, no ROCm and no `unsafe`, and checks every memory access, which suits
//! a kernel's `#[test]`s. For a GPU, open [`Device::hip`]; the rest of the code stays the same.
//!
//! The default feature `cli` builds the `hiprun` command. As a library, depend on this crate with
//! `default-features = false`. Items that these pages leave out serve that command, and any release
//! may change them.

#[cfg(feature = "analysis")]
#[allow(missing_docs, reason = "internal")]
mod analysis;
#[allow(missing_docs, reason = "internal")]
mod array;
mod backend;
#[cfg(feature = "capture")]
#[allow(missing_docs, reason = "internal")]
mod capture;
mod code;
#[cfg(feature = "compile")]
#[allow(missing_docs, reason = "internal")]
mod compile;
mod device;
mod diagnosis;
mod dim;
mod error;
#[allow(missing_docs, reason = "internal")]
mod files;
mod host_code;
#[doc(hidden)]
pub mod internal;
mod launch;
#[cfg(feature = "lines")]
#[allow(missing_docs, reason = "internal")]
mod lines;
#[cfg(feature = "cli")]
mod notice;
mod print;
#[cfg(feature = "report-text")]
#[allow(missing_docs, reason = "internal")]
mod report_text;
#[cfg(feature = "cli")]
mod session;
mod symbols;
mod sync;
#[allow(missing_docs, reason = "internal")]
mod syntax;
#[cfg(feature = "cli")]
mod triton;
mod words;

use sync::lock;

pub use backend::hip::catch_hip_aborts;
pub use bytemuck::Pod;
pub use code::CodeObject;
pub use device::{Buffer, Device};
pub use diagnosis::{
    Access, Allow, BadCheck, Counts, Fault, FaultKind, Finding, FindingKind, Frame, Location, Loss,
    Place, Profile, ProfileLine, Region, WavePosition,
};
pub use dim::Dim3;
pub use error::{Cause, Error, HipError, Misfit, Result};
/// The decoder, for replaying dumps.
pub use hiprun_decoder as decoder;
#[doc(inline)]
pub use hiprun_decoder::{Output, Problem, Record};
pub use launch::{Arg, Cancel, End, Launch, Local, Module, Report, Stack, StackUse, Value};
