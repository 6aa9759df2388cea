//! The msgpack metadata in a code object's notes.

use std::io::{self, Write};
use std::ops::Range;

use rmpv::ValueRef;

use crate::{
    Argument, ArgumentKind, Descriptor, Error, Hidden, HiddenArgument, Kernel, KernelKind, Result,
};

pub(crate) const KERNELS: &str = "amdhsa.kernels";
pub(crate) const PRINTF: &str = "amdhsa.printf";
/// Real metadata nests five deep; the decoder counts two steps for each level.
const MAX_DEPTH: usize = 32;
/// Far above what any runtime passes, and small enough to allocate without thought.
const MAX_KERNARG_SIZE: u32 = 16 << 20;

/// The value that `bytes` start with.
pub(crate) fn decode_value(mut bytes: &[u8]) -> Option<ValueRef<'_>> {
    rmpv::decode::read_value_ref_with_max_depth(&mut bytes, MAX_DEPTH).ok()
}

/// Decodes the note whose body is at `note` in `file`. Bytes after its one map are padding.
pub(crate) fn decode<'a>(
    file: &'a [u8],
    note: &Range<usize>,
) -> Result<Vec<(ValueRef<'a>, ValueRef<'a>)>> {
    match decode_value(&file[note.clone()]) {
        Some(ValueRef::Map(entries)) => Ok(entries),
        _ => Err(Error::Damaged {
            what: "kernel metadata",
            offset: note.start as u64,
            problem: "it is not a msgpack map",
        }),
    }
}

/// Encodes a value. Unlike `rmpv`, this keeps a string that is not UTF-8 a string.
pub(crate) fn encode(value: &ValueRef<'_>, out: &mut Vec<u8>) -> io::Result<()> {
    match value {
        ValueRef::String(text) => {
            rmp::encode::write_str_len(out, text.as_bytes().len() as u32)?;
            out.write_all(text.as_bytes())
        }
        ValueRef::Array(items) => {
            rmp::encode::write_array_len(out, items.len() as u32)?;
            items.iter().try_for_each(|item| encode(item, out))
        }
        ValueRef::Map(entries) => {
            rmp::encode::write_map_len(out, entries.len() as u32)?;
            entries
                .iter()
                .flat_map(|(key, value)| [key, value])
                .try_for_each(|item| encode(item, out))
        }
        _ => Ok(rmpv::encode::write_value_ref(out, value)?),
    }
}

/// The bytes of a string, which need not be UTF-8.
pub(crate) fn bytes<'a>(value: &'a ValueRef<'_>) -> Option<&'a [u8]> {
    match value {
        ValueRef::String(text) => Some(text.as_bytes()),
        ValueRef::Binary(bytes) => Some(bytes),
        _ => None,
    }
}

pub(crate) fn is(value: &ValueRef<'_>, text: &str) -> bool {
    bytes(value) == Some(text.as_bytes())
}

fn number(value: &ValueRef<'_>) -> Option<u32> {
    match value {
        ValueRef::Boolean(flag) => Some(u32::from(*flag)),
        _ => value.as_u64()?.try_into().ok(),
    }
}

pub(crate) fn text(value: &ValueRef<'_>) -> Option<String> {
    Some(String::from_utf8_lossy(bytes(value)?).into_owned())
}

/// A map of the metadata. Unknown keys are ignored; a known key with a bad value is an error.
#[derive(Clone, Copy)]
pub(crate) struct Map<'a>(pub &'a [(ValueRef<'a>, ValueRef<'a>)]);

impl<'a> Map<'a> {
    fn of(value: &'a ValueRef<'a>) -> Option<Self> {
        match value {
            ValueRef::Map(entries) => Some(Self(entries)),
            _ => None,
        }
    }

    fn optional<T>(
        self,
        key: &'static str,
        read: impl FnOnce(&'a ValueRef<'a>) -> Option<T>,
    ) -> Result<Option<T>> {
        let entry = self.0.iter().find(|entry| is(&entry.0, key));
        entry.map(|entry| read(&entry.1).ok_or(Error::Metadata { key })).transpose()
    }

    fn required<T>(
        self,
        key: &'static str,
        read: impl FnOnce(&'a ValueRef<'a>) -> Option<T>,
    ) -> Result<T> {
        self.optional(key, read)?.ok_or(Error::Metadata { key })
    }

    fn list<T>(
        self,
        key: &'static str,
        read: impl Fn(&'a ValueRef<'a>) -> Option<T>,
    ) -> Result<Vec<T>> {
        Ok(self
            .optional(key, |value| value.as_array()?.iter().map(read).collect())?
            .unwrap_or_default())
    }
}

