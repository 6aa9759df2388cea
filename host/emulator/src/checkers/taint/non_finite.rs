//! Where NaNs and infinities are made.
//!
//! Division, maths libraries and `x > 0 ? sqrt(x) : 0` all make them and then drop them. So one that
//! is made from finite inputs only becomes junk, which stays junk while results stay non-finite, and
//! is reported if it is stored to global memory.
//!
//! It misses those that a matrix instruction or an atomic makes, and those that a library picks as a
//! constant without having computed one.

use super::shade::{Origin, Word};
use super::steps::{clear, junk_lanes, outputs};
use super::{Deed, Taint};
use crate::alu::Type;
use crate::checkers::Actor;
use crate::checkers::log::Log;
use crate::float::Format;
use crate::probe::ProbedStep;
use crate::registers::{LANES, lanes_of};

/// What a step's inputs were, before it could overwrite them.
#[derive(Clone, Copy, Default)]
pub(super) struct Inputs {
    finite_lanes: u64,
    junk_lanes: u64,
    origin: Origin,
}

/// The sizes of the floats in a value, if it has any.
fn magnitudes(kind: Type, bits: u64) -> Option<(Format, [u64; 2])> {
    let (format, floats) = match kind {
        Type::Float(format) => (format, [bits & u64::MAX >> (64 - format.bits()), 0]),
        Type::Pair(format) => (format, [bits & 0xffff, bits >> 16 & 0xffff]),
        _ => return None,
    };
    Some((format, floats.map(|float| format.magnitude(float))))
}

fn is_finite(kind: Type, bits: u64) -> bool {
    magnitudes(kind, bits)
        .is_none_or(|(format, sizes)| sizes.iter().all(|&size| size < format.infinity()))
}

fn is_nan(kind: Type, bits: u64) -> bool {
    magnitudes(kind, bits)
        .is_some_and(|(format, sizes)| sizes.iter().any(|&size| size > format.infinity()))
}

/// The constants that libraries give for an overflow or a bad argument, as an f32 or an f64's top.
fn is_special_constant(word: u32) -> bool {
    matches!(word & !(1 << 31), 0x7f80_0000 | 0x7fc0_0000 | 0x7ff0_0000 | 0x7ff8_0000)
}

fn gives_float(probed: &ProbedStep) -> bool {
    matches!(probed.signature.output, Type::Float(_) | Type::Pair(_))
}

fn is_select(probed: &ProbedStep) -> bool {
    probed.signature.inputs[2] == Type::Flag && !probed.signature.flag && !probed.is_scalar
}

fn result(actor: &Actor, probed: &ProbedStep, lane: usize) -> u64 {
    let words = outputs(probed).map(|vgpr| actor.registers.row(vgpr, lane / LANES).0[lane % LANES]);
    words.rev().fold(0, |bits, word| bits << 32 | u64::from(word))
}

impl Taint<'_> {
    pub fn before_float_step(&mut self, log: &mut Log, actor: &Actor, probed: &ProbedStep) {
        if gives_float(probed) || is_select(probed) {
            let junk_lanes = junk_lanes(self.shadow(actor), probed) & actor.registers.exec();
            let origin = self.origin_of(actor, probed, junk_lanes);
            self.float_inputs = Inputs { finite_lanes: 0, junk_lanes, origin };
        }
        if !gives_float(probed) {
            return self.step(log, actor, probed);
        }
        // Only the last step of a division knows what the quotient is. Its first input is a draft.
        let is_draft = ["div_scale", "div_fmas"].iter().any(|word| probed.mnemonic.contains(word));
        let first = usize::from(
            probed.mnemonic.contains("div_fixup") && probed.signature.inputs[2].bits() > 0,
        );
        for lane in lanes_of(if is_draft { 0 } else { actor.registers.exec() }) {
            let is_finite_input = |index: usize| {
                let kind = probed.signature.inputs[index];
                let word = |word| u64::from(probed.step.lane(actor.registers, index, word, lane));
                is_finite(kind, if kind.bits() == 64 { word(0) | word(1) << 32 } else { word(0) })
            };
            self.float_inputs.finite_lanes |= u64::from((first..3).all(is_finite_input)) << lane;
        }
    }

    pub fn after_float_step(&mut self, log: &mut Log, actor: &Actor, probed: &ProbedStep) {
        let Inputs { finite_lanes, junk_lanes, mut origin } = self.float_inputs;
        let kind = probed.signature.output;
        let lanes_where = |lanes: u64, test: &dyn Fn(u64) -> bool| {
            lanes_of(lanes).fold(0_u64, |found, lane| {
                found | u64::from(test(result(actor, probed, lane))) << lane
            })
        };
        let lanes = if gives_float(probed) {
            let non_finite = lanes_where(finite_lanes | junk_lanes, &|bits| !is_finite(kind, bits));
            let made = non_finite & finite_lanes;
            if made != 0 {
                let is_nan = is_nan(kind, result(actor, probed, made.trailing_zeros() as usize));
                let deed = Deed::Made { mnemonic: probed.mnemonic, is_nan };
                origin = self.originate(log, actor, probed.pc, made, deed);
            }
            clear(self.shadow(actor), actor, probed, actor.registers.exec());
            non_finite
        } else if is_select(probed) {
            lanes_where(junk_lanes, &|bits| is_special_constant(bits as u32))
        } else {
            return;
        };
        let junk = if kind.bits() == 16 { 0xffff } else { u32::MAX };
        for vgpr in outputs(probed) {
            let shade = self.shadow(actor).vector_mut(vgpr);
            lanes_of(lanes)
                .for_each(|lane| shade.set(lane, Word { junk, is_worked: true, origin }, false));
        }
    }
}
