//! Formats, compiled once: their syntax, how their arguments are stored, and the plan for their text.

mod layout;
pub(crate) mod misprint;
pub(crate) mod plan;
pub(crate) mod table;

use hiprun_format::{Conversion, Syntax};
use md5::{Digest, Md5};

pub(crate) use layout::{Holds, Layout, Slot, Storage};
use plan::TextPlan;

/// The number by which a HIP packet names its format: the low 64 bits of the MD5.
pub fn hash(format: &[u8]) -> u64 {
    u128::from_le_bytes(Md5::digest(format).into()) as u64
}

/// One printf format.
#[derive(Clone, Debug)]
pub struct Format {
    pub(crate) syntax: Syntax,
    pub(crate) layout: Layout,
    pub(crate) plan: Option<TextPlan>,
}

impl Format {
    /// The format as the kernel gave it to printf.
    pub fn text(&self) -> &[u8] {
        &self.syntax.text
    }

    pub(crate) fn compile(text: &[u8], storage: Storage<'_>) -> Self {
        let syntax = Syntax::parse(text, matches!(storage, Storage::OpenCl { .. }));
        // Rust stores the text of every string, wherever the format travels.
        let storage = match storage {
            Storage::Inline if syntax.has_trailer() => Storage::Hashed,
            other => other,
        };
        let layout = Layout::new(syntax.c_text(), syntax.c_conversions(), storage);
        let plan = TextPlan::new(&syntax, &layout);
        Self { syntax, layout, plan }
    }

    pub(crate) fn conversions(&self) -> std::slice::Iter<'_, Conversion> {
        self.syntax.conversions.iter()
    }
}
