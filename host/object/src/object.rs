//! One code object: its kernels, and the image that a loader puts in memory.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Mutex, OnceLock};

use bytes::Bytes;

use crate::elf::Elf;
use crate::metadata::{self, Map, Metadata};
use crate::{Descriptor, Error, Kernel, Result, Section, Segment, Symbol, SymbolKind, Target};

pub(crate) type DwarfReader = gimli::EndianArcSlice<gimli::LittleEndian>;

/// The debug information, read on first use. It is `None` where there is none or it is damaged.
type LineTables = OnceLock<Option<Mutex<addr2line::Context<DwarfReader>>>>;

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
        let mut elf = Elf::parse(&file)?;
        let objects = elf.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Object);
        let addresses: HashMap<&str, u64> =
            objects.map(|symbol| (&*symbol.name, symbol.address)).collect();
        let descriptor = |symbol: &str| {
            let address = *addresses.get(symbol)?;
            let bytes = &file[elf.file_range(address, Descriptor::SIZE as u64)?];
            Some((address, Descriptor::parse(bytes.try_into().ok()?)))
        };
        if elf.notes.is_empty() {
            return Err(Error::NoMetadata);
        }
        let mut metadata = Metadata::default();
        for note in &elf.notes {
            metadata.add(Map(&metadata::decode(&file, note)?), descriptor)?;
        }
        let target = Target::from_flags(elf.flags, metadata.target.as_deref())?;
        separate_agprs(&mut metadata.kernels, &target, &file)?;
        for kernel in &mut metadata.kernels {
            kernel.has_code = !lacks_code(kernel, &elf, &file);
        }
        // Only now, since a kernel without code is known by its size.
        elf.size_functions();
        let mut object = Self {
            target,
            kernels: metadata.kernels,
            printf: metadata.printf,
            line_tables: LineTables::default(),
            file,
            elf,
        };
        // Triton lays a kernel's tensors out over a block of exactly the largest size, but declares
        // only the bound. In a smaller block the kernel computes nonsense without a fault.
        if object.kernels.len() == 1 && object.is_from_triton() {
            let kernel = &mut object.kernels[0];
            kernel.required_block.get_or_insert([kernel.max_block, 1, 1]);
        }
        Ok(object)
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

    /// How many metadata notes there are: one for each object that was linked as machine code.
    pub fn note_count(&self) -> usize {
        self.elf.notes.len()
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

    /// The section that holds `address`.
    pub fn section_at(&self, address: u64) -> Option<&Section> {
        let before = &self.sections()
            [..self.sections().partition_point(|section| section.range.start <= address)];
        before.last().filter(|section| section.range.contains(&address))
    }

    /// The functions and variables of `.dynsym` and `.symtab`, each once, by address.
    pub fn symbols(&self) -> &[Symbol] {
        &self.elf.symbols
    }

    /// The symbol with this name, mangled or demangled.
    pub fn symbol(&self, name: &str) -> Option<&Symbol> {
        let exact = self.symbols().iter().find(|symbol| symbol.name == name);
        exact.or_else(|| self.symbols().iter().find(|symbol| crate::demangle(&symbol.name) == name))
    }

    /// For each `__managed__` variable, the pointer through which kernels reach it, and its value.
    pub fn managed_variables(&self) -> Vec<(&Symbol, &Symbol)> {
        let values = self.symbols().iter().filter(|symbol| symbol.is_managed());
        let values: HashMap<_, _> = values.map(|value| (value.variable_name(), value)).collect();
        let pointers = self.symbols().iter().filter(|symbol| symbol.size == 8);
        pointers.filter_map(|pointer| Some((pointer, *values.get(&*pointer.name)?))).collect()
    }

    /// The function or variable that holds `address`.
    pub fn symbol_at(&self, address: u64) -> Option<&Symbol> {
        let before =
            &self.symbols()[..self.symbols().partition_point(|symbol| symbol.address <= address)];
        before.last().filter(|symbol| address - symbol.address < symbol.size)
    }

    /// The `size` bytes at `address` before relocation, if the file stores them.
    pub fn read(&self, address: u64, size: u64) -> Option<&[u8]> {
        Some(&self.file[self.elf.file_range(address, size)?])
    }

    /// The pointers into the image that the loader stores, such as those to virtual functions, by
    /// the address that holds each. This fails exactly when [`write_image`](Self::write_image) would.
    pub fn stored_pointers(&self) -> Result<HashMap<u64, u64>> {
        let relocations = self.elf.relocations(&self.file)?.into_iter();
        let pointers =
            relocations.filter(|relocation| relocation.relative && relocation.part.len() == 8);
        Ok(pointers.map(|relocation| (relocation.address, relocation.value)).collect())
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
            let value = relocation.value.wrapping_add(if relocation.relative { base } else { 0 });
            let stored = &value.to_le_bytes()[relocation.part];
            image[relocation.address as usize..][..stored.len()].copy_from_slice(stored);
        }
        Ok(())
    }
}

/// Whether the kernel's symbol ends where its code should start, and another function, padding
/// or no more code is there. The size alone does not tell, since assembly source often states none.
fn lacks_code(kernel: &Kernel, elf: &Elf, file: &[u8]) -> bool {
    /// `s_nop 0` and `s_code_end`, the same in every family.
    const PADDING: [[u8; 4]; 2] = [[0, 0, 0x80, 0xbf], [0, 0, 0x9f, 0xbf]];
    /// No real kernel starts with this many of them.
    const PADDING_WORDS: u64 = 64;

    let entry = kernel.entry_address();
    let start = kernel.start_address();
    let symbols_at = |address| {
        let first = elf.symbols.partition_point(|symbol| symbol.address < address);
        elf.symbols[first..].iter().take_while(move |symbol| symbol.address == address)
    };
    let is_code = |address: &u64| {
        elf.sections.iter().any(|section| section.executable && section.range.contains(address))
    };
    let mut words = (0..PADDING_WORDS)
        .map_while(|index| elf.file_range(start.checked_add(4 * index).filter(is_code)?, 4));
    symbols_at(entry).any(|symbol| symbol.name == kernel.name && entry + symbol.size == start)
        && (symbols_at(start).any(|symbol| symbol.size != 0)
            || words.all(|word| PADDING.iter().any(|padding| *padding == file[word.clone()])))
}

/// Takes the AGPRs out of the VGPR counts. The metadata gives the larger of the two on gfx908, and
/// their sum, after padding the VGPRs to a multiple of 4, where they share a register file.
fn separate_agprs(kernels: &mut [Kernel], target: &Target, file: &[u8]) -> Result<()> {
    let agprs = |kernel: &Kernel| kernel.agprs.unwrap_or(0);
    if kernels.iter().all(|kernel| agprs(kernel) == 0) {
        return Ok(());
    }
    let exact = Elf::constants(file, ".num_vgpr")?;
    for kernel in kernels.iter_mut().filter(|kernel| agprs(kernel) != 0) {
        let shared = if target.has_unified_registers() { agprs(kernel) } else { 0 };
        let exact = exact.get(kernel.name.as_bytes()).and_then(|&count| count.try_into().ok());
        kernel.vgprs = exact.unwrap_or(kernel.vgprs.saturating_sub(shared));
    }
    Ok(())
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
