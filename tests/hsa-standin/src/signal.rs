//! Signals, waits, and the thread that runs their handlers.

use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::SeqCst};
use std::sync::{Condvar, Mutex, Once};
use std::time::{Duration, Instant};

use crate::agent::Agent;
use crate::gpu::Gpu;
use crate::{Answer, Status, UserData, lock};

/// `amd_signal_t`. It lies in GPU memory, since kernels ring hostcall's doorbell by writing to it.
#[repr(C, align(64))]
pub struct Signal {
    kind: AtomicI64,
    value: AtomicI64,
    /// Zero, so that kernels raise no interrupt.
    mailbox: [AtomicU64; 2],
    /// When the work that it completes began and ended.
    times: [AtomicU64; 2],
}

/// `hsa_signal_condition_t`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Condition(pub u32);

impl Condition {
    pub fn holds(self, value: i64, reference: i64) -> bool {
        match self.0 {
            0 => value == reference,
            1 => value != reference,
            2 => value < reference,
            _ => value >= reference,
        }
    }
}

static UNUSED: Mutex<Vec<&'static Signal>> = Mutex::new(Vec::new());
/// Counts the host's changes to any signal.
static CHANGES: (Mutex<u64>, Condvar) = (Mutex::new(0), Condvar::new());

impl Signal {
    pub fn new(value: i64) -> &'static Self {
        const USER: i64 = 1;
        const BATCH: usize = 1024;
        let mut unused = lock(&UNUSED);
        if unused.is_empty() {
            let address =
                Gpu::get().allocate(size_of::<[Self; BATCH]>() as u64).expect("memory for signals");
            // SAFETY: the memory is aligned, zeroed and never freed, and a signal is nothing but atomics.
            unused.extend(unsafe { &*(address as *const [Self; BATCH]) });
        }
        let signal = unused.pop().expect("a batch was just added");
        signal.kind.store(USER, SeqCst);
        signal.value.store(value, SeqCst);
        signal
    }

    pub fn value(&self) -> i64 {
        self.value.load(SeqCst)
    }

    pub fn wait_for_zero(&self) {
        wait_until(Duration::MAX, || self.value() == 0);
    }

    /// Reports that work which began at `start` is done.
    pub fn complete(&self, start: u64) {
        self.times[0].store(start, SeqCst);
        self.times[1].store(crate::agent::now(), SeqCst);
        hsa_signal_subtract_relaxed(self, 1);
    }
}

/// Wakes every waiter.
pub fn notify() {
    *lock(&CHANGES.0) += 1;
    CHANGES.1.notify_all();
}

/// Waits until `done`, or for `limit`. A kernel changes a signal without waking anyone, so this also polls.
pub fn wait_until(limit: Duration, mut done: impl FnMut() -> bool) {
    let start = Instant::now();
    loop {
        let seen = *lock(&CHANGES.0);
        let waited = start.elapsed();
        if done() || waited >= limit {
            return;
        }
        let pause =
            waited.clamp(Duration::from_micros(50), Duration::from_millis(5)).min(limit - waited);
        drop(CHANGES.1.wait_timeout_while(lock(&CHANGES.0), pause, |changes| *changes == seen));
    }
}

#[unsafe(no_mangle)]
extern "C" fn hsa_signal_create(
    value: i64,
    _count: u32,
    _consumers: *const Agent,
    signal: Answer,
) -> Status {
    signal.give(Signal::new(value))
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_signal_create(
    value: i64,
    _count: u32,
    _consumers: *const Agent,
    _flags: u64,
    signal: Answer,
) -> Status {
    signal.give(Signal::new(value))
}

#[unsafe(no_mangle)]
extern "C" fn hsa_signal_destroy(signal: Option<&'static Signal>) -> Status {
    lock(&UNUSED).extend(signal);
    Status::SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn hsa_signal_load_relaxed(signal: &Signal) -> i64 {
    signal.value()
}

#[unsafe(no_mangle)]
extern "C" fn hsa_signal_silent_store_relaxed(signal: &Signal, value: i64) {
    signal.value.store(value, SeqCst);
}

#[unsafe(no_mangle)]
extern "C" fn hsa_signal_store_screlease(signal: &Signal, value: i64) {
    signal.value.store(value, SeqCst);
    notify();
}

#[unsafe(no_mangle)]
extern "C" fn hsa_signal_store_relaxed(signal: &Signal, value: i64) {
    hsa_signal_store_screlease(signal, value);
}

#[unsafe(no_mangle)]
extern "C" fn hsa_signal_add_relaxed(signal: &Signal, value: i64) {
    signal.value.fetch_add(value, SeqCst);
    notify();
}

#[unsafe(no_mangle)]
extern "C" fn hsa_signal_subtract_relaxed(signal: &Signal, value: i64) {
    hsa_signal_add_relaxed(signal, value.wrapping_neg());
}

#[unsafe(no_mangle)]
extern "C" fn hsa_signal_wait_scacquire(
    signal: &Signal,
    condition: Condition,
    reference: i64,
    ticks: u64,
    _how: u32,
) -> i64 {
    let mut value = 0;
    wait_until(Duration::from_nanos(ticks), || {
        value = signal.value();
        condition.holds(value, reference)
    });
    value
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_profiling_get_dispatch_time(
    _agent: Agent,
    signal: &Signal,
    times: Answer,
) -> Status {
    hsa_amd_profiling_get_async_copy_time(signal, times)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_profiling_get_async_copy_time(signal: &Signal, times: Answer) -> Status {
    times.give(signal.times.each_ref().map(|time| time.load(SeqCst)))
}

struct Handler {
    signal: &'static Signal,
    condition: Condition,
    reference: i64,
    /// Returns whether to be called again.
    call: extern "C" fn(i64, UserData) -> bool,
    data: UserData,
}

static HANDLERS: Mutex<Vec<Handler>> = Mutex::new(Vec::new());

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_signal_async_handler(
    signal: &'static Signal,
    condition: Condition,
    reference: i64,
    call: extern "C" fn(i64, UserData) -> bool,
    data: UserData,
) -> Status {
    static START: Once = Once::new();
    START.call_once(|| drop(std::thread::spawn(run_handlers)));
    lock(&HANDLERS).push(Handler { signal, condition, reference, call, data });
    notify();
    Status::SUCCESS
}

fn run_handlers() {
    loop {
        let mut due = Vec::new();
        wait_until(Duration::MAX, || {
            let is_due = |handler: &mut Handler| {
                handler.condition.holds(handler.signal.value(), handler.reference)
            };
            due.extend(lock(&HANDLERS).extract_if(.., is_due));
            !due.is_empty()
        });
        due.retain(|handler| (handler.call)(handler.signal.value(), handler.data));
        lock(&HANDLERS).append(&mut due);
    }
}
