//! Choosing a device, and allocating on it.

mod buffer;
mod heap;
mod labels;
#[cfg(feature = "capture")]
mod restore;
mod space;

use std::fmt;
use std::sync::{Arc, Mutex};

use hiprun_object::Target;

pub use buffer::Buffer;
pub(crate) use buffer::RawBuffer;
use heap::Heap;
pub use labels::{Call, Label, MemoryKind};
pub(crate) use space::count_bytes;
pub use space::{AddressSpace, Span};

use crate::backend::{Abilities, Backend, Description, Memory, Placement, emulator, hip};
use crate::code::parse_target;
use crate::{CodeObject, Pod, Result};

/// A GPU, or the emulator. Clones are the same device, which stays open until the last clone,
/// [`Module`](crate::Module) and [`Buffer`] of it are dropped.
#[derive(Clone)]
pub struct Device(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub heap: Heap,
    pub spare: Spare,
    pub target: Target,
    /// The labelled memory of a whole program.
    pub space: Option<Arc<AddressSpace>>,
    // Last, so that it outlives the memory above.
    pub backend: Box<dyn Backend>,
}

/// A GPU's last printf buffer with its size, kept because pinning and filling another takes long.
#[derive(Default)]
pub(crate) struct Spare(pub Mutex<Option<(Arc<dyn Memory>, u64)>>);

impl Device {
    fn new(backend: Box<dyn Backend>) -> Result<Self> {
        Self::with_space(backend, None)
    }

    fn with_space(backend: Box<dyn Backend>, space: Option<Arc<AddressSpace>>) -> Result<Self> {
        let target = parse_target(&backend.describe().target)?;
        Ok(Self(Arc::new(Shared {
            heap: Heap::default(),
            spare: Spare::default(),
            target,
            space,
            backend,
        })))
    }

    /// An emulated `target`, such as `gfx942`.
    pub fn emulator(target: &str) -> Result<Self> {
        Self::new(emulator::open(&parse_target(target)?)?)
    }

    /// An emulator of the first target in `code` that can be emulated.
    pub fn emulator_for(code: &CodeObject) -> Result<Self> {
        let targets = code.candidates();
        let usable = targets.iter().find_map(|target| emulator::open(target).ok());
        Self::new(usable.map_or_else(|| emulator::open(targets[0]), Ok)?)
    }

    /// The GPU that HIP numbers `index`.
    ///
    /// # Safety
    /// A kernel on a GPU is foreign code that can write to this process's memory. The caller
    /// promises that every kernel launched on this device stays within its own, and that the HIP
    /// library that gets loaded is sound.
    pub unsafe fn hip(index: usize) -> Result<Self> {
        // SAFETY: the caller makes the same promise.
        Self::new(unsafe { hip::open(index) }?)
    }

    /// The first GPU that `code` has an object for, or else the emulator.
    ///
    /// # Safety
    /// As for [`hip`](Self::hip).
    pub unsafe fn auto(code: &CodeObject) -> Result<Self> {
        (0..hip::count().unwrap_or(0))
            // SAFETY: the caller makes the same promise.
            .filter_map(|index| unsafe { Self::hip(index) }.ok())
            .find(|gpu| code.entries_for(&gpu.0.target).is_ok())
            .map_or_else(|| Self::emulator_for(code), Ok)
    }

    /// How many GPUs HIP sees. An error says why it sees none.
    pub fn hip_count() -> Result<usize> {
        hip::count()
    }

    /// `emu`, or `hip:` and the GPU's number.
    pub fn id(&self) -> &str {
        &self.describe().id
    }

    /// The product's name.
    pub fn name(&self) -> &str {
        &self.describe().name
    }

    /// The target with its features, such as `gfx90a:sramecc+:xnack-`.
    pub fn target(&self) -> &str {
        &self.describe().target
    }

    /// Whether this is the emulator.
    pub fn is_emulator(&self) -> bool {
        self.describe().is_emulator
    }

    /// Copies `data` to a new buffer.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.zeroed(data.len())?;
        buffer.write(0, data)?;
        Ok(buffer)
    }

    /// Allocates a buffer of `len` zeroed elements.
    pub fn zeroed<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        let bytes = (len as u64).saturating_mul(size_of::<T>() as u64);
        let memory = self.0.backend.allocate(bytes, Placement::Device)?;
        Ok(Buffer::new(RawBuffer { memory, bytes, device: self.clone() }))
    }

    pub(crate) fn describe(&self) -> &Description {
        self.0.backend.describe()
    }

    pub(crate) fn abilities(&self) -> Abilities {
        self.describe().abilities
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({} as {})", self.id(), self.target())
    }
}
