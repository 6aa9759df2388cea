//! Applies a function of values to whole rows, in two parts.
//!
//! A *kernel* is only the loop over one row's lanes, and is compiled for each operation and level.
//! A *driver* does all that operations share: it finds the rows, converts f16 with the host's
//! instructions, settles NaNs and writes the active lanes. That keeps the build short.

use super::value::{Inputs, Outputs, Signature, Type};
use crate::registers::{LANES, Registers, Row, Step, lanes_of};
use crate::simd::{Simd, versions};

/// The low and the high row of each input. A pair of widened f16 has one in each.
pub(super) type Sources<'a> = [[&'a Row; 2]; 3];
/// The value's low row, its high row, and the flags.
pub(super) type Results = [Row; 3];
/// Also takes the input that is a bit per lane.
pub(super) type Kernel = unsafe fn(&Sources, u32, &mut Results);
pub(super) type Driver = unsafe fn(&mut Registers, &Step, &Shape, Kernel);

/// What a driver needs to know of an operation's types.
pub(super) struct Shape {
    signature: Signature,
    /// One for each input of 64 bits.
    high_words: [usize; 3],
    flag_input: Option<usize>,
    /// The kernel takes these inputs as f32.
    widened: [bool; 4],
    /// It gives f32, which are rounded to f16.
    narrowed: bool,
    words: usize,
    /// The width of the float that the kernel gives, or else zero.
    float_bits: u32,
}

impl Shape {
    pub const fn of<I: Inputs, O: Outputs>(_: &impl Fn(I) -> O) -> Self {
        let [a, b, c, d] = I::TYPES;
        Self {
            signature: Signature::new::<I, O>(),
            high_words: [a.words() / 2, b.words() / 2, c.words() / 2],
            flag_input: match (c, d) {
                (Type::Flag, _) => Some(2),
                (_, Type::Flag) => Some(3),
                _ => None,
            },
            widened: I::WIDENED,
            narrowed: O::WIDENED,
            words: O::TYPE.words(),
            float_bits: match O::TYPE {
                Type::Float(_) if O::WIDENED => 32,
                Type::Float(format) => format.bits(),
                _ => 0,
            },
        }
    }

    pub const fn driver(&self, level: usize) -> Driver {
        let [a, b, c, _] = self.widened;
        if a || b || c || self.narrowed { CONVERTING[level] } else { PLAIN[level] }
    }
}

#[inline(always)]
pub(super) fn kernel<I: Inputs, O: Outputs>(
    sources: &Sources,
    flags: u32,
    results: &mut Results,
    compute: impl Fn(I) -> O,
) {
    let [[a, a_high], [b, b_high], [c, c_high]] = *sources;
    for lane in 0..LANES {
        let flag = u64::from(flags & 1 << lane != 0);
        let inputs = [
            joined(a, a_high, lane),
            joined(b, b_high, lane),
            if const { matches!(I::TYPES[2], Type::Flag) } {
                flag
            } else {
                joined(c, c_high, lane)
            },
            flag,
        ];
        let (value, flag) = compute(I::from_lanes(inputs)).split_lane();
        if const { O::TYPE.words() > 0 } {
            results[0].0[lane] = value as u32;
        }
        if O::FLAG {
            results[2].0[lane] = 0_u32.wrapping_sub(flag.into());
        }
        if const { O::TYPE.words() > 1 || O::WIDENED && O::TYPE.bits() == 32 } {
            results[1].0[lane] = (value >> 32) as u32;
        }
    }
}

#[inline(always)]
fn joined(low: &Row, high: &Row, lane: usize) -> u64 {
    u64::from(low.0[lane]) | u64::from(high.0[lane]) << 32
}

