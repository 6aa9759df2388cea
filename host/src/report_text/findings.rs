//! Reports on what the checkers have found.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Snippet};

use super::{
    Setting, backtrace, render, short_path, source_line, token_at, with_line_table_advice,
};
use crate::words::count;
use crate::{Finding, Place};

/// Those after so many are only counted.
const MAX_FINDINGS: usize = 20;

/// Is said of a report that [`Report::may_have_missed_races`](crate::Report::may_have_missed_races).
pub const MAY_HAVE_MISSED_RACES: &str = "the kernel synchronises through more atomics than the checker can follow, so races may have been missed";

/// The first reports, and a line that counts them all. Empty if there is none.
pub fn findings(all: &[Finding], setting: Setting) -> String {
    if all.is_empty() {
        return String::new();
    }
    let mut reports: Vec<_> =
        all.iter().take(MAX_FINDINGS).map(|one| finding(one, setting)).collect();
    let mut total = count(all.len() as u64, "finding");
    if all.len() > MAX_FINDINGS {
        total += &format!(", of which the first {MAX_FINDINGS} are shown");
    }
    if all.len() > 1 {
        total += "; mend the first, since it may cause the others";
    }
    reports.push(render(&[Group::with_title(Level::NOTE.primary_title(total))]));
    reports.join("\n\n")
}

/// Both places with their source, the count, and what to do.
pub fn finding(finding: &Finding, setting: Setting) -> String {
    let title = Level::ERROR.primary_title(finding.message.as_str()).id(finding.kind.name());
    let mut group = Group::with_title(title);
    for (number, place) in finding.places.iter().enumerate() {
        let kind = if number == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
        group = excerpt(group, place, kind, label(place, setting));
    }
    // One frame with a line says no more than the excerpt.
    for place in finding
        .places
        .iter()
        .filter(|place| place.backtrace.len() > 1 || place.location().is_none())
    {
        let note = format!("{}: {}", place.role, backtrace(&place.backtrace));
        group = group.element(Level::NOTE.message(note));
    }
    let kernel = hiprun_object::demangle(&finding.kernel);
    let mut note = format!("this happened {} in kernel `{kernel}`", count(finding.count, "time"));
    if finding.count > 1 {
        note += "; the first is shown";
    }
    group = group.element(Level::NOTE.message(note));
    group = group.element(Level::HELP.message(finding.help.as_str()));
    let frames = finding.places.first().map_or(&[][..], |place| &place.backtrace);
    render(&[with_line_table_advice(group, frames, setting)])
}

/// The value of `--allow` that hides just this one.
pub fn allowance(finding: &Finding) -> String {
    match finding.places.iter().find_map(Place::location) {
        Some(location) => format!("{}:{}:{}", finding.kind, short_path(location), location.line),
        None => finding.kind.to_string(),
    }
}

fn label(place: &Place, setting: Setting) -> String {
    format!("{}: {}", place.role, setting.name(place.block, place.thread))
}

fn excerpt<'a>(group: Group<'a>, place: &Place, kind: AnnotationKind, label: String) -> Group<'a> {
    let Some(location) = place.location() else {
        return group.element(Level::NOTE.message(label));
    };
    let path = short_path(location);
    let Some(line) = source_line(location) else {
        let origin = Origin::path(path).line(location.line as usize);
        return group.element(origin).element(Level::NOTE.message(label));
    };
    let span = kind.span(token_at(&line, location.column)).label(label);
    group.element(
        Snippet::source(line).path(path).line_start(location.line as usize).annotation(span),
    )
}
