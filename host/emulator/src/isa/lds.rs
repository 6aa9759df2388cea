//! DS instructions: LDS, and the lane permutations that use its hardware.

use super::transfer::{COMPUTED_ADDRESS, STAGED, Shape, constant, find_atomic};
use super::{Address, Decoder, Direction, GRAPHICS, Segment, Unsupported};
use crate::alu::lanes;
use crate::registers::{Operand, sgpr};

pub(super) const ACCUMULATOR: u32 = 25;

impl Decoder {
    fn lds_address(&mut self, offset: u32) -> Address {
        let vgpr = self.vector_source(self.field(39, 32), 1);
        Address::new(Segment::Lds, sgpr::ZERO, Some(vgpr), offset.cast_signed())
    }

    fn lds_data(&mut self, index: u32, words: usize) -> i16 {
        self.vector_source(self.data_register(40 + 8 * index, ACCUMULATOR), words)
    }

    fn lds_result(&mut self, words: usize) -> i16 {
        self.vector_destination(self.data_register(56, ACCUMULATOR), words)
    }

    pub(super) fn lds(&mut self) -> Result<(), Unsupported> {
        let name = &self.name[3..];
        let offset = self.field(15, 0);
        let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
        if has(&["gs_reg", "bvh"]) {
            return Err(GRAPHICS);
        }
        if name == "gws_barrier" {
            return self.grid_barrier();
        }
        if has(&["gws", "ordered"])
            || self.family.generation() < 12 && self.word.bit(self.family.by([16, 17, 17, 17]))
        {
            return Err("the global data share is not emulated");
        }
        let loads = has(&["read", "load"]);
        let stores = name.starts_with("write") || name.starts_with("store_");
        match name {
            "nop" => {}
            "append" | "consume" => self.counter(offset)?,
            "swizzle_b32" => {
                let output = self.lds_result(1);
                let value = self.vector_source(self.field(39, 32), 1);
                self.push(
                    lanes::swizzle(offset as u16),
                    Operand::Vgpr(output),
                    &[Operand::Vgpr(value)],
                );
            }
            _ if has(&["permute"]) => {
                let output = Operand::Vgpr(self.lds_result(1));
                let inputs = [self.vector_source(self.field(39, 32), 1), self.lds_data(0, 1)]
                    .map(Operand::Vgpr);
                let width = if self.wave32 { 32 } else { self.family.by([64, 32, 32, 64]) };
                self.push(
                    lanes::permute(name.starts_with('b'), offset as u16, width, has(&["_fi_"])),
                    output,
                    &inputs,
                );
            }
            _ if has(&["_tr_"]) => {
                let into = self.transposed_destination(self.data_register(56, ACCUMULATOR))?;
                let address = self.lds_address(offset);
                self.load_transposed(address, into)?;
            }
            _ if has(&["src2"]) => self.lds_from_lds()?,
            _ if has(&["read2", "write2", "xchg2", "2addr"]) => {
                self.two_addresses(loads, stores)?
            }
            _ if loads || stores => {
                let shape = Shape::of(name)?;
                let into = loads.then(|| self.lds_result(shape.words()));
                let address = if has(&["addtid"]) {
                    self.lds_by_lane(4, offset.cast_signed())
                } else {
                    self.lds_address(offset)
                };
                match into {
                    Some(into) => self.load(address, shape, into),
                    None => {
                        let from = self.lds_data(0, shape.words());
                        self.store(address, shape, from);
                    }
                }
            }
            _ => {
                let atomic = find_atomic(&name.replace("rtn_", ""))?;
                let into = has(&["rtn"]).then(|| self.lds_result(atomic.words));
                let address = self.lds_address(offset);
                let mut operands = [self.lds_data(0, atomic.words); 2];
                if atomic.operands == 2 {
                    operands[usize::from(!name.starts_with("cmpst_"))] =
                        self.lds_data(1, atomic.words);
                }
                self.transfer(
                    address,
                    4 * atomic.words as u32,
                    Direction::Atomic { atomic, operands, into },
                );
            }
        }
        Ok(())
    }

