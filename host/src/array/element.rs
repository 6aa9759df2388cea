//! The types of scalars and of buffer elements, and their values as text and as little-endian bytes.

use std::fmt;

use hiprun_emulator::float::{Format, Rounding};
use hiprun_object::Scalar;

use super::ArrayError;
use super::literal::Literal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Bool,
    Signed,
    Unsigned,
    Float,
    BFloat,
    /// OCP's 8-bit floats, by their exponent and mantissa bits.
    E4M3,
    E5M2,
    /// gfx942's, which have one NaN and no infinity or negative zero.
    E4M3Fnuz,
    E5M2Fnuz,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    class: Class,
    size: usize,
}

/// A value of any element type, exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Int(i128),
    Float(f64),
}

impl Number {
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Float(value) => value,
        }
    }
}

/// Our name for each type, then what NumPy and OpenCL call it.
const NAMES: [(Class, usize, &[&str]); 17] = [
    (Class::Bool, 1, &["bool"]),
    (Class::Signed, 1, &["i8", "int8", "char"]),
    (Class::Signed, 2, &["i16", "int16", "short"]),
    (Class::Signed, 4, &["i32", "int32", "int"]),
    (Class::Signed, 8, &["i64", "int64", "long"]),
    (Class::Unsigned, 1, &["u8", "uint8", "uchar"]),
    (Class::Unsigned, 2, &["u16", "uint16", "ushort"]),
    (Class::Unsigned, 4, &["u32", "uint32", "uint"]),
    (Class::Unsigned, 8, &["u64", "uint64", "ulong"]),
    (Class::E4M3, 1, &["f8e4m3", "f8e4m3fn", "float8_e4m3fn", "e4m3"]),
    (Class::E5M2, 1, &["f8e5m2", "float8_e5m2", "e5m2"]),
    (Class::E4M3Fnuz, 1, &["f8e4m3fnuz", "float8_e4m3fnuz", "e4m3fnuz"]),
    (Class::E5M2Fnuz, 1, &["f8e5m2fnuz", "float8_e5m2fnuz", "e5m2fnuz"]),
    (Class::Float, 2, &["f16", "float16", "half"]),
    (Class::BFloat, 2, &["bf16", "bfloat16"]),
    (Class::Float, 4, &["f32", "float32", "float"]),
    (Class::Float, 8, &["f64", "float64", "double"]),
];

impl Element {
    pub const BYTE: Self = Self { class: Class::Unsigned, size: 1 };
    pub const I32: Self = Self { class: Class::Signed, size: 4 };
    pub const F64: Self = Self { class: Class::Float, size: 8 };
    pub const F32: Self = Self { class: Class::Float, size: 4 };

    pub fn new(class: Class, size: usize) -> Option<Self> {
        NAMES.iter().any(|row| (row.0, row.1) == (class, size)).then_some(Self { class, size })
    }

    pub fn named(name: &str) -> Option<Self> {
        let name = name.trim().to_ascii_lowercase();
        NAMES
            .iter()
            .find(|row| row.2.contains(&name.as_str()))
            .map(|&(class, size, _)| Self { class, size })
    }

    /// The type that `literal` suggests for a scalar of `size` bytes.
    pub fn of_literal(literal: &str, size: usize) -> Result<Self, ArrayError> {
        let (class, kind) = match Literal::parse(literal)?.number {
            Number::Float(_) => (Class::Float, "float"),
            Number::Int(..0) => (Class::Signed, "integer"),
            Number::Int(_) => (Class::Unsigned, "integer"),
        };
        Self::new(class, size).ok_or(ArrayError::NoSuchSize { size, kind })
    }

    pub fn class(self) -> Class {
        self.class
    }

    pub fn size(self) -> usize {
        self.size
    }

    pub fn is_float(self) -> bool {
        self.range().is_none()
    }

    /// Whether NumPy lacks this type, so that people keep its bits in integers or its values in a wider float.
    pub fn is_exotic(self) -> bool {
        self.is_float() && self.class != Class::Float
    }

