//! Counts of what was decoded, and what is worth saying about it.

use std::collections::HashMap;

use hiprun_decoder::internal::RecordExt;
use hiprun_decoder::{Problem, ProblemKind, Record, Run};

use crate::Loss;
use crate::words::count;

/// Past this many problems, only the last is shown: it tells how the input ends.
const SHOWN_PROBLEMS: usize = 10;

#[derive(Default)]
pub struct Tally {
    /// Those that a filter hid too.
    pub records: u64,
    pub(super) hidden: u64,
    pub problems: u64,
    /// How many of the problems are half-written stretches of the buffer.
    unwritten: u64,
    pub shown: Vec<Problem>,
    /// Filled only for `--stats`.
    pub by_format: HashMap<Vec<u8>, Usage>,
}

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub records: u64,
    pub bytes: u64,
}

/// Something to tell the user on stderr.
pub enum Remark {
    Note(String),
    Warning(String),
}

impl Tally {
    #[cold]
    pub(super) fn add_problem(&mut self, problem: Problem) {
        self.problems += 1;
        self.unwritten += u64::from(matches!(problem.kind, ProblemKind::Unwritten { .. }));
        self.show(problem);
    }

    fn show(&mut self, problem: Problem) {
        self.shown.truncate(SHOWN_PROBLEMS);
        self.shown.push(problem);
    }

    pub(super) fn add_usage(&mut self, record: &Record<'_>) {
        self.add_format(
            record.format().text(),
            Usage { records: 1, bytes: record.wire_size() as u64 },
        );
    }

    fn add_format(&mut self, format: &[u8], more: Usage) {
        match self.by_format.get_mut(format) {
            Some(usage) => {
                *usage =
                    Usage { records: usage.records + more.records, bytes: usage.bytes + more.bytes }
            }
            None => drop(self.by_format.insert(format.into(), more)),
        }
    }

    /// Adds what came after.
    pub fn merge(&mut self, later: Self) {
        self.records += later.records;
        self.hidden += later.hidden;
        self.problems += later.problems;
        self.unwritten += later.unwritten;
        later.shown.into_iter().for_each(|problem| self.show(problem));
        later.by_format.iter().for_each(|(format, &usage)| self.add_format(format, usage));
    }

    /// The problems of `subject`, whose launch was `run`, and whether the filters left nothing of it.
    pub fn remarks(&self, subject: &str, run: &Run) -> Vec<Remark> {
        let mut remarks = Vec::new();
        if self.records > 0 && self.hidden == self.records {
            remarks.push(Remark::Note(format!(
                "{subject} has {}, and --only or --match selects none",
                count(self.records, "record")
            )));
        }
        // Every wave that is stopped inside a printf leaves one, and its offset helps nobody.
        let was_stopped = run.stop.is_some() || run.fault.is_some();
        if was_stopped && self.problems > 0 && self.unwritten == self.problems {
            remarks.push(Remark::Warning(format!(
                "{subject}: left out what was half-written when the kernel stopped, in {}",
                count(self.unwritten, "place")
            )));
            return remarks;
        }
        for (index, problem) in self.shown.iter().enumerate() {
            let hidden = self.problems - self.shown.len() as u64;
            if index == SHOWN_PROBLEMS && hidden > 0 {
                let hidden = count(hidden, "more problem");
                remarks.push(Remark::Warning(format!("{subject}: {hidden} not shown")));
            }
            remarks.push(Remark::Warning(format!("{subject}: {problem}")));
        }
        remarks
    }
}

/// The `--printf-buffer` to try after `loss`.
pub fn more_room(loss: Loss) -> String {
    const FORMAT_LIMIT: u64 = 4 << 30;
    let wanted = loss
        .needed
        .unwrap_or(loss.buffer.saturating_mul(16).clamp(1 << 20, FORMAT_LIMIT - (1 << 20)));
    let (unit, letter) = if wanted < 1 << 20 { (1 << 10, 'K') } else { (1 << 20, 'M') };
    if wanted <= loss.buffer || wanted.next_multiple_of(unit) >= FORMAT_LIMIT {
        return "no --printf-buffer can be 4G or more: print less, or split the launch".to_owned();
    }
    format!("try `--printf-buffer {}{letter}`", wanted.div_ceil(unit))
}
