//! Counts what each instruction does. The counts are kept in the probes, and gathered at the end.
//!
//! Each access is costed by itself, as if no cache kept anything. One that repeats the last pattern
//! of its instruction, moved by whole cache lines or words of LDS, costs the same.

use super::banks;
use crate::inspection::Counts;
use crate::isa::Family;
use crate::probe::{Probe, ProbedAccess, Space, Stretch, Touch};
use crate::registers::lanes_of;

/// The bytes in a line of the first vector cache.
fn cache_line(family: Family) -> u32 {
    if family <= Family::Gfx90a { 64 } else { 128 }
}

#[inline]
pub(crate) fn count_stretch(stretch: &Stretch, exec: u64, lanes: u64) {
    let all = u64::from(u64::BITS - lanes.leading_zeros());
    let active = if exec & lanes == lanes { all } else { (exec & lanes).count_ones().into() };
    stretch.runs.update(|runs| runs + 1);
    stretch.active_lanes.update(|sum| sum + active);
    stretch.lanes.update(|sum| sum + all);
}

pub(crate) fn count_access(family: Family, access: &ProbedAccess, touches: &[Touch]) {
    let tally = &mut *access.tally.borrow_mut();
    for touch in touches {
        if touch.space == Space::Stack {
            tally.counts.scratch_bytes += u64::from(touch.bytes * touch.lanes.count_ones());
            continue;
        }
        let period = if touch.space == Space::Lds { 4 } else { cache_line(family) };
        let costed = || (touch.clone(), cost(family, access, touch));
        let last = tally.last.get_or_insert_with(|| Box::new(costed()));
        if !is_moved_copy(touch, &last.0, period) {
            **last = costed();
        }
        let (_, cost) = &**last;
        tally.counts.global_bytes_used += cost.global_bytes_used;
        tally.counts.global_bytes_moved += cost.global_bytes_moved;
        tally.counts.global_bytes_least += cost.global_bytes_least;
        tally.counts.lds_passes += cost.lds_passes;
        tally.counts.lds_extra_passes += cost.lds_extra_passes;
    }
}

fn is_moved_copy(touch: &Touch, last: &Touch, period: u32) -> bool {
    let first = touch.first_lane();
    let distance = touch.offsets[first].wrapping_sub(last.offsets[first]);
    let used = first..=touch.lanes.ilog2() as usize;
    let pairs = touch.offsets[used.clone()].iter().zip(&last.offsets[used]);
    touch.lanes == last.lanes
        && touch.space == last.space
        && touch.bytes == last.bytes
        && distance & (period - 1) == 0
        && pairs.fold(0, |unlike, (new, old)| unlike | new.wrapping_sub(*old) ^ distance) == 0
}

fn cost(family: Family, access: &ProbedAccess, touch: &Touch) -> Counts {
    if touch.space == Space::Lds {
        let [lds_passes, lds_extra_passes] = banks::passes(family, access.effect, touch);
        return Counts { lds_passes, lds_extra_passes, ..Counts::default() };
    }
    let line = u64::from(cache_line(family));
    let mut all = [0; 64];
    let starts = &mut all[..touch.lanes.count_ones() as usize];
    starts
        .iter_mut()
        .zip(lanes_of(touch.lanes))
        .for_each(|(start, lane)| *start = touch.address(lane));
    starts.sort_unstable();
    // The size of the union of the lanes' bytes, in whole units.
    let covered = |unit: u64| {
        let mut reached = 0;
        let mut total = 0;
        for &start in &*starts {
            let end = start.saturating_add(u64::from(touch.bytes) + unit - 1) & !(unit - 1);
            total += end - reached.max(start & !(unit - 1));
            reached = end;
        }
        total
    };
    let global_bytes_used = covered(1);
    Counts {
        global_bytes_used,
        global_bytes_moved: covered(line),
        global_bytes_least: global_bytes_used.next_multiple_of(line),
        ..Counts::default()
    }
}

/// Adds what a probe has counted.
pub(crate) fn gather(probe: &Probe, into: &mut Vec<Counts>) {
    match probe {
        Probe::Stretch(stretch) if stretch.runs.get() > 0 => {
            let instructions = stretch.runs.get();
            into.extend(stretch.members.iter().map(|member| Counts {
                pc: member.pc,
                instructions,
                active_lanes: stretch.active_lanes.get(),
                lanes: stretch.lanes.get(),
                double_instructions: if member.name.contains("f64") { instructions } else { 0 },
                ..Counts::default()
            }));
        }
        Probe::Access(access) => {
            into.push(Counts { pc: access.pc, ..access.tally.borrow().counts })
        }
        _ => {}
    }
}
