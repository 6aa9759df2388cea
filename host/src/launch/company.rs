//! Whether a kernel that is stuck may be waiting for its program.

use std::fmt;
use std::sync::Arc;

use hiprun_emulator::Standoff;

/// Who else may write to device memory while a kernel runs.
#[derive(Clone, Default)]
pub enum Company {
    /// Any thread of the program might. A wait is a deadlock only if it holds up more than itself.
    #[default]
    Unknown,
    /// Nobody. But a lone poll is taken to wait on purpose, for a time limit or a signal.
    Nobody,
    /// It is asked, on any thread, for as long as every wave is stuck.
    Ask(Arc<dyn Fn() -> bool + Send + Sync>),
}

impl Company {
    pub(super) fn may_write(&self, standoff: Standoff) -> bool {
        match self {
            Self::Unknown => !standoff.holds_up_others,
            Self::Nobody => standoff.is_lone_poll,
            Self::Ask(may_write) => may_write(),
        }
    }
}

impl fmt::Debug for Company {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unknown => "Unknown",
            Self::Nobody => "Nobody",
            Self::Ask(_) => "Ask",
        })
    }
}
