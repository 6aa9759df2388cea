//! The printf buffer: `{u32 used, u32 size, packets.., u32 lost packets, u32 lost words}`.
//!
//! `size` is the offset of the two counters. AMD's allocator never touches them; ours count there.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::gate::Gate;
use super::ledger::Ledger;
use super::unfinished::Unfinished;
use crate::backend::{Memory, Placement};
use crate::{Device, Loss, Misfit, Result, lock};

pub(super) const HEADER: u64 = 8;
const COUNTERS: u64 = 8;
const MIN_BYTES: u64 = HEADER + COUNTERS;
const MAX_BYTES: u64 = 4 << 30;
/// AMD's allocator adds in 32 bits, and would take a packet that wraps the sum for one that fits.
const MAX_USED_BYTES: u64 = MAX_BYTES - (16 << 20);
pub(crate) const GPU_DEFAULT_BYTES: u64 = 64 << 20;
/// Our allocators stop counting here, so that a counter cannot wrap round to 0.
const SATURATED: u32 = 1 << 31;
/// What a GPU's buffer holds where the kernel has not written. No UTF-8 text has these bytes.
pub(super) const UNWRITTEN: [u8; 4] = [0xf9, 0xfb, 0xf6, 0xfd];
/// Pages are given back so many bytes at a time.
const RELEASE_STEP: u64 = 256 << 10;

pub(super) struct PrintfBuffer {
    pub memory: Arc<dyn Memory>,
    pub bytes: u64,
    /// Whether the device tells of each store. If not, the buffer starts full of [`UNWRITTEN`].
    pub is_watched: bool,
    /// Whether room that has been read may be claimed again.
    pub is_rewindable: bool,
    pub ledger: Ledger,
    pub unfinished: Unfinished,
    pub gate: Gate,
    /// The bytes that were claimed before the last rewind.
    rewound: AtomicU64,
}

pub(crate) fn check_size(bytes: u64) -> Result<(), Misfit> {
    match bytes {
        MIN_BYTES..=MAX_BYTES => Ok(()),
        _ => Err(Misfit::PrintfBuffer { bytes, min: MIN_BYTES, max: MAX_BYTES }),
    }
}

impl PrintfBuffer {
    /// A buffer of a checked size, or of the device's default.
    pub fn new(device: &Device, bytes: Option<u64>) -> Result<Self> {
        if bytes.is_some() || !device.abilities().allocates_lazily {
            return Self::with_size(device, bytes.unwrap_or(GPU_DEFAULT_BYTES));
        }
        // Address space is limited in some containers and batch jobs.
        let buffer = Self::with_size(device, MAX_BYTES)
            .or_else(|_| Self::with_size(device, GPU_DEFAULT_BYTES))?;
        Ok(Self { is_rewindable: true, ..buffer })
    }

    fn with_size(device: &Device, bytes: u64) -> Result<Self> {
        let bytes = bytes.min(MAX_USED_BYTES) / 4 * 4;
        let spare = lock(&device.0.spare.0).take().filter(|spare| spare.1 == bytes);
        let memory = match spare {
            Some((memory, _)) => memory,
            None => {
                let memory = device.0.backend.allocate(bytes, Placement::Printf)?;
                if !device.abilities().sees_writes {
                    mark_unwritten(&*memory, bytes)?;
                }
                memory
            }
        };
        let size = bytes - COUNTERS;
        memory.write(0, bytemuck::bytes_of(&[0, size as u32]))?;
        memory.write(size, &[0; COUNTERS as usize])?;
        Ok(Self {
            memory,
            bytes,
            is_watched: device.abilities().sees_writes,
            is_rewindable: false,
            ledger: Ledger::default(),
            unfinished: Unfinished::default(),
            gate: Gate::default(),
            rewound: AtomicU64::new(0),
        })
    }

