//! The functions that hardware approximates, without branches so that they vectorise.
//!
//! Each is within one unit of the last place of an f32, as the manuals promise of hardware. Only IEEE
//! operations are used, so every host gives the same bits. `native::float` repeats their steps.

use std::f32::consts::{FRAC_1_SQRT_2, LOG2_E};
use std::f64::consts::TAU;

/// Adding this rounds to an integer, which is left in the low bits.
pub(crate) const ROUNDER: f32 = (3 << 22) as f32;
/// Fitted for the least relative error of `2^x` from -0.5 to 0.5.
pub(crate) const EXP2_TERMS: [f32; 7] = [
    1.0,
    std::f32::consts::LN_2,
    0.240_226_48,
    0.055_503_596,
    0.009_618_499,
    0.001_339_097_2,
    0.000_153_293_31,
];
/// Fitted likewise to `log2(1 + x) / x - LOG2_E`, for `1 + x` within a factor of √2 of 1.
pub(crate) const LOG2_TERMS: [f32; 11] = [
    2.017_033_5e-8,
    -0.721_347_5,
    0.480_897_93,
    -0.360_674_47,
    0.288_574_07,
    -0.240_458_25,
    0.205_073_18,
    -0.179_026_32,
    0.171_960_96,
    -0.168_489_2,
    0.096_624_404,
];
/// Less half of a float's bits, it is within 4% of the reciprocal root.
pub(crate) const RSQ_GUESS: u32 = 0x5f37_5a86;
/// The Taylor series of `sin(TAU x) / x`, in powers of `x * x`.
pub(crate) const SINE_TERMS: [f64; 8] = {
    let mut terms = [TAU; 8];
    let mut index = 1;
    while index < terms.len() {
        terms[index] = -terms[index - 1] * TAU * TAU / (2 * index * (2 * index + 1)) as f64;
        index += 1;
    }
    terms
};

/// The terms are those of rising powers.
macro_rules! polynomial {
    ($x:expr, $terms:ident) => {{
        let mut index = $terms.len() - 1;
        let mut sum = $terms[index];
        while index > 0 {
            index -= 1;
            sum = sum.mul_add($x, $terms[index]);
        }
        sum
    }};
}

/// A denormal result is zero.
#[inline(always)]
pub(super) fn exp2(a: f32) -> f32 {
    let x = a.clamp(-126.0, 128.0);
    let shifted = x + ROUNDER;
    let fraction = polynomial!(x - (shifted - ROUNDER), EXP2_TERMS);
    let result = f32::from_bits(fraction.to_bits().wrapping_add(shifted.to_bits() << 23));
    let special = if a.is_nan() { a } else { 0.0 };
    if a >= -126.0 { result } else { special }
}

/// A denormal is taken for zero.
#[inline(always)]
pub(super) fn log2(a: f32) -> f32 {
    let lowest = FRAC_1_SQRT_2.to_bits();
    let above = a.to_bits().wrapping_sub(lowest);
    let exponent = (above.cast_signed() >> 23) as f32;
    let x = f32::from_bits(lowest + (above & 0x7f_ffff)) - 1.0;
    let result = x.mul_add(LOG2_E, x * polynomial!(x, LOG2_TERMS)) + exponent;
    or_special(a, result, f32::NEG_INFINITY, f32::INFINITY)
}

/// A denormal is taken for zero.
#[inline(always)]
pub(super) fn rsq(a: f32) -> f32 {
    let size = f32::from_bits((a.to_bits() & 0x7fff_ffff).max(f32::MIN_POSITIVE.to_bits()));
    let mut root = f32::from_bits(RSQ_GUESS - (size.to_bits() >> 1));
    // Each Newton step squares the error. The last also counts what its first product loses.
    for _ in 0..2 {
        root *= (size * root).mul_add(root * -0.5, 1.5);
    }
    let product = size * root;
    let error = size.mul_add(-root, product).mul_add(root, product.mul_add(-root, 1.0));
    or_special(a, error.mul_add(root * 0.5, root), f32::INFINITY.copysign(a), 0.0)
}

/// For a function of positive numbers.
#[inline(always)]
fn or_special(a: f32, result: f32, at_zero: f32, at_infinity: f32) -> f32 {
    let positive = if a == f32::INFINITY { at_infinity } else { result };
    let signed = if a > 0.0 { positive } else { f32::NAN };
    if a.abs() < f32::MIN_POSITIVE { at_zero } else { signed }
}

/// The sine of at most a quarter turn.
#[inline(always)]
fn small_sine(turns: f64) -> f32 {
    (turns * polynomial!(turns * turns, SINE_TERMS)) as f32
}

#[inline(always)]
pub(super) fn sin_of_turns(turns: f32) -> f32 {
    let near = turns - turns.round_ties_even();
    let folded = if near.abs() > 0.25 { 0.5_f32.copysign(near) - near } else { near };
    small_sine((if turns == 0.0 { turns } else { folded }).into())
}

#[inline(always)]
pub(super) fn cos_of_turns(turns: f32) -> f32 {
    small_sine(0.25 - f64::from((turns - turns.round_ties_even()).abs()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The largest error over floats of every size, in units of the last place.
    fn worst(ours: fn(f32) -> f32, exact: fn(f64) -> f64) -> f64 {
        let inputs = (0..=u32::MAX).step_by(4099).map(f32::from_bits).filter(|a| a.is_normal());
        let errors = inputs.filter_map(|a| {
            let expected = exact(a.into());
            let nearest = (expected as f32).abs();
            let place = f64::from(nearest.next_up() - nearest);
            nearest.is_normal().then(|| (f64::from(ours(a)) - expected).abs() / place)
        });
        errors.max_by(f64::total_cmp).unwrap()
    }

    #[test]
    fn errors_are_within_the_documented_bound() {
        // The remainders are exact, and keep the host's angle away from where its error counts.
        let sine = |turns: f64| match turns % 0.5 {
            0.0 => 0.0,
            _ => (TAU * (turns % 1.0)).sin(),
        };
        let cosine = |turns: f64| match turns.abs() % 0.5 {
            0.25 => 0.0,
            _ => (TAU * (turns % 1.0)).cos(),
        };
        for error in [
            worst(exp2, f64::exp2),
            worst(log2, f64::log2),
            worst(rsq, |a| a.sqrt().recip()),
            worst(sin_of_turns, sine),
            worst(cos_of_turns, cosine),
        ] {
            assert!(error < 1.0, "{error}");
        }
    }
}
