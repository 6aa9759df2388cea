//! Launching kernels.

use super::Call;
use crate::abi::*;
use crate::state::event::EVENTS;
use crate::state::launch::{Arguments, KernelLaunch, Shape, is_cooperative};
use crate::state::thread::{self, Configuration};
use crate::state::work::Work;
use crate::state::{Result, require};

type Pointers = In<In<u8>>;

functions!(
    #[also(hipLaunchKernel_spt)]
    fn hipLaunchKernel(
        call: Call,
        function: Handle,
        grid: dim3,
        block: dim3,
        each: Pointers,
        shared: u64,
        stream: Handle,
    ) -> Result {
        launch(call, function, Shape::new(grid, block, shared), Arguments::Each(each), stream)
    }

    #[also(hipLaunchCooperativeKernel_spt)]
    fn hipLaunchCooperativeKernel(
        call: Call,
        function: Handle,
        grid: dim3,
        block: dim3,
        each: Pointers,
        shared: u32,
        stream: Handle,
    ) -> Result {
        launch(
            call,
            function,
            Shape::new(grid, block, shared.into()).cooperative(true),
            Arguments::Each(each),
            stream,
        )
    }

    fn hipExtLaunchKernel(
        call: Call,
        function: Handle,
        grid: dim3,
        block: dim3,
        each: Pointers,
        shared: u64,
        stream: Handle,
        start: Handle,
        stop: Handle,
    ) -> Result {
        let work =
            KernelLaunch::work(function, Shape::new(grid, block, shared), Arguments::Each(each))?;
        between_events(call, work, stream, start, stop)
    }

    fn hipLaunchKernelExC(
        call: Call,
        config: In<hipLaunchConfig_t>,
        function: Handle,
        each: Pointers,
    ) -> Result {
        let config = config.get()?;
        let shape = Shape::new(config.gridDim, config.blockDim, config.dynamicSmemBytes);
        launch(
            call,
            function,
            shape.cooperative(is_cooperative(config.attrs, config.numAttrs)?),
            Arguments::Each(each),
            config.stream,
        )
    }

    fn hipModuleLaunchKernel(
        call: Call,
        function: Handle,
        gx: u32,
        gy: u32,
        gz: u32,
        bx: u32,
        by: u32,
        bz: u32,
        shared: u32,
        stream: Handle,
        each: Pointers,
        extra: Pointers,
    ) -> Result {
        launch(
            call,
            function,
            Shape::of_blocks([gx, gy, gz], [bx, by, bz], shared.into()),
            Arguments::either(each, extra)?,
            stream,
        )
    }

    fn hipModuleLaunchCooperativeKernel(
        call: Call,
        function: Handle,
        gx: u32,
        gy: u32,
        gz: u32,
        bx: u32,
        by: u32,
        bz: u32,
        shared: u32,
        stream: Handle,
        each: Pointers,
    ) -> Result {
        launch(
            call,
            function,
            Shape::of_blocks([gx, gy, gz], [bx, by, bz], shared.into()).cooperative(true),
            Arguments::Each(each),
            stream,
        )
    }

    fn hipDrvLaunchKernelEx(
        call: Call,
        config: In<HIP_LAUNCH_CONFIG>,
        function: Handle,
        each: Pointers,
        extra: Pointers,
    ) -> Result {
        let it = config.get()?;
        let shape = Shape::of_blocks(
            [it.gridDimX, it.gridDimY, it.gridDimZ],
            [it.blockDimX, it.blockDimY, it.blockDimZ],
            it.sharedMemBytes.into(),
        );
        launch(
            call,
            function,
            shape.cooperative(is_cooperative(it.attrs, it.numAttrs)?),
            Arguments::either(each, extra)?,
            it.hStream,
        )
    }

    // These count the grid in threads. Older headers declare them with C++ names.
    #[also(hipHccModuleLaunchKernel)]
    #[also(_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j)]
    #[also(_Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_)]
    fn hipExtModuleLaunchKernel(
        call: Call,
        function: Handle,
        gx: u32,
        gy: u32,
        gz: u32,
        bx: u32,
        by: u32,
        bz: u32,
        shared: u64,
        stream: Handle,
        each: Pointers,
        extra: Pointers,
        start: Handle,
        stop: Handle,
    ) -> Result {
        let shape = Shape::of_threads([gx, gy, gz], [bx, by, bz], shared);
        between_events(
            call,
            KernelLaunch::work(function, shape, Arguments::either(each, extra)?)?,
            stream,
            start,
            stop,
        )
    }

    // How `<<<>>>` was compiled before clang 11, and still is with `-fno-hip-new-launch-api`.
    fn hipConfigureCall(grid: dim3, block: dim3, shared: u64, stream: Handle) -> Result {
        __hipPushCallConfiguration(grid, block, shared, stream);
        Ok(())
    }

    fn hipSetupArgument(value: In<u8>, bytes: usize, offset: usize) -> Result {
        set_up_argument(value.bytes(0, bytes)?, offset)
    }

    fn hipLaunchByPtr(call: Call, function: Handle) -> Result {
        let it = thread::current()
            .configurations
            .borrow_mut()
            .pop()
            .ok_or(hipErrorMissingConfiguration)?;
        launch(
            call,
            function,
            Shape::new(it.grid, it.block, it.shared),
            Arguments::Collected(&it.arguments),
            it.stream,
        )
    }
);

