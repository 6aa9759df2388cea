//! Where the waves were when a launch was stopped.

use std::collections::BTreeMap;

use hiprun_emulator::Position;

use crate::WavePosition;
use crate::symbols::Symbolizer;

/// Groups stopped waves by where they were in the source, or else by function. The group of the
/// lowest wave comes first.
pub(crate) fn group_positions(
    symbolizer: Symbolizer<'_>,
    positions: &[Position],
) -> Vec<WavePosition> {
    let mut groups = Vec::<WavePosition>::new();
    let mut by_place = BTreeMap::new();
    for &Position { block, thread, ref calls, at_barrier } in positions {
        let found = WavePosition {
            waves: 0,
            block,
            thread,
            at_barrier,
            backtrace: symbolizer.backtrace_near(calls),
        };
        let place = found.location().map(ToString::to_string);
        let place = place.or_else(|| Some(found.backtrace.first()?.function.clone()));
        let index = *by_place.entry((place, at_barrier)).or_insert_with(|| {
            groups.push(found);
            groups.len() - 1
        });
        groups[index].waves += 1;
    }
    groups
}
