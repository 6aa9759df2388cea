//! Files that carry code objects: bare ELF, bundles, and host programs, libraries and archives.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;
use object::LittleEndian as LE;
use object::read::archive::ArchiveFile;
use object::read::elf::{FileHeader, SectionHeader};

use crate::bundle::{Bundle, Damage, Stored, is_bundle};
use crate::error::slice;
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
    /// Opens a file. A large one is mapped, so that only what is used is read. If it then shrinks,
    /// objects that were read stay whole, and reading another gives [`Error::Shrank`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        /// Smaller files are copied, so that rebuilding one cannot disturb a run that is using it.
        const MAP_FROM: u64 = 16 << 20;

        let mut file = File::open(path)?;
        if file.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() >= MAP_FROM) {
            let mapping = Arc::new(Mapping::new(file)?);
            let mut container = Self::parse(mapping.bytes.clone())?;
            for entry in &mut container.entries {
                entry.mapping = Some(mapping.clone());
            }
            return Ok(container);
        }
        // The first bytes decide whether to read on, so that an endless stream is refused.
        let mut bytes = Vec::new();
        file.by_ref().take(64).read_to_end(&mut bytes)?;
        if Format::of(&bytes).is_some() {
            file.take(MAX_EXPANDED_SIZE).read_to_end(&mut bytes)?;
        }
        Self::parse(bytes)
    }

    /// Reads a file that is in memory.
    pub fn parse(file: impl AsRef<[u8]> + Send + 'static) -> Result<Self> {
        let file = Bytes::from_owner(file);
        let mut container = Self::default();
        match Format::of(&file).ok_or_else(|| Foreign::of(&file))? {
            Format::Bundle => container.add_bundles(&file, 0),
            Format::Elf => container.add_elf(&file),
            Format::Archive => container.add_archive(&file),
        }?;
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
                    Stored::Compressed(_) if member.id.contains("spirv") => None,
                    Stored::Compressed(_) => labelled.or_else(stated),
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

    fn add_elf(&mut self, file: &Bytes) -> Result<()> {
        let header = elf::header(file)?;
        if elf::is_amdgpu(header) {
            let stored = Stored::Plain(file.clone());
            let range = 0..file.len() as u64;
            self.add(self.stated_target(&stored, &range)?, stored, range);
            self.units += 1;
            return Ok(());
        }
        let sections = elf::sections(file)?;
        let named = |name: &str| sections.section_by_name(LE, name.as_bytes()).map(|found| found.1);
        if let Some(section) = named(".hip_fatbin") {
            let (offset, size) = section
                .file_range(LE)
                .filter(|range| range.1 != 0)
                .ok_or(Foreign::ExternalDeviceCode)?;
            slice(file, offset, size, "the .hip_fatbin section")?;
            return self.add_bundles(&file.slice(..(offset + size) as usize), offset as usize);
        }
        let mut names =
            sections.iter().filter_map(|section| sections.section_name(LE, section).ok());
        let foreign = names.find_map(|name| match name {
            _ if name.starts_with(b"__CLANG_OFFLOAD_BUNDLE__") => {
                Some(Foreign::RelocatableDeviceCode)
            }
            b".llvm.offloading" => Some(Foreign::RelocatableDeviceCode),
            b".nv_fatbin" | b".nv.info" => Some(Foreign::Cuda),
            _ => None,
        });
        Err(foreign.unwrap_or(Foreign::HostOnly).into())
    }

    /// Adds the members of a static library. Those without GPU code are passed over.
    fn add_archive(&mut self, file: &Bytes) -> Result<()> {
        let mut reason = Foreign::HostOnly;
        for member in ArchiveFile::parse(&**file)?.members() {
            match self.add_elf(&file.slice_ref(member?.data(&**file)?)) {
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
}

impl Format {
    fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            _ if bytes.starts_with(&object::elf::ELFMAG) => Some(Self::Elf),
            _ if bytes.starts_with(&object::archive::MAGIC) => Some(Self::Archive),
            _ => is_bundle(bytes).then_some(Self::Bundle),
        }
    }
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
