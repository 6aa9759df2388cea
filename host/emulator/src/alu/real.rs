//! Arithmetic that is the same for floats of every width. It has no branches where it is to vectorise.

use super::value::{Float, Half};
use crate::float::{Format, Rounding, power_of_two};

#[inline(always)]
pub(super) fn is_nan<F: Float>(a: F) -> bool {
    F::FORMAT.is_nan(a.raw())
}

#[inline(always)]
pub(super) fn flush<F: Float>(a: F) -> F {
    F::from_raw(F::FORMAT.flush(a.raw()))
}

/// Rounds twice, and has no denormals in any mode.
#[inline(always)]
pub(super) fn mad(a: f32, b: f32, c: f32) -> f32 {
    flush(flush(flush(a) * flush(b)) + flush(c))
}

/// The product is exact. An inexact sum is rounded to its odd neighbour, so that rounding it again
/// to an f16 gives what one rounding would.
#[inline(always)]
pub(super) fn fma_half(Half(a): Half, Half(b): Half, Half(c): Half) -> Half {
    let product = a * b;
    let sum = product + c;
    let of_c = sum - product;
    let error = (product - (sum - of_c)) + (c - of_c);
    let is_inward = (error.to_bits() ^ sum.to_bits()) >> 31;
    let odd = f32::from_bits(sum.to_bits().wrapping_sub(is_inward) | 1);
    Half(if error.abs() > 0.0 { odd } else { sum })
}

#[inline(always)]
pub(super) fn dot2<F: Float>(a: [F; 2], b: [F; 2], sum: f64) -> f64 {
    a[0].wide() * b[0].wide() + a[1].wide() * b[1].wide() + sum
}

/// The same, but not beyond the exact value, so that it may be truncated again.
pub(super) fn dot2_toward_zero<F: Float>(a: [F; 2], b: [F; 2], sum: f64) -> f64 {
    let (products, first_error) =
        sum_and_error(a[0].wide() * b[0].wide(), a[1].wide() * b[1].wide());
    let (rounded, second_error) = sum_and_error(products, sum);
    let errors = first_error + second_error;
    if errors == 0.0 || !rounded.is_finite() {
        return rounded;
    }
    let (total, error) = sum_and_error(rounded, errors);
    let is_beyond = error != 0.0 && (error < 0.0) != (total < 0.0);
    f64::from_bits(total.to_bits() - u64::from(is_beyond))
}

/// The rounded sum, and exactly what it lacks.
fn sum_and_error(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let taken_of_b = sum - a;
    (sum, (a - (sum - taken_of_b)) + (b - taken_of_b))
}

/// Cuts the low bits off, and has no denormals.
#[inline(always)]
pub(super) fn truncate_to_bf16(a: f64) -> u64 {
    Format::BF16.flush(Format::BF16.encode(a, Rounding::TowardZero))
}

/// Orders numbers, with -0 below +0.
#[inline(always)]
fn is_below<F: Float>(a: F, b: F) -> bool {
    let bits = F::FORMAT.bits();
    if bits == 64 {
        let [a, b] = [a.raw().cast_signed(), b.raw().cast_signed()];
        a ^ (a >> 63 & i64::MAX) < b ^ (b >> 63 & i64::MAX)
    } else {
        let [a, b] = [(a.raw() as i32) << (32 - bits), (b.raw() as i32) << (32 - bits)];
        a ^ (a >> 31 & i32::MAX) < b ^ (b >> 31 & i32::MAX)
    }
}

/// Which NaNs make the result of a minimum or maximum a NaN. Others lose to a number.
pub(super) mod spread {
    pub const NONE: u8 = 0;
    pub const SIGNALLING: u8 = 1;
    pub const ALL: u8 = 2;
}

#[inline(always)]
fn spreads<const SPREAD: u8, F: Float>(value: F) -> bool {
    match SPREAD {
        spread::NONE => false,
        spread::SIGNALLING => is_nan(value) & (value.raw() & F::FORMAT.quiet() == 0),
        _ => is_nan(value),
    }
}

#[inline(always)]
fn choose<const SPREAD: u8, F: Float>(a: F, b: F, prefer_a: bool) -> F {
    let chosen = if is_nan(b) | (prefer_a & !is_nan(a)) { a } else { b };
    let nan = F::from_raw(F::FORMAT.default_nan());
    if spreads::<SPREAD, F>(a) | spreads::<SPREAD, F>(b) { nan } else { chosen }
}

