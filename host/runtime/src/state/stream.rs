//! Streams, and the ways in which work gets onto one.

use std::sync::{Arc, LazyLock, Mutex};

use super::capture::{self, Membership};
use super::handles::{self, Table};
use super::scheduler::{self, Counts, Mark};
use super::work::{Task, Work};
use super::{Result, console, process, require, thread};
use crate::abi::*;

static STREAMS: Table<Stream> = Table::new(hipErrorContextIsDestroyed);
static NULL: LazyLock<Arc<Stream>> = LazyLock::new(|| Stream::new(Ordering::Null, 0));

/// The least priority and the greatest. Streams keep theirs, but all run alike.
pub const PRIORITIES: [i32; 2] = [1, -1];

pub struct Stream {
    pub handle: Handle,
    pub ordering: Ordering,
    pub priority: i32,
    pub counts: Counts,
    pub capture: Mutex<Option<Membership>>,
}

/// The null stream and the blocking streams each wait for the other's earlier work.
#[derive(Clone, Copy, PartialEq)]
pub enum Ordering {
    Null,
    Blocking,
    NonBlocking,
}

pub fn create(flags: u32, priority: i32) -> Result<Handle> {
    require(flags <= hipStreamNonBlocking, hipErrorInvalidValue)?;
    let ordering = if flags == 0 { Ordering::Blocking } else { Ordering::NonBlocking };
    let stream = Stream::new(ordering, priority.clamp(PRIORITIES[1], PRIORITIES[0]));
    STREAMS.insert(stream.handle, stream.clone());
    Ok(stream.handle)
}

/// Its work goes on.
pub fn destroy(handle: Handle) -> Result {
    require(handle > hipStreamPerThread, hipErrorInvalidHandle)?;
    capture::abandon(&*STREAMS.remove(handle)?);
    Ok(())
}

pub fn get(handle: Handle) -> Result<Arc<Stream>> {
    match handle {
        0 | hipStreamLegacy => Ok(NULL.clone()),
        hipStreamPerThread => {
            Ok(thread::current().stream.get_or_init(|| Stream::new(Ordering::Blocking, 0)).clone())
        }
        _ => STREAMS.get(handle),
    }
}

/// Waits for all of `marks`. What went wrong on the device meanwhile is this call's failure.
pub fn wait_for(marks: &[Mark]) -> Result {
    console::release();
    marks.iter().for_each(Mark::wait);
    process::check_device()
}

/// `hipErrorNotReady` unless all of `marks` are reached.
pub fn query(marks: &[Mark]) -> Result {
    console::release();
    require(marks.iter().all(Mark::is_reached), hipErrorNotReady)?;
    process::check_device()
}

pub fn synchronize_all() -> Result {
    wait_for(&scheduler::everything())
}

impl Stream {
    fn new(ordering: Ordering, priority: i32) -> Arc<Self> {
        let handle = handles::fresh();
        Arc::new(Self {
            handle,
            ordering,
            priority,
            counts: Counts::default(),
            capture: None.into(),
        })
    }

    pub fn flags(&self) -> u32 {
        if self.ordering == Ordering::NonBlocking { hipStreamNonBlocking } else { 0 }
    }

    /// What must end before the stream is idle. It cannot be asked during a capture.
    pub fn pending(self: &Arc<Self>) -> Result<Vec<Mark>> {
        capture::forbid_waiting_for(self)?;
        Ok(scheduler::before(self))
    }

    /// Adds work, to the stream or to the graph that it is captured into.
    pub fn submit(self: &Arc<Self>, work: Work) -> Result {
        let Some(work) = capture::offer(self, work)? else { return Ok(()) };
        let task = match work {
            Work::Empty => return Ok(()),
            Work::Graph(graph) => {
                return graph.in_order()?.into_iter().try_for_each(|node| self.submit(node.work));
            }
            Work::Record(event) => return event.record(self),
            Work::WaitFor(event) => match event.mark() {
                Some(mark) => Task::Wait(mark),
                None => return Ok(()),
            },
            // With nothing before it, doing it here is quicker than handing it over.
            Work::Transfer(transfer) if scheduler::before(self).is_empty() => {
                let _turn = super::turns::shared();
                return transfer.run();
            }
            Work::Transfer(transfer) => Task::Transfer(transfer),
            Work::Kernel(launch) => Task::Kernel(launch.queue()),
            Work::Host(function) => Task::Host(function),
            Work::Allocate(memory) => Task::Claim(memory),
            Work::Free(address, caller) => Task::Free(address, caller),
            Work::WaitValue(wait) => Task::WaitValue(wait),
        };
        scheduler::push(self, task).map(drop)
    }
}
