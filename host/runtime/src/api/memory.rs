//! Allocating and freeing memory of every kind.

use std::sync::{Arc, LazyLock, Mutex};

use hiprun::internal::MemoryKind::{self, Device, Managed, Pinned, Registered};

use super::Call;
use crate::abi::*;
use crate::loader;
use crate::state::caller::Caller;
use crate::state::device::check_index;
use crate::state::memory::{self, GraphMemory, PITCH_ALIGNMENT, POOLS, Pool};
use crate::state::work::Work;
use crate::state::{Result, capture, lock, require, stream};

static DEFAULT_POOL: LazyLock<Handle> = LazyLock::new(Pool::create);
static CHOSEN_POOL: Mutex<Option<Handle>> = Mutex::new(None);

functions!(
    fn hipMalloc(call: Call, to: Out<Address>, bytes: u64) -> Result {
        allocate(call, to, Device, bytes, 0)
    }

    fn hipExtMallocWithFlags(call: Call, to: Out<Address>, bytes: u64, flags: u32) -> Result {
        require(flags <= hipDeviceMallocContiguous, hipErrorInvalidValue)?;
        // The host may use fine-grained, uncached and signal memory.
        let is_coarse = flags == 0 || flags == hipDeviceMallocContiguous;
        allocate(call, to, if is_coarse { Device } else { Managed }, bytes, flags)
    }

    #[also(hipMemAllocPitch)]
    fn hipMallocPitch(
        call: Call,
        to: Out<Address>,
        pitch: Out<u64>,
        width: u64,
        height: u64,
    ) -> Result {
        to.check().and(pitch.check())?;
        let rows = allocate_rows(call, hipExtent { width, height, depth: 1 })?;
        to.set(rows.ptr).and(pitch.set(rows.pitch))
    }

    fn hipMalloc3D(call: Call, to: Out<hipPitchedPtr>, extent: hipExtent) -> Result {
        to.check()?;
        to.set(allocate_rows(call, extent)?)
    }

    #[also(hipHostAlloc, hipExtHostAlloc)]
    fn hipHostMalloc(call: Call, to: Out<Address>, bytes: u64, flags: u32) -> Result {
        let contrary = hipHostMallocCoherent | hipHostMallocNonCoherent;
        require(flags & contrary != contrary, hipErrorInvalidValue)?;
        allocate(call, to, Pinned, bytes, flags)
    }

    #[also(hipMemAllocHost)]
    fn hipMallocHost(call: Call, to: Out<Address>, bytes: u64) -> Result {
        allocate(call, to, Pinned, bytes, 0)
    }

    fn hipMallocManaged(call: Call, to: Out<Address>, bytes: u64, flags: u32) -> Result {
        require(matches!(flags, hipMemAttachGlobal | hipMemAttachHost), hipErrorInvalidValue)?;
        require(bytes != 0 || loader::release() >= 7, hipErrorInvalidValue)?;
        allocate(call, to, Managed, bytes, 0)
    }

    #[also(hipHostFree, hipFreeHost)]
    fn hipFree(call: Call, address: Address) -> Result {
        free(call, address)
    }

    fn hipMemGetInfo(free: Out<u64>, total: Out<u64>) -> Result {
        free.set_if_wanted(memory::available());
        total.set_if_wanted(memory::total());
        Ok(())
    }

    fn hipHostRegister(call: Call, address: Address, bytes: u64, flags: u32) -> Result {
        memory::register(call.name, address, bytes, flags)
    }

    fn hipHostUnregister(call: Call, address: Address) -> Result {
        unregister(call, address)
    }

    // Managed memory is always where both sides can use it, so there is nothing to move.
    fn hipMemPrefetchAsync(
        call: Call,
        address: Address,
        bytes: u64,
        index: i32,
        stream: Handle,
    ) -> Result {
        call.stream(stream)?;
        check_hint(address, bytes, index)
    }

    fn hipMemPrefetchAsync_v2(
        call: Call,
        address: Address,
        bytes: u64,
        _location: u64,
        _flags: u32,
        stream: Handle,
    ) -> Result {
        call.stream(stream)?;
        check_hint(address, bytes, 0)
    }

    fn hipMemAdvise(address: Address, bytes: u64, _advice: u32, index: i32) -> Result {
        check_hint(address, bytes, index)
    }

    fn hipMemAdvise_v2(address: Address, bytes: u64, _advice: u32, _location: u64) -> Result {
        check_hint(address, bytes, 0)
    }

    fn hipStreamAttachMemAsync(
        call: Call,
        stream: Handle,
        address: Address,
        _bytes: u64,
        _flags: u32,
    ) -> Result {
        call.stream(stream)?;
        check_hint(address, 1, 0)
    }

    fn hipMallocAsync(call: Call, to: Out<Address>, bytes: u64, stream: Handle) -> Result {
        allocate_in_order(call, to, bytes, current_pool(), stream)
    }

    fn hipMallocFromPoolAsync(
        call: Call,
        to: Out<Address>,
        bytes: u64,
        pool: Handle,
        stream: Handle,
    ) -> Result {
        allocate_in_order(call, to, bytes, pool, stream)
    }

    fn hipFreeAsync(call: Call, address: Address, stream: Handle) -> Result {
        let stream = call.stream(stream)?;
        if address == 0 { Ok(()) } else { stream.submit(free_later(call, address)?) }
    }

    fn hipDeviceGetDefaultMemPool(pool: Out<Handle>, index: i32) -> Result {
        check_index(index)?;
        pool.set(*DEFAULT_POOL)
    }

    fn hipDeviceGetMemPool(pool: Out<Handle>, index: i32) -> Result {
        check_index(index)?;
        pool.set(current_pool())
    }

    fn hipDeviceSetMemPool(index: i32, pool: Handle) -> Result {
        check_index(index).and(POOLS.get(pool))?;
        *lock(&CHOSEN_POOL) = Some(pool);
        Ok(())
    }

    fn hipMemPoolCreate(pool: Out<Handle>, properties: Address) -> Result {
        require(properties != 0, hipErrorInvalidValue)?;
        pool.set(Pool::create())
    }

    fn hipMemPoolDestroy(pool: Handle) -> Result {
        require(pool != *DEFAULT_POOL, hipErrorInvalidValue)?;
        lock(&CHOSEN_POOL).take_if(|chosen| *chosen == pool);
        POOLS.remove(pool).map(drop)
    }

    fn hipMemPoolTrimTo(pool: Handle, _bytes: u64) -> Result {
        POOLS.get(pool).map(drop)
    }

    fn hipMemPoolGetAttribute(pool: Handle, attribute: u32, value: Out<u64>) -> Result {
        let found = POOLS.get(pool)?.get(attribute)?;
        if is_switch(attribute) { value.cast().set(found as u32) } else { value.set(found) }
    }

    fn hipMemPoolSetAttribute(pool: Handle, attribute: u32, value: In<u64>) -> Result {
        let value =
            if is_switch(attribute) { value.cast::<u32>().get()?.into() } else { value.get()? };
        POOLS.get(pool)?.set(attribute, value)
    }
);

