//! Applies a function of values to a wave's registers.

use super::value::{Inputs, Outputs, Signature};
use crate::registers::{Registers, Step, lanes_of, sgpr};

/// Once for the wave, on scalar registers. The flag is SCC.
#[inline(always)]
pub(super) fn scalar<I: Inputs, O: Outputs>(
    registers: &mut Registers,
    step: &Step,
    compute: impl Fn(I) -> O,
) {
    let input = |index: usize| step.scalar(registers, index, I::TYPES[index].words() == 2);
    let inputs = [input(0), input(1), input(2), input(3)];
    let (value, flag) = compute(I::from_raw(inputs)).split();
    let value = const { Signature::new::<I, O>() }.settle(inputs, value);
    match O::TYPE.words() {
        0 => {}
        1 => registers.set_word(step.output as u8, value as u32),
        _ => registers.set_pair(step.output as u8, value),
    }
    if O::FLAG {
        registers.set_word(sgpr::SCC, flag.into());
    }
}

/// Makes EXEC the result, and saves the second input, which is the old EXEC.
#[inline(always)]
pub(super) fn save_exec<I: Inputs, O: Outputs>(
    registers: &mut Registers,
    step: &Step,
    compute: impl Fn(I) -> O,
) {
    let wide = O::TYPE.words() == 2;
    let old = registers.pair(sgpr::EXEC);
    let (new, _) = compute(I::from_raw([step.scalar(registers, 0, wide), old, 0, 0])).split();
    for (sgpr, value) in [(step.output as u8, old), (sgpr::EXEC, new)] {
        if wide { registers.set_pair(sgpr, value) } else { registers.set_word(sgpr, value as u32) }
    }
    registers.set_word(sgpr::SCC, (new != 0).into());
}

type OneLane<'a> = &'a dyn Fn([u64; 4]) -> (u64, bool);

/// Lane by lane. One copy of this loop serves every operation.
#[inline(never)]
pub(super) fn each_lane(
    registers: &mut Registers,
    step: &Step,
    signature: &Signature,
    compute: OneLane,
) {
    let mut flags = 0;
    for lane in lanes_of(registers.exec()) {
        let (value, flag) = compute(signature.lane_inputs(registers, step, lane));
        for word in 0..signature.output.words() {
            *registers.lane_mut(step.output + word as i16, lane) = (value >> (32 * word)) as u32;
        }
        flags |= u64::from(flag) << lane;
    }
    if signature.flag {
        registers.set_mask(step.flag, flags);
    }
}

/// What [`each_lane`] calls.
#[inline(always)]
pub(super) fn one_lane<I: Inputs, O: Outputs>(
    inputs: [u64; 4],
    compute: impl Fn(I) -> O,
) -> (u64, bool) {
    let (value, flag) = compute(I::from_raw(inputs)).split();
    (const { Signature::new::<I, O>() }.settle(inputs, value), flag)
}
