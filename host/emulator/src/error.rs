//! What the emulator could not do (`Error`), and why a kernel stopped (`Fault`).

use std::ops::Range;

/// The emulator could not do it.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(
        "the emulator does not run {target}; it runs gfx900 to gfx950, gfx101x, gfx103x, gfx110x, \
         gfx115x, gfx120x and their generic targets"
    )]
    UnsupportedTarget { target: String },
    /// `offset` is the instruction's address in its object, as `llvm-objdump` shows it.
    #[error("unsupported instruction {mnemonic} at {offset:#x}: {reason}")]
    UnsupportedInstruction { mnemonic: String, reason: &'static str, address: u64, offset: u64 },
    #[error("the kernel asks for wave32, which {target} does not have")]
    WaveSize { target: String },
    #[error("there is no kernel descriptor at {address:#x}")]
    NoDescriptor { address: u64 },
    #[error("the launch's {what} is {found}, and must be from {least} to {most}")]
    Launch { what: &'static str, found: u64, least: u64, most: u64 },
    #[error("could not allocate {bytes} bytes: {source}")]
    OutOfMemory { bytes: u64, source: std::io::Error },
    #[error("cannot place {bytes} bytes at {address:#x}, where something else lies")]
    Occupied { address: u64, bytes: u64 },
    #[error(transparent)]
    Object(#[from] hiprun_object::Error),
}

/// A kernel stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// What happened.
    pub kind: FaultKind,
    /// Where, and to which thread.
    pub position: Position,
}

/// Where a wave is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    /// The flat index of the block.
    pub block: u64,
    /// The flat index of the thread at fault, or else of the wave's lowest active one.
    pub thread: u32,
    /// The instruction's address, then the return addresses of its callers, innermost first.
    pub calls: Vec<u64>,
    /// The wave is waiting at a barrier.
    pub at_barrier: bool,
}

/// Why a kernel stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants describe their fields")]
pub enum FaultKind {
    /// `size` bytes at `address` are not all inside `space`. For LDS and scratch the address is
    /// the offset, and one below zero has wrapped around 2^32.
    OutOfBounds { access: Access, space: Space, address: u64, size: u32 },
    /// A write to constants or code.
    ReadOnly { address: u64, size: u32 },
    /// An atomic whose address is not a multiple of its size.
    MisalignedAtomic { address: u64, size: u32 },
    /// The stack needed at least `needed` bytes. Only a kernel with a dynamic stack or inside a
    /// call gets this; others get `OutOfBounds`, as does an access far from the stack's end.
    StackOverflow { needed: u64, limit: u32, access: Access, size: u32 },
    /// A call or jump to `target`, which is not code.
    BadCall { target: u64 },
    /// An instruction names a register beyond those of its kind that the descriptor declares.
    UndeclaredRegister { kind: RegisterKind, number: u32, declared: u32 },
    /// `s_trap`. Compilers use 2 for `abort` and failed assertions.
    Trap { code: u32 },
    /// Waves wait for what nobody can do any more.
    Deadlock(Deadlock),
}

/// The register files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RegisterKind {
    /// `v0` and on.
    Vector,
    /// `a0` and on.
    Accumulator,
    /// `s0` and on.
    Scalar,
}

/// The waves of a deadlock: those of one block if it waits only for itself, or else all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deadlock {
    /// In order. Those that are not at a barrier are in a loop that cannot end.
    pub waiting: Vec<Position>,
    /// The blocks for which the GPU has no room until these end.
    pub unstarted_blocks: u64,
    /// The block and thread of a lane that is turned off while others of its wave retry an atomic.
    pub held_lane: Option<(u64, u32)>,
}

impl Deadlock {
    /// Blames the lowest wave at a barrier, or else the lowest.
    pub(crate) fn into_fault(self) -> Option<Fault> {
        let at_barrier = self.waiting.iter().find(|position| position.at_barrier);
        let position = at_barrier.or(self.waiting.first())?.clone();
        Some(Fault { kind: FaultKind::Deadlock(self), position })
    }
}

/// What an instruction does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// A load.
    Read,
    /// A store.
    Write,
    /// An atomic update.
    Atomic,
}

/// The memory that an access missed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants describe their fields")]
pub enum Space {
    /// Global memory. `nearest` is the closest allocation, global variable or section of an
    /// image, if one lies within 4 GiB.
    Global { nearest: Option<Range<u64>> },
    /// The block's LDS, of `size` bytes.
    Lds { size: u32 },
    /// The thread's scratch memory, of `size` bytes.
    Scratch { size: u32 },
}
