//! Flat, global, scratch and buffer instructions.

use super::scalar::M0;
use super::table::Encoding;
use super::transfer::{STAGED, Shape, constant, find_atomic};
use super::{Action, Address, Decoder, Family, GRAPHICS, Segment, UNKNOWN, Unsupported};
use crate::alu::Type;
use crate::float::Format;
use crate::registers::{Operand, sgpr};

/// The bit that makes a data register an AGPR.
const ACCUMULATOR: u32 = 55;

/// The registers of a memory instruction's data, before its address is known.
enum Data {
    Load(Shape, i16),
    LoadToLds(Shape),
    LoadTransposed(i16),
    Store(Shape, u32),
    Atomic(u32, Option<i16>),
}

impl Decoder {
    /// Reads the destination first and the data after the address, as assembly text has them.
    fn data(
        &mut self,
        data: u32,
        destination: u32,
        returns: bool,
        to_lds: bool,
    ) -> Result<Data, Unsupported> {
        let name = self.name;
        if let Some((_, operation)) = name.split_once("_atomic_") {
            let words = find_atomic(operation)?.words;
            return Ok(Data::Atomic(
                data,
                returns.then(|| self.vector_destination(destination, words)),
            ));
        }
        if name.contains("_tr_") {
            return Ok(Data::LoadTransposed(self.transposed_destination(destination)?));
        }
        let shape = Shape::of(name)?;
        Ok(match name.contains("_load_") {
            true if to_lds || name.contains("_lds_") => Data::LoadToLds(shape),
            true => {
                Data::Load(shape, self.vector_destination(destination, self.registers_moved(shape)))
            }
            false if name.contains("_store_") => Data::Store(shape, data),
            false => return Err(UNKNOWN),
        })
    }

    fn registers_moved(&self, shape: Shape) -> usize {
        if self.name.ends_with("_block") { 32 } else { shape.words() }
    }

    fn access(&mut self, address: Address, data: Data) -> Result<(), Unsupported> {
        match data {
            Data::Load(shape, into) => self.each_word(address, into, |decoder, address, into| {
                decoder.load(address, shape, into)
            }),
            Data::LoadToLds(shape) => self.load_to_lds(address, shape),
            Data::LoadTransposed(into) => self.load_transposed(address, into)?,
            Data::Store(shape, from) => {
                let from = self.vector_source(from, self.registers_moved(shape));
                self.each_word(address, from, |decoder, address, from| {
                    decoder.store(address, shape, from)
                });
            }
            Data::Atomic(data, into) => {
                let atomic =
                    find_atomic(self.name.split_once("_atomic_").map_or("", |(_, rest)| rest))?;
                // These two add in their cache, which has no denormal inputs of f32.
                let flushes = matches!(self.family, Family::Gfx908 | Family::Gfx90a)
                    && atomic.adds == Some(Format::F32);
                let atomic = atomic.flushing(flushes, false);
                let data = self.vector_source(data, atomic.words * atomic.operands);
                self.atomic(address, atomic, data, into);
            }
        }
        Ok(())
    }

    /// A block transfer moves those of 32 registers that M0 names. Any other moves all at once.
    fn each_word(
        &mut self,
        address: Address,
        first: i16,
        transfer: impl Fn(&mut Self, Address, i16),
    ) {
        if !self.name.ends_with("_block") {
            return transfer(self, address, first);
        }
        let mask = Operand::Sgpr(sgpr::TEMPORARY);
        for word in 0..32_u8 {
            self.plain(
                "mask_if_bit",
                mask,
                &[Operand::Sgpr(sgpr::EXEC), M0, constant(word.into())],
            );
            let address = Address { offset: address.offset + 4 * i32::from(word), ..address };
            self.with_lanes(mask, |decoder| transfer(decoder, address, first + i16::from(word)));
        }
    }

    fn is_cache_control(&self) -> bool {
        const VERBS: [&str; 9] =
            ["inv", "invl2", "gl0_inv", "gl1_inv", "wb", "wbl2", "wbinv", "wbinvl1", "wbinvl1_vol"];
        self.name.split_once('_').is_some_and(|(_, verb)| VERBS.contains(&verb))
    }

