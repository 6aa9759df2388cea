//! Turns runs of instructions into traces: lists of plain steps, made once and run by every wave.
//!
//! A trace starts at whatever address a wave reaches. It goes on past conditional branches, which
//! become side exits, and ends at a jump, a barrier, a change of the MODE register or
//! `MAX_INSTRUCTIONS`. Traces may overlap. The same bits mean different things in different modes,
//! so a trace is found by its address and its mode, and modifiers and the mode are spelled out as
//! steps. An instruction that cannot be run ends its trace with a refusal, which is reported only
//! if a wave gets there.
//!
//! What it can miss:
//! - Code is read once. A host that rewrites code during a launch is not seen; a kernel cannot,
//!   since code is read-only.
//! - Each instruction is complete before the next starts. Hazards that need `s_nop` or
//!   `s_delay_alu` on a GPU, and results that are used before `s_waitcnt`, do no harm here.

mod declared;
mod indexing;
mod liveness;
mod mode;
mod modifiers;
mod polls;
mod probes;

use std::cell::Cell;
use std::collections::HashMap;

pub(crate) use self::declared::Declared;
use self::liveness::Liveness;
pub(crate) use self::liveness::{Live, Needs};
pub(crate) use self::mode::Mode;
use self::probes::Probing;
use crate::alu::{self, Operation};
use crate::error::FaultKind;
use crate::inspection::Checks;
use crate::isa::{
    self, Action, Direction, Family, Flow, Instruction, Ordering, ScalarLoad, Transfer, Unsupported,
};
use crate::memory::{Rights, View};
use crate::probe::Probe;
use crate::registers::{FIRST_MODIFIER, Operand, Step, sgpr};
use crate::simd::Level;

const MAX_INSTRUCTIONS: u32 = 256;
const RECENT: usize = 64;

/// Where in a trace something can end the run.
#[derive(Clone, Copy)]
pub(crate) struct TracePlace {
    pub pc: u64,
    /// The trace's instructions up to and including this one.
    pub instructions: u32,
}

/// The trace that ran next the last time. It is checked before use.
pub(crate) type Link = Cell<u32>;

pub(crate) enum Op {
    Compute(Vec<Step>),
    Transfer(Transfer, TracePlace),
    ScalarLoad(ScalarLoad, TracePlace),
    Fence(TracePlace),
    /// Only in a launch that is checked or counted.
    Probe(Box<Probe>),
    /// Leaves the trace if a mask is zero, or if it is not.
    Branch {
        test: u8,
        if_zero: bool,
        target: u64,
        place: TracePlace,
        link: Link,
    },
}

pub(crate) enum Exit {
    Flow(Flow),
    Refused(Unsupported),
    Fault(FaultKind),
    NotCode,
}

pub(crate) struct Trace {
    pub start: u64,
    pub mode: Mode,
    pub ops: Vec<Op>,
    /// Those of its instructions. There are none with probes, which expect it to run from its start.
    /// One that runs in another mode than the trace's repeats the address before it.
    pub addresses: Vec<u64>,
    /// One past the highest vector register that it names.
    pub reach: i16,
    /// What its last instruction does, where that is, and what follows it.
    pub exit: Exit,
    pub last: TracePlace,
    pub next: u64,
    pub link: Link,
}

/// One host thread's traces.
pub(crate) struct Traces {
    family: Family,
    wave32: bool,
    /// What its probes are for.
    pub checks: Checks,
    pub all: Vec<Trace>,
    by_start: HashMap<(u64, Mode), u32>,
    /// By the low bits of an address, the trace that was last found there. Every turn starts with a search.
    recent: [u32; RECENT],
    liveness: Liveness,
}

impl Traces {
    pub fn new(family: Family, wave32: bool) -> Self {
        Self {
            family,
            wave32,
            checks: Checks::default(),
            all: Vec::new(),
            by_start: HashMap::new(),
            recent: [0; _],
            liveness: Liveness::default(),
        }
    }

    /// The index of the trace that starts at `pc`.
    pub fn find(&mut self, view: &mut View, pc: u64, mode: Mode) -> u32 {
        let slot = pc as usize / 4 % RECENT;
        let recent = self.all.get(self.recent[slot] as usize);
        if !recent.is_some_and(|trace| trace.start == pc && trace.mode == mode) {
            self.recent[slot] = self.find_or_translate(view, pc, mode);
        }
        self.recent[slot]
    }

