//! Plain data on what went wrong in a launch.

mod fault;
mod loss;

pub use fault::{Access, Fault, FaultKind, Frame, Location, Region, WavePosition};
pub(crate) use fault::{in_library, user_location};
pub use loss::Loss;
