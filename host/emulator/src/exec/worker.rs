//! One host thread: takes blocks, gives their waves turns, and takes more blocks while those wait.

use std::time::Duration;

use super::SMALL_LAUNCH;
use super::access::Bus;
use super::block::Block;
use super::cache::Workspace;
use super::claims::Claims;
use super::poll::Traffic;
use super::probing::Probing;
use super::shared::{SharedRun, Wait};
use super::standstill::{Vote, Voter};
use super::wave::{LaneFault, Pause, State};
use crate::error::{Deadlock, Error, Fault, Position};
use crate::inspection::Inspection;
use crate::memory::{Sharing, View};
use crate::simd::Level;

/// Instructions per turn.
const FUEL: u64 = 1 << 13;
/// After a fault the blocks that have started run this many instructions more, so that the fault
/// of the lowest thread is found, whichever host thread has it.
const GRACE: u64 = 1 << 24;

/// The number of blocks doubles when the rounds since a wave last ended add up to this. A round
/// counts by how much it looks like a wait for another block, and at least 1.
const PATIENCE: u32 = 1 << 12;
const PER_POLL: u32 = 4;
const PER_SLEEP: u32 = 128;
const PER_FULL_TURN: u32 = 16;

/// A stuck worker spins so many rounds before it naps, for longer each time.
const SPINS: u32 = 32;
const FIRST_NAP: Duration = Duration::from_micros(20);
const LONGEST_NAP: Duration = Duration::from_millis(1);
const NAPS_OF_A_REST: u32 = 24;

/// A cycle counts once it has come round so often: the first lap may have begun too early, and
/// waves that take locks yield at two places in turn.
const LAPS: u64 = 8;
/// Deeper stacks are not kept for the next launch.
const LARGEST_KEPT_STACK: u32 = 1 << 12;

/// What a worker leaves behind.
#[derive(Default)]
pub(super) struct WorkerReport {
    pub instructions: u64,
    pub stack_peak: u32,
    pub faults: Vec<Fault>,
    pub unfinished: Vec<Position>,
    /// See [`Deadlock::held_lane`].
    pub held_lane: Option<(u64, u32)>,
    pub error: Option<Error>,
    pub inspection: Inspection,
}

/// What happened when some waves had one turn each.
#[derive(Clone, Copy, Default)]
struct Round {
    traffic: Traffic,
    has_ended: bool,
    has_polled: bool,
    has_slept: bool,
    has_used_up_fuel: bool,
    /// See [`PATIENCE`].
    impatience: u32,
}

impl Round {
    fn add(&mut self, other: Self) {
        self.traffic.add(other.traffic);
        self.has_ended |= other.has_ended;
        self.has_polled |= other.has_polled;
        self.has_slept |= other.has_slept;
        self.has_used_up_fuel |= other.has_used_up_fuel;
        self.impatience = self.impatience.max(other.impatience);
    }

    fn has_waited(&self) -> bool {
        self.has_polled || self.has_slept
    }
}

pub(super) struct Worker<'a> {
    launch: &'a SharedRun<'a>,
    number: usize,
    voter: Voter<'a>,
    bus: Bus<'a>,
    workspace: Workspace,
    claims: Claims<'a>,
    resident: Vec<Block>,
    report: WorkerReport,
    is_busy: bool,
    impatience: u32,
    /// Rounds in a row in which all its blocks were stuck.
    stuck_rounds: u32,
    /// The caller's count of turns in the first of those.
    stuck_since: u64,
    goes_backwards: bool,
    /// The count of instructions at which the grace after a fault ends.
    deadline: Option<u64>,
}

