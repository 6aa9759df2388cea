//! The GPU's clocks. All of them tick at 100 MHz, the rate of its real-time clock.

use std::sync::LazyLock;
use std::time::Instant;

use super::{Operation, Type};
use crate::registers::{Registers, Step, sgpr};

/// Writes the time to one or two scalar registers.
pub(crate) fn read(words: usize) -> Operation {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    let step_fn = |registers: &mut Registers, step: &Step| {
        let ticks = (START.elapsed().as_nanos() / 10) as u64;
        registers.set_word(sgpr::CLOCK_READS, registers.word(sgpr::CLOCK_READS).wrapping_add(1));
        match step.detail {
            1 => registers.set_word(step.output as u8, ticks as u32),
            _ => registers.set_pair(step.output as u8, ticks),
        }
    };
    Operation::custom(step_fn, Type::Words(words as u8), &[], words as u64)
}
