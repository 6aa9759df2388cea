//! Records as tuples, from a launch or from a dump.

use std::fs::File;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use hiprun::Record;
use hiprun::decoder::{self, Input, Reader, Run, Stream, Value};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::errors::Error;

/// Those of `hiprun.Record`, in its order.
pub type Fields<'py> = Bound<'py, PyTuple>;

pub fn fields<'py>(py: Python<'py>, record: &Record<'_>) -> PyResult<Fields<'py>> {
    let origin = record.origin();
    let source = origin.and_then(|origin| origin.source);
    let fields = (
        String::from_utf8_lossy(record.format().text()),
        values(py, record.args())?,
        record.text(),
        origin.map(|origin| origin.block),
        origin.map(|origin| origin.thread),
        source.map(|(file, _)| file),
        source.map(|(_, line)| line),
        if record.stream() == Stream::Stdout { "stdout" } else { "stderr" },
    );
    fields.into_pyobject(py)
}

fn values<'py, 'a>(
    py: Python<'py>,
    values: impl IntoIterator<Item = Value<'a>>,
) -> PyResult<Bound<'py, PyTuple>> {
    let convert = |value| match value {
        Value::Signed(number) => number.into_bound_py_any(py),
        Value::Unsigned(number) => number.into_bound_py_any(py),
        Value::Float(number) => number.into_bound_py_any(py),
        Value::Bool(truth) => truth.into_bound_py_any(py),
        Value::Char(letter) => letter.into_bound_py_any(py),
        Value::Str(text) => String::from_utf8_lossy(&text).into_bound_py_any(py),
        Value::Pointer(address) => address.into_bound_py_any(py),
        Value::Vector(lanes) => self::values(py, lanes).map(Bound::into_any),
        other => Err(Error::new_err(format!("{other:?} has no Python type"))),
    };
    PyTuple::new(py, values.into_iter().map(convert).collect::<PyResult<Vec<_>>>()?)
}

/// A file of one or more dumps, read a batch at a time.
#[pyclass(frozen, module = "hiprun._native")]
pub struct Dump {
    path: PathBuf,
    /// Empty at the end, and while a thread reads.
    reader: Mutex<Option<Reader<'static>>>,
}

fn unreadable(path: &std::path::Path, cause: impl std::fmt::Display) -> PyErr {
    Error::new_err(format!("{}: {cause}", path.display()))
}

/// What the end of a dump tells of records that are missing from it.
fn missing(run: &Run) -> Option<String> {
    match (run.loss, run.unfinished) {
        (decoder::Loss::None | decoder::Loss::Counted(0), 0) => None,
        (decoder::Loss::None | decoder::Loss::Counted(0), unfinished) => {
            Some(format!("records were left half-written: {unfinished}"))
        }
        (decoder::Loss::Counted(lost), _) => {
            Some(format!("records were lost to a full printf buffer: {lost}"))
        }
        _ => Some("the printf buffer ended too full to rule out lost records".to_owned()),
    }
}

#[pymethods]
impl Dump {
    #[new]
    fn new(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        let reader = py.detach(|| {
            let file = File::open(&path).map_err(|cause| unreadable(&path, cause))?;
            Reader::dump(Input::stream(file)).map_err(|cause| unreadable(&path, cause))
        })?;
        Ok(Self { path, reader: Mutex::new(Some(reader)) })
    }

    /// The next records, and the first sign that any is missing or wrong. `None` is the end.
    fn read<'py>(&self, py: Python<'py>) -> PyResult<Option<(Vec<Fields<'py>>, Option<String>)>> {
        let slot = || self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        let failed = |cause| unreadable(&self.path, cause);
        let Some(mut reader) = slot().take() else {
            return Ok(None);
        };
        let Some(batch) = py.detach(|| reader.next()).transpose().map_err(failed)? else {
            let missing = missing(reader.run());
            let following = py.detach(|| reader.following()).transpose().map_err(failed)?;
            *slot() = following;
            return Ok(Some((Vec::new(), missing)));
        };
        *slot() = Some(reader);
        let problem =
            batch.records().find_map(|record| record.map_or_else(Some, |record| record.problem()));
        let records = batch.records().flatten().map(|record| fields(py, &record));
        let damage = problem.map(|problem| hiprun::Error::Damaged(problem).to_string());
        Ok(Some((records.collect::<PyResult<_>>()?, damage)))
    }
}
