//! A wave, and the loop that runs its traces.

use std::sync::atomic::{Ordering::SeqCst, fence};

use super::access::{AccessResult, Bus};
use super::compiled::{self, Compiled};
use super::local::{Lds, Scratch};
use super::poll::PollFinder;
use super::probing;
use crate::error::{FaultKind, Position};
use crate::isa::{Direction, Flow, Unsupported};
use crate::native::END;
use crate::probe::Probe;
use crate::registers::{Registers, sgpr};
use crate::translate::{Exit, Link, Mode, Op, Trace, TracePlace, Traces};

/// No stack is large enough for more calls that return.
const MAX_CALLS: usize = 1 << 18;

/// A wave yields when its loop has repeated its reads so often. One that changes memory meanwhile is
/// less likely to be waiting.
const REPEATS: u32 = 4;
const REPEATS_WITH_CHANGES: u32 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Ready,
    /// At the block's barrier.
    Waiting,
    Faulted,
    Ended,
}

pub(super) struct Wave {
    pub registers: Registers,
    pub scratch: Scratch,
    pub pc: u64,
    /// The last instruction that left a trace.
    pub came_from: u64,
    /// The return addresses of its calls, outermost first.
    pub returns: Vec<u64>,
    /// EXEC at each of those calls. Entries past the length of `returns` are stale.
    callers: Vec<u64>,
    pub state: State,
    /// The barrier's count of completions that its last arrival contributes to.
    pub signalled: u64,
    pub block: u64,
    pub first_thread: u32,
    /// The lanes that exist.
    pub lanes: u64,
    pub polls: PollFinder,
    /// How often its loop has repeated its reads since it last yielded for that.
    pub repeats: u32,
    /// In its last turn it ran an atomic that returns a value, as taking a lock does.
    pub has_exchanged: bool,
    /// It is about to yield, and does so before the next such atomic.
    yields_at_atomic: bool,
}

/// A fault, and the lane that caused it.
pub(super) struct LaneFault {
    pub kind: FaultKind,
    pub lane: usize,
}

/// Why a wave gave up its turn.
pub(super) enum Pause {
    OutOfFuel,
    /// It seems to wait for memory to change.
    Poll {
        repeats: u32,
    },
    Sleep,
    Yield,
    Barrier {
        signal: bool,
        wait: bool,
        tell_first: bool,
    },
    End,
    Fault(LaneFault),
    Refused(Unsupported),
}

impl Wave {
    pub fn new(halves: usize) -> Self {
        Self {
            registers: Registers::new(halves),
            scratch: Scratch::default(),
            pc: 0,
            came_from: 0,
            returns: Vec::new(),
            callers: Vec::new(),
            state: State::Ended,
            signalled: 0,
            block: 0,
            first_thread: 0,
            lanes: 0,
            polls: PollFinder::default(),
            repeats: 0,
            has_exchanged: false,
            yields_at_atomic: false,
        }
    }

    pub fn first_active_lane(&self) -> usize {
        self.registers.exec().trailing_zeros() as usize % 64
    }

    /// Functions spill with lanes turned on that did not call them. Those are not to blame.
    fn lane_in_call(&self, lane: usize) -> usize {
        match self.callers[..self.returns.len()].last() {
            Some(&lanes) if lanes != 0 && lanes >> lane & 1 == 0 => lanes.trailing_zeros() as usize,
            _ => lane,
        }
    }

    pub fn position(&self, lane: usize) -> Position {
        let at_barrier = self.state == State::Waiting;
        let pc = if at_barrier { self.came_from } else { self.pc };
        let calls = [pc].into_iter().chain(self.returns.iter().rev().copied()).collect();
        Position {
            block: self.block,
            thread: self.first_thread + self.lane_in_call(lane) as u32,
            calls,
            at_barrier,
        }
    }

    fn fault(&mut self, pc: u64, kind: FaultKind) -> Pause {
        self.pc = pc;
        Pause::Fault(LaneFault { kind, lane: self.first_active_lane() })
    }

    /// Runs for about `fuel` instructions, and adds them to the bus's count.
    pub fn run(
        &mut self,
        traces: &mut Traces,
        compiled: &mut Compiled,
        bus: &mut Bus,
        lds: &mut Lds,
        fuel: u64,
    ) -> Pause {
        let mut index = traces.find(&mut bus.view, self.pc, Mode::of(&self.registers));
        let mut limit = bus.instructions + fuel;
        // Where a loop jumps back it may hold a lock, so every other time it yields before taking one.
        let mut may_put_off = !std::mem::take(&mut self.yields_at_atomic);
        self.has_exchanged = false;
        loop {
            let code = compiled.code(traces, &mut bus.view, index, self.registers.halves);
            let trace = &traces.all[index as usize];
            let stack_rows = self.scratch.rows();
            self.registers.reach(trace.reach);
            let left = match code {
                // SAFETY: traces stay as they are, and the wave has this one's registers.
                Some(code) => unsafe { compiled::run(code, self, bus, lds, limit) },
                None => self.interpret(trace, bus, lds),
            };
            bus.report_winners(self);
            let (link, slot) =
                match left.and_then(|slot| Ok((self.follow(trace, slot, bus)?, slot))) {
                    Ok(left) => left,
                    Err(pause) => return pause,
                };
            if self.pc <= self.came_from && self.polls.repeats() {
                self.repeats += 1;
                if self.repeats
                    >= if bus.traffic.has_changed { REPEATS_WITH_CHANGES } else { REPEATS }
                {
                    if !(self.has_exchanged && std::mem::take(&mut may_put_off)) {
                        self.yields_at_atomic = false;
                        return self.poll();
                    }
                    self.yields_at_atomic = true;
                }
            }
            // A wave whose stack grows keeps its turn, so that few deep stacks exist at once.
            if self.scratch.rows() > stack_rows {
                limit = bus.instructions + fuel;
            } else if bus.instructions >= limit {
                return Pause::OutOfFuel;
            }
            let mode = Mode::of(&self.registers);
            let linked = &traces.all[link.get() as usize];
            if linked.start == self.pc && linked.mode == mode {
                index = link.get();
                continue;
            }
            let found = traces.find(&mut bus.view, self.pc, mode);
            match traces.all[index as usize].ops.get(slot as usize) {
                Some(Op::Branch { link, .. }) => link.set(found),
                _ => traces.all[index as usize].link.set(found),
            }
            index = found;
        }
    }

