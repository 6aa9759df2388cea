//! The hazards that an object's machine code gives.

use hiprun_object::{Object, Target};

use super::Picked;
use super::calls::CallGraph;
use super::flow::{Callee, Function};
use super::hazard::{Hazard, HazardKind, Site};
use crate::words::count;

pub const FIND_REMOVED: &str = "LLVM removes a function that was built for another target or wave size; \
    compile with -Rpass=amdgpu-remove-incompatible-functions to see which";

pub fn check(picked: &Picked, graph: &mut CallGraph) -> Vec<Hazard> {
    let object = picked.object;
    let mut found = Vec::new();
    let reach = graph
        .reach(&Vec::from_iter(picked.kernels.iter().copied().filter(|kernel| kernel.has_code)));
    found.extend(reach.calls_to(Callee::Null).map(|address| Hazard {
        kind: HazardKind::NullCall,
        place: Site::instruction(object, address),
        message: "a call to a constant null".into(),
        consequence: "a wave that gets here faults, and ROCm 6 aborts the process".into(),
        fix: format!("define the callee for this target: {FIND_REMOVED}"),
    }));
    found.extend(reach.functions.values().filter_map(|function| callee_spills(object, function)));
    if drops_float_atomics(object.target()) {
        found.extend(
            reach.functions.values().filter_map(|function| float_atomics(object, function)),
        );
    }
    if let Some(address) = reach.functions.values().find_map(|function| function.unread) {
        found.push(Hazard {
            kind: HazardKind::CodeNotRead,
            place: Site::instruction(object, address),
            message: "hiprun cannot decode some of the machine code".into(),
            consequence: "float atomics, null calls and callees' spills there go unreported".into(),
            fix: "check a build for a target that the emulator runs".into(),
        });
    }
    found
}

/// No metadata counts these.
fn callee_spills(object: &Object, function: &Function) -> Option<Hazard> {
    let (address, registers) = function.spills?;
    Some(Hazard {
        kind: HazardKind::Spills,
        place: Site::instruction(object, address),
        message: format!("the registers ran out in a called function: {}", count(registers.into(), "VGPR spill")),
        consequence: "results stay right, but moving values to scratch memory and back costs time".into(),
        fix: "let the function be inlined into a kernel with small __launch_bounds__, or keep fewer values live".into(),
    })
}

/// gfx942, gfx950 and gfx12 carry out such atomics in host and peer memory too. They are the targets
/// for which LLVM keeps the instructions under -fatomic-fine-grained-memory.
fn drops_float_atomics(target: &Target) -> bool {
    !matches!(target.version(), (9, 4.., _) | (12.., ..))
}

/// One hazard for all of a function's hardware float atomics.
fn float_atomics(object: &Object, function: &Function) -> Option<Hazard> {
    let (&address, mnemonic) = function.float_atomics.first_key_value()?;
    let others = match function.float_atomics.len() - 1 {
        0 => String::new(),
        more => format!(", and {more} more in this function"),
    };
    Some(Hazard {
        kind: HazardKind::UnsafeFpAtomics,
        place: Site::instruction(object, address),
        message: format!("a hardware floating-point atomic, {mnemonic}{others}"),
        consequence: format!(
            "on {} it silently does nothing on fine-grained memory, such as that of hipHostMalloc and hipMallocManaged",
            object.target().processor()
        ),
        fix: "use it on hipMalloc's memory only, or compile without -munsafe-fp-atomics and unsafeAtomicAdd; \
              clang 22 also needs -fatomic-fine-grained-memory".into(),
    })
}
