//! Why and where a kernel stopped.

use std::fmt;

/// What stopped a kernel. From a GPU only the kind and the message are known.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// The class of mistake.
    pub kind: FaultKind,
    /// What happened, in one line, without block, thread or source line.
    pub message: String,
    /// The flat index of the block.
    pub block: Option<u64>,
    /// The flat index, in its block, of the lowest thread at fault.
    pub thread: Option<u32>,
    /// The access that missed, for [`FaultKind::OutOfBounds`].
    pub access: Option<Access>,
    /// The faulting function, then its callers, with recursion folded.
    pub backtrace: Vec<Frame>,
    /// A likely cause or a fix.
    pub help: Option<String>,
    /// Where the waves wait, for [`FaultKind::Deadlock`].
    pub waiting: Vec<WavePosition>,
}

impl Fault {
    /// A fault of which no thread or instruction is known.
    pub(crate) fn unplaced(kind: FaultKind, message: String) -> Box<Self> {
        Box::new(Self {
            kind,
            message,
            block: None,
            thread: None,
            access: None,
            backtrace: Vec::new(),
            help: None,
            waiting: Vec::new(),
        })
    }

    /// The innermost source line outside of runtime libraries and their headers.
    pub fn location(&self) -> Option<&Location> {
        user_location(&self.backtrace)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        if let (Some(block), Some(thread)) = (self.block, self.thread) {
            write!(f, " (block {block}, thread {thread})")?;
        }
        match (self.location(), self.backtrace.first()) {
            (Some(location), _) => write!(f, " at {location}"),
            (None, Some(frame)) => write!(f, " in {frame}"),
            (None, None) => Ok(()),
        }
    }
}

/// The classes of [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FaultKind {
    /// An access outside of the memory that the kernel may use, or a `free` of such memory.
    OutOfBounds,
    /// A thread needed more stack than it had.
    StackOverflow,
    /// A call or jump to an address that holds no code.
    BadCall,
    /// A trap, a failed assertion or a panic.
    Trap,
    /// Waves wait for what can never happen: at a barrier, for a lock or for a flag.
    Deadlock,
}

impl FaultKind {
    /// The kind's name in JSON and in dumps, such as `out_of_bounds`.
    pub fn name(self) -> &'static str {
        match self {
            Self::OutOfBounds => "out_of_bounds",
            Self::StackOverflow => "stack_overflow",
            Self::BadCall => "bad_call",
            Self::Trap => "trap",
            Self::Deadlock => "deadlock",
        }
    }
}

/// A memory access that missed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Access {
    /// Whether it was a store or an atomic.
    pub write: bool,
    /// Its width in bytes.
    pub bytes: u32,
    /// The address; for LDS and the stack, the offset.
    pub address: u64,
    /// The memory that it missed, if any lies near.
    pub region: Option<Region>,
    /// That memory's size in bytes.
    pub region_bytes: u64,
    /// Where the access starts, counted from that memory's start.
    pub offset: i64,
}

/// A piece of memory, as the kernel's author knows it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Region {
    /// The buffer passed as this argument, counted from 0.
    Argument(usize),
    /// The global variable of this name.
    Global(String),
    /// The block's shared memory.
    Lds,
    /// The thread's stack.
    Stack,
    /// Any other allocation, such as one reached through a pointer in a buffer.
    Other(String),
}

/// One function in a backtrace.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// The demangled name.
    pub function: String,
    /// The instruction's offset in the function that holds its code.
    pub offset: u64,
    /// Known if the object has line tables.
    pub location: Option<Location>,
    /// Whether the function was inlined into the next frame.
    pub inlined: bool,
    /// How many times this frame occurs. Recursion, mutual or not, is folded into one round.
    pub count: usize,
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.location {
            Some(location) => write!(f, "{} at {location}", self.function),
            None => write!(f, "{}+{:#x}", self.function, self.offset),
        }
    }
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Location {
    /// The path that the compiler recorded.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1.
    pub column: Option<u32>,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// A place where waves were when the emulator stopped them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WavePosition {
    /// How many waves were there.
    pub waves: usize,
    /// The flat block index of the lowest of them.
    pub block: u64,
    /// The flat index of its lowest active thread.
    pub thread: u32,
    /// Whether they were waiting at a barrier.
    pub at_barrier: bool,
    /// The function they were in, then its callers.
    pub backtrace: Vec<Frame>,
}

impl WavePosition {
    /// The innermost source line outside of runtime libraries and their headers.
    pub fn location(&self) -> Option<&Location> {
        user_location(&self.backtrace)
    }
}

/// The innermost line of the user's code.
pub(crate) fn user_location(frames: &[Frame]) -> Option<&Location> {
    frames.iter().filter(|frame| !in_library(frame)).find_map(|frame| frame.location.as_ref())
}

/// Whether a frame belongs to AMD's device libraries, ours, Rust's, or a toolchain's headers.
pub(crate) fn in_library(frame: &Frame) -> bool {
    const FUNCTIONS: [&str; 8] = [
        "__ockl_",
        "__ocml_",
        "__printf_alloc",
        "__assert",
        "__hiprun",
        "hiprun_device::",
        "core::",
        "__rustc::",
    ];
    const PATHS: [&str; 9] = [
        "/hiprun.h",
        "hiprun-include/",
        "/hiprun-device",
        "/include/hip/",
        "/hiprtc_runtime.h",
        "/lib/clang/",
        "/include/c++/",
        "/library/core/src/",
        "/triton/language/",
    ];
    let function = frame.function.trim_start_matches('<');
    let file = frame.location.as_ref().map_or("", |location| &location.file);
    FUNCTIONS.iter().any(|prefix| function.starts_with(prefix))
        || PATHS.iter().any(|part| file.contains(part))
}
