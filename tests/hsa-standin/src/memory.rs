//! Memory pools and copies. Every pool is emulator memory at the host's own address.

use std::ptr::NonNull;

use crate::agent::{Agent, now};
use crate::gpu::{Gpu, MEMORY_BYTES};
use crate::signal::Signal;
use crate::{Answer, Status, UserData, iterate, unsupported};

/// What `hsa_amd_memory_pool_t` points to.
struct Pool {
    owner: Agent,
    segment: u32,
    flags: u32,
}

const GLOBAL: u32 = 0;
const GROUP: u32 = 3;
const KERNARG: u32 = 1;
const FINE: u32 = 2;
const COARSE: u32 = 4;

static POOLS: [Pool; 5] = [
    Pool { owner: Agent::CPU, segment: GLOBAL, flags: FINE },
    Pool { owner: Agent::CPU, segment: GLOBAL, flags: FINE | KERNARG },
    Pool { owner: Agent::CPU, segment: GLOBAL, flags: COARSE },
    Pool { owner: Agent::GPU, segment: GLOBAL, flags: COARSE },
    Pool { owner: Agent::GPU, segment: GROUP, flags: 0 },
];

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_agent_iterate_memory_pools(
    agent: Agent,
    visit: extern "C" fn(&'static Pool, UserData) -> Status,
    data: UserData,
) -> Status {
    iterate(POOLS.iter().filter(|pool| pool.owner == agent), |pool| visit(pool, data))
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_memory_pool_get_info(pool: &Pool, attribute: u32, answer: Answer) -> Status {
    match attribute {
        0 => answer.give(pool.segment),
        1 => answer.give(pool.flags),
        2 if pool.segment == GROUP => answer.give(u64::from(Gpu::get().target.lds_size())),
        2 => answer.give(MEMORY_BYTES),
        // The granule, and the one that is recommended.
        6 | 18 => answer.give(4096_u64),
        _ => unsupported(format_args!("pool attribute {attribute}")),
    }
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_agent_memory_pool_get_info(
    agent: Agent,
    pool: &Pool,
    attribute: u32,
    answer: Answer,
) -> Status {
    /// `hsa_amd_memory_pool_link_info_t`.
    #[repr(C)]
    struct Link {
        latency_and_bandwidth: [u32; 4],
        atomics: [bool; 2],
        coherent: bool,
        kind: u32,
        distance: u32,
    }
    const NEVER: u32 = 0;
    const ON_REQUEST: u32 = 2;
    const PCIE: u32 = 2;
    match attribute {
        0 => answer.give(if agent == Agent::CPU && pool.owner == Agent::GPU {
            NEVER
        } else {
            ON_REQUEST
        }),
        // Hops.
        1 => answer.give(1_u32),
        2 => {
            let atomics = [std::env::var_os("HSA_STANDIN_NO_ATOMICS").is_none(); 2];
            answer.give(Link {
                latency_and_bandwidth: [0; 4],
                atomics,
                coherent: false,
                kind: PCIE,
                distance: 20,
            })
        }
        _ => unsupported(format_args!("attribute {attribute} of an agent's pool")),
    }
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_memory_pool_allocate(
    _pool: &Pool,
    bytes: u64,
    _flags: u32,
    answer: Answer,
) -> Status {
    Gpu::get().allocate(bytes).map_or(Status::OUT_OF_RESOURCES, |address| answer.give(address))
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_memory_pool_free(address: u64) -> Status {
    if address == 0 || Gpu::get().free(address) {
        Status::SUCCESS
    } else {
        Status::INVALID_ALLOCATION
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_amd_memory_lock_to_pool(
    start: NonNull<u8>,
    bytes: u64,
    _agents: *const Agent,
    _count: i32,
    _pool: &Pool,
    _flags: u32,
    answer: Answer,
) -> Status {
    // SAFETY: the caller keeps the range valid until it unlocks it.
    unsafe { Gpu::get().pin(start, bytes) };
    answer.give(start.addr().get() as u64)
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_memory_unlock(address: u64) -> Status {
    Gpu::get().unpin(address);
    Status::SUCCESS
}

/// Every pointer is of unknown type, which leaves HIP to its own records.
#[unsafe(no_mangle)]
extern "C" fn hsa_amd_pointer_info(_address: u64, size_and_type: &mut [u32; 2]) -> Status {
    size_and_type[1] = 0;
    Status::SUCCESS
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_memory_copy(to: u64, from: u64, bytes: usize) -> Status {
    // SAFETY: the caller promises that both ranges are valid.
    unsafe { Gpu::get().copy(to, from, bytes) };
    Status::SUCCESS
}

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_memory_copy_engine_status(
    _to: Agent,
    _from: Agent,
    free_engines: Answer,
) -> Status {
    free_engines.give(0b11_u32)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_amd_memory_async_copy(
    to: u64,
    _to_agent: Agent,
    from: u64,
    _from_agent: Agent,
    bytes: usize,
    count: u32,
    dependencies: *const &'static Signal,
    completion: &'static Signal,
) -> Status {
    // SAFETY: the caller passes `count` signals.
    let dependencies: Vec<_> =
        (0..count as usize).map(|index| unsafe { *dependencies.add(index) }).collect();
    let ready = dependencies.iter().all(|signal| signal.value() == 0);
    let copy = move || {
        dependencies.into_iter().for_each(Signal::wait_for_zero);
        let start = now();
        // SAFETY: the caller keeps both ranges valid until the completion signal falls.
        unsafe { Gpu::get().copy(to, from, bytes) };
        completion.complete(start);
    };
    if ready {
        copy()
    } else {
        drop(std::thread::spawn(copy))
    }
    Status::SUCCESS
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hsa_amd_memory_async_copy_on_engine(
    to: u64,
    to_agent: Agent,
    from: u64,
    from_agent: Agent,
    bytes: usize,
    count: u32,
    dependencies: *const &'static Signal,
    completion: &'static Signal,
    _engine: u32,
    _force: bool,
) -> Status {
    // SAFETY: the contract is the same.
    unsafe {
        hsa_amd_memory_async_copy(
            to,
            to_agent,
            from,
            from_agent,
            bytes,
            count,
            dependencies,
            completion,
        )
    }
}
