//! Turns a record into the bytes that glibc's printf gives in the C locale.

mod decimal;
mod digits;
mod float;
mod integer;
mod rust;

use std::ops::Range;

use crate::error::Problem;
use crate::fields::{self, Field, Fields, Raw};
use crate::format::{Conversion, Flags, Format, Length, SHORT_LITERAL};
use crate::record::Record;
use crate::value::{Value, wide_char};

/// Appends the text of `record`. A conversion that cannot be printed appears as it is spelled.
pub(crate) fn record(record: &Record<'_>, out: &mut Vec<u8>) -> Result<(), Problem> {
    let format = record.format();
    let mut fields = Fields::new(record);
    let mut problem = None;
    for conversion in &format.conversions {
        literal(format, &conversion.before, out);
        match fields.field(conversion) {
            Ok(field) => convert(conversion, &field, out),
            Err(lack) => {
                out.extend_from_slice(&format.text()[conversion.span.clone()]);
                problem = problem.or_else(|| fields.problem(conversion, &lack));
            }
        }
    }
    literal(format, &format.tail, out);
    problem.map_or(Ok(()), Err)
}

#[inline(always)]
fn literal(format: &Format, range: &Range<usize>, out: &mut Vec<u8>) {
    let length = range.end - range.start;
    match format.literals[range.start..].first_chunk::<SHORT_LITERAL>() {
        Some(padded) if length <= SHORT_LITERAL => digits::put_start(out, padded, length),
        _ => out.extend_from_slice(&format.literals[range.clone()]),
    }
}

#[inline(always)]
fn convert(conversion: &Conversion, field: &Field<'_>, out: &mut Vec<u8>) {
    if let Some(note) = &conversion.rust {
        return rust::write(out, note, field, &Value::new(conversion, field.value));
    }
    match field.value {
        Raw::Bytes(bytes) if conversion.lanes == 0 => scalar(conversion, field, bytes, out),
        Raw::Bytes(bytes) => vector(conversion, field, bytes, out),
        Raw::Text(text) => padded(
            out,
            field,
            &text[..text.len().min(field.precision.unwrap_or(usize::MAX))],
        ),
        Raw::Address(address) => padded(out, field, format!("{address:#x}").as_bytes()),
        Raw::Wide(_) => {}
    }
}

#[cold]
fn vector(conversion: &Conversion, field: &Field<'_>, bytes: &[u8], out: &mut Vec<u8>) {
    for (index, lane) in fields::lanes(conversion, bytes).enumerate() {
        out.extend((index > 0).then_some(b','));
        scalar(conversion, field, lane, out);
    }
}

#[inline(always)]
fn scalar(conversion: &Conversion, field: &Field<'_>, bytes: &[u8], out: &mut Vec<u8>) {
    let (letter, flags) = (conversion.letter, conversion.flags);
    match letter {
        b'd' | b'i' | b'u' | b'x' | b'X' | b'o' | b'b' | b'B' => {
            let (negative, magnitude) = fields::integer(conversion, bytes);
            let sign = if negative {
                Some(b'-')
            } else {
                flags.sign.filter(|_| matches!(letter, b'd' | b'i'))
            };
            integer::write(out, field, flags, letter, sign, magnitude);
        }
        b'c' if conversion.length == Length::Long => padded(
            out,
            field,
            wide_char(bytes).encode_utf8(&mut [0; 4]).as_bytes(),
        ),
        b'c' => padded(out, field, &[fields::bits(bytes) as u8]),
        b'p' => pointer(out, field, flags, fields::bits(bytes)),
        b'n' => {}
        _ => float::write(out, field, flags, letter, fields::float(bytes)),
    }
}

#[inline(never)]
fn pointer(out: &mut Vec<u8>, field: &Field<'_>, flags: Flags, address: u64) {
    match address {
        0 => padded(out, field, b"(nil)"),
        _ => integer::write(
            out,
            field,
            Flags {
                alternate: true,
                ..flags
            },
            b'x',
            flags.sign,
            address,
        ),
    }
}

#[inline]
fn padded(out: &mut Vec<u8>, field: &Field<'_>, text: &[u8]) {
    let padding = field.width.saturating_sub(text.len());
    digits::repeat(out, b' ', if field.left { 0 } else { padding });
    out.extend_from_slice(text);
    digits::repeat(out, b' ', if field.left { padding } else { 0 });
}
