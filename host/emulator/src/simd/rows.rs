//! Conversions and permutations of whole rows, for which compilers do not find the instructions.

#[cfg(target_arch = "x86_64")]
use std::{arch::x86_64::*, mem::transmute};

use super::lines::Line;
use super::masks::{Simd, by_level};
use crate::float::{Format, Rounding};
use crate::registers::{LANES, Row};

impl Simd {
    /// The f32 of the f16 that starts at bit `shift` of each lane.
    #[inline(always)]
    pub fn widen_row(self, row: &Row, shift: u32) -> Row {
        let mut wide = *row;
        for lane in &mut wide.0 {
            *lane >>= shift;
        }
        let [first, second] = bytemuck::cast::<_, [Line; 2]>(wide.0);
        Row(bytemuck::cast([self.widen_halves(first), self.widen_halves(second)]))
    }

    /// The nearest f16 to each lane's f32, extended with zeros.
    #[inline(always)]
    pub fn narrow_row(self, row: &Row) -> Row {
        by_level!(
            self,
            Row(row.0.map(|bits| Format::F16.narrow(bits, Rounding::NearestEven) as u32)),
            {
                let mut parts = transmute::<[u32; LANES], [__m256i; 4]>(row.0);
                for part in &mut parts {
                    let singles = _mm256_castsi256_ps(*part);
                    let halves = _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(singles);
                    *part = _mm256_cvtepu16_epi32(halves);
                }
                Row(transmute::<[__m256i; 4], [u32; LANES]>(parts))
            },
            {
                let mut parts = transmute::<[u32; LANES], [__m512i; 2]>(row.0);
                for part in &mut parts {
                    let singles = _mm512_castsi512_ps(*part);
                    let halves = _mm512_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(singles);
                    *part = _mm512_cvtepu16_epi32(halves);
                }
                Row(transmute::<[__m512i; 2], [u32; LANES]>(parts))
            }
        )
    }

    /// For each lane, the one of 64 values that the low six bits of its index name.
    #[inline(always)]
    pub fn pick(self, values: &[Row; 2], indices: &Row) -> Row {
        by_level!(
            self,
            Row(indices
                .0
                .map(|index| values[index as usize / LANES % 2].0[index as usize % LANES])),
            {
                let mut parts = transmute::<[u32; LANES], [__m256i; 4]>(indices.0);
                for part in &mut parts {
                    // No index reaches past the two rows, which are adjacent.
                    let within = _mm256_and_si256(*part, _mm256_set1_epi32(63));
                    *part = _mm256_i32gather_epi32::<4>(values.as_ptr().cast(), within);
                }
                Row(transmute::<[__m256i; 4], [u32; LANES]>(parts))
            },
            {
                let [a, b] = transmute::<[u32; LANES], [__m512i; 2]>(values[0].0);
                let [c, d] = transmute::<[u32; LANES], [__m512i; 2]>(values[1].0);
                let mut parts = transmute::<[u32; LANES], [__m512i; 2]>(indices.0);
                for part in &mut parts {
                    *part = _mm512_mask_mov_epi32(
                        _mm512_permutex2var_epi32(a, *part, b),
                        _mm512_test_epi32_mask(*part, _mm512_set1_epi32(32)),
                        _mm512_permutex2var_epi32(c, *part, d),
                    );
                }
                Row(transmute::<[__m512i; 2], [u32; LANES]>(parts))
            }
        )
    }
}
