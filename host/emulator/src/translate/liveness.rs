//! Finds the registers whose values a wave may still read, so that compiled code need not keep the others.
//!
//! It is the usual backward search over the code that an instruction leads to, but for one thing: a vector
//! instruction neither reads nor replaces what inactive lanes have. So each place has two sets, one for a
//! lane that is active there and one for a lane that is idle, and a change of EXEC mixes them.
//!
//! Where it cannot tell, a register counts as needed. That is so of all registers at a call, a return, a
//! change of mode, a move between computed registers, and after `MOST_INSTRUCTIONS` in one search.

use std::collections::VecDeque;
use std::ops::{BitOr, Range};

use rustc_hash::FxHashMap;

use crate::alu::{Operation, Type};
use crate::isa::{Action, Direction, Flow, Instruction, Part, Rest, Segment, Transfer, Vector};
use crate::registers::{Operand, sgpr};

const MOST_INSTRUCTIONS: usize = 2048;

/// The bits of SCC and of v0. The SGPRs up to VCC come before them.
const SCC_BIT: usize = sgpr::TTMP as usize;
const V0_BIT: usize = 128;
const WORDS: usize = 10;

/// Some of a program's registers. EXEC, M0 and the emulator's own are in every set.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Live([u64; WORDS]);

impl Live {
    pub const ALL: Self = Self([u64::MAX; _]);

    pub fn has(&self, register: Operand) -> bool {
        bit_of(register).is_none_or(|bit| self.0[bit / 64] >> (bit % 64) & 1 != 0)
    }

    /// Any of so many registers from `first`.
    pub fn has_any(&self, first: Operand, words: usize) -> bool {
        (0..words).any(|word| self.has(first.word(word)))
    }

    fn set(&mut self, bits: Range<usize>, is_live: bool) {
        for bit in bits {
            let word = &mut self.0[bit / 64];
            *word = *word & !(1 << (bit % 64)) | u64::from(is_live) << (bit % 64);
        }
    }
}

impl BitOr for Live {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

fn bit_of(register: Operand) -> Option<usize> {
    match register {
        Operand::Sgpr(sgpr::SCC) => Some(SCC_BIT),
        Operand::Sgpr(number @ ..sgpr::TTMP) => Some(number.into()),
        Operand::Vgpr(number @ 0..512) => Some(V0_BIT + number as usize),
        _ => None,
    }
}

/// What may be read around one instruction, of the lanes that run it.
#[derive(Clone, Copy)]
pub(crate) struct Needs {
    pub before: Live,
    /// Also what its own later steps read.
    pub after: Live,
}

impl Needs {
    pub const ALL: Self = Self { before: Live::ALL, after: Live::ALL };
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Lanes {
    active: Live,
    idle: Live,
}

impl Lanes {
    const ALL: Self = Self { active: Live::ALL, idle: Live::ALL };

    fn with(self, other: Self) -> Self {
        Self { active: self.active | other.active, idle: self.idle | other.idle }
    }
}

/// One thing that an instruction does, to the registers of these bits.
enum Event {
    Read {
        bits: Range<usize>,
        in_all_lanes: bool,
    },
    Replace(Range<usize>),
    /// Whether active lanes may become idle, and idle ones active.
    NewExec {
        may_stop: bool,
        may_start: bool,
    },
    Anything,
}

impl Event {
    /// From what is needed after it, to what is needed before.
    fn undo(&self, lanes: &mut Lanes) {
        match *self {
            Self::Read { ref bits, in_all_lanes } => {
                lanes.active.set(bits.clone(), true);
                if in_all_lanes || bits.start < V0_BIT {
                    lanes.idle.set(bits.clone(), true);
                }
            }
            Self::Replace(ref bits) => {
                lanes.active.set(bits.clone(), false);
                if bits.start < V0_BIT {
                    lanes.idle.set(bits.clone(), false);
                }
            }
            Self::NewExec { may_stop, may_start } => {
                let either = lanes.active | lanes.idle;
                if may_stop {
                    lanes.active = either;
                }
                if may_start {
                    lanes.idle = either;
                }
            }
            Self::Anything => *lanes = Lanes::ALL,
        }
    }
}

/// An instruction, as the search sees it.
struct Node {
    events: Vec<Event>,
    successors: [Option<u64>; 2],
    /// It has one action, which leaves EXEC alone.
    is_simple: bool,
    lanes: u8,
    before: Lanes,
}

/// What is known of one host thread's code. It holds for waves that neither index nor skip registers.
#[derive(Default)]
pub(super) struct Liveness(FxHashMap<u64, Node>);

impl Liveness {
    /// For each of a trace's instructions. `decode` gives the one at an address, if that is code.
    pub fn needs(
        &mut self,
        addresses: &[u64],
        lanes: u8,
        decode: impl FnMut(u64) -> Option<Instruction>,
    ) -> Vec<Needs> {
        let mut found = self.explore(addresses, lanes, decode);
        found.sort_unstable();
        while found.iter().rev().fold(false, |has_grown, &address| self.grow(address) | has_grown) {
        }
        Vec::from_iter(addresses.iter().map(|&address| self.needs_at(address)))
    }

