//! The checks on a launch, and the state that its waves start in (LLVM's AMDGPUUsage, "Initial
//! Kernel Execution State").

use std::borrow::Cow;
use std::sync::Arc;

use hiprun_object::{Descriptor, Target};

use super::buffer::{self, SCRATCH_BASE};
use super::poll::PollFinder;
use super::wave::{State, Wave};
use crate::checkers::Shape;
use crate::dispatch::Dispatch;
use crate::error::Error;
use crate::isa::{Family, LDS_APERTURE, SCRATCH_APERTURE};
use crate::memory::{Allocation, Memory};
use crate::registers::{LANES, Row, sgpr};
use crate::translate::{Declared, Mode};

const MAX_BLOCK: u64 = 1024;
/// The dispatch packet and the part of the queue that kernels read share one allocation.
const QUEUE_OFFSET: u64 = 64;
const QUEUE_SIZE: u64 = 256;
/// So do the counters of the 64 barriers across the grid.
const COUNTERS_OFFSET: u64 = QUEUE_OFFSET + QUEUE_SIZE;
const COUNTERS_SIZE: u64 = 4 * 64;

pub(super) struct StartState {
    pub family: Family,
    pub descriptor: Descriptor,
    pub blocks: u64,
    entry: u64,
    declared: Declared,
    has_ecc: bool,
    grid: [u32; 3],
    block: [u32; 3],
    /// Blocks along each axis.
    counts: [u32; 3],
    user_sgprs: Vec<u32>,
    /// The thread ids of a whole block.
    whole_ids: Vec<Row>,
    packet: Arc<Allocation>,
}

fn check(what: &'static str, found: u64, least: u64, most: u64) -> Result<(), Error> {
    if (least..=most).contains(&found) {
        Ok(())
    } else {
        Err(Error::Launch { what, found, least, most })
    }
}

fn product(values: [u32; 3]) -> u64 {
    values.into_iter().fold(1, |product, value| product.saturating_mul(value.into()))
}

/// An HSA dispatch packet, then an AMD queue with its apertures.
fn packet(memory: &Memory, dispatch: &Dispatch) -> Result<Arc<Allocation>, Error> {
    const KERNEL_DISPATCH: u16 = 2;
    let packet = memory.allocate(COUNTERS_OFFSET + COUNTERS_SIZE)?;
    let dimensions = 1 + dispatch.grid.iter().rposition(|&size| size > 1).unwrap_or(0) as u16;
    let [x, y, z] = dispatch.block.map(|size| size as u16);
    packet.write(0, bytemuck::bytes_of(&[KERNEL_DISPATCH, dimensions, x, y, z]));
    packet.write(12, bytemuck::bytes_of(&dispatch.grid));
    packet.write(24, bytemuck::bytes_of(&[dispatch.stack, dispatch.lds]));
    packet.write(32, bytemuck::bytes_of(&[dispatch.descriptor, dispatch.kernarg]));
    packet.write(
        QUEUE_OFFSET + 64,
        bytemuck::bytes_of(&[LDS_APERTURE, SCRATCH_APERTURE].map(|base| (base >> 32) as u32)),
    );
    Ok(packet)
}

