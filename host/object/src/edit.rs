//! Edits that make HIP leave the printf buffer, the hostcall buffer and the stack size to us.
//!
//! No offset or size of the ELF file changes: the metadata is encoded again into the room that it
//! had, and zeros fill what is left.

use std::collections::HashSet;
use std::ops::Range;

use rmpv::ValueRef;

use crate::elf::NOTE_HEADER_SIZE;
use crate::metadata::{self, KERNELS, PRINTF, is};
use crate::{ArgumentKind, Descriptor, Error, Kernel, Object, Result};

type Entries<'a> = Vec<(ValueRef<'a>, ValueRef<'a>)>;

/// What [`Object::edited`] changes.
#[derive(Debug, Clone, Copy, Default)]
pub struct Edits {
    /// Makes `hidden_printf_buffer` an explicit argument, and removes the format table, with which
    /// HIP would set up a buffer of its own and block in every launch.
    pub printf: bool,
    /// Makes `hidden_hostcall_buffer` an explicit argument.
    pub hostcall: bool,
    /// Makes OpenCL's local pointers plain values, since HIP 6 ignores the sizes given for them.
    /// The caller then passes each one's offset in LDS.
    pub local_pointers: bool,
    /// Makes `hidden_heap_v1`, the state of device `malloc`, an explicit argument.
    pub heap: bool,
    /// Makes init and fini kernels ordinary ones, so that HIP does not launch them without our buffers.
    pub init_fini: bool,
    /// Turns every dynamic stack, which ROCm up to 6.3 would cut to 16 KiB, into a fixed one of this
    /// many bytes, or of the kernel's own fixed size if that is more.
    pub stack: Option<u32>,
}

impl Object {
    /// A copy of the object to load in its place.
    ///
    /// Every address and argument offset stays. Keep reading kernels and formats from the original:
    /// the copy lists the edited slots among the explicit arguments. Notes that follow each other
    /// become one, since ROCm 6.3 sees the kernels of one note only.
    pub fn edited(&self, edits: &Edits) -> Result<Self> {
        let stack_of = |kernel: &Kernel| {
            let size = edits.stack.filter(|_| kernel.descriptor.dynamic_stack)?;
            Some(size.max(kernel.descriptor.private_size))
        };
        // The notes list the kernels in the order in which they were read.
        let mut stacks = self.kernels().iter().map(stack_of);
        let mut file = self.with_notes(|note| {
            note.retain(|entry| !(edits.printf && is(&entry.0, PRINTF)));
            maps(note, KERNELS)
                .zip(&mut stacks)
                .for_each(|(kernel, stack)| edit_kernel(kernel, edits, stack));
        })?;
        for kernel in self.kernels() {
            let place = self.elf.file_range(kernel.descriptor_address, Descriptor::SIZE as u64);
            if let Some((size, place)) = stack_of(kernel).zip(place) {
                Descriptor::fix_stack(&mut file[place], size);
            }
        }
        Self::parse(file)
    }

    /// The same object as code object v5, if it is a v6 for one processor. All that v6 adds is generic targets.
    pub fn as_version_5(&self) -> Option<Self> {
        const ABI_VERSION_AT: usize = 8;
        const ABI_OF_VERSION_5: u8 = 3;
        (self.version() == 6 && self.target().covers().is_empty()).then_some(())?;
        let mut file = self.file.to_vec();
        file[ABI_VERSION_AT] = ABI_OF_VERSION_5;
        Self::parse(file).ok()
    }

    /// The ELF file with each HIP format listed once. ROCm 6 prints nothing if a hash repeats.
    /// OpenCL's entries all stay, since packets refer to them by number.
    pub fn without_repeated_formats(&self) -> Result<Vec<u8>> {
        let mut seen = HashSet::new();
        self.with_notes(|note| {
            if let Some(ValueRef::Array(entries)) = get(note, PRINTF) {
                entries.retain(|entry| {
                    let hashed = metadata::bytes(entry).and_then(hashed_format);
                    hashed.is_none_or(|format| seen.insert(format.to_vec()))
                });
            }
        })
    }

