//! Turns a record into the bytes that glibc's printf gives in the C locale.

mod decimal;
mod digits;
mod float;
mod integer;
mod out;
mod plan;
mod rust;

pub(crate) use plan::Plan;

use self::out::Out;
use crate::error::Problem;
use crate::fields::{self, Field, Fields, Raw};
use crate::format::{Conversion, Flags, Length};
use crate::record::Record;
use crate::value::{Value, wide_char};

/// A conversion whose width and precision are known.
#[derive(Clone, Copy, Debug)]
struct Shape {
    letter: u8,
    length: Length,
    flags: Flags,
    width: usize,
    precision: Option<usize>,
}

impl Shape {
    /// `left` is set by a negative `*` width.
    fn new(conversion: &Conversion, width: usize, left: bool, precision: Option<usize>) -> Self {
        let mut flags = conversion.flags;
        flags.left |= left;
        if conversion.is_integer() && !matches!(conversion.letter, b'd' | b'i') {
            flags.sign = None;
        }
        Self { letter: conversion.letter, length: conversion.length, flags, width, precision }
    }
}

/// Appends the text of `record`. A conversion that cannot be printed appears as it is spelled.
#[inline(always)]
pub(crate) fn record(record: &Record<'_>, out: &mut Vec<u8>) -> Result<(), Problem> {
    if let Some(plan) = &record.format().plan
        && record.reading.short == 0
        && plan.write(&record.packet[record.arguments..], out)
    {
        return Ok(());
    }
    unplanned(record, out)
}

#[inline(never)]
fn unplanned(record: &Record<'_>, out: &mut Vec<u8>) -> Result<(), Problem> {
    let format = record.format();
    let mut fields = Fields::new(record);
    let mut problem = None;
    for conversion in &format.conversions {
        out.extend_from_slice(&format.literals[conversion.before.clone()]);
        let field = fields.field(conversion);
        match &field {
            Ok(field) => convert(out, conversion, field),
            Err(_) => out.extend_from_slice(&format.text()[conversion.span.clone()]),
        }
        if problem.is_none() {
            problem = fields.problem(conversion, &field);
        }
    }
    out.extend_from_slice(&format.literals[format.tail.clone()]);
    problem.map_or(Ok(()), Err)
}

fn convert(out: &mut Vec<u8>, conversion: &Conversion, field: &Field<'_>) {
    if let Some(note) = &conversion.rust {
        return rust::write(out, note, field, &Value::new(conversion, field.value));
    }
    let shape = &Shape::new(conversion, field.width, field.left, field.precision);
    match field.value {
        Raw::Bytes(bytes) if conversion.lanes == 0 => scalar(out, shape, bytes),
        Raw::Bytes(bytes) => {
            for (index, lane) in fields::lanes(conversion, bytes).enumerate() {
                out.extend((index > 0).then_some(b','));
                scalar(out, shape, lane);
            }
        }
        Raw::Text(bytes) => text(out, shape, bytes),
        Raw::Address(address) => padded(out, shape, format!("{address:#x}").as_bytes()),
        Raw::Wide(_) => {}
    }
}

#[inline(never)]
fn scalar(out: &mut Vec<u8>, shape: &Shape, bytes: &[u8]) {
    match shape.letter {
        b'd' | b'i' | b'u' | b'x' | b'X' | b'o' | b'b' | b'B' => {
            let signed = matches!(shape.letter, b'd' | b'i');
            integer::write(out, shape, fields::integer(shape.length, signed, bytes));
        }
        b'c' if shape.length == Length::Long => {
            padded(out, shape, wide_char(bytes).encode_utf8(&mut [0; 4]).as_bytes())
        }
        b'c' => padded(out, shape, &[fields::bits(bytes) as u8]),
        b'p' => pointer(out, *shape, fields::bits(bytes)),
        b'n' => {}
        _ => float::write(out, shape, fields::float(bytes)),
    }
}

#[inline(never)]
fn pointer(out: &mut Vec<u8>, mut shape: Shape, address: u64) {
    (shape.letter, shape.flags.alternate) = (b'x', true);
    match address {
        0 => padded(out, &shape, b"(nil)"),
        _ => integer::write(out, &shape, (false, address)),
    }
}

#[inline(always)]
fn text(out: &mut impl Out, shape: &Shape, text: &[u8]) {
    let length = text.len().min(shape.precision.unwrap_or(usize::MAX));
    padded(out, shape, &text[..length]);
}

#[inline(always)]
fn padded(out: &mut impl Out, shape: &Shape, text: &[u8]) {
    let padding = shape.width.saturating_sub(text.len());
    if shape.width > 0 && !shape.flags.left {
        out.repeat_byte(b' ', padding);
    }
    out.put(text);
    if shape.flags.left {
        out.repeat_byte(b' ', padding);
    }
}
