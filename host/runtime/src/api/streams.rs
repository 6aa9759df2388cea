//! Stream management, host functions, and waiting for values in memory.

use super::Call;
use crate::abi::*;
use crate::state::event::EVENTS;
use crate::state::stream::{self, PRIORITIES};
use crate::state::transfer::{self, Transfer};
use crate::state::work::{HostFunction, WaitValue, Work};
use crate::state::{Result, capture, require};

functions!(
    fn hipStreamCreate(handle: Out<Handle>) -> Result {
        create(handle, 0, 0)
    }

    fn hipStreamCreateWithFlags(handle: Out<Handle>, flags: u32) -> Result {
        create(handle, flags, 0)
    }

    fn hipStreamCreateWithPriority(handle: Out<Handle>, flags: u32, priority: i32) -> Result {
        create(handle, flags, priority)
    }

    // The mask only says which compute units may do the work.
    fn hipExtStreamCreateWithCUMask(handle: Out<Handle>, words: u32, mask: Address) -> Result {
        require(words != 0 && mask != 0, hipErrorInvalidValue)?;
        create(handle, 0, 0)
    }

    fn hipStreamDestroy(handle: Handle) -> Result {
        stream::destroy(handle)
    }

    fn hipDeviceGetStreamPriorityRange(least: Out<i32>, greatest: Out<i32>) -> Result {
        least.set_if_wanted(PRIORITIES[0]);
        greatest.set_if_wanted(PRIORITIES[1]);
        Ok(())
    }

    #[also(hipStreamGetFlags_spt)]
    fn hipStreamGetFlags(call: Call, handle: Handle, flags: Out<u32>) -> Result {
        flags.set(call.stream(handle)?.flags())
    }

    #[also(hipStreamGetPriority_spt)]
    fn hipStreamGetPriority(call: Call, handle: Handle, priority: Out<i32>) -> Result {
        priority.set(call.stream(handle)?.priority)
    }

    fn hipStreamGetId(call: Call, handle: Handle, id: Out<u64>) -> Result {
        id.set(call.stream(handle)?.handle)
    }

    fn hipStreamGetDevice(call: Call, handle: Handle, index: Out<i32>) -> Result {
        call.stream(handle)?;
        index.set(0)
    }

    #[also(hipStreamSynchronize_spt)]
    fn hipStreamSynchronize(call: Call, handle: Handle) -> Result {
        stream::wait_for(&call.stream(handle)?.pending()?)
    }

    #[also(hipStreamQuery_spt)]
    fn hipStreamQuery(call: Call, handle: Handle) -> Result {
        stream::query(&call.stream(handle)?.pending()?)
    }

    #[also(hipStreamWaitEvent_spt)]
    fn hipStreamWaitEvent(call: Call, handle: Handle, event: Handle, flags: u32) -> Result {
        wait_for_event(call, handle, event, flags)
    }

    #[also(hipLaunchHostFunc_spt)]
    fn hipLaunchHostFunc(
        call: Call,
        handle: Handle,
        function: Option<hipHostFn_t>,
        data: Address,
    ) -> Result {
        call.stream(handle)?
            .submit(Work::Host(HostFunction::Plain(function.ok_or(hipErrorInvalidValue)?, data)))
    }

    #[also(hipStreamAddCallback_spt)]
    fn hipStreamAddCallback(
        call: Call,
        handle: Handle,
        callback: Option<hipStreamCallback_t>,
        data: Address,
        flags: u32,
    ) -> Result {
        let callback = callback.filter(|_| flags == 0).ok_or(hipErrorInvalidValue)?;
        let stream = call.stream(handle)?;
        capture::forbid_waiting_for(&stream)?;
        stream.submit(Work::Host(HostFunction::Callback(callback, handle, data)))
    }

    fn hipStreamWriteValue32(
        call: Call,
        handle: Handle,
        to: Address,
        value: u32,
        _flags: u32,
    ) -> Result {
        Transfer::fill(to, value.into(), 4, 1).do_later(&call.stream(handle)?)
    }

    fn hipStreamWriteValue64(
        call: Call,
        handle: Handle,
        to: Address,
        value: u64,
        _flags: u32,
    ) -> Result {
        Transfer::fill(to, value, 8, 1).do_later(&call.stream(handle)?)
    }

    fn hipStreamWaitValue32(
        call: Call,
        handle: Handle,
        address: Address,
        value: u32,
        test: u32,
        mask: u32,
    ) -> Result {
        wait_for_value(
            call,
            handle,
            WaitValue { address, bytes: 4, value: value.into(), mask: mask.into(), test },
        )
    }

    fn hipStreamWaitValue64(
        call: Call,
        handle: Handle,
        address: Address,
        value: u64,
        test: u32,
        mask: u64,
    ) -> Result {
        wait_for_value(call, handle, WaitValue { address, bytes: 8, value, mask, test })
    }
);

export!(hipGetStreamDeviceId);
extern "C" fn hipGetStreamDeviceId(_stream: Handle) -> i32 {
    0
}

fn create(handle: Out<Handle>, flags: u32, priority: i32) -> Result {
    handle.check()?;
    handle.set(stream::create(flags, priority)?)
}

fn wait_for_event(call: Call, handle: Handle, event: Handle, flags: u32) -> Result {
    let work = Work::WaitFor(EVENTS.get(event)?);
    require(flags <= hipEventWaitExternal, hipErrorInvalidValue)?;
    let stream = call.stream(handle)?;
    if flags == hipEventWaitExternal && capture::is_capturing(&stream) {
        return capture::add_node(&stream, work);
    }
    stream.submit(work)
}

fn wait_for_value(call: Call, handle: Handle, wait: WaitValue) -> Result {
    require(wait.test <= hipStreamWaitValueNor, hipErrorInvalidValue)?;
    transfer::read(wait.address, &mut [0; 8][..wait.bytes])?;
    call.stream(handle)?.submit(Work::WaitValue(wait))
}
