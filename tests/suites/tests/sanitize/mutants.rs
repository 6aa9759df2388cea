//! Correct kernels, with each of their barriers taken out in turn.

use hiprun_suites::*;

use crate::launch;

const BARRIER: &str = "__syncthreads();";
const KERNELS: [&str; 5] = ["bitonic", "grid3d", "histogram", "lds_scan", "matmul"];
/// This one orders only atomics, so without it the result may be wrong, but there is no race.
const BETWEEN_ATOMICS: (&str, usize) = ("histogram", 2);

#[test]
#[ignore = "needs clang"]
fn each_missing_barrier_is_a_race() {
    let mut mutants = Vec::new();
    for name in KERNELS {
        let case = Case::new(format!("conformance/{name}.hip"));
        let text = std::fs::read_to_string(&case.source).unwrap();
        for (number, (at, _)) in text.match_indices(BARRIER).enumerate() {
            let mutant = format!("{};{}", &text[..at], &text[at + BARRIER.len()..]);
            mutants.extend(((name, number) != BETWEEN_ATOMICS).then(|| (case.clone(), mutant)));
        }
    }
    assert!(mutants.len() >= 12);
    check_all(&mutants, |(case, text)| {
        // With 32 lanes, each of these blocks has several waves.
        let object = Compile::text(&format!("{}.hip", case.name), text).target("gfx1100").build();
        let ran = launch(case, &object, "--sanitize=race");
        if ran.stderr.contains("error[race]") { Ok(()) } else { Err(ran.to_string()) }
    });
}
