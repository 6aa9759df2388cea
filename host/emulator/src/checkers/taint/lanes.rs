//! Carries junk through the steps that reach other lanes, or other registers than they name.

use super::Taint;
use super::shade::{Shade, Word};
use super::steps::{clear, outputs};
use crate::checkers::Actor;
use crate::probe::ProbedStep;
use crate::registers::{FIRST_AGPR, LANES, Operand, Registers, Step, lanes_of, sgpr};

/// The lane that a step's second input names.
fn named_lane(actor: &Actor, probed: &ProbedStep) -> usize {
    probed.step.scalar(actor.registers, 1, false) as usize % actor.registers.lane_count()
}

fn run(step: &Step, registers: &mut Registers) {
    // SAFETY: translation picked the function for a level that this processor has.
    unsafe { (step.step_fn)(registers, step) };
}

impl Taint<'_> {
    pub(super) fn read_lane(&mut self, actor: &Actor, probed: &ProbedStep) {
        let lane = match probed.signature.inputs[1].bits() {
            0 => actor.registers.exec().trailing_zeros() as usize % 64,
            _ => named_lane(actor, probed),
        };
        let shadow = self.shadow(actor);
        let selector = shadow.word(probed.inputs[1], 0);
        let word = match selector.junk {
            0 => shadow.word(probed.inputs[0], lane),
            _ => Word { junk: u32::MAX, is_worked: true, ..selector },
        };
        if let Operand::Sgpr(output) = probed.output {
            shadow.scalars[usize::from(output)] = word;
        }
    }

    pub(super) fn write_lane(&mut self, actor: &Actor, probed: &ProbedStep) {
        let gathers = self.gathers();
        let shadow = self.shadow(actor);
        let word = shadow.word(probed.inputs[0], 0);
        shadow.vector_mut(probed.step.output).set(named_lane(actor, probed), word, gathers);
    }

    pub(super) fn move_relative(&mut self, actor: &Actor, probed: &ProbedStep) {
        let displaced = |operand: Operand, input: usize| {
            let by = probed.step.scalar(actor.registers, input, false) as u8;
            let within = FIRST_AGPR - 1;
            match operand {
                Operand::Vgpr(vgpr @ 0..) => {
                    Operand::Vgpr(vgpr & !within | (vgpr + i16::from(by)) & within)
                }
                Operand::Sgpr(sgpr) if probed.is_scalar && sgpr.saturating_add(by) < sgpr::VCC => {
                    Operand::Sgpr(sgpr + by)
                }
                other => other,
            }
        };
        let from = displaced(probed.inputs[0], 1);
        let gathers = self.gathers();
        let shadow = self.shadow(actor);
        match displaced(probed.output, 2) {
            Operand::Sgpr(to) => {
                for word in 0..probed.signature.output.words() {
                    shadow.scalars[usize::from(to) + word] = shadow.word(from.word(word), 0);
                }
            }
            Operand::Vgpr(to) => {
                for lane in lanes_of(actor.registers.exec()) {
                    let word = shadow.word(from, lane);
                    shadow.vector_mut(to).set(lane, word, gathers);
                }
            }
            Operand::Constant(_) => {}
        }
    }

    /// For each lane, where its result comes from: 1 + 64 × input + lane, or 0 if it gets a
    /// constant, or `u32::MAX` if it keeps its value. It is found by moving such numbers.
    fn routes(&mut self, actor: &Actor, probed: &ProbedStep, data: [bool; 2]) -> [u32; 64] {
        const OUTPUT: i16 = 6;
        let spare = &mut self.spare;
        spare.scalars = actor.registers.scalars;
        spare.reach(OUTPUT + 2);
        let mut inputs = probed.inputs;
        for (index, input) in inputs[..3].iter_mut().enumerate() {
            let is_data = data.get(index) == Some(&true);
            if !is_data && !matches!(input, Operand::Vgpr(_)) {
                continue;
            }
            let vgpr = 2 * index as i16;
            *input = Operand::Vgpr(vgpr);
            for lane in 0..spare.lane_count() {
                *spare.lane_mut(vgpr, lane) = match is_data {
                    true => (1 + 64 * index + lane) as u32,
                    false => probed.step.lane(actor.registers, index, 0, lane),
                };
            }
        }
        (0..spare.halves).for_each(|half| spare.row_mut(OUTPUT, half).0.fill(u32::MAX));
        let step = Step::new(probed.step.step_fn, Operand::Vgpr(OUTPUT), sgpr::SINK, &inputs);
        run(&Step { detail: probed.step.detail, ..step }, spare);
        std::array::from_fn(|lane| *spare.lane_mut(OUTPUT, lane % spare.lane_count()))
    }

    pub(super) fn move_lanes(&mut self, actor: &Actor, probed: &ProbedStep, data: [bool; 2]) {
        let routes = self.routes(actor, probed, data);
        let gathers = self.gathers();
        let shadow = self.shadow(actor);
        let moved = lanes_of(actor.registers.exec()).filter(|&lane| routes[lane] != u32::MAX);
        let moved = moved.fold(0_u64, |lanes, lane| lanes | 1 << lane);
        let selector = data.iter().position(|is_data| !is_data).map(|index| probed.inputs[index]);
        let mut results = [Shade::default(), Shade::default()];
        for (index, result) in results[..outputs(probed).len()].iter_mut().enumerate() {
            for lane in lanes_of(moved) {
                let steering = selector.map(|selector| shadow.word(selector, lane));
                let word =
                    match (steering.filter(|word| word.junk != 0), routes[lane].checked_sub(1)) {
                        (Some(steering), _) => Word { junk: u32::MAX, is_worked: true, ..steering },
                        (None, Some(route)) => shadow.word(
                            probed.inputs[route as usize / 64].word(index),
                            route as usize % 64,
                        ),
                        (None, None) => Word::default(),
                    };
                result.set(lane, word, gathers);
            }
        }
        clear(shadow, actor, probed, moved);
        for (vgpr, result) in outputs(probed).zip(&results) {
            shadow.vector_mut(vgpr).copy(result, moved, gathers);
        }
    }

    /// Runs the step twice, with the junk all zeros and all ones. Ones are a NaN in most formats,
    /// so they show even in a product with zero, as real junk may.
    pub(super) fn trial(&mut self, actor: &Actor, probed: &ProbedStep) {
        let origin = self.origin_of(actor, probed, u64::MAX);
        let gathers = self.gathers();
        let shadow = self.shadow(actor);
        let [with_zeros, with_ones] = [0, u32::MAX].map(|filler| {
            let Registers { scalars, ref rows, halves } = *actor.registers;
            let mut registers = Registers { scalars, rows: rows.clone(), halves };
            for &vgpr in &probed.vgprs {
                let shade = shadow.vector(vgpr);
                for lane in lanes_of(shade.lanes) {
                    let junk = shade.get(lane).junk;
                    let value = registers.lane_mut(vgpr, lane);
                    *value = *value & !junk | filler & junk;
                }
            }
            run(&probed.step, &mut registers);
            registers
        });
        // With one input it only rearranges elements.
        let is_worked = probed.signature.inputs[1].bits() != 0;
        for vgpr in outputs(probed) {
            for lane in lanes_of(actor.lanes) {
                let value =
                    |registers: &Registers| registers.row(vgpr, lane / LANES).0[lane % LANES];
                let differing = value(&with_zeros) ^ value(&with_ones);
                let junk = if is_worked && differing != 0 { u32::MAX } else { differing };
                shadow.vector_mut(vgpr).set(lane, Word { junk, is_worked, origin }, gathers);
            }
        }
    }
}
