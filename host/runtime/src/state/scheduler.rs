//! Runs the tasks of all streams, on threads of the runtime's own.
//!
//! A stream is a queue whose tasks run one at a time. Any worker takes the head of any stream that
//! is ready, and there are as many workers as ready streams, so a kernel may wait for one in
//! another stream. A task that only waits for a [`Mark`] is not ready until then, and holds no
//! worker. A mark names work that was already queued, so marks cannot wait in a circle.
//!
//! Waking a thread costs more than a small launch, so both sides spin briefly before they sleep.

use std::collections::VecDeque;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::stream::{Ordering, Stream};
use super::work::Task;
use super::{Failure, Result, lock, thread};
use crate::abi::hipErrorOutOfMemory;

const SPIN: Duration = Duration::from_micros(60);
/// A GPU has fewer queues than this.
const MAX_WORKERS: usize = 32;
/// A stream with this many tasks makes its caller wait, so that memory stays bounded.
const BACKLOG: usize = 256;
/// A full stream that ends no task in this time may be waiting for its caller, and gets more room.
const PATIENCE: Duration = Duration::from_millis(100);

static STATE: Mutex<State> = Mutex::new(State {
    busy: Vec::new(),
    workers: 0,
    idle_workers: 0,
    sleeping_workers: 0,
    awaited: Vec::new(),
});
static WORK_READY: Condvar = Condvar::new();
static TASK_ENDED: Condvar = Condvar::new();
/// Counts the times that a stream became ready, for workers that spin.
static READINESS: AtomicU64 = AtomicU64::new(0);

struct State {
    /// The streams that have tasks, queued or running.
    busy: Vec<Busy>,
    workers: usize,
    /// Those without a task, spinning or asleep.
    idle_workers: usize,
    sleeping_workers: usize,
    /// What each of the program's sleeping threads waits for, with a number to tell them apart.
    awaited: Vec<(usize, Mark)>,
}

struct Busy {
    stream: Arc<Stream>,
    queue: VecDeque<Task>,
    is_running: bool,
    room: usize,
}

/// How many tasks a stream was given, and how many have ended.
pub struct Counts {
    queued: AtomicU64,
    ended: AtomicU64,
    /// The least `ended` that a sleeping thread waits for, or `NOBODY`.
    wake_at: AtomicU64,
}

const NOBODY: u64 = u64::MAX;

impl Default for Counts {
    fn default() -> Self {
        Self { queued: 0.into(), ended: 0.into(), wake_at: NOBODY.into() }
    }
}

/// A point in a stream.
#[derive(Clone)]
pub struct Mark {
    stream: Arc<Stream>,
    tasks: u64,
}

impl Mark {
    fn end_of(stream: &Arc<Stream>) -> Self {
        Self { stream: stream.clone(), tasks: stream.counts.queued.load(Relaxed) }
    }

    pub fn is_reached(&self) -> bool {
        self.stream.counts.ended.load(Acquire) >= self.tasks
    }

    /// Blocks until it is reached. The program is woken only then.
    pub fn wait(&self) {
        if spin_until(|| self.is_reached()) {
            return;
        }
        let mut state = lock(&STATE);
        let me = std::ptr::from_ref(self).addr();
        state.awaited.push((me, self.clone()));
        while !self.is_reached() {
            state = self.sleep(state, Duration::MAX);
        }
        state.awaited.retain(|(waiter, _)| *waiter != me);
    }

    fn sleep(
        &self,
        state: MutexGuard<'static, State>,
        limit: Duration,
    ) -> MutexGuard<'static, State> {
        self.stream.counts.wake_at.fetch_min(self.tasks, Relaxed);
        let woken = TASK_ENDED.wait_timeout(state, limit);
        woken.unwrap_or_else(PoisonError::into_inner).0
    }
}

impl Busy {
    fn is_ready(&self) -> bool {
        !self.is_running && self.queue.front().is_some_and(Task::is_ready)
    }
}

impl State {
    fn position(&self, stream: &Arc<Stream>) -> Option<usize> {
        self.busy.iter().position(|busy| Arc::ptr_eq(&busy.stream, stream))
    }

    /// The work in other streams that the next task of `stream` must follow.
    fn implied(&self, stream: &Stream) -> Vec<Mark> {
        let is_ordered = |other: &Stream| {
            matches!(
                (stream.ordering, other.ordering),
                (Ordering::Null, Ordering::Blocking) | (Ordering::Blocking, Ordering::Null)
            )
        };
        let others = self.busy.iter().map(|busy| &busy.stream);
        others.filter(|other| is_ordered(other)).map(Mark::end_of).collect()
    }

