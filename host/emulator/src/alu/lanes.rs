//! Operations in which a lane sees other lanes, or its own number.

use super::Operation;
use super::Type::{self, Int32};
use crate::registers::{Registers, Step, lanes_of};

/// A word of an input, in every lane.
fn all_lanes(registers: &Registers, step: &Step, input: usize, word: i16) -> [u32; 64] {
    let mut values = [0; 64];
    for (lane, value) in values[..registers.lane_count()].iter_mut().enumerate() {
        *value = step.lane(registers, input, word, lane);
    }
    values
}

fn is_set(mask: u64, lane: usize) -> bool {
    mask >> lane & 1 != 0
}

/// What a lane gets from an inactive one.
#[derive(Clone, Copy, PartialEq)]
enum Inactive {
    Value,
    Zero,
    Nothing,
}

impl Inactive {
    fn new(fetch_inactive: bool, bound_control: bool) -> Self {
        match (fetch_inactive, bound_control) {
            (true, _) => Self::Value,
            (false, true) => Self::Zero,
            (false, false) => Self::Nothing,
        }
    }
}

/// Each active lane takes the given input of the lane that `source` names.
fn pull(
    registers: &mut Registers,
    step: &Step,
    input: usize,
    inactive: Inactive,
    source: impl Fn(usize) -> usize,
) {
    let values = all_lanes(registers, step, input, 0);
    let exec = registers.exec();
    for lane in lanes_of(exec) {
        let from = source(lane) % registers.lane_count();
        if is_set(exec, from) || inactive == Inactive::Value {
            *registers.lane_mut(step.output, lane) = values[from];
        } else if inactive == Inactive::Zero {
            *registers.lane_mut(step.output, lane) = 0;
        }
    }
}

pub(crate) fn read_lane() -> Operation {
    let step_fn = |registers: &mut Registers, step: &Step| {
        let lane = step.scalar(registers, 1, false) as usize % registers.lane_count();
        registers.set_word(step.output as u8, step.lane(registers, 0, 0, lane));
    };
    Operation::custom(step_fn, Int32, &[Int32; 2], 0).called("read_lane")
}

pub(crate) fn read_first_lane() -> Operation {
    let step_fn = |registers: &mut Registers, step: &Step| {
        let lane = registers.exec().trailing_zeros() as usize % 64;
        registers.set_word(step.output as u8, step.lane(registers, 0, 0, lane));
    };
    Operation::custom(step_fn, Int32, &[Int32], 0).called("read_lane")
}

pub(crate) fn write_lane() -> Operation {
    let step_fn = |registers: &mut Registers, step: &Step| {
        let lane = step.scalar(registers, 1, false) as usize % registers.lane_count();
        *registers.lane_mut(step.output, lane) = step.scalar(registers, 0, false) as u32;
    };
    Operation::custom(step_fn, Int32, &[Int32; 2], 0).called("write_lane")
}

/// Adds the bits of a mask that are below the lane. The mask starts at `first_lane`.
pub(crate) fn count_below(first_lane: u32) -> Operation {
    let step_fn = |registers: &mut Registers, step: &Step| {
        for lane in lanes_of(registers.exec()) {
            let below = (((1_u64 << lane) - 1) >> step.detail) as u32;
            let [mask, sum] = [0, 1].map(|input| step.lane(registers, input, 0, lane));
            *registers.lane_mut(step.output, lane) = (mask & below).count_ones().wrapping_add(sum);
        }
    };
    Operation::custom(step_fn, Int32, &[Int32; 2], first_lane.into())
}

