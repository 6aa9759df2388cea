//! Barriers that not all threads of a block reach, or not the same one.
//!
//! Hardware counts waves, not lanes, and forgets waves that have ended, so a return before a barrier
//! works and is common. A lane that is off at a barrier is therefore blamed only when it later shows
//! that it had not returned: it stores to LDS or global memory, or reaches a barrier.
//!
//! It misses whole waves that skip a barrier, do their own work and end. That is a return too.

use super::log::{Log, Witness};
use super::{Actor, in_slot};
use crate::inspection::{AfterSkip, AlarmKind};
use crate::probe::{Space, Touch};

#[derive(Default)]
pub(super) struct Barriers(Vec<Block>);

#[derive(Default)]
struct Block {
    /// The first wave to arrive in a round, and that round.
    first: Option<(u64, Witness)>,
    /// For each wave.
    skipped: Vec<Vec<Skip>>,
}

/// Lanes that were off at a barrier, and have reached no other since.
#[derive(Clone)]
struct Skip {
    lanes: u64,
    /// Those of them that have not stored either.
    silent: u64,
    /// A thread that was on.
    barrier: Witness,
    /// The alarm for their first store. One for the barrier that they reach says more.
    store_alarm: Option<usize>,
}

impl Barriers {
    pub fn begin(&mut self, slot: usize, waves: usize) {
        *in_slot(&mut self.0, slot) = Block { first: None, skipped: vec![Vec::new(); waves] };
    }

    pub fn signal(&mut self, log: &mut Log, actor: &Actor, pc: u64) {
        let active = actor.registers.exec() & actor.lanes;
        let here = log.witness(actor, pc, active);
        let block = &mut self.0[actor.seat.slot];
        let skipped = &mut block.skipped[actor.seat.wave];
        skipped.retain_mut(|skip| {
            if skip.blame(log, actor, pc, skip.lanes & active, AfterSkip::Barrier).is_some() {
                skip.store_alarm.take().into_iter().for_each(|alarm| log.withdraw(alarm));
            }
            skip.lanes &= !active;
            skip.silent &= !active;
            skip.lanes != 0
        });
        let lanes = skipped.iter().fold(actor.lanes & !active, |off, skip| off & !skip.lanes);
        if lanes != 0 && active != 0 {
            skipped.push(Skip { lanes, silent: lanes, barrier: here, store_alarm: None });
        }
        match block.first {
            Some((round, first)) if round == actor.seat.round => {
                if first.site != here.site {
                    log.raise(AlarmKind::MismatchedBarriers, here, Some(first), 1);
                }
            }
            _ => block.first = Some((actor.seat.round, here)),
        }
    }

    pub fn store(&mut self, log: &mut Log, actor: &Actor, pc: u64, touches: &[Touch]) {
        for touch in touches.iter().filter(|touch| touch.space != Space::Stack) {
            for skip in &mut self.0[actor.seat.slot].skipped[actor.seat.wave] {
                let alarm = skip.blame(log, actor, pc, skip.silent & touch.lanes, AfterSkip::Store);
                skip.store_alarm = skip.store_alarm.or(alarm);
                skip.silent &= !touch.lanes;
            }
        }
    }
}

impl Skip {
    /// Gives the alarm's number, unless there are no `lanes`.
    fn blame(
        &self,
        log: &mut Log,
        actor: &Actor,
        pc: u64,
        lanes: u64,
        next: AfterSkip,
    ) -> Option<usize> {
        (lanes != 0).then(|| {
            let place = log.witness(actor, pc, lanes);
            let kind = AlarmKind::SkippedBarrier { next };
            log.raise(kind, place, Some(self.barrier), lanes.count_ones().into())
        })
    }
}
