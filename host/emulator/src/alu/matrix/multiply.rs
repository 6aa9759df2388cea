//! Runs a plan on a wave's registers.
//!
//! A and B are copied out first, and C is then moved to D, so the operands may overlap in any way.
//! Each total is updated in place.

use std::cell::Cell;
use std::ops::Range;

use super::plan::{Join, Plan, Tile};
use super::widen::{each_lane, flush, flush_lines, round_to_f16};
use super::{Element, Kind, SCALES, line, line_mut};
use crate::float::{Format, power_of_two};
use crate::registers::{LANES, Registers, Row, Step, sgpr};
use crate::simd::{LINE, Line, Simd, TILE};

/// The bits of MODE that matter here: denormal f32 inputs are kept; f16 results do not overflow.
const KEEPS_F32_DENORMALS: u32 = 1 << 4;
const FP16_OVERFLOW: u32 = 1 << 23;

/// No input has more than 2,048 elements.
const MOST_LINES: usize = 2048 / LINE;

#[repr(C, align(64))]
struct Workspace {
    inputs: [[Line; MOST_LINES]; 2],
    /// For each value of a sparse A, its line of B.
    b_lines: [Line; MOST_LINES],
    scales: [[Row; 2]; 2],
    narrow_totals: [Row; 8],
}

impl Workspace {
    #[cold]
    fn new() -> Box<Self> {
        Box::new(Self {
            inputs: [[[0; _]; _]; _],
            b_lines: [[0; _]; _],
            scales: Default::default(),
            narrow_totals: Default::default(),
        })
    }
}

thread_local! {
    /// Kept between instructions, because clearing it would cost as much as they do.
    static WORKSPACE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
}

#[inline(always)]
pub(super) fn run(simd: Simd, plan: &Plan, registers: &mut Registers, step: &Step) {
    if plan.product.layout.shape.result == Element::F64 {
        return doubles(plan, registers, step);
    }
    let mut workspace = WORKSPACE.take().unwrap_or_else(Workspace::new);
    read_inputs(simd, plan, registers, step, &mut workspace);
    let saturates_f16 = registers.word(sgpr::MODE) & FP16_OVERFLOW != 0;
    let Workspace { inputs, b_lines, scales, narrow_totals } = &mut *workspace;
    let d = usize::from(step.rows[3]);
    let totals = if plan.narrow_totals.is_some() {
        &mut narrow_totals[..]
    } else {
        move_c_to_d(plan, registers, step);
        &mut registers.rows[d..]
    };
    let factors = Factors { plan, inputs, b_lines, scales, saturates_f16 };
    match (plan.row_step, plan.join) {
        (Some(1), Join::Add) => factors.add_all::<1>(simd, totals, add),
        // No sum of such products is denormal, nor what it leaves of a normal total.
        (Some(2), Join::AddFlushing) if plan.inputs[0].element == Element::F16 => {
            factors
                .add_all::<2>(simd, totals, |total, sum| add(flush(total, f32::MIN_POSITIVE), sum));
        }
        (Some(1), Join::AddFlushing) => factors.add_all::<1>(simd, totals, add_flushing),
        (Some(2), Join::AddFlushing) => factors.add_all::<2>(simd, totals, add_flushing),
        _ => {
            for tile in &plan.tiles {
                let mut first = 0;
                while first < plan.products {
                    factors.add(simd, tile, first..first + plan.stride, totals);
                    first += plan.stride;
                }
            }
        }
    }
    if let Some(matrix) = &plan.narrow_totals {
        matrix.store(narrow_totals, &mut registers.rows[d..]);
    }
    WORKSPACE.set(Some(workspace));
}

