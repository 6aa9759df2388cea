//! Runs a launch a second time, to learn whether the values of its racy loads matter.
//!
//! It runs on a GPU of its own, whose memory is as the first run found it, so it has no effect. One
//! worker with no clock always makes the same schedule. A launch that talks to the host cannot be
//! repeated so, and then ends in a deadlock or takes too long.

use super::shared::{Gpu, SharedRun};
use super::worker::Worker;
use crate::checkers::{Before, Suspects};
use crate::dispatch::{Control, Dispatch};
use crate::inspection::Checks;

/// Instructions between two looks at what is confirmed so far.
const SLICE: u64 = 1 << 14;

/// The bits of the suspects that matter, or nothing if that cannot be told. `instructions` are those
/// of the first run.
pub(super) fn confirm(
    first: &SharedRun,
    suspects: &Suspects,
    before: &Before,
    instructions: u64,
) -> Option<u32> {
    let needed = [first.dispatch.descriptor, first.dispatch.kernarg];
    let twin = before.restore(&first.gpu.memory, &needed)?;
    let gpu = Gpu::new(first.gpu.target.clone(), first.start.family, twin.memory().clone());
    let dispatch = Dispatch {
        checks: Checks { unset: true, ..Checks::default() },
        control: &Control::default(),
        observer: None,
        others_may_write: None,
        ..*first.dispatch
    };
    let mut launch = SharedRun::new(&gpu, &dispatch).ok()?;
    launch.suspects = Some(suspects);
    launch.set_caller_turns(u64::MAX);
    let mut worker = Worker::new(&launch);
    for limit in (SLICE..2 * instructions + 2 * SLICE).step_by(SLICE as usize) {
        let has_ended = worker.run(limit);
        let confirmed = worker.confirmed();
        if confirmed & suspects.open() == suspects.open() || has_ended && worker.has_finished() {
            return Some(confirmed);
        }
        if has_ended || first.must_stop() {
            break;
        }
    }
    None
}
