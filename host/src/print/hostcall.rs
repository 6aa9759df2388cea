//! The host's side of ROCm's hostcall buffer: two lock-free stacks of packets, one free and one
//! ready. A wave pops a free packet, fills it, pushes it on the ready stack, rings the doorbell and
//! waits until the host clears the packet's control bit.
//!
//! The host takes the whole ready stack with one exchange and answers it from the bottom, so that each
//! wave's requests keep their order. The wave itself frees the packet.
//!
//! The buffer is ordinary memory to the kernel. Of a stray store into it, only a list that never ends
//! is noticed; a changed request is answered as it stands.

use std::sync::Arc;

use super::HostcallError;
use crate::Result;
use crate::backend::{Backend, Memory, Placement};

const READY_STACK: u64 = 32;
/// An `amd_signal_t` with no mailbox, so that the device only adds to its value.
const DOORBELL: u64 = 64;
const DOORBELL_VALUE: u64 = DOORBELL + 8;
const HEADERS: u64 = 128;
/// The next packet, the active lanes, and the service with the control word above it.
const HEADER_BYTES: u64 = 24;
const PAYLOAD_BYTES: u64 = 4096;
const SLOT_BYTES: u64 = 64;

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
    payloads: u64,
}

impl HostcallBuffer {
    /// A buffer with a packet for each of `waves`: the device does not test for an empty stack.
    pub fn new(backend: &dyn Backend, waves: u64) -> Result<Self> {
        let packets = waves.max(2).next_power_of_two();
        let payloads = (HEADERS + packets * HEADER_BYTES).next_multiple_of(PAYLOAD_BYTES);
        let bytes = payloads + packets * PAYLOAD_BYTES;
        let memory = backend.allocate(bytes, Placement::Hostcall)?;
        let base = memory.address();

        let fields =
            [base + HEADERS, base + payloads, base + DOORBELL, packets - 1, 0, packets - 1];
        memory.write(0, bytemuck::bytes_of(&fields))?;
        // A link is a tag above an index, and 0 ends a stack, so the link to packet 0 has a tag.
        let link_below = |index| {
            if index == 1 { packets } else { u64::saturating_sub(index, 1) }
        };
        let headers: Vec<[u64; 3]> = (0..packets).map(|index| [link_below(index), 0, 0]).collect();
        memory.write(HEADERS, bytemuck::cast_slice(&headers))?;
        // See `check_protocol`.
        memory.write(payloads, &[1])?;
        Ok(Self { memory, bytes, packets, payloads })
    }

    /// Whether a write at `offset` says that a packet may be ready.
    pub fn is_doorbell(offset: u64) -> bool {
        offset == DOORBELL || offset == DOORBELL_VALUE
    }

    /// How many requests the buffer holds.
    pub fn slots(&self) -> usize {
        (self.packets * PAYLOAD_BYTES / SLOT_BYTES) as usize
    }

    /// The slot of the request that a write at `offset` starts, if it starts one.
    pub fn slot(&self, offset: u64) -> Option<usize> {
        let place = offset.checked_sub(self.payloads)?;
        place.is_multiple_of(SLOT_BYTES).then_some((place / SLOT_BYTES) as usize)
    }

    /// Answers every ready packet, oldest first. Returns whether there was one.
    pub fn serve(&self, mut answer: impl FnMut(Request<'_>) -> Result<()>) -> Result<bool> {
        self.check_protocol()?;
        let mut ready = Vec::new();
        let mut link = self.memory.swap(READY_STACK, 0);
        while link != 0 {
            if ready.len() as u64 == self.packets {
                return Err(HostcallError::EndlessList.into());
            }
            let index = link & (self.packets - 1);
            let [next, lanes, service] = self.read(HEADERS + index * HEADER_BYTES)?;
            ready.push((index, lanes, service as u32));
            link = next;
        }
        for &(index, lanes, service) in ready.iter().rev() {
            for lane in (0..64).filter(|lane| lanes >> lane & 1 != 0) {
                let offset = self.payloads + index * PAYLOAD_BYTES + lane * SLOT_BYTES;
                let mut words = self.read(offset)?;
                let slot = ((offset - self.payloads) / SLOT_BYTES) as usize;
                answer(Request { service, words: &mut words, slot })?;
                self.memory.write(offset, bytemuck::cast_slice(&words[..2]))?;
            }
            self.memory.swap(HEADERS + index * HEADER_BYTES + 16, service.into());
        }
        Ok(!ready.is_empty())
    }

    /// Nothing in a file says which protocol it speaks, so the buffer is laid out to catch the
    /// phase protocol. That takes the doorbell for its bitmap of claimed packets, and the first
    /// header and payload for the two phases of its only packet. Those differ, so its waves claim
    /// and release the packet for ever and write nothing else. The stack protocol never sets that bit.
    fn check_protocol(&self) -> Result<()> {
        match self.read(DOORBELL)? {
            [0] => Ok(()),
            _ => Err(HostcallError::PhaseProtocol.into()),
        }
    }

    fn read<const N: usize>(&self, offset: u64) -> Result<[u64; N]> {
        let mut words = [0; N];
        self.memory.read(offset, bytemuck::cast_slice_mut(&mut words))?;
        Ok(words)
    }
}
