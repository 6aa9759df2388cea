//! The quickest ways of a routine, for the two commonest patterns: the lanes of each host vector have one
//! address, or each has the element after that of the lane before.
//!
//! The first and the last lane of the first vector say which to try. Only each vector's first lane is
//! then held to the bounds, and no offsets are worked out.

use std::mem::offset_of;

use super::frame::{Stack, field, scalar};
use super::routines::{ADDRESSES, HOST, ORIGIN, Routine, SPARE, Space, VALUES, Verb};
use super::tables;
use crate::registers::sgpr;
use crate::x86::Place::{Indexed, Memory, Register};
use crate::x86::gpr::{R11, RAX, RCX, RDX};
use crate::x86::{Arithmetic, Condition, Label, Place, Shift, opcodes as op};

impl Routine {
    /// Returns if every lane is active and they have a pattern. Otherwise it keeps what
    /// [`Self::enter`] has set.
    pub fn try_patterns(&mut self) {
        let [contiguous, other] = [self.code.label(), self.code.label()];
        let wide = self.access.lanes == 64;
        let bytes = self.access.bytes;
        self.code.with_constant(Arithmetic::Compare, wide, scalar(sgpr::EXEC), -1);
        self.code.jump_if(Condition::NotEqual, other);
        self.code.load(false, RDX, Memory(ADDRESSES, 4 * (self.width() - 1)));
        self.code.arithmetic(Arithmetic::Subtract, false, RDX, Memory(ADDRESSES, 0));
        if self.access.verb == Verb::Load {
            self.code.jump_if(Condition::NotEqual, contiguous);
            self.serve_pattern(0, other, Self::load_one);
        }
        self.code.bind(contiguous);
        let serve: Option<fn(&mut Self, u8)> = match (self.access.verb, bytes) {
            (Verb::Load, 1 | 2 | 4 | 8 | 16) => Some(Self::load_elements),
            (Verb::Store, 4 | 8 | 16) => Some(Self::store_elements),
            _ => None,
        };
        if let Some(serve) = serve {
            self.code.with_constant(Arithmetic::Compare, false, Register(RDX), self.span(bytes));
            self.code.jump_if(Condition::NotEqual, other);
            self.serve_pattern(bytes, other, serve);
        }
        self.code.bind(other);
    }

    /// From the first lane of a vector to its last.
    fn span(&self, stride: u32) -> i32 {
        stride as i32 * (self.width() - 1)
    }

    /// `serve` finds the offset of a vector's first lane in RDX.
    fn serve_pattern(&mut self, stride: u32, other: Label, serve: fn(&mut Self, u8)) {
        self.check_pattern(stride, other);
        self.find_first(RDX, 0);
        self.note_access(RDX);
        for vector in 0..self.vectors() {
            self.find_first(RDX, vector);
            serve(self, vector);
        }
        self.finish(true);
    }

    fn find_first(&mut self, register: u8, vector: u8) {
        self.code.load(false, register, self.row(ADDRESSES, 0, vector));
        self.code.arithmetic(Arithmetic::Add, false, register, Register(ORIGIN));
    }

    fn check_pattern(&mut self, stride: u32, other: Label) {
        let [wanted, errors, high, ..] = SPARE;
        let has_high_words = self.access.space == Space::Global { wide: true };
        self.code.vector(op::XOR, errors, errors, Register(errors));
        if has_high_words {
            self.spread(high, R11);
        }
        for vector in 0..self.vectors() {
            let addresses = self.row(ADDRESSES, 0, vector);
            self.code.vector(op::BROADCAST, wanted, 0, addresses);
            if stride > 0 {
                self.code.vector(op::ADD, wanted, wanted, tables::multiples(stride));
            }
            self.add_difference(errors, wanted, addresses);
            if has_high_words {
                self.add_difference(errors, high, self.row(ADDRESSES, 1, vector));
            }
            self.find_first(RDX, vector);
            if stride > 0 {
                self.code.with_constant(Arithmetic::Add, true, Register(RDX), self.span(stride));
            }
            self.code.arithmetic(Arithmetic::Compare, true, RDX, Register(RCX));
            self.code.jump_if(Condition::Above, other);
        }
        self.jump_if_any(errors, errors, other);
    }

    /// The bytes of a vector's lanes, from its host vector of that number on.
    fn elements(&self, number: u8) -> Place {
        Indexed(HOST, RDX, 4 * self.width() * i32::from(number))
    }

