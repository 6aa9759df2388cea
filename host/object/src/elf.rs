//! The ELF layer of a code object: header, segments, sections, symbols, relocations and notes.

use std::collections::HashMap;
use std::ops::Range;

use object::LittleEndian as LE;
use object::elf::{self, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, Rela, SectionHeader, SectionTable, Sym};

use crate::error::slice;
use crate::{Error, Foreign, MAX_IMAGE_SIZE, Result};

pub(crate) type Header = FileHeader64<LE>;
pub(crate) type Sections<'a> = SectionTable<'a, Header>;

const OS_ABI_HSA: u8 = 64;
const METADATA_NOTE: u32 = 32;
/// Names may share their bytes, so without a bound a small damaged file could fill the memory.
const NAME_BYTES_PER_FILE_BYTE: usize = 16;
/// The bytes from a metadata note's start to its body: three words and the padded name.
pub(crate) const NOTE_HEADER_SIZE: usize = 20;

/// A `PT_LOAD` segment.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Segment {
    /// Its addresses.
    pub range: Range<u64>,
    /// Whether kernels may write to it.
    pub writable: bool,
    /// Whether it holds code.
    pub executable: bool,
    /// Where its first bytes are in the file. The rest are zero.
    pub(crate) file: Range<usize>,
}

/// A section that is part of the loaded image.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Section {
    /// Its name, such as `.rodata`.
    pub name: String,
    /// Its addresses, which lie within the image.
    pub range: Range<u64>,
    /// Whether kernels may write to it.
    pub writable: bool,
    /// Whether it holds code.
    pub executable: bool,
}

/// What a symbol names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SymbolKind {
    /// A kernel or a device function.
    Function,
    /// A global variable or a kernel descriptor.
    Object,
}

/// A function or variable of the image.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Symbol {
    /// Its name, still mangled.
    pub name: String,
    /// Its address.
    pub address: u64,
    /// Its size in bytes. It ends within the image.
    pub size: u64,
    /// What it names.
    pub kind: SymbolKind,
    /// Whether it is in `.dynsym`, the only table that HIP reads.
    pub exported: bool,
}

impl Symbol {
    /// The name that source code and HIP use. clang keeps the value of a `__managed__` variable
    /// `x` in `x.managed`, and makes `x` itself a pointer for the runtime to fill in.
    pub fn variable_name(&self) -> &str {
        self.name.strip_suffix(".managed").unwrap_or(&self.name)
    }

    /// Whether this holds the value of a `__managed__` variable.
    pub fn is_managed(&self) -> bool {
        self.kind == SymbolKind::Object && self.variable_name() != self.name
    }
}

/// A place in the image that the loader fills in.
#[derive(Debug)]
pub(crate) struct Relocation {
    pub address: u64,
    /// The bytes of the 64-bit result that are stored.
    pub part: Range<usize>,
    pub value: u64,
    /// Whether the image's base is added to the value.
    pub relative: bool,
}

/// Everything that the ELF structures say.
#[derive(Debug)]
pub(crate) struct Elf {
    pub version: u32,
    pub flags: u32,
    pub image_size: u64,
    pub segments: Vec<Segment>,
    pub sections: Vec<Section>,
    pub symbols: Vec<Symbol>,
    /// Where the body of each metadata note is in the file.
    pub notes: Vec<Range<usize>>,
}

/// The header of a 64-bit little-endian ELF file, once its tables are known to be in the file.
pub(crate) fn header(file: &[u8]) -> Result<&Header> {
    if !file.starts_with(&elf::ELFMAG) {
        return Err(Foreign::of(file).into());
    }
    slice(file, 0, size_of::<Header>() as u64, "the ELF header")?;
    let header = Header::parse(file)
        .ok()
        .filter(|header| header.is_little_endian())
        .ok_or(Foreign::Unknown)?;
    let table_size = u64::from(header.e_shnum(LE)) * u64::from(header.e_shentsize(LE));
    slice(file, header.e_shoff(LE), table_size, "the section table")?;
    Ok(header)
}

pub(crate) fn sections(file: &[u8]) -> Result<Sections<'_>> {
    Ok(header(file)?.sections(LE, file)?)
}