/// `v_permlane16_b32`, from the neighbouring row if `across`, with a selector per lane if `variable`.
pub(crate) fn permute_rows(
    across: bool,
    variable: bool,
    fetch_inactive: bool,
    bound_control: bool,
) -> Operation {
    let step_fn = |registers: &mut Registers, step: &Step| {
        let [across, variable, fetch_inactive, bound_control] =
            [0, 1, 2, 3].map(|bit| is_set(step.detail, bit));
        let own = all_lanes(registers, step, 1, 0);
        let shared = step.scalar(registers, 1, false) | step.scalar(registers, 2, false) << 32;
        pull(registers, step, 0, Inactive::new(fetch_inactive, bound_control), |lane| {
            let selector = if variable { own[lane].into() } else { shared >> (lane % 16 * 4) };
            (lane & !15 ^ if across { 16 } else { 0 }) | selector as usize & 15
        });
    };
    let settings = [across, variable, fetch_inactive, bound_control];
    let detail = settings.iter().rev().fold(0, |bits, &set| bits << 1 | u64::from(set));
    Operation::custom(step_fn, Int32, &[Int32; 3][usize::from(variable)..], detail)
        .called("move_lanes")
}

pub(crate) fn swap_halves() -> Operation {
    let step_fn = |registers: &mut Registers, step: &Step| {
        if registers.halves == 2 {
            pull(registers, step, 0, Inactive::Value, |lane| lane ^ 32);
        }
    };
    Operation::custom(step_fn, Int32, &[Int32], 0).called("move_lanes")
}

/// Half of `v_permlane16_swap_b32`: the first input, with its `odd` or even groups of `width` lanes
/// replaced by the neighbouring groups of the second.
pub(crate) fn interleave(width: u32, odd: bool) -> Operation {
    let step_fn = |registers: &mut Registers, step: &Step| {
        let width = step.detail as usize & !1;
        let odd = is_set(step.detail, 0);
        let [own, other] = [0, 1].map(|input| all_lanes(registers, step, input, 0));
        for lane in lanes_of(registers.exec()) {
            let replaced = (lane & width != 0) == odd;
            *registers.lane_mut(step.output, lane) =
                if replaced { other[lane ^ width] } else { own[lane] };
        }
    };
    Operation::custom(step_fn, Int32, &[Int32; 2], u64::from(width) | u64::from(odd))
        .called("interleave")
}

/// `ds_bpermute_b32` if `backward`, else `ds_permute_b32`, within groups of `width` lanes.
pub(crate) fn permute(backward: bool, offset: u16, width: u8, fetch_inactive: bool) -> Operation {
    fn partners(registers: &Registers, step: &Step) -> [usize; 64] {
        let addresses = all_lanes(registers, step, 0, 0);
        let within = usize::from((step.detail >> 16) as u8) - 1;
        std::array::from_fn(|lane| {
            let named = addresses[lane].wrapping_add(u32::from(step.detail as u16)) as usize / 4;
            lane & !within | named & within
        })
    }
    fn take(registers: &mut Registers, step: &Step) {
        let sources = partners(registers, step);
        pull(registers, step, 1, Inactive::new(is_set(step.detail, 24), true), |lane| {
            sources[lane]
        });
    }
    fn give(registers: &mut Registers, step: &Step) {
        let targets = partners(registers, step);
        let mut received = [0; 64];
        for lane in lanes_of(registers.exec()) {
            received[targets[lane]] = step.lane(registers, 1, 0, lane);
        }
        for lane in lanes_of(registers.exec()) {
            *registers.lane_mut(step.output, lane) = received[lane];
        }
    }
    let detail = u64::from(offset) | u64::from(width) << 16 | u64::from(fetch_inactive) << 24;
    Operation::custom(if backward { take } else { give }, Int32, &[Int32; 2], detail)
        .called("permute_lanes")
}

