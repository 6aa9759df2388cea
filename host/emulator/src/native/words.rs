//! Integer arithmetic and conditions on the values of a graph. Sums wrap, and a shift by 32 or more
//! moves every bit out.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Shl, Shr, Sub};

use super::graph::{Graph, Kind, Value};
use crate::simd::Line;
use crate::x86::{Opcode, opcodes as op};

/// A value, or a constant.
pub(super) trait Word<'g>: Copy {
    fn value(self, graph: &'g Graph) -> Value<'g>;
}

impl<'g> Word<'g> for Value<'g> {
    fn value(self, _: &'g Graph) -> Value<'g> {
        self
    }
}

impl<'g> Word<'g> for u32 {
    fn value(self, graph: &'g Graph) -> Value<'g> {
        graph.word(self)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $opcode:ident,)*) => {$(
        impl<'g, W: Word<'g>> $name<W> for Value<'g> {
            type Output = Self;
            fn $method(self, other: W) -> Self {
                self.with(op::$opcode, other)
            }
        }
    )*};
}

operators! {
    Add add ADD, Sub sub SUBTRACT, Mul mul MULTIPLY, BitAnd bitand AND, BitOr bitor OR, BitXor bitxor XOR,
    Shl shl LEFT, Shr shr RIGHT,
}

impl Not for Value<'_> {
    type Output = Self;
    fn not(self) -> Self {
        self ^ u32::MAX
    }
}

/// A truth for each lane.
#[derive(Clone, Copy)]
pub(super) struct Test<'g> {
    /// All ones or zero, unless it is one of AVX-512's conditions.
    pub condition: Value<'g>,
    /// The test holds where the condition has this truth.
    pub when: bool,
}

impl Not for Test<'_> {
    type Output = Self;
    fn not(self) -> Self {
        Self { when: !self.when, ..self }
    }
}

/// The truth table of each input by itself. An expression of them gives its own table.
pub(super) const TRUTH: [u8; 3] = [0xf0, 0xcc, 0xaa];

/// A line that repeats four words.
pub(super) const fn repeated(words: [u32; 4]) -> Line {
    let [a, b, c, d] = words;
    [a, b, c, d, a, b, c, d, a, b, c, d, a, b, c, d]
}

impl<'g> Value<'g> {
    pub fn with(self, opcode: Opcode, other: impl Word<'g>) -> Self {
        self.binary(opcode, other.value(self.graph))
    }

    pub fn table(self, line: &'static Line) -> Self {
        self.graph.add(Kind::Table(line), &[])
    }

    pub fn sar(self, count: impl Word<'g>) -> Self {
        self.with(op::RIGHT_SIGNED, count)
    }

    pub fn without(self, bits: Self) -> Self {
        bits.binary(op::NOT_AND, self)
    }

    /// Its low `bits`, extended with zeros or with their sign.
    pub fn extended(self, bits: u32, signed: bool) -> Self {
        if signed { (self << (32 - bits)).sar(32 - bits) } else { self & u32::MAX >> (32 - bits) }
    }

    pub fn clamp(self, least: i32, most: i32) -> Self {
        self.with(op::MAX_SIGNED, least.cast_unsigned()).with(op::MIN_SIGNED, most.cast_unsigned())
    }

    /// Any function of three bits: see [`TRUTH`].
    pub fn logic(self, b: Self, c: Self, table: u8) -> Self {
        let has_constant = [self, b, c].iter().any(|value| value.constant().is_some());
        if self.graph.is_avx512 && !has_constant {
            return self.ternary(op::TRUTH_TABLE.with(table), b, c);
        }
        by_cases(&[self, b, c], table.into())
    }

