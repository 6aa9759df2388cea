//! Lists what one pass of a segment does, with the next use of every value.
//!
//! Nodes keep the order of their steps, and those that no effect needs are left out. Each is listed
//! once for every host vector of the pass, so that the host has work while it waits for a result.

use std::ops::Range;

use super::graph::{Id, Kind};
use super::segment::{Segment, Target};
use crate::x86::{Opcode, opcodes as op};

pub(super) const NEVER: u32 = u32::MAX;

/// A number in it is the value that it defines, unless it is said otherwise.
#[derive(Clone, Copy)]
pub(super) enum Action {
    Instruction(Opcode, usize),
    /// These two put a condition into AVX-512's mask register, for the next action.
    Compare(Opcode),
    LoadMask(u8),
    Ones(Opcode, usize),
    Select(usize),
    /// With AVX-512, selects by EXEC.
    SelectActive(usize),
    Store {
        vgpr: i16,
        old: Option<usize>,
    },
    /// Puts a condition into a general register, for one of the next two.
    Bits {
        when: bool,
    },
    /// Adds to the collector of that index.
    Collect(usize),
    Mend {
        name: &'static str,
        word: u8,
        output: usize,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Use {
    pub value: usize,
    /// The index of the next item that uses it.
    pub next: u32,
}

pub(super) struct Item {
    pub action: Action,
    /// Which host vector of the pass it is for.
    pub vector: u8,
    inputs: Range<usize>,
}

pub(super) struct Schedule {
    pub items: Vec<Item>,
    uses: Vec<Use>,
    /// The kind of each value's node, and its vector.
    pub values: Vec<(Kind, u8)>,
    pub first_uses: Vec<u32>,
}

struct Lister<'a> {
    segment: &'a Segment,
    vectors: u8,
    is_avx512: bool,
    /// For each node that is listed, its value in the first vector. Those in the others follow.
    firsts: Vec<Option<usize>>,
    schedule: Schedule,
}

impl Schedule {
    /// With `is_partial`, inactive lanes keep their values.
    pub fn new(segment: &Segment, vectors: u8, is_avx512: bool, is_partial: bool) -> Self {
        let schedule = Self {
            items: Vec::new(),
            uses: Vec::new(),
            values: Vec::new(),
            first_uses: Vec::new(),
        };
        let firsts = vec![None; segment.nodes.len()];
        let mut lister = Lister { segment, vectors, is_avx512, firsts, schedule };
        let is_needed = segment.needed_nodes(is_partial);
        // A row must be known before it is stored to, even if only a later step reads what it had.
        for (id, node) in segment.nodes.iter().enumerate() {
            if is_needed[id] && node.inputs().is_empty() {
                lister.node(id as Id);
            }
        }
        let mut next = 0;
        let mut collectors = 0..;
        for effect in &segment.effects {
            for id in (next..effect.position).filter(|&id| is_needed[id]) {
                lister.node(id as Id);
            }
            next = effect.position;
            match effect.target {
                Target::Row { vgpr, old } => lister.store(vgpr, old, effect.value, is_partial),
                Target::Mask { when, .. } => {
                    lister.collect(collectors.next().unwrap_or(0), effect.value, when)
                }
            }
        }
        lister.schedule.find_next_uses();
        lister.schedule
    }

    pub fn inputs(&self, item: &Item) -> &[Use] {
        &self.uses[item.inputs.clone()]
    }

    fn find_next_uses(&mut self) {
        self.first_uses = vec![NEVER; self.values.len()];
        for (index, item) in self.items.iter().enumerate().rev() {
            let uses = &mut self.uses[item.inputs.clone()];
            uses.iter_mut().for_each(|each| each.next = self.first_uses[each.value]);
            uses.iter().for_each(|each| self.first_uses[each.value] = index as u32);
        }
    }

