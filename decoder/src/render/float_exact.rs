//! Floats of any value, precision and flags: what [`float`](super::float) passes on.
//!
//! Each form writes the sign, then the magnitude with the digits that std rounds, and then pads in place. `%g` rounds
//! first, and picks its form by the power of ten of the rounded value. `%a` rounds the mantissa's own bits.

use std::io::Write;

use super::decimal;
use super::digits::{self, decimal_length, insert};
use super::out::Out;
use crate::format::plan::FieldShape;

/// No double has a digit other than 0 past this many places, and std panics at some precisions beyond.
pub(super) const MAX_DIGITS: usize = 1074;

/// `value` is finite.
#[cold]
pub(super) fn write(out: &mut Vec<u8>, shape: &FieldShape, value: f64) {
    let start = out.len();
    let letter = shape.letter;
    let flags = shape.flags;
    digits::sign(out, value.is_sign_negative(), flags.sign);
    let mut digits_at = out.len();
    let precision = shape.precision.unwrap_or(6);
    match letter | 0x20 {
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
        _ if flags.zero => insert(out, digits_at, b'0', padding),
        _ => insert(out, start, b' ', padding),
    }
}

fn fixed(out: &mut Vec<u8>, value: f64, precision: usize, point: bool) {
    let places = precision.min(MAX_DIGITS);
    write!(out, "{value:.places$}").ok();
    out.repeat_byte(b'0', precision - places);
    if precision == 0 && point {
        out.push(b'.');
    }
}

fn exponential(out: &mut Vec<u8>, value: f64, precision: usize, point: bool) {
    let power = mantissa(out, value, precision, point);
    exponent(out, b'e', power, 2);
}

/// Appends what `%e` has before the `e`, and returns the power of ten.
fn mantissa(out: &mut Vec<u8>, value: f64, precision: usize, point: bool) -> i32 {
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

fn exponent(out: &mut Vec<u8>, letter: u8, power: i32, least: usize) {
    let magnitude = power.unsigned_abs().into();
    out.extend_from_slice(&[letter, if power < 0 { b'-' } else { b'+' }]);
    digits::decimal(out, magnitude, decimal_length(magnitude).max(least));
}

fn general(out: &mut Vec<u8>, value: f64, count: usize, keep_zeros: bool) {
    let start = out.len();
    let is_plain = |power: i32| power >= -4 && i64::from(power) < count as i64;
    let power = mantissa(out, value, count - 1, true);
    if is_plain(power) {
        out.truncate(start);
        fixed(out, value, (count as i64 - 1 - i64::from(power)) as usize, true);
    }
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
