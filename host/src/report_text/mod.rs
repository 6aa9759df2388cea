//! Reports on a kernel that faulted, was stopped or was checked, in the style of rustc's. The text has ANSI styles.

mod findings;
mod json;
mod profile;

use std::fmt::Write;
use std::path::Path;

use crate::{Dim3, Fault, Frame, Location, WavePosition};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet, Title};

pub use self::findings::{MAY_HAVE_MISSED_RACES, allowance, finding, findings};
pub use self::json::{finding_json, profile_json};
pub use self::profile::profile;
use crate::words::count;

/// Source files over this size get no excerpt.
const MAX_SOURCE_BYTES: u64 = 64 << 20;
/// A longer backtrace keeps its two ends.
const MAX_FRAMES: usize = 24;
/// How many of the places where waves were stopped are shown.
const MAX_POSITIONS: usize = 4;

/// What a report needs to know of the launch.
#[derive(Clone, Copy)]
pub struct Setting {
    pub grid: Dim3,
    pub block: Dim3,
    pub has_line_tables: bool,
}

impl Setting {
    fn name(self, block: u64, thread: u32) -> String {
        format!("block {}, thread {}", index(block, self.grid), index(thread.into(), self.block))
    }
}

/// `5`, or in more than one dimension `5 (x=1, y=2)`.
fn index(flat: u64, extent: Dim3) -> String {
    let width = u64::from(extent.x).max(1);
    let height = u64::from(extent.y).max(1);
    let x = flat % width;
    let y = flat / width % height;
    let z = flat / width / height;
    match extent {
        Dim3 { y: 1, z: 1, .. } => flat.to_string(),
        Dim3 { z: 1, .. } => format!("{flat} (x={x}, y={y})"),
        _ => format!("{flat} (x={x}, y={y}, z={z})"),
    }
}

/// `help` is advice that names the caller's own options.
pub fn fault(fault: &Fault, setting: Setting, help: Option<&str>) -> String {
    let title = Level::ERROR.primary_title(fault.message.as_str()).id(fault.kind.name());
    let who = fault.block.zip(fault.thread).map(|(block, thread)| setting.name(block, thread));
    let mut group = place(title, fault.location(), &fault.backtrace, who.unwrap_or_default());
    group = group.elements(
        fault.help.as_deref().into_iter().chain(help).map(|help| Level::HELP.message(help)),
    );
    if fault.backtrace.is_empty() && fault.help.is_none() {
        group = group.element(
            Level::HELP.message("run with `--device emu` to see the thread and the source line"),
        );
    }
    let mut groups = vec![with_line_table_advice(group, &fault.backtrace, setting)];
    // One wave that waits is the one that was just shown.
    if fault.waiting.iter().map(|position| position.waves).sum::<usize>() > 1 {
        groups.extend(places(&fault.waiting, ["waits", "wait"], setting));
    }
    render(&groups)
}

/// Why the kernel was stopped, and where its waves were.
pub fn stopped(reason: &str, positions: &[WavePosition], setting: Setting) -> String {
    let mut groups = vec![Group::with_title(Level::ERROR.primary_title(reason))];
    groups.extend(places(positions, ["was", "were"], setting));
    let shown = positions.len().min(MAX_POSITIONS);
    if let Some(last) = positions[..shown].last() {
        groups[shown] = with_line_table_advice(groups[shown].clone(), &last.backtrace, setting);
    }
    render(&groups)
}

/// A note for each of the first positions, and one for the rest. The verbs are for one wave and for more.
fn places<'a>(positions: &[WavePosition], verbs: [&str; 2], setting: Setting) -> Vec<Group<'a>> {
    let waves = |waves: usize| {
        format!("{} {}", count(waves as u64, "wave"), verbs[usize::from(waves != 1)])
    };
    let (shown, others) = positions.split_at(positions.len().min(MAX_POSITIONS));
    let mut groups = Vec::new();
    for position in shown {
        let title = Level::NOTE.primary_title(format!("{} here", waves(position.waves)));
        let who = setting.name(position.block, position.thread);
        let who = if position.waves == 1 { who } else { format!("the first is {who}") };
        groups.push(place(title, position.location(), &position.backtrace, who));
    }
    if !others.is_empty() {
        let all = waves(others.iter().map(|position| position.waves).sum());
        let title = format!("{all} in {}", count(others.len() as u64, "other place"));
        groups.push(Group::with_title(Level::NOTE.primary_title(title)));
    }
    groups
}

