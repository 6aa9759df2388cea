//! The HIP back end: a real GPU behind AMD's runtime.

mod abort;
mod api;
mod gpu;
#[cfg(feature = "cli")]
pub(crate) mod hosted;
mod launch;
#[cfg(any(feature = "cli", not(feature = "link")))]
mod locate;
mod memory;
mod module;

use std::sync::Arc;

pub use abort::catch_hip_aborts;
use gpu::Gpu;

use super::{Backend, Description, Memory, Placement, Program};
use crate::Result;

/// How many GPUs HIP sees.
pub(crate) fn count() -> Result<usize> {
    Ok(Gpu::count()?)
}

/// Opens GPU `index`.
///
/// # Safety
/// As for [`crate::Device::hip`].
pub(crate) unsafe fn open(index: usize) -> Result<Box<dyn Backend>> {
    Ok(Box::new(Gpu::get(index)?))
}

impl Backend for Arc<Gpu> {
    fn describe(&self) -> &Description {
        &self.description
    }

    fn load(&self, object: hiprun_object::Object) -> Result<Box<dyn Program>> {
        Ok(Box::new(module::Module::load(self, object)?))
    }

    fn allocate(&self, bytes: u64, placement: Placement) -> Result<Arc<dyn Memory>> {
        Ok(memory::allocate(self, bytes, placement)?)
    }
}
