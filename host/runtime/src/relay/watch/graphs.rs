//! Recording streams, kernel nodes, and launching graphs.

use crate::abi::*;
use crate::relay::flight::Stream;
use crate::relay::launch::with_buffer;
use crate::relay::{amd, code, graphs, stack};
use crate::state::launch::Arguments;

type KernelNode = In<hipKernelNodeParams>;

/// `hipGraphNodeParams`, as it is for a kernel.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AnyNode {
    kind: u32,
    _reserved: [u32; 3],
    kernel: hipKernelNodeParams,
    _rest: [u64; 22],
}

watched!(
    fn hipStreamBeginCapture | hipStreamBeginCapture_spt(name, next, stream: Handle, mode: u32) -> Status {
        begin_recording(Stream::new(stream, name), next(stream, mode))
    }

    fn hipStreamBeginCaptureToGraph(
        name, next, stream: Handle, graph: Handle, after: Address, data: Address, count: u64, mode: u32,
    ) -> Status {
        begin_recording(Stream::new(stream, name), next(stream, graph, after, data, count, mode))
    }

    fn hipStreamEndCapture | hipStreamEndCapture_spt(name, next, stream: Handle, graph: Address) -> Status {
        graphs::set_recording(Stream::new(stream, name), false);
        next(stream, graph)
    }

    fn hipGraphAddKernelNode(
        _name, next, node: Address, graph: Handle, after: Address, count: u64, kernel: KernelNode,
    ) -> Status {
        with_kernel(kernel, &|kernel| next(node, graph, after, count, kernel))
    }

    fn hipGraphKernelNodeSetParams(_name, next, node: Handle, kernel: KernelNode) -> Status {
        with_kernel(kernel, &|kernel| next(node, kernel))
    }

    fn hipGraphExecKernelNodeSetParams(_name, next, graph: Handle, node: Handle, kernel: KernelNode) -> Status {
        with_kernel(kernel, &|kernel| next(graph, node, kernel))
    }

    fn hipGraphAddNode(
        _name, next, node: Address, graph: Handle, after: Address, count: u64, any: In<AnyNode>,
    ) -> Status {
        with_any(any, &|any| next(node, graph, after, count, any))
    }

    fn hipGraphNodeSetParams(_name, next, node: Handle, any: In<AnyNode>) -> Status {
        with_any(any, &|any| next(node, any))
    }

    fn hipGraphExecNodeSetParams(_name, next, graph: Handle, node: Handle, any: In<AnyNode>) -> Status {
        with_any(any, &|any| next(graph, node, any))
    }

    fn hipGraphLaunch | hipGraphLaunch_spt(name, next, graph: Handle, stream: Handle) -> Status {
        graphs::launch(Stream::new(stream, name), &|| next(graph, stream)).unwrap_or_else(|status| status)
    }
);

fn begin_recording(stream: Stream, status: Status) -> Status {
    if status == hipSuccess {
        graphs::set_recording(stream, true);
    }
    status
}

/// Calls `next` with the node as it is, or with its printf buffer among the arguments.
fn with_kernel(node: KernelNode, next: &dyn Fn(KernelNode) -> Status) -> Status {
    let found = node.get().ok().and_then(|it| Some((it, code::kernel(it.func, amd::device())?)));
    let Some((given, known)) = found else { return next(node) };
    let buffer = match stack::provide(&known).and_then(|_| graphs::add_node(&known)) {
        Ok(buffer) => buffer,
        Err(status) => return status,
    };
    let arguments = Arguments::either(given.kernelParams, given.extra).ok();
    with_buffer(&known, arguments.as_ref(), buffer, &|each| match each {
        Some(each) => {
            next(In::lend(&[hipKernelNodeParams { kernelParams: each, extra: In::NULL, ..given }]))
        }
        None => next(node),
    })
}

fn with_any(node: In<AnyNode>, next: &dyn Fn(In<AnyNode>) -> Status) -> Status {
    let Some(given) = node.get().ok().filter(|it| it.kind == hipGraphNodeTypeKernel) else {
        return next(node);
    };
    with_kernel(In::lend(&[given.kernel]), &|kernel| {
        next(In::lend(&[AnyNode { kernel: kernel.get().unwrap_or(given.kernel), ..given }]))
    })
}
