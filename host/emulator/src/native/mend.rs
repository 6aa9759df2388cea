//! The slow way for the few lanes that a formula does not cover, such as those with a NaN.
//!
//! The code makes a detour: it stores the operands, saves every register, and has the interpreter's
//! step compute those lanes. So the rules for special values are written once.

use std::cell::RefCell;

use super::data::Data;
use super::division::{DIVISIONS, Expansion, Term};
use super::frame::{COLLECTORS, DATA};
use super::pass::Home;
use crate::alu;
use crate::registers::{Operand, Registers, Step, sgpr};
use crate::simd::{LINE, Level, Line};
use crate::x86::Place::{Memory, Register};
use crate::x86::gpr::{RAX, RCX, RDI, RDX, RSI, RSP};
use crate::x86::{Arithmetic, Assembler, Condition, Label, Place, opcodes as op};

/// The result, then two words for each input.
const SLOTS: usize = 7;
const OUTPUT: i16 = 6;
/// With room for the results within a division.
const VGPRS: i16 = 32;

/// One word of what an operation gives, or a whole division.
pub(super) struct Job {
    name: &'static str,
    word: u8,
    steps: Vec<Step>,
}

impl Job {
    pub fn new(name: &'static str, word: u8) -> Self {
        let inputs =
            [Operand::Vgpr(0), Operand::Vgpr(2), Operand::Vgpr(4), Operand::Sgpr(sgpr::EXEC)];
        let steps = match DIVISIONS.into_iter().find(|division| division.0 == name) {
            Some((.., expansion)) => {
                steps_of(expansion, inputs[1], inputs[2], Operand::Vgpr(OUTPUT))
            }
            None => vec![step(name, Operand::Vgpr(OUTPUT), &inputs)],
        };
        Self { name, word, steps }
    }

    pub fn is_for(&self, name: &str, word: u8) -> bool {
        self.name == name && self.word == word
    }
}

fn step(name: &str, output: Operand, inputs: &[Operand]) -> Step {
    alu::named(name).step(Level::best(), true, output, sgpr::VCC, inputs)
}

fn steps_of(
    expansion: &Expansion,
    denominator: Operand,
    numerator: Operand,
    output: Operand,
) -> Vec<Step> {
    let result = |index: usize| match index + 1 == expansion.len() {
        true => output,
        false => Operand::Vgpr(OUTPUT + 2 + 2 * index as i16),
    };
    let steps = expansion.iter().enumerate().map(|(index, &(name, terms))| {
        let mut inputs = [Operand::NONE, Operand::NONE, Operand::NONE, Operand::Sgpr(sgpr::VCC)];
        for (input, &term) in inputs.iter_mut().zip(terms) {
            *input = match term {
                Term::Result(earlier) => result(earlier),
                Term::Denominator => denominator,
                Term::Numerator => numerator,
                Term::Constant(bits) => Operand::Constant(bits),
            };
        }
        step(name, result(index), &inputs)
    });
    steps.collect()
}

extern "C" fn mend(job: &Job, slots: &mut [Line; SLOTS], lanes: u32) {
    thread_local! {
        static REGISTERS: RefCell<Registers> = RefCell::new(Registers::new(1));
    }
    REGISTERS.with_borrow_mut(|registers| {
        let output = OUTPUT + i16::from(job.word);
        registers.reach(VGPRS);
        registers.set_mask(sgpr::EXEC, lanes.into());
        for (vgpr, slot) in [output].into_iter().chain(0..).zip(&*slots) {
            registers.row_mut(vgpr, 0).0[..LINE].copy_from_slice(slot);
        }
        for step in &job.steps {
            // SAFETY: the step is for a level that this processor has.
            unsafe { (step.step_fn)(registers, step) };
        }
        slots[0].copy_from_slice(&registers.row(output, 0).0[..LINE]);
    });
}

pub(super) struct Detour {
    /// It starts with the lanes in doubt in RAX.
    pub start: Label,
    pub end: Label,
    pub exec: Place,
    pub operands: Vec<Home>,
    /// The register that has the usual result.
    pub result: u8,
    pub job: u64,
}

fn slot(index: usize) -> Place {
    Memory(DATA, Data::SLOTS + (index * size_of::<Line>()) as i32)
}

pub(super) fn emit(code: &mut Assembler, detours: Vec<Detour>) {
    if detours.is_empty() {
        return;
    }
    let call = code.label();
    for Detour { start, end, exec, operands, result, job } in detours {
        code.bind(start);
        code.load_bytes(code.vector_bytes() / 32, RDX, exec);
        code.arithmetic(Arithmetic::And, false, RDX, Register(RAX));
        code.jump_if(Condition::Equal, end);
        code.store_vector(slot(0), result);
        for (index, operand) in operands.into_iter().enumerate() {
            // An operand may be the usual result itself.
            match operand {
                Home::Vector(Register(register)) if register == result => {
                    code.load_vector(result, slot(0))
                }
                _ => operand.load(code, result),
            }
            code.store_vector(slot(1 + index), result);
        }
        code.load_constant(RDI, job);
        code.call(call);
        code.load_vector(result, slot(0));
        code.jump(end);
    }
    code.bind(call);
    emit_call(code);
}

/// Calls [`mend`], and keeps the registers that a pass uses.
fn emit_call(code: &mut Assembler) {
    let bytes = code.vector_bytes() as i32;
    let vectors = bytes as u8 / 2;
    let masks = if code.is_avx512 { 0..8 } else { 0..0 };
    let mask_place = |mask: u8| Memory(RSP, bytes * i32::from(vectors) + 8 * i32::from(mask));
    // With the return address and the collectors, the stack stays aligned to 16 bytes.
    let room = bytes * i32::from(vectors) + 8 * 8 + 8;
    COLLECTORS.into_iter().for_each(|register| code.push(register));
    code.with_constant(Arithmetic::Subtract, true, Register(RSP), room);
    for register in 0..vectors {
        code.store_vector(Memory(RSP, bytes * i32::from(register)), register);
    }
    for mask in masks.clone() {
        code.short(op::BITS_OF_MASK, RCX, Register(mask));
        code.store(false, mask_place(mask), RCX);
    }
    code.clear_upper_halves();
    code.load_address(RSI, slot(0));
    code.load_constant(RAX, (mend as *const ()).expose_provenance() as u64);
    code.call_through(Register(RAX));
    for mask in masks {
        code.short(op::LOAD_MASK, mask, mask_place(mask));
    }
    for register in 0..vectors {
        code.load_vector(register, Memory(RSP, bytes * i32::from(register)));
    }
    code.with_constant(Arithmetic::Add, true, Register(RSP), room);
    COLLECTORS.into_iter().rev().for_each(|register| code.pop(register));
    code.ret();
}
