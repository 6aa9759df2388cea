//! The checks on a launch, and the state that its waves start in (LLVM's AMDGPUUsage, "Initial
//! Kernel Execution State").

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
use crate::registers::{LANES, sgpr};
use crate::translate::{Declared, Mode};

const MAX_BLOCK: u64 = 1024;
/// The dispatch packet and the part of the queue that kernels read share one allocation.
const QUEUE_OFFSET: u64 = 64;
const QUEUE_SIZE: u64 = 256;

pub(super) struct StartState {
    pub family: Family,
    pub descriptor: Descriptor,
    pub blocks: u64,
    entry: u64,
    declared: Declared,
    has_ecc: bool,
    grid: [u32; 3],
    block: [u32; 3],
    user_sgprs: Vec<u32>,
    _packet: Arc<Allocation>,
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
    let packet = memory.allocate(QUEUE_OFFSET + QUEUE_SIZE)?;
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
        let blocks = product(std::array::from_fn(|axis| grid[axis].div_ceil(block[axis])));
        let entry = dispatch
            .descriptor
            .wrapping_add_signed(descriptor.entry_offset)
            .wrapping_add(descriptor.preload_header());
        let declared = Declared::new(&descriptor, family);
        let has_ecc = family.has_ecc(target);
        Ok(Self {
            family,
            descriptor,
            blocks,
            entry,
            declared,
            has_ecc,
            grid,
            block,
            user_sgprs,
            _packet: packet,
        })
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
            waves: self.place(0).waves as u32,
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

    /// A block's place in the grid, and its size, which is less at the grid's far edges.
    pub fn place(&self, mut block: u64) -> BlockPlace {
        let id: [u32; 3] = std::array::from_fn(|axis| {
            let count = u64::from(self.grid[axis].div_ceil(self.block[axis]));
            let id = block % count;
            block /= count;
            id as u32
        });
        let size = std::array::from_fn(|axis| {
            self.block[axis].min(self.grid[axis] - id[axis] * self.block[axis])
        });
        BlockPlace { id, size, waves: (product(size) as usize).div_ceil(self.halves() * LANES) }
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
        for (sgpr, word) in
            registers.scalars.iter_mut().zip(self.user_sgprs.iter().copied().chain(ids).chain(info))
        {
            *sgpr = word;
        }
        if self.family.generation() == 12 {
            let [x, y, z] = place.id;
            for (index, word) in [(7, y & 0xffff | z << 16), (8, (number as u32) << 25), (9, x)] {
                registers.set_word(sgpr::TTMP + index, word);
            }
        }

        registers.reach(3);
        let [width, height, _] = place.size;
        let row = first_thread as u32 / width;
        let mut x = first_thread as u32 % width;
        let mut y = row % height;
        let mut z = row / height;
        // Ids that the descriptor does not ask for are zero: LLVM then reads x without a mask.
        let wanted_ids = !(u32::MAX << (10 * (descriptor.workitem_id_dimension.min(2) + 1)));
        for lane in 0..lanes {
            if self.family.packs_workitem_ids() {
                *registers.lane_mut(0, lane) = (x | y << 10 | z << 20) & wanted_ids;
            } else {
                for (vgpr, id) in (0..=descriptor.workitem_id_dimension as i16).zip([x, y, z]) {
                    *registers.lane_mut(vgpr, lane) = id;
                }
            }
            x += 1;
            if x == width {
                x = 0;
                y += 1;
            }
            if y == height {
                y = 0;
                z += 1;
            }
        }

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

pub(super) struct BlockPlace {
    id: [u32; 3],
    size: [u32; 3],
    pub waves: usize,
}
