//! Puts names to the addresses in what the emulator reports.

mod deadlock;
mod fault;
mod finding;
mod lines;
mod places;
mod pointers;
mod positions;

pub(crate) use finding::barrier_of_deadlock;
pub(crate) use places::Scene;
pub(crate) use positions::group_positions;
