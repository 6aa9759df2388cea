//! Between a bit per lane and a word per lane, which compilers do not vectorise well by themselves.

#[cfg(target_arch = "x86_64")]
use std::{arch::x86_64::*, mem::transmute};

#[cfg(target_arch = "x86_64")]
use bytemuck::cast;

use crate::registers::{LANES, Row};

/// Proof that the processor has a level. It is a constant wherever speed matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Simd(pub(super) usize);

/// Each byte, with a word for each bit. A computed mask would become a masked store, which is slow
/// on AMD's processors.
#[cfg(target_arch = "x86_64")]
static SPREAD: [__m256i; 256] = {
    let mut words = [0_u32; 8 * 256];
    let mut index = 0;
    while index < words.len() {
        words[index] = 0_u32.wrapping_sub((index as u32 / 8) >> (index % 8) & 1);
        index += 1;
    }
    // SAFETY: any bits are vectors.
    unsafe { transmute(words) }
};

/// Evaluates the expression for the level, with its instructions at hand.
macro_rules! by_level {
    ($simd:expr, $portable:expr, $avx2:expr, $avx512:expr) => {
        match $simd.0 {
            // SAFETY: a `Simd` exists only for a level that the processor has, and any bits are
            // both a row and vectors.
            #[cfg(target_arch = "x86_64")]
            #[allow(unused_unsafe, reason = "for some, the compiler's own vectors do")]
            1 => unsafe { $avx2 },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            2 => unsafe { $avx512 },
            _ => $portable,
        }
    };
}
pub(super) use by_level;

impl Simd {
    pub const PORTABLE: Self = Self(0);

    /// # Safety
    /// The processor must have the level.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub const unsafe fn assume(level: usize) -> Self {
        Self(level)
    }

    /// The top bit of each lane.
    #[inline(always)]
    pub fn bits(self, row: &Row) -> u32 {
        let mut bits = 0;
        by_level!(
            self,
            for lane in 0..LANES {
                bits |= row.0[lane] >> 31 << lane;
            },
            for (index, part) in cast::<_, [__m256; 4]>(row.0).into_iter().enumerate() {
                bits |= _mm256_movemask_ps(part).cast_unsigned() << (8 * index);
            },
            for (index, part) in
                transmute::<[u32; LANES], [__m512i; 2]>(row.0).into_iter().enumerate()
            {
                bits |= u32::from(_mm512_movepi32_mask(part)) << (16 * index);
            }
        );
        bits
    }

    /// Some lane is a NaN, as an f32.
    #[inline(always)]
    pub fn any_nan(self, row: &Row) -> bool {
        by_level!(
            self,
            row.0.iter().fold(false, |any, &bits| any | f32::from_bits(bits).is_nan()),
            {
                let [a, b, c, d] = cast::<_, [__m256; 4]>(row.0);
                _mm256_movemask_ps(_mm256_or_ps(
                    _mm256_cmp_ps::<_CMP_UNORD_Q>(a, b),
                    _mm256_cmp_ps::<_CMP_UNORD_Q>(c, d),
                )) != 0
            },
            {
                let [a, b] = transmute::<[u32; LANES], [__m512; 2]>(row.0);
                _mm512_cmp_ps_mask::<_CMP_UNORD_Q>(a, b) != 0
            }
        )
    }

    /// The lanes that pass a test.
    #[inline(always)]
    pub fn lanes_where(self, test: impl Fn(usize) -> bool) -> u32 {
        let mut passed = Row::default();
        for lane in 0..LANES {
            passed.0[lane] = 0_u32.wrapping_sub(test(lane).into());
        }
        self.bits(&passed)
    }

    /// Gives `row` the lanes of `new` that `mask` names.
    #[inline(always)]
    pub fn merge(self, row: &mut Row, new: &Row, mask: u32) {
        if mask == u32::MAX {
            *row = *new;
            return;
        }
        by_level!(
            self,
            for lane in 0..LANES {
                let taken = 0_u32.wrapping_sub(u32::from(mask & 1 << lane != 0));
                row.0[lane] = new.0[lane] & taken | row.0[lane] & !taken;
            },
            {
                let mut parts = cast::<_, [__m256i; 4]>(row.0);
                let new = cast::<_, [__m256i; 4]>(new.0);
                for (index, byte) in mask.to_le_bytes().into_iter().enumerate() {
                    let changes = _mm256_and_si256(
                        _mm256_xor_si256(parts[index], new[index]),
                        SPREAD[usize::from(byte)],
                    );
                    parts[index] = _mm256_xor_si256(parts[index], changes);
                }
                row.0 = cast(parts);
            },
            {
                let mut parts = transmute::<[u32; LANES], [__m512i; 2]>(row.0);
                let new = transmute::<[u32; LANES], [__m512i; 2]>(new.0);
                for index in 0..2 {
                    parts[index] = _mm512_mask_mov_epi32(
                        parts[index],
                        (mask >> (16 * index)) as u16,
                        new[index],
                    );
                }
                row.0 = transmute::<[__m512i; 2], [u32; LANES]>(parts);
            }
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_level_of_this_processor_agrees_with_the_portable_one() {
        let mut random = fastrand::Rng::with_seed(8);
        for level in 1..=super::super::detect() {
            for _ in 0..1000 {
                let [old, new] = [(); 2].map(|()| Row(std::array::from_fn(|_| random.u32(..))));
                let mask = random.u32(..);
                let mut merged = [old; 2];
                Simd(level).merge(&mut merged[0], &new, mask);
                Simd::PORTABLE.merge(&mut merged[1], &new, mask);
                assert_eq!(merged[0].0, merged[1].0);
                assert_eq!(Simd(level).any_nan(&new), Simd::PORTABLE.any_nan(&new));
                assert_eq!(Simd(level).bits(&new), Simd::PORTABLE.bits(&new));
            }
        }
    }
}
