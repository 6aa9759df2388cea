//! Buffer instructions, whose descriptor says where the buffer is and how much of it there is.
//!
//! A lane outside the buffer reads zero and writes nothing: kernels rely on that, so it is no fault.
//! The rules are the manuals', corrected by what rocjitsu measured on gfx950, gfx1030, gfx11 and gfx12.

use super::access::{AccessResult, Addresses, Bus, Request, offsets};
use super::wave::Wave;
use crate::isa::{Address, Direction, Family};
use crate::registers::{LANES, Operand, Registers, Row};
use crate::simd::Simd;

/// What a wave is told is the address of its scratch memory. Nothing is mapped there.
pub(super) const SCRATCH_BASE: u64 = 0x0800_0000_0000;

pub(super) struct BufferDescriptor {
    pub base: u64,
    stride: u32,
    /// Bits 31 and 30 of the second word.
    swizzle: u32,
    records: u32,
    /// The fourth word.
    flags: u32,
}

/// Which accesses are inside a buffer.
#[derive(Clone, Copy)]
enum Range {
    Any,
    /// Those that end within so many bytes.
    Bytes(u64),
    /// Those whose index is below the number of records.
    Index,
    /// Those of them that also end within the stride.
    Record,
    /// Those of them whose offset is below this.
    Start(u64),
}

/// What a descriptor means to one instruction.
#[derive(Clone, Copy)]
struct Layout {
    range: Range,
    stride: u64,
    /// The lane's number is added to the index.
    adds_lane: bool,
    /// The records of a group are interleaved in elements: the size of one, and their number.
    swizzle: Option<(u64, u64)>,
}

impl BufferDescriptor {
    /// The descriptor of scratch memory, as ROCr makes it: swizzled, endless and by lane.
    pub const SCRATCH: [u32; 4] =
        [SCRATCH_BASE as u32, (SCRATCH_BASE >> 32) as u32 | 1 << 31, u32::MAX, 1 << 23];

    pub fn read(registers: &Registers, first: u8) -> Self {
        let [second, records, flags] = [1, 2, 3].map(|index| registers.word(first + index));
        let base = registers.pair(first) & 0xffff_ffff_ffff;
        Self { base, stride: second >> 16 & 0x3fff, swizzle: second >> 30, records, flags }
    }

    /// For scalar instructions.
    pub fn size(&self) -> u64 {
        u64::from(self.records) * u64::from(self.stride.max(1))
    }

    fn adds_lane(&self) -> bool {
        self.flags >> 23 & 1 != 0
    }

    fn format(&self, family: Family) -> u32 {
        self.flags >> family.by([15, 12, 12, 12]) & family.by([0xf, 0x7f, 0x3f, 0x3f])
    }

    /// No vector access is inside a buffer of format 0. On gfx9 the field may extend the stride.
    fn is_unbound(&self, family: Family) -> bool {
        self.format(family) == 0 && !(family.generation() == 9 && self.adds_lane())
    }

    fn interleaved(&self, element: u64) -> (u64, u64) {
        (element, 8 << (self.flags >> 21 & 3))
    }

    fn gfx9_layout(&self, family: Family, has_index: bool, scalar: u32) -> Layout {
        let is_gfx908 = family == Family::Gfx908;
        let asks_swizzle = self.swizzle & 2 != 0;
        let is_swizzled = asks_swizzle && (is_gfx908 || self.adds_lane());
        let adds_lane = self.adds_lane() && (is_gfx908 || asks_swizzle || !has_index);
        let range = match has_index {
            false if self.adds_lane() => Range::Any,
            true if self.stride != 0 => Range::Index,
            false if is_gfx908 && !is_swizzled => Range::Bytes(self.records.into()),
            _ => Range::Bytes(self.records.saturating_sub(scalar).into()),
        };
        let stride = self.stride | if adds_lane { self.format(family) << 14 } else { 0 };
        let swizzle = is_swizzled.then(|| self.interleaved(4));
        Layout { range, stride: stride.into(), adds_lane, swizzle }
    }