    /// A copy of the file in which `edit` has changed each run of notes.
    fn with_notes(&self, mut edit: impl FnMut(&mut Entries<'_>)) -> Result<Vec<u8>> {
        let mut file = self.file.to_vec();
        for notes in
            self.elf.notes.chunk_by(|a, b| a.end.next_multiple_of(4) + NOTE_HEADER_SIZE == b.start)
        {
            let mut merged = merge(&self.file, notes)?;
            edit(&mut merged);
            let mut body = Vec::new();
            metadata::encode(&ValueRef::Map(merged), &mut body)?;

            let room = notes[0].start..notes[notes.len() - 1].end;
            let no_room = Error::NoRoom { needed: body.len(), room: room.len() };
            let size = u32::try_from(room.len())
                .ok()
                .filter(|_| body.len() <= room.len())
                .ok_or(no_room)?;
            body.resize(room.len(), 0);
            file[room.start - NOTE_HEADER_SIZE + 4..][..4].copy_from_slice(&size.to_le_bytes());
            file[room].copy_from_slice(&body);
        }
        Ok(file)
    }
}

/// The `HASH,FORMAT` of an entry that packets find by hash: clang's `0:0:HASH,FORMAT`, or a Rust
/// kernel's `N:0:HASH,FORMAT`, whose hash has all 16 digits.
fn hashed_format(entry: &[u8]) -> Option<&[u8]> {
    let mut fields = entry.splitn(3, |&byte| byte == b':');
    let id = fields.next()?;
    let arguments = fields.next()?;
    let rest = fields.next()?;
    let digits = rest.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
    let is_hashed =
        arguments == b"0" && rest.get(digits) == Some(&b',') && (id == b"0" || digits == 16);
    is_hashed.then_some(rest)
}

fn get<'a, 'b>(map: &'a mut Entries<'b>, key: &str) -> Option<&'a mut ValueRef<'b>> {
    map.iter_mut().find(|entry| is(&entry.0, key)).map(|entry| &mut entry.1)
}

/// The maps in the list under `key`.
fn maps<'a, 'b>(map: &'a mut Entries<'b>, key: &str) -> impl Iterator<Item = &'a mut Entries<'b>> {
    let items = match get(map, key) {
        Some(ValueRef::Array(items)) => items.as_mut_slice(),
        _ => &mut [],
    };
    items.iter_mut().filter_map(|item| match item {
        ValueRef::Map(entries) => Some(entries),
        _ => None,
    })
}

/// The first note, with the kernels and formats of the others added.
fn merge<'a>(file: &'a [u8], notes: &[Range<usize>]) -> Result<Entries<'a>> {
    let mut merged = metadata::decode(file, &notes[0])?;
    for note in &notes[1..] {
        for (key, value) in metadata::decode(file, note)? {
            let Some(name) = [KERNELS, PRINTF].into_iter().find(|name| is(&key, name)) else {
                continue;
            };
            match (get(&mut merged, name), value) {
                (Some(ValueRef::Array(items)), ValueRef::Array(more)) => items.extend(more),
                (_, value) => merged.push((key, value)),
            }
        }
    }
    Ok(merged)
}

fn remove(map: &mut Entries<'_>, keys: &[&str]) {
    map.retain(|entry| !keys.iter().any(|key| is(&entry.0, key)));
}

fn edit_kernel(kernel: &mut Entries<'_>, edits: &Edits, stack: Option<u32>) {
    for arg in maps(kernel, ".args") {
        let Some(kind) = get(arg, ".value_kind") else {
            continue;
        };
        let ours = match metadata::bytes(kind) {
            Some(b"hidden_printf_buffer") => edits.printf,
            Some(b"hidden_hostcall_buffer") => edits.hostcall,
            Some(b"hidden_heap_v1") => edits.heap,
            Some(b"dynamic_shared_pointer") => edits.local_pointers,
            _ => false,
        };
        if ours {
            *kind = ArgumentKind::Value.name().into();
            remove(arg, &[".address_space", ".pointee_align"]);
        }
    }
    if edits.init_fini {
        remove(kernel, &[".kind"]);
    }
    if let Some(size) = stack {
        // A larger number needs more bytes. These keys are optional, and v4 lacks the first.
        remove(kernel, &[".uses_dynamic_stack", ".sgpr_spill_count"]);
        if let Some(fixed) = get(kernel, ".private_segment_fixed_size") {
            *fixed = size.into();
        }
    }
}
