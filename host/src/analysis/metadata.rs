//! The hazards that an object's metadata and descriptors give.

use crate::StackUse;
use crate::backend::ROCM_STACK_CUT;
use hiprun_decoder::Table;
use hiprun_decoder::internal::misprints;
use hiprun_object::{Hidden, Kernel, Object};

use super::Picked;
use super::calls::CallGraph;
use super::hazard::{Hazard, HazardKind, Site};
use crate::words::{count, quoted};

pub const AVOID_HOSTCALL: &str =
    "compile with -mprintf-kind=buffered, and with -DNDEBUG if it asserts";

pub fn of_object(picked: &Picked) -> Vec<Hazard> {
    let object = picked.object;
    let mut found = Vec::new();
    if let Err(error) = object.stored_pointers() {
        found.push(Hazard {
            kind: HazardKind::Unloadable,
            place: Site::default(),
            message: error.to_string(),
            consequence: "HIP refuses to load the object".into(),
            fix: "link it again, with `ld.lld -shared --no-undefined`".into(),
        });
    }
    if object.note_count() > 1 {
        found.push(Hazard {
            kind: HazardKind::SeveralNotes,
            place: Site::default(),
            message: format!(
                "the object has {} metadata notes, from files that were compiled apart",
                object.note_count()
            ),
            consequence: "ROCm 6.3 finds the kernels of one note only; hiprun finds them all"
                .into(),
            fix: "link bitcode instead of machine code (-fgpu-rdc or -flto)".into(),
        });
    }
    if picked.kernels.iter().any(|kernel| kernel.hidden_offset(Hidden::PrintfBuffer).is_some()) {
        found.extend(misprints(&Table::parse(object.printf_entries())).into_iter().map(
            |misprint| Hazard {
                kind: HazardKind::MisprintedFormat,
                place: Site::default(),
                message: format!("AMD's runtime misprints the format {}", quoted(misprint.format)),
                consequence: misprint.reason,
                fix: misprint.fix.into(),
            },
        ));
    }
    found
}

pub fn no_kernels() -> Hazard {
    Hazard {
        kind: HazardKind::NoKernels,
        place: Site::default(),
        message: "the file has no kernels".into(),
        consequence: "there is nothing to launch".into(),
        fix: format!("if it should have some: {}", super::code::FIND_REMOVED),
    }
}

pub fn of_kernel(object: &Object, kernel: &Kernel, graph: &mut CallGraph) -> Vec<Hazard> {
    let found = [
        dynamic_stack(object, kernel, graph),
        wave_size(object, kernel),
        spills(object, kernel),
        hostcall(object, kernel),
    ];
    found.into_iter().flatten().collect()
}

fn dynamic_stack(object: &Object, kernel: &Kernel, graph: &mut CallGraph) -> Option<Hazard> {
    if !kernel.descriptor.dynamic_stack {
        return None;
    }
    let causes = graph.dynamic_stack_causes(kernel).join("; ");
    let colon = if causes.is_empty() { "" } else { ": " };
    let fixed = kernel.descriptor.private_size;
    let given = match fixed {
        ..=ROCM_STACK_CUT => format!(
            "HIP gives each thread {} unless its limit is raised",
            count(fixed.max(StackUse::HIP_DEFAULT).into(), "byte")
        ),
        _ => format!(
            "ROCm up to 6.3 cuts the stack to 16 KiB, below its fixed part of {}",
            count(fixed.into(), "byte")
        ),
    };
    Some(Hazard {
        kind: HazardKind::DynamicStack,
        place: Site::kernel(object, kernel),
        message: format!("the kernel has a dynamic stack{colon}{causes}"),
        consequence: format!("{given}, and nothing detects an overflow"),
        fix: "measure the peak with `hiprun --device emu --stats`, and pass more than that to \
              hipDeviceSetLimit(hipLimitStackSize, N); or remove the cause"
            .into(),
    })
}

fn wave_size(object: &Object, kernel: &Kernel) -> Option<Hazard> {
    let target = object.target();
    let lanes = [kernel.wave_size, kernel.descriptor.wave_size()]
        .into_iter()
        .find(|&lanes| !target.has_wave_size(lanes))?;
    Some(Hazard {
        kind: HazardKind::WaveSize,
        place: Site::kernel(object, kernel),
        message: format!(
            "a wave{lanes} kernel, but {} has only wave{}",
            target.processor(),
            target.default_wave_size()
        ),
        consequence:
            "HIP does not check the wave size, so the kernel runs with the wrong lane masks".into(),
        fix: format!(
            "compile it without the wavefrontsize{lanes} feature, or for a target that has wave{lanes}"
        ),
    })
}

fn spills(object: &Object, kernel: &Kernel) -> Option<Hazard> {
    let kinds = [(kernel.vgpr_spills, "VGPR"), (kernel.sgpr_spills, "SGPR")]
        .into_iter()
        .filter(|kind| kind.0 != 0);
    let counts: Vec<_> = kinds
        .map(|(spills, register)| count(spills.into(), &format!("{register} spill")))
        .collect();
    // A block must fit one compute unit, so large blocks leave each thread few registers.
    let bounds = match kernel.max_block {
        257.. if kernel.vgpr_spills != 0 => format!(
            "give each thread more registers with __launch_bounds__ below {}, or ",
            kernel.max_block
        ),
        _ => String::new(),
    };
    let home =
        if kernel.vgpr_spills == 0 { "VGPR lanes" } else { "scratch memory or other registers" };
    (!counts.is_empty()).then(|| Hazard {
        kind: HazardKind::Spills,
        place: Site::kernel(object, kernel),
        message: format!("the registers ran out: {}", counts.join(" and ")),
        consequence: format!("results stay right, but moving values to {home} and back costs time"),
        fix: format!("{bounds}keep fewer values live: compile with optimisation, unroll less, or split the kernel"),
    })
}

fn hostcall(object: &Object, kernel: &Kernel) -> Option<Hazard> {
    kernel.hidden_offset(Hidden::HostcallBuffer)?;
    Some(Hazard {
        kind: HazardKind::NeedsHostcall,
        place: Site::kernel(object, kernel),
        message: "the kernel needs hostcall; printf, assert, malloc and indirect calls ask for it"
            .into(),
        consequence: "HIP refuses to launch it on a machine without PCIe atomics".into(),
        fix: AVOID_HOSTCALL.into(),
    })
}