    fn find_or_translate(&mut self, view: &mut View, pc: u64, mode: Mode) -> u32 {
        if let Some(&index) = self.by_start.get(&(pc, mode)) {
            return index;
        }
        let index = self.all.len() as u32;
        self.all.push(self.translate(view, pc, mode));
        self.by_start.insert((pc, mode), index);
        index
    }

    /// For each instruction of a trace, the registers that matter. There are none where all do.
    pub fn needs(&mut self, view: &mut View, index: usize) -> Vec<Needs> {
        let Trace { mode, addresses, .. } = &self.all[index];
        if mode.is_indexing() || mode.skips_vectors() {
            return Vec::new();
        }
        let lanes = if self.wave32 { 32 } else { 64 };
        self.liveness.needs(addresses, lanes, decoder(view, self.family, self.wave32))
    }

    /// The mnemonic of the instruction at `pc`, or else its first word.
    pub fn name_at(&self, view: &mut View, pc: u64) -> String {
        let mut buffer = [0; isa::MAX_LENGTH];
        let bytes = fetch(view, pc, &mut buffer).unwrap_or_default();
        match isa::decode(self.family, self.wave32, pc, bytes).name {
            "" => format!("{:#010x}", bytemuck::pod_read_unaligned::<u32>(&buffer[..4])),
            name => name.into(),
        }
    }

    /// Only probes need it.
    fn ordering(
        &self,
        view: &mut View,
        pc: u64,
        instruction: &Instruction,
        bytes: &[u8],
    ) -> Ordering {
        if self.checks == Checks::default() {
            return Ordering::default();
        }
        let mut ordering = isa::ordering(self.family, instruction.name, bytes);
        let mut code = decoder(view, self.family, self.wave32);
        ordering.is_marked |= self.checks.race && polls::is_poll(&mut code, pc, instruction);
        ordering
    }

    fn translate(&self, view: &mut View, start: u64, mode: Mode) -> Trace {
        let mut builder = Builder {
            mode,
            family: self.family,
            wave32: self.wave32,
            level: Level::best(),
            ops: Vec::new(),
            reach: 0,
            instruction: 0,
            spare: FIRST_MODIFIER,
            probing: Probing::new(self.checks),
        };
        let mut last = TracePlace { pc: start, instructions: 0 };
        let mut next = start;
        let mut addresses = Vec::new();
        let has_probes = self.checks != Checks::default();
        let exit = loop {
            let mut bytes = [0; isa::MAX_LENGTH];
            let Some(bytes) = fetch(view, next, &mut bytes) else {
                // A trace of its own, so that the fault is at the jump's target.
                break if last.instructions == 0 {
                    Exit::NotCode
                } else {
                    Exit::Flow(Flow::NewMode)
                };
            };
            let instruction = isa::decode(self.family, self.wave32, next, bytes);
            last = TracePlace { pc: next, instructions: last.instructions + 1 };
            if !has_probes {
                addresses.push(if builder.mode == mode {
                    next
                } else {
                    addresses[addresses.len() - 1]
                });
            }
            next += instruction.length;
            if instruction.actions.is_ok()
                && let Some(fault) = mode.declared.check(&instruction)
            {
                break Exit::Fault(fault);
            }
            let ordering = self.ordering(view, last.pc, &instruction, bytes);
            builder.open_probes(last.pc, &instruction, &ordering);
            let before = builder.ops.len();
            let is_vector = !instruction.name.starts_with("s_");
            match instruction
                .actions
                .as_ref()
                .map_err(|&why| why)
                .and_then(|actions| builder.add(actions, last))
            {
                _ if is_vector && mode.skips_vectors() => builder.ops.truncate(before),
                Err(reason) => {
                    builder.ops.truncate(before);
                    break Exit::Refused(reason);
                }
                // A load straight to LDS yields, and is a load all the same.
                Ok(Some(Flow::Yield)) => {
                    builder.close_probes(&instruction, &ordering);
                    break Exit::Flow(Flow::Yield);
                }
                Ok(Some(Flow::NewMode)) if builder.mode != mode => builder.mode = mode,
                Ok(Some(Flow::NewMode)) if !has_probes => {
                    let code = decoder(view, self.family, self.wave32);
                    match indexing::mode_of_move(mode, &instruction, last.pc, code) {
                        Some(indexing) => builder.mode = indexing,
                        None => break Exit::Flow(Flow::NewMode),
                    }
                }
                Ok(Some(flow)) => break Exit::Flow(flow),
                Ok(None) => builder.close_probes(&instruction, &ordering),
            }
            // While registers are indexed, any write to M0 may change the mode.
            if last.instructions == MAX_INSTRUCTIONS || mode.is_indexing() {
                break Exit::Flow(Flow::NewMode);
            }
        };
        builder.join_steps();
        // Steps in a row then run in a loop that does nothing else.
        builder.ops.dedup_by(|later, earlier| {
            let (Op::Compute(later), Op::Compute(earlier)) = (later, earlier) else {
                return false;
            };
            earlier.append(later);
            true
        });
        Trace {
            start,
            mode,
            ops: builder.ops,
            addresses,
            reach: builder.reach,
            exit,
            last,
            next,
            link: Link::new(0),
        }
    }
}

