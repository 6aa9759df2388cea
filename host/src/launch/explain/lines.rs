//! Gives instructions their source lines, for findings and the profile.

use std::collections::HashMap;

use hiprun_emulator::{Decoded, TextOperand, disassemble};

use super::Scene;
use crate::diagnosis::is_users;
use crate::symbols::Symbolizer;
use crate::{Counts, Location, ProfileLine};

impl Scene<'_> {
    /// One line for each entry.
    pub fn profile_lines(&self, all: &[hiprun_emulator::Counts]) -> Vec<ProfileLine> {
        let mut places = HashMap::new();
        let mut lines = Vec::new();
        for found in all {
            let counts = Counts {
                instructions: found.instructions,
                active_lanes: found.active_lanes,
                lanes: found.lanes,
                double_instructions: found.double_instructions,
                global_bytes_used: found.global_bytes_used,
                global_bytes_moved: found.global_bytes_moved,
                global_bytes_least: found.global_bytes_least,
                lds_passes: found.lds_passes,
                lds_extra_passes: found.lds_extra_passes,
                scratch_bytes: found.scratch_bytes,
            };
            if counts != Counts::default() {
                let place = places.entry(found.pc).or_insert_with(|| self.line_of(found.pc));
                let (location, function) = place.clone();
                lines.push(ProfileLine { location, function, counts });
            }
        }
        lines
    }

    /// Accesses that the compiler merged from several lines have none. The instruction that made
    /// the stored value, or that uses the loaded one, is likely to be on one of those lines.
    pub(super) fn stand_in_for(&self, pc: u64) -> Option<u64> {
        const REACH: usize = 64;
        let Symbolizer { object, base } = self.symbolizer;
        let has_line = |address: u64| {
            object.locate(address).frames.first().is_some_and(|frame| frame.line.is_some())
        };
        let address = pc
            .checked_sub(base)
            .filter(|&address| object.has_line_tables() && !has_line(address))?;
        let function = object.symbol_at(address)?;
        let bytes = object.read(function.address, function.size)?;
        let wave32 = self.plan.kernel.descriptor.wave32;
        let code: Vec<Decoded> =
            disassemble(object.target().processor(), wave32, bytes).ok()?.collect();
        let index = code.iter().position(|each| function.address + each.offset == address)?;
        let (before, [access, after @ ..]) = code.split_at(index) else { return None };
        let is_lined = |each: &&Decoded| has_line(function.address + each.offset);
        let has = |words: [&str; 2]| words.iter().any(|word| access.mnemonic.contains(word));
        let found = if has(["_store", "ds_write"]) {
            let data =
                access.reads.iter().rfind(|read| matches!(read, TextOperand::Vgpr { .. }))?;
            before
                .iter()
                .rev()
                .take(REACH)
                .filter(|each| overlap(&each.writes, data))
                .find(is_lined)
        } else if has(["_load", "ds_read"]) {
            let result = access.writes.first()?;
            after.iter().take(REACH).filter(|each| overlap(&each.reads, result)).find(is_lined)
        } else {
            None
        };
        Some(base + function.address + found?.offset)
    }

    /// Without a line, the function is the one that holds the instruction.
    fn line_of(&self, pc: u64) -> (Option<Location>, String) {
        let frames = self.symbolizer.backtrace(&[pc]);
        let own =
            frames.iter().find(|frame| is_users(frame)).filter(|frame| frame.location.is_some());
        let location = own.and_then(|frame| frame.location.clone());
        let function = own.or(frames.last()).map(|frame| frame.function.clone());
        (
            location.map(|location| Location { column: None, ..location }),
            function.unwrap_or_default(),
        )
    }
}

fn overlap(operands: &[TextOperand], other: &TextOperand) -> bool {
    use TextOperand::{Sgpr, Vgpr};
    operands.iter().any(|operand| match (*operand, *other) {
        (Vgpr { first, count }, Vgpr { first: start, count: length })
        | (Sgpr { first, count }, Sgpr { first: start, count: length }) => {
            first < start + length && start < first + count
        }
        _ => false,
    })
}
