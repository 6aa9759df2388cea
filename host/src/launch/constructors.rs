//! Which kernels construct an object's globals.
//!
//! LLVM adds an init kernel that calls each function in `.init_array`. For C++ objects, clang makes
//! the source file's initializer an init kernel itself, and lists that in the array too. Launching
//! both would construct twice, the second time by calling a kernel as if it were a function.

use hiprun_object::{Kernel, KernelKind, Object};

use crate::{Cause, Device, Error};

const ARRAY_WALKER: &str = "amdgcn.device.init";

#[derive(Debug, thiserror::Error)]
enum ConstructorError {
    #[error(
        "the file has both constructor functions and globals with C++ constructors, and the compiler's code \
         for that calls the kernel `{0}` as a function; use only one of the two"
    )]
    Mixed(String),
    #[error(
        "HIP cannot load this file, since the compiler did not export `{0}`, the kernel that runs its C++ constructors; \
         initialize the globals in an `__attribute__((constructor))` function, or use the emulator"
    )]
    NotExported(String),
}

impl From<ConstructorError> for Error {
    fn from(error: ConstructorError) -> Self {
        Self::Constructors(Cause::new(error))
    }
}

/// The kernels to launch, in order.
pub(crate) fn kernels<'a>(object: &'a Object, device: &Device) -> Result<Vec<&'a Kernel>, Error> {
    let kernels = object.kernels().iter();
    let mut kernels = Vec::from_iter(kernels.filter(|kernel| kernel.kind == KernelKind::Init));
    let Some(initializer) = kernels.iter().find(|kernel| kernel.name != ARRAY_WALKER) else {
        return Ok(kernels);
    };
    let name = initializer.name.clone();
    let descriptor = object.symbol_at(initializer.descriptor_address);
    if !device.abilities().finds_local_kernels && descriptor.is_none_or(|symbol| !symbol.exported) {
        return Err(ConstructorError::NotExported(name).into());
    }
    let array = init_array(object);
    let place = |kernel: &&Kernel| array.iter().position(|&entry| entry == kernel.entry_address());
    match kernels.iter().filter_map(place).count() {
        0 => {}
        listed if listed == array.len() => {
            kernels.retain(|kernel| kernel.name != ARRAY_WALKER);
            kernels.sort_by_key(place);
        }
        _ => return Err(ConstructorError::Mixed(name).into()),
    }
    Ok(kernels)
}

/// The addresses in `.init_array`. Relocations that cannot be read fail the load itself.
fn init_array(object: &Object) -> Vec<u64> {
    let mut sections = object.sections().iter();
    let Some(array) = sections.find(|section| section.name == ".init_array") else {
        return Vec::new();
    };
    let mut pointers = Vec::from_iter(object.stored_pointers().unwrap_or_default());
    pointers.retain(|(slot, _)| array.range.contains(slot));
    pointers.sort_unstable();
    pointers.into_iter().map(|(_, entry)| entry).collect()
}
