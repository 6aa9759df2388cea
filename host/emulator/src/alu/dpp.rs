//! DPP: an instruction's first input, taken from other lanes.

use std::sync::LazyLock;

use super::lanes::{Inactive, all_lanes, is_set, pull, with_active_source};
use super::{Operation, Type};
use crate::registers::{LANES, Registers, Row, Step, StepFn};
use crate::simd::{Simd, versions};

#[derive(Clone, Copy)]
pub(crate) enum Dpp {
    /// The DPP word, whose control is one that the processor has.
    Rows(u32),
    /// Three bits per lane.
    Eights { selectors: u32, fetch_inactive: bool },
}

const FETCH_INACTIVE: u32 = 18;
const BOUND_CONTROL: u32 = 19;

impl Dpp {
    /// Moves a value of type `kind`. Its flag is the lanes that the instruction runs in.
    pub fn operation(self, kind: Type) -> Operation {
        let (step_fns, low, high) = match self {
            Self::Rows(word) => (ROWS, word, kind.words() as u64),
            Self::Eights { selectors, fetch_inactive } => {
                (EIGHTS, selectors, fetch_inactive.into())
            }
        };
        let mut operation =
            Operation::for_levels(step_fns, kind, &[kind], u64::from(low) | high << 32);
        operation.signature.flag = true;
        operation.called("move_lanes")
    }

    /// One lane of each row goes to all.
    pub fn is_broadcast(self) -> bool {
        matches!(self, Self::Rows(word) if word >> 12 & 0x1f == 0x15)
    }

    /// Some active lanes may not run the instruction.
    pub fn may_disable_lanes(self) -> bool {
        matches!(self, Self::Rows(word) if word >> 24 != 0xff || !is_set(word.into(), BOUND_CONTROL))
    }
}

fn source(control: usize, lane: usize) -> Option<usize> {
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

/// What one control does to one half of a wave.
struct Pattern {
    sources: [u8; LANES],
    /// The lanes that have a source.
    served: u32,
}

static PATTERNS: LazyLock<Vec<[Pattern; 2]>> = LazyLock::new(|| {
    let pattern = |control: usize, half: usize| {
        let sources: [_; LANES] = std::array::from_fn(|lane| source(control, half * LANES + lane));
        let served =
            sources.iter().rev().fold(0, |bits, from| bits << 1 | u32::from(from.is_some()));
        Pattern { sources: sources.map(|from| from.unwrap_or(0) as u8), served }
    };
    (0..0x170).map(|control| [pattern(control, 0), pattern(control, 1)]).collect()
});

const ROWS: [StepFn; 3] =
    versions!(|simd, registers: &mut Registers, step: &Step| { rows(simd, registers, step) });

/// The output is a temporary, so its inactive lanes may be written too.
#[inline(always)]
fn rows(simd: Simd, registers: &mut Registers, step: &Step) {
    let word = step.detail;
    let patterns = &PATTERNS[word as usize >> 8 & 0x1ff];
    let mut unmasked = 0;
    for bank in 0..4 {
        unmasked |= (0x000f_000f_000f_000f << (4 * bank)) * (word >> (24 + bank) & 1);
    }
    for row in 0..4 {
        unmasked &= !((0xffff << (16 * row)) * (!word >> (28 + row) & 1));
    }
    let mut served = 0;
    for part in 0..(word >> 32) as i16 {
        let values = all_lanes(registers, step, 0, part);
        for (half, pattern) in patterns[..registers.halves].iter().enumerate() {
            let mut sources = Row::default();
            for lane in 0..LANES {
                sources.0[lane] = pattern.sources[lane].into();
            }
            let mut found = pattern.served;
            if !is_set(word, FETCH_INACTIVE) {
                found &= with_active_source(simd, registers, &sources);
            }
            let mut result = Row::default();
            simd.merge(&mut result, &simd.pick(&values, &sources), found);
            *registers.row_mut(step.output + part, half) = result;
            served |= u64::from(found) << (32 * half);
        }
    }
    let running = if is_set(word, BOUND_CONTROL) { unmasked } else { unmasked & served };
    registers.set_mask(step.flag, registers.exec() & running);
}

const EIGHTS: [StepFn; 3] = versions!(|simd, registers: &mut Registers, step: &Step| {
    let selectors = step.detail as u32;
    let inactive = Inactive::new(is_set(step.detail, 32), true);
    pull(simd, registers, step, [0, 0], inactive, |lane, _| {
        lane & !7 | selectors >> (lane % 8 * 3) & 7
    });
    registers.set_mask(step.flag, registers.exec());
});
