//! Kernels and their arguments.

use crate::Descriptor;

/// A kernel, as its metadata and descriptor state it.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Kernel {
    /// The name that HIP looks up; mangled for a C++ kernel.
    pub name: String,
    /// The descriptor's symbol, usually the name and `.kd`.
    pub symbol: String,
    /// Whether users launch it or the loader does.
    pub kind: KernelKind,
    /// The address of the descriptor.
    pub descriptor_address: u64,
    /// The descriptor. It has the LDS and scratch sizes and the dynamic-stack bit.
    pub descriptor: Descriptor,
    /// False if the compiler wrote no instruction at all, as LLVM does for a kernel whose every path
    /// is undefined behaviour. A wave would run on into whatever comes next in the file.
    pub has_code: bool,
    /// The arguments that the caller supplies, in order. Each lies within `kernarg_size`.
    pub args: Vec<Argument>,
    /// The arguments that the runtime supplies. Each lies within `kernarg_size`.
    pub hidden: Vec<HiddenArgument>,
    /// Bytes of all arguments.
    pub kernarg_size: u32,
    /// The alignment that the arguments need.
    pub kernarg_align: u32,
    /// The most threads that a block may have.
    pub max_block: u32,
    /// The only block shape that the kernel accepts, if it has one.
    pub required_block: Option<[u32; 3]>,
    /// The most blocks in each dimension, from `amdgpu_max_num_work_groups`.
    pub max_grid: [Option<u32>; 3],
    /// Whether the kernel assumes that no block is partial.
    pub uniform_blocks: bool,
    /// Lanes in a wave, by the metadata.
    pub wave_size: u32,
    /// Scalar registers.
    pub sgprs: u32,
    /// Vector registers, without AGPRs. If the kernel has AGPRs and the compiler left no
    /// `NAME.num_vgpr` symbol, this is only an upper bound.
    pub vgprs: u32,
    /// Accumulation registers, on targets that have them.
    pub agprs: Option<u32>,
    /// Spills of scalar registers.
    pub sgpr_spills: u32,
    /// Spills of vector registers.
    pub vgpr_spills: u32,
    /// The source language, where stated. HIP kernels built with device libraries say "OpenCL C".
    pub language: Option<String>,
}

impl Kernel {
    /// The address of the first instruction.
    pub fn entry_address(&self) -> u64 {
        self.descriptor_address.wrapping_add_signed(self.descriptor.entry_offset)
    }

    /// Where a wave starts: past the header of a kernel whose arguments are preloaded.
    pub fn start_address(&self) -> u64 {
        self.entry_address().wrapping_add(self.descriptor.preload_header())
    }

    /// Where a hidden argument is, if the kernel asks for it.
    ///
    /// Code object v4 has one slot for the printf and hostcall buffers, and lists one or the other.
    pub fn hidden_offset(&self, kind: Hidden) -> Option<u32> {
        self.hidden.iter().find(|arg| arg.kind == kind).map(|arg| arg.offset)
    }
}

/// Who launches a kernel.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KernelKind {
    /// The user.
    Normal,
    /// The loader, on one thread, to construct globals.
    Init,
    /// The loader, on one thread, to destroy globals.
    Fini,
}

/// An argument that the caller supplies.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Argument {
    /// How it is passed.
    pub kind: ArgumentKind,
    /// Its offset among the arguments.
    pub offset: u32,
    /// Its size in bytes.
    pub size: u32,
    /// Its name in the source, where the compiler kept it.
    pub name: Option<String>,
    /// Its type in the source, for OpenCL. [`Kernel::parameters`] covers C++ too.
    pub type_name: Option<String>,
    /// The alignment of the LDS that an [`ArgumentKind::DynamicShared`] points to.
    pub pointee_align: Option<u32>,
}

/// How an argument is passed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ArgumentKind {
    /// A scalar, vector or struct.
    Value,
    /// A pointer to global memory.
    Buffer,
    /// The offset of dynamic LDS: OpenCL's local pointer.
    DynamicShared,
    /// An image, sampler, pipe or queue, by its name in the metadata.
    Other(String),
}

impl ArgumentKind {
    pub(crate) fn from_name(name: &str) -> Self {
        let known = [Self::Value, Self::Buffer, Self::DynamicShared];
        known
            .into_iter()
            .find(|kind| kind.name() == name)
            .unwrap_or_else(|| Self::Other(name.to_owned()))
    }

    /// The `.value_kind` in the metadata.
    pub fn name(&self) -> &str {
        match self {
            Self::Value => "by_value",
            Self::Buffer => "global_buffer",
            Self::DynamicShared => "dynamic_shared_pointer",
            Self::Other(name) => name,
        }
    }
}

/// An argument that the runtime supplies.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct HiddenArgument {
    /// What belongs there.
    pub kind: Hidden,
    /// Its offset among the arguments.
    pub offset: u32,
    /// Its size in bytes.
    pub size: u32,
}

/// What a hidden argument holds. A number is a dimension: 0 for x, up to 2.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hidden {
    /// Whole blocks in the grid.
    BlockCount(usize),
    /// Threads in a block.
    GroupSize(usize),
    /// Threads in the partial block.
    Remainder(usize),
    /// OpenCL's global offset.
    GlobalOffset(usize),
    /// How many dimensions the grid has.
    GridDims,
    /// The address of the printf buffer.
    PrintfBuffer,
    /// The address of the hostcall buffer.
    HostcallBuffer,
    /// The state of a cooperative launch.
    MultigridSync,
    /// The state of device `malloc`.
    Heap,
    /// OpenCL's default device queue.
    DefaultQueue,
    /// OpenCL's link to an enqueuing kernel.
    CompletionAction,
    /// Bytes of dynamic LDS.
    DynamicLdsSize,
    /// The high half of the scratch aperture.
    PrivateBase,
    /// The high half of the LDS aperture.
    SharedBase,
    /// The address of the HSA queue.
    QueuePtr,
    /// Padding.
    None,
    /// A kind newer than this crate.
    Unknown,
}

impl Hidden {
    /// The kind that a `.value_kind` names, if it is a hidden one.
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        let name = name.strip_prefix("hidden_")?;
        let dimension = ["_x", "_y", "_z"].iter().position(|suffix| name.ends_with(suffix));
        let stem = dimension.map_or(name, |_| &name[..name.len() - 2]);
        Some(match (stem, dimension) {
            ("block_count", Some(dimension)) => Self::BlockCount(dimension),
            ("group_size", Some(dimension)) => Self::GroupSize(dimension),
            ("remainder", Some(dimension)) => Self::Remainder(dimension),
            ("global_offset", Some(dimension)) => Self::GlobalOffset(dimension),
            ("grid_dims", None) => Self::GridDims,
            ("printf_buffer", None) => Self::PrintfBuffer,
            ("hostcall_buffer", None) => Self::HostcallBuffer,
            ("multigrid_sync_arg", None) => Self::MultigridSync,
            ("heap_v1", None) => Self::Heap,
            ("default_queue", None) => Self::DefaultQueue,
            ("completion_action", None) => Self::CompletionAction,
            ("dynamic_lds_size", None) => Self::DynamicLdsSize,
            ("private_base", None) => Self::PrivateBase,
            ("shared_base", None) => Self::SharedBase,
            ("queue_ptr", None) => Self::QueuePtr,
            ("none", None) => Self::None,
            _ => Self::Unknown,
        })
    }
}