#[inline(always)]
fn read_inputs(
    simd: Simd,
    plan: &Plan,
    registers: &Registers,
    step: &Step,
    workspace: &mut Workspace,
) {
    let operand = |index: usize| &registers.rows[step.rows[index].into()..];
    for (index, (matrix, wide)) in plan.inputs.iter().zip(&mut workspace.inputs).enumerate() {
        matrix.widen(simd, operand(index), wide);
        if plan.join == Join::Fused && registers.word(sgpr::MODE) & KEEPS_F32_DENORMALS == 0 {
            flush_lines(&mut wide[..matrix.sources.len()], f32::MIN_POSITIVE);
        }
    }
    for (&(source, first), b_lines) in plan.indices.iter().zip(&mut workspace.b_lines) {
        let words = *line(operand(2), source.line.into());
        *b_lines = each_lane(words, |word| first as u32 + (word >> source.shift & 3));
    }
    if plan.join == Join::AddScaled {
        let rows = &registers.rows[registers.row_index(SCALES, 0)..][..4];
        workspace.scales.as_flattened_mut().copy_from_slice(rows);
    }
    if plan.narrow_totals.is_some() {
        read_narrow_c(plan, registers, step, &mut workspace.narrow_totals);
    }
}

#[inline(never)]
fn read_narrow_c(plan: &Plan, registers: &Registers, step: &Step, totals: &mut [Row; 8]) {
    let Some(matrix) = &plan.narrow_totals else { return };
    let constant;
    let c = if plan.product.layout.shape.kind == Kind::Sparse {
        &registers.rows[step.rows[3].into()..]
    } else if step.vgpr(2).is_some() {
        &registers.rows[step.rows[2].into()..]
    } else {
        constant = [Row([(step.constants[2] as u32 & 0xffff) * 0x1_0001; LANES]); 8];
        &constant[..]
    };
    let mut wide = [[0; LINE]; 16];
    matrix.widen(Simd::PORTABLE, c, &mut wide);
    for (index, wide) in wide.into_iter().enumerate() {
        *line_mut(totals, index) = wide;
    }
}

/// Gives D the value of C with its modifiers, for elements of 32 or 64 bits.
#[inline(always)]
fn move_c_to_d(plan: &Plan, registers: &mut Registers, step: &Step) {
    let product = &plan.product;
    let is_in_place = step.rows[2] == step.rows[3] && !product.c_absolute && !product.c_negated;
    if !is_in_place && product.layout.shape.kind != Kind::Sparse {
        change_d(plan, registers, step);
    }
}

#[inline(never)]
fn change_d(plan: &Plan, registers: &mut Registers, step: &Step) {
    let product = &plan.product;
    let c = usize::from(step.rows[2]);
    let d = usize::from(step.rows[3]);
    let is_constant = step.vgpr(2).is_none();
    if !is_constant {
        registers.rows.copy_within(c..c + plan.result_rows, d);
    }
    let words = product.layout.shape.result.bits() / 32;
    let clear = u32::from(product.c_absolute) << 31;
    let flip = u32::from(product.c_negated) << 31;
    let d_registers = registers.rows[d..d + plan.result_rows].chunks_mut(registers.halves);
    for (rows, word) in d_registers.zip((0..words).cycle()) {
        if is_constant {
            rows.fill(Row([(step.constants[2] >> (32 * word)) as u32; LANES]));
        }
        if clear | flip != 0 && word == words - 1 {
            rows.iter_mut()
                .flat_map(|row| &mut row.0)
                .for_each(|lane| *lane = *lane & !clear ^ flip);
        }
    }
}

/// A and B as f32, and what else their products depend on.
struct Factors<'a> {
    plan: &'a Plan,
    inputs: &'a [[Line; MOST_LINES]; 2],
    b_lines: &'a [Line; MOST_LINES],
    scales: &'a [[Row; 2]; 2],
    saturates_f16: bool,
}

