//! A wave's registers, laid out as `kernel.s` loads and stores them.

use crate::row::{Assignment, EXEC, Gpu, MODE, Place, SCALAR_NAMES, Values};

const SCALAR_WORDS: usize = 32;
/// Denormals are kept, and DX10_CLAMP and IEEE are set.
const USUAL_MODE: u32 = 0x3f0;
/// Those two bits, which gfx12 does not have.
const OLD_MODES: u32 = 0x300;

#[derive(Clone)]
pub struct Record {
    gpu: Gpu,
    /// Vector registers for each lane.
    pub registers: usize,
    pub words: Vec<u32>,
    /// Those that may be off by one.
    approximate: Vec<usize>,
}

impl Record {
    /// It has 16 vector registers, or 48 if the inputs name a higher one.
    pub fn new(gpu: Gpu, inputs: &[Assignment]) -> Self {
        let is_wide = inputs.iter().any(|input| matches!(input.place, Place::Vgpr(16..)));
        let registers = if is_wide { 48 } else { 16 };
        let mut words = vec![0; SCALAR_WORDS + gpu.lanes * registers];
        words[EXEC..][..gpu.lanes / 32].fill(u32::MAX);
        words[MODE] = USUAL_MODE;
        Self { gpu, registers, words, approximate: Vec::new() }.with(inputs)
    }

    fn index(&self, vgpr: usize, lane: usize) -> usize {
        assert!(vgpr < self.registers, "v{vgpr} is not among the inputs' registers");
        SCALAR_WORDS + lane * self.registers + vgpr
    }

    pub fn with(&self, assignments: &[Assignment]) -> Self {
        let mut new = self.clone();
        for Assignment { place, values, is_approximate } in assignments {
            let value = |lane: usize| match values {
                Values::List(list) => list[lane % list.len()],
                Values::Copy(vgpr) => self.words[self.index(*vgpr, lane)].into(),
            };
            let mut set = |index: usize, value: u64| {
                new.words[index] = value as u32;
                if *is_approximate {
                    new.approximate.push(index);
                }
            };
            match *place {
                Place::Vgpr(vgpr) => {
                    (0..self.gpu.lanes).for_each(|lane| set(self.index(vgpr, lane), value(lane)))
                }
                Place::Lane(_, lane) if lane >= self.gpu.lanes => {}
                Place::Lane(vgpr, lane) => set(self.index(vgpr, lane), value(0)),
                Place::Scalar(index) => set(index, value(0)),
                Place::Mask(first) => (0..self.gpu.lanes / 32)
                    .for_each(|word| set(first + word, value(0) >> (32 * word))),
            }
        }
        if self.gpu.generation() == 12 {
            new.words[MODE] &= !OLD_MODES;
        }
        new
    }

    /// Describes the first of the `found` words that is not as in this record.
    pub fn check(&self, found: &[u32], before: &Self) -> Result<(), String> {
        if self.words == found {
            return Ok(());
        }
        let mut rounded = found.to_vec();
        for &index in &self.approximate {
            if found[index].abs_diff(self.words[index]) == 1 {
                rounded[index] = self.words[index];
            }
        }
        if self.words == rounded {
            return Ok(());
        }
        let index = (0..found.len()).find(|&index| rounded[index] != self.words[index]).unwrap();
        let place = match index.checked_sub(SCALAR_WORDS) {
            Some(word) => {
                let lane = word / self.registers;
                let inputs = &before.words[self.index(0, lane)..][..12];
                format!("v{} of lane {lane} (from {inputs:x?})", word % self.registers)
            }
            None if index < 16 => format!("s{index}"),
            None => SCALAR_NAMES[index - 16].into(),
        };
        Err(format!("{place} is {:x}, not {:x}", found[index], self.words[index]))
    }
}
