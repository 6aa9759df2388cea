//! Hands out addresses, far apart, and none again before it must.
//!
//! Most of the range is cut into slots of 32 GiB, so that no 32-bit index of 4-byte elements leads
//! from one allocation into another. Allocations take the slots in turn. Each lap starts further
//! into them, past all that the lap before used, so a stale pointer stays invalid for up to 4,096
//! laps. When most slots are taken, allocations go to the rest of the range, 2 MiB apart.

use std::ops::Range;

/// Allocations lie here, unless they have a host address: within 47 bits, and below where Linux
/// puts the host's own memory.
pub const DEVICE_ADDRESSES: Range<u64> = 0x1000_0000_0000..0x5000_0000_0000;

const SPACIOUS: Range<u64> = DEVICE_ADDRESSES.start..0x4800_0000_0000;
const CROWDED: Range<u64> = SPACIOUS.end..DEVICE_ADDRESSES.end;
const ALIGNMENT: u64 = 1 << 21;
const SLOT: u64 = 1 << 35;
/// With more slots taken, the search for a free one grows long.
const MOST_SPACIOUS: u64 = (SPACIOUS.end - SPACIOUS.start) / SLOT * 3 / 4;

/// Given an address, the end of the last allocation that starts below it.
pub(super) trait EndBelow: Fn(u64) -> Option<u64> {}
impl<F: Fn(u64) -> Option<u64>> EndBelow for F {}

#[derive(Debug, Default)]
pub(super) struct Addresses {
    /// Where the next search starts, in each part.
    next_spacious: u64,
    next_crowded: u64,
    /// How far into its slot an allocation of this lap starts, and the largest so far.
    phase: u64,
    largest: u64,
    live_spacious: u64,
    keeps_aside: bool,
}

/// The first place in `range` with `gap` free on both sides, at `phase` past a multiple of `step`.
fn search(
    range: Range<u64>,
    step: u64,
    phase: u64,
    gap: u64,
    bytes: u64,
    end_below: impl EndBelow,
) -> Option<u64> {
    let mut from = range.start;
    loop {
        let start = (from - phase).next_multiple_of(step) + phase;
        let limit =
            start.checked_add(bytes)?.checked_add(gap).filter(|&limit| limit <= range.end)?;
        match end_below(limit) {
            Some(taken) if taken + gap > start => from = taken + gap,
            _ => return Some(start),
        }
    }
}

impl Addresses {
    pub fn take(&mut self, bytes: u64, end_below: impl EndBelow) -> Option<u64> {
        self.take_spacious(bytes, &end_below).or_else(|| self.take_crowded(bytes, &end_below))
    }

    /// Counts an allocation whose address was chosen elsewhere.
    pub fn hold(&mut self, address: u64) {
        self.live_spacious += u64::from(SPACIOUS.contains(&address));
    }

    /// From now on, hands out the addresses that are otherwise used last.
    pub fn keep_aside(&mut self) {
        self.keeps_aside = true;
        self.next_crowded = CROWDED.start.midpoint(CROWDED.end);
    }

    pub fn give_back(&mut self, address: u64) {
        self.live_spacious -= u64::from(SPACIOUS.contains(&address));
    }

    fn take_spacious(&mut self, bytes: u64, end_below: impl EndBelow) -> Option<u64> {
        if self.keeps_aside || self.live_spacious >= MOST_SPACIOUS {
            return None;
        }
        let find = |from: u64, phase| {
            search(from.max(SPACIOUS.start)..SPACIOUS.end, SLOT, phase, SLOT / 2, bytes, &end_below)
        };
        let start = find(self.next_spacious, self.phase).or_else(|| {
            let used = std::mem::take(&mut self.largest).next_multiple_of(ALIGNMENT);
            self.phase = (self.phase + used + ALIGNMENT) % (SLOT / 2);
            find(0, self.phase)
        })?;
        self.next_spacious = start + bytes + 1;
        self.largest = self.largest.max(bytes);
        self.live_spacious += 1;
        Some(start)
    }

    fn take_crowded(&mut self, bytes: u64, end_below: impl EndBelow) -> Option<u64> {
        let find = |from: u64| {
            search(from.max(CROWDED.start)..CROWDED.end, ALIGNMENT, 0, ALIGNMENT, bytes, &end_below)
        };
        let start = find(self.next_crowded).or_else(|| find(0))?;
        self.next_crowded = start + bytes + ALIGNMENT;
        Some(start)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    /// Allocates at random, with at most `most_live` allocations at once. Gives the least gap
    /// between two that were live together, after checking that no byte was handed out twice.
    fn least_gap(count: usize, most_live: usize) -> u64 {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut addresses = Addresses::default();
        let mut live = BTreeMap::<u64, u64>::new();
        let mut starts = Vec::new();
        let mut ever = Vec::new();
        let mut least = u64::MAX;
        for _ in 0..count {
            if starts.len() == most_live {
                let freed = starts.swap_remove(rng.usize(..most_live));
                live.remove(&freed);
                addresses.give_back(freed);
            }
            let bytes = rng.u64(..1 << 26) >> rng.u32(..26);
            let end_below = |limit| live.range(..limit).next_back().map(|(_, &end)| end);
            let start = addresses.take(bytes, end_below).unwrap();
            assert!(DEVICE_ADDRESSES.contains(&start) && start.is_multiple_of(ALIGNMENT));
            let below = end_below(start + 1).map(|end| start - end);
            let above = live.range(start..).next().map(|(next, _)| next - start - bytes);
            least = [below, above].into_iter().flatten().fold(least, u64::min);
            live.insert(start, start + bytes);
            starts.push(start);
            ever.push((start, start + bytes));
        }
        ever.sort();
        assert!(ever.windows(2).all(|pair| pair[0].1 < pair[1].0));
        least
    }

    #[test]
    fn freed_addresses_are_not_handed_out_again_soon() {
        assert!(least_gap(200_000, 100) >= 1 << 34);
    }

    #[test]
    fn more_allocations_than_slots_still_lie_apart() {
        assert!(least_gap(50_000, 10_000) >= ALIGNMENT);
    }

    #[test]
    fn an_absurd_size_has_no_address() {
        for bytes in [1 << 46, u64::MAX] {
            assert_eq!(Addresses::default().take(bytes, |_| None), None);
        }
    }
}
