//! Emits a whole trace, as a function that takes a frame and the trace's data.
//!
//! It returns the index of the op at which it left: a branch that was taken, or a callout that
//! refused. [`super::END`] means that it reached the trace's exit, which is left to the caller.

use std::collections::{BTreeMap, VecDeque};

use super::END;
use super::data::{Data, Storage};
use super::frame::{DATA, FRAME, PASS_MASKS, PASS_ROWS, ROWS, SCALARS, field, scalar};
use super::passes::Output;
use super::scalar::Scalar;
use super::segment::{Gatherer, Known, Refusal, Segment};
use super::{lanes, mend, relative, sites};
use crate::isa::Flow;
use crate::probe::{Probe, Run};
use crate::registers::{FIRST_VGPR, Step, sgpr};
use crate::translate::{Exit, Needs, Op, Trace, TracePlace};
use crate::x86::Place::{Memory, Register};
use crate::x86::gpr::{RAX, RCX, RDI, RSI, RSP};
use crate::x86::{Arithmetic, Assembler, Condition, Label, Place};

const SAVED: [u8; 6] = [FRAME, SCALARS, ROWS, PASS_ROWS, DATA, PASS_MASKS];

/// Code that is put after the usual path.
enum Aside<'t> {
    /// A segment, for a wave with inactive lanes.
    Partial {
        segment: Segment,
        vectors: u8,
        back: Label,
    },
    Fence {
        op: &'t Op,
        back: Label,
    },
    Jump {
        place: TracePlace,
        target: u64,
        slot: u32,
    },
    /// An access that its quick way has not served, or a run with junk.
    Slow {
        op: &'t Op,
        slot: u32,
        back: Label,
    },
    /// A move of a computed register that the wave may not have yet.
    SlowMove {
        step: &'t Step,
        slot: u32,
        back: Label,
    },
    Leave(u32),
}

struct Compiler<'t> {
    trace: &'t Trace,
    needs: &'t [Needs],
    output: Output,
    gatherer: Gatherer<'t>,
    known: Known,
    /// The number of the last one that had an op.
    instruction: u16,
    /// The instructions that the trace's own branches go to, by their number.
    targets: BTreeMap<u16, Label>,
    /// Those of them that are still ahead.
    ahead: BTreeMap<u16, Label>,
    asides: Vec<(Label, Aside<'t>)>,
    leave: Label,
    /// Vector registers may have been used since they were last cleared.
    is_dirty: bool,
}

/// The code has the addresses of the trace's ops and steps.
pub(super) fn compile(
    trace: &Trace,
    needs: &[Needs],
    is_avx512: bool,
    lanes: u8,
) -> (Vec<u8>, Storage) {
    let mut code = Assembler::new(is_avx512);
    let branches = trace.ops.iter().filter_map(|op| match *op {
        Op::Branch { target, .. } => Some(target),
        _ => None,
    });
    let numbers = branches.chain(last_jump(trace)).filter_map(|target| number_of(trace, target));
    let targets = BTreeMap::from_iter(numbers.map(|number| (number, code.label())));
    let mut compiler = Compiler {
        trace,
        needs,
        leave: code.label(),
        output: Output { code, data: Data::default(), detours: Vec::new(), lanes },
        gatherer: Gatherer::new(is_avx512, lanes),
        known: Known::new(),
        instruction: 0,
        ahead: targets.clone(),
        targets,
        asides: Vec::new(),
        is_dirty: false,
    };
    compiler.enter();
    for (slot, op) in trace.ops.iter().enumerate() {
        compiler.op(slot as u32, op);
    }
    compiler.exit();
    compiler.asides();
    let Output { mut code, data, detours, .. } = compiler.output;
    mend::emit(&mut code, detours);
    (code.finish(), data.finish())
}

fn last_jump(trace: &Trace) -> Option<u64> {
    if let Exit::Flow(Flow::Branch { target, .. }) = trace.exit { Some(target) } else { None }
}

/// Counts from 1, as [`TracePlace`] does.
fn number_of(trace: &Trace, address: u64) -> Option<u16> {
    let index = trace.addresses.partition_point(|&other| other < address);
    (trace.addresses.get(index) == Some(&address)).then_some(index as u16 + 1)
}

impl<'t> Compiler<'t> {
    fn enter(&mut self) {
        let code = &mut self.output.code;
        SAVED.into_iter().for_each(|register| code.push(register));
        // Calls need a stack that is aligned to 16 bytes.
        code.push(RAX);
        code.load(true, FRAME, Register(RDI));
        code.load(true, DATA, Register(RSI));
        code.load(true, SCALARS, field!(scalars));
        code.load(true, RAX, field!(rows));
        self.take_rows();
    }

    /// From RAX.
    fn take_rows(&mut self) {
        let before_v0 = -i32::from(FIRST_VGPR) * 4 * i32::from(self.output.lanes);
        self.output.code.load_address(ROWS, Memory(RAX, before_v0));
    }

    fn aside(&mut self, aside: Aside<'t>) -> Label {
        let label = self.output.code.label();
        self.asides.push((label, aside));
        label
    }

