//! The registers that a kernel's descriptor declares. Others belong to other waves, or to none.

use hiprun_object::Descriptor;

use crate::error::{FaultKind, RegisterKind};
use crate::isa::{Family, Instruction, TextOperand};
use crate::registers::FIRST_AGPR;

/// Ten bits each for the numbers of VGPRs, AGPRs and SGPRs, so that it fits a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Declared(pub u32);

/// The scalar codes from here are other registers, which every wave has.
const SGPRS: u32 = 102;

impl Declared {
    /// The granules are those of LLVM's AMDGPUUsage, under `compute_pgm_rsrc1` and `rsrc3`.
    pub fn new(descriptor: &Descriptor, family: Family) -> Self {
        let granule = if descriptor.wave32 || family.has_agpr_transfers() { 8 } else { 4 };
        let has_shared = matches!(family.generation(), 10 | 11) && !descriptor.wave32;
        let shared = if has_shared { 8 * (descriptor.rsrc3 & 15) } else { 0 };
        let vgprs = granule * (descriptor.vgpr_blocks + 1) + shared;
        // From gfx90a the two kinds share what is declared, and the AGPRs start at an offset.
        let first_agpr =
            if family.has_agpr_transfers() { 4 * (descriptor.rsrc3 % 64 + 1) } else { 0 };
        let sgprs = match family.generation() {
            9 => (8 * (descriptor.sgpr_blocks + 1)).next_multiple_of(16),
            _ => SGPRS,
        };
        Self(vgprs | vgprs.saturating_sub(first_agpr) << 10 | sgprs << 20)
    }

    /// The fault of naming another register.
    pub(super) fn check(self, instruction: &Instruction) -> Option<FaultKind> {
        // These name 32 registers, and move only those that M0 chooses.
        if instruction.name.ends_with("_block") {
            return None;
        }
        let agprs = FIRST_AGPR as u32;
        instruction.reads.iter().chain(&instruction.writes).find_map(|&operand| {
            let (kind, first, end) = match operand {
                TextOperand::Vgpr { first, count } if first >= agprs => {
                    (RegisterKind::Accumulator, first - agprs, first - agprs + count)
                }
                TextOperand::Vgpr { first, count } => (RegisterKind::Vector, first, first + count),
                TextOperand::Sgpr { first, count } if first < SGPRS => {
                    (RegisterKind::Scalar, first, SGPRS.min(first + count))
                }
                _ => return None,
            };
            let declared = self.0 >> (10 * kind as u32) & 0x3ff;
            let number = first.max(declared);
            (end > declared).then_some(FaultKind::UndeclaredRegister { kind, number, declared })
        })
    }
}
