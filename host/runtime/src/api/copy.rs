//! Copies.

use crate::abi::*;
use crate::loader;
use crate::state::device::check_index;
use crate::state::transfer::{Rows, Source, Transfer};
use crate::state::{Failure, Result, registry, require, stream};

functions!(
    #[also(hipMemcpy_spt)]
    fn hipMemcpy(call: Call, to: Address, from: Address, bytes: u64, kind: u32) -> Result {
        flat(to, from, bytes, kind)?.do_now(&call.stream(0)?)
    }

    #[also(hipMemcpyAsync_spt)]
    fn hipMemcpyAsync(
        call: Call,
        to: Address,
        from: Address,
        bytes: u64,
        kind: u32,
        stream: Handle,
    ) -> Result {
        flat(to, from, bytes, kind)?.do_later(&call.stream(stream)?)
    }

    fn hipMemcpyWithStream(
        call: Call,
        to: Address,
        from: Address,
        bytes: u64,
        kind: u32,
        handle: Handle,
    ) -> Result {
        let on = call.stream(handle)?;
        flat(to, from, bytes, kind)?.do_now(&on)?;
        stream::wait_for(&on.pending()?)
    }

    #[also(hipMemcpyDtoH, hipMemcpyDtoD)]
    fn hipMemcpyHtoD(call: Call, to: Address, from: Address, bytes: u64) -> Result {
        Transfer::copy(to, from, bytes).do_now(&call.stream(0)?)
    }

    #[also(hipMemcpyDtoHAsync, hipMemcpyDtoDAsync)]
    fn hipMemcpyHtoDAsync(
        call: Call,
        to: Address,
        from: Address,
        bytes: u64,
        stream: Handle,
    ) -> Result {
        Transfer::copy(to, from, bytes).do_later(&call.stream(stream)?)
    }

    fn hipMemcpyPeer(
        call: Call,
        to: Address,
        to_device: i32,
        from: Address,
        from_device: i32,
        bytes: u64,
    ) -> Result {
        check_index(to_device | from_device)?;
        Transfer::copy(to, from, bytes).do_now(&call.stream(0)?)
    }

    fn hipMemcpyPeerAsync(
        call: Call,
        to: Address,
        to_device: i32,
        from: Address,
        from_device: i32,
        bytes: u64,
        stream: Handle,
    ) -> Result {
        check_index(to_device | from_device)?;
        Transfer::copy(to, from, bytes).do_later(&call.stream(stream)?)
    }

    #[also(hipMemcpyToSymbol_spt)]
    fn hipMemcpyToSymbol(
        call: Call,
        symbol: Address,
        from: Address,
        bytes: u64,
        offset: u64,
        kind: u32,
    ) -> Result {
        to_symbol(symbol, from, bytes, offset, kind)?.do_now(&call.stream(0)?)
    }

    #[also(hipMemcpyToSymbolAsync_spt)]
    fn hipMemcpyToSymbolAsync(
        call: Call,
        symbol: Address,
        from: Address,
        bytes: u64,
        offset: u64,
        kind: u32,
        stream: Handle,
    ) -> Result {
        to_symbol(symbol, from, bytes, offset, kind)?.do_later(&call.stream(stream)?)
    }

    #[also(hipMemcpyFromSymbol_spt)]
    fn hipMemcpyFromSymbol(
        call: Call,
        to: Address,
        symbol: Address,
        bytes: u64,
        offset: u64,
        kind: u32,
    ) -> Result {
        from_symbol(to, symbol, bytes, offset, kind)?.do_now(&call.stream(0)?)
    }

    #[also(hipMemcpyFromSymbolAsync_spt)]
    fn hipMemcpyFromSymbolAsync(
        call: Call,
        to: Address,
        symbol: Address,
        bytes: u64,
        offset: u64,
        kind: u32,
        stream: Handle,
    ) -> Result {
        from_symbol(to, symbol, bytes, offset, kind)?.do_later(&call.stream(stream)?)
    }

    #[also(hipMemcpy2D_spt)]
    fn hipMemcpy2D(
        call: Call,
        to: Address,
        to_pitch: u64,
        from: Address,
        from_pitch: u64,
        width: u64,
        height: u64,
        kind: u32,
    ) -> Result {
        plane(Rows::flat(to, to_pitch), Rows::flat(from, from_pitch), width, height, kind)?
            .do_now(&call.stream(0)?)
    }

    #[also(hipMemcpy2DAsync_spt)]
    fn hipMemcpy2DAsync(
        call: Call,
        to: Address,
        to_pitch: u64,
        from: Address,
        from_pitch: u64,
        width: u64,
        height: u64,
        kind: u32,
        stream: Handle,
    ) -> Result {
        plane(Rows::flat(to, to_pitch), Rows::flat(from, from_pitch), width, height, kind)?
            .do_later(&call.stream(stream)?)
    }

    #[also(hipDrvMemcpy2DUnaligned)]
    fn hipMemcpyParam2D(call: Call, copy: In<hip_Memcpy2D>) -> Result {
        described_plane(copy.get()?)?.do_now(&call.stream(0)?)
    }

    fn hipMemcpyParam2DAsync(call: Call, copy: In<hip_Memcpy2D>, stream: Handle) -> Result {
        described_plane(copy.get()?)?.do_later(&call.stream(stream)?)
    }

    #[also(hipMemcpy3D_spt)]
    fn hipMemcpy3D(call: Call, copy: In<hipMemcpy3DParms>) -> Result {
        volume(copy.get()?)?.do_now(&call.stream(0)?)
    }

    #[also(hipMemcpy3DAsync_spt)]
    fn hipMemcpy3DAsync(call: Call, copy: In<hipMemcpy3DParms>, stream: Handle) -> Result {
        volume(copy.get()?)?.do_later(&call.stream(stream)?)
    }
);

