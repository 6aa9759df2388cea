//! The grammar of one C conversion: `%[n$][flags][width][.precision][vN][length]letter`.

use std::ops::Range;

use super::rust;

/// The highest `n` of `%n$d`; glibc's `NL_ARGMAX`.
const MAX_POSITION: u32 = 4096;

/// One conversion of a format.
#[derive(Clone, Debug, Default)]
pub struct Conversion {
    /// Where it is in the format's text, from the `%` to the letter.
    pub span: Range<usize>,
    /// The letter that ends it.
    pub letter: u8,
    /// Its length modifier.
    pub length: Length,
    /// Its field width.
    pub width: Count,
    /// Its precision.
    pub precision: Count,
    /// Its flags.
    pub flags: Flags,
    /// The lanes of an OpenCL vector; 0 for a scalar.
    pub lanes: u8,
    /// Which argument it prints, from 0.
    pub slot: usize,
    /// Whether it names some argument by position.
    pub positional: bool,
    /// The plain text before it, in the format's `literals`.
    pub before: Range<usize>,
    /// What the format's trailer says about it.
    pub rust: Option<rust::RustNote>,
}

/// A width or a precision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Count {
    /// Not given.
    #[default]
    None,
    /// Written in the format. Saturates.
    Fixed(u32),
    /// `*`: taken from this argument, from 0.
    Argument(usize),
}

/// A length modifier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Length {
    /// None, OpenCL's `hl`, or `w32`.
    #[default]
    Int,
    /// `hh`
    Char,
    /// `h`
    Short,
    /// `l`, `ll`, `j`, `z` or `t`: 64 bits.
    Long,
    /// `L`. The device's `long double` is a `double`.
    LongDouble,
}

impl Length {
    /// The bits of an integer with this modifier.
    pub fn bits(self) -> u32 {
        match self {
            Self::Char => 8,
            Self::Short => 16,
            Self::Int => 32,
            Self::Long | Self::LongDouble => 64,
        }
    }
}

/// The flags that change the text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flags {
    /// `-`
    pub left: bool,
    /// `0`
    pub zero: bool,
    /// `#`
    pub alternate: bool,
    /// What stands before a number that is not negative: `+` or a space.
    pub sign: Option<u8>,
}

/// What follows a `%`.
pub(super) enum AfterPercent {
    Conversion(Conversion),
    /// A percent sign, spelled up to this offset.
    Percent(usize),
    /// Nothing that C knows. The `%` is plain text.
    Unknown,
}

impl Conversion {
    /// Parses the conversion at `text[start]`. `next` is the next argument that no conversion has taken.
    pub(super) fn parse(
        text: &[u8],
        start: usize,
        next: &mut usize,
        vectors: bool,
    ) -> AfterPercent {
        let mut scan = Scan { text, at: start + 1, next: *next, positional: false };
        let mut conversion = Self::default();
        let position = scan.position();
        conversion.flags = scan.flags();
        conversion.width = scan.count();
        if scan.eat(b".") {
            conversion.precision = match scan.count() {
                Count::None => Count::Fixed(0),
                count => count,
            };
        }
        if vectors && scan.eat(b"v") {
            let Some(lanes @ (2 | 3 | 4 | 8 | 16)) = scan.number() else {
                return AfterPercent::Unknown;
            };
            conversion.lanes = lanes as u8;
        }
        conversion.length = scan.length();
        let Some(&letter) = text.get(scan.at) else {
            return AfterPercent::Unknown;
        };
        conversion.span = start..scan.at + 1;
        conversion.letter = letter;
        match letter {
            b'%' => return AfterPercent::Percent(conversion.span.end),
            b'C' => {
                conversion.letter = b'c';
                conversion.length = Length::Long;
            }
            _ if conversion.is_integer() || conversion.is_float() => {}
            b'c' | b's' | b'p' | b'n' if conversion.lanes == 0 => {}
            _ => return AfterPercent::Unknown,
        }
        conversion.slot = position.unwrap_or_else(|| scan.take_argument());
        conversion.positional = scan.positional;
        *next = scan.next;
        AfterPercent::Conversion(conversion)
    }