/// Where the ELF file that `memory` starts with ends, by its headers.
pub(crate) fn length(memory: &[u8]) -> Result<usize> {
    let header = header(memory)?;
    let segments = header.program_headers(LE, memory)?;
    let sections = header.section_headers(LE, memory)?;
    let tables = [
        (header.e_phoff(LE), size_of_val(segments) as u64),
        (header.e_shoff(LE), size_of_val(sections) as u64),
    ];
    let parts = segments.iter().map(|segment| segment.file_range(LE));
    let parts = parts.chain(sections.iter().filter_map(|section| section.file_range(LE)));
    let ends = parts.chain(tables).map(|(offset, size)| offset.saturating_add(size) as usize);
    Ok(ends.fold(size_of::<Header>(), usize::max))
}

pub(crate) fn is_amdgpu(header: &Header) -> bool {
    header.e_machine(LE) == elf::EM_AMDGPU
}

fn damaged(what: &'static str, offset: u64, problem: &'static str) -> Error {
    Error::Damaged { what, offset, problem }
}

/// Where `part`, which was borrowed from `file`, starts in it.
pub(crate) fn offset_in<T: ?Sized>(file: &[u8], part: &T) -> u64 {
    (std::ptr::from_ref(part).addr() - file.as_ptr().addr()) as u64
}

/// The code object version, if this is a linked code object of a version that we read.
pub(crate) fn version(header: &Header) -> Result<u32> {
    let ident = header.e_ident();
    match u32::from(ident.abi_version) + 2 {
        _ if !is_amdgpu(header) => Err(Foreign::HostOnly.into()),
        _ if ident.os_abi.0 != OS_ABI_HSA => Err(Foreign::OtherRuntime.into()),
        _ if header.e_type(LE) == elf::ET_REL => Err(Foreign::Unlinked.into()),
        version @ 4..=6 => Ok(version),
        version => Err(Error::Version(version)),
    }
}

impl Elf {
    pub fn parse(file: &[u8]) -> Result<Self> {
        let header = header(file)?;
        let version = version(header)?;
        let segments = segments(file, header)?;
        let image_size = segments.last().map_or(0, |segment| segment.range.end);
        if image_size > MAX_IMAGE_SIZE {
            return Err(Error::TooLarge {
                what: "the loaded image",
                size: image_size,
                limit: MAX_IMAGE_SIZE,
            });
        }
        let table = header.sections(LE, file)?;
        let mut reader = Reader {
            file,
            image_size,
            name_budget: file.len().saturating_mul(NAME_BYTES_PER_FILE_BYTE),
        };
        Ok(Self {
            version,
            flags: header.e_flags(LE).0,
            image_size,
            segments,
            sections: reader.sections(&table)?,
            symbols: reader.symbols(&table)?,
            notes: notes(file, header)?,
        })
    }

