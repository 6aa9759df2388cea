//! Code for the common scalar steps. Each must give the bits that `alu` gives.
//!
//! A step takes its inputs into RAX and RCX, and leaves its result in RAX and SCC in the host's flags.

use super::frame::scalar;
use crate::registers::{Operand, Step, sgpr};
use crate::translate::Live;
use crate::x86::Place::Register;
use crate::x86::gpr::{RAX, RCX, RDX};
use crate::x86::{Arithmetic, Assembler, Condition, Shift};

#[derive(Clone, Copy)]
pub(super) enum Scalar {
    Move,
    Select,
    /// SCC is the condition.
    Arithmetic(Arithmetic, Condition),
    /// Inverts these of the inputs first. With `saves_exec`, EXEC takes the result.
    Logic {
        kind: Arithmetic,
        inverts: [bool; 2],
        saves_exec: bool,
    },
    Shift(Shift),
    Multiply,
    MultiplyHigh {
        signed: bool,
    },
    /// Keeps the first input on this condition.
    Choose(Condition),
    /// Sets or clears the bit of the second input that the first names.
    ChangeBit(bool),
    FirstOne,
    CountOnes,
    /// Puts the second input into this field of the first.
    Insert(u32),
}

impl Scalar {
    pub fn of(step: &Step) -> Option<Self> {
        if step.meaning.name == "insert_bits" && step.sgprs[2] == sgpr::ZERO {
            return Some(Self::Insert(step.constants[2] as u32)).filter(|_| step.constants[2] != 0);
        }
        let (verb, kind) = step.meaning.name.strip_prefix("s_")?.rsplit_once('_')?;
        let signed = kind.starts_with('i');
        let by_sign = |if_signed, otherwise| if signed { if_signed } else { otherwise };
        let less = by_sign(Condition::Less, Condition::Below);
        let not_less = by_sign(Condition::NotLess, Condition::NotBelow);
        let carry = by_sign(Condition::Overflow, Condition::Below);
        let compare = |condition| Self::Arithmetic(Arithmetic::Compare, condition);
        let saves_exec = verb.ends_with("_saveexec");
        let logic = |kind, inverts| Self::Logic { kind, inverts, saves_exec };
        Some(match verb.trim_end_matches("_saveexec") {
            "mov" => Self::Move,
            "cselect" => Self::Select,
            "add" | "add_nc" => Self::Arithmetic(Arithmetic::Add, carry),
            "sub" | "sub_nc" => Self::Arithmetic(Arithmetic::Subtract, carry),
            "addc" => Self::Arithmetic(Arithmetic::AddWithCarry, carry),
            "subb" => Self::Arithmetic(Arithmetic::SubtractWithBorrow, carry),
            "cmp_eq" => compare(Condition::Equal),
            "cmp_ne" => compare(Condition::NotEqual),
            "cmp_lt" => compare(less),
            "cmp_ge" => compare(not_less),
            "cmp_gt" => compare(by_sign(Condition::Greater, Condition::Above)),
            "cmp_le" => compare(by_sign(Condition::NotGreater, Condition::NotAbove)),
            "and" => logic(Arithmetic::And, [false, false]),
            "andn1" => logic(Arithmetic::And, [true, false]),
            "andn2" => logic(Arithmetic::And, [false, true]),
            "or" => logic(Arithmetic::Or, [false, false]),
            "orn2" => logic(Arithmetic::Or, [false, true]),
            "xor" => logic(Arithmetic::Xor, [false, false]),
            "xnor" | "not" => logic(Arithmetic::Xor, [true, false]),
            "lshl" => Self::Shift(Shift::Left),
            "lshr" => Self::Shift(Shift::Right),
            "ashr" => Self::Shift(Shift::RightSigned),
            "mul" => Self::Multiply,
            "mul_hi" => Self::MultiplyHigh { signed },
            "min" => Self::Choose(less),
            "max" => Self::Choose(not_less),
            "bitset0" => Self::ChangeBit(false),
            "bitset1" => Self::ChangeBit(true),
            "ff1_i32" => Self::FirstOne,
            "bcnt1_i32" => Self::CountOnes,
            _ => return None,
        })
    }

