//! The routines through which compiled code loads and stores, one for each kind of access.
//!
//! A routine turns the lanes' addresses into offsets in one piece of host memory, and checks them all
//! with one comparison. If any is outside, it does nothing and says so, and the interpreter takes over.
//! `patterns` serves lanes that have one address or neighbouring ones, and `moves` all others.
//!
//! Loads may read up to [`OVERREAD`](crate::memory::OVERREAD) bytes more than a lane asks for.

use std::mem::offset_of;
use std::sync::Mutex;

use super::data::Data;
use super::frame::{DATA, PASS_MASKS, SCALARS, Stack, field, scalar};
use super::sites::note_read;
use super::tables::{self, TABLES};
use super::words::TRUTH;
use crate::memory::{Window, lock};
use crate::registers::{Row, sgpr};
use crate::x86::Place::{Indexed, Memory, Register};
use crate::x86::gpr::{R8, R9, R10, R11, RAX, RCX, RDI, RDX, RSI};
use crate::x86::{
    Arithmetic, Assembler, Condition, Executable, Label, Place, Shift, opcodes as op,
};

/// What a routine takes. The addresses are `ORIGIN` plus the words of the rows at `ADDRESSES`.
pub(super) const ORIGIN: u8 = RAX;
pub(super) const ADDRESSES: u8 = R9;
/// The first row that it loads or stores.
pub(super) const VALUES: u8 = RDI;
/// For global memory: the window, and the highest low word that a lane may have.
pub(super) const WINDOW: u8 = R8;
pub(super) const HIGHEST: u8 = RDX;

/// Once the lanes are checked, where their offsets count from.
pub(super) const HOST: u8 = RSI;
/// Points to a scalar register 0, from which the bits of EXEC are found.
pub(super) const MASKS: u8 = PASS_MASKS;
/// The offsets are in the first vector registers, and these are free.
pub(super) const SPARE: [u8; 7] = [8, 9, 10, 11, 12, 13, 14];
const ACTIVE: u8 = 15;
/// Room for the offsets of all lanes, and then for four vectors.
pub(super) const OFFSETS: i32 = Data::SLOTS;
pub(super) const QUADS: i32 = Data::SLOTS + 4 * 64;

