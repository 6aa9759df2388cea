//! `--expect`: a buffer beside its reference.

use std::path::Path;

use anyhow::Context;
use hiprun::internal::array::file::{self, Data, ReadError};
use hiprun::internal::array::{Element, Layout, Mismatch, Number, Tolerance};
use serde_json::{Map, Value, json};

use super::subject::Subject;
use crate::exit::Exit;
use crate::say;

pub struct Reference<'a> {
    path: &'a Path,
    /// Its elements with their type, or why they cannot be laid beside the buffer's.
    elements: Result<(Element, Vec<u8>), String>,
}

/// What a comparison has shown, for people and as a record.
pub struct Verdict {
    pub message: String,
    pub record: Value,
    pub exit: Exit,
}

impl Verdict {
    /// A buffer of this `layout` differs from a reference that holds `theirs`. `record` names the buffer.
    pub fn mismatch(
        mut record: Map<String, Value>,
        message: String,
        mismatch: Option<&Mismatch>,
        layout: &Layout,
        theirs: Element,
    ) -> Self {
        let first = mismatch.iter().flat_map(|mismatch| &mismatch.first).map(|difference| {
            json!({
                "index": subscripts(difference.at, layout.shape()),
                "found": number(layout.element(), difference.found),
                "expected": number(theirs, difference.expected),
            })
        });
        let largest = mismatch.map(|it| number(Element::F64, Number::Float(it.largest_error)));
        let keys = [
            ("count", json!(mismatch.map_or(layout.count(), |mismatch| mismatch.count))),
            ("largest_error", json!(largest)),
            ("first", first.collect()),
            ("message", json!(message)),
        ];
        record.extend(keys.map(|(key, value)| (key.to_owned(), value)));
        Self { message, record: record.into(), exit: Exit::Suspect }
    }

    /// Shows the message, and returns the exit code that it earns.
    pub fn say(&self) -> Exit {
        match self.exit {
            Exit::Success => say::note(&self.message),
            _ => say::error(&self.message),
        }
        self.exit
    }
}

impl<'a> Reference<'a> {
    pub fn read(path: &'a Path, layout: &Layout) -> anyhow::Result<Self> {
        let element = layout.element();
        let other_size = |size: &dyn std::fmt::Display| {
            Err(format!("{layout} is {} bytes, but the file has {size}", layout.bytes()))
        };
        let elements = match file::read(path, Some(layout.bytes())) {
            Err(ReadError::Longer { bytes: Some(bytes) }) => other_size(&bytes),
            Err(ReadError::Longer { bytes: None }) => other_size(&"more"),
            read => match read.with_context(|| format!("cannot read {}", path.display()))? {
                Data { layout: Some(theirs), .. } if !layout.is_like(&theirs) => {
                    Err(format!("the buffer is {layout}, but the file is {theirs}"))
                }
                // NumPy users keep the bits of the types that it lacks in integers.
                Data { layout: Some(theirs), bytes }
                    if element.is_exotic() && theirs.element().passes_for(element) =>
                {
                    Ok((element, bytes))
                }
                Data { layout: Some(theirs), bytes } => Ok((theirs.element(), bytes)),
                Data { bytes, .. } if bytes.len() == layout.bytes() => Ok((element, bytes)),
                Data { bytes, .. } => other_size(&bytes.len()),
            },
        };
        Ok(Self { path, elements })
    }

    /// Such a comparison would pass a kernel that does nothing.
    pub fn note_if_zeros_pass(&self, element: Element, tolerance: Tolerance) {
        if self
            .elements
            .as_ref()
            .is_ok_and(|(theirs, bytes)| tolerance.passes_zeros(element, theirs.values(bytes)))
        {
            say::note(format_args!(
                "every value of {} is so small that a buffer of zeros would pass; use --rtol, with --atol 0 if need be",
                self.path.display()
            ));
        }
    }

    pub fn compare(
        &self,
        subject: &Subject,
        layout: &Layout,
        found: &[u8],
        tolerance: Tolerance,
    ) -> Option<Verdict> {
        let element = layout.element();
        let (how, mismatch, theirs) = match &self.elements {
            Err(why) => (why.clone(), None, element),
            Ok((theirs, expected)) => {
                let mismatch = tolerance
                    .compare(element, element.values(found).zip(theirs.values(expected)))?;
                (describe(&mismatch, layout, *theirs, tolerance), Some(mismatch), *theirs)
            }
        };
        let is_text = file::has_text_name(self.path);
        let hint = if is_text {
            "\nthe file is compared as raw bytes; save numbers with numpy.save"
        } else {
            ""
        };
        let message = format!("{subject} differs from {}: {how}{hint}", self.path.display());
        Some(Verdict::mismatch(
            subject.record("mismatch"),
            message,
            mismatch.as_ref(),
            layout,
            theirs,
        ))
    }
}

pub fn describe(
    mismatch: &Mismatch,
    layout: &Layout,
    theirs: Element,
    tolerance: Tolerance,
) -> String {
    let element = layout.element();
    let mut text =
        format!("{} of {}", mismatch.count, say::count(layout.count() as u64, "element"));
    for difference in &mismatch.first {
        let place: String = subscripts(difference.at, layout.shape())
            .iter()
            .map(|index| format!("[{index}]"))
            .collect();
        text += &format!(
            "\n{place} is {}, expected {}",
            element.show(difference.found),
            theirs.show(difference.expected)
        );
    }
    text += &format!("\nthe largest error is {:.3e}", mismatch.largest_error);
    if element.is_float() && tolerance == Tolerance::EXACT {
        text += "\n--rtol, --atol or --tolerance allows for rounding";
    }
    text
}

/// A number as JSON text. JSON has no infinity or NaN, so they are spelled as in the `args` of a `print`.
pub fn json_text(element: Element, value: Number) -> impl std::fmt::Display {
    std::fmt::from_fn(move |f| match value.to_f64() {
        f64::INFINITY => f.write_str(r#""Infinity""#),
        f64::NEG_INFINITY => f.write_str(r#""-Infinity""#),
        float if float.is_nan() => f.write_str(r#""NaN""#),
        _ => write!(f, "{}", element.show(value)),
    })
}

fn number(element: Element, value: Number) -> Value {
    json_text(element, value).to_string().parse().unwrap_or_default()
}

fn subscripts(mut flat: usize, shape: &[usize]) -> Vec<usize> {
    let mut indices = vec![0; shape.len()];
    for (index, extent) in indices.iter_mut().zip(shape).rev() {
        *index = flat % extent;
        flat /= extent;
    }
    indices
}
