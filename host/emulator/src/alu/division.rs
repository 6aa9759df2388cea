//! The steps into which compilers expand a float division.
//!
//! These follow what rocjitsu measured on gfx1100 and gfx1201. The manuals' pseudocode differs,
//! and would not give right quotients.

use super::real::is_nan;
use super::value::Float;
use super::{Operation, exact, float};
use crate::float::{Format, power_of_two};
use crate::registers::{Registers, Step, sgpr};
use crate::simd::Level;

#[inline(always)]
fn exponent<F: Float>(a: F) -> i32 {
    F::FORMAT.biased_exponent(a.raw())
}

#[inline(always)]
fn size<F: Float>(a: F) -> u64 {
    F::FORMAT.magnitude(a.raw())
}

/// The power of two by which a division scales its operands.
#[inline(always)]
pub(super) fn division_scale<F: Float>() -> i32 {
    if F::FORMAT == Format::F64 { 128 } else { 64 }
}

/// The factor for `value`, which is one of the other two, that keeps every step of a division in
/// the normal range. The flag says that the quotient has to be scaled back.
#[inline(always)]
pub(super) fn prescale<F: Float>(value: F, denominator: F, numerator: F) -> (F, bool) {
    let format = F::FORMAT;
    let far = (format.bias + 1) / 4 * 3;
    let difference = exponent(numerator) - exponent(denominator);
    let is_denominator = value.raw() == denominator.raw();
    let huge_quotient = difference >= far;
    let tiny_quotient = difference <= -far;
    let tiny_denominator = exponent(denominator) == 0;
    let huge_denominator = exponent(denominator) >= 2 * format.bias - 1;
    let tiny_numerator = exponent(numerator) <= format.mantissa as i32 + 1;

    let is_scaled = if huge_quotient | huge_denominator & tiny_quotient {
        is_denominator
    } else if tiny_quotient {
        !is_denominator
    } else {
        tiny_denominator | huge_denominator | tiny_numerator
    };
    let up = F::round(power_of_two(division_scale::<F>()));
    let down = F::round(power_of_two(-division_scale::<F>()));
    let scale = if huge_denominator { down } else { up };
    let factor = if is_scaled { scale } else { F::round(1.0) };
    let has_zero = (size(denominator) == 0) | (size(numerator) == 0);
    (if has_zero { F::round(f64::NAN) } else { factor }, huge_quotient | tiny_quotient)
}

/// The quotient is below half of the smallest denormal. f16 has no such test.
#[inline(always)]
pub(super) fn underflows<F: Float>(denominator: F, numerator: F) -> bool {
    let least = -(F::FORMAT.bias + F::FORMAT.mantissa as i32);
    F::FORMAT != Format::F16 && exponent(numerator) - exponent(denominator) < least
}

/// Gives a quotient its sign, and replaces it where an operand is special. `extreme` is the
/// magnitude of one that is out of range.
#[inline(always)]
pub(super) fn fixed_quotient<F: Float>(
    quotient: F,
    denominator: F,
    numerator: F,
    extreme: u64,
) -> F {
    let format = F::FORMAT;
    let infinite = (size(denominator) == 0) | (size(numerator) == format.infinity());
    let zero = (size(numerator) == 0) | (size(denominator) == format.infinity());
    // A quotient that overflowed has become a NaN in the steps that refine it.
    let is_extreme = underflows(denominator, numerator) | (size(quotient) >= format.infinity());
    let ordinary = if is_extreme { extreme } else { size(quotient) };
    let special = if infinite { format.infinity() } else { 0 };
    let magnitude = if infinite | zero { special } else { ordinary };
    let signed = magnitude | (numerator.raw() ^ denominator.raw()) & format.sign();
    let is_invalid = infinite & zero | is_nan(numerator) | is_nan(denominator);
    F::from_raw(if is_invalid { format.default_nan() } else { signed })
}

#[inline(always)]
pub(super) fn div_fixup<F: Float>(quotient: F, denominator: F, numerator: F) -> F {
    let extreme = if underflows(denominator, numerator) { 0 } else { F::FORMAT.infinity() };
    fixed_quotient(quotient, denominator, numerator, extreme)
}

/// A plain multiply-add, but for the rare lanes that are scaled back. `WIDTH` is 0 for f32 and 1
/// for f64.
fn div_fmas<const WIDTH: usize>(registers: &mut Registers, step: &Step) {
    let exec = registers.exec();
    let scaled = exec & step.scalar(registers, 3, true);
    let run = |operation: &Operation, lanes: u64, registers: &mut Registers| {
        registers.set_mask(sgpr::EXEC, lanes);
        let step_fn = Level::best().pick(&operation.step_fns);
        // SAFETY: the level is one that this processor has.
        unsafe { step_fn(registers, step) };
    };
    run(&float::FMA[WIDTH], exec & !scaled, registers);
    if scaled != 0 {
        run(&exact::DIV_FMAS[WIDTH], scaled, registers);
        registers.set_mask(sgpr::EXEC, exec);
    }
}

pub(super) const ALL: &[Operation] = &[
    Operation { step_fns: [div_fmas::<0>; 3], ..exact::DIV_FMAS[0] },
    Operation { step_fns: [div_fmas::<1>; 3], ..exact::DIV_FMAS[1] },
];
