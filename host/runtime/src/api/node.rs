//! The nodes of graphs: adding each type, and reading and changing what it does.

use hiprun::internal::MemoryKind;

use super::{copy, fill};
use crate::abi::*;
use crate::state::event::EVENTS;
use crate::state::graph::{EXECUTABLES, GRAPHS, OWNERS};
use crate::state::launch::{Arguments, KernelLaunch, Shape};
use crate::state::memory::{self, GraphMemory};
use crate::state::work::{HostFunction, Work};
use crate::state::{Result, require};

/// Exports the functions that add a node, change it in a graph, and change it in an executable
/// graph. All three end in the same parameters, from which the expression makes the node's work.
macro_rules! nodes {
    ($($add:ident $set:ident $set_ready:ident ($($parameter:ident: $type:ty),*) => $work:expr;)*) => {
        functions!($(
            fn $add(
                node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, $($parameter: $type),*
            ) -> Result {
                add(node, graph, after, count, $work)
            }

            fn $set(node: Handle, $($parameter: $type),*) -> Result {
                set(node, $work)
            }

            fn $set_ready(ready: Handle, node: Handle, $($parameter: $type),*) -> Result {
                set_in_executable(ready, node, $work)
            }
        )*);
    };
}

nodes! {
    hipGraphAddKernelNode hipGraphKernelNodeSetParams hipGraphExecKernelNodeSetParams
    (launch: In<hipKernelNodeParams>) => kernel(launch.get()?)?;

    hipGraphAddMemcpyNode hipGraphMemcpyNodeSetParams hipGraphExecMemcpyNodeSetParams
    (volume: In<hipMemcpy3DParms>) => copy::volume(volume.get()?)?.into_work()?;

    hipGraphAddMemcpyNode1D hipGraphMemcpyNodeSetParams1D hipGraphExecMemcpyNodeSetParams1D
    (to: Address, from: Address, bytes: u64, kind: u32) =>
        copy::flat(to, from, bytes, kind)?.into_work()?;

    hipGraphAddMemcpyNodeToSymbol hipGraphMemcpyNodeSetParamsToSymbol
    hipGraphExecMemcpyNodeSetParamsToSymbol
    (symbol: Address, from: Address, bytes: u64, offset: u64, kind: u32) =>
        copy::to_symbol(symbol, from, bytes, offset, kind)?.into_work()?;

    hipGraphAddMemcpyNodeFromSymbol hipGraphMemcpyNodeSetParamsFromSymbol
    hipGraphExecMemcpyNodeSetParamsFromSymbol
    (to: Address, symbol: Address, bytes: u64, offset: u64, kind: u32) =>
        copy::from_symbol(to, symbol, bytes, offset, kind)?.into_work()?;

    hipGraphAddMemsetNode hipGraphMemsetNodeSetParams hipGraphExecMemsetNodeSetParams
    (rows: In<hipMemsetParams>) => fill::described(rows.get()?)?.into_work()?;

    hipGraphAddHostNode hipGraphHostNodeSetParams hipGraphExecHostNodeSetParams
    (function: In<hipHostNodeParams>) => host(function.get()?)?;

    hipGraphAddEventRecordNode hipGraphEventRecordNodeSetEvent hipGraphExecEventRecordNodeSetEvent
    (event: Handle) => Work::Record(EVENTS.get(event)?);

    hipGraphAddEventWaitNode hipGraphEventWaitNodeSetEvent hipGraphExecEventWaitNodeSetEvent
    (event: Handle) => Work::WaitFor(EVENTS.get(event)?);
}

