//! Matrix instructions: MFMA, SMFMAC, WMMA and SWMMAC, and the transposing loads that feed them.
//!
//! The decoder describes an instruction as a [`Product`]. Once for each distinct product, `plan`
//! turns the formulas of `layout` into tables, and one step function runs them all: `widen` brings A
//! and B to f32 in the order of k, and `multiply` sums 16 columns at a time with the host's vectors.
//!
//! f32, f64 and integer results are the hardware's. For narrower floats each generation rounds its
//! sums in a way of its own, which is not followed to the last bit; docs/matrix.md has the bound.

mod layout;
mod multiply;
mod plan;
mod shapes;
mod transpose;
mod widen;

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

pub(crate) use self::layout::{Architecture, Layout};
use self::plan::Plan;
pub(crate) use self::shapes::{Element, Kind, Shape};
pub(crate) use self::transpose::Transposition;
use super::{Operation, Type};
use crate::registers::{FIRST_TEMPORARY, Registers, Row, Step, StepFn};
use crate::simd::{Line, versions};

/// This register and the next hold the scales of A and B, one byte in each lane.
pub(crate) const SCALES: i16 = FIRST_TEMPORARY;

/// An opcode with its modifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Product {
    pub layout: Layout,
    /// The block whose A all blocks use.
    pub a_block: Option<u8>,
    /// MFMA's `blgp`.
    pub b_pattern: u8,
    /// For A and B, whether to negate the low half of each register and the high one. A wider
    /// element has its sign in the high half.
    pub negates: [[bool; 2]; 2],
    pub c_absolute: bool,
    pub c_negated: bool,
    /// gfx11's 16-bit C and D are the high halves.
    pub high_half: bool,
    pub index_set: u8,
    pub saturates: bool,
    /// [`SCALES`] apply.
    pub is_scaled: bool,
    /// Denormals count as zero: in A and B; in C and D.
    pub flushes_inputs: bool,
    pub flushes_totals: bool,
}

impl Product {
    pub fn new(layout: Layout) -> Self {
        Self {
            layout,
            a_block: None,
            b_pattern: 0,
            negates: [[false; 2]; 2],
            c_absolute: false,
            c_negated: false,
            high_half: false,
            index_set: 0,
            saturates: false,
            is_scaled: false,
            flushes_inputs: false,
            flushes_totals: false,
        }
    }

    /// Its inputs are A, B, and C or the indices. It ignores EXEC.
    pub fn operation(self) -> Operation {
        // Plans are never freed: there are only so many opcodes and modifiers.
        static PLANS: LazyLock<Mutex<HashMap<Product, &Plan>>> = LazyLock::new(Mutex::default);
        const VERSIONS: [StepFn; 3] = versions!(|simd, registers: &mut Registers, step: &Step| {
            // SAFETY: `detail` is the address of a plan, as set below.
            let plan = unsafe { &*std::ptr::with_exposed_provenance(step.detail as usize) };
            multiply::run(simd, plan, registers, step);
        });
        let mut plans = PLANS.lock().unwrap_or_else(PoisonError::into_inner);
        let plan = *plans.entry(self).or_insert_with(|| Box::leak(Box::new(Plan::new(self))));
        let detail = std::ptr::from_ref(plan).expose_provenance() as u64;

        let layout = self.layout;
        let result = Type::Words(layout.result_registers() as u8);
        let [a, b] = [0, 1].map(|input| Type::Words(layout.input_registers(input) as u8));
        let third = if layout.shape.kind == Kind::Sparse { Type::Words(1) } else { result };
        Operation::for_levels(VERSIONS, result, &[a, b, third], detail)
    }
}

/// Line `groups * r + g` of an operand is group g of its register r.
#[inline(always)]
fn line(rows: &[Row], index: usize) -> &Line {
    // SAFETY: a row is two lines and nothing else.
    let lines = unsafe { std::slice::from_raw_parts(rows.as_ptr().cast(), 2 * rows.len()) };
    &lines[index]
}

#[inline(always)]
fn line_mut(rows: &mut [Row], index: usize) -> &mut Line {
    // SAFETY: as above.
    let lines = unsafe { std::slice::from_raw_parts_mut(rows.as_mut_ptr().cast(), 2 * rows.len()) };
    &mut lines[index]
}
