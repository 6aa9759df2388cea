//! Rounds doubles to decimal digits with integer arithmetic, ties to even, as glibc does.
//!
//! A double is `mantissa * 2^exponent`. For `%f`, [`fixed`] splits that at the point and multiplies the fraction by
//! `10^precision` in 128 bits, which is exact. For `%e` and `%g`, [`significant`] multiplies by a 124-bit power of ten
//! from a table, which is a little low. That can change the rounding only where the rest is within 2^-44 of a half.
//! There an exact tie is recognised from the mantissa's factors of 2 and 5.
//!
//! Nothing is guessed. What these cannot settle gives `None`, and the caller asks std, which is exact and slower: a
//! value from 2^64 or over 19 places for `%f`, over 17 digits for the others, and a near tie that is not one.

use std::sync::LazyLock;

pub(super) const POWERS_OF_TEN: [u64; 20] = {
    let mut powers = [1; 20];
    let mut index = 1;
    while index < powers.len() {
        powers[index] = powers[index - 1] * 10;
        index += 1;
    }
    powers
};

/// Enough to bring 17 digits of any double before the point.
const MAX_SCALE: i32 = 345;

/// For each power of ten from `-MAX_SCALE`: its leading 124 bits, and the power of two that scales them. Each step
/// truncates, so an entry is low by less than 2^-110 of its value.
static SCALES: LazyLock<Vec<(u128, i32)>> = LazyLock::new(|| {
    let normal = |bits: u128, exponent: i32| {
        let excess = 4 - bits.leading_zeros() as i32;
        (bits >> excess, exponent + excess)
    };
    let steps = |step: &dyn Fn(u128, i32) -> (u128, i32)| {
        let powers = std::iter::successors(Some((1 << 123, -123)), |&(bits, exponent)| {
            Some(step(bits, exponent))
        });
        powers.take(MAX_SCALE as usize + 1).collect::<Vec<_>>()
    };
    let down = steps(&|bits, exponent| normal((bits << 4) / 10, exponent - 4));
    let up = steps(&|bits, exponent| normal(bits * 10, exponent));
    down[1..].iter().rev().chain(&up).copied().collect()
});

/// A finite magnitude as `mantissa * 2^exponent`.
#[inline(always)]
pub(super) fn decompose(value: f64) -> (u64, i32) {
    let biased = (value.to_bits() >> 52) as i32 & 0x7ff;
    let fraction = value.to_bits() & ((1 << 52) - 1);
    if biased == 0 { (fraction, -1074) } else { (fraction | 1 << 52, biased - 1075) }
}

/// The integer part, and `precision` digits of the fraction.
#[inline(always)]
pub(super) fn fixed(value: f64, precision: usize) -> Option<(u64, u64)> {
    let scale = *POWERS_OF_TEN.get(precision)?;
    let (mantissa, exponent) = decompose(value);
    if exponent >= 0 {
        return (exponent <= 11).then(|| (mantissa << exponent, 0));
    }
    // The product below is under 2^117, so any longer shift also leaves less than a half.
    let shift = exponent.unsigned_abs().min(120);
    let (whole, fraction) =
        if shift < 64 { (mantissa >> shift, mantissa & ((1 << shift) - 1)) } else { (0, mantissa) };
    let scaled = u128::from(fraction) * u128::from(scale);
    let digits = (scaled >> shift) as u64;
    let rest = scaled << (128 - shift);
    let odd = if precision == 0 { whole } else { digits } & 1;
    let digits = digits + u64::from(rest | u128::from(odd) > 1 << 127);
    Some(if digits == scale { (whole + 1, 0) } else { (whole, digits) })
}

/// The first `count` significant digits, and the power of ten of the first.
#[inline]
pub(super) fn significant(value: f64, count: usize) -> Option<(u64, i32)> {
    let (mantissa, exponent) = decompose(value);
    if count > 17 {
        return None;
    }
    if mantissa == 0 {
        return Some((0, 0));
    }
    let exponent = exponent - mantissa.leading_zeros() as i32;
    let mantissa = mantissa << mantissa.leading_zeros();
    // floor(log10(2) * the binary exponent): the power of ten, or one less.
    let mut power = ((exponent + 63) * 315_653) >> 20;
    let limit = POWERS_OF_TEN[count];
    let mut digits = scale(mantissa, exponent, count as i32 - 1 - power)?;
    if digits > limit {
        power += 1;
        digits = scale(mantissa, exponent, count as i32 - 1 - power)?;
    }
    Some(if digits == limit { (limit / 10, power + 1) } else { (digits, power) })
}

/// `mantissa * 2^exponent * 10^power`, rounded. The top bit of `mantissa` is set, and the result is 1 to 10^18.
#[inline(always)]
fn scale(mantissa: u64, exponent: i32, power: i32) -> Option<u64> {
    const HALF: u64 = 1 << 63;
    /// Well over the error of the 64 bits after the point.
    const DOUBT: u64 = 1 << 20;
    let (factor, factor_exponent) = *SCALES.get((power + MAX_SCALE) as usize)?;
    let product = u128::from(mantissa) * (factor >> 64)
        + ((u128::from(mantissa) * u128::from(factor as u64)) >> 64);
    // The product has 123 or 124 bits, and the point goes after the low 64.
    let shift = -(exponent + factor_exponent + 128);
    let fixed = if shift >= 0 { product >> shift } else { product << -shift };
    let whole = (fixed >> 64) as u64;
    let fraction = fixed as u64;
    if fraction.abs_diff(HALF) > DOUBT {
        return Some(whole + u64::from(fraction > HALF));
    }
    // It is a tie if twice the result is an odd integer.
    let fives_cancel = power >= 0
        || 5_u64
            .checked_pow(power.unsigned_abs())
            .is_some_and(|fives| mantissa.is_multiple_of(fives));
    (fives_cancel && mantissa.trailing_zeros() as i32 + exponent + power == -1)
        .then_some(whole + (whole & 1))
}
