//! A plain product of matrices, one element at a time, to judge a trial by.

use crate::number::{BF16, F16, F32, F64};
use crate::trial::{INDICES, SCALES, Trial};
use crate::wave::Wave;

/// A stored value, and its position along the depth of the whole matrix.
#[derive(Clone, Copy, Default)]
struct Factor {
    value: f64,
    k: usize,
}

/// The lane whose B a lane uses, by `blgp`.
fn b_lane(pattern: usize, lane: usize) -> usize {
    match pattern {
        0 => lane,
        1 => lane % 32,
        2 => lane % 32 + 32,
        3 => (lane + 16) % 64,
        _ => lane % 16 + 16 * (pattern - 4),
    }
}

/// The rows of A, or the columns of B, of one block after another.
fn matrix(trial: &Trial, input: usize) -> Vec<Vec<Factor>> {
    let Trial { opcode, before, .. } = trial;
    let number = opcode.inputs[input];
    let mut rows = vec![vec![Factor::default(); opcode.stored(input)]; 64];
    for lane in 0..opcode.gpu.lanes {
        let from = if input == 1 { b_lane(trial.b_pattern, lane) } else { lane };
        let elements = opcode.input(input, lane);
        for (slot, element) in elements.iter().enumerate() {
            let mut value =
                number.value(before.get(from, trial.inputs[input], slot, number.bits()));
            let is_high_half = number.bits() == 16 && slot % 2 == 1;
            if if is_high_half { trial.neg_hi } else { trial.neg_lo } >> input & 1 != 0 {
                value = -value;
            }
            if let Some(bytes) = trial.scale_bytes {
                let holder = element.index + opcode.size * (element.k / 32);
                value *=
                    2_f64.powi(before.get(holder, SCALES[input], bytes[input], 8) as i32 - 127);
            }
            let mut k = element.k;
            if opcode.is_sparse && input == 0 {
                let index = before.get(lane, INDICES, trial.index_set * elements.len() + slot, 2);
                k = k / 2 * 4 + index as usize;
            }
            rows[element.block * opcode.size + element.index][element.k] = Factor { value, k };
        }
    }
    rows
}

/// The bits of one result. Where docs/matrix.md gives a bound, they are `found` if that is within it.
fn result(trial: &Trial, c: f64, pairs: &[[f64; 2]], found: u64) -> u64 {
    let opcode = &trial.opcode;
    let sum = |pairs: &[[f64; 2]]| pairs.iter().map(|[a, b]| a * b).sum::<f64>();
    let steps = pairs.chunks(if opcode.gpu.is_gfx11() { 2 } else { 4 });
    match (opcode.inputs[0], opcode.result) {
        (F64, _) => pairs.iter().fold(c, |total, &[a, b]| a.mul_add(b, total)).to_bits(),
        (F32, _) => {
            let fused = |total, &[a, b]: &[f64; 2]| (a as f32).mul_add(b as f32, total);
            pairs.iter().fold(c as f32, fused).to_bits().into()
        }
        (_, F16) => {
            let step =
                |total: half::f16, pairs| half::f16::from_f32((total.to_f64() + sum(pairs)) as f32);
            steps.fold(half::f16::from_f64(c), step).to_bits().into()
        }
        (_, BF16) => {
            let step =
                |total, pairs| u64::from(((BF16.value(total) + sum(pairs)) as f32).to_bits() >> 16);
            steps.fold(u64::from((c as f32).to_bits() >> 16), step)
        }
        (_, F32) => {
            let exact = c + sum(pairs);
            let sizes = c.abs() + pairs.iter().map(|[a, b]| (a * b).abs()).sum::<f64>();
            let roundings = pairs.len().min(32) + pairs.len().div_ceil(32);
            let bound = roundings as f64 * sizes * 2_f64.powi(-24);
            let is_close = (f64::from(f32::from_bits(found as u32)) - exact).abs() <= bound;
            if is_close { found } else { (exact as f32).to_bits().into() }
        }
        _ => ((c + sum(pairs)) as i64 as u32).into(),
    }
}

/// D must hold the product, and no other register may have changed.
pub fn judge(trial: &Trial, after: &Wave) -> Result<(), String> {
    let Trial { opcode, before, .. } = trial;
    let [a, b] = [0, 1].map(|input| matrix(trial, input));
    let bits = opcode.result.bits();
    let has_halves = opcode.gpu.is_gfx11() && bits == 16;
    let mut expected = before.clone();
    for lane in 0..opcode.gpu.lanes {
        for slot in 0..opcode.result_slots() {
            let (block, row) = opcode.result_row(lane, slot);
            let row = &a[trial.a_block.unwrap_or(block) * opcode.size + row];
            let column = &b[block * opcode.size + lane % opcode.size];
            let pairs: Vec<_> = row.iter().map(|a| [a.value, column[a.k].value]).collect();

            let slot = if has_halves { 2 * slot + usize::from(trial.high_half) } else { slot };
            let c = trial.c.map_or(2.0, |c| opcode.result.value(before.get(lane, c, slot, bits)));
            let c = if trial.neg_hi & 4 != 0 { c.abs() } else { c };
            let c = if trial.neg_lo & 4 != 0 { -c } else { c };
            let found = after.get(lane, trial.d, slot, bits);
            expected.set(lane, trial.d, slot, bits, result(trial, c, &pairs, found));
        }
    }
    after.check(&expected)
}