impl Factors<'_> {
    /// [`add`](Self::add) for the commonest forms, whose sums stay in the host's registers.
    #[inline(always)]
    fn add_all<const STEP: u8>(
        &self,
        simd: Simd,
        totals: &mut [Row],
        new: impl Fn(u32, u32) -> u32,
    ) {
        let rows = const { [0, STEP, 2 * STEP, 3 * STEP, 4 * STEP, 5 * STEP, 6 * STEP, 7 * STEP] };
        let depth = self.plan.products;
        let words = self.inputs.as_flattened().as_flattened();
        for tile in &self.plan.tiles {
            // Lines that start at the tile's first row make the places of its rows constants.
            let first = tile.a_part * depth * LINE + usize::from(tile.rows[0]);
            let a = &words[first..].as_chunks().0[..depth];
            let b = &self.inputs[1][tile.b_part * depth..][..depth];
            let mut sums = [[0; LINE]; TILE];
            simd.add_outer_products(a, b, rows, &mut sums);
            join(&tile.lines, totals, &sums, &new);
        }
    }

    /// Adds some of the products of a tile to its totals.
    #[inline(always)]
    fn add(&self, simd: Simd, tile: &Tile, products: Range<usize>, totals: &mut [Row]) {
        let mut sums = [[0; LINE]; TILE];
        if self.plan.join == Join::Fused {
            for (sum, &index) in sums.iter_mut().zip(&tile.lines) {
                *sum = *line(totals, index.into());
            }
        }
        self.sum(simd, tile, products.clone(), &mut sums);

        let lines = &tile.lines[..tile.count];
        match self.plan.join {
            Join::Fused => join(lines, totals, &sums, |_, sum| settle(f32::from_bits(sum))),
            Join::Add => join(lines, totals, &sums, add),
            Join::AddFlushing => join(lines, totals, &sums, add_flushing),
            Join::AddScaled => self.add_scaled(tile, products.start / 32, &sums, totals),
            Join::F16 => join(lines, totals, &sums, |total, sum| {
                round_to_f16(add(total, sum), self.saturates_f16)
            }),
            Join::Bf16 => {
                let smallest =
                    if self.plan.product.flushes_totals { f32::MIN_POSITIVE } else { 0.0 };
                join(lines, totals, &sums, |total, sum| {
                    flush(add(total, sum), smallest) >> 16 << 16
                });
            }
            Join::Wrapping => {
                join(lines, totals, &sums, |total, sum| total.wrapping_add_signed(whole(sum)));
            }
            Join::Saturating => join(lines, totals, &sums, |total, sum| {
                total.cast_signed().saturating_add(whole(sum)).cast_unsigned()
            }),
        }
    }

    /// One fused multiply-add for each product, in order.
    #[inline(always)]
    fn sum(&self, simd: Simd, tile: &Tile, products: Range<usize>, sums: &mut [Line; TILE]) {
        let plan = self.plan;
        let a = &self.inputs[0][tile.a_part * plan.products..][products.clone()];
        let b = &self.inputs[1][tile.b_part * plan.product.layout.shape.depth..];
        if !plan.indices.is_empty() {
            let b_lines = &self.b_lines[tile.a_part * plan.products..][products];
            for (a, b_lines) in a.iter().zip(b_lines) {
                for (sum, row) in sums.iter_mut().zip(tile.rows) {
                    let row = usize::from(row) % LINE;
                    simd.multiply_add(&[a[row]; LINE], &b[b_lines[row] as usize], sum);
                }
            }
        } else if plan.has_small_blocks {
            for (a, b) in a.iter().zip(&b[products]) {
                for (sum, &row) in sums.iter_mut().zip(&tile.rows[..tile.count]) {
                    simd.multiply_add(&row_of_each_block(a, row), b, sum);
                }
            }
        } else {
            simd.add_outer_products(a, &b[products], tile.rows, sums);
        }
    }

    /// The scale of a row of A, or a column of B, for its `block`th 32 values is in lane
    /// `row + size * block`. In f64, no product of a sum and two scales is out of range.
    #[inline(always)]
    fn add_scaled(&self, tile: &Tile, block: usize, sums: &[Line; TILE], totals: &mut [Row]) {
        let parts = self.plan.product.layout.shape.size / LINE;
        let a_scales = line(&self.scales[0], tile.a_part + parts * block);
        let b_scales = line(&self.scales[1], tile.b_part + parts * block);
        let scale = |byte: u32| match byte {
            255.. => f64::NAN,
            _ => power_of_two(byte.cast_signed() - 127),
        };
        let wide = |bits: u32| f64::from(f32::from_bits(bits));
        for (index, sum) in sums[..tile.count].iter().enumerate() {
            let a_scale = scale(a_scales[usize::from(tile.rows[index])]);
            let total = line_mut(totals, tile.lines[index].into());
            for lane in 0..LINE {
                let scaled = wide(sum[lane]) * a_scale * scale(b_scales[lane]);
                total[lane] = settle((wide(total[lane]) + scaled) as f32);
            }
        }
    }
}