    /// The most computed values that are needed at one time.
    pub fn pressure(&self) -> usize {
        let mut is_live = vec![false; self.values.len()];
        let mut live = 0;
        let mut most = 0;
        for item in self.items.iter().rev() {
            if let Action::Instruction(_, output)
            | Action::Ones(_, output)
            | Action::Select(output)
            | Action::Mend { output, .. } = item.action
            {
                live -= usize::from(std::mem::take(&mut is_live[output]));
            }
            for each in self.inputs(item) {
                let is_computed = matches!(
                    self.values[each.value].0,
                    Kind::Instruction(_) | Kind::Ones(_) | Kind::Select | Kind::Mend { .. }
                );
                live +=
                    usize::from(is_computed && !std::mem::replace(&mut is_live[each.value], true));
            }
            most = most.max(live);
        }
        most
    }
}

impl Lister<'_> {
    fn value(&self, id: Id, vector: u8) -> usize {
        let first = self.firsts[id as usize].expect("a node's inputs come before it");
        first + if self.segment.nodes[id as usize].is_uniform { 0 } else { vector.into() }
    }

    fn push(&mut self, action: Action, vector: u8, inputs: &[Id]) {
        let start = self.schedule.uses.len();
        for &id in inputs {
            let value = self.value(id, vector);
            self.schedule.uses.push(Use { value, next: NEVER });
        }
        self.schedule.items.push(Item { action, vector, inputs: start..self.schedule.uses.len() });
    }

    fn define(&mut self, kind: Kind, vector: u8) -> usize {
        self.schedule.values.push((kind, vector));
        self.schedule.values.len() - 1
    }

    /// Adds an action that takes a condition: in the mask register, or with AVX2 as its last input.
    fn push_with(&mut self, condition: Id, action: Action, vector: u8, inputs: &[Id]) {
        if !self.is_avx512 {
            return self.push(action, vector, &[inputs, &[condition]].concat());
        }
        let node = &self.segment.nodes[condition as usize];
        match node.kind {
            Kind::Mask(sgpr) => self.push(Action::LoadMask(sgpr), vector, &[]),
            Kind::Comparison(opcode) => self.push(Action::Compare(opcode), vector, node.inputs()),
            _ => self.push(Action::Compare(op::MASK_OF_SIGNS), vector, &[condition]),
        }
        self.push(action, vector, inputs);
    }

    fn node(&mut self, id: Id) {
        let node = &self.segment.nodes[id as usize];
        if node.is_condition() || self.firsts[id as usize].is_some() {
            return;
        }
        self.firsts[id as usize] = Some(self.schedule.values.len());
        let inputs = node.inputs();
        for vector in 0..if node.is_uniform { 1 } else { self.vectors } {
            let output = self.define(node.kind, vector);
            match node.kind {
                Kind::Instruction(opcode) => {
                    self.push(Action::Instruction(opcode, output), vector, inputs)
                }
                Kind::Ones(opcode) => {
                    self.push_with(inputs[0], Action::Ones(opcode, output), vector, &[])
                }
                Kind::Select => {
                    self.push_with(inputs[0], Action::Select(output), vector, &inputs[1..])
                }
                Kind::Mend { name, word, when } => {
                    self.push_with(inputs[0], Action::Bits { when }, vector, &[]);
                    self.push(Action::Mend { name, word, output }, vector, &inputs[1..]);
                }
                _ => {}
            }
        }
    }

    fn store(&mut self, vgpr: i16, old: Id, new: Id, is_partial: bool) {
        for vector in (0..self.vectors).filter(|_| old != new) {
            let merged = is_partial.then(|| self.define(Kind::Select, vector));
            match merged {
                Some(merged) if self.is_avx512 => {
                    self.push(Action::SelectActive(merged), vector, &[new, old])
                }
                Some(merged) => {
                    self.push_with(self.segment.exec, Action::Select(merged), vector, &[new, old])
                }
                None => {}
            }
            let old = self.firsts[old as usize].map(|_| self.value(old, vector));
            self.push(Action::Store { vgpr, old }, vector, &[new]);
            if let (Some(merged), Some(stored)) = (merged, self.schedule.uses.last_mut()) {
                stored.value = merged;
            }
        }
    }

    fn collect(&mut self, collector: usize, condition: Id, when: bool) {
        for vector in 0..self.vectors {
            self.push_with(condition, Action::Bits { when }, vector, &[]);
            self.push(Action::Collect(collector), vector, &[]);
        }
    }
}