fn allocate(call: Call, to: Out<Address>, kind: MemoryKind, bytes: u64, flags: u32) -> Result {
    to.set::<Status>(0)?;
    capture::forbid_unrecorded_call()?;
    to.set(memory::allocate(call.name, kind, bytes, flags)?)
}

fn allocate_rows(call: Call, extent: hipExtent) -> Result<hipPitchedPtr> {
    capture::forbid_unrecorded_call()?;
    let pitch =
        extent.width.checked_next_multiple_of(PITCH_ALIGNMENT).ok_or(hipErrorInvalidValue)?;
    let bytes = pitch.saturating_mul(extent.height).saturating_mul(extent.depth);
    let ptr = memory::allocate(call.name, Device, bytes, 0)?;
    Ok(hipPitchedPtr { ptr, pitch, xsize: extent.width, ysize: extent.height })
}

/// Waits for the device first, so that kernels may still use the memory.
fn free(call: Call, address: Address) -> Result {
    if address == 0 {
        return Ok(());
    }
    capture::forbid_unrecorded_call()?;
    memory::to_be_freed(address)?;
    stream::synchronize_all()?;
    memory::free(address, Arc::new(Caller::of(call.name)))
}

pub(super) fn free_later(call: Call, address: Address) -> Result<Work> {
    memory::to_be_freed(address)?;
    Ok(Work::Free(address, Arc::new(Caller::of(call.name))))
}

fn unregister(call: Call, address: Address) -> Result {
    require(address != 0, hipErrorInvalidValue)?;
    let label = memory::space()
        .label(address)
        .filter(|label| label.kind == Registered && label.address == address);
    require(label.is_some(), hipErrorHostMemoryNotRegistered)?;
    stream::synchronize_all()?;
    memory::space().free(address, Arc::new(Caller::of(call.name)));
    Ok(())
}

fn check_hint(address: Address, bytes: u64, index: i32) -> Result {
    /// `hipCpuDeviceId`.
    const HOST: i32 = -1;
    require(
        address != 0 && bytes != 0 && memory::space().span(address, bytes).is_ok(),
        hipErrorInvalidValue,
    )?;
    if index == HOST { Ok(()) } else { check_index(index) }
}

fn allocate_in_order(
    call: Call,
    to: Out<Address>,
    bytes: u64,
    pool: Handle,
    stream: Handle,
) -> Result {
    to.set::<Status>(0)?;
    let pool = POOLS.get(pool)?;
    let stream = call.stream(stream)?;
    let address = memory::allocate(call.name, Device, bytes, 0)?;
    if address != 0 && capture::is_capturing(&stream) {
        stream.submit(Work::Allocate(GraphMemory::new(address)))?;
    } else if address != 0 {
        pool.hold(address, bytes);
    }
    to.set(address)
}

fn current_pool() -> Handle {
    lock(&CHOSEN_POOL).unwrap_or(*DEFAULT_POOL)
}

/// Whether a pool's attribute is an `int`, and not 64 bits wide.
fn is_switch(attribute: u32) -> bool {
    attribute < hipMemPoolAttrReleaseThreshold
}
