//! Event management.

use super::Call;
use crate::abi::*;
use crate::state::event::{self, EVENTS};
use crate::state::work::Work;
use crate::state::{Result, capture, require, stream};

functions!(
    fn hipEventCreate(handle: Out<Handle>) -> Result {
        create(handle, 0)
    }

    fn hipEventCreateWithFlags(handle: Out<Handle>, flags: u32) -> Result {
        create(handle, flags)
    }

    fn hipEventDestroy(event: Handle) -> Result {
        EVENTS.remove(event).map(drop)
    }

    #[also(hipEventRecord_spt)]
    fn hipEventRecord(call: Call, event: Handle, stream: Handle) -> Result {
        record(call, event, stream, 0)
    }

    fn hipEventRecordWithFlags(call: Call, event: Handle, stream: Handle, flags: u32) -> Result {
        record(call, event, stream, flags)
    }

    fn hipEventSynchronize(event: Handle) -> Result {
        stream::wait_for(&EVENTS.get(event)?.pending()?)
    }

    fn hipEventQuery(event: Handle) -> Result {
        stream::query(&EVENTS.get(event)?.pending()?)
    }

    fn hipEventElapsedTime(milliseconds: Out<f32>, start: Handle, stop: Handle) -> Result {
        milliseconds.check()?;
        milliseconds.set(EVENTS.get(stop)?.milliseconds_since(&*EVENTS.get(start)?)?)
    }
);

fn create(handle: Out<Handle>, flags: u32) -> Result {
    handle.check()?;
    handle.set(event::create(flags)?)
}

fn record(call: Call, event: Handle, stream: Handle, flags: u32) -> Result {
    let work = Work::Record(EVENTS.get(event)?);
    require(flags <= hipEventRecordExternal, hipErrorInvalidValue)?;
    let stream = call.stream(stream)?;
    if flags == hipEventRecordExternal && capture::is_capturing(&stream) {
        return capture::add_node(&stream, work);
    }
    stream.submit(work)
}
