//! Modules, the attributes of kernels, and occupancy.

use std::ffi::{OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::abi::*;
use crate::state::device::{self, COMPUTE_UNITS};
use crate::state::registry::{BINARIES, Binary, FUNCTIONS};
use crate::state::{Result, require, stream};

// The options of a load are for a compiler, and machine code needs none.
functions!(
    #[also(hipLibraryLoadFromFile)]
    fn hipModuleLoad(module: Out<Handle>, path: Text) -> Result {
        module.check()?;
        module.set(Binary::load_file(Path::new(OsStr::from_bytes(path.get()?.to_bytes())))?)
    }

    #[also(hipModuleLoadDataEx, hipModuleLoadFatBinary, hipLibraryLoadData)]
    fn hipModuleLoadData(module: Out<Handle>, image: In<u8>) -> Result {
        module.check()?;
        module.set(Binary::load_image(image)?)
    }

    #[also(hipLibraryUnload)]
    fn hipModuleUnload(call: Call, module: Handle) -> Result {
        let binary = BINARIES.remove(module)?;
        let waited = stream::synchronize_all();
        binary.unload(call.name);
        waited
    }

    #[also(hipLibraryGetKernel)]
    fn hipModuleGetFunction(function: Out<Handle>, module: Handle, name: Text) -> Result {
        function.set(BINARIES.get(module)?.function(name.get()?)?)
    }

    #[also(hipLibraryGetKernelCount)]
    fn hipModuleGetFunctionCount(count: Out<u32>, module: Handle) -> Result {
        count.set(BINARIES.get(module)?.kernel_count()? as u32)
    }

    fn hipModuleGetGlobal(
        address: Out<Address>,
        bytes: Out<u64>,
        module: Handle,
        name: Text,
    ) -> Result {
        let place = BINARIES.get(module)?.place(&name.to_string()?)?.ok_or(hipErrorNotFound)?;
        address.set_if_wanted(place.address);
        bytes.set_if_wanted(place.bytes);
        Ok(())
    }

    // A kernel's key serves as its handle.
    fn hipGetFuncBySymbol(function: Out<Handle>, key: Address) -> Result {
        FUNCTIONS.get(key)?;
        function.set(key)
    }

    fn hipFuncGetAttributes(all: Out<hipFuncAttributes>, function: Handle) -> Result {
        all.set(attributes(function)?)
    }

    fn hipFuncGetAttribute(value: Out<i32>, attribute: u32, function: Handle) -> Result {
        value.set(get_attribute(attribute, function)?)
    }

    fn hipFuncSetAttribute(function: Handle, attribute: u32, value: i32) -> Result {
        check_attribute(function, attribute, value)
    }

    #[also(hipFuncSetSharedMemConfig)]
    fn hipFuncSetCacheConfig(function: Handle, _config: u32) -> Result {
        FUNCTIONS.get(function).map(drop)
    }

    #[also(hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags)]
    #[also(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor)]
    #[also(hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags)]
    fn hipOccupancyMaxActiveBlocksPerMultiprocessor(
        blocks: Out<u32>,
        function: Handle,
        threads: i32,
        shared: u64,
    ) -> Result {
        require(threads > 0, hipErrorInvalidValue)?;
        blocks.set(device::get()?.blocks_per_unit(
            FUNCTIONS.get(function)?.kernel()?,
            threads as u32,
            shared,
        ))
    }

    #[also(hipModuleOccupancyMaxPotentialBlockSize)]
    #[also(hipModuleOccupancyMaxPotentialBlockSizeWithFlags)]
    fn hipOccupancyMaxPotentialBlockSize(
        grid: Out<u32>,
        block: Out<u32>,
        function: Handle,
        shared: u64,
        limit: u32,
    ) -> Result {
        let (threads, blocks) =
            device::get()?.best_block(FUNCTIONS.get(function)?.kernel()?, limit, shared);
        grid.set(blocks * COMPUTE_UNITS).and(block.set(threads))
    }
);

export!(hipKernelNameRef);
/// The name is good until its module is unloaded.
extern "C" fn hipKernelNameRef(function: Handle) -> *const c_char {
    FUNCTIONS.get(function).map_or(std::ptr::null(), |function| function.name.as_ptr())
}

export!(hipKernelNameRefByPtr);
extern "C" fn hipKernelNameRefByPtr(key: Address, _stream: Handle) -> *const c_char {
    hipKernelNameRef(key)
}

fn attributes(function: Handle) -> Result<hipFuncAttributes> {
    let function = FUNCTIONS.get(function)?;
    let kernel = function.kernel()?;
    let target = &device::get()?.target;
    let (major, minor, _) = target.version();
    let version = (10 * major + minor) as i32;
    Ok(hipFuncAttributes {
        binaryVersion: version,
        ptxVersion: version,
        localSizeBytes: kernel.descriptor.private_size.into(),
        sharedSizeBytes: kernel.descriptor.lds_size.into(),
        maxDynamicSharedSizeBytes: target.lds_size().saturating_sub(kernel.descriptor.lds_size)
            as i32,
        maxThreadsPerBlock: kernel.max_block.min(device::MAX_BLOCK) as i32,
        numRegs: (kernel.vgprs + kernel.agprs.unwrap_or(0)) as i32,
        ..Default::default()
    })
}

fn get_attribute(attribute: u32, function: Handle) -> Result<i32> {
    let all = attributes(function)?;
    Ok(match attribute {
        HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK => all.maxThreadsPerBlock,
        HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES => all.sharedSizeBytes as i32,
        HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES => all.constSizeBytes as i32,
        HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES => all.localSizeBytes as i32,
        HIP_FUNC_ATTRIBUTE_NUM_REGS => all.numRegs,
        HIP_FUNC_ATTRIBUTE_PTX_VERSION => all.ptxVersion,
        HIP_FUNC_ATTRIBUTE_BINARY_VERSION => all.binaryVersion,
        HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA => all.cacheModeCA,
        HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES => all.maxDynamicSharedSizeBytes,
        HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT => all.preferredShmemCarveout,
        _ => return Err(hipErrorInvalidValue.into()),
    })
}

/// An AMD GPU gives a kernel all of its shared memory unasked, so there is nothing to set.
fn check_attribute(function: Handle, attribute: u32, value: i32) -> Result {
    let allowed = match attribute {
        hipFuncAttributeMaxDynamicSharedMemorySize => {
            0..=attributes(function)?.maxDynamicSharedSizeBytes
        }
        hipFuncAttributePreferredSharedMemoryCarveout => -1..=100,
        _ => return Err(hipErrorInvalidValue.into()),
    };
    require(allowed.contains(&value), hipErrorInvalidValue)
}
