//! Before gfx10, LLVM reaches a computed register with three instructions: one turns indexing on, one
//! moves, and one turns it off. A trace goes on through those, since the mode is known at each.

use super::Mode;
use super::mode::INDEXED;
use crate::isa::{Action, Instruction};
use crate::registers::Operand;

/// The mode of the move, if `first`, at `pc`, starts such three. `decode` gives the instruction at an address.
pub(super) fn mode_of_move(
    mode: Mode,
    first: &Instruction,
    pc: u64,
    mut decode: impl FnMut(u64) -> Option<Instruction>,
) -> Option<Mode> {
    if first.name != "s_set_gpr_idx_on" || mode.is_indexing() {
        return None;
    }
    let second = decode(pc + first.length)?;
    let third = decode(pc + first.length + second.length)?;
    if [second.name, third.name] != ["v_mov_b32", "s_set_gpr_idx_off"] {
        return None;
    }
    first.actions.as_ref().ok()?.iter().find_map(indexed_operands).map(|bits| mode.indexing(bits))
}

/// What an action puts into the bits of M0 that say which operands are indexed.
fn indexed_operands(action: &Action) -> Option<u32> {
    let Action::Plain { inputs, .. } = action else {
        return None;
    };
    match inputs[..] {
        [_, Operand::Constant(bits), Operand::Constant(mask)] if mask == INDEXED.into() => {
            Some(bits as u32)
        }
        _ => None,
    }
}
