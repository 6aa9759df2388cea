//! The printf buffer: `{u32 used, u32 size, packets.., u32 lost packets, u32 lost words}`.
//!
//! `size` is the offset of the two counters. AMD's allocator never touches them; ours count there.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::shadow::Shadow;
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
const UNWRITTEN: [u8; 4] = [0xf9, 0xfb, 0xf6, 0xfd];

pub(super) struct PrintfBuffer {
    pub memory: Arc<dyn Memory>,
    pub bytes: u64,
    /// For each word of the packets, a bit for each of its bytes that the kernel wrote.
    written: Shadow<AtomicU8>,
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
        match bytes {
            Some(bytes) => Self::with_size(device, bytes),
            // Address space is limited in some containers and batch jobs.
            None if device.abilities().allocates_lazily => Self::with_size(device, MAX_BYTES)
                .or_else(|_| Self::with_size(device, GPU_DEFAULT_BYTES)),
            None => Self::with_size(device, GPU_DEFAULT_BYTES),
        }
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
        Ok(Self { memory, bytes, written: Shadow::new(bytes) })
    }

    /// Keeps a GPU's buffer, in which `used` bytes were claimed, for the next launch.
    pub fn recycle(self, device: &Device, used: u64) -> Result<()> {
        if !device.abilities().sees_writes {
            mark_unwritten(&*self.memory, (HEADER + used).min(self.bytes))?;
            *lock(&device.0.spare.0) = Some((self.memory, self.bytes));
        }
        Ok(())
    }

    /// The bytes claimed so far.
    pub fn used(&self) -> Result<u32> {
        Ok(self.pair(0)?[0])
    }

    /// A copy of the claimed bytes.
    pub fn packets(&self) -> Result<Vec<u8>> {
        let mut packets = vec![0; u64::from(self.used()?).min(self.bytes - HEADER) as usize];
        self.memory.read(HEADER, &mut packets)?;
        Ok(packets)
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

    /// Notes that the kernel wrote `bytes` at `offset` among the packets. A word belongs to one
    /// packet and so to one thread, which is why no atomic update is needed.
    #[inline]
    pub fn note_write(&self, offset: u64, bytes: u32) {
        for (word, bits) in words(offset..offset + u64::from(bytes)) {
            let cell = self.written.cell(word);
            cell.store(if bits == 0xf { bits } else { cell.load(Relaxed) | bits }, Relaxed);
        }
    }

    /// Works out what a GPU wrote from the marks that are left in `packets`. A word that happens
    /// to equal the mark is taken for unwritten, so the marks are erased only if `erase` says that
    /// packets may be half-written; that costs such a word its record, and never changes its text.
    pub fn infer_writes(&self, packets: &mut [u8], erase: bool) {
        for (index, word) in packets.as_chunks_mut().0.iter_mut().enumerate() {
            if *word != UNWRITTEN {
                self.note_write(4 * index as u64, 4);
            } else if erase {
                *word = [0; 4];
            }
        }
    }

    /// Whether the kernel wrote all of these bytes of the packets.
    pub fn is_written(&self, bytes: Range<u64>) -> bool {
        words(bytes).all(|(word, bits)| {
            self.written.get(word).is_some_and(|cell| cell.load(Relaxed) & bits == bits)
        })
    }

    fn pair(&self, offset: u64) -> Result<[u32; 2]> {
        let mut pair = [0; 2];
        self.memory.read(offset, bytemuck::cast_slice_mut(&mut pair))?;
        Ok(pair)
    }
}

/// The offset of each word that `bytes` touches, with a bit for each byte of it that they cover.
#[inline]
fn words(Range { start, end }: Range<u64>) -> impl Iterator<Item = (u64, u8)> {
    (start / 4..end.div_ceil(4)).map(move |index| {
        let word = 4 * index;
        (word, (0xf << start.saturating_sub(word)) & (0xf >> (word + 4).saturating_sub(end)))
    })
}

fn mark_unwritten(memory: &dyn Memory, bytes: u64) -> Result<()> {
    let marks = UNWRITTEN.repeat(1 << 14);
    (0..bytes).step_by(marks.len()).try_for_each(|start| {
        memory.write(start, &marks[..marks.len().min((bytes - start) as usize)])
    })
}
