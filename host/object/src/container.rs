//! Files that carry code objects: bare ELF, bundles, kpack archives, and host programs and libraries.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use object::LittleEndian as LE;
use object::read::archive::ArchiveFile;
use object::read::elf::FileHeader;

use crate::bundle::{Bundle, Damage, Stored, is_bundle};
use crate::compression::expand_frame;
use crate::host_file::{self, DeviceCode};
use crate::kpack::{self, Reference};
use crate::mapping::Mapping;
use crate::{Error, Foreign, MAX_EXPANDED_SIZE, Object, Result, Target, elf};

/// The unit that was expanded last. Entries are mostly read in order, so each unit is expanded once
/// and only one is in memory.
type LastUnit = Mutex<Option<(usize, Result<Bytes, Damage>)>>;

/// A file with one or more code objects. Opening it lists them and expands none.
#[derive(Debug, Clone, Default)]
pub struct Container {
    entries: Vec<Entry>,
    skipped: Vec<String>,
    units: usize,
    last_unit: Arc<LastUnit>,
}

/// A code object in a [`Container`].
#[derive(Clone)]
pub struct Entry {
    target: Target,
    unit: usize,
    range: Range<u64>,
    stored: Stored,
    last_unit: Arc<LastUnit>,
    /// The file that `stored` is part of, if it is mapped.
    mapping: Option<Arc<Mapping>>,
}

