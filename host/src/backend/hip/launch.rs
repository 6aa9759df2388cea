//! One launch: the stack limit around it, the call, and the wait.

use std::ffi::{c_int, c_void};
use std::ops::ControlFlow;
use std::ptr::{null_mut, without_provenance_mut};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::abort;
use super::api::{Api, Handle, fetch};
use super::gpu::Gpu;
use crate::HipError;
use crate::backend::{Dispatch, Halt, Host, Pace};
use crate::error::hip::{code, meaning};
use crate::{FaultKind, lock};

/// `hipLimitStackSize`.
const STACK_LIMIT: c_int = 0;
/// The pause between two turns of an idle host doubles from the first of these to the second.
const PAUSES: [Duration; 2] = [Duration::from_micros(10), Duration::from_millis(1)];

pub(super) fn run(
    gpu: &Arc<Gpu>,
    function: Handle,
    has_arguments: bool,
    dispatch: &Dispatch,
    host: &mut Host,
) -> Result<Halt, HipError> {
    let _turn = lock(&gpu.turn);
    let api = gpu.enter()?;
    let stream = gpu.stream()?;
    let _limit =
        dispatch.set_stack_limit.then(|| StackLimit::set(gpu, dispatch.stack)).transpose()?;

    let flight = gpu.take_off();
    if let Err(error) = start(api, function, stream, has_arguments, dispatch) {
        flight.finish();
        return Err(error);
    }
    let end = wait(gpu, stream, host)?;
    if matches!(end, Halt::Finished) {
        flight.finish();
    }
    Ok(end)
}

fn start(
    api: &Api,
    function: Handle,
    stream: Handle,
    has_arguments: bool,
    dispatch: &Dispatch,
) -> Result<(), HipError> {
    let Dispatch { grid, block, kernarg, dynamic_lds, .. } = *dispatch;
    let mut size = kernarg.len();
    // HIP_LAUNCH_PARAM_BUFFER_POINTER, _BUFFER_SIZE and _END.
    let [buffer_key, size_key, end] = [1, 2, 3].map(without_provenance_mut::<c_void>);
    let mut extra =
        [buffer_key, kernarg.as_ptr().cast_mut().cast(), size_key, (&raw mut size).cast(), end];
    // Recent releases refuse a buffer for a kernel without arguments.
    let extra = if has_arguments { extra.as_mut_ptr() } else { null_mut() };
    // SAFETY: HIP copies the arguments, which lie within `kernarg`, before it returns. Whoever opened the device
    // has vouched for the kernel itself.
    unsafe {
        api.hipModuleLaunchKernel(
            function,
            grid.x,
            grid.y,
            grid.z,
            block.x,
            block.y,
            block.z,
            dynamic_lds,
            stream,
            null_mut(),
            extra,
        )
    }
}

/// Serves the kernel until it ends. Another thread waits inside HIP, since after a fault that wait may never return.
fn wait(gpu: &Arc<Gpu>, stream: Handle, host: &mut Host) -> Result<Halt, HipError> {
    let (sender, ended) = mpsc::channel();
    let gpu = gpu.clone();
    // SAFETY: streams are never destroyed.
    let synchronize = move |api: &Api| unsafe { api.hipStreamSynchronize(stream) };
    std::thread::spawn(move || sender.send(gpu.enter().and_then(synchronize)));

    let mut pause = Duration::ZERO;
    loop {
        let status = ended.recv_timeout(pause);
        if abort::happened() {
            let (kind, message) = abort::fault();
            return Ok(Halt::Reported { kind, message });
        }
        match status {
            Ok(status) => return status.map_or_else(as_fault, |()| Ok(Halt::Finished)),
            Err(RecvTimeoutError::Disconnected) => return Err(HipError::Lost),
            Err(RecvTimeoutError::Timeout) => {}
        }
        pause = match host(None) {
            ControlFlow::Break(()) => return Ok(Halt::Stopped(Vec::new())),
            ControlFlow::Continue(Pace::Busy) => Duration::ZERO,
            ControlFlow::Continue(Pace::Idle) => (pause * 2).clamp(PAUSES[0], PAUSES[1]),
        };
    }
}

/// Releases that do not abort report a fault as the wait's error.
fn as_fault(error: HipError) -> Result<Halt, HipError> {
    let (kind, code) = match error {
        HipError::Call { code: code @ code::ILLEGAL_ADDRESS, .. } => (FaultKind::OutOfBounds, code),
        HipError::Call { code: code @ (code::ASSERT | code::LAUNCH_FAILURE), .. } => {
            (FaultKind::Trap, code)
        }
        other => return Err(other),
    };
    Ok(Halt::Reported { kind, message: format!("{} (HIP error {code})", meaning(code)) })
}

/// The device's stack limit, changed for one launch.
struct StackLimit<'a> {
    gpu: &'a Gpu,
    before: usize,
}

impl<'a> StackLimit<'a> {
    fn set(gpu: &'a Gpu, bytes: u32) -> Result<Self, HipError> {
        let api = gpu.enter()?;
        // SAFETY: the pointer is to a size.
        let current = || fetch(|value| unsafe { api.hipDeviceGetLimit(value, STACK_LIMIT) });
        let limit = Self { gpu, before: current()? };
        // SAFETY: the call takes no pointer.
        match unsafe { api.hipDeviceSetLimit(STACK_LIMIT, bytes as usize) } {
            // Recent releases round the size up.
            Ok(()) if current()? >= bytes as usize => Ok(limit),
            Ok(()) | Err(HipError::Call { code: code::INVALID_VALUE, .. }) => {
                Err(HipError::StackRefused { bytes, version: gpu.version.clone() })
            }
            Err(error) => Err(error),
        }
    }
}

impl Drop for StackLimit<'_> {
    fn drop(&mut self) {
        // SAFETY: the call takes no pointer. HIP held this value before, so it fails only when the GPU is lost.
        let restore = |api: &Api| unsafe { api.hipDeviceSetLimit(STACK_LIMIT, self.before) };
        drop(self.gpu.enter().and_then(restore));
    }
}
