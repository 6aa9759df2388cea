//! One launch in a file: its code, shape and arguments, and memory before and after it.
//!
//! docs/formats.md describes every byte. A [`Subject`] is written as a stream by a [`Recording`], or
//! kept in memory by a [`Snapshot`] until it is known to be wanted. A [`Capture`] is a file that has
//! been checked from end to end, and a [`Replay`] puts one on an emulator.

mod block;
mod error;
mod fields;
mod moves;
mod read;
mod replay;
mod subject;
mod write;

pub use error::CaptureError;
pub use fields::{Area, AreaKind, Ended, Ending, Head};
pub use read::{Capture, Moment, is_capture};
pub use replay::{Rebuilt, Replay};
pub use subject::{Pinned, Subject};
pub use write::{ReadMemory, Recording, Snapshot};
