//! A second address space with the same addresses, for running a launch again without effect.

use std::sync::Arc;

use super::{Allocation, Memory, Rights, Storage};

/// Small allocations are copied whole, since a launch reads its arguments before any wave runs.
const SMALL: u64 = 1 << 16;

/// Its allocations are made when first named, and hold zeros where nothing was copied.
pub(crate) struct Twin {
    original: Memory,
    copy: Memory,
    allocations: Vec<Arc<Allocation>>,
}

impl Memory {
    pub(crate) fn twin(&self) -> Twin {
        Twin { original: self.clone(), copy: Memory::default(), allocations: Vec::new() }
    }
}

impl Twin {
    pub fn memory(&self) -> &Memory {
        &self.copy
    }

    fn of(&mut self, original: &Allocation) -> Option<Arc<Allocation>> {
        let Allocation { address, size, ref zones, .. } = *original;
        if let Some(known) = self.copy.find(address) {
            return Some(known);
        }
        let allocation = self.copy.publish(
            address,
            size,
            Storage::aligned_as(address, size).ok()?,
            zones.clone(),
        );
        self.copy.map().addresses.hold(address);
        self.allocations.push(allocation.clone());
        Some(allocation)
    }

    /// Copies the code and constants of the allocation at `address`, if there is one.
    pub fn copy_constants(&mut self, address: u64) -> Option<()> {
        let Some(original) = self.original.find(address) else {
            return Some(());
        };
        let copy = self.of(&original)?;
        for zone in &original.zones {
            if zone.rights != Rights::Write || original.size <= SMALL {
                let mut bytes = vec![0; (zone.range.end - zone.range.start) as usize];
                original.read(zone.range.start, &mut bytes);
                copy.write(zone.range.start, &bytes);
            }
        }
        Some(())
    }

    /// Writes those of the bytes that the original has addresses for.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Option<()> {
        for (original, part) in self.original.overlapping(address..address + bytes.len() as u64) {
            let from = &bytes[(part.start - address) as usize..(part.end - address) as usize];
            self.of(&original)?.write(part.start - original.address, from);
        }
        Some(())
    }
}
