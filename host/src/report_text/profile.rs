//! A profile as a table of the hottest lines, and what stands out in words.

use std::fmt::Write;

use super::{short_path, source_line};
use crate::words::{count, grouped, printable};
use crate::{Counts, Profile, ProfileLine};

/// Colder lines are shown only if something stands out in them.
const HOTTEST: usize = 12;
/// The lines that are named for each thing that stands out.
const MOST_REMARKS: usize = 3;
const BAR: u64 = 10;
const SOURCE_WIDTH: usize = 72;
/// A line stands out only with at least one part in so many of the kernel's total.
const SHARE: u64 = 20;

/// Something that may stand out in a line.
struct Concern {
    /// How much of it there is, given the line's counts and the kernel's. Zero is too little to say.
    weight: fn(&Counts, &Counts) -> u64,
    words: fn(&Counts) -> String,
}

const CONCERNS: [Concern; 5] = [
    Concern {
        weight: |line, all| {
            let is_scattered = line.global_bytes_moved > 2 * line.global_bytes_least;
            if is_scattered { large(line.global_bytes_moved, all.global_bytes_moved) } else { 0 }
        },
        words: |line| {
            format!(
                "uncoalesced access: {} of cache lines are moved for {} that are used. Let neighbouring threads use neighbouring addresses",
                size(line.global_bytes_moved),
                size(line.global_bytes_used)
            )
        },
    },
    Concern {
        weight: |line, all| {
            let is_slowed = 2 * line.lds_extra_passes >= line.lds_passes;
            if is_slowed {
                large(line.lds_extra_passes, all.lds_passes + all.lds_extra_passes)
            } else {
                0
            }
        },
        words: |line| {
            format!(
                "bank conflicts: LDS takes {} passes where {} would do. Pad the array's rows, or spread the threads over its words",
                grouped(line.lds_passes + line.lds_extra_passes),
                grouped(line.lds_passes)
            )
        },
    },
    Concern {
        weight: |line, all| {
            let is_sparse = 3 * line.active_lanes < 2 * line.lanes;
            if is_sparse { large(line.lanes - line.active_lanes, all.lanes) } else { 0 }
        },
        words: |line| {
            format!(
                "divergence: only {} of the lanes are active, and the others wait",
                percent(line.active_lanes, line.lanes)
            )
        },
    },
    Concern {
        weight: |line, all| large(line.double_instructions, all.instructions),
        words: |line| {
            format!(
                "double precision: {}. If it is not meant, look for a constant such as `0.1` without its `f`",
                count(line.double_instructions, "instruction")
            )
        },
    },
    Concern {
        weight: |line, all| large(line.scratch_bytes, all.scratch_bytes),
        words: |line| {
            format!(
                "scratch memory: {} go to and from the stack, for a private array, a call or spilled registers",
                size(line.scratch_bytes)
            )
        },
    },
];

/// `part`, unless it is a small share of `whole`.
fn large(part: u64, whole: u64) -> u64 {
    if part >= whole.div_ceil(SHARE) { part } else { 0 }
}

/// The table and its remarks.
pub fn profile(profile: &Profile) -> String {
    let total = profile.total();
    let mut text = format!("profile of `{}`", printable(&hiprun_object::demangle(&profile.kernel)));
    if profile.launches > 1 {
        let _ = write!(text, ", summed over {} launches", grouped(profile.launches));
    }
    let _ =
        writeln!(text, ": {} (counts, not times)", count(total.instructions, "wave instruction"));

    let mut is_shown: Vec<bool> = (0..profile.lines.len()).map(|rank| rank < HOTTEST).collect();
    let mut remarks = String::new();
    for concern in CONCERNS {
        let weights = profile.lines.iter().map(|line| (concern.weight)(&line.counts, &total));
        let mut heavy: Vec<_> = weights.enumerate().filter(|&(_, weight)| weight > 0).collect();
        heavy.sort_by_key(|&(_, weight)| std::cmp::Reverse(weight));
        for &(rank, _) in heavy.iter().take(MOST_REMARKS) {
            is_shown[rank] = true;
            let line = &profile.lines[rank];
            let _ = write!(remarks, "\n{}: {}", name(line), (concern.words)(&line.counts));
        }
    }

    let headings =
        ["", "", "instructions", "lanes", "global used", "moved", "LDS extra", "line", ""];
    let mut rows = vec![headings.map(String::from)];
    let shown = profile.lines.iter().zip(&is_shown).filter(|(_, is_shown)| **is_shown);
    let hottest = profile.lines.first().map_or(0, |line| line.counts.instructions);
    rows.extend(shown.map(|(line, _)| {
        let length = (BAR * line.counts.instructions).div_ceil(hottest.max(1));
        row("█".repeat(length as usize), &line.counts, &total, name(line), source(line))
    }));
    let all = match is_shown.iter().filter(|is_shown| !**is_shown).count() {
        0 => "all".to_owned(),
        hidden => format!("all, with {}", count(hidden as u64, "other line")),
    };
    rows.push(row(String::new(), &total, &total, all, String::new()));
    text += &aligned(&rows);
    if profile.lines.iter().all(|line| line.location.is_none()) {
        remarks += "\ncompile with `-g` to see source lines";
    }
    text + &remarks
}

fn row(bar: String, counts: &Counts, total: &Counts, name: String, source: String) -> [String; 9] {
    let unless_zero =
        |value: u64, show: fn(u64) -> String| if value == 0 { "-".into() } else { show(value) };
    [
        bar,
        percent(counts.instructions, total.instructions),
        grouped(counts.instructions),
        percent(counts.active_lanes, counts.lanes),
        unless_zero(counts.global_bytes_used, size),
        unless_zero(counts.global_bytes_moved, size),
        unless_zero(counts.lds_extra_passes, grouped),
        name,
        source,
    ]
}

/// Numbers go to the right, and the rest to the left.
fn aligned(rows: &[[String; 9]]) -> String {
    const NUMBERS: std::ops::Range<usize> = 1..7;
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let lines = rows.iter().map(|row| {
        let cells = row.iter().enumerate().map(|(column, cell)| match width(column) {
            width if NUMBERS.contains(&column) => format!("{cell:>width$}"),
            width => format!("{cell:width$}"),
        });
        Vec::from_iter(cells).join("  ").trim_end().to_owned()
    });
    Vec::from_iter(lines).join("\n")
}

fn name(line: &ProfileLine) -> String {
    let name = match &line.location {
        Some(location) => format!("{}:{}", short_path(location), location.line),
        None => format!("no line, in {}", shortened(&line.function, SOURCE_WIDTH / 2)),
    };
    printable(&name).into_owned()
}

fn source(line: &ProfileLine) -> String {
    let text = line.location.as_ref().and_then(source_line).unwrap_or_default();
    shortened(&printable(&text.trim().replace('\t', " ")), SOURCE_WIDTH)
}

fn shortened(text: &str, width: usize) -> String {
    match text.char_indices().nth(width) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}

fn percent(part: u64, whole: u64) -> String {
    format!("{:.0}%", 100.0 * part as f64 / whole.max(1) as f64)
}

fn size(bytes: u64) -> String {
    let power = bytes.max(1).ilog(1024).min(4);
    let unit = ["B", "KiB", "MiB", "GiB", "TiB"][power as usize];
    match power {
        0 => format!("{bytes} {unit}"),
        _ => format!("{:.1} {unit}", bytes as f64 / 1024_f64.powi(power as i32)),
    }
}
