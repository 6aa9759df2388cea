//! Global memory, which all host threads and the host program share.

use std::sync::Mutex;
use std::sync::atomic::Ordering::SeqCst;

use super::access::{AccessResult, Addresses, Bus, Request, ZEROS, in_memory, plus, split};
use super::buffer::BufferDescriptor;
use super::gather::{load, store};
use super::wave::{LaneFault, Pause, Wave};
use crate::error::{Access, FaultKind, Space};
use crate::isa::{Direction, ScalarLoad};
use crate::memory::{Bytes, Rights, Sharing, lock};
use crate::registers::{LANES, Registers, Row, lanes_of};
use crate::simd::{Simd, versions};

/// Offsets have 32 bits, so a huge region is served in parts that reach so far from one lane.
const REACH: u32 = 1 << 30;

/// The address of a scalar load, and how many of its bytes are inside its buffer, if it has one.
#[inline(always)]
pub(super) fn scalar_span(registers: &Registers, load: &ScalarLoad) -> (u64, u64) {
    let offset = i64::from(load.offset) + i64::from(registers.word(load.scalar_offset));
    let mut base = registers.pair(load.base);
    let mut wanted = u64::from(load.bytes);
    if load.buffer {
        let descriptor = BufferDescriptor::read(registers, load.base);
        let left = descriptor.size().saturating_sub(offset.cast_unsigned());
        base = descriptor.base;
        wanted = wanted.min(left & !u64::from(load.bytes.min(4) - 1));
    }
    let address = base.wrapping_add_signed(offset) & !u64::from(load.bytes.min(4) - 1);
    (address, wanted)
}

