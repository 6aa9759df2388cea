//! The program's device code, and its kernels and variables by the keys that the host has for them.
//!
//! A library may register thousands of kernels before `main`, so registering only notes names. A
//! bundle is read when something in it is first used, and then only the object for the device.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use hiprun::internal::DirectModule;
use hiprun_object::{Container, Kernel, KernelKind, Object, SymbolKind, demangle};

use super::caller::Caller;
use super::console::Hold;
use super::handles::{self, Table};
use super::{Failure, Result, crash, device, execution, lock, memory, process, report};
use crate::abi::*;

pub static BINARIES: Table<Binary> = Table::new(hipErrorInvalidHandle);
/// By handle, or by the host address that the compiler gave the kernel.
pub static FUNCTIONS: Table<Function> = Table::new(hipErrorInvalidDeviceFunction);
/// By the address of the host's stand-in for the variable.
static VARIABLES: Table<Variable> = Table::new(hipErrorInvalidSymbol);

/// What the compiler wraps a bundle in.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Wrapper {
    magic: u32,
    version: u32,
    bundle: In<u8>,
    unused: Address,
}

impl Wrapper {
    pub fn bundle(self) -> Result<In<u8>> {
        const BUNDLE: u32 = u32::from_be_bytes(*b"HIPF");
        const ARCHIVED: u32 = u32::from_le_bytes(*b"HIPK");
        match self.magic {
            BUNDLE => Ok(self.bundle),
            ARCHIVED => Err(Failure::lacking("a reader for code in .kpack archives")),
            _ => Err(Failure::lacking("a reader for this program's kind of device code")),
        }
    }

    pub fn with_bundle(self, bundle: In<u8>) -> Self {
        Self { bundle, ..self }
    }
}

/// One source file's code, or one module.
pub struct Binary {
    origin: Origin,
    loaded: OnceLock<Result<Loaded>>,
    members: Mutex<Members>,
}

pub enum Origin {
    /// A bundle in the program or in one of its libraries.
    Registered(In<u8>),
    /// The program's code cannot be read, for this reason.
    Refused(Failure),
    Module,
}

struct Loaded {
    module: DirectModule,
    kernels: HashMap<String, usize>,
}

#[derive(Default)]
struct Members {
    /// The keys in `FUNCTIONS` and `VARIABLES` that were registered with it.
    keys: Vec<Handle>,
    /// The handles that were given out for its kernels.
    functions: BTreeMap<String, Handle>,
    /// The variables that the host has asked for, and all managed ones.
    places: BTreeMap<String, Place>,
}

/// Where a variable lies.
#[derive(Clone, Copy)]
pub struct Place {
    pub address: Address,
    pub bytes: u64,
}

pub struct Function {
    binary: Arc<Binary>,
    /// With a NUL, for `hipKernelNameRef`.
    pub name: std::ffi::CString,
    index: OnceLock<usize>,
}

struct Variable {
    binary: Arc<Binary>,
    name: String,
}

/// Calls `look` with the code of the program and of its libraries.
pub fn with_registered<T>(look: impl FnOnce(&[Container]) -> T) -> T {
    let readable = readable_ranges();
    let open = |binary: Arc<Binary>| match binary.origin {
        Origin::Registered(image) => open_image(image, &readable).ok(),
        _ => None,
    };
    look(&Vec::from_iter(BINARIES.all().into_iter().filter_map(open)))
}

pub fn variable(key: Address) -> Result<Place> {
    let variable = VARIABLES.get(key)?;
    let found = variable.binary.place(&variable.name)?;
    Ok(found.ok_or(hipErrorInvalidSymbol)?)
}

impl Binary {
    pub fn register(origin: Origin) -> Handle {
        BINARIES.add(Self { origin, loaded: OnceLock::new(), members: Mutex::default() })
    }

    pub fn load_file(path: &Path) -> Result<Handle> {
        super::require(path.is_file(), hipErrorFileNotFound)?;
        Self::load_now(&Container::open(path).map_err(bad_image)?)
    }

    pub fn load_image(image: In<u8>) -> Result<Handle> {
        super::require(!image.is_null(), hipErrorInvalidValue)?;
        Self::load_now(&container_at(image)?)
    }

    fn load_now(container: &Container) -> Result<Handle> {
        let binary =
            Self { origin: Origin::Module, loaded: OnceLock::new(), members: Mutex::default() };
        let loaded = binary.load(container)?;
        binary.loaded.get_or_init(|| Ok(loaded));
        Ok(BINARIES.add(binary))
    }

