//! What compiled programs call from their constructors. That is no use of HIP yet.

use super::guarded;
use crate::abi::*;
use crate::state::registry::{BINARIES, Binary, Origin, Wrapper};
use crate::state::{Failure, process};

export!(__hipRegisterFatBinary);
extern "C" fn __hipRegisterFatBinary(wrapper: In<Wrapper>) -> Handle {
    let bundle = wrapper.get().map_err(Failure::from).and_then(Wrapper::bundle);
    Binary::register(bundle.map_or_else(Origin::Refused, Origin::Registered))
}

export!(__hipUnregisterFatBinary);
extern "C" fn __hipUnregisterFatBinary(binary: Handle) {
    // A forked child has none of the threads that it would wait for.
    if process::is_forked() {
        return;
    }
    guarded("__hipUnregisterFatBinary", &|| {
        let binary = BINARIES.remove(binary)?;
        if binary.is_loaded() {
            process::drain();
        }
        binary.unload("unloading its library");
        Ok(())
    });
}

export!(__hipRegisterFunction);
extern "C" fn __hipRegisterFunction(binary: Handle, key: Address, _name: Text, name: Text) {
    guarded("__hipRegisterFunction", &|| {
        BINARIES.get(binary)?.add_function(key, name.get()?);
        Ok(())
    });
}

export!(__hipRegisterVar);
extern "C" fn __hipRegisterVar(binary: Handle, key: Address, _name: Text, name: Text) {
    guarded("__hipRegisterVar", &|| {
        BINARIES.get(binary)?.add_variable(key, name.to_string()?);
        Ok(())
    });
}

export!(__hipRegisterManagedVar);
extern "C" fn __hipRegisterManagedVar(
    binary: Handle,
    pointer: Out<Address>,
    value: In<u8>,
    name: Text,
    bytes: usize,
) {
    guarded("__hipRegisterManagedVar", &|| {
        let key = pointer.as_input().address();
        pointer.set(BINARIES.get(binary)?.add_managed(
            key,
            name.to_string()?,
            value.bytes(0, bytes)?,
        )?)
    });
}

// Declaring a texture or a surface does no harm. Binding one is refused.

export!(__hipRegisterTexture);
extern "C" fn __hipRegisterTexture() {}

export!(__hipRegisterSurface);
extern "C" fn __hipRegisterSurface() {}
