//! A code object that HIP has loaded.

use std::ffi::CString;
use std::sync::{Arc, OnceLock};

use hiprun_object::{Object, Symbol, SymbolKind};

use super::api::{Handle, fetch};
use super::gpu::{Gpu, Resource};
use super::launch;
use super::memory::{DeviceMemory, Owner};
use crate::HipError;
use crate::Result;
use crate::backend::{Dispatch, Dispatched, Host, Memory, Program};
use crate::error::hip::code;

/// ROCm 6.0 and 6.1 are known to refuse code object v6, and 6.3 to take it.
const FIRST_WITH_VERSION_6: (u32, u32) = (6, 3);

pub(super) struct Module {
    owner: Arc<Owner>,
    handle: Handle,
    object: Arc<Object>,
    base: OnceLock<Option<u64>>,
}

impl Module {
    pub fn load(gpu: &Arc<Gpu>, object: Object) -> Result<Self, HipError> {
        let api = gpu.enter()?;
        let version = object.version();
        let older = (gpu.release < FIRST_WITH_VERSION_6).then(|| object.as_version_5()).flatten();
        let object = Arc::new(older.unwrap_or(object));
        // SAFETY: HIP takes no length and trusts the ELF headers, which parsing has checked. The owner keeps the bytes.
        let loaded =
            fetch(|module| unsafe { api.hipModuleLoadData(module, object.bytes().as_ptr()) });
        let handle = loaded.map_err(|error| match error {
            HipError::Call {
                code:
                    code::INVALID_IMAGE
                    | code::NO_BINARY_FOR_GPU
                    | code::INVALID_KERNEL_FILE
                    | code::OBJECT_INIT_FAILED,
                ..
            } => HipError::ObjectRefused {
                object: format!("{} v{version}", object.target()),
                gpu: gpu.description.target.clone(),
                version: gpu.version(),
            },
            other => other,
        })?;
        let owner = Owner::new(gpu, Resource::Module(handle, object.clone()));
        // Now, so that it does not count against the first launch's time limit.
        gpu.stream()?;
        Ok(Self { owner, handle, object, base: OnceLock::new() })
    }

    fn variable(&self, symbol: &Symbol) -> Result<DeviceMemory, HipError> {
        let api = self.owner.gpu.enter()?;
        let mut size = 0;
        // SAFETY: the module is loaded, and the pointers are to a pointer, a size and a C string.
        let address = look_up(symbol.variable_name(), |address, name| unsafe {
            api.hipModuleGetGlobal(address, &raw mut size, self.handle, name.as_ptr())
        })?;
        Ok(DeviceMemory { owner: self.owner.clone(), address, size })
    }

    /// Reads from the image. HIP knows its exported variables alone, but what cannot change is in our copy too.
    fn peek_image(&self, address: u64, into: &mut [u8]) -> Option<usize> {
        let Some(symbol) = self.object.symbol_at(address).filter(|symbol| is_variable(symbol))
        else {
            return peek_constants(&self.object, address, into);
        };
        let count = into.len().min((symbol.address + symbol.size - address) as usize);
        self.variable(symbol).ok()?.read(address - symbol.address, &mut into[..count]).ok()?;
        Some(count)
    }

    fn peek_allocation(&self, address: Handle, into: &mut [u8]) -> Result<usize, HipError> {
        let api = self.owner.gpu.enter()?;
        let mut size = 0;
        // SAFETY: HIP would read an address that it does not know as host memory, so only a range that it names is copied.
        unsafe {
            let start = fetch(|start| api.hipMemGetAddressRange(start, &raw mut size, address))?;
            let count = into.len().min((start + size).saturating_sub(address));
            api.hipMemcpyDtoH(into.as_mut_ptr(), address, count).map(|()| count)
        }
    }
}

/// Reads from our copy of the image what neither a kernel nor the host can have changed.
pub(super) fn peek_constants(object: &Object, address: u64, into: &mut [u8]) -> Option<usize> {
    let section = object.section_at(address).filter(|section| !section.writable)?;
    if object.symbol_at(address).is_some_and(is_variable) {
        return None;
    }
    let count = into.len().min((section.range.end - address) as usize);
    into[..count].copy_from_slice(object.read(address, count as u64)?);
    Some(count)
}

fn is_variable(symbol: &Symbol) -> bool {
    symbol.exported && symbol.kind == SymbolKind::Object && !symbol.name.ends_with(".kd")
}

fn look_up(
    name: &str,
    call: impl FnOnce(*mut Handle, &CString) -> Result<(), HipError>,
) -> Result<Handle, HipError> {
    let missing = || HipError::NoSymbol { name: name.to_owned() };
    let text = CString::new(name).map_err(|_| missing())?;
    fetch(|handle| call(handle, &text)).map_err(|error| match error {
        HipError::Call { code: code::NOT_FOUND, .. } => missing(),
        other => other,
    })
}

impl Program for Module {
    /// HIP tells the address of a variable only. clang gives every HIP object one, `__hip_cuid_*`.
    fn base(&self) -> Option<u64> {
        *self.base.get_or_init(|| {
            // HIP moves managed variables out of the image.
            let managed = self.object.managed_variables();
            let is_moved = |symbol: &Symbol| {
                managed.iter().any(|(pointer, _)| pointer.name == symbol.variable_name())
            };
            let mut variables = self
                .object
                .symbols()
                .iter()
                .filter(|symbol| is_variable(symbol) && symbol.size > 0 && !is_moved(symbol));
            variables.find_map(|symbol| {
                self.variable(symbol).ok()?.address().checked_sub(symbol.address)
            })
        })
    }

    fn global(&self, symbol: &Symbol) -> Result<Arc<dyn Memory>> {
        Ok(Arc::new(self.variable(symbol)?))
    }

    fn peek(&self, address: u64, into: &mut [u8]) -> usize {
        let in_image = self.base().and_then(|base| address.checked_sub(base));
        match in_image.filter(|&offset| offset < self.object.image_size()) {
            Some(offset) => self.peek_image(offset, into).unwrap_or(0),
            None => self.peek_allocation(address as Handle, into).unwrap_or(0),
        }
    }

    fn dispatch(&self, dispatch: &Dispatch, host: &mut Host) -> Result<Dispatched> {
        let gpu = &self.owner.gpu;
        let api = gpu.enter()?;
        // After a fault HIP can no longer be asked, and string literals are still wanted.
        self.base();
        // SAFETY: the module is loaded, and the pointers are to a handle and a C string.
        let function = look_up(dispatch.kernel, |function, name| unsafe {
            api.hipModuleGetFunction(function, self.handle, name.as_ptr())
        })?;
        let mut kernels = self.object.kernels().iter();
        let has_arguments =
            kernels.any(|kernel| kernel.name == dispatch.kernel && !kernel.args.is_empty());
        let end = launch::run(gpu, function, has_arguments, dispatch, host)?;
        Ok(Dispatched {
            halt: end,
            wave_instructions: None,
            stack_peak: None,
            inspection: Default::default(),
        })
    }
}
