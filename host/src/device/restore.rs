//! An address space as captures need it: read out in one process, and made again in another.

use std::ops::Range;
use std::sync::Arc;

use hiprun_emulator::Emulator;
use hiprun_object::Object;

use super::labels::{Call, Label, MemoryKind};
use super::space::{AddressSpace, Span};
use crate::backend::emulator::{Loaded, Part, failed};
use crate::backend::{Memory, Program};
use crate::{Device, Result, lock};

impl Span {
    pub(crate) fn zero(&self, bytes: u64) {
        self.allocation.discard(self.start..self.start + bytes);
    }

    pub(crate) fn into_memory(self) -> Arc<dyn Memory> {
        Arc::new(Part { allocation: self.allocation, start: self.start })
    }
}

impl AddressSpace {
    /// An empty one, whose own allocations keep away from those that are to be restored.
    pub(crate) fn of_another_process() -> Self {
        let space = Self { is_foreign: true, ..Self::default() };
        space.memory.keep_aside();
        space
    }

    /// Finds bytes that lie in one allocation or image, whatever their labels.
    pub(crate) fn whole_span(&self, address: u64, bytes: u64) -> Option<Span> {
        let allocation = self.memory.find(address)?;
        let start = address - allocation.address();
        let fits = bytes <= allocation.size() - start;
        fits.then_some(Span { allocation, start, kind: MemoryKind::Device })
    }

    /// Loads `object` for `device`, at `base` if there is one.
    pub(crate) fn load(
        &self,
        device: &Device,
        object: &Object,
        base: Option<u64>,
    ) -> Result<Arc<dyn Program>> {
        let emulator =
            Emulator::with_memory(device.target(), self.memory.clone()).map_err(failed)?;
        Ok(Arc::new(Loaded::new(Arc::new(emulator), object, base)?))
    }

    /// Allocates zeroed bytes that have no label.
    pub(crate) fn allocate_at(&self, range: Range<u64>) -> Result<Arc<dyn Memory>> {
        let allocation = self.memory.allocate_at(range.start, range.end - range.start);
        Ok(Arc::new(Part { allocation: allocation.map_err(failed)?, start: 0 }))
    }

    pub(crate) fn restore(&self, kind: MemoryKind, range: Range<u64>, made: Call) -> Result<()> {
        let label = label(kind, range, made);
        let allocation = self.memory.allocate_at(label.address, label.bytes).map_err(failed)?;
        lock(&self.labels).add(label, Some(allocation));
        Ok(())
    }

    pub(crate) fn restore_freed(&self, range: Range<u64>, made: Call, by: Call) {
        let address = range.start;
        let mut labels = lock(&self.labels);
        labels.add(label(MemoryKind::Device, range, made), None);
        labels.remove(address, by);
    }
}

fn label(kind: MemoryKind, range: Range<u64>, made: Call) -> Label {
    Label { address: range.start, bytes: range.end - range.start, kind, flags: 0, number: 0, made }
}
