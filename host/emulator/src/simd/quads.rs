//! Between registers, which have one word of every lane, and memory, which has a lane's words together.
//!
//! Other threads may write the memory meanwhile. Rust has no atomic vector accesses, so these are
//! assembly. On x86-64 they acquire and release as atomics do, and no aligned value of up to 8 bytes
//! in them is torn.

use std::sync::atomic::AtomicU8;
#[cfg(target_arch = "x86_64")]
use std::{arch::asm, arch::x86_64::*, mem::transmute};

use super::masks::{Simd, by_level};
use crate::registers::{LANES, Row};

/// Four words for each lane.
pub(crate) type Quads = [[u32; 4]; LANES];
pub(crate) const QUAD_BYTES: usize = 16;

impl Simd {
    /// Row `w` gets word `w` of the 16 bytes at each lane's offset. A lane whose bytes are not all in
    /// `memory` gets any value. There is nothing at the portable level, or if `memory` is too small.
    #[inline(always)]
    pub fn gather(self, memory: &[AtomicU8], offsets: &Row) -> Option<[Row; 4]> {
        let last = u32::try_from(memory.len().checked_sub(QUAD_BYTES)?).unwrap_or(u32::MAX);
        let offsets = limited(offsets, last);
        let offsets = std::hint::black_box(&offsets);
        // The offsets are now at most `last`, as the function demands.
        by_level!(
            self,
            None,
            Some(gather_by_eights(memory.as_ptr(), offsets)),
            Some(gather_by_sixteens(memory.as_ptr(), offsets))
        )
    }

    /// Stores the first `BYTES` of every lane's words, at an offset that must leave room for them.
    #[inline(always)]
    pub fn scatter<const BYTES: usize, const WORDS: usize>(
        self,
        memory: &mut [u8],
        offsets: &Row,
        lanes: &[[u32; WORDS]; LANES],
    ) {
        let last = u32::try_from(memory[BYTES..].len()).unwrap_or(u32::MAX);
        let offsets = limited(offsets, last);
        for (&offset, words) in std::hint::black_box(&offsets).0.iter().zip(lanes) {
            let offset = offset as usize;
            // SAFETY: no offset is above `last`.
            let place = unsafe { memory.get_unchecked_mut(offset..offset + BYTES) };
            place.copy_from_slice(&bytemuck::cast_slice(words)[..BYTES]);
        }
    }

    /// Each lane's word of each row.
    #[inline(always)]
    pub fn quads_of(self, rows: [&Row; 4]) -> Quads {
        let mut quads = [[0; 4]; LANES];
        by_level!(
            self,
            for (lane, quad) in quads.iter_mut().enumerate() {
                for (word, row) in quad.iter_mut().zip(rows) {
                    *word = row.0[lane];
                }
            },
            quads_by_eights(rows, &mut quads),
            quads_by_eights(rows, &mut quads)
        );
        quads
    }

    /// The first 128 bytes of `memory`. There is nothing at the portable level.
    #[inline(always)]
    pub fn load_row(self, memory: &[AtomicU8]) -> Option<Row> {
        let start = memory[..size_of::<Row>()].as_ptr();
        by_level!(self, None, Some(load_by_eights(start)), Some(load_by_eights(start)))
    }

    /// Stores to the first 128 bytes of `memory`, and says so, except at the portable level.
    #[inline(always)]
    pub fn store_row(self, memory: &[AtomicU8], words: &[u32; LANES]) -> bool {
        let start = memory[..size_of::<Row>()].as_ptr();
        by_level!(self, return false, store_by_eights(start, words), store_by_eights(start, words));
        true
    }
}

#[inline(always)]
fn limited(row: &Row, most: u32) -> Row {
    let mut limited = *row;
    for lane in &mut limited.0 {
        *lane = most.min(*lane);
    }
    limited
}

/// # Safety
/// There must be 128 bytes at `start`.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
unsafe fn load_by_eights(start: *const AtomicU8) -> Row {
    let mut parts = [_mm256_setzero_si256(); 4];
    // SAFETY: the caller's promise.
    unsafe {
        asm!(
            "vmovdqu {0}, [{start}]", "vmovdqu {1}, [{start} + 32]",
            "vmovdqu {2}, [{start} + 64]", "vmovdqu {3}, [{start} + 96]",
            out(ymm_reg) parts[0], out(ymm_reg) parts[1], out(ymm_reg) parts[2], out(ymm_reg) parts[3],
            start = in(reg) start,
            options(nostack, preserves_flags, readonly),
        );
    }
    Row(bytemuck::cast(parts))
}

/// # Safety
/// There must be 128 bytes at `start`.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
unsafe fn store_by_eights(start: *const AtomicU8, words: &[u32; LANES]) {
    let parts: [__m256i; 4] = bytemuck::cast(*words);
    // SAFETY: the caller's promise, and atomics may be written through a shared reference.
    unsafe {
        asm!(
            "vmovdqu [{start}], {0}", "vmovdqu [{start} + 32], {1}",
            "vmovdqu [{start} + 64], {2}", "vmovdqu [{start} + 96], {3}",
            in(ymm_reg) parts[0], in(ymm_reg) parts[1], in(ymm_reg) parts[2], in(ymm_reg) parts[3],
            start = in(reg) start,
            options(nostack, preserves_flags),
        );
    }
}

