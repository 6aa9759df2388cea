//! Compiles hot traces to x86-64 code for AVX2 or AVX-512, which gives the interpreter's bits.
//!
//! `trace` walks a trace's ops. Scalar steps and branches become a few host instructions each
//! (`scalar`). Vector steps are gathered into segments (`segment`), whose formulas (`integer`, `float`,
//! `fields`, `narrow`, `division`) make one graph. That is listed (`schedule`) and emitted (`pass`) so that
//! values stay in host registers, and only the last one of a row is stored, if a lane may read it. Lanes
//! with special values go back to the interpreter (`mend`). So does every step that has no formula, and
//! every access that `sites` and `routines` do not serve.
//!
//! What it can miss: the order of NaN operands is that of Intel's and AMD's processors, so under
//! another emulator of x86 a NaN may get another payload.

mod data;
mod division;
mod fields;
mod float;
mod frame;
mod graph;
mod integer;
mod lanes;
mod mend;
mod moves;
mod narrow;
mod operands;
mod pass;
mod passes;
mod patterns;
mod reals;
mod relative;
mod routines;
mod scalar;
mod schedule;
mod segment;
mod sites;
mod tables;
#[cfg(test)]
mod tests;
mod trace;
mod words;

use std::sync::LazyLock;

use self::data::Storage;
pub(crate) use self::frame::{Callouts, Frame, Stack};
use crate::simd::{Level, Line};
use crate::translate::{Needs, Trace};
use crate::x86::Executable;

/// What [`Code::run`] gives when it reaches the trace's exit.
pub(crate) const END: u32 = u32::MAX;

/// Compiling a trace costs about as much as interpreting it so often.
const USUAL_WARM_UP: u32 = 100;

/// How often a trace is interpreted before it is compiled.
pub(crate) fn warm_up() -> u32 {
    static RUNS: LazyLock<u32> = LazyLock::new(|| {
        let wanted = std::env::var("HIPRUN_WARM_UP").ok();
        wanted.and_then(|runs| runs.trim().parse().ok()).unwrap_or(USUAL_WARM_UP)
    });
    *RUNS
}

pub(crate) struct Code {
    function: Executable,
    data: Storage,
}

impl Code {
    pub fn exists_for(level: Level) -> bool {
        level.has_avx512().is_some()
    }

    /// It may leave any value in a register that `needs` does not have. There is none for the portable
    /// level, or where the system allows no new code.
    pub fn new(trace: &Trace, needs: &[Needs], level: Level, halves: usize) -> Option<Self> {
        let is_avx512 = level.has_avx512()?;
        let (bytes, data) = trace::compile(trace, needs, is_avx512, 32 * halves as u8);
        Some(Self { function: Executable::new(&bytes)?, data })
    }

    /// Gives the index of the op at which it left the trace, or [`END`].
    ///
    /// # Safety
    /// The trace must still have the ops that it was compiled from, and the frame must be as its type
    /// demands, for a wave of that size.
    #[inline(always)]
    pub unsafe fn run(&mut self, frame: &mut Frame) -> u32 {
        type Entry = unsafe extern "C" fn(&mut Frame, *mut Line) -> u32;
        // SAFETY: the pages hold such a function, which touches only what it is given.
        unsafe {
            let entry = std::mem::transmute::<*const u8, Entry>(self.function.start());
            entry(frame, self.data.base())
        }
    }
}
