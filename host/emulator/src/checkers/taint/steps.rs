//! Carries junk from a step's inputs to its results. It runs before the step itself.

use super::shade::{Origin, Shadow, Word};
use super::{Purpose, Taint, merge};
use crate::alu::Type;
use crate::checkers::log::Log;
use crate::checkers::{Actor, Seat};
use crate::probe::{Bits, Formula, ProbedStep, Rule, Run};
use crate::registers::{Operand, lanes_of, sgpr};

/// One lane's inputs.
struct Inputs {
    bits: [Bits; 4],
    is_worked: bool,
}

impl Taint<'_> {
    #[inline]
    pub fn step(&mut self, log: &mut Log, actor: &Actor, probed: &ProbedStep) {
        let exec = actor.registers.exec();
        let shadow = self.shadow(actor);
        let has_junk = probed.sgprs.iter().any(|&sgpr| shadow.scalars[usize::from(sgpr)].junk != 0)
            || probed.vgprs.iter().any(|&vgpr| shadow.vector(vgpr).lanes != 0);
        match probed.rule {
            Rule::WritesLane => self.write_lane(actor, probed),
            Rule::MovesRelative => self.move_relative(actor, probed),
            _ if has_junk => self.step_with_junk(log, actor, probed),
            Rule::Trial => clear(shadow, actor, probed, actor.lanes),
            _ => clear(shadow, actor, probed, exec),
        }
    }

    /// Makes a run's results known and says so, unless it has junk among its inputs.
    #[inline]
    pub fn passes(&mut self, seat: Seat, exec: u64, run: &Run) -> bool {
        let shadow = &mut self.blocks[seat.slot].waves[seat.wave];
        if run.inputs.sgprs.iter().any(|&sgpr| shadow.scalars[usize::from(sgpr)].junk != 0)
            || run.inputs.vgprs.iter().any(|&vgpr| shadow.vector(vgpr).lanes & exec != 0)
        {
            return false;
        }
        for &sgpr in &run.outputs.sgprs {
            shadow.scalars[usize::from(sgpr)] = Word::default();
        }
        for &vgpr in &run.outputs.vgprs {
            shadow.vector_mut(vgpr).lanes &= !exec;
        }
        true
    }

    #[inline(never)]
    fn step_with_junk(&mut self, log: &mut Log, actor: &Actor, probed: &ProbedStep) {
        match probed.rule {
            Rule::ReadsLane => self.read_lane(actor, probed),
            Rule::MovesLanes { data } => self.move_lanes(actor, probed, data),
            Rule::Trial => self.trial(actor, probed),
            _ if probed.is_scalar => self.scalar(actor, probed),
            _ => self.vector(actor, probed),
        }
        self.check_exec(log, actor, probed.pc);
    }

    /// The origin of the junk that the inputs have in `lanes`.
    pub(super) fn origin_of(&mut self, actor: &Actor, probed: &ProbedStep, lanes: u64) -> Origin {
        let gathers = self.gathers();
        let shadow = self.shadow(actor);
        let vectors = probed.vgprs.iter().map(|&vgpr| shadow.vector(vgpr));
        let vectors = vectors.filter(|shade| shade.lanes & lanes != 0).map(|shade| shade.origin);
        let scalars = probed.sgprs.iter().map(|&sgpr| shadow.scalars[usize::from(sgpr)]);
        let scalars = scalars.filter(|word| word.junk != 0).map(|word| word.origin);
        vectors.chain(scalars).fold(0, |origin, other| merge(origin, other, gathers))
    }

    /// Tests of a NaN are how code deals with one, so they pass nothing on.
    fn follows_flags(&self) -> bool {
        !matches!(self.purpose, Purpose::NonFinite)
    }

    fn scalar(&mut self, actor: &Actor, probed: &ProbedStep) {
        let origin = self.origin_of(actor, probed, 0);
        let follows_flags = self.follows_flags();
        let shadow = self.shadow(actor);
        let inputs = inputs(shadow, actor, probed, 0);
        let (result, flag_is_junk) = apply(probed, &inputs);
        let like = Word { junk: 0, is_worked: result.is_worked, origin };
        let words = probed.signature.output.words();
        match (probed.rule, probed.output) {
            (Rule::SavesExec(_), Operand::Sgpr(saved)) => {
                shadow.set_scalars(saved, words, 0, like);
                shadow.set_scalars(sgpr::EXEC, words, result.junk, like);
            }
            (_, Operand::Sgpr(output)) => shadow.set_scalars(output, words, result.junk, like),
            _ => {}
        }
        if probed.signature.flag {
            let junk = flag_is_junk && follows_flags;
            shadow.set_scalars(sgpr::SCC, 1, junk.into(), Word { is_worked: true, ..like });
        }
    }

    fn vector(&mut self, actor: &Actor, probed: &ProbedStep) {
        let exec = actor.registers.exec();
        let gathers = self.gathers();
        let follows_flags = self.follows_flags();
        let lanes = junk_lanes(self.shadow(actor), probed) & exec;
        let origin = self.origin_of(actor, probed, lanes);
        let shadow = self.shadow(actor);
        let kind = probed.signature.output;
        let mut flags = 0;
        if matches!(probed.rule, Rule::Whole) && kind.bits() != 16 {
            flags = lanes;
            for vgpr in outputs(probed) {
                let shade = shadow.vector_mut(vgpr);
                shade.lanes &= !exec;
                shade.fill(lanes, lanes, origin, gathers);
            }
        } else {
            for lane in lanes_of(lanes) {
                let (result, flag_is_junk) = apply(probed, &inputs(shadow, actor, probed, lane));
                flags |= u64::from(flag_is_junk) << lane;
                for (index, vgpr) in outputs(probed).enumerate() {
                    let junk = (result.junk >> (32 * index)) as u32;
                    let word = Word { junk, is_worked: result.is_worked, origin };
                    shadow.vector_mut(vgpr).set(lane, word, gathers);
                }
            }
            outputs(probed).for_each(|vgpr| shadow.vector_mut(vgpr).lanes &= !exec | lanes);
        }
        if probed.signature.flag {
            let like = Word { junk: 0, is_worked: true, origin };
            let junk = if follows_flags { flags } else { 0 };
            shadow.set_scalars(probed.step.flag, actor.registers.halves, junk, like);
        }
    }
}

