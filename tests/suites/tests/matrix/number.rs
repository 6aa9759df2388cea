//! The element types, from their published definitions.

use hiprun_suites::Rng;

#[derive(Clone, Copy, PartialEq)]
pub enum Number {
    Float { exponent: usize, mantissa: usize, bias: i32 },
    Xf32,
    Integer { bits: usize, signed: bool },
}

const fn float(exponent: usize, mantissa: usize, bias: i32) -> Number {
    Number::Float { exponent, mantissa, bias }
}

pub const F64: Number = float(11, 52, 1023);
pub const F32: Number = float(8, 23, 127);
pub const F16: Number = float(5, 10, 15);
pub const BF16: Number = float(8, 7, 127);
/// By the codes of `cbsz` and `blgp`.
pub const MICROSCALING: [Number; 5] =
    [float(4, 3, 7), float(5, 2, 15), float(2, 3, 1), float(3, 2, 3), float(2, 1, 1)];

impl Number {
    /// The type that an opcode's name has.
    pub fn named(name: &str, target: &str) -> Self {
        let extra_bias = i32::from(target == "gfx942");
        match name {
            "f64" => F64,
            "f32" => F32,
            "xf32" => Self::Xf32,
            "f16" => F16,
            "bf16" => BF16,
            "fp8" | "f8f6f4" => float(4, 3, 7 + extra_bias),
            "bf8" => float(5, 2, 15 + extra_bias),
            "i32" => Self::Integer { bits: 32, signed: true },
            "i8" | "iu8" => Self::Integer { bits: 8, signed: true },
            "iu4" => Self::Integer { bits: 4, signed: true },
            _ => panic!("no type is called {name}"),
        }
    }

    pub fn bits(self) -> usize {
        match self {
            Self::Float { exponent, mantissa, .. } => 1 + exponent + mantissa,
            Self::Xf32 => 32,
            Self::Integer { bits, .. } => bits,
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Integer { .. })
    }

    /// The value of a finite number.
    pub fn value(self, code: u64) -> f64 {
        let is_negative = code >> (self.bits() - 1) != 0;
        match self {
            F64 => f64::from_bits(code),
            Self::Xf32 => F32.value(code >> 13 << 13),
            Self::Integer { bits, signed: true } if is_negative => {
                code as f64 - (1_u64 << bits) as f64
            }
            Self::Integer { .. } => code as f64,
            Self::Float { exponent, mantissa, bias } => {
                let field = (code >> mantissa) as i32 % (1 << exponent);
                let fraction = (code % (1 << mantissa)) as f64 / f64::from(1 << mantissa);
                let size = (fraction + f64::from(field.min(1))) * 2_f64.powi(field.max(1) - bias);
                if is_negative { -size } else { size }
            }
        }
    }

    /// A finite number. Those of 16 bits or more are from 1/4 to 8, so that every product counts.
    pub fn random(self, random: &mut Rng) -> u64 {
        let any = random.u64(..) >> (64 - self.bits());
        match self {
            Self::Xf32 => F32.random(random),
            Self::Float { exponent, mantissa, bias } if self.bits() >= 16 => {
                let field = (bias + random.i32(-2..3)) as u64;
                any & !(((1 << exponent) - 1) << mantissa) | field << mantissa
            }
            // Among these are the NaNs and infinities of all four 8-bit formats.
            Self::Float { .. } if self.bits() == 8 && (any == 0x80 || any & 0x7f >= 0x7c) => {
                self.random(random)
            }
            _ => any,
        }
    }
}
