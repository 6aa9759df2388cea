//! Every way to launch a kernel.

use crate::abi::*;
use crate::relay::flight::Stream;
use crate::relay::launch::{PassOn, Pointers, Request, launch};
use crate::relay::{amd, code};
use crate::state::launch::{Arguments, Shape, is_cooperative};
use crate::state::{report, thread};

/// `hipLaunchParams` or `hipFunctionLaunchParams`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct DeviceLaunch {
    function: Handle,
    _rest: [u64; 6],
}

watched!(
    fn hipLaunchKernel | hipLaunchKernel_spt(
        name, next, function: Handle, grid: dim3, block: dim3, each: Pointers, shared: u64, stream: Handle,
    ) -> Status {
        let request = request(name, function, Shape::new(grid, block, shared), stream);
        with_each(request, each, &|each| next(function, grid, block, each, shared, stream))
    }

    fn hipLaunchCooperativeKernel | hipLaunchCooperativeKernel_spt(
        name, next, function: Handle, grid: dim3, block: dim3, each: Pointers, shared: u32, stream: Handle,
    ) -> Status {
        let shape = Shape::new(grid, block, shared.into()).cooperative(true);
        let request = request(name, function, shape, stream);
        with_each(request, each, &|each| next(function, grid, block, each, shared, stream))
    }

    fn hipExtLaunchKernel(
        name, next, function: Handle, grid: dim3, block: dim3, each: Pointers, shared: u64, stream: Handle,
        start: Handle, stop: Handle, flags: i32,
    ) -> Status {
        let request = request(name, function, Shape::new(grid, block, shared), stream);
        with_each(request, each, &|each| next(function, grid, block, each, shared, stream, start, stop, flags))
    }

    fn hipLaunchKernelExC(name, next, config: In<hipLaunchConfig_t>, function: Handle, each: Pointers) -> Status {
        let Ok(it) = config.get() else { return next(config, function, each) };
        let shape = Shape::new(it.gridDim, it.blockDim, it.dynamicSmemBytes)
            .cooperative(is_cooperative(it.attrs, it.numAttrs).unwrap_or(false));
        with_each(request(name, function, shape, it.stream), each, &|each| next(config, function, each))
    }

    fn hipModuleLaunchKernel(
        name, next, function: Handle, gx: u32, gy: u32, gz: u32, bx: u32, by: u32, bz: u32, shared: u32,
        stream: Handle, each: Pointers, extra: Pointers,
    ) -> Status {
        let shape = Shape::of_blocks([gx, gy, gz], [bx, by, bz], shared.into());
        with_either(request(name, function, shape, stream), each, extra, &|each, extra| {
            next(function, gx, gy, gz, bx, by, bz, shared, stream, each, extra)
        })
    }

    fn hipModuleLaunchCooperativeKernel(
        name, next, function: Handle, gx: u32, gy: u32, gz: u32, bx: u32, by: u32, bz: u32, shared: u32,
        stream: Handle, each: Pointers,
    ) -> Status {
        let shape = Shape::of_blocks([gx, gy, gz], [bx, by, bz], shared.into()).cooperative(true);
        with_each(request(name, function, shape, stream), each, &|each| {
            next(function, gx, gy, gz, bx, by, bz, shared, stream, each)
        })
    }

    fn hipDrvLaunchKernelEx(
        name, next, config: In<HIP_LAUNCH_CONFIG>, function: Handle, each: Pointers, extra: Pointers,
    ) -> Status {
        let Ok(it) = config.get() else { return next(config, function, each, extra) };
        let grid = [it.gridDimX, it.gridDimY, it.gridDimZ];
        let block = [it.blockDimX, it.blockDimY, it.blockDimZ];
        let shape = Shape::of_blocks(grid, block, it.sharedMemBytes.into())
            .cooperative(is_cooperative(it.attrs, it.numAttrs).unwrap_or(false));
        with_either(request(name, function, shape, it.hStream), each, extra, &|each, extra| {
            next(config, function, each, extra)
        })
    }

    // The `Hcc` forms ignore the flags.
    fn hipExtModuleLaunchKernel
        | hipHccModuleLaunchKernel
        | _Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j
        | _Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_(
        name, next, function: Handle, gx: u32, gy: u32, gz: u32, bx: u32, by: u32, bz: u32, shared: u64,
        stream: Handle, each: Pointers, extra: Pointers, start: Handle, stop: Handle, flags: u32,
    ) -> Status {
        let shape = Shape::of_threads([gx, gy, gz], [bx, by, bz], shared);
        with_either(request(name, function, shape, stream), each, extra, &|each, extra| {
            next(function, gx, gy, gz, bx, by, bz, shared, stream, each, extra, start, stop, flags)
        })
    }

    fn hipLaunchByPtr(name, next, function: Handle) -> Status {
        let Some(it) = thread::current().configurations.borrow_mut().pop() else {
            return next(function);
        };
        let request = request(name, function, Shape::new(it.grid, it.block, it.shared), it.stream);
        let request = Request { arguments: Some(Arguments::Collected(&it.arguments)), ..request };
        launch(&request, &|each| match each {
            Some(each) => amd!(hipLaunchKernel(function, it.grid, it.block, each, it.shared, it.stream)),
            None => {
                amd!(hipConfigureCall(it.grid, it.block, it.shared, it.stream));
                amd!(hipSetupArgument(it.arguments.as_ptr(), it.arguments.len(), 0_usize));
                next(function)
            }
        })
    }

    fn hipLaunchCooperativeKernelMultiDevice
        | hipExtLaunchMultiKernelMultiDevice
        | hipModuleLaunchCooperativeKernelMultiDevice(
        name, next, launches: In<DeviceLaunch>, count: i32, flags: u32,
    ) -> Status {
        let all = launches.to_vec(count.max(0) as usize).unwrap_or_default();
        let mut known = all.iter().filter_map(|it| code::kernel(it.function, amd::device()));
        if known.any(|known| known.takes_buffer()) {
            report::error(format!("hiprun does not have buffered printf for {name}"));
            return hipErrorNotSupported;
        }
        next(launches, count, flags)
    }
);

fn request(name: &str, key: Handle, shape: Shape, stream: Handle) -> Request<'static> {
    Request { key, shape, arguments: None, stream: Stream::new(stream, name) }
}

fn with_each(request: Request<'_>, each: Pointers, next: &dyn Fn(Pointers) -> Status) -> Status {
    with_either(request, each, In::NULL, &|each, _| next(each))
}

fn with_either(
    request: Request<'_>,
    each: Pointers,
    extra: Pointers,
    next: &dyn Fn(Pointers, Pointers) -> Status,
) -> Status {
    let pass_on: PassOn<'_> =
        &|ours| ours.map_or_else(|| next(each, extra), |it| next(it, In::NULL));
    launch(&Request { arguments: Arguments::either(each, extra).ok(), ..request }, pass_on)
}