    pub fn saves_exec(self) -> bool {
        matches!(self, Self::Logic { saves_exec: true, .. })
    }

    /// SCC is only set if it is `live`.
    pub fn emit(self, step: &Step, live: &Live, code: &mut Assembler) {
        let wide = step.meaning.input_bits.contains(&64);
        load(code, RAX, step, 0);
        if !matches!(self, Self::Move) {
            load(code, RCX, step, 1);
        }
        let scc = self.compute(code, wide);
        if (step.meaning.gives_flag || self.saves_exec()) && live.has(Operand::Sgpr(sgpr::SCC)) {
            code.set_if(scc, RDX);
            code.store(false, scalar(sgpr::SCC), RDX);
        }
        let output = scalar(step.output as u8);
        if self.saves_exec() {
            code.load(wide, RCX, scalar(sgpr::EXEC));
            code.store(wide, output, RCX);
            code.store(wide, scalar(sgpr::EXEC), RAX);
        } else if step.meaning.output_bits > 0 {
            code.store(step.meaning.output_bits == 64, output, RAX);
        }
    }

    /// Gives the condition that SCC is, if the step writes that.
    fn compute(self, code: &mut Assembler, wide: bool) -> Condition {
        let second = Register(RCX);
        match self {
            Self::Move => {}
            Self::Select => {
                code.with_constant(Arithmetic::Compare, false, scalar(sgpr::SCC), 0);
                code.load_if(Condition::Equal, wide, RAX, second);
            }
            Self::Arithmetic(kind, condition) => {
                if matches!(kind, Arithmetic::AddWithCarry | Arithmetic::SubtractWithBorrow) {
                    code.load(false, RDX, scalar(sgpr::SCC));
                    code.with_constant(Arithmetic::Add, false, Register(RDX), -1);
                }
                code.arithmetic(kind, wide, RAX, second);
                return condition;
            }
            Self::Logic { kind, inverts, .. } => {
                for (register, _) in
                    [RAX, RCX].into_iter().zip(inverts).filter(|&(_, inverts)| inverts)
                {
                    code.with_constant(Arithmetic::Xor, wide, Register(register), -1);
                }
                code.arithmetic(kind, wide, RAX, second);
            }
            Self::Shift(kind) => {
                code.shift(kind, wide, RAX, None);
                code.test(wide, RAX);
            }
            Self::Multiply => code.multiply(wide, RAX, second),
            Self::MultiplyHigh { signed } => {
                if signed {
                    code.load_signed(RAX, Register(RAX));
                    code.load_signed(RCX, second);
                }
                code.multiply(true, RAX, second);
                code.shift(Shift::Right, true, RAX, Some(32));
            }
            Self::Choose(condition) => {
                code.arithmetic(Arithmetic::Compare, false, RAX, second);
                code.load_if(condition, false, RCX, Register(RAX));
                code.load(false, RAX, second);
                return condition;
            }
            Self::ChangeBit(value) => {
                code.change_bit(value, wide, RCX, RAX);
                code.load(wide, RAX, second);
            }
            Self::FirstOne => {
                code.load_constant(RCX, u32::MAX.into());
                code.trailing_zeros(wide, RAX, Register(RAX));
                code.load_if(Condition::Below, false, RAX, second);
            }
            Self::Insert(mask) => {
                code.shift(Shift::Left, false, RCX, Some(mask.trailing_zeros() as u8));
                code.with_constant(Arithmetic::And, false, second, mask.cast_signed());
                code.with_constant(Arithmetic::And, false, Register(RAX), !mask.cast_signed());
                code.arithmetic(Arithmetic::Or, false, RAX, second);
            }
            Self::CountOnes => code.count_ones(wide, RAX, Register(RAX)),
        }
        Condition::NotEqual
    }
}

pub(super) fn load(code: &mut Assembler, register: u8, step: &Step, input: usize) {
    let wide = step.meaning.input_bits[input] == 64;
    match step.sgprs[input] {
        sgpr::ZERO if wide => code.load_constant(register, step.constants[input]),
        sgpr::ZERO => code.load_constant(register, step.constants[input] & u64::from(u32::MAX)),
        sgpr => code.load(wide, register, scalar(sgpr)),
    }
}
