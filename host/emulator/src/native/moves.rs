//! How a routine moves values, once its offsets are known to be inside.
//!
//! Where the lanes of each host vector read within its width, one load and a permutation serve them.
//! Others are gathered.

use super::frame::{DATA, scalar};
use super::routines::{HOST, MASKS, OFFSETS, QUADS, Routine, SPARE, VALUES, Verb};
use crate::registers::sgpr;
use crate::x86::Place::{Indexed, Memory, Register};
use crate::x86::gpr::{R9, R10, R11, RAX, RCX, RDX};
use crate::x86::{Arithmetic, Condition, Label, Shift, opcodes as op};

/// Points to the offsets of the vector that a loop is at.
const CURSOR: u8 = R9;

impl Routine {
    pub fn load(&mut self) {
        let [distance, all, spare, limit, ..] = SPARE;
        let bytes = self.access.bytes;
        let gather = self.code.label();
        // The first and the last word of each lane must be in the load, and its bytes must not cross a word.
        self.spread_constant(limit, 4 * (u32::from(self.words()) - 1));
        self.code.vector(op::XOR, all, all, Register(all));
        for vector in 0..self.vectors() {
            self.distance_from_first(distance, vector);
            self.code.vector(op::OR, all, all, Register(distance));
            if bytes > 4 {
                self.code.vector(op::ADD, spare, distance, Register(limit));
                self.code.vector(op::OR, all, all, Register(spare));
            }
        }
        self.spread_constant(limit, !(4 * self.width() as u32 - bytes.min(4)));
        self.jump_if_any(all, limit, gather);
        self.permute();
        self.finish(true);

        self.code.bind(gather);
        self.each_vector(Self::gather);
        self.finish(true);
    }

    fn distance_from_first(&mut self, register: u8, vector: u8) {
        self.code.vector(op::BROADCAST, register, 0, Register(vector));
        self.code.vector(op::SUBTRACT, register, vector, Register(register));
    }

    fn permute(&mut self) {
        let [distance, index, loaded, value, ones, shifts, _] = SPARE;
        let bytes = self.access.bytes;
        if bytes != 4 {
            self.spread_constant(ones, if bytes > 4 { 1 } else { 24 });
        }
        for vector in 0..self.vectors() {
            self.code.short(op::WORD_OF_VECTOR, vector, Register(RAX));
            self.code.load_vector(loaded, Indexed(HOST, RAX, 0));
            self.distance_from_first(distance, vector);
            self.code.shift_vector(op::RIGHT_BY.with(2), index, distance);
            for word in 0..self.words() {
                if word > 0 {
                    self.code.vector(op::ADD, index, index, Register(ones));
                }
                self.code.vector(op::PERMUTE, value, index, Register(loaded));
                if bytes < 4 {
                    self.code.shift_vector(op::LEFT_BY.with(3), shifts, distance);
                    self.code.vector(op::AND, shifts, shifts, Register(ones));
                    self.code.vector(op::RIGHT, value, value, Register(shifts));
                }
                self.put(value, word, vector);
            }
        }
    }

    /// Stores the loaded `value` to the active lanes of a row.
    pub fn put(&mut self, value: u8, word: u8, vector: u8) {
        let old = SPARE[6];
        let row = self.row(VALUES, word, vector);
        if let unused @ 1.. = 32_u32.saturating_sub(8 * self.access.bytes) as u8 {
            self.code.shift_vector(op::LEFT_BY.with(unused), value, value);
            self.code.shift_vector(op::RIGHT_BY.with(unused), value, value);
        }
        if self.is_partial {
            let exec = self.load_exec(vector);
            self.code.load_vector(old, row);
            self.keep_active(exec, value, old);
        }
        self.code.store_vector(row, value);
    }

    /// A loop in which `body` finds the offsets at `CURSOR`, and its own rows and bits as vector 0.
    fn each_vector(&mut self, body: fn(&mut Self)) {
        let start = self.code.label();
        let width = self.width();
        self.store_offsets();
        self.code.load_address(CURSOR, Memory(DATA, OFFSETS));
        self.code.load_address(R10, Memory(CURSOR, 4 * i32::from(self.access.lanes)));
        self.code.bind(start);
        body(self);
        for (pointer, stride) in [(MASKS, width / 8), (VALUES, 4 * width), (CURSOR, 4 * width)] {
            self.code.with_constant(Arithmetic::Add, true, Register(pointer), stride);
        }
        self.code.arithmetic(Arithmetic::Compare, true, CURSOR, Register(R10));
        self.code.jump_if(Condition::NotEqual, start);
    }

    /// Loads 16 bytes for each lane. The host's own gathers are slow on many processors.
    fn gather(&mut self) {
        for lane in 0..self.width() {
            let register = lane as u8 % 4;
            let source = Indexed(HOST, RAX, 0);
            self.code.load(false, RAX, Memory(CURSOR, 4 * lane));
            match lane as u8 / 4 {
                0 => self.code.short(op::LOAD, register, source),
                quarter => {
                    self.code.vector(op::INSERT_QUAD.with(quarter), register, register, source)
                }
            }
        }
        self.transpose(self.words());
        for word in 0..self.words() {
            self.put(word, word, 0);
        }
    }

    /// Transposes each 4 by 4 matrix in the first four registers, but gives only `count` of them.
    pub fn transpose(&mut self, count: u8) {
        for (pair, opcode) in (0..count.div_ceil(2)).zip([op::UNPACK_LOW, op::UNPACK_HIGH]) {
            self.code.vector(opcode, 4 + 2 * pair, 0, Register(1));
            self.code.vector(opcode, 5 + 2 * pair, 2, Register(3));
        }
        for register in 0..count {
            let halves = if register % 2 == 0 { 0b01_00_01_00 } else { 0b11_10_11_10 };
            let first = 4 + (register & 2);
            self.code.vector(op::SHUFFLE.with(halves), register, first, Register(first + 1));
        }
    }

