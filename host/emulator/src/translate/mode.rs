//! The wave's MODE register, on which the meaning of an instruction depends.

use hiprun_object::Descriptor;

use crate::float::Format;
use crate::isa::{Family, mode};
use crate::registers::{Registers, sgpr};

const DX10_CLAMP: u32 = 1 << 8;
const IEEE: u32 = 1 << 9;
const FP16_OVERFLOW: u32 = 1 << 23;
/// The bits of M0 that say which operands are indexed. They take the place of the exception bits.
const INDEXED: u32 = 0xf000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Mode(u32);

impl Mode {
    /// The register's value when a wave starts. gfx12 always clamps NaN to zero, and has no IEEE mode.
    pub fn initial(descriptor: &Descriptor, family: Family) -> u32 {
        let is_gfx12 = family.generation() == 12;
        let rounding = descriptor.round_32 | descriptor.round_16_64 << 2;
        let denormals = descriptor.denorm_32 | descriptor.denorm_16_64 << 2;
        let flags = [
            (descriptor.dx10_clamp || is_gfx12, DX10_CLAMP),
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
        Self(if bits & mode::GPR_INDEXING == 0 {
            bits
        } else {
            bits | registers.word(sgpr::M0) & INDEXED
        })
    }

    /// f32 has one field of two bits, and f16 and f64 share the next.
    fn field(self, first: u32, format: Format) -> u32 {
        self.0 >> (first + if format == Format::F32 { 0 } else { 2 }) & 3
    }

    pub fn rounds_to_nearest(self, format: Format) -> bool {
        self.field(0, format) == 0
    }

    pub fn flushes_inputs(self, format: Format) -> bool {
        format != Format::BF16 && self.field(4, format) & 1 == 0
    }

    pub fn flushes_results(self, format: Format) -> bool {
        format != Format::BF16 && self.field(4, format) & 2 == 0
    }

    pub fn clamps_nan_to_zero(self) -> bool {
        self.0 & DX10_CLAMP != 0
    }

    pub fn is_ieee(self) -> bool {
        self.0 & IEEE != 0
    }

    pub fn saturates_f16(self) -> bool {
        self.0 & FP16_OVERFLOW != 0
    }

    pub fn skips_vectors(self) -> bool {
        self.0 & mode::SKIP_VECTORS != 0
    }

    pub fn is_indexing(self) -> bool {
        self.0 & mode::GPR_INDEXING != 0
    }

    /// M0 is added to this source's number, or to the destination's for 3.
    pub fn indexes(self, operand: usize) -> bool {
        (self.0 & INDEXED) >> 12 >> operand & 1 != 0
    }
}
