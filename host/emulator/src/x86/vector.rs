//! Instructions on vectors of the assembler's width, and on AVX-512's mask registers.

use super::{Assembler, Place, opcodes};

/// How an instruction takes its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    Unary,
    /// Reads the low half of a register.
    Widening,
    /// Writes the low half of a register, which is its operand that may be in memory.
    Narrowing,
    /// Shifts a register by the immediate. The number extends the opcode.
    Shift(u8),
    Binary,
    Commutative,
    /// `a * b + c`, in place of one of the three.
    MultiplyAdd,
    /// In place of the first of three.
    Ternary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Opcode {
    pub form: Form,
    /// None, 66, F3 or F2.
    pub(super) prefix: u8,
    /// 0F, 0F38 or 0F3A, from 1.
    pub(super) map: u8,
    pub(super) byte: u8,
    /// EVEX.W. With VEX it is zero or ignored, except in multiply-adds.
    pub has_quadwords: bool,
    pub(super) immediate: Option<u8>,
}

impl Opcode {
    pub const fn with(self, immediate: u8) -> Self {
        Self { immediate: Some(immediate), ..self }
    }

    /// The form of a float instruction for f64.
    pub const fn on_doubles(self) -> Self {
        let byte = self.byte + (self.map == opcodes::ROUND.map) as u8;
        Self { prefix: 1, byte, has_quadwords: true, ..self }
    }

    /// The form of a multiply-add that replaces its input of that number. With a, b and c in that
    /// order among the remaining operands, apart from `a * rm + vvvv` for the first, NaNs take
    /// precedence in that order too.
    pub const fn replacing(self, input: u8) -> Self {
        Self { byte: self.byte + 0x10 * input, ..self }
    }
}

impl Assembler {
    pub fn vector_bytes(&self) -> usize {
        if self.is_avx512 { 64 } else { 32 }
    }

    /// `second` is zero for an instruction that has no such operand.
    pub fn vector(&mut self, opcode: Opcode, first: u8, second: u8, last: Place) {
        self.masked(opcode, 0, first, second, last);
    }

    /// With a mask register, or 0 for none.
    pub fn masked(&mut self, opcode: Opcode, mask: u8, first: u8, second: u8, last: Place) {
        if !self.is_avx512 {
            return self.vex(opcode, true, first, second, last);
        }
        let extensions = (first >> 3 & 1) << 7 | last.extensions() << 5 | (first >> 4) << 4;
        self.put(&[
            0x62,
            !extensions & 0xf0 | opcode.map,
            u8::from(opcode.has_quadwords) << 7 | (!second & 15) << 3 | 4 | opcode.prefix,
            0x40 | (!second >> 4 & 1) << 3 | mask,
            opcode.byte,
        ]);
        let memory_bytes = match (Opcode { immediate: None, ..opcode }) {
            opcodes::BROADCAST => 4,
            opcodes::INSERT_QUAD | opcodes::BROADCAST_QUAD | opcodes::EXTEND_BYTES => 16,
            opcodes::EXTEND_HALVES => 32,
            _ => 64,
        };
        self.put_operands(first, last, memory_bytes);
        self.put(opcode.immediate.as_slice());
    }

    /// An instruction on mask registers, or on the low 128 bits of one of the first 16 vectors.
    pub fn short(&mut self, opcode: Opcode, first: u8, last: Place) {
        self.vex(opcode, false, first, 0, last);
    }

    fn vex(&mut self, opcode: Opcode, is_long: bool, first: u8, second: u8, last: Place) {
        let extensions = first >> 3 << 7 | last.extensions() << 5;
        let wide = opcode.has_quadwords && opcode.form == Form::MultiplyAdd;
        let fields = (!second & 15) << 3 | u8::from(is_long) << 2 | opcode.prefix;
        if opcode.map == 1 && last.extensions() == 0 {
            self.put(&[0xc5, !extensions & 0x80 | fields]);
        } else {
            self.put(&[0xc4, !extensions & 0xe0 | opcode.map, u8::from(wide) << 7 | fields]);
        }
        self.put(&[opcode.byte]);
        self.put_operands(first, last, 1);
        self.put(opcode.immediate.as_slice());
    }

    /// For an opcode of [`Form::Shift`].
    pub fn shift_vector(&mut self, opcode: Opcode, result: u8, source: u8) {
        let extension = if let Form::Shift(extension) = opcode.form { extension } else { 0 };
        self.vector(opcode, extension, result, Place::Register(source));
    }

    pub fn load_vector(&mut self, register: u8, from: Place) {
        self.vector(opcodes::LOAD, register, 0, from);
    }

    pub fn store_vector(&mut self, to: Place, register: u8) {
        self.vector(opcodes::STORE, register, 0, to);
    }

    /// Code that was built without AVX is slow until the upper halves are cleared.
    pub fn clear_upper_halves(&mut self) {
        self.put(&[0xc5, 0xf8, 0x77]);
    }
}
