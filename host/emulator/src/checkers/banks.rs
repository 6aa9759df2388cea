//! How many passes LDS takes to serve an access.
//!
//! LDS has 32 banks of 4 bytes, and 64 for the loads of gfx950. The lanes of a wave are served in
//! groups, each as large as one pass over the banks could serve. Lanes of one group that want
//! different words of one bank take a pass each. docs/sanitize.md names the sources of the groups.

use crate::isa::Family;
use crate::probe::{Effect, Touch};
use crate::registers::lanes_of;

/// Among 32 lanes, those that a 16-byte load serves together: with 32 banks, and with 64.
const WIDE_LOADS_32: [u64; 4] = [0x00f0_000f, 0x000f_00f0, 0xf000_0f00, 0x0f00_f000];
const WIDE_LOADS_64: [u64; 2] = [0x0ff0_f00f, 0xf00f_0ff0];

/// The passes without conflicts, and those that conflicts add.
pub(super) fn passes(family: Family, effect: Effect, touch: &Touch) -> [u64; 2] {
    let is_load = effect == Effect::Load;
    let banks = if family == Family::Gfx950 && is_load { 64 } else { 32 };
    let words = (touch.words() as u32).next_power_of_two();
    let is_interleaved = is_load && words == 4 && family.generation() < 12;
    let groups: Vec<u64> = if is_interleaved {
        let patterns = if banks == 64 { &WIDE_LOADS_64[..] } else { &WIDE_LOADS_32[..] };
        patterns.iter().flat_map(|&lanes| [lanes, lanes << 32]).collect()
    } else {
        let size = banks / words;
        (0..64).step_by(size as usize).map(|first| u64::MAX >> (64 - size) << first).collect()
    };
    // Lanes share a word's pass, but atomics on it take turns.
    let shares = matches!(effect, Effect::Load | Effect::Store);
    let mut total = [0; 2];
    for lanes in groups.into_iter().map(|group| group & touch.lanes).filter(|&lanes| lanes != 0) {
        total[0] += 1;
        total[1] += u64::from(deepest_bank(touch, lanes, banks, shares)) - 1;
    }
    total
}

fn deepest_bank(touch: &Touch, lanes: u64, banks: u32, shares: bool) -> u8 {
    let mut firsts: Vec<u32> = lanes_of(lanes).map(|lane| touch.offsets[lane] / 4).collect();
    if shares {
        firsts.sort_unstable();
        firsts.dedup();
    }
    let mut depths = [0_u8; 64];
    for first in firsts {
        for word in first..first + touch.words() as u32 {
            depths[(word & (banks - 1)) as usize] += 1;
        }
    }
    depths.into_iter().fold(1, u8::max)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::probe::Space;

    fn strided(family: Family, effect: Effect, bytes: u32, stride: u32) -> [u64; 2] {
        let offsets = std::array::from_fn(|lane| lane as u32 * stride);
        let touch = Touch { space: Space::Lds, lanes: u64::MAX, base: 0, offsets, bytes, word: 0 };
        passes(family, effect, &touch)
    }

    #[test]
    fn neighbouring_lanes_never_conflict() {
        for family in [Family::Gfx90a, Family::Gfx950, Family::Gfx1100, Family::Gfx1200] {
            for bytes in [1, 2, 4, 8, 16] {
                for effect in [Effect::Load, Effect::Store] {
                    assert_eq!(strided(family, effect, bytes, bytes)[1], 0, "{family:?}, {bytes}");
                }
            }
        }
    }

    #[test]
    fn a_column_takes_a_pass_for_each_lane_unless_rows_are_padded() {
        assert_eq!(strided(Family::Gfx942, Effect::Load, 4, 128), [2, 62]);
        assert_eq!(strided(Family::Gfx942, Effect::Load, 4, 132), [2, 0]);
        assert_eq!(strided(Family::Gfx950, Effect::Load, 4, 128), [1, 31]);
        assert_eq!(strided(Family::Gfx942, Effect::Load, 16, 128), [8, 56]);
    }

    #[test]
    fn one_word_is_broadcast_to_loads_but_not_to_atomics() {
        assert_eq!(strided(Family::Gfx942, Effect::Load, 4, 0), [2, 0]);
        assert_eq!(strided(Family::Gfx942, Effect::Update, 4, 0), [2, 62]);
    }
}
