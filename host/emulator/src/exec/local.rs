//! The memories that only one host thread sees: a block's LDS and a wave's scratch memory.

use super::access::{AccessResult, Bus, Request};
use super::gather;
use super::wave::Wave;
use crate::error::{FaultKind, Space};
use crate::isa::Direction;
use crate::memory::{Bytes, OVERREAD};
use crate::native::Stack;
use crate::registers::{LANES, Registers, Row, lanes_of};
use crate::simd::Simd;

/// Memory in which every lane's access is known to be in bounds.
trait Local {
    /// Up to 4 bytes.
    fn get(&self, lane: usize, offset: usize, bytes: usize) -> u32;
    fn put(&mut self, lane: usize, offset: usize, bytes: usize, value: u32);

    #[inline(never)]
    fn by_lane(&mut self, registers: &mut Registers, request: Request, offsets: &Row) {
        let request = Request { simd: Simd::PORTABLE, ..request };
        let size = request.bytes.min(4) as usize;
        let place = |lane: usize, word: i16| offsets.0[lane] as usize + 4 * word as usize;
        match request.direction {
            Direction::Load { into } => {
                for word in 0..request.words() {
                    let row = registers.row_mut(into + word, request.half);
                    lanes_of(request.mask).for_each(|lane| {
                        row.0[lane % LANES] = self.get(lane, place(lane % LANES, word), size)
                    });
                }
            }
            Direction::Store { from } => {
                for word in 0..request.words() {
                    let row = registers.row(from + word, request.half);
                    lanes_of(request.mask).for_each(|lane| {
                        self.put(lane, place(lane % LANES, word), size, row.0[lane % LANES])
                    });
                }
            }
            Direction::Atomic { atomic, operands, into } => {
                let [a, b] = operands.map(|vgpr| request.values(registers, vgpr));
                let mut before = [0; LANES];
                for lane in lanes_of(request.mask) {
                    before[lane] = (0..request.words())
                        .map(|word| u64::from(self.get(lane, place(lane, word), 4)) << (32 * word))
                        .sum();
                    let new = (atomic.update)(before[lane], a[lane], b[lane]);
                    (0..request.words()).for_each(|word| {
                        self.put(lane, place(lane, word), 4, (new >> (32 * word)) as u32)
                    });
                }
                if let Some(into) = into {
                    request.set_values(registers, into, &before);
                }
            }
        }
    }
}

/// The lanes that leave a memory of `size` bytes.
#[inline(always)]
fn outside(request: Request, offsets: &Row, size: u32) -> Request {
    match size.checked_sub(request.bytes) {
        Some(last) => request.above(offsets, last),
        None => request,
    }
}

impl Wave {
    #[inline(always)]
    pub(super) fn note_lds_access(&mut self, request: Request, offsets: &Row) {
        if request.reads() {
            self.polls.note_read(offsets.0[request.first_lane()].into());
        }
    }
}

#[derive(Default)]
pub(super) struct Lds {
    /// Longer than `size`, so that a read may be wider than what is wanted of it.
    bytes: Vec<u8>,
    pub size: u32,
}

impl Local for Lds {
    #[inline(always)]
    fn get(&self, _: usize, offset: usize, bytes: usize) -> u32 {
        bytemuck::pod_read_unaligned::<u32>(&self.bytes[offset..offset + 4])
            & u32::MAX >> (32 - 8 * bytes)
    }

    #[inline(always)]
    fn put(&mut self, lane: usize, offset: usize, bytes: usize, value: u32) {
        let kept = u32::MAX.unbounded_shl(8 * bytes as u32);
        let word = self.get(lane, offset, 4) & kept | value & !kept;
        self.bytes[offset..offset + 4].copy_from_slice(&word.to_le_bytes());
    }
}

