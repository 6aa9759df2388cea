//! Checking a launch against its kernel and its device. HIP checks less, and some of its refusals
//! read like crashes.

use std::sync::Arc;

use hiprun_object::{ArgumentKind, Hidden, Kernel, Parameter};

use super::Settings;
use super::args::Passed;
use crate::backend::{Backend, Description, Memory, Placement};
use crate::{Device, Dim3, Error, Misfit, Result, StackUse};

/// More host threads than any machine has cores would only fail to start.
const MAX_THREADS: usize = 1024;

/// A launch that fits.
pub(crate) struct Plan<'a> {
    pub kernel: &'a Kernel,
    pub grid: Dim3,
    pub block: Dim3,
    /// What the caller asked for, then the memory behind local pointers.
    pub dynamic_lds: u32,
    /// The kernarg segment, with the explicit arguments in place.
    pub kernarg: Vec<u8>,
    pub stack: StackUse,
    /// Host threads, for the emulator.
    pub threads: usize,
}

impl<'a> Plan<'a> {
    pub fn new(device: &Device, kernel: &'a Kernel, settings: &Settings) -> Result<Self> {
        let limits = device.describe();
        check_support(limits, kernel)?;
        if settings.wishes.checks != Default::default() && !limits.abilities.sees_writes {
            return Err(Misfit::NoCheckers { device: limits.id.clone() }.into());
        }
        if settings.origins && !limits.abilities.sees_writes {
            return Err(Misfit::NoOrigins { device: limits.id.clone() }.into());
        }
        let grid = settings.grid.unwrap_or(1.into());
        let block = check_shape(limits, kernel, grid, settings.block)?;
        let fixed = u64::from(kernel.descriptor.lds_size);
        let mut lds_end = settings.shared.saturating_add(fixed);
        let mut kernarg = match &settings.packed {
            Some(packed) => packed.clone(),
            None => pack(device, kernel, settings, &mut lds_end)?,
        };
        kernarg.resize(kernel.kernarg_size as usize, 0);
        let dynamic_lds = check_lds(limits, kernel, lds_end - fixed)?;
        let stack = StackUse::choose(device, kernel, settings.stack)?;
        if let Some(bytes) = settings.printf_buffer {
            crate::print::check_size(bytes)?;
        }
        let threads = match settings.threads {
            _ if !limits.abilities.uses_host_threads || grid.count() == 1 => 1,
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            threads => threads,
        };
        let threads = threads.min(grid.count().min(MAX_THREADS as u64) as usize);
        Ok(Self { kernel, grid, block, dynamic_lds, kernarg, stack, threads })
    }

    /// The most waves of this launch that can be in flight at once.
    pub fn resident_waves(&self, limits: &Description) -> u64 {
        let per_block = self.block.count().div_ceil(self.kernel.descriptor.wave_size().into());
        self.grid.count().saturating_mul(per_block).min(limits.resident_waves.into())
    }

    /// What the hidden argument of a cooperative launch points to: ROCm's `mg_info`, which holds the
    /// counter of the grid's barrier. All of it starts as zero but the number of blocks.
    pub fn grid_barrier(&self, backend: &dyn Backend) -> Result<Arc<dyn Memory>> {
        const BYTES: u64 = 48;
        const BLOCK_COUNT: u64 = 40;
        let memory = backend.allocate(BYTES, Placement::Device)?;
        let blocks = u32::try_from(self.grid.count()).unwrap_or(u32::MAX);
        memory.write(BLOCK_COUNT, &blocks.to_le_bytes())?;
        Ok(memory)
    }

    /// The whole kernarg segment. `address_of` supplies the hidden arguments that are no facts of
    /// the launch's shape.
    pub fn with_hidden(
        &self,
        mut address_of: impl FnMut(Hidden) -> Result<u64>,
    ) -> Result<Vec<u8>> {
        let grid = <[u32; 3]>::from(self.grid);
        let block = <[u32; 3]>::from(self.block);
        let mut kernarg = self.kernarg.clone();
        for arg in &self.kernel.hidden {
            let value = match arg.kind {
                Hidden::BlockCount(axis) => grid[axis].into(),
                Hidden::GroupSize(axis) => block[axis].into(),
                Hidden::GridDims => 3,
                Hidden::DynamicLdsSize => self.dynamic_lds.into(),
                other => address_of(other)?,
            };
            let bytes = &value.to_le_bytes()[..arg.size.min(8) as usize];
            kernarg[arg.offset as usize..][..bytes.len()].copy_from_slice(bytes);
        }
        Ok(kernarg)
    }
}

pub(crate) fn check_support(limits: &Description, kernel: &Kernel) -> Result<()> {
    let name = || kernel.plain_name().into_owned();
    if !kernel.has_code {
        return Err(Error::NoCode { kernel: name() });
    }
    let explicit = kernel.args.iter().find_map(|arg| match &arg.kind {
        ArgumentKind::Other(kind) => Some(kind.as_str()),
        _ => None,
    });
    if let Some(kind) = explicit.or(kernel.hidden_offset(Hidden::Unknown).map(|_| "hidden_*")) {
        return Err(Error::UnsupportedArgument { kernel: name(), kind: kind.to_owned() });
    }
    if !limits.host_atomics && kernel.hidden_offset(Hidden::HostcallBuffer).is_some() {
        return Err(Error::NoHostAtomics { kernel: name(), device: limits.id.clone() });
    }
    Ok(())
}

