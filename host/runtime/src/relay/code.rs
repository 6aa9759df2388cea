//! The program's code on its way to AMD's runtime, and its kernels by the handles that launches give.
//!
//! An object with buffered printf is edited before HIP sees it, so that the buffer becomes a last
//! argument of its kernels. A registered bundle is only searched for that; it is read in full at the
//! first launch of one of its kernels.

use std::collections::BTreeMap;
use std::ffi::CString;
use std::sync::{Arc, Mutex, OnceLock};

use hiprun::internal::Speaker;
use hiprun_object::{
    Container, Edits, Entry, Hidden, Kernel, KernelKind, Object, Symbol, SymbolKind, Target,
    write_bundle,
};

use super::{amd, stack};
use crate::abi::*;
use crate::state::lock;

/// By the handle that AMD's runtime gave.
static BINARIES: Mutex<BTreeMap<Handle, Arc<Binary>>> = Mutex::new(BTreeMap::new());
/// By a kernel's handle, or the host address that the compiler gave it.
static FUNCTIONS: Mutex<BTreeMap<Handle, Function>> = Mutex::new(BTreeMap::new());

/// One source file's code, or one module.
struct Binary {
    handle: Handle,
    code: Code,
    /// The registered variables, by symbol.
    variables: Mutex<BTreeMap<String, Address>>,
    /// Where the registered managed variables lie, by symbol.
    managed: Mutex<BTreeMap<String, Address>>,
    /// For each GPU.
    images: Mutex<BTreeMap<i32, Option<Arc<Image>>>>,
}

pub struct Code {
    source: Source,
    /// What HIP is given in place of the program's image.
    pub edited: Option<Vec<u8>>,
}

enum Source {
    Registered(Container),
    /// A copy, since the program may free an image once it is loaded.
    Module(Arc<Object>),
}

struct Function {
    binary: Arc<Binary>,
    name: String,
    /// For each GPU that it has been launched on.
    known: Vec<(i32, Option<Known>)>,
}

/// An object as it is loaded on one GPU.
pub struct Image {
    /// Without the edits.
    pub object: Arc<Object>,
    pub edits: Edits,
    pub device: i32,
    pub target: String,
    binary: std::sync::Weak<Binary>,
    base: OnceLock<Option<u64>>,
    speaker: OnceLock<Speaker>,
}

/// A kernel whose code has been read.
#[derive(Clone)]
pub struct Known {
    pub image: Arc<Image>,
    index: usize,
}

impl Known {
    pub fn kernel(&self) -> &Kernel {
        &self.image.object.kernels()[self.index]
    }

    /// Whether it takes hiprun's printf buffer as one more argument.
    pub fn takes_buffer(&self) -> bool {
        self.image.edits.printf && prints(self.kernel())
    }
}

pub fn prints(kernel: &Kernel) -> bool {
    kernel.hidden_offset(Hidden::PrintfBuffer).is_some()
}

fn edits_for(object: &Object) -> Edits {
    let printers = || object.kernels().iter().filter(|kernel| prints(kernel));
    let is_dynamic = object.kernels().iter().any(|kernel| kernel.descriptor.dynamic_stack);
    Edits {
        // HIP launches constructors and destructors itself, and would pass them no buffer.
        printf: printers().next().is_some() && printers().all(|it| it.kind == KernelKind::Normal),
        stack: stack::to_write_in().filter(|_| is_dynamic),
        ..Edits::default()
    }
}

fn edited(object: &Object) -> Option<hiprun_object::Result<Vec<u8>>> {
    let edits = edits_for(object);
    let edit = || Ok(object.edited(&edits)?.bytes().to_vec());
    (edits.printf || edits.stack.is_some()).then(edit)
}

/// The bundle with its objects edited, if any needs that and all can be.
fn edited_bundle(container: &Container) -> Option<Vec<u8>> {
    let may_need_edits =
        |entry: &Entry| stack::to_write_in().is_some() || entry.mentions(b"hidden_printf_buffer");
    container.entries().iter().find(|entry| may_need_edits(entry))?;
    let mut objects = Vec::new();
    let mut is_changed = false;
    for entry in container.entries() {
        let object = entry.object().ok()?;
        let bytes = edited(&object).transpose().ok()?;
        is_changed |= bytes.is_some();
        objects.push((entry.target().clone(), bytes.unwrap_or_else(|| object.bytes().to_vec())));
    }
    let mut bundle = Vec::new();
    write_bundle(&objects, &mut bundle).ok()?;
    is_changed.then_some(bundle)
}

impl Code {
    pub fn registered(container: Container) -> Self {
        Self { edited: edited_bundle(&container), source: Source::Registered(container) }
    }

    /// What HIP will load of `container` on the calling thread's GPU.
    pub fn module(container: &Container) -> Option<Self> {
        let object = object_for(container, &target_of(amd::device())?)?;
        let edited = edited(&object).and_then(Result::ok);
        Some(Self { edited, source: Source::Module(object) })
    }

    /// Notes that HIP has taken it.
    pub fn add(self, handle: Handle) {
        let binary = Binary {
            handle,
            code: self,
            variables: Mutex::default(),
            managed: Mutex::default(),
            images: Mutex::default(),
        };
        lock(&BINARIES).insert(handle, binary.into());
    }
}

fn object_for(container: &Container, target: &Target) -> Option<Arc<Object>> {
    let bytes = container.entries_for(target).first()?.bytes().ok()?;
    Some(Object::parse(bytes.to_vec()).ok()?.into())
}

