//! A wave's registers, and the steps that change them.
//!
//! Vector registers are rows of 32 lanes. A wave of 64 has two rows per register, its halves.

/// Lanes in a row.
pub(crate) const LANES: usize = 32;

/// Scalar registers, by number. Those from `MODE` on are the emulator's own.
pub(crate) mod sgpr {
    pub const VCC: u8 = 106;
    pub const TTMP: u8 = 108;
    pub const M0: u8 = 124;
    pub const EXEC: u8 = 126;
    pub const MODE: u8 = 150;
    /// The wave's number in its block.
    pub const WAVE: u8 = 151;
    /// Counts reads of a clock, so that a wave that waits for one never seems stuck.
    pub const CLOCK_READS: u8 = 152;
    /// How many registers of each kind the kernel's descriptor declares.
    pub const DECLARED: u8 = 153;
    /// All ones if a load to half of a register keeps the other half, and else zero.
    pub const KEPT_HALF: u8 = 154;
    /// For `ds_gws_barrier`: the counter that the wave found when it arrived, the address of the
    /// launch's counters, and a pair that is 1 while the wave waits.
    pub const GRID_TICKET: u8 = 155;
    pub const GRID_COUNTERS: u8 = 156;
    pub const GRID_WAITS: u8 = 158;
    pub const SCC: u8 = 160;
    /// A pair that is never written.
    pub const ZERO: u8 = 162;
    /// Takes the writes to `null`, of up to 16 registers.
    pub const SINK: u8 = 164;
    /// For use within one instruction: by its actions, and by their modifiers.
    pub const TEMPORARY: u8 = 180;
    pub const MODIFIER: u8 = 196;
}

/// Bits of the MODE register.
pub(crate) mod mode {
    pub const GPR_INDEXING: u32 = 1 << 27;
    pub const SKIP_VECTORS: u32 = 1 << 28;
}

/// Vector registers are numbered from here: the negative ones are the emulator's own, VGPRs start
/// at 0 and AGPRs at `FIRST_AGPR`.
pub(crate) const FIRST_VGPR: i16 = -64;
pub(crate) const FIRST_AGPR: i16 = 256;
/// The lowest registers take the scalar inputs of a vector step, two each.
/// The others are for use within one instruction: by its actions, and by their modifiers.
pub(crate) const FIRST_TEMPORARY: i16 = FIRST_VGPR + 6;
pub(crate) const FIRST_MODIFIER: i16 = FIRST_TEMPORARY + 12;
/// Has each lane's number, for good.
pub(crate) const LANE_NUMBERS: i16 = -1;

/// One register of 32 lanes.
#[derive(Clone, Copy, Default, Hash)]
#[repr(C, align(64))]
pub(crate) struct Row(pub [u32; LANES]);

/// The lanes that `mask` names, lowest first.
#[inline(always)]
pub(crate) fn lanes_of(mask: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut rest = mask.into();
    std::iter::from_fn(move || {
        let lane = rest.trailing_zeros() as usize;
        rest &= rest.wrapping_sub(1);
        (lane < 64).then_some(lane)
    })
}

/// What an instruction reads or writes. A value of several words starts here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operand {
    Sgpr(u8),
    Vgpr(i16),
    Constant(u64),
}

impl Operand {
    pub const NONE: Self = Self::Constant(0);

    /// The operand that starts `index` words into this one.
    pub fn word(self, index: usize) -> Self {
        match self {
            Self::Sgpr(sgpr::ZERO) => self,
            Self::Sgpr(first) => Self::Sgpr(first + index as u8),
            Self::Vgpr(first) => Self::Vgpr(first + index as i16),
            Self::Constant(value) => Self::Constant(value.unbounded_shr(32 * index as u32)),
        }
    }
}

#[derive(Hash)]
pub(crate) struct Registers {
    pub scalars: [u32; 256 + 16],
    /// Grown to the registers in use, so that a wave starts quickly.
    pub rows: Vec<Row>,
    pub halves: usize,
}

