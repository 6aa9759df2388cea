//! Turns a record into the bytes that glibc's printf gives in the C locale.

mod decimal;
mod digits;
mod fast;
mod float;
mod float_exact;
mod integer;
mod out;
mod page;
mod run;
mod rust;

use hiprun_format::{Conversion, Length};

use self::out::Out;
pub use self::run::RunWriter;
use crate::error::{Problem, lossy};
use crate::format::plan::FieldShape;
use crate::record::Record;
use crate::record::fields::{self, Field, Fields, Stored};
use crate::record::value::{Value, wide_char};

impl Record<'_> {
    /// Appends the text to `out`: the bytes that glibc's printf gives for the same call.
    ///
    /// # Errors
    ///
    /// If the text is doubtful or a conversion was refused. The rest of the text is still appended.
    #[inline(always)]
    pub fn write_text(&self, out: &mut Vec<u8>) -> Result<(), Problem> {
        if self.control <= 1 && !self.reading.ambiguous {
            return write_record(self, out);
        }
        if self.control <= 1 {
            write_record(self, out).ok();
        }
        self.check_packet()
    }

    /// The text, with bytes that are not UTF-8 replaced.
    pub fn text(&self) -> String {
        let mut text = Vec::new();
        self.write_text(&mut text).ok();
        lossy(&text)
    }
}

/// What printf returns for this call under hostcall: the length of the text, or -1.
pub fn printf_result(record: &Record<'_>) -> i32 {
    let mut text = Vec::new();
    record.write_text(&mut text).ok().and_then(|()| text.len().try_into().ok()).unwrap_or(-1)
}

impl std::fmt::Debug for Record<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut record = formatter.debug_struct("Record");
        record
            .field("text", &self.text())
            .field("stream", &self.stream())
            .field("origin", &self.origin())
            .finish()
    }
}

/// Appends the text of `record`. A conversion that cannot be printed appears as it is spelled.
#[inline(always)]
fn write_record(record: &Record<'_>, out: &mut Vec<u8>) -> Result<(), Problem> {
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
    for conversion in &format.syntax.conversions {
        out.extend_from_slice(&format.syntax.literals[conversion.before.clone()]);
        let field = fields.field(conversion);
        match &field {
            Ok(field) => convert(out, conversion, field),
            Err(_) => out.extend_from_slice(&format.text()[conversion.span.clone()]),
        }
        if problem.is_none() {
            problem = fields.problem(conversion, &field);
        }
    }
    out.extend_from_slice(&format.syntax.literals[format.syntax.tail.clone()]);
    problem.map_or(Ok(()), Err)
}

fn convert(out: &mut Vec<u8>, conversion: &Conversion, field: &Field<'_>) {
    if let Some(note) = &conversion.rust {
        return rust::write(out, note, field, &Value::new(conversion, field.value));
    }
    let shape = &FieldShape::new(conversion, field.width, field.left, field.precision);
    match field.value {
        Stored::Bytes(bytes) if conversion.lanes == 0 => {
            scalar(out, shape, bytes);
        }
        Stored::Bytes(bytes) => {
            for (index, lane) in fields::lanes(conversion, bytes).enumerate() {
                if index > 0 {
                    out.push(b',');
                }
                scalar(out, shape, lane);
            }
        }
        Stored::Text(bytes) => text(out, shape, bytes),
        Stored::Address(address) => padded(out, shape, format!("{address:#x}").as_bytes()),
        Stored::Wide(_) => {}
    }
}

/// `None` if the value needs an `out` that can be changed, and this one cannot.
#[inline(never)]
fn scalar(out: &mut impl Out, shape: &FieldShape, bytes: &[u8]) -> Option<()> {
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
        _ => float::write(out, shape, fields::float(bytes))?,
    }
    Some(())
}

#[inline(never)]
fn pointer(out: &mut impl Out, mut shape: FieldShape, address: u64) {
    shape.letter = b'x';
    shape.flags.alternate = true;
    match address {
        0 => padded(out, &shape, b"(nil)"),
        _ => integer::write(out, &shape, (false, address)),
    }
}

#[inline(always)]
fn text(out: &mut impl Out, shape: &FieldShape, text: &[u8]) {
    let length = text.len().min(shape.precision.unwrap_or(usize::MAX));
    padded(out, shape, &text[..length]);
}

#[inline(always)]
fn padded(out: &mut impl Out, shape: &FieldShape, text: &[u8]) {
    padded_with(out, shape, text.len(), |out| out.put(text));
}

/// Pads the `length` bytes that `write` appends.
#[inline(always)]
fn padded_with<O: Out>(out: &mut O, shape: &FieldShape, length: usize, write: impl FnOnce(&mut O)) {
    let padding = shape.width.saturating_sub(length);
    if shape.width > 0 && !shape.flags.left {
        out.repeat_byte(b' ', padding);
    }
    write(out);
    if shape.flags.left {
        out.repeat_byte(b' ', padding);
    }
}
