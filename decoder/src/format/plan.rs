//! Plans for the fast path: for a format whose fields are all known beforehand, every decision is made once.

use hiprun_format::{Conversion, Count, Flags, Length, Syntax};

use super::{Holds, Layout, Slot};
use crate::limits::MAX_PADDING;

/// The most digits of `%e` and `%g` that are rounded with integer arithmetic.
pub(crate) const MAX_SIGNIFICANT: usize = 17;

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

    /// Whether a float of this shape takes the slow path at any value.
    fn is_rare_float(&self) -> bool {
        let precision = self.precision.unwrap_or(6);
        self.flags.alternate
            || match self.letter | 0x20 {
                b'f' => precision > u64::MAX.ilog10() as usize,
                b'e' => precision >= MAX_SIGNIFICANT,
                b'g' => precision > MAX_SIGNIFICANT,
                _ => true,
            }
    }
}

/// One conversion, and the plain text after it.
#[derive(Clone, Debug)]
pub(crate) struct TextStep {
    pub after: PlainText,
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
    /// `%08x` or `%08X` of 32 bits.
    WholeHexadecimalInt,
    /// `%d` of 32 bits that spaces pad to a width of up to 8.
    NarrowInt,
    /// Any other `%d` or `%u` that spaces or zeros pad to such a width.
    NarrowColumn,
    PaddedDecimal,
    Hexadecimal,
    /// `%f` with no flags and no width.
    PlainFixed,
    /// Any `%f`, `%e` and `%g`.
    Fixed,
    Exponential,
    General,
    /// `%s` with no width and no precision.
    WholeText,
    Text,
    /// Any other number, of this many bytes.
    Scalar(usize),
}

/// Plain text, in pieces that are each copied in one move.
#[derive(Clone, Debug)]
pub(crate) struct PlainText {
    pub first: Piece,
    pub rest: Box<[Piece]>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Piece {
    pub bytes: [u8; Self::SIZE],
    pub length: usize,
}

impl Piece {
    const SIZE: usize = 16;

    fn new(text: &[u8]) -> Self {
        let mut bytes = [0; Self::SIZE];
        bytes[..text.len()].copy_from_slice(text);
        Self { bytes, length: text.len() }
    }
}

impl PlainText {
    fn new(text: &[u8]) -> Self {
        let mut pieces = text.chunks(Piece::SIZE).map(Piece::new);
        Self { first: pieces.next().unwrap_or_default(), rest: pieces.collect() }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct TextPlan {
    pub head: PlainText,
    pub steps: Box<[TextStep]>,
    /// A guess at the length of the text.
    likely_length: usize,
    /// Whether steps seldom change what they have written.
    mostly_appends: bool,
}

impl TextPlan {
    /// `None` if the format has a `*`, a position, a vector, a Rust note, or a `%s` that may be a pointer.
    pub fn new(syntax: &Syntax, layout: &Layout) -> Option<Self> {
        let plain_before = |index: usize| {
            let place = syntax.conversions.get(index).map_or(&syntax.tail, |next| &next.before);
            PlainText::new(&syntax.literals[place.clone()])
        };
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
                after: plain_before(index + 1),
                action: Shortcut::new(conversion, &shape, slot)?,
                shape,
                unused: 64 - conversion.length.bits(),
            })
        });
        let steps: Box<[TextStep]> = steps.collect::<Option<_>>()?;
        let widths: usize = steps.iter().map(|step| step.shape.width.max(8)).sum();
        let has_rare_float = std::iter::zip(&syntax.conversions, &steps)
            .any(|(conversion, step)| conversion.is_float() && step.shape.is_rare_float());
        Some(Self {
            head: plain_before(0),
            steps,
            likely_length: syntax.literals.len() + widths,
            mostly_appends: !has_rare_float,
        })
    }

    /// Whether the text is worth trying in `room` bytes that can only be appended to.
    pub fn fits_window(&self, room: usize) -> bool {
        self.mostly_appends && self.likely_length < room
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
        let is_narrow = (1..=8).contains(&shape.width);
        Some(match (slot.holds, shape.letter) {
            (Holds::Text, b's') if shape.width == 0 && shape.precision.is_none() => Self::WholeText,
            (Holds::Text, b's') => Self::Text,
            (Holds::Text | Holds::Literal, _) | (_, b's') => return None,
            _ if slot.size != 8 => Self::Scalar(slot.size),
            (_, b'd' | b'i') if is_int && shape.width == 0 => Self::Int,
            (_, b'u') if is_int && shape.width == 0 => Self::UnsignedInt,
            (_, b'x' | b'X') if is_int && shape.width == 8 && shape.flags.zero => {
                Self::WholeHexadecimalInt
            }
            (_, b'd' | b'i') if is_int && is_narrow && !shape.flags.zero => Self::NarrowInt,
            (_, b'd' | b'i' | b'u') if is_simple_integer && is_narrow => Self::NarrowColumn,
            (_, b'd' | b'i') if is_simple_integer && shape.width == 0 => Self::Signed,
            (_, b'u') if is_simple_integer && shape.width == 0 => Self::Unsigned,
            (_, b'd' | b'i' | b'u') if is_simple_integer => Self::PaddedDecimal,
            (_, b'x') if is_simple_integer => Self::Hexadecimal,
            (_, b'f') if is_simple && shape.width == 0 => Self::PlainFixed,
            (_, b'f' | b'F') => Self::Fixed,
            (_, b'e' | b'E') => Self::Exponential,
            (_, b'g' | b'G') => Self::General,
            _ => Self::Scalar(8),
        })
    }
}
