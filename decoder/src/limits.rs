//! The numbers that bound what is read, and that error messages quote.

/// The version of the dump file that this release writes and reads.
pub(crate) const VERSION: u32 = 1;
/// The most that the 30-bit length of a HIP packet can say.
pub(crate) const MAX_PACKET: usize = (1 << 30) - 1;
/// The most that the widths and precisions of one record may add up to.
pub(crate) const MAX_PADDING: usize = 1 << 24;
