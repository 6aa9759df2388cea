//! How much stack a launch gets.

use hiprun_object::Kernel;

use crate::backend::ROCM_STACK_CUT;
use crate::{Device, Misfit};

/// How to size the stack of a kernel that recurses, calls through pointers or uses `alloca`.
/// A kernel with a static stack always gets exactly what its descriptor asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stack {
    /// On the emulator, what the kernel needs, up to the target's maximum. On a GPU, 16 KiB or
    /// twice the kernel's fixed part, whichever is larger.
    #[default]
    Auto,
    /// On a GPU, first run the launch silently on the emulator with copies of the arguments, then
    /// use that peak with a margin. On the emulator, the same as `Auto`.
    Measure,
    /// This many bytes per thread in all, or the kernel's fixed part if that is larger.
    Bytes(u64),
}

/// The stack of one launch, in bytes per thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StackUse {
    /// Whether the kernel's descriptor asks for a dynamic stack.
    pub dynamic: bool,
    /// The part that the compiler could count.
    pub fixed: u32,
    /// What each thread was allowed.
    pub limit: u32,
    /// The most that any thread used: known on the emulator, and on a GPU after
    /// [`Stack::Measure`]. It holds for this input and is no bound for others.
    pub peak: Option<u32>,
}

impl StackUse {
    /// The stack that HIP gives unless `hipDeviceSetLimit` is called.
    pub const HIP_DEFAULT: u32 = 1024;

    /// The stack for a launch that has not been measured.
    pub(crate) fn choose(device: &Device, kernel: &Kernel, stack: Stack) -> Result<Self, Misfit> {
        let dynamic = kernel.descriptor.dynamic_stack;
        let fixed = kernel.descriptor.private_size;
        let max = device.0.target.max_stack();
        let wanted = match stack {
            _ if !dynamic => 0,
            Stack::Bytes(bytes) => bytes,
            _ if device.abilities().measures_stack => max.into(),
            _ => fixed
                .saturating_mul(2)
                .clamp(ROCM_STACK_CUT, device.abilities().largest_stack)
                .into(),
        };
        match wanted.max(fixed.into()) {
            bytes if bytes > max.into() => {
                Err(Misfit::StackTooLarge { bytes, max, target: device.target().to_owned() })
            }
            bytes => Ok(Self { dynamic, fixed, limit: bytes as u32, peak: None }),
        }
    }

    /// The stack for a GPU after the emulator used `peak`: a quarter more, since timing may lead a
    /// kernel down other paths. The margin never takes it past `largest`.
    pub(crate) fn measured(self, peak: u32, largest: u32) -> Self {
        let with_margin = (peak + (peak / 4).max(256)).next_multiple_of(16).min(largest);
        Self { limit: with_margin.max(peak).max(self.fixed), peak: Some(peak), ..self }
    }
}
