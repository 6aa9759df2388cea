//! What a pointer or a symbol leads to.

use std::sync::Arc;

use hiprun::internal::{Label, MemoryKind};

use crate::abi::*;
use crate::loader;
use crate::state::{Failure, Result, memory, registry, require};

functions!(
    fn hipPointerGetAttributes(all: Out<hipPointerAttribute_t>, address: Address) -> Result {
        all.set(attributes(address)?)
    }

    fn hipPointerGetAttribute(value: Out<u64>, attribute: u32, address: Address) -> Result {
        get_attribute(value, attribute, address)
    }

    fn hipDrvPointerGetAttributes(
        count: u32,
        wanted: In<u32>,
        values: In<Out<u64>>,
        address: Address,
    ) -> Result {
        require(count != 0, hipErrorInvalidValue)?;
        (0..count as usize)
            .try_for_each(|index| get_attribute(values.at(index)?, wanted.at(index)?, address))
    }

    fn hipMemGetAddressRange(start: Out<Address>, bytes: Out<u64>, address: Address) -> Result {
        let label = memory::space().label(address).ok_or(hipErrorNotFound)?;
        start.set_if_wanted(label.address);
        bytes.set_if_wanted(label.bytes);
        Ok(())
    }

    fn hipMemPtrGetInfo(address: Address, bytes: Out<u64>) -> Result {
        bytes.set(label(address)?.bytes)
    }

    fn hipHostGetDevicePointer(on_device: Out<Address>, address: Address, _flags: u32) -> Result {
        label(address)?;
        on_device.set(address)
    }

    fn hipHostGetFlags(flags: Out<u32>, address: Address) -> Result {
        flags.set(label(address)?.flags)
    }

    fn hipGetSymbolAddress(address: Out<Address>, symbol: Address) -> Result {
        address.set(registry::variable(symbol)?.address)
    }

    fn hipGetSymbolSize(bytes: Out<u64>, symbol: Address) -> Result {
        bytes.set(registry::variable(symbol)?.bytes)
    }
);

fn label(address: Address) -> Result<Arc<Label>> {
    Ok(memory::space().label(address).ok_or(hipErrorInvalidValue)?)
}

fn attributes(address: Address) -> Result<hipPointerAttribute_t> {
    /// `hipInvalidDeviceId`.
    const NO_DEVICE: i32 = -2;

    // HIP 5 fails for ordinary memory, and counts the types from the host's. HIP 6 fails for null.
    let is_old = loader::release() < 6;
    let label = match label(address) {
        Ok(label) => label,
        Err(failure) if is_old || address == 0 && loader::release() < 7 => return Err(failure),
        Err(_) => {
            return Ok(hipPointerAttribute_t {
                r#type: hipMemoryTypeUnregistered,
                device: NO_DEVICE,
                ..Default::default()
            });
        }
    };
    let is_managed =
        matches!(label.kind, MemoryKind::Managed | MemoryKind::ManagedGlobal) && label.flags == 0;
    let r#type = match label.kind {
        _ if is_managed && !is_old => hipMemoryTypeManaged,
        MemoryKind::Pinned | MemoryKind::Registered => hipMemoryTypeHost,
        _ => hipMemoryTypeDevice,
    };
    Ok(hipPointerAttribute_t {
        r#type: r#type - u32::from(is_old),
        device: 0,
        devicePointer: address,
        hostPointer: if label.kind.is_on_device() { 0 } else { address },
        isManaged: is_managed.into(),
        allocationFlags: label.flags,
    })
}

fn get_attribute(value: Out<u64>, attribute: u32, address: Address) -> Result {
    let label = label(address)?;
    let all = attributes(address)?;
    match attribute {
        HIP_POINTER_ATTRIBUTE_CONTEXT => value.set(*super::context::PRIMARY),
        HIP_POINTER_ATTRIBUTE_MEMORY_TYPE => value.cast().set(all.r#type),
        HIP_POINTER_ATTRIBUTE_DEVICE_POINTER => value.set(address),
        HIP_POINTER_ATTRIBUTE_HOST_POINTER => {
            value.set(all.hostPointer).and(require(all.hostPointer != 0, hipErrorInvalidValue))
        }
        HIP_POINTER_ATTRIBUTE_BUFFER_ID => value.cast().set(label.number as u32),
        HIP_POINTER_ATTRIBUTE_IS_MANAGED => value.cast().set(all.isManaged != 0),
        HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL => value.cast().set(all.device),
        HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR => value.set(label.address),
        HIP_POINTER_ATTRIBUTE_RANGE_SIZE => value.set(label.bytes),
        HIP_POINTER_ATTRIBUTE_MAPPED => value.cast().set(true),
        _ => Err(Failure::lacking(format_args!("pointer attribute {attribute}"))),
    }
}
