//! Applies a function of values to a wave's registers.

use std::marker::PhantomData;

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
        let (value, flag) = compute(signature.lane_inputs(registers, step, lane));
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

/// What the loops over rows need to know of an operation's types. As constants, these drop the code
/// for other types before the optimiser has to read it.
struct Shape<I, O>(PhantomData<(I, O)>);

impl<I: Inputs, O: Outputs> Shape<I, O> {
    const BITS: [u32; 4] =
        [I::TYPES[0].bits(), I::TYPES[1].bits(), I::TYPES[2].bits(), I::TYPES[3].bits()];
    const WORDS: usize = O::TYPE.words();
    const IS_FLOAT: bool = matches!(O::TYPE, Type::Float(_));
}

/// Copies a scalar input to every lane of its spare rows.
#[inline(always)]
pub(super) fn spread(
    registers: &mut Registers,
    step: &Step,
    index: usize,
    halves: usize,
    wide: bool,
) {
    if step.spreads & 1 << index == 0 {
        return;
    }
    let value = step.scalar(registers, index, wide);
    let first = usize::from(step.rows[index]);
    let low = Row([value as u32; LANES]);
    registers.rows[first + halves - 1] = low;
    registers.rows[first] = low;
    if wide {
        let high = Row([(value >> 32) as u32; LANES]);
        registers.rows[first + 2 * halves - 1] = high;
        registers.rows[first + halves] = high;
    }
}

/// Input number `INDEX` of one half.
struct Source<'a, I, O, const INDEX: usize> {
    low: &'a Row,
    high: &'a Row,
    flags: u32,
    shape: PhantomData<(I, O)>,
}

impl<'a, I: Inputs, O: Outputs, const INDEX: usize> Source<'a, I, O, INDEX> {
    const BITS: u32 = Shape::<I, O>::BITS[INDEX];

    #[inline(always)]
    fn spread<const HALVES: usize>(registers: &mut Registers, step: &Step) {
        if const { Self::BITS > 1 } {
            spread(registers, step, INDEX, HALVES, const { Self::BITS > 32 });
        }
    }

    #[inline(always)]
    fn new<const HALVES: usize>(registers: &'a Registers, step: &Step, half: usize) -> Self {
        const UNUSED: &Row = &Row([0; LANES]);
        let mut source = Self { low: UNUSED, high: UNUSED, flags: 0, shape: PhantomData };
        if const { Self::BITS == 1 } {
            source.flags = (step.scalar(registers, INDEX, true) >> (32 * half)) as u32;
        }
        if const { Self::BITS > 1 } {
            source.low = &registers.rows[usize::from(step.rows[INDEX]) + half];
        }
        if const { Self::BITS > 32 } {
            source.high = &registers.rows[usize::from(step.rows[INDEX]) + half + HALVES];
        }
        source
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> u64 {
        if const { Self::BITS == 0 } {
            0
        } else if const { Self::BITS == 1 } {
            (self.flags & 1 << lane != 0).into()
        } else if const { Self::BITS == 64 } {
            u64::from(self.low.0[lane]) | u64::from(self.high.0[lane]) << 32
        } else {
            self.low.0[lane].into()
        }
    }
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
    if step.spreads != 0 {
        Source::<I, O, 0>::spread::<HALVES>(registers, step);
        Source::<I, O, 1>::spread::<HALVES>(registers, step);
        Source::<I, O, 2>::spread::<HALVES>(registers, step);
    }
    let mut all_flags = 0;
    for half in 0..HALVES {
        let exec = registers.exec_half(half);
        if HALVES > 1 && exec == 0 {
            continue;
        }
        let a = Source::<I, O, 0>::new::<HALVES>(registers, step, half);
        let b = Source::<I, O, 1>::new::<HALVES>(registers, step, half);
        let c = Source::<I, O, 2>::new::<HALVES>(registers, step, half);
        let d = Source::<I, O, 3>::new::<HALVES>(registers, step, half);
        let mut low = Row([0; LANES]);
        let mut high = Row([0; LANES]);
        let mut flags = Row([0; LANES]);
        let mut nans = Row([0; LANES]);
        for lane in 0..LANES {
            let inputs = [a.lane(lane), b.lane(lane), c.lane(lane), d.lane(lane)];
            let (value, flag) = compute(I::from_raw(inputs)).split();
            low.0[lane] = value as u32;
            if const { Shape::<I, O>::WORDS > 1 } {
                high.0[lane] = (value >> 32) as u32;
                if Shape::<I, O>::IS_FLOAT {
                    nans.0[lane] = 0_u32.wrapping_sub(f64::from_bits(value).is_nan().into());
                }
            }
            if O::FLAG {
                flags.0[lane] = 0_u32.wrapping_sub(flag.into());
            }
        }
        if Shape::<I, O>::IS_FLOAT {
            const { assert!(!Shape::<I, O>::IS_FLOAT || O::TYPE.bits() >= 32, "f16 has no rows") };
            let has_nan = if const { Shape::<I, O>::WORDS > 1 } {
                simd.bits(&nans) & exec != 0
            } else {
                simd.any_nan(&low) && simd.nans(&low) & exec != 0
            };
            if has_nan {
                return finish_with_nans(registers, step, half, all_flags, compute);
            }
        }
        let output = usize::from(step.rows[3]) + half;
        if const { Shape::<I, O>::WORDS > 0 } {
            simd.merge(&mut registers.rows[output], &low, exec);
        }
        if const { Shape::<I, O>::WORDS > 1 } {
            simd.merge(&mut registers.rows[output + HALVES], &high, exec);
        }
        if O::FLAG {
            all_flags |= u64::from(simd.bits(&flags) & exec) << (32 * half);
        }
    }
    if O::FLAG && HALVES == 1 {
        registers.set_word(step.flag, all_flags as u32);
    } else if O::FLAG {
        registers.set_pair(step.flag, all_flags);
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
