//! A kernel launch: checked and copied when the program asks for it, and run later.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use hiprun::internal::LaunchExt;
use hiprun::internal::capture::{Ended, Ending, Head, Pinned, Subject};
use hiprun::{Dim3, End, Error, Misfit, Stack};
use hiprun_object::{ArgumentKind, Kernel};

use super::caller::CallStack;
use super::console::Hold;
use super::execution::{self, StackLimit};
use super::registry::{FUNCTIONS, Function};
use super::saving::{self, Keep, Saving};
use super::work::Work;
use super::{Failure, Result, device, process, require, turns};
use crate::abi::*;
use crate::loader;

#[derive(Clone, Copy)]
pub struct Shape {
    /// In blocks, of which the last in each dimension may be partial.
    grid: Dim3,
    block: Dim3,
    /// The grid in threads, if it has a partial block.
    threads: Option<Dim3>,
    shared: u64,
    is_cooperative: bool,
}

impl Shape {
    pub fn new(grid: dim3, block: dim3, shared: u64) -> Self {
        Self::of_blocks([grid.x, grid.y, grid.z], [block.x, block.y, block.z], shared)
    }

    pub fn of_blocks(grid: [u32; 3], block: [u32; 3], shared: u64) -> Self {
        Self {
            grid: grid.into(),
            block: block.into(),
            threads: None,
            shared,
            is_cooperative: false,
        }
    }

    /// As in HIP, a block shrinks to a grid that is smaller than it.
    pub fn of_threads(threads: [u32; 3], block: [u32; 3], shared: u64) -> Self {
        let block: [u32; 3] = std::array::from_fn(|axis| block[axis].min(threads[axis].max(1)));
        let grid: [u32; 3] = std::array::from_fn(|axis| threads[axis].div_ceil(block[axis].max(1)));
        let has_partial_blocks = (0..3).any(|axis| !threads[axis].is_multiple_of(block[axis]));
        Self {
            grid: grid.into(),
            block: block.into(),
            threads: has_partial_blocks.then(|| threads.into()),
            shared,
            is_cooperative: false,
        }
    }

    pub fn cooperative(self, is_cooperative: bool) -> Self {
        Self { is_cooperative, ..self }
    }

    /// The grid and the block.
    pub fn extents(&self) -> [[u32; 3]; 2] {
        [self.grid.into(), self.block.into()]
    }

    /// What a capture says of a launch of this shape, before any address is known.
    pub fn head(
        &self,
        launch: u64,
        kernel: &Kernel,
        device: String,
        target: String,
        stack: Option<u64>,
    ) -> Head {
        Head {
            launch,
            program: saving::program_name(),
            device,
            target,
            kernel: kernel.name.clone(),
            grid: self.grid,
            block: self.block,
            threads: self.threads,
            shared: self.shared,
            stack,
            is_cooperative: self.is_cooperative,
            base: None,
            heap: None,
        }
    }
}

/// The other attributes are hints.
pub fn is_cooperative(attributes: In<hipLaunchAttribute>, count: u32) -> Result<bool> {
    let attributes = attributes.to_vec(count as usize)?;
    Ok(attributes.iter().any(|it| it.id == hipLaunchAttributeCooperative && it.val[0] != 0))
}

/// The ways in which a program passes a kernel's arguments.
pub enum Arguments<'a> {
    /// A pointer to each.
    Each(In<In<u8>>),
    /// Laid out as the kernel reads them. As in HIP, their stated size is not looked at.
    Packed(In<u8>),
    Collected(&'a [u8]),
}

