//! The fast path: runs a format's plan, for one record or for a column of them.

use hiprun_format::Flags;

use super::digits::NarrowColumn;
use super::out::{Out, Window};
use super::{digits, float, integer, padded_with, scalar, text};
use crate::format::plan::{FieldShape, Piece, PlainText, Shortcut, TextPlan, TextStep};
use crate::record::fields::split_sign;
use crate::wire::arguments::{SHORT_TEXT, short_text_length, text_length, text_room};

/// One record's text is made in a window if it is shorter than this.
const SHORT_LINE: usize = 128;

/// The arguments from `at` on. Bytes of later packets may follow them.
pub(super) struct Unread<'a> {
    pub bytes: &'a [u8],
    pub at: usize,
}

impl<'a> Unread<'a> {
    #[inline(always)]
    pub fn peek<const N: usize>(&self, skipped: usize) -> Option<&'a [u8; N]> {
        self.bytes.get(self.at + skipped..self.at + skipped + N)?.first_chunk()
    }

    #[inline(always)]
    fn take(&mut self, size: usize) -> Option<&'a [u8]> {
        let taken = self.bytes.get(self.at..self.at + size)?;
        self.at += size;
        Some(taken)
    }
}

/// The lines that a step adds its field to.
pub(super) trait Target {
    type Out<'o>: Out;

    /// Appends to each line what `write` makes of its next arguments, and then `after`. `None` ends the plan.
    fn field(
        &mut self,
        after: &PlainText,
        write: impl Fn(&mut Unread<'_>, &mut Self::Out<'_>) -> Option<()>,
    ) -> Option<()>;
}

struct OneLine<'a, O> {
    arguments: Unread<'a>,
    out: &'a mut O,
}

impl<O: Out> Target for OneLine<'_, O> {
    type Out<'o> = O;

    #[inline(always)]
    fn field(
        &mut self,
        after: &PlainText,
        write: impl Fn(&mut Unread<'_>, &mut O) -> Option<()>,
    ) -> Option<()> {
        write(&mut self.arguments, self.out)?;
        after.write(self.out);
        Some(())
    }
}

impl PlainText {
    #[inline(always)]
    fn write(&self, out: &mut impl Out) {
        self.first.write(out);
        for piece in &self.rest {
            piece.write(out);
        }
    }
}

impl Piece {
    #[inline(always)]
    pub(super) fn write(&self, out: &mut impl Out) {
        out.put_start(&self.bytes, self.length);
    }
}

impl TextPlan {
    /// Appends the text for `arguments`, none of which has its short form, or nothing if they run out.
    pub fn write(&self, arguments: &[u8], out: &mut Vec<u8>) -> bool {
        self.fits_window(SHORT_LINE) && self.write_short(arguments, out)
            || self.write_long(arguments, out)
    }