impl Container {
    /// Opens a file, or the archives that it names. A large one is mapped, so that only what is used is read. If it
    /// then shrinks, objects that were read stay whole, and reading another gives [`Error::Shrank`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (bytes, mapping) = load(path.as_ref())?;
        let mut container = match Self::parse(bytes) {
            Err(Error::InArchives(reference)) => {
                return Self::of_archives(reference, path.as_ref());
            }
            parsed => parsed?,
        };
        for entry in &mut container.entries {
            entry.mapping = mapping.clone();
        }
        Ok(container)
    }

    /// The objects of the library at `path`, from all the archives that `reference` leads to.
    fn of_archives(reference: Reference, path: &Path) -> Result<Self> {
        let mut members = Vec::new();
        for archive in reference.archives(path) {
            let read = load(&archive).and_then(|(bytes, mapping)| match Format::of(&bytes) {
                Some(Format::Kpack) => Ok((kpack::members(&bytes)?, mapping)),
                _ => Err(Error::Damaged {
                    what: "kpack archive",
                    offset: 0,
                    problem: "it does not start as one",
                }),
            });
            let (all, mapping) =
                read.map_err(|cause| Error::Archive { path: archive, cause: cause.into() })?;
            let own = all.into_iter().filter(|member| member.unit.0 == reference.library);
            members.extend(own.map(|member| (member, mapping.clone())));
        }
        let mut container = Self::default();
        container.add_members(members);
        if container.entries.is_empty() { Err(Error::InArchives(reference)) } else { Ok(container) }
    }

    /// Reads a file that is in memory.
    pub fn parse(file: impl AsRef<[u8]> + Send + 'static) -> Result<Self> {
        let file = Bytes::from_owner(file);
        let mut container = Self::default();
        container.add_file(&file)?;
        if container.entries.is_empty() {
            let spirv = container.skipped.iter().any(|id| id.contains("spirv"));
            return Err(if spirv { Foreign::SpirV } else { Foreign::NoDeviceEntry }.into());
        }
        Ok(container)
    }

    /// Reads the one bundle or ELF file that `memory` starts with, and no byte after it. HIP is
    /// given images so, without a length.
    pub fn parse_start(memory: &'static [u8]) -> Result<Self> {
        let length = match Format::of(memory) {
            Some(Format::Bundle) => Bundle::parse(&Bytes::from_static(memory), 0)?.end,
            Some(Format::Elf) => elf::length(memory)?,
            // Enough to say what it is instead.
            _ => 64,
        };
        Self::parse(&memory[..length.min(memory.len())])
    }

    /// Whether a file that starts with these 64 bytes is a code object or a bundle, and so has no host code.
    pub fn is_only_for_devices(start: &[u8]) -> bool {
        is_bundle(start) || elf::Header::parse(start).is_ok_and(elf::is_amdgpu)
    }

    /// The code objects, in the file's order. There is at least one.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The ids of bundle entries that hold device code of another kind, such as SPIR-V.
    pub fn skipped(&self) -> &[String] {
        &self.skipped
    }

    /// The different targets, in the file's order.
    pub fn targets(&self) -> Vec<&Target> {
        let mut seen = std::collections::HashSet::new();
        self.entries.iter().map(Entry::target).filter(|&target| seen.insert(target)).collect()
    }

    /// What a runtime would load on `device`: from each unit, the entry that fits it best.
    pub fn entries_for(&self, device: &Target) -> Vec<&Entry> {
        device.best_of_each_unit(&self.entries)
    }

    fn add(&mut self, target: Target, stored: Stored, range: Range<u64>) {
        self.entries.push(Entry {
            target,
            unit: self.units,
            range,
            stored,
            last_unit: self.last_unit.clone(),
            mapping: None,
        });
    }

    /// Adds the bundles that lie in a row from `offset` to the end of `file`, with zeros between.
    fn add_bundles(&mut self, file: &Bytes, mut offset: usize) -> Result<()> {
        while let Some(padding) = file[offset..].iter().position(|&byte| byte != 0) {
            offset += padding;
            if !is_bundle(&file[offset..]) {
                return Err(Error::Damaged {
                    what: "bundle",
                    offset: offset as u64,
                    problem: "it does not start as one",
                });
            }
            let bundle = Bundle::parse(file, offset)?;
            for member in bundle.members.into_iter().filter(|member| !member.range.is_empty()) {
                // An id is only a label, so the payload is asked first where that costs nothing.
                let labelled = member.id.parse().ok().filter(|_| !member.id.contains("spirv"));
                let stated = || self.stated_target(&bundle.stored, &member.range).ok();
                let target = match bundle.stored {
                    Stored::Plain(_) => stated().or(labelled),
                    _ if member.id.contains("spirv") => None,
                    _ => labelled.or_else(stated),
                };
                match target {
                    Some(target) => self.add(target, bundle.stored.clone(), member.range),
                    None if member.id.starts_with("host-") => {}
                    None => self.skipped.push(member.id),
                }
            }
            self.units += 1;
            offset = bundle.end;
        }
        Ok(())
    }

    fn stated_target(&self, stored: &Stored, range: &Range<u64>) -> Result<Target> {
        let file = payload(stored, self.units, range, &self.last_unit)?;
        let header = elf::header(&file)?;
        elf::version(header)?;
        Target::from_flags(header.e_flags(LE).0, None)
            .or_else(|_| Ok(Object::parse(file.clone())?.target().clone()))
    }

    fn add_file(&mut self, file: &Bytes) -> Result<()> {
        let code = match Format::of(file).ok_or_else(|| Foreign::of(file))? {
            Format::Archive => return self.add_archive(file),
            Format::Kpack => {
                self.add_members(
                    kpack::members(file)?.into_iter().map(|member| (member, None)).collect(),
                );
                return Ok(());
            }
            Format::Elf if elf::is_amdgpu(elf::header(file)?) => {
                self.add_object(file.clone())?;
                self.units += 1;
                return Ok(());
            }
            Format::Elf => host_file::in_elf(file)?,
            Format::Pe => host_file::in_pe(file)?,
            Format::Coff => host_file::in_coff(file)?,
            Format::Bundle => DeviceCode::Bundles(0..file.len()),
            Format::OffloadBinary => DeviceCode::OffloadBinaries(0..file.len()),
        };
        match code {
            DeviceCode::Bundles(range) => self.add_bundles(&file.slice(..range.end), range.start),
            DeviceCode::OffloadBinaries(range) => {
                self.add_offload_binaries(&file.slice(..range.end), range.start)
            }
        }
    }

    fn add_object(&mut self, file: Bytes) -> Result<()> {
        let range = 0..file.len() as u64;
        let stored = Stored::Plain(file);
        self.add(self.stated_target(&stored, &range)?, stored, range);
        Ok(())
    }

    /// Adds the linked images, as one unit. Before linking they are bitcode or object files.
    fn add_offload_binaries(&mut self, file: &Bytes, start: usize) -> Result<()> {
        let before = self.entries.len();
        let mut reason = Foreign::NoDeviceEntry;
        for image in host_file::offload_images(file, start)? {
            match self.add_object(file.slice(image)) {
                Err(Error::Foreign(Foreign::Bitcode | Foreign::Unlinked)) => {
                    reason = Foreign::RelocatableDeviceCode
                }
                Err(Error::Foreign(_)) => {}
                result => result?,
            }
        }
        if self.entries.len() == before {
            return Err(reason.into());
        }
        self.units += 1;
        Ok(())
    }

    /// Adds the members of kpack archives, each with the mapping of its archive.
    fn add_members(&mut self, mut members: Vec<(kpack::Member, Option<Arc<Mapping>>)>) {
        members.sort_by(|a, b| a.0.unit.cmp(&b.0.unit));
        for unit in members.chunk_by(|a, b| a.0.unit == b.0.unit) {
            for (member, mapping) in unit {
                let Ok(target) = member.target.parse() else {
                    self.skipped.push(member.target.clone());
                    continue;
                };
                self.add(target, member.stored.clone(), member.range.clone());
                self.entries.last_mut().expect("one was just added").mapping = mapping.clone();
            }
            self.units += 1;
        }
    }

    /// Adds the members of a static library. Those without GPU code are passed over.
    fn add_archive(&mut self, file: &Bytes) -> Result<()> {
        let mut reason = Foreign::HostOnly;
        for member in ArchiveFile::parse(&**file)?.members() {
            let member = file.slice_ref(member?.data(&**file)?);
            if !matches!(Format::of(&member), Some(Format::Elf | Format::Coff)) {
                if Foreign::of(&member) == Foreign::Bitcode {
                    reason = Foreign::Bitcode;
                }
                continue;
            }
            match self.add_file(&member) {
                Err(Error::Foreign(Foreign::HostOnly | Foreign::Unknown | Foreign::Empty)) => {}
                Err(Error::Foreign(foreign)) => reason = foreign,
                result => result?,
            }
        }
        if self.units == 0 { Err(reason.into()) } else { Ok(()) }
    }
}

