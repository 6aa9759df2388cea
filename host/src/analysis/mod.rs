//! What a code object tells without being run: its resources, its calls, and what will go wrong on a GPU.

mod calls;
mod code;
mod constants;
mod flow;
mod hazard;
mod launch;
mod metadata;
mod picked;
mod summary;

pub use calls::CallGraph;
pub use hazard::{Hazard, HazardKind};
pub use launch::Proposal;
pub use metadata::no_kernels;
pub use picked::{Picked, label};
pub use summary::{KernelSummary, ObjectSummary};

/// All that is wrong with the picked kernels, their object, and `proposal` for each of them.
pub fn hazards(picked: &Picked, proposal: &Proposal) -> Vec<Hazard> {
    let mut graph = CallGraph::new(picked.object);
    let mut found = metadata::of_object(picked);
    for kernel in &picked.kernels {
        found.extend(metadata::of_kernel(picked.object, kernel, &mut graph));
        found.extend(proposal.check(picked.object, kernel));
    }
    found.extend(code::check(picked, &mut graph));
    found
}
