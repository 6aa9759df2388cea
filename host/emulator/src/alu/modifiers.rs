//! The operations that carry out an instruction's modifiers and the wave's float mode.

use super::value::{F16, Float, Type};
use super::{Operation, operations};
use crate::float::Format;
use crate::registers::{Registers, Step};
use crate::simd::versions;

/// Limits to the range from 0 to 1.
#[inline(always)]
fn clamp<F: Float>(a: F, nan_is_zero: u32) -> F {
    let format = F::FORMAT;
    let one = (format.bias as u64) << format.mantissa;
    let limited = if a.raw() & format.sign() != 0 { 0 } else { a.raw().min(one) };
    let nan = if nan_is_zero == 0 { a.raw() } else { 0 };
    F::from_raw(if format.is_nan(a.raw()) { nan } else { limited })
}

/// Multiplies by `2^power`. A zero or denormal becomes +0, and what underflows keeps only its sign.
/// `finite` has a bit for each sign, the positive first, whose overflows stay finite.
#[inline(always)]
fn scale<F: Float>(a: F, power: i32, finite: u32) -> F {
    let format = F::FORMAT;
    let sign = a.raw() & format.sign();
    let exponent = format.biased_exponent(a.raw());
    let top = format.biased_exponent(format.infinity());
    F::from_raw(match exponent + power {
        _ if exponent == 0 => 0,
        _ if exponent == top => a.raw(),
        0 => sign,
        new if new >= top => {
            sign | (format.infinity() - u64::from(finite >> u32::from(sign != 0) & 1))
        }
        new => a.raw() & !format.infinity() | (new as u64) << format.mantissa,
    })
}

/// Flushes both halves.
#[inline(always)]
fn flush_pair(format: Format, a: u32) -> u32 {
    (format.flush((a & 0xffff).into()) | format.flush((a >> 16).into()) << 16) as u32
}

pub(super) const ALL: &[Operation] = operations! {
    vector "clear_flip_b32", |a: u32, clear: u32, flip: u32| a & !clear ^ flip;
    vector "clear_flip_b64", |a: u64, clear: u64, flip: u64| a & !clear ^ flip;
    vector "flush_16", |a: u32| flush_pair(Format::F16, a);
    vector "flush_bf16", |a: u32| flush_pair(Format::BF16, a);
    vector "flush_32", |a: u32| Format::F32.flush(a.into()) as u32;
    vector "flush_64", |a: u64| Format::F64.flush(a);
    vector "clamp_16", |a: F16, nan_is_zero: u32| clamp(a, nan_is_zero);
    vector "clamp_32", |a: f32, nan_is_zero: u32| clamp(a, nan_is_zero);
    vector "clamp_64", |a: f64, nan_is_zero: u32| clamp(a, nan_is_zero);
    rare "scale_16", |a: F16, power: i32, finite: u32| scale(a, power, finite);
    vector "scale_32", |a: f32, power: i32, finite: u32| scale(a, power, finite);
    rare "scale_64", |a: f64, power: i32, finite: u32| scale(a, power, finite);
};

/// Any function of three bits, on every bit of values of type `kind`.
pub(crate) fn truth_table(table: u8, kind: Type) -> Operation {
    let step_fns = versions!(|simd, registers: &mut Registers, step: &Step| {
        let entries: [u32; 8] =
            std::array::from_fn(|row| 0_u32.wrapping_sub(step.detail as u32 >> row & 1));
        let pick = |selector: u32, zero: u32, one: u32| selector & one | !selector & zero;
        for half in 0..registers.halves {
            let mut result = step.row(registers, 0, 0, half);
            let second = step.row(registers, 1, 0, half);
            let third = step.row(registers, 2, 0, half);
            for (lane, a) in result.0.iter_mut().enumerate() {
                let b = second.0[lane];
                let by_c = |row: usize| pick(third.0[lane], entries[row], entries[row + 1]);
                *a = pick(*a, pick(b, by_c(0), by_c(2)), pick(b, by_c(4), by_c(6)));
            }
            let exec = registers.exec_half(half);
            simd.merge(registers.row_mut(step.output, half), &result, exec);
        }
    });
    Operation::for_levels(step_fns, kind, &[kind; 3], table.into()).called("truth_table")
}
