//! One printf call.

pub(crate) mod batch;
pub(crate) mod fields;
pub(crate) mod value;

use std::sync::Arc;

use hiprun_format::Count;

use crate::error::{Problem, ProblemKind, lossy};
use crate::format::Format;
use crate::record::batch::Batch;
use crate::record::fields::Fields;
use crate::record::value::Value;
use crate::run::{Origin, Stream};
use crate::wire::arguments::Arguments;
use crate::wire::packet::{BUFFER_HEADER, MESSAGE_HEADER, Wire, u32_at};
use crate::wire::short_forms::ShortForms;

#[derive(Clone, Debug)]
pub(crate) enum FormatRef<'a> {
    Table(&'a Format),
    Inline(Arc<Format>),
}

impl FormatRef<'_> {
    #[inline]
    pub fn get(&self) -> &Format {
        match self {
            Self::Table(format) => format,
            Self::Inline(format) => format,
        }
    }
}

/// One printf call: its format, its arguments and, where known, who made it.
#[derive(Clone)]
pub struct Record<'a> {
    pub(crate) batch: &'a Batch<'a>,
    pub(crate) format: FormatRef<'a>,
    pub(crate) packet: &'a [u8],
    /// Where the arguments start in `packet`.
    pub(crate) arguments: usize,
    pub(crate) reading: ShortForms,
    pub(crate) control: u64,
    /// Where `packet` is in the batch.
    pub(crate) at: usize,
    /// A guess at how many records come before it in the batch.
    pub(crate) ordinal: usize,
}

impl<'a> Record<'a> {
    /// The format that the kernel gave.
    #[inline]
    pub fn format(&self) -> &Format {
        self.format.get()
    }

    /// Where the text goes.
    #[inline]
    pub fn stream(&self) -> Stream {
        if self.control & 1 == 0 { Stream::Stdout } else { Stream::Stderr }
    }

    /// Who printed it. Only the emulator can tell.
    pub fn origin(&self) -> Option<Origin<'a>> {
        self.batch.notes.origin(self.at, self.ordinal)
    }

    /// The arguments that the format uses, in its order. A `*` counts as one.
    pub fn args(&self) -> impl Iterator<Item = Value<'_>> {
        let mut fields = Fields::new(self);
        self.format().conversions().flat_map(move |conversion| {
            let [width, precision] =
                [conversion.width, conversion.precision].map(|count| match count {
                    Count::Argument(_) => fields
                        .count(count, conversion)
                        .ok()?
                        .map(|count| Value::Signed(count.into())),
                    _ => None,
                });
            let value = fields.value(conversion).ok().map(|raw| Value::new(conversion, raw));
            [width, precision, value].into_iter().flatten()
        })
    }

    /// What [`write_text`](Self::write_text) would report, without making the text.
    pub fn problem(&self) -> Option<Problem> {
        let mut fields = Fields::new(self);
        let mut conversions = self.format().conversions();
        let in_fields = || {
            conversions.find_map(|each| {
                let field = fields.field(each);
                fields.problem(each, &field)
            })
        };
        self.check_packet().err().or_else(in_fields)
    }

    #[inline]
    pub(crate) fn arguments(&self) -> Arguments<'_> {
        Arguments::new(
            &self.format().layout.slots,
            &self.packet[self.arguments..],
            self.reading.short,
        )
    }

    pub(crate) fn device_string(&self, address: u64) -> Option<&'a [u8]> {
        self.batch.notes.string(self.at, address)
    }

    pub(crate) fn check_packet(&self) -> Result<(), Problem> {
        let kind = match self.control {
            0 | 1 if !self.reading.ambiguous => return Ok(()),
            0 | 1 => ProblemKind::Ambiguous { format: lossy(self.format().text()) },
            control => ProblemKind::UnknownControl { control },
        };
        Err(self.batch.problem(self.at, kind))
    }
}

/// What only hiprun itself needs of a [`Record`].
pub trait RecordExt {
    /// The bytes that it takes on the wire.
    fn wire_size(&self) -> usize;

    /// Its place in its batch, for [`record_at`](batch::BatchExt::record_at).
    fn place(&self) -> u32;

    /// Never falls from one call of a thread to its next, also where the kernel uses the buffer and hostcall in turn.
    fn call_order(&self) -> u64;
}

impl RecordExt for Record<'_> {
    fn wire_size(&self) -> usize {
        self.packet.len() - if self.batch.wire == Wire::Messages { MESSAGE_HEADER } else { 0 }
    }

    fn place(&self) -> u32 {
        self.at as u32
    }

    fn call_order(&self) -> u64 {
        match self.batch.wire {
            Wire::Packets => (self.batch.offset + self.at as u64) * 2 + 1,
            Wire::Messages => {
                (BUFFER_HEADER as u64 + u64::from(u32_at(self.packet, 4).unwrap_or(0))) * 2
            }
        }
    }
}
