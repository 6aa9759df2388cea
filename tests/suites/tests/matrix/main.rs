//! Matrix instructions: each opcode against a plain reference, and Triton's kernels against NumPy.

mod edges;
mod loads;
mod number;
mod opcode;
mod reference;
mod trial;
mod triton;
mod wave;

use hiprun_suites::*;

use crate::opcode::Opcode;
use crate::trial::Trial;
use crate::wave::Gpu;

/// Each with how many products LLVM knows for it.
const GPUS: [(Gpu, usize); 9] = [
    (Gpu::new("gfx908", 64), 20),
    (Gpu::new("gfx90a", 64), 27),
    (Gpu::new("gfx942", 64), 46),
    (Gpu::new("gfx950", 64), 66),
    (Gpu::new("gfx1100", 32), 6),
    (Gpu::new("gfx1100", 64), 6),
    (Gpu::new("gfx1151", 32), 6),
    (Gpu::new("gfx1201", 32), 22),
    (Gpu::new("gfx1201", 64), 22),
];

fn is_product(name: &str) -> bool {
    ["mfma", "wmma"].iter().any(|kind| name.contains(kind)) && name != "v_mfma_ld_scale_b32"
}

#[test]
#[ignore = "needs clang"]
fn every_opcode_with_random_modifiers_gives_the_plain_product() {
    check_all(&GPUS, |&(gpu, count)| {
        let names = hiprun_emulator::opcodes(gpu.target).unwrap().map(|(name, _)| name);
        let names: Vec<_> = names.filter(|name| is_product(name)).collect();
        assert_eq!(names.len(), count, "{gpu}");
        let mut random = rng(1);
        let mut trials = Vec::new();
        for name in names {
            let opcode = Opcode::new(gpu, name);
            let tries = if opcode.is_microscaled() { 24 } else { 5 };
            trials.extend((0..tries).map(|nth| Trial::new(opcode.clone(), nth == 0, &mut random)));
        }
        let texts: Vec<_> = trials.iter().map(Trial::text).collect();
        let pieces: Vec<_> =
            texts.iter().zip(&trials).map(|(text, trial)| (&**text, &trial.before)).collect();
        let mut complaints = Vec::new();
        for (trial, after) in trials.iter().zip(wave::run(gpu, &pieces)) {
            if let Err(error) = reference::judge(trial, &after) {
                complaints.push(format!("{gpu}: {}: {error}", trial.text()));
            }
        }
        if complaints.is_empty() { Ok(()) } else { Err(complaints.join("\n")) }
    });
}