impl StartState {
    pub fn new(
        target: &Target,
        family: Family,
        memory: &Memory,
        dispatch: &Dispatch,
    ) -> Result<Self, Error> {
        let mut bytes = [0; Descriptor::SIZE];
        if memory.peek(dispatch.descriptor, &mut bytes) < bytes.len() {
            return Err(Error::NoDescriptor { address: dispatch.descriptor });
        }
        let descriptor = Descriptor::parse(&bytes);
        if descriptor.wave32 && !target.has_wave_size(32) {
            return Err(Error::WaveSize { target: target.to_string() });
        }
        check("block size", product(dispatch.block), 1, MAX_BLOCK)?;
        check("grid size", product(dispatch.grid), 1, u64::MAX - 1)?;
        check("LDS size", dispatch.lds.into(), 0, target.lds_size().into())?;
        check("stack size", dispatch.stack.into(), 0, target.max_stack().into())?;

        let packet = packet(memory, dispatch)?;
        let wanted = &descriptor.user_sgprs;
        let pair = |value: u64| vec![value as u32, (value >> 32) as u32];
        let all = [
            (wanted.private_segment_buffer, buffer::BufferDescriptor::SCRATCH.to_vec()),
            (wanted.dispatch_ptr, pair(packet.address())),
            (wanted.queue_ptr, pair(packet.address() + QUEUE_OFFSET)),
            (wanted.kernarg_ptr, pair(dispatch.kernarg)),
            (wanted.dispatch_id, pair(0)),
            (wanted.flat_scratch_init, pair(SCRATCH_BASE)),
            (wanted.private_segment_size, vec![dispatch.stack]),
        ];
        let mut user_sgprs: Vec<_> =
            all.into_iter().filter(|(wanted, _)| *wanted).flat_map(|(_, words)| words).collect();
        let mut preloaded = vec![0_u32; descriptor.preload_count.min(32) as usize];
        let first_preloaded =
            dispatch.kernarg.wrapping_add(4 * u64::from(descriptor.preload_offset));
        memory.peek(first_preloaded, bytemuck::cast_slice_mut(&mut preloaded));
        user_sgprs.extend(preloaded);
        user_sgprs.resize(descriptor.user_sgpr_count as usize, 0);

        let Dispatch { grid, block, .. } = *dispatch;
        let counts = std::array::from_fn(|axis| grid[axis].div_ceil(block[axis]));
        let entry = dispatch
            .descriptor
            .wrapping_add_signed(descriptor.entry_offset)
            .wrapping_add(descriptor.preload_header());
        let declared = Declared::new(&descriptor, family);
        let has_ecc = family.has_ecc(target);
        let mut start = Self {
            family,
            descriptor,
            blocks: product(counts),
            entry,
            declared,
            has_ecc,
            grid,
            block,
            counts,
            user_sgprs,
            whole_ids: Vec::new(),
            packet,
        };
        start.whole_ids = start.thread_ids(block);
        Ok(start)
    }

    pub fn halves(&self) -> usize {
        if self.descriptor.wave32 { 1 } else { 2 }
    }

    /// What the checkers need to know of the launch.
    pub fn shape(&self, lds_bytes: u32) -> Shape {
        let descriptor = &self.descriptor;
        let ids = descriptor.workgroup_id.iter().filter(|&&wanted| wanted).count();
        Shape {
            family: self.family,
            lanes: (self.halves() * LANES) as u32,
            waves: self.waves() as u32,
            lds_bytes,
            // The last may hold the wave's offset in scratch memory.
            set_sgprs: self.user_sgprs.len() + ids + usize::from(descriptor.workgroup_info) + 1,
            set_vgprs: if self.family.packs_workitem_ids() { 1 } else { 3 },
        }
    }

    /// The threads and the waves of a block.
    pub fn size_of(&self, block: u64) -> [u32; 2] {
        let place = self.place(block);
        [product(place.size) as u32, place.waves as u32]
    }

    /// The waves of a whole block.
    pub fn waves(&self) -> usize {
        self.waves_of(self.block)
    }

    fn waves_of(&self, size: [u32; 3]) -> usize {
        (product(size) as usize).div_ceil(LANES).div_ceil(self.halves())
    }

