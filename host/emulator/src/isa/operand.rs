//! Operand fields. Each method also notes the operand among the instruction's reads or writes.

use super::TextOperand;
use super::table::code;
use super::{Decoder, INVALID, Unsupported};
use crate::alu::Type;
use crate::float::Format;
use crate::registers::{FIRST_AGPR, Operand, sgpr};

/// Flat addresses in the 4 GiB from here are in LDS, or in scratch memory.
pub(crate) const LDS_APERTURE: u64 = 1 << 48;
pub(crate) const SCRATCH_APERTURE: u64 = 2 << 48;

/// The code of `v0`.
pub(super) const FIRST_VGPR_CODE: u32 = 256;

/// The codes of the inline constants that are floats, the last being 1/(2 pi).
pub(super) const FLOAT_CODES: std::ops::RangeInclusive<u32> = 240..=248;

/// If `code` is an inline constant's, its low half twice.
pub(super) fn in_both_halves(operand: Operand, code: u32) -> Operand {
    match operand {
        Operand::Constant(value) if code != code::LITERAL => {
            Operand::Constant((value & 0xffff) * 0x1_0001)
        }
        _ => operand,
    }
}

/// The constant that one of [`FLOAT_CODES`] stands for.
pub(super) fn float_constant(code: u32, kind: Type) -> Operand {
    const F16: [u16; 5] = [0x3800, 0x3c00, 0x4000, 0x4400, 0x3118];
    const F32: [u32; 5] = [0x3f00_0000, 0x3f80_0000, 0x4000_0000, 0x4080_0000, 0x3e22_f983];
    const F64: [u64; 5] =
        [0x3fe << 52, 0x3ff << 52, 0x400 << 52, 0x401 << 52, 0x3fc4_5f30_6dc9_c882];
    let index = (code - FLOAT_CODES.start()) as usize;
    let (size, format) = match kind {
        Type::Float(Format::F16) | Type::Pair(Format::F16) => (F16[index / 2].into(), Format::F16),
        Type::Float(Format::BF16) | Type::Pair(Format::BF16) => {
            ((F32[index / 2] >> 16).into(), Format::BF16)
        }
        _ if kind.bits() == 64 => (F64[index / 2], Format::F64),
        _ => (F32[index / 2].into(), Format::F32),
    };
    Operand::Constant(size | (format.sign() * (index as u64 % 2)))
}

impl Decoder {
    /// The type of a bit per lane.
    pub(super) fn mask_type(&self) -> Type {
        if self.wave32 { Type::Int32 } else { Type::Unsigned64 }
    }

    pub(super) fn null_code(&self) -> u32 {
        self.family.by([125, 125, 124, 124])
    }

    /// The register that a code below 128 names, unless it is `null`.
    fn scalar_register(&self, code: u32) -> Option<u8> {
        match code {
            _ if code == self.null_code() => None,
            124 | 125 => Some(sgpr::M0),
            _ => Some(code as u8),
        }
    }

    fn shown(operand: Operand, words: usize) -> TextOperand {
        let count = words as u32;
        match operand {
            Operand::Sgpr(first @ ..sgpr::MODE) => TextOperand::Sgpr { first: first.into(), count },
            Operand::Vgpr(first @ 0..) => TextOperand::Vgpr { first: first as u32, count },
            Operand::Constant(value) if words < 2 => TextOperand::Const(value & 0xffff_ffff),
            Operand::Constant(value) => TextOperand::Const(value),
            _ => TextOperand::Other,
        }
    }

    pub(super) fn read(&mut self, operand: Operand, words: usize) -> Operand {
        self.reads.push(Self::shown(operand, words));
        operand
    }

    pub(super) fn write(&mut self, operand: Operand, words: usize) -> Operand {
        self.writes.push(Self::shown(operand, words));
        operand
    }

    pub(super) fn literal(&self, kind: Type) -> Result<Operand, Unsupported> {
        let literal = self.extension.ok_or(INVALID)?;
        Ok(Operand::Constant(match kind {
            Type::F64 => u64::from(literal) << 32,
            Type::Signed64 => i64::from(literal.cast_signed()).cast_unsigned(),
            _ => literal.into(),
        }))
    }

    /// A source field of 8 or 9 bits.
    pub(super) fn source(&mut self, code: u32, kind: Type) -> Result<Operand, Unsupported> {
        let kind = if kind == Type::Flag { self.mask_type() } else { kind };
        let operand = match code {
            ..128 => Operand::Sgpr(self.scalar_register(code).unwrap_or(sgpr::ZERO)),
            128..=192 => Operand::Constant((code - 128).into()),
            193..=208 => Operand::Constant((192 - i64::from(code)).cast_unsigned()),
            235..=238 => {
                let base = if code < 237 { LDS_APERTURE } else { SCRATCH_APERTURE };
                self.reads.push(TextOperand::Other);
                return Ok(Operand::Constant(
                    base | if code.is_multiple_of(2) { 0xffff_ffff } else { 0 },
                ));
            }
            _ if FLOAT_CODES.contains(&code) => float_constant(code, kind),
            251 | 252 => {
                let (mask, spare) = if code == 251 { (sgpr::VCC, 10) } else { (sgpr::EXEC, 12) };
                let result = Operand::Sgpr(sgpr::TEMPORARY + spare);
                let test = if self.wave32 { "is_zero_b32" } else { "is_zero_b64" };
                self.plain(test, result, &[Operand::Sgpr(mask)]);
                result
            }
            253 => Operand::Sgpr(sgpr::SCC),
            code::LITERAL => self.literal(kind)?,
            FIRST_VGPR_CODE.. => Operand::Vgpr((code - FIRST_VGPR_CODE) as i16),
            _ => return Err(INVALID),
        };
        if kind.words() > 2 && !matches!(operand, Operand::Vgpr(_)) {
            return Err("a scalar in place of more than two vector registers is not emulated");
        }
        Ok(self.read(operand, kind.words()))
    }

    /// A field of 7 bits that names registers to read.
    pub(super) fn scalar_source(&mut self, code: u32, words: usize) -> u8 {
        let register = self.scalar_register(code & 127).unwrap_or(sgpr::ZERO);
        self.read(Operand::Sgpr(register), words);
        register
    }

    pub(super) fn scalar_destination(&mut self, code: u32, words: usize) -> u8 {
        let register = self.scalar_register(code & 127).unwrap_or(sgpr::SINK);
        self.write(Operand::Sgpr(register), words);
        register
    }

    pub(super) fn vector_source(&mut self, number: u32, words: usize) -> i16 {
        self.read(Operand::Vgpr(number as i16), words);
        number as i16
    }

    pub(super) fn vector_destination(&mut self, number: u32, words: usize) -> i16 {
        self.write(Operand::Vgpr(number as i16), words);
        number as i16
    }

    /// The number of a memory instruction's data register, an AGPR if bit `accumulator` says so.
    pub(super) fn data_register(&self, low: u32, accumulator: u32) -> u32 {
        let agpr = self.family.has_agpr_transfers() && self.word.bit(accumulator);
        self.field(low + 7, low) + if agpr { FIRST_AGPR as u32 } else { 0 }
    }
}
