//! Says what the waves of a deadlock wait for.

use hiprun_emulator::{Deadlock, Position};

use super::{Scene, group_positions};
use crate::{Fault, FaultKind};

impl Scene<'_> {
    pub(super) fn deadlock(&self, deadlock: &Deadlock, blamed: &Position) -> Fault {
        let message = if blamed.at_barrier {
            "deadlock: this barrier can never complete"
        } else {
            "deadlock: this loop waits for memory that nothing will change"
        };
        Fault {
            kind: FaultKind::Deadlock,
            message: message.to_owned(),
            block: Some(blamed.block),
            thread: Some(blamed.thread),
            access: None,
            backtrace: self.symbolizer.backtrace_near(&blamed.calls),
            help: Some(self.deadlock_help(deadlock, blamed)),
            waiting: group_positions(self.symbolizer, &deadlock.waiting),
        }
    }

    fn deadlock_help(&self, deadlock: &Deadlock, blamed: &Position) -> String {
        let mut causes = Vec::new();
        if let Some((block, thread)) = deadlock.held_lane {
            causes.push(format!(
                "the lanes of a wave run together: thread {thread} of block {block} cannot go on until the \
                 others of its wave leave the loop.\nIf it holds the lock that they want, release the lock \
                 inside the loop, or let one lane of each wave take it"
            ));
        } else if blamed.at_barrier {
            causes.push(
                "every thread of a block that has not returned must reach the barrier".to_owned(),
            );
        } else {
            causes.push("every wave that could write it has ended or is waiting too".to_owned());
        }
        if deadlock.unstarted_blocks > 0 {
            causes.push(format!(
                "{} of the {} blocks cannot start until others end, as the GPU holds {} waves at once.\n\
                 If blocks wait for later ones, use a smaller grid",
                deadlock.unstarted_blocks,
                self.plan.grid.count(),
                self.device.describe().resident_waves,
            ));
        }
        causes.join("\n")
    }
}