    pub fn store(&mut self) {
        let scatter = self.code.label();
        if self.access.verb == Verb::Count {
            let [all, odd, ..] = SPARE;
            for vector in 1..self.vectors() {
                self.code.vector(op::OR, all, if vector == 1 { 0 } else { all }, Register(vector));
            }
            self.spread_constant(odd, 3);
            self.jump_if_any(all, odd, self.missed);
        }
        if self.access.verb == Verb::Store && self.access.bytes == 4 {
            self.store_neighbours(scatter);
        }
        self.code.bind(scatter);
        if self.is_partial {
            self.scatter_active();
        } else {
            self.each_vector(Self::scatter);
        }
        self.finish(true);
    }

    /// Returns if each lane has the word after that of the lane before, and else goes to `otherwise`.
    fn store_neighbours(&mut self, otherwise: Label) {
        let [start, error, all, zero, value, ..] = SPARE;
        let width = self.width();
        self.code.vector(op::XOR, all, all, Register(all));
        if self.is_partial {
            // Where lane 0 would be, which may be before the memory.
            self.code.short(op::WORD_OF_VECTOR, 0, Register(RDX));
            self.code.arithmetic(Arithmetic::Subtract, true, RDX, Register(R11));
            self.spread(start, RDX);
            self.code.vector(op::XOR, zero, zero, Register(zero));
        }
        for vector in 0..self.vectors() {
            if self.is_partial {
                self.code.vector(op::SUBTRACT, error, vector, Register(start));
                self.code.vector(op::XOR, error, error, self.lane_bytes(vector));
                let exec = self.load_exec(vector);
                self.keep_active(exec, error, zero);
            } else {
                self.distance_from_first(error, vector);
                self.code.vector(op::XOR, error, error, self.lane_bytes(0));
            }
            self.code.vector(op::OR, all, all, Register(error));
        }
        self.jump_if_any(all, all, otherwise);
        for vector in 0..self.vectors() {
            self.code.load_vector(value, self.row(VALUES, 0, vector));
            if !self.is_partial {
                self.code.short(op::WORD_OF_VECTOR, vector, Register(RAX));
                self.code.store_vector(Indexed(HOST, RAX, 0), value);
                continue;
            }
            let place = Indexed(HOST, RDX, 4 * width * i32::from(vector));
            let exec = self.load_exec(vector);
            if self.access.is_avx512 {
                self.code.masked(op::STORE, exec, value, 0, place);
            } else {
                self.code.vector(op::STORE_BY_SIGNS, value, exec, place);
            }
        }
        self.finish(true);
    }

    /// Stores `size` bytes of RCX, from byte `skipped` of the lane whose offset is in RAX.
    fn store_piece(&mut self, size: u32, skipped: u32) {
        let place = Indexed(HOST, RAX, skipped as i32);
        match self.access.verb {
            Verb::Count => self.code.update(Arithmetic::Add, false, place, RCX),
            _ => self.code.store_bytes(size as usize, place, RCX),
        }
    }

    fn scatter(&mut self) {
        let bytes = self.access.bytes;
        let width = self.width();
        if bytes > 4 {
            for word in 0..4 {
                self.code.load_vector(word, self.row(VALUES, word.min(self.words() - 1), 0));
            }
            self.transpose(4);
            for register in 0..4 {
                self.code
                    .store_vector(Memory(DATA, QUADS + 4 * width * i32::from(register)), register);
            }
        }
        for lane in 0..width {
            let quad = QUADS + 4 * width * (lane % 4) + 16 * (lane / 4);
            self.code.load(false, RAX, Memory(CURSOR, 4 * lane));
            if bytes == 16 {
                self.code.short(op::LOAD, 0, Memory(DATA, quad));
                self.code.short(op::STORE, 0, Indexed(HOST, RAX, 0));
            } else if bytes > 4 {
                for skipped in (0..bytes).step_by(8) {
                    self.code.load(true, RCX, Memory(DATA, quad + skipped as i32));
                    self.store_piece((bytes - skipped).min(8), skipped);
                }
            } else {
                self.code.load(false, RCX, Memory(VALUES, 4 * lane));
                self.store_piece(bytes, 0);
            }
        }
    }

    /// Lane by lane. Two words are one store, since 64-bit atomic stores are plain ones.
    fn scatter_active(&mut self) {
        let wide = self.access.lanes == 64;
        let bytes = self.access.bytes;
        let row_bytes = 4 * i32::from(self.access.lanes);
        let start = self.code.label();
        self.code.load(wide, RDX, scalar(sgpr::EXEC));
        self.code.bind(start);
        self.code.trailing_zeros(true, R11, Register(RDX));
        self.code.shift(Shift::Left, false, R11, Some(2));
        self.code.load(false, RAX, Indexed(DATA, R11, OFFSETS));
        for skipped in (0..bytes).step_by(8) {
            let word = |index: i32| Indexed(VALUES, R11, row_bytes * (skipped as i32 / 4 + index));
            self.code.load(false, RCX, word(0));
            if bytes - skipped >= 8 {
                self.code.load(false, R10, word(1));
                self.code.shift(Shift::Left, true, R10, Some(32));
                self.code.arithmetic(Arithmetic::Or, true, RCX, Register(R10));
            }
            self.store_piece((bytes - skipped).min(8), skipped);
        }
        self.code.load_address(RAX, Memory(RDX, -1));
        self.code.arithmetic(Arithmetic::And, true, RDX, Register(RAX));
        self.code.jump_if(Condition::NotEqual, start);
    }
}
