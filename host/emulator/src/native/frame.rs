//! What compiled code is given when it runs, and where it keeps that.

use std::ffi::c_void;

use crate::memory::{Sharing, Window};
use crate::probe::{Probe, Run};
use crate::registers::{Row, Step};
use crate::translate::Op;
use crate::x86::{Place, gpr};

/// Runs something that has no code of its own. Gives the wave's rows, which may have moved, or null
/// if the trace must end there.
pub(crate) type Callout<T> = unsafe extern "C" fn(context: *mut c_void, *const T) -> *mut Row;

/// All its pointers must stay valid while the code runs, and `rows` must reach as far as the trace.
#[repr(C)]
pub(crate) struct Frame {
    pub scalars: *mut u32,
    pub rows: *mut Row,
    /// How far `rows` reach at the least.
    pub row_bytes: usize,
    /// The count of instructions. That at a way out of the trace is still to be added to it.
    pub instructions: *mut u64,
    /// The code leaves at a jump back, once the count reaches this.
    pub limit: u64,
    /// A hash of the addresses that were read since the last jump back, or zero if there were none.
    pub reads: *mut u64,
    /// Stores to global memory set it. A fence is left out while it is false.
    pub unfenced: *mut bool,
    pub windows: *const Window,
    /// It must have [`OVERREAD`](crate::memory::OVERREAD) bytes more than its size.
    pub lds: *mut u8,
    pub lds_size: u32,
    pub stack: *const Stack,
    /// What the code itself has done to global memory.
    pub read: Sharing,
    pub has_stored: bool,
    pub context: *mut c_void,
    pub callouts: Callouts,
}

/// The part of a wave's scratch memory that is in use and allowed. The same word of every lane is
/// together, as in a register. [`OVERREAD`](crate::memory::OVERREAD) bytes follow.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Stack {
    pub host: u64,
    /// For each lane.
    pub words: u32,
}

#[repr(C)]
pub(crate) struct Callouts {
    pub step: Callout<Step>,
    pub op: Callout<Op>,
    pub probe: Callout<Probe>,
    /// Whether the code may run the steps of a run itself.
    pub passes: unsafe extern "C" fn(context: *mut c_void, *const Run) -> bool,
    /// At a jump back after reads: whether the code may go on, as the loop does not seem to wait.
    pub goes_on: unsafe extern "C" fn(context: *mut c_void) -> bool,
}

pub(super) const FRAME: u8 = gpr::RBX;
pub(super) const SCALARS: u8 = gpr::RBP;
/// The address of v0.
pub(super) const ROWS: u8 = gpr::R12;
/// Constants lie above this address, and values that have no register below it.
pub(super) const DATA: u8 = gpr::R14;
/// As `ROWS` and `SCALARS`, but moved on to the lanes of the pass, and to their bits of a mask.
pub(super) const PASS_ROWS: u8 = gpr::R13;
pub(super) const PASS_MASKS: u8 = gpr::R15;
/// Each collects a mask that a segment writes. Those of further masks are in memory.
pub(super) const COLLECTORS: [u8; 4] = [gpr::R8, gpr::R9, gpr::R10, gpr::R11];
pub(super) const MOST_MASKS: usize = 16;

pub(super) fn collector(index: usize) -> Place {
    match index.checked_sub(COLLECTORS.len()) {
        None => Place::Register(COLLECTORS[index]),
        Some(further) => Place::Memory(DATA, -8 * (further as i32 + 1)),
    }
}

pub(super) fn scalar(sgpr: u8) -> Place {
    Place::Memory(SCALARS, 4 * i32::from(sgpr))
}

/// The place of a field of the [`Frame`].
macro_rules! field {
    ($($name:ident).+) => {
        $crate::x86::Place::Memory(
            $crate::native::frame::FRAME,
            std::mem::offset_of!($crate::native::frame::Frame, $($name).+) as i32,
        )
    };
}
pub(super) use field;
