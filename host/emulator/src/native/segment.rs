//! Gathers vector steps into a segment, in which no lane depends on another.
//!
//! All its steps see one EXEC and the same scalar registers. Masks that it gives reach their registers
//! at its end. So the scalar steps among them go before it or after it, whichever keeps their meaning,
//! and a vector step that needs one of those after it starts a new segment.

use std::collections::BTreeMap;

use super::frame::MOST_MASKS;
use super::graph::{Graph, Id, Kind, Node, Value};
use super::operands::{Inputs, Outputs};
use super::scalar::Scalar;
use super::words::Test;
use super::{division, float, integer, narrow};
use crate::alu::narrow::Conversion;
use crate::registers::{Operand, Step, sgpr};
use crate::translate::{Live, Needs};
use crate::x86::Arithmetic;

/// Scalar registers. Those that nothing reads, or that nothing writes, are left out.
#[derive(Clone, Copy, Default)]
struct Set([u128; 2]);

impl Set {
    fn add(&mut self, first: u8, bits: u8) {
        if first != sgpr::ZERO && first != sgpr::SINK {
            for sgpr in first..first + bits.div_ceil(32) {
                self.0[usize::from(sgpr / 128)] |= 1 << (sgpr % 128);
            }
        }
    }

    fn has(self, sgpr: u8) -> bool {
        self.0[usize::from(sgpr / 128)] >> (sgpr % 128) & 1 != 0
    }