impl<'a> Worker<'a> {
    pub fn new(launch: &'a SharedRun<'a>) -> Self {
        let SharedRun { gpu, dispatch, ref start, .. } = *launch;
        let bus = Bus {
            view: View::watching(&gpu.memory, &launch.watched),
            observer: dispatch.observer,
            watched: &launch.watched,
            written: Vec::new(),
            level: Level::best(),
            family: start.family,
            stack: dispatch.stack,
            dynamic_stack: start.descriptor.dynamic_stack,
            stack_peak: 0,
            instructions: 0,
            unfenced: false,
            storm: Default::default(),
            has_met_unbound: false,
            traffic: Traffic::default(),
            probing: Probing::new(launch),
        };
        launch.count_busy(true);
        Self {
            launch,
            number: launch.enter(),
            voter: gpu.standstill.join(),
            bus,
            workspace: gpu.cache.lend(
                &gpu.memory,
                start.family,
                start.descriptor.wave32,
                dispatch.checks,
            ),
            claims: Claims::new(launch),
            resident: Vec::new(),
            report: WorkerReport::default(),
            is_busy: true,
            impatience: 0,
            stuck_rounds: 0,
            stuck_since: 0,
            goes_backwards: false,
            deadline: None,
        }
    }

    /// Runs until it has no more to do, and says so, or until it has run `limit` instructions.
    pub fn run(&mut self, limit: u64) -> bool {
        while !self.launch.must_stop() && (!self.resident.is_empty() || self.admit()) {
            if self.bus.instructions >= limit {
                return false;
            }
            let round = self.round();
            if !self.launch.has_faulted() {
                self.react(round);
                self.rest_from_storm();
                continue;
            }
            self.voter.is_not_stuck();
            let deadline = *self.deadline.get_or_insert(self.bus.instructions + GRACE);
            let can_go_on = self.resident.iter().any(Block::can_run) || self.admit();
            if self.bus.instructions > deadline || !can_go_on {
                break;
            }
        }
        true
    }

    /// If it is the only worker: whether every wave has run to its end.
    pub fn has_finished(&self) -> bool {
        self.resident.is_empty() && !self.claims.has_unstarted() && self.launch.unclaimed() == 0
    }

    /// See [`Checkers::confirmed`](crate::checkers::Checkers::confirmed).
    pub fn confirmed(&self) -> u32 {
        let checkers = self.bus.probing.as_ref().and_then(|probing| probing.checkers.as_ref());
        checkers.map_or(0, |checkers| checkers.confirmed())
    }

    pub fn finish(mut self) -> WorkerReport {
        self.claims.report();
        self.set_busy(false);
        self.launch.leave(self.number);
        if let Some(probing) = self.bus.probing.take() {
            self.report.inspection =
                probing.finish(&self.workspace.traces, self.bus.instructions, self.has_finished());
        }
        self.report.inspection.used_unbound_buffer = self.bus.has_met_unbound;
        if self.bus.stack_peak > LARGEST_KEPT_STACK {
            self.workspace.spare = Block::default();
        }
        // A bad call leaves a trace that says so, at an address where code may be loaded later.
        if self.report.faults.is_empty() {
            self.launch.gpu.cache.give_back(self.workspace);
        }
        WorkerReport {
            instructions: self.bus.instructions,
            stack_peak: self.bus.stack_peak,
            unfinished: self.resident.iter().flat_map(Block::unfinished).collect(),
            held_lane: self.resident.iter().find_map(Block::held_lane),
            ..self.report
        }
    }

    /// Takes as many blocks again as it has, or else one. Tells whether there was any.
    fn admit(&mut self) -> bool {
        let claimed = self.claims.take(self.resident.len().max(1) as u64, self.bus.instructions);
        for index in claimed.clone() {
            let mut block = std::mem::take(&mut self.workspace.spare);
            block.begin(&self.launch.start, index, self.launch.dispatch.lds);
            self.resident.push(block);
        }
        self.impatience = 0;
        !claimed.is_empty()
    }

    fn set_busy(&mut self, is_busy: bool) {
        if std::mem::replace(&mut self.is_busy, is_busy) != is_busy {
            self.launch.count_busy(is_busy);
        }
    }

