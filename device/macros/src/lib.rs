//! The procedural macros behind `hiprun-device`. Use them through that crate: nothing here is stable.

mod c;
mod call;
mod placeholder;
mod rust;

use proc_macro::TokenStream;
use syn::parse::Parser;

/// Takes `$crate, "format", arguments...`.
#[proc_macro]
pub fn lower_c(input: TokenStream) -> TokenStream {
    c::lower.parse(input).unwrap_or_else(report).into()
}

/// Takes `$crate, Stream, "suffix", "format", arguments...`.
#[proc_macro]
pub fn lower_rust(input: TokenStream) -> TokenStream {
    rust::lower.parse(input).unwrap_or_else(report).into()
}

/// In a block, as several errors would not parse where an expression is expected.
fn report(error: syn::Error) -> proc_macro2::TokenStream {
    let errors = error.into_compile_error();
    quote::quote!({ #errors })
}
