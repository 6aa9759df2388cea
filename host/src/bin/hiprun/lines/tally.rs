//! Counts of what was decoded, and the problems worth showing.

use std::collections::HashMap;

use hiprun_decoder::{Problem, Record};

use crate::say;

/// Past this many problems, only the last is shown: it tells how the input ends.
const SHOWN_PROBLEMS: usize = 10;

#[derive(Default)]
pub struct Tally {
    /// Those that a filter hid too.
    pub records: u64,
    pub(super) hidden: u64,
    pub problems: u64,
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
        self.shown.truncate(SHOWN_PROBLEMS);
        self.shown.push(problem);
    }

    pub(super) fn add_usage(&mut self, record: &Record<'_>) {
        self.add_format(
            record.format().text(),
            Usage {
                records: 1,
                bytes: record.wire_size() as u64,
            },
        );
    }

    fn add_format(&mut self, format: &[u8], more: Usage) {
        match self.by_format.get_mut(format) {
            Some(usage) => {
                *usage = Usage {
                    records: usage.records + more.records,
                    bytes: usage.bytes + more.bytes,
                }
            }
            None => drop(self.by_format.insert(format.into(), more)),
        }
    }

    /// Adds what came after.
    pub fn merge(&mut self, later: Self) {
        self.records += later.records;
        self.hidden += later.hidden;
        self.problems += later.problems - later.shown.len() as u64;
        later
            .shown
            .into_iter()
            .for_each(|problem| self.add_problem(problem));
        later
            .by_format
            .iter()
            .for_each(|(format, &usage)| self.add_format(format, usage));
    }

    /// Warns of the problems of `subject`, and tells if the filters left nothing of it.
    pub(super) fn warn(&self, subject: &str) {
        if self.records > 0 && self.hidden == self.records {
            say::note(format_args!(
                "{subject} has {}, and --only or --match selects none",
                say::count(self.records, "record")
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
