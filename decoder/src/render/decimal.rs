//! Rounds doubles to decimal digits with integer arithmetic, ties to even, as glibc does.
//!
//! A double is `mantissa * 2^exponent`. For `%f`, [`fixed`] splits that at the point and multiplies the fraction by
//! `10^precision` in 128 bits, which is exact. For `%e` and `%g`, [`significant`] multiplies by a 124-bit power of ten
//! from a table, which is a little low. That can change the rounding only where the rest is within 2^-44 of a half.
//! There an exact tie is recognised from the mantissa's factors of 2 and 5.
//!
//! Nothing is guessed. What these cannot settle gives `None`, and the caller asks std, which is exact and slower: a
//! value from 2^64 or over 19 places for `%f`, over 17 digits for the others, and a near tie that is not one.

use crate::format::plan::MAX_SIGNIFICANT;

pub(super) const POWERS_OF_TEN: [u64; 20] = {
    let mut powers = [1; 20];
    let mut index = 1;
    while index < powers.len() {
        powers[index] = powers[index - 1] * 10;
        index += 1;
    }
    powers
};

/// Among the 64 bits after a point.
const HALF: u64 = 1 << 63;

/// Enough to bring 17 digits of any double before the point.
const MAX_SCALE: i32 = 345;

/// For each power of ten from `-MAX_SCALE`: its leading 124 bits, and the power of two that scales them. Each step
/// truncates, so an entry is low by less than 2^-110 of its value.
static SCALES: [(u128, i32); 2 * MAX_SCALE as usize + 1] = {
    const fn normal(bits: u128, exponent: i32) -> (u128, i32) {
        let excess = 4 - bits.leading_zeros() as i32;
        (bits >> excess, exponent + excess)
    }
    let middle = MAX_SCALE as usize;
    let mut scales = [(1 << 123, -123); _];
    let mut step = 0;
    while step < middle {
        let above = scales[middle + step];
        let below = scales[middle - step];
        step += 1;
        scales[middle + step] = normal(above.0 * 10, above.1);
        scales[middle - step] = normal((below.0 << 4) / 10, below.1 - 4);
    }
    scales
};

/// A finite magnitude as `mantissa * 2^exponent`.
#[inline(always)]
pub(super) fn decompose(value: f64) -> (u64, i32) {
    let biased = (value.to_bits() >> 52) as i32 & 0x7ff;
    let fraction = value.to_bits() & ((1 << 52) - 1);
    if biased == 0 { (fraction, -1074) } else { (fraction | 1 << 52, biased - 1075) }
}

/// The integer part, and `precision` digits of the fraction. What is not finite counts as too large.
#[inline(always)]
pub(super) fn fixed(value: f64, precision: usize) -> Option<(u64, u64)> {
    let scale = *POWERS_OF_TEN.get(precision)?;
    // `rest` is what follows the digits, as a fraction of 2^64.
    let (whole, digits, rest) = match 1075 - (value.to_bits() << 1 >> 53) as i32 {
        shift @ 1..64 => {
            let mantissa = value.to_bits() & ((1 << 52) - 1) | 1 << 52;
            let scaled = u128::from(mantissa << (64 - shift)) * u128::from(scale);
            (mantissa >> shift, (scaled >> 64) as u64, scaled as u64)
        }
        64.. => {
            let (digits, rest) = scale_small(value, scale);
            (0, digits, rest)
        }
        _ => {
            let (mantissa, exponent) = decompose(value);
            return (exponent <= 11).then(|| (mantissa << exponent, 0));
        }
    };
    let odd = if precision == 0 { whole } else { digits } & 1;
    let rounded = digits + u64::from(rest | odd > HALF);
    if rounded == scale {
        std::hint::cold_path();
        return Some((whole + 1, 0));
    }
    Some((whole, rounded))
}

/// A magnitude under 1 times `scale`, and 64 bits after its point, the last of which is set if any later one is.
#[inline(never)]
fn scale_small(value: f64, scale: u64) -> (u64, u64) {
    let (mantissa, exponent) = decompose(value);
    // The product is under 2^117, so any longer shift also leaves less than a half.
    let shift = exponent.unsigned_abs().min(120);
    let scaled = u128::from(mantissa) * u128::from(scale);
    let rest = scaled << (128 - shift);
    ((scaled >> shift) as u64, (rest >> 64) as u64 | u64::from(rest as u64 != 0))
}

/// The first `count` significant digits, and the power of ten of the first.
#[inline(always)]
pub(super) fn significant(value: f64, count: usize) -> Option<(u64, i32)> {
    if count > MAX_SIGNIFICANT || !value.is_finite() {
        return None;
    }
    let (mantissa, exponent) = match decompose(value) {
        (0, _) => return Some((0, 0)),
        (normal @ 0x10_0000_0000_0000.., exponent) => (normal << 11, exponent - 11),
        (denormal, exponent) => {
            (denormal << denormal.leading_zeros(), exponent - denormal.leading_zeros() as i32)
        }
    };
    let power = power_of_ten(mantissa, exponent)?;
    let digits = scale(mantissa, exponent, count as i32 - 1 - power)?;
    let limit = POWERS_OF_TEN[count];
    Some(if digits == limit { (limit / 10, power + 1) } else { (digits, power) })
}

/// The power of ten of the first digit. The top bit of `mantissa` is set. A value that is within 2^-62 below a power of
/// ten may count as that power, to which 17 digits round it anyway.
#[inline(always)]
fn power_of_ten(mantissa: u64, exponent: i32) -> Option<i32> {
    // floor(log10(2) * the binary exponent): the power of ten, or one less.
    let least = ((exponent + 63) * 315_653) >> 20;
    let (next, next_exponent) = *SCALES.get((least + 1 + MAX_SCALE) as usize)?;
    let reaches_next = (exponent == next_exponent + 60) & (mantissa >= (next >> 60) as u64);
    Some(least + i32::from(reaches_next))
}

/// `mantissa * 2^exponent * 10^power`, rounded. The top bit of `mantissa` is set, and the result is 1 to 10^17.
#[inline(always)]
fn scale(mantissa: u64, exponent: i32, power: i32) -> Option<u64> {
    /// Well over the error of the 64 bits after the point.
    const DOUBT: u64 = 1 << 20;
    let (factor, factor_exponent) = *SCALES.get((power + MAX_SCALE) as usize)?;
    let product = u128::from(mantissa) * (factor >> 64)
        + ((u128::from(mantissa) * u128::from(factor as u64)) >> 64);
    // The product has 123 or 124 bits, and a shift of 2 to 60 puts the point after the low 64.
    let fixed = product >> (-(exponent + factor_exponent + 128) & 63);
    let whole = (fixed >> 64) as u64;
    let fraction = fixed as u64;
    if fraction.wrapping_sub(HALF - DOUBT) > 2 * DOUBT {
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
