//! Queues, each with a thread that plays the GPU's packet processor.

use std::mem::offset_of;
use std::sync::atomic::{AtomicBool, AtomicU16, AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use crate::agent::{Agent, now};
use crate::dispatch::DispatchPacket;
use crate::signal::{self, Condition, Signal, wait_until};
use crate::{Answer, Status, UserData, unsupported};

/// `amd_queue_t`, of which HIP reads parts in place, and then our own state.
#[repr(C, align(64))]
pub struct Queue {
    kind: u32,
    features: u32,
    ring: &'static Slot,
    doorbell: &'static Signal,
    size: u32,
    unused: [u32; 7],
    write_index: AtomicU64,
    /// The high halves of the flat addresses of LDS and scratch, and more that only gfx8 needs.
    apertures: [u64; 8],
    read_index: AtomicU64,
    rest: [u64; 15],
    slots: &'static [Slot],
    destroyed: AtomicBool,
    on_error: Option<extern "C" fn(Status, &Queue, UserData)>,
    data: UserData,
}

const _: () = assert!(offset_of!(Queue, write_index) == 56 && offset_of!(Queue, read_index) == 128);

/// The room of one packet in the ring.
#[derive(Default)]
#[repr(C, align(64))]
struct Slot {
    header: AtomicU16,
    body: [AtomicU16; 31],
}

/// Packet types, in the header's low byte.
const VENDOR: u8 = 0;
const INVALID: u8 = 1;
const DISPATCH: u8 = 2;
const BARRIER_AND: u8 = 3;

/// `hsa_barrier_and_packet_t`.
#[derive(Clone, Copy)]
#[repr(C)]
struct BarrierPacket {
    header: u64,
    dependencies: [Option<&'static Signal>; 5],
    reserved: u64,
    completion: Option<&'static Signal>,
}

/// `hsa_amd_barrier_value_packet_t`.
#[derive(Clone, Copy)]
#[repr(C)]
struct BarrierValuePacket {
    header: u64,
    signal: Option<&'static Signal>,
    reference: i64,
    mask: i64,
    condition: Condition,
    reserved: [u32; 5],
    completion: Option<&'static Signal>,
}

impl Slot {
    fn kind(&self) -> u8 {
        self.header.load(SeqCst) as u8
    }

    /// Carries the packet out, and returns its completion signal.
    fn execute(&self) -> Result<Option<&'static Signal>, Status> {
        const BARRIER_VALUE: u8 = 2;
        let packet = std::ptr::from_ref(self);
        match self.kind() {
            DISPATCH => {
                // SAFETY: the header names the layout, and the writer leaves the packet alone until it is retired.
                let packet = unsafe { packet.cast::<DispatchPacket>().read() };
                packet.run().map(|()| packet.completion)
            }
            BARRIER_AND => {
                // SAFETY: as above.
                let packet = unsafe { packet.cast::<BarrierPacket>().read() };
                packet.dependencies.into_iter().flatten().for_each(Signal::wait_for_zero);
                Ok(packet.completion)
            }
            VENDOR if self.body[0].load(SeqCst) as u8 == BARRIER_VALUE => {
                // SAFETY: as above.
                let packet = unsafe { packet.cast::<BarrierValuePacket>().read() };
                let holds = |signal: &Signal| {
                    packet.condition.holds(signal.value() & packet.mask, packet.reference)
                };
                wait_until(Duration::MAX, || packet.signal.is_none_or(holds));
                Ok(packet.completion)
            }
            kind => {
                unsupported(format_args!("packet type {kind}"));
                Err(Status::INVALID_PACKET_FORMAT)
            }
        }
    }
}

impl Queue {
    /// Runs packets in order until the queue is destroyed or one fails.
    fn process(&self) {
        loop {
            let slot = &self.slots[self.read_index.load(SeqCst) as usize % self.slots.len()];
            wait_until(Duration::MAX, || slot.kind() != INVALID || self.destroyed.load(SeqCst));
            if slot.kind() == INVALID {
                return;
            }
            let start = now();
            let completion = match slot.execute() {
                Ok(completion) => completion,
                Err(status) => {
                    return self.on_error.map_or_else(
                        || std::process::abort(),
                        |report| report(status, self, self.data),
                    );
                }
            };
            slot.header.store(INVALID.into(), SeqCst);
            self.read_index.fetch_add(1, SeqCst);
            if let Some(signal) = completion {
                signal.complete(start);
            }
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_create(
    _agent: Agent,
    size: u32,
    kind: u32,
    on_error: Option<extern "C" fn(Status, &Queue, UserData)>,
    data: UserData,
    _private_bytes: u32,
    _group_bytes: u32,
    answer: Answer,
) -> Status {
    const KERNEL_DISPATCH: u32 = 1;
    if !size.is_power_of_two() {
        return Status::INVALID_ARGUMENT;
    }
    let empty = |_| Slot { header: AtomicU16::new(INVALID.into()), ..Slot::default() };
    let slots: &[Slot] = (0..size).map(empty).collect::<Vec<_>>().leak();
    let queue: &Queue = Box::leak(Box::new(Queue {
        kind,
        features: KERNEL_DISPATCH,
        ring: &slots[0],
        doorbell: Signal::new(0),
        size,
        unused: [0; 7],
        write_index: AtomicU64::new(0),
        apertures: [0; 8],
        read_index: AtomicU64::new(0),
        rest: [0; 15],
        slots,
        destroyed: AtomicBool::new(false),
        on_error,
        data,
    }));
    std::thread::spawn(|| queue.process());
    answer.give(queue)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_destroy(queue: &Queue) -> Status {
    queue.destroyed.store(true, SeqCst);
    signal::notify();
    Status::SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_add_write_index_screlease(queue: &Queue, count: u64) -> u64 {
    queue.write_index.fetch_add(count, SeqCst)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_load_write_index_relaxed(queue: &Queue) -> u64 {
    queue.write_index.load(SeqCst)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_load_read_index_scacquire(queue: &Queue) -> u64 {
    queue.read_index.load(SeqCst)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_queue_load_read_index_relaxed(queue: &Queue) -> u64 {
    hsa_queue_load_read_index_scacquire(queue)
}