    /// The absolute symbols whose names end in `suffix`, by the rest of their names. LLVM 20 and
    /// later leave each function's resource counts in such symbols.
    pub fn constants<'a>(file: &'a [u8], suffix: &str) -> Result<HashMap<&'a [u8], u64>> {
        let symbols = sections(file)?.symbols(LE, file, elf::SHT_SYMTAB)?;
        let mut budget = file.len().saturating_mul(NAME_BYTES_PER_FILE_BYTE);
        let names = symbols.iter().filter(|symbol| symbol.is_absolute(LE)).map_while(|symbol| {
            let name = symbols.symbol_name(LE, symbol).ok()?;
            budget = budget.checked_sub(name.len())?;
            Some((name, symbol.st_value(LE)))
        });
        Ok(names
            .filter_map(|(name, value)| Some((name.strip_suffix(suffix.as_bytes())?, value)))
            .collect())
    }

    /// Where the `size` bytes at `address` are in the file, if it stores them.
    pub fn file_range(&self, address: u64, size: u64) -> Option<Range<usize>> {
        let segment = self
            .segments
            .get(self.segments.partition_point(|segment| segment.range.end <= address))?;
        let start = address.checked_sub(segment.range.start)?;
        let end = start.checked_add(size).filter(|&end| end <= segment.file.len() as u64)?;
        Some(segment.file.start + start as usize..segment.file.start + end as usize)
    }

    /// The relocations that AMD's loader applies. They are read late, so that an object that
    /// cannot be loaded can still be inspected.
    pub fn relocations(&self, file: &[u8]) -> Result<Vec<Relocation>> {
        let table = sections(file)?;
        let symbols = table.symbols(LE, file, elf::SHT_DYNSYM)?;
        let mut relocations = Vec::new();
        let mut read_up_to = 0;
        for section in table.iter().filter(|section| is_loaded(section)) {
            let other_forms = [
                elf::SHT_REL,
                elf::SHT_RELR,
                elf::SHT_CREL,
                elf::SHT_ANDROID_REL,
                elf::SHT_ANDROID_RELA,
            ];
            if other_forms.contains(&section.sh_type(LE)) {
                return Err(Error::RelocationForm(
                    String::from_utf8_lossy(table.section_name(LE, section)?).into(),
                ));
            }
            let Some((entries, _)) = section.rela(LE, file)? else {
                continue;
            };
            if section.sh_offset(LE) < read_up_to {
                return Err(damaged(
                    "section",
                    offset_in(file, section),
                    "it overlaps the one before",
                ));
            }
            read_up_to = section.sh_offset(LE).saturating_add(section.sh_size(LE));
            for entry in entries {
                let kind = entry.r_type(LE, false).0;
                let address = entry.r_offset(LE);
                // R_AMDGPU_NONE; ABS32_LO and ABS32; ABS32_HI; ABS64 and RELATIVE64.
                let part = match kind {
                    0 => continue,
                    1 | 6 => 0..4,
                    2 => 4..8,
                    3 | 13 => 0..8,
                    _ => return Err(Error::Relocation { kind, address }),
                };
                if address.saturating_add(part.len() as u64) > self.image_size {
                    return Err(damaged(
                        "relocation",
                        offset_in(file, entry),
                        "it points outside the image",
                    ));
                }
                let (start, relative) = match entry.symbol(LE, false).filter(|_| kind != 13) {
                    None => (0, kind == 13),
                    Some(index) => match symbols.symbol(index)? {
                        symbol if symbol.is_undefined(LE) => {
                            let name = String::from_utf8_lossy(symbols.symbol_name(LE, symbol)?);
                            return Err(Error::UndefinedSymbol(
                                crate::demangle(&name).into_owned(),
                            ));
                        }
                        symbol => (symbol.st_value(LE), !symbol.is_absolute(LE)),
                    },
                };
                relocations.push(Relocation {
                    address,
                    part,
                    value: start.wrapping_add_signed(entry.r_addend(LE)),
                    relative,
                });
            }
        }
        Ok(relocations)
    }
}

fn is_loaded(section: &elf::SectionHeader64<LE>) -> bool {
    section.sh_flags(LE).0 & elf::SHF_ALLOC.0 != 0
}

fn segments(file: &[u8], header: &Header) -> Result<Vec<Segment>> {
    let mut segments: Vec<Segment> = Vec::new();
    for segment in header
        .program_headers(LE, file)?
        .iter()
        .filter(|segment| segment.p_type(LE) == elf::PT_LOAD)
    {
        let (offset, size) = segment.file_range(LE);
        slice(file, offset, size, "a segment")?;
        let start = segment.p_vaddr(LE);
        let flags = segment.p_flags(LE).0;
        if size > segment.p_memsz(LE) || segments.last().is_some_and(|last| start < last.range.end)
        {
            return Err(damaged("segment", offset_in(file, segment), "it overlaps another"));
        }
        segments.push(Segment {
            range: start..start.saturating_add(segment.p_memsz(LE)),
            writable: flags & elf::PF_W.0 != 0,
            executable: flags & elf::PF_X.0 != 0,
            file: offset as usize..(offset + size) as usize,
        });
    }
    Ok(segments)
}