    /// Whether the letter is one of `diuoxXbB`.
    pub fn is_integer(&self) -> bool {
        matches!(self.letter, b'd' | b'i' | b'u' | b'o' | b'x' | b'X' | b'b' | b'B')
    }

    /// Whether the letter is one of `fFeEgGaA`.
    pub fn is_float(&self) -> bool {
        matches!(self.letter | 0x20, b'f' | b'e' | b'g' | b'a')
    }

    /// The arguments that its `*`s take, in order.
    pub fn stars(&self) -> impl Iterator<Item = usize> + use<> {
        [self.width, self.precision].into_iter().filter_map(|count| match count {
            Count::Argument(slot) => Some(slot),
            _ => None,
        })
    }
}

/// A position in a format's text.
pub(super) struct Scan<'a> {
    text: &'a [u8],
    at: usize,
    next: usize,
    positional: bool,
}

impl<'a> Scan<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, at: 0, next: 0, positional: false }
    }

    pub fn is_done(&self) -> bool {
        self.at == self.text.len()
    }

    pub fn eat(&mut self, prefix: &[u8]) -> bool {
        let found = self.text[self.at..].starts_with(prefix);
        self.at += if found { prefix.len() } else { 0 };
        found
    }

    /// The value of the first spelling that comes next.
    pub fn choose<T: Copy>(&mut self, spellings: &[(&str, T)]) -> Option<T> {
        spellings
            .iter()
            .find(|(spelling, _)| self.eat(spelling.as_bytes()))
            .map(|&(_, value)| value)
    }

    pub fn number(&mut self) -> Option<u32> {
        let mut number = None;
        while let Some(digit @ b'0'..=b'9') = self.text.get(self.at) {
            number = Some(
                number.unwrap_or(0_u32).saturating_mul(10).saturating_add(u32::from(digit - b'0')),
            );
            self.at += 1;
        }
        number
    }

    fn position(&mut self) -> Option<usize> {
        let start = self.at;
        if let Some(position @ 1..=MAX_POSITION) = self.number()
            && self.eat(b"$")
        {
            self.positional = true;
            return Some(position as usize - 1);
        }
        self.at = start;
        None
    }

    fn take_argument(&mut self) -> usize {
        self.next += 1;
        self.next - 1
    }

    fn flags(&mut self) -> Flags {
        let mut flags = Flags::default();
        loop {
            match self.text.get(self.at) {
                Some(b'-') => flags.left = true,
                Some(b'0') => flags.zero = true,
                Some(b'#') => flags.alternate = true,
                Some(b'+') => flags.sign = Some(b'+'),
                Some(b' ') => flags.sign = flags.sign.or(Some(b' ')),
                // Grouping and local digits: the C locale has neither.
                Some(b'\'' | b'I') => {}
                _ => return flags,
            }
            self.at += 1;
        }
    }

    fn count(&mut self) -> Count {
        if self.eat(b"*") {
            Count::Argument(self.position().unwrap_or_else(|| self.take_argument()))
        } else {
            self.number().map_or(Count::None, Count::Fixed)
        }
    }

    fn length(&mut self) -> Length {
        use Length::{Char, Int, Long, LongDouble, Short};
        let length = self.choose(&[
            ("hh", Char),
            ("hl", Int),
            ("h", Short),
            ("ll", Long),
            ("l", Long),
            ("j", Long),
            ("z", Long),
            ("Z", Long),
            ("t", Long),
            ("q", Long),
            ("L", LongDouble),
            ("w8", Char),
            ("w16", Short),
            ("w32", Int),
            ("w64", Long),
        ]);
        length.unwrap_or_default()
    }
}
