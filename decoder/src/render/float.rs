//! `%f`, `%e`, `%g` and `%a`.
//!
//! Each writes the sign, then the magnitude with the digits that [`decimal`] rounds, and then pads in place. `%g`
//! rounds first, and picks its form by the power of ten of the rounded value. `%a` rounds the mantissa's own bits.
//!
//! The text is glibc's in the C locale and the default rounding mode. A kernel's own rounding mode does not reach it,
//! and a NaN shows its sign but not its payload.

use std::io::Write;

use super::decimal::{self, POWERS_OF_TEN};
use super::digits::{self, decimal_length, insert};
use super::out::Out;
use crate::format::plan::FieldShape;

/// No double has a digit other than 0 past this many places, and std panics at some precisions beyond.
pub(super) const MAX_DIGITS: usize = 1074;

/// `%f` with no flags and no width. Appends nothing if the value needs [`write`].
#[inline(always)]
pub(super) fn write_plain(out: &mut impl Out, precision: Option<usize>, value: f64) -> Option<()> {
    let places = precision.unwrap_or(6);
    // That also turns down what is not finite, whose exponent is the largest.
    let (whole, fraction) = decimal::fixed(value, places)?;
    digits::sign(out, value.is_sign_negative(), None);
    with_fraction(out, whole, fraction, places, false);
    Some(())
}

#[inline(never)]
pub(super) fn write(out: &mut Vec<u8>, shape: &FieldShape, value: f64) {
    let start = out.len();
    let letter = shape.letter;
    let flags = shape.flags;
    digits::sign(out, value.is_sign_negative(), flags.sign);
    let mut digits_at = out.len();
    let precision = shape.precision.unwrap_or(6);
    match letter | 0x20 {
        _ if !value.is_finite() => {
            out.extend_from_slice(if value.is_nan() { b"nan" } else { b"inf" })
        }
        b'f' => fixed(out, value.abs(), precision, flags.alternate),
        b'e' => exponential(out, value.abs(), precision, flags.alternate),
        b'g' => general(out, value.abs(), precision.max(1), flags.alternate),
        _ => {
            digits_at += 2;
            hexadecimal(out, value, shape.precision, flags.alternate);
        }
    }
    if letter.is_ascii_uppercase() {
        out[start..].make_ascii_uppercase();
    }
    let padding = shape.width.saturating_sub(out.len() - start);
    match padding {
        0 => {}
        _ if flags.left => out.repeat_byte(b' ', padding),
        _ if flags.zero && value.is_finite() => insert(out, digits_at, b'0', padding),
        _ => insert(out, start, b' ', padding),
    }
}

/// Appends `whole`, and `places` digits of `fraction`. `point` keeps the point where there are none.
#[inline(always)]
fn with_fraction(out: &mut impl Out, whole: u64, fraction: u64, places: usize, point: bool) {
    digits::shortest(out, whole);
    if places > 0 || point {
        out.put_byte(b'.');
    }
    if places > 0 {
        digits::decimal(out, fraction, places);
    }
}

#[inline(always)]
fn fixed(out: &mut Vec<u8>, value: f64, precision: usize, point: bool) {
    match decimal::fixed(value, precision) {
        Some((whole, fraction)) => with_fraction(out, whole, fraction, precision, point),
        None => long_fixed(out, value, precision, point),
    }
}

#[cold]
fn long_fixed(out: &mut Vec<u8>, value: f64, precision: usize, point: bool) {
    let places = precision.min(MAX_DIGITS);
    write!(out, "{value:.places$}").ok();
    out.repeat_byte(b'0', precision - places);
    if precision == 0 && point {
        out.push(b'.');
    }
}

fn exponential(out: &mut Vec<u8>, value: f64, precision: usize, point: bool) {
    let power = match decimal::significant(value, precision + 1) {
        Some((digits, power)) => {
            // The first digit is written one place late, and then makes room for the point.
            let start = out.len();
            digits::decimal(out, digits, precision + 2);
            (out[start], out[start + 1]) = (out[start + 1], b'.');
            out.truncate(out.len() - usize::from(precision == 0 && !point));
            power
        }
        None => long_mantissa(out, value, precision, point),
    };
    exponent(out, b'e', power, 2);
}

/// Appends what `%e` has before the `e`, and returns the power of ten.
#[cold]
fn long_mantissa(out: &mut Vec<u8>, value: f64, precision: usize, point: bool) -> i32 {
    let places = precision.min(MAX_DIGITS);
    write!(out, "{value:.places$e}").ok();
    let end = memchr::memrchr(b'e', out).unwrap_or(0);
    let power =
        str::from_utf8(&out[end + 1..]).ok().and_then(|power| power.parse().ok()).unwrap_or(0);
    out.truncate(end);
    out.repeat_byte(b'0', precision - places);
    if precision == 0 && point {
        out.push(b'.');
    }
    power
}

#[inline(always)]
fn exponent(out: &mut Vec<u8>, letter: u8, power: i32, least: usize) {
    let magnitude = power.unsigned_abs().into();
    out.extend_from_slice(&[letter, if power < 0 { b'-' } else { b'+' }]);
    digits::decimal(out, magnitude, decimal_length(magnitude).max(least));
}

fn general(out: &mut Vec<u8>, value: f64, count: usize, keep_zeros: bool) {
    let start = out.len();
    let is_plain = |power: i32| power >= -4 && i64::from(power) < count as i64;
    let power = if let Some((digits, power)) = decimal::significant(value, count) {
        let places = (count as i32 - 1 - if is_plain(power) { power } else { 0 }) as usize;
        let unit = POWERS_OF_TEN[places.min(count)];
        with_fraction(out, digits / unit, digits % unit, places, true);
        power
    } else {
        let power = long_mantissa(out, value, count - 1, true);
        if is_plain(power) {
            out.truncate(start);
            long_fixed(out, value, (count as i64 - 1 - i64::from(power)) as usize, true);
        }
        power
    };
    // glibc picks the number of places before it rounds, so a value that rounds up out of the plain form has none.
    let rounded_out = || power as usize == count && value < 10_f64.powi(power);
    if !keep_zeros || rounded_out() {
        while out.pop_if(|last| *last == b'0').is_some() {}
        out.pop_if(|last| *last == b'.' && !keep_zeros);
    }
    if !is_plain(power) {
        exponent(out, b'e', power, 2);
    }
}

/// As glibc does, gives a denormal the leading digit 0, and lets rounding carry into the leading digit.
#[cold]
fn hexadecimal(out: &mut Vec<u8>, value: f64, precision: Option<usize>, point: bool) {
    let (mantissa, power) = decimal::decompose(value);
    let precision =
        precision.unwrap_or(13_usize.saturating_sub(mantissa.trailing_zeros() as usize / 4));
    let places = precision.min(13);
    let dropped = 4 * (13 - places as u32);
    let kept = mantissa >> dropped;
    let rest = mantissa.unbounded_shl(64 - dropped);
    let kept = kept + u64::from(rest | (kept & 1) > 1 << 63);
    out.extend_from_slice(&[b'0', b'x', b'0' + (kept >> (4 * places)) as u8]);
    if precision > 0 || point {
        out.push(b'.');
    }
    if places > 0 {
        digits::hexadecimal(out, kept, places, false);
    }
    out.repeat_byte(b'0', precision - places);
    exponent(out, b'p', if mantissa == 0 { 0 } else { power + 52 }, 1);
}
