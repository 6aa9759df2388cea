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

    /// How far each address is from `start`, and the lanes for which that is at most `last`.
    #[inline(always)]
    pub fn offsets_from(self, addresses: &[u64; LANES], start: u64, last: u32) -> (Row, u32) {
        by_level!(
            self,
            self.offsets_by_lane(addresses, start, last),
            self.offsets_by_lane(addresses, start, last),
            {
                let start = _mm512_set1_epi64(start.cast_signed());
                let last = _mm512_set1_epi64(last.into());
                let low_words =
                    _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
                let mut offsets = [start; 2];
                let mut inside = 0;
                let parts = transmute::<[u64; LANES], [[__m512i; 2]; 2]>(*addresses);
                for part in 0..2 {
                    let low = _mm512_sub_epi64(parts[part][0], start);
                    let high = _mm512_sub_epi64(parts[part][1], start);
                    offsets[part] = _mm512_permutex2var_epi32(low, low_words, high);
                    inside |= u32::from(_mm512_cmple_epu64_mask(low, last)) << (16 * part);
                    inside |= u32::from(_mm512_cmple_epu64_mask(high, last)) << (16 * part + 8);
                }
                (Row(transmute::<[__m512i; 2], [u32; LANES]>(offsets)), inside)
            }
        )
    }

    #[inline(always)]
    fn offsets_by_lane(self, addresses: &[u64; LANES], start: u64, last: u32) -> (Row, u32) {
        let mut offsets = Row::default();
        for (offset, address) in offsets.0.iter_mut().zip(addresses) {
            *offset = address.wrapping_sub(start) as u32;
        }
        (offsets, self.lanes_where(|lane| addresses[lane].wrapping_sub(start) <= last.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_of_this_processor_finds_the_same_lanes() {
        let start = 5 << 32;
        let mut addresses = std::array::from_fn(|lane| start + 8 * lane as u64);
        addresses[3] += 1 << 32;
        addresses[20] = start - 1;
        for simd in (0..=super::super::detect()).map(Simd) {
            let (offsets, inside) = simd.offsets_from(&addresses, start, 8 * 30);
            assert_eq!(inside, !(1 << 3 | 1 << 20 | 1 << 31));
            assert_eq!(simd.in_line(&offsets, 0, 8), !(1 << 20));
            assert_eq!(simd.above(&offsets, 8 * 29), 1 << 20 | 3 << 30);
        }
    }
}
