//! Findings and profiles as JSON objects, one for each line of output.

use serde_json::{Value, json};

use crate::{Finding, Frame, Location, Profile};

fn file_and_line(location: Option<&Location>) -> (Option<&str>, Option<u32>) {
    location.map(|location| (location.file.as_str(), location.line)).unzip()
}

/// An object of type `finding`.
pub fn finding_json(finding: &Finding) -> Value {
    let frame = |frame: &Frame| {
        let (file, line) = file_and_line(frame.location.as_ref());
        json!({ "function": frame.function, "file": file, "line": line })
    };
    let places = finding.places.iter().map(|place| {
        let (file, line) = file_and_line(place.location());
        json!({
            "role": place.role,
            "file": file,
            "line": line,
            "block": place.block,
            "thread": place.thread,
            "backtrace": Vec::from_iter(place.backtrace.iter().map(frame)),
        })
    });
    json!({
        "type": "finding",
        "kind": finding.kind.name(),
        "message": finding.message,
        "count": finding.count,
        "kernel": finding.kernel,
        "places": Vec::from_iter(places),
        "help": finding.help,
    })
}

/// An object of type `profile` for each line.
pub fn profile_json(profile: &Profile) -> impl Iterator<Item = Value> {
    profile.lines.iter().map(|row| {
        let (file, line) = file_and_line(row.location.as_ref());
        json!({
            "type": "profile",
            "kernel": profile.kernel,
            "file": file,
            "line": line,
            "function": row.function,
            "instructions": row.counts.instructions,
            "active_lanes": row.counts.active_lanes,
            "global_bytes_used": row.counts.global_bytes_used,
            "global_bytes_moved": row.counts.global_bytes_moved,
            "lds_extra_passes": row.counts.lds_extra_passes,
            "double_instructions": row.counts.double_instructions,
            "scratch_bytes": row.counts.scratch_bytes,
        })
    })
}