#[inline(always)]
fn join(lines: &[u8], totals: &mut [Row], sums: &[Line; TILE], new: impl Fn(u32, u32) -> u32) {
    for (sum, &index) in sums.iter().zip(lines) {
        let total = line_mut(totals, index.into());
        let mut joined = *total;
        for lane in 0..LINE {
            joined[lane] = new(joined[lane], sum[lane]);
        }
        *total = joined;
    }
}

#[inline(always)]
fn add(total: u32, sum: u32) -> u32 {
    settle(f32::from_bits(total) + f32::from_bits(sum))
}

#[inline(always)]
fn add_flushing(total: u32, sum: u32) -> u32 {
    const SMALLEST: f32 = f32::MIN_POSITIVE;
    flush(add(flush(total, SMALLEST), flush(sum, SMALLEST)), SMALLEST)
}

/// Every NaN becomes the default one, whichever the host chose.
#[inline(always)]
fn settle(value: f32) -> u32 {
    if value.is_nan() { Format::F32.default_nan() as u32 } else { value.to_bits() }
}

/// The integer that an f32 below 2^22 in size equals. Adding 1.5 * 2^23 leaves it in the low bits.
#[inline(always)]
fn whole(bits: u32) -> i32 {
    const OFFSET: f32 = 12_582_912.0;
    (f32::from_bits(bits) + OFFSET).to_bits().wrapping_sub(OFFSET.to_bits()).cast_signed()
}

/// For each lane of a 4x4 shape, that row of its own block.
#[inline(always)]
fn row_of_each_block<T: Copy>(a: &[T; LINE], row: u8) -> [T; LINE] {
    let mut chosen = *a;
    for block in chosen.as_chunks_mut::<4>().0 {
        *block = [block[usize::from(row) % 4]; 4];
    }
    chosen
}

/// Both f64 shapes are 16 positions wide and 4 deep.
#[inline(always)]
fn doubles(plan: &Plan, registers: &mut Registers, step: &Step) {
    /// From a line of low words to that of the high ones.
    const HIGH: usize = 4;
    #[inline(always)]
    fn read(rows: &[Row], index: u8, flip: u32) -> [f64; LINE] {
        let low = line(rows, index.into());
        let high = line(rows, usize::from(index) + HIGH);
        let mut values = [0.0; LINE];
        for lane in 0..LINE {
            values[lane] =
                f64::from_bits(u64::from(high[lane] ^ flip) << 32 | u64::from(low[lane]));
        }
        values
    }
    let mut inputs = [[[0.0; LINE]; 4]; 2];
    for (index, matrix) in plan.inputs.iter().enumerate() {
        for (values, source) in inputs[index].iter_mut().zip(&matrix.sources) {
            *values = read(&registers.rows[step.rows[index].into()..], source.line, matrix.flip);
        }
    }
    move_c_to_d(plan, registers, step);
    let d = &mut registers.rows[step.rows[3].into()..];
    for tile in &plan.tiles {
        for (&row, &index) in tile.rows.iter().zip(&tile.lines[..tile.count]) {
            let mut totals = read(d, index, 0);
            for (a, b) in inputs[0].iter().zip(&inputs[1]) {
                let a = match plan.has_small_blocks {
                    true => row_of_each_block(a, row),
                    false => [a[usize::from(row)]; LINE],
                };
                for lane in 0..LINE {
                    totals[lane] = a[lane].mul_add(b[lane], totals[lane]);
                }
            }
            let bits = |lane: usize| match totals[lane] {
                total if total.is_nan() => Format::F64.default_nan(),
                total => total.to_bits(),
            };
            for (word, shift) in [(0, 0), (HIGH, 32)] {
                for (lane, value) in line_mut(d, usize::from(index) + word).iter_mut().enumerate() {
                    *value = (bits(lane) >> shift) as u32;
                }
            }
        }
    }
}
