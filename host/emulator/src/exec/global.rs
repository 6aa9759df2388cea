//! Global memory, which all host threads and the host program share.

use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};

use super::access::{AccessResult, Addresses, Bus, Request};
use super::buffer::BufferDescriptor;
use super::wave::{LaneFault, Pause, Wave};
use crate::alu::atomic::Update;
use crate::error::{Access, FaultKind, Space};
use crate::isa::{Direction, ScalarLoad};
use crate::memory::{Bytes, Rights, Sharing};
use crate::registers::{LANES, Registers, Row, lanes_of};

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

    /// Serves the lanes one region at a time, which is usually all at once.
    #[inline(always)]
    pub(super) fn global(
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
            let start = region.start;
            let last = region.length - u64::from(size);
            let bytes = region.bytes();
            let inside = request.only(|lane| addresses[lane].wrapping_sub(start) <= last);
            let offset = |lane: usize| addresses[lane % LANES].wrapping_sub(start) as usize;
            request = request.without(inside);
            if request.reads() {
                wave.polls.note_read(address);
                self.traffic.read.add(region.sharing);
            }
            match request.direction {
                Direction::Load { into } => {
                    load(bytes, &mut wave.registers, inside, into, offset);
                    continue;
                }
                _ if region.rights != Rights::Write => {
                    return inside.fault(FaultKind::ReadOnly { address, size });
                }
                Direction::Store { from } => {
                    store(bytes, &wave.registers, inside, from, offset);
                    self.unfenced = true;
                    self.traffic.has_changed = true;
                }
                Direction::Atomic { .. } => {
                    self.traffic.has_changed |= update(bytes, &mut wave.registers, inside, offset);
                    // Whether it changes memory depends on what is there, even if the wave never sees that.
                    self.traffic.read.add(region.sharing);
                    self.traffic.has_used_atomics |= !region.sharing.has(Sharing::WATCHED);
                }
            }
            for range in self
                .watched
                .iter()
                .filter(|range| range.start < start + region.length && start < range.end)
            {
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

#[inline(always)]
fn load(
    bytes: Bytes,
    registers: &mut Registers,
    request: Request,
    into: i16,
    offset: impl Fn(usize) -> usize,
) {
    let first = offset(request.first_lane());
    let size = request.bytes as usize;
    if size.is_multiple_of(8) {
        for word in (0..request.words()).step_by(2) {
            let [low, high] = registers.two_rows(into + word, request.half);
            for lane in lanes_of(request.mask) {
                let value = bytes.load_double(offset(lane) + 4 * word as usize);
                low.0[lane % LANES] = value as u32;
                high.0[lane % LANES] = (value >> 32) as u32;
            }
        }
    } else if size == 4
        && let Some(words) =
            neighbours(request, &offset).then(|| bytes.words(first, LANES)).flatten()
    {
        for (lane, word) in registers.row_mut(into, request.half).0.iter_mut().zip(words) {
            *lane = word.load(Acquire);
        }
    } else if size <= 4 && request.all(|lane| offset(lane) == first) {
        request
            .merge(registers.row_mut(into, request.half), &Row([bytes.load(first, size); LANES]));
    } else {
        for word in 0..request.words() {
            let row = registers.row_mut(into + word, request.half);
            for lane in lanes_of(request.mask) {
                row.0[lane % LANES] = bytes.load(offset(lane) + 4 * word as usize, size.min(4));
            }
        }
    }
}

/// Every lane is active, and has the word after that of the lane before.
#[inline(always)]
fn neighbours(request: Request, offset: impl Fn(usize) -> usize) -> bool {
    request.only(|lane| offset(lane) == offset(0).wrapping_add(4 * lane)).mask == u32::MAX
}

#[inline(always)]
fn store(
    bytes: Bytes,
    registers: &Registers,
    request: Request,
    from: i16,
    offset: impl Fn(usize) -> usize,
) {
    let size = request.bytes as usize;
    let row = |word: i16| &registers.row(from + word, request.half).0;
    if size.is_multiple_of(8) {
        for word in (0..request.words()).step_by(2) {
            let low = row(word);
            let high = row(word + 1);
            for lane in lanes_of(request.mask) {
                let value = u64::from(low[lane % LANES]) | u64::from(high[lane % LANES]) << 32;
                bytes.store_double(offset(lane) + 4 * word as usize, value);
            }
        }
    } else if size == 4
        && let Some(words) =
            neighbours(request, &offset).then(|| bytes.words(offset(0), LANES)).flatten()
    {
        for (&lane, word) in row(0).iter().zip(words) {
            word.store(lane, Release);
        }
    } else {
        for word in 0..request.words() {
            let row = row(word);
            for lane in lanes_of(request.mask) {
                bytes.store(offset(lane) + 4 * word as usize, size.min(4), row[lane % LANES]);
            }
        }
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