    /// Sees to it that each ready stream has a worker.
    fn staff(&mut self) -> Result {
        let ready = self.busy.iter().filter(|busy| busy.is_ready()).count();
        if ready == 0 {
            return Ok(());
        }
        READINESS.fetch_add(1, Relaxed);
        let awake = self.idle_workers - self.sleeping_workers;
        for _ in awake..ready.min(self.idle_workers) {
            WORK_READY.notify_one();
        }
        while self.idle_workers < ready && self.workers < MAX_WORKERS {
            thread::spawn(work).map_err(|error| {
                Failure::ours(hipErrorOutOfMemory, format_args!("cannot start a thread: {error}"))
            })?;
            self.workers += 1;
            self.idle_workers += 1;
        }
        Ok(())
    }

    fn take(&mut self) -> Option<(Arc<Stream>, Task)> {
        let busy = self.busy.iter_mut().find(|busy| busy.is_ready())?;
        busy.is_running = true;
        self.idle_workers -= 1;
        Some((busy.stream.clone(), busy.queue.pop_front()?))
    }

    fn end_task(&mut self, stream: &Arc<Stream>) {
        self.idle_workers += 1;
        let ended = stream.counts.ended.fetch_add(1, Release) + 1;
        if ended >= stream.counts.wake_at.load(Relaxed) {
            stream.counts.wake_at.store(NOBODY, Relaxed);
            TASK_ENDED.notify_all();
        }
        // The stream goes to the back, so that the others get their turn.
        let mut busy = self.busy.remove(self.position(stream).expect("it had a task"));
        busy.is_running = false;
        if !busy.queue.is_empty() {
            self.busy.push(busy);
        }
        // Without another thread, this worker still gets to every stream in turn.
        drop(self.staff());
    }
}

/// Queues a task, and returns the point just after it.
pub fn push(stream: &Arc<Stream>, task: Task) -> Result<Mark> {
    let mut state = make_room(stream);
    let implied = state.implied(stream);
    let index = state.position(stream).unwrap_or_else(|| {
        let queue = VecDeque::new();
        state.busy.push(Busy { stream: stream.clone(), queue, is_running: false, room: BACKLOG });
        state.busy.len() - 1
    });
    for task in implied.into_iter().map(Task::Wait).chain([task]) {
        state.busy[index].queue.push_back(task);
        stream.counts.queued.fetch_add(1, Relaxed);
    }
    state.staff()?;
    Ok(Mark::end_of(stream))
}

fn make_room(stream: &Arc<Stream>) -> MutexGuard<'static, State> {
    let mut state = lock(&STATE);
    while let Some(index) = state.position(stream)
        && state.busy[index].queue.len() >= state.busy[index].room
    {
        super::console::release();
        let ended = stream.counts.ended.load(Relaxed);
        let half = Mark { stream: stream.clone(), tasks: ended + BACKLOG as u64 / 2 };
        let began = Instant::now();
        state = half.sleep(state, PATIENCE);
        let is_stuck = began.elapsed() >= PATIENCE && stream.counts.ended.load(Relaxed) == ended;
        if let Some(index) = state.position(stream).filter(|_| is_stuck) {
            state.busy[index].room *= 2;
        }
    }
    state
}

/// All that a task which was queued on `stream` now would have to wait for.
pub fn before(stream: &Arc<Stream>) -> Vec<Mark> {
    let state = lock(&STATE);
    let mut marks = state.implied(stream);
    marks.extend(state.position(stream).map(|_| Mark::end_of(stream)));
    marks
}

/// The ends of all streams that have work.
pub fn everything() -> Vec<Mark> {
    lock(&STATE).busy.iter().map(|busy| Mark::end_of(&busy.stream)).collect()
}

/// Whether anything but the one kernel that asks could still write to memory: another task, or a
/// thread of the program that is not asleep in the runtime.
pub fn others_may_write() -> bool {
    let state = lock(&STATE);
    let active = state.busy.iter().filter(|busy| busy.is_running || busy.is_ready()).count();
    let asleep = state.awaited.iter().filter(|(_, mark)| !mark.is_reached()).count();
    active > 1 || asleep == 0 || thread::count_of_program() != Some(asleep)
}

fn work() {
    let mut state = lock(&STATE);
    loop {
        if let Some((stream, task)) = state.take() {
            drop(state);
            task.run();
            state = lock(&STATE);
            state.end_task(&stream);
            continue;
        }
        let seen = READINESS.load(Relaxed);
        drop(state);
        spin_until(|| READINESS.load(Relaxed) != seen);
        state = lock(&STATE);
        if READINESS.load(Relaxed) == seen {
            state.sleeping_workers += 1;
            state = WORK_READY.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.sleeping_workers -= 1;
        }
    }
}

/// Yields as it spins, since the thread that it waits for may need this very core.
fn spin_until(condition: impl Fn() -> bool) -> bool {
    let began = Instant::now();
    while !condition() {
        if began.elapsed() > SPIN {
            return false;
        }
        std::thread::yield_now();
    }
    true
}
