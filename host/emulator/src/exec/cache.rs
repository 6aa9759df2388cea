//! What a worker keeps for the next launch: its translated code, and the memory of one block.
//!
//! Traces change as they run, so they are lent to one worker at a time and never shared.

use std::sync::Mutex;

use super::block::Block;
use super::compiled::Compiled;
use crate::inspection::Checks;
use crate::isa::Family;
use crate::memory::{Memory, lock};
use crate::translate::Traces;

#[derive(Default)]
pub(super) struct Cache(Mutex<Vec<Workspace>>);

pub(super) struct Workspace {
    pub traces: Traces,
    pub compiled: Compiled,
    /// A block that has ended, whose memory the next one uses.
    pub spare: Block,
    wave32: bool,
    /// The count of freed images when it was made. Other code may get their addresses.
    unloads: u64,
}

impl Cache {
    pub fn lend(&self, memory: &Memory, family: Family, wave32: bool, checks: Checks) -> Workspace {
        let unloads = memory.unloads();
        let mut kept = lock(&self.0);
        kept.retain(|workspace| workspace.unloads == unloads);
        let fits =
            |workspace: &Workspace| workspace.wave32 == wave32 && workspace.traces.checks == checks;
        match kept.iter().rposition(fits) {
            Some(index) => kept.swap_remove(index),
            None => {
                let mut traces = Traces::new(family, wave32);
                traces.checks = checks;
                Workspace {
                    traces,
                    compiled: Compiled::default(),
                    spare: Block::default(),
                    wave32,
                    unloads,
                }
            }
        }
    }

    pub fn give_back(&self, workspace: Workspace) {
        // A profile is kept in the probes.
        if !workspace.traces.checks.profile {
            lock(&self.0).push(workspace);
        }
    }
}