/// # Safety
/// There must be 16 bytes at each offset from `start`.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
unsafe fn gather_by_eights(start: *const AtomicU8, offsets: &Row) -> [Row; 4] {
    let mut rows = [Row::default(); 4];
    for (part, offsets) in offsets.0.as_chunks::<8>().0.iter().enumerate() {
        let mut pairs = [_mm256_setzero_si256(); 4];
        for (lane, pair) in pairs.iter_mut().enumerate() {
            // SAFETY: the caller's promise.
            unsafe {
                asm!(
                    "vmovdqu {pair:x}, [{start} + {0}]",
                    "vinserti128 {pair}, {pair}, [{start} + {1}], 1",
                    in(reg) offsets[lane] as usize, in(reg) offsets[lane + 4] as usize,
                    pair = out(ymm_reg) *pair, start = in(reg) start,
                    options(nostack, preserves_flags, readonly),
                );
            }
        }
        for (row, words) in rows.iter_mut().zip(transposed(pairs)) {
            row.0.as_chunks_mut::<8>().0[part] = bytemuck::cast(words);
        }
    }
    rows
}

/// # Safety
/// There must be 16 bytes at each offset from `start`.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,fma,bmi1,bmi2,popcnt")]
#[inline]
unsafe fn gather_by_sixteens(start: *const AtomicU8, offsets: &Row) -> [Row; 4] {
    let mut rows = [Row::default(); 4];
    for (part, offsets) in offsets.0.as_chunks::<16>().0.iter().enumerate() {
        let mut fours = [_mm512_setzero_si512(); 4];
        for (lane, four) in fours.iter_mut().enumerate() {
            // SAFETY: the caller's promise.
            unsafe {
                asm!(
                    "vmovups {four:x}, [{start} + {0}]",
                    "vinserti32x4 {four}, {four}, [{start} + {1}], 1",
                    "vinserti32x4 {four}, {four}, [{start} + {2}], 2",
                    "vinserti32x4 {four}, {four}, [{start} + {3}], 3",
                    in(reg) offsets[lane] as usize, in(reg) offsets[lane + 4] as usize,
                    in(reg) offsets[lane + 8] as usize, in(reg) offsets[lane + 12] as usize,
                    four = out(zmm_reg) *four, start = in(reg) start,
                    options(nostack, preserves_flags, readonly),
                );
            }
        }
        let [a, b, c, d] = fours;
        let low = [_mm512_unpacklo_epi32(a, b), _mm512_unpacklo_epi32(c, d)];
        let high = [_mm512_unpackhi_epi32(a, b), _mm512_unpackhi_epi32(c, d)];
        let words = [
            _mm512_unpacklo_epi64(low[0], low[1]),
            _mm512_unpackhi_epi64(low[0], low[1]),
            _mm512_unpacklo_epi64(high[0], high[1]),
            _mm512_unpackhi_epi64(high[0], high[1]),
        ];
        for (row, words) in rows.iter_mut().zip(words) {
            // SAFETY: any bits are words.
            row.0.as_chunks_mut().0[part] = unsafe { transmute::<__m512i, [u32; 16]>(words) };
        }
    }
    rows
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
fn quads_by_eights(rows: [&Row; 4], quads: &mut Quads) {
    for (part, eight) in quads.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        let words = |row: usize| bytemuck::cast(rows[row].0.as_chunks::<8>().0[part]);
        let pairs = transposed([words(0), words(1), words(2), words(3)]);
        for (lane, pair) in pairs.into_iter().enumerate() {
            [eight[lane], eight[lane + 4]] = bytemuck::cast::<_, [[u32; 4]; 2]>(pair);
        }
    }
}

/// Transposes two 4 by 4 matrices that lie side by side.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
fn transposed([a, b, c, d]: [__m256i; 4]) -> [__m256i; 4] {
    let low = [_mm256_unpacklo_epi32(a, b), _mm256_unpacklo_epi32(c, d)];
    let high = [_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d)];
    [
        _mm256_unpacklo_epi64(low[0], low[1]),
        _mm256_unpackhi_epi64(low[0], low[1]),
        _mm256_unpacklo_epi64(high[0], high[1]),
        _mm256_unpackhi_epi64(high[0], high[1]),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_of_this_processor_moves_the_bytes_of_each_lane() {
        let mut random = fastrand::Rng::with_seed(9);
        let bytes = Vec::from_iter((0..300).map(|_| random.u8(..)));
        let memory = Vec::from_iter(bytes.iter().copied().map(AtomicU8::new));
        for simd in (1..=super::super::detect()).map(Simd) {
            let mut offsets = Row(std::array::from_fn(|_| random.u32(..=284)));
            offsets.0[7] = 284;
            let expected: Quads =
                offsets.0.map(|at| bytemuck::pod_read_unaligned(&bytes[at as usize..][..16]));
            let rows = simd.gather(&memory, &offsets).unwrap();
            assert_eq!(Simd::PORTABLE.quads_of(rows.each_ref()), expected);
            assert_eq!(simd.quads_of(rows.each_ref()), expected);
            assert!(simd.gather(&memory, &Row([u32::MAX; LANES])).is_some());
            assert!(simd.gather(&memory[..15], &offsets).is_none());

            let copy = Vec::from_iter((0..131).map(|_| AtomicU8::new(0)));
            assert!(simd.store_row(&copy[3..], &offsets.0));
            assert_eq!(simd.load_row(&copy[3..]).unwrap().0, offsets.0);
        }
    }
}
