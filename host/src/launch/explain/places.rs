//! Naming an address as the kernel's author knows it.

use std::ops::Range;

use hiprun_emulator::Space;
use hiprun_object::{SymbolKind, demangle};

use crate::launch::{Passed, Plan};
use crate::symbols::Symbolizer;
use crate::{Access, Arg, Device, Region};

/// What is known about a launch that faulted.
pub(crate) struct Scene<'a> {
    pub device: &'a Device,
    pub symbolizer: Symbolizer<'a>,
    pub plan: &'a Plan<'a>,
    pub args: &'a [Arg],
    pub printf_buffer: u64,
}

impl Scene<'_> {
    pub(super) fn access(&self, write: bool, space: &Space, address: u64, bytes: u32) -> Access {
        // An offset below zero has wrapped around 2^32.
        let signed = i64::from(address as i32);
        let (region, region_bytes, offset) = match space {
            Space::Lds { size } => (Some(Region::Lds), (*size).into(), signed),
            Space::Scratch { size } => (Some(Region::Stack), (*size).into(), signed),
            Space::Global { nearest: Some(near) } => {
                let near = self.last_variable(near, address).unwrap_or(near.clone());
                (
                    Some(self.region(&near)),
                    near.end - near.start,
                    address.wrapping_sub(near.start) as i64,
                )
            }
            Space::Global { nearest: None } => (None, 0, 0),
        };
        Access { write, bytes, address, region, region_bytes, offset }
    }

    /// Constants are checked by the section. An access past its end has missed the variable that ends it.
    fn last_variable(&self, range: &Range<u64>, address: u64) -> Option<Range<u64>> {
        let base = self.symbolizer.base;
        let end = range.end.checked_sub(base)?;
        let symbol = self.symbolizer.object.symbol_at(end.checked_sub(1)?)?;
        let start = base + symbol.address;
        let is_variable = symbol.kind != SymbolKind::Function && !symbol.name.ends_with(".kd");
        (is_variable && symbol.size == end - symbol.address && address >= start)
            .then_some(start..range.end)
    }

    fn region(&self, range: &Range<u64>) -> Region {
        if let Some((index, _)) = self.buffers().find(|(_, buffer)| buffer == range) {
            return Region::Argument(index);
        }
        if let Some((name, _)) = self.inner_buffers().find(|(_, inner)| inner.start == range.start)
        {
            return Region::Other(name.to_owned());
        }
        if let Some(region) = self.labelled(range) {
            return region;
        }
        let object = self.symbolizer.object;
        let in_image = range.start.wrapping_sub(self.symbolizer.base);
        if let Some(symbol) =
            object.symbol_at(in_image).filter(|symbol| symbol.size == range.end - range.start)
        {
            return Region::Global(demangle(&symbol.name).into_owned());
        }
        Region::Other(
            match object.sections().iter().find(|section| section.range.contains(&in_image)) {
                Some(section) => format!("section `{}`", section.name),
                None if range.start == self.printf_buffer => "the printf buffer".to_owned(),
                None if self.device.0.heap.has_block_at(range.start) => {
                    "a block from `malloc`".to_owned()
                }
                None => format!("the allocation at {:#x}", range.start),
            },
        )
    }

    /// The buffer arguments' indices and addresses.
    fn buffers(&self) -> impl Iterator<Item = (usize, Range<u64>)> {
        self.args.iter().enumerate().filter_map(|(index, arg)| match &arg.0 {
            Passed::Buffer(buffer) => {
                Some((index, buffer.memory.address()..buffer.memory.address() + buffer.bytes))
            }
            _ => None,
        })
    }

    /// The names and addresses of the buffers that arguments point into.
    fn inner_buffers(&self) -> impl Iterator<Item = (&str, Range<u64>)> {
        self.args.iter().flat_map(|arg| &arg.1).map(|inner| {
            let start = inner.buffer.memory.address();
            (inner.name.as_str(), start..start + inner.buffer.bytes)
        })
    }

    pub(super) fn describe(&self, region: &Region) -> String {
        match region {
            Region::Argument(index) => match &self.plan.kernel.args[*index].name {
                Some(name) => format!("argument {index} (`{name}`)"),
                None => format!("argument {index}"),
            },
            Region::Global(name) => format!("global `{name}`"),
            Region::Lds => "the block's shared memory (LDS)".to_owned(),
            Region::Stack => "the thread's stack".to_owned(),
            Region::Other(description) => description.clone(),
        }
    }

    /// Names an address that lies inside something, or nowhere.
    pub(super) fn name_of(&self, address: u64) -> String {
        let object = self.symbolizer.object;
        let in_image = address.wrapping_sub(self.symbolizer.base);
        if let Some((index, range)) = self.buffers().find(|(_, range)| range.contains(&address)) {
            format!(
                "offset {} of {}",
                address - range.start,
                self.describe(&Region::Argument(index))
            )
        } else if let Some((name, range)) =
            self.inner_buffers().find(|(_, range)| range.contains(&address))
        {
            format!("offset {} of {name}", address - range.start)
        } else if let Some(symbol) = object.symbol_at(in_image) {
            format!("offset {} of `{}`", in_image - symbol.address, demangle(&symbol.name))
        } else if let Some(section) =
            object.sections().iter().find(|section| section.range.contains(&in_image))
        {
            format!("offset {} of section `{}`", in_image - section.range.start, section.name)
        } else {
            self.inside_labelled(address).unwrap_or_else(|| format!("address {address:#x}"))
        }
    }
}
