//! `--show`, `--save` and `--expect`: what becomes of buffers and global variables after the run.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hiprun::internal::array::{Layout, Tolerance, file, npy};
use hiprun::internal::syntax::argument;
use hiprun::{Report, StackUse};
use serde_json::json;

use super::buffers::{Bound, Made, dotted};
use super::expect::{Reference, Verdict, json_text};
use super::globals::Globals;
use super::subject::Subject;
use crate::exit::usage;
use crate::{files, say};

#[derive(clap::Args)]
#[group(skip)]
#[command(
    next_help_heading = "After the run (N is an argument's number from 0, N.M an item inside it, or a global's NAME[:TYPE])"
)]
pub struct Options {
    /// Print buffer N, one row per line
    #[arg(long, value_name = "N", value_delimiter = ',')]
    show: Vec<Subject>,
    /// Write buffer N to a .npy file, or under any other name as raw bytes
    #[arg(long, value_name = "N=FILE", value_parser = subject_and_file)]
    save: Vec<(Subject, PathBuf)>,
    /// Compare buffer N with a .npy or raw file; exit 4 if they differ
    #[arg(long, value_name = "N=FILE", value_parser = subject_and_file)]
    expect: Vec<(Subject, PathBuf)>,
    /// Let values differ by this share of the expected one, as in NumPy's isclose [default with --atol: 1e-5]
    #[arg(long, value_name = "R", requires = "expect", value_parser = tolerance)]
    rtol: Option<f64>,
    /// And by this much more [default with --rtol: 1e-8]
    #[arg(long, value_name = "A", requires = "expect", value_parser = tolerance)]
    atol: Option<f64>,
    /// Or let floats differ by this much: absolutely up to magnitude 1, relatively above it [default: 0]
    #[arg(long, value_name = "T", requires = "expect", value_parser = tolerance)]
    #[arg(conflicts_with_all = ["rtol", "atol"])]
    tolerance: Option<f64>,
}

impl Options {
    pub fn saved_files(&self) -> impl Iterator<Item = &Path> {
        self.save.iter().map(|(_, path)| path.as_path())
    }

    pub fn expected_files(&self) -> impl Iterator<Item = &Path> {
        self.expect.iter().map(|(_, path)| path.as_path())
    }

    /// Whether the kernel's end is of use even if nobody reads stdout.
    pub fn needs_the_end(&self) -> bool {
        !self.save.is_empty() || !self.expect.is_empty()
    }

    pub fn uses_stdout(&self) -> bool {
        !self.show.is_empty() || self.saved_files().any(files::is_stdout)
    }

    pub fn names_globals(&self) -> bool {
        let with_files = self.save.iter().chain(&self.expect).map(|(subject, _)| subject);
        self.show.iter().chain(with_files).any(|subject| matches!(subject, Subject::Global { .. }))
    }

    pub fn tolerance(&self) -> Tolerance {
        match (self.rtol, self.atol) {
            (None, None) => Tolerance::Mixed(self.tolerance.unwrap_or(0.0)),
            (relative, absolute) => Tolerance::close(relative, absolute),
        }
    }
}

fn subject_and_file(text: &str) -> Result<(Subject, PathBuf), String> {
    let (subject, path) = text.split_once('=').ok_or("expected N=FILE, such as 0=out.npy")?;
    // Kernel arguments mark a file with `@`, so people type it here too.
    let path = path.strip_prefix('@').unwrap_or(path);
    Ok((subject.parse()?, argument::file(path)?))
}

fn tolerance(text: &str) -> Result<f64, String> {
    let value = text.trim().parse().ok().filter(|value: &f64| value.is_finite() && *value >= 0.0);
    value.ok_or_else(|| "expected a number that is 0 or more, such as 1e-5".to_owned())
}

/// A subject, with its memory.
type Found = Rc<(Subject, Bound)>;

/// What a command other than `run` has to say of a launch that finished.
pub trait Sequel {
    fn judge(&self, report: &Report) -> anyhow::Result<Vec<Verdict>>;

    /// The stack up to which no advice on `hipDeviceSetLimit` is due.
    fn stack_limit(&self) -> u32;
}

