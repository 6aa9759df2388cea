//! Counts of what was decoded, and the problems worth showing.

use std::collections::HashMap;

use hiprun_decoder::internal::RecordExt;
use hiprun_decoder::{Problem, ProblemKind, Record};

use crate::say;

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

    /// Warns of the problems of `subject`, and tells if the filters left nothing of it.
    pub(super) fn warn(&self, subject: &str, was_stopped: bool) {
        if self.records > 0 && self.hidden == self.records {
            say::note(format_args!(
                "{subject} has {}, and --only or --match selects none",
                say::count(self.records, "record")
            ));
        }
        // Every wave that is stopped inside a printf leaves one, and its offset helps nobody.
        if was_stopped && self.problems > 0 && self.unwritten == self.problems {
            return say::warning(format_args!(
                "{subject}: left out what was half-written when the kernel stopped, in {}",
                say::count(self.unwritten, "place")
            ));
        }
        for (index, problem) in self.shown.iter().enumerate() {
            let hidden = self.problems - self.shown.len() as u64;
            if index == SHOWN_PROBLEMS && hidden > 0 {
                say::warning(format_args!(
                    "{subject}: {} not shown",
                    say::count(hidden, "more problem")
                ));
            }
            say::warning(format_args!("{subject}: {problem}"));
        }
    }
}
