//! Adds the probes that a launch's checks need, and no others.

use super::{Builder, Op};
use crate::alu::Operation;
use crate::inspection::Checks;
use crate::isa::{Action, Direction, Flow, Instruction, Ordering, TextOperand};
use crate::probe::{
    Effect, Issue, Member, Probe, ProbedAccess, ProbedStep, RegisterSet, Rule, Run, Stretch, Target,
};
use crate::registers::{Operand, Step, sgpr};

/// The state of one trace's probes.
#[derive(Default)]
pub(super) struct Probing {
    checks: Checks,
    /// Of the instruction that is being translated.
    pc: u64,
    name: &'static str,
    is_marked: bool,
    /// The index of the op whose stretch the next instruction may join.
    open: Option<usize>,
}

impl Probing {
    pub fn new(checks: Checks) -> Self {
        Self { checks, ..Self::default() }
    }

    fn follows_values(&self) -> bool {
        self.checks.unset || self.checks.non_finite
    }
}

fn actions(instruction: &Instruction) -> &[Action] {
    instruction.actions.as_deref().unwrap_or_default()
}

fn is_exchange(instruction: &Instruction) -> bool {
    actions(instruction).iter().any(|action| {
        matches!(action, Action::Transfer(transfer)
            if matches!(transfer.direction, Direction::Atomic { into: Some(0..), .. }))
    })
}

/// After it the wave may have left the trace, or have other lanes or other loads in flight.
fn ends_stretch(instruction: &Instruction, ordering: &Ordering) -> bool {
    let exec = RegisterSet::of(&[TextOperand::Sgpr { first: sgpr::EXEC.into(), count: 2 }]);
    ordering.queue.is_some()
        || ordering.wait.is_some()
        || matches!(actions(instruction).last(), Some(Action::Flow(_)))
        || ["exec", "cmpx"].iter().any(|word| instruction.name.contains(word))
        || RegisterSet::of(&instruction.writes).meets(&exec)
}

impl Builder {
    fn probe(&mut self, probe: Probe) {
        self.ops.push(Op::Probe(Box::new(probe)));
    }

    /// Before the instruction's own ops.
    pub(super) fn open_probes(&mut self, pc: u64, instruction: &Instruction, ordering: &Ordering) {
        self.probing.pc = pc;
        self.probing.name = instruction.name;
        self.probing.is_marked = ordering.is_marked;
        if !self.probing.checks.wait && !self.probing.checks.profile {
            return;
        }
        let starts_with_exchange = is_exchange(instruction);
        let index = self.probing.open.filter(|_| !starts_with_exchange).unwrap_or_else(|| {
            self.probe(Probe::Stretch(Stretch { starts_with_exchange, ..Stretch::default() }));
            self.ops.len() - 1
        });
        if let Op::Probe(probe) = &mut self.ops[index]
            && let Probe::Stretch(stretch) = &mut **probe
        {
            stretch.named.add(&RegisterSet::of(&instruction.reads));
            stretch.named.add(&RegisterSet::of(&instruction.writes));
            stretch.members.push(Member {
                pc,
                name: instruction.name,
                reads: instruction.reads.clone(),
                writes: instruction.writes.clone(),
                queue: ordering.queue,
                is_flat: ordering.is_flat,
            });
        }
        self.probing.open = (!ends_stretch(instruction, ordering)).then_some(index);
    }

    /// After the instruction's own ops.
    pub(super) fn close_probes(&mut self, instruction: &Instruction, ordering: &Ordering) {
        if !self.probing.checks.wait && !self.probing.checks.race {
            return;
        }
        if let Some(queue) = ordering.queue {
            self.probe(Probe::Issue(Issue {
                pc: self.probing.pc,
                queue,
                is_flat: ordering.is_flat,
                fills: RegisterSet::of(&instruction.writes),
                is_half: instruction.name.contains("d16"),
            }));
        }
        if let Some(allowances) = ordering.wait {
            self.probe(Probe::Wait(allowances));
        }
        if let Some(fence) = ordering.fence {
            self.probe(Probe::Fence(fence));
        }
    }

