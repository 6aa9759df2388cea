//! A launch's report. Its parts become Python objects only when they are asked for.

use std::time::Duration;

use hiprun::decoder::Stream;
use hiprun::decoder::internal::RecordExt;
use hiprun::internal::report_text::{self, Setting};
use hiprun::{End, Error, Output, Report};
use pyo3::prelude::*;

use crate::errors::Loss;
use crate::records::{self, Fields};

/// A kernel that prints without end must not use up the interpreter's memory.
const MOST_KEPT: usize = 256 << 20;

/// What a kernel printed, in the pieces in which it came.
#[derive(Default)]
pub struct Printed {
    /// Past [`MOST_KEPT`], only the last.
    pieces: Vec<Output>,
    bytes: usize,
}

impl Printed {
    pub fn keep(&mut self, piece: Output) {
        self.bytes += piece.records().flatten().map(|record| record.wire_size()).sum::<usize>();
        if self.bytes > MOST_KEPT {
            self.pieces.clear();
        }
        self.pieces.push(piece);
    }

    fn whole(&self) -> PyResult<&[Output]> {
        if self.bytes > MOST_KEPT {
            return Err(Loss::new_err(format!(
                "the kernel printed more than the {} MiB that a report keeps; redirect sys.stdout, \
                 or use the command's --dump",
                MOST_KEPT >> 20
            )));
        }
        Ok(&self.pieces)
    }
}

#[pyclass(frozen, module = "hiprun._native")]
pub struct Outcome {
    pub report: Report,
    pub printed: Printed,
    pub has_line_tables: bool,
    pub timeout: Option<Duration>,
}

#[derive(IntoPyObject)]
struct FaultFacts<'a> {
    kind: &'static str,
    message: &'a str,
    file: Option<&'a str>,
    line: Option<u32>,
    block: Option<u64>,
    thread: Option<u32>,
}

fn plain(styled: &str) -> String {
    anstream::adapter::strip_str(styled).to_string()
}

impl Outcome {
    fn setting(&self) -> Setting {
        let run = self.report.output().run();
        let has_line_tables = self.has_line_tables;
        Setting { grid: run.grid.into(), block: run.block.into(), has_line_tables }
    }

    /// Why the host stopped the kernel, and where its waves were.
    pub fn stop_text(&self) -> Option<String> {
        let (reason, waves) = match self.report.end() {
            End::TimedOut(waves) => (format!("{} of {:?}", Error::TimedOut, self.timeout?), waves),
            End::Cancelled(waves) => ("the kernel was interrupted".to_owned(), waves),
            _ => return None,
        };
        Some(plain(&report_text::stopped(&reason, waves, self.setting())))
    }
}

#[pymethods]
impl Outcome {
    /// The class of what makes the launch a failure, and its report.
    fn failure(&self) -> Option<(&'static str, String)> {
        Some(match self.report.check().err()? {
            Error::Fault(fault) => {
                ("fault", plain(&report_text::fault(&fault, self.setting(), None)))
            }
            Error::TimedOut => ("timeout", self.stop_text()?),
            Error::Findings(all) => {
                let text = plain(&report_text::findings(&all, self.setting()));
                let allowance = report_text::allowance(all.first()?);
                let advice = format!("note: if one is meant, hide it as in `allow={allowance:?}`");
                ("findings", format!("{text}\n{advice}"))
            }
            other => ("loss", other.to_string()),
        })
    }

    fn fault(&self) -> Option<FaultFacts<'_>> {
        let fault = self.report.fault()?;
        Some(FaultFacts {
            kind: fault.kind.name(),
            message: &fault.message,
            file: fault.location().map(|location| location.file.as_str()),
            line: fault.location().map(|location| location.line),
            block: fault.block,
            thread: fault.thread,
        })
    }

    /// Each as the command's JSON, and as its text.
    fn findings(&self) -> Vec<(String, String)> {
        let both = |finding| {
            let text = plain(&report_text::finding(finding, self.setting()));
            (report_text::finding_json(finding).to_string(), text)
        };
        self.report.findings().iter().map(both).collect()
    }

    /// The command's JSON for each line, and its table.
    fn profile(&self) -> Option<(Vec<String>, String)> {
        let profile = self.report.profile()?;
        let lines = report_text::profile_json(profile).map(|line| line.to_string());
        Some((lines.collect(), plain(&report_text::profile(profile))))
    }

    fn warning(&self) -> Option<&'static str> {
        self.report.may_have_missed_races().then_some(report_text::MAY_HAVE_MISSED_RACES)
    }

    /// The last record for stderr.
    fn last_message(&self) -> Option<String> {
        self.printed.pieces.iter().rev().find_map(|piece| {
            let records = piece.records().flatten();
            Some(records.filter(|record| record.stream() == Stream::Stderr).last()?.text())
        })
    }

    fn text(&self) -> PyResult<Vec<u8>> {
        let mut text = Vec::new();
        self.printed.whole()?.iter().try_for_each(|piece| piece.write_to(&mut text))?;
        Ok(text)
    }

    fn records<'py>(&self, py: Python<'py>) -> PyResult<Vec<Fields<'py>>> {
        let all = self.printed.whole()?.iter().flat_map(Output::records).flatten();
        all.map(|record| records::fields(py, &record)).collect()
    }

    /// The stack's peak, the wave instructions and the seconds.
    fn figures(&self) -> (u32, u64, f64) {
        (
            self.report.stack_peak().unwrap_or(0),
            self.report.wave_instructions().unwrap_or(0),
            self.report.elapsed().as_secs_f64(),
        )
    }
}