fn check_kind(kind: u32) -> Result {
    require(
        kind <= hipMemcpyDefault || kind == hipMemcpyDeviceToDeviceNoCU,
        hipErrorInvalidMemcpyDirection,
    )
}

pub(super) fn flat(to: Address, from: Address, bytes: u64, kind: u32) -> Result<Transfer> {
    check_kind(kind)?;
    Ok(Transfer::copy(to, from, bytes))
}

pub(super) fn to_symbol(
    symbol: Address,
    from: Address,
    bytes: u64,
    offset: u64,
    kind: u32,
) -> Result<Transfer> {
    require(
        !matches!(kind, hipMemcpyHostToHost | hipMemcpyDeviceToHost),
        hipErrorInvalidMemcpyDirection,
    )?;
    flat(in_variable(symbol, offset)?, from, bytes, kind)
}

pub(super) fn from_symbol(
    to: Address,
    symbol: Address,
    bytes: u64,
    offset: u64,
    kind: u32,
) -> Result<Transfer> {
    require(
        !matches!(kind, hipMemcpyHostToHost | hipMemcpyHostToDevice),
        hipErrorInvalidMemcpyDirection,
    )?;
    flat(to, in_variable(symbol, offset)?, bytes, kind)
}

/// The copy itself checks where it ends, once it is known to start in the right variable.
fn in_variable(symbol: Address, offset: u64) -> Result<Address> {
    let place = registry::variable(symbol)?;
    if offset >= place.bytes {
        let message = format!("offset {offset} is outside of a variable of {} bytes", place.bytes);
        return Err(Failure::explained(hipErrorInvalidValue, message));
    }
    Ok(place.address + offset)
}

fn plane(to: Rows, from: Rows, width: u64, height: u64, kind: u32) -> Result<Transfer> {
    check_kind(kind)?;
    Ok(Transfer { to, from: Source::Memory(from), extent: hipExtent { width, height, depth: 1 } })
}

fn described_plane(copy: hip_Memcpy2D) -> Result<Transfer> {
    let side = |memory_type: u32, host, device, pitch: u64, x: u64, y| {
        let ptr = match memory_type + u32::from(loader::release() < 6) {
            hipMemoryTypeArray => return Err(Failure::lacking("arrays")),
            hipMemoryTypeHost => host,
            _ => device,
        };
        let pitch = if pitch == 0 { x.saturating_add(copy.WidthInBytes) } else { pitch };
        Ok(Rows::within(hipPitchedPtr { ptr, pitch, ..Default::default() }, hipPos { x, y, z: 0 }))
    };
    let to = side(
        copy.dstMemoryType,
        copy.dstHost,
        copy.dstDevice,
        copy.dstPitch,
        copy.dstXInBytes,
        copy.dstY,
    )?;
    let from = side(
        copy.srcMemoryType,
        copy.srcHost,
        copy.srcDevice,
        copy.srcPitch,
        copy.srcXInBytes,
        copy.srcY,
    )?;
    plane(to, from, copy.WidthInBytes, copy.Height, hipMemcpyDefault)
}

pub(super) fn volume(copy: hipMemcpy3DParms) -> Result<Transfer> {
    check_kind(copy.kind)?;
    if copy.srcArray != 0 || copy.dstArray != 0 {
        return Err(Failure::lacking("arrays"));
    }
    let from = Source::Memory(Rows::within(copy.srcPtr, copy.srcPos));
    Ok(Transfer { to: Rows::within(copy.dstPtr, copy.dstPos), from, extent: copy.extent })
}

/// The reverse of [`volume`].
pub(super) fn describe(transfer: &Transfer) -> Result<hipMemcpy3DParms> {
    let Source::Memory(from) = transfer.from else { return Err(hipErrorInvalidValue.into()) };
    let pitched = |rows: Rows| hipPitchedPtr {
        ptr: rows.address,
        pitch: rows.pitch,
        xsize: transfer.extent.width,
        ysize: rows.slice_pitch.checked_div(rows.pitch).unwrap_or(0).max(transfer.extent.height),
    };
    Ok(hipMemcpy3DParms {
        srcPtr: pitched(from),
        dstPtr: pitched(transfer.to),
        extent: transfer.extent,
        kind: hipMemcpyDefault,
        ..Default::default()
    })
}
