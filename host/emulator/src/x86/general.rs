//! Instructions on general registers. Those that take `wide` have 64 bits with it, and else 32.

use super::{Assembler, Label, Place};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arithmetic {
    Add = 0,
    Or = 1,
    AddWithCarry = 2,
    SubtractWithBorrow = 3,
    And = 4,
    Subtract = 5,
    Xor = 6,
    Compare = 7,
}

#[derive(Clone, Copy)]
pub(crate) enum Shift {
    RotateRight = 1,
    Left = 4,
    Right = 5,
    RightSigned = 7,
}

#[derive(Clone, Copy)]
pub(crate) enum Condition {
    Overflow = 0,
    /// Or a carry.
    Below = 2,
    NotBelow = 3,
    Equal = 4,
    NotEqual = 5,
    NotAbove = 6,
    Above = 7,
    Negative = 8,
    Less = 12,
    NotLess = 13,
    NotGreater = 14,
    Greater = 15,
}

impl Assembler {
    fn general(&mut self, wide: bool, opcode: &[u8], register: u8, place: Place) {
        let extension = u8::from(wide) << 3 | register >> 3 << 2 | place.extensions();
        if extension != 0 {
            self.put(&[0x40 | extension]);
        }
        self.put(opcode);
        self.put_operands(register, place, 1);
    }

    pub fn load(&mut self, wide: bool, register: u8, from: Place) {
        self.general(wide, &[0x8b], register, from);
    }

    /// Extends 1, 2, 4 or 8 bytes of memory with zeros.
    pub fn load_bytes(&mut self, bytes: usize, register: u8, from: Place) {
        match bytes {
            1 => self.general(false, &[0x0f, 0xb6], register, from),
            2 => self.general(false, &[0x0f, 0xb7], register, from),
            _ => self.load(bytes == 8, register, from),
        }
    }

    /// Extends a word with its sign.
    pub fn load_signed(&mut self, register: u8, from: Place) {
        self.general(true, &[0x63], register, from);
    }

    pub fn load_address(&mut self, register: u8, of: Place) {
        self.general(true, &[0x8d], register, of);
    }

    /// Leaves the flags as they are.
    pub fn load_constant(&mut self, register: u8, value: u64) {
        let wide = value >> 32 != 0;
        self.put(&[0x40 | u8::from(wide) << 3 | register >> 3, 0xb8 | register & 7]);
        self.put(&value.to_le_bytes()[..if wide { 8 } else { 4 }]);
    }

    pub fn store(&mut self, wide: bool, to: Place, register: u8) {
        self.general(wide, &[0x89], register, to);
    }

    /// Stores 1, 2, 4 or 8 bytes of one of the first four registers.
    pub fn store_bytes(&mut self, bytes: usize, to: Place, register: u8) {
        if bytes == 2 {
            self.put(&[0x66]);
        }
        self.general(bytes == 8, &[if bytes == 1 { 0x88 } else { 0x89 }], register, to);
    }

    pub fn update(&mut self, kind: Arithmetic, wide: bool, place: Place, register: u8) {
        self.general(wide, &[(kind as u8) << 3 | 1], register, place);
    }

    pub fn arithmetic(&mut self, kind: Arithmetic, wide: bool, register: u8, other: Place) {
        self.general(wide, &[(kind as u8) << 3 | 3], register, other);
    }

    pub fn with_constant(&mut self, kind: Arithmetic, wide: bool, place: Place, value: i32) {
        let is_short = i8::try_from(value).is_ok();
        self.general(wide, &[if is_short { 0x83 } else { 0x81 }], kind as u8, place);
        self.put(&value.to_le_bytes()[..if is_short { 1 } else { 4 }]);
    }

    pub fn multiply(&mut self, wide: bool, register: u8, by: Place) {
        self.general(wide, &[0x0f, 0xaf], register, by);
    }

    /// By CL, if no count is given.
    pub fn shift(&mut self, kind: Shift, wide: bool, register: u8, count: Option<u8>) {
        self.shift_in(kind, wide, Place::Register(register), count);
    }

    pub fn shift_in(&mut self, kind: Shift, wide: bool, place: Place, count: Option<u8>) {
        let opcode = if count.is_some() { 0xc1 } else { 0xd3 };
        self.general(wide, &[opcode], kind as u8, place);
        self.put(count.as_slice());
    }

    /// Sets the carry flag if there is no bit.
    pub fn trailing_zeros(&mut self, wide: bool, register: u8, of: Place) {
        self.put(&[0xf3]);
        self.general(wide, &[0x0f, 0xbc], register, of);
    }

    pub fn count_ones(&mut self, wide: bool, register: u8, of: Place) {
        self.put(&[0xf3]);
        self.general(wide, &[0x0f, 0xb8], register, of);
    }

    pub fn change_bit(&mut self, value: bool, wide: bool, register: u8, number: u8) {
        self.general(
            wide,
            &[0x0f, if value { 0xab } else { 0xb3 }],
            number,
            Place::Register(register),
        );
    }

    pub fn test(&mut self, wide: bool, register: u8) {
        self.general(wide, &[0x85], register, Place::Register(register));
    }

    pub fn load_if(&mut self, condition: Condition, wide: bool, register: u8, from: Place) {
        self.general(wide, &[0x0f, 0x40 | condition as u8], register, from);
    }

    /// Gives one of the first four registers 1 or 0.
    pub fn set_if(&mut self, condition: Condition, register: u8) {
        self.general(false, &[0x0f, 0x90 | condition as u8], 0, Place::Register(register));
        self.general(false, &[0x0f, 0xb6], register, Place::Register(register));
    }

    pub fn push(&mut self, register: u8) {
        self.put(&[0x40 | register >> 3, 0x50 | register & 7]);
    }

    pub fn pop(&mut self, register: u8) {
        self.put(&[0x40 | register >> 3, 0x58 | register & 7]);
    }

    pub fn jump(&mut self, target: Label) {
        self.put_jump(&[0xe9], target);
    }

    pub fn jump_if(&mut self, condition: Condition, target: Label) {
        self.put_jump(&[0x0f, 0x80 | condition as u8], target);
    }

    pub fn call(&mut self, target: Label) {
        self.put_jump(&[0xe8], target);
    }

    pub fn call_through(&mut self, pointer: Place) {
        self.general(false, &[0xff], 2, pointer);
    }

    pub fn ret(&mut self) {
        self.put(&[0xc3]);
    }
}
