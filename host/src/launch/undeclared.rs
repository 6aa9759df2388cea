//! Hidden buffers that a kernel's code reads although its metadata does not ask for them.
//!
//! HIP leaves junk in such a slot. Here it gets an address that nothing else has, so that the fault names the cause.

use hiprun_object::{Hidden, Kernel};

/// No device or host address lies here.
const FIRST_ADDRESS: u64 = 0xdead << 48;
/// Each buffer owns the addresses this far from its own.
const REACH: u64 = 1 << 40;

struct Slot {
    kind: Hidden,
    /// Among the hidden arguments of code object v5 and later.
    offset: u32,
    name: &'static str,
    value_kind: &'static str,
}

const SLOTS: [Slot; 3] = [
    Slot {
        kind: Hidden::PrintfBuffer,
        offset: 72,
        name: "printf buffer",
        value_kind: "hidden_printf_buffer",
    },
    Slot {
        kind: Hidden::HostcallBuffer,
        offset: 80,
        name: "hostcall buffer",
        value_kind: "hidden_hostcall_buffer",
    },
    Slot {
        kind: Hidden::Heap,
        offset: 96,
        name: "heap for `malloc`",
        value_kind: "hidden_heap_v1",
    },
];
/// Before v5, printf's buffer and hostcall's share one slot.
const OLD_SLOT: Slot = Slot {
    kind: Hidden::HostcallBuffer,
    offset: 24,
    name: "printf or hostcall buffer",
    value_kind: "hidden_printf_buffer or hidden_hostcall_buffer",
};

/// The slots that `kernel` has room for and does not declare, each with its place in the kernarg segment.
fn slots(kernel: &Kernel, version: u32) -> impl Iterator<Item = (&'static Slot, usize)> {
    let explicit_end = kernel.args.iter().map(|arg| arg.offset + arg.size).max().unwrap_or(0);
    let all: &[Slot] = if version >= 5 { &SLOTS } else { &[OLD_SLOT] };
    all.iter().filter_map(move |slot| {
        let start = explicit_end.next_multiple_of(8).checked_add(slot.offset)?;
        let end = start.checked_add(8).filter(|&end| end <= kernel.kernarg_size)?;
        let mut declared = kernel.hidden.iter().filter(|arg| arg.kind != Hidden::None);
        let is_taken = declared
            .any(|arg| arg.kind == slot.kind || arg.offset < end && start < arg.offset + arg.size);
        (!is_taken).then_some((slot, start as usize))
    })
}

fn address_of(slot: &Slot) -> u64 {
    FIRST_ADDRESS + u64::from(slot.offset) * REACH
}

pub(super) fn mark(kernarg: &mut [u8], kernel: &Kernel, version: u32) {
    for (slot, start) in slots(kernel, version) {
        kernarg[start..start + 8].copy_from_slice(&address_of(slot).to_le_bytes());
    }
}

/// If a fault at `address` comes from such a slot: its message and its help.
pub(super) fn explain(address: u64, kernel: &Kernel, version: u32) -> Option<(String, String)> {
    let (slot, _) =
        slots(kernel, version).find(|(slot, _)| address.abs_diff(address_of(slot)) < REACH)?;
    let message = format!("the kernel reads a {}, which its metadata does not ask for", slot.name);
    let help = format!(
        "no runtime passes one unless `.args` lists {}; if the assembly was written or edited by hand, add that, \
         and otherwise compile the kernel together with the functions that it calls",
        slot.value_kind
    );
    Some((message, help))
}
