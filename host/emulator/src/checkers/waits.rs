//! Results that are used before the wait that makes them certain.
//!
//! Each of a wave's queues counts the operations that have started and those that a wait has
//! completed. A load's registers are *pending* until the second count passes the load's ticket, and
//! so is the LDS that a load goes straight into. An instruction that names them before is blamed.
//!
//! It does not check `s_nop`, `s_delay_alu`, `s_wait_alu` or `expcnt`, nor registers that an
//! instruction uses without naming them, nor which half of a register a 16-bit instruction uses.

use std::collections::VecDeque;
use std::ops::Range;

use super::log::{Log, Witness};
use super::{Actor, Seat, in_slot};
use crate::inspection::AlarmKind;
use crate::isa::{Allowances, Family, Queue, TextOperand};
use crate::probe::{Effect, Issue, Member, ProbedAccess, RegisterSet, Space, Stretch, Touch};
use crate::registers::lanes_of;

pub(super) struct Waits {
    family: Family,
    /// Otherwise it only keeps the queues, for the race checker.
    raises_alarms: bool,
    blocks: Vec<Block>,
}

#[derive(Default)]
struct Block {
    waves: Vec<Wave>,
    pending_lds: Vec<PendingLds>,
}

#[derive(Clone, Default)]
struct Wave {
    started: [u64; 4],
    completed: [u64; 4],
    /// By queue, oldest first.
    pending: [VecDeque<Pending>; 4],
    /// All registers of those, and perhaps more.
    filling: RegisterSet,
    /// The ticket and the race checker's time of each LDS store in flight.
    lds_stores: VecDeque<(u64, u32)>,
    /// What the current instruction has done so far.
    used_lds: bool,
    stored: Option<(u32, Range<u32>)>,
}

#[derive(Clone)]
struct Pending {
    ticket: u64,
    fills: RegisterSet,
    lanes: u64,
    is_half: bool,
    is_flat: bool,
    load: Witness,
}

struct PendingLds {
    wave: usize,
    ticket: u64,
    range: Range<u32>,
    load: Witness,
}

impl Waits {
    pub fn new(family: Family, raises_alarms: bool) -> Self {
        Self { family, raises_alarms, blocks: Vec::new() }
    }

    pub fn begin(&mut self, slot: usize, waves: usize) {
        let waves = vec![Wave::default(); waves];
        *in_slot(&mut self.blocks, slot) = Block { waves, pending_lds: Vec::new() };
    }

    pub fn end_wave(&mut self, seat: Seat) {
        self.blocks[seat.slot].pending_lds.retain(|pending| pending.wave != seat.wave);
    }

    /// The time of the oldest LDS store that the wave has not waited for.
    pub fn oldest_lds_store(&self, seat: Seat) -> Option<u32> {
        self.blocks[seat.slot].waves[seat.wave].lds_stores.front().map(|&(_, time)| time)
    }

    /// `time` is the race checker's.
    pub fn access(
        &mut self,
        log: &mut Log,
        actor: &Actor,
        access: &ProbedAccess,
        touches: &[Touch],
        time: u32,
    ) {
        let block = &mut self.blocks[actor.seat.slot];
        let wave = &mut block.waves[actor.seat.wave];
        for touch in touches.iter().filter(|touch| touch.space == Space::Lds) {
            wave.used_lds = true;
            if access.effect != Effect::Load {
                let start = touch.offsets[touch.first_lane()];
                let end = touch.offsets[touch.lanes.ilog2() as usize] + touch.bytes;
                wave.stored.get_or_insert((time, start..end));
            }
            if access.effect == Effect::Store {
                continue;
            }
            for pending in &block.pending_lds {
                let is_early = |&lane: &usize| {
                    let offset = touch.offsets[lane];
                    offset < pending.range.end && pending.range.start < offset + touch.bytes
                };
                if let Some(lane) = lanes_of(touch.lanes).find(is_early) {
                    let counter = Queue::Load.counter(self.family);
                    let kind = AlarmKind::EarlyLds { offset: touch.offsets[lane], counter };
                    let place = log.witness(actor, access.pc, 1 << lane);
                    log.raise(kind, place, Some(pending.load), 1);
                }
            }
        }
    }

