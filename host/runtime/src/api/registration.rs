//! What compiled programs call from their constructors. That is no use of HIP yet.

use super::guarded;
use crate::abi::*;
use crate::state::registry::{BINARIES, Binary, Origin};
use crate::state::{Failure, process};

/// What the compiler wraps a bundle in.
#[derive(Clone, Copy)]
#[repr(C)]
struct Wrapper {
    magic: u32,
    _version: u32,
    bundle: In<u8>,
}

const BUNDLE: u32 = u32::from_be_bytes(*b"HIPF");
const ARCHIVED: u32 = u32::from_le_bytes(*b"HIPK");

#[unsafe(no_mangle)]
extern "C" fn __hipRegisterFatBinary(wrapper: In<Wrapper>) -> Handle {
    Binary::register(match wrapper.get() {
        Ok(Wrapper { magic: BUNDLE, bundle, .. }) => Origin::Registered(bundle),
        Ok(Wrapper { magic: ARCHIVED, .. }) => {
            Origin::Refused(Failure::lacking("a reader for code in .kpack archives"))
        }
        _ => Origin::Refused(Failure::lacking("a reader for this program's kind of device code")),
    })
}

#[unsafe(no_mangle)]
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

#[unsafe(no_mangle)]
extern "C" fn __hipRegisterFunction(binary: Handle, key: Address, _name: Text, name: Text) {
    guarded("__hipRegisterFunction", &|| {
        BINARIES.get(binary)?.add_function(key, name.get()?);
        Ok(())
    });
}

#[unsafe(no_mangle)]
extern "C" fn __hipRegisterVar(binary: Handle, key: Address, _name: Text, name: Text) {
    guarded("__hipRegisterVar", &|| {
        BINARIES.get(binary)?.add_variable(key, name.to_string()?);
        Ok(())
    });
}

#[unsafe(no_mangle)]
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

#[unsafe(no_mangle)]
extern "C" fn __hipRegisterTexture() {}

#[unsafe(no_mangle)]
extern "C" fn __hipRegisterSurface() {}
