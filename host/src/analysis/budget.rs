//! Limits that a project sets on each kernel's resources.

use hiprun_object::{Kernel, Object};

use super::hazard::{Hazard, HazardKind, Site};
use crate::words::count;

#[derive(Default)]
pub struct Budget {
    /// Vector registers, AGPRs included.
    pub max_vgprs: Option<u32>,
    /// Bytes for each thread.
    pub max_scratch: Option<u64>,
    /// Waves on each SIMD.
    pub min_occupancy: Option<u32>,
}

impl Budget {
    pub(super) fn check(&self, object: &Object, kernel: &Kernel) -> Vec<Hazard> {
        let vgprs = kernel.vgprs.saturating_add(kernel.agprs.unwrap_or(0));
        let scratch = u64::from(kernel.descriptor.private_size);
        let waves = kernel.occupancy(object.target()).waves;
        let excesses = [
            self.max_vgprs
                .filter(|&most| vgprs > most)
                .map(|most| format!("{}, over the budget of {most}", count(vgprs.into(), "VGPR"))),
            self.max_scratch.filter(|&most| scratch > most).map(|most| {
                format!("{} of scratch, over the budget of {most}", count(scratch, "byte"))
            }),
            self.max_scratch
                .filter(|&most| scratch <= most && kernel.descriptor.dynamic_stack)
                .map(|most| {
                    format!("a dynamic stack, which no budget of {most} bytes of scratch can bound")
                }),
            self.min_occupancy.filter(|&least| waves < least).map(|least| {
                format!(
                    "an occupancy of {}, under the budget of {least}",
                    count(waves.into(), "wave")
                )
            }),
        ];
        let hazard = |message| Hazard {
            kind: HazardKind::OverBudget,
            place: Site::kernel(object, kernel),
            message,
            consequence: "results stay right, but the kernel may be slower than the project allows"
                .into(),
            fix: "use fewer resources, or raise the budget; `hiprun inspect -k NAME` shows them"
                .into(),
        };
        excesses.into_iter().flatten().map(hazard).collect()
    }
}
