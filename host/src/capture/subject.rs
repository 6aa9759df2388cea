//! What a launch can reach, and so what is captured of it.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use hiprun_object::{Object, Symbol, SymbolKind};

use super::fields::{Area, AreaKind, Head};
use crate::Result;
use crate::device::{Call, MemoryKind, Span};
use crate::launch::DirectModule;

/// Finding the line of a call is slow. Beyond this many, only those of the arguments' memory are kept.
const MOST_NAMED: usize = 64;

/// A launch that is about to run.
pub struct Subject {
    pub head: Head,
    /// The explicit ones, each at its offset.
    pub(super) arguments: Vec<u8>,
    pub(super) object: Arc<Object>,
    /// By address, and none overlaps another.
    pub(super) areas: Vec<Area>,
}

impl Subject {
    /// Adds the variables of `object` to the program's `live` memory. `freed` finds the allocation
    /// that last held an address, so that a replay can explain a stale argument.
    pub fn new(
        head: Head,
        arguments: Vec<u8>,
        object: Arc<Object>,
        live: Vec<Area>,
        freed: &dyn Fn(u64) -> Option<Area>,
    ) -> Self {
        let words = Vec::from_iter(arguments.as_chunks().0.iter().copied().map(u64::from_le_bytes));
        let image = head.base.map_or(0..0, |base| base..base + object.image_size());
        let is_outside = |area: &Area| area.address >= image.end || area.range().end <= image.start;
        let stale = words.iter().filter_map(|&word| freed(word));
        let mut others = Vec::from_iter(live.into_iter().chain(stale).filter(is_outside));
        let is_passed = |area: &Area| words.iter().any(|word| area.range().contains(word));
        for area in others.iter_mut().skip(MOST_NAMED).filter(|area| !is_passed(area)) {
            let is_variable = matches!(
                area.kind,
                AreaKind::Labelled(MemoryKind::Global | MemoryKind::ManagedGlobal)
            );
            area.name.take_if(|_| !is_variable);
        }

        let own = head.base.map(|base| variables(&object, base)).unwrap_or_default();
        let mut areas = BTreeMap::<u64, Area>::new();
        for area in own.into_iter().chain(others).filter(|area| area.bytes > 0) {
            let below = areas.range(..area.range().end).next_back();
            if below.is_none_or(|(_, other)| other.range().end <= area.address) {
                areas.insert(area.address, area);
            }
        }
        Self { head, arguments, object, areas: areas.into_values().collect() }
    }

    /// For a launch of `module`, whose constructors run now if they are due. `head` needs no addresses.
    pub fn on_emulator(
        mut head: Head,
        arguments: Vec<u8>,
        module: &DirectModule,
    ) -> Result<(Self, Pinned)> {
        head.base = module.base()?;
        let device = &module.device().0;
        let space = device.space.as_ref().expect("a whole program has an address space");
        head.heap = device.heap.books();
        let labelled = space.labels().into_iter().map(|label| {
            let kind = AreaKind::Labelled(label.kind);
            Area::new(label.address, label.bytes, kind, Some(label.made.clone()))
        });
        let heap = device.heap.ranges().into_iter();
        let heap = heap.map(|it| Area::new(it.start, it.end - it.start, AreaKind::Heap, None));
        let freed = |address| {
            let freed = space.freed(address)?;
            let made = Some(freed.label.made.clone());
            let area = Area::new(freed.label.address, freed.label.bytes, AreaKind::Freed, made);
            Some(Area { freed_by: Some(freed.by), ..area })
        };
        let live = labelled.chain(heap).collect();
        let mut subject = Self::new(head, arguments, module.shared_object(), live, &freed);

        let mut spans = BTreeMap::new();
        // Another thread may have freed some since they were listed.
        subject.areas.retain(|area| {
            let span = space.whole_span(area.address, area.bytes);
            area.kind == AreaKind::Freed
                || span.map(|span| spans.insert(area.address, span)).is_some()
        });
        Ok((subject, Pinned(spans)))
    }
}

/// The emulator's memory behind each area, which stays readable even if it is freed.
pub struct Pinned(BTreeMap<u64, Span>);

impl Pinned {
    pub fn read(&self, area: &Area, offset: u64, into: &mut [u8]) -> io::Result<()> {
        self.0[&area.address].read(offset, into);
        Ok(())
    }
}

pub(super) fn has_variables(object: &Object) -> bool {
    variables(object, 0).iter().any(|area| area.bytes > 0)
}

/// All of an image that kernels or the host may have changed. `__constant__` variables are read-only
/// for kernels alone.
fn variables(object: &Object, base: u64) -> Vec<Area> {
    let area = |range: Range<u64>, name: Option<Call>| {
        Area::new(base + range.start, range.end - range.start, AreaKind::Variable, name)
    };
    let mut areas = Vec::new();
    let mutable = mutable_ranges(object);
    for symbol in object.symbols().iter().filter(|symbol| holds_state(symbol)) {
        let range = symbol.address..symbol.address.saturating_add(symbol.size);
        let is_mutable = mutable.iter().any(|part| part.contains(&symbol.address));
        if (symbol.exported || is_mutable) && range.end <= object.image_size() {
            areas.push(area(range, Some(Arc::new(symbol.name.clone()))));
        }
    }
    // In a stripped object, static variables lie between those that have symbols.
    if object.symbols().iter().all(|symbol| symbol.exported) {
        for part in mutable {
            let mut next = part.start;
            for symbol in object.symbols().iter().filter(|it| part.contains(&it.address)) {
                areas.push(area(next..symbol.address.max(next), None));
                next = next.max(symbol.address.saturating_add(symbol.size));
            }
            areas.push(area(next..part.end.max(next), None));
        }
    }
    areas
}

fn mutable_ranges(object: &Object) -> Vec<Range<u64>> {
    const LOADERS: [&str; 6] =
        [".data.rel.ro", ".dynamic", ".got", ".relro_padding", ".init_array", ".fini_array"];
    let sections = object.sections().iter();
    let mutable = sections.filter(|it| it.writable && !LOADERS.contains(&it.name.as_str()));
    mutable.map(|section| section.range.clone()).collect()
}

/// Whether it is the program's own variable. The value of a managed one lies outside the image.
fn holds_state(symbol: &Symbol) -> bool {
    let is_generated =
        ["__hip_cuid_", "_ZT", "__oclc_"].iter().any(|it| symbol.name.starts_with(it));
    symbol.kind == SymbolKind::Object
        && !is_generated
        && !symbol.is_managed()
        && !symbol.name.ends_with(".kd")
}