    /// Keeps a GPU's buffer, in which `used` bytes were claimed, for the next launch.
    pub fn recycle(self, device: &Device, used: u64) -> Result<()> {
        if !self.is_watched {
            mark_unwritten(&*self.memory, (HEADER + used).min(self.bytes))?;
            *lock(&device.0.spare.0) = Some((self.memory, self.bytes));
        }
        Ok(())
    }

    /// The bytes that are claimed.
    pub fn used(&self) -> Result<u64> {
        Ok(u64::from(self.pair(0)?[0]).min(self.bytes - HEADER))
    }

    /// The bytes that were ever claimed.
    pub fn claimed(&self) -> Result<u64> {
        Ok(self.rewound.load(Relaxed) + self.used()?)
    }

    /// A copy of some bytes of the packets.
    pub fn read(&self, place: Range<u64>) -> Result<Vec<u8>> {
        let mut packets = vec![0; (place.end - place.start) as usize];
        self.memory.read(HEADER + place.start, &mut packets)?;
        Ok(packets)
    }

    /// The word at `offset` among the packets.
    pub fn word(&self, offset: u64) -> Result<u32> {
        Ok(self.pair(HEADER + offset)?[0])
    }

    /// Has the next claim start at the front, and returns how much was claimed until then.
    pub fn rewind(&self) -> u64 {
        let header = self.memory.swap(0, (self.bytes - COUNTERS) << 32);
        let used = u64::from(header as u32).min(self.bytes - HEADER);
        self.rewound.fetch_add(used, Relaxed);
        used
    }

    /// Gives back the memory of packets that have been read: whole steps of it, or all if
    /// `is_last`. Returns the offset from which on it is still held.
    pub fn release(&self, place: Range<u64>, is_last: bool) -> u64 {
        let last_step = ((HEADER + place.end) / RELEASE_STEP * RELEASE_STEP).saturating_sub(HEADER);
        let end = if is_last { place.end } else { last_step };
        if end <= place.start && !is_last {
            return place.start;
        }
        self.ledger.forget(place.start..end);
        if is_last {
            self.ledger.forget_around(end);
        }
        if self.is_watched {
            self.memory.discard(HEADER + place.start..HEADER + end);
        }
        end
    }

    /// What our own allocator counted as dropped, beside `used` bytes that it granted.
    pub fn counted_loss(&self, used: u64) -> Result<Option<Loss>> {
        let [packets, words] = self.pair(self.bytes - COUNTERS)?;
        let needed = MIN_BYTES + used + 4 * u64::from(words);
        Ok((packets > 0).then(|| Loss {
            buffer: self.bytes,
            records: Some(packets).filter(|&count| count < SATURATED).map(u64::from),
            needed: Some(needed).filter(|&needed| needed <= MAX_USED_BYTES),
        }))
    }

    /// The room for packets that is left beside `used` bytes.
    pub fn free(&self, used: u64) -> u64 {
        (self.bytes - MIN_BYTES).saturating_sub(used)
    }

    /// Works out what a GPU wrote from the marks that are left in the `packets` at `start`. A word that happens
    /// to equal the mark is taken for unwritten, so the marks are erased only if `erase` says that
    /// packets may be half-written; that costs such a word its record, and never changes its text.
    pub fn infer_writes(&self, start: u64, packets: &mut [u8], erase: bool) {
        let mut pen = self.ledger.pen();
        for (offset, word) in (start..).step_by(4).zip(packets.as_chunks_mut().0) {
            if *word != UNWRITTEN {
                pen.note(offset..offset + 4, None);
            } else if erase {
                *word = [0; 4];
            }
        }
    }

    fn pair(&self, offset: u64) -> Result<[u32; 2]> {
        let mut pair = [0; 2];
        self.memory.read(offset, bytemuck::cast_slice_mut(&mut pair))?;
        Ok(pair)
    }
}

fn mark_unwritten(memory: &dyn Memory, bytes: u64) -> Result<()> {
    let marks = UNWRITTEN.repeat(1 << 14);
    (0..bytes).step_by(marks.len()).try_for_each(|start| {
        memory.write(start, &marks[..marks.len().min((bytes - start) as usize)])
    })
}
