//! The fast path: runs a format's plan.

use hiprun_format::Flags;

use super::out::{LONGEST_MOVE, Out, Window};
use super::{digits, float, integer, padded_with, scalar, text};
use crate::format::plan::{FieldShape, PlainText, Shortcut, TextPlan, TextStep};
use crate::record::fields::split_sign;
use crate::wire::arguments::{text_length, text_room};

impl PlainText {
    #[inline(always)]
    fn write(&self, out: &mut impl Out) {
        out.put_start(&self.start, self.length.into());
        if !self.rest.is_empty() {
            out.put(&self.rest);
        }
    }
}

impl TextPlan {
    /// Appends the text for `arguments`, none of which has its short form, or nothing if they run out.
    pub fn write(&self, arguments: &[u8], out: &mut Vec<u8>) -> bool {
        self.is_short
            && self.only_appends
            && Window::append(out, |window| self.write_steps(arguments, window).map(drop))
            || self.write_long(arguments, out)
    }

    #[inline(never)]
    fn write_long(&self, arguments: &[u8], out: &mut Vec<u8>) -> bool {
        let start = out.len();
        let written = self.write_steps(arguments, out).is_some();
        if !written {
            out.truncate(start);
        }
        written
    }

    /// Returns what follows the arguments.
    #[inline(always)]
    pub(super) fn write_steps<'a>(
        &self,
        mut arguments: &'a [u8],
        out: &mut impl Out,
    ) -> Option<&'a [u8]> {
        for step in &self.steps {
            step.before.write(out);
            step.write(&mut arguments, out)?;
        }
        self.tail.write(out);
        Some(arguments)
    }
}

impl TextStep {
    /// Each arm inlines a general writer with what the action knows as constants, which removes most of its branches.
    #[inline(always)]
    fn write(&self, arguments: &mut &[u8], out: &mut impl Out) -> Option<()> {
        let shape = &self.shape;
        let mut word = || Some(u64::from_le_bytes(arguments.split_off(..8)?.try_into().ok()?));
        let simple = |letter, width, precision| FieldShape {
            letter,
            width,
            precision,
            flags: Flags { zero: shape.flags.zero, ..Flags::default() },
            ..*shape
        };
        let number = |word, signed| split_sign(word, self.unused, signed);
        match self.action {
            Shortcut::Signed => integer::write(out, &simple(b'd', 0, None), number(word()?, true)),
            Shortcut::Unsigned => {
                integer::write(out, &simple(b'u', 0, None), number(word()?, false))
            }
            Shortcut::Int => {
                let value = word()? as i32;
                digits::sign(out, value < 0, None);
                digits::shortest_of_32_bits(out, value.unsigned_abs());
            }
            Shortcut::UnsignedInt => digits::shortest_of_32_bits(out, word()? as u32),
            Shortcut::ZeroPaddedHexadecimalInt => {
                let value = word()? as u32;
                let length = ((value | 1).ilog2() as usize / 4 + 1).max(shape.width).min(8);
                digits::hexadecimal(out, value.into(), length, false);
            }
            Shortcut::NarrowColumn => {
                let number = number(word()?, shape.letter != b'u');
                if digits::right_aligned(out, number, shape.width).is_none() {
                    integer::write(out, &simple(b'd', shape.width, None), number);
                }
            }
            Shortcut::PaddedDecimal => {
                let number = number(word()?, shape.letter != b'u');
                integer::write(out, &simple(b'd', shape.width, None), number);
            }
            Shortcut::Hexadecimal => {
                let number = number(word()?, false);
                integer::write(out, &simple(b'x', shape.width, None), number);
            }
            Shortcut::Fixed => {
                let value = f64::from_bits(word()?);
                if float::write_plain(out, shape.precision, value).is_none() {
                    float::write(out.as_vec()?, shape, value);
                }
            }
            Shortcut::Float => float::write(out.as_vec()?, shape, f64::from_bits(word()?)),
            Shortcut::Text => {
                if shape.precision.is_none()
                    && let Some(start) = arguments.first_chunk()
                    && let Some(length) = short_text_length(start)
                {
                    padded_with(out, shape, length, |out| out.put_start(start, length));
                    return arguments.split_off(..text_room(length)).map(drop);
                }
                let length = text_length(arguments)?;
                text(out, shape, &arguments.split_off(..text_room(length))?[..length]);
            }
            Shortcut::Scalar(size) => scalar(out.as_vec()?, shape, arguments.split_off(..size)?),
        }
        Some(())
    }
}

/// Where the first NUL is. This compiles to a few vector instructions, with no branch on the length.
#[inline(always)]
fn short_text_length(bytes: &[u8; LONGEST_MOVE]) -> Option<usize> {
    let mut first = u8::MAX;
    for (index, &byte) in bytes.iter().enumerate() {
        first = first.min(index as u8 | if byte == 0 { 0 } else { u8::MAX });
    }
    (first != u8::MAX).then_some(first.into())
}
