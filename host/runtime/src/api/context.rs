//! Contexts. With one device, every context is its primary one.

use std::sync::LazyLock;
use std::sync::atomic::Ordering::Relaxed;

use crate::abi::*;
use crate::state::device::{FLAGS, check_index};
use crate::state::{Result, handles, require};

pub(super) static PRIMARY: LazyLock<Handle> = LazyLock::new(handles::fresh);

functions!(
    fn hipCtxCreate(context: Out<Handle>, _flags: u32, index: i32) -> Result {
        primary(context, index)
    }

    fn hipDevicePrimaryCtxRetain(context: Out<Handle>, index: i32) -> Result {
        primary(context, index)
    }

    fn hipCtxGetCurrent(context: Out<Handle>) -> Result {
        primary(context, 0)
    }

    fn hipCtxPopCurrent(context: Out<Handle>) -> Result {
        if context.is_null() { Ok(()) } else { primary(context, 0) }
    }

    fn hipCtxSetCurrent(context: Handle) -> Result {
        require(context == 0 || context == *PRIMARY, hipErrorInvalidContext)
    }

    #[also(hipCtxDestroy)]
    fn hipCtxPushCurrent(context: Handle) -> Result {
        require(context == *PRIMARY, hipErrorInvalidContext)
    }

    fn hipCtxGetDevice(index: Out<i32>) -> Result {
        index.set(0)
    }

    #[also(hipDevicePrimaryCtxReset)]
    fn hipDevicePrimaryCtxRelease(index: i32) -> Result {
        check_index(index)
    }

    fn hipDevicePrimaryCtxSetFlags(index: i32, flags: u32) -> Result {
        check_index(index)?;
        super::device::set_flags(flags)
    }

    fn hipDevicePrimaryCtxGetState(index: i32, flags: Out<u32>, is_active: Out<i32>) -> Result {
        flags.set_if_wanted(FLAGS.load(Relaxed));
        is_active.set_if_wanted(1);
        check_index(index)
    }
);

fn primary(context: Out<Handle>, index: i32) -> Result {
    check_index(index)?;
    context.set(*PRIMARY)
}
