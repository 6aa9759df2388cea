//! Gives each conversion of a record its width, precision and value.

use hiprun_format::rust::RustType;
use hiprun_format::{Conversion, Count, Length};

use crate::error::{Problem, ProblemKind, lossy};
use crate::format::Holds;
use crate::limits::MAX_PADDING;
use crate::record::Record;
use crate::wire::arguments::Arguments;
use crate::wire::packet::{Wire, is_zero, u32_at, u64_at};

#[derive(Clone, Copy)]
pub(crate) enum Stored<'a> {
    /// A number, a pointer or a vector, as stored.
    Bytes(&'a [u8]),
    /// A 128-bit integer.
    Wide(u128),
    Text(&'a [u8]),
    /// A `%s` whose text nobody read from the device.
    Address(u64),
}

pub(crate) struct Field<'a> {
    pub width: usize,
    pub left: bool,
    pub precision: Option<usize>,
    pub value: Stored<'a>,
}

/// Why a conversion prints as it is spelled.
pub(crate) enum Unprintable {
    Argument,
    Room { wanted: u64 },
}

/// The value of up to 8 little-endian bytes.
#[inline]
pub(crate) fn bits(bytes: &[u8]) -> u64 {
    u64_at(bytes, 0)
        .or_else(|| u32_at(bytes, 0).map(u64::from))
        .unwrap_or_else(|| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
}

/// An integer of this length, as a sign and a magnitude.
#[inline]
pub(crate) fn integer(length: Length, signed: bool, bytes: &[u8]) -> (bool, u64) {
    let unused = 64 - length.bits().min(8 * bytes.len().clamp(1, 8) as u32);
    split_sign(bits(bytes), unused, signed)
}

/// The sign and the magnitude of a word without its `unused` high bits.
#[inline(always)]
pub(crate) fn split_sign(word: u64, unused: u32, signed: bool) -> (bool, u64) {
    let top = word << unused;
    if signed {
        let value = top.cast_signed() >> unused;
        (value < 0, value.unsigned_abs())
    } else {
        (false, top >> unused)
    }
}

#[inline]
pub(crate) fn float(bytes: &[u8]) -> f64 {
    match bytes.len() {
        2 => half_float(bits(bytes) as u16),
        4 => f32::from_bits(bits(bytes) as u32).into(),
        _ => f64::from_bits(bits(bytes)),
    }
}

/// The value of an IEEE half: a sign, 5 bits of exponent with a bias of 15, and 10 bits of fraction.
fn half_float(bits: u16) -> f64 {
    let fraction = f64::from(bits & 0x3ff);
    let magnitude = match i32::from(bits >> 10 & 0x1f) {
        0 => fraction * 2_f64.powi(-24),
        0x1f if fraction == 0.0 => f64::INFINITY,
        0x1f => f64::NAN,
        exponent => (1024.0 + fraction) * 2_f64.powi(exponent - 25),
    };
    magnitude.copysign(if bits >> 15 == 0 { 1.0 } else { -1.0 })
}

/// The lanes of an OpenCL vector. Three take the room of four.
pub(crate) fn lanes<'a>(
    conversion: &Conversion,
    bytes: &'a [u8],
) -> impl Iterator<Item = &'a [u8]> + use<'a> {
    let lanes = usize::from(conversion.lanes);
    bytes.chunks((bytes.len() / lanes.next_power_of_two()).max(1)).take(lanes)
}

/// Reads the fields of one record.
pub(crate) struct Fields<'r, 'a> {
    record: &'r Record<'a>,
    arguments: Arguments<'r>,
    room: usize,
}

impl<'r, 'a> Fields<'r, 'a> {
    #[inline]
    pub fn new(record: &'r Record<'a>) -> Self {
        Self { record, arguments: record.arguments(), room: MAX_PADDING }
    }

