//! Asks the host, while the launch's memory still exists, for what packets do not hold.

use std::ops::Range;

use crate::format::Holds;
use crate::record::Record;
use crate::record::fields::{Fields, Stored};
use crate::run::Origin;
use crate::wire::notes::{HALF_WRITTEN, Notes};
use crate::wire::packet::{Wire, has_odd_bytes, u64_at};
use crate::wire::short_forms;

/// What the host saw of a launch. Offsets count from the buffer's first packet.
pub trait Witness {
    /// Whether [`origin`](Self::origin) is worth asking.
    fn knows_origins(&self) -> bool {
        true
    }

    /// Who wrote the packet at `offset`. For a hostcall message, who sent it; the offset is then 0.
    fn origin(&mut self, _offset: usize) -> Option<Origin<'_>> {
        None
    }

    /// The C string at a device address, without its NUL.
    fn string(&mut self, _address: u64) -> Option<Vec<u8>> {
        None
    }

    /// Whether the kernel wrote all of these bytes. `None` if nobody watched.
    fn written(&mut self, _bytes: Range<usize>) -> Option<bool> {
        None
    }

    /// Whether waves were stopped before their end, and so perhaps in the middle of a packet.
    fn stopped_early(&self) -> bool {
        false
    }
}

/// Saw nothing.
impl Witness for () {}

impl Notes<'_> {
    /// Notes all that `witness` knows about `record`, whose packet is at `offset`.
    #[inline]
    pub(crate) fn take_down(
        &mut self,
        mut record: Record<'_>,
        offset: usize,
        witness: &mut impl Witness,
    ) {
        let place = record.at as u32;
        if let Some(origin) = witness.origin(offset) {
            self.add_origin(record.at, origin);
        }
        if record.batch.wire == Wire::Packets {
            let mut unwritten = unwritten_tail(&record, offset, witness);
            if unwritten.is_some() {
                record.reading = short_forms::with_shifts(
                    &record.format().layout,
                    &record.packet[record.arguments..],
                    unwritten,
                );
            }
            if witness.stopped_early() && is_half_written(&record, offset, witness) {
                unwritten = Some(HALF_WRITTEN as usize);
            }
            if let Some(bytes) = unwritten {
                self.unwritten.push((place, bytes as u32));
            }
        }
        if record.format().layout.string_pointers {
            let mut addresses = string_addresses(&record);
            addresses.sort_unstable();
            addresses.dedup();
            self.strings.extend(
                addresses
                    .into_iter()
                    .filter_map(|address| Some((place, address, witness.string(address)?))),
            );
        }
    }
}

/// Each argument that was stored short leaves 4 bytes at the packet's end unwritten.
fn unwritten_tail(record: &Record<'_>, offset: usize, witness: &mut impl Witness) -> Option<usize> {
    let shifts = record.format().layout.shifts;
    let end = offset + record.packet.len();
    let most = (4 * shifts).min(record.packet.len() - record.arguments);
    let mut unwritten = 0;
    while unwritten < most && !witness.written(end - unwritten - 4..end - unwritten)? {
        unwritten += 4;
    }
    (shifts > 0).then_some(unwritten)
}

/// Padding is never written, so only the bytes that the record is made from count.
fn is_half_written(record: &Record<'_>, offset: usize, witness: &mut impl Witness) -> bool {
    let name = match record.format {
        crate::record::FormatRef::Table(_) => record.arguments,
        crate::record::FormatRef::Inline(ref format) => 4 + format.text().len() + 1,
    };
    let start = offset + record.arguments;
    let mut arguments = record.arguments();
    let mut needed = offset..offset + name;
    loop {
        if !needed.is_empty() && witness.written(needed) == Some(false) {
            return true;
        }
        let Some((holds, value)) = arguments.next() else {
            return false;
        };
        let nul = usize::from(holds == Holds::Text && arguments.at > value.start);
        needed = start + value.start..start + value.end + nul;
    }
}

fn string_addresses(record: &Record<'_>) -> Vec<u64> {
    let mut fields = Fields::new(record);
    let strings = record.format().conversions().filter(|conversion| conversion.letter == b's');
    let addresses = strings.filter_map(|conversion| match fields.value(conversion).ok()? {
        Stored::Address(address) => Some(address),
        // In a hostcall message, a word that does not read as text may be a pointer.
        Stored::Text(word) if record.batch.wire == Wire::Messages && word.len() < 8 => {
            let is_text = str::from_utf8(word).is_ok() && !has_odd_bytes(word);
            u64_at(&[word, &[0; 8]].concat(), 0).filter(|_| !is_text)
        }
        _ => None,
    });
    addresses.collect()
}
