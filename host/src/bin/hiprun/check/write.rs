//! A hazard as text or as JSON.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use hiprun::internal::analysis::{Hazard, Picked, label};
use hiprun::internal::words::printable;
use serde::Serialize;

#[derive(Serialize)]
struct Line<'a> {
    r#type: &'a str,
    target: Option<String>,
    unit: Option<usize>,
    #[serde(flatten)]
    hazard: &'a Hazard,
}

/// `within` is the object that the hazard is in, unless it is about the whole file.
pub fn json(out: &mut impl Write, hazard: &Hazard, within: Option<&Picked>) -> io::Result<()> {
    let line = Line {
        r#type: if hazard.kind.is_note() { "note" } else { "finding" },
        target: within.map(|picked| picked.object.target().to_string()),
        unit: within.map(|picked| picked.unit.unwrap_or(0)),
        hazard,
    };
    serde_json::to_writer(&mut *out, &line)?;
    writeln!(out)
}

pub fn text(out: &mut impl Write, hazard: &Hazard, within: Option<&Picked>) -> io::Result<()> {
    let level = if hazard.kind.is_note() { "note" } else { "warning" };
    let colour = if hazard.kind.is_note() { AnsiColor::Cyan } else { AnsiColor::Yellow };
    let style = colour.on_default().bold();
    let bold = Style::new().bold();
    let name = hazard.kind.name();
    writeln!(out, "{style}{level}[{name}]:{style:#} {bold}{}{bold:#}", printable(&hazard.message))?;
    if let Some(picked) = within {
        let object = label(picked.object.target(), picked.unit);
        let place: Vec<String> = hazard.place.parts().chain([object]).collect();
        writeln!(out, "  --> {}", printable(&place.join(", ")))?;
    }
    writeln!(out, "  effect: {}", printable(&hazard.consequence))?;
    writeln!(out, "  fix: {}\n", printable(&hazard.fix))
}
