//! Which launches may be running, so that a fault can name its own.
//!
//! A GPU does not say, and after a fault HIP cannot be asked. A wait that succeeds clears the
//! launches before it. Between two launches of a stream with no such wait, the GPU is given a mark
//! to write to host memory, which shows that the first has ended and the second may have begun.
//! A mark costs about as much as a launch, so they are rationed, and a fault among launches in quick
//! succession is narrowed down only to the group between two marks.

use std::collections::{BTreeMap, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering::Acquire};
use std::sync::{LazyLock, Mutex, OnceLock};
use std::time::{Duration, Instant};

use super::amd;
use super::code::Known;
use crate::abi::*;
use crate::state::lock;

/// So many marks may come in a row, and then one for each interval.
const BURST: u32 = 64;
const INTERVAL: Duration = Duration::from_millis(50);
/// So many streams get marks.
const SLOTS: usize = 512;
/// A group remembers so many different kernels.
const MOST_KERNELS: usize = 4;

static FLIGHTS: Mutex<Flights> =
    Mutex::new(Flights { streams: BTreeMap::new(), ticket: 0, slots: 0, paid_until: None });

/// A stream of one GPU.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stream {
    pub device: i32,
    pub handle: Handle,
    /// For `hipStreamPerThread`, the thread.
    owner: usize,
}

impl Stream {
    /// In a function whose name ends in `_spt`, stream 0 is the thread's own.
    pub fn new(handle: Handle, function: &str) -> Self {
        let is_own = handle == hipStreamPerThread || handle == 0 && function.ends_with("_spt");
        // SAFETY: it only returns the thread's id.
        let owner = if is_own { unsafe { libc::pthread_self() as usize } } else { 0 };
        Self {
            device: amd::device(),
            handle: if is_own { hipStreamPerThread } else { handle },
            owner,
        }
    }
}

/// Work that runs kernels.
#[derive(Clone)]
pub enum Work {
    Launch(u64, Option<Known>),
    Graph,
}

/// Work in one stream that cannot be told apart.
#[derive(Clone, Default)]
pub struct Group {
    /// What the GPU writes when it gets here, unless this was the stream's first work.
    mark: Option<u64>,
    last_ticket: u64,
    /// The first and the last launch, and how many there are.
    pub numbers: Option<(u64, u64)>,
    pub launches: u64,
    /// What `numbers` was before the last work, if that was a launch.
    earlier_numbers: Option<Option<(u64, u64)>>,
    pub kernels: Vec<Known>,
    /// Whether `kernels` leaves some out.
    pub has_other_kernels: bool,
    pub has_graph: bool,
}

impl Group {
    fn add(&mut self, work: Work, ticket: u64) {
        self.last_ticket = ticket;
        self.earlier_numbers = matches!(work, Work::Launch(..)).then_some(self.numbers);
        let Work::Launch(number, known) = work else {
            self.has_graph = true;
            return;
        };
        self.numbers = Some((self.numbers.map_or(number, |numbers| numbers.0), number));
        self.launches += 1;
        match known {
            Some(known)
                if self.kernels.iter().any(|it| std::ptr::eq(it.kernel(), known.kernel())) => {}
            Some(known) if self.kernels.len() < MOST_KERNELS => self.kernels.push(known),
            _ => self.has_other_kernels = true,
        }
    }
}

#[derive(Default)]
struct Queue {
    groups: VecDeque<Group>,
    slot: Option<&'static AtomicU64>,
}

impl Queue {
    fn is_reached(&self, group: &Group) -> bool {
        group.mark.zip(self.slot).is_none_or(|(mark, slot)| slot.load(Acquire) >= mark)
    }

    fn forget_ended(&mut self) {
        while self.groups.get(1).is_some_and(|next| self.is_reached(next)) {
            self.groups.pop_front();
        }
    }
}

struct Flights {
    streams: BTreeMap<Stream, Queue>,
    /// Counts all work.
    ticket: u64,
    slots: usize,
    /// When the marks so far will have been earned.
    paid_until: Option<Instant>,
}

impl Flights {
    fn can_afford_mark(&mut self) -> bool {
        let now = Instant::now();
        let paid_until = self.paid_until.map_or(now, |time| time.max(now));
        let can = paid_until < now + BURST * INTERVAL;
        self.paid_until = Some(if can { paid_until + INTERVAL } else { paid_until });
        can
    }

