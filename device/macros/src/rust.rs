//! `println!` and its kin: turns a Rust format into a C one.

use hiprun_format::rust::{self, Lowered, RustType, Spec, Style};
use proc_macro2::{Ident, Span, TokenStream};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Error, LitStr, Token};

use crate::call::{Call, Choice, format_literal, next_argument};
use crate::placeholder::{self, Piece, Placeholder, Reference};

/// The variants of `hiprun-device`'s own `Kind`.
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
    ("F32", RustType::F32),
    ("F64", RustType::F64),
    ("Bool", RustType::Bool),
    ("Char", RustType::Char),
    ("Str", RustType::Str),
    ("Pointer", RustType::Pointer),
];

pub fn lower(input: ParseStream) -> syn::Result<TokenStream> {
    let call = Call::start(input)?;
    let stream: Ident = input.parse()?;
    input.parse::<Token![,]>()?;
    let suffix: LitStr = input.parse()?;
    input.parse::<Token![,]>()?;
    let literal = format_literal(input)?;
    let mut lowering =
        Lowering { call, span: literal.span(), arguments: Vec::new(), given: 0, next: 0 };
    lowering.read_arguments(input)?;

    let format = literal.value();
    let mut text = String::new();
    for piece in
        placeholder::parse(&format).map_err(|message| Error::new(literal.span(), message))?
    {
        match piece {
            Piece::Text(more) => text += &more.replace('%', "%%"),
            Piece::Placeholder(placeholder) => {
                lowering.call.text(&std::mem::take(&mut text));
                lowering.placeholder(&placeholder)?;
            }
        }
    }
    lowering.call.text(&(text + &suffix.value()));
    match lowering.arguments.iter().position(|argument| !argument.used) {
        Some(unused) => Err(Error::new_spanned(
            &lowering.call.values[unused],
            "too many arguments: the format never uses this one",
        )),
        None => Ok(lowering.call.finish(&stream)),
    }
}

struct Argument {
    name: Option<Ident>,
    used: bool,
}

struct Lowering {
    call: Call,
    /// That of the format. Names that it captures are looked up where it was written.
    span: Span,
    /// One per value of `call`: those that were given, then those captured.
    arguments: Vec<Argument>,
    given: usize,
    /// The argument that `{}` takes.
    next: usize,
}

impl Lowering {
    fn read_arguments(&mut self, input: ParseStream) -> syn::Result<()> {
        while next_argument(input)? {
            let mut name = None;
            if input.peek(Ident::peek_any) && input.peek2(Token![=]) && !input.peek2(Token![==]) {
                let ident = Ident::parse_any(input)?.unraw();
                if self.named(&ident).is_some() {
                    return Err(Error::new(
                        ident.span(),
                        format!("two arguments are named `{ident}`"),
                    ));
                }
                input.parse::<Token![=]>()?;
                name = Some(ident);
            } else if self.arguments.last().is_some_and(|last| last.name.is_some()) {
                return Err(input.error("positional arguments come before named ones"));
            }
            self.call.values.push(input.parse()?);
            self.arguments.push(Argument { name, used: false });
        }
        self.given = self.arguments.len();
        Ok(())
    }

    fn named(&self, name: &Ident) -> Option<usize> {
        self.arguments.iter().position(|argument| argument.name.as_ref() == Some(name))
    }

    fn placeholder(&mut self, placeholder: &Placeholder) -> syn::Result<()> {
        // This is the order of the packet, and that in which `{:.*}` takes its two arguments.
        for size in [placeholder.width, placeholder.precision].into_iter().flatten() {
            let value = self.resolve(size)?;
            self.call.field(value, "Count");
        }
        let value = self.resolve(placeholder.value)?;
        self.call.field(value, argument_trait(placeholder.spec.style));
        self.call.convert_last_field(&choices(&placeholder.spec));
        Ok(())
    }

    fn resolve(&mut self, reference: Reference) -> syn::Result<usize> {
        let index = match reference {
            Reference::Name(name) => self.find_or_capture(name)?,
            Reference::Index(index) => self.positional(index)?,
            Reference::Next => {
                self.next += 1;
                self.positional(self.next - 1)?
            }
        };
        self.arguments[index].used = true;
        Ok(index)
    }

    fn positional(&self, index: usize) -> syn::Result<usize> {
        if index < self.given {
            return Ok(index);
        }
        Err(Error::new(
            self.span,
            format!("too few arguments: the format needs {}, and has {}", index + 1, self.given),
        ))
    }

    fn find_or_capture(&mut self, name: &str) -> syn::Result<usize> {
        let parsed = Ident::parse_any.parse_str(name).ok().filter(|ident| ident != "_");
        let mut ident = parsed
            .ok_or_else(|| Error::new(self.span, format!("`{name}` cannot name an argument")))?;
        ident.set_span(self.span);
        if let Some(index) = self.named(&ident) {
            return Ok(index);
        }
        // `{type}` captures `r#type`. These four have no raw form.
        let plain = matches!(name, "self" | "Self" | "super" | "crate");
        let variable = if plain { ident.clone() } else { Ident::new_raw(name, self.span) };
        self.call.values.push(syn::parse_quote!(#variable));
        self.arguments.push(Argument { name: Some(ident), used: true });
        Ok(self.arguments.len() - 1)
    }
}

/// The trait of `hiprun-device` that the value must have.
fn argument_trait(style: Style) -> &'static str {
    match style {
        Style::Display => "Display",
        Style::Debug | Style::DebugLowerHex | Style::DebugUpperHex => "Debug",
        Style::LowerHex | Style::UpperHex | Style::Octal | Style::Binary => "Radix",
        Style::LowerExp | Style::UpperExp => "Exponent",
        Style::Pointer => "Address",
    }
}

fn choices(spec: &Spec) -> Vec<Choice> {
    let choose = |&(name, kind)| {
        rust::lower(spec, kind).map(|Lowered { conversion, note }| Choice {
            kind: name,
            conversion,
            note,
        })
    };
    KINDS.iter().filter_map(choose).collect()
}
