//! Reads and edits AMDGPU code objects, and finds them in the files that carry them.
//!
//! This crate is internal to `hiprun` and promises no stable interface.
//!
//! A [`Container`] lists the [`Entry`]s of a file without expanding them. An entry becomes an
//! [`Object`], which has [`Kernel`]s and an image to load. All addresses are the object's own, that
//! is, offsets from the base at which its image is loaded.

mod bundle;
mod bundle_writer;
mod compression;
mod container;
mod descriptor;
mod edit;
mod elf;
mod error;
mod host_file;
mod kernel;
mod kpack;
mod mapping;
mod metadata;
mod names;
mod object;
mod occupancy;
mod signature;
mod source;
mod spelling;
mod target;
mod variables;

pub use crate::bundle_writer::write_bundle;
pub use crate::container::{Container, Entry};
pub use crate::descriptor::{Descriptor, UserSgprs};
pub use crate::edit::Edits;
pub use crate::elf::{Section, Segment, Symbol, SymbolKind};
pub use crate::error::{Error, Foreign, Result};
pub use crate::kernel::{Argument, ArgumentKind, Hidden, HiddenArgument, Kernel, KernelKind};
pub use crate::names::{demangle, find_kernels};
pub use crate::object::Object;
pub use crate::occupancy::{Limit, Occupancy};
pub use crate::signature::{Declaration, Parameter, Scalar};
pub use crate::source::{Frame, HostFile, Location};
pub use crate::target::{Feature, Target};

/// The largest size that compressed data may expand to: 8 GiB.
pub const MAX_EXPANDED_SIZE: u64 = 8 << 30;
/// The largest loaded image, globals included: 16 GiB.
pub const MAX_IMAGE_SIZE: u64 = 16 << 30;
