//! The limit that a kernel with a dynamic stack gets. A GPU does not check it.

use std::sync::Once;

use hiprun::internal::ROCM_STACK_CUT;
use hiprun::{Stack, StackUse};

use super::amd;
use super::code::Known;
use crate::abi::*;
use crate::state::{process, report};

/// What `--stack` asks for. Nothing is measured on a GPU, so `auto` is what every release can give.
fn wanted() -> Option<u64> {
    process::session().stack.map(|stack| match stack {
        Stack::Bytes(bytes) => bytes,
        _ => ROCM_STACK_CUT.into(),
    })
}

/// A size that must be written into the code, since some releases would cut it.
pub fn to_write_in() -> Option<u32> {
    u32::try_from(wanted()?).ok().filter(|&bytes| bytes > ROCM_STACK_CUT)
}

/// Sets the limit for a launch, or warns of the program's. Returns the limit, if the stack is dynamic.
pub fn provide(known: &Known) -> Result<Option<u64>, Status> {
    static WARNING: Once = Once::new();

    let kernel = known.kernel();
    if !kernel.descriptor.dynamic_stack {
        return Ok(None);
    }
    let mut limit = u64::from(StackUse::HIP_DEFAULT);
    amd!(hipDeviceGetLimit(&raw mut limit, hipLimitStackSize));
    if let Some(bytes) = wanted().filter(|&bytes| bytes != limit) {
        let status = amd!(hipDeviceSetLimit(hipLimitStackSize, bytes));
        if status != hipSuccess {
            let status_name = status.name().to_string_lossy();
            report::error(format!("HIP refuses `--stack {bytes}` with {status_name}"));
            return Err(status);
        }
        limit = bytes;
    }

    let cut = u64::from(ROCM_STACK_CUT);
    let is_cut = limit > cut && known.image.edits.stack.is_none() && amd::cuts_stacks();
    let name = || kernel.plain_name();
    if is_cut {
        WARNING.call_once(|| {
            report::warning(format_args!(
                "this release of ROCm cuts the stack of `{}` from {limit} to {cut} bytes per thread\n\
                 `--stack {limit}` gets around that",
                name()
            ));
        });
    } else if wanted().is_none() && limit == u64::from(StackUse::HIP_DEFAULT) {
        WARNING.call_once(|| {
            report::warning(format_args!(
                "`{}` has a dynamic stack, and runs with HIP's default of {limit} bytes per thread\n\
                 a GPU does not notice an overflow; `--stack SIZE` sets the limit, and `--device emu` measures the need",
                name()
            ));
        });
    }
    Ok(Some(if is_cut { cut } else { limit }))
}