// These two cannot fail for a stopped device, or the launch itself would not be made and not say so.

export!(__hipPushCallConfiguration);
extern "C" fn __hipPushCallConfiguration(
    grid: dim3,
    block: dim3,
    shared: u64,
    stream: Handle,
) -> Status {
    let configuration = Configuration { grid, block, shared, stream, arguments: Vec::new() };
    thread::current().configurations.borrow_mut().push(configuration);
    hipSuccess
}

export!(__hipPopCallConfiguration);
extern "C" fn __hipPopCallConfiguration(
    grid: Out<dim3>,
    block: Out<dim3>,
    shared: Out<u64>,
    stream: Out<Handle>,
) -> Status {
    let Some(configuration) = thread::current().configurations.borrow_mut().pop() else {
        return hipErrorMissingConfiguration;
    };
    grid.set_if_wanted(configuration.grid);
    block.set_if_wanted(configuration.block);
    shared.set_if_wanted(configuration.shared);
    stream.set_if_wanted(configuration.stream);
    hipSuccess
}

fn launch(
    call: Call,
    function: Handle,
    shape: Shape,
    arguments: Arguments<'_>,
    stream: Handle,
) -> Result {
    call.stream(stream)?.submit(KernelLaunch::work(function, shape, arguments)?)
}

/// Either event may be null.
fn between_events(call: Call, work: Work, stream: Handle, start: Handle, stop: Handle) -> Result {
    let stream = call.stream(stream)?;
    let record =
        |event| if event == 0 { Ok(Work::Empty) } else { EVENTS.get(event).map(Work::Record) };
    let all = [record(start)?, work, record(stop)?];
    all.into_iter()
        .filter(|work| !matches!(work, Work::Empty))
        .try_for_each(|work| stream.submit(work))
}

fn set_up_argument(value: &[u8], offset: usize) -> Result {
    /// Far more than a kernel can have.
    const MAX_BYTES: usize = 1 << 20;

    let mut configurations = thread::current().configurations.borrow_mut();
    let arguments = &mut configurations.last_mut().ok_or(hipErrorMissingConfiguration)?.arguments;
    require(offset < MAX_BYTES, hipErrorInvalidValue)?;
    arguments.resize(arguments.len().max(offset + value.len()), 0);
    arguments[offset..][..value.len()].copy_from_slice(value);
    Ok(())
}
