//! Works out where each lane's access goes, and hands it to that memory.

use std::ops::Range;

use super::buffer::scratch_frame;
use super::local::Lds;
use super::poll::Traffic;
use super::probing::Probing;
use super::storm::Storm;
use super::wave::{LaneFault, Pause, Wave};
use crate::dispatch::{WaveWrite, WriteWatch};
use crate::error::{Access, FaultKind};
use crate::isa::{Address, Direction, Family, LDS_APERTURE, SCRATCH_APERTURE, Segment, Transfer};
use crate::memory::View;
use crate::registers::{LANES, Registers, Row};
use crate::simd::{Level, Quads, Simd, versions};

/// Boxed, so that success is one word.
pub(super) type AccessResult = Result<(), Box<Pause>>;
pub(super) type Addresses = [u64; LANES];

/// One host thread's way to memory, and what it has seen go by.
pub(super) struct Bus<'a> {
    pub view: View<'a>,
    pub observer: Option<&'a dyn WriteWatch>,
    pub watched: &'a [Range<u64>],
    /// The current instruction's writes to watched addresses.
    pub written: Vec<(u32, u64)>,
    pub level: Level,
    pub family: Family,
    /// Bytes of scratch memory per thread.
    pub stack: u32,
    pub dynamic_stack: bool,
    pub stack_peak: u32,
    pub instructions: u64,
    /// There has been a global store since the last fence.
    pub unfenced: bool,
    pub storm: Storm,
    /// See [`Inspection::used_unbound_buffer`](crate::Inspection).
    pub has_met_unbound: bool,
    /// Since the scheduler last took it.
    pub traffic: Traffic,
    /// If the launch is checked or counted.
    pub probing: Option<Box<Probing<'a>>>,
}

/// Some lanes of one half of a wave, and what they do.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub simd: Simd,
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
        Self { mask: self.mask & self.simd.lanes_where(test), ..self }
    }

    /// Gives `row` its lanes of `new`.
    #[inline(always)]
    pub fn merge(self, row: &mut Row, new: &Row) {
        self.simd.merge(row, new, self.mask);
    }

    #[inline(always)]
    pub fn without(self, other: Self) -> Self {
        Self { mask: self.mask & !other.mask, ..self }
    }

    #[inline(always)]
    pub fn words(self) -> i16 {
        self.bytes.div_ceil(4) as i16
    }

    /// The wave learns what memory holds.
    #[inline(always)]
    pub fn reads(self) -> bool {
        matches!(self.direction, Direction::Load { .. } | Direction::Atomic { into: Some(_), .. })
    }

    /// Compilers make an atomic on one or two bytes into a load and an atomic on their whole word. So
    /// those may end past an allocation, if they start inside.
    pub fn may_overhang(self, address: u64) -> bool {
        self.bytes == 4
            && address.is_multiple_of(4)
            && !matches!(self.direction, Direction::Store { .. })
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
    pub fn fault(self, kind: FaultKind) -> AccessResult {
        Err(Box::new(Pause::Fault(LaneFault { kind, lane: self.half * LANES + self.first_lane() })))
    }

    /// An atomic must be at a multiple of its size.
    #[inline(always)]
    pub fn check_alignment(
        self,
        low_word: impl Fn(usize) -> u32,
        address: impl Fn(usize) -> u64,
    ) -> AccessResult {
        let Direction::Atomic { .. } = self.direction else {
            return Ok(());
        };
        match self.only(|lane| low_word(lane) & (self.bytes - 1) != 0) {
            Self { mask: 0, .. } => Ok(()),
            odd => odd.fault(FaultKind::MisalignedAtomic {
                address: address(odd.first_lane()),
                size: self.bytes,
            }),
        }
    }

    /// Its lanes are at `start` plus `step` times their number.
    #[inline(always)]
    pub fn is_in_line(self, offsets: &Row, start: u32, step: u32) -> bool {
        self.mask & !self.simd.in_line(offsets, start, step) == 0
    }

    /// Those of its lanes whose offset is above `last`.
    #[inline(always)]
    pub fn above(self, offsets: &Row, last: u32) -> Self {
        Self { mask: self.mask & self.simd.above(offsets, last), ..self }
    }

    /// Its registers from `vgpr` on, lane by lane. Words past its width repeat the last.
    #[inline(always)]
    pub fn quads(self, registers: &Registers, vgpr: i16) -> Quads {
        let row = |word: i16| registers.row(vgpr + word.min(self.words() - 1), self.half);
        self.simd.quads_of([row(0), row(1), row(2), row(3)])
    }

    /// Gives its registers what it asked for of four words for each lane.
    #[inline(always)]
    pub fn set_rows(self, registers: &mut Registers, vgpr: i16, mut rows: [Row; 4]) {
        if self.bytes < 4 {
            for word in &mut rows[0].0 {
                *word &= u32::MAX >> (32 - 8 * self.bytes);
            }
        }
        // One by one, so that the rows stay in the host's registers.
        self.merge(registers.row_mut(vgpr, self.half), &rows[0]);
        if self.bytes > 4 {
            self.merge(registers.row_mut(vgpr + 1, self.half), &rows[1]);
        }
        if self.bytes > 8 {
            self.merge(registers.row_mut(vgpr + 2, self.half), &rows[2]);
        }
        if self.bytes > 12 {
            self.merge(registers.row_mut(vgpr + 3, self.half), &rows[3]);
        }
    }

    /// A register or a pair, as wide as the request.
    #[inline(always)]
    pub fn values(self, registers: &Registers, vgpr: i16) -> [u64; LANES] {
        let high = if self.bytes == 8 { registers.row(vgpr + 1, self.half) } else { ZEROS };
        joined(registers.row(vgpr, self.half), high, 0)
    }

    #[inline(always)]
    pub fn set_values(self, registers: &mut Registers, vgpr: i16, values: &[u64; LANES]) {
        let [low, high] = split(values);
        self.merge(registers.row_mut(vgpr, self.half), &low);
        if self.bytes == 8 {
            self.merge(registers.row_mut(vgpr + 1, self.half), &high);
        }
    }
}