pub(crate) fn check_lds(
    limits: &Description,
    kernel: &Kernel,
    dynamic: u64,
) -> Result<u32, Misfit> {
    let fixed = kernel.descriptor.lds_size;
    let max = limits.lds_bytes;
    if dynamic.saturating_add(fixed.into()) > max.into() {
        return Err(Misfit::SharedTooLarge { fixed, dynamic, max });
    }
    Ok(dynamic as u32)
}

/// Returns the block, or the kernel's default for `None`.
pub(crate) fn check_shape(
    limits: &Description,
    kernel: &Kernel,
    grid: Dim3,
    block: Option<Dim3>,
) -> Result<Dim3, Misfit> {
    let block = block.or(kernel.required_block.map(Dim3::from)).unwrap_or(1.into());
    let name = || kernel.plain_name().into_owned();
    if grid.count() == 0 || block.count() == 0 {
        return Err(Misfit::Empty { grid, block });
    }
    if let Some(required) =
        kernel.required_block.map(Dim3::from).filter(|&required| required != block)
    {
        return Err(Misfit::RequiredBlock { kernel: name(), block, required });
    }
    let max = kernel.max_block.min(limits.max_block_threads);
    if block.count() > max.into() {
        return Err(Misfit::BlockTooLarge { kernel: name(), block, max });
    }
    let blocks = <[u32; 3]>::from(grid);
    let threads = <[u32; 3]>::from(block);
    let device_max = <[u32; 3]>::from(limits.max_grid);
    for (index, axis) in ['x', 'y', 'z'].into_iter().enumerate() {
        // The dispatch packet counts threads in 32 bits.
        let max = device_max[index]
            .min(u32::MAX / threads[index])
            .min(kernel.max_grid[index].unwrap_or(u32::MAX));
        if blocks[index] > max {
            return Err(Misfit::GridTooLarge { grid, block, axis, max });
        }
    }
    Ok(block)
}

/// Places the explicit arguments, and the memory of local pointers from `lds_end` on.
fn pack(
    device: &Device,
    kernel: &Kernel,
    settings: &Settings,
    lds_end: &mut u64,
) -> Result<Vec<u8>, Misfit> {
    let wanted = kernel.args.len();
    let found = settings.args.len();
    if wanted != found {
        return Err(Misfit::ArgumentCount { signature: kernel.signature(), wanted, found });
    }
    let mut kernarg = vec![0; kernel.kernarg_size as usize];
    for (index, (parameter, arg)) in kernel.parameters().iter().zip(&settings.args).enumerate() {
        let slot = parameter.argument;
        let bytes = match &arg.0 {
            Passed::Integer(bytes) | Passed::Float(bytes) | Passed::Bytes(bytes) => bytes.clone(),
            Passed::Buffer(buffer) if !buffer.device.is(device) => {
                return Err(Misfit::ForeignBuffer { index });
            }
            Passed::Buffer(buffer) => buffer.memory.address().to_le_bytes().to_vec(),
            Passed::Local(bytes) => {
                let align = slot.pointee_align.unwrap_or(16).max(1).into();
                let start = lds_end.checked_next_multiple_of(align).unwrap_or(u64::MAX);
                *lds_end = start.saturating_add((*bytes).into());
                (start as u32).to_le_bytes().to_vec()
            }
        };
        if bytes.len() != slot.size as usize || !accepts(parameter, &arg.0) {
            let wanted = describe(parameter);
            let found = arg.0.to_string();
            return Err(Misfit::Argument { signature: kernel.signature(), index, wanted, found });
        }
        kernarg[slot.offset as usize..][..bytes.len()].copy_from_slice(&bytes);
    }
    Ok(kernarg)
}

/// Whether the kinds agree, as far as the file tells the parameter's.
fn accepts(parameter: &Parameter<'_>, passed: &Passed) -> bool {
    let is_float = parameter.scalar.map(is_float);
    match (&parameter.argument.kind, passed) {
        (ArgumentKind::DynamicShared, passed) => matches!(passed, Passed::Local(_)),
        (_, Passed::Local(_)) | (ArgumentKind::Buffer, Passed::Float(_)) => false,
        (_, Passed::Bytes(_)) => true,
        (_, Passed::Buffer(_) | Passed::Integer(_)) => is_float != Some(true),
        (_, Passed::Float(_)) => is_float != Some(false),
    }
}

fn is_float(scalar: hiprun_object::Scalar) -> bool {
    use hiprun_object::Scalar::{Bf16, F16, F32, F64};
    matches!(scalar, F16 | Bf16 | F32 | F64)
}

fn describe(parameter: &Parameter<'_>) -> String {
    let size = parameter.argument.size;
    match (&parameter.argument.kind, &parameter.type_name) {
        (ArgumentKind::Buffer, _) => "a buffer".to_owned(),
        (ArgumentKind::DynamicShared, _) => "a size of local memory".to_owned(),
        (_, Some(name)) => format!("a `{name}` of {size} bytes"),
        (_, None) => format!("a value of {size} bytes"),
    }
}