impl Arguments<'_> {
    /// `extra` is a list of keys and values.
    pub fn either(each: In<In<u8>>, extra: In<In<u8>>) -> Result<Self> {
        if extra.is_null() {
            return Ok(Self::Each(each));
        }
        require(each.is_null(), hipErrorInvalidValue)?;
        let mut packed = In::NULL;
        let mut index = 0;
        loop {
            match extra.at(index)?.address() {
                HIP_LAUNCH_PARAM_BUFFER_POINTER => packed = extra.at(index + 1)?,
                HIP_LAUNCH_PARAM_BUFFER_SIZE => {}
                HIP_LAUNCH_PARAM_END => return Ok(Self::Packed(packed)),
                _ => return Err(hipErrorInvalidValue.into()),
            }
            index += 2;
        }
    }

    pub fn copy_for(&self, kernel: &Kernel) -> Result<Vec<u8>> {
        let end = kernel.args.iter().map(|argument| argument.offset + argument.size).max();
        let mut packed = vec![0; end.unwrap_or(0) as usize];
        for (index, argument) in kernel.args.iter().enumerate() {
            if argument.kind == ArgumentKind::DynamicShared {
                return Err(Failure::lacking("OpenCL's local pointers as arguments under HIP"));
            }
            let offset = argument.offset as usize;
            let size = argument.size as usize;
            let value = match self {
                Self::Each(pointers) => pointers.at(index)?.bytes(0, size)?,
                Self::Packed(bytes) => bytes.bytes(offset, size)?,
                Self::Collected(bytes) => {
                    bytes.get(offset..offset + size).ok_or(hipErrorInvalidValue)?
                }
            };
            packed[offset..][..size].copy_from_slice(value);
        }
        Ok(packed)
    }
}

pub struct KernelLaunch {
    key: Handle,
    function: Arc<Function>,
    shape: Shape,
    arguments: Vec<u8>,
    /// A pointer to each of the arguments, once the program has asked for them.
    pointers: OnceLock<Vec<In<u8>>>,
}

/// A launch in a stream.
pub struct QueuedLaunch {
    launch: Arc<KernelLaunch>,
    /// Counts the launches of the process from 0.
    number: u64,
    /// For a kernel with a dynamic stack, unless `--stack` decides.
    stack_limit: Option<StackLimit>,
    hold: Hold,
}

impl KernelLaunch {
    /// Checks a launch, and copies its arguments.
    pub fn work(key: Handle, shape: Shape, arguments: Arguments<'_>) -> Result<Work> {
        require(key != 0, hipErrorInvalidHandle)?;
        let function = FUNCTIONS.get(key).map_err(|unknown| {
            Failure::explained(
                unknown.status,
                format_args!("{key:#x} is no kernel that the program has loaded"),
            )
        })?;
        let (module, index) = function.locate()?;
        let kernel = function.kernel()?;
        module.check(index, shape.grid, shape.block, shape.shared).map_err(refusal)?;
        if shape.threads.is_some() {
            if !kernel.uniform_blocks {
                return Err(Failure::lacking("grids that end in a partial block"));
            }
            let message = format!(
                "`{}` was compiled for whole blocks, and the grid ends in a partial one",
                kernel.plain_name()
            );
            return Err(Failure::explained(hipErrorInvalidValue, message));
        }
        if shape.is_cooperative {
            let per_unit =
                device::get()?.blocks_per_unit(kernel, count(shape.block) as u32, shape.shared);
            let most = u64::from(per_unit * device::COMPUTE_UNITS);
            if count(shape.grid) > most {
                let message = format!(
                    "the device holds {most} such blocks at once, and the grid has {}",
                    count(shape.grid)
                );
                return Err(Failure::explained(hipErrorCooperativeLaunchTooLarge, message));
            }
        }
        let arguments = arguments.copy_for(kernel)?;
        Ok(Work::Kernel(Arc::new(Self {
            key,
            function,
            shape,
            arguments,
            pointers: OnceLock::new(),
        })))
    }

    /// The arguments stay in place for as long as the launch is a node's.
    pub fn describe(&self) -> Result<hipKernelNodeParams> {
        let arguments = self.function.kernel()?.args.iter();
        let pointers =
            arguments.map(|argument| In::lend(&self.arguments[argument.offset as usize..]));
        let [grid, block] =
            [self.shape.grid, self.shape.block].map(|Dim3 { x, y, z }| dim3 { x, y, z });
        Ok(hipKernelNodeParams {
            blockDim: block,
            extra: In::NULL,
            func: self.key,
            gridDim: grid,
            kernelParams: In::lend(self.pointers.get_or_init(|| pointers.collect())),
            sharedMemBytes: self.shape.shared as u32,
        })
    }

