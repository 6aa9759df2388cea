//! Running out of memory with a message. A small allocation that fails ends the process, on
//! whichever thread it happens, so whoever holds ever more must stop while there is still room.

use std::collections::TryReserveError;
use std::io;

/// What is left for the launch, for rendering and for the message.
const HEADROOM: usize = 48 << 20;
/// The room is tested each time that so much more is held.
const STEP: usize = 1 << 20;

#[derive(Default)]
pub struct Room {
    untested: usize,
}

impl Room {
    /// Notes that `bytes` more are held.
    pub fn take(&mut self, bytes: usize) -> Result<(), TryReserveError> {
        self.untested += bytes;
        if self.untested >= STEP {
            let mut probe = Vec::<u8>::new();
            probe.try_reserve_exact(HEADROOM + std::mem::take(&mut self.untested))?;
            // An allocation that is never used could be optimised away.
            std::hint::black_box(&mut probe);
        }
        Ok(())
    }
}

/// The error for `flag`, which holds `what`.
pub fn exhausted(flag: &str, what: &str) -> io::Error {
    let message = format!(
        "out of memory: {flag} had to hold more than {what}; keep fewer with --only or --match"
    );
    io::Error::new(io::ErrorKind::OutOfMemory, message)
}
