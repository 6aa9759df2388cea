//! What the checkers are shown of a launch, and of the wave that runs.

use crate::isa::Family;
use crate::registers::Registers;

/// What is the same for all waves of a launch.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub family: Family,
    /// The lanes of a full wave, and the waves of a full block.
    pub lanes: u32,
    pub waves: u32,
    pub lds_bytes: u32,
    /// How many of the first registers have a value when a wave starts.
    pub set_sgprs: usize,
    pub set_vgprs: i16,
}

/// Where a wave's state is kept.
#[derive(Clone, Copy)]
pub(crate) struct Seat {
    pub slot: usize,
    /// Its number in its block.
    pub wave: usize,
    /// The barriers that it has passed.
    pub round: u64,
}

pub(crate) struct Actor<'a> {
    pub seat: Seat,
    pub block: u64,
    pub first_thread: u32,
    /// The lanes that exist.
    pub lanes: u64,
    pub registers: &'a Registers,
    pub lds: &'a [u8],
    /// The return addresses of its calls, outermost first.
    pub returns: &'a [u64],
}