pub(super) const ZEROS: &Row = &Row([0; LANES]);

/// Keeps the compiler from splitting a row into 32 scalars, which it does when one lane is indexed.
#[inline(always)]
pub(super) fn in_memory<T>(lanes: &T) -> &T {
    std::hint::black_box(lanes)
}

/// `base` plus each lane's two words.
#[inline(always)]
fn joined(low: &Row, high: &Row, base: u64) -> [u64; LANES] {
    let mut sums = [base; LANES];
    for (lane, sum) in sums.iter_mut().enumerate() {
        *sum = sum.wrapping_add(u64::from(low.0[lane]) | u64::from(high.0[lane]) << 32);
    }
    sums
}

#[inline(always)]
pub(super) fn split(values: &[u64; LANES]) -> [Row; 2] {
    let [mut low, mut high] = [Row::default(); 2];
    for (lane, &value) in values.iter().enumerate() {
        low.0[lane] = value as u32;
        high.0[lane] = (value >> 32) as u32;
    }
    [low, high]
}

/// `base` plus each lane's register, if there is one.
#[inline(always)]
pub(super) fn offsets(registers: &Registers, vgpr: Option<i16>, half: usize, base: u32) -> Row {
    plus(if let Some(vgpr) = vgpr { registers.row(vgpr, half) } else { in_memory(ZEROS) }, base)
}

#[inline(always)]
pub(super) fn plus(row: &Row, base: u32) -> Row {
    let mut sums = Row::default();
    for (sum, offset) in sums.0.iter_mut().zip(&row.0) {
        *sum = offset.wrapping_add(base);
    }
    sums
}

/// The scalar part of a global or flat address, and each lane's low and high word.
#[inline(always)]
fn parts(registers: &Registers, address: &Address, half: usize) -> (u64, Row, Row) {
    let low = address.vgpr.map_or(ZEROS, |vgpr| registers.row(vgpr, half));
    let high =
        address.vgpr.filter(|_| address.wide).map_or(ZEROS, |vgpr| registers.row(vgpr + 1, half));
    (registers.pair(address.base).wrapping_add_signed(address.offset.into()), *low, *high)
}

/// Whether a flat address is one of LDS or of a stack.
pub(super) fn is_in_aperture(address: u64) -> bool {
    [LDS_APERTURE, SCRATCH_APERTURE].contains(&(address >> 32 << 32))
}

