//! `hipMemset` and its kin.

use crate::abi::*;
use crate::state::transfer::{Rows, Source, Transfer};
use crate::state::{Result, require};

// Values narrower than an `int` are passed as one, and only their low bytes count.
functions!(
    #[also(hipMemset_spt, hipMemsetD8)]
    fn hipMemset(call: Call, to: Address, value: u32, count: u64) -> Result {
        Transfer::fill(to, value.into(), 1, count).do_now(&call.stream(0)?)
    }

    fn hipMemsetD16(call: Call, to: Address, value: u32, count: u64) -> Result {
        Transfer::fill(to, value.into(), 2, count).do_now(&call.stream(0)?)
    }

    fn hipMemsetD32(call: Call, to: Address, value: u32, count: u64) -> Result {
        Transfer::fill(to, value.into(), 4, count).do_now(&call.stream(0)?)
    }

    #[also(hipMemsetAsync_spt, hipMemsetD8Async)]
    fn hipMemsetAsync(call: Call, to: Address, value: u32, count: u64, stream: Handle) -> Result {
        Transfer::fill(to, value.into(), 1, count).do_later(&call.stream(stream)?)
    }

    fn hipMemsetD16Async(
        call: Call,
        to: Address,
        value: u32,
        count: u64,
        stream: Handle,
    ) -> Result {
        Transfer::fill(to, value.into(), 2, count).do_later(&call.stream(stream)?)
    }

    fn hipMemsetD32Async(
        call: Call,
        to: Address,
        value: u32,
        count: u64,
        stream: Handle,
    ) -> Result {
        Transfer::fill(to, value.into(), 4, count).do_later(&call.stream(stream)?)
    }

    #[also(hipMemset2D_spt, hipMemsetD2D8)]
    fn hipMemset2D(
        call: Call,
        to: Address,
        pitch: u64,
        value: u32,
        width: u64,
        height: u64,
    ) -> Result {
        plane(to, pitch, value, 1, width, height)?.do_now(&call.stream(0)?)
    }

    #[also(hipMemset2DAsync_spt, hipMemsetD2D8Async)]
    fn hipMemset2DAsync(
        call: Call,
        to: Address,
        pitch: u64,
        value: u32,
        width: u64,
        height: u64,
        stream: Handle,
    ) -> Result {
        plane(to, pitch, value, 1, width, height)?.do_later(&call.stream(stream)?)
    }

    #[also(hipMemset3D_spt)]
    fn hipMemset3D(call: Call, to: hipPitchedPtr, value: u32, extent: hipExtent) -> Result {
        volume(to, value, extent).do_now(&call.stream(0)?)
    }

    #[also(hipMemset3DAsync_spt)]
    fn hipMemset3DAsync(
        call: Call,
        to: hipPitchedPtr,
        value: u32,
        extent: hipExtent,
        stream: Handle,
    ) -> Result {
        volume(to, value, extent).do_later(&call.stream(stream)?)
    }
);

/// `width` counts elements of `size` bytes. One row needs no pitch.
fn plane(
    to: Address,
    pitch: u64,
    value: u32,
    size: u32,
    width: u64,
    height: u64,
) -> Result<Transfer> {
    require(matches!(size, 1 | 2 | 4), hipErrorInvalidValue)?;
    let mut fill = Transfer::fill(to, value.into(), size, width);
    if height != 1 {
        require(height == 0 || pitch >= fill.extent.width, hipErrorInvalidValue)?;
        fill.to.pitch = pitch;
        fill.extent.height = height;
    }
    Ok(fill)
}

fn volume(to: hipPitchedPtr, value: u32, extent: hipExtent) -> Transfer {
    let from = Source::Pattern { value: value.into(), size: 1 };
    Transfer { to: Rows::within(to, hipPos::default()), from, extent }
}

pub(super) fn described(fill: hipMemsetParams) -> Result<Transfer> {
    require(fill.width != 0 && fill.height != 0, hipErrorInvalidValue)?;
    plane(fill.dst, fill.pitch, fill.value, fill.elementSize, fill.width, fill.height)
}

/// The reverse of [`described`].
pub(super) fn describe(fill: &Transfer) -> Result<hipMemsetParams> {
    let Source::Pattern { value, size } = fill.from else {
        return Err(hipErrorInvalidValue.into());
    };
    Ok(hipMemsetParams {
        dst: fill.to.address,
        elementSize: size,
        height: fill.extent.height,
        pitch: fill.to.pitch,
        value: value as u32,
        width: fill.extent.width / u64::from(size),
    })
}
