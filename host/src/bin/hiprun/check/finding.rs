//! What `check` can say, and how it is written.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use hiprun_object::{Kernel, Object};
use serde::Serialize;

use crate::inspect::{Picked, label, printable};

/// The stable name of a finding or a note.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Name {
    DynamicStack,
    UnsafeFpAtomics,
    WaveSize,
    NullCall,
    EmptyKernel,
    Spills,
    MisprintedFormat,
    Unloadable,
    LaunchShape,
    WrongTarget,
    NoHostAtomics,
    NeedsHostcall,
    SeveralNotes,
    NoKernels,
    CodeNotRead,
}

impl Name {
    /// Whether this is a plain fact, which leaves the exit code alone.
    pub fn is_note(self) -> bool {
        matches!(
            self,
            Self::NeedsHostcall | Self::SeveralNotes | Self::NoKernels | Self::CodeNotRead
        )
    }
}

/// Where in an object something was found. With no field set, it is the whole object.
#[derive(Default, Serialize)]
pub struct Place {
    kernel: Option<String>,
    function: Option<String>,
    offset: Option<u64>,
    file: Option<String>,
    line: Option<u32>,
}

impl Place {
    /// A kernel as a whole.
    pub fn kernel(object: &Object, kernel: &Kernel) -> Self {
        // The address of a kernel without code belongs to the next function.
        let entry = kernel.has_code.then(|| Self::instruction(object, kernel.entry_address()));
        Self {
            kernel: Some(kernel.plain_name().into_owned()),
            function: None,
            offset: None,
            ..entry.unwrap_or_default()
        }
    }

    /// An instruction. Its line is that of the function's own source, not of a header inlined into it.
    pub fn instruction(object: &Object, address: u64) -> Self {
        let location = object.locate(address);
        let own_frame = location.frames.into_iter().rfind(|frame| frame.line.is_some());
        let (file, line) = own_frame.map_or((None, None), |frame| (frame.file, frame.line));
        Self {
            kernel: None,
            function: location.function,
            offset: Some(location.offset),
            file,
            line,
        }
    }

    fn parts(&self) -> impl Iterator<Item = String> {
        let source = self.file.as_ref().zip(self.line).map(|(file, line)| format!("{file}:{line}"));
        let code = self.offset.map(|offset| match &self.function {
            Some(function) => format!("{function}+{offset:#x}"),
            None => format!("address {offset:#x}"),
        });
        [source, self.kernel.as_ref().map(|kernel| format!("kernel {kernel}")), code]
            .into_iter()
            .flatten()
    }
}

#[derive(Serialize)]
pub struct Finding {
    pub name: Name,
    #[serde(flatten)]
    pub place: Place,
    pub message: String,
    pub consequence: String,
    pub fix: String,
}

#[derive(Serialize)]
struct Line<'a> {
    r#type: &'a str,
    target: Option<String>,
    unit: Option<usize>,
    #[serde(flatten)]
    finding: &'a Finding,
}

impl Finding {
    /// `within` is the object that it is in, unless it is about the whole file.
    pub fn write_json(&self, out: &mut impl Write, within: Option<&Picked>) -> io::Result<()> {
        let line = Line {
            r#type: if self.name.is_note() { "note" } else { "finding" },
            target: within.map(|picked| picked.object.target().to_string()),
            unit: within.map(|picked| picked.unit.unwrap_or(0)),
            finding: self,
        };
        serde_json::to_writer(&mut *out, &line)?;
        writeln!(out)
    }

    pub fn write_text(&self, out: &mut impl Write, within: Option<&Picked>) -> io::Result<()> {
        let (level, colour) = if self.name.is_note() {
            ("note", AnsiColor::Cyan)
        } else {
            ("warning", AnsiColor::Yellow)
        };
        let (style, bold) = (colour.on_default().bold(), Style::new().bold());
        let name = clap::ValueEnum::to_possible_value(&self.name).unwrap_or_default();
        writeln!(
            out,
            "{style}{level}[{}]:{style:#} {bold}{}{bold:#}",
            name.get_name(),
            printable(&self.message)
        )?;
        if let Some(picked) = within {
            let place: Vec<String> =
                self.place.parts().chain([label(picked.object.target(), picked.unit)]).collect();
            writeln!(out, "  --> {}", printable(&place.join(", ")))?;
        }
        writeln!(out, "  effect: {}", printable(&self.consequence))?;
        writeln!(out, "  fix: {}\n", printable(&self.fix))
    }
}