    /// With one load, since a wider atomic load is a plain one.
    fn load_one(&mut self, vector: u8) {
        if self.words() == 1 {
            self.code.vector(op::BROADCAST, 0, 0, self.elements(0));
            return self.put(0, 0, vector);
        }
        self.code.vector(op::BROADCAST_QUAD, 1, 0, self.elements(0));
        for word in 0..self.words() {
            self.code.vector(op::SHUFFLE.with(word * 0b01_01_01_01), 0, 1, Register(1));
            self.put(0, word, vector);
        }
    }

    fn load_elements(&mut self, vector: u8) {
        let words = self.words();
        let opcode = match self.access.bytes {
            1 => op::EXTEND_BYTES,
            2 => op::EXTEND_HALVES,
            _ => op::LOAD,
        };
        for number in 0..words {
            self.code.vector(opcode, number, 0, self.elements(number));
        }
        match words {
            2 => {
                self.code.vector(op::SHUFFLE.with(0b11_01_11_01), 2, 0, Register(1));
                self.code.vector(op::SHUFFLE.with(0b10_00_10_00), 0, 0, Register(1));
                self.code.load_vector(1, Register(2));
            }
            4 => self.transpose(4),
            _ => {}
        }
        let order = SPARE[0];
        if words > 1 {
            self.code.load_vector(order, tables::places(words, self.width()));
        }
        for word in 0..words {
            if words > 1 {
                self.code.vector(op::PERMUTE, word, order, Register(word));
            }
            self.code.store_vector(self.row(VALUES, word, vector), word);
        }
    }

    fn store_elements(&mut self, vector: u8) {
        let words = self.words();
        let order = SPARE[0];
        if words == 1 {
            self.code.load_vector(0, self.row(VALUES, 0, vector));
        } else {
            self.code.load_vector(order, tables::lanes(words, self.width()));
            for word in 0..words {
                self.code.vector(op::PERMUTE, word, order, self.row(VALUES, word, vector));
            }
        }
        match words {
            2 => {
                self.code.vector(op::UNPACK_HIGH, 2, 0, Register(1));
                self.code.vector(op::UNPACK_LOW, 0, 0, Register(1));
                self.code.load_vector(1, Register(2));
            }
            4 => self.transpose(4),
            _ => {}
        }
        for number in 0..words {
            self.code.store_vector(self.elements(number), number);
        }
    }

    /// Sets `HOST` for words of the stack at a scalar address, which are whole rows.
    pub fn find_frame_rows(&mut self) {
        let words = self.words().into();
        let row_shift = (4 * u32::from(self.access.lanes)).ilog2() as u8;
        let code = &mut self.code;
        // An address that is not aligned becomes one that is far outside.
        code.shift(Shift::RotateRight, false, ORIGIN, Some(2));
        code.load_address(RDX, Memory(ORIGIN, words));
        code.load(true, HOST, field!(stack));
        code.load(false, RCX, Memory(HOST, offset_of!(Stack, words) as i32));
        code.arithmetic(Arithmetic::Compare, true, RDX, Register(RCX));
        code.jump_if(Condition::Above, self.missed);
        code.shift(Shift::Left, true, RAX, Some(row_shift));
        code.load(true, HOST, Memory(HOST, offset_of!(Stack, host) as i32));
        code.arithmetic(Arithmetic::Add, true, HOST, Register(RAX));
    }

    /// Between `HOST` and `VALUES`. Then it returns.
    pub fn copy_rows(&mut self) {
        let partial = self.code.label();
        let wide = self.access.lanes == 64;
        self.code.with_constant(Arithmetic::Compare, wide, scalar(sgpr::EXEC), -1);
        self.code.jump_if(Condition::NotEqual, partial);
        self.copy_active();
        self.code.bind(partial);
        self.is_partial = true;
        self.copy_active();
    }

    fn copy_active(&mut self) {
        let [from, to] =
            if self.access.verb == Verb::Load { [HOST, VALUES] } else { [VALUES, HOST] };
        for vector in 0..self.vectors() {
            let exec = self.is_partial.then(|| self.load_exec(vector));
            for word in 0..self.words() {
                self.code.load_vector(0, self.row(from, word, vector));
                if let Some(exec) = exec {
                    self.code.load_vector(1, self.row(to, word, vector));
                    self.keep_active(exec, 0, 1);
                }
                self.code.store_vector(self.row(to, word, vector), 0);
            }
        }
        self.finish(true);
    }
}
