//! Formats, compiled once: their plain text, their conversions, and how their arguments are stored.
//!
//! `hiprun-macros` shares this parser. Nothing here is stable.

mod conversion;
mod layout;
pub(crate) mod misprint;
pub(crate) mod plan;
pub mod rust;
pub(crate) mod table;

use std::ops::Range;

use md5::{Digest, Md5};

pub(crate) use conversion::Flags;
use conversion::Parsed;
pub use conversion::{Conversion, Count, Length};
pub(crate) use layout::{Holds, Layout, Slot, Storage};

use plan::Plan;

/// The number by which a HIP packet names its format: the low 64 bits of the MD5.
pub fn hash(format: &[u8]) -> u64 {
    u128::from_le_bytes(Md5::digest(format).into()) as u64
}

/// One printf format.
#[derive(Clone, Debug)]
pub struct Format {
    text: Box<[u8]>,
    /// The plain text between the conversions, with `%%` reduced.
    pub(crate) literals: Vec<u8>,
    pub(crate) conversions: Vec<Conversion>,
    /// The plain text after the last conversion, in `literals`.
    pub(crate) tail: Range<usize>,
    /// The first `%` that starts nothing that C knows.
    pub(crate) unknown: Option<usize>,
    /// Where the text ends and the trailer, if any, starts.
    pub(crate) body: usize,
    pub(crate) layout: Layout,
    pub(crate) plan: Option<Plan>,
}

impl Format {
    /// The format as the kernel gave it to printf.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// Compiles the format of a hashed HIP packet.
    #[doc(hidden)]
    pub fn parse(text: &[u8]) -> Self {
        Self::compile(text, Storage::Hashed)
    }

    /// The conversions, in order. `%%` is none.
    #[doc(hidden)]
    pub fn conversions(&self) -> std::slice::Iter<'_, Conversion> {
        self.conversions.iter()
    }

    /// The offset of the first `%` that starts an unknown or unfinished conversion.
    #[doc(hidden)]
    pub fn unknown_conversion(&self) -> Option<usize> {
        self.unknown
    }

    /// Whether clang and AMD's decoder, which know fewer conversions than C, split this format as C does.
    #[doc(hidden)]
    pub fn is_portable(&self) -> bool {
        // A trailer folds some conversions into one, and those tools do not read it.
        let plain = Self::compile_body(&self.text, self.body, Storage::Hashed);
        let spans = plain.conversions().map(|each| each.span.clone());
        plain.unknown.is_none()
            && plain.conversions().all(|conversion| !conversion.positional)
            && layout::clang_scan(&self.text[..self.body]).eq(spans)
    }

    pub(crate) fn compile(text: &[u8], storage: Storage<'_>) -> Self {
        let extended = rust::split_trailer(text).and_then(|(body, notes)| {
            let mut format = Self::compile_body(text, body, storage);
            format.conversions = rust::annotate(&format.conversions, &notes)?;
            Some(format)
        });
        let mut format = extended.unwrap_or_else(|| Self::compile_body(text, text.len(), storage));
        format.plan = Plan::new(&format);
        format
    }

    fn compile_body(text: &[u8], body: usize, storage: Storage<'_>) -> Self {
        let plain = &text[..body];
        let vectors = matches!(storage, Storage::OpenCl { .. });
        let (mut literals, mut conversions) = (Vec::with_capacity(body), Vec::new());
        let (mut at, mut next_argument, mut literal_start, mut unknown) = (0, 0, 0, None);
        while let Some(percent) = memchr::memchr(b'%', &plain[at..]).map(|found| at + found) {
            literals.extend_from_slice(&plain[at..percent]);
            at = match Conversion::parse(plain, percent, &mut next_argument, vectors) {
                Parsed::Conversion(conversion) => {
                    let end = conversion.span.end;
                    conversions
                        .push(Conversion { before: literal_start..literals.len(), ..conversion });
                    literal_start = literals.len();
                    end
                }
                Parsed::Percent(end) => {
                    literals.push(b'%');
                    end
                }
                Parsed::Unknown => {
                    unknown.get_or_insert(percent);
                    literals.push(b'%');
                    percent + 1
                }
            };
        }
        literals.extend_from_slice(&plain[at..]);
        let tail = literal_start..literals.len();
        let storage = match storage {
            Storage::Inline if body < text.len() => Storage::Hashed,
            other => other,
        };
        let layout = Layout::new(plain, &conversions, storage);
        Self { text: text.into(), literals, conversions, tail, unknown, body, layout, plan: None }
    }
}
