//! What a code object tells without being run: its resources, its calls, and what will go wrong on a GPU.

mod baseline;
mod budget;
mod calls;
mod checker;
mod code;
mod constants;
mod empty;
mod flow;
mod hazard;
mod launch;
mod metadata;
mod opening;
mod picked;
mod spills;
mod summary;

pub use baseline::{Baseline, Inspection};
pub use budget::Budget;
pub use calls::CallGraph;
pub use checker::{Checker, Found, Within};
pub use hazard::{Hazard, HazardKind};
pub use launch::Proposal;
pub use metadata::no_kernels;
pub use opening::Opening;
pub use picked::{Picked, label};
pub use summary::{KernelSummary, ObjectSummary};
