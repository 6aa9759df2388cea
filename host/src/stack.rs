//! How much stack a launch gets.

/// How to size the stack of a kernel that recurses, calls through pointers or uses `alloca`.
/// A kernel with a static stack always gets exactly what its descriptor asks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stack {
    /// On the emulator, what the kernel needs, up to the target's maximum. On a GPU, 16 KiB or the
    /// kernel's fixed part, whichever is larger.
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
    /// ROCm up to 6.3 silently cuts a larger dynamic stack to this size.
    pub const ROCM_CUT: u32 = 16384;
}
