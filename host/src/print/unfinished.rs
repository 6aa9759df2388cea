//! Which lanes may be in the middle of a packet.
//!
//! A packet is whole once all its bytes are written. But padding never is, nor the room that a short
//! argument leaves. Such a packet is whole once its lanes have left it, which shows when one of them
//! claims more room or calls the host, or their wave stops. What other lanes do shows nothing, since
//! compilers merge the last stores of two branches, and make them after both.
//!
//! Lanes that have had a whole turn without a store are idle: probably done, as before an endless loop.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::lock;

/// A block, and a wave's number in it.
pub(super) type WaveId = (u64, u32);

/// Kept in shards, so that host threads seldom meet, and a wave with no packet seldom needs a lock.
#[derive(Default)]
pub(super) struct Unfinished([Shard; 32]);

#[derive(Default)]
#[repr(align(128))]
struct Shard {
    waves: Mutex<BTreeMap<WaveId, Vec<Group>>>,
    /// Spares waves that are not printing the lock.
    has_waves: AtomicBool,
}

/// Lanes that have stored together. No lane is in two groups.
struct Group {
    lanes: u64,
    span: Range<u64>,
    turns_since_store: u8,
}

/// The lowest offsets at which lanes may still be writing.
#[derive(Clone, Copy)]
pub(super) struct InUse {
    pub by_any: u64,
    /// Leaves the idle ones out.
    pub by_busy: u64,
}

impl Unfinished {
    fn shard(&self, (block, wave): WaveId) -> &Shard {
        /// Odd, and as many as a usual block has waves.
        const STRIDE: u64 = 9;
        &self.0[(block.wrapping_mul(STRIDE).wrapping_add(wave.into())) as usize % self.0.len()]
    }

    /// Notes that `lanes` store within `span`. This comes before the stores themselves are noted.
    pub fn enter(&self, wave: WaveId, lanes: u64, span: Range<u64>) {
        let shard = self.shard(wave);
        let mut waves = lock(&shard.waves);
        let groups = waves.entry(wave).or_default();
        let mut new = Group { lanes, span, turns_since_store: 0 };
        for old in groups.extract_if(.., |group| group.lanes & lanes != 0) {
            new.lanes |= old.lanes;
            new.span = new.span.start.min(old.span.start)..new.span.end.max(old.span.end);
        }
        groups.push(new);
        shard.has_waves.store(true, Relaxed);
    }

    /// Notes that `lanes`, and those that stored with them, are done with the packets that they have begun.
    pub fn leave(&self, wave: WaveId, lanes: u64) {
        self.update(wave, |groups| groups.retain(|group| group.lanes & lanes == 0));
    }

    pub fn end_turn(&self, wave: WaveId) {
        self.update(wave, |groups| {
            for group in groups {
                group.turns_since_store = group.turns_since_store.saturating_add(1);
            }
        });
    }

    fn update(&self, wave: WaveId, change: impl FnOnce(&mut Vec<Group>)) {
        let shard = self.shard(wave);
        if !shard.has_waves.load(Relaxed) {
            return;
        }
        let mut waves = lock(&shard.waves);
        if let Some(groups) = waves.get_mut(&wave) {
            change(groups);
            if groups.is_empty() {
                waves.remove(&wave);
                shard.has_waves.store(!waves.is_empty(), Relaxed);
            }
        }
    }

    /// From `start` on, and counted from there.
    pub fn in_use(&self, start: u64) -> InUse {
        let mut in_use = InUse { by_any: u64::MAX, by_busy: u64::MAX };
        for shard in &self.0 {
            for group in
                lock(&shard.waves).values().flatten().filter(|group| group.span.end > start)
            {
                let first = group.span.start.saturating_sub(start);
                in_use.by_any = in_use.by_any.min(first);
                // The first end of a turn is that of the turn with the store.
                if group.turns_since_store < 2 {
                    in_use.by_busy = in_use.by_busy.min(first);
                }
            }
        }
        in_use
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lanes_leave_their_packets_by_their_own_claims_alone() {
        let unfinished = Unfinished::default();
        let wave = (7, 1);
        unfinished.enter(wave, 0b011, 100..200);
        unfinished.leave(wave, 0b100);
        unfinished.enter(wave, 0b100, 200..240);
        unfinished.leave(wave, 0b100);
        assert_eq!(unfinished.in_use(40).by_busy, 60);

        unfinished.end_turn(wave);
        assert_eq!(unfinished.in_use(40).by_busy, 60);
        unfinished.end_turn(wave);
        assert_eq!((unfinished.in_use(40).by_busy, unfinished.in_use(40).by_any), (u64::MAX, 60));
        unfinished.leave(wave, 0b001);
        assert_eq!(unfinished.in_use(40).by_any, u64::MAX);
    }
}