#[inline(always)]
pub(super) fn min<const SPREAD: u8, F: Float>(a: F, b: F) -> F {
    choose::<SPREAD, F>(a, b, is_below(a, b))
}

#[inline(always)]
pub(super) fn max<const SPREAD: u8, F: Float>(a: F, b: F) -> F {
    choose::<SPREAD, F>(a, b, is_below(b, a))
}

/// With a NaN it is the minimum.
#[inline(always)]
pub(super) fn median<const SPREAD: u8, F: Float>(a: F, b: F, c: F) -> F {
    let low = min::<SPREAD, F>(a, b);
    let high = if is_below(a, b) { b } else { a };
    let capped = if is_below(c, high) { c } else { high };
    let middle = if is_below(capped, low) { low } else { capped };
    if is_nan(a) | is_nan(b) | is_nan(c) { min::<SPREAD, F>(low, c) } else { middle }
}

/// For formats narrower than f64, in which the product is exact.
#[inline(always)]
pub(super) fn ldexp_narrow(a: f32, exponent: i32) -> f32 {
    (f64::from(a) * power_of_two(exponent.clamp(-400, 400))) as f32
}

/// Only the second product can round.
#[inline(always)]
pub(super) fn ldexp(a: f64, exponent: i32) -> f64 {
    let (fraction, own) = frexp(a);
    let total = (own + exponent.clamp(-2200, 2200)).clamp(-1100, 1100);
    fraction * power_of_two(total / 2) * power_of_two(total - total / 2)
}

/// A fraction from 0.5 up to 1, and its exponent. Zero, infinity and NaN stay, with an exponent of 0.
#[inline(always)]
pub(super) fn frexp(a: f64) -> (f64, i32) {
    let format = Format::F64;
    let is_denormal = a.abs() < f64::MIN_POSITIVE;
    let normal = (a * if is_denormal { power_of_two(64) } else { 1.0 }).to_bits();
    let fraction = f64::from_bits(normal & !format.infinity() | 0.5_f64.to_bits());
    let exponent = format.biased_exponent(normal) - 1022 - if is_denormal { 64 } else { 0 };
    let is_special = (a == 0.0) | !a.is_finite();
    (if is_special { a } else { fraction }, if is_special { 0 } else { exponent })
}

/// Keeps a NaN, as `f32::min` would not.
#[inline(always)]
pub(super) fn at_most<T: PartialOrd>(a: T, limit: T) -> T {
    if a > limit { limit } else { a }
}

/// The face of a cube map, its two coordinates, and the major axis. Denormals count as zero, but
/// are kept in the coordinates.
#[inline(always)]
pub(super) fn cube(x: f32, y: f32, z: f32) -> [f32; 4] {
    let [along_x, along_y, along_z] = [flush(x), flush(y), flush(z)];
    if along_z.abs() >= along_x.abs() && along_z.abs() >= along_y.abs() {
        if along_z < 0.0 { [5.0, -x, -y, along_z] } else { [4.0, x, -y, along_z] }
    } else if along_y.abs() >= along_x.abs() {
        if along_y < 0.0 { [3.0, x, -z, along_y] } else { [2.0, x, z, along_y] }
    } else if along_x < 0.0 {
        [1.0, z, -y, along_x]
    } else {
        [0.0, -z, -y, along_x]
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
    let exponent = Format::F64.biased_exponent(a.to_bits());
    let skipped = (piece & 31) as i32 * 53 + (exponent - 1077).max(0);
    let word = |index: i32| u128::from(*TWO_OVER_PI.get(index as usize).unwrap_or(&0));
    let bits = (word(skipped / 64) << 64 | word(skipped / 64 + 1)) << (skipped % 64) >> 75;
    let scale = if exponent >= 1968 { 128 } else { 0 } - 53 - skipped;
    f64::from_bits(Format::F64.round(false, bits, scale, Rounding::TowardZero))
}

#[cfg(test)]
mod tests {
    use super::super::value::{Bf16, Value};
    use super::*;

    /// The expected values are those of the model in tests/vectors.
    #[test]
    fn a_product_too_small_for_a_double_still_counts_in_a_truncated_sum() {
        let dot = |a: [u64; 2], b: [u64; 2]| {
            let sum = Bf16::from_raw(0x3d79).wide();
            truncate_to_bf16(dot2_toward_zero(a.map(Bf16::from_raw), b.map(Bf16::from_raw), sum))
        };
        assert_eq!(dot([0x3f37, 0xc0a3], [0x8907, 0x09c0]), 0x3d78);
    }
}
