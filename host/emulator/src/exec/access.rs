//! Works out where each lane's access goes, and hands it to that memory.

use std::ops::Range;

use super::local::Lds;
use super::wave::{LaneFault, Pause, Wave};
use crate::isa::{Address, Direction, LDS_APERTURE, SCRATCH_APERTURE, Segment, Transfer};
use crate::memory::View;
use crate::registers::{LANES, Registers, Row};
use crate::simd::{Level, versions};
use crate::{Access, FaultKind, Observer, WaveWrite};

/// Boxed, so that success is one word.
pub(super) type Outcome = Result<(), Box<Pause>>;
pub(super) type Addresses = [u64; LANES];

/// One host thread's way to memory, and what it has seen go by.
pub(super) struct Bus<'a> {
    pub view: View<'a>,
    pub observer: Option<&'a dyn Observer>,
    pub watched: &'a [Range<u64>],
    /// The current instruction's writes to watched addresses.
    pub written: Vec<(u32, u64)>,
    pub level: Level,
    pub generation: usize,
    /// Bytes of scratch memory per thread.
    pub stack: u32,
    pub dynamic_stack: bool,
    pub stack_peak: u32,
    pub instructions: u64,
    /// There has been a global store since the last fence.
    pub unfenced: bool,
    /// Since the scheduler last cleared these, a wave has read global memory, or changed it.
    pub has_read: bool,
    pub has_changed: bool,
}

/// Some lanes of one half of a wave, and what they do.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub half: usize,
    pub mask: u32,
    pub bytes: u32,
    pub direction: Direction,
}

impl Request {
    #[inline(always)]
    pub fn first_lane(self) -> usize {
        self.mask.trailing_zeros() as usize % LANES
    }

    /// Those of its lanes that pass a test.
    #[inline(always)]
    pub fn only(self, test: impl Fn(usize) -> bool) -> Self {
        let mut passed = 0;
        for lane in 0..LANES {
            passed |= if test(lane) { 1 << lane } else { 0 };
        }
        Self {
            mask: self.mask & passed,
            ..self
        }
    }

    #[inline(always)]
    pub fn all(self, test: impl Fn(usize) -> bool) -> bool {
        self.only(test).mask == self.mask
    }

    #[inline(always)]
    pub fn without(self, other: Self) -> Self {
        Self {
            mask: self.mask & !other.mask,
            ..self
        }
    }

    #[inline(always)]
    pub fn words(self) -> i16 {
        self.bytes.div_ceil(4) as i16
    }

    pub fn access(self) -> Access {
        match self.direction {
            Direction::Load { .. } => Access::Read,
            Direction::Store { .. } => Access::Write,
            Direction::Atomic { .. } => Access::Atomic,
        }
    }

    /// Blames its first lane.
    #[cold]
    pub fn fault(self, kind: FaultKind) -> Outcome {
        Err(Box::new(Pause::Fault(LaneFault {
            kind,
            lane: self.half * LANES + self.first_lane(),
        })))
    }

    /// An atomic must be at a multiple of its size.
    #[inline(always)]
    pub fn check_alignment(self, address: impl Fn(usize) -> u64) -> Outcome {
        let Direction::Atomic { .. } = self.direction else {
            return Ok(());
        };
        match self.only(|lane| address(lane) & u64::from(self.bytes - 1) != 0) {
            Self { mask: 0, .. } => Ok(()),
            odd => odd.fault(FaultKind::MisalignedAtomic {
                address: address(odd.first_lane()),
                size: self.bytes,
            }),
        }
    }

    /// One lane of a register or a pair, as wide as the request.
    #[inline(always)]
    pub fn get(self, registers: &Registers, vgpr: i16, lane: usize) -> u64 {
        let word = |index| u64::from(registers.row(vgpr + index, self.half).0[lane]);
        if self.bytes == 8 {
            word(0) | word(1) << 32
        } else {
            word(0)
        }
    }

    #[inline(always)]
    pub fn set(self, registers: &mut Registers, vgpr: i16, lane: usize, value: u64) {
        for word in 0..self.words() {
            registers.row_mut(vgpr + word, self.half).0[lane] = (value >> (32 * word)) as u32;
        }
    }
}