fn render(groups: &[Group<'_>]) -> String {
    let reports: Vec<_> = groups.chunks(1).map(|group| Renderer::styled().render(group)).collect();
    reports.join("\n")
}

fn with_line_table_advice<'a>(group: Group<'a>, frames: &[Frame], setting: Setting) -> Group<'a> {
    let is_needed = frames.first().is_some_and(|frame| frame.location.is_none());
    group.elements(is_needed.then(|| {
        Level::HELP.message(if setting.has_line_tables {
            "the innermost instruction has no line: the compiler may have merged several, which `-O0` prevents"
        } else {
            "compile with `-g` to see the source line"
        })
    }))
}

/// The source line if it can be had, who was there, and how they got there.
fn place<'a>(
    title: Title<'a>,
    location: Option<&Location>,
    frames: &[Frame],
    who: String,
) -> Group<'a> {
    let mut group = Group::with_title(title);
    if let Some((location, line)) =
        location.and_then(|location| Some((location, source_line(location)?)))
    {
        let span = AnnotationKind::Primary.span(token_at(&line, location.column)).label(who);
        let snippet =
            Snippet::source(line).path(short_path(location)).line_start(location.line as usize);
        group = group.element(snippet.annotation(span));
    } else {
        group = group.elements(
            location
                .map(|location| Origin::path(short_path(location)).line(location.line as usize)),
        );
        group = group.elements((!who.is_empty()).then(|| Level::NOTE.message(who)));
    }
    group.elements((!frames.is_empty()).then(|| Level::NOTE.message(backtrace(frames))))
}

fn backtrace(frames: &[Frame]) -> String {
    let mut lines: Vec<String> = frames.iter().map(frame).collect();
    if lines.len() > MAX_FRAMES + 1 {
        let middle = MAX_FRAMES / 2..lines.len() - MAX_FRAMES / 2;
        let gap = format!("... {} more ...", middle.len());
        lines.splice(middle, [gap]);
    }
    format!("in {}", lines.join("\ncalled from "))
}

fn frame(frame: &Frame) -> String {
    let mut text = match &frame.location {
        Some(location) => {
            format!("{} at {}:{}", frame.function, short_path(location), location.line)
        }
        None => frame.to_string(),
    };
    if frame.count > 1 {
        let _ = write!(text, " ({})", count(frame.count as u64, "time"));
    }
    text
}

/// The file's name, from the current folder if it lies below that.
pub fn short_path(location: &Location) -> String {
    let path = Path::new(&location.file);
    let here = std::env::current_dir().unwrap_or_default();
    let relative = path.strip_prefix(here).unwrap_or(path);
    relative.strip_prefix(".").unwrap_or(relative).display().to_string()
}

fn source_line(location: &Location) -> Option<String> {
    // The path comes from the code object, so it could name a pipe or a device.
    std::fs::metadata(&location.file)
        .ok()
        .filter(|file| file.is_file() && file.len() <= MAX_SOURCE_BYTES)?;
    let source = std::fs::read(&location.file).ok()?;
    // As in clang, a lone CR ends a line too.
    let line = source
        .split(|&byte| byte == b'\n')
        .flat_map(|line| line.strip_suffix(b"\r").unwrap_or(line).split(|&byte| byte == b'\r'))
        .nth((location.line as usize).checked_sub(1)?)?;
    // One `?` for each byte that is not UTF-8 keeps the columns right.
    let line: String = line
        .utf8_chunks()
        .map(|chunk| chunk.valid().to_owned() + &"?".repeat(chunk.invalid().len()))
        .collect();
    Some(line.trim_end().to_owned()).filter(|line| !line.is_empty())
}

/// The word or sign at a column, which counts bytes from 1; with no column, the whole line.
fn token_at(line: &str, column: Option<u32>) -> std::ops::Range<usize> {
    let start = column.and_then(|column| (column as usize).checked_sub(1));
    let Some((start, rest)) =
        start.and_then(|start| Some((start, line.get(start..).filter(|rest| !rest.is_empty())?)))
    else {
        return line.len() - line.trim_start().len()..line.len();
    };
    let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
    start..start + word.max(rest.ceil_char_boundary(1))
}