    /// Loads, stores or exchanges two values, whose offsets count in values or in 64 of them.
    fn two_addresses(&mut self, loads: bool, stores: bool) -> Result<(), Unsupported> {
        let shape = Shape::of(self.name)?;
        let words = shape.words();
        let stride = shape.bytes
            << if self.name.contains("st64") || self.name.contains("stride64") { 6 } else { 0 };
        let into = (!stores).then(|| self.lds_result(2 * words));
        let mut address = self.lds_address(0);
        let data = (!loads).then(|| [0, 1].map(|index| self.lds_data(index, words)));
        // The first result must not replace what the second access still needs.
        let overlaps = |into: i16| {
            loads && address.vgpr.is_some_and(|vgpr| (into..into + words as i16).contains(&vgpr))
        };
        if into.is_some_and(overlaps)
            && let Some(vgpr) = address.vgpr
        {
            self.plain("v_mov_b32", Operand::Vgpr(COMPUTED_ADDRESS), &[Operand::Vgpr(vgpr)]);
            address.vgpr = Some(COMPUTED_ADDRESS);
        }
        for index in 0..2 {
            address.offset = (self.field(8 * index + 7, 8 * index) * stride).cast_signed();
            let place = index as i16 * words as i16;
            match (into, data.map(|data| data[index as usize])) {
                (Some(into), None) => self.load(address, shape, into + place),
                (None, Some(from)) => self.store(address, shape, from),
                (_, from) => {
                    let swap = find_atomic(if words == 1 { "swap" } else { "swap_x2" })?;
                    self.atomic(address, swap, from.unwrap_or(STAGED), Some(STAGED + place));
                }
            }
        }
        if data.is_some()
            && let Some(into) = into
        {
            for word in 0..2 * words {
                self.plain(
                    "v_mov_b32",
                    Operand::Vgpr(into).word(word),
                    &[Operand::Vgpr(STAGED).word(word)],
                );
            }
        }
        Ok(())
    }

    /// Adds or subtracts the number of active lanes, which all get the old value.
    fn counter(&mut self, offset: u32) -> Result<(), Unsupported> {
        let atomic = find_atomic(if self.name == "ds_append" { "add" } else { "sub" })?;
        let output = Operand::Vgpr(self.lds_result(1));
        let staged = Operand::Vgpr(STAGED);
        let address = Address::new(Segment::Lds, self.lds_base(), None, offset.cast_signed());
        let count = Operand::Sgpr(sgpr::TEMPORARY + 2);
        self.plain(
            if self.wave32 { "count_bits_b32" } else { "count_bits_b64" },
            count,
            &[Operand::Sgpr(sgpr::EXEC)],
        );
        self.with_lanes(constant(1), |decoder| {
            decoder.plain("v_mov_b32", staged, &[count]);
            decoder.atomic(address, atomic, STAGED, Some(STAGED));
        });
        self.push(lanes::read_lane(), count, &[staged, constant(0)]);
        self.plain("v_mov_b32", output, &[count]);
        Ok(())
    }

    /// The operand is in LDS too, a signed number of words away. Bit 15 of the offset says that
    /// this number is in the top of the address.
    fn lds_from_lds(&mut self) -> Result<(), Unsupported> {
        let shape = Shape::of(&self.name.replace("_f", "_b"))?;
        let mut target = self.lds_address(0);
        let given = Operand::Vgpr(self.field(39, 32) as i16);
        let computed = Operand::Vgpr(COMPUTED_ADDRESS);
        let mut distance = constant(self.word.signed(14, 0).cast_unsigned());
        let mut base = given;
        if self.word.bit(15) {
            distance = computed;
            base = computed.word(1);
            target.vgpr = Some(COMPUTED_ADDRESS + 1);
            self.plain("v_ashrrev_i32", distance, &[constant(17), given]);
            self.plain("v_and_b32", base, &[constant(0x1_ffff), given]);
        }
        self.plain("v_lshl_add_u32", computed, &[distance, constant(2), base]);
        self.load(Address { vgpr: Some(COMPUTED_ADDRESS), ..target }, shape, STAGED);
        self.atomic(
            target,
            find_atomic(&self.name[3..].replace("src2_", "").replace("write", "swap"))?,
            STAGED,
            None,
        );
        Ok(())
    }
}