/// What all of an object's notes say.
#[derive(Default)]
pub(crate) struct Metadata {
    pub target: Option<String>,
    pub kernels: Vec<Kernel>,
    pub printf: Vec<Vec<u8>>,
}

impl Metadata {
    /// Adds one note. `descriptor` finds a descriptor and its address by its symbol.
    pub fn add(
        &mut self,
        note: Map<'_>,
        descriptor: impl Fn(&str) -> Option<(u64, Descriptor)>,
    ) -> Result<()> {
        self.target = self.target.take().or(note.optional("amdhsa.target", text)?);
        self.printf.extend(note.list(PRINTF, |entry| Some(bytes(entry)?.to_vec()))?);
        note.required(KERNELS, ValueRef::as_array)?;
        for map in note.list(KERNELS, Map::of)? {
            self.kernels.push(kernel(map, &descriptor)?);
        }
        Ok(())
    }
}

fn kernel(map: Map<'_>, descriptor: impl Fn(&str) -> Option<(u64, Descriptor)>) -> Result<Kernel> {
    let name = map.required(".name", text)?;
    let damaged = |problem| Error::Kernel { kernel: name.clone(), problem };
    let symbol = map.required(".symbol", text)?;
    let (descriptor_address, descriptor) =
        descriptor(&symbol).ok_or_else(|| damaged("its descriptor is missing"))?;
    let kernarg_size = map.required(".kernarg_segment_size", |size| {
        number(size).filter(|&size| size <= MAX_KERNARG_SIZE)
    })?;

    let mut args = Vec::new();
    let mut hidden = Vec::new();
    for arg in map.list(".args", Map::of)? {
        let offset = arg.required(".offset", number)?;
        let size = arg.required(".size", number)?;
        if offset.saturating_add(size) > kernarg_size {
            return Err(damaged("an argument lies outside the argument segment"));
        }
        let kind = arg.required(".value_kind", |kind| str::from_utf8(bytes(kind)?).ok())?;
        match Hidden::from_name(kind) {
            Some(kind) if size > 8 && !matches!(kind, Hidden::None | Hidden::Unknown) => {
                return Err(damaged("a hidden argument is wider than a pointer"));
            }
            Some(kind) => hidden.push(HiddenArgument { kind, offset, size }),
            None => args.push(Argument {
                kind: ArgumentKind::from_name(kind),
                offset,
                size,
                name: arg.optional(".name", text)?,
                type_name: arg.optional(".type_name", text)?,
                pointee_align: arg.optional(".pointee_align", |align| {
                    number(align).filter(|align| align.is_power_of_two())
                })?,
            }),
        }
    }

    let required_block =
        map.optional(".reqd_workgroup_size", |sizes| match sizes.as_array()?.as_slice() {
            [x, y, z] => Some([number(x)?, number(y)?, number(z)?]),
            _ => None,
        })?;
    let max_blocks = |key| Ok::<_, Error>(map.optional(key, number)?.filter(|&blocks| blocks != 0));
    Ok(Kernel {
        symbol,
        kind: match map.optional(".kind", bytes)? {
            Some(b"init") => KernelKind::Init,
            Some(b"fini") => KernelKind::Fini,
            _ => KernelKind::Normal,
        },
        descriptor_address,
        descriptor,
        has_code: true,
        args,
        hidden,
        kernarg_size,
        kernarg_align: map.required(".kernarg_segment_align", number)?,
        max_block: map.required(".max_flat_workgroup_size", number)?,
        // All zeros is the format's way to say "any".
        required_block: required_block.filter(|&sizes| sizes != [0; 3]),
        max_grid: [
            max_blocks(".max_num_workgroups_x")?,
            max_blocks(".max_num_workgroups_y")?,
            max_blocks(".max_num_workgroups_z")?,
        ],
        uniform_blocks: map.optional(".uniform_work_group_size", number)? == Some(1),
        wave_size: map.required(".wavefront_size", |lanes| {
            number(lanes).filter(|lanes| matches!(lanes, 32 | 64))
        })?,
        sgprs: map.required(".sgpr_count", number)?,
        vgprs: map.required(".vgpr_count", number)?,
        agprs: map.optional(".agpr_count", number)?,
        sgpr_spills: map.optional(".sgpr_spill_count", number)?.unwrap_or(0),
        vgpr_spills: map.optional(".vgpr_spill_count", number)?.unwrap_or(0),
        language: map.optional(".language", text)?,
        name,
    })
}
