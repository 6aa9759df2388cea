//! The grammar of printf formats, and of the extension that carries Rust's formats in them.
//!
//! `hiprun-macros` checks a call with it, and `hiprun-decoder` reads a packet with it, so the two cannot disagree.
//! Use it through those crates: nothing here is stable.

#![forbid(unsafe_code)]

mod conversion;
pub mod rust;

use std::ops::Range;

use conversion::AfterPercent;
pub use conversion::{Conversion, Count, Flags, Length};

/// A format, split into plain text and conversions.
#[derive(Clone, Debug)]
pub struct Syntax {
    /// The format as it was written.
    pub text: Box<[u8]>,
    /// The plain text between the conversions, with `%%` reduced.
    pub literals: Vec<u8>,
    /// In order. `%%` is none, and a Rust placeholder is one.
    pub conversions: Vec<Conversion>,
    /// The plain text after the last conversion, in `literals`.
    pub tail: Range<usize>,
    /// The offset of the first `%` that starts an unknown or unfinished conversion.
    pub unknown: Option<usize>,
    /// Where the C format ends and the trailer, if any, starts.
    body: usize,
    /// With a trailer: the conversions before it folded some of them into one.
    unfolded: Option<Vec<Conversion>>,
}

impl Syntax {
    /// Any bytes are a format. `vectors` allows OpenCL's `%v4d`.
    pub fn parse(text: &[u8], vectors: bool) -> Self {
        let with_trailer = rust::split_trailer(text).and_then(|(body, placeholders)| {
            let mut syntax = Self::parse_body(text, body, vectors);
            let folded = rust::annotate(&syntax.conversions, &placeholders)?;
            syntax.unfolded = Some(std::mem::replace(&mut syntax.conversions, folded));
            Some(syntax)
        });
        with_trailer.unwrap_or_else(|| Self::parse_body(text, text.len(), vectors))
    }

    /// Whether it ends in the trailer of a Rust format.
    pub fn has_trailer(&self) -> bool {
        self.unfolded.is_some()
    }

    /// The text without the trailer.
    pub fn c_text(&self) -> &[u8] {
        &self.text[..self.body]
    }

    /// The conversions that a reader which ignores the trailer finds.
    pub fn c_conversions(&self) -> &[Conversion] {
        self.unfolded.as_ref().unwrap_or(&self.conversions)
    }

    /// Whether clang and AMD's HIP decoder, which know fewer conversions than C, split this format as C does.
    pub fn is_portable(&self) -> bool {
        let conversions = self.c_conversions();
        self.unknown.is_none()
            && conversions.iter().all(|each| !each.positional && each.lanes == 0)
            && clang_scan(self.c_text()).eq(conversions.iter().map(|each| each.span.clone()))
    }

    fn parse_body(text: &[u8], body: usize, vectors: bool) -> Self {
        let plain = &text[..body];
        let mut literals = Vec::with_capacity(body);
        let mut conversions = Vec::new();
        let mut at = 0;
        let mut next_argument = 0;
        let mut literal_start = 0;
        let mut unknown = None;
        while let Some(percent) = memchr::memchr(b'%', &plain[at..]).map(|found| at + found) {
            literals.extend_from_slice(&plain[at..percent]);
            at = match Conversion::parse(plain, percent, &mut next_argument, vectors) {
                AfterPercent::Conversion(conversion) => {
                    let end = conversion.span.end;
                    conversions
                        .push(Conversion { before: literal_start..literals.len(), ..conversion });
                    literal_start = literals.len();
                    end
                }
                AfterPercent::Percent(end) => {
                    literals.push(b'%');
                    end
                }
                AfterPercent::Unknown => {
                    unknown.get_or_insert(percent);
                    literals.push(b'%');
                    percent + 1
                }
            };
        }
        literals.extend_from_slice(&plain[at..]);
        let tail = literal_start..literals.len();
        Self { text: text.into(), literals, conversions, tail, unknown, body, unfolded: None }
    }
}

/// The conversions as clang and AMD's decoder see them: from a `%` to the next letter they know, whatever is between.
pub fn clang_scan(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + memchr::memchr(b'%', &text[at..])?;
            if text.get(start + 1) == Some(&b'%') {
                at = start + 2;
                continue;
            }
            at = start
                + 1
                + text[start..].iter().position(|byte| b"diouxXfFeEgGaAcspn".contains(byte))?;
            return Some(start..at);
        }
    })
}
