//! Plans for the fast path: for a format whose fields are all known beforehand, every decision is made once.

use hiprun_format::{Conversion, Count, Flags, Length, Syntax};

use super::{Holds, Layout, Slot};
use crate::limits::MAX_PADDING;

/// Text shorter than this is made with no checks of room.
pub(crate) const SHORT_LINE: usize = 128;

/// A conversion whose width and precision are known.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FieldShape {
    pub letter: u8,
    pub length: Length,
    pub flags: Flags,
    pub width: usize,
    pub precision: Option<usize>,
}

impl FieldShape {
    /// `left` is set by a negative `*` width.
    pub fn new(
        conversion: &Conversion,
        width: usize,
        left: bool,
        precision: Option<usize>,
    ) -> Self {
        let mut flags = conversion.flags;
        flags.left |= left;
        if conversion.is_integer() && !matches!(conversion.letter, b'd' | b'i') {
            flags.sign = None;
        }
        Self { letter: conversion.letter, length: conversion.length, flags, width, precision }
    }
}

/// One conversion, and the plain text before it.
#[derive(Clone, Debug)]
pub(crate) struct TextStep {
    pub before: PlainText,
    pub action: Shortcut,
    pub shape: FieldShape,
    /// The high bits of its 8-byte word that an integer does not use.
    pub unused: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Shortcut {
    /// `%d` with no width.
    Signed,
    /// `%u` with no width.
    Unsigned,
    /// Those two for 32 bits.
    Int,
    UnsignedInt,
    /// `%x` or `%08x` of 32 bits, with a width of up to 8.
    ZeroPaddedHexadecimalInt,
    /// `%d` or `%u` that spaces pad to a width of up to 8.
    NarrowColumn,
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
pub(crate) struct PlainText {
    pub start: [u8; Self::SHORT],
    pub length: u8,
    pub rest: Box<[u8]>,
}

impl PlainText {
    const SHORT: usize = 32;

    fn new(text: &[u8]) -> Self {
        let (first, rest) = text.split_at(text.len().min(Self::SHORT));
        let mut start = [0; Self::SHORT];
        start[..first.len()].copy_from_slice(first);
        Self { start, length: first.len() as u8, rest: rest.into() }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct TextPlan {
    pub steps: Box<[TextStep]>,
    pub tail: PlainText,
    /// Whether the text is likely to be under [`SHORT_LINE`].
    pub is_short: bool,
    /// Whether no step changes what it has written.
    pub only_appends: bool,
}

impl TextPlan {
    /// `None` if the format has a `*`, a position, a vector, a Rust note, or a `%s` that may be a pointer.
    pub fn new(syntax: &Syntax, layout: &Layout) -> Option<Self> {
        let mut room = MAX_PADDING;
        let steps = syntax.conversions.iter().enumerate().map(|(index, conversion)| {
            let is_plain = conversion.slot == index
                && conversion.lanes == 0
                && conversion.rust.is_none()
                && !layout.string_pointers;
            let [width, precision] = [conversion.width, conversion.precision].map(fixed);
            let shape = FieldShape::new(conversion, width?.unwrap_or(0), false, precision?);
            room = room.checked_sub(shape.width.max(shape.precision.unwrap_or(0)))?;
            let slot = layout.slots.get(index).filter(|_| is_plain)?;
            Some(TextStep {
                before: PlainText::new(&syntax.literals[conversion.before.clone()]),
                action: Shortcut::new(conversion, &shape, slot)?,
                shape,
                unused: 64 - conversion.length.bits(),
            })
        });
        let steps: Box<[TextStep]> = steps.collect::<Option<_>>()?;
        let needs_vec =
            |step: &TextStep| matches!(step.action, Shortcut::Float | Shortcut::Scalar(_));
        let widths: usize = steps.iter().map(|step| step.shape.width.max(8)).sum();
        Some(Self {
            is_short: syntax.literals.len() + widths < SHORT_LINE,
            only_appends: !steps.iter().any(needs_vec),
            steps,
            tail: PlainText::new(&syntax.literals[syntax.tail.clone()]),
        })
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

impl Shortcut {
    fn new(conversion: &Conversion, shape: &FieldShape, slot: &Slot) -> Option<Self> {
        let is_simple = !shape.flags.alternate && !shape.flags.left && shape.flags.sign.is_none();
        let is_simple_integer = is_simple && shape.precision.is_none();
        let is_int = is_simple_integer && conversion.length.bits() == 32;
        let is_narrow = shape.width <= 8;
        let has_spaces = shape.width > 0 && !shape.flags.zero;
        Some(match (slot.holds, shape.letter) {
            (Holds::Text, b's') => Self::Text,
            (Holds::Text | Holds::Literal, _) | (_, b's') => return None,
            _ if slot.size != 8 => Self::Scalar(slot.size),
            (_, b'd' | b'i') if is_int && shape.width == 0 => Self::Int,
            (_, b'u') if is_int && shape.width == 0 => Self::UnsignedInt,
            (_, b'x') if is_int && is_narrow && !has_spaces => Self::ZeroPaddedHexadecimalInt,
            (_, b'd' | b'i' | b'u') if is_simple_integer && is_narrow && has_spaces => {
                Self::NarrowColumn
            }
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
