//! Plain data on what went wrong in a launch.

mod fault;
mod loss;

pub(crate) use fault::in_library;
pub use fault::{Access, Fault, FaultKind, Frame, Location, Region, WavePosition};
pub use loss::Loss;
