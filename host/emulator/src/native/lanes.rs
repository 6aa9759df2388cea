//! Code for the steps that move one lane's word to or from a scalar register.

use super::frame::{ROWS, scalar};
use super::scalar::load;
use crate::alu::lanes::READS_FIRST;
use crate::registers::{Step, sgpr};
use crate::x86::Place::{Indexed, Register};
use crate::x86::gpr::{RAX, RCX};
use crate::x86::{Arithmetic, Assembler, Shift};

/// Whether the step is one of those. While registers are indexed, it means something else.
pub(super) fn moves_one(step: &Step) -> bool {
    match step.meaning.name {
        "read_lane" => step.vgpr(0).is_some(),
        name => name == "write_lane",
    }
}

pub(super) fn emit(code: &mut Assembler, step: &Step, lanes: u8) {
    if step.detail == READS_FIRST {
        // With no active lane the count is that of all lanes, which becomes lane 0.
        code.trailing_zeros(lanes == 64, RCX, scalar(sgpr::EXEC));
    } else {
        load(code, RCX, step, 1);
    }
    code.with_constant(Arithmetic::And, false, Register(RCX), i32::from(lanes) - 1);
    code.shift(Shift::Left, false, RCX, Some(2));
    let lane_of = |vgpr: i16| Indexed(ROWS, RCX, 4 * i32::from(vgpr) * i32::from(lanes));
    if step.meaning.name == "read_lane" {
        code.load(false, RAX, lane_of(step.vgprs[0]));
        code.store(false, scalar(step.output as u8), RAX);
    } else {
        load(code, RAX, step, 0);
        code.store(false, lane_of(step.output), RAX);
    }
}
