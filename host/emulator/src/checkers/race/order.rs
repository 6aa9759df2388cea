//! What is ordered before what.
//!
//! Each wave has a clock. A barrier sets the clocks of a block to a common *floor*, so within a block
//! "before" is usually one comparison. Order also flows through memory: a wave that reads a flag
//! learns what the writer knew. Vector clocks would cost each wave an entry for every other one, so
//! what waves have learnt is a graph, with one node for each thing learnt. It is searched only when
//! two accesses conflict and no barrier lies between them, which correct code seldom asks for.
//!
//! The graph and the time spent searching are limited. Past those limits the answer is "before".

use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::stamp::Stamp;

const MOST_NODES: usize = 1 << 24;
/// Searches may take this many steps, and more for each access of a wave.
const FIRST_STEPS: u64 = 1 << 24;
const STEPS_PER_ACCESS: u64 = 64;

/// A node's number. The first node stands for nothing learnt.
pub(super) type Learnt = u32;

/// How far a wave's knowledge reaches in its own block. The fields are times, and stores before the
/// `flushed` ones have been made visible to other blocks.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Reach {
    /// Accesses of the whole block before this.
    pub floor: u32,
    pub flushed_floor: u32,
    /// For the wave's own stores.
    pub flushed: u32,
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// This wave's accesses up to and including `time`. A node that only joins two has wave 0.
    wave: u32,
    time: u32,
    reach: Reach,
    parents: [Learnt; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Relation {
    Before,
    /// Before, but it is a store that other blocks need not see yet.
    Unflushed,
    Unordered,
}

/// The part of the graph that one wave has searched.
#[derive(Default)]
pub(super) struct Search {
    /// The time up to which accesses are known, and stores flushed: of waves, and of blocks.
    waves: FxHashMap<u32, [u32; 2]>,
    blocks: FxHashMap<u32, [u32; 2]>,
    seen: FxHashSet<Learnt>,
    /// Newest first.
    frontier: BinaryHeap<Learnt>,
}

pub(super) struct Order {
    waves_per_block: u32,
    nodes: Vec<Node>,
    /// For each block, the first node that was made after it began.
    first_nodes: Vec<Learnt>,
    /// What a wave knew at its stores from some time on.
    memories: BTreeMap<(u32, u32), (Reach, Learnt)>,
    steps_left: u64,
    pub has_given_up: bool,
}

impl Order {
    pub fn new(waves_per_block: u32) -> Self {
        Self {
            waves_per_block,
            nodes: vec![Node::default()],
            first_nodes: Vec::new(),
            memories: BTreeMap::new(),
            steps_left: FIRST_STEPS,
            has_given_up: false,
        }
    }

    /// Gives the numbers of the block's waves.
    pub fn begin(&mut self, block: u64) -> Range<u32> {
        let known = self.first_nodes.len().max(block as usize + 1);
        self.first_nodes.resize(known, self.nodes.len() as Learnt);
        let first = (block as u32).wrapping_mul(self.waves_per_block).wrapping_add(1);
        first..first.wrapping_add(self.waves_per_block)
    }

    /// A wave's block, and its number in that.
    pub fn locate(&self, wave: u32) -> (u32, u32) {
        let index = wave.wrapping_sub(1);
        (index / self.waves_per_block, index % self.waves_per_block)
    }

    pub fn count_access(&mut self) {
        self.steps_left += STEPS_PER_ACCESS;
    }

    fn add(&mut self, node: Node) -> Learnt {
        if self.nodes.len() < MOST_NODES {
            self.nodes.push(node);
        }
        self.nodes.len() as Learnt - 1
    }

    pub fn join(&mut self, first: Learnt, second: Learnt) -> Learnt {
        let newer = first.max(second);
        let older = first.min(second);
        if older == 0 || older == newer || self.nodes[newer as usize].parents.contains(&older) {
            return newer;
        }
        self.add(Node { parents: [first, second], ..Node::default() })
    }

    /// What a wave passes on at `stamp`, together with `other`.
    pub fn release(&mut self, stamp: Stamp, reach: Reach, learnt: Learnt, other: Learnt) -> Learnt {
        self.add(Node { wave: stamp.wave, time: stamp.time, reach, parents: [learnt, other] })
    }

    /// Notes what a wave knows at `stamp` and its later stores, should one of them be read as a flag.
    pub fn memorise(&mut self, stamp: Stamp, reach: Reach, learnt: Learnt) {
        self.memories.insert((stamp.wave, stamp.time), (reach, learnt));
    }

    pub fn recall(&self, stamp: Stamp) -> (Reach, Learnt) {
        let earlier = self.memories.range((stamp.wave, 0)..=(stamp.wave, stamp.time));
        earlier.map(|(_, &memory)| memory).next_back().unwrap_or_default()
    }

    /// How `stamp` stands to a wave that has `learnt` so much. Unless `needs_flush`, it is never
    /// [`Relation::Unflushed`].
    pub fn relation(
        &mut self,
        search: &mut Search,
        learnt: Learnt,
        stamp: Stamp,
        needs_flush: bool,
    ) -> Relation {
        if learnt == 0 {
            return Relation::Unordered;
        }
        let (block, _) = self.locate(stamp.wave);
        let first_node = self.first_nodes[block as usize];
        let covers = |search: &Search, index: usize| {
            let limits = [search.waves.get(&stamp.wave), search.blocks.get(&block)];
            limits.into_iter().flatten().any(|limits| stamp.time < limits[index])
        };
        search.visit(learnt);
        while !covers(search, needs_flush.into()) {
            if self.steps_left == 0 || self.nodes.len() == MOST_NODES {
                self.has_given_up = true;
                break;
            }
            let Some(&next) = search.frontier.peek().filter(|&&next| next >= first_node) else {
                return if covers(search, 0) { Relation::Unflushed } else { Relation::Unordered };
            };
            self.steps_left -= 1;
            search.frontier.pop();
            let node = self.nodes[next as usize];
            search.take_in(node, self.locate(node.wave).0);
        }
        Relation::Before
    }
}

impl Search {
    fn visit(&mut self, node: Learnt) {
        if node != 0 && self.seen.insert(node) {
            self.frontier.push(node);
        }
    }

    fn take_in(&mut self, node: Node, block: u32) {
        node.parents.into_iter().for_each(|parent| self.visit(parent));
        if node.wave == 0 {
            return;
        }
        let raise = |limits: &mut [u32; 2], known: u32, flushed: u32| {
            *limits = [limits[0].max(known), limits[1].max(flushed.min(known))];
        };
        raise(self.waves.entry(node.wave).or_default(), node.time + 1, node.reach.flushed);
        raise(self.blocks.entry(block).or_default(), node.reach.floor, node.reach.flushed_floor);
    }
}
