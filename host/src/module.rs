//! Loaded code.
use crate::{Buffer, Launch, Pod, Result};
/// Code loaded on a device.
pub struct Module {}

impl Module {
    /// The kernels' symbol names, without init and fini kernels.
    pub fn kernels(&self) -> Result<Vec<String>> {
        todo!()
    }
    /// Starts to describe a launch of the kernel with this plain, demangled or mangled name.
    pub fn launch(&self, kernel: &str) -> Result<Launch<'_>> {
        todo!()
    }
    /// Starts to describe a launch of the module's only kernel.
    pub fn launch_only(&self) -> Result<Launch<'_>> {
        todo!()
    }
    /// A global variable.
    pub fn global<T: Pod>(&self, name: &str) -> Result<Buffer<T>> {
        todo!()
    }
}