    pub fn queue(self: Arc<Self>) -> QueuedLaunch {
        let is_dynamic = self.function.kernel().is_ok_and(|kernel| kernel.descriptor.dynamic_stack);
        let stack_limit = (is_dynamic && process::session().stack.is_none()).then(|| StackLimit {
            bytes: device::STACK_LIMIT.load(Relaxed),
            launched_at: CallStack::capture(),
        });
        QueuedLaunch {
            launch: self,
            number: saving::count_launch(),
            stack_limit,
            hold: Hold::now(),
        }
    }
}

impl QueuedLaunch {
    pub fn run(self) -> Result {
        match saving::wish(self.number, self.launch.function.kernel()?) {
            Some(keep) => self.run_and_save(keep),
            None => {
                let _turn = turns::shared();
                self.execute().map(drop)
            }
        }
    }

    fn run_and_save(&self, keep: Keep) -> Result {
        let turn = if keep == Keep::Always { turns::alone() } else { turns::unguarded() };
        let begun = turn.reading(|| {
            let (subject, memory) = self.subject()?;
            let saving =
                Saving::begin(keep, subject, &mut |area, at, into| memory.read(area, at, into));
            Ok::<_, Failure>(saving.map(|saving| (saving, memory)))
        })?;
        let end = self.execute();
        if let Some((saving, memory)) = begun {
            turn.reading(|| {
                let ended = end.as_ref().map_or(Ended::Stopped, Ended::from);
                let is_overlapped = ended == Ended::Finished && turn.is_overlapped();
                let ending = Ending { ended, is_overlapped };
                saving.finish(&ending, &mut |area, at, into| memory.read(area, at, into));
            });
        }
        end.map(drop)
    }

    fn subject(&self) -> Result<(Subject, Pinned)> {
        let KernelLaunch { function, shape, arguments, .. } = &*self.launch;
        let (module, _) = function.locate()?;
        let kernel = function.kernel()?;
        let stack = match process::session().stack {
            Some(Stack::Bytes(bytes)) => kernel.descriptor.dynamic_stack.then_some(bytes),
            _ => self.stack_limit.as_ref().map(|limit| limit.bytes),
        };
        let device = module.device();
        let head =
            shape.head(self.number, kernel, device.id().into(), device.target().into(), stack);
        Subject::on_emulator(head, arguments.clone(), module)
            .map_err(|error| Failure::ours(hipErrorSharedObjectInitFailed, error))
    }

    fn execute(&self) -> Result<End> {
        let KernelLaunch { function, shape, arguments, .. } = &*self.launch;
        let (module, index) = function.locate()?;
        let launch = module
            .launch(index, arguments.clone())
            .grid(shape.grid)
            .block(shape.block)
            .shared(shape.shared)
            .cooperative(shape.is_cooperative);
        execution::run(launch, self.hold, self.stack_limit.as_ref(), Some(self.number))
    }
}

fn count(shape: Dim3) -> u64 {
    (u64::from(shape.x) * u64::from(shape.y)).saturating_mul(shape.z.into())
}

/// HIP's code for a launch that does not fit. HIP 7 exchanged two of them.
fn refusal(error: Error) -> Failure {
    let [no_blocks, too_many_threads] = match loader::release() {
        ..7 => [hipErrorInvalidConfiguration, hipErrorInvalidValue],
        _ => [hipErrorInvalidValue, hipErrorInvalidConfiguration],
    };
    let status = match &error {
        Error::Misfit(Misfit::Empty { grid, .. }) if count(*grid) == 0 => no_blocks,
        Error::Misfit(Misfit::BlockTooLarge { block, .. })
            if count(*block) > device::MAX_BLOCK.into() =>
        {
            too_many_threads
        }
        Error::Misfit(Misfit::BlockTooLarge { .. } | Misfit::RequiredBlock { .. }) => {
            hipErrorLaunchFailure
        }
        Error::Misfit(Misfit::SharedTooLarge { .. }) => hipErrorInvalidValue,
        Error::Misfit(_) => hipErrorInvalidConfiguration,
        _ => return Failure::ours(hipErrorNotSupported, error),
    };
    Failure::explained(status, error)
}
