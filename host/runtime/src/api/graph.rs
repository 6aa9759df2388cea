//! Graphs as a whole: their shape, and instantiating and launching them.

use crate::abi::*;
use crate::state::graph::{EXECUTABLES, Executable, GRAPHS, Graph, Node, OWNERS};
use crate::state::work::Work;
use crate::state::{Result, device, require};

functions!(
    fn hipGraphCreate(graph: Out<Handle>, flags: u32) -> Result {
        require(flags == 0 && !graph.is_null(), hipErrorInvalidValue)?;
        graph.set(Graph::create().handle)
    }

    fn hipGraphDestroy(graph: Handle) -> Result {
        GRAPHS.get(graph).map(|graph| graph.destroy())
    }

    fn hipGraphClone(clone: Out<Handle>, graph: Handle) -> Result {
        clone.set(GRAPHS.get(graph)?.duplicate().handle)
    }

    fn hipGraphNodeFindInClone(found: Out<Handle>, original: Handle, clone: Handle) -> Result {
        found.set(
            *nodes_where(&*GRAPHS.get(clone)?, |node| node.original == original && original != 0)
                .first()
                .ok_or(hipErrorInvalidValue)?,
        )
    }

    fn hipGraphDestroyNode(node: Handle) -> Result {
        OWNERS.get(node).map(|graph| graph.remove(node))
    }

    fn hipGraphAddDependencies(
        graph: Handle,
        from: In<Handle>,
        to: In<Handle>,
        count: usize,
    ) -> Result {
        set_edges(graph, from, to, count, true)
    }

    fn hipGraphRemoveDependencies(
        graph: Handle,
        from: In<Handle>,
        to: In<Handle>,
        count: usize,
    ) -> Result {
        set_edges(graph, from, to, count, false)
    }

    fn hipGraphGetNodes(graph: Handle, nodes: Out<Handle>, count: Out<usize>) -> Result {
        list(&nodes_where(&*GRAPHS.get(graph)?, |_| true), nodes, count)
    }

    fn hipGraphGetRootNodes(graph: Handle, nodes: Out<Handle>, count: Out<usize>) -> Result {
        list(&nodes_where(&*GRAPHS.get(graph)?, |node| node.dependencies.is_empty()), nodes, count)
    }

    fn hipGraphNodeGetDependencies(node: Handle, nodes: Out<Handle>, count: Out<usize>) -> Result {
        OWNERS.get(node)?.with_node(node, |node| list(&node.dependencies, nodes, count))
    }

    fn hipGraphNodeGetDependentNodes(
        node: Handle,
        nodes: Out<Handle>,
        count: Out<usize>,
    ) -> Result {
        list(
            &nodes_where(&*OWNERS.get(node)?, |other| other.dependencies.contains(&node)),
            nodes,
            count,
        )
    }

    fn hipGraphGetEdges(
        graph: Handle,
        from: Out<Handle>,
        to: Out<Handle>,
        count: Out<usize>,
    ) -> Result {
        require(from.is_null() == to.is_null(), hipErrorInvalidValue)?;
        let (starts, ends): (Vec<_>, Vec<_>) = GRAPHS.get(graph)?.edges().into_iter().unzip();
        list(&starts, from, count).and_then(|()| list(&ends, to, count))
    }

    fn hipGraphNodeGetType(node: Handle, kind: Out<u32>) -> Result {
        OWNERS.get(node)?.with_node(node, |node| kind.set(node.work.node_type()))
    }

    fn hipGraphInstantiate(ready: Out<Handle>, graph: Handle) -> Result {
        instantiate(ready, graph, 0)
    }

    fn hipGraphInstantiateWithFlags(ready: Out<Handle>, graph: Handle, flags: u64) -> Result {
        instantiate(ready, graph, flags)
    }

    fn hipGraphInstantiateWithParams(
        ready: Out<Handle>,
        graph: Handle,
        parameters: Out<hipGraphInstantiateParams>,
    ) -> Result {
        let mut changed = parameters.as_input().get()?;
        let result = instantiate(ready, graph, changed.flags);
        changed.errNode_out = 0;
        changed.result_out = result.is_err().into();
        result.and(parameters.set(changed))
    }

    fn hipGraphExecDestroy(ready: Handle) -> Result {
        EXECUTABLES.remove(ready).map(drop)
    }

    fn hipGraphExecGetFlags(ready: Handle, flags: Out<u64>) -> Result {
        flags.set(EXECUTABLES.get(ready)?.flags)
    }

    #[also(hipGraphLaunch_spt)]
    fn hipGraphLaunch(call: Call, ready: Handle, stream: Handle) -> Result {
        call.stream(stream)?.submit(Work::Graph(EXECUTABLES.get(ready)?.graph.clone()))
    }

    fn hipGraphUpload(call: Call, ready: Handle, stream: Handle) -> Result {
        EXECUTABLES.get(ready).and(call.stream(stream)).map(drop)
    }

    fn hipGraphExecUpdate(
        ready: Handle,
        graph: Handle,
        differing: Out<Handle>,
        result: Out<u32>,
    ) -> Result {
        let (outcome, node) = EXECUTABLES
            .get(ready)?
            .update(&*GRAPHS.get(graph)?)
            .err()
            .unwrap_or((hipGraphExecUpdateSuccess, 0));
        differing.set_if_wanted(node);
        result
            .set(outcome)
            .and(require(outcome == hipGraphExecUpdateSuccess, hipErrorGraphExecUpdateFailure))
    }

    fn hipGraphNodeGetEnabled(ready: Handle, node: Handle, is_enabled: Out<u32>) -> Result {
        EXECUTABLES.get(ready)?.graph.with_node(node, |node| is_enabled.set(node.is_enabled.into()))
    }

    fn hipGraphNodeSetEnabled(ready: Handle, node: Handle, is_enabled: u32) -> Result {
        EXECUTABLES.get(ready)?.graph.with_node(node, |node| {
            require(
                matches!(node.work, Work::Kernel(_) | Work::Transfer(_)),
                hipErrorInvalidValue,
            )?;
            node.is_enabled = is_enabled != 0;
            Ok(())
        })
    }

    // Graphs keep no memory that they do not use.
    fn hipDeviceGraphMemTrim(index: i32) -> Result {
        device::check_index(index)
    }
);

fn nodes_where(graph: &Graph, test: impl Fn(&Node) -> bool) -> Vec<Handle> {
    graph.nodes().into_iter().filter(test).map(|node| node.handle).collect()
}

/// Without an array, tells how many there are. With one, fills it and tells how many were written.
fn list(nodes: &[Handle], into: Out<Handle>, count: Out<usize>) -> Result {
    if into.is_null() {
        return count.set(nodes.len());
    }
    let room = count.as_input().get()?;
    for index in 0..room {
        into.at(index).set_if_wanted(nodes.get(index).copied().unwrap_or(0));
    }
    count.set(room.min(nodes.len()))
}

fn set_edges(
    graph: Handle,
    from: In<Handle>,
    to: In<Handle>,
    count: usize,
    is_wanted: bool,
) -> Result {
    let graph = GRAPHS.get(graph)?;
    (0..count).try_for_each(|index| graph.set_edge(from.at(index)?, to.at(index)?, is_wanted))
}

fn instantiate(ready: Out<Handle>, graph: Handle, flags: u64) -> Result {
    ready.check()?;
    ready.set(EXECUTABLES.add(Executable::new(&*GRAPHS.get(graph)?, flags)?))
}
