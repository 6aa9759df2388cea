//! Whether a launch fits the kernels and the device.

use crate::backend::emulator;
use crate::launch::{check_lds, check_shape, check_support};
use crate::{Device, Dim3, Error, Misfit, Result};
use hiprun_object::{Entry, Kernel, KernelKind, Object, Target};

use super::hazard::{Hazard, HazardKind, Site};
use super::metadata::AVOID_HOSTCALL;

/// A launch that someone means to make.
pub struct Proposal {
    pub grid: Dim3,
    /// `None` is each kernel's default.
    pub block: Option<Dim3>,
    pub shared: u64,
    /// `None` is any GPU of each object's target.
    pub device: Option<Device>,
}

impl Proposal {
    /// Narrows `entries` to what the device would load. The hazard says that this is nothing.
    pub fn narrow(&self, entries: &mut Vec<Entry>) -> Option<Hazard> {
        let device = self.device.as_ref()?;
        let target: Target = device.target().parse().ok()?;
        let mut held: Vec<_> = entries.iter().map(|entry| entry.target().to_string()).collect();
        held.sort();
        held.dedup();
        *entries = target.best_of_each_unit(&*entries).into_iter().cloned().collect();
        entries.is_empty().then(|| Hazard {
            kind: HazardKind::WrongTarget,
            place: Site::default(),
            message: format!(
                "the code is for {}, but {} is a {target}",
                held.join(", "),
                device.id()
            ),
            consequence: "HIP refuses to load it (hipErrorNoBinaryForGpu)".into(),
            fix: format!("compile it with --offload-arch={}", target.processor()),
        })
    }

    pub fn check(&self, object: &Object, kernel: &Kernel) -> Option<Hazard> {
        if kernel.kind != KernelKind::Normal {
            return None;
        }
        let checked = check_launch(
            kernel,
            object.target(),
            self.device.as_ref(),
            self.grid,
            self.block,
            self.shared,
        );
        let (kind, message, (consequence, fix)) = match checked.err()? {
            Error::Misfit(misfit) => (HazardKind::LaunchShape, misfit.to_string(), advice(&misfit)),
            Error::NoHostAtomics { device, .. } => (
                HazardKind::NoHostAtomics,
                format!("the kernel needs hostcall, but {device} has no PCIe atomics"),
                ("every launch fails (hipErrorIllegalState)", AVOID_HOSTCALL),
            ),
            // An argument that only hiprun cannot supply is no fault of the kernel.
            _ => return None,
        };
        Some(Hazard {
            kind,
            place: Site::kernel(object, kernel),
            message,
            consequence: consequence.into(),
            fix: fix.into(),
        })
    }
}

/// What HIP does with such a launch, and the fix.
fn advice(misfit: &Misfit) -> (&'static str, &'static str) {
    match misfit {
        Misfit::BlockTooLarge { block, .. } if block.count() <= 1024 => (
            "HIP refuses the launch with hipErrorLaunchFailure, which reads like a crash",
            "use a smaller block, or raise the kernel's __launch_bounds__",
        ),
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

/// Checks all of a launch but its arguments, against `device`, or else any GPU of `target`.
/// A block of `None` is the kernel's default.
fn check_launch(
    kernel: &Kernel,
    target: &Target,
    device: Option<&Device>,
    grid: Dim3,
    block: Option<Dim3>,
    shared: u64,
) -> Result<()> {
    let limits =
        device.map_or_else(|| emulator::describe(target), |device| device.describe().clone());
    check_shape(&limits, kernel, grid, block)?;
    check_lds(&limits, kernel, shared)?;
    check_support(&limits, kernel)
}