    fn poll(&mut self) -> Pause {
        Pause::Poll { repeats: std::mem::take(&mut self.repeats) }
    }

    /// Gives the index of the branch that was taken, or [`END`].
    fn interpret(&mut self, trace: &Trace, bus: &mut Bus, lds: &mut Lds) -> Result<u32, Pause> {
        for (slot, op) in trace.ops.iter().enumerate() {
            match op {
                Op::Compute(steps) => {
                    for step in steps {
                        // SAFETY: translation picked it for a level that this processor has.
                        unsafe { (step.step_fn)(&mut self.registers, step) };
                    }
                }
                Op::Branch { test, if_zero, .. } => {
                    if (self.registers.mask(*test) == 0) == *if_zero {
                        return Ok(slot as u32);
                    }
                }
                _ => self.access(op, bus, lds).map_err(|pause| *pause)?,
            }
        }
        Ok(END)
    }

    /// Runs an access, a fence or a probe. If that ends the turn, the wave is left before it.
    #[inline(always)]
    pub fn access(&mut self, op: &Op, bus: &mut Bus, lds: &mut Lds) -> AccessResult {
        let (outcome, place) = match op {
            Op::Transfer(transfer, place) => {
                // One that returns to a temporary is only a part of its instruction.
                if let Direction::Atomic { into: Some(0..), .. } = transfer.direction {
                    if self.yields_at_atomic {
                        // What an instruction does before its access can be done twice.
                        let before = TracePlace { instructions: place.instructions - 1, ..*place };
                        self.leave(bus, before, place.pc);
                        return Err(Box::new(self.poll()));
                    }
                    self.has_exchanged = true;
                }
                (bus.transfer(self, lds, transfer, place.pc), place)
            }
            Op::ScalarLoad(load, place) => (bus.scalar_load(self, load), place),
            Op::Probe(probe) => {
                self.probe(probe, bus, lds);
                return Ok(());
            }
            _ => {
                if std::mem::take(&mut bus.unfenced) {
                    fence(SeqCst);
                }
                return Ok(());
            }
        };
        if outcome.is_err() {
            self.leave(bus, *place, place.pc);
        }
        outcome
    }

    #[inline(always)]
    pub fn probe(&mut self, probe: &Probe, bus: &mut Bus, lds: &Lds) {
        probing::run(bus, self, lds, probe, self.yields_at_atomic);
    }

    /// Takes the branch at `slot`, or else the trace's exit, and gives its link.
    #[inline(always)]
    fn follow<'t>(
        &mut self,
        trace: &'t Trace,
        slot: u32,
        bus: &mut Bus,
    ) -> Result<&'t Link, Pause> {
        let Some(Op::Branch { target, place, link, .. }) = trace.ops.get(slot as usize) else {
            return self.exit(trace, bus).map(|()| &trace.link);
        };
        self.leave(bus, *place, *target);
        Ok(link)
    }

    #[inline(always)]
    fn leave(&mut self, bus: &mut Bus, place: TracePlace, next: u64) {
        // Compiled code has taken off those that it jumped over.
        bus.instructions = bus.instructions.wrapping_add(place.instructions.into());
        self.came_from = place.pc;
        self.pc = next;
    }

    #[inline(always)]
    fn exit(&mut self, trace: &Trace, bus: &mut Bus) -> Result<(), Pause> {
        let caller = self.came_from;
        self.leave(bus, trace.last, trace.next);
        let flow = match &trace.exit {
            Exit::Flow(flow) => *flow,
            Exit::Refused(reason) => {
                self.pc = trace.last.pc;
                return Err(Pause::Refused(reason));
            }
            Exit::Fault(kind) => return Err(self.fault(trace.last.pc, kind.clone())),
            Exit::NotCode => {
                // The call that led here has no frame of its own.
                self.returns.pop_if(|&mut address| address == caller + 4);
                return Err(self.fault(caller, FaultKind::BadCall { target: trace.start }));
            }
        };
        match flow {
            Flow::NewMode => {}
            Flow::Branch { target, .. } => self.pc = target,
            Flow::Jump { to } => {
                self.pc = self.registers.pair(to);
                self.returns.pop_if(|&mut address| address == self.pc);
            }
            Flow::Call { to } => {
                if self.returns.len() < MAX_CALLS {
                    self.callers.truncate(self.returns.len());
                    self.callers.push(self.registers.exec());
                    self.returns.push(self.pc);
                }
                self.pc = self.registers.pair(to);
            }
            Flow::Sleep => return Err(Pause::Sleep),
            Flow::Yield => return Err(Pause::Yield),
            Flow::Barrier { signal, wait, tell_first } => {
                return Err(Pause::Barrier { signal, wait, tell_first });
            }
            Flow::Trap { code } => return Err(self.fault(trace.last.pc, FaultKind::Trap { code })),
            Flow::End => return Err(Pause::End),
        }
        Ok(())
    }

    pub fn tell(&mut self, condition: bool) {
        self.registers.set_word(sgpr::SCC, condition.into());
    }
}
