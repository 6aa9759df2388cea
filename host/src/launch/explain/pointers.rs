//! Explains a miss in global memory by the labels of a whole program's allocations.

use std::ops::Range;

use super::Scene;
use crate::device::{AddressSpace, count_bytes};
use crate::{Access, Region};

/// Pinned memory lies among the host's own. An access further from it than this did not miss it.
const BESIDE_PINNED: u64 = 4096;

/// A pointer that no kernel may follow, however small the offset.
pub(super) struct BadPointer {
    /// Follows words such as "write of 4 bytes".
    pub place: String,
    pub help: String,
}

impl Scene<'_> {
    fn space(&self) -> Option<&AddressSpace> {
        self.device.0.space.as_deref()
    }

    /// The labelled allocation that is exactly `range`.
    pub(super) fn labelled(&self, range: &Range<u64>) -> Option<Region> {
        let label = self.space()?.label(range.start).filter(|label| label.range() == *range)?;
        Some(Region::Other(label.to_string()))
    }

    /// Names an address inside a labelled allocation.
    pub(super) fn inside_labelled(&self, address: u64) -> Option<String> {
        let label = self.space()?.label(address)?;
        Some(format!("offset {} of {label}", address - label.address))
    }

    /// Tells a use after free and a host pointer from an overrun, and takes the nearest
    /// allocation out of `access` then, since it has no part in those.
    pub(super) fn bad_pointer(&self, access: &mut Access) -> Option<BadPointer> {
        let space = self.space()?;
        let address = access.address;
        if matches!(access.region, Some(Region::Lds | Region::Stack))
            || space.label(address).is_some()
        {
            return None;
        }
        let bad = if let Some(freed) = space.freed(address) {
            let label = &freed.label;
            let offset = address - label.address;
            let size = count_bytes(label.bytes);
            let passed = self
                .argument_into(label.range())
                .map(|name| format!("; {name} still points to it"));
            BadPointer {
                place: format!("at offset {offset} of {label}, which had {size}: use after free"),
                help: format!("it was freed by {}{}", freed.by, passed.unwrap_or_default()),
            }
        } else if space.is_host(address) && !self.is_overrun(access) {
            let passed = self.argument_into(address.saturating_sub(1 << 32)..address + 1);
            BadPointer {
                place: format!("at {address:#x}, through a host pointer"),
                help: format!(
                    "{} ordinary host memory, which kernels cannot use: copy it to memory from \
                     hipMalloc, or use hipHostMalloc, hipMallocManaged or hipHostRegister",
                    passed.map_or("this is".to_owned(), |name| format!("{name} points to")),
                ),
            }
        } else {
            return None;
        };
        (access.region, access.region_bytes, access.offset) = (None, 0, 0);
        Some(bad)
    }

    fn is_overrun(&self, access: &Access) -> bool {
        let beside = -(BESIDE_PINNED as i64)..(access.region_bytes + BESIDE_PINNED) as i64;
        access.region.is_some() && beside.contains(&access.offset)
    }

    /// Which argument leads to the allocation that `access` missed.
    pub(super) fn passed_as(&self, access: &Access) -> Option<String> {
        let start = access.address.wrapping_add_signed(access.offset.wrapping_neg());
        let label = self
            .space()?
            .label(start)
            .filter(|_| matches!(access.region, Some(Region::Other(_))))?;
        Some(format!("the kernel got this memory as {}", self.argument_into(label.range())?))
    }

    /// Which argument leads to the labelled allocation at `address`.
    pub(super) fn argument_for(&self, address: u64) -> Option<String> {
        self.argument_into(self.space()?.label(address)?.range())
    }

    /// The argument, or the struct with a field, that holds the highest address in `range`.
    fn argument_into(&self, range: Range<u64>) -> Option<String> {
        let arguments = self.plan.kernel.args.iter().enumerate().rev();
        let pointers = arguments.flat_map(|(index, argument)| {
            let bytes = &self.plan.kernarg[argument.offset as usize..][..argument.size as usize];
            bytes.as_chunks().0.iter().map(move |word| (u64::from_le_bytes(*word), index))
        });
        let (_, index) =
            pointers.filter(|(word, _)| range.contains(word)).max_by_key(|found| found.0)?;
        Some(self.describe(&Region::Argument(index)))
    }
}
