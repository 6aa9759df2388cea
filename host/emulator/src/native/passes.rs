//! Emits a segment: the passes that cover a wave, and then its masks.
//!
//! There are two forms. The one for a wave whose lanes are all active stores whole rows. The other
//! keeps what inactive lanes have, and skips a pass that has no active one.

use super::data::Data;
use super::frame::{PASS_MASKS, PASS_ROWS, ROWS, SCALARS, collector, scalar};
use super::mend::Detour;
use super::pass::Pass;
use super::schedule::Schedule;
use super::segment::{Segment, Target};
use crate::registers::sgpr;
use crate::x86::Place::{Memory, Register};
use crate::x86::gpr::{RAX, RCX};
use crate::x86::{Arithmetic, Assembler, Condition, Shift};

/// Registers that are left for constants and rows on their way.
const SPARE_REGISTERS: usize = 3;

/// The parts of a trace's code.
pub(super) struct Output {
    pub code: Assembler,
    pub data: Data,
    pub detours: Vec<Detour>,
    /// Of a wave.
    pub lanes: u8,
}

impl Output {
    /// How many host vectors a pass takes: as many as the registers have room for, up to four.
    pub fn vectors_for(&self, segment: &Segment) -> u8 {
        let registers = self.code.vector_bytes() / 2;
        let pressure = Schedule::new(segment, 1, self.code.is_avx512, false).pressure();
        let vectors = match (registers - SPARE_REGISTERS) / pressure.max(1) {
            4.. => 4,
            // With one vector the host would wait for most results, which costs more than some spills.
            _ if pressure < registers => 2,
            _ => 1,
        };
        vectors.min(self.lanes / self.width())
    }

    fn width(&self) -> u8 {
        self.code.vector_bytes() as u8 / 4
    }

    pub fn segment(&mut self, segment: &Segment, vectors: u8, is_partial: bool) {
        let wide = self.lanes == 64;
        let pass_lanes = vectors * self.width();
        let schedule = Schedule::new(segment, vectors, self.code.is_avx512, is_partial);
        let masks = segment.effects.iter().filter_map(|effect| match effect.target {
            Target::Mask { sgpr, .. } => Some(sgpr),
            Target::Row { .. } => None,
        });
        let masks = Vec::from_iter(masks.zip((0..).map(collector)));
        let Self { code, data, detours, lanes } = self;
        for &(_, collector) in &masks {
            code.load_constant(RAX, 0);
            code.store(true, collector, RAX);
        }

        if pass_lanes == *lanes {
            Pass::new(code, data, detours, &schedule, *lanes).emit();
        } else {
            let [start, end] = [code.label(), code.label()];
            code.load(true, PASS_ROWS, Register(ROWS));
            code.load(true, PASS_MASKS, Register(SCALARS));
            code.bind(start);
            if is_partial {
                code.load_bytes(
                    usize::from(pass_lanes / 8),
                    RAX,
                    Memory(PASS_MASKS, 4 * i32::from(sgpr::EXEC)),
                );
                code.test(false, RAX);
                code.jump_if(Condition::Equal, end);
            }
            Pass::new(code, data, detours, &schedule, *lanes)
                .based_on(PASS_ROWS, PASS_MASKS)
                .emit();
            code.bind(end);
            // After the last pass, the bits of each have come round to their place.
            for &(_, collector) in &masks {
                code.shift_in(Shift::RotateRight, wide, collector, Some(pass_lanes));
            }
            code.with_constant(
                Arithmetic::Add,
                true,
                Register(PASS_ROWS),
                4 * i32::from(pass_lanes),
            );
            code.with_constant(
                Arithmetic::Add,
                true,
                Register(PASS_MASKS),
                i32::from(pass_lanes / 8),
            );
            code.load_address(RAX, Memory(SCALARS, i32::from(*lanes / 8)));
            code.arithmetic(Arithmetic::Compare, true, PASS_MASKS, Register(RAX));
            code.jump_if(Condition::NotEqual, start);
        }

        // EXEC may be one of the masks.
        if is_partial && !masks.is_empty() {
            code.load(wide, RCX, scalar(sgpr::EXEC));
        }
        for (sgpr, collector) in masks {
            code.load(wide, RAX, collector);
            if is_partial {
                code.arithmetic(Arithmetic::And, wide, RAX, Register(RCX));
            }
            code.store(wide, scalar(sgpr), RAX);
        }
    }
}