type TransferFn = unsafe fn(&mut Bus, &mut Wave, &mut Lds, &Transfer) -> AccessResult;

/// The code for one segment. Each is a function of its own, to keep the quick ones small.
macro_rules! versions_for {
    ($segment:ident) => {
        versions!(|simd,
                   bus: &mut Bus,
                   wave: &mut Wave,
                   lds: &mut Lds,
                   transfer: &Transfer|
         -> AccessResult {
            bus.both_halves(simd, Segment::$segment, wave, lds, transfer)
        })
    };
}

impl Bus<'_> {
    #[inline(always)]
    pub fn transfer(
        &mut self,
        wave: &mut Wave,
        lds: &mut Lds,
        transfer: &Transfer,
        pc: u64,
    ) -> AccessResult {
        let versions: &[TransferFn; 3] = match transfer.address.segment {
            Segment::Global => &versions_for!(Global),
            Segment::Flat => &versions_for!(Flat),
            Segment::Scratch => &versions_for!(Scratch),
            Segment::Lds => &versions_for!(Lds),
            Segment::Buffer => &versions_for!(Buffer),
        };
        if self.contest(wave, transfer, pc) {
            return Ok(());
        }
        self.report_winners(wave);
        // SAFETY: the level is one that this processor has.
        let outcome = unsafe { self.level.pick(versions)(self, wave, lds, transfer) };
        if !self.written.is_empty() {
            self.report(wave, transfer.bytes, pc);
        }
        outcome
    }

    #[inline(never)]
    pub(super) fn report(&mut self, wave: &Wave, bytes: u32, pc: u64) {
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
    fn both_halves(
        &mut self,
        simd: Simd,
        segment: Segment,
        wave: &mut Wave,
        lds: &mut Lds,
        transfer: &Transfer,
    ) -> AccessResult {
        let Transfer { ref address, bytes, direction } = *transfer;
        for half in 0..wave.registers.halves {
            let request =
                Request { simd, half, mask: wave.registers.exec_half(half), bytes, direction };
            if request.mask == 0 {
                continue;
            }
            let mut base = wave.registers.word(address.base);
            let mut is_scratch = segment == Segment::Scratch;
            if segment == Segment::Buffer {
                let Some(frame) = scratch_frame(&wave.registers, address) else {
                    self.buffer(wave, request, address)?;
                    continue;
                };
                base = frame;
                is_scratch = true;
            }
            let base = base.wrapping_add_signed(address.offset);
            if segment == Segment::Lds {
                let offsets = offsets(&wave.registers, address.vgpr, half, base);
                let offsets = in_memory(&offsets);
                wave.note_lds_access(request, offsets);
                lds.access(&mut wave.registers, request, offsets)?;
            } else if is_scratch {
                self.scratch(
                    wave,
                    request,
                    in_memory(&offsets(&wave.registers, address.vgpr, half, base)),
                )?;
            } else {
                let (origin, low, high) = parts(&wave.registers, address, half);
                if segment == Segment::Global {
                    self.by_region(wave, request, origin, in_memory(&low), Some(in_memory(&high)))?;
                } else {
                    let rest = self.apertures(wave, lds, request, &joined(&low, &high, origin))?;
                    self.global_from(wave, rest, origin, &low, Some(&high))?;
                }
            }
        }
        Ok(())
    }

    /// Serves the lanes whose flat addresses are in LDS or scratch memory, and gives the others.
    #[inline(always)]
    fn apertures(
        &mut self,
        wave: &mut Wave,
        lds: &mut Lds,
        request: Request,
        addresses: &Addresses,
    ) -> Result<Request, Box<Pause>> {
        let rows = split(addresses);
        let [offsets, tops] = in_memory(&rows);
        let in_lds = request.only(|lane| tops.0[lane] == (LDS_APERTURE >> 32) as u32);
        let in_scratch = request.only(|lane| tops.0[lane] == (SCRATCH_APERTURE >> 32) as u32);
        if in_lds.mask != 0 {
            wave.note_lds_access(in_lds, offsets);
            lds.access(&mut wave.registers, in_lds, offsets)?;
        }
        if in_scratch.mask != 0 {
            self.scratch(wave, in_scratch, offsets)?;
        }
        Ok(request.without(in_lds).without(in_scratch))
    }
}