/// Copies a scalar input to every lane of its spare rows.
#[inline(always)]
fn spread(registers: &mut Registers, step: &Step, index: usize, halves: usize, wide: bool) {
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

const PLAIN: [Driver; 3] =
    versions!(|simd, registers: &mut Registers, step: &Step, shape: &Shape, kernel: Kernel| {
        drive::<false>(simd, registers, step, shape, kernel)
    });

const CONVERTING: [Driver; 3] =
    versions!(|simd, registers: &mut Registers, step: &Step, shape: &Shape, kernel: Kernel| {
        drive::<true>(simd, registers, step, shape, kernel)
    });

#[inline(always)]
fn drive<const CONVERTS: bool>(
    simd: Simd,
    registers: &mut Registers,
    step: &Step,
    shape: &Shape,
    kernel: Kernel,
) {
    let halves = registers.halves;
    if step.spreads != 0 {
        for index in 0..3 {
            spread(registers, step, index, halves, shape.high_words[index] > 0);
        }
    }
    let flags_in = shape.flag_input.map_or(0, |index| step.scalar(registers, index, true));
    let mut flags_out = 0;
    let mut results = Results::default();
    for half in 0..halves {
        let exec = registers.exec_half(half);
        if exec == 0 {
            continue;
        }
        let rows = |index: usize| {
            let low = usize::from(step.rows[index]) + half;
            [&registers.rows[low], &registers.rows[low + halves * shape.high_words[index]]]
        };
        let mut sources = [rows(0), rows(1), rows(2)];
        let mut widened = [[None; 2]; 3];
        if CONVERTS {
            for (index, [low, high]) in widened.iter_mut().enumerate() {
                let packed = sources[index][0];
                if shape.widened[index] {
                    sources[index][0] = low.insert(simd.widen_row(packed, 0));
                    if matches!(shape.signature.inputs[index], Type::Pair(_)) {
                        sources[index][1] = high.insert(simd.widen_row(packed, 16));
                    }
                }
            }
        }
        // SAFETY: a driver is given the kernel of its own level, or the portable one.
        unsafe { kernel(&sources, (flags_in >> (32 * half)) as u32, &mut results) };

        let may_have_nans = match shape.float_bits {
            0 => false,
            32 => simd.any_nan(&results[0]),
            // Infinities pass these tests too.
            64 => simd.lanes_where(|lane| !results[1].0[lane] & 0x7ff0_0000 == 0) != 0,
            _ => simd.lanes_where(|lane| !results[0].0[lane] & 0x7c00 == 0) != 0,
        };
        if CONVERTS && shape.narrowed {
            results[0] = simd.narrow_row(&results[0]);
            if matches!(shape.signature.output, Type::Pair(_)) {
                let high = simd.narrow_row(&results[1]);
                for lane in 0..LANES {
                    results[0].0[lane] |= high.0[lane] << 16;
                }
            }
        }
        if may_have_nans {
            settle(registers, step, &shape.signature, half, &mut results);
        }

        let output = usize::from(step.rows[3]) + half;
        if shape.words > 0 {
            simd.merge(&mut registers.rows[output], &results[0], exec);
        }
        if shape.words > 1 {
            simd.merge(&mut registers.rows[output + halves], &results[1], exec);
        }
        if shape.signature.flag {
            flags_out |= u64::from(simd.bits(&results[2]) & exec) << (32 * half);
        }
    }
    if shape.signature.flag {
        registers.set_mask(step.flag, flags_out);
    }
}

/// Replaces the NaNs that the host gave, since hosts differ in them.
#[cold]
#[inline(never)]
fn settle(
    registers: &Registers,
    step: &Step,
    signature: &Signature,
    half: usize,
    [low, high, _]: &mut Results,
) {
    let Type::Float(format) = signature.output else {
        return;
    };
    for lane in lanes_of(registers.exec_half(half)) {
        let value = joined(low, high, lane);
        if format.is_nan(value) {
            let inputs = signature.lane_inputs(registers, step, half * LANES + lane);
            let nan = signature.settle(inputs, value);
            low.0[lane] = nan as u32;
            if format.bits() == 64 {
                high.0[lane] = (nan >> 32) as u32;
            }
        }
    }
}
