//! Typed device memory.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::backend::Memory;
use crate::{Device, Misfit, Pod, Result};

/// An array in a device's memory, freed on drop. [`Device::upload`] and [`Device::zeroed`] make
/// one, and [`Module::global`](crate::Module::global) gives a global variable as one.
pub struct Buffer<T> {
    pub(crate) raw: RawBuffer,
    element: PhantomData<fn() -> T>,
}

/// A buffer without its element type.
#[derive(Clone)]
pub(crate) struct RawBuffer {
    pub device: Device,
    pub memory: Arc<dyn Memory>,
    pub bytes: u64,
}

impl<T: Pod> Buffer<T> {
    pub(crate) fn new(raw: RawBuffer) -> Self {
        const { assert!(size_of::<T>() > 0, "a buffer's elements must have a size") };
        Self { raw, element: PhantomData }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.raw.bytes as usize / size_of::<T>()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.raw.bytes == 0
    }

    /// The address that kernels see, for a pointer inside a struct or another buffer.
    pub fn address(&self) -> u64 {
        self.raw.memory.address()
    }

    /// Copies all elements to the host.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut data = bytemuck::zeroed_vec(self.len());
        self.read(0, &mut data)?;
        Ok(data)
    }

    /// Fills `into` with the elements from index `start` on.
    pub fn read(&self, start: usize, into: &mut [T]) -> Result<()> {
        let offset = self.offset(start, into.len())?;
        self.raw.memory.read(offset, bytemuck::cast_slice_mut(into))
    }

    /// Overwrites the elements from index `start` on.
    pub fn write(&mut self, start: usize, from: &[T]) -> Result<()> {
        let offset = self.offset(start, from.len())?;
        self.raw.memory.write(offset, bytemuck::cast_slice(from))
    }

    /// Has [`FindingKind::Uninitialised`](crate::FindingKind::Uninitialised) take the contents for
    /// junk, until they are written or a launch runs without that checker. The bytes stay as they are.
    pub fn mark_uninit(&mut self) {
        self.raw.memory.mark_unset();
    }

    fn offset(&self, start: usize, count: usize) -> Result<u64, Misfit> {
        match start.checked_add(count) {
            Some(end) if end <= self.len() => Ok((start * size_of::<T>()) as u64),
            _ => Err(Misfit::Range { start, count, len: self.len() }),
        }
    }
}

impl<T: Pod> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer({} elements at {:#x})", self.len(), self.address())
    }
}
