//! Renders records into chunks of output, on any thread, and writes the chunks in order.

use std::io;

use hiprun_decoder::internal::RunWriter;
use hiprun_decoder::{Batch, Problem, Record, Stream};

use super::label::{self, Speaker};
use super::tally::Tally;
use super::{Style, json};

/// A chunk is handed on at this size, so that wide fields cannot make a batch fill memory.
pub const CHUNK_BYTES: usize = 256 << 10;

/// Output for one stream.
#[derive(Default)]
pub struct Chunk {
    pub text: Vec<u8>,
    stream: Stream,
    tally: Tally,
    /// With `--ids`: who starts the chunk, and the length of the first label.
    first: Option<(Speaker, usize)>,
    /// With `--ids`: who has left the last line unfinished.
    open: Option<Speaker>,
}

pub struct Renderer<'a> {
    style: Style<'a>,
    pub chunk: Chunk,
    text: Vec<u8>,
    runs: RunWriter,
}

impl<'a> Renderer<'a> {
    pub fn new(style: Style<'a>) -> Self {
        Self { style, chunk: Chunk::default(), text: Vec::new(), runs: RunWriter::default() }
    }

    /// Adds all the records of a batch.
    pub fn add_batch(
        &mut self,
        batch: &Batch<'_>,
        hand_on: &mut impl FnMut(&mut Chunk) -> io::Result<()>,
    ) -> io::Result<()> {
        let wants_only_text = self.style.wants_only_text();
        let mut records = batch.records();
        loop {
            if wants_only_text {
                let Chunk { text, stream, tally, .. } = &mut self.chunk;
                tally.records += self.runs.write(&mut records, *stream, text, CHUNK_BYTES);
            }
            let Some(record) = records.next() else { return Ok(()) };
            self.add(record, hand_on)?;
        }
    }

    /// Adds a record. `hand_on` must take the chunk and leave an empty one.
    #[inline(always)]
    pub fn add(
        &mut self,
        record: Result<Record<'_>, Problem>,
        hand_on: &mut impl FnMut(&mut Chunk) -> io::Result<()>,
    ) -> io::Result<()> {
        let Some(record) = self.style.admit(&record, &mut self.chunk.tally) else {
            return Ok(());
        };
        let options = self.style.options;
        let stream = if options.json { Stream::Stdout } else { record.stream() };
        if stream != self.chunk.stream || self.chunk.text.len() >= CHUNK_BYTES {
            hand_on(&mut self.chunk)?;
            self.chunk.stream = stream;
        }
        let written = if options.json || options.ids {
            self.decorate(record)
        } else {
            record.write_text(&mut self.chunk.text)
        };
        if let Err(problem) = written {
            self.chunk.tally.add_problem(problem);
        }
        Ok(())
    }

    #[inline(never)]
    fn decorate(&mut self, record: &Record<'_>) -> Result<(), Problem> {
        self.text.clear();
        let written = record.write_text(&mut self.text);
        let chunk = &mut self.chunk;
        if self.style.options.json {
            json::print(&mut chunk.text, record, &self.text, self.style.input);
            return written;
        }
        let speaker = label::speaker(record);
        let mut rest = &self.text[..];
        while !rest.is_empty() {
            let length = memchr::memchr(b'\n', rest).map_or(rest.len(), |end| end + 1);
            let (line, later) = rest.split_at(length);
            rest = later;
            if chunk.open != Some(speaker) {
                chunk.text.extend(chunk.open.map(|_| b'\n'));
                label::write(&mut chunk.text, record, self.style.input);
                chunk.first.get_or_insert((speaker, chunk.text.len()));
            }
            chunk.text.extend_from_slice(line);
            chunk.open = (!line.ends_with(b"\n")).then_some(speaker);
        }
        written
    }
}

type Sink = Box<dyn FnMut(Stream, &[u8]) -> io::Result<()> + Send>;

/// Joins chunks on stdout and stderr.
pub struct Writer {
    sink: Sink,
    pub tally: Tally,
    /// For each stream, who has left its last line unfinished.
    open: [Option<Speaker>; 2],
}

impl Writer {
    pub fn new(sink: Sink) -> Self {
        Self { sink, tally: Tally::default(), open: [None; 2] }
    }

    /// Writes the chunk and empties it.
    pub fn write(&mut self, chunk: &mut Chunk) -> io::Result<()> {
        let Chunk { mut text, stream, tally, first, open } = std::mem::take(chunk);
        self.tally.merge(tally);
        let mut start = 0;
        if let Some((speaker, label)) = first {
            match std::mem::replace(&mut self.open[stream as usize], open) {
                Some(before) if before == speaker => start = label,
                Some(_) => self.put(stream, b"\n")?,
                None => {}
            }
        }
        self.put(stream, &text[start..])?;
        text.clear();
        chunk.text = text;
        Ok(())
    }

    /// Ends the labelled lines that are unfinished.
    pub fn end_lines(&mut self) -> io::Result<()> {
        for stream in [Stream::Stdout, Stream::Stderr] {
            if self.open[stream as usize].take().is_some() {
                self.put(stream, b"\n")?;
            }
        }
        Ok(())
    }

    /// Writes text as it is.
    pub fn put(&mut self, stream: Stream, text: &[u8]) -> io::Result<()> {
        if text.is_empty() {
            return Ok(());
        }
        (self.sink)(stream, text).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot write the output: {error}"))
        })
    }
}
