//! Turns what AMDGPU kernels print into text or typed records.
//!
//! A kernel's printf stores only a format's number and the arguments. This crate takes the formats of the code object,
//! a [`Table`], and those bytes, and gives [`Record`]s whose text is what glibc's printf would give. It reads HIP and
//! OpenCL printf buffers and the dumps of `hiprun --dump`, and needs no GPU, ROCm or emulator.
//!
//! ```
//! use hiprun_decoder::{Input, Reader, Table, Value};
//!
//! // The `amdhsa.printf` list of the code object, and the buffer after `printf("x=%d %s\n", -2, "hey")`.
//! let table = Table::parse(["0:0:ad104ff0a6cd1e8c,x=%d %s\n"]);
//! let buffer = b"\x1c\0\0\0\xf8\xff\x3f\0\
//!     \x72\0\0\0\x8c\x1e\xcd\xa6\xf0\x4f\x10\xad\xfe\xff\xff\xff\0\0\0\0hey\0\0\0\0\0";
//!
//! for batch in Reader::raw(table.into(), Input::bytes(buffer))? {
//!     for record in batch?.records() {
//!         let record = record?;
//!         assert_eq!(record.text(), "x=-2 hey\n");
//!         assert_eq!(record.args().next(), Some(Value::Signed(-2)));
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Reader`] streams its input as [`Batch`]es, which are `Send` and decode independently. Nothing is allocated per
//! record: [`Record::write_text`] appends to a buffer of yours. Damage ends nothing: a [`Problem`] takes the place of
//! the bytes that could not be read, and the records after it follow.

#![forbid(unsafe_code)]

mod capture;
mod dump;
mod error;
mod format;
#[doc(hidden)]
pub mod internal;
mod limits;
mod output_file;
mod read;
mod record;
mod render;
mod run;
mod wire;

pub use capture::output::Output;
pub use error::{Error, Problem, ProblemKind};
pub use format::Format;
pub use format::table::Table;
pub use read::Reader;
pub use record::Record;
pub use record::batch::{Batch, Records};
pub use record::value::Value;
pub use run::{Fault, Loss, Origin, Run, Stop, Stream};
pub use wire::input::Input;
