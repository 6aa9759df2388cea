//! The functions that hardware approximates, without branches so that they vectorise.
//!
//! Each sums a Taylor series in f64 until what is left is below a hundredth of the last place of
//! an f32, and rounds once. Only IEEE operations are used, so every host gives the same bits.

use std::f64::consts::{LN_2, LOG2_E, TAU};

use crate::float::power_of_two;

/// `factor^k / k!` for `k = first`, `first + stride` and so on. With a stride of 2 signs alternate.
const fn taylor<const TERMS: usize>(factor: f64, first: usize, stride: usize) -> [f64; TERMS] {
    let mut terms = [0.0; TERMS];
    let mut term = 1.0;
    let mut power = 0;
    while power <= first + (TERMS - 1) * stride {
        if power % stride == first {
            terms[power / stride] = if stride == 2 && power % 4 == 3 { -term } else { term };
        }
        power += 1;
        term *= factor / power as f64;
    }
    terms
}

#[inline(always)]
fn polynomial<const TERMS: usize>(x: f64, terms: [f64; TERMS]) -> f64 {
    let mut sum = terms[TERMS - 1];
    let mut index = TERMS - 1;
    while index > 0 {
        index -= 1;
        sum = sum.mul_add(x, terms[index]);
    }
    sum
}

/// A denormal result is zero.
#[inline(always)]
pub(super) fn exp2(a: f32) -> f32 {
    /// Adding this rounds to an integer, which is left in the low bits.
    const SHIFT: f64 = 1.5 * power_of_two(52);
    let x = f64::from(a.clamp(-126.0, 128.0));
    let shifted = x + SHIFT;
    let fraction = polynomial(x - (shifted - SHIFT), const { taylor::<9>(LN_2, 0, 1) });
    let power = f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52);
    if a < -126.0 { 0.0 } else { (fraction * power) as f32 }
}

/// A denormal is taken for zero.
#[inline(always)]
pub(super) fn log2(a: f32) -> f32 {
    const SERIES: [f64; 6] = [1.0, 1.0 / 3.0, 1.0 / 5.0, 1.0 / 7.0, 1.0 / 9.0, 1.0 / 11.0];
    let lowest = std::f32::consts::FRAC_1_SQRT_2.to_bits();
    let above = a.to_bits().wrapping_sub(lowest);
    let exponent = above.cast_signed() >> 23;
    let mantissa = f32::from_bits(lowest + (above & 0x7f_ffff));
    // ln m = 2 atanh((m - 1) / (m + 1)). One Newton step is quicker than a division in f64.
    let estimate = f64::from((mantissa + 1.0).recip());
    let error = (f64::from(mantissa) + 1.0).mul_add(-estimate, 1.0);
    let ratio = (f64::from(mantissa) - 1.0) * estimate.mul_add(error, estimate);
    let atanh = ratio * polynomial(ratio * ratio, SERIES);
    let result = atanh.mul_add(2.0 * LOG2_E, exponent.into()) as f32;
    or_special(a, result, f32::NEG_INFINITY, f32::INFINITY)
}

/// A denormal is taken for zero.
#[inline(always)]
pub(super) fn rsq(a: f32) -> f32 {
    // Halving and negating the exponent is within 4%, and each Newton step squares the error.
    let size = f32::from_bits((a.to_bits() & 0x7fff_ffff).max(f32::MIN_POSITIVE.to_bits()));
    let guess = f32::from_bits(0x5f37_5a86 - (size.to_bits() >> 1));
    let better = guess * (size * guess).mul_add(-0.5 * guess, 1.5);
    let close = f64::from(better * (size * better).mul_add(-0.5 * better, 1.5));
    let result = close * (f64::from(size) * close).mul_add(-0.5 * close, 1.5);
    or_special(a, result as f32, f32::INFINITY.copysign(a), 0.0)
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
    (turns * polynomial(turns * turns, const { taylor::<8>(TAU, 1, 2) })) as f32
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
            assert!(error < 0.51, "{error}");
        }
    }
}
