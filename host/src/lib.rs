//! Launches AMDGPU code objects, on a GPU or on an embedded emulator, and collects what they print.
#![allow(dead_code, unused_variables)]

mod backend;
mod buffer;
mod code;
mod device;
mod dim;
mod error;
mod fault;
mod launch;
mod module;
mod output;
mod report;
mod stack;

pub use backend::hip::{HipError, catch_hip_aborts};
pub use buffer::Buffer;
pub use bytemuck::Pod;
pub use code::CodeObject;
pub use device::Device;
pub use dim::Dim3;
pub use error::{Cause, Error, Misfit, Result};
pub use fault::{Access, Fault, FaultKind, Frame, Location, Region, WavePosition};
pub use launch::{Arg, Cancel, Launch, Local, Progress, Value};
pub use module::Module;
pub use output::Output;
pub use report::{End, Loss, Report};
pub use stack::{Stack, StackUse};