fn notes(file: &[u8], header: &Header) -> Result<Vec<Range<usize>>> {
    let mut bodies: Vec<Range<usize>> = Vec::new();
    let mut read_up_to = 0;
    for segment in header.program_headers(LE, file)? {
        let Some(notes) = segment.notes(LE, file)? else {
            continue;
        };
        if segment.p_offset(LE) < read_up_to {
            return Err(damaged(
                "note segment",
                offset_in(file, segment),
                "it overlaps the one before",
            ));
        }
        read_up_to = segment.p_offset(LE).saturating_add(segment.p_filesz(LE));
        for note in notes {
            let note = note?;
            if note.name_bytes() == b"AMDGPU\0"
                && note.n_type(LE).0 == METADATA_NOTE
                && !note.desc().is_empty()
            {
                let start = offset_in(file, note.desc()) as usize;
                bodies.push(start..start + note.desc().len());
            }
        }
    }
    Ok(bodies)
}

/// Reads the tables whose entries have names.
struct Reader<'a> {
    file: &'a [u8],
    image_size: u64,
    /// How many more bytes of names may be read.
    name_budget: usize,
}

impl Reader<'_> {
    fn name(&mut self, bytes: &[u8]) -> Result<String> {
        let left = self.name_budget.checked_sub(bytes.len());
        self.name_budget = left.ok_or_else(|| {
            damaged("string table", offset_in(self.file, bytes), "its names have no end")
        })?;
        Ok(String::from_utf8_lossy(bytes).into_owned())
    }

    fn range<T>(&self, what: &'static str, entry: &T, start: u64, size: u64) -> Result<Range<u64>> {
        match start.checked_add(size) {
            Some(end) if end <= self.image_size => Ok(start..end),
            _ => Err(damaged(what, offset_in(self.file, entry), "it lies outside the image")),
        }
    }

    fn sections(&mut self, table: &Sections<'_>) -> Result<Vec<Section>> {
        let mut sections = Vec::new();
        for section in table.iter().filter(|section| is_loaded(section) && section.sh_size(LE) != 0)
        {
            let flags = section.sh_flags(LE).0;
            sections.push(Section {
                name: self.name(table.section_name(LE, section)?)?,
                range: self.range("section", section, section.sh_addr(LE), section.sh_size(LE))?,
                writable: flags & elf::SHF_WRITE.0 != 0,
                executable: flags & elf::SHF_EXECINSTR.0 != 0,
            });
        }
        sections.sort_by_key(|section| section.range.start);
        Ok(sections)
    }

    fn symbols(&mut self, table: &Sections<'_>) -> Result<Vec<Symbol>> {
        let mut symbols = Vec::new();
        for (table_type, exported) in [(elf::SHT_DYNSYM, true), (elf::SHT_SYMTAB, false)] {
            let entries = table.symbols(LE, self.file, table_type)?;
            for (index, entry) in entries.enumerate() {
                let kind = match entry.st_type() {
                    elf::STT_FUNC => SymbolKind::Function,
                    elf::STT_OBJECT => SymbolKind::Object,
                    _ => continue,
                };
                let Some(section) = entries.symbol_section(LE, entry, index)? else {
                    continue;
                };
                if is_loaded(table.section(section)?) {
                    let size = entry.st_size(LE);
                    let address = self.range("symbol", entry, entry.st_value(LE), size)?.start;
                    let name = self.name(entries.symbol_name(LE, entry)?)?;
                    symbols.push(Symbol { name, address, size, kind, exported });
                }
            }
        }
        // The sort is stable, so of a symbol that both tables have, the exported entry stays.
        symbols.sort_by(|a, b| (a.address, a.size, &a.name).cmp(&(b.address, b.size, &b.name)));
        symbols.dedup_by(|a, b| a.address == b.address && a.name == b.name);
        Ok(symbols)
    }
}

impl Elf {
    /// Assembly often states no size for a function. It then reaches to the next symbol, or to the end of the code.
    pub fn size_functions(&mut self) {
        let code = self.sections.iter().filter(|section| section.executable);
        let mut next = code.map(|section| section.range.end).max().unwrap_or(0);
        for symbol in self.symbols.iter_mut().rev() {
            if symbol.size == 0 && symbol.kind == SymbolKind::Function {
                symbol.size = next.saturating_sub(symbol.address);
            }
            next = next.min(symbol.address);
        }
    }
}