    /// Before the action's own ops.
    pub(super) fn probe_action(&mut self, action: &Action) {
        match *action {
            Action::Transfer(transfer) => self.probe_access(Target::Vector(transfer)),
            Action::ScalarLoad(load) => self.probe_access(Target::Scalar(load)),
            Action::Flow(flow) => self.probe_flow(flow),
            _ => {}
        }
    }

    fn probe_access(&mut self, target: Target) {
        let Probing { checks, pc, name, is_marked, .. } = self.probing;
        if checks == Checks::default() {
            return;
        }
        let effect = match target {
            Target::Scalar(_) => Effect::Load,
            Target::Vector(transfer) => match transfer.direction {
                Direction::Load { .. } => Effect::Load,
                Direction::Store { .. } => Effect::Store,
                _ if name.contains("cmps") => Effect::CompareAndSwap,
                _ if name.contains("swap") || name.contains("xchg") => Effect::Exchange,
                _ => Effect::Update,
            },
        };
        let tally = Default::default();
        self.probe(Probe::Access(ProbedAccess { pc, target, effect, is_marked, tally }));
    }

    fn probe_flow(&mut self, flow: Flow) {
        let is_wanted = match flow {
            Flow::Barrier { .. } | Flow::End => self.probing.checks.looks_for_bugs(),
            Flow::Branch { test: sgpr::ZERO, .. } => false,
            Flow::Branch { .. } | Flow::Jump { .. } | Flow::Call { .. } => {
                self.probing.checks.unset
            }
            _ => false,
        };
        if is_wanted {
            self.probe(Probe::Flow { flow, pc: self.probing.pc });
        }
    }

    /// Adds the op that runs `step`.
    pub(super) fn add_step(
        &mut self,
        step: Step,
        operation: &Operation,
        output: Operand,
        given: &[Operand],
    ) {
        let op = match self.probing.follows_values() {
            true => Op::Probe(Box::new(Probe::Step(self.probed(step, operation, output, given)))),
            false => Op::Compute(vec![step]),
        };
        self.ops.push(op);
    }

    /// Joins steps into runs. A new NaN may come of any step, so that check looks at each.
    pub(super) fn join_steps(&mut self) {
        if !self.probing.checks.unset || self.probing.checks.non_finite {
            return;
        }
        let halves = if self.wave32 { 1 } else { 2 };
        for op in std::mem::take(&mut self.ops) {
            let Op::Probe(probe) = op else {
                self.ops.push(op);
                continue;
            };
            match *probe {
                Probe::Step(probed) if Run::takes(&probed) => {
                    if let Some(Op::Probe(last)) = self.ops.last_mut()
                        && let Probe::Run(run) = &mut **last
                        && run.may_go_on_with(&probed)
                    {
                        run.push(probed, halves);
                    } else {
                        let mut run = Run::default();
                        run.push(probed, halves);
                        self.probe(Probe::Run(run));
                    }
                }
                other => self.probe(other),
            }
        }
    }

    fn probed(
        &self,
        step: Step,
        operation: &Operation,
        output: Operand,
        given: &[Operand],
    ) -> ProbedStep {
        let signature = operation.signature;
        let is_scalar = operation.name().starts_with("s_") || matches!(output, Operand::Sgpr(_));
        let mut sgprs = Vec::new();
        let mut vgprs = Vec::new();
        for (input, kind) in given.iter().zip(signature.inputs) {
            let is_wide_mask = kind.bits() == 1 && !is_scalar && !self.wave32;
            for word in 0..if is_wide_mask { 2 } else { kind.words() } {
                match input.word(word) {
                    Operand::Sgpr(sgpr) => sgprs.push(sgpr),
                    Operand::Vgpr(vgpr) => vgprs.push(vgpr),
                    Operand::Constant(_) => {}
                }
            }
        }
        ProbedStep {
            step,
            pc: self.probing.pc,
            mnemonic: self.probing.name,
            signature,
            inputs: std::array::from_fn(|index| *given.get(index).unwrap_or(&Operand::NONE)),
            output,
            is_scalar,
            rule: Rule::of(operation),
            sgprs,
            vgprs,
        }
    }
}
