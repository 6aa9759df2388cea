//! Initialization, versions, and device management.

use std::ffi::CString;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::Call;
use crate::abi::*;
use crate::loader;
use crate::state::caller::Caller;
use crate::state::device::{self, Gpu, check_index};
use crate::state::{Result, capture, memory, require, stream};

const BUS_ID: &str = "0000:00:00.0";

functions!(
    fn hipInit(flags: u32) -> Result {
        require(flags == 0, hipErrorInvalidValue)
    }

    #[also(hipRuntimeGetVersion)]
    fn hipDriverGetVersion(version: Out<u32>) -> Result {
        version.set(own_version())
    }

    #[also(hipGetProcAddress_spt)]
    fn hipGetProcAddress(
        call: Call,
        name: Text,
        address: Out<usize>,
        version: i32,
        flags: u64,
        result: Out<u32>,
    ) -> Result {
        look_up(call, name, address, version, flags, result)
    }

    #[also(hipGetDriverEntryPoint_spt)]
    fn hipGetDriverEntryPoint(
        call: Call,
        name: Text,
        address: Out<usize>,
        flags: u64,
        result: Out<u32>,
    ) -> Result {
        look_up(call, name, address, i32::MAX, flags, result)
    }

    fn hipGetDeviceCount(count: Out<i32>) -> Result {
        count.set(1)
    }

    fn hipGetDevice(index: Out<i32>) -> Result {
        index.set(0)
    }

    fn hipSetDevice(index: i32) -> Result {
        check_index(index)
    }

    fn hipSetValidDevices(indices: In<i32>, count: i32) -> Result {
        indices.to_vec(count.max(0) as usize)?.into_iter().try_for_each(check_index)
    }

    fn hipDeviceGet(device: Out<i32>, index: i32) -> Result {
        check_index(index)?;
        device.set(0)
    }

    #[also(hipChooseDeviceR0000, hipChooseDeviceR0600)]
    fn hipChooseDevice(index: Out<i32>, wanted: Address) -> Result {
        require(wanted != 0, hipErrorInvalidValue)?;
        index.set(0)
    }

    #[also(hipGetDevicePropertiesR0000)]
    fn hipGetDeviceProperties(all: Out<hipDeviceProp_tR0000>, index: i32) -> Result {
        all.set(gpu(index)?.old_properties())
    }

    fn hipGetDevicePropertiesR0600(all: Out<hipDeviceProp_tR0600>, index: i32) -> Result {
        all.set(gpu(index)?.properties())
    }

    fn hipDeviceGetAttribute(value: Out<i32>, attribute: u32, index: i32) -> Result {
        value.set(gpu(index)?.attribute(attribute)?)
    }

    fn hipDeviceGetName(name: Out<u8>, room: i32, index: i32) -> Result {
        Ok(name.set_text(gpu(index)?.device.name(), room)?)
    }

    fn hipDeviceGetUuid(uuid: Out<[u8; 16]>, index: i32) -> Result {
        uuid.set(gpu(index)?.properties().uuid)
    }

    fn hipDeviceComputeCapability(major: Out<u32>, minor: Out<u32>, index: i32) -> Result {
        let version = gpu(index)?.target.version();
        major.set(version.0).and(minor.set(version.1))
    }

    fn hipDeviceTotalMem(bytes: Out<u64>, index: i32) -> Result {
        check_index(index)?;
        bytes.set(memory::total())
    }

    fn hipDeviceGetPCIBusId(id: Out<u8>, room: i32, index: i32) -> Result {
        check_index(index)?;
        id.set_text(BUS_ID, room)?;
        require(room as usize > BUS_ID.len(), hipErrorInvalidValue)
    }

    fn hipDeviceGetByPCIBusId(index: Out<i32>, id: Text) -> Result {
        require(id.to_string()? == BUS_ID, hipErrorInvalidValue)?;
        index.set(0)
    }

    #[also(hipCtxSynchronize)]
    fn hipDeviceSynchronize() -> Result {
        capture::forbid_unrecorded_call()?;
        stream::synchronize_all()
    }

    fn hipDeviceReset(call: Call) -> Result {
        reset(call)
    }

    fn hipDeviceSetLimit(limit: u32, value: u64) -> Result {
        set_limit(limit, value)
    }

    fn hipDeviceGetLimit(value: Out<u64>, limit: u32) -> Result {
        value.set(get_limit(limit)?)
    }

    fn hipSetDeviceFlags(flags: u32) -> Result {
        set_flags(flags)
    }

    #[also(hipCtxGetFlags)]
    fn hipGetDeviceFlags(flags: Out<u32>) -> Result {
        flags.set(device::FLAGS.load(Relaxed))
    }

    // AMD's GPUs have no such settings, and HIP ignores them.
    fn hipDeviceSetCacheConfig(config: u32) -> Result {
        require(config <= hipFuncCachePreferEqual, hipErrorInvalidValue)
    }

    fn hipDeviceGetCacheConfig(config: Out<u32>) -> Result {
        config.set(hipFuncCachePreferNone)
    }

    fn hipDeviceSetSharedMemConfig(config: u32) -> Result {
        require(config <= hipSharedMemBankSizeEightByte, hipErrorInvalidValue)
    }

    fn hipDeviceGetSharedMemConfig(config: Out<u32>) -> Result {
        config.set(hipSharedMemBankSizeFourByte)
    }

    // So does HIP itself answer these two.
    #[also(hipProfilerStop)]
    fn hipProfilerStart() -> Result {
        Err(hipErrorNotSupported.into())
    }

    // The only device is no peer of itself.
    fn hipDeviceCanAccessPeer(can: Out<i32>, index: i32, peer: i32) -> Result {
        check_index(index | peer)?;
        can.set(0)
    }

    fn hipDeviceEnablePeerAccess(_peer: i32, _flags: u32) -> Result {
        Err(hipErrorInvalidDevice.into())
    }

    fn hipDeviceDisablePeerAccess(_peer: i32) -> Result {
        Err(hipErrorInvalidDevice.into())
    }

    fn hipDeviceGetP2PAttribute(_value: Out<i32>, _attribute: u32, _from: i32, _to: i32) -> Result {
        Err(hipErrorInvalidDevice.into())
    }
);

