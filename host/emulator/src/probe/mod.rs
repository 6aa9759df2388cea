//! Probes: what translation adds to a trace when a launch is checked or counted.
//!
//! A probe holds all that is known about an instruction before it runs. The checkers get it together
//! with the wave's state, just before the step or the access that it describes.

mod bits;
mod rules;
mod run;
mod touch;

use std::cell::{Cell, RefCell};

pub(crate) use self::bits::Bits;
pub(crate) use self::rules::{Formula, Rule};
pub(crate) use self::run::Run;
pub(crate) use self::touch::{Space, Touch};
use crate::alu::Signature;
use crate::inspection::Counts;
use crate::isa::{Allowances, Direction, Fence, Flow, Queue, ScalarLoad, TextOperand, Transfer};
use crate::registers::{Operand, Step};

pub(crate) enum Probe {
    Stretch(Stretch),
    /// Takes the place of its step, so that the result can be seen too.
    Step(ProbedStep),
    /// Takes the place of its steps.
    Run(Run),
    Access(ProbedAccess),
    /// Follows an instruction that joins a queue.
    Issue(Issue),
    Wait(Allowances),
    Fence(Fence),
    Flow {
        flow: Flow,
        pc: u64,
    },
}

/// Instructions that a wave runs all or none of, with the same lanes.
#[derive(Default)]
pub(crate) struct Stretch {
    pub members: Vec<Member>,
    /// All that they read or write.
    pub named: RegisterSet,
    /// The first is an atomic that returns a value, before which a wave may yield.
    pub starts_with_exchange: bool,
    pub runs: Cell<u64>,
    pub active_lanes: Cell<u64>,
    pub lanes: Cell<u64>,
}

pub(crate) struct Member {
    pub pc: u64,
    pub name: &'static str,
    pub reads: Vec<TextOperand>,
    pub writes: Vec<TextOperand>,
    pub queue: Option<Queue>,
    pub is_flat: bool,
}

/// A bit for each SGPR, VGPR and AGPR.
#[derive(Clone, Copy, Default)]
pub(crate) struct RegisterSet([u64; 10]);

impl RegisterSet {
    pub fn of(operands: &[TextOperand]) -> Self {
        const SGPRS: u32 = 128;
        let mut set = Self::default();
        for &operand in operands {
            let numbers = match operand {
                TextOperand::Sgpr { first, count } => first..(first + count).min(SGPRS),
                TextOperand::Vgpr { first, count } => SGPRS + first..SGPRS + first + count,
                TextOperand::Const(_) | TextOperand::Other => continue,
            };
            for number in numbers {
                if let Some(word) = set.0.get_mut(number as usize / 64) {
                    *word |= 1 << (number % 64);
                }
            }
        }
        set
    }

    pub fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own |= other);
    }

    pub fn remove(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own &= !other);
    }

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).fold(0, |common, (own, other)| common | own & other) != 0
    }
}

pub(crate) struct ProbedStep {
    pub step: Step,
    pub pc: u64,
    /// Of the instruction that it is part of.
    pub mnemonic: &'static str,
    pub signature: Signature,
    pub inputs: [Operand; 4],
    pub output: Operand,
    /// It runs once for the wave, and its flag is SCC.
    pub is_scalar: bool,
    pub rule: Rule,
    /// Every word of its inputs.
    pub sgprs: Vec<u8>,
    pub vgprs: Vec<i16>,
}

#[derive(Clone, Copy)]
pub(crate) enum Target {
    Vector(Transfer),
    Scalar(ScalarLoad),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    Load,
    Store,
    /// An atomic that computes from the old value.
    Update,
    Exchange,
    CompareAndSwap,
}

pub(crate) struct ProbedAccess {
    pub pc: u64,
    pub target: Target,
    pub effect: Effect,
    /// A load or store that is taken to be atomic or volatile.
    pub is_marked: bool,
    pub tally: RefCell<Tally>,
}

impl ProbedAccess {
    /// It is an atomic that returns the old value.
    pub fn returns(&self) -> bool {
        matches!(
            self.target,
            Target::Vector(Transfer { direction: Direction::Atomic { into: Some(_), .. }, .. })
        )
    }
}

/// What the profile keeps for one access.
#[derive(Default)]
pub(crate) struct Tally {
    pub counts: Counts,
    /// The last access whose cost was worked out, and that cost. Most repeat its pattern.
    pub last: Option<Box<(Touch, Counts)>>,
}

pub(crate) struct Issue {
    pub pc: u64,
    pub queue: Queue,
    pub is_flat: bool,
    /// The registers that it fills when it completes.
    pub fills: RegisterSet,
    /// It fills only half of one.
    pub is_half: bool,
}
