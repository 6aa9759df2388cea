//! The host's side of ROCm's hostcall buffer, in both of its protocols.
//!
//! In the *stack* protocol, a wave pops a packet from a lock-free stack of free ones, fills it,
//! pushes it on the stack of ready ones, rings the doorbell and waits until the host clears the
//! packet's control bit. The host takes the whole ready stack with one exchange and answers it from
//! the bottom. The wave itself frees the packet.
//!
//! In the *phase* protocol, a wave claims a packet's bit in a bitmap, fills the packet and flips its
//! device phase. The packet is the host's until that has made the host phase equal again.
//!
//! No metadata says which one a kernel speaks, so the buffer starts with fields that suit both:
//!
//! | Offset | Stack protocol | Phase protocol |
//! |---|---|---|
//! | 0 | headers | device phases |
//! | 8 | payloads | host phases |
//! | 16 | doorbell | bitmap |
//! | 24 | top of the free stack, whose low bits are an index | headers |
//! | 32 | top of the ready stack, which is empty at this value | payloads |
//! | 40 | mask of an index | doorbell |
//! | 48 | | number of packets |
//!
//! Only the field at 40 cannot. So all phases start unequal, and a wave of the phase protocol claims
//! and releases packets until the host has seen a bit in the bitmap, changed that field and made them
//! equal. The stack protocol never writes the first word of its doorbell.
//!
//! The buffer is ordinary memory to the kernel. Of a stray store into it, only a list that never ends
//! is noticed; a changed request is answered as it stands.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use hiprun_object::Object;

use super::HostcallError;
use crate::Result;
use crate::backend::{Backend, Memory, Placement};

const BITMAP_FIELD: u64 = 16;
const READY_FIELD: u64 = 32;
const PHASE_DOORBELL_FIELD: u64 = 40;
/// A doorbell is an `amd_signal_t` with no mailbox, so that the device only adds to its value.
const STACK_DOORBELL: u64 = 64;
const STACK_DOORBELL_VALUE: u64 = STACK_DOORBELL + 8;
const BITMAP: u64 = STACK_DOORBELL;
const PHASE_DOORBELL: u64 = 128;
const STACK_HEADERS: u64 = 192;
const DEVICE_PHASES: u64 = STACK_HEADERS;
/// The next packet, the active lanes, and the service with the control word above it.
const STACK_HEADER_BYTES: u64 = 24;
/// The active lanes, and the service.
const PHASE_HEADER_BYTES: u64 = 16;
const PAYLOAD_BYTES: u64 = 4096;
const SLOT_BYTES: u64 = 64;
/// As many as the bitmap has bits before it meets the doorbell's value. Other waves wait for one.
const MAX_PHASE_PACKETS: usize = 64;

/// One lane's request. The answer replaces its first two words.
pub(super) struct Request<'a> {
    pub service: u32,
    pub words: &'a mut [u64; 8],
    /// Which lane of which packet this is.
    pub slot: usize,
}

pub(super) struct HostcallBuffer {
    pub memory: Arc<dyn Memory>,
    pub bytes: u64,
    /// A power of two.
    pub packets: u64,
    /// Where the stack protocol's payloads start. The first holds the host phases, and the phase
    /// protocol's start after it.
    payloads: u64,
    speaks_phases: AtomicBool,
    bitmap_on_device: Option<Arc<dyn Memory>>,
}

impl HostcallBuffer {
    /// A buffer with a packet for each of `waves` of `object`: the device does not test for an empty stack.
    pub fn new(backend: &dyn Backend, object: &Object, waves: u64) -> Result<Self> {
        let packets = waves.max(2).next_power_of_two();
        let payloads =
            (STACK_HEADERS + packets * STACK_HEADER_BYTES).next_multiple_of(PAYLOAD_BYTES);
        let bytes = payloads + (packets + 2) * PAYLOAD_BYTES;
        let shows_phases = shows_phase_protocol(object);
        // PCIe has no atomic OR, which claims a bit.
        let is_remote = !backend.describe().abilities.sees_writes;
        let bitmap = (shows_phases && is_remote).then(|| backend.allocate(8, Placement::Device));
        let buffer = Self {
            memory: backend.allocate(bytes, Placement::Hostcall)?,
            bytes,
            packets,
            payloads,
            speaks_phases: AtomicBool::new(false),
            bitmap_on_device: bitmap.transpose()?,
        };
        buffer.lay_out()?;
        if let Some(bitmap) = &buffer.bitmap_on_device {
            buffer.memory.write(BITMAP_FIELD, &bitmap.address().to_le_bytes())?;
        }
        if shows_phases {
            buffer.switch_to_phases()?;
        }
        Ok(buffer)
    }

    fn lay_out(&self) -> Result<()> {
        let base = self.memory.address();
        let mask = self.packets - 1;
        let top = base + self.phase_headers();
        let fields = [
            base + STACK_HEADERS,
            base + self.payloads,
            base + STACK_DOORBELL,
            top,
            self.end_of_stack(),
            mask,
            self.phase_packets() as u64,
        ];
        self.memory.write(0, bytemuck::bytes_of(&fields))?;
        // A link is a tag above an index, and must not be 0. The free list is a ring, as its top may be any.
        let link_below = |index: u64| (index + 1) & mask | self.packets;
        let headers: Vec<[u64; 3]> =
            (0..self.packets).map(|index| [link_below(index), 0, 0]).collect();
        self.memory.write(STACK_HEADERS, bytemuck::cast_slice(&headers))?;
        let unequal: Vec<u32> = self.phases(DEVICE_PHASES)?.iter().map(|phase| phase ^ 1).collect();
        self.memory.write(self.payloads, bytemuck::cast_slice(&unequal))
    }

