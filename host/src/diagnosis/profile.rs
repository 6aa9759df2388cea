//! Where a kernel's work went, by source line.

use std::collections::BTreeMap;

use super::Location;

/// Counts for each source line. They are no timing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Profile {
    /// The kernel's name, as in its metadata.
    pub kernel: String,
    /// How many launches it is the sum of.
    pub launches: u64,
    /// The line with the most instructions comes first.
    pub lines: Vec<ProfileLine>,
}

/// What the instructions of one line did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProfileLine {
    /// The innermost line of the user's code. Instructions that have none are summed by function.
    pub location: Option<Location>,
    /// The function that has the line.
    pub function: String,
    /// Summed over all waves.
    pub counts: Counts,
}

/// The counters of a [`Profile`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// Instructions, each counted once for each wave that ran it.
    pub instructions: u64,
    /// The lanes that were on, summed over those.
    pub active_lanes: u64,
    /// The lanes that those waves have, on or off.
    pub lanes: u64,
    /// Those of the instructions that compute in double precision.
    pub double_instructions: u64,
    /// The distinct bytes of global memory that each vector access asked for.
    pub global_bytes_used: u64,
    /// The whole cache lines that hold them, as if no access found any in a cache.
    pub global_bytes_moved: u64,
    /// What would be moved if each access's bytes were next to each other, and aligned.
    pub global_bytes_least: u64,
    /// The passes that LDS accesses take without bank conflicts.
    pub lds_passes: u64,
    /// The passes that bank conflicts add.
    pub lds_extra_passes: u64,
    /// The bytes that were moved to and from stacks, spills included.
    pub scratch_bytes: u64,
}

impl Counts {
    fn add(&mut self, other: &Self) {
        self.instructions += other.instructions;
        self.active_lanes += other.active_lanes;
        self.lanes += other.lanes;
        self.double_instructions += other.double_instructions;
        self.global_bytes_used += other.global_bytes_used;
        self.global_bytes_moved += other.global_bytes_moved;
        self.global_bytes_least += other.global_bytes_least;
        self.lds_passes += other.lds_passes;
        self.lds_extra_passes += other.lds_extra_passes;
        self.scratch_bytes += other.scratch_bytes;
    }
}

impl Profile {
    /// The sum of all lines.
    pub fn total(&self) -> Counts {
        let mut total = Counts::default();
        self.lines.iter().for_each(|line| total.add(&line.counts));
        total
    }

    /// Adds the profile of other launches of the kernel.
    pub fn add(&mut self, other: &Self) {
        self.launches += other.launches;
        self.add_lines(other.lines.iter().cloned());
    }

    pub(crate) fn add_lines(&mut self, lines: impl Iterator<Item = ProfileLine>) {
        let mut by_line = BTreeMap::<(String, u32), ProfileLine>::new();
        for line in std::mem::take(&mut self.lines).into_iter().chain(lines) {
            let key = match &line.location {
                Some(location) => (location.file.clone(), location.line),
                None => (line.function.clone(), 0),
            };
            by_line.entry(key).and_modify(|known| known.counts.add(&line.counts)).or_insert(line);
        }
        self.lines.extend(by_line.into_values());
        self.lines.sort_by_key(|line| std::cmp::Reverse(line.counts.instructions));
    }
}
