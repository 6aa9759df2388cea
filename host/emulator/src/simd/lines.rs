//! Arithmetic on lines of 16 f32, for matrix instructions.

#[cfg(target_arch = "x86_64")]
use std::{arch::x86_64::*, mem::transmute};

use super::masks::{Simd, by_level};

pub(crate) const LINE: usize = 16;
/// The bits of 16 lanes.
pub(crate) type Line = [u32; LINE];
/// How many sums keep a processor's multipliers busy and still fit in its registers.
pub(crate) const TILE: usize = 8;

impl Simd {
    /// Adds `a * b` to `sum` in each lane, with one rounding.
    #[inline(always)]
    pub fn multiply_add(self, a: &Line, b: &Line, sum: &mut Line) {
        by_level!(
            self,
            for lane in 0..LINE {
                let [a, b, old] = [a[lane], b[lane], sum[lane]].map(f32::from_bits);
                sum[lane] = a.mul_add(b, old).to_bits();
            },
            {
                let [a, b, old] = transmute::<[Line; 3], [[__m256; 2]; 3]>([*a, *b, *sum]);
                let new =
                    [_mm256_fmadd_ps(a[0], b[0], old[0]), _mm256_fmadd_ps(a[1], b[1], old[1])];
                *sum = transmute::<[__m256; 2], Line>(new);
            },
            {
                let [a, b, old] = transmute::<[Line; 3], [__m512; 3]>([*a, *b, *sum]);
                *sum = transmute::<__m512, Line>(_mm512_fmadd_ps(a, b, old));
            }
        );
    }

    /// For each k in turn, adds `a[k][rows[r]] * b[k]` to `sums[r]`, with one rounding.
    #[inline(always)]
    pub fn add_outer_products(
        self,
        a: &[Line],
        b: &[Line],
        rows: [u8; TILE],
        sums: &mut [Line; TILE],
    ) {
        let factor = |a: &Line, row: usize| a[usize::from(rows[row]) % LINE];
        by_level!(
            self,
            for (a, b) in a.iter().zip(b) {
                for (row, sum) in sums.iter_mut().enumerate() {
                    self.multiply_add(&[factor(a, row); LINE], b, sum);
                }
            },
            // Whole lines would take all 16 registers.
            for half in 0..2 {
                let mut held = [_mm256_setzero_ps(); TILE];
                for (held, sum) in held.iter_mut().zip(&*sums) {
                    *held = transmute::<[u32; 8], __m256>(sum.as_chunks().0[half]);
                }
                for (a, b) in a.iter().zip(b) {
                    let b = transmute::<[u32; 8], __m256>(b.as_chunks().0[half]);
                    for (row, held) in held.iter_mut().enumerate() {
                        let a = _mm256_set1_ps(f32::from_bits(factor(a, row)));
                        *held = _mm256_fmadd_ps(a, b, *held);
                    }
                }
                for (held, sum) in held.into_iter().zip(&mut *sums) {
                    sum.as_chunks_mut().0[half] = transmute::<__m256, [u32; 8]>(held);
                }
            },
            {
                let mut held = transmute::<[Line; TILE], [__m512; TILE]>(*sums);
                for (a, &b) in a.iter().zip(b) {
                    let b = transmute::<Line, __m512>(b);
                    for (row, held) in held.iter_mut().enumerate() {
                        let a = _mm512_set1_ps(f32::from_bits(factor(a, row)));
                        *held = _mm512_fmadd_ps(a, b, *held);
                    }
                }
                *sums = transmute::<[__m512; TILE], [Line; TILE]>(held);
            }
        );
    }

    /// What [`widen_halves`](Self::widen_halves) gives for the low halves, and for the high ones.
    #[inline(always)]
    pub fn widen_both_halves(self, line: Line) -> [Line; 2] {
        let mut high = line;
        for lane in &mut high {
            *lane >>= 16;
        }
        by_level!(
            self,
            [self.widen_halves(line), self.widen_halves(high)],
            [self.widen_halves(line), self.widen_halves(high)],
            {
                // Each quarter gets its low halves before its high ones, and then the whole does.
                let bytes = _mm512_set4_epi32(0x0f0e_0b0a, 0x0706_0302, 0x0d0c_0908, 0x0504_0100);
                let quarters = _mm512_shuffle_epi8(transmute::<Line, __m512i>(line), bytes);
                let sorted =
                    _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), quarters);
                let [low, high] = transmute::<__m512i, [__m256i; 2]>(sorted);
                transmute::<[__m512; 2], [Line; 2]>([_mm512_cvtph_ps(low), _mm512_cvtph_ps(high)])
            }
        )
    }

    /// The f32 of the f16 in the low half of each lane. Of a NaN, only that it is one is kept.
    #[inline(always)]
    pub fn widen_halves(self, line: Line) -> Line {
        by_level!(
            self,
            widen_by_bits(line),
            {
                let low = _mm256_set1_epi32(0xffff);
                let [first, second] = transmute::<Line, [__m256i; 2]>(line);
                let packed = _mm256_packus_epi32(
                    _mm256_and_si256(first, low),
                    _mm256_and_si256(second, low),
                );
                // Packing interleaves the two by fours.
                let halves = _mm256_permute4x64_epi64::<0b11_01_10_00>(packed);
                let [first, second] = transmute::<__m256i, [__m128i; 2]>(halves);
                transmute::<[__m256; 2], Line>([_mm256_cvtph_ps(first), _mm256_cvtph_ps(second)])
            },
            {
                let halves = _mm512_cvtepi32_epi16(transmute::<Line, __m512i>(line));
                transmute::<__m512, Line>(_mm512_cvtph_ps(halves))
            }
        )
    }
}

#[inline(always)]
fn widen_by_bits(mut line: Line) -> Line {
    const REBIAS: u32 = (127 - 15) << 23;
    const SMALLEST_NORMAL: u32 = REBIAS + (1 << 23);
    for lane in &mut line {
        let fields = (*lane & 0x7fff) << 13;
        // A denormal is read as if it had a leading one, which is then taken away.
        let denormal = f32::from_bits(fields + SMALLEST_NORMAL) - f32::from_bits(SMALLEST_NORMAL);
        let size = match *lane & 0x7c00 {
            0 => denormal.to_bits(),
            0x7c00 => fields + 2 * REBIAS,
            _ => fields + REBIAS,
        };
        *lane = size | (*lane & 0x8000) << 16;
    }
    line
}
