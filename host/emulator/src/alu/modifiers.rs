//! The operations that carry out an instruction's modifiers and the wave's float mode.

use super::value::{F16, Float, Type};
use super::{Operation, apply, operations};
use crate::float::Format;
use crate::registers::{Registers, Step, StepFn};
use crate::simd::{Simd, versions};

/// Limits to the range from 0 to 1.
#[inline(always)]
fn clamp<F: Float>(a: F, nan_is_zero: u32) -> F {
    match a.wide() {
        value if value.is_nan() && nan_is_zero == 0 => a,
        value if value > 1.0 => F::round(1.0),
        value if value > 0.0 => a,
        _ => F::from_raw(0),
    }
}

/// An output modifier flushes denormals, and makes a zero positive.
fn scale<F: Float>(a: F, factor: f32) -> F {
    let scaled = F::round(a.wide() * f64::from(factor));
    if F::FORMAT.biased_exponent(scaled.raw()) == 0 { F::from_raw(0) } else { scaled }
}

pub(super) const ALL: &[Operation] = operations! {
    rows "clear_flip_b32", |a: u32, clear: u32, flip: u32| a & !clear ^ flip;
    rows "clear_flip_b64", |a: u64, clear: u64, flip: u64| a & !clear ^ flip;
    rows "flush_16", |a: u32| (Format::F16.flush((a & 0xffff).into()) | Format::F16.flush((a >> 16).into()) << 16) as u32;
    rows "flush_32", |a: u32| Format::F32.flush(a.into()) as u32;
    each_lane "flush_64", |a: u64| Format::F64.flush(a);
    each_lane "clamp_16", |a: F16, nan_is_zero: u32| clamp(a, nan_is_zero);
    rows "clamp_32", |a: f32, nan_is_zero: u32| clamp(a, nan_is_zero);
    each_lane "clamp_64", |a: f64, nan_is_zero: u32| clamp(a, nan_is_zero);
    each_lane "scale_16", |a: F16, factor: f32| scale(a, factor);
    each_lane "scale_32", |a: f32, factor: f32| scale(a, factor);
    each_lane "scale_64", |a: f64, factor: f32| scale(a, factor);
};

/// Any function of three bits, on every bit of values of type `kind`.
pub(crate) fn truth_table(table: u8, kind: Type) -> Operation {
    let step_fns: [[StepFn; 3]; 2] = [
        versions!(|simd, registers: &mut Registers, step: &Step| {
            look_up::<1>(simd, registers, step)
        }),
        versions!(|simd, registers: &mut Registers, step: &Step| {
            look_up::<2>(simd, registers, step)
        }),
    ];
    let operation = Operation::custom(step_fns[0][0], kind, &[kind; 3], table.into());
    Operation { step_fns, ..operation.called("truth_table") }
}

#[inline(always)]
fn look_up<const HALVES: usize>(simd: Simd, registers: &mut Registers, step: &Step) {
    let entries: [u32; 8] =
        std::array::from_fn(|row| 0_u32.wrapping_sub(step.detail as u32 >> row & 1));
    let pick = |selector: u32, zero: u32, one: u32| selector & one | !selector & zero;
    apply::rows::<HALVES, _, _>(simd, registers, step, |(a, b, c): (u32, u32, u32)| {
        let by_c = |row: usize| pick(c, entries[row], entries[row + 1]);
        pick(a, pick(b, by_c(0), by_c(2)), pick(b, by_c(4), by_c(6)))
    })
}
