//! `--expect`: a buffer beside its reference.

use std::path::Path;

use anyhow::Context;
use hiprun::internal::array::file::{self, Data, ReadError};
use hiprun::internal::array::{Element, Layout, Mismatch, Number, Tolerance};
use serde_json::{Value, json};

use super::subject::Subject;
use crate::say;

pub struct Reference<'a> {
    path: &'a Path,
    /// Its elements with their type, or why they cannot be laid beside the buffer's.
    elements: Result<(Element, Vec<u8>), String>,
}

/// How a buffer differs, for people and as a record.
pub struct Verdict {
    pub message: String,
    pub record: Value,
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
        let mut record = subject.record("mismatch");
        let (how, count, largest_error, first) = match &self.elements {
            Err(why) => (why.clone(), layout.count(), Value::Null, Vec::new()),
            Ok((theirs, expected)) => {
                let mismatch = tolerance
                    .compare(element, element.values(found).zip(theirs.values(expected)))?;
                let first = mismatch.first.iter().map(|difference| {
                    json!({
                        "index": subscripts(difference.at, layout.shape()),
                        "found": number(element, difference.found),
                        "expected": number(*theirs, difference.expected),
                    })
                });
                let largest = number(Element::F64, Number::Float(mismatch.largest_error));
                (
                    describe(&mismatch, layout, *theirs, tolerance),
                    mismatch.count,
                    largest,
                    first.collect(),
                )
            }
        };
        let is_text = file::has_text_name(self.path);
        let hint = if is_text {
            "\nthe file is compared as raw bytes; save numbers with numpy.save"
        } else {
            ""
        };
        let message = format!("{subject} differs from {}: {how}{hint}", self.path.display());
        let keys = [
            ("count", json!(count)),
            ("largest_error", largest_error),
            ("first", json!(first)),
            ("message", json!(message)),
        ];
        record.extend(keys.map(|(key, value)| (key.to_owned(), value)));
        Some(Verdict { message, record: record.into() })
    }
}

fn describe(mismatch: &Mismatch, layout: &Layout, theirs: Element, tolerance: Tolerance) -> String {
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
