//! `--uniq`: counts equal lines wherever they are, and shows each where it first came.

use std::io::{self, Write};

use hiprun_decoder::{Record, Stream};
use indexmap::IndexMap;

use super::chunk::{CHUNK_BYTES, Writer};
use super::label::{self, Speaker};
use super::pipeline::Job;
use super::room::{self, Room};
use super::tally::Tally;
use super::{Style, json};
use crate::words::count;

/// What a line costs beside its text: its entry, and the bookkeeping of two allocations.
const OVERHEAD: usize = 128;

#[derive(Default)]
pub struct Fold {
    /// For each stream: a line's text, and how it shows.
    lines: [IndexMap<Box<[u8]>, Line>; 2],
    /// The lines that some thread has started and not ended: the text so far, and the label.
    unfinished: IndexMap<(Stream, Speaker), (Vec<u8>, Vec<u8>)>,
    room: Room,
}

struct Line {
    count: u64,
    /// Of its first record: the label, or the whole JSON object.
    first: Vec<u8>,
}

impl Fold {
    pub fn add(&mut self, job: &impl Job, style: Style<'_>, tally: &mut Tally) -> io::Result<()> {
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
                })?;
            } else {
                text.split_inclusive(|&byte| byte == b'\n')
                    .try_for_each(|piece| self.add_piece(record, piece, style))?;
            }
        }
        Ok(())
    }

    fn add_piece(&mut self, record: &Record<'_>, piece: &[u8], style: Style<'_>) -> io::Result<()> {
        let write_label = |first: &mut Vec<u8>| {
            if style.options.ids {
                label::write(first, record, style.input);
            }
        };
        let key = (record.stream(), label::speaker(record));
        let end = piece.strip_suffix(b"\n");
        if let Some(line) = end.filter(|_| !self.unfinished.contains_key(&key)) {
            return self.count(key.0, line, write_label);
        }
        let more = end.unwrap_or(piece);
        let has_room = self.unfinished.try_reserve(1).is_ok()
            && self.room.take(more.len() + OVERHEAD).is_ok()
            && self.unfinished.entry(key).or_default().0.try_reserve(more.len()).is_ok();
        if !has_room {
            return Err(self.exhausted());
        }
        let (text, label) = &mut self.unfinished[&key];
        if text.is_empty() {
            write_label(label);
        }
        text.extend_from_slice(more);
        match end.and_then(|_| self.unfinished.swap_remove(&key)) {
            Some((text, label)) => self.count(key.0, &text, |first| *first = label),
            None => Ok(()),
        }
    }

    fn count(
        &mut self,
        stream: Stream,
        text: &[u8],
        describe: impl FnOnce(&mut Vec<u8>),
    ) -> io::Result<()> {
        let lines = &mut self.lines[stream as usize];
        if let Some(line) = lines.get_mut(text) {
            line.count += 1;
            return Ok(());
        }
        let mut first = Vec::new();
        describe(&mut first);
        let before = lines.capacity();
        let has_room = lines.try_reserve(1).is_ok();
        let growth = (lines.capacity() - before) * size_of::<Line>();
        if !has_room || self.room.take(growth + text.len() + first.len() + OVERHEAD).is_err() {
            return Err(self.exhausted());
        }
        lines.insert(text.into(), Line { count: 1, first });
        Ok(())
    }

    fn exhausted(&self) -> io::Error {
        let lines: usize = self.lines.iter().map(IndexMap::len).sum();
        room::exhausted("--uniq", &count(lines as u64, "distinct line"))
    }

    /// Takes unfinished lines as they are, so that the next input does not go on with them.
    pub fn end_lines(&mut self) -> io::Result<()> {
        for ((stream, _), (text, label)) in std::mem::take(&mut self.unfinished) {
            self.count(stream, &text, |first| *first = label)?;
        }
        Ok(())
    }

    pub fn write(self, as_json: bool, writer: &mut Writer) -> io::Result<()> {
        for (stream, lines) in [Stream::Stdout, Stream::Stderr].into_iter().zip(self.lines) {
            let stream = if as_json { Stream::Stdout } else { stream };
            let mut out = Vec::new();
            for (text, Line { count, mut first }) in lines {
                if as_json {
                    json::add_count(&mut first, count);
                } else {
                    write!(out, "{count:7} ")?;
                    first.extend(text.iter().chain(b"\n"));
                }
                out.append(&mut first);
                if out.len() >= CHUNK_BYTES {
                    writer.put(stream, &out)?;
                    out.clear();
                }
            }
            writer.put(stream, &out)?;
        }
        Ok(())
    }
}
