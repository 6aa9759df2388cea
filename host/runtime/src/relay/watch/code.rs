//! Registering and loading code, and finding functions.

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use hiprun::internal::MemoryKind;
use hiprun_object::{Container, demangle};

use crate::abi::*;
use crate::loader;
use crate::relay::code::{self, Code};
use crate::relay::{amd, capture, flight, graphs, memory};
use crate::state::process;
use crate::state::registry::{self, Wrapper};

watched!(
    fn __hipRegisterFatBinary(_name, next, wrapper: In<Wrapper>) -> Handle {
        let Some((original, container)) = wrapper.get().ok().and_then(|original| {
            Some((original, registry::container_at(original.bundle().ok()?).ok()?))
        }) else {
            return next(wrapper);
        };
        let code = Code::registered(container);
        let handle = next(match &code.edited {
            Some(bundle) => In::lend(vec![original.with_bundle(In::lend(bundle))].leak()),
            None => wrapper,
        });
        code.add(handle);
        handle
    }

    fn __hipUnregisterFatBinary(_name, next, binary: Handle) -> () {
        // HIP waits here too, but would keep a fault to itself.
        if !process::is_forked() && !flight::running().is_empty() && !graphs::is_any_recording() {
            capture::synchronize();
        }
        code::remove(binary, || next(binary));
    }

    fn __hipRegisterFunction(
        _name, next, binary: Handle, key: Address, other_name: Text, name: Text, limit: u32,
        a: Address, b: Address, c: Address, d: Address, e: Address,
    ) -> () {
        next(binary, key, other_name, name, limit, a, b, c, d, e);
        code::add_function(binary, key, name.to_string().unwrap_or_default());
    }

    fn __hipRegisterVar(
        _name, next, binary: Handle, key: Address, name: Text, other_name: Text, is_extern: i32,
        bytes: u64, is_constant: i32, is_global: i32,
    ) -> () {
        next(binary, key, name, other_name, is_extern, bytes, is_constant, is_global);
        code::add_variable(binary, key, name.to_string().unwrap_or_default());
    }

    fn __hipRegisterManagedVar(
        _name, next, binary: Handle, pointer: Out<Address>, value: In<u8>, name: Text, bytes: u64,
        alignment: u32,
    ) -> () {
        next(binary, pointer, value, name, bytes, alignment);
        if let (Ok(address), Ok(name)) = (pointer.as_input().get(), name.to_string())
            && process::session().capture.is_some()
        {
            let shown = Arc::new(demangle(&name).into_owned());
            memory::add_named(shown, MemoryKind::ManagedGlobal, address, bytes);
            code::add_managed(binary, name, address);
        }
    }

    fn hipModuleLoad(_name, next, module: Out<Handle>, path: Text) -> Status {
        let container = path.get().ok().and_then(|it| Container::open(OsStr::from_bytes(it.to_bytes())).ok());
        load(container, module, &|| next(module, path))
    }

    fn hipModuleLoadData | hipModuleLoadFatBinary(_name, next, module: Out<Handle>, image: In<u8>) -> Status {
        load(registry::container_at(image).ok(), module, &|| next(module, image))
    }

    fn hipModuleLoadDataEx(
        _name, next, module: Out<Handle>, image: In<u8>, count: u32, options: Address, values: Address,
    ) -> Status {
        load(registry::container_at(image).ok(), module, &|| next(module, image, count, options, values))
    }

    fn hipModuleUnload(_name, next, module: Handle) -> Status {
        code::remove(module, || next(module))
    }

    fn hipModuleGetFunction(_name, next, function: Out<Handle>, module: Handle, name: Text) -> Status {
        let status = next(function, module, name);
        if let Some(key) = written(status, function) {
            code::add_function(module, key, name.to_string().unwrap_or_default());
        }
        status
    }

    fn hipModuleEnumerateFunctions(_name, next, functions: Out<Handle>, count: u32, module: Handle) -> Status {
        let status = next(functions, count, module);
        for key in (0..count as usize).filter_map(|index| written(status, functions.at(index))) {
            code::add_function(module, key, amd::kernel_name(key).unwrap_or_default());
        }
        status
    }

    fn hipGetFuncBySymbol(_name, next, function: Out<Handle>, key: Address) -> Status {
        let status = next(function, key);
        if let Some(alias) = written(status, function) {
            code::add_alias(key, alias);
        }
        status
    }

    fn hipGetProcAddress | hipGetProcAddress_spt(
        _name, next, name: Text, address: Out<u64>, version: i32, flags: u64, result: Out<u32>,
    ) -> Status {
        through_us(next(name, address, version, flags, result), address, result)
    }

    fn hipGetDriverEntryPoint | hipGetDriverEntryPoint_spt(
        _name, next, name: Text, address: Out<u64>, flags: u64, result: Out<u32>,
    ) -> Status {
        through_us(next(name, address, flags, result), address, result)
    }
);

/// What a call has given through `place`, if it succeeded and that is not null.
pub fn written(status: Status, place: Out<u64>) -> Option<u64> {
    (status == hipSuccess).then(|| place.as_input().get().ok()).flatten().filter(|&it| it != 0)
}

fn load(container: Option<Container>, module: Out<Handle>, pass_on: &dyn Fn() -> Status) -> Status {
    let code = container.as_ref().and_then(Code::module);
    let status = match code.as_ref().and_then(|code| code.edited.as_ref()) {
        Some(image) => amd!(hipModuleLoadData(module, image.as_ptr())),
        None => pass_on(),
    };
    if let Some((code, handle)) = code.zip(written(status, module)) {
        code.add(handle);
    }
    status
}

/// Makes a function that HIP has looked up our export of that name. HIP may have found that very
/// export, which says nothing of whether it has the function.
fn through_us(status: Status, address: Out<u64>, result: Out<u32>) -> Status {
    let name: Option<&CStr> = written(status, address).and_then(|it| loader::name_at(it as usize));
    let Some(name) = name else { return status };
    if amd::function(name).is_none() {
        address.set_if_wanted(0);
        result.set_if_wanted(HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND);
        return hipErrorInvalidValue;
    }
    if let Some(own) = loader::own_function(name) {
        address.set_if_wanted(own as u64);
    }
    status
}
