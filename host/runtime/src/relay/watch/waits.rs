//! The calls that show which launches have ended, and from HIP 7 on that one has faulted.

use crate::abi::*;
use crate::relay::flight::{self, Stream};
use crate::relay::{amd, fault};

watched!(
    fn hipDeviceSynchronize(_name, next) -> Status {
        let device = amd::device();
        fault::check_wait(flight::await_all(|stream| stream.device == device, || next()))
    }

    fn hipStreamSynchronize | hipStreamSynchronize_spt | hipStreamQuery | hipStreamQuery_spt(
        name, next, stream: Handle,
    ) -> Status {
        await_stream(Stream::new(stream, name), || next(stream))
    }

    fn hipEventSynchronize | hipEventQuery(_name, next, event: Handle) -> Status {
        fault::check(next(event))
    }

    fn hipMemcpy | hipMemcpy_spt(name, next, to: Address, from: Address, bytes: u64, kind: u32) -> Status {
        let copy = || next(to, from, bytes, kind);
        // Other copies may return before their turn has come.
        if kind == hipMemcpyDeviceToHost && bytes > 0 {
            return await_stream(Stream::new(0, name), copy);
        }
        fault::check(copy())
    }

    fn hipMemcpyDtoH(name, next, to: Address, from: Address, bytes: u64) -> Status {
        let stream = Stream::new(0, name);
        fault::check(flight::await_all(|other| *other == stream && bytes > 0, || next(to, from, bytes)))
    }
);

fn await_stream(stream: Stream, wait: impl FnOnce() -> Status) -> Status {
    fault::check(flight::await_all(|other| *other == stream, wait))
}