    pub fn issue(&mut self, log: &mut Log, actor: &Actor, issue: &Issue) {
        let block = &mut self.blocks[actor.seat.slot];
        let wave = &mut block.waves[actor.seat.wave];
        let used_lds = std::mem::take(&mut wave.used_lds);
        let queue = if issue.is_flat && used_lds { Queue::Lds } else { issue.queue };
        wave.started[issue.queue as usize] += 1;
        wave.started[Queue::Lds as usize] += u64::from(issue.is_flat);
        let ticket = wave.started[queue as usize];
        let lanes = if queue == Queue::Scalar { u64::MAX } else { actor.registers.exec() };

        match wave.stored.take() {
            Some((time, _)) if queue == Queue::Lds => wave.lds_stores.push_back((ticket, time)),
            Some((_, range)) if self.raises_alarms => {
                let load = log.witness(actor, issue.pc, lanes);
                block.pending_lds.push(PendingLds { wave: actor.seat.wave, ticket, range, load });
            }
            _ => {}
        }
        if self.raises_alarms && issue.fills.meets(&issue.fills) {
            let Issue { fills, is_half, is_flat, .. } = *issue;
            let load = log.witness(actor, issue.pc, lanes);
            let pending = Pending { ticket, fills, lanes, is_half, is_flat, load };
            wave.pending[queue as usize].push_back(pending);
            wave.filling.add(&fills);
        }
        for queue in [issue.queue, Queue::Lds] {
            block.complete(actor.seat.wave, queue, queue.capacity(self.family));
        }
    }

    pub fn wait(&mut self, seat: Seat, allowances: &Allowances) {
        for (queue, allowance) in Queue::ALL.into_iter().zip(allowances) {
            if let Some(allowance) = *allowance {
                self.blocks[seat.slot].complete(seat.wave, queue, allowance.into());
            }
        }
    }

    #[inline]
    pub fn check_registers(&mut self, log: &mut Log, actor: &Actor, stretch: &Stretch) {
        let wave = &mut self.blocks[actor.seat.slot].waves[actor.seat.wave];
        if !wave.filling.meets(&stretch.named) {
            return;
        }
        wave.filling = RegisterSet::default();
        for (queue, all) in Queue::ALL.into_iter().zip(&wave.pending) {
            for pending in all {
                wave.filling.add(&pending.fills);
                if pending.fills.meets(&stretch.named) {
                    pending.blame(log, actor, stretch, queue, self.family);
                }
            }
        }
    }
}

impl Block {
    /// Completes all of a wave's queue but the newest `allowance`.
    fn complete(&mut self, number: usize, queue: Queue, allowance: u64) {
        let wave = &mut self.waves[number];
        let index = queue as usize;
        let completed = wave.started[index].saturating_sub(allowance);
        if completed <= wave.completed[index] {
            return;
        }
        wave.completed[index] = completed;
        while wave.pending[index].pop_front_if(|pending| pending.ticket <= completed).is_some() {}
        match queue {
            Queue::Lds => {
                while wave.lds_stores.pop_front_if(|(ticket, _)| *ticket <= completed).is_some() {}
            }
            Queue::Load => {
                self.pending_lds.retain(|load| load.wave != number || load.ticket > completed);
            }
            Queue::Store | Queue::Scalar => {}
        }
    }
}

impl Pending {
    fn blame(&self, log: &mut Log, actor: &Actor, stretch: &Stretch, queue: Queue, family: Family) {
        let lanes = self.lanes & actor.registers.exec();
        if lanes == 0 && queue != Queue::Scalar {
            return;
        }
        for member in &stretch.members {
            if let Some((register, overwrites)) = self.early_use(member, queue) {
                let counter = queue.counter(family);
                let kind = AlarmKind::EarlyRegister { register, overwrites, counter };
                let place = log.witness(actor, member.pc, lanes);
                log.raise(kind, place, Some(self.load), 1);
                return;
            }
        }
    }

    /// The register that `member` names too early, and whether it overwrites it.
    fn early_use(&self, member: &Member, queue: Queue) -> Option<(TextOperand, bool)> {
        let may_use_one_half =
            ["16", "b8", "byte", "short", "mix"].iter().any(|word| member.name.contains(word));
        if self.is_half && may_use_one_half {
            return None;
        }
        let find = |operands: &[TextOperand]| {
            operands.iter().copied().find(|&operand| RegisterSet::of(&[operand]).meets(&self.fills))
        };
        // A later load of the same queue also lands later.
        let lands_later = member.queue == Some(queue)
            || member.queue.is_some() && (member.is_flat || self.is_flat);
        let read = find(&member.reads).map(|register| (register, false));
        read.or_else(|| find(&member.writes).filter(|_| !lands_later).map(|found| (found, true)))
    }
}
