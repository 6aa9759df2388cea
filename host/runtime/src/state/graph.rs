//! Graphs, and the executable copies of them.
//!
//! A launch submits the nodes to one stream, in an order that their dependencies allow. HIP does
//! not promise that independent nodes run at once.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use super::handles::{self, Table};
use super::work::Work;
use super::{Result, lock, require};
use crate::abi::*;

pub static GRAPHS: Table<Graph> = Table::new(hipErrorInvalidValue);
/// The graph of each node.
pub static OWNERS: Table<Graph> = Table::new(hipErrorInvalidValue);
pub static EXECUTABLES: Table<Executable> = Table::new(hipErrorInvalidValue);

pub struct Graph {
    pub handle: Handle,
    /// By handle, which is the order in which they were added.
    nodes: Mutex<BTreeMap<Handle, Node>>,
}

#[derive(Clone)]
pub struct Node {
    pub handle: Handle,
    pub work: Work,
    pub dependencies: Vec<Handle>,
    /// The node that this one is a clone of, or 0.
    pub original: Handle,
    pub is_enabled: bool,
}

impl Graph {
    pub fn create() -> Arc<Self> {
        let graph = Arc::new(Self { handle: handles::fresh(), nodes: Mutex::default() });
        GRAPHS.insert(graph.handle, graph.clone());
        graph
    }

    /// Makes its handles, and those of the graphs in it, invalid.
    pub fn destroy(&self) {
        drop(GRAPHS.remove(self.handle));
        self.nodes().iter().for_each(Node::forget);
    }

    pub fn add(self: &Arc<Self>, work: Work, dependencies: Vec<Handle>) -> Result<Handle> {
        let mut nodes = lock(&self.nodes);
        let distinct: BTreeSet<_> =
            dependencies.iter().filter(|&node| nodes.contains_key(node)).collect();
        require(distinct.len() == dependencies.len(), hipErrorInvalidValue)?;
        let handle = OWNERS.add(self.clone());
        nodes.insert(handle, Node { handle, work, dependencies, original: 0, is_enabled: true });
        Ok(handle)
    }

    pub fn remove(&self, handle: Handle) {
        let mut nodes = lock(&self.nodes);
        nodes.remove(&handle).iter().for_each(Node::forget);
        for node in nodes.values_mut() {
            node.dependencies.retain(|&dependency| dependency != handle);
        }
    }

    pub fn nodes(&self) -> Vec<Node> {
        lock(&self.nodes).values().cloned().collect()
    }

    pub fn with_node<T>(
        &self,
        handle: Handle,
        action: impl FnOnce(&mut Node) -> Result<T>,
    ) -> Result<T> {
        action(lock(&self.nodes).get_mut(&handle).ok_or(hipErrorInvalidValue)?)
    }

    /// Adds or removes the edge by which `to` depends on `from`.
    pub fn set_edge(&self, from: Handle, to: Handle, is_wanted: bool) -> Result {
        self.with_node(from, |_| require(from != to, hipErrorInvalidValue))?;
        self.with_node(to, |node| {
            require(node.dependencies.contains(&from) != is_wanted, hipErrorInvalidValue)?;
            node.dependencies.retain(|&dependency| dependency != from);
            node.dependencies.extend(is_wanted.then_some(from));
            Ok(())
        })
    }

    /// Each as the node that comes first, and the one that depends on it.
    pub fn edges(&self) -> Vec<(Handle, Handle)> {
        let nodes = lock(&self.nodes);
        let edges_to =
            |node: &Node| Vec::from_iter(node.dependencies.iter().map(|&from| (from, node.handle)));
        nodes.values().flat_map(edges_to).collect()
    }

    /// `ends`, and all that they depend on.
    pub fn ancestry(&self, ends: &[Handle]) -> BTreeSet<Handle> {
        let nodes = lock(&self.nodes);
        let mut found = BTreeSet::new();
        let mut unvisited = ends.to_vec();
        while let Some(handle) = unvisited.pop() {
            if let Some(node) = nodes.get(&handle).filter(|_| found.insert(handle)) {
                unvisited.extend(&node.dependencies);
            }
        }
        found
    }