    /// What comes next belongs to this instruction.
    fn reach(&mut self, instruction: u16) {
        self.instruction = instruction;
        while let Some(target) =
            self.ahead.first_entry().filter(|target| *target.key() <= instruction)
        {
            let label = target.remove();
            self.flush(instruction);
            self.output.code.bind(label);
            self.known.clear();
            self.is_dirty = true;
        }
    }

    /// Emits all that has been gathered, before more of `instruction`.
    fn flush(&mut self, instruction: u16) {
        let empty = Gatherer::new(self.output.code.is_avx512, self.output.lanes);
        let (segment, after) = std::mem::replace(&mut self.gatherer, empty).finish(instruction);
        if !segment.effects.is_empty() {
            let vectors = self.output.vectors_for(&segment);
            let [partial, back] = [(); 2].map(|()| self.output.code.label());
            self.output.code.with_constant(
                Arithmetic::Compare,
                self.output.lanes == 64,
                scalar(sgpr::EXEC),
                -1,
            );
            self.output.code.jump_if(Condition::NotEqual, partial);
            self.output.segment(&segment, vectors, false);
            self.output.code.bind(back);
            self.asides.push((partial, Aside::Partial { segment, vectors, back }));
            self.is_dirty = true;
        }
        for (kind, step) in after {
            kind.emit(step, &self.needs(step).after, &mut self.output.code);
        }
    }

