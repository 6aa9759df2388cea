//! From an address to its function and source line.

use std::fs::File;
use std::path::Path;
use std::sync::{Arc, Mutex};

use object::read::elf::{CompressionHeader, SectionHeader};
use object::{LittleEndian as LE, elf};

use crate::compression::{Method, expand};
use crate::names::demangle_name;
use crate::object::DwarfReader;
use crate::{Object, SymbolKind};

const TRITON: &[u8] = b"triton";

/// Where an instruction is.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The demangled function, without parameters, unless its symbol was stripped.
    pub function: Option<String>,
    /// Bytes from the start of that function, or the address itself where there is none.
    pub offset: u64,
    /// The inlined calls, innermost first and ending with that function. Empty without line tables.
    pub frames: Vec<Frame>,
}

/// A position in one function's source.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// The demangled function, without parameters.
    pub function: Option<String>,
    /// The source file, joined to the directory of the compilation.
    pub file: Option<String>,
    /// The line, from 1. Code that the compiler made up has none.
    pub line: Option<u32>,
    /// The column, from 1.
    pub column: Option<u32>,
}

impl Object {
    /// Whether the object has line tables, as `-g` or `-gline-tables-only` leave them.
    pub fn has_line_tables(&self) -> bool {
        debug_section(self.bytes(), ".debug_line").is_some_and(|section| !section.is_empty())
    }

    /// Triton leaves line tables unless told not to, and those name their producer.
    pub fn is_from_triton(&self) -> bool {
        let producer = || {
            let dwarf = dwarf(self.bytes())?;
            let unit = dwarf.unit(dwarf.units().next().ok()??).ok()?;
            let root = unit.entry(unit.header.root_offset()).ok()?;
            let producer = root.attr_value(gimli::DW_AT_producer)?;
            dwarf.attr_string(&unit, producer).ok()
        };
        // The strings alone rule out most files.
        debug_section(self.bytes(), ".debug_str")
            .is_some_and(|strings| strings.split(|&byte| byte == 0).any(|text| text == TRITON))
            && producer().is_some_and(|name| *name == *TRITON)
    }

    /// The function and source position of the instruction at `address`.
    ///
    /// For a return address, ask for the byte before it, which belongs to the call.
    pub fn locate(&self, address: u64) -> Location {
        let symbol = self.symbol_at(address).filter(|symbol| symbol.kind == SymbolKind::Function);
        let function = symbol.map(|symbol| demangle_name(&symbol.name).into_owned());
        let tables =
            self.line_tables.get_or_init(|| read_line_tables(self.bytes()).map(Mutex::new));
        let found = tables.as_ref().and_then(|tables| frames(&*tables.lock().ok()?, address));
        let mut frames = found.unwrap_or_default();
        // Line tables alone give a function's name without its scope.
        if let Some(outermost) = frames.last_mut() {
            outermost.function = function.clone().or(outermost.function.take());
        }
        Location { function, offset: address - symbol.map_or(0, |symbol| symbol.address), frames }
    }
}

/// A program or library of the host, of which only the line tables are read.
pub struct HostFile(addr2line::Context<DwarfReader>);

impl HostFile {
    /// `None` if it cannot be read.
    pub fn open(path: &Path) -> Option<Self> {
        // SAFETY: it is running, so it may be replaced but not rewritten. The map ends here.
        let file = unsafe { memmap2::Mmap::map(&File::open(path).ok()?) }.ok()?;
        read_line_tables(&file).map(Self)
    }

    /// The inlined calls at `address`, innermost first. Empty without line tables.
    pub fn frames(&self, address: u64) -> Vec<Frame> {
        frames(&self.0, address).unwrap_or_default()
    }
}

fn frames(tables: &addr2line::Context<DwarfReader>, address: u64) -> Option<Vec<Frame>> {
    let mut found = tables.find_frames(address).skip_all_loads().ok()?;
    let mut frames = Vec::new();
    while let Some(frame) = found.next().ok()? {
        let name = frame.function.as_ref().and_then(|function| function.raw_name().ok());
        let place = frame.location.as_ref();
        frames.push(Frame {
            function: name.map(|name| demangle_name(&name).into_owned()),
            file: place.and_then(|place| place.file).map(str::to_owned),
            line: place.and_then(|place| place.line).filter(|&line| line != 0),
            column: place.and_then(|place| place.column).filter(|&column| column != 0),
        });
    }
    Some(frames)
}

fn read_line_tables(file: &[u8]) -> Option<addr2line::Context<DwarfReader>> {
    addr2line::Context::from_dwarf(dwarf(file)?).ok()
}

pub(crate) fn dwarf(file: &[u8]) -> Option<gimli::Dwarf<DwarfReader>> {
    let dwarf = gimli::Dwarf::load(|id| {
        Ok::<_, ()>(DwarfReader::new(
            debug_section(file, id.name()).unwrap_or_default(),
            gimli::LittleEndian,
        ))
    });
    dwarf.ok()
}

fn debug_section(file: &[u8], name: &str) -> Option<Arc<[u8]>> {
    let (_, section) = crate::elf::sections(file).ok()?.section_by_name(LE, name.as_bytes())?;
    let Some((header, offset, size)) = section.compression(LE, file).ok()? else {
        return Some(section.data(LE, file).ok()?.into());
    };
    let method = match header.ch_type(LE) {
        elf::ELFCOMPRESS_ZLIB => Method::Zlib,
        elf::ELFCOMPRESS_ZSTD => Method::Zstd,
        _ => return None,
    };
    let stream = crate::error::slice(file, offset, size, "a section").ok()?;
    Some(expand(method, stream, header.ch_size(LE))?.data.into())
}
