//! All the rules, applied to the objects of one file.

use hiprun_object::Object;

use super::baseline::Baseline;
use super::calls::CallGraph;
use super::empty::{Empty, Working};
use super::hazard::{Hazard, HazardKind};
use super::{Budget, Picked, Proposal, code, metadata};

/// One of a file's objects.
#[derive(Clone)]
pub struct Within {
    pub target: String,
    /// Which of the file's bundles holds it, where there are several.
    pub unit: Option<usize>,
}

/// A hazard, and its object unless it is about the whole file.
pub struct Found {
    pub hazard: Hazard,
    pub within: Option<Within>,
}

/// Whether an empty kernel is a fault is known only when the whole file has been seen.
enum Pending {
    Hazard(Hazard),
    Empty(Empty),
}

#[derive(Default)]
pub struct Checker {
    proposal: Option<Proposal>,
    budget: Budget,
    baseline: Baseline,
    working: Working,
    pending: Vec<(Pending, Within)>,
}

impl Checker {
    pub fn new(proposal: Proposal, budget: Budget, baseline: Baseline) -> Self {
        Self { proposal: Some(proposal), budget, baseline, ..Self::default() }
    }

    /// Checks the picked kernels and their object.
    pub fn add(&mut self, picked: &Picked) {
        let object = picked.object;
        let mut graph = CallGraph::new(object);
        let mut found = metadata::of_object(picked);
        for kernel in &picked.kernels {
            let own = metadata::of_kernel(object, kernel, &mut graph).into_iter();
            found.extend(own.filter(|hazard| !self.baseline.implies(object, kernel, hazard.kind)));
            found.extend(self.proposal.iter().flat_map(|proposal| proposal.check(object, kernel)));
            found.extend(self.budget.check(object, kernel));
            found.extend(self.baseline.compare(object, kernel));
        }
        let empty = picked.kernels.iter().filter_map(|kernel| Empty::of(object, kernel));
        let in_code = code::check(picked, &mut graph).into_iter().map(Pending::Hazard);
        let pending =
            found.into_iter().map(Pending::Hazard).chain(empty.map(Pending::Empty)).chain(in_code);

        let within = Within { target: object.target().to_string(), unit: picked.unit };
        self.pending.extend(pending.map(|pending| (pending, within.clone())));
        self.working.add(object);
    }

    /// Whether an empty kernel might yet be excused by an object that is not checked.
    pub fn wants_more_objects(&mut self) -> bool {
        self.pending.iter().any(
            |(pending, _)| matches!(pending, Pending::Empty(empty) if !self.working.excuses(empty)),
        )
    }

    /// Learns which kernels have code in an object that is not checked, such as one for another target.
    pub fn consider(&mut self, object: &Object) {
        self.working.add(object);
    }

    /// All that was found and is not in the baseline, in the file's order.
    pub fn finish(mut self) -> Vec<Found> {
        let mut found = Vec::new();
        for (pending, within) in self.pending {
            let hazard = match pending {
                Pending::Hazard(hazard) => hazard,
                Pending::Empty(empty) => {
                    let is_by_design = self.working.excuses(&empty);
                    empty.hazard(is_by_design)
                }
            };
            if !self.baseline.knows(&within.target, &hazard) {
                found.push(Found { hazard, within: Some(within) });
            }
        }
        found
    }

    /// What a later check needs to know the findings of `picked` again.
    pub(super) fn identities(picked: &Picked) -> Vec<String> {
        let mut checker = Self::default();
        checker.add(picked);
        let hazards = checker.finish().into_iter().map(|found| found.hazard);
        let kept = hazards.filter(|hazard| hazard.kind != HazardKind::EmptyByDesign);
        let mut identities: Vec<String> = kept.map(|hazard| hazard.identity()).collect();
        identities.sort();
        identities.dedup();
        identities
    }
}
