//! The quick way for a load or store of a trace, through the window that its instruction last used.
//!
//! It changes nothing until it knows that every lane is inside, and else goes to `slow`, where the
//! interpreter serves the access, reports its fault, or moves the window.

use std::mem::offset_of;

use super::frame::{ROWS, field, scalar};
use super::routines::{
    ADDRESSES, Access, HIGHEST, ORIGIN, Space, VALUES, Verb, WINDOW, ZEROS, routine,
};
use crate::isa::{Address, Direction, ScalarLoad, Segment, Transfer};
use crate::memory::Window;
use crate::registers::{Operand, sgpr};
use crate::x86::Place::{Indexed, Memory, Register};
use crate::x86::gpr::{R10, R11, RAX, RCX, RDX, RSI};
use crate::x86::{Arithmetic, Assembler, Condition, Label, Shift, opcodes as op};

/// An odd number that mixes the bits of what it multiplies.
const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;

/// Emits nothing and says so, if the access has no quick way.
pub(super) fn transfer(
    code: &mut Assembler,
    transfer: &Transfer,
    pc: u64,
    lanes: u8,
    slow: Label,
) -> Option<()> {
    let Transfer { ref address, bytes, direction } = *transfer;
    let space = match address.segment {
        Segment::Lds => Space::Lds,
        Segment::Scratch => return stack(code, transfer, lanes, slow),
        Segment::Global | Segment::Flat => Space::Global { wide: address.wide },
        Segment::Buffer if address.index.is_none() && !address.is_scalar => {
            Space::Global { wide: false }
        }
        _ => return None,
    };
    let (verb, values) = match direction {
        Direction::Load { into } => (Verb::Load, into),
        Direction::Store { from } => (Verb::Store, from),
        Direction::Atomic { atomic, operands, into: None }
            if atomic.counts && bytes == 4 && space == Space::Lds =>
        {
            (Verb::Count, operands[0])
        }
        Direction::Atomic { .. } => return None,
    };
    if !matches!(bytes, 1 | 2 | 4 | 8 | 12 | 16) {
        return None;
    }
    let routine = routine(Access { verb, space, bytes, lanes, is_avx512: code.is_avx512 })?;

    match address.segment {
        Segment::Lds => code.load(false, ORIGIN, scalar(address.base)),
        Segment::Buffer => buffer(code, address, bytes, pc, slow),
        _ => {
            find_window(code, pc);
            load_pair(code, ORIGIN, address.base);
            code.load_constant(HIGHEST, u32::MAX.into());
        }
    }
    call(code, routine, *address, values, lanes, slow);
    Some(())
}

/// Lanes with addresses of their own go word by word, so the interpreter may repeat some. That does no
/// harm unless they replace the address.
fn stack(code: &mut Assembler, transfer: &Transfer, lanes: u8, slow: Label) -> Option<()> {
    let Transfer { address, bytes, direction } = *transfer;
    let words = bytes as i16 / 4;
    let is_replaced =
        |into: i16| address.vgpr.is_some_and(|vgpr| (into..into + words - 1).contains(&vgpr));
    let (verb, values) = match direction {
        Direction::Load { into } if !is_replaced(into) => (Verb::Load, into),
        Direction::Store { from } => (Verb::Store, from),
        _ => return None,
    };
    let (space, piece) = match address.vgpr {
        None if bytes >= 4 => (Space::Frame, bytes),
        _ => (Space::Stack, bytes.min(4)),
    };
    let routine = routine(Access { verb, space, bytes: piece, lanes, is_avx512: code.is_avx512 })?;
    for word in 0..(bytes / piece) as i16 {
        code.load(false, ORIGIN, scalar(address.base));
        call(
            code,
            routine,
            Address { offset: address.offset + 4 * i32::from(word), ..address },
            values + word,
            lanes,
            slow,
        );
    }
    Some(())
}

/// `ORIGIN` has the scalar part of the address.
fn call(code: &mut Assembler, routine: u64, address: Address, values: i16, lanes: u8, slow: Label) {
    let row = |vgpr: i16| Memory(ROWS, 4 * i32::from(vgpr) * i32::from(lanes));
    if address.offset != 0 {
        code.with_constant(Arithmetic::Add, true, Register(ORIGIN), address.offset);
    }
    match address.vgpr {
        Some(vgpr) => code.load_address(ADDRESSES, row(vgpr)),
        None => code.load_constant(ADDRESSES, ZEROS.as_ptr().expose_provenance() as u64),
    }
    code.load_address(VALUES, row(values));
    code.load_constant(R11, routine);
    code.call_through(Register(R11));
    code.test(false, RAX);
    code.jump_if(Condition::Equal, slow);
}

