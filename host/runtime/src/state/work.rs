//! What a stream can be given to do.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::caller::Caller;
use super::event::Event;
use super::graph::Graph;
use super::launch::{KernelLaunch, QueuedLaunch};
use super::memory::{self, GraphMemory};
use super::scheduler::Mark;
use super::transfer::{self, Transfer};
use super::{Failure, Result, process, report};
use crate::abi::*;

/// Work as the program describes it. A graph's node holds one, and submits it at each launch.
#[derive(Clone)]
pub enum Work {
    Empty,
    Kernel(Arc<KernelLaunch>),
    Transfer(Transfer),
    Host(HostFunction),
    Record(Arc<Event>),
    WaitFor(Arc<Event>),
    Graph(Arc<Graph>),
    Allocate(Arc<GraphMemory>),
    Free(Address, Arc<Caller>),
    WaitValue(WaitValue),
}

/// Work in a stream's queue.
pub enum Task {
    Kernel(QueuedLaunch),
    Transfer(Transfer),
    Host(HostFunction),
    Wait(Mark),
    Stamp(Arc<OnceLock<Instant>>),
    Claim(Arc<GraphMemory>),
    Free(Address, Arc<Caller>),
    WaitValue(WaitValue),
}

#[derive(Clone, Copy)]
pub enum HostFunction {
    Plain(hipHostFn_t, Address),
    /// Is told its stream and how the work before it went, so it runs after a fault too.
    Callback(hipStreamCallback_t, Handle, Address),
}

/// Holds a stream until a word in memory passes a test.
#[derive(Clone, Copy)]
pub struct WaitValue {
    pub address: Address,
    pub bytes: usize,
    pub value: u64,
    pub mask: u64,
    pub test: u32,
}

impl Work {
    /// Its `hipGraphNodeType`.
    pub fn node_type(&self) -> u32 {
        match self {
            Self::Empty => hipGraphNodeTypeEmpty,
            Self::Kernel(_) => hipGraphNodeTypeKernel,
            Self::Transfer(transfer) if transfer.is_fill() => hipGraphNodeTypeMemset,
            Self::Transfer(_) => hipGraphNodeTypeMemcpy,
            Self::Host(_) => hipGraphNodeTypeHost,
            Self::Record(_) => hipGraphNodeTypeEventRecord,
            Self::WaitFor(_) => hipGraphNodeTypeWaitEvent,
            Self::Graph(_) => hipGraphNodeTypeGraph,
            Self::Allocate(_) => hipGraphNodeTypeMemAlloc,
            Self::Free(..) => hipGraphNodeTypeMemFree,
            Self::WaitValue(_) => hipGraphNodeTypeBatchMemOp,
        }
    }
}

impl Task {
    pub fn is_ready(&self) -> bool {
        match self {
            Self::Wait(mark) => mark.is_reached(),
            _ => true,
        }
    }

    /// No call is left to return a failure, so one stops the device, as on a GPU.
    pub fn run(self) {
        let result = catch_unwind(AssertUnwindSafe(|| self.perform()));
        if let Err(failure) = result.unwrap_or_else(|_| Err(process::panicked())) {
            report::failed_later(&failure);
            process::stop_device(failure.status);
        }
    }

    fn perform(self) -> Result {
        let device = process::check_device();
        match self {
            Self::Stamp(time) => drop(time.set(Instant::now())),
            Self::Host(HostFunction::Callback(callback, stream, data)) => {
                callback(
                    stream,
                    device.map_or_else(|failure| failure.status, |()| hipSuccess),
                    data,
                );
            }
            Self::Wait(_) => {}
            _ if device.is_err() => {}
            Self::Kernel(launch) => launch.run()?,
            Self::Transfer(transfer) => {
                let _turn = super::turns::shared();
                transfer.run()?;
            }
            Self::Host(HostFunction::Plain(function, data)) => function(data),
            Self::Claim(memory) => memory.claim(),
            Self::Free(address, caller) => memory::free(address, caller)?,
            Self::WaitValue(wait) => wait.run()?,
        }
        Ok(())
    }
}

impl WaitValue {
    fn run(self) -> Result {
        const NAP: Duration = Duration::from_micros(200);

        let all = u64::MAX >> (64 - 8 * self.bytes);
        while process::check_device().is_ok() {
            let mut word = [0; 8];
            transfer::read(self.address, &mut word[..self.bytes])?;
            let seen = u64::from_le_bytes(word) & self.mask;
            let passes = match self.test {
                hipStreamWaitValueGte => seen >= self.value,
                hipStreamWaitValueEq => seen == self.value,
                hipStreamWaitValueAnd => seen & self.value != 0,
                hipStreamWaitValueNor => !(seen | self.value) & self.mask & all != 0,
                _ => return Err(Failure::from(hipErrorInvalidValue)),
            };
            if passes {
                break;
            }
            std::thread::sleep(NAP);
        }
        Ok(())
    }
}
