//! The functions of libamdhip64, found at run time or, with the feature `link`, by the linker.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

use libloading::Library;

use crate::HipError;

/// A `hipModule_t`, `hipFunction_t`, `hipStream_t` or pointer. HIP lets any thread use them.
pub(super) type Handle = usize;

/// `hipLimitStackSize`.
pub(super) const STACK_LIMIT: c_int = 0;

/// The one function that ROCm 5.2 lacks.
#[cfg(any(feature = "cli", not(feature = "link")))]
const OPTIONAL: &str = "hipDeviceSetLimit";

/// Declares the table, with a method for each function that turns its status into a `Result`.
macro_rules! functions {
    ($($name:ident($($parameter:ident: $type:ty),*);)*) => {
        #[allow(non_snake_case)]
        pub(super) struct Api {
            $($name: unsafe extern "C" fn($($type),*) -> c_int,)*
            /// The runtime, and through it the libraries that it needs. It is never unloaded.
            pub library: Library,
        }

        #[allow(non_snake_case, clippy::too_many_arguments)]
        impl Api {
            $(pub unsafe fn $name(&self, $($parameter: $type),*) -> Result<(), HipError> {
                // SAFETY: the caller keeps to the function's contract.
                match unsafe { (self.$name)($($parameter),*) } {
                    0 => Ok(()),
                    code => Err(HipError::Call { call: stringify!($name), code }),
                }
            })*

            #[cfg(not(feature = "link"))]
            fn find() -> Result<Self, HipError> {
                let (library, path) = super::locate::runtime()?;
                Self::of_library(library, &path)
            }

            #[cfg(any(feature = "cli", not(feature = "link")))]
            fn of_library(library: Library, path: &std::path::Path) -> Result<Self, HipError> {
                let missing = |function| HipError::MissingFunction { path: path.into(), function };
                Ok(Self {
                    // SAFETY: the type is the function's in hip_runtime_api.h, and the table keeps the library.
                    $($name: match unsafe { library.get(stringify!($name)) } {
                        Ok(function) => *function,
                        Err(_) if stringify!($name) == OPTIONAL => {
                            extern "C" fn unsupported($(_: $type),*) -> c_int {
                                crate::error::hip::code::NOT_SUPPORTED
                            }
                            unsupported
                        }
                        Err(_) => return Err(missing(stringify!($name))),
                    },)*
                    library,
                })
            }

            #[cfg(feature = "link")]
            fn find() -> Result<Self, HipError> {
                Ok(Self {
                    // SAFETY: the C signature is the same. hip-sys returns a Rust enum, for which a code newer than
                    // its bindings would be undefined behaviour, so only the address is taken from it.
                    $($name: unsafe {
                        std::mem::transmute::<*const (), unsafe extern "C" fn($($type),*) -> c_int>(
                            hip_sys::hiprt::$name as *const (),
                        )
                    },)*
                    library: libloading::os::unix::Library::this().into(),
                })
            }
        }
    };
}

functions! {
    hipInit(flags: c_uint);
    hipRuntimeGetVersion(version: *mut c_int);
    hipGetDeviceCount(count: *mut c_int);
    hipSetDevice(device: c_int);
    hipGetDeviceProperties(properties: *mut c_void, device: c_int);
    hipDeviceGetAttribute(value: *mut c_int, attribute: c_int, device: c_int);
    hipDeviceGetLimit(value: *mut usize, limit: c_int);
    hipDeviceSetLimit(limit: c_int, value: usize);
    hipMalloc(address: *mut Handle, bytes: usize);
    hipFree(address: Handle);
    hipHostMalloc(address: *mut *mut u8, bytes: usize, flags: c_uint);
    hipHostGetDevicePointer(address: *mut Handle, host: *mut u8, flags: c_uint);
    hipHostFree(address: Handle);
    hipMemGetAddressRange(base: *mut Handle, bytes: *mut usize, address: Handle);
    hipMemset(to: Handle, value: c_int, bytes: usize);
    hipMemcpyHtoD(to: Handle, from: *const u8, bytes: usize);
    hipMemcpyDtoH(to: *mut u8, from: Handle, bytes: usize);
    hipModuleLoadData(module: *mut Handle, image: *const u8);
    hipModuleUnload(module: Handle);
    hipModuleGetFunction(function: *mut Handle, module: Handle, name: *const c_char);
    hipModuleGetGlobal(address: *mut Handle, bytes: *mut usize, module: Handle, name: *const c_char);
    hipStreamCreateWithFlags(stream: *mut Handle, flags: c_uint);
    hipStreamSynchronize(stream: Handle);
    hipModuleLaunchKernel(
        function: Handle, grid_x: c_uint, grid_y: c_uint, grid_z: c_uint, block_x: c_uint, block_y: c_uint,
        block_z: c_uint, shared: c_uint, stream: Handle, parameters: *mut *mut c_void, extra: *mut *mut c_void
    );
}

static API: OnceLock<Result<Api, HipError>> = OnceLock::new();

impl Api {
    /// The process's one runtime, loaded on first use.
    pub fn get() -> Result<&'static Self, HipError> {
        API.get_or_init(Self::find).as_ref().map_err(HipError::clone)
    }

    /// Makes `library` that runtime, unless there is one already.
    #[cfg(feature = "cli")]
    pub fn adopt(library: Library, path: &std::path::Path) -> Result<(), HipError> {
        API.get_or_init(|| Self::of_library(library, path));
        Self::get().map(drop)
    }

    /// The address of a function in the driver's library.
    pub fn driver_function(&self, name: &str) -> Option<usize> {
        // The order in which HIP's own imports are bound, so that this reaches the same HSA runtime.
        let scopes = [&Library::from(libloading::os::unix::Library::this()), &self.library];
        // SAFETY: only the address is taken.
        let found = scopes.iter().find_map(|scope| unsafe { scope.get::<*const ()>(name) }.ok());
        found.map(|function| function.expose_provenance())
    }
}

/// The value that `call` writes through its pointer.
pub(super) fn fetch<T: Default>(
    call: impl FnOnce(*mut T) -> Result<(), HipError>,
) -> Result<T, HipError> {
    let mut value = T::default();
    call(&raw mut value).map(|()| value)
}