impl Bus<'_> {
    #[cold]
    fn out_of_bounds(&self, access: Access, address: u64, size: u32) -> FaultKind {
        FaultKind::OutOfBounds {
            access,
            space: Space::Global { nearest: self.view.memory.nearest(address) },
            address,
            size,
        }
    }

    #[inline(always)]
    pub(super) fn global(
        &mut self,
        wave: &mut Wave,
        request: Request,
        addresses: &Addresses,
    ) -> AccessResult {
        let [low, high] = &split(addresses);
        self.global_from(wave, request, 0, low, Some(high))
    }

    /// The addresses are `origin` plus each lane's low and high word. Flat and buffer instructions share
    /// one copy of this for each level.
    #[inline(always)]
    pub(super) fn global_from(
        &mut self,
        wave: &mut Wave,
        request: Request,
        origin: u64,
        low: &Row,
        high: Option<&Row>,
    ) -> AccessResult {
        type GlobalFn =
            unsafe fn(&mut Bus, &mut Wave, &Request, u64, &Row, Option<&Row>) -> AccessResult;
        const VERSIONS: [GlobalFn; 3] = versions!(|simd,
                                                   bus: &mut Bus,
                                                   wave: &mut Wave,
                                                   request: &Request,
                                                   origin: u64,
                                                   low: &Row,
                                                   high: Option<&Row>|
         -> AccessResult {
            bus.by_region(wave, Request { simd, ..*request }, origin, low, high)
        });
        // SAFETY: the level is one that this processor has.
        unsafe { self.level.pick(&VERSIONS)(self, wave, &request, origin, low, high) }
    }

    /// Serves the lanes one region and one high word at a time, which is usually all at once.
    #[inline(always)]
    pub(super) fn by_region(
        &mut self,
        wave: &mut Wave,
        mut request: Request,
        origin: u64,
        low: &Row,
        high: Option<&Row>,
    ) -> AccessResult {
        let size = request.bytes;
        let address_of = |lane: usize| {
            origin.wrapping_add(
                u64::from(low.0[lane]) | high.map_or(0, |high| u64::from(high.0[lane]) << 32),
            )
        };
        request.check_alignment(|lane| low.0[lane].wrapping_add(origin as u32), address_of)?;
        while request.mask != 0 {
            let lane = request.first_lane();
            let address = address_of(lane);
            let Some(region) =
                self.view.region(address).filter(|region| region.holds(address, size.into()))
            else {
                let alone = Request { mask: 1 << lane, ..request };
                self.last_word(wave, &alone, address)?;
                request = request.without(alone);
                continue;
            };
            // How far other lanes may be from this one: inside the region, with no carry from the low word.
            let place = address - region.start;
            let below = place.min(low.0[lane].min(REACH).into()) as u32;
            let above = (region.length - u64::from(size) - place)
                .min((!low.0[lane]).min(REACH).into()) as u32;
            let bytes = region.bytes().after((place - u64::from(below)) as usize);
            let offsets = plus(low, below.wrapping_sub(low.0[lane]));
            let offsets = in_memory(&offsets);
            let mut inside = request.without(request.above(offsets, below + above));
            if let Some(high) = high {
                inside.mask &= request.simd.in_line(high, high.0[lane], 0);
            }
            request = request.without(inside);
            if request.reads() {
                wave.polls.note_read(address);
                self.traffic.read.add(region.sharing);
            }
            match request.direction {
                Direction::Load { into } => {
                    load(bytes, &mut wave.registers, inside, into, offsets);
                    continue;
                }
                _ if region.rights != Rights::Write => {
                    return inside.fault(FaultKind::ReadOnly { address, size });
                }
                Direction::Store { from } => {
                    store(bytes, &wave.registers, inside, from, offsets);
                    self.unfenced = true;
                    self.traffic.has_changed = true;
                }
                Direction::Atomic { atomic, .. } => {
                    let is_uniform = inside.is_in_line(offsets, below, 0);
                    let has_changed =
                        update(bytes, &mut wave.registers, inside, offsets, is_uniform);
                    self.traffic.has_changed |= has_changed;
                    // These are the lanes that a watch is told of.
                    if is_uniform {
                        inside.mask = u32::from(has_changed || !atomic.compares) << lane;
                    }
                    // Whether it changes memory depends on what is there, even if the wave never sees that.
                    self.traffic.read.add(region.sharing);
                    self.traffic.has_used_atomics |= !region.sharing.has(Sharing::WATCHED);
                }
            }
            if region.sharing.has(Sharing::WATCHED) {
                self.note_writes(wave, &inside, address - u64::from(below), offsets);
            }
        }
        Ok(())
    }

    /// Serves one lane whose word starts inside a region and ends outside, if it may: see
    /// [`Request::may_overhang`]. The bytes past the end read as zero, and must not change.
    #[cold]
    #[inline(never)]
    fn last_word(&mut self, wave: &mut Wave, request: &Request, address: u64) -> AccessResult {
        /// The host has no atomic for part of a word.
        static TURNS: Mutex<()> = Mutex::new(());
        let request = Request { simd: Simd::PORTABLE, ..*request };
        let Some(region) = self.view.region(address).filter(|_| request.may_overhang(address))
        else {
            return request.fault(self.out_of_bounds(request.access(), address, request.bytes));
        };
        let present = region.bytes().after((address - region.start) as usize);
        let count = present.all().len();
        let _turn = lock(&TURNS);
        let old = present.load(0, count);
        let mut word = old;
        let copy = Bytes::of(bytemuck::bytes_of_mut(&mut word));
        if let Direction::Load { into } = request.direction {
            load(copy, &mut wave.registers, request, into, &Row::default());
        } else if region.rights != Rights::Write {
            return request.fault(FaultKind::ReadOnly { address, size: request.bytes });
        } else {
            self.traffic.has_changed |=
                update(copy, &mut wave.registers, request, &Row::default(), true);
            self.traffic.has_used_atomics = true;
        }
        wave.polls.note_read(address);
        self.traffic.read.add(region.sharing);
        if word >> (8 * count) != 0 {
            return request.fault(self.out_of_bounds(request.access(), address, request.bytes));
        }
        for byte in (0..count).filter(|byte| (word ^ old) >> (8 * byte) & 0xff != 0) {
            present.store(byte, 1, word >> (8 * byte));
        }
        Ok(())
    }

    #[inline(never)]
    fn note_writes(&mut self, wave: &Wave, request: &Request, start: u64, offsets: &Row) {
        let first_thread = wave.first_thread + (request.half * LANES) as u32;
        let write =
            |lane: usize| (first_thread + lane as u32, start + u64::from(offsets.0[lane % LANES]));
        for range in self.watched {
            self.written
                .extend(lanes_of(request.mask).map(write).filter(|write| range.contains(&write.1)));
        }
    }

    pub(super) fn scalar_load(&mut self, wave: &mut Wave, load: &ScalarLoad) -> AccessResult {
        let registers = &mut wave.registers;
        let (address, wanted) = scalar_span(registers, load);
        let words = &mut registers.scalars[load.into.into()..][..load.bytes.div_ceil(4) as usize];
        words.fill(0);
        if wanted == 0 {
            return Ok(());
        }
        // Compilers round a scalar load up to whole words, and three or more words to a power of two.
        let needed = if wanted >= 16 {
            wanted / 2 + 1
        } else if wanted >= 4 {
            wanted - 3
        } else {
            wanted
        };
        let Some(region) = self.view.region(address).filter(|region| region.holds(address, needed))
        else {
            let kind = self.out_of_bounds(Access::Read, address, load.bytes);
            return Err(Box::new(Pause::Fault(LaneFault { kind, lane: wave.first_active_lane() })));
        };
        let offset = address - region.start;
        let present = wanted.min(region.length - offset) as usize;
        region.bytes().read(offset as usize, &mut bytemuck::cast_slice_mut(words)[..present]);
        self.traffic.read.add(region.sharing);
        wave.polls.note_read(address);
        Ok(())
    }
}