    /// The bits of a float's significand, the leading one included.
    pub(super) fn digits(self) -> u32 {
        match (self.class, self.size) {
            (Class::E5M2 | Class::E5M2Fnuz, _) => 3,
            (Class::E4M3 | Class::E4M3Fnuz, _) => 4,
            (Class::BFloat, _) => 8,
            (_, 2) => 11,
            (_, 4) => f32::MANTISSA_DIGITS,
            _ => f64::MANTISSA_DIGITS,
        }
    }

    /// Whether a kernel that wants `wanted` can be given this. Signs may differ, and narrow floats are often kept in
    /// integers.
    pub fn passes_for(self, wanted: Self) -> bool {
        let is_same_kind = match (self.is_float(), wanted.is_float()) {
            (true, true) => self.class == wanted.class,
            (false, false) => true,
            _ => self.size <= 2,
        };
        self.size == wanted.size && is_same_kind
    }

    /// Appends the value that `text` spells.
    pub fn parse(self, text: &str, out: &mut Vec<u8>) -> Result<(), ArrayError> {
        let text = text.trim();
        let literal = Literal::parse(text)?;
        let bits = 8 * self.size as u32;
        let number = match literal.number {
            Number::Int(_) if literal.is_bits && self.is_float() => {
                return Err(ArrayError::ValueOrBits { text: text.to_owned(), element: self });
            }
            // 0xff is how people write an i8 of all ones.
            Number::Int(value)
                if literal.is_bits && self.class == Class::Signed && value >> (bits - 1) == 1 =>
            {
                Number::Int(value - (1 << bits))
            }
            // Rounding twice, through f64, could miss the nearest f32.
            _ if self == Self::F32 && literal.text.parse::<f32>().is_ok_and(f32::is_normal) => {
                Number::Float(literal.text.parse::<f32>().map_or(f64::NAN, f64::from))
            }
            Number::Int(0) if self.is_float() && literal.text.starts_with('-') => {
                Number::Float(-0.0)
            }
            Number::Float(value) if !self.is_float() => {
                let whole = literal.text.contains('e')
                    && value.fract() == 0.0
                    && value.abs() < 2_f64.powi(53);
                if !whole {
                    return Err(ArrayError::NotAnInteger { text: text.to_owned(), element: self });
                }
                Number::Int(value as i128)
            }
            number => number,
        };
        self.push(number, out).ok_or_else(|| self.misfit(text))
    }

    /// The error for a value, shown as `text`, that is out of this type's range.
    pub fn misfit(self, text: impl fmt::Display) -> ArrayError {
        let text = text.to_string();
        match self.range() {
            Some((least, most)) => ArrayError::IntegerRange { text, element: self, least, most },
            None => ArrayError::FloatRange { text, element: self },
        }
    }

    fn range(self) -> Option<(i128, i128)> {
        let span = 1_i128 << (8 * self.size);
        match self.class {
            Class::Bool => Some((0, 1)),
            Class::Signed => Some((-span / 2, span / 2 - 1)),
            Class::Unsigned => Some((0, span - 1)),
            _ => None,
        }
    }

    /// Appends `number`, unless it is out of range: for a float, if it would become zero or infinite.
    pub fn push(self, number: Number, out: &mut Vec<u8>) -> Option<()> {
        let bits = match (self.range(), number) {
            (Some((least, most)), Number::Int(value)) if (least..=most).contains(&value) => {
                value as u64
            }
            (Some(_), _) => return None,
            (None, _) => {
                let value = number.to_f64();
                let bits = self.float_bits(value);
                let rounded = self.float_value(bits);
                let kept =
                    rounded.is_finite() == value.is_finite() && (rounded == 0.0) == (value == 0.0);
                kept.then_some(bits)?
            }
        };
        out.extend_from_slice(&bits.to_le_bytes()[..self.size]);
        Some(())
    }

