//! Why a capture cannot be read, or replayed.

use std::io;

#[derive(Debug, thiserror::Error)]
pub enum CaptureError {
    #[error("{0}")]
    Io(io::Error),
    #[error("it is not a capture; `hiprun exec --capture DIR` makes them")]
    NotCapture,
    #[error("it is no regular file, and a capture is read more than once; save it first")]
    NotRegular,
    #[error("the capture has format version {0}, and this hiprun reads only version 1")]
    Version(u32),
    #[error("the capture is cut short: it ends after {0} bytes")]
    CutShort(u64),
    #[error("the capture is damaged at offset {offset}: {problem}")]
    Damaged { offset: u64, problem: String },
    #[error("the capture has a block `{0}`, which needs a newer hiprun")]
    UnknownBlock(String),
    #[error("the capture is over the limit of {0}")]
    Limit(&'static str),
    #[error("the captured code cannot be read: {0}")]
    Code(hiprun_object::Error),
    #[error("the captured code has no kernel `{0}` that takes the captured arguments")]
    NoKernel(String),
    #[error("the grid ends in a partial block, which the emulator does not have")]
    PartialBlocks,
    #[error("{rebuilt} does not take the arguments of the captured {captured}")]
    OtherArguments { rebuilt: String, captured: String },
    #[error(transparent)]
    Device(#[from] crate::Error),
}
