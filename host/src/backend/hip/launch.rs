//! One launch: the stack limit around it, the call, and the wait.

use std::ffi::c_void;
use std::ops::ControlFlow;
use std::ptr::{null_mut, without_provenance_mut};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::abort;
use super::api::{Api, Handle, STACK_LIMIT, fetch};
use super::gpu::Gpu;
use crate::HipError;
use crate::backend::{Dispatch, Halt, Host, Pace};
use crate::error::hip::{code, meaning};
use crate::{Dim3, FaultKind, lock};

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
    let stream = gpu.stream()?;
    let sets_limit = dispatch.set_stack_limit && gpu.has_stack_limit;
    let _limit = sets_limit.then(|| StackLimit::set(gpu, dispatch.stack)).transpose()?;
    let call = Call {
        function,
        stream,
        grid: dispatch.grid,
        block: dispatch.block,
        dynamic_lds: dispatch.dynamic_lds,
        kernarg: has_arguments.then(|| dispatch.kernarg.to_vec()),
    };

    let flight = gpu.take_off();
    let end = serve(gpu, call, host);
    if matches!(end, Ok(Halt::Finished) | Err(Failure::Refused(_))) {
        flight.finish();
    }
    end.map_err(|(Failure::Refused(error) | Failure::Midway(error))| error)
}

enum Failure {
    /// The kernel never started.
    Refused(HipError),
    Midway(HipError),
}

/// The arguments of `hipModuleLaunchKernel`.
struct Call {
    function: Handle,
    stream: Handle,
    grid: Dim3,
    block: Dim3,
    dynamic_lds: u32,
    /// Recent releases refuse a buffer for a kernel without arguments.
    kernarg: Option<Vec<u8>>,
}

impl Call {
    /// Launches the kernel and waits for its end.
    fn run(&self, gpu: &Gpu) -> Result<(), Failure> {
        let api = gpu.enter().map_err(Failure::Refused)?;
        let started = self.start(api);
        // A launch that blocks may return its kernel's fault. Unlike a refusal, that one stays.
        // SAFETY: streams are never destroyed.
        unsafe { api.hipStreamSynchronize(self.stream) }.map_err(Failure::Midway)?;
        started.map_err(Failure::Refused)
    }

    fn start(&self, api: &Api) -> Result<(), HipError> {
        let Self { function, stream, grid, block, dynamic_lds, ref kernarg } = *self;
        let bytes = kernarg.as_deref().unwrap_or_default();
        let mut size = bytes.len();
        // HIP_LAUNCH_PARAM_BUFFER_POINTER, _BUFFER_SIZE and _END.
        let [buffer_key, size_key, end] = [1, 2, 3].map(without_provenance_mut::<c_void>);
        let mut extra =
            [buffer_key, bytes.as_ptr().cast_mut().cast(), size_key, (&raw mut size).cast(), end];
        let extra = if kernarg.is_some() { extra.as_mut_ptr() } else { null_mut() };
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
}

/// Serves the kernel until it ends. Another thread makes the call and waits inside HIP: with `HIP_LAUNCH_BLOCKING` or
/// `AMD_SERIALIZE_KERNEL` the launch itself waits, and after a fault no wait may ever return.
fn serve(gpu: &Arc<Gpu>, call: Call, host: &mut Host) -> Result<Halt, Failure> {
    let (sender, ended) = mpsc::channel();
    let gpu = gpu.clone();
    std::thread::spawn(move || sender.send(call.run(&gpu)).is_ok());

    let mut pause = Duration::ZERO;
    let mut must_stop = false;
    loop {
        let status = ended.recv_timeout(pause);
        if abort::happened() {
            return Ok(abort::cause());
        }
        match status {
            Ok(Ok(())) => return Ok(Halt::Finished),
            Ok(Err(Failure::Midway(error))) => return as_fault(error).map_err(Failure::Midway),
            Ok(Err(refused)) => return Err(refused),
            Err(RecvTimeoutError::Disconnected) => return Err(Failure::Midway(HipError::Lost)),
            Err(RecvTimeoutError::Timeout) if must_stop => return Ok(Halt::Stopped(Vec::new())),
            Err(RecvTimeoutError::Timeout) => {}
        }
        pause = match host(None) {
            ControlFlow::Continue(Pace::Idle) => (pause * 2).clamp(PAUSES[0], PAUSES[1]),
            // The kernel may have ended during that turn, and the GPU is then not lost.
            flow => {
                must_stop = flow.is_break();
                Duration::ZERO
            }
        };
    }
}

/// From HIP 7 on, a fault does not abort. It becomes the error of every later call.
pub(super) fn as_fault(error: HipError) -> Result<Halt, HipError> {
    let HipError::Call { code, .. } = error else { return Err(error) };
    let (kind, what) = match code {
        code::ILLEGAL_ADDRESS => (FaultKind::OutOfBounds, meaning(code)),
        code::ASSERT => (FaultKind::Trap, meaning(code)),
        code::LAUNCH_FAILURE | code::UNKNOWN | code::INVALID_KERNEL_FILE | code::INVALID_VALUE => {
            (FaultKind::Trap, "the kernel trapped or raised an exception")
        }
        _ => return Err(error),
    };
    let message = format!("{what} (HIP error {code})");
    Ok(abort::memory_fault().unwrap_or(Halt::Reported { kind, message }))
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
                Err(HipError::StackRefused { bytes, version: gpu.version() })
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
