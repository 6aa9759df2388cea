//! Keeps host threads from fighting over one word.
//!
//! When many lanes compare-and-swap one word, one wins in each round, and the rest try again. If two
//! threads do that at once, the word crosses between their cores in every round, and half of the rounds
//! have no winner. So a thread that sees another's change spins for a bounded time, until that stops.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Enough for some rounds of another thread.
const SPINS: u32 = 32;
const MOST_LOOKS: u32 = 32;

/// The word that a thread's lanes last fought over, as they left it.
#[derive(Clone, Copy, Default)]
pub(super) struct Storm {
    pub address: u64,
    pub value: u32,
}

impl Storm {
    pub fn wait_for_others(self, address: u64, word: &AtomicU32) {
        let mut seen = self.value;
        for _ in (0..MOST_LOOKS).take_while(|_| address == self.address) {
            let value = word.load(Relaxed);
            if std::mem::replace(&mut seen, value) == value {
                return;
            }
            (0..SPINS).for_each(|_| std::hint::spin_loop());
        }
    }
}
