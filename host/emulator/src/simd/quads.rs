//! Between registers, which have one word of every lane, and memory, which has a lane's words together.

use std::sync::atomic::AtomicU8;

use super::masks::{Simd, by_level};
#[cfg(target_arch = "x86_64")]
use super::transfers::*;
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

    /// Stores the first `bytes` of the words of the lanes in `mask`, lowest first, at offsets that must
    /// leave room for them. Says so, except at the portable level or for a size that no instruction has.
    #[inline(always)]
    pub fn scatter<const WORDS: usize>(
        self,
        memory: &[AtomicU8],
        offsets: &Row,
        mask: u32,
        bytes: u32,
        words: &[[u32; WORDS]; LANES],
    ) -> bool {
        let last = u32::try_from(memory[bytes as usize..].len()).unwrap_or(u32::MAX);
        assert!(self.above(offsets, last) & mask == 0 && bytes as usize <= 4 * WORDS);
        // No offset in the mask is above `last`, as the function demands.
        by_level!(
            self,
            false,
            scatter(memory.as_ptr(), offsets, mask, bytes, words),
            scatter(memory.as_ptr(), offsets, mask, bytes, words)
        )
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

    /// The first 32 values of 1, 2 or 4 `bytes` in `memory`. There is nothing at the portable level.
    #[inline(always)]
    pub fn load_row(self, memory: &[AtomicU8], bytes: u32) -> Option<Row> {
        let start = memory[..bytes as usize * LANES].as_ptr();
        by_level!(self, None, load_by_eights(start, bytes), load_by_sixteens(start, bytes))
    }

    /// Stores the lanes in `mask` to the first 32 words of `memory`, and says so, except at the
    /// portable level.
    #[inline(always)]
    pub fn store_row(self, memory: &[AtomicU8], row: &Row, mask: u32) -> bool {
        let start = memory[..size_of::<Row>()].as_ptr();
        if mask != u32::MAX && self.0 < 2 {
            let offsets = const { &Row(multiples_of_four()) };
            return self.scatter::<1>(memory, offsets, mask, 4, bytemuck::cast_ref(&row.0));
        }
        by_level!(
            self,
            return false,
            store_by_eights(start, &row.0),
            store_by_sixteens(start, row, mask)
        );
        true
    }
}

const fn multiples_of_four() -> [u32; LANES] {
    let mut multiples = [0; LANES];
    let mut lane = 0;
    while lane < LANES {
        multiples[lane] = 4 * lane as u32;
        lane += 1;
    }
    multiples
}

#[inline(always)]
fn limited(row: &Row, most: u32) -> Row {
    let mut limited = *row;
    for lane in &mut limited.0 {
        *lane = most.min(*lane);
    }
    limited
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

            let mask = random.u32(..);
            let copy = Vec::from_iter((0..131).map(|_| AtomicU8::new(0)));
            assert!(simd.store_row(&copy[3..], &offsets, mask));
            let stored = std::array::from_fn(|lane| offsets.0[lane] * (mask >> lane & 1));
            assert_eq!(simd.load_row(&copy[3..], 4).unwrap().0, stored);
            assert_eq!(simd.load_row(&memory, 1).unwrap().0[31], bytes[31].into());
        }
    }
}
