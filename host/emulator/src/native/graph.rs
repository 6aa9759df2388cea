//! What some steps compute in one host vector of lanes, as a graph of host instructions.
//!
//! Equal nodes are made once, and those whose inputs are constants are worked out at once. So a
//! formula may be written for any operands, and still costs little with the usual ones.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::simd::Line;
use crate::x86::{Opcode, opcodes as op};

/// The index of a node. Its inputs come before it.
pub(super) type Id = u32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// A vector register, as it is before the first step.
    Row(i16),
    /// A scalar register in every lane.
    Scalar(u8),
    /// With AVX2: these lanes' byte of a mask, in every byte.
    MaskByte(u8),
    Word(u32),
    Quadword(u64),
    Table(&'static Line),
    Instruction(Opcode),
    /// The second input where the first, a condition, holds, and else the third.
    Select,
    /// The second input, but in the lanes where the first has this truth, a word of what the named
    /// operation gives for the others: two words for each of its inputs.
    Mend {
        name: &'static str,
        word: u8,
        when: bool,
    },

    // With AVX-512 a condition is no vector. It is put into a mask register for each use.
    Mask(u8),
    Comparison(Opcode),
    /// All ones where its input, a condition, holds.
    Ones(Opcode),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub kind: Kind,
    inputs: [Id; 8],
    count: u8,
    /// It is the same in every vector of a wave.
    pub is_uniform: bool,
    /// The bits that a lane may have set.
    possible: u32,
}

impl Node {
    pub fn inputs(&self) -> &[Id] {
        &self.inputs[..self.count.into()]
    }

    /// It has no vector of its own.
    pub fn is_condition(&self) -> bool {
        matches!(self.kind, Kind::Mask(_) | Kind::Comparison(_))
    }
}

pub(super) struct Graph {
    pub is_avx512: bool,
    nodes: RefCell<Vec<Node>>,
    known: RefCell<FxHashMap<Node, Id>>,
}

/// A word for each lane.
#[derive(Clone, Copy)]
pub(super) struct Value<'g> {
    pub graph: &'g Graph,
    pub id: Id,
}

impl Graph {
    pub fn new(is_avx512: bool) -> Self {
        Self { is_avx512, nodes: RefCell::default(), known: RefCell::default() }
    }

    pub fn len(&self) -> usize {
        self.nodes.borrow().len()
    }

    pub fn into_nodes(self) -> Vec<Node> {
        self.nodes.into_inner()
    }

    pub fn word(&self, value: u32) -> Value<'_> {
        self.add(Kind::Word(value), &[])
    }

    #[inline(never)]
    pub fn add(&self, kind: Kind, given: &[Id]) -> Value<'_> {
        let mut nodes = self.nodes.borrow_mut();
        let input = |index: usize| &nodes[given[index] as usize];
        let possible = match kind {
            Kind::Word(value) => value,
            Kind::Instruction(op::AND) => input(0).possible & input(1).possible,
            Kind::Instruction(op::OR | op::XOR) => input(0).possible | input(1).possible,
            Kind::Instruction(op::EXTEND_HALVES) => 0xffff,
            _ => u32::MAX,
        };
        let is_uniform =
            !matches!(kind, Kind::Row(_) | Kind::MaskByte(_) | Kind::Mask(_) | Kind::Mend { .. })
                && (0..given.len()).all(|index| input(index).is_uniform);
        let mut node =
            Node { kind, inputs: [0; _], count: given.len() as u8, is_uniform, possible };
        node.inputs[..given.len()].copy_from_slice(given);
        let id = *self.known.borrow_mut().entry(node).or_insert_with(|| {
            nodes.push(node);
            nodes.len() as Id - 1
        });
        Value { graph: self, id }
    }
}

impl<'g> Value<'g> {
    pub fn node(self) -> Node {
        self.graph.nodes.borrow()[self.id as usize]
    }

    pub fn constant(self) -> Option<u32> {
        if let Kind::Word(value) = self.node().kind { Some(value) } else { None }
    }

    /// The two inputs of the instruction that gave it, if that was `opcode`.
    pub fn made_by(self, opcode: Opcode) -> Option<[Self; 2]> {
        let node = self.node();
        let [first, second, ..] = node.inputs;
        (node.kind == Kind::Instruction(opcode))
            .then_some([first, second].map(|id| Self { id, ..self }))
    }

    pub fn unary(self, opcode: Opcode) -> Self {
        self.graph.add(Kind::Instruction(opcode), &[self.id])
    }

    pub fn ternary(self, opcode: Opcode, second: Self, third: Self) -> Self {
        self.graph.add(Kind::Instruction(opcode), &[self.id, second.id, third.id])
    }

    #[inline(never)]
    pub fn binary(self, opcode: Opcode, other: Self) -> Self {
        let simpler = match (self.constant(), other.constant()) {
            (Some(a), Some(b)) => fold(opcode, a, b).map(|value| self.graph.word(value)),
            (Some(_), None) if opcode.form == crate::x86::Form::Commutative => {
                Some(other.binary(opcode, self))
            }
            (Some(0), None) if matches!(opcode, op::LEFT | op::RIGHT) => Some(self),
            (Some(a), None) if opcode == op::NOT_AND => Some(other & !a),
            (None, Some(b)) => self.with_constant(opcode, b),
            _ => None,
        };
        simpler.unwrap_or_else(|| self.graph.add(Kind::Instruction(opcode), &[self.id, other.id]))
    }

    fn with_constant(self, opcode: Opcode, constant: u32) -> Option<Self> {
        let possible = self.node().possible;
        let count = constant.min(31) as u8;
        let shifted = |opcode: Opcode, possible: u32| {
            let value = self.unary(opcode.with(count));
            self.graph.nodes.borrow_mut()[value.id as usize].possible = possible;
            value
        };
        Some(match (opcode, constant) {
            (
                op::ADD | op::SUBTRACT | op::OR | op::XOR | op::LEFT | op::RIGHT | op::RIGHT_SIGNED,
                0,
            ) => self,
            (op::AND, _) if possible & !constant == 0 => self,
            (op::AND, _) if possible & constant == 0 => self.graph.word(0),
            (op::MULTIPLY | op::NOT_AND, 0) | (op::LEFT | op::RIGHT, 32..) => self.graph.word(0),
            (op::MULTIPLY, _) if constant.is_power_of_two() => self << constant.ilog2(),
            (op::LEFT, _) => shifted(op::LEFT_BY, possible << count),
            (op::RIGHT, _) => shifted(op::RIGHT_BY, possible >> count),
            (op::RIGHT_SIGNED, _) => shifted(op::RIGHT_SIGNED_BY, u32::MAX),
            _ => return None,
        })
    }
}

fn fold(opcode: Opcode, a: u32, b: u32) -> Option<u32> {
    Some(match opcode {
        op::ADD => a.wrapping_add(b),
        op::SUBTRACT => a.wrapping_sub(b),
        op::AND => a & b,
        op::NOT_AND => !a & b,
        op::OR => a | b,
        op::XOR => a ^ b,
        op::LEFT => a.unbounded_shl(b),
        op::RIGHT => a.unbounded_shr(b),
        op::RIGHT_SIGNED => a.cast_signed().unbounded_shr(b).cast_unsigned(),
        _ => return None,
    })
}