    /// After a round: takes more blocks, naps, or calls it a deadlock.
    fn react(&mut self, round: Round) {
        if round.traffic.has_used_atomics {
            self.launch.note_atomics();
        }
        let is_stuck = !round.has_ended && self.resident.iter().all(|block| block.stall.is_stuck);
        if round.has_ended || round.has_waited() || round.has_used_up_fuel {
            self.set_busy(round.has_ended || !round.has_waited());
        }
        if is_stuck || round.has_waited() || round.has_used_up_fuel {
            self.claims.report();
        }
        // Going to and fro, a chain of blocks that wait for each other ends in one round or two,
        // whichever way it points.
        self.goes_backwards ^= round.has_waited();

        if round.has_ended {
            self.impatience = 0;
        } else if round.has_waited() && round.traffic.read.has(Sharing::WATCHED) {
            // The host will answer, and more blocks would only wait for it too.
        } else if is_stuck && self.claims.has_unstarted() {
            self.impatience = PATIENCE;
        } else if round.has_waited() && self.launch.is_anyone_busy() {
            self.impatience += 1;
        } else if is_stuck && round.traffic.read.has(Sharing::DEVICE) {
            self.impatience = PATIENCE;
        } else {
            self.impatience += round.impatience.max(1);
        }
        let has_admitted = self.impatience >= PATIENCE && self.admit();
        if is_stuck && !has_admitted {
            self.idle();
        } else {
            self.stuck_rounds = 0;
            self.voter.is_not_stuck();
        }
    }

    /// Only between blocks, since a wave that has won a word may hold what the others wait for.
    fn rest_from_storm(&mut self) {
        let is_free = self.number > 0 && self.resident.is_empty() && !self.claims.has_unstarted();
        if !is_free || !self.bus.storm.needs_rest() {
            return;
        }
        self.claims.report();
        for _ in 0..NAPS_OF_A_REST {
            if self.launch.unclaimed() == 0 || self.launch.must_stop() {
                return;
            }
            std::thread::sleep(LONGEST_NAP);
        }
    }

    /// All its blocks are stuck.
    fn idle(&mut self) {
        if self.stuck_rounds == 0 {
            self.stuck_since = self.launch.caller_turns();
        }
        self.stuck_rounds = self.stuck_rounds.saturating_add(1);
        let Some(naps) = self.stuck_rounds.checked_sub(SPINS) else {
            return;
        };
        if self.may_be_freed() {
            self.voter.is_not_stuck();
        } else {
            self.vote();
        }
        // Until then, this may be the thread that should attend to the launch.
        if self.bus.instructions > SMALL_LAUNCH {
            std::thread::sleep(FIRST_NAP.saturating_mul(naps).min(LONGEST_NAP));
        }
    }

    /// Whether anything but a running wave may yet write what its blocks poll.
    fn may_be_freed(&self) -> bool {
        let reads = |sharing| self.resident.iter().any(|block| block.stall.read.has(sharing));
        if reads(Sharing::WATCHED) || reads(Sharing::HOST) {
            return true;
        }
        if !reads(Sharing::DEVICE) {
            return false;
        }
        // The caller may answer what the waves did last, so it gets a whole turn first.
        if self.launch.can_start_more()
            || self.launch.caller_turns() < self.stuck_since.saturating_add(2)
        {
            return true;
        }
        let wait = self.resident.iter().filter_map(Block::manner_of_waiting).reduce(Wait::and);
        self.launch.others_may_write(self.number, wait.unwrap_or(Wait::Scattered))
    }

    fn vote(&mut self) {
        let has_checked = self.resident.iter().all(|block| block.stall.laps >= LAPS);
        match self.voter.is_stuck(has_checked) {
            Vote::Undecided => {}
            Vote::CheckAgain => self.resident.iter_mut().for_each(|block| block.stall.laps = 0),
            // A loop that reads nothing waits for nothing. It is left to the time limit.
            Vote::AllStuck => {
                if self.resident.iter().any(|block| block.stall.read.has(Sharing::DEVICE)) {
                    self.launch.halt_in_deadlock();
                }
            }
        }
    }

