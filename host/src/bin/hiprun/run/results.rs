//! `--show`, `--save` and `--expect`: what becomes of buffers after the run.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use hiprun::internal::array::{Element, Layout, Number, npy};
use hiprun::internal::syntax::argument;

use super::arguments::Bound;
use super::data::{self, Data};
use crate::exit::{Exit, usage};
use crate::{files, say};

/// How many differing elements a failed `--expect` lists.
const DIFFERENCES_SHOWN: usize = 5;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Buffers after the run (N counts all kernel arguments, from 0)")]
pub struct Options {
    /// Print buffer argument N, one row per line
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = index)]
    show: Vec<usize>,
    /// Write buffer argument N to a .npy file, or under any other name as raw bytes
    #[arg(long, value_name = "N=FILE", value_parser = indexed_file)]
    save: Vec<(usize, PathBuf)>,
    /// Compare buffer argument N with a .npy or raw file; exit 4 if they differ
    #[arg(long, value_name = "N=FILE", value_parser = indexed_file)]
    expect: Vec<(usize, PathBuf)>,
    /// Let floats differ by this much: absolutely up to magnitude 1, relatively above it [default: 0]
    #[arg(long, requires = "expect", value_parser = tolerance)]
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
}

fn index(text: &str) -> Result<usize, String> {
    text.trim().parse().map_err(|_| "expected an argument's position, counted from 0".to_owned())
}

fn indexed_file(text: &str) -> Result<(usize, PathBuf), String> {
    let (number, path) = text.split_once('=').ok_or("expected N=FILE, such as 0=out.npy")?;
    // Kernel arguments mark a file with `@`, so people type it here too.
    let path = path.strip_prefix('@').unwrap_or(path);
    Ok((index(number)?, argument::file(path)?))
}

fn tolerance(text: &str) -> Result<f64, String> {
    let value = text.trim().parse().ok().filter(|value: &f64| value.is_finite() && *value >= 0.0);
    value.ok_or_else(|| "expected a number that is 0 or more, such as 1e-5".to_owned())
}

/// The options, checked against the arguments before the run.
pub struct Results<'a> {
    options: &'a Options,
    buffers: &'a [Option<Bound>],
    expected: Vec<Data>,
}

impl<'a> Results<'a> {
    pub fn new(options: &'a Options, buffers: &'a [Option<Bound>]) -> anyhow::Result<Self> {
        let shown = options.show.iter().map(|&index| ("--show", index));
        let saved = options.save.iter().map(|(index, _)| ("--save", *index));
        let compared = options.expect.iter().map(|(index, _)| ("--expect", *index));
        let is_buffer = |index: usize| matches!(buffers.get(index), Some(Some(_)));
        if let Some((option, index)) =
            shown.chain(saved).chain(compared).find(|&(_, index)| !is_buffer(index))
        {
            let all: Vec<String> =
                (0..buffers.len()).filter(|&at| is_buffer(at)).map(|at| at.to_string()).collect();
            let all = if all.is_empty() { "none".to_owned() } else { all.join(", ") };
            return Err(usage(format!(
                "{option} {index}: that argument is not a buffer; buffers, counted from 0: {all}"
            )));
        }
        for (index, path) in &options.save {
            let holds_numbers =
                buffers[*index].as_ref().is_some_and(|bound| bound.layout.element().size() > 1);
            if holds_numbers && data::has_text_name(path) {
                say::warning(format_args!(
                    "{} will hold raw bytes, not text; `--show {index}` prints the numbers",
                    path.display()
                ));
            }
        }
        let expected =
            options.expect.iter().map(|(_, path)| data::read(path)).collect::<Result<_, _>>()?;
        Ok(Self { options, buffers, expected })
    }

    pub fn is_empty(&self) -> bool {
        self.options.show.is_empty()
            && self.options.save.is_empty()
            && self.options.expect.is_empty()
    }

    fn fetch(&self, index: usize) -> hiprun::Result<(&Bound, Vec<u8>)> {
        let bound = self.buffers[index].as_ref().expect("checked in `new`");
        Ok((bound, bound.buffer.to_vec()?))
    }

    /// Writes each file in turn.
    pub fn save(&self) -> impl Iterator<Item = anyhow::Result<()>> {
        self.options.save.iter().map(|(index, path)| {
            let (bound, bytes) = self.fetch(*index)?;
            let is_npy = data::has_npy_name(path);
            files::write(path, |out| {
                if is_npy { npy::write(out, &bound.layout, &bytes) } else { out.write_all(&bytes) }
            })
        })
    }

    pub fn show(&self, json: bool) -> anyhow::Result<()> {
        let mut out = BufWriter::new(io::stdout().lock());
        for &index in &self.options.show {
            let (bound, bytes) = self.fetch(index)?;
            if json {
                write_json(&mut out, index, &bound.layout, &bytes)?;
            } else if bound.is_text {
                out.write_all(bytes.split(|&byte| byte == 0).next().unwrap_or_default())?;
                writeln!(out)?;
            } else {
                write_rows(&mut out, &bound.layout, &bytes)?;
            }
        }
        Ok(out.flush()?)
    }

