//! Guesses that a wave waits: its loop reads the same addresses again.
//!
//! The addresses of a wave's reads from global memory and LDS go into a hash, which is taken at each
//! jump back. A loop that polls gives the same hash each time. One that polls several flags in an
//! inner loop gives the same run of hashes, which is found by waiting for one of them to come again.
//!
//! Only the first active lane's address counts, and no value. So a loop that computes from one
//! address looks like a wait too, and a loop over more than `LONGEST_LAP` flags does not.

use crate::memory::Sharing;

const LONGEST_LAP: u32 = 1 << 12;

/// What waves have done to global memory.
#[derive(Clone, Copy, Default)]
pub(super) struct Traffic {
    /// Who else may write what was read.
    pub read: Sharing,
    pub has_changed: bool,
    /// There was an atomic, on memory that is not watched.
    pub has_used_atomics: bool,
}

impl Traffic {
    pub fn add(&mut self, other: Self) {
        self.read.add(other.read);
        self.has_changed |= other.has_changed;
        self.has_used_atomics |= other.has_used_atomics;
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct PollFinder {
    /// The reads since the last jump back, or zero if there were none.
    pub reads: u64,
    last_reads: u64,
    /// A lap runs from these reads to their next coming.
    anchor: u64,
    lap: u64,
    last_lap: u64,
    lap_length: u32,
    /// The anchor is given up after a lap of this length.
    longest: u32,
}

#[inline(always)]
fn mix(hash: u64, value: u64) -> u64 {
    (hash.rotate_left(23) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl PollFinder {
    #[inline(always)]
    pub fn note_read(&mut self, address: u64) {
        self.reads = mix(self.reads, !address);
    }

    /// As [`repeats`](Self::repeats) where that is false, and then true. Otherwise it changes nothing.
    pub fn passes(&mut self) -> bool {
        let mut after = *self;
        let repeats = after.repeats();
        if !repeats {
            *self = after;
        }
        !repeats
    }

    /// The wave has jumped back. Tells whether it has done the same reads twice.
    #[inline(always)]
    pub fn repeats(&mut self) -> bool {
        let reads = std::mem::take(&mut self.reads);
        if reads == 0 {
            return false;
        }
        if std::mem::replace(&mut self.last_reads, reads) == reads {
            return true;
        }
        self.lap = mix(self.lap, reads);
        self.lap_length += 1;
        if reads != self.anchor && self.lap_length <= self.longest {
            return false;
        }
        let lap = std::mem::take(&mut self.lap);
        self.lap_length = 0;
        if std::mem::replace(&mut self.anchor, reads) != reads {
            self.longest = (2 * self.longest + 1).min(LONGEST_LAP);
        }
        std::mem::replace(&mut self.last_lap, lap) == lap
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many jumps back it takes to see a wait, if each follows a read of the next address.
    fn found_after(addresses: impl Iterator<Item = u64>) -> Option<usize> {
        let mut finder = PollFinder::default();
        addresses.take(100_000).position(|address| {
            finder.note_read(address);
            finder.repeats()
        })
    }

    #[test]
    fn one_flag_is_found_at_its_second_read_whatever_came_before() {
        assert_eq!(found_after(std::iter::repeat(0)), Some(1));
        assert_eq!(found_after((1..=5000).chain(std::iter::repeat(0))), Some(5001));
    }

    #[test]
    fn many_flags_are_found_within_a_few_laps() {
        for flags in [2, 3, 100, 4000] {
            let jumps = found_after((0..flags).cycle()).unwrap();
            assert!(jumps < 6 * flags as usize, "{flags} flags took {jumps} jumps");
        }
    }

    #[test]
    fn a_table_that_is_read_between_new_data_is_no_wait() {
        assert_eq!(found_after((1000..).flat_map(|data| (0..16).chain([data]))), None);
    }
}
