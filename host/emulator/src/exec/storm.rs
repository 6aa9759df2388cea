//! Many lanes that compare-and-swap one word: one wins in each round, and the rest try again.
//!
//! If two host threads do that at once, the word crosses between their cores in every round, and half of
//! the rounds have no winner. So a thread that sees another's change spins for a bounded time, until that
//! stops. If that happens for most of its waves it naps, since one thread alone is then quicker.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

use super::access::Request;
use crate::registers::{LANES, Registers, Row};

/// Enough for some rounds of another thread.
const SPINS: u32 = 32;
const MOST_LOOKS: u32 = 32;
/// A meeting adds as much as the rounds of two waves take off.
const PER_MEETING: u32 = 256;
const MOST_FRICTION: u32 = 4 * PER_MEETING;
const NAP: Duration = Duration::from_millis(2);

/// The word that a thread's lanes last fought over, as they left it.
#[derive(Default)]
pub(super) struct Storm {
    address: u64,
    value: u32,
    friction: u32,
}

impl Storm {
    /// Runs one round, as one exchange on the host, and tells whether the word changed.
    #[inline(always)]
    pub fn round(
        &mut self,
        address: u64,
        word: &AtomicU32,
        registers: &mut Registers,
        request: Request,
        [new, expected]: [i16; 2],
        into: Option<i16>,
    ) -> bool {
        if address == self.address && word.load(Relaxed) != self.value {
            self.give_way(word);
        }
        self.friction = self.friction.saturating_sub(1);
        self.address = address;
        let mut before = Row::default();
        let mut old = word.load(SeqCst);
        loop {
            self.value = old;
            let mut rest = request.mask;
            while rest != 0 {
                request.simd.merge(&mut before, &Row([self.value; LANES]), rest);
                let winners = rest
                    & request.simd.in_line(registers.row(expected, request.half), self.value, 0);
                if winners == 0 {
                    break;
                }
                let winner = winners.trailing_zeros();
                self.value = registers.row(new, request.half).0[winner as usize];
                rest &= !1 << winner;
            }
            let exchanged = if self.value == old {
                Ok(old)
            } else {
                word.compare_exchange(old, self.value, SeqCst, SeqCst)
            };
            let Err(found) = exchanged else {
                break;
            };
            old = found;
        }
        if let Some(into) = into {
            request.merge(registers.row_mut(into, request.half), &before);
        }
        self.value != old
    }

    #[cold]
    fn give_way(&mut self, word: &AtomicU32) {
        let changes = || {
            let seen = word.load(Relaxed);
            (0..SPINS).for_each(|_| std::hint::spin_loop());
            word.load(Relaxed) != seen
        };
        // The change may be long past, or this thread's own by another instruction.
        if !changes() {
            return;
        }
        self.friction += PER_MEETING;
        if self.friction > MOST_FRICTION {
            self.friction = MOST_FRICTION - PER_MEETING;
            std::thread::sleep(NAP);
        }
        for _ in 0..MOST_LOOKS {
            if !changes() {
                return;
            }
        }
    }
}
