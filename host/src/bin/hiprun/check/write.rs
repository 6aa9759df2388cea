//! Hazards as text or as JSON.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use hiprun::internal::analysis::{Found, Hazard, label};
use hiprun::internal::words::printable;
use serde::Serialize;

/// How many further findings of a kind get a line.
const LISTED: usize = 4;

#[derive(Serialize)]
struct Line<'a> {
    r#type: &'a str,
    target: Option<&'a str>,
    unit: Option<usize>,
    #[serde(flatten)]
    hazard: &'a Hazard,
}

pub fn json(out: &mut impl Write, found: &Found) -> io::Result<()> {
    let line = Line {
        r#type: if found.hazard.kind.is_note() { "note" } else { "finding" },
        target: found.within.as_ref().map(|within| &*within.target),
        unit: found.within.as_ref().map(|within| within.unit.unwrap_or(0)),
        hazard: &found.hazard,
    };
    serde_json::to_writer(&mut *out, &line)?;
    writeln!(out)
}

/// One entry for each kind, in the order in which the kinds first appear.
pub fn folded(out: &mut impl Write, all: &[Found]) -> io::Result<()> {
    let mut kinds: Vec<Vec<&Found>> = Vec::new();
    for found in all {
        match kinds.iter_mut().find(|kind| kind[0].hazard.kind == found.hazard.kind) {
            Some(kind) => kind.push(found),
            None => kinds.push(vec![found]),
        }
    }
    kinds.iter().try_for_each(|kind| text(out, kind))
}

/// Hazards of one kind: the first in full, a line for each of the next few, and their number.
pub fn text(out: &mut impl Write, kind: &[&Found]) -> io::Result<()> {
    let hazard = &kind[0].hazard;
    let level = if hazard.kind.is_note() { "note" } else { "warning" };
    let colour = if hazard.kind.is_note() { AnsiColor::Cyan } else { AnsiColor::Yellow };
    let style = colour.on_default().bold();
    let bold = Style::new().bold();
    let name = hazard.kind.name();
    writeln!(out, "{style}{level}[{name}]:{style:#} {bold}{}{bold:#}", printable(&hazard.message))?;
    if let Some(place) = place(kind[0]) {
        writeln!(out, "  --> {place}")?;
    }
    writeln!(out, "  effect: {}", printable(&hazard.consequence))?;
    writeln!(out, "  fix: {}", printable(&hazard.fix))?;
    let listed = if hazard.kind.is_note() { 0 } else { LISTED };
    for other in kind[1..].iter().take(listed) {
        writeln!(
            out,
            "  also: {}: {}",
            place(other).unwrap_or_default(),
            printable(&other.hazard.message)
        )?;
    }
    if kind.len() > 1 {
        writeln!(out, "  {} of this kind in all; --all shows each in full", kind.len())?;
    }
    writeln!(out)
}

fn place(found: &Found) -> Option<String> {
    let within = found.within.as_ref()?;
    let parts: Vec<String> =
        found.hazard.place.parts().chain([label(&within.target, within.unit)]).collect();
    Some(printable(&parts.join(", ")).into_owned())
}
