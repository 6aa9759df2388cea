//! The operands and modifiers of matrix instructions, and the transposing loads.

use super::operand::FIRST_VGPR_CODE;
use super::table::{self, Encoding, Word};
use super::transfer::{STAGED, constant};
use super::{Address, Decoder, Direction, Family, INVALID, Unsupported};
use crate::alu::Type;
use crate::alu::matrix::{
    Architecture, Element, Kind, Layout, Product, SCALES, Shape, Transposition,
};
use crate::float::Format;
use crate::registers::{FIRST_AGPR, Operand, sgpr};

const SCALE_PREFIX: &str = "v_mfma_ld_scale_b32";
const NO_SUCH_LOAD: Unsupported = "this transposing load is not emulated";

/// MFMA's bits that make registers AGPRs.
const C_AND_D_ARE_AGPRS: u32 = 15;
const INPUT_IS_AGPR: [u32; 2] = [59, 60];

/// If `name` is the scale prefix and `word` goes on with a product to scale, the name of the two
/// together, which are one instruction of 16 bytes.
pub(super) fn scaled_name(family: Family, name: &str, word: Word) -> Option<&'static str> {
    if name != SCALE_PREFIX {
        return None;
    }
    let (encoding, opcode, _) = table::classify(family, Word(word.0 >> 64))?;
    match table::name(family, encoding, opcode).filter(|_| encoding == Encoding::Vop3p)? {
        "v_mfma_f32_16x16x128_f8f6f4" => Some("v_mfma_scale_f32_16x16x128_f8f6f4"),
        "v_mfma_f32_32x32x64_f8f6f4" => Some("v_mfma_scale_f32_32x32x64_f8f6f4"),
        _ => None,
    }
}

pub(super) fn is_matrix(name: &str) -> bool {
    ["v_mfma_", "v_smfmac_", "v_wmma_", "v_swmmac_"].iter().any(|kind| name.starts_with(kind))
}

impl Decoder {
    pub(super) fn matrix(&mut self) -> Result<(), Unsupported> {
        if self.name == SCALE_PREFIX {
            // Scales last for one instruction, and the next is not one that takes them.
            for low in [32, 41] {
                self.source(self.field(low + 8, low), Type::Int32)?;
            }
            return Ok(());
        }
        let shape = Shape::named(self.name).ok_or("this matrix instruction is not emulated")?;
        let architecture = match self.family.generation() {
            9 => Architecture::Cdna,
            11 => Architecture::Gfx11,
            _ => Architecture::Gfx12,
        };
        let mut product = Product::new(Layout { architecture, wave32: self.wave32, shape });
        product.is_scaled = self.name.starts_with("v_mfma_scale_");
        let word = if product.is_scaled { Word(self.word.0 >> 64) } else { self.word };
        if architecture == Architecture::Cdna {
            mfma_modifiers(self.family, word, &mut product)?;
        } else {
            wmma_modifiers(word, &mut product)?;
        }
        self.product(word, product)
    }

    fn product(&mut self, word: Word, product: Product) -> Result<(), Unsupported> {
        let layout = product.layout;
        let is_cdna = layout.architecture == Architecture::Cdna;
        let bank = |is_agpr: bool| if is_cdna && is_agpr { FIRST_AGPR as u32 } else { 0 };
        let result_bank = bank(self.family == Family::Gfx908 || word.bit(C_AND_D_ARE_AGPRS));
        let result_words = layout.result_registers();
        let d = self.vector_destination(word.field(7, 0) + result_bank, result_words);
        let [a, b, c] = [32, 41, 50].map(|low| word.field(low + 8, low));

        let mut inputs = Vec::new();
        for (input, code) in [a, b].into_iter().enumerate() {
            let bank = bank(word.bit(INPUT_IS_AGPR[input]));
            inputs.push(self.matrix_registers(code, bank, layout.input_registers(input))?);
        }
        inputs.push(match c {
            _ if layout.shape.kind == Kind::Sparse => {
                let indices = self.matrix_registers(c, 0, 1)?;
                self.read(Operand::Vgpr(d), result_words);
                indices
            }
            128..=208 | 240..=248 => {
                self.source(c, layout.shape.result.format().map_or(Type::Int32, Type::Float))?
            }
            _ => self.matrix_registers(c, result_bank, result_words)?,
        });
        if product.is_scaled {
            self.scales(word)?;
        }
        self.push(product.operation(), Operand::Vgpr(d), &inputs);
        Ok(())
    }