fn gpu(index: i32) -> Result<&'static Gpu> {
    check_index(index)?;
    device::get()
}

/// A late release of the major version that the program asked for.
fn own_version() -> u32 {
    let minor = match loader::release() {
        5 => 7,
        6 => 4,
        _ => 1,
    };
    loader::release() * 10_000_000 + minor * 100_000
}

/// From version 600 on, a name stands for its `R0600` form if it has one.
fn look_up(
    call: Call,
    name: Text,
    address: Out<usize>,
    version: i32,
    flags: u64,
    result: Out<u32>,
) -> Result {
    let is_per_thread =
        flags == u64::from(hipEnablePerThreadDefaultStream) || flags == 0 && call.is_per_thread();
    let name = name.to_string()?;
    let suffixes = [("R0600", version >= 600), ("_spt", is_per_thread), ("", true)];
    let names =
        suffixes.into_iter().filter(|suffix| suffix.1).map(|suffix| format!("{name}{}", suffix.0));
    let found = names.flat_map(CString::new).find_map(|name| loader::own_function(&name));
    result.set_if_wanted(
        found.map_or(HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND, |_| HIP_GET_PROC_ADDRESS_SUCCESS),
    );
    address.set(found.unwrap_or(0)).and(require(found.is_some(), hipErrorInvalidValue))
}

fn reset(call: Call) -> Result {
    stream::synchronize_all()?;
    memory::free_all(&Arc::new(Caller::of(call.name)));
    device::FLAGS.store(0, Relaxed);
    Ok(())
}

pub(super) fn set_flags(flags: u32) -> Result {
    let known = hipDeviceScheduleMask | hipDeviceMapHost | hipDeviceLmemResizeToMax;
    require(
        flags & !known == 0 && (flags & hipDeviceScheduleMask).count_ones() <= 1,
        hipErrorInvalidValue,
    )?;
    device::FLAGS.store(flags & hipDeviceScheduleMask, Relaxed);
    Ok(())
}

fn set_limit(limit: u32, value: u64) -> Result {
    match limit {
        hipLimitStackSize => device::set_stack_limit(value)?,
        hipLimitPrintfFifoSize => device::PRINTF_LIMIT.store(value, Relaxed),
        hipLimitMallocHeapSize => device::HEAP_LIMIT.store(value, Relaxed),
        _ => return Err(hipErrorUnsupportedLimit.into()),
    }
    Ok(())
}

fn get_limit(limit: u32) -> Result<u64> {
    let value = match limit {
        hipLimitStackSize => &device::STACK_LIMIT,
        hipLimitPrintfFifoSize => &device::PRINTF_LIMIT,
        hipLimitMallocHeapSize => &device::HEAP_LIMIT,
        _ => return Err(hipErrorUnsupportedLimit.into()),
    };
    Ok(value.load(Relaxed))
}
