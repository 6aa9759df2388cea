//! Memory faults, which the real runtime reports to the whole process and not to a queue.

use std::sync::Mutex;

use crate::agent::Agent;
use crate::{Status, UserData, lock};

/// `hsa_amd_event_t`, as it is for a memory fault.
#[repr(C)]
struct Event {
    kind: u32,
    agent: Agent,
    address: u64,
    reasons: u32,
}

type Handler = extern "C" fn(&Event, UserData) -> Status;

static HANDLERS: Mutex<Vec<(Handler, UserData)>> = Mutex::new(Vec::new());

#[unsafe(no_mangle)]
extern "C" fn hsa_amd_register_system_event_handler(handler: Handler, data: UserData) -> Status {
    lock(&HANDLERS).push((handler, data));
    Status::SUCCESS
}

/// Tells every handler of the page. Unless one of them takes care of it, the process aborts; else the queue halts.
pub fn memory_fault(address: u64) -> ! {
    const PAGE_NOT_PRESENT: u32 = 1;
    let event =
        Event { kind: 0, agent: Agent::GPU, address: address & !0xfff, reasons: PAGE_NOT_PRESENT };
    let handlers = lock(&HANDLERS).clone();
    if handlers
        .into_iter()
        .filter(|(handler, data)| handler(&event, *data) == Status::SUCCESS)
        .count()
        == 0
    {
        std::process::abort();
    }
    loop {
        std::thread::park();
    }
}