functions!(
    fn hipGraphAddEmptyNode(
        node: Out<Handle>,
        graph: Handle,
        after: In<Handle>,
        count: usize,
    ) -> Result {
        add(node, graph, after, count, Work::Empty)
    }

    fn hipGraphAddChildGraphNode(
        node: Out<Handle>,
        graph: Handle,
        after: In<Handle>,
        count: usize,
        child: Handle,
    ) -> Result {
        add(node, graph, after, count, Work::Graph(GRAPHS.get(child)?.duplicate()))
    }

    fn hipGraphExecChildGraphNodeSetParams(ready: Handle, node: Handle, child: Handle) -> Result {
        set_in_executable(ready, node, Work::Graph(GRAPHS.get(child)?.snapshot()))
    }

    fn hipGraphAddMemAllocNode(
        call: Call,
        node: Out<Handle>,
        graph: Handle,
        after: In<Handle>,
        count: usize,
        request: Out<hipMemAllocNodeParams>,
    ) -> Result {
        let mut granted = request.as_input().get()?;
        require(granted.bytesize != 0, hipErrorInvalidValue)?;
        granted.dptr = memory::allocate(call.name, MemoryKind::Device, granted.bytesize, 0)?;
        add(node, graph, after, count, Work::Allocate(GraphMemory::new(granted.dptr)))
            .and(request.set(granted))
    }

    fn hipGraphAddMemFreeNode(
        call: Call,
        node: Out<Handle>,
        graph: Handle,
        after: In<Handle>,
        count: usize,
        address: Address,
    ) -> Result {
        add(node, graph, after, count, super::memory::free_later(call, address)?)
    }

    fn hipGraphKernelNodeGetParams(node: Handle, launch: Out<hipKernelNodeParams>) -> Result {
        match work(node)? {
            Work::Kernel(kernel) => launch.set(kernel.describe()?),
            _ => wrong_type(),
        }
    }

    fn hipGraphMemcpyNodeGetParams(node: Handle, volume: Out<hipMemcpy3DParms>) -> Result {
        match work(node)? {
            Work::Transfer(transfer) => volume.set(copy::describe(&transfer)?),
            _ => wrong_type(),
        }
    }

    fn hipGraphMemsetNodeGetParams(node: Handle, rows: Out<hipMemsetParams>) -> Result {
        match work(node)? {
            Work::Transfer(transfer) => rows.set(fill::describe(&transfer)?),
            _ => wrong_type(),
        }
    }

    fn hipGraphHostNodeGetParams(node: Handle, function: Out<hipHostNodeParams>) -> Result {
        match work(node)? {
            Work::Host(HostFunction::Plain(plain, data)) => {
                function.set(hipHostNodeParams { r#fn: Some(plain), userData: data })
            }
            _ => wrong_type(),
        }
    }

    fn hipGraphChildGraphNodeGetGraph(node: Handle, graph: Out<Handle>) -> Result {
        match work(node)? {
            Work::Graph(child) => graph.set(child.handle),
            _ => wrong_type(),
        }
    }

    #[also(hipGraphEventWaitNodeGetEvent)]
    fn hipGraphEventRecordNodeGetEvent(node: Handle, handle: Out<Handle>) -> Result {
        match work(node)? {
            Work::Record(event) | Work::WaitFor(event) => handle.set(event.handle),
            _ => wrong_type(),
        }
    }

    fn hipGraphMemFreeNodeGetParams(node: Handle, address: Out<Address>) -> Result {
        match work(node)? {
            Work::Free(freed, _) => address.set(freed),
            _ => wrong_type(),
        }
    }
);

fn add(node: Out<Handle>, graph: Handle, after: In<Handle>, count: usize, work: Work) -> Result {
    node.check()?;
    node.set(GRAPHS.get(graph)?.add(work, after.to_vec(count)?)?)
}

fn set(node: Handle, work: Work) -> Result {
    OWNERS.get(node)?.with_node(node, |node| node.set(work))
}

fn set_in_executable(ready: Handle, node: Handle, work: Work) -> Result {
    EXECUTABLES.get(ready)?.graph.with_node(node, |node| node.set(work))
}

fn work(node: Handle) -> Result<Work> {
    OWNERS.get(node)?.with_node(node, |node| Ok(node.work.clone()))
}

fn wrong_type() -> Result {
    Err(hipErrorInvalidValue.into())
}

fn kernel(launch: hipKernelNodeParams) -> Result<Work> {
    let shape = Shape::new(launch.gridDim, launch.blockDim, launch.sharedMemBytes.into());
    KernelLaunch::work(launch.func, shape, Arguments::either(launch.kernelParams, launch.extra)?)
}

fn host(function: hipHostNodeParams) -> Result<Work> {
    Ok(Work::Host(HostFunction::Plain(
        function.r#fn.ok_or(hipErrorInvalidValue)?,
        function.userData,
    )))
}
