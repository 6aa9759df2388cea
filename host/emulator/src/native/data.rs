//! The memory that one trace's code keeps for itself: constants, and values that have no register.

use rustc_hash::FxHashMap;

use super::mend::Job;
use crate::simd::Line;

/// Lines for the operands of a detour and then for collectors, or for the work of a routine.
const SLOTS: usize = 9;
const LINE_BYTES: i32 = size_of::<Line>() as i32;

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Aligned(Line);

/// Places are offsets from the address that [`Storage::base`] gives.
#[derive(Default)]
pub(super) struct Data {
    constants: Vec<Aligned>,
    places: FxHashMap<Line, i32>,
    spills: usize,
    #[allow(clippy::vec_box, reason = "the code has their addresses")]
    jobs: Vec<Box<Job>>,
}

pub(super) struct Storage {
    lines: Vec<Aligned>,
    below: usize,
    #[allow(clippy::vec_box, reason = "the code has their addresses")]
    _jobs: Vec<Box<Job>>,
}

impl Data {
    /// Where the slots start.
    pub const SLOTS: i32 = -(SLOTS as i32) * LINE_BYTES;

    pub fn constant(&mut self, line: Line) -> i32 {
        *self.places.entry(line).or_insert_with(|| {
            self.constants.push(Aligned(line));
            (self.constants.len() as i32 - 1) * LINE_BYTES
        })
    }

    pub fn spill(&mut self, number: usize) -> i32 {
        self.spills = self.spills.max(number + 1);
        Self::SLOTS - (number as i32 + 1) * LINE_BYTES
    }

    /// The address of a job, which lasts as long as the storage.
    pub fn job(&mut self, name: &'static str, word: u8) -> u64 {
        let known = self.jobs.iter().position(|job| job.is_for(name, word));
        let index = known.unwrap_or_else(|| {
            self.jobs.push(Box::new(Job::new(name, word)));
            self.jobs.len() - 1
        });
        std::ptr::from_ref(&*self.jobs[index]).expose_provenance() as u64
    }

    pub fn finish(self) -> Storage {
        let below = SLOTS + self.spills;
        let mut lines = vec![Aligned::default(); below];
        lines.extend(self.constants);
        Storage { lines, below, _jobs: self.jobs }
    }
}

impl Storage {
    pub fn base(&mut self) -> *mut Line {
        self.lines.as_mut_ptr().wrapping_add(self.below).cast()
    }
}