    #[inline(always)]
    fn write_short(&self, arguments: &[u8], out: &mut Vec<u8>) -> bool {
        let start = out.len();
        out.extend_from_slice(&[0; Window::<SHORT_LINE>::SIZE]);
        let mut window = Window::<SHORT_LINE>::new(&mut out[start..], 0);
        let written = self.write_steps(arguments, &mut window);
        let length = written.map(|()| window.length).filter(|&length| length < SHORT_LINE);
        out.truncate(start + length.unwrap_or(0));
        length.is_some()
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

    #[inline(always)]
    fn write_steps(&self, arguments: &[u8], out: &mut impl Out) -> Option<()> {
        self.head.write(out);
        let mut line = OneLine { arguments: Unread { bytes: arguments, at: 0 }, out };
        for step in &self.steps {
            step.write(&mut line)?;
        }
        Some(())
    }
}

impl TextStep {
    /// Each arm inlines a general writer with what the action knows as constants, which removes most of its branches.
    #[inline(always)]
    pub(super) fn write(&self, target: &mut impl Target) -> Option<()> {
        /// A field that `$write` makes from the next 8 bytes.
        macro_rules! from_word {
            (|$word:ident, $out:ident| $write:expr) => {
                target.field(
                    &self.after,
                    #[inline(always)]
                    move |arguments, $out| {
                        let $word = u64::from_le_bytes(arguments.take(8)?.try_into().ok()?);
                        $write;
                        Some(())
                    },
                )
            };
        }
        // The closures own copies, which no store of text can change, so those are not loaded again for each line.
        let Self { shape, unused, .. } = *self;
        let simple = move |letter, width| FieldShape {
            letter,
            width,
            precision: None,
            flags: Flags { zero: shape.flags.zero, ..Flags::default() },
            ..shape
        };
        let number = move |word, signed| split_sign(word, unused, signed);
        match self.action {
            Shortcut::Signed => {
                from_word!(|word, out| integer::write(out, &simple(b'd', 0), number(word, true)))
            }
            Shortcut::Unsigned => {
                from_word!(|word, out| integer::write(out, &simple(b'u', 0), number(word, false)))
            }
            Shortcut::Int => from_word!(|word, out| {
                digits::sign(out, (word as i32) < 0, None);
                digits::shortest_of_32_bits(out, (word as i32).unsigned_abs());
            }),
            Shortcut::UnsignedInt => {
                from_word!(|word, out| digits::shortest_of_32_bits(out, word as u32))
            }
            Shortcut::WholeHexadecimalInt => {
                from_word!(|word, out| digits::hexadecimal(out, word, 8, shape.letter == b'X'))
            }
            Shortcut::NarrowInt => {
                let column = NarrowColumn::new(shape.width, false);
                from_word!(|word, out| column.write(out, split_sign(word, 32, true)))
            }
            Shortcut::NarrowColumn => {
                let column = NarrowColumn::new(shape.width, shape.flags.zero);
                from_word!(|word, out| column.write(out, number(word, shape.letter != b'u')))
            }
            Shortcut::PaddedDecimal => from_word!(|word, out| {
                integer::write(out, &simple(b'd', shape.width), number(word, shape.letter != b'u'))
            }),
            Shortcut::Hexadecimal => from_word!(|word, out| {
                integer::write(out, &simple(b'x', shape.width), number(word, false))
            }),
            Shortcut::PlainFixed => {
                from_word!(|word, out| {
                    let plain = FieldShape { precision: shape.precision, ..simple(b'f', 0) };
                    float::write_as(b'f', out, &plain, f64::from_bits(word))?
                })
            }
            Shortcut::Fixed => {
                from_word!(|word, out| float::write_as(b'f', out, &shape, f64::from_bits(word))?)
            }
            Shortcut::Exponential => {
                from_word!(|word, out| float::write_as(b'e', out, &shape, f64::from_bits(word))?)
            }
            Shortcut::General => {
                from_word!(|word, out| float::write_as(b'g', out, &shape, f64::from_bits(word))?)
            }
            Shortcut::WholeText => target.field(
                &self.after,
                #[inline(always)]
                move |arguments, out| next_text(arguments, out, &simple(b's', 0)),
            ),
            Shortcut::Text => target.field(
                &self.after,
                #[inline(always)]
                move |arguments, out| next_text(arguments, out, &shape),
            ),
            Shortcut::Scalar(size) => target
                .field(&self.after, |arguments, out| scalar(out, &shape, arguments.take(size)?)),
        }
    }
}

#[inline(always)]
fn next_text(arguments: &mut Unread<'_>, out: &mut impl Out, shape: &FieldShape) -> Option<()> {
    if let Some(start) = arguments.peek(0)
        && let Some(length) = short_text_length(start)
    {
        short_text(arguments, out, shape, start, length);
    } else if let Some(start) = arguments.peek::<{ 2 * SHORT_TEXT }>(0)
        && let Some(more) = short_text_length(arguments.peek(SHORT_TEXT)?)
    {
        short_text(arguments, out, shape, start, SHORT_TEXT + more);
    } else {
        let length = text_length(arguments.bytes.get(arguments.at..)?)?;
        text(out, shape, &arguments.take(text_room(length))?[..length]);
    }
    Some(())
}

/// Takes a text that is the first `length` bytes of `start`.
#[inline(always)]
fn short_text<const N: usize>(
    arguments: &mut Unread<'_>,
    out: &mut impl Out,
    shape: &FieldShape,
    start: &[u8; N],
    length: usize,
) {
    let shown = shape.precision.map_or(length, |precision| length.min(precision));
    padded_with(out, shape, shown, |out| out.put_start(start, shown));
    arguments.at += text_room(length);
}