    /// Adds the nearest instructions that are new, and gives their addresses.
    fn explore(
        &mut self,
        starts: &[u64],
        lanes: u8,
        mut decode: impl FnMut(u64) -> Option<Instruction>,
    ) -> Vec<u64> {
        let mut waiting = VecDeque::from_iter(starts.iter().copied());
        let mut found = Vec::new();
        while let Some(address) = waiting.pop_front().filter(|_| found.len() < MOST_INSTRUCTIONS) {
            if !self.0.contains_key(&address)
                && let Some(instruction) = decode(address)
            {
                let node = Node::new(&instruction, address, lanes);
                waiting.extend(node.successors.into_iter().flatten());
                self.0.insert(address, node);
                found.push(address);
            }
        }
        found
    }

    fn after(&self, node: &Node) -> Lanes {
        let before = |address| self.0.get(&address).map_or(Lanes::ALL, |next| next.before);
        node.successors.into_iter().flatten().map(before).fold(Lanes::default(), Lanes::with)
    }

    /// Works out an instruction's sets again, and tells whether they changed.
    fn grow(&mut self, address: u64) -> bool {
        let node = &self.0[&address];
        let mut lanes = self.after(node);
        node.events.iter().rev().for_each(|event| event.undo(&mut lanes));
        self.0
            .get_mut(&address)
            .is_some_and(|node| std::mem::replace(&mut node.before, lanes) != lanes)
    }

    fn needs_at(&self, address: u64) -> Needs {
        let Some(node) = self.0.get(&address) else {
            return Needs::ALL;
        };
        let mut lanes = self.after(node);
        let mut after = lanes.active;
        if !node.is_simple {
            for event in node.events.iter().rev() {
                event.undo(&mut lanes);
                after = after | lanes.active | lanes.idle;
            }
        }
        Needs { before: node.before.active, after }
    }
}

impl Node {
    fn new(instruction: &Instruction, address: u64, lanes: u8) -> Self {
        let mut node = Self {
            events: Vec::new(),
            successors: [Some(address + instruction.length), None],
            is_simple: false,
            lanes,
            before: Lanes::default(),
        };
        let Ok(actions) = &instruction.actions else {
            node.flow(Flow::NewMode);
            return node;
        };
        node.is_simple = actions.len() == 1;
        actions.iter().for_each(|action| node.action(action));
        node
    }

    /// The bits of those of the registers that have one.
    fn bits(first: Operand, words: usize) -> Option<Range<usize>> {
        let mut bits = (0..words).filter_map(|word| bit_of(first.word(word)));
        let start = bits.next()?;
        Some(start..bits.next_back().unwrap_or(start) + 1)
    }

    fn read(&mut self, first: Operand, words: usize, in_all_lanes: bool) {
        self.events.extend(Self::bits(first, words).map(|bits| Event::Read { bits, in_all_lanes }));
    }

    fn read_input(&mut self, first: Operand, kind: Type, in_all_lanes: bool) {
        let words = if kind == Type::Flag { self.mask_words() } else { kind.words() };
        self.read(first, words, in_all_lanes);
    }

    fn replace(&mut self, first: Operand, words: usize) {
        self.events.extend(Self::bits(first, words).map(Event::Replace));
        if (0..words).any(|word| matches!(first.word(word), Operand::Sgpr(sgpr::EXEC..128))) {
            self.new_exec(true, true);
        }
    }

    fn new_exec(&mut self, may_stop: bool, may_start: bool) {
        self.events.push(Event::NewExec { may_stop, may_start });
    }

    fn mask_words(&self) -> usize {
        usize::from(self.lanes / 32)
    }

    fn action(&mut self, action: &Action) {
        match *action {
            Action::Plain { ref operation, output, ref inputs } => {
                self.plain(operation, output, inputs)
            }
            Action::Vectors(ref vectors) => {
                vectors.iter().for_each(|vector| self.vector_inputs(vector));
                vectors.iter().for_each(|vector| self.vector_results(vector));
            }
            Action::ScalarLoad(load) => {
                self.read(Operand::Sgpr(load.base), if load.buffer { 4 } else { 2 }, true);
                self.read(Operand::Sgpr(load.scalar_offset), 1, true);
                self.replace(Operand::Sgpr(load.into), load.bytes.div_ceil(4) as usize);
            }
            Action::Transfer(ref transfer) => self.transfer(transfer),
            Action::Fence => {}
            Action::Flow(flow) => self.flow(flow),
        }
    }

