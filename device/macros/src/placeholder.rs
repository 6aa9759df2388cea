//! The grammar of Rust's format strings, as `std::fmt` documents it.

use hiprun_format::rust::{Align, Size, Spec, Style};

pub enum Piece<'a> {
    Text(&'a str),
    Placeholder(Placeholder<'a>),
}

pub struct Placeholder<'a> {
    pub value: Reference<'a>,
    pub spec: Spec,
    /// The arguments that give a width or a precision of [`Size::Argument`].
    pub width: Option<Reference<'a>>,
    pub precision: Option<Reference<'a>>,
}

#[derive(Clone, Copy)]
pub enum Reference<'a> {
    Next,
    Index(usize),
    Name(&'a str),
}

const ALIGNS: [(&str, Align); 3] = [("<", Align::Left), ("^", Align::Center), (">", Align::Right)];
const STYLES: [(&str, Style); 10] = [
    ("?", Style::Debug),
    ("x?", Style::DebugLowerHex),
    ("X?", Style::DebugUpperHex),
    ("x", Style::LowerHex),
    ("X", Style::UpperHex),
    ("o", Style::Octal),
    ("b", Style::Binary),
    ("e", Style::LowerExp),
    ("E", Style::UpperExp),
    ("p", Style::Pointer),
];

pub fn parse(format: &str) -> Result<Vec<Piece<'_>>, String> {
    let mut rest = Rest(format);
    let mut pieces = Vec::new();
    while !rest.0.is_empty() {
        pieces.push(if let Some(brace) = rest.choose(&[("{{", "{"), ("}}", "}")]) {
            Piece::Text(brace)
        } else if rest.eat("{") {
            Piece::Placeholder(rest.placeholder()?)
        } else if rest.eat("}") {
            return Err("unmatched `}` in the format; write `}}` for a brace".into());
        } else {
            Piece::Text(rest.take_while(|next| next != '{' && next != '}'))
        });
    }
    Ok(pieces)
}

/// What is left of a format.
#[derive(Clone, Copy)]
struct Rest<'a>(&'a str);

impl<'a> Rest<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.0.strip_prefix(prefix).map(|rest| self.0 = rest).is_some()
    }

    fn choose<T: Copy>(&mut self, spellings: &[(&str, T)]) -> Option<T> {
        spellings.iter().find(|(spelling, _)| self.eat(spelling)).map(|&(_, meaning)| meaning)
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let taken;
        (taken, self.0) =
            self.0.split_at(self.0.find(|next| !wanted(next)).unwrap_or(self.0.len()));
        taken
    }

    fn number(&mut self) -> Result<Option<u16>, String> {
        match self.take_while(|next| next.is_ascii_digit()) {
            "" => Ok(None),
            digits => digits
                .parse()
                .map(Some)
                .map_err(|_| format!("{digits} in the format is over 65535")),
        }
    }

    fn reference(&mut self) -> Result<Option<Reference<'a>>, String> {
        if let Some(index) = self.number()? {
            return Ok(Some(Reference::Index(index.into())));
        }
        let name = self.take_while(|next| next.is_alphanumeric() || next == '_');
        Ok((!name.is_empty()).then_some(Reference::Name(name)))
    }

    /// A width or a precision: `8`, `1$` or `name$`.
    fn size(&mut self) -> Result<(Size, Option<Reference<'a>>), String> {
        let mut ahead = *self;
        if let Some(reference) = ahead.reference()?
            && ahead.eat("$")
        {
            *self = ahead;
            return Ok((Size::Argument, Some(reference)));
        }
        Ok((self.number()?.map_or(Size::None, Size::Fixed), None))
    }

    fn fill_and_align(&mut self) -> (Option<char>, Option<Align>) {
        let mut characters = self.0.chars();
        let fill = characters.next();
        let mut ahead = Self(characters.as_str());
        match ahead.choose(&ALIGNS) {
            Some(align) => {
                *self = ahead;
                (fill, Some(align))
            }
            None => (None, self.choose(&ALIGNS)),
        }
    }

    /// What follows a `{`.
    fn placeholder(&mut self) -> Result<Placeholder<'a>, String> {
        let value = self.reference()?.unwrap_or(Reference::Next);
        let mut spec = Spec::default();
        let mut width = None;
        let mut precision = None;
        self.take_while(char::is_whitespace);
        if self.eat(":") {
            (spec.fill, spec.align) = self.fill_and_align();
            spec.plus = self.choose(&[("+", true), ("-", false)]).unwrap_or(false);
            spec.alternate = self.eat("#");
            spec.zero = !self.0.starts_with("0$") && self.eat("0");
            (spec.width, width) = self.size()?;
            if self.eat(".") {
                (spec.precision, precision) = if self.eat("*") {
                    (Size::Argument, Some(Reference::Next))
                } else {
                    self.size()?
                };
            }
            spec.style = self.choose(&STYLES).unwrap_or_default();
            self.take_while(char::is_whitespace);
        }
        if self.eat("}") {
            return Ok(Placeholder { value, spec, width, precision });
        }
        Err(match self.0.chars().next() {
            Some(found) => format!("expected `}}` in the format, found `{}`", found.escape_debug()),
            None => "unmatched `{` in the format; write `{{` for a brace".into(),
        })
    }
}
