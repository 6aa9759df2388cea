//! Streams the batches of a dump or of a raw buffer.

mod raw;

use std::sync::Arc;

use crate::dump::{self, DumpReader};
use crate::error::Error;
use crate::format::table::Table;
use crate::read::raw::RawBuffer;
use crate::record::batch::Batch;
use crate::run::{Loss, Run};
use crate::wire::input::Input;

/// Yields the [`Batch`]es of a dump or of a raw printf buffer, in memory that does not grow with the input.
///
/// Input that is damaged or cut short is no [`Error`]: the batches then hold [`Problem`](crate::Problem)s among their
/// records.
pub struct Reader<'a> {
    input: Input<'a>,
    table: Arc<Table>,
    run: Run,
    kind: InputKind<'a>,
}

enum InputKind<'a> {
    Dump(DumpReader<'a>),
    Raw(RawBuffer),
    Failed,
}

impl<'a> Reader<'a> {
    /// Starts to read a dump.
    ///
    /// # Errors
    ///
    /// If the input cannot be read, is no dump, or has a newer version than this release knows.
    pub fn dump(mut input: Input<'a>) -> Result<Self, Error> {
        let (reader, table, run) = DumpReader::open(&mut input)?;
        Ok(Self { input, table: Arc::new(table), run, kind: InputKind::Dump(reader) })
    }

    /// Starts to read a printf buffer, from its 8-byte header on. Whatever follows its packets is ignored.
    ///
    /// # Errors
    ///
    /// If the input cannot be read.
    pub fn raw(table: Arc<Table>, mut input: Input<'a>) -> Result<Self, Error> {
        let kind = InputKind::Raw(RawBuffer::open(&mut input)?);
        Ok(Self { input, table, run: Run::default(), kind })
    }

    /// After the last batch of a dump: the dump that follows it in the same input, as after `cat`.
    pub fn following(mut self) -> Option<Result<Self, Error>> {
        let starts = if self.is_raw() { Ok(false) } else { dump::starts(&mut self.input) };
        starts.map_or_else(
            |error| Some(Err(error.into())),
            |starts| starts.then(|| Self::dump(self.input)),
        )
    }

    /// The formats.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The launch, and how it ended. The loss of a raw buffer is known after its last batch.
    pub fn run(&self) -> &Run {
        &self.run
    }
}

/// What only hiprun itself needs of a [`Reader`].
pub trait ReaderExt<'a>: Sized {
    /// Reads a dump if the input is one, and otherwise a raw buffer.
    fn dump_or_raw(table: Arc<Table>, input: Input<'a>) -> Result<Self, Error>;

    /// How many bytes of the input have been read.
    fn bytes_read(&self) -> u64;

    /// Whether surely no record knows its origin. A dump whose description of the launch is damaged may still have them.
    fn lacks_origins(&self) -> bool;

    /// Whether it reads a raw buffer.
    fn is_raw(&self) -> bool;
}

impl<'a> ReaderExt<'a> for Reader<'a> {
    fn dump_or_raw(table: Arc<Table>, mut input: Input<'a>) -> Result<Self, Error> {
        if dump::starts(&mut input)? { Self::dump(input) } else { Self::raw(table, input) }
    }

    fn bytes_read(&self) -> u64 {
        self.input.position()
    }

    fn lacks_origins(&self) -> bool {
        !self.run.origins && !matches!(&self.kind, InputKind::Dump(reader) if !reader.head_intact)
    }

    fn is_raw(&self) -> bool {
        matches!(self.kind, InputKind::Raw(_))
    }
}

impl<'a> Iterator for Reader<'a> {
    type Item = Result<Batch<'a>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let batch = match &mut self.kind {
            InputKind::Dump(reader) => reader.next(&mut self.input, &self.table),
            InputKind::Raw(buffer) => {
                let batch = buffer.next(&mut self.input, &self.table);
                if matches!(batch, Ok(None)) && buffer.might_have_overflowed(&self.table) {
                    self.run.loss = Loss::Suspected;
                }
                batch
            }
            InputKind::Failed => Ok(None),
        };
        if batch.is_err() {
            self.kind = InputKind::Failed;
        }
        batch.map_err(Error::from).transpose()
    }
}
