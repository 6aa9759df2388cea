//! Float arithmetic on the values of a graph.
//!
//! x86 gives the first NaN operand, made quiet, and with none the negative default NaN. That is the
//! emulator's rule too, so the order of operands matters here.

use std::ops::{Add, Div, Mul, Sub};

use super::graph::{Graph, Kind, Value};
use super::words::{Test, repeated, split};
use crate::float::Format;
use crate::simd::Line;
use crate::x86::{Opcode, opcodes as op};

/// The predicates of `vcmpps`.
pub(super) mod predicate {
    pub const EQUAL: u8 = 0;
    pub const LESS: u8 = 1;
    pub const AT_MOST: u8 = 2;
    pub const UNORDERED: u8 = 3;
    pub const DIFFERENT: u8 = 12;
    pub const AT_LEAST: u8 = 13;
    pub const GREATER: u8 = 14;
}

/// The directions of `vroundps`.
pub(super) mod direction {
    pub const NEAREST: u8 = 0;
    pub const DOWN: u8 = 1;
    pub const UP: u8 = 2;
    pub const TOWARD_ZERO: u8 = 3;
}

/// A float for each lane. An f16 is held as an f32.
#[derive(Clone, Copy)]
pub(super) enum Real<'g> {
    Single(Value<'g>),
    /// As [`Value::joined`] gives them.
    Double([Value<'g>; 2]),
}

/// Brings the lanes of the first vector of doubles, and those of the second, to the low half.
const HALVES: [&Line; 2] = [
    &[0, 1, 4, 5, 8, 9, 12, 13, 0, 0, 0, 0, 0, 0, 0, 0],
    &[2, 3, 6, 7, 10, 11, 14, 15, 0, 0, 0, 0, 0, 0, 0, 0],
];

macro_rules! operators {
    ($($name:ident $method:ident $opcode:ident,)*) => {$(
        impl $name for Real<'_> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.binary(op::$opcode, other)
            }
        }
    )*};
}

operators!(Add add ADD_FLOATS, Sub sub SUBTRACT_FLOATS, Mul mul MULTIPLY_FLOATS, Div div DIVIDE_FLOATS,);

impl<'g> Real<'g> {
    /// From the low and the high word of a register or a pair.
    pub fn read(format: Format, [low, high]: [Value<'g>; 2]) -> Self {
        const LOW_HALVES: &Line = &repeated([0x0504_0100, 0x0d0c_0908, 0, 0]);
        match format.bits() {
            64 => Self::Double(low.joined(high)),
            32 => Self::Single(low),
            _ if format == Format::BF16 => Self::Single(low << 16),
            _ => {
                let halves = if low.graph.is_avx512 {
                    low.unary(op::LOW_HALVES)
                } else {
                    low.table(HALVES[0])
                        .with(op::PERMUTE, low.with(op::SHUFFLE_BYTES, low.table(LOW_HALVES)))
                };
                Self::Single(halves.unary(op::SINGLE_OF_HALF))
            }
        }
    }

    /// Undoes [`read`](Self::read), rounding an f16 to nearest even.
    pub fn words(self, format: Format) -> [Value<'g>; 2] {
        match self {
            Self::Double(parts) => split(parts),
            Self::Single(value) if format == Format::F16 => {
                [value.unary(op::HALF_OF_SINGLE.with(direction::NEAREST)).unary(op::EXTEND_HALVES);
                    2]
            }
            Self::Single(value) => [value; 2],
        }
    }

    /// Those of an f32.
    pub fn bits(self) -> Value<'g> {
        self.parts()[0]
    }

    fn parts(self) -> [Value<'g>; 2] {
        match self {
            Self::Single(value) => [value; 2],
            Self::Double(parts) => parts,
        }
    }