/// `base` plus each lane's register, if there is one.
#[inline(always)]
pub(super) fn offsets(registers: &Registers, vgpr: Option<i16>, half: usize, base: u32) -> Row {
    let mut sums = vgpr.map_or(Row::default(), |vgpr| *registers.row(vgpr, half));
    for sum in &mut sums.0 {
        *sum = sum.wrapping_add(base);
    }
    sums
}

#[inline(always)]
fn addresses(registers: &Registers, address: &Address, half: usize) -> Addresses {
    const ZEROS: &Row = &Row([0; LANES]);
    let low = address.vgpr.map_or(ZEROS, |vgpr| registers.row(vgpr, half));
    let high = address
        .vgpr
        .filter(|_| address.wide)
        .map_or(ZEROS, |vgpr| registers.row(vgpr + 1, half));
    let mut sums = [registers
        .pair(address.base)
        .wrapping_add_signed(address.offset.into()); LANES];
    for (lane, sum) in sums.iter_mut().enumerate() {
        *sum = sum.wrapping_add(u64::from(low.0[lane]) | u64::from(high.0[lane]) << 32);
    }
    sums
}

type Version = unsafe fn(&mut Bus, &mut Wave, &mut Lds, &Transfer) -> Outcome;

impl Bus<'_> {
    #[inline(always)]
    pub fn transfer(
        &mut self,
        wave: &mut Wave,
        lds: &mut Lds,
        transfer: &Transfer,
        pc: u64,
    ) -> Outcome {
        const VERSIONS: [Version; 3] =
            versions!(|bus: &mut Bus,
                       wave: &mut Wave,
                       lds: &mut Lds,
                       transfer: &Transfer|
             -> Outcome { bus.both_halves(wave, lds, transfer) });
        // SAFETY: the level is one that this processor has.
        let outcome = unsafe { self.level.pick(&VERSIONS)(self, wave, lds, transfer) };
        if !self.written.is_empty() {
            self.report(wave, transfer.bytes, pc);
        }
        outcome
    }

    #[inline(never)]
    fn report(&mut self, wave: &Wave, bytes: u32, pc: u64) {
        if let Some(observer) = self.observer {
            observer.wrote(&WaveWrite {
                block: wave.block,
                lanes: &self.written,
                bytes,
                pc,
                returns: &wave.returns,
            });
        }
        self.written.clear();
        self.view.refresh();
    }

    #[inline(always)]
    fn both_halves(&mut self, wave: &mut Wave, lds: &mut Lds, transfer: &Transfer) -> Outcome {
        let Transfer {
            ref address,
            bytes,
            direction,
        } = *transfer;
        for half in 0..wave.registers.halves {
            let request = Request {
                half,
                mask: wave.registers.exec_half(half),
                bytes,
                direction,
            };
            let base = wave
                .registers
                .word(address.base)
                .wrapping_add_signed(address.offset);
            match address.segment {
                _ if request.mask == 0 => {}
                Segment::Lds => {
                    let offsets = offsets(&wave.registers, address.vgpr, half, base);
                    lds.access(&mut wave.registers, request, &offsets)?;
                }
                Segment::Scratch => self.scratch(
                    wave,
                    request,
                    &offsets(&wave.registers, address.vgpr, half, base),
                )?,
                Segment::Global => {
                    self.global(wave, request, &addresses(&wave.registers, address, half))?
                }
                Segment::Flat => self.flat(
                    wave,
                    lds,
                    request,
                    &addresses(&wave.registers, address, half),
                )?,
                Segment::Buffer => self.buffer(wave, request, address)?,
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn flat(
        &mut self,
        wave: &mut Wave,
        lds: &mut Lds,
        request: Request,
        addresses: &Addresses,
    ) -> Outcome {
        let [in_lds, in_scratch] = [LDS_APERTURE, SCRATCH_APERTURE]
            .map(|base| request.only(|lane| addresses[lane] >> 32 == base >> 32));
        let offsets = Row(addresses.map(|address| address as u32));
        if in_lds.mask != 0 {
            lds.access(&mut wave.registers, in_lds, &offsets)?;
        }
        if in_scratch.mask != 0 {
            self.scratch(wave, in_scratch, &offsets)?;
        }
        self.global(wave, request.without(in_lds).without(in_scratch), addresses)
    }
}
