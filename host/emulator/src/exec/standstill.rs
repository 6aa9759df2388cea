//! Decides that every worker of a GPU is stuck at once, over all of its launches.
//!
//! That each has said so is not enough: one may have written what another polls, just before it got
//! stuck itself. So when the last one says so, all of them check again. If each then goes round its
//! cycle, nobody has written since, and nobody will.

use std::sync::Mutex;

use crate::memory::lock;

#[derive(Debug, Default)]
pub(super) struct Standstill(Mutex<Tally>);

#[derive(Debug, Default)]
struct Tally {
    workers: usize,
    stuck: usize,
    /// The workers that have checked again in this ballot.
    sure: usize,
    /// A new one starts whenever a worker comes, goes or gets further.
    ballot: u64,
}

impl Tally {
    fn start_again(&mut self) {
        self.ballot += 1;
        self.sure = 0;
    }
}

/// One worker's part.
pub(super) struct Voter<'a> {
    tally: &'a Mutex<Tally>,
    is_stuck: bool,
    checking: Option<u64>,
    is_sure: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Vote {
    Undecided,
    /// Only what the worker sees from now on counts as its second check.
    CheckAgain,
    AllStuck,
}

impl Standstill {
    pub fn join(&self) -> Voter<'_> {
        let mut tally = lock(&self.0);
        tally.workers += 1;
        tally.start_again();
        Voter { tally: &self.0, is_stuck: false, checking: None, is_sure: false }
    }
}

impl Voter<'_> {
    #[inline]
    pub fn is_not_stuck(&mut self) {
        if std::mem::take(&mut self.is_stuck) {
            let mut tally = lock(self.tally);
            tally.stuck -= 1;
            tally.start_again();
        }
    }

    /// `has_checked` says that a whole cycle has gone by since the last [`Vote::CheckAgain`].
    pub fn is_stuck(&mut self, has_checked: bool) -> Vote {
        let mut tally = lock(self.tally);
        if !std::mem::replace(&mut self.is_stuck, true) {
            tally.stuck += 1;
        }
        if tally.stuck < tally.workers {
            return Vote::Undecided;
        }
        if self.checking.replace(tally.ballot) != Some(tally.ballot) {
            self.is_sure = false;
            return Vote::CheckAgain;
        }
        if has_checked && !std::mem::replace(&mut self.is_sure, true) {
            tally.sure += 1;
        }
        if tally.sure == tally.workers { Vote::AllStuck } else { Vote::Undecided }
    }
}

impl Drop for Voter<'_> {
    fn drop(&mut self) {
        self.is_not_stuck();
        let mut tally = lock(self.tally);
        tally.workers -= 1;
        tally.start_again();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_worker_that_gets_further_voids_the_checks_of_the_others() {
        let standstill = Standstill::default();
        let mut first = standstill.join();
        let mut second = standstill.join();
        assert_eq!(first.is_stuck(true), Vote::Undecided);
        assert_eq!(second.is_stuck(true), Vote::CheckAgain);
        assert_eq!(second.is_stuck(true), Vote::Undecided);
        first.is_not_stuck();
        assert_eq!(first.is_stuck(true), Vote::CheckAgain);
        assert_eq!(first.is_stuck(true), Vote::Undecided);
        assert_eq!(second.is_stuck(true), Vote::CheckAgain);
        assert_eq!(second.is_stuck(false), Vote::Undecided);
        assert_eq!(second.is_stuck(true), Vote::AllStuck);
    }
}
