//! What random numbers do not reach: denormals, NaNs, limits, modes and refusals.

use hiprun_suites::*;

use crate::wave::{self, FIRST_AGPR, Gpu, REGISTERS, Wave};

/// A target; the word that fills A (from `v0`), B (from `v8`), C and D (from `v32` and `a32`) and
/// the indices or scales (`v20`, `v21`); the word in D's first register; and the assembly.
const ROWS: &str = include_str!("edges.txt");

fn uniform(gpu: Gpu, [a, b, c, other]: [u32; 4]) -> Wave {
    let lane: [u32; REGISTERS] = std::array::from_fn(|register| match register % FIRST_AGPR {
        0..8 => a,
        8..16 => b,
        16..32 => other,
        _ => c,
    });
    Wave(vec![lane; gpu.lanes])
}

#[test]
#[ignore = "needs clang"]
fn edge_values_and_modes_give_the_documented_results() {
    let rows: Vec<Vec<_>> = ROWS
        .lines()
        .filter(|line| line.starts_with("gfx"))
        .map(|line| line.splitn(7, ' ').collect())
        .collect();
    let mut gpus: Vec<_> = rows.iter().map(|row| row[0]).collect();
    gpus.sort_unstable();
    gpus.dedup();
    check_all(&gpus, |&target| {
        let gpu = Gpu::new(target, if target.starts_with("gfx9") { 64 } else { 32 });
        let mut cases = Vec::new();
        for row in rows.iter().filter(|row| row[0] == target) {
            let word = |at: usize| u32::from_str_radix(row[at], 16).unwrap();
            cases.push((row[6].replace("; ", "\n"), uniform(gpu, [1, 2, 3, 4].map(word)), word(5)));
        }
        let pieces: Vec<_> = cases.iter().map(|(text, wave, _)| (text.as_str(), wave)).collect();
        let d = if target == "gfx908" { FIRST_AGPR + 32 } else { 32 };
        for (after, (text, before, expected)) in wave::run(gpu, &pieces).iter().zip(&cases) {
            if let Some(lane) = after.0.iter().find(|lane| lane[d] != *expected) {
                let [a, b, c] = [0, 8, d].map(|register| before.0[0][register]);
                let found = lane[d];
                return Err(format!(
                    "{gpu}: {text} of {a:x} {b:x} {c:x} is {found:x}, not {expected:x}"
                ));
            }
        }
        Ok(())
    });
}

#[test]
#[ignore = "needs clang"]
fn what_the_sources_leave_open_is_refused_by_name() {
    let refused = [
        ("gfx942", "v_mfma_f32_4x4x1_16b_f32 v[0:3], v0, v1, 0 cbsz:2", "disagree"),
        ("gfx942", "v_mfma_f32_16x16x4_f32 v[0:3], v0, v1, 0 cbsz:1", "cannot take"),
        ("gfx942", "v_mfma_f32_16x16x16_f16 v[0:3], v[0:1], v[2:3], 0 blgp:1", "cannot take"),
        ("gfx90a", "v_mfma_f64_4x4x4f64 v[0:1], v[0:1], v[2:3], 0 blgp:1", "cannot take"),
        // LLVM's assembler cannot set `abid` without the prefix.
        ("gfx950", ".long 0xd3ad0800, 0x04521904 ; v_mfma_f32_16x16x128_f8f6f4", "scales"),
    ];
    for (target, text, reason) in refused {
        let gpu = Gpu::new(target, 64);
        let name = text.split(' ').find(|word| word.starts_with("v_")).unwrap();
        let ran = wave::try_run(gpu, "", &[(text, &uniform(gpu, [0; 4]))]).err().expect(text);
        ran.exits(1).says(name).says(reason);
    }
}
