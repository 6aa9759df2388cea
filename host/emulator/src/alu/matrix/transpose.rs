//! The second half of a transposing load: lanes exchange the elements that they have read.

use crate::alu::{Operation, Type};
use crate::registers::{LANES, Registers, Row, Step, StepFn};
use crate::simd::Simd;

/// What a transposing load does after each lane has read its elements.
#[derive(Clone, Copy)]
pub(crate) struct Transposition {
    /// The registers that a lane reads.
    pub words: usize,
    step_fn: StepFn,
}

impl Transposition {
    pub fn named(name: &str) -> Option<Self> {
        let (words, step_fn): (usize, StepFn) = match name {
            "ds_read_b64_tr_b16" => (2, transpose::<16, 4, 16>),
            "ds_read_b64_tr_b8" => (2, transpose::<8, 8, 16>),
            "ds_read_b96_tr_b6" => (3, transpose::<6, 16, 16>),
            "ds_read_b64_tr_b4" => (2, transpose::<4, 16, 16>),
            "global_load_tr_b128" => (4, transpose::<16, 8, 8>),
            "global_load_tr_b64" => (2, transpose::<8, 8, 8>),
            _ => return None,
        };
        Some(Self { words, step_fn })
    }

    /// From the registers that were read to the destination. If it `folds`, only lanes 0 to 31 have
    /// read, and the upper half of their registers goes to lanes 32 to 63.
    pub fn operation(self, folds: bool) -> Operation {
        let output = Type::Words((self.words >> usize::from(folds)) as u8);
        Operation::custom(self.step_fn, output, &[Type::Words(self.words as u8)], folds.into())
    }
}

/// A set of `TOGETHER` lanes has read, one lane after another, a matrix whose rows have `TOGETHER`
/// elements. Each lane gets a column. Lanes that are not active give zeros.
fn transpose<const BITS: usize, const SLOTS: usize, const TOGETHER: usize>(
    registers: &mut Registers,
    step: &Step,
) {
    let words = BITS * SLOTS / 32;
    let folds = step.detail != 0;
    for half in 0..if folds { 1 } else { registers.halves } {
        // A spare row, for the 6-bit elements that cross from one register to the next.
        let mut read = [Row::default(); 5];
        for (row, vgpr) in read[..words].iter_mut().zip(step.vgprs[0]..) {
            Simd::PORTABLE.merge(row, registers.row(vgpr, half), registers.exec_half(half));
        }
        let mut columns = [Row::default(); 5];
        for first in (0..LANES).step_by(TOGETHER) {
            for column in 0..TOGETHER {
                let from = column % SLOTS * BITS;
                let mut bits = 0_u128;
                for slot in 0..SLOTS {
                    let lane = (first + (TOGETHER * slot + column) / SLOTS) % LANES;
                    let word = |index: usize| u64::from(read[from / 32 + index].0[lane]);
                    let pair = if 32 % BITS == 0 { word(0) } else { word(0) | word(1) << 32 };
                    bits |= u128::from(pair >> (from % 32) & ((1 << BITS) - 1)) << (slot * BITS);
                }
                for (word, row) in columns[..words].iter_mut().enumerate() {
                    row.0[first + column] = (bits >> (32 * word)) as u32;
                }
            }
        }
        let kept = if folds { words / 2 } else { words };
        for (word, row) in columns[..words].iter().enumerate() {
            let half = half + word / kept;
            let active = registers.exec_half(half);
            let destination = registers.row_mut(step.output + (word % kept) as i16, half);
            Simd::PORTABLE.merge(destination, row, active);
        }
    }
}
