//! Runs a dispatch packet on the emulator.

use hiprun_emulator::{Control, Dispatch, DispatchEnd, Fault, FaultKind, Space};

use crate::gpu::Gpu;
use crate::loader::kernel_name;
use crate::signal::Signal;
use crate::{Status, fault};

/// `hsa_kernel_dispatch_packet_t`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct DispatchPacket {
    header: u32,
    block: [u16; 3],
    grid: [u32; 3],
    stack: u32,
    lds: u32,
    descriptor: u64,
    kernarg: u64,
    reserved: u64,
    pub completion: Option<&'static Signal>,
}

const _: () = assert!(size_of::<DispatchPacket>() == 64);

impl DispatchPacket {
    /// The error is the one for the queue's callback.
    pub fn run(&self) -> Result<(), Status> {
        let Self { descriptor, kernarg, grid, block, lds, stack, .. } = *self;
        let name = kernel_name(descriptor);
        if std::env::var_os("HSA_STANDIN_TRACE").is_some() {
            eprintln!(
                "hsa-standin: dispatch {name} grid {grid:?} block {block:?} lds {lds} stack {stack}"
            );
        }
        let outcome = Gpu::get().emulator.run(&Dispatch {
            descriptor,
            kernarg,
            grid,
            block: block.map(u32::from),
            lds,
            stack,
            threads: std::thread::available_parallelism().map_or(1, usize::from),
            control: &Control::default(),
            observer: None,
            others_may_write: None,
            checks: Default::default(),
        });
        match outcome.map(|outcome| outcome.end) {
            Ok(DispatchEnd::Finished) => Ok(()),
            Ok(DispatchEnd::Stopped) => unreachable!("nothing else holds the control"),
            Ok(DispatchEnd::Fault(fault)) => Err(raise(&name, &fault)),
            Err(error) => {
                eprintln!("hsa-standin: {name}: {error}");
                Err(Status::ILLEGAL_INSTRUCTION)
            }
        }
    }
}

/// A bad global address is a memory fault, as on hardware. All else is the queue's exception, also where hardware
/// would go on unchecked.
fn raise(name: &str, fault: &Fault) -> Status {
    let block = fault.position.block;
    let thread = fault.position.thread;
    let what = match &fault.kind {
        FaultKind::StackOverflow { needed, limit, .. } => {
            format!("stack overflow: {needed} bytes needed, {limit} given")
        }
        other => format!("{other:x?}"),
    };
    eprintln!("hsa-standin: {name}, block {block}, thread {thread}: {what}");
    match fault.kind {
        FaultKind::OutOfBounds { space: Space::Global { .. }, address, .. }
        | FaultKind::ReadOnly { address, .. }
        | FaultKind::BadCall { target: address } => fault::memory_fault(address),
        _ => Status::EXCEPTION,
    }
}
