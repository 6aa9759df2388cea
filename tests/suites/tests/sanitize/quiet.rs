//! Correct code that was not written for the checkers draws no report.

use hiprun_suites::*;

use crate::{is_clean, launch};

#[test]
#[ignore = "needs clang"]
fn conformance_kernels() {
    let mut runs = Vec::new();
    for (number, case) in conformance().into_iter().enumerate() {
        if is_full() {
            runs.extend(
                TARGETS
                    .iter()
                    .flat_map(|&target| ["", "-O0"].map(|level| (case.clone(), target, level))),
            );
        } else {
            runs.push((case, FAMILIES[number % FAMILIES.len()], ""));
        }
    }
    check_all(&runs, |(case, target, level)| {
        is_clean(launch(case, &case.compile().target(target).flags(level).build(), "--sanitize"))
    });
}

#[test]
#[ignore = "needs clang and ROCm's device libraries"]
fn printf_in_each_dialect() {
    const HIP: &str = "sanitize/printing.hip";
    let includes = format!("-I{}", root().join("device/include").display());
    let launches = [
        (rocm::clang_hip(CLANG, HIP, "gfx942", ""), ""),
        (rocm::clang_hip(CLANG, HIP, "gfx1100", "-mprintf-kind=buffered"), ""),
        (rocm::clang_opencl("decode/opencl.cl", "gfx90a", &includes), "1 2.5"),
    ];
    check_all(&launches, |(object, arguments)| {
        let mut command = hiprun();
        command.arg(object).args(arguments.split_whitespace());
        let ran = command.args(["--grid", "3", "--block", "70", "--sanitize"]).run();
        assert!(!ran.stdout.is_empty(), "{ran}");
        is_clean(ran)
    });
}
