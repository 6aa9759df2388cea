//! One matrix instruction with random modifiers, on random registers.

use std::fmt::Write as _;

use hiprun_suites::Rng;

use crate::number::{F32, F64, MICROSCALING, Number};
use crate::opcode::Opcode;
use crate::wave::{FIRST_AGPR, Wave, registers};

pub const INDICES: usize = 20;
pub const SCALES: [usize; 2] = [21, 22];

pub struct Trial {
    pub opcode: Opcode,
    pub before: Wave,
    /// The first registers of the operands. Without one, C is 2.
    pub inputs: [usize; 2],
    pub c: Option<usize>,
    pub d: usize,
    pub a_block: Option<usize>,
    pub b_pattern: usize,
    /// A bit each for A, B and C.
    pub neg_lo: usize,
    pub neg_hi: usize,
    pub high_half: bool,
    pub index_set: usize,
    pub scale_bytes: Option<[usize; 2]>,
    pub clamp: bool,
    modifiers: String,
}

fn bit_list(bits: usize) -> String {
    format!("[{},{},{}]", bits & 1, bits >> 1 & 1, bits >> 2)
}

impl Trial {
    /// A `plain` one has no modifiers, and C in D's registers.
    pub fn new(opcode: Opcode, plain: bool, random: &mut Rng) -> Self {
        let gpu = opcode.gpu;
        let mut bank = || if gpu.is_cdna() && random.bool() { FIRST_AGPR } else { 0 };
        let inputs = [bank(), 8 + bank()];
        let d_bank = if gpu.target == "gfx908" { FIRST_AGPR } else { bank() };
        let mut trial = Self {
            before: Wave::random(gpu, random),
            opcode,
            inputs,
            c: Some(d_bank + 32),
            d: d_bank + 32,
            a_block: None,
            b_pattern: 0,
            neg_lo: 0,
            neg_hi: 0,
            high_half: false,
            index_set: 0,
            scale_bytes: None,
            clamp: false,
            modifiers: String::new(),
        };
        if !plain {
            match random.u8(..3) {
                _ if trial.opcode.is_sparse => {}
                // gfx908 has a fault with a constant C, so LLVM does not assemble one.
                0 if gpu.target != "gfx908" => trial.c = None,
                1 => trial.d = d_bank,
                _ => {}
            }
            if gpu.is_cdna() { trial.choose_mfma(random) } else { trial.choose_wmma(random) }
        }
        trial.choose_signs(random);
        trial.fill(random);
        trial
    }

    fn choose_index_set(&mut self, field: &str, random: &mut Rng) {
        self.index_set = random.usize(..16 / self.opcode.input(0, 0).len());
        if self.index_set > 0 {
            write!(self.modifiers, " {field}:{}", self.index_set).unwrap();
        }
    }

    fn choose_mfma(&mut self, random: &mut Rng) {
        let Opcode { gpu, blocks, inputs, .. } = self.opcode;
        let is_gfx94x = matches!(gpu.target, "gfx942" | "gfx950");
        if self.opcode.is_sparse {
            self.choose_index_set("abid", random);
        } else if self.opcode.is_microscaled() {
            if random.u8(..4) > 0 {
                let [a, b] = *self.scale_bytes.insert([random.usize(..4), random.usize(..4)]);
                let low = bit_list(a % 2 + b % 2 * 2);
                let high = bit_list(a / 2 + b / 2 * 2);
                write!(self.modifiers, " op_sel:{low} op_sel_hi:{high}").unwrap();
            }
            let formats = [random.usize(..5), random.usize(..5)];
            self.opcode.inputs = formats.map(|format| MICROSCALING[format]);
            write!(self.modifiers, " cbsz:{} blgp:{}", formats[0], formats[1]).unwrap();
        } else if inputs[0] == F64 {
            if is_gfx94x {
                self.neg_lo = random.usize(..8);
                write!(self.modifiers, " neg:{}", bit_list(self.neg_lo)).unwrap();
            }
        } else {
            if blocks > 1 && random.bool() {
                let block = self.a_block.insert(random.usize(..blocks));
                write!(self.modifiers, " cbsz:{} abid:{block}", blocks.ilog2()).unwrap();
            }
            if !is_gfx94x || blocks > 1 || inputs[0] == F32 {
                self.b_pattern = random.usize(..8);
                write!(self.modifiers, " blgp:{}", self.b_pattern).unwrap();
            }
        }
    }

