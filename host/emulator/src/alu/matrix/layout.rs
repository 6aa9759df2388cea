//! Which lane and register hold each element of a matrix.
//!
//! Seen from one lane, an operand's registers are a little-endian string of *slots*, each one
//! element wide. In every layout, a *group* of 16 neighbouring lanes holds in one slot 16 rows of A,
//! or 16 columns of B or D. So the formulas here speak of groups, never of single lanes.

use super::shapes::{Element, Kind, Shape};
use crate::simd::LINE;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Architecture {
    Cdna,
    /// Each group has its own copy of A and B.
    Gfx11,
    Gfx12,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    pub architecture: Architecture,
    pub wave32: bool,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub group: usize,
    pub slot: usize,
}

/// What one slot of one group of D is the result for, as positions across [`Layout::width`].
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub row: usize,
    /// That of the group's first lane.
    pub column: usize,
}

impl Layout {
    pub(super) fn groups(&self) -> usize {
        if self.wave32 { 2 } else { 4 }
    }

    /// The lanes that one value of k takes in A or B: the rows of all blocks, or of all copies.
    pub(super) fn width(&self) -> usize {
        match self.architecture {
            Architecture::Gfx11 => self.groups() * LINE,
            Architecture::Cdna | Architecture::Gfx12 => self.shape.size * self.shape.blocks,
        }
    }

    /// The values of k that input 0 (A) or 1 (B) stores.
    fn stored(&self, input: usize) -> usize {
        if input == 0 { self.shape.products() } else { self.shape.depth }
    }

    /// Among how many sets of lanes the values of k are shared out. gfx12 counts as in a wave of 32.
    fn shares(&self) -> usize {
        match self.architecture {
            Architecture::Cdna => 64 / self.width(),
            Architecture::Gfx11 => 1,
            Architecture::Gfx12 => 2,
        }
    }

    /// A wave of 64 on gfx12 has the layout of a wave of 32, with the upper half of the registers
    /// moved to lanes 32 to 63. An operand of one register stays in lanes 0 to 31.
    fn is_folded(&self, input: usize) -> bool {
        let bits = self.stored(input) / self.shares() * self.shape.inputs[input].bits();
        self.architecture == Architecture::Gfx12 && !self.wave32 && bits > 32
    }

    /// The slots that an input has in each lane.
    pub fn slots(&self, input: usize) -> usize {
        self.stored(input) / self.shares() / if self.is_folded(input) { 2 } else { 1 }
    }

    pub fn input_registers(&self, input: usize) -> usize {
        self.slots(input) * self.shape.inputs[input].bits() / 32
    }

    /// How many neighbouring values of k a lane holds, before those of the next set of lanes.
    fn run(&self, input: usize) -> usize {
        let slots = self.stored(input) / self.shares();
        let bits = self.shape.inputs[input].bits();
        let is_split = match self.architecture {
            // Only gfx950 has operands of eight registers: 8-bit microscaled ones, and a sparse B.
            Architecture::Cdna => slots * bits == 8 * 32,
            Architecture::Gfx11 => false,
            Architecture::Gfx12 => bits == 16,
        };
        if is_split { slots / 2 } else { slots }
    }

    /// Where an input has its stored value `k` for positions `16 * part` and up.
    pub(super) fn input(&self, input: usize, part: usize, k: usize) -> Place {
        let run = self.run(input);
        let share = k / run % self.shares();
        let slot = k / run / self.shares() * run + k % run;
        let slots = self.slots(input);
        // Only a folded operand has slots past its own.
        Place { group: share * self.width() / LINE + part + 2 * (slot / slots), slot: slot % slots }
    }

    pub(super) fn result_slots(&self) -> usize {
        let Shape { size, blocks, .. } = self.shape;
        size * size * blocks / (self.groups() * LINE)
    }

    /// The bits from one slot of D to the next. gfx11 gives a 16-bit result a whole register.
    pub(super) fn result_stride(&self) -> usize {
        if self.architecture == Architecture::Gfx11 { 32 } else { self.shape.result.bits() }
    }

    pub fn result_registers(&self) -> usize {
        self.result_slots() * self.result_stride() / 32
    }

    /// In a 4x4 shape a group has four blocks, and this is the row in the first of them.
    pub(super) fn result(&self, Place { group, slot }: Place) -> Cell {
        let is_double = self.shape.result == Element::F64;
        // The position at which the cell's block or copy starts, and the row in that.
        let (start, row) = match (self.architecture, self.shape.size) {
            (Architecture::Gfx11, _) => (LINE * group, self.groups() * slot + group),
            (Architecture::Gfx12, _) => (0, 8 * (group % 2) + 4 * (group / 2) + slot),
            (Architecture::Cdna, 4) if is_double => (0, group),
            (Architecture::Cdna, _) if is_double => (0, 4 * slot + group),
            (Architecture::Cdna, 4) => (LINE * group, slot),
            (Architecture::Cdna, 16) => (16 * (slot / 4), 4 * group + slot % 4),
            (Architecture::Cdna, _) => {
                (32 * (slot / 16), 8 * (slot / 4 % 4) + 4 * (group / 2) + slot % 4)
            }
        };
        Cell { row: start + row, column: start + LINE * group % self.shape.size }
    }

    /// How many sets of indices the index register of a sparse form holds.
    pub fn index_sets(&self) -> usize {
        if self.shape.kind == Kind::Sparse { 16 / self.slots(0) } else { 0 }
    }
}

/// The group that gives `group` its B, under MFMA's lane pattern `blgp`.
pub(super) fn b_group(pattern: u8, group: usize) -> usize {
    match pattern {
        0 => group,
        1 => group % 2,
        2 => group % 2 + 2,
        3 => (group + 1) % 4,
        _ => usize::from(pattern - 4),
    }
}
