//! Tests on the addresses of all lanes. Left to the compiler, these are done lane by lane as soon as
//! one lane is also read by itself.

#[cfg(target_arch = "x86_64")]
use std::{arch::x86_64::*, mem::transmute};

use super::masks::{Simd, by_level};
use crate::registers::{LANES, Row};

impl Simd {
    /// The lanes whose value is above `limit`.
    #[inline(always)]
    pub fn above(self, row: &Row, limit: u32) -> u32 {
        by_level!(
            self,
            self.lanes_where(|lane| row.0[lane] > limit),
            self.lanes_where(|lane| row.0[lane] > limit),
            {
                let [low, high] = transmute::<[u32; LANES], [__m512i; 2]>(row.0);
                let limit = _mm512_set1_epi32(limit.cast_signed());
                u32::from(_mm512_cmpgt_epu32_mask(low, limit))
                    | u32::from(_mm512_cmpgt_epu32_mask(high, limit)) << 16
            }
        )
    }

    /// The lanes whose value is `start` plus `step` times their number.
    #[inline(always)]
    pub fn in_line(self, row: &Row, start: u32, step: u32) -> u32 {
        let is_in_line =
            |lane: usize| row.0[lane] == start.wrapping_add(step.wrapping_mul(lane as u32));
        by_level!(self, self.lanes_where(is_in_line), self.lanes_where(is_in_line), {
            let [low, high] = transmute::<[u32; LANES], [__m512i; 2]>(row.0);
            let numbers = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
            let step = _mm512_set1_epi32(step.cast_signed());
            let start = _mm512_set1_epi32(start.cast_signed());
            let first = _mm512_add_epi32(start, _mm512_mullo_epi32(numbers, step));
            let second = _mm512_add_epi32(first, _mm512_slli_epi32::<4>(step));
            u32::from(_mm512_cmpeq_epi32_mask(low, first))
                | u32::from(_mm512_cmpeq_epi32_mask(high, second)) << 16
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_of_this_processor_finds_the_same_lanes() {
        let mut offsets = Row(std::array::from_fn(|lane| 8 * lane as u32));
        offsets.0[20] = u32::MAX;
        for simd in (0..=super::super::detect()).map(Simd) {
            assert_eq!(simd.in_line(&offsets, 0, 8), !(1 << 20));
            assert_eq!(simd.above(&offsets, 8 * 29), 1 << 20 | 3 << 30);
        }
    }
}
