//! Executables: one loaded code object each, and its exported symbols.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::sync::{Mutex, OnceLock};

use hiprun_emulator::Image;
use hiprun_object::{Object, SymbolKind};

use crate::agent::Agent;
use crate::gpu::Gpu;
use crate::{Answer, Status, UserData, iterate, lock, unsupported};

/// What `hsa_code_object_reader_t` points to.
struct Reader(Vec<u8>);

/// What `hsa_executable_t` points to.
#[derive(Default)]
struct Executable(OnceLock<(Image, Vec<Symbol>)>);

/// What `hsa_executable_symbol_t` points to.
struct Symbol {
    name: String,
    address: u64,
    size: u32,
    constant: bool,
    /// For a kernel, whether its descriptor asks for a dynamic stack.
    dynamic_stack: Option<bool>,
}

/// Kernels' names by the addresses of their descriptors, for messages alone.
static KERNEL_NAMES: Mutex<BTreeMap<u64, String>> = Mutex::new(BTreeMap::new());

pub fn kernel_name(descriptor: u64) -> String {
    lock(&KERNEL_NAMES).get(&descriptor).cloned().unwrap_or_else(|| format!("{descriptor:#x}"))
}

impl Executable {
    fn symbols(&self) -> &[Symbol] {
        self.0.get().map_or(&[], |(_, symbols)| symbols)
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_code_object_reader_create_from_memory(
    file: *const u8,
    size: usize,
    reader: Answer,
) -> Status {
    // SAFETY: the caller passes `size` bytes.
    reader.give(Box::new(Reader(unsafe { std::slice::from_raw_parts(file, size) }.to_vec())))
}

#[unsafe(no_mangle)]
extern "C" fn hsa_code_object_reader_destroy(_reader: Box<Reader>) -> Status {
    Status::SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn hsa_executable_create_alt(
    _profile: u32,
    _rounding: u32,
    _options: *const c_char,
    executable: Answer,
) -> Status {
    executable.give(Box::<Executable>::default())
}

#[unsafe(no_mangle)]
extern "C" fn hsa_executable_destroy(_executable: Box<Executable>) -> Status {
    Status::SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn hsa_executable_load_agent_code_object(
    executable: &Executable,
    _agent: Agent,
    reader: &Reader,
) -> Status {
    let gpu = Gpu::get();
    let invalid = |error: &dyn std::error::Error| {
        eprintln!("hsa-standin: {error}");
        Status::INVALID_CODE_OBJECT
    };
    let object = match Object::parse(reader.0.clone()) {
        Ok(object) if object.target().fits(&gpu.target) => object,
        Ok(_) => return Status::INCOMPATIBLE_ARGUMENTS,
        Err(error) => return invalid(&error),
    };
    let image = match gpu.emulator.load(&object) {
        Ok(image) => image,
        Err(error) => return invalid(&error),
    };
    let symbols = exported(&object, image.base());
    let names = object
        .kernels()
        .iter()
        .map(|kernel| (image.base() + kernel.descriptor_address, kernel.name.clone()));
    lock(&KERNEL_NAMES).extend(names);
    match executable.0.set((image, symbols)) {
        Ok(()) => Status::SUCCESS,
        Err(_) => unsupported(format_args!("a second code object in one executable")),
    }
}

fn exported(object: &Object, base: u64) -> Vec<Symbol> {
    let kernels: BTreeMap<_, _> =
        object.kernels().iter().map(|kernel| (&kernel.symbol, &kernel.descriptor)).collect();
    let is_writable = |address| {
        object.segments().iter().any(|part| part.writable && part.range.contains(address))
    };
    let symbols = object
        .symbols()
        .iter()
        .filter(|symbol| symbol.exported && symbol.kind == SymbolKind::Object);
    symbols
        .map(|symbol| Symbol {
            name: symbol.name.clone(),
            address: base + symbol.address,
            size: symbol.size as u32,
            constant: !is_writable(&symbol.address),
            dynamic_stack: kernels.get(&symbol.name).map(|descriptor| descriptor.dynamic_stack),
        })
        .collect()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_executable_get_symbol_by_name(
    executable: &Executable,
    name: *const c_char,
    _agent: *const Agent,
    answer: Answer,
) -> Status {
    // SAFETY: the caller passes a C string.
    let name = unsafe { CStr::from_ptr(name) }.to_bytes();
    let found = executable.symbols().iter().find(|symbol| symbol.name.as_bytes() == name);
    found.map_or(Status::INVALID_SYMBOL_NAME, |symbol| answer.give(symbol))
}

#[unsafe(no_mangle)]
extern "C" fn hsa_executable_iterate_symbols(
    executable: &Executable,
    visit: extern "C" fn(&Executable, &Symbol, UserData) -> Status,
    data: UserData,
) -> Status {
    iterate(executable.symbols(), |symbol| visit(executable, symbol, data))
}

#[unsafe(no_mangle)]
extern "C" fn hsa_executable_symbol_get_info(
    symbol: &Symbol,
    attribute: u32,
    answer: Answer,
) -> Status {
    match attribute {
        // The kind: 0 for a variable, 1 for a kernel.
        0 => answer.give(u32::from(symbol.dynamic_stack.is_some())),
        1 => answer.give(symbol.name.len() as u32),
        2 => answer.give_text(&symbol.name, symbol.name.len()),
        9 => answer.give(symbol.size),
        10 => answer.give(symbol.constant),
        15 => answer.give(symbol.dynamic_stack == Some(true)),
        // The address of a variable, and of a kernel's descriptor.
        21 | 22 => answer.give(symbol.address),
        _ => unsupported(format_args!("symbol attribute {attribute}")),
    }
}
