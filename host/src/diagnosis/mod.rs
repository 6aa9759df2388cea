//! Plain data on what went wrong in a launch.

mod fault;
mod finding;
mod loss;
mod profile;

pub use fault::{Access, Fault, FaultKind, Frame, Location, Region, WavePosition};
pub(crate) use fault::{in_library, user_location};
pub(crate) use finding::is_users;
pub use finding::{Allow, BadCheck, Finding, FindingKind, Place};
pub use loss::Loss;
pub use profile::{Counts, Profile, ProfileLine};
