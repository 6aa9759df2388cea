//! Arithmetic that is the same for floats of every width.

use std::f64::consts::TAU;

use super::value::{Float, Type};
use crate::float::{Format, power_of_two};

#[inline(always)]
pub(super) fn is_nan<F: Float>(a: F) -> bool {
    F::FORMAT.is_nan(a.raw())
}

#[inline(always)]
pub(super) fn flush<F: Float>(a: F) -> F {
    F::from_raw(F::FORMAT.flush(a.raw()))
}

/// Applies a function of `f64`, whose precision makes the second rounding harmless.
#[inline(always)]
pub(super) fn via_f64<F: Float>(a: F, function: impl Fn(f64) -> f64) -> F {
    F::round(function(a.wide()))
}

/// The `f32` instructions that the hardware approximates have no denormals in any mode.
#[inline(always)]
pub(super) fn without_denormals(a: f32, function: impl Fn(f64) -> f64) -> f32 {
    flush(via_f64(flush(a), function))
}

#[inline(always)]
pub(super) fn fma<F: Float>(a: F, b: F, c: F) -> F {
    let single = |value: F| f32::from_bits(value.raw() as u32);
    match F::TYPE {
        Type::F32 => F::from_raw(single(a).mul_add(single(b), single(c)).to_bits().into()),
        _ => F::round(a.wide().mul_add(b.wide(), c.wide())),
    }
}

/// Rounds twice, and has no denormals in any mode.
pub(super) fn mad<F: Float>(a: F, b: F, c: F) -> F {
    let product = flush(F::round(flush(a).wide() * flush(b).wide()));
    flush(F::round(product.wide() + flush(c).wide()))
}

/// Orders numbers, with -0 below +0.
#[inline(always)]
fn rank<F: Float>(a: F) -> i64 {
    let size = F::FORMAT.magnitude(a.raw()) as i64;
    if a.raw() & F::FORMAT.sign() != 0 { !size } else { size }
}

/// Which NaNs make the result of a minimum or maximum a NaN. Others lose to a number.
pub(super) mod spread {
    pub const NONE: u8 = 0;
    pub const SIGNALLING: u8 = 1;
    pub const ALL: u8 = 2;
}

#[inline(always)]
fn choose<const SPREAD: u8, F: Float>(a: F, b: F, prefer_a: bool) -> F {
    let spreads = |value: F| match SPREAD {
        spread::NONE => false,
        spread::SIGNALLING => is_nan(value) & (value.raw() & F::FORMAT.quiet() == 0),
        _ => is_nan(value),
    };
    if spreads(a) | spreads(b) {
        F::from_raw(F::FORMAT.default_nan())
    } else if is_nan(b) | (prefer_a & !is_nan(a)) {
        a
    } else {
        b
    }
}

#[inline(always)]
pub(super) fn min<const SPREAD: u8, F: Float>(a: F, b: F) -> F {
    choose::<SPREAD, F>(a, b, rank(a) < rank(b))
}

#[inline(always)]
pub(super) fn max<const SPREAD: u8, F: Float>(a: F, b: F) -> F {
    choose::<SPREAD, F>(a, b, rank(a) > rank(b))
}

pub(super) fn median<const SPREAD: u8, F: Float>(a: F, b: F, c: F) -> F {
    let min = min::<SPREAD, F>;
    let max = max::<SPREAD, F>;
    if is_nan(a) || is_nan(b) || is_nan(c) {
        min(min(a, b), c)
    } else {
        max(min(a, b), min(max(a, b), c))
    }
}

pub(super) fn ldexp<F: Float>(a: F, exponent: i32) -> F {
    via_f64(a, |a| libm::scalbn(a, exponent))
}

pub(super) fn frexp<F: Float>(a: F) -> (F, i32) {
    let (fraction, exponent) = libm::frexp(a.wide());
    (F::round(fraction), if fraction.is_finite() { exponent } else { 0 })
}

/// Stays below one, also for a tiny negative number.
pub(super) fn fract<F: Float>(a: F) -> F {
    let fraction = via_f64(a, |a| a - a.floor());
    if fraction.wide() == 1.0 { F::from_raw(fraction.raw() - 1) } else { fraction }
}

pub(super) fn sin_of_turns(turns: f64) -> f64 {
    if turns == 0.0 {
        return turns;
    }
    let near = turns - turns.round_ties_even();
    libm::sin(TAU * if near.abs() > 0.25 { 0.5_f64.copysign(near) - near } else { near })
}

pub(super) fn cos_of_turns(turns: f64) -> f64 {
    libm::sin(TAU * (0.25 - (turns - turns.round_ties_even()).abs()))
}

fn exponent<F: Float>(a: F) -> i32 {
    F::FORMAT.biased_exponent(a.raw())
}

/// The power of two by which a division scales its operands.
fn division_scale<F: Float>() -> i32 {
    if F::FORMAT == Format::F64 { 128 } else { 64 }
}

