//! Proves that a block will never get further by itself: its whole state repeats.
//!
//! This is Brent's search for a cycle. A copy of the state is kept, and replaced after twice as many
//! rounds each time. The block must change no global memory meanwhile, so only another's write to
//! what it reads can break the cycle.

use crate::memory::Sharing;

/// Rounds before the first copy. Most waits are over by then.
const FIRST_SPAN: u64 = 2;

#[derive(Default)]
pub(super) struct Stall {
    copy: Vec<u8>,
    /// Rounds since the state was last that of the copy.
    rounds: u64,
    /// How many more than `FIRST_SPAN` there may be.
    span: u64,
    /// How often the state has come back.
    pub laps: u64,
    pub is_stuck: bool,
    /// Who else may write the global memory that was read since the copy was made.
    pub read: Sharing,
    /// A wave has polled since then.
    pub has_polled: bool,
}

impl Stall {
    /// The block has got further.
    #[inline]
    pub fn reset(&mut self) {
        self.copy.clear();
        *self = Self { copy: std::mem::take(&mut self.copy), ..Self::default() };
    }

    /// It has been given a state since the last reset.
    pub fn has_begun(&self) -> bool {
        self.rounds > 0 || !self.copy.is_empty()
    }

    /// Takes the block's state after a round, in pieces.
    pub fn compare<'a>(&mut self, state: impl Iterator<Item = &'a [u8]> + Clone) {
        self.rounds += 1;
        let rest = state.clone().try_fold(&self.copy[..], |rest, piece| rest.strip_prefix(piece));
        if rest.is_some_and(<[u8]>::is_empty) {
            self.is_stuck = true;
            self.laps += 1;
            self.span = std::mem::take(&mut self.rounds);
        } else if self.rounds >= FIRST_SPAN + self.span {
            let span = 2 * self.rounds;
            self.reset();
            self.span = span;
            state.for_each(|piece| self.copy.extend_from_slice(piece));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdicts(states: impl Iterator<Item = u32>) -> Vec<bool> {
        let mut stall = Stall::default();
        let verdict = |state: u32| {
            stall.compare([&state.to_le_bytes()[..]].into_iter());
            stall.is_stuck
        };
        states.map(verdict).collect()
    }

    #[test]
    fn a_cycle_of_any_length_is_found_and_stays_found() {
        for period in [1, 2, 7, 100] {
            let verdicts = verdicts((1000..1050).chain((0..period).cycle().take(1000)));
            assert!(!verdicts[..50 + period as usize].contains(&true), "{period}");
            assert!(!verdicts[500..].contains(&false), "{period}");
        }
    }

    #[test]
    fn a_block_that_goes_on_is_soon_no_longer_stuck() {
        let verdicts = verdicts([0; 100].into_iter().chain(1..100));
        assert!(verdicts[99] && !verdicts[104..].contains(&true));
    }
}
