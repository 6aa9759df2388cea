//! What hiprun's other crates, its tests and its fuzzers need. Any release may change it.

pub use crate::capture::builder::Builder;
pub use crate::capture::output::OutputExt;
pub use crate::capture::whole::{unmarked_packets, whole_packets};
pub use crate::capture::witness::Witness;
pub use crate::dump::read::intact_header;
pub use crate::dump::write::{Spool, block_header};
pub use crate::format::hash;
pub use crate::format::misprint::{Misprint, misprints};
pub use crate::format::table::{Dialect, TableExt};
pub use crate::output_file::{Destination, OutputFile, Temporary, remove_temporaries};
pub use crate::read::ReaderExt;
pub use crate::record::RecordExt;
pub use crate::record::batch::{BatchExt, InlineFormats};
pub use crate::render::{RunWriter, printf_result};
pub use crate::run::origin;