    /// Destroys its globals and makes all keys into it invalid. No kernel of it may be running.
    pub fn unload(self: Arc<Self>, function: &'static str) {
        if let Some(Ok(Loaded { module, .. })) = self.loaded.get() {
            for kernel in module.destructors() {
                if process::check_device().is_ok()
                    && let Err(failure) =
                        execution::run(module.launch(kernel, Vec::new()), Hold::none(), None, None)
                {
                    report::failed_later(&failure);
                }
            }
        }
        let members = std::mem::take(&mut *lock(&self.members));
        for key in members.keys.into_iter().chain(members.functions.into_values()) {
            // A template's kernel has one key in all files, and belongs to the first.
            if FUNCTIONS.get(key).is_ok_and(|function| Arc::ptr_eq(&function.binary, &self)) {
                drop(FUNCTIONS.remove(key));
            }
            if VARIABLES.get(key).is_ok_and(|variable| Arc::ptr_eq(&variable.binary, &self)) {
                drop(VARIABLES.remove(key));
            }
        }
        // The program's destructors may still read its managed variables.
        let is_gone = |place: &&Place| {
            matches!(self.origin, Origin::Module) || memory::space().is_on_device(place.address)
        };
        for place in members.places.values().filter(is_gone) {
            memory::space().free(place.address, Arc::new(Caller::of(function)));
        }
    }

    pub fn is_loaded(&self) -> bool {
        self.loaded.get().is_some()
    }

    pub fn add_function(self: &Arc<Self>, key: Handle, name: &std::ffi::CStr) {
        let function =
            Function { binary: self.clone(), name: name.to_owned(), index: OnceLock::new() };
        FUNCTIONS.insert(key, function.into());
        lock(&self.members).keys.push(key);
    }

    pub fn add_variable(self: &Arc<Self>, key: Address, name: String) {
        VARIABLES.insert(key, Variable { binary: self.clone(), name }.into());
        lock(&self.members).keys.push(key);
    }

    /// Allocates a managed variable at once, since the host may use it before any call. The host
    /// names it by the address of its pointer, or by the address in that.
    pub fn add_managed(
        self: &Arc<Self>,
        pointer: Address,
        name: String,
        value: &[u8],
    ) -> Result<Address> {
        let address = self.managed(&name, value)?;
        self.add_variable(pointer, name.clone());
        self.add_variable(address, name);
        Ok(address)
    }

    fn managed(&self, name: &str, value: &[u8]) -> Result<Address> {
        let mut members = lock(&self.members);
        if let Some(place) = members.places.get(name) {
            return Ok(place.address);
        }
        let address = memory::space().allocate_global(demangle(name).into_owned(), value);
        let address = address.map_err(|error| Failure::explained(hipErrorOutOfMemory, error))?;
        members.places.insert(name.to_owned(), Place { address, bytes: value.len() as u64 });
        Ok(address)
    }

    /// The handle of a module's kernel.
    pub fn function(self: &Arc<Self>, name: &std::ffi::CStr) -> Result<Handle> {
        let text = name.to_string_lossy().into_owned();
        let index = *self.loaded()?.kernels.get(&text).ok_or(hipErrorNotFound)?;
        let add = || {
            let handle = handles::fresh();
            FUNCTIONS.insert(
                handle,
                Function { binary: self.clone(), name: name.to_owned(), index: index.into() }
                    .into(),
            );
            handle
        };
        Ok(*lock(&self.members).functions.entry(text).or_insert_with(add))
    }

    pub fn kernel_count(&self) -> Result<usize> {
        Ok(self.loaded()?.kernels.len())
    }

    /// A variable, by its symbol's name.
    pub fn place(&self, name: &str) -> Result<Option<Place>> {
        let module = &self.loaded()?.module;
        let mut members = lock(&self.members);
        if let Some(place) = members.places.get(name) {
            return Ok(Some(*place));
        }
        let mut symbols = module.object().symbols().iter();
        let Some(symbol) = symbols.find(|it| it.kind == SymbolKind::Object && it.name == name)
        else {
            return Ok(None);
        };
        crash::watch();
        let place =
            Place { address: module.address_of(symbol).map_err(cannot_load)?, bytes: symbol.size };
        memory::space().label_global(place.address, place.bytes, demangle(name).into_owned());
        members.places.insert(name.to_owned(), place);
        Ok(Some(place))
    }

    fn loaded(&self) -> Result<&Loaded> {
        let load = || match &self.origin {
            Origin::Registered(image) => self.load(&container_at(*image)?),
            Origin::Refused(failure) => Err(failure.clone()),
            Origin::Module => unreachable!("a module is loaded at once"),
        };
        self.loaded.get_or_init(load).as_ref().map_err(Failure::clone)
    }

