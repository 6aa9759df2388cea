//! Spills in a called function, which no metadata counts.
//!
//! A spill is taken to be a store, at a fixed place in the frame, of a register that the function has written. The
//! prologue's saving of its caller's registers is not one. Arrays on the stack look the same, so a function counts
//! only if it never forms an address in its frame, and uses enough registers to have run out of them. That misses
//! the spills of a function that also has such an array.

use std::collections::BTreeSet;

use hiprun_emulator::{Decoded, TextOperand};

/// The stack pointer and the frame pointer.
const FRAME: [u32; 2] = [32, 33];
/// A block of 1024 threads leaves each at least 64 VGPRs, and a few of those are reserved.
const FEWEST_VGPRS: u32 = 60;
const FIRST_AGPR: u32 = 256;

#[derive(Default)]
pub struct Spills {
    written: BTreeSet<u32>,
    /// The address of each store, with the registers that it stores.
    stores: BTreeSet<(u64, u32)>,
    seen: BTreeSet<u64>,
    /// The other SGPRs that hold a place in the frame.
    derived: BTreeSet<u32>,
    has_frame_address: bool,
}

impl Spills {
    /// Takes the function's instructions, each for the first time in the order of their addresses.
    pub fn step(&mut self, address: u64, instruction: &Decoded) {
        let Decoded { mnemonic, reads, writes, .. } = instruction;
        let vectors = |operands: &[TextOperand]| -> Vec<(u32, u32)> {
            let vector = |operand: &TextOperand| match *operand {
                TextOperand::Vgpr { first, count } => Some((first, count)),
                _ => None,
            };
            operands.iter().filter_map(vector).collect()
        };
        let holds_frame =
            |register: &u32| FRAME.contains(register) || self.derived.contains(register);
        let reads_frame = reads.iter().any(
            |read| matches!(read, TextOperand::Sgpr { first, count: 1 } if holds_frame(first)),
        );
        let is_in_frame =
            mnemonic.starts_with("scratch_") || (mnemonic.starts_with("buffer_") && reads_frame);
        if is_in_frame {
            match (mnemonic.contains("_store_"), &vectors(reads)[..]) {
                (true, &[(first, count)]) => {
                    if self.seen.insert(address) && self.written.contains(&first) {
                        self.stores.insert((address, count));
                    }
                }
                (false, []) => {}
                _ => self.has_frame_address = true,
            }
        } else if reads_frame && mnemonic.starts_with("v_") && !mnemonic.starts_with("v_writelane")
        {
            self.has_frame_address = true;
        }
        for (first, count) in vectors(writes) {
            self.written.extend(first..first + count);
        }
        for write in writes {
            if let TextOperand::Sgpr { first, count } = *write {
                self.derived.retain(|register| !(first..first + count).contains(register));
                self.derived.extend((reads_frame && count == 1).then_some(first));
            }
        }
    }

    /// The first spill's address, and the registers that all of them store.
    pub fn total(&self) -> Option<(u64, u32)> {
        let has_run_out = self.written.range(FEWEST_VGPRS..FIRST_AGPR).next().is_some();
        let first = self.stores.first().filter(|_| has_run_out && !self.has_frame_address)?;
        Some((first.0, self.stores.iter().map(|store| store.1).sum()))
    }
}