    fn with(self, other: Self) -> Self {
        Self([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }

    fn meets(self, other: Self) -> bool {
        self.0[0] & other.0[0] | self.0[1] & other.0[1] != 0
    }
}

#[derive(Clone, Copy, Default)]
struct Uses {
    reads: Set,
    writes: Set,
}

impl Uses {
    fn add(&mut self, other: Self) {
        self.reads = self.reads.with(other.reads);
        self.writes = self.writes.with(other.writes);
    }

    /// The order of the two matters.
    fn clashes(self, other: Self) -> bool {
        self.writes.meets(other.reads.with(other.writes)) || self.reads.meets(other.writes)
    }
}

/// What a segment leaves in a register.
#[derive(Clone, Copy)]
pub(super) struct Effect {
    pub target: Target,
    pub value: Id,
    /// How many nodes there were at the step that has it.
    pub position: usize,
    instruction: u16,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    /// `old` is the node of what it has before the segment.
    Row { vgpr: i16, old: Id },
    /// Has the bits of the active lanes in which the value, a condition, has this truth.
    Mask { sgpr: u8, when: bool },
}

pub(super) struct Segment {
    pub nodes: Vec<Node>,
    /// In the order of their positions.
    pub effects: Vec<Effect>,
    /// The condition that a lane is active.
    pub exec: Id,
}

impl Segment {
    /// For each node, whether an effect depends on it.
    pub fn needed_nodes(&self, is_partial: bool) -> Vec<bool> {
        let mut is_needed = vec![false; self.nodes.len()];
        for effect in &self.effects {
            is_needed[effect.value as usize] = true;
            if let (Target::Row { old, .. }, true) = (effect.target, is_partial) {
                is_needed[old as usize] = true;
                is_needed[self.exec as usize] = true;
            }
        }
        for (id, node) in self.nodes.iter().enumerate().rev() {
            if is_needed[id] {
                node.inputs().iter().for_each(|&input| is_needed[input as usize] = true);
            }
        }
        is_needed
    }
}

pub(super) struct Gatherer<'t> {
    lanes: u8,
    graph: Graph,
    exec: Id,
    rows: BTreeMap<i16, Effect>,
    masks: BTreeMap<u8, Effect>,
    uses: Uses,
    after: Vec<(Scalar, &'t Step)>,
    uses_after: Uses,
    /// The instruction of the last vector step, and what matters around it.
    last: (u16, &'t Needs),
}

/// The scalar registers whose values are known from the trace itself.
pub(super) type Known = BTreeMap<u8, u32>;

pub(super) enum Refusal {
    /// The step may start another segment.
    Clash,
    NoFormula,
}

impl<'t> Gatherer<'t> {
    pub fn new(is_avx512: bool, lanes: u8) -> Self {
        let graph = Graph::new(is_avx512);
        Self {
            lanes,
            exec: Test::of_mask(&graph, sgpr::EXEC).condition.id,
            graph,
            rows: BTreeMap::new(),
            masks: BTreeMap::new(),
            uses: Uses::default(),
            after: Vec::new(),
            uses_after: Uses::default(),
            last: (0, &Needs::ALL),
        }
    }

    /// Keeps a scalar step for after the segment, and says so, unless it may go before.
    pub fn defers(&mut self, kind: Scalar, step: &'t Step, known: &mut Known) -> bool {
        let meaning = step.meaning;
        let mut uses = Uses::default();
        for (sgpr, bits) in step.sgprs.into_iter().zip(meaning.input_bits) {
            uses.reads.add(sgpr, bits);
        }
        uses.writes.add(step.output as u8, meaning.output_bits);
        if meaning.gives_flag || kind.saves_exec() {
            uses.writes.add(sgpr::SCC, 32);
        }
        if kind.saves_exec() {
            uses.writes.add(sgpr::EXEC, meaning.output_bits);
        }
        forget(known, uses.writes);
        if matches!(kind, Scalar::Move) && step.sgprs[0] == sgpr::ZERO {
            for word in 0..meaning.output_bits / 32 {
                known.insert(step.output as u8 + word, (step.constants[0] >> (32 * word)) as u32);
            }
        }
        let must_wait = uses.clashes(self.uses) || uses.clashes(self.uses_after);
        if must_wait {
            self.after.push((kind, step));
            self.uses_after.add(uses);
        }
        must_wait
    }

    pub fn add(&mut self, step: &Step, needs: &'t Needs, known: &mut Known) -> Result<(), Refusal> {
        let meaning = step.meaning;
        if meaning.name.starts_with("s_") {
            return Err(Refusal::NoFormula);
        }
        if meaning.instruction != self.last.0 {
            self.drop_masks(&needs.before);
        }
        let mut uses = Uses::default();
        uses.reads.add(sgpr::EXEC, self.lanes);
        let inputs = self.inputs(step, known, &mut uses.reads).ok_or(Refusal::NoFormula)?;
        let Outputs { words, flag } = formula(&inputs, step.detail).ok_or(Refusal::NoFormula)?;
        let flag =
            flag.filter(|_| step.flag != sgpr::SINK && self.has_mask(&needs.after, step.flag));
        if flag.is_some() {
            uses.writes.add(step.flag, self.lanes);
        }
        if self.clashes(uses, flag.map(|_| step.flag)) {
            return Err(Refusal::Clash);
        }

        let words = words.map(|word| word.id);
        let flag = flag.map(|test| (test.condition.id, test.when));
        let position = self.graph.len();
        let effect =
            |target, value| Effect { target, value, position, instruction: meaning.instruction };
        for (vgpr, &value) in (step.output..).zip(&words[..meaning.output_bits.div_ceil(32).into()])
        {
            let old = self.graph.add(Kind::Row(vgpr), &[]).id;
            self.rows.insert(vgpr, effect(Target::Row { vgpr, old }, value));
        }
        if let Some((value, when)) = flag {
            self.masks.insert(step.flag, effect(Target::Mask { sgpr: step.flag, when }, value));
        }
        forget(known, uses.writes);
        self.uses.add(uses);
        self.last = (meaning.instruction, needs);
        Ok(())
    }

    /// A step with these uses, which may give a mask, cannot be one of the segment.
    fn clashes(&self, uses: Uses, mask: Option<u8>) -> bool {
        let is_new_mask = mask.is_some_and(|sgpr| !self.masks.contains_key(&sgpr));
        let has_no_collector =
            self.masks.len() == MOST_MASKS || uses.writes.meets(self.uses.writes);
        uses.reads.meets(self.uses.writes)
            || uses.clashes(self.uses_after)
            || is_new_mask && has_no_collector
    }

    /// Takes a scalar step that only moves or joins masks that the segment gives, and says so.
    pub fn joins(
        &mut self,
        kind: Scalar,
        step: &Step,
        needs: &'t Needs,
        known: &mut Known,
    ) -> bool {
        let output = step.output as u8;
        let gives_scc = step.meaning.gives_flag && needs.after.has(Operand::Sgpr(sgpr::SCC));
        if step.meaning.output_bits != self.lanes || output >= sgpr::TTMP || gives_scc {
            return false;
        }
        let Some((value, when)) =
            self.joined(kind, step).map(|test| (test.condition.id, test.when))
        else {
            return false;
        };
        let mut uses = Uses::default();
        uses.reads.add(sgpr::EXEC, self.lanes);
        uses.writes.add(output, self.lanes);
        if self.clashes(uses, Some(output)) {
            return false;
        }
        let instruction = step.meaning.instruction;
        let target = Target::Mask { sgpr: output, when };
        self.masks
            .insert(output, Effect { target, value, position: self.graph.len(), instruction });
        forget(known, uses.writes);
        self.uses.add(uses);
        self.last = (instruction, needs);
        true
    }

    /// The bits of inactive lanes are zero in the inputs, and must stay so.
    fn joined(&self, kind: Scalar, step: &Step) -> Option<Test<'_>> {
        let first = self.mask(step.sgprs[0])?;
        let Scalar::Logic { kind, inverts, saves_exec: false } = kind else {
            return matches!(kind, Scalar::Move).then_some(first);
        };
        let second = self.mask(step.sgprs[1])?;
        match (kind, inverts) {
            (Arithmetic::And, [false, false]) => Some(first & second),
            (Arithmetic::And, [false, true]) => Some(first & !second),
            (Arithmetic::Or, [false, false]) => Some(first | second),
            _ => None,
        }
    }

    /// What the registers from `first` have by now, if the segment gives that.
    fn mask(&self, first: u8) -> Option<Test<'_>> {
        let Effect { target: Target::Mask { when, .. }, value, .. } = *self.masks.get(&first)?
        else {
            return None;
        };
        let is_replaced =
            [first, first + self.lanes / 64].iter().any(|&sgpr| self.uses_after.writes.has(sgpr));
        (!is_replaced).then_some(Test { condition: Value { graph: &self.graph, id: value }, when })
    }

    fn has_mask(&self, live: &Live, sgpr: u8) -> bool {
        live.has_any(Operand::Sgpr(sgpr), usize::from(self.lanes / 32))
    }

    /// Forgets the masks that are neither `live` nor read by a step that waits for the segment's end.
    fn drop_masks(&mut self, live: &Live) {
        let mut masks = std::mem::take(&mut self.masks);
        self.uses.writes = Set::default();
        masks.retain(|&sgpr, _| {
            let mut mask = Set::default();
            mask.add(sgpr, self.lanes);
            self.has_mask(live, sgpr) || self.uses_after.reads.meets(mask)
        });
        masks.keys().for_each(|&sgpr| self.uses.writes.add(sgpr, self.lanes));
        self.masks = masks;
    }

    /// Adds the scalar registers that they come from to `reads`.
    fn inputs(&self, step: &Step, known: &Known, reads: &mut Set) -> Option<Inputs<'_>> {
        let graph = &self.graph;
        let mut words = [[graph.word(0); 2]; 3];
        let mut flag = Test::constant(graph, false);
        for (index, bits) in step.meaning.input_bits.into_iter().enumerate() {
            let first = step.sgprs[index];
            let constant = *step.constants.get(index).unwrap_or(&0);
            match (bits, self.mask(first)) {
                (0, _) => {}
                (1, _) if constant != 0 => return None,
                (1, Some(mask)) => flag = mask,
                (1, _) => {
                    reads.add(first, self.lanes);
                    flag = Test::of_mask(graph, first);
                }
                (65.., _) => return None,
                _ => {
                    for word in 0..bits.div_ceil(32) {
                        words.get_mut(index)?[usize::from(word)] = match step.vgpr(index) {
                            Some(vgpr) => self.row(vgpr + i16::from(word)),
                            None if first == sgpr::ZERO => {
                                graph.word((constant >> (32 * word)) as u32)
                            }
                            None => known
                                .get(&(first + word))
                                .map(|&value| graph.word(value))
                                .unwrap_or_else(|| {
                                    reads.add(first + word, 32);
                                    graph.add(Kind::Scalar(first + word), &[])
                                }),
                        };
                    }
                }
            }
        }
        Some(Inputs { name: step.meaning.name, words, flag })
    }

