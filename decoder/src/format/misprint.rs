//! The formats that the decoder in AMD's HIP runtime gets wrong.

use hiprun_format::{Count, Length};

use crate::format::Format;
use crate::format::table::{Dialect, ESCAPES, Table, TableExt};

/// One way in which AMD's decoder would misprint a format.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Misprint<'a> {
    /// The format's text.
    pub format: &'a [u8],
    /// What AMD's decoder does with it.
    pub reason: String,
    /// What to write instead.
    pub fix: &'static str,
}

/// What would go wrong if AMD's HIP runtime printed these formats. OpenCL has its own decoder, which is not judged.
pub fn misprints(table: &Table) -> Vec<Misprint<'_>> {
    let mut found = Vec::new();
    if table.dialect() == Dialect::Hip {
        for (format, &call_sites) in table.formats().zip(&table.call_sites) {
            judge(format, call_sites, |reason, fix| {
                found.push(Misprint { format: format.text(), reason, fix })
            });
        }
    }
    found
}

fn judge(format: &Format, call_sites: usize, mut report: impl FnMut(String, &'static str)) {
    let text = format.text();
    if call_sites > 1 {
        report(
            format!(
                "it is used at {call_sites} call sites, which ROCm 6 takes for a hash collision, and prints nothing at all"
            ),
            "call printf from one function, or make the formats differ",
        );
    }
    let mut after_backslashes = memchr::memchr_iter(b'\\', text).map(|at| &text[at + 1..]);
    if let Some((escape, _)) = after_backslashes
        .find_map(|rest| ESCAPES.iter().find(|(escape, _)| rest.starts_with(escape)))
    {
        report(
            format!("a backslash before `{}` is taken for an escape", escape.escape_ascii()),
            "print the backslash with %c",
        );
    }
    if !format.syntax.is_portable() {
        report(
            "it has a conversion that clang and the runtime do not know, so arguments are misread or text is dropped".into(),
            "use only the conversions diouxXfFeEgGaAcsp without positions, and %% for a percent sign",
        );
    }
    let last = format.syntax.conversions.len().saturating_sub(1);
    for (index, conversion) in
        format.conversions().enumerate().filter(|(_, conversion)| conversion.rust.is_none())
    {
        let spelled = text[conversion.span.clone()].escape_ascii();
        let sized = conversion.width != Count::None || conversion.precision != Count::None;
        if conversion.letter == b's' && sized && index < last {
            report(
                format!(
                    "after `{spelled}` it steps by the length printed, not the length stored, and misreads the later arguments"
                ),
                "make it the last conversion, or use a plain %s",
            );
        }
        if conversion.letter == b's' && conversion.length == Length::Long {
            report(
                format!("`{spelled}` is stored as narrow text but read as wide"),
                "use %s with a narrow string",
            );
        }
        if conversion.is_float() && conversion.length == Length::LongDouble {
            report(
                format!("`{spelled}` is stored as a double but read as the host's long double"),
                "drop the L",
            );
        }
    }
}