    fn rdna_layout(&self, family: Family, has_index: bool, scalar: u32) -> Layout {
        let is_gfx10 = family.generation() == 10;
        let element = match self.swizzle {
            2 | 3 if is_gfx10 => Some(4),
            _ if is_gfx10 || !(has_index || self.adds_lane()) => None,
            0 => None,
            3 => Some(16),
            _ => Some(4),
        };
        let stride = u64::from(self.stride);
        let range = match (self.flags >> 28 & 3, family) {
            (0, Family::Gfx1012) => Range::Start(stride + 1),
            (0, Family::Gfx1030) if stride == 0 => Range::Start(self.records.into()),
            (0, Family::Gfx1030) => Range::Start(stride),
            (0, _) => Range::Record,
            (1, _) => Range::Index,
            (2, _) if self.records == 0 => Range::Bytes(0),
            (2, _) => Range::Any,
            _ if element.is_some() && stride != 0 => Range::Record,
            _ => Range::Bytes(self.records.saturating_sub(scalar).into()),
        };
        let adds_lane = self.adds_lane() && (is_gfx10 || !has_index);
        Layout { range, stride, adds_lane, swizzle: element.map(|size| self.interleaved(size)) }
    }

    fn layout(&self, family: Family, address: &Address, scalar: u32) -> Layout {
        let plain =
            |size| Layout { range: Range::Bytes(size), stride: 0, adds_lane: false, swizzle: None };
        if address.is_scalar {
            plain(self.size())
        } else if self.is_unbound(family) {
            plain(0)
        } else if family.generation() == 9 {
            self.gfx9_layout(family, address.index.is_some(), scalar)
        } else {
            self.rdna_layout(family, address.index.is_some(), scalar)
        }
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

/// If the buffer is so many plain bytes that the scalar offset counts in: the address with that offset,
/// and the settings that make it so, as [`Window::plain_buffer`](crate::memory::Window) has them.
pub(super) fn plain_buffer(
    registers: &Registers,
    address: &Address,
    family: Family,
) -> Option<(u64, u64)> {
    let descriptor = BufferDescriptor::read(registers, address.base);
    // What counts is how the range follows from a size and an offset, not those that it has now.
    let layout = BufferDescriptor { records: 2, ..descriptor }.layout(family, address, 1);
    let is_plain =
        matches!(layout, Layout { range: Range::Bytes(1..), adds_lane: false, swizzle: None, .. })
            && address.index.is_none()
            && !address.is_scalar;
    let settings =
        u64::from(registers.word(address.base + 1) >> 16) | u64::from(descriptor.flags) << 32;
    is_plain.then(|| (descriptor.base + u64::from(scalar_offset(registers, address)), settings))
}

/// Where in a buffer the lanes of one row point.
struct Places {
    layout: Layout,
    start: u64,
    records: u32,
    indices: Row,
    within: Row,
    /// The buffer has a size but is unbound, which is nearly always a mistake.
    is_mistaken: bool,
}

impl Places {
    #[inline(always)]
    fn new(registers: &Registers, half: usize, address: &Address, family: Family) -> Self {
        let descriptor = BufferDescriptor::read(registers, address.base);
        let scalar = scalar_offset(registers, address);
        let mut places = Self {
            layout: descriptor.layout(family, address, scalar),
            start: descriptor.base + u64::from(scalar),
            records: descriptor.records,
            is_mistaken: descriptor.records != 0
                && !address.is_scalar
                && descriptor.is_unbound(family),
            indices: offsets(registers, address.index, half, 0),
            within: offsets(registers, address.vgpr, half, address.offset.cast_unsigned()),
        };
        if places.layout.adds_lane {
            for (lane, index) in places.indices.0.iter_mut().enumerate() {
                *index = index.wrapping_add((half * LANES + lane) as u32);
            }
        }
        places
    }

    /// Those of the lanes whose `bytes` after the `skipped` ones are inside.
    #[inline(always)]
    fn fitting(&self, request: Request, skipped: u32, bytes: u32) -> Request {
        let (end, checks_index) = match self.layout.range {
            Range::Any => return request,
            Range::Bytes(size) => (size, false),
            Range::Index => (u64::MAX, true),
            Range::Record => (self.layout.stride, true),
            Range::Start(limit) => (limit + u64::from(bytes) - 1, true),
        };
        let Some(last) = end.checked_sub((skipped + bytes).into()) else {
            return Request { mask: 0, ..request };
        };
        let last = u32::try_from(last).unwrap_or(u32::MAX);
        let inside = request.only(|lane| self.within.0[lane] <= last);
        if checks_index { inside.only(|lane| self.indices.0[lane] < self.records) } else { inside }
    }

    /// The lanes that are inside, if each lane's words are adjacent and all inside or all outside.
    #[inline(always)]
    fn whole(&self, request: Request) -> Option<Request> {
        let word = request.bytes.min(4);
        let inside = self.fitting(request, request.bytes - word, word);
        let is_cut =
            inside.mask != request.mask && inside.mask != self.fitting(request, 0, word).mask;
        (self.layout.swizzle.is_none() && !is_cut).then_some(inside)
    }

    /// Each word of a load or store is checked by itself, and swizzled by itself.
    fn words(&self, request: Request) -> Vec<(Request, Addresses)> {
        let is_atomic = matches!(request.direction, Direction::Atomic { .. });
        let bytes = if is_atomic { request.bytes } else { request.bytes.min(4) };
        let pieces = (0..request.bytes / bytes).map(|word| {
            let direction = match request.direction {
                Direction::Load { into } => Direction::Load { into: into + word as i16 },
                Direction::Store { from } => Direction::Store { from: from + word as i16 },
                Direction::Atomic { .. } => request.direction,
            };
            let piece = Request { bytes, direction, ..request };
            (self.fitting(piece, 4 * word, bytes), self.addresses(4 * word))
        });
        pieces.collect()
    }

    #[inline(always)]
    fn linear(&self, skipped: u32) -> Addresses {
        let mut addresses = [self.start + u64::from(skipped); LANES];
        for (lane, address) in addresses.iter_mut().enumerate() {
            *address += u64::from(self.indices.0[lane]) * u64::from(self.layout.stride as u32)
                + u64::from(self.within.0[lane]);
        }
        addresses
    }

    fn addresses(&self, skipped: u32) -> Addresses {
        let Some((element, group)) = self.layout.swizzle else {
            return self.linear(skipped);
        };
        std::array::from_fn(|lane| {
            let index = u64::from(self.indices.0[lane]);
            let within = u64::from(self.within.0[lane]) + u64::from(skipped);
            let first = (index / group * self.layout.stride + within / element * element) * group;
            self.start + first + index % group * element + within % element
        })
    }
}

/// The lanes that are inside the buffer, and their addresses: for the whole access, or else for each word.
pub(super) fn pieces(
    registers: &Registers,
    request: Request,
    address: &Address,
    family: Family,
) -> Vec<(Request, Addresses)> {
    let places = Places::new(registers, request.half, address, family);
    match places.whole(request) {
        Some(inside) => vec![(inside, places.linear(0))],
        None => places.words(request),
    }
}

/// Gives zeros to the lanes of `request` that are not `inside`.
#[inline(always)]
fn zero_outside(registers: &mut Registers, request: Request, inside: Request) {
    let outside = request.without(inside);
    if let Direction::Load { into } | Direction::Atomic { into: Some(into), .. } = inside.direction
        && outside.mask != 0
    {
        for vgpr in into..into + inside.words() {
            outside.merge(registers.row_mut(vgpr, request.half), &Row::default());
        }
    }
}

impl Bus<'_> {
    #[inline(always)]
    pub(super) fn buffer(
        &mut self,
        wave: &mut Wave,
        request: Request,
        address: &Address,
    ) -> AccessResult {
        let places = Places::new(&wave.registers, request.half, address, self.family);
        self.has_met_unbound |= places.is_mistaken;
        let Some(inside) = places.whole(request) else {
            return self.buffer_by_words(wave, request, &places);
        };
        if places.layout.stride == 0 || address.index.is_none() && !places.layout.adds_lane {
            self.global_from(wave, inside, places.start, &places.within, None)?;
        } else {
            self.global(wave, inside, &places.linear(0))?;
        }
        zero_outside(&mut wave.registers, request, inside);
        Ok(())
    }

    #[inline(never)]
    fn buffer_by_words(
        &mut self,
        wave: &mut Wave,
        request: Request,
        places: &Places,
    ) -> AccessResult {
        let request = Request { simd: Simd::PORTABLE, ..request };
        for (inside, addresses) in places.words(request) {
            self.global(wave, inside, &addresses)?;
            zero_outside(&mut wave.registers, request, inside);
        }
        Ok(())
    }
}