    fn matrix_registers(
        &mut self,
        code: u32,
        bank: u32,
        words: usize,
    ) -> Result<Operand, Unsupported> {
        let number = code.checked_sub(FIRST_VGPR_CODE).ok_or(INVALID)?;
        Ok(Operand::Vgpr(self.vector_source(number + bank, words)))
    }

    /// Moves the bytes that the prefix picks to [`SCALES`], in every lane. `second` is the product.
    fn scales(&mut self, second: Word) -> Result<(), Unsupported> {
        const NO_SCALE: u32 = 127;
        let mut picks = Vec::new();
        for input in 0..2 {
            let code = self.field(40 + 9 * input, 32 + 9 * input);
            let byte = self.field(11 + input, 11 + input) + 2 * self.field(59 + input, 59 + input);
            let source = self.source(code, Type::F32)?;
            picks.push(match code {
                _ if !second.bit(11) => [constant(NO_SCALE), constant(0)],
                FIRST_VGPR_CODE.. => [source, constant(8 * byte)],
                // An inline float gives its exponent. Zero is the same as a float and as bytes.
                128 | 240..=248 => [source, constant(Format::F32.mantissa)],
                _ => return Err("a scale must be a vector register or an inline float"),
            });
        }
        self.with_lanes(Operand::Constant(u64::MAX), |decoder| {
            for (scale, [source, shift]) in (SCALES..).zip(picks) {
                decoder.plain("v_bfe_u32", Operand::Vgpr(scale), &[source, shift, constant(8)]);
            }
        });
        Ok(())
    }

    /// gfx12 in a wave of 64 takes addresses from lanes 0 to 31 only.
    fn folds_transposed_loads(&self) -> bool {
        self.family.generation() == 12 && !self.wave32
    }

    /// Notes the destination of a transposing load, which assembly text has before the address.
    pub(super) fn transposed_destination(&mut self, number: u32) -> Result<i16, Unsupported> {
        let words = Transposition::named(self.name).ok_or(NO_SUCH_LOAD)?.words;
        Ok(self.vector_destination(number, words >> usize::from(self.folds_transposed_loads())))
    }

    pub(super) fn load_transposed(
        &mut self,
        address: Address,
        into: i16,
    ) -> Result<(), Unsupported> {
        let transposition = Transposition::named(self.name).ok_or(NO_SUCH_LOAD)?;
        let load = |decoder: &mut Self| {
            let bytes = 4 * transposition.words as u32;
            decoder.transfer(address, bytes, Direction::Load { into: STAGED });
        };
        let folds = self.folds_transposed_loads();
        if folds {
            let low_lanes = Operand::Sgpr(sgpr::TEMPORARY);
            self.plain("s_mov_b32", low_lanes, &[Operand::Sgpr(sgpr::EXEC)]);
            self.plain("s_mov_b32", low_lanes.word(1), &[constant(0)]);
            self.with_lanes(low_lanes, load);
        } else {
            load(self);
        }
        self.push(transposition.operation(folds), Operand::Vgpr(into), &[Operand::Vgpr(STAGED)]);
        Ok(())
    }
}

