//! Events: named points in streams, with the time at which each was reached.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use super::capture::Membership;
use super::handles::{self, Table};
use super::scheduler::{self, Mark};
use super::stream::Stream;
use super::work::Task;
use super::{Result, lock, require};
use crate::abi::*;

pub static EVENTS: Table<Event> = Table::new(hipErrorInvalidHandle);

pub struct Event {
    pub handle: Handle,
    is_timed: bool,
    last: Mutex<Recorded>,
}

#[derive(Clone)]
enum Recorded {
    Never,
    /// The mark is `None` if the stream was idle.
    Queued(Option<Mark>, Arc<OnceLock<Instant>>),
    /// In a capture, an event only stands for the nodes before it.
    Captured(Membership),
}

pub fn create(flags: u32) -> Result<Handle> {
    let fences = hipEventDisableSystemFence | hipEventReleaseToDevice | hipEventReleaseToSystem;
    let known = fences | hipEventBlockingSync | hipEventDisableTiming | hipEventInterprocess;
    let is_timed = flags & hipEventDisableTiming == 0;
    require(flags & !known == 0 && (flags & fences).count_ones() <= 1, hipErrorInvalidValue)?;
    require(!is_timed || flags & hipEventInterprocess == 0, hipErrorInvalidValue)?;
    let handle = handles::fresh();
    EVENTS.insert(handle, Arc::new(Event { handle, is_timed, last: Recorded::Never.into() }));
    Ok(handle)
}

impl Event {
    pub fn record(&self, stream: &Arc<Stream>) -> Result {
        let time = Arc::new(OnceLock::new());
        let mark = if scheduler::before(stream).is_empty() {
            time.get_or_init(Instant::now);
            None
        } else {
            Some(scheduler::push(stream, Task::Stamp(time.clone()))?)
        };
        *lock(&self.last) = Recorded::Queued(mark, time);
        Ok(())
    }

    pub fn record_captured(&self, place: Membership) {
        *lock(&self.last) = Recorded::Captured(place);
    }

    /// Its place in a capture that has not ended.
    pub fn captured(&self) -> Option<Membership> {
        match &*lock(&self.last) {
            Recorded::Captured(place) if place.is_open() => Some(place.clone()),
            _ => None,
        }
    }

    pub fn mark(&self) -> Option<Mark> {
        match &*lock(&self.last) {
            Recorded::Queued(mark, _) => mark.clone(),
            _ => None,
        }
    }

    /// What must end before the event is complete.
    pub fn pending(&self) -> Result<Vec<Mark>> {
        require(self.captured().is_none(), hipErrorCapturedEvent)?;
        Ok(Vec::from_iter(self.mark()))
    }

    /// Negative if `start` came later.
    pub fn milliseconds_since(&self, start: &Self) -> Result<f32> {
        let [from, to] = [start, self].map(Self::time);
        let [Some(from), Some(to)] = [from?, to?] else { return Err(hipErrorNotReady.into()) };
        let seconds =
            |later: Instant, earlier| later.saturating_duration_since(earlier).as_secs_f32();
        Ok(1e3 * (seconds(to, from) - seconds(from, to)))
    }

    fn time(&self) -> Result<Option<Instant>> {
        match &*lock(&self.last) {
            Recorded::Queued(_, time) if self.is_timed => Ok(time.get().copied()),
            _ => Err(hipErrorInvalidHandle.into()),
        }
    }
}