    /// The condition that an instruction gives.
    pub fn compare(self, opcode: Opcode, other: Self) -> Test<'g> {
        let kind = if self.graph.is_avx512 { Kind::Comparison } else { Kind::Instruction };
        Test { condition: self.graph.add(kind(opcode), &[self.id, other.id]), when: true }
    }

    pub fn equals(self, other: impl Word<'g>) -> Test<'g> {
        let other = other.value(self.graph);
        match (self.constant(), other.constant()) {
            (Some(a), Some(b)) => Test::constant(self.graph, a == b),
            _ => self.compare(op::EQUAL, other),
        }
    }

    /// As signed numbers.
    pub fn greater(self, other: impl Word<'g>) -> Test<'g> {
        let other = other.value(self.graph);
        match (self.constant(), other.constant()) {
            (Some(a), Some(b)) => Test::constant(self.graph, a.cast_signed() > b.cast_signed()),
            _ => self.compare(op::GREATER, other),
        }
    }

    /// As unsigned numbers.
    pub fn above(self, other: impl Word<'g>) -> Test<'g> {
        const NOT_AT_MOST: u8 = 6;
        let other = other.value(self.graph);
        if self.constant() == Some(0) {
            Test::constant(self.graph, false)
        } else if self.graph.is_avx512 {
            self.compare(op::COMPARE.with(NOT_AT_MOST), other)
        } else {
            !self.with(op::MIN, other).equals(self)
        }
    }

    /// It must be all ones or zero.
    pub fn is_set(self) -> Test<'g> {
        Test { condition: self, when: true }
    }

    /// Two vectors of quadwords, each with half of the lanes, from their low and high words.
    pub fn joined(self, high: Self) -> [Self; 2] {
        let parts = [self.made_by(LOW_WORDS), high.made_by(HIGH_WORDS)];
        if let [Some([a, b]), Some([c, d])] = parts
            && (a.id, b.id) == (c.id, d.id)
        {
            return [a, b];
        }
        if let (Some(low), Some(high)) = (self.constant(), high.constant()) {
            return [self.graph.add(Kind::Quadword(u64::from(high) << 32 | u64::from(low)), &[]);
                2];
        }
        [self.binary(op::UNPACK_LOW, high), self.binary(op::UNPACK_HIGH, high)]
    }
}

const LOW_WORDS: Opcode = op::SHUFFLE.with(0b10_00_10_00);
const HIGH_WORDS: Opcode = op::SHUFFLE.with(0b11_01_11_01);

/// Undoes [`Value::joined`].
pub(super) fn split([first, second]: [Value<'_>; 2]) -> [Value<'_>; 2] {
    [first.binary(LOW_WORDS, second), first.binary(HIGH_WORDS, second)]
}

/// A function of bits, from its two cases for the first input. There must be one at least.
fn by_cases<'g>(inputs: &[Value<'g>], table: u32) -> Value<'g> {
    let first = inputs[0];
    let rows = 1 << (inputs.len() - 1);
    let all = (1 << rows) - 1;
    let case = |table: u32| match table {
        0 => first.graph.word(0),
        _ if table == all => first.graph.word(u32::MAX),
        _ => by_cases(&inputs[1..], table),
    };
    match (table & all, table >> rows) {
        (clear, set) if clear == set => case(set),
        (0, set) => first & case(set),
        (clear, 0) => case(clear).without(first),
        (clear, set) if set == all => first | case(clear),
        (clear, set) if clear ^ set == all => first ^ case(clear),
        (clear, set) if clear & !set == 0 => first & case(set) | case(clear),
        (clear, set) => first & case(set) | case(clear).without(first),
    }
}

impl<'g> Test<'g> {
    pub fn constant(graph: &'g Graph, holds: bool) -> Self {
        Self { condition: graph.word(u32::MAX), when: holds }
    }

    /// The lanes' bits of a mask in scalar registers.
    pub fn of_mask(graph: &'g Graph, sgpr: u8) -> Self {
        const BITS: &Line = &[1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];
        if graph.is_avx512 {
            return Self { condition: graph.add(Kind::Mask(sgpr), &[]), when: true };
        }
        let byte = graph.add(Kind::MaskByte(sgpr), &[]);
        (byte & byte.table(BITS)).equals(byte.table(BITS))
    }

    pub fn select(self, then: impl Word<'g>, otherwise: impl Word<'g>) -> Value<'g> {
        let graph = self.condition.graph;
        self.select_values(then.value(graph), otherwise.value(graph))
    }

    fn select_values(self, then: Value<'g>, otherwise: Value<'g>) -> Value<'g> {
        let graph = self.condition.graph;
        let [set, clear] = if self.when { [then, otherwise] } else { [otherwise, then] };
        let ids = [self.condition.id, set.id, clear.id];
        let [x, y, z] = TRUTH;
        match (self.condition.constant(), set.constant(), clear.constant()) {
            (Some(0), ..) => clear,
            (Some(_), ..) => set,
            _ if self.condition.node().is_condition() => graph.add(Kind::Select, &ids),
            (_, _, Some(0)) => self.condition & set,
            (_, Some(0), _) => clear.without(self.condition),
            _ if graph.is_avx512 => {
                self.condition.ternary(op::TRUTH_TABLE.with(x & y | !x & z), set, clear)
            }
            _ => graph.add(Kind::Select, &ids),
        }
    }

    /// All ones where it holds, and zero elsewhere.
    pub fn ones(self) -> Value<'g> {
        let ones = self.condition_as(op::WORDS_OF_MASK);
        if self.when { ones } else { !ones }
    }

    pub fn condition_as(self, opcode: Opcode) -> Value<'g> {
        let graph = self.condition.graph;
        match self.condition.node().is_condition() {
            true => graph.add(Kind::Ones(opcode), &[self.condition.id]),
            false => self.condition,
        }
    }
}

impl BitOr for Test<'_> {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        let [a, b] = [self, other].map(|test| test.condition_as(op::WORDS_OF_MASK));
        match (self.when, other.when) {
            (true, true) => (a | b).is_set(),
            (true, false) => !b.without(a).is_set(),
            (false, true) => !a.without(b).is_set(),
            (false, false) => !(a & b).is_set(),
        }
    }
}

impl BitAnd for Test<'_> {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        !(!self | !other)
    }
}
