//! Global memory, which all host threads and the host program share.

use std::sync::atomic::Ordering::SeqCst;

use super::access::{AccessResult, Addresses, Bus, Request, in_memory};
use super::buffer::BufferDescriptor;
use super::gather::{load, store};
use super::wave::{LaneFault, Pause, Wave};
use crate::alu::atomic::Update;
use crate::error::{Access, FaultKind, Space};
use crate::isa::{Direction, ScalarLoad};
use crate::memory::{Bytes, Rights, Sharing};
use crate::registers::{LANES, Registers, lanes_of};
use crate::simd::versions;

/// No run of offsets that starts below this wraps round.
const LAST_OFFSET: u64 = 3 << 30;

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

    /// Global, flat and buffer instructions share one copy of this for each level.
    #[inline(always)]
    pub(super) fn global(
        &mut self,
        wave: &mut Wave,
        request: Request,
        addresses: &Addresses,
    ) -> AccessResult {
        type GlobalFn = unsafe fn(&mut Bus, &mut Wave, &Request, &Addresses) -> AccessResult;
        const VERSIONS: [GlobalFn; 3] = versions!(|simd,
                                                   bus: &mut Bus,
                                                   wave: &mut Wave,
                                                   request: &Request,
                                                   addresses: &Addresses|
         -> AccessResult {
            bus.by_region(wave, Request { simd, ..*request }, addresses)
        });
        if request.mask == 0 {
            return Ok(());
        }
        // SAFETY: the level is one that this processor has.
        unsafe { self.level.pick(&VERSIONS)(self, wave, &request, addresses) }
    }

    /// Serves the lanes one region at a time, which is usually all at once.
    #[inline(always)]
    fn by_region(
        &mut self,
        wave: &mut Wave,
        mut request: Request,
        addresses: &Addresses,
    ) -> AccessResult {
        let size = request.bytes;
        request.check_alignment(|lane| addresses[lane])?;
        while request.mask != 0 {
            let address = addresses[request.first_lane()];
            let Some(region) =
                self.view.region(address).filter(|region| region.holds(address, size.into()))
            else {
                return request.fault(self.out_of_bounds(request.access(), address, size));
            };
            // Offsets have 32 bits, so a huge region is served in overlapping parts.
            let skipped = (address - region.start) & !(u64::from(u32::MAX) >> 1);
            let last = (region.length - skipped - u64::from(size)).min(LAST_OFFSET) as u32;
            let bytes = region.bytes().after(skipped as usize);
            let (offsets, held) =
                request.simd.offsets_from(addresses, region.start + skipped, last);
            let offsets = in_memory(&offsets);
            let inside = Request { mask: request.mask & held, ..request };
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
                Direction::Atomic { .. } => {
                    let offset = |lane: usize| offsets.0[lane % LANES] as usize;
                    self.traffic.has_changed |= update(bytes, &mut wave.registers, inside, offset);
                    // Whether it changes memory depends on what is there, even if the wave never sees that.
                    self.traffic.read.add(region.sharing);
                    self.traffic.has_used_atomics |= !region.sharing.has(Sharing::WATCHED);
                }
            }
            for range in self.watched.iter().filter(|range| {
                range.start < region.start + region.length && region.start < range.end
            }) {
                let lanes = lanes_of(inside.only(|lane| range.contains(&addresses[lane])).mask);
                let first_thread = wave.first_thread + (inside.half * LANES) as u32;
                self.written
                    .extend(lanes.map(|lane| (first_thread + lane as u32, addresses[lane])));
            }
        }
        Ok(())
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
    offset: impl Fn(usize) -> usize,
) -> bool {
    let Direction::Atomic { atomic, operands, into } = request.direction else {
        return false;
    };
    let first = offset(request.first_lane());
    let is_uniform = request.all(|lane| offset(lane) == first);
    let operands = [request.values(registers, operands[0]), request.values(registers, operands[1])];
    let mut before = [0; LANES];
    let mut changed = false;
    let mut rest = request.mask;
    while rest != 0 {
        let lane = rest.trailing_zeros();
        let place = offset(lane as usize);
        let together = if is_uniform { rest } else { 1 << lane };
        let mut apply = |old: u64| {
            Some(in_turn(atomic.update, old, together, &operands, &mut before))
                .filter(|&new| new != old)
        };
        changed |= match request.bytes {
            8 => bytes.double(place).fetch_update(SeqCst, SeqCst, apply).is_ok(),
            _ => bytes
                .word(place)
                .fetch_update(SeqCst, SeqCst, |old| apply(old.into()).map(|new| new as u32))
                .is_ok(),
        };
        rest &= !together;
    }
    if let Some(into) = into {
        request.set_values(registers, into, &before);
    }
    changed
}

/// Applies each lane's operands, and notes the value that each found.
#[inline(never)]
fn in_turn(
    update: Update,
    mut value: u64,
    lanes: u32,
    [a, b]: &[[u64; LANES]; 2],
    before: &mut [u64; LANES],
) -> u64 {
    for lane in lanes_of(lanes).map(|lane| lane % LANES) {
        before[lane] = value;
        value = update(value, a[lane], b[lane]);
    }
    value
}