/// Scales `value`, which is one of the other two, so that no step of a division leaves the normal
/// range. The flag says that the quotient has to be scaled back.
#[inline(always)]
pub(super) fn div_scale<F: Float>(value: F, denominator: F, numerator: F) -> (F, bool) {
    let format = F::FORMAT;
    let up = division_scale::<F>();
    let below = denominator.wide().abs();
    let above = numerator.wide().abs();
    let least_normal = power_of_two(1 - format.bias);
    let only = |operand: F, by: i32| {
        if value.wide() == operand.wide() { by } else { 0 }
    };
    let huge_denominator = below * least_normal > 1.0;
    let tiny_quotient = above / below < least_normal;
    let (by, flag) = if below == 0.0 || above == 0.0 {
        return (F::from_raw(format.default_nan()), false);
    } else if exponent(numerator) - exponent(denominator) >= (format.bias + 1) / 4 * 3 {
        (only(denominator, up), true)
    } else if below < least_normal {
        (up, false)
    } else if huge_denominator && tiny_quotient {
        (only(denominator, -up), true)
    } else if huge_denominator {
        (-up, false)
    } else if tiny_quotient {
        (only(numerator, up), true)
    } else if exponent(numerator) <= if format == Format::F64 { 53 } else { 23 } {
        (up, false)
    } else {
        (0, false)
    };
    (via_f64(value, |value| value * power_of_two(by)), flag)
}

/// The last step of a division: a multiply-add that undoes the scaling before it rounds.
#[inline(always)]
pub(super) fn div_fmas<F: Float>(a: F, b: F, c: F, scaled: bool) -> F {
    let sum = fma(a, b, c);
    if scaled { scale_back(a, b, c, sum) } else { sum }
}

#[cold]
fn scale_back<F: Float>(a: F, b: F, c: F, sum: F) -> F {
    let scale = division_scale::<F>();
    if exponent(c) > F::FORMAT.bias {
        return ldexp(sum, scale);
    }
    // A denormal result is rounded twice. That matters only at a tie, which the error settles.
    let result = ldexp(sum, -scale);
    let lost = (sum.wide() - ldexp(result, scale).wide()).abs();
    let is_tie = 2.0 * lost == ldexp(F::from_raw(1), scale).wide();
    let error = a.wide().mul_add(b.wide(), c.wide() - sum.wide());
    if !is_tie || error == 0.0 {
        return result;
    }
    let outward = (error > 0.0) == (sum.wide() > 0.0);
    ldexp(F::from_raw(if outward { sum.raw() + 1 } else { sum.raw() - 1 }), -scale)
}

/// Gives a quotient its sign, and replaces it where an operand is special.
#[inline(always)]
pub(super) fn div_fixup<F: Float>(quotient: F, denominator: F, numerator: F) -> F {
    let format = F::FORMAT;
    let below = denominator.wide().abs();
    let above = numerator.wide().abs();
    let infinite = (below == 0.0) | (above == f64::INFINITY);
    let zero = (above == 0.0) | (below == f64::INFINITY);
    let underflows =
        exponent(numerator) - exponent(denominator) < -(format.bias + format.mantissa as i32);
    let size = if zero | (underflows & !infinite) {
        0
    } else if infinite | is_nan(quotient) {
        // A quotient that overflowed has become a NaN in the steps that refine it.
        format.infinity()
    } else {
        format.magnitude(quotient.raw())
    };
    if is_nan(numerator) {
        F::from_raw(numerator.raw() | format.quiet())
    } else if is_nan(denominator) {
        F::from_raw(denominator.raw() | format.quiet())
    } else if infinite & zero {
        F::from_raw(format.default_nan())
    } else {
        F::from_raw(size | (numerator.raw() ^ denominator.raw()) & format.sign())
    }
}

/// The first 1,201 bits of the fraction of 2/π.
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9836e4e441529,
    0xfc2757d1f534ddc0,
    0xdb6295993c439041,
    0xfe5163abdebbc561,
    0xb7246e3a424dd2e0,
    0x06492eea09d1921c,
    0xfe1deb1cb129a73e,
    0xe88235f52ebb4484,
    0xe99c7026b45f7e41,
    0x3991d639835339f4,
    0x9c845f8bbdf9283b,
    0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f,
    0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea,
    0x6bfb5fb11f8d5d08,
    0x56033046fc7b0000,
];

/// A 53-bit piece of 2/π, for reducing the argument `a` of a sine.
pub(super) fn trig_preop(a: f64, piece: u32) -> f64 {
    let skipped = (piece & 31) as i32 * 53 + (exponent(a) - 1077).max(0);
    let word = |index: i32| u128::from(*TWO_OVER_PI.get(index as usize).unwrap_or(&0));
    let bits = (word(skipped / 64) << 64 | word(skipped / 64 + 1)) << (skipped % 64) >> 75;
    libm::scalbn(bits as f64, if exponent(a) >= 1968 { 128 } else { 0 } - 53 - skipped)
}