    pub fn compare(&self) -> anyhow::Result<Exit> {
        let mut exit = Exit::Success;
        for ((index, path), expected) in self.options.expect.iter().zip(&self.expected) {
            let (bound, bytes) = self.fetch(*index)?;
            let Err(how) =
                compare(&bound.layout, &bytes, expected, self.options.tolerance.unwrap_or(0.0))
            else {
                continue;
            };
            let is_text = expected.layout.is_none() && data::has_text_name(path);
            let hint = if is_text {
                "\nthe file is compared as raw bytes; save numbers with numpy.save"
            } else {
                ""
            };
            say::error(format_args!(
                "argument {index} differs from {}: {how}{hint}",
                path.display()
            ));
            exit = Exit::Suspect;
        }
        Ok(exit)
    }
}

fn write_rows(out: &mut impl Write, layout: &Layout, bytes: &[u8]) -> io::Result<()> {
    let element = layout.element();
    let row = layout.shape().last().copied().unwrap_or(1);
    for (at, value) in element.values(bytes).enumerate() {
        write!(out, "{}{}", element.show(value), if (at + 1) % row == 0 { '\n' } else { ' ' })?;
    }
    Ok(())
}

fn write_json(out: &mut impl Write, index: usize, layout: &Layout, bytes: &[u8]) -> io::Result<()> {
    let element = layout.element();
    let shape = serde_json::json!(layout.shape());
    write!(
        out,
        r#"{{"type":"buffer","argument":{index},"element":"{element}","shape":{shape},"values":["#
    )?;
    for (at, value) in element.values(bytes).enumerate() {
        let comma = if at == 0 { "" } else { "," };
        // JSON has no such numbers, so they are spelled as in the `args` of a `print`.
        match value.to_f64() {
            f64::INFINITY => write!(out, r#"{comma}"Infinity""#),
            f64::NEG_INFINITY => write!(out, r#"{comma}"-Infinity""#),
            float if float.is_nan() => write!(out, r#"{comma}"NaN""#),
            _ => write!(out, "{comma}{}", element.show(value)),
        }?;
    }
    writeln!(out, "]}}")
}

/// Compares values, not bits: an f64 reference is first rounded to the buffer's type.
fn compare(layout: &Layout, bytes: &[u8], expected: &Data, tolerance: f64) -> Result<(), String> {
    let element = layout.element();
    let theirs = match &expected.layout {
        Some(theirs) if layout.is_like(theirs) => theirs.element(),
        Some(theirs) => return Err(format!("the buffer is {layout}, but the file is {theirs}")),
        None if bytes.len() == expected.bytes.len() => element,
        None => {
            return Err(format!(
                "{layout} is {} bytes, but the file has {}",
                bytes.len(),
                expected.bytes.len()
            ));
        }
    };
    let pairs = element.values(bytes).zip(theirs.values(&expected.bytes)).enumerate();
    let mut differences =
        pairs.filter(|&(_, (found, wanted))| !agree(element, found, wanted, tolerance));
    let describe = |(at, (found, wanted))| {
        format!(
            "\n{} is {}, expected {}",
            subscripts(at, layout.shape()),
            element.show(found),
            theirs.show(wanted)
        )
    };
    let first: Vec<String> = differences.by_ref().take(DIFFERENCES_SHOWN).map(describe).collect();
    if first.is_empty() {
        return Ok(());
    }
    let hint = if element.is_float() && tolerance == 0.0 {
        "\n--tolerance allows for rounding"
    } else {
        ""
    };
    let all = say::count(layout.count() as u64, "element");
    Err(format!("{} of {all}{}{hint}", first.len() + differences.count(), first.concat()))
}

fn agree(element: Element, found: Number, wanted: Number, tolerance: f64) -> bool {
    match (found, wanted) {
        (Number::Int(found), Number::Int(wanted)) => found == wanted,
        (Number::Int(found), Number::Float(wanted)) => {
            wanted.fract() == 0.0 && found == wanted as i128
        }
        (Number::Float(found), wanted) => {
            let wanted = element.round(wanted).to_f64();
            let is_near =
                wanted.is_finite() && (found - wanted).abs() <= tolerance * wanted.abs().max(1.0);
            found == wanted || is_near || (found.is_nan() && wanted.is_nan())
        }
    }
}

/// `[2][5]`.
fn subscripts(mut flat: usize, shape: &[usize]) -> String {
    let mut text = String::new();
    for extent in shape.iter().rev() {
        text.insert_str(0, &format!("[{}]", flat % extent));
        flat /= extent;
    }
    text
}