pub(crate) fn swizzle(pattern: u16) -> Operation {
    let step_fn = |registers: &mut Registers, step: &Step| {
        let pattern = step.detail as usize;
        let [mask, second, third] = [0, 5, 10].map(|shift| pattern >> shift & 31);
        pull(registers, step, 0, Inactive::Zero, |lane| {
            let within = match pattern {
                0xe000.. => {
                    usize::from((lane as u8).reverse_bits() >> 3) >> mask.count_ones() | lane & mask
                }
                0xc000.. => {
                    lane & mask | (lane + if third & 1 == 0 { second } else { 32 - second }) & !mask
                }
                0x8000.. => lane & !3 | pattern >> (lane % 4 * 2) & 3,
                _ => (lane & mask | second) ^ third,
            };
            lane & 32 | within & 31
        });
    };
    Operation::custom(step_fn, Int32, &[Int32], pattern.into()).called("move_lanes")
}

/// How an instruction's first input is taken from other lanes.
#[derive(Clone, Copy)]
pub(crate) enum Dpp {
    /// The DPP word, whose control is one that [`Dpp::is_control`] accepts.
    Rows(u32),
    /// Three bits per lane.
    Eights { selectors: u32, fetch_inactive: bool },
}

impl Dpp {
    pub fn is_control(control: u32) -> bool {
        (0..64).any(|lane| dpp_source(control as usize, lane).is_some())
    }

    /// Moves a value of type `kind`. Its flag is the lanes that the instruction runs in.
    pub fn operation(self, kind: Type) -> Operation {
        let mut operation = match self {
            Self::Rows(word) => Operation::custom(
                dpp_rows,
                kind,
                &[kind],
                u64::from(word) | (kind.words() as u64) << 32,
            ),
            Self::Eights { selectors, fetch_inactive } => Operation::custom(
                dpp_eights,
                kind,
                &[kind],
                u64::from(selectors) | u64::from(fetch_inactive) << 32,
            ),
        };
        operation.signature.flag = true;
        operation.called("move_lanes")
    }
}

fn dpp_source(control: usize, lane: usize) -> Option<usize> {
    let row = lane & !15;
    let column = lane & 15;
    let amount = control & 15;
    match control {
        0x000..=0x0ff => Some(lane & !3 | control >> (lane % 4 * 2) & 3),
        0x101..=0x10f => (column + amount < 16).then_some(lane + amount),
        0x111..=0x11f => column.checked_sub(amount).map(|column| row | column),
        0x121..=0x12f => Some(row | (column + 16 - amount) & 15),
        0x130 => (lane < 63).then_some(lane + 1),
        0x134 => Some((lane + 1) % 64),
        0x138 => lane.checked_sub(1),
        0x13c => Some((lane + 63) % 64),
        0x140 => Some(lane ^ 15),
        0x141 => Some(lane ^ 7),
        0x142 => row.checked_sub(1),
        0x143 => (lane >= 32).then_some(31),
        0x150..=0x15f => Some(row | amount),
        0x160..=0x16f => Some(lane ^ amount),
        _ => None,
    }
}

fn dpp_rows(registers: &mut Registers, step: &Step) {
    let word = step.detail;
    let exec = registers.exec();
    let control = word as usize >> 8 & 0x1ff;
    let fetch_inactive = is_set(word, 18);
    let bound_control = is_set(word, 19);
    let mut enabled = 0;
    for part in 0..(word >> 32) as i16 {
        let values = all_lanes(registers, step, 0, part);
        for lane in lanes_of(exec)
            .filter(|lane| is_set(word, 28 + lane / 16) && is_set(word, 24 + lane / 4 % 4))
        {
            let source =
                dpp_source(control, lane).filter(|&from| fetch_inactive || is_set(exec, from));
            *registers.lane_mut(step.output + part, lane) = source.map_or(0, |from| values[from]);
            enabled |= u64::from(source.is_some() || bound_control) << lane;
        }
    }
    registers.set_mask(step.flag, enabled);
}

fn dpp_eights(registers: &mut Registers, step: &Step) {
    let source = |lane: usize| lane & !7 | step.detail as usize >> (lane % 8 * 3) & 7;
    pull(registers, step, 0, Inactive::new(is_set(step.detail, 32), true), source);
    registers.set_mask(step.flag, registers.exec());
}
