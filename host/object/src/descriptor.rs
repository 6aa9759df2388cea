//! The kernel descriptor: the 64 bytes that tell the hardware how to start a wave.

const PRIVATE_SIZE: usize = 4;
const PROPERTIES: usize = 56;
const DYNAMIC_STACK: u32 = 11;

/// The values that a wave starts with in its first SGPRs, in the order of these fields.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct UserSgprs {
    /// The buffer descriptor of the scratch memory: 4 registers.
    pub private_segment_buffer: bool,
    /// The address of the dispatch packet: 2.
    pub dispatch_ptr: bool,
    /// The address of the queue: 2.
    pub queue_ptr: bool,
    /// The address of the arguments: 2.
    pub kernarg_ptr: bool,
    /// The dispatch's number: 2.
    pub dispatch_id: bool,
    /// The base of the scratch memory: 2.
    pub flat_scratch_init: bool,
    /// Scratch bytes per lane: 1.
    pub private_segment_size: bool,
}

/// A kernel descriptor.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Descriptor {
    /// Bytes of static LDS.
    pub lds_size: u32,
    /// Fixed scratch bytes per lane. With a dynamic stack this is only a floor.
    pub private_size: u32,
    /// Bytes of arguments, hidden ones included. Zero can mean "not stated".
    pub kernarg_size: u32,
    /// The entry point, relative to the descriptor.
    pub entry_offset: i64,
    /// `COMPUTE_PGM_RSRC3`, whole.
    pub rsrc3: u32,
    /// Granules of VGPRs, less one.
    pub vgpr_blocks: u32,
    /// Granules of SGPRs, less one. Zero from gfx10.
    pub sgpr_blocks: u32,
    /// Rounding of f32: 0 to nearest even, 1 up, 2 down, 3 toward zero.
    pub round_32: u32,
    /// Rounding of f16 and f64.
    pub round_16_64: u32,
    /// Denormals of f32: bit 0 keeps those in inputs, bit 1 those in results.
    pub denorm_32: u32,
    /// Denormals of f16 and f64.
    pub denorm_16_64: u32,
    /// Clamping turns NaN into 0. The bit has another meaning from gfx12.
    pub dx10_clamp: bool,
    /// Signalling NaNs are quieted as in IEEE 754-2008. The bit has another meaning from gfx12.
    pub ieee_mode: bool,
    /// An f16 overflow gives the largest finite value instead of infinity.
    pub fp16_overflow: bool,
    /// A block may spread over both compute units of a work-group processor (gfx10 and later).
    pub wgp_mode: bool,
    /// The index of the first SGPR after the user SGPRs. Some targets pad it.
    pub user_sgpr_count: u32,
    /// Which of the block's x, y and z indices follow the user SGPRs.
    pub workgroup_id: [bool; 3],
    /// An SGPR of work-group information follows the indices.
    pub workgroup_info: bool,
    /// The highest dimension of the thread's index that is set up: 0 for x alone, up to 2.
    pub workitem_id_dimension: u32,
    /// Which user SGPRs are set up.
    pub user_sgprs: UserSgprs,
    /// Waves have 32 lanes, not 64.
    pub wave32: bool,
    /// The compiler could not bound the stack. HIP goes by this bit, not by the metadata.
    pub dynamic_stack: bool,
    /// Dwords of arguments that are loaded into SGPRs after the enabled ones.
    pub preload_count: u32,
    /// The first preloaded dword of the arguments.
    pub preload_offset: u32,
}

impl Descriptor {
    /// The size of a descriptor in bytes.
    pub const SIZE: usize = 64;

    /// Reads a descriptor. Every bit pattern is one.
    pub fn parse(bytes: &[u8; Self::SIZE]) -> Self {
        let word = |offset: usize| u32::from_le_bytes(bytes.as_chunks().0[offset / 4]);
        let bits = |word: u32, first: u32, count: u32| word >> first & ((1 << count) - 1);
        let bit = |word: u32, index: u32| bits(word, index, 1) != 0;
        let rsrc1 = word(48);
        let rsrc2 = word(52);
        let properties = word(PROPERTIES);
        Self {
            lds_size: word(0),
            private_size: word(PRIVATE_SIZE),
            kernarg_size: word(8),
            entry_offset: i64::from_le_bytes(bytes.as_chunks().0[2]),
            rsrc3: word(44),
            vgpr_blocks: bits(rsrc1, 0, 6),
            sgpr_blocks: bits(rsrc1, 6, 4),
            round_32: bits(rsrc1, 12, 2),
            round_16_64: bits(rsrc1, 14, 2),
            denorm_32: bits(rsrc1, 16, 2),
            denorm_16_64: bits(rsrc1, 18, 2),
            dx10_clamp: bit(rsrc1, 21),
            ieee_mode: bit(rsrc1, 23),
            fp16_overflow: bit(rsrc1, 26),
            wgp_mode: bit(rsrc1, 29),
            user_sgpr_count: bits(rsrc2, 1, 5),
            workgroup_id: [7, 8, 9].map(|index| bit(rsrc2, index)),
            workgroup_info: bit(rsrc2, 10),
            workitem_id_dimension: bits(rsrc2, 11, 2),
            user_sgprs: UserSgprs {
                private_segment_buffer: bit(properties, 0),
                dispatch_ptr: bit(properties, 1),
                queue_ptr: bit(properties, 2),
                kernarg_ptr: bit(properties, 3),
                dispatch_id: bit(properties, 4),
                flat_scratch_init: bit(properties, 5),
                private_segment_size: bit(properties, 6),
            },
            wave32: bit(properties, 10),
            dynamic_stack: bit(properties, DYNAMIC_STACK),
            preload_count: bits(properties, 16, 7),
            preload_offset: bits(properties, 23, 9),
        }
    }

    /// Lanes in a wave.
    pub fn wave_size(&self) -> u32 {
        if self.wave32 { 32 } else { 64 }
    }

    /// How many bytes after the entry a wave starts. Only firmware that cannot preload arguments runs
    /// those, and LLVM 18 puts a trap there.
    pub fn preload_header(&self) -> u64 {
        if self.preload_count == 0 { 0 } else { 256 }
    }

    /// Rewrites the descriptor at the start of `bytes` to have a fixed stack of `size` bytes.
    pub(crate) fn fix_stack(bytes: &mut [u8], size: u32) {
        bytes[PRIVATE_SIZE..][..4].copy_from_slice(&size.to_le_bytes());
        bytes[PROPERTIES + 1] &= !(1 << (DYNAMIC_STACK - 8));
    }
}
