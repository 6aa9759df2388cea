//! Devices.
use crate::{Buffer, CodeObject, Module, Pod, Result};
/// A GPU, or the emulator.
#[derive(Clone)]
pub struct Device {}

impl Device {
    /// An emulated `target`.
    pub fn emulator(target: &str) -> Result<Self> {
        todo!()
    }
    /// An emulator of the first target of `code` that can be emulated.
    pub fn emulator_for(code: &CodeObject) -> Result<Self> {
        todo!()
    }
    /// GPU `index`.
    /// # Safety
    /// Kernels are foreign code.
    pub unsafe fn hip(index: usize) -> Result<Self> {
        todo!()
    }
    /// The first GPU that fits `code`, else the emulator.
    /// # Safety
    /// As for `hip`.
    pub unsafe fn auto(code: &CodeObject) -> Result<Self> {
        todo!()
    }
    /// How many GPUs HIP sees.
    pub fn hip_count() -> Result<usize> {
        crate::backend::hip::count()
    }
    /// `emu` or `hip:N`.
    pub fn id(&self) -> &str {
        todo!()
    }
    /// The product's name.
    pub fn name(&self) -> &str {
        todo!()
    }
    /// The target, with its features.
    pub fn target(&self) -> &str {
        todo!()
    }
    /// Whether this is the emulator.
    pub fn is_emulator(&self) -> bool {
        todo!()
    }
    /// Loads the objects of `code` that fit this device.
    pub fn load(&self, code: &CodeObject) -> Result<Module> {
        todo!()
    }
    /// Copies `data` to a new buffer.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<Buffer<T>> {
        todo!()
    }
    /// Allocates `len` zeroed elements.
    pub fn zeroed<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        todo!()
    }
}
