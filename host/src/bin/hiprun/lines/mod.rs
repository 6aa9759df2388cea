//! Shows records, as text or JSON, for `run` and `decode` alike.

mod chunk;
mod fold;
mod json;
mod label;
mod options;
mod pipeline;
mod sort;
mod tally;

use std::borrow::Borrow;
use std::io;
use std::num::NonZeroUsize;

use hiprun_decoder::internal::{BatchExt, OutputExt};
use hiprun_decoder::{Batch, Output, Problem, Record, Run, Stream};

use chunk::Writer;
use fold::Fold;
pub use options::Options;
use pipeline::Job;
use sort::Sorted;
pub use tally::Tally;

/// How the records of one input show.
#[derive(Clone, Copy)]
struct Style<'a> {
    options: &'a Options,
    /// The input's name, where there are several.
    input: Option<&'a str>,
    by_format: bool,
}

impl Style<'_> {
    /// Counts a record or a problem, and returns the record if it is to be shown.
    #[inline(always)]
    fn admit<'r, 'a>(
        &self,
        record: &'r Result<Record<'a>, Problem>,
        tally: &mut Tally,
    ) -> Option<&'r Record<'a>> {
        let record = record.as_ref().map_err(|problem| tally.add_problem(problem.clone())).ok()?;
        tally.records += 1;
        let selected = self.options.selects(record);
        if !selected {
            tally.hidden += 1;
        } else if self.by_format {
            tally.add_usage(record);
        }
        selected.then_some(record)
    }
}

/// Prints one input after another. Each ends with [`Self::end_input`], and the last with [`Self::close`] too.
pub struct Printer {
    options: Options,
    threads: usize,
    /// The name of the present input, where there are several.
    pub input: Option<String>,
    /// Whether to count the records of each format.
    pub by_format: bool,
    writer: Writer,
    fold: Fold,
    /// The JSON objects that tell how each input ended. They come after every record.
    endings: Vec<u8>,
}

impl Printer {
    /// `threads` defaults to all cores.
    pub fn new(options: &Options, threads: Option<NonZeroUsize>) -> Self {
        let threads =
            threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from);
        Self {
            options: options.clone(),
            threads,
            input: None,
            by_format: false,
            writer: Writer::default(),
            fold: Fold::default(),
            endings: Vec::new(),
        }
    }

    /// Prints every record. It may be called as often as records arrive, but `--sort` orders each call on its own.
    pub fn print_output(&mut self, output: &Output) -> io::Result<()> {
        self.print(output.batches().iter())
    }

    /// Prints all but the hostcall messages, which were shown as they came.
    pub fn print_buffered(&mut self, output: &Output) -> io::Result<()> {
        self.print(output.batches().iter().filter(|batch| !batch.is_hostcall()))
    }

    pub fn print<'a>(
        &mut self,
        batches: impl Iterator<Item = impl Borrow<Batch<'a>> + Job>,
    ) -> io::Result<()> {
        if !self.options.sort {
            return self.show(batches);
        }
        let batches: Vec<_> = batches.collect();
        let style = Style { options: &self.options, input: None, by_format: false };
        let sorted = Sorted::new(&batches, style, &mut self.writer.tally);
        self.show(sorted.jobs())
    }

    fn show(&mut self, jobs: impl Iterator<Item = impl Job>) -> io::Result<()> {
        let style = Style {
            options: &self.options,
            input: self.input.as_deref(),
            by_format: self.by_format,
        };
        if !self.options.uniq {
            return pipeline::run(jobs, style, self.threads, &mut self.writer);
        }
        jobs.for_each(|job| self.fold.add(&job, style, &mut self.writer.tally));
        Ok(())
    }

    /// Ends the present input, and warns of its problems under the name `subject`.
    pub fn end_input(&mut self, run: &Run, subject: &str) -> io::Result<Tally> {
        self.writer.end_lines()?;
        self.fold.end_lines();
        let tally = std::mem::take(&mut self.writer.tally);
        if self.options.json {
            json::ending(
                &mut self.endings,
                run,
                tally.records,
                tally.problems,
                self.input.as_deref(),
            );
        }
        tally.warn(subject, run.stop.is_some() || run.fault.is_some());
        Ok(tally)
    }

    /// Writes what had to wait for the last record.
    pub fn close(mut self) -> io::Result<()> {
        self.writer.end_lines()?;
        self.fold.end_lines();
        self.fold.write(self.options.json)?;
        chunk::write_to(Stream::Stdout, &self.endings)
    }
}