    fn phase_packets(&self) -> usize {
        MAX_PHASE_PACKETS.min(self.packets as usize)
    }

    fn phase_payloads(&self) -> u64 {
        self.payloads + PAYLOAD_BYTES
    }

    fn phase_headers(&self) -> u64 {
        self.bytes - PAYLOAD_BYTES
    }

    /// No link gets this value: the first starts above it, and the others far below.
    fn end_of_stack(&self) -> u64 {
        self.memory.address() + self.phase_payloads()
    }

    /// Whether a write at `offset` may need the host.
    pub fn is_signal(&self, offset: u64) -> bool {
        if self.speaks_phases.load(Relaxed) {
            (DEVICE_PHASES..DEVICE_PHASES + 4 * self.phase_packets() as u64).contains(&offset)
        } else {
            offset == STACK_DOORBELL_VALUE || offset == BITMAP
        }
    }

    /// How many requests the buffer holds.
    pub fn slots(&self) -> usize {
        ((self.phase_headers() - self.payloads) / SLOT_BYTES) as usize
    }

    /// The slot of the request that a write at `offset` starts, if it starts one.
    pub fn slot(&self, offset: u64) -> Option<usize> {
        let place = offset.checked_sub(self.payloads)?;
        place.is_multiple_of(SLOT_BYTES).then_some((place / SLOT_BYTES) as usize)
    }

    /// Answers every ready packet. Returns whether there was one. Only one thread may serve at a time.
    pub fn serve(&self, answer: impl FnMut(Request<'_>) -> Result<()>) -> Result<bool> {
        if self.speaks_phases.load(Relaxed) {
            self.serve_phases(answer)
        } else if self.read(BITMAP)? != [0] {
            self.switch_to_phases().map(|()| true)
        } else {
            self.serve_stack(answer)
        }
    }

    fn serve_stack(&self, mut answer: impl FnMut(Request<'_>) -> Result<()>) -> Result<bool> {
        let mut ready = Vec::new();
        let mut link = self.memory.swap(READY_FIELD, self.end_of_stack());
        while link != self.end_of_stack() {
            if ready.len() as u64 == self.packets {
                return Err(HostcallError::EndlessList.into());
            }
            let index = link & (self.packets - 1);
            let [next, lanes, service] = self.read(STACK_HEADERS + index * STACK_HEADER_BYTES)?;
            ready.push((index, lanes, service as u32));
            link = next;
        }
        for &(index, lanes, service) in ready.iter().rev() {
            self.answer_lanes(self.payloads + index * PAYLOAD_BYTES, lanes, service, &mut answer)?;
            self.memory.swap(STACK_HEADERS + index * STACK_HEADER_BYTES + 16, service.into());
        }
        Ok(!ready.is_empty())
    }

    fn switch_to_phases(&self) -> Result<()> {
        self.speaks_phases.store(true, Relaxed);
        self.memory.swap(PHASE_DOORBELL_FIELD, self.memory.address() + PHASE_DOORBELL);
        self.memory.write(self.payloads, bytemuck::cast_slice(&self.phases(DEVICE_PHASES)?))
    }

    fn serve_phases(&self, mut answer: impl FnMut(Request<'_>) -> Result<()>) -> Result<bool> {
        let pairs = self.phases(DEVICE_PHASES)?.into_iter().zip(self.phases(self.payloads)?);
        let mut has_served = false;
        for (index, (phase, _)) in (0..).zip(pairs).filter(|(_, (device, host))| device != host) {
            let [lanes, service] = self.read(self.phase_headers() + index * PHASE_HEADER_BYTES)?;
            let payload = self.phase_payloads() + index * PAYLOAD_BYTES;
            self.answer_lanes(payload, lanes, service as u32, &mut answer)?;
            self.memory.write(self.payloads + 4 * index, &phase.to_le_bytes())?;
            has_served = true;
        }
        Ok(has_served)
    }

    fn answer_lanes(
        &self,
        payload: u64,
        lanes: u64,
        service: u32,
        answer: &mut impl FnMut(Request<'_>) -> Result<()>,
    ) -> Result<()> {
        for lane in (0..64).filter(|lane| lanes >> lane & 1 != 0) {
            let offset = payload + lane * SLOT_BYTES;
            let slot = ((offset - self.payloads) / SLOT_BYTES) as usize;
            let mut words = self.read(offset)?;
            answer(Request { service, words: &mut words, slot })?;
            self.memory.write(offset, bytemuck::cast_slice(&words[..2]))?;
        }
        Ok(())
    }

    fn phases(&self, offset: u64) -> Result<Vec<u32>> {
        let mut phases = vec![0; self.phase_packets()];
        self.memory.read(offset, bytemuck::cast_slice_mut(&mut phases))?;
        Ok(phases)
    }

    fn read<const N: usize>(&self, offset: u64) -> Result<[u64; N]> {
        let mut words = [0; N];
        self.memory.read(offset, bytemuck::cast_slice_mut(&mut words))?;
        Ok(words)
    }
}

/// Whether the object has the static variable of AMD's device library for that protocol. A stripped one does not.
fn shows_phase_protocol(object: &Object) -> bool {
    object.symbol("last_signal_time").is_some_and(|symbol| !symbol.exported && symbol.size == 8)
}
