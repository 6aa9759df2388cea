//! Asking for checkers and a profile, and gathering what they give over the kernels of one report.

use std::collections::HashMap;

use hiprun_emulator::{Checks, Inspection};

use super::Launch;
use super::explain::{Scene, barrier_of_deadlock};
use crate::{Allow, End, Finding, FindingKind, Profile};

#[derive(Clone, Debug, Default)]
pub(crate) struct Wishes {
    pub checks: Checks,
    allowed: Vec<Allow>,
}

impl Launch<'_> {
    /// Runs these checkers, such as [`FindingKind::DEFAULT`], for
    /// [`Report::findings`](crate::Report::findings). Only the emulator can, and it then uses one
    /// host thread.
    pub fn sanitize(mut self, kinds: &[FindingKind]) -> Self {
        let checks = &mut self.settings.wishes.checks;
        checks.barrier = kinds.contains(&FindingKind::Barrier);
        checks.wait = kinds.contains(&FindingKind::Wait);
        checks.race = kinds.contains(&FindingKind::Race);
        checks.unset = kinds.contains(&FindingKind::Uninitialised);
        checks.non_finite = kinds.contains(&FindingKind::Nan);
        self
    }

    /// Leaves some findings out of the report. It may be called more than once.
    pub fn allow(mut self, allow: impl Into<Allow>) -> Self {
        self.settings.wishes.allowed.push(allow.into());
        self
    }

    /// Counts the work of each source line, for [`Report::profile`](crate::Report::profile). Only
    /// the emulator can.
    pub fn profile(mut self, wanted: bool) -> Self {
        self.settings.wishes.checks.profile = wanted;
        self
    }
}

#[derive(Debug, Default)]
pub(crate) struct Inspected {
    pub findings: Vec<Finding>,
    pub profile: Option<Profile>,
    pub is_partial: bool,
    pub used_unbound_buffer: bool,
}

impl Inspected {
    /// Adds what was seen of one kernel.
    pub fn add(&mut self, scene: &Scene, wishes: &Wishes, inspection: Inspection, end: &End) {
        self.is_partial |= inspection.is_partial;
        self.used_unbound_buffer |= inspection.used_unbound_buffer;
        if wishes.checks.profile {
            let profile = self.profile.get_or_insert_default();
            profile.add_lines(scene.profile_lines(&inspection.counts).into_iter());
        }
        let deadlock = match end {
            End::Fault(fault) if wishes.checks.barrier => barrier_of_deadlock(scene, fault),
            _ => None,
        };
        let found = inspection.alarms.iter().filter_map(|alarm| scene.finding(alarm));
        let mut numbers = HashMap::<_, usize>::new();
        for finding in found.chain(deadlock) {
            if wishes.allowed.iter().any(|allow| allow.covers(&finding)) {
                continue;
            }
            let lines = finding.lines().into_iter().map(|(file, line)| (file.to_owned(), line));
            let number = *numbers
                .entry((finding.kind, Vec::from_iter(lines)))
                .or_insert(self.findings.len());
            match self.findings.get_mut(number) {
                Some(known) => known.count += finding.count,
                None => self.findings.push(finding),
            }
        }
        self.findings.sort_by_key(|finding| finding.kind);
    }

    /// The work of constructors and destructors counts as that of `kernel`.
    pub fn of(mut self, kernel: &str) -> Self {
        if let Some(profile) = &mut self.profile {
            kernel.clone_into(&mut profile.kernel);
            profile.launches = 1;
        }
        self
    }
}