    #[inline(always)]
    pub fn field(&mut self, conversion: &Conversion) -> Result<Field<'r>, Unprintable> {
        let width = self.count(conversion.width, conversion)?.unwrap_or(0);
        let precision = self
            .count(conversion.precision, conversion)?
            .and_then(|count| u64::try_from(count).ok());
        let value = self.value(conversion)?;
        if width != 0 || precision.is_some() {
            // The precision of a string only shortens it.
            let digits = precision.filter(|_| conversion.letter != b's').unwrap_or(0);
            self.spend(
                width.unsigned_abs().max(digits).saturating_mul(conversion.lanes.max(1).into()),
            )?;
        }
        Ok(Field {
            width: width.unsigned_abs() as usize,
            left: conversion.flags.left || width < 0,
            precision: precision.map(|precision| precision as usize),
            value,
        })
    }

    #[inline(always)]
    pub fn count(
        &mut self,
        count: Count,
        conversion: &Conversion,
    ) -> Result<Option<i64>, Unprintable> {
        Ok(match count {
            Count::None => None,
            Count::Fixed(count) => Some(count.into()),
            Count::Argument(slot) => {
                let bits = bits(self.number(slot)?);
                // C's `*` takes an int, and Rust's `$` a usize.
                Some(if conversion.rust.is_some() {
                    bits.min(i64::MAX as u64) as i64
                } else {
                    (bits as i32).into()
                })
            }
        })
    }

    #[inline(always)]
    pub fn value(&mut self, conversion: &Conversion) -> Result<Stored<'r>, Unprintable> {
        if conversion.letter == b's' {
            return self.string(conversion.slot);
        }
        let bytes = self.number(conversion.slot)?;
        match conversion.rust.as_ref().map(|note| note.kind) {
            Some(RustType::Signed(128) | RustType::Unsigned(128)) => {
                let low = bits(self.number(conversion.slot + 1)?);
                Ok(Stored::Wide(u128::from(bits(bytes)) << 64 | u128::from(low)))
            }
            _ => Ok(Stored::Bytes(bytes)),
        }
    }

    #[inline(always)]
    fn number(&mut self, slot: usize) -> Result<&'r [u8], Unprintable> {
        match self.argument(slot)? {
            (Holds::Text | Holds::Literal, _) => Err(Unprintable::Argument),
            (_, bytes) => Ok(bytes),
        }
    }

    #[inline]
    fn string(&mut self, slot: usize) -> Result<Stored<'r>, Unprintable> {
        let (holds, bytes) = self.argument(slot)?;
        let address = match holds {
            // A pointer has a zero byte, so in a hostcall message it passes for one word of text.
            Holds::Text if self.record.batch.wire == Wire::Messages && bytes.len() < 8 => {
                let word = &self.arguments.bytes[self.arguments.at - 8..self.arguments.at];
                if is_zero(&word[bytes.len()..]) && self.record.device_string(bits(word)).is_none()
                {
                    return Ok(Stored::Text(bytes));
                }
                bits(word)
            }
            Holds::Text | Holds::Literal => return Ok(Stored::Text(bytes)),
            _ => bits(bytes),
        };
        Ok(match self.record.device_string(address) {
            Some(text) => Stored::Text(text),
            None if address == 0 => Stored::Text(b""),
            None => Stored::Address(address),
        })
    }

    #[inline(always)]
    fn argument(&mut self, slot: usize) -> Result<(Holds, &'r [u8]), Unprintable> {
        if slot != self.arguments.index {
            self.seek(slot)?;
        }
        let (holds, value) = self.arguments.next().ok_or(Unprintable::Argument)?;
        Ok((holds, &self.arguments.bytes[value]))
    }

    #[cold]
    fn seek(&mut self, slot: usize) -> Result<(), Unprintable> {
        if slot < self.arguments.index {
            // Positions can print one long string many times, so going back is paid for.
            self.spend(self.arguments.at as u64)?;
            self.arguments.rewind();
        }
        while self.arguments.index < slot {
            self.arguments.next().ok_or(Unprintable::Argument)?;
        }
        Ok(())
    }

    #[inline]
    fn spend(&mut self, wanted: u64) -> Result<(), Unprintable> {
        let room = usize::try_from(wanted).ok().and_then(|wanted| self.room.checked_sub(wanted));
        self.room = room.ok_or(Unprintable::Room { wanted })?;
        Ok(())
    }

    /// What to report about a conversion's field. A call with too few arguments has lost nothing.
    #[inline]
    pub fn problem(
        &self,
        conversion: &Conversion,
        field: &Result<Field<'_>, Unprintable>,
    ) -> Option<Problem> {
        let format = self.record.format();
        let spelled = || lossy(&format.text()[conversion.span.clone()]);
        let kind = match *field {
            Ok(Field { value: Stored::Address(address), .. })
                if self.record.batch.was_witnessed =>
            {
                ProblemKind::UnreadString { address }
            }
            Err(Unprintable::Room { wanted }) => {
                ProblemKind::TooWide { conversion: spelled(), wanted }
            }
            Err(Unprintable::Argument) if conversion.slot < format.layout.passed => {
                ProblemKind::ArgumentNotStored { conversion: spelled() }
            }
            _ => return None,
        };
        Some(self.record.batch.problem(self.record.at, kind))
    }
}

#[cfg(test)]
mod tests {
    use super::half_float;

    #[test]
    fn halves_have_the_values_of_ieee_754() {
        for (bits, value) in [
            (0x0001, 5.960464477539063e-8),
            (0x03ff, 6.097555160522461e-5),
            (0x0400, 6.103515625e-5),
            (0x3c01, 1.0009765625),
            (0x7bff, 65504.0),
            (0x8000, -0.0),
            (0xc000, -2.0),
            (0xfc00, f64::NEG_INFINITY),
        ] {
            assert_eq!(half_float(bits).to_bits(), f64::to_bits(value), "{bits:#x}");
        }
        assert!(half_float(0xfe00).is_nan() && half_float(0xfe00).is_sign_negative());
    }
}