impl Target {
    /// [`Container::entries_for`], among some of a container's entries, in their order.
    pub fn best_of_each_unit<'a>(&self, entries: &'a [Entry]) -> Vec<&'a Entry> {
        let units = entries.chunk_by(|a, b| a.unit == b.unit);
        units.filter_map(|unit| self.best_of(unit, |entry| &entry.target)).collect()
    }
}

enum Format {
    Elf,
    Bundle,
    Archive,
    Kpack,
    OffloadBinary,
    Pe,
    Coff,
}

impl Format {
    fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            _ if bytes.starts_with(&object::elf::ELFMAG) => Some(Self::Elf),
            _ if bytes.starts_with(&object::archive::MAGIC) => Some(Self::Archive),
            _ if bytes.starts_with(kpack::MAGIC) => Some(Self::Kpack),
            _ if bytes.starts_with(host_file::OFFLOAD_MAGIC) => Some(Self::OffloadBinary),
            [b'M', b'Z', ..] => Some(Self::Pe),
            // The machine number of x86-64.
            [0x64, 0x86, ..] => Some(Self::Coff),
            _ => is_bundle(bytes).then_some(Self::Bundle),
        }
    }
}

/// A file's bytes, and their mapping if it is large.
fn load(path: &Path) -> Result<(Bytes, Option<Arc<Mapping>>)> {
    /// Smaller files are copied, so that rebuilding one cannot disturb a run that is using it.
    const MAP_FROM: u64 = 16 << 20;

    let mut file = File::open(path)?;
    if file.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() >= MAP_FROM) {
        let mapping = Arc::new(Mapping::new(file)?);
        return Ok((mapping.bytes.clone(), Some(mapping)));
    }
    // The first bytes decide whether to read on, so that an endless stream is refused.
    let mut bytes = Vec::new();
    file.by_ref().take(64).read_to_end(&mut bytes)?;
    if Format::of(&bytes).is_some() {
        file.take(MAX_EXPANDED_SIZE).read_to_end(&mut bytes)?;
    }
    Ok((bytes.into(), None))
}

fn payload(
    stored: &Stored,
    unit: usize,
    range: &Range<u64>,
    last_unit: &LastUnit,
) -> Result<Bytes> {
    let range = range.start as usize..range.end as usize;
    let compressed = match stored {
        Stored::Plain(bundle) => return Ok(bundle.slice(range)),
        Stored::Frame { offset, payload } => {
            let damaged = Error::Damaged {
                what: "kpack archive",
                offset: *offset,
                problem: "a payload does not expand",
            };
            return expand_frame(payload).map(Bytes::from).ok_or(damaged);
        }
        Stored::Compressed(compressed) => compressed,
    };
    let mut last = last_unit.lock().unwrap_or_else(PoisonError::into_inner);
    last.take_if(|last| last.0 != unit);
    match &last.get_or_insert_with(|| (unit, compressed.expand())).1 {
        // A copy, so that keeping one object does not keep those of all other targets.
        Ok(bundle) => Ok(Bytes::copy_from_slice(&bundle[range])),
        Err(damage) => Err(compressed.damaged(damage)),
    }
}

impl Entry {
    /// The target, as the bundle labels it.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Which bundle of the file holds it, from 0. A program has one for each source file.
    pub fn unit(&self) -> usize {
        self.unit
    }

    /// The ELF file, expanded if need be. It may be of a version or kind that cannot be loaded.
    pub fn bytes(&self) -> Result<Bytes> {
        if let Some(mapping) = &self.mapping {
            mapping.check_length()?;
        }
        let mut file = payload(&self.stored, self.unit, &self.range, &self.last_unit)?;
        if let Some(mapping) = &self.mapping
            && matches!(self.stored, Stored::Plain(_))
        {
            file = mapping.read(&file)?;
        }
        elf::header(&file)?;
        Ok(file)
    }

    /// Whether its metadata holds `text`, which is much quicker to find out than what the metadata means.
    pub fn mentions(&self, text: &[u8]) -> bool {
        let Ok(file) = self.bytes() else { return false };
        let notes = elf::Elf::parse(&file).map(|elf| elf.notes).unwrap_or_default();
        notes.into_iter().any(|note| file[note].windows(text.len()).any(|window| window == text))
    }

    /// Reads the code object. Each call reads it anew.
    pub fn object(&self) -> Result<Object> {
        Object::parse(self.bytes()?)
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entry")
            .field("target", &self.target)
            .field("unit", &self.unit)
            .finish_non_exhaustive()
    }
}