/// Stands for the addresses of an access that has none in vector registers.
pub(super) static ZEROS: [Row; 2] = [Row([0; _]); _];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verb {
    Load,
    Store,
    /// An atomic sum of words in LDS, which returns nothing.
    Count,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Space {
    Lds,
    /// For up to one word.
    Stack,
    /// Whole words of the stack, at one address for all lanes.
    Frame,
    /// The row that `ORIGIN` points to.
    Register,
    /// With `wide`, each lane has a high word too.
    Global {
        wide: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Access {
    pub verb: Verb,
    pub space: Space,
    pub bytes: u32,
    pub lanes: u8,
    pub is_avx512: bool,
}

/// The address of the routine, which lasts for good. It gives EAX 1 if it has served the access, else 0.
pub(super) fn routine(access: Access) -> Option<u64> {
    static ALL: Mutex<Vec<(Access, Executable)>> = Mutex::new(Vec::new());
    let mut all = lock(&ALL);
    if !all.iter().any(|(known, _)| *known == access) {
        let code = Executable::new(&Routine::emit(access))?;
        all.push((access, code));
    }
    let (_, code) = all.iter().find(|(known, _)| *known == access)?;
    Some(code.start().expose_provenance() as u64)
}

pub(super) struct Routine {
    pub code: Assembler,
    pub access: Access,
    pub missed: Label,
    /// Some lanes are inactive. They have been given the offset of the first active one.
    pub is_partial: bool,
}

impl Routine {
    fn emit(access: Access) -> Vec<u8> {
        let mut code = Assembler::new(access.is_avx512);
        let missed = code.label();
        let mut routine = Self { code, access, missed, is_partial: false };
        routine.code.load_constant(TABLES, tables::address());
        routine.code.load(true, MASKS, Register(SCALARS));
        match access.space {
            Space::Frame => {
                routine.find_frame_rows();
                routine.copy_rows();
            }
            Space::Register => {
                routine.code.load(true, HOST, Register(ORIGIN));
                routine.copy_rows();
            }
            Space::Stack => {
                routine.find_stack_offsets();
                routine.serve_active();
            }
            Space::Lds | Space::Global { .. } => {
                routine.enter();
                routine.try_patterns();
                routine.find_offsets();
                routine.serve_active();
            }
        }
        routine.code.bind(missed);
        routine.finish(false);
        routine.code.finish()
    }

    /// Once the offsets are found.
    fn serve_active(&mut self) {
        let [partial, idle] = [self.code.label(), self.code.label()];
        let wide = self.access.lanes == 64;
        self.code.with_constant(Arithmetic::Compare, wide, scalar(sgpr::EXEC), -1);
        self.code.jump_if(Condition::NotEqual, partial);
        self.serve();

        self.code.bind(partial);
        self.is_partial = true;
        self.code.trailing_zeros(wide, R11, scalar(sgpr::EXEC));
        self.code.jump_if(Condition::Below, idle);
        self.replace_inactive();
        self.serve();

        self.code.bind(idle);
        self.finish(true);
    }

    pub fn finish(&mut self, is_served: bool) {
        self.code.load_constant(RAX, is_served.into());
        self.code.ret();
    }

    /// The host vectors of a wave.
    pub fn vectors(&self) -> u8 {
        self.access.lanes / self.width() as u8
    }

    /// The lanes of a host vector.
    pub fn width(&self) -> i32 {
        self.code.vector_bytes() as i32 / 4
    }

    pub fn words(&self) -> u8 {
        self.access.bytes.div_ceil(4) as u8
    }

    /// One vector of the row that is `word` rows after `base`.
    pub fn row(&self, base: u8, word: u8, vector: u8) -> Place {
        Memory(
            base,
            4 * (i32::from(word) * i32::from(self.access.lanes) + i32::from(vector) * self.width()),
        )
    }

    pub fn spread(&mut self, vector: u8, general: u8) {
        if self.access.is_avx512 {
            return self.code.vector(op::BROADCAST_GENERAL, vector, 0, Register(general));
        }
        self.code.short(op::VECTOR_OF_WORD, vector, Register(general));
        self.code.vector(op::BROADCAST, vector, 0, Register(vector));
    }

    /// Overwrites EAX.
    pub fn spread_constant(&mut self, vector: u8, value: u32) {
        self.code.load_constant(RAX, value.into());
        self.spread(vector, RAX);
    }

    /// Sets the bits of `all` in which the other two differ.
    pub fn add_difference(&mut self, all: u8, first: u8, second: Place) {
        let [x, y, z] = TRUTH;
        if self.access.is_avx512 {
            return self.code.vector(op::TRUTH_TABLE.with(x | y ^ z), all, first, second);
        }
        let difference = SPARE[6];
        self.code.vector(op::XOR, difference, first, second);
        self.code.vector(op::OR, all, all, Register(difference));
    }

    /// Jumps if two vectors have a bit in common.
    pub fn jump_if_any(&mut self, first: u8, second: u8, target: Label) {
        if self.access.is_avx512 {
            self.code.vector(op::MASK_OF_COMMON_BITS, 1, first, Register(second));
            self.code.short(op::TEST_MASKS, 1, Register(1));
        } else {
            self.code.vector(op::TEST, first, 0, Register(second));
        }
        self.code.jump_if(Condition::NotEqual, target);
    }

    /// Gives the register that has a vector's part of EXEC: a mask register, or else signs.
    pub fn load_exec(&mut self, vector: u8) -> u8 {
        let bits = Memory(MASKS, 4 * i32::from(sgpr::EXEC) + i32::from(vector) * self.width() / 8);
        if self.access.is_avx512 {
            self.code.short(op::LOAD_MASK, 1, bits);
            return 1;
        }
        self.code.vector(op::BROADCAST_BYTE, ACTIVE, 0, bits);
        self.code.vector(op::LEFT, ACTIVE, ACTIVE, tables::to_sign());
        ACTIVE
    }

    /// Gives the inactive lanes of `register` those of `other`. `exec` is from [`Self::load_exec`].
    pub fn keep_active(&mut self, exec: u8, register: u8, other: u8) {
        if self.access.is_avx512 {
            self.code.masked(op::BLEND_BY_MASK, exec, register, other, Register(register));
        } else {
            self.code.vector(
                op::BLEND_BY_SIGNS.with(exec << 4),
                register,
                other,
                Register(register),
            );
        }
    }

    pub fn store_offsets(&mut self) {
        for vector in 0..self.vectors() {
            self.code
                .store_vector(Memory(DATA, OFFSETS + i32::from(vector) * 4 * self.width()), vector);
        }
    }

    /// Sets `HOST`, and leaves in ECX the highest offset that is inside.
    fn enter(&mut self) {
        if self.access.space != Space::Lds {
            return self.enter_window();
        }
        self.code.load(true, HOST, field!(lds));
        self.code.load(false, RCX, field!(lds_size));
        self.code.with_constant(
            Arithmetic::Subtract,
            false,
            Register(RCX),
            self.access.bytes as i32,
        );
        self.code.jump_if(Condition::Below, self.missed);
    }

    fn find_offsets(&mut self) {
        let [shift, high, ones, same, ..] = SPARE;
        self.spread(shift, ORIGIN);
        for vector in 0..self.vectors() {
            self.code.vector(op::ADD, vector, shift, self.row(ADDRESSES, 0, vector));
        }
        if self.access.space != (Space::Global { wide: true }) {
            return;
        }
        // A lane with another high word gets an offset that is outside.
        self.spread(high, R11);
        self.spread_constant(ones, u32::MAX);
        for vector in 0..self.vectors() {
            let words = self.row(ADDRESSES, 1, vector);
            if self.access.is_avx512 {
                self.code.vector(op::EQUAL, 1, high, words);
                self.keep_active(1, vector, ones);
            } else {
                self.code.vector(op::EQUAL, same, high, words);
                self.code.vector(op::XOR, same, same, Register(ones));
                self.code.vector(op::OR, vector, vector, Register(same));
            }
        }
    }

    /// Does what [`Self::enter`] does, too.
    fn find_stack_offsets(&mut self) {
        let [origin, words, odd, byte, ..] = SPARE;
        let bytes = self.access.bytes;
        let row_shift = (4 * u32::from(self.access.lanes)).ilog2() as u8;
        self.code.load(true, RCX, field!(stack));
        self.code.load(true, HOST, Memory(RCX, offset_of!(Stack, host) as i32));
        self.code.load(false, RCX, Memory(RCX, offset_of!(Stack, words) as i32));
        self.spread(origin, ORIGIN);
        self.spread(words, RCX);
        self.code.shift(Shift::Left, false, RCX, Some(row_shift));
        self.code.with_constant(Arithmetic::Subtract, false, Register(RCX), bytes as i32);
        self.code.jump_if(Condition::Below, self.missed);
        for vector in 0..self.vectors() {
            // What is not aligned, or is past the end, counts as the first word outside.
            self.code.vector(op::ADD, vector, origin, self.row(ADDRESSES, 0, vector));
            if bytes < 4 {
                self.code.shift_vector(op::LEFT_BY.with(30), byte, vector);
                self.code.shift_vector(op::RIGHT_BY.with(30), byte, byte);
            }
            self.code.shift_vector(op::LEFT_BY.with(32 - bytes.ilog2() as u8), odd, vector);
            self.code.shift_vector(op::RIGHT_BY.with(2), vector, vector);
            self.code.vector(op::OR, vector, vector, Register(odd));
            self.code.vector(op::MIN, vector, vector, Register(words));
            self.code.shift_vector(op::LEFT_BY.with(row_shift), vector, vector);
            self.code.vector(op::ADD, vector, vector, self.lane_bytes(vector));
            if bytes < 4 {
                self.code.vector(op::OR, vector, vector, Register(byte));
            }
        }
    }

    /// Four times the number of each lane of a vector.
    pub fn lane_bytes(&self, vector: u8) -> Place {
        tables::lane_bytes(self.width() * i32::from(vector))
    }

    /// Also makes `ORIGIN` what turns a low word into an offset, and R11 the high word of the window.
    fn enter_window(&mut self) {
        let code = &mut self.code;
        let length = match self.access.verb {
            Verb::Load => offset_of!(Window, readable),
            _ => offset_of!(Window, writable),
        };
        code.load(false, RCX, Memory(WINDOW, length as i32));
        code.with_constant(Arithmetic::Subtract, true, Register(RCX), self.access.bytes as i32);
        code.jump_if(Condition::Below, self.missed);
        code.load(true, HOST, Memory(WINDOW, offset_of!(Window, host) as i32));
        // What a lane has if it points to the window's start.
        code.load(true, R10, Memory(WINDOW, offset_of!(Window, start) as i32));
        code.arithmetic(Arithmetic::Subtract, true, R10, Register(ORIGIN));
        if self.access.space == (Space::Global { wide: true }) {
            code.load(true, R11, Register(R10));
            code.shift(Shift::Right, true, R11, Some(32));
            code.load(false, R10, Register(R10));
        } else {
            // Lanes cannot reach what is before the origin, so the window starts there at the earliest.
            code.load_constant(R11, 0);
            code.load_if(Condition::Negative, true, R11, Register(R10));
            code.arithmetic(Arithmetic::Subtract, true, HOST, Register(R11));
            code.arithmetic(Arithmetic::Subtract, true, R10, Register(R11));
            code.arithmetic(Arithmetic::Add, true, RCX, Register(R11));
            code.jump_if(Condition::Negative, self.missed);
        }
        code.arithmetic(Arithmetic::Subtract, true, HIGHEST, Register(R10));
        code.jump_if(Condition::Below, self.missed);
        code.arithmetic(Arithmetic::Compare, true, HIGHEST, Register(RCX));
        code.load_if(Condition::Below, false, RCX, Register(HIGHEST));
        code.load_constant(ORIGIN, 0);
        code.arithmetic(Arithmetic::Subtract, false, ORIGIN, Register(R10));
    }

    /// R11 has the first active lane, and then four times that.
    fn replace_inactive(&mut self) {
        let first = SPARE[0];
        self.store_offsets();
        self.code.shift(Shift::Left, false, R11, Some(2));
        self.code.vector(op::BROADCAST, first, 0, Indexed(DATA, R11, OFFSETS));
        for vector in 0..self.vectors() {
            let exec = self.load_exec(vector);
            self.keep_active(exec, vector, first);
        }
    }

    /// Tells the scheduler of the access, whose first offset is in `first`. Overwrites that, RCX and R10.
    pub fn note_access(&mut self, first: u8) {
        match (self.access.verb, self.access.space) {
            (Verb::Load, Space::Lds | Space::Global { .. }) => {
                self.code.arithmetic(Arithmetic::Add, true, first, Register(HOST));
                note_read(
                    &mut self.code,
                    first,
                    (self.access.space != Space::Lds).then_some(WINDOW),
                );
            }
            (_, Space::Global { .. }) => {
                self.code.load_constant(RCX, 1);
                self.code.store_bytes(1, field!(has_stored), RCX);
                self.code.load(true, R10, field!(unfenced));
                self.code.store_bytes(1, Memory(R10, 0), RCX);
            }
            _ => {}
        }
    }

    /// Checks the offsets, moves the values, and returns.
    fn serve(&mut self) {
        let [last, largest, ..] = SPARE;
        self.spread(last, RCX);
        for vector in 0..self.vectors() {
            self.code.vector(
                op::MAX,
                largest,
                if vector == 0 { last } else { largest },
                Register(vector),
            );
        }
        self.code.vector(op::XOR, largest, largest, Register(last));
        self.jump_if_any(largest, largest, self.missed);
        self.code.short(op::WORD_OF_VECTOR, 0, Register(RDX));
        self.note_access(RDX);
        match self.access.verb {
            Verb::Load => self.load(),
            _ => self.store(),
        }
    }
}
