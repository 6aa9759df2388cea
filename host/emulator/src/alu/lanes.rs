//! Operations in which a lane sees other lanes, or its own number.

use super::Type::Int32;
use super::{Operation, relative};
use crate::registers::{LANES, Registers, Row, Step, lanes_of};
use crate::simd::{Simd, versions};

/// A word of an input, in every lane. A wave of 32 has it twice.
#[inline(always)]
pub(super) fn all_lanes(registers: &Registers, step: &Step, input: usize, word: i16) -> [Row; 2] {
    [step.row(registers, input, word, 0), step.row(registers, input, word, registers.halves - 1)]
}

#[inline(always)]
pub(super) fn is_set(mask: u64, bit: u32) -> bool {
    mask >> bit & 1 != 0
}

/// A row with a value for each lane of a half, given the lane's number in the wave and in the row.
#[inline(always)]
fn by_lane(half: usize, value: impl Fn(u32, usize) -> u32) -> Row {
    let mut row = Row::default();
    for lane in 0..LANES {
        row.0[lane] = value((half * LANES + lane) as u32, lane);
    }
    row
}

/// The lanes of a row whose source lane is active.
#[inline(always)]
pub(super) fn with_active_source(simd: Simd, registers: &Registers, sources: &Row) -> u32 {
    let low = registers.exec_half(0);
    let high = registers.exec_half(registers.halves - 1);
    if low & high == u32::MAX {
        return u32::MAX;
    }
    simd.lanes_where(|lane| {
        let source = sources.0[lane];
        (if source & 32 == 0 { low } else { high }) >> (source & 31) & 1 != 0
    })
}

/// What a lane gets from an inactive one.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Inactive {
    Value,
    Zero,
    Nothing,
}

impl Inactive {
    #[inline(always)]
    pub fn new(fetch_inactive: bool, bound_control: bool) -> Self {
        match (fetch_inactive, bound_control) {
            (true, _) => Self::Value,
            (false, true) => Self::Zero,
            (false, false) => Self::Nothing,
        }
    }
}

/// Each active lane takes the given input of the lane that `source` names. That is given the
/// lane's number, and its value of the input `selector`.
#[inline(always)]
pub(super) fn pull(
    simd: Simd,
    registers: &mut Registers,
    step: &Step,
    [input, selector]: [usize; 2],
    inactive: Inactive,
    source: impl Fn(u32, u32) -> u32,
) {
    let values = all_lanes(registers, step, input, 0);
    for half in 0..registers.halves {
        let selectors = step.row(registers, selector, 0, half);
        let sources = by_lane(half, |lane, within| source(lane, selectors.0[within]));
        let found = match inactive {
            Inactive::Value => u32::MAX,
            _ => with_active_source(simd, registers, &sources),
        };
        let mut result = Row::default();
        simd.merge(&mut result, &simd.pick(&values, &sources), found);
        let written = if inactive == Inactive::Nothing { found } else { u32::MAX };
        let exec = registers.exec_half(half);
        simd.merge(registers.row_mut(step.output, half), &result, exec & written);
    }
}

/// Copies a lane of the first input to the output.
fn read(registers: &mut Registers, step: &Step, lane: usize) {
    let value = match step.vgpr(0) {
        Some(vgpr) => {
            let vgpr = relative::indexed(registers, vgpr, 0);
            *registers.lane_mut(vgpr, lane)
        }
        None => step.scalar(registers, 0, false) as u32,
    };
    registers.set_word(step.output as u8, value);
}

fn named_lane(registers: &Registers, step: &Step) -> usize {
    step.scalar(registers, 1, false) as usize & (registers.lane_count() - 1)
}

pub(crate) fn read_lane() -> Operation {
    let step_fn =
        |registers: &mut Registers, step: &Step| read(registers, step, named_lane(registers, step));
    Operation::custom(step_fn, Int32, &[Int32; 2], 0).called("read_lane")
}

/// The detail that tells [`read_first_lane`] from [`read_lane`].
pub(crate) const READS_FIRST: u64 = 1;

pub(crate) fn read_first_lane() -> Operation {
    let step_fn = |registers: &mut Registers, step: &Step| {
        read(registers, step, registers.exec().trailing_zeros() as usize % 64)
    };
    Operation::custom(step_fn, Int32, &[Int32], READS_FIRST).called("read_lane")
}

pub(crate) fn write_lane() -> Operation {
    let step_fn = |registers: &mut Registers, step: &Step| {
        let lane = named_lane(registers, step);
        let output = relative::indexed(registers, step.output, 3);
        *registers.lane_mut(output, lane) = step.scalar(registers, 0, false) as u32;
    };
    Operation::custom(step_fn, Int32, &[Int32; 2], 0).called("write_lane")
}

/// Adds the bits of a mask that are below the lane. The mask is that of one half of the wave.
pub(crate) fn count_below(first_lane: u32) -> Operation {
    let step_fns = versions!(|simd, registers: &mut Registers, step: &Step| {
        for half in 0..registers.halves {
            let masks = step.row(registers, 0, 0, half);
            let sums = step.row(registers, 1, 0, half);
            let counts = by_lane(half, |lane, within| {
                let below = !u32::MAX.unbounded_shl(lane.saturating_sub(step.detail as u32));
                (masks.0[within] & below).count_ones().wrapping_add(sums.0[within])
            });
            let exec = registers.exec_half(half);
            simd.merge(registers.row_mut(step.output, half), &counts, exec);
        }
    });
    Operation::for_levels(step_fns, Int32, &[Int32; 2], first_lane.into()).called("count_below")
}

