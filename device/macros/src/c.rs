//! `printf!`: holds the arguments to a C format.

use hiprun_format::{Conversion, Length, Syntax};
use proc_macro2::TokenStream;
use quote::format_ident;
use syn::Error;
use syn::parse::ParseStream;

use crate::call::{Call, format_literal, next_argument};

pub fn lower(input: ParseStream) -> syn::Result<TokenStream> {
    let mut call = Call::start(input)?;
    let literal = format_literal(input)?;
    while next_argument(input)? {
        call.values.push(input.parse()?);
    }
    let text = literal.value();
    let refuse = |message: String| Error::new(literal.span(), message);
    let format = parse(&text).map_err(refuse)?;

    let mut at = 0;
    let mut next = 0;
    for conversion in &format.conversions {
        let spelling = &text[conversion.span.clone()];
        let accepts = argument_trait(conversion)
            .ok_or_else(|| refuse(format!("a kernel cannot print `{spelling}`")))?;
        call.text(&text[at..conversion.span.end]);
        at = conversion.span.end;
        for accepts in spelling.matches('*').map(|_| "CInt").chain([accepts]) {
            if next == call.values.len() {
                return Err(refuse(format!("too few arguments: none is left for `{spelling}`")));
            }
            call.field(next, accepts);
            next += 1;
        }
    }
    call.text(&text[at..]);
    match call.values.get(next) {
        Some(surplus) => {
            Err(Error::new_spanned(surplus, format!("too many arguments: the format takes {next}")))
        }
        None => Ok(call.finish(&format_ident!("Stdout"))),
    }
}

fn parse(text: &str) -> Result<Syntax, String> {
    if text.contains('\0') {
        return Err("a C format cannot hold a NUL, and needs none at its end".into());
    }
    let format = Syntax::parse(text.as_bytes(), false);
    // `%{` would be read as the trailer of a Rust format.
    let trailer = || text.replace("%%", "..").find("%{");
    if let Some(at) = format.unknown.or_else(trailer) {
        let start: String =
            text[at..].chars().take_while(|next| !next.is_whitespace()).take(8).collect();
        return Err(format!(
            "`{start}` does not start with a C conversion; write `%%` for a percent sign"
        ));
    }
    if !format.is_portable() {
        return Err(
            "HIP's printf has no `%1$d` positions, and only the conversions `diouxXfFeEgGaAcsp`"
                .into(),
        );
    }
    Ok(format)
}

/// The trait of `hiprun-device` that the conversion's value must have.
fn argument_trait(conversion: &Conversion) -> Option<&'static str> {
    Some(match (conversion.letter, conversion.length) {
        (b'd' | b'i' | b'o' | b'u' | b'x' | b'X', Length::Long) => "CLong",
        (b'd' | b'i' | b'o' | b'u' | b'x' | b'X', Length::Int | Length::Short | Length::Char)
        | (b'c', Length::Int) => "CInt",
        (b'f' | b'F' | b'e' | b'E' | b'g' | b'G' | b'a' | b'A', Length::Int | Length::Long) => {
            "CFloat"
        }
        (b's', Length::Int) => "CText",
        (b'p', Length::Int) => "Address",
        _ => return None,
    })
}
