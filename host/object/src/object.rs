//! One code object: its kernels, and the image that a loader puts in memory.

use std::collections::HashMap;
use std::fmt;

use bytes::Bytes;

use crate::elf::Elf;
use crate::metadata::{self, Map, Metadata};
use crate::source::LineTables;
use crate::{Descriptor, Error, Kernel, Result, Section, Segment, Symbol, SymbolKind, Target};

/// A linked AMDGPU ELF file, code object v4, v5 or v6.
pub struct Object {
    pub(crate) file: Bytes,
    pub(crate) elf: Elf,
    pub(crate) line_tables: LineTables,
    target: Target,
    kernels: Vec<Kernel>,
    printf: Vec<Vec<u8>>,
}

impl Object {
    /// Reads a bare ELF file. [`Container`](crate::Container) finds those in other files.
    pub fn parse(file: impl AsRef<[u8]> + Send + 'static) -> Result<Self> {
        let file = Bytes::from_owner(file);
        let elf = Elf::parse(&file)?;
        let objects = elf
            .symbols
            .iter()
            .filter(|symbol| symbol.kind == SymbolKind::Object);
        let addresses: HashMap<&str, u64> = objects
            .map(|symbol| (&*symbol.name, symbol.address))
            .collect();
        let descriptor = |symbol: &str| {
            let address = *addresses.get(symbol)?;
            let bytes = &file[elf.file_range(address, Descriptor::SIZE as u64)?];
            Some((address, Descriptor::parse(bytes.try_into().ok()?)))
        };
        if elf.notes.is_empty() {
            return Err(Error::Metadata {
                key: metadata::KERNELS,
            });
        }
        let mut metadata = Metadata::default();
        for note in &elf.notes {
            metadata.add(Map(&metadata::decode(&file, note)?), descriptor)?;
        }
        Ok(Self {
            target: Target::from_flags(elf.flags, metadata.target.as_deref())?,
            kernels: metadata.kernels,
            printf: metadata.printf,
            line_tables: LineTables::default(),
            file,
            elf,
        })
    }

    /// The ELF file.
    pub fn bytes(&self) -> &[u8] {
        &self.file
    }

    /// What the code was compiled for.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// The code object version: 4, 5 or 6.
    pub fn version(&self) -> u32 {
        self.elf.version
    }

    /// The kernels of all notes, init and fini kernels included.
    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    /// The `amdhsa.printf` entries of all notes, as stored.
    pub fn printf_entries(&self) -> &[Vec<u8>] {
        &self.printf
    }

    /// Bytes from address 0 to the end of the last segment.
    pub fn image_size(&self) -> u64 {
        self.elf.image_size
    }

    /// The loaded segments, by address. They do not overlap.
    pub fn segments(&self) -> &[Segment] {
        &self.elf.segments
    }

    /// The loaded sections that are not empty, by address.
    pub fn sections(&self) -> &[Section] {
        &self.elf.sections
    }

    /// The functions and variables of `.dynsym` and `.symtab`, each once, by address.
    pub fn symbols(&self) -> &[Symbol] {
        &self.elf.symbols
    }

    /// The symbol with this name, mangled or demangled.
    pub fn symbol(&self, name: &str) -> Option<&Symbol> {
        let exact = self.symbols().iter().find(|symbol| symbol.name == name);
        exact.or_else(|| {
            self.symbols()
                .iter()
                .find(|symbol| crate::demangle(&symbol.name) == name)
        })
    }

    /// The function or variable that holds `address`.
    pub fn symbol_at(&self, address: u64) -> Option<&Symbol> {
        let before = &self.symbols()[..self
            .symbols()
            .partition_point(|symbol| symbol.address <= address)];
        before
            .last()
            .filter(|symbol| address - symbol.address < symbol.size)
    }

    /// The `size` bytes at `address` before relocation, if the file stores them.
    pub fn read(&self, address: u64, size: u64) -> Option<&[u8]> {
        Some(&self.file[self.elf.file_range(address, size)?])
    }

    /// The addresses that relocations store in the image, such as those of virtual functions.
    ///
    /// This fails exactly when [`write_image`](Self::write_image) would.
    pub fn stored_addresses(&self) -> Result<Vec<u64>> {
        let relocations = self.elf.relocations(&self.file)?;
        Ok(relocations
            .iter()
            .filter(|relocation| relocation.relative)
            .map(|relocation| relocation.value)
            .collect())
    }

    /// Writes the image, relocated to run at `base`. Bytes that are zero by default are not
    /// written, so `image` must start zeroed; large globals then cost nothing until they are used.
    ///
    /// # Panics
    /// If `image` is shorter than [`image_size`](Self::image_size).
    pub fn write_image(&self, base: u64, image: &mut [u8]) -> Result<()> {
        for segment in self.segments() {
            let stored = &self.file[segment.file.clone()];
            image[segment.range.start as usize..][..stored.len()].copy_from_slice(stored);
        }
        for relocation in self.elf.relocations(&self.file)? {
            let value = relocation
                .value
                .wrapping_add(if relocation.relative { base } else { 0 });
            let stored = &value.to_le_bytes()[relocation.part];
            image[relocation.address as usize..][..stored.len()].copy_from_slice(stored);
        }
        Ok(())
    }
}

impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut object = f.debug_struct("Object");
        object
            .field("target", &self.target)
            .field("kernels", &self.kernels.len())
            .finish_non_exhaustive()
    }
}