/// `v_permlane16_b32`, from the neighbouring row if `across`, with a selector per lane if `variable`.
pub(crate) fn permute_rows(
    across: bool,
    variable: bool,
    fetch_inactive: bool,
    bound_control: bool,
) -> Operation {
    let step_fns = versions!(|simd, registers: &mut Registers, step: &Step| {
        let other_row = 16 * u32::from(is_set(step.detail, 0));
        let variable = is_set(step.detail, 1);
        let inactive = Inactive::new(is_set(step.detail, 2), is_set(step.detail, 3));
        let second = step.scalar(registers, 2, false) as u32;
        pull(simd, registers, step, [0, 1], inactive, |lane, first| {
            let shared = (if lane & 8 == 0 { first } else { second }) >> (lane % 8 * 4);
            (lane & !15 ^ other_row) | if variable { first } else { shared } & 15
        });
    });
    let settings = [across, variable, fetch_inactive, bound_control];
    let detail = settings.iter().rev().fold(0, |bits, &set| bits << 1 | u64::from(set));
    Operation::for_levels(step_fns, Int32, &[Int32; 3][usize::from(variable)..], detail)
        .called("move_lanes")
}

pub(crate) fn swap_halves() -> Operation {
    let step_fns = versions!(|simd, registers: &mut Registers, step: &Step| {
        if registers.halves == 2 {
            let [low, high] = all_lanes(registers, step, 0, 0);
            for (half, other) in [(0, &high), (1, &low)] {
                let exec = registers.exec_half(half);
                simd.merge(registers.row_mut(step.output, half), other, exec);
            }
        }
    });
    Operation::for_levels(step_fns, Int32, &[Int32], 0).called("move_lanes")
}

/// Half of `v_permlane16_swap_b32`: the first input, with its `odd` or even groups of `width` lanes
/// replaced by the neighbouring groups of the second.
pub(crate) fn interleave(width: u32, odd: bool) -> Operation {
    let step_fns = versions!(|simd, registers: &mut Registers, step: &Step| {
        let width = step.detail as u32 & !1;
        let odd_groups: u64 = if width == 16 { 0xffff_0000_ffff_0000 } else { u64::MAX << 32 };
        let replaced = if is_set(step.detail, 0) { odd_groups } else { !odd_groups };
        let other = all_lanes(registers, step, 1, 0);
        for half in 0..registers.halves {
            let mut result = step.row(registers, 0, 0, half);
            let neighbours = simd.pick(&other, &by_lane(half, |lane, _| lane ^ width));
            simd.merge(&mut result, &neighbours, (replaced >> (32 * half)) as u32);
            let exec = registers.exec_half(half);
            simd.merge(registers.row_mut(step.output, half), &result, exec);
        }
    });
    Operation::for_levels(step_fns, Int32, &[Int32; 2], u64::from(width) | u64::from(odd))
        .called("interleave")
}

/// `ds_bpermute_b32` if `backward`, else `ds_permute_b32`, within groups of `width` lanes.
pub(crate) fn permute(backward: bool, offset: u16, width: u8, fetch_inactive: bool) -> Operation {
    #[inline(always)]
    fn partner(detail: u64, lane: u32, address: u32) -> u32 {
        let within = u32::from((detail >> 16) as u8) - 1;
        lane & !within | (address.wrapping_add(u32::from(detail as u16)) / 4) & within
    }
    fn give(registers: &mut Registers, step: &Step) {
        let mut received = [0; 64];
        for lane in lanes_of(registers.exec()) {
            let target = partner(step.detail, lane as u32, step.lane(registers, 0, 0, lane));
            received[target as usize] = step.lane(registers, 1, 0, lane);
        }
        for lane in lanes_of(registers.exec()) {
            *registers.lane_mut(step.output, lane) = received[lane];
        }
    }
    let take = versions!(|simd, registers: &mut Registers, step: &Step| {
        let detail = step.detail;
        let inactive = Inactive::new(is_set(detail, 24), true);
        pull(simd, registers, step, [1, 0], inactive, |lane, address| {
            partner(detail, lane, address)
        });
    });
    let detail = u64::from(offset) | u64::from(width) << 16 | u64::from(fetch_inactive) << 24;
    Operation::for_levels(if backward { take } else { [give; 3] }, Int32, &[Int32; 2], detail)
        .called("permute_lanes")
}

pub(crate) fn swizzle(pattern: u16) -> Operation {
    let step_fns = versions!(|simd, registers: &mut Registers, step: &Step| {
        let pattern = step.detail as u32;
        let [mask, second, third] = [pattern & 31, pattern >> 5 & 31, pattern >> 10 & 31];
        let rotation = if third & 1 == 0 { second } else { 32 - second };
        pull(simd, registers, step, [0, 0], Inactive::Zero, |lane, _| {
            let within = match pattern {
                0xe000.. => lane.reverse_bits() >> 27 >> mask.count_ones() | lane & mask,
                0xc000.. => lane & mask | (lane + rotation) & !mask,
                0x8000.. => lane & !3 | pattern >> (lane % 4 * 2) & 3,
                _ => (lane & mask | second) ^ third,
            };
            lane & 32 | within & 31
        });
    });
    Operation::for_levels(step_fns, Int32, &[Int32], pattern.into()).called("move_lanes")
}