    fn choose_wmma(&mut self, random: &mut Rng) {
        let Opcode { gpu, inputs, result, is_sparse, .. } = self.opcode;
        if is_sparse {
            self.choose_index_set("index_key", random);
        }
        if gpu.is_gfx11() && result.bits() == 16 && random.bool() {
            self.high_half = true;
            self.modifiers += " op_sel:[0,0,1]";
        }
        self.clamp = result.is_integer() && random.bool();
        let of_inputs = if inputs[0].bits() == 16 { 3 } else { 0 };
        let of_c = if is_sparse || result.is_integer() { 0 } else { 4 };
        self.neg_lo = random.usize(..8) & (of_inputs | of_c);
        self.neg_hi = random.usize(..8) & (of_inputs | of_c);
        for (field, bits) in [("neg_lo", self.neg_lo), ("neg_hi", self.neg_hi)] {
            if bits != 0 {
                write!(self.modifiers, " {field}:{}", bit_list(bits)).unwrap();
            }
        }
    }

    fn choose_signs(&mut self, random: &mut Rng) {
        if !self.opcode.name.contains("_iu") {
            return;
        }
        let signs = random.usize(..4);
        for (index, input) in self.opcode.inputs.iter_mut().enumerate() {
            *input = Number::Integer { bits: input.bits(), signed: signs >> index & 1 != 0 };
        }
        write!(self.modifiers, " neg_lo:{}", bit_list(signs)).unwrap();
        self.modifiers += if self.clamp { " clamp" } else { "" };
    }

    fn fill(&mut self, random: &mut Rng) {
        let opcode = &self.opcode;
        for lane in 0..opcode.gpu.lanes {
            for (input, number) in opcode.inputs.into_iter().enumerate() {
                // A 16-bit total is rounded again and again, so its sums must be exact in an f32.
                let dropped = match number {
                    Number::Float { mantissa, .. } if opcode.result.bits() == 16 => mantissa - 3,
                    _ => 0,
                };
                for slot in 0..opcode.input(input, lane).len() {
                    let code = number.random(random) >> dropped << dropped;
                    self.before.set(lane, self.inputs[input], slot, number.bits(), code);
                }
            }
            let bits = opcode.result.bits();
            for slot in 0..opcode.result_registers() * 32 / bits {
                // With `clamp`, totals stay clear of the limits, which have a test of their own.
                let code = opcode.result.random(random) >> if self.clamp { 2 } else { 0 };
                self.before.set(lane, self.c.unwrap_or(self.d), slot, bits, code);
            }
            for pair in 0..8 {
                let ascending = random.choice([0x4, 0x8, 0xc, 0x9, 0xd, 0xe]).unwrap();
                self.before.set(lane, INDICES, pair, 4, ascending);
            }
            for byte in 0..8 {
                self.before.set(lane, SCALES[0], byte, 8, random.u64(124..131));
            }
        }
    }

    pub fn text(&self) -> String {
        let opcode = &self.opcode;
        let [a, b] =
            [0, 1].map(|input| registers(self.inputs[input], opcode.input_registers(input)));
        let d = registers(self.d, opcode.result_registers());
        let c = match self.c {
            _ if opcode.is_sparse => format!("v{INDICES}"),
            Some(c) => registers(c, opcode.result_registers()),
            None if opcode.result.is_integer() => "2".into(),
            None => "2.0".into(),
        };
        let Self { modifiers, .. } = self;
        if self.scale_bytes.is_none() {
            return format!("{} {d}, {a}, {b}, {c}{modifiers}", opcode.name);
        }
        let name = opcode.name.replace("mfma", "mfma_scale");
        format!("{name} {d}, {a}, {b}, {c}, v{}, v{}{modifiers}", SCALES[0], SCALES[1])
    }
}
