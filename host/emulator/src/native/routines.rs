//! The routines through which compiled code loads and stores, one for each kind of access.
//!
//! A routine turns the lanes' addresses into offsets in one piece of host memory, and checks them all
//! with one comparison. If any is outside, it does nothing and says so, and the interpreter takes over.
//! Where the lanes of each host vector read within its width, one load and a permutation serve them.
//! That covers neighbouring lanes, one place for all, and rows of a 2D block. Others are gathered.
//!
//! Loads may read up to [`OVERREAD`](crate::memory::OVERREAD) bytes more than a lane asks for.

use std::mem::offset_of;
use std::sync::Mutex;

use super::data::Data;
use super::frame::{DATA, PASS_MASKS, PASS_ROWS, SCALARS, Stack, field, scalar};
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
const TABLES: u8 = PASS_ROWS;
/// Points to a scalar register 0, from which the bits of EXEC are found.
pub(super) const MASKS: u8 = PASS_MASKS;
/// The offsets are in the first vector registers, and these are free.
pub(super) const SPARE: [u8; 7] = [8, 9, 10, 11, 12, 13, 14];
const ACTIVE: u8 = 15;
/// Room for the offsets of all lanes, and then for four vectors.
pub(super) const OFFSETS: i32 = Data::SLOTS;
pub(super) const QUADS: i32 = Data::SLOTS + 4 * 64;

#[repr(C, align(64))]
struct Tables {
    /// Four times each lane's number.
    lane_bytes: [u32; 64],
    /// Moves each lane's bit of a repeated byte to the sign.
    to_sign: [u32; 8],
}

/// Stands for the addresses of an access that has none in vector registers.
pub(super) static ZEROS: [Row; 2] = [Row([0; _]); _];

static TABLE: Tables = {
    let mut lane_bytes = [0; 64];
    let mut lane = 0;
    while lane < lane_bytes.len() {
        lane_bytes[lane] = 4 * lane as u32;
        lane += 1;
    }
    Tables { lane_bytes, to_sign: [7, 6, 5, 4, 3, 2, 1, 0] }
};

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
    /// For whole words only.
    Stack,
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
        let [missed, partial, idle] = [(); 3].map(|()| code.label());
        let mut routine = Self { code, access, missed, is_partial: false };
        let wide = access.lanes == 64;
        routine.code.load_constant(TABLES, std::ptr::from_ref(&TABLE).expose_provenance() as u64);
        routine.code.load(true, MASKS, Register(SCALARS));
        routine.find_offsets();
        routine.code.with_constant(Arithmetic::Compare, wide, scalar(sgpr::EXEC), -1);
        routine.code.jump_if(Condition::NotEqual, partial);
        routine.serve();

        routine.code.bind(partial);
        routine.is_partial = true;
        routine.code.trailing_zeros(wide, R11, scalar(sgpr::EXEC));
        routine.code.jump_if(Condition::Below, idle);
        routine.replace_inactive();
        routine.serve();

        routine.code.bind(idle);
        routine.finish(true);
        routine.code.bind(missed);
        routine.finish(false);
        routine.code.finish()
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
        self.code.short(op::VECTOR_OF_WORD, vector, Register(general));
        self.code.vector(op::BROADCAST, vector, 0, Register(vector));
    }

    /// Overwrites EAX.
    pub fn spread_constant(&mut self, vector: u8, value: u32) {
        self.code.load_constant(RAX, value.into());
        self.spread(vector, RAX);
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
        self.code.vector(
            op::LEFT,
            ACTIVE,
            ACTIVE,
            Memory(TABLES, offset_of!(Tables, to_sign) as i32),
        );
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
    fn find_offsets(&mut self) {
        let [shift, high, ones, same, ..] = SPARE;
        let Access { space, bytes, .. } = self.access;
        if space == Space::Stack {
            return self.find_stack_offsets();
        }
        if space == Space::Lds {
            self.code.load(true, HOST, field!(lds));
            self.code.load(false, RCX, field!(lds_size));
            self.code.with_constant(Arithmetic::Subtract, false, Register(RCX), bytes as i32);
            self.code.jump_if(Condition::Below, self.missed);
        } else {
            self.enter_window();
        }
        self.spread(shift, ORIGIN);
        for vector in 0..self.vectors() {
            self.code.vector(op::ADD, vector, shift, self.row(ADDRESSES, 0, vector));
        }
        if space != (Space::Global { wide: true }) {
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

    fn find_stack_offsets(&mut self) {
        let [origin, words, odd, ..] = SPARE;
        let row_shift = (4 * u32::from(self.access.lanes)).ilog2() as u8;
        self.code.load(true, RCX, field!(stack));
        self.code.load(true, HOST, Memory(RCX, offset_of!(Stack, host) as i32));
        self.code.load(false, RCX, Memory(RCX, offset_of!(Stack, words) as i32));
        self.spread(origin, ORIGIN);
        self.spread(words, RCX);
        self.code.shift(Shift::Left, false, RCX, Some(row_shift));
        self.code.with_constant(Arithmetic::Subtract, false, Register(RCX), 4);
        self.code.jump_if(Condition::Below, self.missed);
        for vector in 0..self.vectors() {
            // A word that is not aligned, or is past the end, counts as the first one outside.
            self.code.vector(op::ADD, vector, origin, self.row(ADDRESSES, 0, vector));
            self.code.shift_vector(op::LEFT_BY.with(30), odd, vector);
            self.code.shift_vector(op::RIGHT_BY.with(2), vector, vector);
            self.code.vector(op::OR, vector, vector, Register(odd));
            self.code.vector(op::MIN, vector, vector, Register(words));
            self.code.shift_vector(op::LEFT_BY.with(row_shift), vector, vector);
            self.code.vector(op::ADD, vector, vector, self.lane_bytes(vector));
        }
    }

    /// Four times the number of each lane of a vector.
    pub fn lane_bytes(&self, vector: u8) -> Place {
        Memory(TABLES, offset_of!(Tables, lane_bytes) as i32 + 4 * self.width() * i32::from(vector))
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
        match self.access.verb {
            Verb::Load => self.load(),
            _ => self.store(),
        }
    }
}
