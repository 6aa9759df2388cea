//! What loads, stores and atomics have in common, whichever memory they are for.

use super::scalar::M0;
use super::{Action, Address, Decoder, Direction, Segment, Transfer, UNKNOWN, Unsupported};
use crate::alu::atomic::{self, Atomic};
use crate::alu::lanes;
use crate::registers::{FIRST_TEMPORARY, Operand, sgpr};

/// Up to four words on their way, and an address.
pub(super) const STAGED: i16 = FIRST_TEMPORARY;
pub(super) const COMPUTED_ADDRESS: i16 = FIRST_TEMPORARY + 4;

pub(super) fn constant(value: u32) -> Operand {
    Operand::Constant(value.into())
}

/// What a load or store moves, as its name says.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub bytes: u32,
    pub signed: bool,
    /// It is for the low or the high half of a register.
    half: Option<bool>,
}

impl Shape {
    pub fn of(name: &str) -> Result<Self, Unsupported> {
        let size = |word: &str| match word {
            "byte" | "ubyte" | "sbyte" => Some(1),
            "short" | "ushort" | "sshort" => Some(2),
            "dword" | "block" => Some(4),
            _ => match word.strip_prefix("dwordx") {
                Some(words) => Some(4 * words.parse::<u32>().ok()?),
                None => Some(word.strip_prefix(['b', 'u', 'i'])?.parse::<u32>().ok()? / 8),
            },
        };
        let has = |wanted: &[&str]| name.split('_').any(|word| wanted.contains(&word));
        Ok(Self {
            bytes: name.split('_').find_map(size).ok_or(UNKNOWN)?,
            signed: has(&["sbyte", "sshort", "i8", "i16"]),
            half: has(&["d16"]).then(|| has(&["hi"])),
        })
    }

    pub fn words(self) -> usize {
        self.bytes.div_ceil(4) as usize
    }
}

pub(super) fn find_atomic(name: &str) -> Result<Atomic, Unsupported> {
    atomic::find(name).ok_or("this atomic is not emulated")
}

impl Decoder {
    pub(super) fn transfer(&mut self, address: Address, bytes: u32, direction: Direction) {
        self.actions.push(Action::Transfer(Transfer { address, bytes, direction }));
    }

    pub(super) fn load(&mut self, address: Address, shape: Shape, into: i16) {
        let first = if shape.half.is_some() { STAGED } else { into };
        self.transfer(address, shape.bytes, Direction::Load { into: first });
        let loaded = Operand::Vgpr(first);
        let into = Operand::Vgpr(into);
        if shape.signed {
            self.plain("v_bfe_i32", loaded, &[loaded, constant(0), constant(8 * shape.bytes)]);
        }
        if let Some(high) = shape.half {
            let shift = 16 * u32::from(high);
            self.plain("v_lshlrev_b32", loaded, &[constant(shift), loaded]);
            if self.family.may_have_ecc() {
                self.plain("v_and_b32", into, &[Operand::Sgpr(sgpr::KEPT_HALF), into]);
            }
            self.plain("v_bfi_b32", into, &[constant(0xffff << shift), loaded, into]);
        }
    }

    pub(super) fn store(&mut self, address: Address, shape: Shape, mut from: i16) {
        if shape.half == Some(true) {
            self.plain(
                "v_lshrrev_b32",
                Operand::Vgpr(STAGED),
                &[constant(16), Operand::Vgpr(from)],
            );
            from = STAGED;
        }
        self.transfer(address, shape.bytes, Direction::Store { from });
    }

    /// An atomic whose second operand follows its first.
    pub(super) fn atomic(
        &mut self,
        address: Address,
        atomic: Atomic,
        data: i16,
        into: Option<i16>,
    ) {
        let operands = [data, data + (atomic.words * (atomic.operands - 1)) as i16];
        self.transfer(
            address,
            4 * atomic.words as u32,
            Direction::Atomic { atomic, operands, into },
        );
    }

    /// A register with `stride` times each lane's number.
    pub(super) fn lane_offsets(&mut self, stride: u32) -> i16 {
        let offsets = Operand::Vgpr(COMPUTED_ADDRESS);
        self.push(lanes::count_below(0), offsets, &[constant(u32::MAX), constant(0)]);
        self.push(lanes::count_below(32), offsets, &[constant(u32::MAX), offsets]);
        self.plain("v_mul_lo_u32", offsets, &[offsets, constant(stride)]);
        COMPUTED_ADDRESS
    }

    /// The LDS address that M0 has.
    pub(super) fn lds_base(&mut self) -> u8 {
        let mask = if self.family == super::Family::Gfx950 { 0x3_ffff } else { 0xffff };
        self.plain(
            "extract_bits",
            Operand::Sgpr(sgpr::TEMPORARY),
            &[M0, constant(0), constant(mask)],
        );
        sgpr::TEMPORARY
    }

    /// Each lane's own place in LDS, from M0 on.
    pub(super) fn lds_by_lane(&mut self, stride: u32, offset: i32) -> Address {
        Address::new(Segment::Lds, self.lds_base(), Some(self.lane_offsets(stride)), offset)
    }

    /// A lane takes a word of LDS, or four if it loads more.
    pub(super) fn load_to_lds(&mut self, address: Address, shape: Shape) {
        self.load(address, shape, STAGED);
        let target = self.lds_by_lane(if shape.bytes > 4 { 16 } else { 4 }, address.offset);
        self.transfer(target, shape.bytes.max(4), Direction::Store { from: STAGED });
        // Kernels count on the prefetches of all waves having landed before one of them reuses LDS,
        // with no barrier between. On a GPU, where they run side by side, that holds.
        self.actions.push(Action::Flow(super::Flow::Yield));
    }
}