    pub(super) fn flat(&mut self) -> Result<(), Unsupported> {
        let family = self.family;
        let generation = self.family.generation();
        if self.is_cache_control() {
            self.actions.push(Action::Fence);
            return Ok(());
        }
        let [data, destination, vector, scalar] =
            if generation == 12 { [55, 32, 64, 0] } else { [40, 56, 32, 48] };
        let [data, destination] =
            [data, destination].map(|low| self.data_register(low, ACCUMULATOR));
        let to_lds = generation < 11 && !family.is_gfx94x() && self.word.bit(13);
        let data =
            self.data(data, destination, self.word.bit(family.by([16, 16, 14, 52])), to_lds)?;

        let vector = self.field(vector + 7, vector);
        let scalar = self.field(scalar + 6, scalar);
        let has_scalar = self.encoding != Encoding::Flat
            && scalar != 127
            && (generation == 9 || scalar != self.null_code());
        let (segment, has_vector) = match self.encoding {
            Encoding::Flat => (Segment::Flat, true),
            Encoding::Global => (Segment::Global, !self.name.contains("addtid")),
            _ if family.is_gfx94x() || generation > 10 => {
                (Segment::Scratch, self.word.bit(family.by([13, 13, 55, 49])))
            }
            _ => (Segment::Scratch, !has_scalar && (generation == 9 || scalar != 127)),
        };
        let offset = match (generation, segment) {
            (12, _) => self.word.signed(95, 72),
            (_, Segment::Flat) => self.field(family.by([11, 10, 11, 11]), 0).cast_signed(),
            _ => self.word.signed(family.by([12, 11, 12, 12]), 0),
        };
        let wide = segment != Segment::Scratch && !has_scalar && has_vector;
        let vgpr = match segment {
            _ if has_vector => Some(self.vector_source(vector, 1 + usize::from(wide))),
            Segment::Global => Some(self.lane_offsets(4)),
            _ => None,
        };
        let words = 1 + usize::from(segment == Segment::Global);
        let base = if has_scalar { self.scalar_source(scalar, words) } else { sgpr::ZERO };
        self.access(Address { wide, ..Address::new(segment, base, vgpr, offset) }, data)
    }

    pub(super) fn buffer(&mut self) -> Result<(), Unsupported> {
        let family = self.family;
        let is_gfx12 = self.family == Family::Gfx1200;
        if self.name.contains("format") {
            return Err("buffer formats, which only graphics use, are not emulated");
        }
        if self.is_cache_control() {
            self.actions.push(Action::Fence);
            return Ok(());
        }
        if !family.has_agpr_transfers() && self.word.bit(family.by([55, 55, 53, 22])) {
            return Err(GRAPHICS);
        }
        let register = self.data_register(if is_gfx12 { 32 } else { 40 }, ACCUMULATOR);
        let returns = self.word.bit(if is_gfx12 { 52 } else { 14 });
        let to_lds = family.generation() < 11 && self.word.bit(16);
        let data = self.data(register, register, returns, to_lds)?;

        let has_offset = family.by([12, 12, 54, 62]);
        let [has_offset, has_index] = [has_offset, has_offset + 1].map(|bit| self.word.bit(bit));
        let vector = if is_gfx12 { self.field(71, 64) } else { self.field(39, 32) };
        let words = usize::from(has_offset) + usize::from(has_index);
        let vector = if words > 0 { self.vector_source(vector, words) } else { 0 };
        let (descriptor, scalar, offset) = match is_gfx12 {
            true => (self.field(47, 41), self.field(6, 0), self.field(94, 72)),
            false => (4 * self.field(52, 48), self.field(63, 56), self.field(11, 0)),
        };
        let vgpr = has_offset.then_some(vector + i16::from(has_index));
        let address = Address::new(
            Segment::Buffer,
            self.scalar_source(descriptor, 4),
            vgpr,
            offset.cast_signed(),
        );
        let address = Address {
            index: has_index.then_some(vector),
            scalar_offset: self.source(scalar, Type::Int32)?,
            ..address
        };
        if self.name == "buffer_store_lds_dword" {
            let shape = Shape::of(self.name)?;
            let from = self.lds_by_lane(4, address.offset);
            self.load(from, shape, STAGED);
            self.store(address, shape, STAGED);
            return Ok(());
        }
        self.access(address, data)
    }
}