impl Lds {
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.size as usize]
    }

    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        self.bytes.as_mut_ptr()
    }

    pub fn reset(&mut self, size: u32) {
        self.bytes.clear();
        self.bytes.resize(size as usize + OVERREAD, 0);
        self.size = size;
    }

    #[inline(always)]
    pub fn access(
        &mut self,
        registers: &mut Registers,
        request: Request,
        offsets: &Row,
    ) -> AccessResult {
        let missed = outside(request, offsets, self.size);
        if missed.mask != 0 {
            self.check_overhang(missed, offsets)?;
        }
        match request.direction {
            Direction::Load { into } => {
                gather::load(self.shared(), registers, request, into, offsets)
            }
            Direction::Store { from } => {
                gather::store(self.shared(), registers, request, from, offsets)
            }
            Direction::Atomic { .. } => {
                request.check_alignment(|lane| offsets.0[lane], |lane| offsets.0[lane].into())?;
                match request.bytes {
                    4 => self.update_words(registers, &request, offsets),
                    _ => self.by_lane(registers, request, offsets),
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn check_overhang(&self, request: Request, offsets: &Row) -> AccessResult {
        let is_outside = |lane: usize| {
            offsets.0[lane] >= self.size || !request.may_overhang(offsets.0[lane].into())
        };
        let request = Request { simd: Simd::PORTABLE, ..request }.only(is_outside);
        if request.mask == 0 {
            return Ok(());
        }
        request.fault(FaultKind::OutOfBounds {
            access: request.access(),
            space: Space::Lds { size: self.size },
            address: offsets.0[request.first_lane()].into(),
            size: request.bytes,
        })
    }

    #[inline(always)]
    fn shared(&mut self) -> Bytes<'_> {
        Bytes::of(&mut self.bytes)
    }

    /// Atomics on words, which are inside and aligned.
    #[inline(never)]
    fn update_words(&mut self, registers: &mut Registers, request: &Request, offsets: &Row) {
        let Direction::Atomic { atomic, operands, into } = request.direction else {
            return;
        };
        let [a, b] = operands.map(|vgpr| &registers.row(vgpr, request.half).0);
        let mut before = Row::default();
        for lane in lanes_of(request.mask).map(|lane| lane % LANES) {
            let word = &mut self.bytes[offsets.0[lane] as usize..][..4];
            before.0[lane] = bytemuck::pod_read_unaligned(word);
            let new = atomic.apply(before.0[lane].into(), a[lane].into(), b[lane].into()) as u32;
            word.copy_from_slice(&new.to_le_bytes());
        }
        if let Some(into) = into {
            Simd::PORTABLE.merge(registers.row_mut(into, request.half), &before, request.mask);
        }
    }
}

/// As on a GPU, the same word of every lane is together. It grows as it is touched.
#[derive(Default)]
pub(super) struct Scratch {
    /// A row for each word and half, and then a spare one.
    rows: Vec<Row>,
    pub stack: Stack,
}

impl Scratch {
    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    pub fn all_rows(&self) -> impl Iterator<Item = &Row> + Clone {
        self.rows.iter()
    }

    pub fn reset(&mut self) {
        self.rows.clear();
        self.stack = Stack::default();
    }

    /// To so many words for each lane, of which compiled code may use those within `limit` bytes.
    #[cold]
    fn grow(&mut self, words: u32, halves: usize, limit: u32) {
        self.rows.resize(words as usize * halves + 1, Row::default());
        self.stack = Stack {
            host: self.rows.as_mut_ptr().expose_provenance() as u64,
            words: words.min(limit / 4),
        };
    }
}

/// The rows of one half of a wave: every first or second one.
struct Half<'a> {
    rows: &'a mut [Row],
    halves: usize,
}

impl Local for Half<'_> {
    #[inline(always)]
    fn get(&self, lane: usize, offset: usize, bytes: usize) -> u32 {
        let word = |offset: usize| u64::from(self.rows[offset / 4 * self.halves].0[lane % LANES]);
        ((word(offset) | word(offset + bytes - 1) << 32) >> (offset % 4 * 8)) as u32
            & u32::MAX >> (32 - 8 * bytes)
    }

    #[inline(always)]
    fn put(&mut self, lane: usize, offset: usize, bytes: usize, value: u32) {
        if bytes == 4 && offset.is_multiple_of(4) {
            self.rows[offset / 4 * self.halves].0[lane % LANES] = value;
            return;
        }
        for (offset, byte) in (offset..offset + bytes).zip(value.to_le_bytes()) {
            bytemuck::bytes_of_mut(&mut self.rows[offset / 4 * self.halves].0[lane % LANES])
                [offset % 4] = byte;
        }
    }
}

impl Bus<'_> {
    #[inline(always)]
    pub(super) fn scratch(
        &mut self,
        wave: &mut Wave,
        request: Request,
        offsets: &Row,
    ) -> AccessResult {
        let missed = outside(request, offsets, self.stack);
        if missed.mask != 0 {
            return self.scratch_fault(wave, missed, offsets.0[missed.first_lane()]);
        }
        request.check_alignment(|lane| offsets.0[lane], |lane| offsets.0[lane].into())?;
        let first = offsets.0[request.first_lane()];
        let is_uniform = request.is_in_line(offsets, first, 0);
        let highest = if is_uniform {
            first
        } else {
            lanes_of(request.mask).map(|lane| offsets.0[lane]).fold(0, u32::max)
        };
        let halves = wave.registers.halves;
        let end = (highest + request.bytes).div_ceil(4);
        if wave.scratch.rows() <= end as usize * halves {
            wave.scratch.grow(end, halves, self.stack);
            self.stack_peak = self.stack_peak.max(4 * end);
        }
        let rows = &mut wave.scratch.rows[request.half..];
        let place = |word: i16| (first as usize / 4 + word as usize) * halves;
        let whole_rows = is_uniform && first.is_multiple_of(4) && request.bytes >= 4;
        match request.direction {
            Direction::Load { into } if whole_rows => {
                for word in 0..request.words() {
                    request.merge(
                        wave.registers.row_mut(into + word, request.half),
                        &rows[place(word)],
                    );
                }
            }
            Direction::Store { from } if whole_rows => {
                for word in 0..request.words() {
                    request.merge(
                        &mut rows[place(word)],
                        wave.registers.row(from + word, request.half),
                    );
                }
            }
            _ => Half { rows, halves }.by_lane(&mut wave.registers, request, offsets),
        }
        Ok(())
    }

    /// Further past the end than any frame reaches, it is a stray pointer and not the stack.
    #[cold]
    fn scratch_fault(&self, wave: &Wave, request: Request, offset: u32) -> AccessResult {
        const LARGEST_FRAME: u64 = 1 << 21;
        let needed = u64::from(offset) + u64::from(request.bytes);
        let limit = self.stack;
        let access = request.access();
        let size = request.bytes;
        let can_grow = self.dynamic_stack || !wave.returns.is_empty();
        request.fault(if can_grow && needed <= u64::from(limit) + LARGEST_FRAME {
            FaultKind::StackOverflow { needed, limit, access, size }
        } else {
            FaultKind::OutOfBounds {
                access,
                space: Space::Scratch { size: limit },
                address: offset.into(),
                size,
            }
        })
    }
}
