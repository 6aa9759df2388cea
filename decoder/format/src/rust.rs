//! The extension that makes a C format give the text of a Rust one.
//!
//! Each argument gets the nearest C conversion, and a trailer, `%{NOTE;NOTE;}`, says what Rust asked for. AMD's
//! decoder stops at the trailer, which has no argument and no conversion letter. docs/formats.md has the grammar.

use std::fmt::Write;

use super::conversion::Scan;
use super::{Conversion, Count};

/// The type of an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RustType {
    /// A signed integer of this many bits.
    Signed(u8),
    /// An unsigned integer of this many bits.
    Unsigned(u8),
    /// `f32`
    F32,
    /// `f64`
    F64,
    /// `bool`
    Bool,
    /// `char`
    Char,
    /// `&str`
    Str,
    /// A raw pointer, or the address of a reference.
    Pointer,
}

/// The formatting trait that a placeholder names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// `{}`
    #[default]
    Display,
    /// `{:?}`
    Debug,
    /// `{:x?}`
    DebugLowerHex,
    /// `{:X?}`
    DebugUpperHex,
    /// `{:x}`
    LowerHex,
    /// `{:X}`
    UpperHex,
    /// `{:o}`
    Octal,
    /// `{:b}`
    Binary,
    /// `{:e}`
    LowerExp,
    /// `{:E}`
    UpperExp,
    /// `{:p}`
    Pointer,
}

/// Which side of its field a value takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    /// `<`
    Left,
    /// `^`
    Center,
    /// `>`
    Right,
}

/// A width or a precision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Size {
    /// Not given.
    #[default]
    None,
    /// Written in the placeholder.
    Fixed(u16),
    /// Known at run time: an 8-byte word before the value, the width first.
    Argument,
}

/// What follows the colon of a placeholder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spec {
    /// The fill character, if it is given.
    pub fill: Option<char>,
    /// `<`, `^` or `>`.
    pub align: Option<Align>,
    /// `+`
    pub plus: bool,
    /// `#`
    pub alternate: bool,
    /// `0`
    pub zero: bool,
    /// The least number of characters.
    pub width: Size,
    /// What follows the dot.
    pub precision: Size,
    /// The trait.
    pub style: Style,
}

/// The two pieces of format text for one placeholder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lowered {
    /// Takes the placeholder's place.
    pub conversion: String,
    /// Goes in the trailer. A lone `;` if the conversion is exact.
    pub note: String,
}

/// What one note of the trailer says.
#[derive(Clone, Copy, Debug)]
pub struct RustNote {
    /// The type of the argument.
    pub kind: RustType,
    /// How it is to be shown.
    pub spec: Spec,
}

/// Stands for a NUL in text, which would end it early. UTF-8 never has this byte.
pub const NUL_IN_TEXT: u8 = 0xff;

// No spelling may hold a conversion letter, `*`, `%`, a colon or a backslash.
const KINDS: [(&str, RustType); 16] = [
    ("I8", RustType::Signed(8)),
    ("I16", RustType::Signed(16)),
    ("I32", RustType::Signed(32)),
    ("I64", RustType::Signed(64)),
    ("I128", RustType::Signed(128)),
    ("U8", RustType::Unsigned(8)),
    ("U16", RustType::Unsigned(16)),
    ("U32", RustType::Unsigned(32)),
    ("U64", RustType::Unsigned(64)),
    ("U128", RustType::Unsigned(128)),
    ("R32", RustType::F32),
    ("R64", RustType::F64),
    ("B", RustType::Bool),
    ("C", RustType::Char),
    ("S", RustType::Str),
    ("P", RustType::Pointer),
];
const STYLES: [(&str, Style); 7] = [
    ("?", Style::Debug),
    ("h", Style::LowerHex),
    ("H", Style::UpperHex),
    ("O", Style::Octal),
    ("b", Style::Binary),
    ("m", Style::LowerExp),
    ("M", Style::UpperExp),
];
const ALIGNS: [(&str, Align); 3] = [("<", Align::Left), ("^", Align::Center), (">", Align::Right)];

