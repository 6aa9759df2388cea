//! HIP's failures, as sentences.

use std::path::PathBuf;

/// Why HIP could not do something.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum HipError {
    /// No ROCm installation was found.
    #[error(
        "the HIP runtime (libamdhip64) was not found in ROCM_PATH, on the library path or in /opt/rocm; \
         install ROCm, or name the file in HIPRUN_HIP_LIBRARY"
    )]
    NoLibrary,
    /// The system's loader refused a file that should be the runtime.
    #[error("cannot load the HIP runtime {}: {reason}", path.display())]
    #[non_exhaustive]
    BadLibrary { path: PathBuf, reason: String },
    /// The library is not HIP, or is too old.
    #[error("{} has no function `{function}`; hiprun needs libamdhip64 from ROCm 5.2 or later", path.display())]
    #[non_exhaustive]
    MissingFunction { path: PathBuf, function: &'static str },
    /// The runtime works, but sees no GPU.
    #[error(
        "HIP sees no AMD GPU; check that the amdgpu driver is loaded, that you may open /dev/kfd, \
         and that HIP_VISIBLE_DEVICES and ROCR_VISIBLE_DEVICES do not hide it"
    )]
    NoGpu,
    /// There are fewer GPUs than the index needs.
    #[error("there is no hip:{index}: HIP sees {count} GPU{}, numbered from 0", if *count == 1 { "" } else { "s" })]
    #[non_exhaustive]
    NoSuchGpu { index: usize, count: usize },
    /// The runtime would crash when it compiles its own kernels.
    #[error("HIP {version} needs a folder for temporary files, but TMPDIR names {}, in which none can be made", path.display())]
    #[non_exhaustive]
    NoTempDir { path: PathBuf, version: String },
    /// An allocation failed.
    #[error("HIP could not allocate {bytes} bytes of {} memory", if *host { "pinned host" } else { "GPU" })]
    #[non_exhaustive]
    OutOfMemory { bytes: u64, host: bool },
    /// The runtime did not take the object for this GPU.
    #[error(
        "HIP {version} refused the {object} code object for this {gpu}; compile it with --offload-arch={} \
         and a code object version that this ROCm knows",
        gpu.split(':').next().unwrap_or(gpu)
    )]
    #[non_exhaustive]
    ObjectRefused { object: String, gpu: String, version: String },
    /// The runtime does not know a kernel or variable of the object.
    #[error("HIP cannot find `{name}` in the code object; it sees only symbols that are exported")]
    #[non_exhaustive]
    NoSymbol { name: String },
    /// `hipDeviceSetLimit` refused a size, or did not keep it.
    #[error("HIP {version} does not accept a stack of {bytes} bytes per thread")]
    #[non_exhaustive]
    StackRefused { bytes: u32, version: String },
    /// An earlier kernel faulted, or was left running.
    #[error(
        "the GPU cannot be used again by this process, since a kernel on it faulted or could not be stopped"
    )]
    Lost,
    /// Any other call failed. `code` is its `hipError_t`.
    #[error("{call} failed: {} (HIP error {code})", meaning(*code))]
    #[non_exhaustive]
    Call { call: &'static str, code: i32 },
}

/// The values of `hipError_t` that the back end acts on.
pub(crate) mod code {
    pub const INVALID_VALUE: i32 = 1;
    pub const OUT_OF_MEMORY: i32 = 2;
    pub const NO_DEVICE: i32 = 100;
    pub const INVALID_DEVICE: i32 = 101;
    pub const INVALID_IMAGE: i32 = 200;
    pub const NO_BINARY_FOR_GPU: i32 = 209;
    pub const INVALID_KERNEL_FILE: i32 = 218;
    pub const OBJECT_INIT_FAILED: i32 = 303;
    pub const NOT_FOUND: i32 = 500;
    pub const ILLEGAL_ADDRESS: i32 = 700;
    pub const ASSERT: i32 = 710;
    pub const LAUNCH_FAILURE: i32 = 719;
    pub const NOT_SUPPORTED: i32 = 801;
    pub const UNKNOWN: i32 = 999;
}

/// `hipGetErrorString` gives no more than the code's name on some releases.
pub(crate) fn meaning(code: i32) -> &'static str {
    match code {
        code::INVALID_VALUE => "a value is out of the range that this GPU accepts",
        code::OUT_OF_MEMORY => "there is not enough memory",
        3 | 4 => "the runtime could not start, or has shut down",
        9 => "the grid or the block does not fit this GPU",
        35 => "the amdgpu driver is older than this runtime needs",
        code::NO_DEVICE => "there is no AMD GPU",
        code::INVALID_DEVICE => "the GPU is not usable",
        code::INVALID_IMAGE | code::INVALID_KERNEL_FILE => "the code object is not valid",
        code::NO_BINARY_FOR_GPU => "the code object is not for this GPU",
        214 => "the GPU had a memory error that ECC could not correct",
        215 => "this runtime lacks that limit",
        code::OBJECT_INIT_FAILED => "the code object could not be linked and loaded",
        400 => "a handle is no longer valid",
        401 => "the runtime could not dispatch the kernel; AMD_LOG_LEVEL=1 makes it say why",
        code::NOT_FOUND => "a symbol is missing",
        code::ILLEGAL_ADDRESS => "the kernel accessed memory that it may not use",
        701 => "the launch needs more registers, shared memory or stack than the GPU has",
        702 => "the driver stopped the kernel for running too long",
        code::ASSERT => "an assertion in the kernel failed",
        code::LAUNCH_FAILURE => "the kernel could not start, or raised an exception",
        code::NOT_SUPPORTED => "this GPU or runtime does not support it",
        _ => "the runtime gave an unusual error; AMD_LOG_LEVEL=1 makes it say more",
    }
}