/// Gives the instruction at an address, if that is code.
fn decoder(
    view: &mut View,
    family: Family,
    wave32: bool,
) -> impl FnMut(u64) -> Option<Instruction> {
    move |address| {
        let mut bytes = [0; isa::MAX_LENGTH];
        Some(isa::decode(family, wave32, address, fetch(view, address, &mut bytes)?))
    }
}

/// The code at `address`, if it is code.
fn fetch<'a>(view: &mut View, address: u64, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
    let region = view
        .region(address)
        .filter(|region| region.rights == Rights::Execute && address.is_multiple_of(4))?;
    let offset = address - region.start;
    let length = buffer.len().min((region.length - offset) as usize);
    region.bytes().read(offset as usize, &mut buffer[..length]);
    Some(&buffer[..length])
}

struct Builder {
    mode: Mode,
    family: Family,
    wave32: bool,
    level: Level,
    ops: Vec<Op>,
    reach: i16,
    /// The number of the one that is being added.
    instruction: u16,
    /// The next free register for modifiers.
    spare: i16,
    probing: Probing,
}

impl Builder {
    /// Adds one instruction, and gives its flow if that ends the trace.
    fn add(&mut self, actions: &[Action], place: TracePlace) -> Result<Option<Flow>, Unsupported> {
        self.instruction = place.instructions as u16;
        for action in actions {
            self.probe_action(action);
            match *action {
                Action::Plain { operation, output, ref inputs } => {
                    self.step(operation, output, sgpr::SINK, inputs)
                }
                Action::Vectors(ref vectors) => self.vectors(vectors)?,
                Action::ScalarLoad(load) => self.ops.push(Op::ScalarLoad(load, place)),
                Action::Transfer(transfer) => self.transfer(self.mode.adapt(transfer), place),
                Action::Fence => self.ops.push(Op::Fence(place)),
                Action::Flow(Flow::Branch { test, if_zero, target })
                    if test != sgpr::ZERO || !if_zero =>
                {
                    self.ops.push(Op::Branch { test, if_zero, target, place, link: Link::new(0) });
                }
                Action::Flow(flow) => return Ok(Some(flow)),
            }
        }
        Ok(None)
    }

    fn touch(&mut self, first: i16, words: usize) {
        self.reach = self.reach.max(first + words.max(1) as i16);
    }

    fn step(&mut self, operation: Operation, output: Operand, flag: u8, inputs: &[Operand]) {
        let signature = operation.signature;
        for (&operand, kind) in
            inputs.iter().zip(signature.inputs).chain([(&output, signature.output)])
        {
            if let Operand::Vgpr(first) = operand {
                self.touch(first, kind.words());
            }
        }
        let mut step = operation.step(self.level, self.wave32, output, flag, inputs);
        step.meaning.instruction = self.instruction;
        self.add_step(step, &operation, output, inputs);
    }

    /// Adds an operation from the tables.
    fn plain(&mut self, name: &str, output: Operand, inputs: &[Operand]) {
        self.step(alu::named(name), output, sgpr::SINK, inputs);
    }

    fn transfer(&mut self, transfer: Transfer, place: TracePlace) {
        let data = match transfer.direction {
            Direction::Load { into: first } | Direction::Store { from: first } => first,
            Direction::Atomic { operands: [first, second], into, .. } => {
                first.max(second).max(into.unwrap_or(0))
            }
        };
        self.touch(data, transfer.bytes.div_ceil(4) as usize);
        self.touch(transfer.address.vgpr.max(transfer.address.index).unwrap_or(0), 2);
        self.ops.push(Op::Transfer(transfer, place));
    }
}