/// The three fields of MFMA mean something else for each kind of opcode.
fn mfma_modifiers(family: Family, word: Word, product: &mut Product) -> Result<(), Unsupported> {
    use Element::*;
    let cbsz = word.field(10, 8) as usize;
    let abid = word.field(14, 11) as u8;
    let blgp = word.field(63, 61) as u8;
    let shape = product.layout.shape;
    match shape.kind {
        Kind::Microscaled => {
            let format = |code: usize| [Fp8, Bf8, Fp6, Bf6, Fp4].get(code).copied().ok_or(INVALID);
            product.layout.shape.inputs = [format(cbsz)?, format(blgp.into())?];
            if abid & 1 != 0 && !product.is_scaled {
                return Err("it asks for scales, and no v_mfma_ld_scale_b32 is directly before it");
            }
        }
        Kind::Sparse if blgp != 0 => return Err(INVALID),
        Kind::Sparse if cbsz == 0 => product.index_set = abid % product.layout.index_sets() as u8,
        Kind::Sparse => {}
        Kind::Dense if shape.result == F64 => {
            if cbsz != 0 || blgp != 0 && family == Family::Gfx90a {
                return Err(INVALID);
            }
            product.negates = [[false, blgp & 1 != 0], [false, blgp & 2 != 0]];
            product.c_negated = blgp & 4 != 0;
        }
        Kind::Dense => {
            let takes_pattern = !family.is_gfx94x() || shape.blocks > 1 || shape.inputs[0] == F32;
            let is_past_blocks = 1 << cbsz > shape.blocks || usize::from(abid) >> cbsz != 0;
            if cbsz != 0 && is_past_blocks || blgp != 0 && !takes_pattern {
                return Err(INVALID);
            }
            if cbsz != 0 && 1 << cbsz < shape.blocks {
                return Err("AMD's sources disagree on a cbsz that covers only some of the blocks");
            }
            product.a_block = (cbsz != 0).then_some(abid);
            product.b_pattern = blgp;
        }
    }
    if family == Family::Gfx942 {
        product.layout.shape.inputs = shape.inputs.map(|element| match element {
            Fp8 => Fp8Fnuz,
            Bf8 => Bf8Fnuz,
            other => other,
        });
    }
    product.flushes_inputs = family == Family::Gfx90a && matches!(shape.inputs[0], F16 | Bf16);
    product.flushes_totals = product.flushes_inputs;
    Ok(())
}

fn wmma_modifiers(word: Word, product: &mut Product) -> Result<(), Unsupported> {
    use Element::*;
    let neg_lo = [61, 62, 63].map(|bit| word.bit(bit));
    let neg_hi = [8, 9, 10].map(|bit| word.bit(bit));
    let shape = product.layout.shape;
    let is_gfx11 = product.layout.architecture == Architecture::Gfx11;
    let is_sparse = shape.kind == Kind::Sparse;

    for input in 0..2 {
        // For integers, `neg_lo` says which inputs are signed.
        match (shape.inputs[input], neg_lo[input], neg_hi[input]) {
            (F16 | Bf16, low, high) => product.negates[input] = [low, high],
            (I8, false, false) => product.layout.shape.inputs[input] = U8,
            (I4, false, false) => product.layout.shape.inputs[input] = U4,
            (I8 | I4, true, false) | (Fp8 | Bf8, false, false) => {}
            _ => return Err(INVALID),
        }
    }
    if (neg_lo[2] || neg_hi[2]) && (is_sparse || shape.result == I32) {
        return Err(INVALID);
    }
    product.c_absolute = neg_hi[2];
    product.c_negated = neg_lo[2];
    product.saturates = shape.result == I32 && word.bit(15);
    product.high_half = is_gfx11 && shape.result.bits() == 16 && word.bit(13);
    if is_sparse {
        product.index_set = (word.field(12, 11) as usize % product.layout.index_sets()) as u8;
    }
    product.flushes_inputs = is_gfx11 && shape.inputs[0] == Bf16;
    product.flushes_totals = is_gfx11 && matches!(shape.result, F32 | Bf16);
    Ok(())
}
