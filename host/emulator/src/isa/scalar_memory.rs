//! SMEM instructions.

use super::transfer::{COMPUTED_ADDRESS, STAGED, Shape, constant, find_atomic};
use super::{Action, Address, Decoder, ScalarLoad, Segment, UNKNOWN, Unsupported};
use crate::alu::{clock, lanes};
use crate::registers::{Operand, sgpr};

impl Decoder {
    pub(super) fn scalar_memory(&mut self) -> Result<(), Unsupported> {
        let name = self.name;
        let data = self.field(12, 6);
        match name {
            "s_memtime" | "s_memrealtime" => {
                let output = Operand::Sgpr(self.scalar_destination(data, 2));
                self.push(clock::read(2), output, &[]);
            }
            "s_get_waveid_in_workgroup" => {
                let output = Operand::Sgpr(self.scalar_destination(data, 1));
                self.plain("s_mov_b32", output, &[Operand::Sgpr(sgpr::WAVE)]);
            }
            _ if name.contains("scratch") => {
                return Err("scalar access to scratch memory is not emulated");
            }
            _ if name.contains("_load_") => {
                let shape = Shape::of(name)?;
                let into = self.scalar_destination(data, shape.words());
                let load = ScalarLoad { bytes: shape.bytes, into, ..self.scalar_address() };
                self.actions.push(Action::ScalarLoad(load));
                if shape.signed {
                    let extend = if shape.bytes == 1 { "s_sext_i32_i8" } else { "s_sext_i32_i16" };
                    self.plain(extend, Operand::Sgpr(into), &[Operand::Sgpr(into)]);
                }
            }
            _ if name.contains("_store_") || name.contains("_atomic_") => {
                self.scalar_write(data)?
            }
            "s_atc_probe" | "s_atc_probe_buffer" | "s_buffer_prefetch_data" => {}
            _ if name.starts_with("s_prefetch_") => {}
            _ if name.starts_with("s_dcache_") || name == "s_gl1_inv" => {
                self.actions.push(Action::Fence)
            }
            _ => return Err(UNKNOWN),
        }
        Ok(())
    }

    /// A load of nothing from the instruction's address.
    fn scalar_address(&mut self) -> ScalarLoad {
        let buffer = self.name.contains("buffer");
        let base = self.scalar_source(2 * self.field(5, 0), if buffer { 4 } else { 2 });
        let mut register = Some(self.field(63, 57));
        let mut offset = self.word.signed(self.family.by([52, 52, 52, 55]), 32);
        if self.family.generation() == 9 {
            let [has_register, has_immediate] = [14, 17].map(|bit| self.word.bit(bit));
            register =
                register.filter(|_| has_register).or((!has_immediate).then(|| self.field(38, 32)));
            offset *= i32::from(has_immediate);
        }
        let register = register.filter(|&code| code != self.null_code());
        let scalar_offset = register.map_or(sgpr::ZERO, |code| self.scalar_source(code, 1));
        self.read(Operand::Constant(i64::from(offset).cast_unsigned()), 2);
        ScalarLoad { base, buffer, scalar_offset, offset, bytes: 0, into: sgpr::SINK }
    }

    /// Stores and atomics are those of one lane.
    fn scalar_write(&mut self, data: u32) -> Result<(), Unsupported> {
        let atomic = self
            .name
            .split_once("_atomic_")
            .map(|(_, operation)| find_atomic(operation))
            .transpose()?;
        let shape = Shape::of(if atomic.is_some() { "dword" } else { self.name })?;
        let words = atomic.map_or(shape.words(), |atomic| atomic.words * atomic.operands);
        let returned = atomic.filter(|_| self.word.bit(16)).map_or(0, |atomic| atomic.words);
        let output = (returned > 0).then(|| Operand::Sgpr(self.scalar_destination(data, returned)));
        let from = Operand::Sgpr(self.scalar_source(data, words));
        let place = self.scalar_address();
        let segment = if place.buffer { Segment::Buffer } else { Segment::Global };
        let address = Address::new(segment, place.base, Some(COMPUTED_ADDRESS), place.offset);
        let address = Address { is_scalar: true, ..address };
        self.with_lanes(constant(1), |decoder| {
            decoder.plain(
                "v_mov_b32",
                Operand::Vgpr(COMPUTED_ADDRESS),
                &[Operand::Sgpr(place.scalar_offset)],
            );
            for word in 0..words {
                decoder.plain("v_mov_b32", Operand::Vgpr(STAGED).word(word), &[from.word(word)]);
            }
            match atomic {
                Some(atomic) => decoder.atomic(address, atomic, STAGED, Some(STAGED)),
                None => decoder.store(address, shape, STAGED),
            }
        });
        if let Some(output) = output {
            for word in 0..returned {
                let staged = Operand::Vgpr(STAGED).word(word);
                self.push(lanes::read_lane(), output.word(word), &[staged, constant(0)]);
            }
        }
        Ok(())
    }
}
