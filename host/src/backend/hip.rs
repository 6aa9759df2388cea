//! The HIP back end.

use super::Backend;
use crate::Result;

/// Why HIP could not do something.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HipError {
    /// libamdhip64 was not found.
    #[error("libamdhip64 was not found")]
    NoLibrary,
}

/// How many GPUs HIP sees. It must be quick where there is no ROCm: `auto` calls it on every run.
pub(crate) fn count() -> Result<usize> {
    Err(HipError::NoLibrary.into())
}

/// Opens GPU `index`.
///
/// # Safety
/// As for [`crate::Device::hip`].
pub(crate) unsafe fn open(_index: usize) -> Result<Box<dyn Backend>> {
    Err(HipError::NoLibrary.into())
}