    fn graph(self) -> &'g Graph {
        self.bits().graph
    }

    /// A constant of its width.
    pub fn of(self, number: f64) -> Self {
        match self {
            Self::Single(_) => Self::Single(self.graph().word((number as f32).to_bits())),
            Self::Double(_) => {
                Self::Double([self.graph().add(Kind::Quadword(number.to_bits()), &[]); 2])
            }
        }
    }

    fn apply(opcode: Opcode, inputs: &[Self]) -> Self {
        let part = |opcode: Opcode, index: usize| {
            let ids = Vec::from_iter(inputs.iter().map(|input| input.parts()[index].id));
            inputs[0].graph().add(Kind::Instruction(opcode), &ids)
        };
        match inputs[0] {
            Self::Single(_) => Self::Single(part(opcode, 0)),
            Self::Double(_) => Self::Double([0, 1].map(|index| part(opcode.on_doubles(), index))),
        }
    }

    pub fn binary(self, opcode: Opcode, other: Self) -> Self {
        Self::apply(opcode, &[self, other])
    }

    pub fn mul_add(self, factor: Self, addend: Self) -> Self {
        Self::apply(op::MULTIPLY_ADD, &[self, factor, addend])
    }

    /// `addend - self * factor`, with one rounding.
    pub fn negated_mul_add(self, factor: Self, addend: Self) -> Self {
        Self::apply(op::NEGATED_MULTIPLY_ADD, &[self, factor, addend])
    }

    pub fn sqrt(self) -> Self {
        Self::apply(op::SQUARE_ROOT, &[self])
    }

    pub fn round(self, direction: u8) -> Self {
        Self::apply(op::ROUND.with(direction), &[self])
    }

    /// Keeps a NaN.
    pub fn at_most(self, limit: f64) -> Self {
        self.of(limit).binary(op::MIN_FLOATS, self)
    }

    /// Keeps a NaN.
    pub fn at_least(self, limit: f64) -> Self {
        self.of(limit).binary(op::MAX_FLOATS, self)
    }

    /// For numbers. The host gives its second operand for two zeros, so both orders are joined.
    pub fn min_or_max(self, other: Self, is_max: bool) -> Self {
        let [opcode, join] =
            if is_max { [op::MAX_FLOATS, op::AND] } else { [op::MIN_FLOATS, op::OR] };
        let [a, b] = [self.binary(opcode, other).parts(), other.binary(opcode, self).parts()];
        match self {
            Self::Single(_) => Self::Single(a[0].binary(join, b[0])),
            Self::Double(_) => Self::Double([0, 1].map(|index| a[index].binary(join, b[index]))),
        }
    }

    pub fn compare(self, predicate: u8, other: Self) -> Test<'g> {
        let opcode = op::COMPARE_FLOATS.with(predicate);
        let Self::Double(parts) = self else {
            return self.bits().compare(opcode, other.bits());
        };
        let ones = [0, 1].map(|index| {
            let test = parts[index].compare(opcode.on_doubles(), other.parts()[index]);
            test.condition_as(op::QUADWORDS_OF_MASK)
        });
        split(ones)[0].is_set()
    }

    pub fn is_nan(self) -> Test<'g> {
        self.compare(predicate::UNORDERED, self)
    }

    /// Converts a word of each lane to a double.
    pub fn widened(words: Value<'g>, opcode: Opcode) -> Self {
        Self::Double(HALVES.map(|order| words.table(order).with(op::PERMUTE, words).unary(opcode)))
    }

    /// Converts each double to a word.
    pub fn narrowed(self, opcode: Opcode) -> Value<'g> {
        const SPREAD: &Line = &[0, 1, 0, 1, 2, 3, 2, 3, 4, 5, 4, 5, 6, 7, 6, 7];
        let [first, second] =
            self.parts().map(|part| part.table(SPREAD).with(op::PERMUTE, part.unary(opcode)));
        first.binary(op::SHUFFLE.with(0b01_00_01_00), second)
    }

    pub fn double(self) -> Self {
        Self::widened(self.bits(), op::DOUBLE_OF_SINGLE)
    }

    pub fn single(self) -> Self {
        Self::Single(self.narrowed(op::SINGLE_OF_DOUBLE))
    }

    /// The terms are those of rising powers.
    pub fn polynomial(self, terms: &[f64]) -> Self {
        let terms = terms.iter().rev().map(|&term| self.of(term));
        terms.reduce(|sum, term| sum.mul_add(self, term)).unwrap_or(self)
    }
}