    /// A graph of the same shape, with handles of its own.
    pub fn duplicate(&self) -> Arc<Self> {
        let copy = Self::create();
        let originals = self.nodes();
        let renamed: BTreeMap<_, _> =
            originals.iter().map(|node| (node.handle, OWNERS.add(copy.clone()))).collect();
        for node in originals {
            let handle = renamed[&node.handle];
            let dependencies =
                node.dependencies.iter().map(|dependency| renamed[dependency]).collect();
            let work = match node.work {
                Work::Graph(child) => Work::Graph(child.duplicate()),
                work => work,
            };
            lock(&copy.nodes)
                .insert(handle, Node { handle, work, dependencies, original: node.handle, ..node });
        }
        copy
    }

    /// A copy that later changes leave alone. It has the same handles, which do not lead to it.
    pub fn snapshot(&self) -> Arc<Self> {
        let mut nodes = lock(&self.nodes).clone();
        for node in nodes.values_mut() {
            if let Work::Graph(child) = &mut node.work {
                *child = child.snapshot();
            }
        }
        Arc::new(Self { handle: self.handle, nodes: nodes.into() })
    }

    /// The enabled nodes, each after those that it depends on. A cycle is an error.
    pub fn in_order(&self) -> Result<Vec<Node>> {
        let nodes = lock(&self.nodes);
        let mut unmet: BTreeMap<Handle, usize> = BTreeMap::new();
        let mut dependents: BTreeMap<Handle, Vec<Handle>> = BTreeMap::new();
        let mut ready = BTreeSet::new();
        for node in nodes.values() {
            unmet.insert(node.handle, node.dependencies.len());
            ready.extend(node.dependencies.is_empty().then_some(node.handle));
            for &dependency in &node.dependencies {
                dependents.entry(dependency).or_default().push(node.handle);
            }
        }
        let mut ordered = Vec::new();
        while let Some(handle) = ready.pop_first() {
            ordered.push(nodes[&handle].clone());
            for dependent in dependents.remove(&handle).unwrap_or_default() {
                let count = unmet.entry(dependent).or_default();
                *count -= 1;
                ready.extend((*count == 0).then_some(dependent));
            }
        }
        require(ordered.len() == nodes.len(), hipErrorInvalidValue)?;
        ordered.retain(|node| node.is_enabled);
        Ok(ordered)
    }
}

impl Node {
    fn forget(&self) {
        drop(OWNERS.remove(self.handle));
        if let Work::Graph(child) = &self.work {
            child.destroy();
        }
    }

    /// Gives the node other work of the same type.
    pub fn set(&mut self, work: Work) -> Result {
        require(work.node_type() == self.work.node_type(), hipErrorInvalidValue)?;
        self.work = work;
        Ok(())
    }
}

/// What `hipGraphInstantiate` makes. Its nodes go by the handles of the graph that it was made of.
pub struct Executable {
    pub graph: Arc<Graph>,
    pub flags: u64,
}

impl Executable {
    pub fn new(graph: &Graph, flags: u64) -> Result<Self> {
        graph.in_order()?;
        Ok(Self { graph: graph.snapshot(), flags })
    }

    /// Takes the work of a graph of the same shape. Otherwise returns a
    /// `hipGraphExecUpdateResult`, and the node that differs or 0.
    pub fn update(&self, graph: &Graph) -> std::result::Result<(), (u32, Handle)> {
        let new = graph.snapshot().nodes();
        let old = self.graph.nodes();
        if old.len() != new.len() {
            return Err((hipGraphExecUpdateErrorTopologyChanged, 0));
        }
        let places = |nodes: &[Node], node: &Node| -> BTreeSet<_> {
            let place = |handle| nodes.binary_search_by_key(handle, |node| node.handle).ok();
            node.dependencies.iter().map(place).collect()
        };
        for (before, after) in old.iter().zip(&new) {
            if places(&old, before) != places(&new, after) {
                return Err((hipGraphExecUpdateErrorTopologyChanged, after.handle));
            }
            if before.work.node_type() != after.work.node_type() {
                return Err((hipGraphExecUpdateErrorNodeTypeChanged, after.handle));
            }
        }
        for (before, after) in lock(&self.graph.nodes).values_mut().zip(new) {
            before.work = after.work;
        }
        Ok(())
    }
}