    fn needs(&self, step: &Step) -> &'t Needs {
        let index = usize::from(step.meaning.instruction).wrapping_sub(1);
        self.needs.get(index).unwrap_or(&Needs::ALL)
    }

    fn op(&mut self, slot: u32, op: &'t Op) {
        let place = match op {
            Op::Compute(steps) => return steps.iter().for_each(|step| self.step(slot, step)),
            Op::Transfer(_, place)
            | Op::ScalarLoad(_, place)
            | Op::Fence(place)
            | Op::Branch { place, .. } => *place,
            Op::Probe(probe) => {
                self.flush(self.instruction);
                return match &**probe {
                    Probe::Run(run) => self.run(slot, op, run),
                    probe => self.call_out(slot, field!(callouts.probe), probe),
                };
            }
        };
        let instruction = place.instructions as u16;
        self.reach(instruction);
        match *op {
            // It has nothing to do with registers, so it may pass the gathered steps.
            Op::Fence(_) => {
                let back = self.output.code.label();
                let fence = self.aside(Aside::Fence { op, back });
                let code = &mut self.output.code;
                code.load(true, RAX, field!(unfenced));
                code.load_bytes(1, RAX, Memory(RAX, 0));
                code.test(false, RAX);
                code.jump_if(Condition::NotEqual, fence);
                code.bind(back);
            }
            Op::Branch { test, if_zero, target, .. } => {
                self.flush(instruction);
                let taken = self.aside(Aside::Jump { place, target, slot });
                let wide = self.output.lanes == 64 && test != sgpr::SCC;
                self.output.code.with_constant(Arithmetic::Compare, wide, scalar(test), 0);
                self.output
                    .code
                    .jump_if(if if_zero { Condition::Equal } else { Condition::NotEqual }, taken);
            }
            _ => {
                self.flush(instruction);
                self.access(slot, op, place.pc);
            }
        }
    }

    /// The interpreter runs the whole op if the checkers must see each step.
    fn run(&mut self, slot: u32, op: &'t Op, run: &'t Run) {
        let back = self.output.code.label();
        let slow = self.aside(Aside::Slow { op, slot, back });
        self.call(field!(callouts.passes), run);
        self.output.code.with_constant(Arithmetic::And, false, Register(RAX), 0xff);
        self.output.code.jump_if(Condition::Equal, slow);
        self.known.clear();
        run.steps.iter().for_each(|probed| self.step(slot, &probed.step));
        self.flush(self.instruction);
        self.output.code.bind(back);
    }

    fn access(&mut self, slot: u32, op: &'t Op, pc: u64) {
        let Output { code, lanes, .. } = &mut self.output;
        let [slow, back] = [code.label(), code.label()];
        let quick = match op {
            Op::Transfer(transfer, _) => sites::transfer(code, transfer, pc, *lanes, slow),
            Op::ScalarLoad(load, _) => {
                self.known.clear();
                sites::scalar_load(code, load, pc, slow)
            }
            _ => None,
        };
        if quick.is_none() {
            return self.call_out(slot, field!(callouts.op), op);
        }
        code.bind(back);
        self.asides.push((slow, Aside::Slow { op, slot, back }));
        self.is_dirty = true;
    }

    fn step(&mut self, slot: u32, step: &'t Step) {
        let instruction = step.meaning.instruction;
        let needs = self.needs(step);
        self.reach(instruction);
        if let Some(kind) = Scalar::of(step) {
            if !self.gatherer.joins(kind, step, needs, &mut self.known)
                && !self.gatherer.defers(kind, step, &mut self.known)
            {
                kind.emit(step, &needs.after, &mut self.output.code);
            }
            return;
        }
        if lanes::moves_one(step) && !self.trace.mode.is_indexing() {
            self.flush(instruction);
            self.known.remove(&(step.output as u8));
            return lanes::emit(&mut self.output.code, step, self.output.lanes);
        }
        if let Some(routine) =
            relative::routine_for(step, self.output.code.is_avx512, self.output.lanes)
        {
            self.flush(instruction);
            let back = self.output.code.label();
            let slow = self.aside(Aside::SlowMove { step, slot, back });
            relative::emit(&mut self.output.code, step, routine, self.output.lanes, slow);
            self.output.code.bind(back);
            self.is_dirty = true;
            return;
        }
        let Err(refusal) = self.gatherer.add(step, needs, &mut self.known) else {
            return;
        };
        self.flush(instruction);
        if matches!(refusal, Refusal::NoFormula)
            || self.gatherer.add(step, needs, &mut self.known).is_err()
        {
            self.call_out(slot, field!(callouts.step), step);
            self.known.clear();
        }
    }

    fn call<T>(&mut self, callout: Place, subject: &'t T) {
        let code = &mut self.output.code;
        if std::mem::take(&mut self.is_dirty) {
            code.clear_upper_halves();
        }
        code.load(true, RDI, field!(context));
        code.load_constant(RSI, std::ptr::from_ref(subject).expose_provenance() as u64);
        code.call_through(callout);
    }

    fn call_out<T>(&mut self, slot: u32, callout: Place, subject: &'t T) {
        self.call(callout, subject);
        let refused = self.aside(Aside::Leave(slot));
        self.output.code.test(true, RAX);
        self.output.code.jump_if(Condition::Equal, refused);
        self.take_rows();
    }

    fn exit(&mut self) {
        self.reach(u16::MAX);
        self.flush(u16::MAX);
        if let Some(target) = last_jump(self.trace) {
            self.jump(self.trace.last, target);
        }
        let code = &mut self.output.code;
        code.load_constant(RAX, END.into());
        code.bind(self.leave);
        code.clear_upper_halves();
        code.with_constant(Arithmetic::Add, true, Register(RSP), 8);
        SAVED.into_iter().rev().for_each(|register| code.pop(register));
        code.ret();
    }

    /// Goes to `target` if the trace has it and the scheduler need not look, and else on.
    fn jump(&mut self, from: TracePlace, target: u64) {
        let Some(number) = number_of(self.trace, target) else {
            return;
        };
        let code = &mut self.output.code;
        let stays = code.label();
        // The count at the way out will include every instruction from the trace's start.
        let correction = from.instructions as i32 + 1 - i32::from(number);
        if target <= from.pc {
            let goes_on = code.label();
            code.load(true, RAX, field!(instructions));
            code.load(true, RAX, Memory(RAX, 0));
            code.with_constant(Arithmetic::Add, true, Register(RAX), from.instructions as i32);
            code.arithmetic(Arithmetic::Compare, true, RAX, field!(limit));
            code.jump_if(Condition::NotBelow, stays);
            code.load(true, RAX, field!(reads));
            code.with_constant(Arithmetic::Compare, true, Memory(RAX, 0), 0);
            code.jump_if(Condition::Equal, goes_on);
            code.clear_upper_halves();
            code.load(true, RDI, field!(context));
            code.call_through(field!(callouts.goes_on));
            code.with_constant(Arithmetic::And, false, Register(RAX), 0xff);
            code.jump_if(Condition::Equal, stays);
            code.bind(goes_on);
        }
        code.load(true, RCX, field!(instructions));
        code.with_constant(Arithmetic::Add, true, Memory(RCX, 0), correction);
        code.jump(self.targets[&number]);
        code.bind(stays);
    }

    fn asides(&mut self) {
        let mut waiting = VecDeque::from(std::mem::take(&mut self.asides));
        while let Some((label, aside)) = waiting.pop_front() {
            self.output.code.bind(label);
            let (slot, next) = match aside {
                Aside::Partial { segment, vectors, back } => {
                    self.output.segment(&segment, vectors, true);
                    (None, back)
                }
                Aside::Fence { op, back } => {
                    self.is_dirty = true;
                    self.call(field!(callouts.op), op);
                    (None, back)
                }
                Aside::Jump { place, target, slot } => {
                    self.jump(place, target);
                    (Some(slot), self.leave)
                }
                Aside::Slow { op, slot, back } => {
                    self.is_dirty = true;
                    self.call_out(slot, field!(callouts.op), op);
                    (None, back)
                }
                Aside::SlowMove { step, slot, back } => {
                    self.is_dirty = true;
                    self.call_out(slot, field!(callouts.step), step);
                    (None, back)
                }
                Aside::Leave(slot) => (Some(slot), self.leave),
            };
            if let Some(slot) = slot {
                self.output.code.load_constant(RAX, slot.into());
            }
            self.output.code.jump(next);
            waiting.extend(self.asides.drain(..));
        }
    }
}