    /// Gives every wave that can run one turn.
    fn round(&mut self) -> Round {
        self.bus.view.refresh();
        let mut round = Round::default();
        let count = self.resident.len();
        for step in 0..count {
            let block = if self.goes_backwards { count - 1 - step } else { step };
            round.add(self.round_of(block));
        }
        if round.has_ended {
            for block in self.resident.extract_if(.., |block| block.has_ended()) {
                self.claims.count_end();
                self.workspace.spare = block;
            }
        }
        round
    }

    fn round_of(&mut self, block: usize) -> Round {
        let mut round = Round::default();
        for wave in 0..self.resident[block].waves.len() {
            if self.resident[block].waves[wave].state == State::Ready && !self.launch.must_stop() {
                self.turn(block, wave, &mut round);
            }
        }
        round.traffic = std::mem::take(&mut self.bus.traffic);
        if !round.traffic.read.has(Sharing::DEVICE) {
            round.impatience = 0;
        }

        let block = &mut self.resident[block];
        if round.has_ended || round.traffic.has_changed {
            block.stall.reset();
            return round;
        }
        block.stall.read.add(round.traffic.read);
        block.stall.has_polled |= round.has_polled;
        if round.has_waited() || round.has_used_up_fuel || block.stall.has_begun() {
            block.compare_state();
            // No other block can help one that reads no global memory.
            let stall = &block.stall;
            let is_alone = stall.laps >= LAPS && !stall.read.has(Sharing::DEVICE);
            if is_alone && (stall.has_polled || block.is_at_barrier()) {
                let waiting = block.unfinished().collect();
                let deadlock =
                    Deadlock { waiting, unstarted_blocks: 0, held_lane: block.held_lane() };
                self.report.faults.extend(deadlock.into_fault());
                block.abandon();
                self.launch.fault(block.waves[0].block);
            }
        }
        round
    }

    fn turn(&mut self, block: usize, number: usize, round: &mut Round) {
        let block = &mut self.resident[block];
        let Workspace { traces, compiled, .. } = &mut self.workspace;
        let began = self.bus.instructions;
        loop {
            let wave = &mut block.waves[number];
            let pause = wave.run(traces, compiled, &mut self.bus, &mut block.lds, FUEL);
            if let Some(observer) = self.bus.observer {
                let has_stopped = matches!(pause, Pause::End | Pause::Barrier { .. });
                observer.turn_ended(wave.block, wave.first_thread, has_stopped);
            }
            match pause {
                Pause::OutOfFuel => {
                    round.has_used_up_fuel = true;
                    round.impatience = round.impatience.max(PER_FULL_TURN);
                }
                Pause::Poll { repeats } => {
                    round.has_polled = true;
                    round.impatience = round.impatience.max(PER_POLL * repeats);
                }
                Pause::Yield => {}
                Pause::Sleep => {
                    round.has_slept = true;
                    round.has_polled |= wave.polls.repeats();
                    round.impatience = round.impatience.max(PER_SLEEP);
                }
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
                    round.has_ended = true;
                    block.release();
                }
                Pause::Fault(LaneFault { kind, lane }) => {
                    self.report.faults.push(Fault { kind, position: wave.position(lane) });
                    wave.state = State::Faulted;
                    wave.scratch = Default::default();
                    self.launch.fault(wave.block);
                }
                Pause::Refused(reason) => {
                    let address = wave.pc;
                    let mnemonic = traces.name_at(&mut self.bus.view, address);
                    let image = self.launch.gpu.memory.find(address);
                    let offset = image.map_or(address, |image| address - image.address());
                    self.report.error =
                        Some(Error::UnsupportedInstruction { mnemonic, reason, address, offset });
                    self.launch.halt();
                }
            }
            return;
        }
    }
}
