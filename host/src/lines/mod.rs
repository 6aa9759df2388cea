//! Shows records, as text or JSON Lines, for every front alike.

mod chunk;
mod fold;
pub mod json;
mod label;
mod options;
mod pipeline;
mod room;
mod sort;
mod tally;

use std::io;
use std::num::NonZeroUsize;

use hiprun_decoder::internal::OutputExt;
use hiprun_decoder::{Batch, Output, Problem, Record, Run, Stream};

use chunk::Writer;
use fold::Fold;
pub use options::{Match, Only, Options};
use pipeline::Job;
use sort::Sorted;
pub use tally::{Remark, Tally, Usage, more_room};

/// Fewer batches than this are rendered sooner than threads are started.
const BATCHES_FOR_THREADS: usize = 8;

/// How the records of one input show.
#[derive(Clone, Copy)]
struct Style<'a> {
    options: &'a Options,
    /// The input's name, where there are several.
    input: Option<&'a str>,
    by_format: bool,
}

impl Style<'_> {
    /// Whether every record is shown as it is, and only counted.
    fn wants_only_text(&self) -> bool {
        let Options { json, ids, only, matches, .. } = self.options;
        !(*json || *ids || self.by_format) && only.is_empty() && matches.is_empty()
    }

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
    /// The pieces that wait to be sorted.
    held: Sorted<'static>,
    fold: Fold,
    /// The JSON objects that tell how each input ended. They come after every record.
    endings: Vec<u8>,
}

impl Printer {
    /// `sink` gets whole records, on the calling thread, and should not buffer them. `threads` defaults to all cores.
    pub fn new(
        options: Options,
        threads: Option<NonZeroUsize>,
        sink: impl FnMut(Stream, &[u8]) -> io::Result<()> + Send + 'static,
    ) -> Self {
        let threads =
            threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from);
        Self {
            options,
            threads,
            input: None,
            by_format: false,
            writer: Writer::new(Box::new(sink)),
            held: Sorted::default(),
            fold: Fold::default(),
            endings: Vec::new(),
        }
    }

    /// Prints the next piece of an input, or with `sort` holds it until the input ends.
    pub fn push(&mut self, piece: Output) -> io::Result<()> {
        let batches = piece.into_batches();
        if self.options.sort {
            return self.held.extend(batches, &self.options, &mut self.writer.tally);
        }
        let threads = if batches.len() < BATCHES_FOR_THREADS { 1 } else { self.threads };
        self.show(batches.into_iter(), threads)
    }

    /// Prints a whole input.
    pub fn print<'a>(&mut self, batches: impl Iterator<Item = Batch<'a>> + Send) -> io::Result<()> {
        if !self.options.sort {
            return self.show(batches, self.threads);
        }
        let mut sorted = Sorted::default();
        sorted.extend(batches, &self.options, &mut self.writer.tally)?;
        self.show(sorted.jobs(), self.threads)
    }

    fn show(
        &mut self,
        mut jobs: impl Iterator<Item = impl Job> + Send,
        threads: usize,
    ) -> io::Result<()> {
        let style = Style {
            options: &self.options,
            input: self.input.as_deref(),
            by_format: self.by_format,
        };
        if !self.options.uniq {
            return pipeline::run(jobs, style, threads, &mut self.writer);
        }
        let folded = jobs.try_for_each(|job| self.fold.add(&job, style, &mut self.writer.tally));
        // Whoever tells of the error needs some memory.
        folded.inspect_err(|_| self.fold = Fold::default())
    }

    /// Prints what was held for sorting, and ends the lines that are unfinished.
    fn flush(&mut self) -> io::Result<()> {
        let mut held = std::mem::take(&mut self.held);
        self.show(held.jobs(), self.threads)?;
        self.writer.end_lines()?;
        self.fold.end_lines()
    }

    /// Ends the present input, whose launch was `run`.
    pub fn end_input(&mut self, run: &Run) -> io::Result<Tally> {
        self.flush()?;
        let tally = std::mem::take(&mut self.writer.tally);
        if self.options.json {
            json::fault(&mut self.endings, run, self.input.as_deref());
            json::summary(&mut self.endings, run, &tally, self.input.as_deref());
        }
        Ok(tally)
    }

    /// Takes the counts so far, for a caller whose input has no end of its own.
    pub fn take_tally(&mut self) -> Tally {
        std::mem::take(&mut self.writer.tally)
    }

    /// Writes what had to wait for the last record.
    pub fn close(mut self) -> io::Result<()> {
        self.flush()?;
        self.fold.write(self.options.json, &mut self.writer)?;
        self.writer.put(Stream::Stdout, &self.endings)
    }
}
