//! Code for a move between vector registers whose numbers are computed.

use super::frame::{ROWS, field};
use super::routines::{Access, ORIGIN, Space, VALUES, Verb, routine};
use super::scalar::load;
use crate::registers::{FIRST_AGPR, FIRST_VGPR, Step};
use crate::x86::Place::{Indexed, Memory, Register};
use crate::x86::gpr::{R11, RCX, RDX};
use crate::x86::{Arithmetic, Assembler, Condition, Label, Shift};

/// The routine that copies a row, if the step is such a move.
pub(super) fn routine_for(step: &Step, is_avx512: bool, lanes: u8) -> Option<u64> {
    step.vgpr(0).filter(|_| step.meaning.name == "move_relative")?;
    routine(Access { verb: Verb::Load, space: Space::Register, bytes: 4, lanes, is_avx512 })
}

/// Goes to `slow` if a number wraps round, or is past the rows that the wave has.
pub(super) fn emit(code: &mut Assembler, step: &Step, routine: u64, lanes: u8, slow: Label) {
    let row_bytes = 4 * i32::from(lanes);
    for (pointer, vgpr, input) in [(ORIGIN, step.vgprs[0], 1), (VALUES, step.output, 2)] {
        // The emulator's own registers are never displaced.
        if vgpr < 0 {
            code.load_address(pointer, Memory(ROWS, row_bytes * i32::from(vgpr)));
            continue;
        }
        load(code, RCX, step, input);
        code.with_constant(Arithmetic::And, false, Register(RCX), 0xff);
        code.with_constant(Arithmetic::Add, false, Register(RCX), vgpr.into());
        code.with_constant(
            Arithmetic::Compare,
            false,
            Register(RCX),
            (vgpr | (FIRST_AGPR - 1)).into(),
        );
        code.jump_if(Condition::Above, slow);
        code.shift(Shift::Left, false, RCX, Some(row_bytes.ilog2() as u8));
        code.load_address(RDX, Memory(RCX, -row_bytes * i32::from(FIRST_VGPR)));
        code.arithmetic(Arithmetic::Compare, true, RDX, field!(row_bytes));
        code.jump_if(Condition::NotBelow, slow);
        code.load_address(pointer, Indexed(ROWS, RCX, 0));
    }
    code.load_constant(R11, routine);
    code.call_through(Register(R11));
}