/// For a descriptor that the window knows as one of plain bytes.
fn buffer(code: &mut Assembler, address: &Address, bytes: u32, pc: u64, slow: Label) {
    find_window(code, pc);
    code.load(false, RAX, scalar(address.base + 1));
    code.shift(Shift::Right, false, RAX, Some(16));
    code.load(false, RCX, scalar(address.base + 3));
    code.shift(Shift::Left, true, RCX, Some(32));
    code.arithmetic(Arithmetic::Or, true, RAX, Register(RCX));
    code.arithmetic(
        Arithmetic::Compare,
        true,
        RAX,
        Memory(WINDOW, offset_of!(Window, plain_buffer) as i32),
    );
    code.jump_if(Condition::NotEqual, slow);

    match address.scalar_offset {
        Operand::Sgpr(sgpr) => code.load(false, RSI, scalar(sgpr)),
        Operand::Constant(value) => code.load_constant(RSI, value & u64::from(u32::MAX)),
        Operand::Vgpr(_) => code.load_constant(RSI, 0),
    }
    code.load(false, HIGHEST, scalar(address.base + 2));
    code.arithmetic(Arithmetic::Subtract, true, HIGHEST, Register(RSI));
    code.with_constant(
        Arithmetic::Subtract,
        true,
        Register(HIGHEST),
        address.offset + bytes as i32,
    );
    code.jump_if(Condition::Negative, slow);
    load_pair(code, ORIGIN, address.base);
    code.shift(Shift::Left, true, ORIGIN, Some(16));
    code.shift(Shift::Right, true, ORIGIN, Some(16));
    code.arithmetic(Arithmetic::Add, true, ORIGIN, Register(RSI));
}

/// Emits nothing and says so, if the load has no quick way.
pub(super) fn scalar_load(
    code: &mut Assembler,
    load: &ScalarLoad,
    pc: u64,
    slow: Label,
) -> Option<()> {
    if load.buffer || load.bytes < 4 {
        return None;
    }
    find_window(code, pc);
    load_pair(code, RAX, load.base);
    code.load(false, RCX, scalar(load.scalar_offset));
    code.load_address(RAX, Indexed(RAX, RCX, load.offset));
    code.with_constant(Arithmetic::And, true, Register(RAX), !3);
    code.arithmetic(
        Arithmetic::Subtract,
        true,
        RAX,
        Memory(WINDOW, offset_of!(Window, start) as i32),
    );
    code.load(false, RDX, Memory(WINDOW, offset_of!(Window, readable) as i32));
    code.with_constant(Arithmetic::Subtract, true, Register(RDX), load.bytes as i32);
    code.jump_if(Condition::Below, slow);
    code.arithmetic(Arithmetic::Compare, true, RAX, Register(RDX));
    code.jump_if(Condition::Above, slow);
    code.arithmetic(Arithmetic::Add, true, RAX, Memory(WINDOW, offset_of!(Window, host) as i32));
    let mut copied = 0;
    while copied < load.bytes as u8 {
        let size = 1 << (load.bytes as u8 - copied).min(16).ilog2();
        let [from, to] = [Memory(RAX, copied.into()), scalar(load.into + copied / 4)];
        if size == 16 {
            code.short(op::LOAD, 0, from);
            code.short(op::STORE, 0, to);
        } else {
            code.load(size == 8, RCX, from);
            code.store(size == 8, to, RCX);
        }
        copied += size;
    }
    note_read(code, RAX, Some(WINDOW));
    Some(())
}

fn find_window(code: &mut Assembler, pc: u64) {
    code.load(true, WINDOW, field!(windows));
    code.with_constant(
        Arithmetic::Add,
        true,
        Register(WINDOW),
        (Window::slot(pc) * size_of::<Window>()) as i32,
    );
}

/// Word by word, since the host would stall on a pair that was written so. Overwrites RCX.
fn load_pair(code: &mut Assembler, register: u8, first: u8) {
    code.load(false, register, scalar(first));
    if first != sgpr::ZERO {
        code.load(false, RCX, scalar(first + 1));
        code.shift(Shift::Left, true, RCX, Some(32));
        code.arithmetic(Arithmetic::Or, true, register, Register(RCX));
    }
}

/// Tells the scheduler of a read, by its host address, and of who else may write the window.
/// Overwrites `address`, RCX and R10.
pub(super) fn note_read(code: &mut Assembler, address: u8, window: Option<u8>) {
    code.load(true, R10, field!(reads));
    code.load(true, RCX, Memory(R10, 0));
    code.shift(Shift::RotateRight, true, RCX, Some(41));
    code.arithmetic(Arithmetic::Xor, true, address, Register(RCX));
    code.load_constant(RCX, MIXER);
    code.multiply(true, address, Register(RCX));
    code.store(true, Memory(R10, 0), address);
    if let Some(window) = window {
        code.load_bytes(1, RCX, Memory(window, offset_of!(Window, sharing) as i32));
        code.load_bytes(1, R10, field!(read));
        code.arithmetic(Arithmetic::Or, false, RCX, Register(R10));
        code.store_bytes(1, field!(read), RCX);
    }
}