/// Runs an atomic, and tells whether memory changed. The lanes that share an address are one
/// exchange on the host.
#[inline(always)]
fn update(
    bytes: Bytes,
    registers: &mut Registers,
    request: Request,
    offsets: &Row,
    is_uniform: bool,
) -> bool {
    let mut before = [Row::default(); 2];
    let changed = exchange(bytes, registers, &request, offsets, is_uniform, &mut before);
    if let Direction::Atomic { into: Some(into), .. } = request.direction {
        request.merge(registers.row_mut(into, request.half), &before[0]);
        if request.bytes == 8 {
            request.merge(registers.row_mut(into + 1, request.half), &before[1]);
        }
    }
    changed
}

/// Gives `before` the low and the high word that each lane found.
#[inline(never)]
fn exchange(
    bytes: Bytes,
    registers: &Registers,
    request: &Request,
    offsets: &Row,
    is_uniform: bool,
    before: &mut [Row; 2],
) -> bool {
    let Direction::Atomic { atomic, operands, .. } = request.direction else {
        return false;
    };
    let [a, b] = operands.map(|vgpr| {
        let high = if request.bytes == 8 { registers.row(vgpr + 1, request.half) } else { ZEROS };
        [registers.row(vgpr, request.half), high]
    });
    let operand = |[low, high]: [&Row; 2], lane: usize| {
        u64::from(low.0[lane]) | u64::from(high.0[lane]) << 32
    };
    let kept = u64::MAX >> (64 - 8 * request.bytes);
    let mut changed = false;
    let mut rest = request.mask;
    while rest != 0 {
        let lane = rest.trailing_zeros();
        let place = offsets.0[lane as usize] as usize;
        let together = if is_uniform { rest } else { 1 << lane };
        let mut apply = |old: u64| {
            let mut value = old;
            for lane in lanes_of(together).map(|lane| lane % LANES) {
                before[0].0[lane] = value as u32;
                before[1].0[lane] = (value >> 32) as u32;
                value = atomic.apply(value, operand(a, lane), operand(b, lane)) & kept;
            }
            (value != old).then_some(value)
        };
        changed |= match request.bytes {
            4 if atomic.counts && !is_uniform => {
                let addend = a[0].0[lane as usize];
                before[0].0[lane as usize] = bytes.word(place).fetch_add(addend, SeqCst);
                addend != 0
            }
            8 => bytes.double(place).fetch_update(SeqCst, SeqCst, apply).is_ok(),
            _ => bytes
                .word(place)
                .fetch_update(SeqCst, SeqCst, |old| apply(old.into()).map(|new| new as u32))
                .is_ok(),
        };
        rest &= !together;
    }
    changed
}
