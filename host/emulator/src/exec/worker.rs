//! One host thread: takes blocks, and gives their waves turns.
//!
//! It runs one block at a time, which is quickest, and takes more while those it has only poll
//! memory, as they may be waiting for a later one.

use super::SharedRun;
use super::access::Bus;
use super::block::Block;
use super::stall::{Stall, Verdict};
use super::wave::{LaneFault, Pause, State};
use crate::memory::View;
use crate::simd::Level;
use crate::translate::Traces;
use crate::{Emulator, Error, Fault, FaultKind, Position};

/// Instructions per turn.
const FUEL: u64 = 1 << 13;
/// After a fault the blocks that have started run this many instructions more, so that the fault
/// of the lowest thread is found, whichever host thread has it.
const GRACE: u64 = 1 << 24;
/// Another block is taken after so many rounds that only poll, or that end no wave.
const POLLING_ROUNDS: u64 = 8;
const BUSY_ROUNDS: u64 = 1 << 12;

/// What a worker leaves behind.
#[derive(Default)]
pub(super) struct WorkerReport {
    pub instructions: u64,
    pub stack_peak: u32,
    pub faults: Vec<Fault>,
    pub unfinished: Vec<Position>,
    pub error: Option<Error>,
}

pub(super) struct Worker<'a> {
    launch: &'a SharedRun<'a>,
    number: usize,
    bus: Bus<'a>,
    traces: Traces,
    resident: Vec<Block>,
    /// A block that has ended, whose memory the next one uses.
    spare: Block,
    report: WorkerReport,
    /// In this round, a wave has ended, or one has used up its turn or slept.
    has_ended: bool,
    has_lingered: bool,
}

impl<'a> Worker<'a> {
    pub fn new(launch: &'a SharedRun<'a>, number: usize) -> Self {
        let start = &launch.start;
        let dispatch = launch.dispatch;
        let bus = Bus {
            view: View::new(launch.memory),
            observer: dispatch.observer,
            watched: &launch.watched,
            written: Vec::new(),
            level: Level::best(),
            generation: start.family.generation(),
            stack: dispatch.stack,
            dynamic_stack: start.descriptor.dynamic_stack,
            stack_peak: 0,
            instructions: 0,
            unfenced: false,
            has_read: false,
            has_changed: false,
        };
        let traces = Traces::new(start.family, start.descriptor.wave32);

        Self {
            launch,
            number,
            bus,
            traces,
            resident: Vec::new(),
            spare: Block::default(),
            report: WorkerReport::default(),
            has_ended: false,
            has_lingered: false,
        }
    }

    pub fn run(mut self) -> WorkerReport {
        let mut deadline = None;
        let mut stall = Stall::default();
        let mut rounds = 0;
        let mut polling_rounds = 0;
        while !self.launch.must_stop() && (!self.resident.is_empty() || self.admit()) {
            self.round();
            if self.launch.has_faulted() {
                let deadline = *deadline.get_or_insert(self.bus.instructions + GRACE);
                if self.bus.instructions > deadline || !self.resident.iter().any(Block::can_run) {
                    break;
                }
                continue;
            }
            let has_read = std::mem::take(&mut self.bus.has_read);
            let has_changed = std::mem::take(&mut self.bus.has_changed);
            rounds = if self.has_ended { 0 } else { rounds + 1 };
            polling_rounds = if self.has_ended || has_changed {
                0
            } else {
                polling_rounds + u64::from(has_read && self.has_lingered)
            };
            let wants_more =
                polling_rounds >= POLLING_ROUNDS || rounds % BUSY_ROUNDS == BUSY_ROUNDS - 1;
            let verdict = if wants_more && self.admit() || self.has_ended || has_changed {
                stall = Stall::default();
                Verdict::Unknown
            } else {
                stall.after_round(&self.resident, has_read)
            };
            let is_hopeless =
                self.launch.note_stall(self.number, !matches!(verdict, Verdict::Unknown));
            if is_hopeless || matches!(verdict, Verdict::Endless) {
                self.report_deadlock(is_hopeless);
            }
        }
        self.launch.note_stall(self.number, false);
        self.launch.note_stall(self.number, true);
        self.report.unfinished.extend(self.resident.iter().flat_map(Block::unfinished));
        WorkerReport {
            instructions: self.bus.instructions,
            stack_peak: self.bus.stack_peak,
            ..self.report
        }
    }

    fn admit(&mut self) -> bool {
        let waves =
            self.resident.first().map_or(0, |block| block.waves.len() * (self.resident.len() + 1));
        let Some(index) =
            (waves <= Emulator::RESIDENT_WAVES as usize).then(|| self.launch.claim()).flatten()
        else {
            return false;
        };
        let mut block = std::mem::take(&mut self.spare);
        block.begin(&self.launch.start, index, self.launch.dispatch.lds);
        self.resident.push(block);
        true
    }

    /// A loop that never ends is left to the time limit, unless it holds up a barrier or a block.
    fn report_deadlock(&mut self, is_everyone_stuck: bool) {
        let positions: Vec<_> = self.resident.iter().flat_map(Block::unfinished).collect();
        let holds_up_blocks = is_everyone_stuck && self.launch.has_unclaimed();
        let held_up = positions
            .iter()
            .find(|position| position.at_barrier)
            .or(positions.first().filter(|_| holds_up_blocks));
        if let Some(position) = held_up {
            self.report
                .faults
                .push(Fault { kind: FaultKind::Deadlock, position: position.clone() });
            self.launch.halt();
        }
    }

    /// Gives every wave that can run one turn.
    fn round(&mut self) {
        self.has_ended = false;
        self.has_lingered = false;
        self.bus.view.refresh();
        for block in 0..self.resident.len() {
            for wave in 0..self.resident[block].waves.len() {
                if self.resident[block].waves[wave].state == State::Ready
                    && !self.launch.must_stop()
                {
                    self.turn(block, wave);
                }
            }
        }
        if self.has_ended {
            for block in self.resident.extract_if(.., |block| block.has_ended()) {
                self.launch.dispatch.control.finish_blocks(1);
                self.spare = block;
            }
        }
    }

    fn turn(&mut self, block: usize, number: usize) {
        let block = &mut self.resident[block];
        let began = self.bus.instructions;
        loop {
            let wave = &mut block.waves[number];
            match wave.run(&mut self.traces, &mut self.bus, &mut block.lds, FUEL) {
                Pause::OutOfFuel | Pause::Sleep => self.has_lingered = true,
                Pause::Barrier { signal, wait, tell_first } => {
                    if signal {
                        let is_first = block.signal(number);
                        if tell_first {
                            block.waves[number].tell(is_first);
                        }
                    }
                    if wait {
                        block.wait(number);
                    }
                    block.release();
                    if !wait && self.bus.instructions < began + FUEL {
                        continue;
                    }
                }
                Pause::End => {
                    wave.state = State::Ended;
                    self.has_ended = true;
                    block.release();
                }
                Pause::Fault(LaneFault { kind, lane }) => {
                    self.report.faults.push(Fault { kind, position: wave.position(lane) });
                    wave.state = State::Faulted;
                    wave.scratch = Default::default();
                    self.launch.fault();
                }
                Pause::Refused(reason) => {
                    let address = wave.pc;
                    let mnemonic = self.traces.name_at(&mut self.bus.view, address);
                    let offset = self
                        .launch
                        .memory
                        .find(address)
                        .map_or(address, |image| address - image.address());
                    self.report.error =
                        Some(Error::UnsupportedInstruction { mnemonic, reason, address, offset });
                    self.launch.halt();
                }
            }
            return;
        }
    }
}