fn spelling<T: PartialEq>(spellings: &[(&'static str, T)], value: T) -> Option<&'static str> {
    spellings.iter().find(|(_, known)| *known == value).map(|&(spelling, _)| spelling)
}

impl RustType {
    fn integer_bits(self) -> Option<u8> {
        match self {
            Self::Signed(bits) | Self::Unsigned(bits) => Some(bits),
            _ => None,
        }
    }

    /// The simplest style that prints as `style` does, or `None` if the type lacks that trait.
    fn reduce(self, style: Style) -> Option<Style> {
        use Style::{
            Debug, DebugLowerHex, DebugUpperHex, Display, LowerExp, LowerHex, Pointer, UpperExp,
            UpperHex,
        };
        let integer = self.integer_bits().is_some();
        match (self, style) {
            (Self::Pointer, Pointer | Debug | DebugLowerHex | DebugUpperHex) => Some(Display),
            (Self::Pointer, _) | (_, Pointer) => None,
            (_, DebugLowerHex) if integer => Some(LowerHex),
            (_, DebugUpperHex) if integer => Some(UpperHex),
            (_, Debug | DebugLowerHex | DebugUpperHex) => {
                Some(if integer || self == Self::Bool { Display } else { Debug })
            }
            (_, Display) | (Self::F32 | Self::F64, LowerExp | UpperExp) => Some(style),
            _ => integer.then_some(style),
        }
    }
}

/// The format text for one placeholder, or `None` if the type does not have the trait that it names.
pub fn lower(spec: &Spec, kind: RustType) -> Option<Lowered> {
    let name = spelling(&KINDS, kind)?;
    let spec = Spec {
        style: kind.reduce(spec.style)?,
        fill: spec.fill.filter(|&fill| fill != ' '),
        ..*spec
    };
    let mut note = String::new();
    if !is_exact(&spec, kind) {
        note += name;
        if spec != Spec::default() {
            note += "=";
            write_spec(&mut note, &spec).ok()?;
        }
    }
    Some(Lowered { conversion: nearest_conversion(&spec, kind), note: note + ";" })
}

/// Whether C gives Rust's text for every value.
fn is_exact(spec: &Spec, kind: RustType) -> bool {
    let decimal = spec.style == Style::Display;
    kind.integer_bits().is_some_and(|bits| bits <= 64)
        && (decimal || matches!(spec.style, Style::LowerHex | Style::UpperHex | Style::Octal))
        && (!spec.plus || decimal && matches!(kind, RustType::Signed(_)))
        && !spec.alternate
        && spec.fill.is_none()
        && spec.align != Some(Align::Center)
        && spec.width != Size::Argument
        && spec.precision == Size::None
}

fn nearest_conversion(spec: &Spec, kind: RustType) -> String {
    // `%n` passes over an argument, in AMD's decoder too.
    let run_time_sizes =
        [spec.width, spec.precision].iter().filter(|&&size| size == Size::Argument).count();
    let skips = "%n".repeat(run_time_sizes);
    let (length, letter) = match (kind, spec.style) {
        (RustType::Signed(128) | RustType::Unsigned(128), _) => return skips + "%#018llx%016llx",
        // A width or precision on `%s` would make AMD's decoder misread the later arguments.
        (RustType::Bool | RustType::Char | RustType::Str, _) => return skips + "%s",
        (RustType::Pointer, _) => return skips + "%p",
        (RustType::F32 | RustType::F64, Style::LowerExp) => ("", 'e'),
        (RustType::F32 | RustType::F64, Style::UpperExp) => ("", 'E'),
        (RustType::F32 | RustType::F64, _) => {
            ("", if spec.precision == Size::None { 'g' } else { 'f' })
        }
        (RustType::Signed(bits) | RustType::Unsigned(bits), style) => {
            let length = match bits {
                8 => "hh",
                16 => "h",
                32 => "",
                _ => "ll",
            };
            let letter = match style {
                Style::LowerHex | Style::Binary => 'x',
                Style::UpperHex => 'X',
                Style::Octal => 'o',
                _ if matches!(kind, RustType::Signed(_)) => 'd',
                _ => 'u',
            };
            (length, letter)
        }
    };
    let flag = |set: bool, flag: &'static str| if set { flag } else { "" };
    let left = flag(spec.align == Some(Align::Left) && !spec.zero, "-");
    let prefix = flag(
        spec.style == Style::Binary || spec.alternate && matches!(letter, 'x' | 'X' | 'o'),
        "#",
    );
    let plus = flag(spec.plus, "+");
    let zero = flag(spec.zero, "0");
    let width = match spec.width {
        Size::Fixed(width @ 1..) => width.to_string(),
        _ => String::new(),
    };
    let precision = match spec.precision {
        Size::Fixed(precision) if kind.integer_bits().is_none() => format!(".{precision}"),
        _ => String::new(),
    };
    format!("{skips}%{left}{plus}{prefix}{zero}{width}{precision}{length}{letter}")
}

fn write_spec(note: &mut String, spec: &Spec) -> std::fmt::Result {
    if let Some(fill) = spec.fill {
        write!(note, "({})", u32::from(fill))?;
    }
    note.extend(spec.align.and_then(|align| spelling(&ALIGNS, align)));
    for (set, flag) in [(spec.plus, '+'), (spec.alternate, '#'), (spec.zero, 'z')] {
        note.extend(set.then_some(flag));
    }
    for (size, lead) in [(spec.width, ""), (spec.precision, ".")] {
        match size {
            Size::None => {}
            Size::Fixed(size) => write!(note, "{lead}{size}")?,
            Size::Argument => write!(note, "{lead}$")?,
        }
    }
    note.extend(spelling(&STYLES, spec.style));
    Ok(())
}

/// Where the trailer of `text` starts, and its notes, if it has one.
pub(super) fn split_trailer(text: &[u8]) -> Option<(usize, Vec<Option<RustNote>>)> {
    let text = text.strip_suffix(b"}")?;
    let body = memchr::memrchr(b'%', text)?;
    let escaped = text[..body].iter().rev().take_while(|&&byte| byte == b'%').count() % 2 == 1;
    let mut scan = Scan::new(&text[body..]);
    if escaped || !scan.eat(b"%{") {
        return None;
    }
    let mut notes = Vec::new();
    while !scan.is_done() {
        notes.push(match scan.choose(&KINDS) {
            Some(kind) => Some(RustNote {
                kind,
                spec: if scan.eat(b"=") { parse_spec(&mut scan)? } else { Spec::default() },
            }),
            None => None,
        });
        scan.eat(b";").then_some(())?;
    }
    Some((body, notes))
}

fn parse_spec(scan: &mut Scan<'_>) -> Option<Spec> {
    fn size(scan: &mut Scan<'_>) -> Option<Size> {
        Some(match scan.number() {
            Some(size) => Size::Fixed(size.try_into().ok()?),
            None if scan.eat(b"$") => Size::Argument,
            None => Size::None,
        })
    }
    let mut fill = None;
    if scan.eat(b"(") {
        fill = Some(char::from_u32(scan.number()?)?);
        scan.eat(b")").then_some(())?;
    }
    Some(Spec {
        fill,
        align: scan.choose(&ALIGNS),
        plus: scan.eat(b"+"),
        alternate: scan.eat(b"#"),
        zero: scan.eat(b"z"),
        width: size(scan)?,
        precision: if scan.eat(b".") { size(scan)? } else { Size::None },
        style: scan.choose(&STYLES).unwrap_or_default(),
    })
}

/// Folds the C conversions of each placeholder into one that carries its note. `None` if the notes do not fit.
pub(super) fn annotate(
    conversions: &[Conversion],
    notes: &[Option<RustNote>],
) -> Option<Vec<Conversion>> {
    let mut rest = conversions.iter();
    let mut annotated = Vec::with_capacity(conversions.len());
    for note in notes {
        let Some(RustNote { kind, spec }) = *note else {
            annotated.push(rest.next()?.clone());
            continue;
        };
        let first = rest.as_slice().first()?;
        let mut count = |size| match size {
            Size::None => Some(Count::None),
            Size::Fixed(size) => Some(Count::Fixed(size.into())),
            Size::Argument => rest.next().map(|skip| Count::Argument(skip.slot)),
        };
        let width = count(spec.width)?;
        let precision = count(spec.precision)?;
        let value = rest.next()?;
        let last = if kind.integer_bits() == Some(128) { rest.next()? } else { value };
        let span = first.span.start..last.span.end;
        annotated.push(Conversion {
            span,
            before: first.before.clone(),
            width,
            precision,
            rust: *note,
            ..value.clone()
        });
    }
    annotated.extend(rest.cloned());
    Some(annotated)
}