    fn load(&self, container: &Container) -> Result<Loaded> {
        let gpu = device::get_for(Some(container))?;
        let Some(entry) = container.entries_for(&gpu.target).into_iter().next() else {
            let found = Vec::from_iter(container.targets().iter().map(ToString::to_string));
            let message = format!(
                "the code is for {}, and the device is {}; choose another with `--target`",
                found.join(", "),
                gpu.target
            );
            // A program may try one module after another, but cannot do without its own kernels.
            let is_ours = !matches!(self.origin, Origin::Module);
            return Err(Failure { is_ours, ..Failure::explained(hipErrorNoBinaryForGpu, message) });
        };
        // A copy, since the program may free an image once it is loaded.
        let object =
            entry.bytes().and_then(|bytes| Object::parse(bytes.to_vec())).map_err(bad_image)?;
        let module = DirectModule::new(&gpu.device, object);
        self.share_managed(&module)?;
        let kernels = module.object().kernels().iter().enumerate();
        let kernels = kernels.filter(|(_, kernel)| kernel.kind == KernelKind::Normal);
        let kernels = kernels.map(|(index, kernel)| (kernel.name.clone(), index)).collect();
        Ok(Loaded { module, kernels })
    }

    /// Kernels reach a managed variable through a pointer, which must lead to memory that the host has too.
    fn share_managed(&self, module: &DirectModule) -> Result {
        for (pointer, value) in module.object().managed_variables() {
            let mut initial = vec![0; value.size as usize];
            super::transfer::read(module.address_of(value).map_err(cannot_load)?, &mut initial)?;
            let address = self.managed(&pointer.name, &initial)?;
            super::transfer::Transfer::fill(
                module.address_of(pointer).map_err(cannot_load)?,
                address,
                8,
                1,
            )
            .run()?;
        }
        Ok(())
    }
}

impl Function {
    /// Its module, and its index there.
    pub fn locate(&self) -> Result<(&DirectModule, usize)> {
        let loaded = self.binary.loaded()?;
        let index = match self.index.get() {
            Some(index) => index,
            None => {
                let name = self.name.to_string_lossy();
                let index = loaded.kernels.get(&*name).ok_or_else(|| {
                    let message =
                        format!("the code for this target has no kernel `{}`", demangle(&name));
                    Failure::explained(hipErrorInvalidDeviceFunction, message)
                })?;
                self.index.get_or_init(|| *index)
            }
        };
        Ok((&loaded.module, *index))
    }

    pub fn kernel(&self) -> Result<&Kernel> {
        let (module, index) = self.locate()?;
        Ok(&module.object().kernels()[index])
    }
}

fn bad_image(error: hiprun_object::Error) -> Failure {
    use hiprun_object::{Error, Foreign};
    // Some release of HIP loads each of these.
    let is_ours = matches!(
        error,
        Error::Version(_)
            | Error::BundleVersion(_)
            | Error::Compression(_)
            | Error::TooLarge { .. }
            | Error::UnknownMachine(_)
            | Error::Foreign(Foreign::SpirV | Foreign::ExternalDeviceCode)
    );
    Failure { is_ours, ..Failure::explained(hipErrorInvalidImage, error) }
}

fn cannot_load(error: hiprun::Error) -> Failure {
    Failure::ours(hipErrorSharedObjectInitFailed, error)
}

/// The image must stay in place while the container is used.
pub fn container_at(image: In<u8>) -> Result<Container> {
    open_image(image, &readable_ranges())
}

/// An image has no stated length, so its headers are followed as far as memory can be read.
fn open_image(image: In<u8>, readable: &[std::ops::Range<Address>]) -> Result<Container> {
    let start = image.address();
    let range = readable.iter().find(|range| range.contains(&start)).ok_or(hipErrorInvalidImage)?;
    Container::parse_start(image.bytes(0, (range.end - start) as usize)?).map_err(bad_image)
}

/// The process's readable memory, with adjoining mappings joined.
fn readable_ranges() -> Vec<std::ops::Range<Address>> {
    let maps = std::fs::read("/proc/self/maps").unwrap_or_default();
    let mut ranges: Vec<std::ops::Range<Address>> = Vec::new();
    for line in String::from_utf8_lossy(&maps).lines() {
        let Some((start, rest)) = line.split_once('-') else { continue };
        let Some((end, rights)) = rest.split_once(' ') else { continue };
        let [Ok(start), Ok(end)] = [start, end].map(|text| Address::from_str_radix(text, 16))
        else {
            continue;
        };
        match ranges.last_mut() {
            _ if !rights.starts_with('r') => {}
            Some(last) if last.end == start => last.end = end,
            _ => ranges.push(start..end),
        }
    }
    ranges
}