    /// A block's place in the grid, and its size, which is less at the grid's far edges.
    pub fn place(&self, block: u64) -> BlockPlace<'_> {
        let [across, down, _] = self.counts.map(u64::from);
        let row = block / across;
        let id = [block % across, row % down, row / down].map(|id| id as u32);
        let size = std::array::from_fn(|axis| {
            self.block[axis].min(self.grid[axis] - id[axis] * self.block[axis])
        });
        let ids = match size == self.block {
            true => Cow::Borrowed(&self.whole_ids[..]),
            false => Cow::Owned(self.thread_ids(size)),
        };
        BlockPlace { id, size, waves: self.waves_of(size), ids }
    }

    /// For each wave of a block of that size, the rows of its first vector registers.
    fn thread_ids(&self, size: [u32; 3]) -> Vec<Row> {
        let halves = self.halves();
        let is_packed = self.family.packs_workitem_ids();
        // Ids that the descriptor does not ask for are zero: LLVM then reads x without a mask.
        let axes = self.descriptor.workitem_id_dimension.min(2) as usize + 1;
        let registers = if is_packed { 1 } else { axes };
        let mut rows = vec![Row::default(); self.waves_of(size) * registers * halves];
        let mut id = [0; 3];
        for thread in 0..product(size) as usize {
            let wave = (thread / LANES) >> (halves - 1);
            let half = (thread / LANES) & (halves - 1);
            for (axis, id) in id[..axes].iter().enumerate() {
                let (register, shift) = if is_packed { (0, 10 * axis) } else { (axis, 0) };
                rows[(wave * registers + register) * halves + half].0[thread % LANES] |=
                    id << shift;
            }
            for (id, size) in id.iter_mut().zip(size) {
                *id += 1;
                if *id < size {
                    break;
                }
                *id = 0;
            }
        }
        rows
    }

    pub fn begin(&self, wave: &mut Wave, block: u64, place: &BlockPlace, number: usize) {
        let registers = &mut wave.registers;
        let descriptor = &self.descriptor;
        let first_thread = number * registers.lane_count();
        let lanes = registers.lane_count().min(product(place.size) as usize - first_thread);
        registers.reset();
        registers.set_mask(sgpr::EXEC, u64::MAX >> (64 - lanes));
        registers.set_word(sgpr::MODE, Mode::initial(descriptor, self.family));
        registers.set_word(sgpr::DECLARED, self.declared.0);
        registers.set_word(sgpr::KEPT_HALF, if self.has_ecc { 0 } else { u32::MAX });
        registers.set_word(sgpr::WAVE, number as u32);
        let counters = self.packet.address() + COUNTERS_OFFSET;
        registers.set_word(sgpr::GRID_COUNTERS, counters as u32);
        registers.set_word(sgpr::GRID_COUNTERS + 1, (counters >> 32) as u32);

        let ids = place
            .id
            .into_iter()
            .zip(descriptor.workgroup_id)
            .filter(|&(_, wanted)| wanted)
            .map(|(id, _)| id);
        let wave_id = if self.family >= Family::Gfx1030 { (number as u32) << 20 } else { 0 };
        let info = descriptor
            .workgroup_info
            .then_some(u32::from(number == 0) << 31 | wave_id | place.waves as u32);
        let (user, system) = registers.scalars.split_at_mut(self.user_sgprs.len());
        user.copy_from_slice(&self.user_sgprs);
        for (sgpr, word) in system.iter_mut().zip(ids.chain(info)) {
            *sgpr = word;
        }
        if self.family.generation() == 12 {
            let [x, y, z] = place.id;
            for (index, word) in [(7, y & 0xffff | z << 16), (8, (number as u32) << 25), (9, x)] {
                registers.set_word(sgpr::TTMP + index, word);
            }
        }

        let count = place.ids.len() / place.waves;
        registers.rows.extend_from_slice(&place.ids[number * count..][..count]);

        wave.lanes = u64::MAX >> (64 - lanes);
        wave.polls = PollFinder::default();
        wave.repeats = 0;
        wave.has_exchanged = false;
        wave.scratch.reset();
        wave.returns.clear();
        wave.pc = self.entry;
        wave.came_from = self.entry;
        wave.state = State::Ready;
        wave.signalled = 0;
        wave.block = block;
        wave.first_thread = first_thread as u32;
    }
}

pub(super) struct BlockPlace<'a> {
    id: [u32; 3],
    size: [u32; 3],
    pub waves: usize,
    ids: Cow<'a, [Row]>,
}
