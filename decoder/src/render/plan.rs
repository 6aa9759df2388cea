//! The fast path: for a format whose fields are all known beforehand, every decision is made once.

use super::out::{Out, Window};
use super::{Shape, float, integer, scalar, text};
use crate::arguments::{text_length, text_room};
use crate::fields::{MAX_PADDING, split_sign};
use crate::format::{Conversion, Count, Flags, Format, Holds, Slot};

/// One conversion, and the plain text before it.
#[derive(Clone, Debug)]
struct Step {
    before: Literal,
    action: Action,
    shape: Shape,
    /// The high bits of its 8-byte word that an integer does not use.
    unused: u32,
}

#[derive(Clone, Copy, Debug)]
enum Action {
    /// `%d` with no width.
    Signed,
    /// `%u` with no width.
    Unsigned,
    PaddedDecimal,
    Hexadecimal,
    /// `%f` with no width.
    Fixed,
    Float,
    Text,
    /// Any other number, of this many bytes.
    Scalar(usize),
}

/// Plain text, whose start is copied in one fixed-size move.
#[derive(Clone, Debug)]
struct Literal {
    start: [u8; Self::SHORT],
    length: u8,
    rest: Box<[u8]>,
}

impl Literal {
    const SHORT: usize = 32;

    fn new(text: &[u8]) -> Self {
        let (first, rest) = text.split_at(text.len().min(Self::SHORT));
        let mut start = [0; Self::SHORT];
        start[..first.len()].copy_from_slice(first);
        Self { start, length: first.len() as u8, rest: rest.into() }
    }

    #[inline(always)]
    fn write(&self, out: &mut impl Out) {
        out.put_start(&self.start, self.length.into());
        if !self.rest.is_empty() {
            out.put(&self.rest);
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Plan {
    steps: Box<[Step]>,
    tail: Literal,
    /// Whether the text is likely to fit a [`Window`], and all steps can write to one.
    is_short: bool,
}

impl Plan {
    /// `None` if the format has a `*`, a position, a vector, a Rust note, or a `%s` that may be a pointer.
    pub fn new(format: &Format) -> Option<Self> {
        let layout = &format.layout;
        let mut room = MAX_PADDING;
        let steps = format.conversions().enumerate().map(|(index, conversion)| {
            let is_plain = conversion.slot == index
                && conversion.lanes == 0
                && conversion.rust.is_none()
                && !layout.string_pointers;
            let [width, precision] = [conversion.width, conversion.precision].map(fixed);
            let shape = Shape::new(conversion, width?.unwrap_or(0), false, precision?);
            room = room.checked_sub(shape.width.max(shape.precision.unwrap_or(0)))?;
            let slot = layout.slots.get(index).filter(|_| is_plain)?;
            Some(Step {
                before: Literal::new(&format.literals[conversion.before.clone()]),
                action: Action::new(conversion, &shape, slot)?,
                shape,
                unused: 64 - conversion.length.bits(),
            })
        });
        let steps: Box<[Step]> = steps.collect::<Option<_>>()?;
        let needs_vec = |step: &Step| matches!(step.action, Action::Float | Action::Scalar(_));
        let widths: usize = steps.iter().map(|step| step.shape.width.max(8)).sum();
        Some(Self {
            is_short: format.literals.len() + widths < Window::ROOM && !steps.iter().any(needs_vec),
            steps,
            tail: Literal::new(&format.literals[format.tail.clone()]),
        })
    }

    /// Appends the text for `arguments`, none of which has its short form, or nothing if they run out.
    pub fn write(&self, arguments: &[u8], out: &mut Vec<u8>) -> bool {
        self.is_short && Window::append(out, |window| self.write_steps(arguments, window))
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

    #[inline(always)]
    fn write_steps(&self, mut arguments: &[u8], out: &mut impl Out) -> Option<()> {
        for step in &self.steps {
            step.before.write(out);
            step.write(&mut arguments, out)?;
        }
        self.tail.write(out);
        Some(())
    }
}

/// The value of a count that no argument gives.
fn fixed(count: Count) -> Option<Option<usize>> {
    match count {
        Count::None => Some(None),
        Count::Fixed(count) => Some(Some(count as usize)),
        Count::Argument(_) => None,
    }
}

impl Action {
    fn new(conversion: &Conversion, shape: &Shape, slot: &Slot) -> Option<Self> {
        let is_simple = !shape.flags.alternate && !shape.flags.left && shape.flags.sign.is_none();
        let is_simple_integer = is_simple && shape.precision.is_none();
        Some(match (slot.holds, shape.letter) {
            (Holds::Text, b's') => Self::Text,
            (Holds::Text | Holds::Literal, _) | (_, b's') => return None,
            _ if slot.size != 8 => Self::Scalar(slot.size),
            (_, b'd' | b'i') if is_simple_integer && shape.width == 0 => Self::Signed,
            (_, b'u') if is_simple_integer && shape.width == 0 => Self::Unsigned,
            (_, b'd' | b'i' | b'u') if is_simple_integer => Self::PaddedDecimal,
            (_, b'x') if is_simple_integer => Self::Hexadecimal,
            (_, b'f') if is_simple && shape.width == 0 => Self::Fixed,
            _ if conversion.is_float() => Self::Float,
            _ => Self::Scalar(8),
        })
    }
}

impl Step {
    /// Each arm inlines a general writer with what the action knows as constants, which removes most of its branches.
    #[inline(always)]
    fn write(&self, arguments: &mut &[u8], out: &mut impl Out) -> Option<()> {
        let shape = &self.shape;
        let mut word = || Some(u64::from_le_bytes(arguments.split_off(..8)?.try_into().ok()?));
        let simple = |letter, width, precision| Shape {
            letter,
            width,
            precision,
            flags: Flags { zero: shape.flags.zero, ..Flags::default() },
            ..*shape
        };
        let number = |word, signed| split_sign(word, self.unused, signed);
        match self.action {
            Action::Signed => integer::write(out, &simple(b'd', 0, None), number(word()?, true)),
            Action::Unsigned => integer::write(out, &simple(b'u', 0, None), number(word()?, false)),
            Action::PaddedDecimal => {
                let number = number(word()?, shape.letter != b'u');
                integer::write(out, &simple(b'd', shape.width, None), number);
            }
            Action::Hexadecimal => {
                let number = number(word()?, false);
                integer::write(out, &simple(b'x', shape.width, None), number);
            }
            Action::Fixed => {
                let value = f64::from_bits(word()?);
                if float::write_plain(out, shape.precision, value).is_none() {
                    float::write(out.as_vec()?, shape, value);
                }
            }
            Action::Float => float::write(out.as_vec()?, shape, f64::from_bits(word()?)),
            Action::Text => {
                let length = text_length(arguments)?;
                text(out, shape, &arguments.split_off(..text_room(length))?[..length]);
            }
            Action::Scalar(size) => scalar(out.as_vec()?, shape, arguments.split_off(..size)?),
        }
        Some(())
    }
}