impl Registers {
    pub fn new(halves: usize) -> Self {
        let mut registers = Self { scalars: [0; _], rows: Vec::new(), halves };
        registers.reach(0);
        for lane in 0..registers.lane_count() {
            *registers.lane_mut(LANE_NUMBERS, lane) = lane as u32;
        }
        registers
    }

    /// Zeroes all that a program can see.
    pub fn reset(&mut self) {
        self.scalars[..=usize::from(sgpr::SCC)].fill(0);
        self.rows.truncate(self.row_index(0, 0));
    }

    /// Makes sure that the vector registers below `end` exist.
    #[inline(always)]
    pub fn reach(&mut self, end: i16) {
        let rows = self.row_index(end, 0);
        if self.rows.len() < rows {
            self.rows.resize(rows, Row::default());
        }
    }

    #[inline(always)]
    pub fn row_index(&self, vgpr: i16, half: usize) -> usize {
        (vgpr - FIRST_VGPR) as usize * self.halves + half
    }

    #[inline(always)]
    pub fn row(&self, vgpr: i16, half: usize) -> &Row {
        &self.rows[self.row_index(vgpr, half)]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, vgpr: i16, half: usize) -> &mut Row {
        let index = self.row_index(vgpr, half);
        &mut self.rows[index]
    }

    /// A register and the next.
    #[inline(always)]
    pub fn two_rows(&mut self, vgpr: i16, half: usize) -> [&mut Row; 2] {
        let first = self.row_index(vgpr, half);
        let halves = self.halves;
        let (low, high) = self.rows[first..].split_at_mut(halves);
        [&mut low[0], &mut high[0]]
    }

    /// One lane of the whole wave.
    #[inline(always)]
    pub fn lane_mut(&mut self, vgpr: i16, lane: usize) -> &mut u32 {
        &mut self.row_mut(vgpr, lane / LANES).0[lane % LANES]
    }

    pub fn lane_count(&self) -> usize {
        self.halves * LANES
    }

    #[inline(always)]
    pub fn word(&self, sgpr: u8) -> u32 {
        self.scalars[usize::from(sgpr)]
    }

    #[inline(always)]
    pub fn pair(&self, sgpr: u8) -> u64 {
        u64::from(self.word(sgpr)) | u64::from(self.scalars[usize::from(sgpr) + 1]) << 32
    }

    #[inline(always)]
    pub fn set_word(&mut self, sgpr: u8, value: u32) {
        self.scalars[usize::from(sgpr)] = value;
    }

    #[inline(always)]
    pub fn set_pair(&mut self, sgpr: u8, value: u64) {
        let words = [value as u32, (value >> 32) as u32];
        self.scalars[usize::from(sgpr)..][..2].copy_from_slice(&words);
    }

    /// A bit per lane: one register in a wave of 32, else two.
    #[inline(always)]
    pub fn mask(&self, sgpr: u8) -> u64 {
        if self.halves == 1 { self.word(sgpr).into() } else { self.pair(sgpr) }
    }

    #[inline(always)]
    pub fn set_mask(&mut self, sgpr: u8, mask: u64) {
        match self.halves {
            1 => self.set_word(sgpr, mask as u32),
            _ => self.set_pair(sgpr, mask),
        }
    }

    #[inline(always)]
    pub fn exec(&self) -> u64 {
        self.mask(sgpr::EXEC)
    }

    #[inline(always)]
    pub fn exec_half(&self, half: usize) -> u32 {
        self.scalars[usize::from(sgpr::EXEC) + (half & 1)]
    }
}

/// The code of a step. It may use the instructions of the [`crate::simd::Level`] it was built for.
pub(crate) type StepFn = unsafe fn(&mut Registers, &Step);

/// One operation on registers, with no modifiers.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub step_fn: StepFn,
    /// A scalar input is its register ORed with its constant, one of which is zero.
    pub constants: [u64; 3],
    pub sgprs: [u8; 4],
    /// `SCALAR` where the input is not a vector register.
    pub vgprs: [i16; 3],
    /// A scalar or a vector register, as the operation has it.
    pub output: i16,
    /// Takes a vector operation's bit per lane.
    pub flag: u8,
    /// The operation's own settings, such as a lane pattern.
    pub detail: u64,
    /// Where in [`Registers::rows`] the three inputs and the output start. A scalar input has spare rows.
    pub rows: [u16; 4],
    /// A bit for each scalar input that a step on whole rows must first copy to those.
    pub spreads: u8,
    pub meaning: Meaning,
}

