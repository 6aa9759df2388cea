//! Applies a function of values to a wave's registers.

use super::value::{Inputs, Outputs, Signature, Type};
use crate::registers::{LANES, Registers, Row, Step, lanes_of, sgpr};
use crate::simd::Simd;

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
    let (wide, old) = (O::TYPE.words() == 2, registers.pair(sgpr::EXEC));
    let (new, _) = compute(I::from_raw([step.scalar(registers, 0, wide), old, 0, 0])).split();
    for (sgpr, value) in [(step.output as u8, old), (sgpr::EXEC, new)] {
        if wide { registers.set_pair(sgpr, value) } else { registers.set_word(sgpr, value as u32) }
    }
    registers.set_word(sgpr::SCC, (new != 0).into());
}

type OneLane<'a> = &'a dyn Fn([u64; 4]) -> (u64, bool);

/// Lane by lane. One copy of this loop serves all the rarer operations.
#[inline(never)]
pub(super) fn each_lane(
    registers: &mut Registers,
    step: &Step,
    signature: &Signature,
    compute: OneLane,
) {
    let flags = some_lanes(registers, step, registers.exec(), signature, compute);
    if signature.flag {
        registers.set_mask(step.flag, flags);
    }
}

/// Gives the flags of those lanes.
#[inline(never)]
fn some_lanes(
    registers: &mut Registers,
    step: &Step,
    lanes: u64,
    signature: &Signature,
    compute: OneLane,
) -> u64 {
    let mut flags = 0;
    for lane in lanes_of(lanes) {
        let word = |index, word| u64::from(step.lane(registers, index, word, lane));
        let inputs = std::array::from_fn(|index| match signature.inputs[index].bits() {
            0 => 0,
            1 => step.scalar(registers, index, true) >> lane & 1,
            64 => word(index, 0) | word(index, 1) << 32,
            _ => word(index, 0),
        });
        let (value, flag) = compute(inputs);
        for word in 0..signature.output.words() {
            *registers.lane_mut(step.output + word as i16, lane) = (value >> (32 * word)) as u32;
        }
        flags |= u64::from(flag) << lane;
    }
    flags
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

/// Copies a scalar input to every lane of its spare rows.
#[inline(always)]
fn spread<const HALVES: usize>(registers: &mut Registers, step: &Step, index: usize, kind: Type) {
    if kind.bits() <= 1 || step.spreads & 1 << index == 0 {
        return;
    }
    let value = step.scalar(registers, index, kind.words() == 2);
    let rows = &mut registers.rows[step.rows[index].into()..][..kind.words() * HALVES];
    for (index, row) in rows.iter_mut().enumerate() {
        *row = Row([(value >> (32 * (index / HALVES))) as u32; LANES]);
    }
}

/// One input of one half.
#[derive(Clone, Copy)]
struct Source<'a> {
    words: [&'a Row; 2],
    flags: u32,
}

impl<'a> Source<'a> {
    #[inline(always)]
    fn new<const HALVES: usize>(
        registers: &'a Registers,
        step: &Step,
        index: usize,
        kind: Type,
        half: usize,
    ) -> Self {
        const UNUSED: &Row = &Row([0; LANES]);
        let (rows, row) = (&registers.rows, usize::from(step.rows[index]) + half);
        let low = if kind.bits() > 1 { &rows[row] } else { UNUSED };
        let high = if kind.bits() > 32 { &rows[row + HALVES] } else { UNUSED };
        let flags =
            if kind.bits() == 1 { step.scalar(registers, index, true) >> (32 * half) } else { 0 };
        Self { words: [low, high], flags: flags as u32 }
    }

    #[inline(always)]
    fn lane(self, kind: Type, lane: usize) -> u64 {
        match kind.bits() {
            0 => 0,
            1 => (self.flags & 1 << lane != 0).into(),
            64 => u64::from(self.words[0].0[lane]) | u64::from(self.words[1].0[lane]) << 32,
            _ => self.words[0].0[lane].into(),
        }
    }
}

#[inline(always)]
fn lane_inputs<I: Inputs>([a, b, c, d]: [Source; 4], lane: usize) -> [u64; 4] {
    let types = I::TYPES;
    [a.lane(types[0], lane), b.lane(types[1], lane), c.lane(types[2], lane), d.lane(types[3], lane)]
}

/// On whole rows, inactive lanes too. The loops have no branches and no sums, so that the compiler
/// vectorises them.
#[inline(always)]
pub(super) fn rows<const HALVES: usize, I: Inputs, O: Outputs>(
    simd: Simd,
    registers: &mut Registers,
    step: &Step,
    compute: impl Fn(I) -> O + Copy,
) {
    let types = I::TYPES;
    if step.spreads != 0 {
        spread::<HALVES>(registers, step, 0, types[0]);
        spread::<HALVES>(registers, step, 1, types[1]);
        spread::<HALVES>(registers, step, 2, types[2]);
    }
    let mut all_flags = 0;
    for half in 0..HALVES {
        let exec = registers.exec_half(half);
        if HALVES > 1 && exec == 0 {
            continue;
        }
        let sources = [
            Source::new::<HALVES>(registers, step, 0, types[0], half),
            Source::new::<HALVES>(registers, step, 1, types[1], half),
            Source::new::<HALVES>(registers, step, 2, types[2], half),
            Source::new::<HALVES>(registers, step, 3, types[3], half),
        ];
        let [mut low, mut high, mut flags, mut nans] = [Row::default(); 4];
        for lane in 0..LANES {
            let (value, flag) = compute(I::from_raw(lane_inputs::<I>(sources, lane))).split();
            let is_nan = match O::TYPE {
                Type::F32 => f32::from_bits(value as u32).is_nan(),
                Type::F64 => f64::from_bits(value).is_nan(),
                Type::Float(format) => format.is_nan(value),
                _ => false,
            };
            (low.0[lane], high.0[lane]) = (value as u32, (value >> 32) as u32);
            (flags.0[lane], nans.0[lane]) =
                (0_u32.wrapping_sub(flag.into()), 0_u32.wrapping_sub(is_nan.into()));
        }
        let may_be_nan = if O::TYPE == Type::F32 {
            simd.any_nan(&low)
        } else {
            matches!(O::TYPE, Type::Float(_))
        };
        if may_be_nan && simd.bits(&nans) & exec != 0 {
            return finish_with_nans(registers, step, half, all_flags, compute);
        }
        let output = usize::from(step.rows[3]) + half;
        if O::TYPE.words() > 0 {
            simd.merge(&mut registers.rows[output], &low, exec);
        }
        if O::TYPE.words() > 1 {
            simd.merge(&mut registers.rows[output + HALVES], &high, exec);
        }
        if O::FLAG {
            all_flags |= u64::from(simd.bits(&flags) & exec) << (32 * half);
        }
    }
    match (O::FLAG, HALVES) {
        (false, _) => {}
        (true, 1) => registers.set_word(step.flag, all_flags as u32),
        (true, _) => registers.set_pair(step.flag, all_flags),
    }
}

/// Does the lanes from `half` on one by one, since hosts differ in which NaN they give. As a tail
/// call, this leaves [`rows`] no registers to save.
#[cold]
#[inline(never)]
fn finish_with_nans<I: Inputs, O: Outputs>(
    registers: &mut Registers,
    step: &Step,
    half: usize,
    flags: u64,
    compute: impl Fn(I) -> O + Copy,
) {
    let lanes = registers.exec() & u64::MAX << (32 * half);
    let signature = &const { Signature::new::<I, O>() };
    let one_lane = move |inputs| one_lane(inputs, compute);
    let flags = flags | some_lanes(registers, step, lanes, signature, &one_lane);
    if O::FLAG {
        registers.set_mask(step.flag, flags);
    }
}