fn target_of(device: i32) -> Option<Target> {
    static TARGETS: Mutex<BTreeMap<i32, Option<Target>>> = Mutex::new(BTreeMap::new());
    let ask = || {
        amd::aside(device, || hiprun::internal::hosted::target(device as usize).ok()?.parse().ok())
    };
    lock(&TARGETS).entry(device).or_insert_with(ask).clone()
}

/// Runs `unload`, after which HIP no longer reads the code.
pub fn remove<T>(handle: Handle, unload: impl FnOnce() -> T) -> T {
    let binary = lock(&BINARIES).remove(&handle);
    if binary.is_some() {
        lock(&FUNCTIONS).retain(|_, function| function.binary.handle != handle);
    }
    unload()
}

/// As in HIP, the first kernel to have a key keeps it.
pub fn add_function(binary: Handle, key: Handle, name: String) {
    if let Some(binary) = lock(&BINARIES).get(&binary).cloned() {
        lock(&FUNCTIONS).entry(key).or_insert(Function { binary, name, known: Vec::new() });
    }
}

/// Gives the kernel that has `key` a second one.
pub fn add_alias(key: Handle, alias: Handle) {
    let found = lock(&FUNCTIONS).get(&key).map(|it| (it.binary.handle, it.name.clone()));
    if let Some((binary, name)) = found {
        add_function(binary, alias, name);
    }
}

pub fn add_variable(binary: Handle, key: Address, name: String) {
    if let Some(binary) = lock(&BINARIES).get(&binary) {
        lock(&binary.variables).insert(name, key);
    }
}

pub fn add_managed(binary: Handle, name: String, address: Address) {
    if let Some(binary) = lock(&BINARIES).get(&binary) {
        lock(&binary.managed).insert(name, address);
    }
}

/// Gives nothing for a kernel whose code hiprun has not seen or cannot read. Such code is not edited.
pub fn kernel(key: Handle, device: i32) -> Option<Known> {
    let functions = lock(&FUNCTIONS);
    let function = functions.get(&key)?;
    if let Some((_, known)) = function.known.iter().find(|known| known.0 == device) {
        return known.clone();
    }
    let binary = function.binary.clone();
    let name = function.name.clone();
    drop(functions);

    let known = binary.image(device).and_then(|image| {
        let index = image.object.kernels().iter().position(|kernel| kernel.name == name)?;
        Some(Known { image, index })
    });
    lock(&FUNCTIONS).get_mut(&key)?.known.push((device, known.clone()));
    known
}

impl Binary {
    fn image(self: &Arc<Self>, device: i32) -> Option<Arc<Image>> {
        let read = || {
            let target = target_of(device)?;
            let object = match &self.code.source {
                Source::Registered(container) => object_for(container, &target)?,
                Source::Module(object) => object.clone(),
            };
            Some(Arc::new(Image {
                edits: self.code.edited.as_ref().map(|_| edits_for(&object)).unwrap_or_default(),
                object,
                device,
                target: target.to_string(),
                binary: Arc::downgrade(self),
                base: OnceLock::new(),
                speaker: OnceLock::new(),
            }))
        };
        lock(&self.images).entry(device).or_insert_with(read).clone()
    }

    /// Where HIP has put one of `symbols`. It answers only for a variable that has a key on the host.
    fn locate<'a>(&self, symbols: &[&'a Symbol]) -> Option<(&'a Symbol, Address)> {
        let mut variables = lock(&self.variables);
        let registered = symbols.iter().find(|symbol| variables.contains_key(&symbol.name));
        let symbol = *registered.or(symbols.first())?;
        let name = CString::new(symbol.name.clone()).ok()?;
        let mut address: Address = 0;
        let status = if let Source::Module(_) = self.code.source {
            let mut bytes = 0_u64;
            amd!(hipModuleGetGlobal(&raw mut address, &raw mut bytes, self.handle, name.as_ptr()))
        } else {
            let key = *variables.entry(symbol.name.clone()).or_insert_with(|| {
                // The name's own address serves as the key, and HIP may keep both.
                let name = name.into_raw();
                amd!(__hipRegisterVar(
                    self.handle,
                    name,
                    name,
                    name,
                    0_i32,
                    symbol.size,
                    0_i32,
                    0_i32
                ));
                name.addr() as Address
            });
            amd!(hipGetSymbolAddress(&raw mut address, key))
        };
        (status == hipSuccess).then_some((symbol, address))
    }
}

impl Image {
    /// Where its address 0 lies. HIP tells the address of a variable only, and clang gives every HIP object one.
    pub fn base(&self) -> Option<u64> {
        *self.base.get_or_init(|| {
            let binary = self.binary.upgrade()?;
            let managed = self.object.managed_variables();
            let mut symbols = Vec::from_iter(self.object.symbols());
            symbols.retain(|symbol| {
                let is_variable =
                    symbol.kind == SymbolKind::Object && !symbol.name.ends_with(".kd");
                let is_moved =
                    managed.iter().any(|(pointer, _)| pointer.name == symbol.variable_name());
                symbol.exported && symbol.size > 0 && is_variable && !is_moved
            });
            let (symbol, address) = amd::aside(self.device, || binary.locate(&symbols))?;
            address.checked_sub(symbol.address)
        })
    }

    /// Where a managed variable of registered code lies.
    pub fn managed(&self, symbol: &str) -> Option<Address> {
        lock(&self.binary.upgrade()?.managed).get(symbol).copied()
    }

    pub fn speaker(&self) -> &Speaker {
        self.speaker.get_or_init(|| Speaker::new(self.object.clone(), self.base()))
    }
}