/// What compiling a step needs to know, beyond its operands.
#[derive(Clone, Copy, Default)]
pub(crate) struct Meaning {
    /// The first name of its operation.
    pub name: &'static str,
    /// The widths of its values. A bit per lane counts as 1, and more than 64 bits as 255.
    pub input_bits: [u8; 4],
    pub output_bits: u8,
    pub gives_flag: bool,
    /// The number of its instruction in the trace, from 1.
    pub instruction: u16,
}

impl Step {
    pub const SCALAR: i16 = i16::MIN;

    /// Only a mask, which is in SGPRs, may be a fourth input.
    pub fn new(step_fn: StepFn, output: Operand, flag: u8, inputs: &[Operand]) -> Self {
        let output = match output {
            Operand::Sgpr(sgpr) => sgpr.into(),
            Operand::Vgpr(vgpr) => vgpr,
            Operand::Constant(_) => sgpr::SINK.into(),
        };
        let constants = [0; 3];
        let sgprs = [sgpr::ZERO; 4];
        let vgprs = [Self::SCALAR; 3];
        let mut step = Self {
            step_fn,
            constants,
            sgprs,
            vgprs,
            output,
            flag,
            detail: 0,
            rows: [0; 4],
            spreads: 0,
            meaning: Meaning::default(),
        };
        for (index, &input) in inputs.iter().enumerate() {
            match input {
                Operand::Sgpr(sgpr) => step.sgprs[index] = sgpr,
                Operand::Vgpr(vgpr) => step.vgprs[index] = vgpr,
                Operand::NONE => {}
                Operand::Constant(value) => step.constants[index] = value,
            }
        }
        step
    }

    /// Fills in `rows` and `spreads`, given which inputs have a value for each lane.
    pub fn find_rows(&mut self, has_lanes: [bool; 4], wave32: bool) {
        let row = |vgpr: i16| ((vgpr - FIRST_VGPR) as u16) << u16::from(!wave32);
        for (index, &has_lanes) in has_lanes[..3].iter().enumerate() {
            let vgpr = self.vgpr(index);
            self.rows[index] = row(vgpr.unwrap_or(FIRST_VGPR + 2 * index as i16));
            self.spreads |= u8::from(has_lanes && vgpr.is_none()) << index;
        }
        self.rows[3] = row(self.output);
    }

    /// The value of a scalar input.
    #[inline(always)]
    pub fn scalar(&self, registers: &Registers, index: usize, wide: bool) -> u64 {
        let sgpr = self.sgprs[index];
        let constant = *self.constants.get(index).unwrap_or(&0);
        if wide {
            registers.pair(sgpr) | constant
        } else {
            (registers.word(sgpr) | constant as u32).into()
        }
    }

    /// The vector register of an input, if it has one.
    #[inline(always)]
    pub fn vgpr(&self, index: usize) -> Option<i16> {
        self.vgprs.get(index).copied().filter(|&vgpr| vgpr != Self::SCALAR)
    }

    /// One word of one half of an input of any kind.
    #[inline(always)]
    pub fn row(&self, registers: &Registers, index: usize, word: i16, half: usize) -> Row {
        match self.vgpr(index) {
            Some(vgpr) => *registers.row(vgpr + word, half),
            None => Row([(self.scalar(registers, index, true) >> (32 * word)) as u32; LANES]),
        }
    }

    /// One word of one lane of an input of any kind.
    #[inline(always)]
    pub fn lane(&self, registers: &Registers, index: usize, word: i16, lane: usize) -> u32 {
        match self.vgpr(index) {
            Some(vgpr) => registers.row(vgpr + word, lane / LANES).0[lane % LANES],
            None => (self.scalar(registers, index, true) >> (32 * word)) as u32,
        }
    }
}
