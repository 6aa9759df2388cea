//! Buffer instructions, whose descriptor says where the buffer is and how much of it there is.
//!
//! A lane outside the buffer reads zero and writes nothing: kernels rely on that, so it is no fault.

use super::access::{AccessResult, Addresses, Bus, Request, offsets};
use super::wave::{Pause, Wave};
use crate::isa::{Address, Direction};
use crate::registers::{LANES, Operand, Registers, Row};

/// What a wave is told is the address of its scratch memory. Nothing is mapped there.
pub(super) const SCRATCH_BASE: u64 = 0x0800_0000_0000;

pub(super) struct BufferDescriptor {
    pub base: u64,
    stride: u32,
    swizzled: bool,
    records: u32,
    adds_lane: bool,
    /// On gfx10 and later, what is checked.
    check: u32,
}

impl BufferDescriptor {
    /// The descriptor of scratch memory, as ROCr makes it: swizzled, endless and by lane.
    pub const SCRATCH: [u32; 4] =
        [SCRATCH_BASE as u32, (SCRATCH_BASE >> 32) as u32 | 1 << 31, u32::MAX, 1 << 23];

    pub fn read(registers: &Registers, first: u8) -> Self {
        let [second, records, last] = [1, 2, 3].map(|index| registers.word(first + index));
        let base = registers.pair(first) & 0xffff_ffff_ffff;
        Self {
            base,
            stride: second >> 16 & 0x3fff,
            swizzled: second >> 31 != 0,
            records,
            adds_lane: last >> 23 & 1 != 0,
            check: last >> 28 & 3,
        }
    }

    pub fn size(&self) -> u64 {
        u64::from(self.records) * u64::from(self.stride.max(1))
    }
}

#[inline(always)]
fn scalar_offset(registers: &Registers, address: &Address) -> u32 {
    match address.scalar_offset {
        Operand::Sgpr(sgpr) => registers.word(sgpr),
        Operand::Constant(value) => value as u32,
        Operand::Vgpr(_) => 0,
    }
}

/// If the buffer is scratch memory, the offset that the scalar parts of the address give. They
/// count the bytes of all lanes.
#[inline(always)]
pub(super) fn scratch_frame(registers: &Registers, address: &Address) -> Option<u32> {
    let is_scratch = registers.word(address.base + 1) as u16 == (SCRATCH_BASE >> 32) as u16;
    let of_all = registers.word(address.base).wrapping_add(scalar_offset(registers, address));
    is_scratch.then_some(
        (of_all.cast_signed() >> registers.lane_count().trailing_zeros()).cast_unsigned(),
    )
}

/// The lanes that are inside the buffer, and their addresses: for the whole access, or else for each word.
pub(super) fn pieces(
    registers: &Registers,
    request: Request,
    address: &Address,
    generation: usize,
) -> Option<Vec<(Request, Addresses)>> {
    let half = request.half;
    let descriptor = BufferDescriptor::read(registers, address.base);
    let scalar = scalar_offset(registers, address);
    if descriptor.swizzled {
        return None;
    }
    let within = offsets(registers, address.vgpr, half, address.offset.cast_unsigned()).0;
    let mut indices = offsets(registers, address.index, half, 0).0;
    if descriptor.adds_lane {
        (0..LANES).for_each(|lane| {
            indices[lane] = indices[lane].wrapping_add((half * LANES + lane) as u32)
        });
    }
    let BufferDescriptor { base, stride, records, .. } = descriptor;
    let check = match generation {
        9 if stride == 0 || address.index.is_none() && !descriptor.adds_lane => 3,
        9 => 1,
        _ => descriptor.check,
    };
    let fits = |lane: usize, end: u32| {
        let end = u64::from(within[lane]) + u64::from(end);
        match check {
            0 => indices[lane] < records && end <= stride.into(),
            1 => indices[lane] < records,
            2 => records != 0,
            _ => end <= if generation == 9 { descriptor.size() } else { records.into() },
        }
    };
    // Each word of a load or store is checked by itself.
    let is_whole = matches!(request.direction, Direction::Atomic { .. })
        || request.all(|lane| fits(lane, request.bytes));
    let bytes = if is_whole { request.bytes } else { request.bytes.min(4) };

    let pieces = (0..request.bytes / bytes).map(|piece| {
        let start = base + u64::from(scalar) + 4 * u64::from(piece);
        let addresses = std::array::from_fn(|lane| {
            start + u64::from(indices[lane]) * u64::from(stride) + u64::from(within[lane])
        });
        let direction = match request.direction {
            Direction::Load { into } => Direction::Load { into: into + piece as i16 },
            Direction::Store { from } => Direction::Store { from: from + piece as i16 },
            Direction::Atomic { .. } => request.direction,
        };
        (
            Request { bytes, direction, ..request.only(|lane| fits(lane, (piece + 1) * bytes)) },
            addresses,
        )
    });
    Some(pieces.collect())
}

impl Bus<'_> {
    #[inline(never)]
    pub(super) fn buffer(
        &mut self,
        wave: &mut Wave,
        request: Request,
        address: &Address,
    ) -> AccessResult {
        let pieces = pieces(&wave.registers, request, address, self.generation)
            .ok_or_else(|| Box::new(Pause::Refused("swizzled buffers are not emulated")))?;
        for (inside, addresses) in pieces {
            self.global(wave, inside, &addresses)?;
            if let Direction::Load { into } | Direction::Atomic { into: Some(into), .. } =
                inside.direction
            {
                for vgpr in into..into + inside.words() {
                    request
                        .without(inside)
                        .merge(wave.registers.row_mut(vgpr, request.half), &Row::default());
                }
            }
        }
        Ok(())
    }
}
