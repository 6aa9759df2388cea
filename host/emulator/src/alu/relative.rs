//! Moves between registers whose numbers are computed. The second and third inputs are added to
//! the numbers of the source and the destination.

use super::{Operation, Type};
use crate::registers::{FIRST_AGPR, Registers, Step, mode, sgpr};
use crate::simd::versions;

/// Numbers wrap around within the VGPRs or the AGPRs.
#[inline(always)]
fn displaced(registers: &mut Registers, vgpr: i16, by: u64) -> i16 {
    let within = FIRST_AGPR - 1;
    let found =
        if vgpr < 0 { vgpr } else { vgpr & !within | (vgpr + i16::from(by as u8)) & within };
    registers.reach(found + 1);
    found
}

/// The register that a vector instruction means by `vgpr`, which is its source of that number, or
/// its destination for 3. While registers are indexed, M0 says which of these it is added to.
#[inline(always)]
pub(super) fn indexed(registers: &mut Registers, vgpr: i16, operand: u32) -> i16 {
    let m0 = registers.word(sgpr::M0);
    if registers.word(sgpr::MODE) & mode::GPR_INDEXING != 0 && m0 >> 12 >> operand & 1 != 0 {
        displaced(registers, vgpr, m0.into())
    } else {
        vgpr
    }
}

pub(crate) fn move_vector() -> Operation {
    let step_fns = versions!(|simd, registers: &mut Registers, step: &Step| {
        let [from, to] = [1, 2].map(|input| step.scalar(registers, input, false));
        let source = step.vgpr(0).map(|vgpr| displaced(registers, vgpr, from));
        let output = displaced(registers, step.output, to);
        for half in 0..registers.halves {
            let values = match source {
                Some(vgpr) => *registers.row(vgpr, half),
                None => step.row(registers, 0, 0, half),
            };
            let exec = registers.exec_half(half);
            simd.merge(registers.row_mut(output, half), &values, exec);
        }
    });
    Operation::for_levels(step_fns, Type::Int32, &[Type::Int32; 3], 0).called("move_relative")
}

/// Beyond the last SGPR, a read gives the first one and a write does nothing.
pub(crate) fn move_scalar(kind: Type) -> Operation {
    let step_fn = |registers: &mut Registers, step: &Step| {
        let [from, to] = [1, 2].map(|input| step.scalar(registers, input, false) as u32);
        let displaced = |first: u8, by: u32| match by.wrapping_add(first.into()) {
            number if by == 0 || number < sgpr::VCC.into() => Some(number as u8),
            _ => None,
        };
        let value = registers.pair(displaced(step.sgprs[0], from).unwrap_or(0)) | step.constants[0];
        match (displaced(step.output as u8, to), step.detail) {
            (Some(output), 1) => registers.set_word(output, value as u32),
            (Some(output), _) => registers.set_pair(output, value),
            (None, _) => {}
        }
    };
    Operation::custom(step_fn, kind, &[kind, Type::Int32, Type::Int32], kind.words() as u64)
        .called("move_relative")
}
