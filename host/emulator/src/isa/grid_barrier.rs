//! `ds_gws_barrier`, with which AMD's library synchronises a grid on gfx90a and older processors.
//!
//! It becomes atomics on a counter in memory and a branch to itself, so that the scheduler and the race checker see an
//! ordinary wait. The counter's low half counts arrivals, and its high half rounds. The last wave to arrive starts the
//! next round, and the others poll until the round has changed. Every wave must give the same count, as the library's do.

use super::lds::ACCUMULATOR;
use super::scalar::M0;
use super::transfer::{COMPUTED_ADDRESS, STAGED, constant, find_atomic};
use super::{Address, Decoder, Flow, Segment, Unsupported};
use crate::alu::lanes;
use crate::registers::{Operand, sgpr};

const LENGTH: u64 = 8;
const AMOUNT: Operand = Operand::Vgpr(STAGED);
const COUNTER: Operand = Operand::Vgpr(STAGED + 1);
const VALUE: Operand = Operand::Vgpr(STAGED + 2);
const TICKET: Operand = Operand::Sgpr(sgpr::GRID_TICKET);
const WAITS: Operand = Operand::Sgpr(sgpr::GRID_WAITS);
/// The number of waves that take part, less one.
const OTHERS: Operand = Operand::Sgpr(sgpr::TEMPORARY);

impl Decoder {
    pub(super) fn grid_barrier(&mut self) -> Result<(), Unsupported> {
        let add = find_atomic("add")?;
        let others = self.vector_source(self.data_register(32, ACCUMULATOR), 1);
        self.push(lanes::read_first_lane(), OTHERS, &[Operand::Vgpr(others)]);
        let address = Address::new(Segment::Global, sgpr::GRID_COUNTERS, Some(COMPUTED_ADDRESS), 0);
        self.with_lanes(constant(1), |decoder| {
            decoder.find_counter();
            decoder.plain("v_xor_b32", AMOUNT, &[WAITS, constant(1)]);
            decoder.atomic(address, add, STAGED, Some(STAGED + 1));
            decoder.take_ticket();
            decoder.amount_that_ends_the_round();
            decoder.atomic(address, add, STAGED, Some(STAGED + 1));
            decoder.wait_if_same_round();
        });
        let target = self.next.wrapping_sub(LENGTH);
        self.flow(Flow::Branch { test: sgpr::GRID_WAITS, if_zero: false, target });
        Ok(())
    }

    /// The barrier's number is the sum of the offset and the high half of M0.
    fn find_counter(&mut self) {
        let place = Operand::Vgpr(COMPUTED_ADDRESS);
        self.plain("v_lshrrev_b32", place, &[constant(16), M0]);
        self.plain("v_add_u32", place, &[place, constant(self.field(15, 0))]);
        self.plain("v_and_b32", place, &[place, constant(63)]);
        self.plain("v_lshlrev_b32", place, &[constant(2), place]);
    }

    /// A wave that already waits keeps its ticket.
    fn take_ticket(&mut self) {
        self.plain("v_mul_lo_u32", VALUE, &[WAITS, constant(u32::MAX)]);
        self.plain("v_bfi_b32", VALUE, &[VALUE, TICKET, COUNTER]);
        self.push(lanes::read_first_lane(), TICKET, &[VALUE]);
    }

    /// It is 0 unless this wave has just arrived as the last.
    fn amount_that_ends_the_round(&mut self) {
        self.plain("v_and_b32", VALUE, &[COUNTER, constant(0xffff)]);
        self.plain("v_xor_b32", VALUE, &[VALUE, OTHERS]);
        self.plain("v_or_b32", VALUE, &[VALUE, WAITS]);
        self.one_if_zero();
        self.plain("v_xor_b32", AMOUNT, &[OTHERS, constant(0xffff)]);
        self.plain("v_mul_lo_u32", AMOUNT, &[AMOUNT, VALUE]);
    }

    fn wait_if_same_round(&mut self) {
        self.plain("v_xor_b32", VALUE, &[COUNTER, TICKET]);
        self.plain("v_lshrrev_b32", VALUE, &[constant(16), VALUE]);
        self.one_if_zero();
        self.push(lanes::read_first_lane(), WAITS, &[VALUE]);
    }

    /// Unlike a comparison, this leaves the program's flags alone.
    fn one_if_zero(&mut self) {
        self.plain("v_min_u32", VALUE, &[VALUE, constant(1)]);
        self.plain("v_xor_b32", VALUE, &[VALUE, constant(1)]);
    }
}
