//! This process's part of the files of `--report` and `--dump`.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;

use hiprun::internal::files::{Dump, Spool};
use hiprun::internal::lines::json;
use hiprun::internal::session::{self, OutputKind, SharedOutput};
use hiprun::{Fault, Output};
use hiprun_object::Kernel;
use serde_json::{Value, json};

use super::{Failure, Result, lock, process, report};
use crate::abi::hipErrorNotInitialized;

/// Each is `None` if it is not wanted, or could not be written.
static REPORT: Mutex<Option<SharedOutput>> = Mutex::new(None);
static DUMP: Mutex<Option<SharedOutput>> = Mutex::new(None);

pub fn open() -> Result {
    for (kind, pattern) in process::session().outputs() {
        let opened =
            open_one(kind, pattern).map_err(|why| Failure::ours(hipErrorNotInitialized, why))?;
        let file = match kind {
            OutputKind::Report => &REPORT,
            OutputKind::Dump => &DUMP,
            OutputKind::Capture => unreachable!("each capture has a file of its own"),
        };
        *lock(file) = Some(opened);
    }
    Ok(())
}

fn open_one(kind: OutputKind, pattern: &Path) -> std::result::Result<SharedOutput, String> {
    let path = session::expand(pattern, std::process::id(), &|name| std::env::var_os(name));
    let path = path.map_err(|why| format!("cannot name {}: {why}", pattern.display()))?;
    let log = process::session().log.as_ref().ok_or("only `hiprun exec` can ask for a file")?;
    log.open_output(kind, &path).map_err(|error| error.to_string())
}

/// A file that fails is given up, and stops nothing else.
fn append(
    file: &Mutex<Option<SharedOutput>>,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) {
    // A forked child may have inherited the lock as held.
    if process::is_forked() {
        return;
    }
    let mut file = lock(file);
    if let Some(Err(error)) = file.as_mut().map(|file| file.append(contents)) {
        *file = None;
        drop(file);
        report::error(error.to_string());
    }
}

/// Adds lines of JSON to the report.
pub fn write_lines(lines: &[u8]) {
    append(&REPORT, |out| out.write_all(lines));
}

/// Adds an object to the report, without its keys that are null.
pub fn write_json(mut object: Value) {
    if let Value::Object(keys) = &mut object {
        keys.retain(|_, value| !value.is_null());
    }
    write_lines(format!("{object}\n").as_bytes());
}

pub fn write_fault(fault: &Fault, kernel: Option<&Kernel>, launch: Option<u64>) {
    let location = fault.location();
    write_json(json!({
        "type": "fault",
        "kind": fault.kind.name(),
        "message": fault.message,
        "kernel": kernel.map(|kernel| kernel.plain_name()),
        "launch": launch,
        "block": fault.block,
        "thread": fault.thread,
        "file": location.map(|location| &location.file),
        "line": location.map(|location| location.line),
    }));
}

/// Keeps all that one launch prints, whatever is shown of it.
#[derive(Default)]
pub struct Recording {
    spool: Option<Spool>,
}

impl Recording {
    pub fn push(&mut self, piece: &Output) {
        if let Some(spool) = self.spool() {
            spool.push(piece);
        }
        if process::session().report.is_some() {
            append(&REPORT, |out| write_records(piece, out));
        }
    }

    /// `last` is the report's output. A launch that printed nothing and ended well leaves no trace.
    pub fn finish(mut self, last: &Output, has_ended_well: bool) {
        if !has_ended_well {
            self.spool();
        }
        if let Some(spool) = self.spool {
            append(&DUMP, |out| spool.write_dump(last, out));
        }
    }

    fn spool(&mut self) -> Option<&mut Spool> {
        if self.spool.is_none() {
            self.spool = lock(&DUMP).as_ref().map(|dump| Dump::new(dump.path()).launch());
        }
        self.spool.as_mut()
    }
}

/// Damaged records are reported where the text is printed.
fn write_records(piece: &Output, out: &mut dyn Write) -> io::Result<()> {
    let mut text = Vec::new();
    let mut line = Vec::new();
    piece.records().flatten().try_for_each(|record| {
        text.clear();
        line.clear();
        drop(record.write_text(&mut text));
        json::print(&mut line, &record, &text, None);
        out.write_all(&line)
    })
}
