//! A record's arguments, typed by their conversions.

use std::borrow::Cow;

use hiprun_format::rust::{NUL_IN_TEXT, RustType};
use hiprun_format::{Conversion, Length};

use crate::record::fields::{Stored, bits, float, integer, lanes};

/// One argument of a printf call.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// For `%d`, `%i` and `*`, cut to the conversion's length as C does.
    Signed(i128),
    /// For `%u`, `%o`, `%x` and `%b`.
    Unsigned(u128),
    /// For `%f`, `%e`, `%g` and `%a`.
    Float(f64),
    /// A Rust `bool`.
    Bool(bool),
    /// A Rust `char`, the code point of `%lc`, or the byte of `%c` as a code point.
    Char(char),
    /// For `%s`. Need not be UTF-8.
    Str(Cow<'a, [u8]>),
    /// For `%p` and `%n`, and for a `%s` whose text was never read from the device.
    Pointer(u64),
    /// The lanes of an OpenCL vector.
    Vector(Vec<Value<'a>>),
}

impl<'a> Value<'a> {
    pub(crate) fn new(conversion: &Conversion, raw: Stored<'a>) -> Self {
        let kind = conversion.rust.as_ref().map(|note| note.kind);
        match (raw, kind) {
            (Stored::Address(address), _) => Self::Pointer(address),
            (Stored::Wide(value), Some(RustType::Signed(_))) => Self::Signed(value.cast_signed()),
            (Stored::Wide(value), _) => Self::Unsigned(value),
            (Stored::Text(text), Some(RustType::Bool)) => Self::Bool(text == b"true"),
            (Stored::Text(text), Some(RustType::Char)) => Self::Char(
                String::from_utf8_lossy(&with_nuls(text)).chars().next().unwrap_or_default(),
            ),
            (Stored::Text(text), Some(_)) => Self::Str(with_nuls(text)),
            (Stored::Text(text), None) => Self::Str(text.into()),
            (Stored::Bytes(bytes), Some(RustType::Signed(width @ ..=64))) => {
                Self::Signed(((bits(bytes) << (64 - width)).cast_signed() >> (64 - width)).into())
            }
            (Stored::Bytes(bytes), _) if conversion.lanes > 0 => Self::Vector(
                lanes(conversion, bytes).map(|lane| Self::scalar(conversion, lane)).collect(),
            ),
            (Stored::Bytes(bytes), _) => Self::scalar(conversion, bytes),
        }
    }

    fn scalar(conversion: &Conversion, bytes: &[u8]) -> Self {
        match conversion.letter {
            b'd' | b'i' => {
                let (negative, magnitude) = integer(conversion.length, true, bytes);
                Self::Signed(if negative { -i128::from(magnitude) } else { magnitude.into() })
            }
            b'c' if conversion.length == Length::Long => Self::Char(wide_char(bytes)),
            b'c' => Self::Char((bits(bytes) as u8).into()),
            _ if conversion.is_integer() => {
                Self::Unsigned(integer(conversion.length, false, bytes).1.into())
            }
            _ if conversion.is_float() => Self::Float(float(bytes)),
            _ => Self::Pointer(bits(bytes)),
        }
    }
}

pub(crate) fn wide_char(bytes: &[u8]) -> char {
    char::from_u32(bits(bytes) as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
}

fn with_nuls(text: &[u8]) -> Cow<'_, [u8]> {
    if text.contains(&NUL_IN_TEXT) {
        text.iter().map(|&byte| if byte == NUL_IN_TEXT { 0 } else { byte }).collect()
    } else {
        text.into()
    }
}