    fn row(&self, vgpr: i16) -> Value<'_> {
        match self.rows.get(&vgpr) {
            Some(effect) => Value { graph: &self.graph, id: effect.value },
            None => self.graph.add(Kind::Row(vgpr), &[]),
        }
    }

    /// Gives the segment and the steps after it. `instruction` is the one that may go on after those.
    /// What earlier ones have left is dropped if nothing reads it, or if it is in the emulator's own registers.
    pub fn finish(mut self, instruction: u16) -> (Segment, Vec<(Scalar, &'t Step)>) {
        let (last, needs) = self.last;
        let live = if last == instruction { needs.before | needs.after } else { needs.after };
        self.drop_masks(&live);
        let rows = self.rows.into_iter().filter(|&(vgpr, effect)| {
            effect.instruction == instruction || vgpr >= 0 && live.has(Operand::Vgpr(vgpr))
        });
        let mut effects =
            Vec::from_iter(rows.map(|(_, effect)| effect).chain(self.masks.into_values()));
        effects.sort_by_key(|effect| effect.position);
        (Segment { nodes: self.graph.into_nodes(), effects, exec: self.exec }, self.after)
    }
}

fn forget(known: &mut Known, written: Set) {
    known.retain(|&sgpr, _| !written.has(sgpr));
}

/// An operation with a detail, such as a rounding mode, is not the one that its name alone says.
fn formula<'g>(inputs: &Inputs<'g>, detail: u64) -> Option<Outputs<'g>> {
    let [a, b, c] = inputs.low_words();
    match inputs.name {
        "truth_table" => Some(a.logic(b, c, detail as u8).into()),
        "recode" => narrow::formula(inputs, Conversion::from_detail(detail)),
        "count_below" => Some((integer::count_below(a, detail as u32) + b).into()),
        _ if detail != 0 => None,
        _ => integer::formula(inputs)
            .or_else(|| division::formula(inputs))
            .or_else(|| float::formula(inputs)),
    }
}
