//! One call on its way to becoming a packet, whichever language its format is in.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::{Expr, LitStr, Token};

/// A C conversion and its note for the trailer, for the `Kind` of that name.
pub struct Choice {
    pub kind: &'static str,
    pub conversion: String,
    pub note: String,
}

pub struct Call {
    /// The path of `hiprun_device::__private`.
    private: TokenStream,
    /// Expressions, each evaluated once and in order.
    pub values: Vec<Expr>,
    fields: Vec<TokenStream>,
    parts: Vec<TokenStream>,
    /// The longest that the table entry can be.
    capacity: usize,
}

impl Call {
    /// Reads `$crate,`.
    pub fn start(input: ParseStream) -> syn::Result<Self> {
        let krate: TokenTree = input.parse()?;
        input.parse::<Token![,]>()?;
        let capacity = "0123456789abcdef,%{}\0".len();
        Ok(Self {
            private: quote!(#krate::__private),
            values: Vec::new(),
            fields: Vec::new(),
            parts: Vec::new(),
            capacity,
        })
    }

    /// Adds finished text of the C format.
    pub fn text(&mut self, mut text: &str) {
        while let Some(at) =
            text.match_indices(['\\', '\0']).map(|(at, _)| at).find(|&at| upsets_table(&text[at..]))
        {
            self.verbatim(&text[..at]);
            let private = &self.private;
            let byte = u32::from(text.as_bytes()[at]);
            self.fields.push(quote!(#private::CInt::field(&#byte)));
            self.convert_last_field(&[Choice {
                kind: "U32",
                conversion: "%c".into(),
                note: ";".into(),
            }]);
            text = &text[at + 1..];
        }
        self.verbatim(text);
    }

    fn verbatim(&mut self, text: &str) {
        let private = &self.private;
        self.parts.push(quote!(#private::Part::Text(#text)));
        self.capacity += text.len();
    }

    /// Stores a value in the packet, if its type has the trait `accepts`.
    pub fn field(&mut self, value: usize, accepts: &str) {
        let span = self.values[value].span();
        let private = &self.private;
        let accepts = Ident::new(accepts, span);
        let name = self.binding(value);
        self.fields.push(quote_spanned!(span=> #private::#accepts::field(#name)));
    }

    /// Adds the conversion that suits the type of the last field.
    pub fn convert_last_field(&mut self, choices: &[Choice]) {
        let private = &self.private;
        let field = self.fields.len() - 1;
        self.capacity += choices
            .iter()
            .map(|choice| choice.conversion.len() + choice.note.len())
            .max()
            .unwrap_or(0);
        let choices = choices.iter().map(|Choice { kind, conversion, note }| {
            let kind = format_ident!("{kind}");
            quote!(#private::Choice(#private::Kind::#kind, #conversion, #note))
        });
        self.parts.push(quote!(#private::Part::Field(#field, &[#(#choices),*])));
    }

    fn binding(&self, value: usize) -> Ident {
        Ident::new(
            &format!("value{value}"),
            Span::mixed_site().located_at(self.values[value].span()),
        )
    }

    pub fn finish(self, stream: &Ident) -> TokenStream {
        let Self { private, values, parts, capacity, .. } = &self;
        let bindings = (0..values.len()).map(|value| self.binding(value));
        let fields = self.fields.iter().rfold(quote!(()), |rest, field| quote!((#field, #rest)));
        quote! {
            match (#(&(#values),)*) {
                (#(#bindings,)*) => {
                    struct Format;
                    impl #private::Template for Format {
                        const PARTS: &'static [#private::Part] = &[#(#parts),*];
                    }
                    #private::send::<Format, _, #capacity>(#private::Stream::#stream, #fields)
                }
            }
        }
    }
}

/// Whether the first character must travel as an argument. A NUL would end the table entry, and LLVM writes control
/// characters and colons there as escapes without escaping a backslash.
fn upsets_table(text: &str) -> bool {
    text.strip_prefix('\\').is_none_or(|rest| {
        rest.starts_with(['a', 'b', 'f', 'n', 'r', 'v']) || rest.starts_with("72")
    })
}

pub fn format_literal(input: ParseStream) -> syn::Result<LitStr> {
    input
        .parse()
        .map_err(|error| syn::Error::new(error.span(), "the format must be a string literal"))
}

/// Steps over the comma before an argument, and says whether one follows.
pub fn next_argument(input: ParseStream) -> syn::Result<bool> {
    if !input.is_empty() {
        input.parse::<Token![,]>()?;
    }
    Ok(!input.is_empty())
}
