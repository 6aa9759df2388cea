//! Loading a code object, and deciding which of its bytes a kernel may touch.

use std::ops::Range;
use std::sync::Arc;

use hiprun_object::{Object, Section, Symbol, SymbolKind};

use crate::error::Error;
use crate::memory::{Allocation, Memory, Rights, Zone};

/// A loaded code object, unloaded on drop.
#[derive(Debug)]
pub struct Image(Arc<Allocation>);

impl Image {
    pub(crate) fn load(memory: &Memory, object: &Object, base: Option<u64>) -> Result<Self, Error> {
        let fill = |base, bytes: &mut [u8]| Ok(object.write_image(base, bytes)?);
        Ok(Self(memory.allocate_zoned(base, object.image_size(), zones(object), fill)?))
    }

    /// Where the object's address 0 lies.
    pub fn base(&self) -> u64 {
        self.0.address()
    }

    /// The image's bytes, by their addresses in the object.
    pub fn allocation(&self) -> &Arc<Allocation> {
        &self.0
    }
}

/// Each section is a zone, or each segment where sections were stripped. Variables get a zone
/// each, so that an access that leaves one is caught unless it lands wholly inside another.
fn zones(object: &Object) -> Vec<Zone> {
    let rights = |writable, executable| match (writable, executable) {
        (true, _) => Rights::Write,
        (_, true) => Rights::Execute,
        _ => Rights::Read,
    };
    let mut zones = Vec::new();
    if object.sections().is_empty() {
        zones.extend(object.segments().iter().map(|segment| Zone {
            range: segment.range.clone(),
            rights: rights(segment.writable, segment.executable),
        }));
    }
    let mut variables: Vec<_> = object.symbols().iter().collect();
    variables.retain(|symbol| symbol.kind != SymbolKind::Function && symbol.size > 0);
    variables.sort_by_key(|symbol| symbol.address);
    for section in object.sections() {
        let rights = rights(section.writable, section.executable);
        let ranges = match section.name.as_str() {
            ".data" | ".bss" => variable_ranges(object, section, &variables),
            _ => vec![section.range.clone()],
        };
        zones.extend(ranges.into_iter().map(|range| Zone { range, rights }));
    }
    zones
}

/// The parts of `section` that hold data: all but alignment padding and clang's one-byte marker.
fn variable_ranges(object: &Object, section: &Section, sorted: &[&Symbol]) -> Vec<Range<u64>> {
    // Without local symbols, what looks like padding may be a static variable.
    let complete = object.symbols().iter().any(|symbol| !symbol.exported);
    let is_padding = |gap: &Range<u64>| {
        let length = gap.end - gap.start;
        complete
            && length < 1 << gap.end.trailing_zeros().min(8)
            && object
                .read(gap.start, length)
                .is_none_or(|bytes| bytes.iter().all(|&byte| byte == 0))
    };
    let first = sorted.partition_point(|symbol| symbol.address < section.range.start);
    let inside = sorted[first..].iter().take_while(|symbol| symbol.address < section.range.end);
    let mut ranges = Vec::<Range<u64>>::new();
    let mut next = section.range.start;
    for symbol in inside {
        let end = symbol.address.saturating_add(symbol.size).min(section.range.end);
        match ranges.last_mut() {
            Some(alias) if symbol.address < next => alias.end = alias.end.max(end),
            _ => {
                let gap = next..symbol.address;
                if !gap.is_empty() && (next == section.range.start || !is_padding(&gap)) {
                    ranges.push(gap);
                }
                if !symbol.name.starts_with("__hip_cuid_") {
                    ranges.push(symbol.address..end);
                }
            }
        }
        next = next.max(end);
    }
    ranges.push(next..section.range.end);
    ranges
}
