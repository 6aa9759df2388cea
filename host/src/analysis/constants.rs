//! The scalar values that are known at one instruction: enough to tell where a call goes.
//!
//! Compilers form a callee's address from `s_getpc_b64` and two additions, perhaps load it from the
//! global offset table, and may copy it or spill it to lanes of a VGPR before the call.

use std::collections::BTreeMap;

use hiprun_emulator::{Decoded, TextOperand};
use hiprun_object::Descriptor;

/// Where the image is imagined to be, so that its addresses differ from small numbers.
pub const BASE: u64 = 0x5a5a << 32;
/// Stands for the null that the linker gives an undefined weak symbol.
pub const UNDEFINED_WEAK: u64 = BASE - 8;
/// Where a kernel's arguments are imagined to be.
pub const ARGUMENTS: u64 = 0x6b6b << 32;
/// Keeps the cost of a branch small. Compiled code stays far below it.
const MAX_KNOWN: usize = 512;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slot {
    Sgpr(u32),
    Lane {
        vgpr: u32,
        lane: u32,
    },
    /// Present while this VGPR still holds the thread's index.
    ThreadIndex(u32),
}

#[derive(Clone, Default)]
pub struct Constants {
    values: BTreeMap<Slot, u32>,
    /// The carry of the last `s_add_u32`, which compilers follow with its `s_addc_u32`.
    carry: Option<bool>,
}

impl Constants {
    /// What a kernel's wave starts with.
    pub fn at_start(descriptor: &Descriptor) -> Self {
        let mut known = Self::default();
        let user = descriptor.user_sgprs;
        if user.kernarg_ptr {
            let first = 4 * u32::from(user.private_segment_buffer)
                + 2 * u32::from(user.dispatch_ptr)
                + 2 * u32::from(user.queue_ptr);
            known.set(Slot::Sgpr(first), Some(ARGUMENTS as u32));
            known.set(Slot::Sgpr(first + 1), Some((ARGUMENTS >> 32) as u32));
        }
        known.set(Slot::ThreadIndex(0), Some(0));
        known
    }

    /// Whether `operand` holds the thread's index.
    pub fn is_thread_index(&self, operand: &TextOperand) -> bool {
        matches!(*operand, TextOperand::Vgpr { first, .. } if self.get(Slot::ThreadIndex(first)).is_some())
    }

    /// The address of a scalar load with these sources.
    pub fn scalar_address(&self, reads: &[TextOperand]) -> Option<u64> {
        let offset = |operand: &TextOperand| {
            if matches!(operand, TextOperand::Other) { Some(0) } else { self.word(operand) }
        };
        let offsets = reads
            .iter()
            .skip(1)
            .try_fold(0_u32, |sum, operand| Some(sum.wrapping_add(offset(operand)?)))?;
        Some(self.pair(reads.first()?)?.wrapping_add_signed((offsets as i32).into()))
    }

    /// Forgets all that `other` does not share, and says whether that was anything.
    pub fn keep_common(&mut self, other: &Self) -> bool {
        let before = (self.values.len(), self.carry);
        self.values.retain(|slot, value| other.values.get(slot) == Some(value));
        self.carry = self.carry.filter(|_| self.carry == other.carry);
        before != (self.values.len(), self.carry)
    }

    fn get(&self, slot: Slot) -> Option<u32> {
        self.values.get(&slot).copied()
    }

    fn set(&mut self, slot: Slot, value: Option<u32>) {
        self.values.remove(&slot);
        if self.values.len() < MAX_KNOWN {
            self.values.extend(value.map(|value| (slot, value)));
        }
    }

    fn word(&self, operand: &TextOperand) -> Option<u32> {
        match *operand {
            TextOperand::Sgpr { first, .. } => self.get(Slot::Sgpr(first)),
            TextOperand::Const(value) => Some(value as u32),
            _ => None,
        }
    }

    /// The value of a 64-bit operand.
    pub fn pair(&self, operand: &TextOperand) -> Option<u64> {
        match *operand {
            TextOperand::Sgpr { first, .. } => Some(
                u64::from(self.get(Slot::Sgpr(first + 1))?) << 32 | u64::from(self.word(operand)?),
            ),
            TextOperand::Const(value) => Some(value),
            _ => None,
        }
    }

    fn lane(&self, vgpr: Option<&TextOperand>, lane: Option<&TextOperand>) -> Option<Slot> {
        match (vgpr?, lane?) {
            (&TextOperand::Vgpr { first, .. }, &TextOperand::Const(lane)) => {
                Some(Slot::Lane { vgpr: first, lane: lane as u32 })
            }
            _ => None,
        }
    }

    /// Applies an instruction that ends at `next`. `load` gives the constant pointer at an address of the image.
    pub fn step(&mut self, instruction: &Decoded, next: u64, load: impl Fn(u64) -> Option<u64>) {
        let Decoded { mnemonic, reads, writes, .. } = instruction;
        if *mnemonic == "v_writelane_b32" {
            // A VGPR that holds spills holds nothing else, so no other write to one is followed.
            if let Some(slot) = self.lane(writes.first(), reads.get(1)) {
                self.set(slot, self.word(&reads[0]));
            }
            return;
        }
        let mut result = self.result(instruction, next, load);
        for operand in writes {
            let value = result.take();
            if let TextOperand::Vgpr { first, .. } = *operand {
                self.values.remove(&Slot::ThreadIndex(first));
            }
            if let TextOperand::Sgpr { first, count } = *operand {
                for index in 0..count {
                    self.set(
                        Slot::Sgpr(first + index),
                        value.and_then(|value| Some(value.checked_shr(32 * index)? as u32)),
                    );
                }
            }
        }
    }

    /// The value of the instruction's first destination.
    fn result(
        &mut self,
        instruction: &Decoded,
        next: u64,
        load: impl Fn(u64) -> Option<u64>,
    ) -> Option<u64> {
        let reads = &instruction.reads;
        let add = |known: &mut Self, carry: Option<bool>| {
            known.carry = None;
            let sum = u64::from(known.word(reads.first()?)?)
                + u64::from(known.word(reads.get(1)?)?)
                + u64::from(carry?);
            known.carry = Some(sum >> 32 != 0);
            Some(sum)
        };
        match instruction.mnemonic {
            "s_getpc_b64" => Some(BASE + next),
            "s_mov_b32" => self.word(reads.first()?).map(u64::from),
            "s_mov_b64" => self.pair(reads.first()?),
            "s_sext_i32_i16" => Some(self.word(reads.first()?)? as i16 as u64),
            "s_add_u32" | "s_add_co_u32" => add(self, Some(false)),
            "s_addc_u32" | "s_add_co_ci_u32" => add(self, self.carry),
            "s_load_dwordx2" | "s_load_b64" => load(self.scalar_address(reads)?.checked_sub(BASE)?),
            "v_readlane_b32" => self.get(self.lane(reads.first(), reads.get(1))?).map(u64::from),
            _ => None,
        }
    }
}