/// The options, checked against the arguments before the run.
pub struct Results<'a> {
    shown: Vec<Found>,
    saved: Vec<(Found, &'a Path)>,
    expected: Vec<(Found, Reference<'a>)>,
    tolerance: Tolerance,
    pub sequel: Option<&'a dyn Sequel>,
    /// Every buffer lives until the results are taken, also one that only a global points to.
    _buffers: Vec<Found>,
}

impl<'a> Results<'a> {
    pub fn new(
        options: &'a Options,
        made: Vec<Made>,
        globals: &Globals<'_>,
    ) -> anyhow::Result<Self> {
        // A struct or a table in memory stands for the buffers inside it, if it has any.
        let is_holder = |outer: &Made| {
            let holds = |inner: &Made| {
                inner.place.len() > outer.place.len() && inner.place.starts_with(&outer.place)
            };
            outer.place.is_empty() || made.iter().any(holds)
        };
        let are_holders: Vec<bool> = made.iter().map(is_holder).collect();
        let buffers: Vec<Found> = made
            .into_iter()
            .map(|made| Rc::new((Subject::Argument(made.place), made.bound)))
            .collect();
        let named: Vec<&Found> = buffers
            .iter()
            .zip(are_holders)
            .filter(|(_, is_holder)| !is_holder)
            .map(|(found, _)| found)
            .collect();

        let find = |option: &str, subject: &Subject| match subject {
            Subject::Global { name, element } => {
                Ok(vec![Rc::new((subject.clone(), globals.bind(name, *element)?))])
            }
            Subject::Argument(place) => within(option, place, &named),
        };
        let find_one = |option: &str, subject: &Subject| match &find(option, subject)?[..] {
            [one] => Ok(one.clone()),
            several => Err(usage(format!(
                "{option}: {subject} holds several buffers; name one of {}",
                list(several.iter())
            ))),
        };

        let mut results = Self {
            shown: Vec::new(),
            saved: Vec::new(),
            expected: Vec::new(),
            tolerance: options.tolerance(),
            sequel: None,
            _buffers: buffers.clone(),
        };
        for subject in &options.show {
            results.shown.extend(find("--show", subject)?);
        }
        for (subject, path) in &options.save {
            let found = find_one("--save", subject)?;
            if found.1.layout.element().size() > 1 && file::has_text_name(path) {
                say::warning(format_args!(
                    "{} will hold raw bytes, not text; `--show` prints the numbers",
                    path.display()
                ));
            }
            results.saved.push((found, path));
        }
        for (subject, path) in &options.expect {
            let found = find_one("--expect", subject)?;
            let reference = Reference::read(path, &found.1.layout)?;
            reference.note_if_zeros_pass(found.1.layout.element(), results.tolerance);
            results.expected.push((found, reference));
        }
        Ok(results)
    }

    pub fn is_empty(&self) -> bool {
        self.shown.is_empty() && self.saved.is_empty() && self.expected.is_empty()
    }

    /// Writes each file in turn.
    pub fn save(&self) -> impl Iterator<Item = anyhow::Result<()>> {
        self.saved.iter().map(|(found, path)| {
            let (_, bound) = &**found;
            let bytes = bound.buffer.to_vec()?;
            let is_npy = file::has_npy_name(path);
            files::write(path, |out| {
                if is_npy { npy::write(out, &bound.layout, &bytes) } else { out.write_all(&bytes) }
            })
        })
    }

    /// Prints the buffers, and as JSON the `verdicts` too.
    pub fn show(&self, json: bool, verdicts: &[Verdict]) -> anyhow::Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        for (subject, bound) in self.shown.iter().map(Rc::as_ref) {
            let bytes = bound.buffer.to_vec()?;
            if json {
                write_json(&mut out, subject, &bound.layout, &bytes)?;
            } else if bound.is_text {
                out.write_all(bytes.split(|&byte| byte == 0).next().unwrap_or_default())?;
                writeln!(out)?;
            } else {
                write_rows(&mut out, &bound.layout, &bytes)?;
            }
        }
        for verdict in verdicts.iter().filter(|_| json) {
            writeln!(out, "{}", verdict.record)?;
        }
        Ok(out.flush()?)
    }

    pub fn stack_limit(&self) -> u32 {
        self.sequel.map_or(StackUse::HIP_DEFAULT, Sequel::stack_limit)
    }

    /// The sequel's verdicts, and one for each buffer that differs from its reference.
    pub fn compare(&self, report: &Report) -> anyhow::Result<Vec<Verdict>> {
        let mut verdicts = self.sequel.map_or(Ok(Vec::new()), |sequel| sequel.judge(report))?;
        for (found, reference) in &self.expected {
            let (subject, bound) = &**found;
            verdicts.extend(reference.compare(
                subject,
                &bound.layout,
                &bound.buffer.to_vec()?,
                self.tolerance,
            ));
        }
        Ok(verdicts)
    }
}

fn place_of(found: &Found) -> &[usize] {
    match &found.0 {
        Subject::Argument(place) => place,
        Subject::Global { .. } => &[],
    }
}

fn list<'a>(buffers: impl Iterator<Item = &'a Found>) -> String {
    let places: Vec<String> = buffers.map(|found| dotted(place_of(found))).collect();
    if places.is_empty() { "none".to_owned() } else { places.join(", ") }
}

/// The buffers at `place` or inside it: at least one.
fn within(option: &str, place: &[usize], buffers: &[&Found]) -> anyhow::Result<Vec<Found>> {
    let inside = buffers.iter().copied().filter(|found| place_of(found).starts_with(place));
    Some(inside.cloned().collect::<Vec<_>>()).filter(|inside| !inside.is_empty()).ok_or_else(|| {
        let all = list(buffers.iter().copied());
        usage(format!(
            "{option} {}: that argument is not a buffer; buffers, counted from 0: {all}",
            dotted(place)
        ))
    })
}

fn write_rows(out: &mut impl Write, layout: &Layout, bytes: &[u8]) -> io::Result<()> {
    let element = layout.element();
    let row = layout.shape().last().copied().unwrap_or(1);
    for (at, value) in element.values(bytes).enumerate() {
        write!(out, "{}{}", element.show(value), if (at + 1) % row == 0 { '\n' } else { ' ' })?;
    }
    Ok(())
}

/// The values are written as they come, behind the record's other keys.
fn write_json(
    out: &mut impl Write,
    subject: &Subject,
    layout: &Layout,
    bytes: &[u8],
) -> io::Result<()> {
    let element = layout.element();
    let record = json!(subject.record("buffer")).to_string();
    let keys = record.strip_suffix('}').unwrap_or(&record);
    write!(out, r#"{keys},"element":"{element}","shape":{},"values":["#, json!(layout.shape()))?;
    for (at, value) in element.values(bytes).enumerate() {
        write!(out, "{}{}", if at == 0 { "" } else { "," }, json_text(element, value))?;
    }
    writeln!(out, "]}}")
}
