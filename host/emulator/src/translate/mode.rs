//! The wave's MODE register, on which the meaning of an instruction depends.

use hiprun_object::Descriptor;

use super::Declared;
use crate::alu::Rounder;
use crate::float::Format;
use crate::isa::{Direction, Family, Flush, Segment, Transfer};
use crate::registers::{Registers, mode, sgpr};

const DX10_CLAMP: u32 = 1 << 8;
const IEEE: u32 = 1 << 9;
const FP16_OVERFLOW: u32 = 1 << 23;
/// The bits of M0 that say which operands are indexed. They take the place of the exception bits.
pub(super) const INDEXED: u32 = 0xf000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Mode {
    bits: u32,
    /// The same code may be within one kernel's registers and not another's.
    pub declared: Declared,
}

impl Mode {
    /// The register's value when a wave starts. gfx12 has neither DX10_CLAMP nor IEEE.
    pub fn initial(descriptor: &Descriptor, family: Family) -> u32 {
        let is_gfx12 = family.generation() == 12;
        let rounding = descriptor.round_32 | descriptor.round_16_64 << 2;
        let denormals = descriptor.denorm_32 | descriptor.denorm_16_64 << 2;
        let flags = [
            (descriptor.dx10_clamp && !is_gfx12, DX10_CLAMP),
            (descriptor.ieee_mode && !is_gfx12, IEEE),
            (descriptor.fp16_overflow, FP16_OVERFLOW),
        ];
        flags
            .iter()
            .filter(|(set, _)| *set)
            .fold(rounding | denormals << 4, |bits, (_, bit)| bits | bit)
    }

    #[inline(always)]
    pub fn of(registers: &Registers) -> Self {
        let bits = registers.word(sgpr::MODE)
            & (0x3ff | FP16_OVERFLOW | mode::GPR_INDEXING | mode::SKIP_VECTORS);
        let indexed = if bits & mode::GPR_INDEXING == 0 { 0 } else { INDEXED };
        Self {
            bits: bits | registers.word(sgpr::M0) & indexed,
            declared: Declared(registers.word(sgpr::DECLARED)),
        }
    }

    pub fn rounder(self) -> Rounder {
        Rounder { directions: self.bits as u8 & 15, saturates: self.bits & FP16_OVERFLOW != 0 }
    }

    /// f32 has one field of two bits, and f16 and f64 share the next. No mode flushes bf16.
    fn flushes(self, rule: Flush, format: Format, bit: u32) -> bool {
        let field = self.bits >> if format == Format::F32 { 4 } else { 6 };
        rule == Flush::Always || rule == Flush::ByMode && format != Format::BF16 && field & bit == 0
    }

    pub fn flushes_input(self, rule: Flush, format: Format) -> bool {
        self.flushes(rule, format, 1)
    }

    pub fn flushes_result(self, rule: Flush, format: Format) -> bool {
        self.flushes(rule, format, 2)
    }

    /// Atomic sums in LDS flush as the mode says.
    pub fn adapt(self, mut transfer: Transfer) -> Transfer {
        if let Direction::Atomic { atomic, .. } = &mut transfer.direction
            && let Some(format) = atomic.adds
            && transfer.address.segment == Segment::Lds
        {
            let inputs = self.flushes_input(Flush::ByMode, format);
            *atomic = atomic.flushing(inputs, self.flushes_result(Flush::ByMode, format));
        }
        transfer
    }

    pub fn clamps_nan_to_zero(self, family: Family) -> bool {
        self.bits & DX10_CLAMP != 0 || family.generation() == 12
    }

    /// Before gfx12, an output multiplier is ignored in IEEE mode, or if denormal results are kept.
    pub fn scales(self, family: Family, format: Format) -> bool {
        family.generation() == 12 || !self.is_ieee() && self.flushes_result(Flush::ByMode, format)
    }

    pub fn is_ieee(self) -> bool {
        self.bits & IEEE != 0
    }

    pub fn skips_vectors(self) -> bool {
        self.bits & mode::SKIP_VECTORS != 0
    }

    pub fn is_indexing(self) -> bool {
        self.bits & mode::GPR_INDEXING != 0
    }

    /// The same, with these of the four operands indexed.
    pub fn indexing(self, operands: u32) -> Self {
        Self { bits: self.bits | mode::GPR_INDEXING | operands << 12 & INDEXED, ..self }
    }

    /// M0 is added to this source's number, or to the destination's for 3.
    pub fn indexes(self, operand: usize) -> bool {
        (self.bits & INDEXED) >> 12 >> operand & 1 != 0
    }
}