    /// Appends these numbers, of which the last must be in range.
    pub fn push_all(self, numbers: std::ops::Range<usize>, out: &mut Vec<u8>) {
        match (self.is_float(), self.size) {
            (true, 4) => out.extend(numbers.flat_map(|number| (number as f32).to_le_bytes())),
            (false, 4) => out.extend(numbers.flat_map(|number| (number as u32).to_le_bytes())),
            _ => numbers.for_each(|number| {
                self.push(Number::Int(number as i128), out).expect("the last one fits")
            }),
        }
    }

    /// The nearest value of this type, if it is a float type.
    pub fn round(self, number: Number) -> Number {
        if self.is_float() {
            Number::Float(self.float_value(self.float_bits(number.to_f64())))
        } else {
            number
        }
    }

    /// The format of a float that the host lacks.
    fn narrow_format(self) -> Option<Format> {
        match (self.class, self.size) {
            (Class::E4M3, _) => Some(Format::FP8),
            (Class::E5M2, _) => Some(Format::BF8),
            (Class::E4M3Fnuz, _) => Some(Format::FP8_FNUZ),
            (Class::E5M2Fnuz, _) => Some(Format::BF8_FNUZ),
            (Class::BFloat, _) => Some(Format::BF16),
            (_, 2) => Some(Format::F16),
            _ => None,
        }
    }

    pub(super) fn float_bits(self, value: f64) -> u64 {
        match (self.narrow_format(), self.size) {
            (Some(format), _) => format.encode(value, Rounding::NearestEven),
            (None, 4) => (value as f32).to_bits().into(),
            (None, _) => value.to_bits(),
        }
    }

    fn float_value(self, bits: u64) -> f64 {
        match (self.narrow_format(), self.size) {
            (Some(format), _) => format.decode(bits),
            (None, 4) => f32::from_bits(bits as u32).into(),
            (None, _) => f64::from_bits(bits),
        }
    }

    /// The floats of type `from` in `bytes` as this type, if it holds every one exactly.
    pub fn narrowed(self, from: Self, bytes: &[u8]) -> Option<Vec<u8>> {
        let mut narrowed = Vec::new();
        for value in from.values(bytes) {
            let is_exact = self.round(value) == value || value.to_f64().is_nan();
            self.push(value, &mut narrowed).filter(|()| is_exact)?;
        }
        Some(narrowed)
    }

    /// The elements that `bytes` holds.
    pub fn values(self, bytes: &[u8]) -> impl Iterator<Item = Number> {
        bytes.chunks_exact(self.size).map(move |element| {
            let bits = element.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            let unused = 64 - 8 * self.size;
            match self.class {
                Class::Bool | Class::Unsigned => Number::Int(bits.into()),
                Class::Signed => Number::Int(((bits << unused) as i64 >> unused).into()),
                _ => Number::Float(self.float_value(bits)),
            }
        })
    }

    /// Text that reads back as the same value of this type.
    pub fn show(self, number: Number) -> impl fmt::Display {
        fmt::from_fn(move |f| match number {
            Number::Int(value) => write!(f, "{value}"),
            Number::Float(value) if value.is_nan() => f.write_str("nan"),
            Number::Float(value) if self.size < 8 => write!(f, "{:?}", value as f32),
            Number::Float(value) => write!(f, "{value:?}"),
        })
    }
}

