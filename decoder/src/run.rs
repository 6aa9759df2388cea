//! What is known about the launch that printed some records.

/// The launch, and how it ended. A raw buffer tells only [`loss`](Self::loss).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Run {
    /// The kernel's name.
    pub kernel: String,
    /// What ran it, such as `emu`.
    pub device: String,
    /// The processor it was compiled for, such as `gfx942`.
    pub target: String,
    /// Blocks in each dimension.
    pub grid: [u32; 3],
    /// Threads per block in each dimension.
    pub block: [u32; 3],
    /// Whether the records know their [`Origin`].
    pub origins: bool,
    /// What did not fit in the printf buffer.
    pub loss: Loss,
    /// How many hostcall messages were begun and never ended, and so are left out.
    pub unfinished: u64,
    /// The fault that ended the kernel.
    pub fault: Option<Fault>,
    /// Why the host ended the kernel.
    pub stop: Option<Stop>,
    /// The most stack that a thread used, in bytes.
    pub stack_peak: Option<u64>,
    /// How many instructions the waves ran.
    pub wave_instructions: Option<u64>,
}

/// The records that found no room in the printf buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loss {
    /// There were none.
    #[default]
    None,
    /// The buffer ended too full to rule them out, and its allocator does not count.
    Suspected,
    /// The allocator counted this many.
    Counted(u64),
}

/// Why a kernel stopped by itself before its end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// `out_of_bounds`, `stack_overflow`, `bad_call`, `trap` or `deadlock`. More may be added.
    pub kind: String,
    /// One sentence about it.
    pub message: String,
    /// The flat index of the block at fault.
    pub block: Option<u64>,
    /// The flat index of the thread in that block.
    pub thread: Option<u32>,
    /// The source file.
    pub file: Option<String>,
    /// The line in that file.
    pub line: Option<u32>,
}

/// Why the host ended a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// Its time limit passed.
    Timeout,
    /// The user asked for it.
    Interrupt,
}

/// Where a record's text goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(clippy::exhaustive_enums, reason = "the wire formats have one bit for it")]
pub enum Stream {
    /// Standard output.
    #[default]
    Stdout,
    /// Standard error.
    Stderr,
}

/// Who printed a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin<'a> {
    /// The block's flat index in the grid.
    pub block: u64,
    /// The thread's flat index in its block.
    pub thread: u32,
    /// The file and line of the call, if the code object has line tables.
    pub source: Option<(&'a str, u32)>,
}

/// Makes an [`Origin`], which other crates cannot write out.
pub fn origin(block: u64, thread: u32, source: Option<(&str, u32)>) -> Origin<'_> {
    Origin { block, thread, source }
}
