//! The text that Rust's `format!` gives. std writes the value, and the sign, prefix and padding are added here.

use std::fmt::{Debug, Display, LowerExp, UpperExp};
use std::io::{self, Write};

use hiprun_format::rust::{Align, RustNote, RustType, Size, Spec, Style};

use super::digits::insert;
use super::float_exact::MAX_DIGITS;
use crate::record::fields::Field;
use crate::record::value::Value;

#[inline(never)]
pub(super) fn write(out: &mut Vec<u8>, note: &RustNote, field: &Field<'_>, value: &Value<'_>) {
    // Writing to a Vec cannot fail.
    try_write(out, note, field, value).ok();
}

fn try_write(
    out: &mut Vec<u8>,
    &RustNote { kind, mut spec }: &RustNote,
    field: &Field<'_>,
    value: &Value<'_>,
) -> io::Result<()> {
    let start = out.len();
    let mut width = field.width;
    let precision = field.precision;
    let debug = spec.style == Style::Debug;
    let digits_at = match *value {
        // Debug pads neither of these.
        Value::Char(letter) if debug => return write!(out, "{letter:?}"),
        Value::Str(ref bytes) if debug => {
            return write!(out, "{:?}", String::from_utf8_lossy(bytes));
        }
        Value::Char(letter) => text(out, letter.encode_utf8(&mut [0; 4]), precision),
        Value::Str(ref bytes) => text(out, &String::from_utf8_lossy(bytes), precision),
        Value::Bool(truth) => text(out, if truth { "true" } else { "false" }, precision),
        Value::Signed(number) => {
            let in_bits = matches!(
                spec.style,
                Style::LowerHex | Style::UpperHex | Style::Octal | Style::Binary
            );
            let unused = if let RustType::Signed(bits) = kind { 128 - bits } else { 0 };
            let magnitude = if in_bits {
                number.cast_unsigned() << unused >> unused
            } else {
                number.unsigned_abs()
            };
            Some(integer(out, &spec, number < 0 && !in_bits, magnitude, precision)?)
        }
        Value::Unsigned(number) => Some(integer(out, &spec, false, number, precision)?),
        Value::Pointer(address) => {
            if spec.alternate {
                spec.zero = true;
                width = if spec.width == Size::None { 18 } else { width };
            }
            Some(integer(
                out,
                &Spec { style: Style::LowerHex, alternate: true, ..spec },
                false,
                address.into(),
                None,
            )?)
        }
        Value::Float(number) => {
            if !number.is_nan() {
                sign(out, &spec, number.is_sign_negative());
            }
            let digits_at = out.len();
            let precision = precision.filter(|_| number.is_finite());
            match kind {
                RustType::F32 => real(out, spec.style, number.abs() as f32, precision)?,
                _ => real(out, spec.style, number.abs(), precision)?,
            }
            Some(digits_at)
        }
        Value::Vector(_) => None,
    };
    let characters = || out[start..].iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
    let padding = if width == 0 { 0 } else { width.saturating_sub(characters()) };
    match digits_at {
        _ if padding == 0 => {}
        Some(digits_at) if spec.zero => insert(out, digits_at, b'0', padding),
        Some(_) => fill(out, start, padding, &spec, Align::Right),
        None => fill(out, start, padding, &spec, Align::Left),
    }
    Ok(())
}

/// Text has no digits to put zeros before, so this returns no place for them.
fn text(out: &mut Vec<u8>, text: &str, precision: Option<usize>) -> Option<usize> {
    let end =
        precision.and_then(|count| text.char_indices().nth(count)).map_or(text.len(), |(at, _)| at);
    out.extend_from_slice(&text.as_bytes()[..end]);
    None
}

fn sign(out: &mut Vec<u8>, spec: &Spec, negative: bool) {
    out.extend(if negative { Some(b'-') } else { spec.plus.then_some(b'+') });
}

/// Returns where the digits start.
fn integer(
    out: &mut Vec<u8>,
    spec: &Spec,
    negative: bool,
    magnitude: u128,
    precision: Option<usize>,
) -> io::Result<usize> {
    sign(out, spec, negative);
    out.extend_from_slice(match spec.style {
        Style::LowerHex | Style::UpperHex if spec.alternate => b"0x",
        Style::Octal if spec.alternate => b"0o",
        Style::Binary if spec.alternate => b"0b",
        _ => b"",
    });
    let digits_at = out.len();
    match spec.style {
        Style::LowerHex => write!(out, "{magnitude:x}"),
        Style::UpperHex => write!(out, "{magnitude:X}"),
        Style::Octal => write!(out, "{magnitude:o}"),
        Style::Binary => write!(out, "{magnitude:b}"),
        Style::LowerExp | Style::UpperExp => real(out, spec.style, magnitude, precision),
        _ => write!(out, "{magnitude}"),
    }?;
    Ok(digits_at)
}

fn real(
    out: &mut Vec<u8>,
    style: Style,
    number: impl Display + Debug + LowerExp + UpperExp,
    precision: Option<usize>,
) -> io::Result<()> {
    let start = out.len();
    match (style, precision.map(|precision| precision.min(MAX_DIGITS))) {
        (Style::LowerExp, Some(places)) => write!(out, "{number:.places$e}"),
        (Style::UpperExp, Some(places)) => write!(out, "{number:.places$E}"),
        (_, Some(places)) => write!(out, "{number:.places$}"),
        (Style::LowerExp, None) => write!(out, "{number:e}"),
        (Style::UpperExp, None) => write!(out, "{number:E}"),
        (Style::Debug, None) => write!(out, "{number:?}"),
        (_, None) => write!(out, "{number}"),
    }?;
    if let Some(zeros @ 1..) = precision.map(|precision| precision.saturating_sub(MAX_DIGITS)) {
        let end = memchr::memchr2(b'e', b'E', &out[start..]).map_or(out.len(), |at| start + at);
        insert(out, end, b'0', zeros);
    }
    Ok(())
}

fn fill(out: &mut Vec<u8>, start: usize, padding: usize, spec: &Spec, default: Align) {
    let before = match spec.align.unwrap_or(default) {
        Align::Left => 0,
        Align::Center => padding / 2,
        Align::Right => padding,
    };
    let mut encoded = [0; 4];
    let fill = spec.fill.unwrap_or(' ').encode_utf8(&mut encoded).as_bytes();
    out.extend(fill.iter().cycle().take(padding * fill.len()));
    out[start..].rotate_right(before * fill.len());
}