    fn plain(&mut self, operation: &Operation, output: Operand, inputs: &[Operand]) {
        let name = operation.name();
        let signature = operation.signature;
        if name == "move_relative" {
            self.is_simple = false;
            return self.events.push(Event::Anything);
        }
        for (&input, kind) in inputs.iter().zip(signature.inputs) {
            self.read_input(input, kind, !is_lane_by_lane(operation));
        }
        let exec = Operand::Sgpr(sgpr::EXEC);
        let words = signature.output.words();
        if name.contains("saveexec") {
            self.replace(output, words);
            self.change_exec(name, inputs);
        } else if output == exec {
            self.change_exec(name, inputs);
        } else if matches!(output, Operand::Sgpr(_)) || is_lane_by_lane(operation) {
            self.replace(output, words);
        } else {
            // It may keep some of what the output had, or add to that.
            self.read(output, words, true);
        }
        if name.starts_with("s_") && signature.flag {
            self.replace(Operand::Sgpr(sgpr::SCC), 1);
        }
    }

    /// By a scalar operation. EXEC is the second input of those that save it.
    fn change_exec(&mut self, name: &str, inputs: &[Operand]) {
        let is_exec = |index: usize| inputs.get(index) == Some(&Operand::Sgpr(sgpr::EXEC));
        let verb = name.split('_').nth(1).unwrap_or_default();
        let takes_exec = is_exec(0) || is_exec(1);
        let only_stops = match verb {
            "and" => takes_exec,
            "andn1" => is_exec(1),
            "andn2" => is_exec(0),
            _ => false,
        };
        self.new_exec(!(verb == "or" && takes_exec), !only_stops);
    }

    fn vector_inputs(&mut self, vector: &Vector) {
        let signature = vector.operation.signature;
        let is_plain = is_lane_by_lane(&vector.operation) && vector.dpp.is_none();
        for (input, kind) in vector.inputs.iter().zip(signature.inputs) {
            self.read_input(input.operand, kind, !is_plain);
        }
        let output = vector.output;
        if !is_plain || output.part != Part::WHOLE && output.rest == Rest::Keep {
            self.read(output.operand, signature.output.words(), !is_plain);
        }
        self.is_simple &= is_plain;
    }

    fn vector_results(&mut self, vector: &Vector) {
        let signature = vector.operation.signature;
        self.replace(vector.output.operand, signature.output.words());
        if signature.flag {
            let flag = Operand::Sgpr(vector.flag);
            self.is_simple &= vector.flag < sgpr::TTMP || vector.flag == sgpr::SINK;
            self.replace(flag, self.mask_words());
            if vector.writes_exec {
                self.is_simple = false;
                self.read(flag, self.mask_words(), true);
                self.new_exec(true, false);
            }
        }
    }

    fn transfer(&mut self, &Transfer { address, bytes, direction }: &Transfer) {
        let words = bytes.div_ceil(4) as usize;
        let base_words = match address.segment {
            Segment::Buffer => 4,
            Segment::Global | Segment::Flat => 2,
            Segment::Scratch | Segment::Lds => 1,
        };
        self.read(Operand::Sgpr(address.base), base_words, true);
        self.read(address.scalar_offset, 1, true);
        for (vgpr, words) in [(address.vgpr, 1 + usize::from(address.wide)), (address.index, 1)] {
            self.read(vgpr.map_or(Operand::NONE, Operand::Vgpr), words, false);
        }
        let (sources, into) = match direction {
            Direction::Load { into } => (&[][..], Some(into)),
            Direction::Store { from } => (&[from][..], None),
            Direction::Atomic { ref operands, into, .. } => (&operands[..], into),
        };
        sources.iter().for_each(|&vgpr| self.read(Operand::Vgpr(vgpr), words, false));
        self.replace(into.map_or(Operand::NONE, Operand::Vgpr), words);
    }

    fn flow(&mut self, flow: Flow) {
        match flow {
            Flow::Branch { test: sgpr::ZERO, if_zero: true, target } => {
                self.successors = [Some(target), None]
            }
            Flow::Branch { test, target, .. } => {
                self.read(Operand::Sgpr(test), self.mask_words(), true);
                self.successors[1] = Some(target);
            }
            Flow::Sleep | Flow::Yield | Flow::Barrier { .. } => {}
            Flow::Trap { .. } | Flow::End => self.successors = [None; 2],
            Flow::Jump { .. } | Flow::Call { .. } | Flow::NewMode => {
                self.is_simple = false;
                self.events.push(Event::Anything);
                self.successors = [None; 2];
            }
        }
    }
}

/// Each active lane's result is a function of its own inputs.
fn is_lane_by_lane(operation: &Operation) -> bool {
    let name = operation.name();
    name.starts_with("v_") || ["truth_table", "recode", "count_below", "dot4_mixed"].contains(&name)
}
