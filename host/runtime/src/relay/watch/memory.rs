//! Allocating and freeing.

use hiprun::internal::MemoryKind::{self, Device, Managed, Pinned, Registered};

use super::code::written;
use crate::abi::*;
use crate::relay::flight::Stream;
use crate::relay::{graphs, memory};
use crate::state::turns;

watched!(
    fn hipMalloc(name, next, address: Out<Address>, bytes: u64) -> Status {
        note(name, Device, next(address, bytes), address, bytes)
    }

    fn hipExtMallocWithFlags(name, next, address: Out<Address>, bytes: u64, flags: u32) -> Status {
        note(name, Device, next(address, bytes, flags), address, bytes)
    }

    fn hipMallocAsync(name, next, address: Out<Address>, bytes: u64, stream: Handle) -> Status {
        note_ordered(name, stream, address, bytes, &|| next(address, bytes, stream))
    }

    fn hipMallocFromPoolAsync(
        name, next, address: Out<Address>, bytes: u64, pool: Handle, stream: Handle,
    ) -> Status {
        note_ordered(name, stream, address, bytes, &|| next(address, bytes, pool, stream))
    }

    // Only the second has the size of an element.
    fn hipMallocPitch | hipMemAllocPitch(
        name, next, address: Out<Address>, pitch: Out<u64>, width: u64, rows: u64, element: u32,
    ) -> Status {
        let status = next(address, pitch, width, rows, element);
        note(name, Device, status, address, written(status, pitch).unwrap_or(0) * rows)
    }

    // A `hipPitchedPtr` starts with the address and the pitch.
    fn hipMalloc3D(name, next, pitched: Out<u64>, extent: hipExtent) -> Status {
        let status = next(pitched, extent);
        let pitch = written(status, pitched.at(1)).unwrap_or(0);
        note(name, Device, status, pitched, pitch * extent.height * extent.depth)
    }

    // The last two have no flags.
    fn hipHostMalloc | hipHostAlloc | hipMallocHost | hipMemAllocHost(
        name, next, address: Out<Address>, bytes: u64, flags: u32,
    ) -> Status {
        note(name, Pinned, next(address, bytes, flags), address, bytes)
    }

    fn hipMallocManaged(name, next, address: Out<Address>, bytes: u64, flags: u32) -> Status {
        note(name, Managed, next(address, bytes, flags), address, bytes)
    }

    fn hipHostRegister(name, next, address: Address, bytes: u64, flags: u32) -> Status {
        let status = next(address, bytes, flags);
        if status == hipSuccess {
            memory::add(name, Registered, address, bytes);
        }
        status
    }

    // Only the last has a stream.
    fn hipFree | hipHostFree | hipFreeHost | hipHostUnregister | hipFreeAsync(
        name, next, address: Address, stream: Handle,
    ) -> Status {
        // Not while a capture reads it.
        let turn = turns::shared();
        memory::remove(name, address);
        drop(turn);
        next(address, stream)
    }
);

fn note(
    name: &'static str,
    kind: MemoryKind,
    status: Status,
    address: Out<Address>,
    bytes: u64,
) -> Status {
    if let Some(address) = written(status, address) {
        memory::add(name, kind, address, bytes);
    }
    status
}

/// An allocation that is recorded into a graph has an address, but no memory yet.
fn note_ordered(
    name: &'static str,
    stream: Handle,
    address: Out<Address>,
    bytes: u64,
    next: &dyn Fn() -> Status,
) -> Status {
    if graphs::is_recording(Stream::new(stream, name)) {
        return next();
    }
    note(name, Device, next(), address, bytes)
}
