//! `--uniq`: counts equal lines wherever they are, and shows each where it first came.

use std::io::{self, BufWriter, Write};

use hiprun_decoder::{Record, Stream};
use indexmap::IndexMap;

use super::label::{self, Speaker};
use super::pipeline::Job;
use super::tally::Tally;
use super::{Style, json};

#[derive(Default)]
pub struct Fold {
    /// For each stream: a line's text, and how it shows.
    lines: [IndexMap<Box<[u8]>, Line>; 2],
    /// The lines that some thread has started and not ended: the text so far, and the label.
    unfinished: IndexMap<(Stream, Speaker), (Vec<u8>, Vec<u8>)>,
}

struct Line {
    count: u64,
    /// Of its first record: the label, or the whole JSON object.
    first: Vec<u8>,
}

impl Fold {
    pub fn add(&mut self, job: &impl Job, style: Style<'_>, tally: &mut Tally) {
        let mut text = Vec::new();
        for record in job.records() {
            let Some(record) = style.admit(&record, tally) else {
                continue;
            };
            text.clear();
            if let Err(problem) = record.write_text(&mut text) {
                tally.add_problem(problem);
            }
            if style.options.json {
                self.count(record.stream(), &text, |first| {
                    json::print(first, record, &text, style.input)
                });
            } else {
                text.split_inclusive(|&byte| byte == b'\n')
                    .for_each(|piece| self.add_piece(record, piece, style));
            }
        }
    }

    fn add_piece(&mut self, record: &Record<'_>, piece: &[u8], style: Style<'_>) {
        let write_label = |first: &mut Vec<u8>| {
            if style.options.ids {
                label::write(first, record, style.input);
            }
        };
        let key = (record.stream(), label::speaker(record));
        let Some(end) = piece.strip_suffix(b"\n") else {
            let (text, label) = self.unfinished.entry(key).or_default();
            if text.is_empty() {
                write_label(label);
            }
            return text.extend_from_slice(piece);
        };
        match self.unfinished.swap_remove(&key) {
            Some((start, label)) => {
                self.count(key.0, &[&start, end].concat(), |first| *first = label)
            }
            None => self.count(key.0, end, write_label),
        }
    }

    fn count(&mut self, stream: Stream, text: &[u8], describe: impl FnOnce(&mut Vec<u8>)) {
        let lines = &mut self.lines[stream as usize];
        if let Some(line) = lines.get_mut(text) {
            line.count += 1;
        } else {
            let mut first = Vec::new();
            describe(&mut first);
            lines.insert(text.into(), Line { count: 1, first });
        }
    }

    /// Takes unfinished lines as they are, so that the next input does not go on with them.
    pub fn end_lines(&mut self) {
        for ((stream, _), (text, label)) in std::mem::take(&mut self.unfinished) {
            self.count(stream, &text, |first| *first = label);
        }
    }

    pub fn write(self, as_json: bool) -> io::Result<()> {
        for (index, lines) in self.lines.into_iter().enumerate() {
            let to_stdout = as_json || index == Stream::Stdout as usize;
            let stream: Box<dyn Write> =
                if to_stdout { Box::new(io::stdout()) } else { Box::new(io::stderr()) };
            let mut out = BufWriter::with_capacity(1 << 16, stream);
            for (text, Line { count, mut first }) in lines {
                if as_json {
                    json::add_count(&mut first, count);
                } else {
                    write!(out, "{count:7} ")?;
                    first.extend(text.iter().chain(b"\n"));
                }
                out.write_all(&first)?;
            }
            out.flush()?;
        }
        Ok(())
    }
}
