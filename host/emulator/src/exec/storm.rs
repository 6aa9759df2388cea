//! Many lanes that compare-and-swap one word: one wins in each round, and the rest try again.
//!
//! If two host threads do that at once, the word crosses between their cores in every round, and half of
//! the rounds have no winner. So a thread that sees another's change spins for a bounded time, until that
//! stops. If that happens for most of its waves, one thread alone is quicker, and the others rest.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::access::{Bus, ZEROS, is_in_aperture};
use super::wave::Wave;
use crate::isa::{Address, Direction, Segment, Transfer};
use crate::memory::{Rights, Sharing};
use crate::registers::{LANES, Registers, Row};
use crate::simd::{Simd, versions};

/// Enough for some rounds of another thread.
const SPINS: u32 = 32;
const MOST_LOOKS: u32 = 32;
/// A meeting adds as much as the rounds of two waves take off.
const PER_MEETING: u32 = 256;
const MOST_FRICTION: u32 = 4 * PER_MEETING;

/// The word that a thread's lanes last fought over, as they left it.
#[derive(Default)]
pub(super) struct Storm {
    address: u64,
    value: u32,
    friction: u32,
    /// The instruction whose winners the observer is still to hear of.
    unreported: Option<u64>,
}

impl Bus<'_> {
    /// Serves a compare-and-swap if all its lanes have one word of global memory, and tells whether it did.
    #[inline(always)]
    pub(super) fn contest(&mut self, wave: &mut Wave, transfer: &Transfer, pc: u64) -> bool {
        type ContestFn = unsafe fn(&mut Bus, &mut Wave, &Transfer) -> bool;
        const VERSIONS: [ContestFn; 3] =
            versions!(|simd, bus: &mut Bus, wave: &mut Wave, transfer: &Transfer| -> bool {
                bus.contest_with(simd, wave, transfer).is_some()
            });
        let may_be_one = matches!(transfer.direction, Direction::Atomic { atomic, .. } if atomic.compares)
            && transfer.bytes == 4
            && matches!(transfer.address.segment, Segment::Global | Segment::Flat);
        if !may_be_one {
            return false;
        }
        if self.storm.unreported != Some(pc) {
            self.report_winners(wave);
        }
        // SAFETY: the level is one that this processor has.
        let is_served = unsafe { self.level.pick(&VERSIONS)(self, wave, transfer) };
        self.storm.unreported = (!self.written.is_empty()).then_some(pc);
        is_served
    }

    /// The rounds of one instruction are reported together, before the wave's next other access or the trace's end.
    #[inline(always)]
    pub(super) fn report_winners(&mut self, wave: &Wave) {
        if let Some(pc) = self.storm.unreported {
            self.storm.unreported = None;
            self.report(wave, 4, pc);
        }
    }

    #[inline(always)]
    fn contest_with(&mut self, simd: Simd, wave: &mut Wave, transfer: &Transfer) -> Option<()> {
        let Direction::Atomic { operands, into, .. } = transfer.direction else {
            return None;
        };
        let address = common_address(simd, &wave.registers, &transfer.address)?;
        let region = self.view.region(address).filter(|region| {
            region.holds(address, 4) && address.is_multiple_of(4) && region.rights == Rights::Write
        })?;
        let bytes = region.bytes();
        let word = bytes.word((address - region.start) as usize);
        let winner = self.storm.round(simd, address, word, &mut wave.registers, operands, into);
        // A round with a winner is no wait.
        if into.is_some() && winner.is_none() {
            wave.polls.note_read(address);
        }
        self.traffic.read.add(region.sharing);
        self.traffic.has_changed |= winner.is_some();
        self.traffic.has_used_atomics |= !region.sharing.has(Sharing::WATCHED);
        if let Some(lane) = winner
            && self.watched.iter().any(|range| range.contains(&address))
        {
            self.written.push((wave.first_thread + lane, address));
        }
        Some(())
    }
}

/// The address that every active lane has, if there is one, and it is not in LDS or a stack.
#[inline(always)]
fn common_address(simd: Simd, registers: &Registers, address: &Address) -> Option<u64> {
    let first = registers.exec().trailing_zeros() as usize;
    if first >= registers.lane_count() {
        return None;
    }
    let mut own = 0;
    for word in 0..1 + i16::from(address.wide) {
        let row = |half| address.vgpr.map_or(ZEROS, |vgpr| registers.row(vgpr + word, half));
        let value = row(first / LANES).0[first % LANES];
        for half in 0..registers.halves {
            if registers.exec_half(half) & !simd.in_line(row(half), value, 0) != 0 {
                return None;
            }
        }
        own |= u64::from(value) << (32 * word);
    }
    let sum =
        registers.pair(address.base).wrapping_add(own).wrapping_add_signed(address.offset.into());
    (!is_in_aperture(sum)).then_some(sum)
}

impl Storm {
    /// Whether the thread has been in another's way since this was last true.
    pub fn needs_rest(&mut self) -> bool {
        let is_in_the_way = self.friction > MOST_FRICTION;
        if is_in_the_way {
            self.friction = 0;
        }
        is_in_the_way
    }

    /// Runs one round, as one exchange on the host. If the word changed, it gives the first lane that won.
    #[inline(always)]
    fn round(
        &mut self,
        simd: Simd,
        address: u64,
        word: &AtomicU32,
        registers: &mut Registers,
        [new, expected]: [i16; 2],
        into: Option<i16>,
    ) -> Option<u32> {
        if address == self.address && word.load(Relaxed) != self.value {
            self.give_way(word);
        }
        self.friction = self.friction.saturating_sub(1);
        self.address = address;
        let mut before = [Row::default(); 2];
        let mut old = word.load(SeqCst);
        let winner = loop {
            self.value = old;
            let mut first_winner = None;
            for (half, before) in before[..registers.halves].iter_mut().enumerate() {
                let mut rest = registers.exec_half(half);
                while rest != 0 {
                    simd.merge(before, &Row([self.value; LANES]), rest);
                    let winners = rest & simd.in_line(registers.row(expected, half), self.value, 0);
                    if winners == 0 {
                        break;
                    }
                    let winner = winners.trailing_zeros();
                    self.value = registers.row(new, half).0[winner as usize];
                    first_winner.get_or_insert((half * LANES) as u32 + winner);
                    rest &= !1 << winner;
                }
            }
            if self.value == old {
                break None;
            }
            match word.compare_exchange(old, self.value, SeqCst, SeqCst) {
                Ok(_) => break first_winner,
                Err(found) => old = found,
            }
        };
        if let Some(into) = into {
            for (half, before) in before[..registers.halves].iter().enumerate() {
                let exec = registers.exec_half(half);
                simd.merge(registers.row_mut(into, half), before, exec);
            }
        }
        winner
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
        self.friction = self.friction.saturating_add(PER_MEETING);
        for _ in 0..MOST_LOOKS {
            if !changes() {
                return;
            }
        }
    }
}
