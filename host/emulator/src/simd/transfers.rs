//! The x86-64 instructions behind `quads`.
//!
//! Other threads may write the memory meanwhile. Rust has no atomic vector accesses, so these are
//! assembly. They acquire and release as atomics do, and no aligned value of up to 8 bytes in them is torn.

use std::arch::asm;
use std::arch::x86_64::*;
use std::mem::transmute;
use std::sync::atomic::AtomicU8;

use super::quads::Quads;
use crate::registers::{LANES, Row, lanes_of};

/// Loads each vector of `parts` with an instruction that takes `stride` bytes.
macro_rules! load_parts {
    ($instruction:literal, $class:ident, $parts:ident, $start:ident, $stride:literal) => {
        for (index, part) in $parts.iter_mut().enumerate() {
            // SAFETY: the caller's promise.
            unsafe {
                asm!(
                    concat!($instruction, " {}, [{}]"),
                    out($class) *part, in(reg) $start.add(index * $stride),
                    options(nostack, preserves_flags, readonly),
                );
            }
        }
    };
}

/// # Safety
/// There must be 32 times `bytes` at `start`.
#[target_feature(enable = "avx2")]
#[inline]
pub(super) unsafe fn load_by_eights(start: *const AtomicU8, bytes: u32) -> Option<Row> {
    let mut parts = [_mm256_setzero_si256(); 4];
    match bytes {
        4 => load_parts!("vmovdqu", ymm_reg, parts, start, 32),
        2 => load_parts!("vpmovzxwd", ymm_reg, parts, start, 16),
        1 => load_parts!("vpmovzxbd", ymm_reg, parts, start, 8),
        _ => return None,
    }
    Some(Row(bytemuck::cast(parts)))
}

/// # Safety
/// There must be 32 times `bytes` at `start`.
#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,fma,bmi1,bmi2,popcnt")]
#[inline]
pub(super) unsafe fn load_by_sixteens(start: *const AtomicU8, bytes: u32) -> Option<Row> {
    let mut parts = [_mm512_setzero_si512(); 2];
    match bytes {
        4 => load_parts!("vmovups", zmm_reg, parts, start, 64),
        2 => load_parts!("vpmovzxwd", zmm_reg, parts, start, 32),
        1 => load_parts!("vpmovzxbd", zmm_reg, parts, start, 16),
        _ => return None,
    }
    // SAFETY: any bits are words.
    Some(Row(unsafe { transmute::<[__m512i; 2], [u32; LANES]>(parts) }))
}

/// # Safety
/// There must be 128 bytes at `start`.
#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,fma,bmi1,bmi2,popcnt")]
#[inline]
pub(super) unsafe fn store_by_sixteens(start: *const AtomicU8, row: &Row, mask: u32) {
    // SAFETY: the caller's promise, atomics may be written through a shared reference, and any bits
    // are vectors.
    unsafe {
        let [low, high] = transmute::<[u32; LANES], [__m512i; 2]>(row.0);
        asm!(
            "vmovups [{start}] {{{0}}}, {1}", "vmovups [{start} + 64] {{{2}}}, {3}",
            in(kreg) mask as u16, in(zmm_reg) low, in(kreg) (mask >> 16) as u16, in(zmm_reg) high,
            start = in(reg) start,
            options(nostack, preserves_flags),
        );
    }
}

/// Tells whether `bytes` is a size that it can store.
///
/// # Safety
/// For each lane of `mask`, there must be `bytes` at its offset from `start`, and in its words.
#[target_feature(enable = "avx2,bmi1")]
#[inline]
pub(super) unsafe fn scatter<const WORDS: usize>(
    start: *const AtomicU8,
    offsets: &Row,
    mask: u32,
    bytes: u32,
    words: &[[u32; WORDS]; LANES],
) -> bool {
    macro_rules! each_lane {
        ($class:ident, $($instruction:literal),*) => {{
            // SAFETY: the caller's promise, and atomics may be written through a shared reference.
            let store = |lane: usize| unsafe {
                asm!(
                    $($instruction,)*
                    value = out($class) _, from = in(reg) words[lane].as_ptr(),
                    start = in(reg) start, offset = in(reg) offsets.0[lane] as usize,
                    options(nostack, preserves_flags),
                );
            };
            if mask == u32::MAX {
                for four in (0..LANES).step_by(4) {
                    [four, four + 1, four + 2, four + 3].into_iter().for_each(store);
                }
            } else {
                lanes_of(mask).for_each(|lane| store(lane % LANES));
            }
        }};
    }
    match (WORDS, bytes) {
        (1, 1) => each_lane!(reg, "mov {value:e}, [{from}]", "mov [{start} + {offset}], {value:l}"),
        (1, 2) => each_lane!(reg, "mov {value:e}, [{from}]", "mov [{start} + {offset}], {value:x}"),
        (1, 4) => each_lane!(reg, "mov {value:e}, [{from}]", "mov [{start} + {offset}], {value:e}"),
        (4, 8) => each_lane!(reg, "mov {value}, [{from}]", "mov [{start} + {offset}], {value}"),
        (4, 12) => each_lane!(
            reg,
            "mov {value}, [{from}]",
            "mov [{start} + {offset}], {value}",
            "mov {value:e}, [{from} + 8]",
            "mov [{start} + {offset} + 8], {value:e}"
        ),
        (4, 16) => each_lane!(
            xmm_reg,
            "vmovups {value}, [{from}]",
            "vmovups [{start} + {offset}], {value}"
        ),
        _ => return false,
    }
    true
}

/// # Safety
/// There must be 128 bytes at `start`.
#[target_feature(enable = "avx2")]
#[inline]
pub(super) unsafe fn store_by_eights(start: *const AtomicU8, words: &[u32; LANES]) {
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
#[target_feature(enable = "avx2")]
#[inline]
pub(super) unsafe fn gather_by_eights(start: *const AtomicU8, offsets: &Row) -> [Row; 4] {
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
#[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,fma,bmi1,bmi2,popcnt")]
#[inline]
pub(super) unsafe fn gather_by_sixteens(start: *const AtomicU8, offsets: &Row) -> [Row; 4] {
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

#[target_feature(enable = "avx2")]
#[inline]
pub(super) fn quads_by_eights(rows: [&Row; 4], quads: &mut Quads) {
    for (part, eight) in quads.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        let words = |row: usize| bytemuck::cast(rows[row].0.as_chunks::<8>().0[part]);
        let pairs = transposed([words(0), words(1), words(2), words(3)]);
        for (lane, pair) in pairs.into_iter().enumerate() {
            [eight[lane], eight[lane + 4]] = bytemuck::cast::<_, [[u32; 4]; 2]>(pair);
        }
    }
}

/// Transposes two 4 by 4 matrices that lie side by side.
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