/// The vector registers that a step writes.
#[inline]
pub(super) fn outputs(probed: &ProbedStep) -> std::ops::Range<i16> {
    match probed.output {
        Operand::Vgpr(first) => first..first + probed.signature.output.words() as i16,
        _ => 0..0,
    }
}

/// Makes all that a step writes in `lanes` known.
#[inline]
pub(super) fn clear(shadow: &mut Shadow, actor: &Actor, probed: &ProbedStep, lanes: u64) {
    if let Operand::Sgpr(first) = probed.output {
        shadow.set_scalars(first, probed.signature.output.words(), 0, Word::default());
    }
    outputs(probed).for_each(|vgpr| shadow.vector_mut(vgpr).lanes &= !lanes);
    if probed.is_scalar && probed.signature.flag {
        shadow.scalars[usize::from(sgpr::SCC)].junk = 0;
    } else if probed.signature.flag {
        shadow.set_scalars(probed.step.flag, actor.registers.halves, 0, Word::default());
    }
}

/// The lanes in which a vector step has junk among the bits that it reads.
pub(super) fn junk_lanes(shadow: &Shadow, probed: &ProbedStep) -> u64 {
    let mut lanes = 0;
    for (&input, kind) in probed.inputs.iter().zip(probed.signature.inputs) {
        if let (Operand::Sgpr(mask), Type::Flag) = (input, kind) {
            lanes |= shadow.pair(mask);
            continue;
        }
        let read = if kind.bits() == 16 { 0xffff } else { u32::MAX };
        for word in (0..kind.words()).map(|index| input.word(index)) {
            if let Operand::Vgpr(vgpr) = word {
                let shade = shadow.vector(vgpr);
                let partly = lanes_of(shade.lanes & shade.partly);
                let unread = partly.filter(|&lane| shade.get(lane).junk & read == 0);
                lanes |= unread.fold(shade.lanes, |lanes, lane| lanes & !(1 << lane));
            } else if shadow.word(word, 0).junk & read != 0 {
                lanes = u64::MAX;
            }
        }
    }
    lanes
}

fn inputs(shadow: &Shadow, actor: &Actor, probed: &ProbedStep, lane: usize) -> Inputs {
    let mut inputs = Inputs { bits: [Bits::default(); 4], is_worked: false };
    for (index, kind) in probed.signature.inputs.into_iter().enumerate() {
        let operand = probed.inputs[index];
        let bits = &mut inputs.bits[index];
        if let (Operand::Sgpr(mask), Type::Flag) = (operand, kind) {
            let whole = Bits { value: actor.registers.pair(mask), junk: shadow.pair(mask) };
            *bits = whole.right(lane as u32).low(1);
            inputs.is_worked |= bits.junk != 0;
            continue;
        }
        for word in 0..kind.words().min(2) {
            let shade = shadow.word(operand.word(word), lane);
            let value = probed.step.lane(actor.registers, index, word as i16, lane);
            bits.value |= u64::from(value) << (32 * word);
            bits.junk |= u64::from(shade.junk) << (32 * word);
            inputs.is_worked |= shade.junk != 0 && shade.is_worked;
        }
        *bits = if kind == Type::Flag { bits.right(lane as u32) } else { *bits }.low(kind.bits());
    }
    inputs
}

struct Outcome {
    junk: u64,
    is_worked: bool,
}

/// The junk in the result, and whether the flag is junk.
fn apply(probed: &ProbedStep, inputs: &Inputs) -> (Outcome, bool) {
    let width = probed.signature.output.bits().max(1);
    let has_junk = inputs.bits.iter().any(|bits| bits.junk != 0);
    let evaluate = |formula: Formula, detail: u64| {
        let [a, b, c, _] = inputs.bits;
        formula([a, b, c, Bits::known(detail)]).low(width)
    };
    let moved = |result: Bits| {
        (Outcome { junk: result.junk, is_worked: inputs.is_worked }, result.may_be_zero_or_not())
    };
    let worked = |junk: u64| (Outcome { junk, is_worked: true }, has_junk);
    match probed.rule {
        Rule::Moves { formula, detail } => moved(evaluate(formula, detail)),
        Rule::SavesExec(formula) => moved(evaluate(formula, 0)),
        Rule::Computes(formula) => worked(evaluate(formula, 0).junk),
        _ => worked(if has_junk { u64::MAX >> (64 - width.min(64)) } else { 0 }),
    }
}
