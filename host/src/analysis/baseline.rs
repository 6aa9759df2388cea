//! An earlier `inspect --json`, and what has got worse since.
//!
//! Kernels are matched by target and mangled name, and findings by their kind and their kernel or function, so moving
//! code changes nothing. A second finding of one kind in one function goes unseen.

use std::collections::{HashMap, HashSet};

use hiprun_object::{Kernel, Object};
use serde::Deserialize;

use super::hazard::{Hazard, HazardKind, Site};

/// The keys of `inspect --json` that are compared.
#[derive(Deserialize)]
pub struct Inspection {
    objects: Vec<InspectedObject>,
}

#[derive(Deserialize)]
struct InspectedObject {
    target: String,
    kernels: Vec<Resources>,
    /// Older files lack this key.
    findings: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Resources {
    name: String,
    vgprs: u32,
    agprs: u32,
    scratch: u32,
    lds: u32,
    occupancy: u32,
    sgpr_spills: u32,
    vgpr_spills: u32,
    dynamic_stack: bool,
}

#[derive(Default)]
pub struct Baseline {
    /// By target and name. Units may each have a copy.
    kernels: HashMap<(String, String), Vec<Resources>>,
    /// By target.
    findings: HashSet<(String, String)>,
    lacks_findings: bool,
}

impl From<Inspection> for Baseline {
    fn from(inspection: Inspection) -> Self {
        let mut baseline = Self::default();
        for object in inspection.objects {
            baseline.lacks_findings |= object.findings.is_none();
            let findings = object.findings.into_iter().flatten();
            baseline.findings.extend(findings.map(|finding| (object.target.clone(), finding)));
            for kernel in object.kernels {
                baseline
                    .kernels
                    .entry((object.target.clone(), kernel.name.clone()))
                    .or_default()
                    .push(kernel);
            }
        }
        baseline
    }
}

impl Baseline {
    /// Whether it lists no findings, so that only those which its figures imply count as known.
    pub fn lacks_findings(&self) -> bool {
        self.lacks_findings
    }

    pub(super) fn knows(&self, target: &str, hazard: &Hazard) -> bool {
        self.findings.contains(&(target.to_owned(), hazard.identity()))
    }

    fn copies(&self, object: &Object, kernel: &Kernel) -> &[Resources] {
        self.kernels
            .get(&(object.target().to_string(), kernel.name.clone()))
            .map_or(&[], Vec::as_slice)
    }

    /// Whether the kernel's figures show that it had a hazard of this kind.
    pub(super) fn implies(&self, object: &Object, kernel: &Kernel, kind: HazardKind) -> bool {
        self.copies(object, kernel).iter().any(|old| match kind {
            HazardKind::Spills => old.sgpr_spills != 0 || old.vgpr_spills != 0,
            HazardKind::DynamicStack => old.dynamic_stack,
            _ => false,
        })
    }

    /// More registers or LDS matter only once they lower the occupancy, and are a note until then.
    pub(super) fn compare(&self, object: &Object, kernel: &Kernel) -> Option<Hazard> {
        let copies = self.copies(object, kernel);
        let growth = |what: &str, old: fn(&Resources) -> u32, new: u32| {
            let most = copies.iter().map(old).max().filter(|&most| new > most)?;
            Some(format!("{what} from {most} to {new}"))
        };
        let waves = kernel.occupancy(object.target()).waves;
        let fewest = copies.iter().map(|old| old.occupancy).min().filter(|&fewest| waves < fewest);
        let costly = [
            fewest.map(|fewest| format!("occupancy from {fewest} to {waves}")),
            growth("scratch bytes", |old| old.scratch, kernel.descriptor.private_size),
            growth("VGPR spills", |old| old.vgpr_spills, kernel.vgpr_spills),
            growth("SGPR spills", |old| old.sgpr_spills, kernel.sgpr_spills),
        ];
        let free = [
            growth("VGPRs", |old| old.vgprs, kernel.vgprs),
            growth("AGPRs", |old| old.agprs, kernel.agprs.unwrap_or(0)),
            growth("LDS bytes", |old| old.lds, kernel.descriptor.lds_size),
        ];
        let (kind, consequence) = if costly.iter().any(Option::is_some) {
            (HazardKind::Worse, "results stay right, but the kernel is likely to be slower")
        } else {
            (HazardKind::Larger, "none yet: as many waves fit as before")
        };
        let changes: Vec<String> = costly.into_iter().chain(free).flatten().collect();
        (!changes.is_empty()).then(|| Hazard {
            kind,
            place: Site::kernel(object, kernel),
            message: format!("since the baseline: {}", changes.join(", ")),
            consequence: consequence.into(),
            fix: "undo the change, or accept it with a new `hiprun inspect --json`".into(),
        })
    }
}