impl From<Scalar> for Element {
    fn from(scalar: Scalar) -> Self {
        let class = match scalar {
            Scalar::Bool => Class::Bool,
            Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => Class::Signed,
            Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64 => Class::Unsigned,
            Scalar::F16 | Scalar::F32 | Scalar::F64 => Class::Float,
            Scalar::Bf16 => Class::BFloat,
        };
        Self { class, size: scalar.size() as usize }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = NAMES.iter().find(|row| (row.0, row.1) == (self.class, self.size));
        f.write_str(row.expect("every element comes from NAMES").2[0])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bytes(element: &str, text: &str) -> Result<Vec<u8>, ArrayError> {
        let mut out = Vec::new();
        Element::named(element).unwrap().parse(text, &mut out).map(|()| out)
    }

    #[test]
    fn literals_read_as_in_source_code() {
        for text in ["1000", "+1_000", "0x3E8", "0b1111101000", "1e3", "1000u", " 1000ULL "] {
            assert_eq!(bytes("I32", text).unwrap(), 1000_i32.to_le_bytes(), "{text}");
        }
        for text in ["-2.5", "-2.5f", "-25E-1", "\u{2212}2.5"] {
            assert_eq!(bytes("float", text).unwrap(), (-2.5_f32).to_le_bytes(), "{text}");
        }
        assert_eq!(bytes("f32", "-0").unwrap(), (-0.0_f32).to_le_bytes());
        assert_eq!(bytes("f64", "-inf").unwrap(), f64::NEG_INFINITY.to_le_bytes());
        assert_eq!(bytes("u64", "18446744073709551615").unwrap(), [0xff; 8]);
        assert_eq!(bytes("i8", "0xff").unwrap(), [0xff]);
        assert_eq!(bytes("bool", "True").unwrap(), [1]);
        assert_eq!(bytes("f16", "1.5").unwrap(), [0x00, 0x3e]);
        assert_eq!(bytes("float8_e4m3fn", "448").unwrap(), [0x7e]);
        assert_eq!(bytes("f8e4m3fnuz", "240").unwrap(), [0x7f]);
        assert_eq!(bytes("f8e5m2", "-1.5").unwrap(), [0xbe]);
        assert_eq!(bytes("bf16", "1.5").unwrap(), [0xc0, 0x3f]);
    }

    #[test]
    fn f32_is_rounded_once() {
        // Just over half way between 1 and the next f32; as an f64 it is exactly half way.
        assert_eq!(
            bytes("f32", "1.00000005960464477539062500001").unwrap(),
            1.000_000_1_f32.to_le_bytes()
        );
    }

    /// The bits are NumPy's `float16`, and for bf16 the nearer neighbour. Each value is just over a tie.
    #[test]
    fn narrow_floats_are_rounded_once() {
        assert_eq!(bytes("f16", "1.0004882821813226").unwrap(), 0x3c01_u16.to_le_bytes());
        assert_eq!(bytes("f16", "1.00048828125").unwrap(), 0x3c00_u16.to_le_bytes());
        assert_eq!(bytes("f16", "2.9802322388e-8").unwrap(), 1_u16.to_le_bytes());
        assert_eq!(bytes("bf16", "1.0039062509313226").unwrap(), 0x3f81_u16.to_le_bytes());
        let just_over = Number::Float(1.0 + 2_f64.powi(-11) + 2_f64.powi(-30));
        let half = Element::named("f16").unwrap();
        assert_eq!(half.round(just_over), Number::Float(1.0 + 2_f64.powi(-10)));
    }

    #[test]
    fn a_value_that_does_not_fit_is_refused() {
        let integers = [
            ("u8", "256"),
            ("u8", "-1"),
            ("i8", "128"),
            ("i8", "0x100"),
            ("bool", "2"),
            ("i32", "--1"),
        ];
        let fractions =
            [("i32", "2.5"), ("i32", "1.000"), ("i32", "1e-3"), ("i32", "nan"), ("f32", "2,5")];
        let floats = [
            ("f32", "1e39"),
            ("f32", "1e-50"),
            ("f16", "70000"),
            ("f8e4m3", "500"),
            ("f64", "1e999"),
            ("f32", "0x3f800000"),
        ];
        for (element, text) in integers.iter().chain(&fractions).chain(&floats) {
            assert!(bytes(element, text).is_err(), "{element}={text}");
        }
    }

    #[test]
    fn what_is_shown_reads_back() {
        let mut state = 1_u64;
        for &(class, size, _) in &NAMES[1..] {
            let element = Element { class, size };
            for _ in 0..2000 {
                state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                let stored = &state.to_be_bytes()[..size];
                let text = element.show(element.values(stored).next().unwrap()).to_string();
                assert!(
                    text == "nan" || bytes(&element.to_string(), &text).unwrap() == stored,
                    "{element}={text}"
                );
            }
        }
    }
}