    /// Where `stream` is to write a mark now, if it needs one and can have it.
    fn slot_for_mark(
        &mut self,
        stream: Stream,
        slots: &'static [AtomicU64],
    ) -> Option<&'static AtomicU64> {
        let is_busy = self.streams.get(&stream).is_some_and(|queue| !queue.groups.is_empty());
        if !is_busy || !self.can_afford_mark() {
            return None;
        }
        let queue = self.streams.get_mut(&stream)?;
        if queue.slot.is_none() {
            queue.slot = Some(slots.get(self.slots)?);
            self.slots += 1;
        }
        queue.slot
    }
}

/// Pinned memory that every GPU can write. It is empty if there is none.
fn slots(device: i32) -> &'static [AtomicU64] {
    static ALL: OnceLock<&[AtomicU64]> = OnceLock::new();
    const PORTABLE_AND_COHERENT: u32 = 0x4000_0001;
    ALL.get_or_init(|| {
        amd::aside(device, || {
            let mut start = std::ptr::null_mut::<AtomicU64>();
            if amd!(hipHostMalloc(&raw mut start, SLOTS * 8, PORTABLE_AND_COHERENT)) != hipSuccess {
                return &[][..];
            }
            // SAFETY: the allocation has room for them, and is never freed.
            unsafe {
                start.write_bytes(0, SLOTS);
                std::slice::from_raw_parts(start, SLOTS)
            }
        })
    })
}

/// Notes work that is about to be given to `stream`, and returns its ticket.
pub fn take_off(stream: Stream, work: Work) -> u64 {
    let slots = slots(stream.device);
    let mut flights = lock(&FLIGHTS);
    flights.ticket += 1;
    let ticket = flights.ticket;
    let mut mark = None;
    if let Some(slot) = flights.slot_for_mark(stream, slots) {
        // HIP may wait here, and a fault needs the lock.
        drop(flights);
        if amd!(hipStreamWriteValue64(stream.handle, slot.as_ptr(), ticket, 0_u32)) == hipSuccess {
            mark = Some(ticket);
        }
        flights = lock(&FLIGHTS);
    }
    let queue = flights.streams.entry(stream).or_default();
    if mark.is_some() || queue.groups.is_empty() {
        queue.forget_ended();
        queue.groups.push_back(Group { mark, ..Group::default() });
    }
    queue.groups.back_mut().expect("there is a group").add(work, ticket);
    ticket
}

/// Forgets a launch that HIP has refused, unless other work has followed it.
pub fn cancel(stream: Stream, ticket: u64) {
    let mut flights = lock(&FLIGHTS);
    let Some(queue) = flights.streams.get_mut(&stream) else { return };
    if let Some(group) = queue.groups.back_mut().filter(|group| group.last_ticket == ticket)
        && let Some(earlier) = group.earlier_numbers.take()
    {
        group.numbers = earlier;
        group.launches -= 1;
        group.kernels.truncate(group.launches as usize);
    }
    queue.groups.pop_back_if(|group| group.launches == 0 && !group.has_graph);
}

/// Runs `wait`. If that succeeds, all earlier work in the streams that it `covers` has ended.
pub fn await_all(covers: impl Fn(&Stream) -> bool, wait: impl FnOnce() -> Status) -> Status {
    let ticket = lock(&FLIGHTS).ticket;
    let status = wait();
    if status == hipSuccess {
        lock(&FLIGHTS).streams.retain(|stream, queue| {
            if covers(stream) {
                queue.groups.retain(|group| group.last_ticket > ticket);
            }
            !queue.groups.is_empty() || queue.slot.is_some()
        });
    }
    status
}

/// Whether the user has made HIP wait for each kernel inside its launch.
pub fn launches_block() -> bool {
    static BLOCK: LazyLock<bool> = LazyLock::new(|| {
        let setting = |name| std::env::var(name).ok().and_then(|text| text.parse::<u32>().ok());
        setting("HIP_LAUNCH_BLOCKING").is_some_and(|value| value != 0)
            || setting("AMD_SERIALIZE_KERNEL").is_some_and(|value| value & 2 != 0)
    });
    *BLOCK
}

/// For each stream, the work that may be running.
pub fn running() -> Vec<Group> {
    let mut flights = lock(&FLIGHTS);
    let current = flights.streams.values_mut().filter_map(|queue| {
        queue.forget_ended();
        queue.groups.front().filter(|group| queue.is_reached(group)).cloned()
    });
    current.collect()
}
