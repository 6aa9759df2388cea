//! The shape and the element types of every matrix opcode.

use self::Element::*;
use self::Kind::*;
use crate::float::Format;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Element {
    F64,
    F32,
    /// An f32 whose low 13 bits are ignored.
    Xf32,
    F16,
    Bf16,
    Fp8,
    Bf8,
    Fp8Fnuz,
    Bf8Fnuz,
    Fp6,
    Bf6,
    Fp4,
    I32,
    I8,
    U8,
    I4,
    U4,
}

impl Element {
    /// Integers have none.
    pub fn format(self) -> Option<Format> {
        Some(match self {
            F64 => Format::F64,
            F32 | Xf32 => Format::F32,
            F16 => Format::F16,
            Bf16 => Format::BF16,
            Fp8 => Format::FP8,
            Bf8 => Format::BF8,
            Fp8Fnuz => Format::FP8_FNUZ,
            Bf8Fnuz => Format::BF8_FNUZ,
            Fp6 => Format::FP6,
            Bf6 => Format::BF6,
            Fp4 => Format::FP4,
            I32 | I8 | U8 | I4 | U4 => return None,
        })
    }

    pub fn bits(self) -> usize {
        match self {
            F64 => 64,
            F32 | Xf32 | I32 => 32,
            F16 | Bf16 => 16,
            Fp8 | Bf8 | Fp8Fnuz | Bf8Fnuz | I8 | U8 => 8,
            Fp6 | Bf6 => 6,
            Fp4 | I4 | U4 => 4,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Dense,
    /// Modifiers give the formats of A and B, and each 32 products may have a scale.
    Microscaled,
    /// A stores two of each four values, and D is also C.
    Sparse,
}

/// D = A B + C for each of `blocks` products, where A is `size` by `depth` and D is square.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    pub kind: Kind,
    pub size: usize,
    pub depth: usize,
    pub blocks: usize,
    pub inputs: [Element; 2],
    pub result: Element,
}

/// LLVM's names without `v_`, then the kind, size, depth, blocks, inputs and result. A name that
/// ends in `_f8` stands for the four with `_fp8` or `_bf8` for each input.
const SHAPES: &[(&str, Kind, [u8; 3], Element, Element)] = &[
    ("mfma_f64_16x16x4f64 mfma_f64_16x16x4_f64", Dense, [16, 4, 1], F64, F64),
    ("mfma_f64_4x4x4f64 mfma_f64_4x4x4_4b_f64", Dense, [4, 4, 4], F64, F64),
    ("mfma_f32_32x32x1f32 mfma_f32_32x32x1_2b_f32", Dense, [32, 1, 2], F32, F32),
    ("mfma_f32_16x16x1f32 mfma_f32_16x16x1_4b_f32", Dense, [16, 1, 4], F32, F32),
    ("mfma_f32_4x4x1f32 mfma_f32_4x4x1_16b_f32", Dense, [4, 1, 16], F32, F32),
    ("mfma_f32_32x32x2f32 mfma_f32_32x32x2_f32", Dense, [32, 2, 1], F32, F32),
    ("mfma_f32_16x16x4f32 mfma_f32_16x16x4_f32", Dense, [16, 4, 1], F32, F32),
    ("mfma_f32_32x32x4_xf32", Dense, [32, 4, 1], Xf32, F32),
    ("mfma_f32_16x16x8_xf32", Dense, [16, 8, 1], Xf32, F32),
    ("mfma_f32_32x32x4f16 mfma_f32_32x32x4_2b_f16", Dense, [32, 4, 2], F16, F32),
    ("mfma_f32_16x16x4f16 mfma_f32_16x16x4_4b_f16", Dense, [16, 4, 4], F16, F32),
    ("mfma_f32_4x4x4f16 mfma_f32_4x4x4_16b_f16", Dense, [4, 4, 16], F16, F32),
    ("mfma_f32_32x32x8f16 mfma_f32_32x32x8_f16", Dense, [32, 8, 1], F16, F32),
    ("mfma_f32_16x16x16f16 mfma_f32_16x16x16_f16", Dense, [16, 16, 1], F16, F32),
    ("mfma_f32_32x32x16_f16", Dense, [32, 16, 1], F16, F32),
    ("mfma_f32_16x16x32_f16", Dense, [16, 32, 1], F16, F32),
    ("mfma_f32_32x32x2bf16", Dense, [32, 2, 2], Bf16, F32),
    ("mfma_f32_16x16x2bf16", Dense, [16, 2, 4], Bf16, F32),
    ("mfma_f32_4x4x2bf16", Dense, [4, 2, 16], Bf16, F32),
    ("mfma_f32_32x32x4bf16", Dense, [32, 4, 1], Bf16, F32),
    ("mfma_f32_16x16x8bf16", Dense, [16, 8, 1], Bf16, F32),
    ("mfma_f32_32x32x4bf16_1k mfma_f32_32x32x4_2b_bf16", Dense, [32, 4, 2], Bf16, F32),
    ("mfma_f32_16x16x4bf16_1k mfma_f32_16x16x4_4b_bf16", Dense, [16, 4, 4], Bf16, F32),
    ("mfma_f32_4x4x4bf16_1k mfma_f32_4x4x4_16b_bf16", Dense, [4, 4, 16], Bf16, F32),
    ("mfma_f32_32x32x8bf16_1k mfma_f32_32x32x8_bf16", Dense, [32, 8, 1], Bf16, F32),
    ("mfma_f32_16x16x16bf16_1k mfma_f32_16x16x16_bf16", Dense, [16, 16, 1], Bf16, F32),
    ("mfma_f32_32x32x16_bf16", Dense, [32, 16, 1], Bf16, F32),
    ("mfma_f32_16x16x32_bf16", Dense, [16, 32, 1], Bf16, F32),
    ("mfma_f32_32x32x16_f8", Dense, [32, 16, 1], Fp8, F32),
    ("mfma_f32_16x16x32_f8", Dense, [16, 32, 1], Fp8, F32),
    ("mfma_f32_32x32x64_f8f6f4 mfma_scale_f32_32x32x64_f8f6f4", Microscaled, [32, 64, 1], Fp8, F32),
    (
        "mfma_f32_16x16x128_f8f6f4 mfma_scale_f32_16x16x128_f8f6f4",
        Microscaled,
        [16, 128, 1],
        Fp8,
        F32,
    ),
    ("mfma_i32_32x32x4i8 mfma_i32_32x32x4_2b_i8", Dense, [32, 4, 2], I8, I32),
    ("mfma_i32_16x16x4i8 mfma_i32_16x16x4_4b_i8", Dense, [16, 4, 4], I8, I32),
    ("mfma_i32_4x4x4i8 mfma_i32_4x4x4_16b_i8", Dense, [4, 4, 16], I8, I32),
    ("mfma_i32_32x32x8i8", Dense, [32, 8, 1], I8, I32),
    ("mfma_i32_16x16x16i8", Dense, [16, 16, 1], I8, I32),
    ("mfma_i32_32x32x16_i8", Dense, [32, 16, 1], I8, I32),
    ("mfma_i32_16x16x32_i8", Dense, [16, 32, 1], I8, I32),
    ("mfma_i32_32x32x32_i8", Dense, [32, 32, 1], I8, I32),
    ("mfma_i32_16x16x64_i8", Dense, [16, 64, 1], I8, I32),
    ("smfmac_f32_32x32x16_f16", Sparse, [32, 16, 1], F16, F32),
    ("smfmac_f32_16x16x32_f16", Sparse, [16, 32, 1], F16, F32),
    ("smfmac_f32_32x32x32_f16", Sparse, [32, 32, 1], F16, F32),
    ("smfmac_f32_16x16x64_f16", Sparse, [16, 64, 1], F16, F32),
    ("smfmac_f32_32x32x16_bf16", Sparse, [32, 16, 1], Bf16, F32),
    ("smfmac_f32_16x16x32_bf16", Sparse, [16, 32, 1], Bf16, F32),
    ("smfmac_f32_32x32x32_bf16", Sparse, [32, 32, 1], Bf16, F32),
    ("smfmac_f32_16x16x64_bf16", Sparse, [16, 64, 1], Bf16, F32),
    ("smfmac_f32_32x32x32_f8", Sparse, [32, 32, 1], Fp8, F32),
    ("smfmac_f32_16x16x64_f8", Sparse, [16, 64, 1], Fp8, F32),
    ("smfmac_f32_32x32x64_f8", Sparse, [32, 64, 1], Fp8, F32),
    ("smfmac_f32_16x16x128_f8", Sparse, [16, 128, 1], Fp8, F32),
    ("smfmac_i32_32x32x32_i8", Sparse, [32, 32, 1], I8, I32),
    ("smfmac_i32_16x16x64_i8", Sparse, [16, 64, 1], I8, I32),
    ("smfmac_i32_32x32x64_i8", Sparse, [32, 64, 1], I8, I32),
    ("smfmac_i32_16x16x128_i8", Sparse, [16, 128, 1], I8, I32),
    ("wmma_f32_16x16x16_f16", Dense, [16, 16, 1], F16, F32),
    ("wmma_f32_16x16x16_bf16", Dense, [16, 16, 1], Bf16, F32),
    ("wmma_f16_16x16x16_f16", Dense, [16, 16, 1], F16, F16),
    ("wmma_bf16_16x16x16_bf16", Dense, [16, 16, 1], Bf16, Bf16),
    ("wmma_f32_16x16x16_f8", Dense, [16, 16, 1], Fp8, F32),
    ("wmma_i32_16x16x16_iu8", Dense, [16, 16, 1], I8, I32),
    ("wmma_i32_16x16x16_iu4", Dense, [16, 16, 1], I4, I32),
    ("wmma_i32_16x16x32_iu4", Dense, [16, 32, 1], I4, I32),
    ("swmmac_f32_16x16x32_f16", Sparse, [16, 32, 1], F16, F32),
    ("swmmac_f32_16x16x32_bf16", Sparse, [16, 32, 1], Bf16, F32),
    ("swmmac_f16_16x16x32_f16", Sparse, [16, 32, 1], F16, F16),
    ("swmmac_bf16_16x16x32_bf16", Sparse, [16, 32, 1], Bf16, Bf16),
    ("swmmac_f32_16x16x32_f8", Sparse, [16, 32, 1], Fp8, F32),
    ("swmmac_i32_16x16x32_iu8", Sparse, [16, 32, 1], I8, I32),
    ("swmmac_i32_16x16x32_iu4", Sparse, [16, 32, 1], I4, I32),
    ("swmmac_i32_16x16x64_iu4", Sparse, [16, 64, 1], I4, I32),
];

const EIGHT_BIT_FLOATS: [(&str, [Element; 2]); 4] = [
    ("_fp8_fp8", [Fp8, Fp8]),
    ("_fp8_bf8", [Fp8, Bf8]),
    ("_bf8_fp8", [Bf8, Fp8]),
    ("_bf8_bf8", [Bf8, Bf8]),
];

impl Shape {
    /// The shape of the opcode that LLVM calls `name`. Its 8-bit floats are OCP's, and its integers signed.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.strip_prefix("v_")?;
        let eight_bit = EIGHT_BIT_FLOATS
            .iter()
            .find_map(|&(suffix, inputs)| Some((name.strip_suffix(suffix)?, inputs)));
        let is_wanted = |known: &str| match eight_bit {
            Some((stem, _)) => known.strip_suffix("_f8") == Some(stem),
            None => known == name,
        };
        let &(_, kind, numbers, input, result) =
            SHAPES.iter().find(|(names, ..)| names.split(' ').any(is_wanted))?;
        let [size, depth, blocks] = numbers.map(usize::from);
        let inputs = eight_bit.map_or([input; 2], |(_, inputs)| inputs);
        Some(Self { kind, size, depth, blocks, inputs, result })
    }

    /// How many values a row of A stores, which is how many products each result has.
    pub fn products(&self) -> usize {
        if self.kind == Sparse { self.depth / 2 } else { self.depth }
    }
}
