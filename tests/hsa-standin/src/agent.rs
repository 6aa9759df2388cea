//! The system and its two agents, a CPU and the emulated GPU.

use std::sync::LazyLock;
use std::time::Instant;

use hiprun_emulator::Emulator;

use crate::gpu::Gpu;
use crate::{Answer, Status, UserData, iterate, unsupported};

/// `hsa_agent_t`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Agent(u64);

impl Agent {
    pub const CPU: Self = Self(1);
    pub const GPU: Self = Self(2);
}

/// The system's clock, in nanoseconds.
pub fn now() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64
}

#[unsafe(no_mangle)]
extern "C" fn hsa_init() -> Status {
    Status::SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn hsa_shut_down() -> Status {
    Status::SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn hsa_system_get_info(attribute: u32, answer: Answer) -> Status {
    match attribute {
        2 => answer.give(now()),
        3 => answer.give(1_000_000_000_u64),
        // Shared virtual memory, access to it by default, and the virtual memory API.
        0x201 | 0x202 | 0x205 => answer.give(false),
        _ => unsupported(format_args!("system attribute {attribute:#x}")),
    }
}

/// HIP asks for the loader extension's table, but does without its functions.
#[unsafe(no_mangle)]
extern "C" fn hsa_system_get_major_extension_table(
    _extension: u16,
    _major: u16,
    size: usize,
    table: Answer,
) -> Status {
    table.give_text("", size)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_iterate_agents(
    visit: extern "C" fn(Agent, UserData) -> Status,
    data: UserData,
) -> Status {
    iterate([Agent::CPU].into_iter().chain(Gpu::find().map(|_| Agent::GPU)), |agent| {
        visit(agent, data)
    })
}

#[unsafe(no_mangle)]
extern "C" fn hsa_agent_get_info(agent: Agent, attribute: u32, answer: Answer) -> Status {
    const DEVICE: u32 = 0x11;
    match (agent, attribute) {
        (_, DEVICE) => answer.give(u32::from(agent == Agent::GPU)),
        (Agent::GPU, _) => describe(Gpu::get(), attribute, answer),
        _ => unsupported(format_args!("CPU attribute {attribute:#x}")),
    }
}

fn describe(gpu: &Gpu, attribute: u32, answer: Answer) -> Status {
    const IMAGES: u8 = 1 << 1;
    const WAVES_PER_UNIT: u32 = 32;
    match attribute {
        0 => answer.give_text(gpu.target.processor(), 64),
        0xA009 => answer.give_text("hiprun HSA stand-in", 64),
        0xA011 => answer.give_text("GPU-0000000000000001", 21),
        // Profile, chip, node, PCI address and domain, revision.
        4 | 0xA000 | 0xA004 | 0xA006 | 0xA00F | 0xA012 => answer.give(0_u32),
        6 => answer.give(gpu.target.default_wave_size()),
        // The largest block, by dimension and in all; the longest queue.
        7 => answer.give([1024_u16; 3]),
        8 => answer.give(1024_u32),
        0xE => answer.give(131_072_u32),
        // Cache sizes; extensions; HSA 1.1.
        0x12 => answer.give([16_u32 << 10, 8 << 20, 0, 0]),
        0x14 => {
            answer.give(std::array::from_fn::<u8, 128, _>(|at| if at == 0 { IMAGES } else { 0 }))
        }
        0x15 | 0x16 => answer.give(1_u16),
        // Compute units, those for cooperative launches, and SIMDs in each; waves in each.
        // Hostcall buffers are sized by these, so they must cover all that the emulator runs at once.
        0xA002 | 0xA014 => answer.give(Emulator::RESIDENT_WAVES.div_ceil(WAVES_PER_UNIT)),
        0xA00B => answer.give(4_u32),
        0xA00A => answer.give(WAVES_PER_UNIT),
        // The sizes of images. HIP learns the pitch of `hipMallocPitch` only from a GPU that tells them.
        0x3000..=0x3002 | 0x3008 => answer.give(16_384_u32),
        0x3003..=0x3006 => answer.give([16_384_u32; 2]),
        0x3007 => answer.give([16_384_u32; 3]),
        // Handles of images and of samplers. With none, HIP leaves images off.
        0x3009..=0x300B => answer.give(0_u32),
        // Cache line and memory width; core and memory clocks; DMA engines; timestamp rate.
        0xA001 | 0xA007 => answer.give(64_u32),
        0xA003 | 0xA008 => answer.give(1000_u32),
        0xA10A => answer.give(2_u32),
        0xA016 => answer.give(100_000_000_u64),
        // Flush registers; memory properties; cooperative queues and direct access from the host.
        0xA00E => answer.give([0_u64; 2]),
        0xA114 => answer.give(0_u64),
        0xA010 | 0xA013 => answer.give(false),
        0xA015 => answer.give(gpu.free_bytes()),
        _ => unsupported(format_args!("GPU attribute {attribute:#x}")),
    }
}

#[unsafe(no_mangle)]
extern "C" fn hsa_agent_iterate_isas(
    agent: Agent,
    visit: extern "C" fn(u64, UserData) -> Status,
    data: UserData,
) -> Status {
    iterate((agent == Agent::GPU).then_some(1), |isa| visit(isa, data))
}

#[unsafe(no_mangle)]
extern "C" fn hsa_isa_get_info_alt(_isa: u64, attribute: u32, answer: Answer) -> Status {
    let name = format!("amdgcn-amd-amdhsa--{}", Gpu::get().target);
    match attribute {
        0 => answer.give(name.len() as u32),
        1 => answer.give_text(&name, name.len()),
        _ => unsupported(format_args!("ISA attribute {attribute:#x}")),
    }
}
