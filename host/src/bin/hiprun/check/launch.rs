//! Whether a launch fits the kernels and the device.

use hiprun::{Device, Error, Misfit};
use hiprun_object::{Kernel, KernelKind, Object, Target};

use super::finding::{Finding, Name, Place};
use super::metadata::AVOID_HOSTCALL;
use crate::devices::{self, Choice};
use crate::inspect::File;
use crate::values;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "A launch to check")]
pub struct Options {
    /// Blocks in the grid
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = values::dimensions)]
    grid: Option<[u32; 3]>,
    /// Threads in a block
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = values::dimensions)]
    block: Option<[u32; 3]>,
    /// Dynamic LDS for each block
    #[arg(long, value_name = "SIZE", value_parser = values::size)]
    shared: Option<u64>,
    /// Check only the objects that this device would load, and against its limits
    #[arg(long, value_name = "auto|emu|hip[:N]")]
    device: Option<Choice>,
}

/// The options, with the device opened.
pub struct Launch<'a> {
    options: &'a Options,
    device: Option<Device>,
}

impl Options {
    /// Narrows `file` to what the device would load. The finding says that this is nothing.
    pub fn resolve(&self, file: &mut File) -> anyhow::Result<(Launch<'_>, Option<Finding>)> {
        let device =
            self.device.map(|choice| devices::open(choice, &file.code, None)).transpose()?;
        let mut finding = None;
        if let Some(device) = &device {
            let target: Target = device.target().parse()?;
            let mut held: Vec<_> =
                file.entries.iter().map(|entry| entry.target().to_string()).collect();
            held.sort();
            held.dedup();
            file.entries = target.best_of_each_unit(&file.entries).into_iter().cloned().collect();
            finding = file.entries.is_empty().then(|| Finding {
                name: Name::WrongTarget,
                place: Place::default(),
                message: format!(
                    "the code is for {}, but {} is a {target}",
                    held.join(", "),
                    device.id()
                ),
                consequence: "HIP refuses to load it (hipErrorNoBinaryForGpu)".into(),
                fix: format!("compile it with --offload-arch={}", target.processor()),
            });
        }
        Ok((Launch { options: self, device }, finding))
    }
}

impl Launch<'_> {
    pub fn check(&self, object: &Object, kernel: &Kernel) -> Option<Finding> {
        let Options { grid, block, shared, .. } = *self.options;
        if kernel.kind != KernelKind::Normal {
            return None;
        }
        let (grid, block) = (grid.unwrap_or([1; 3]).into(), block.map(Into::into));
        let checked = hiprun::internal::check_launch(
            kernel,
            object.target(),
            self.device.as_ref(),
            grid,
            block,
            shared.unwrap_or(0),
        );
        let (name, message, (consequence, fix)) = match checked.err()? {
            Error::Misfit(misfit) => (Name::LaunchShape, misfit.to_string(), advice(&misfit)),
            Error::NoHostAtomics { device, .. } => (
                Name::NoHostAtomics,
                format!("the kernel needs hostcall, but {device} has no PCIe atomics"),
                ("every launch fails (hipErrorIllegalState)", AVOID_HOSTCALL),
            ),
            // An argument that only hiprun cannot supply is no fault of the kernel.
            _ => return None,
        };
        Some(Finding {
            name,
            place: Place::kernel(object, kernel),
            message,
            consequence: consequence.into(),
            fix: fix.into(),
        })
    }
}

/// What HIP does with such a launch, and the fix.
fn advice(misfit: &Misfit) -> (&'static str, &'static str) {
    match misfit {
        Misfit::BlockTooLarge { block, .. }
            if u128::from(block.x) * u128::from(block.y) * u128::from(block.z) <= 1024 =>
        {
            (
                "HIP refuses the launch with hipErrorLaunchFailure, which reads like a crash",
                "use a smaller block, or raise the kernel's __launch_bounds__",
            )
        }
        Misfit::BlockTooLarge { .. } => ("HIP refuses the launch", "use a smaller block"),
        Misfit::RequiredBlock { .. } => (
            "ROCm 6 gives no error, and launches the required block in its place",
            "use the required block, or remove reqd_work_group_size",
        ),
        Misfit::SharedTooLarge { .. } => (
            "HIP checks each part but not their sum, so the launch may fail only on the GPU",
            "use less shared memory",
        ),
        _ => (
            "HIP refuses the launch, or the kernel runs outside the bounds that it was compiled for",
            "use fewer blocks, and let each thread loop over more work",
        ),
    }
}
