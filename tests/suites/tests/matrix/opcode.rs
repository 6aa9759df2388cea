//! What an opcode's name says, and which element each slot of each lane is.
//!
//! The layouts are those of AMD's manuals and matrix instruction calculator, model-written. They go
//! from a lane to its elements, where the emulator goes from an element to its lanes.

use crate::number::{F64, Number};
use crate::wave::Gpu;

#[derive(Clone)]
pub struct Opcode {
    pub gpu: Gpu,
    pub name: &'static str,
    pub size: usize,
    pub depth: usize,
    pub blocks: usize,
    pub inputs: [Number; 2],
    pub result: Number,
    pub is_sparse: bool,
}

/// An element of an input: a row of A or a column of B, and a position in that.
#[derive(Clone, Copy)]
pub struct Element {
    /// On gfx11, the copy.
    pub block: usize,
    pub index: usize,
    pub k: usize,
}

impl Opcode {
    pub fn new(gpu: Gpu, name: &'static str) -> Self {
        let [_, kind, result, rest] = name.splitn(4, '_').collect::<Vec<_>>()[..] else {
            panic!("{name} has too few parts");
        };
        let [size, _, rest] = rest.splitn(3, 'x').collect::<Vec<_>>()[..] else {
            panic!("{name} has no shape");
        };
        let (depth, types) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap());
        let types: Vec<_> =
            types.split('_').filter(|word| word.starts_with(char::is_alphabetic)).collect();
        let size: usize = size.parse().unwrap();
        let depth: usize = depth.parse().unwrap();
        let depth_of_blocks = match types[0] {
            "f32" => 1,
            "bf16" if rest.ends_with("bf16") && !rest.contains('_') => 2,
            "f16" | "bf16" | "i8" => 4,
            _ => 0,
        };
        let blocks = match (types[0], size) {
            ("f64", 4) => 4,
            _ if depth == depth_of_blocks => 64 / size,
            _ => 1,
        };
        let number = |name| Number::named(name, gpu.target);
        Self {
            gpu,
            name,
            size,
            depth,
            blocks,
            inputs: [number(types[0]), number(types[types.len() - 1])],
            result: number(result),
            is_sparse: matches!(kind, "smfmac" | "swmmac"),
        }
    }

    pub fn is_microscaled(&self) -> bool {
        self.name.ends_with("f8f6f4")
    }

    /// How many values of k input 0 (A) or 1 (B) stores.
    pub fn stored(&self, input: usize) -> usize {
        if self.is_sparse && input == 0 { self.depth / 2 } else { self.depth }
    }

    /// The elements in a lane's slots. On gfx12 some lanes have none.
    pub fn input(&self, input: usize, lane: usize) -> Vec<Element> {
        let stored = self.stored(input);
        let bits = self.inputs[input].bits();
        let index = lane % self.size;
        if self.gpu.is_gfx11() {
            return (0..stored).map(|k| Element { block: lane / 16, index, k }).collect();
        }
        let set = self.size * self.blocks;
        let groups = if self.gpu.is_cdna() { 64 / set } else { 2 };
        let slots = stored / groups;
        let is_wide_sparse = self.is_sparse && self.size * self.depth * bits == 16384;
        let has_two_runs = match self.gpu.is_cdna() {
            true => self.is_microscaled() && bits == 8 || is_wide_sparse && input == 1,
            false => bits == 16,
        };
        let run = if has_two_runs { slots / 2 } else { slots };
        let group = lane / set % groups;
        let element = |slot: usize| Element {
            block: lane / self.size % self.blocks,
            index,
            k: slot / run * run * groups + group * run + slot % run,
        };
        let held = match (self.gpu.is_gfx12() && self.gpu.lanes == 64, slots * bits, lane) {
            (false, ..) | (true, 32, ..32) => 0..slots,
            (true, 32, _) => 0..0,
            (true, _, ..32) => 0..slots / 2,
            (true, ..) => slots / 2..slots,
        };
        held.map(element).collect()
    }

    pub fn input_registers(&self, input: usize) -> usize {
        self.input(input, 0).len() * self.inputs[input].bits() / 32
    }

    pub fn result_slots(&self) -> usize {
        self.size * self.size * self.blocks / self.gpu.lanes
    }

    pub fn result_registers(&self) -> usize {
        self.result_slots() * if self.gpu.is_gfx11() { 32 } else { self.result.bits() } / 32
    }

    /// The block and the row of a slot of C or D. Its column is `lane % size`.
    pub fn result_row(&self, lane: usize, slot: usize) -> (usize, usize) {
        match self.size {
            _ if self.gpu.is_gfx11() => (lane / 16, slot * self.gpu.lanes / 16 + lane / 16),
            _ if self.gpu.is_gfx12() => (0, lane % 32 / 16 * 8 + lane / 32 * 4 + slot),
            4 if self.result == F64 => (lane / 4 % 4, lane / 16),
            _ if self.result == F64 => (0, 4 * slot + lane / 16),
            4 => (lane / 4, slot),
            16 => (slot / 4, 4 * (lane / 16) + slot % 4),
            _ => (slot / 16, 8 * (slot / 4 % 4) + 4 * (lane / 32) + slot % 4),
        }
    }
}
