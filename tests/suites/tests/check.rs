//! `hiprun check`: each finding has a kernel that raises it and a near twin that does not.

use std::path::{Path, PathBuf};
use std::process::Command;

use hiprun_suites::*;

/// The names of what `command` finds and notes, once its exit code is seen to agree with them.
fn names_from(mut command: Command, file: &Path, args: &str) -> Vec<String> {
    let ran = command.args(["check", "--json"]).arg(file).args(args.split_whitespace()).run();
    let mut lines = ran.json_lines();
    let summary = lines.pop().unwrap_or_else(|| panic!("{ran}"));
    let findings = lines.iter().filter(|line| line["type"] == "finding").count();
    assert_eq!(summary["findings"], findings);
    ran.exits(if findings == 0 { 0 } else { 4 });
    lines.iter().map(|line| line["name"].as_str().unwrap().to_owned()).collect()
}

fn names(file: &Path, args: &str) -> Vec<String> {
    names_from(hiprun(), file, args)
}

fn findings(target: &str, flags: &str) -> PathBuf {
    Compile::file("check/findings.hip").target(target).flags(flags).build()
}

fn handwritten(wave: &str) -> PathBuf {
    let source = std::fs::read_to_string(root().join("tests/kernels/check/handwritten.s")).unwrap();
    Compile::text("handwritten.s", &source.replace("WAVE", wave)).target("gfx90a").build()
}

fn printing(format: &str) -> PathBuf {
    let source =
        format!("#include \"kit.h\"\n__global__ void k(char *s) {{ printf(\"{format}\", s, 7); }}");
    Compile::text("format.hip", &source).build()
}

const NOTHING: [&str; 0] = [];

#[test]
#[ignore = "needs clang"]
fn each_kernel_raises_its_finding_and_its_twin_does_not() {
    let pairs = [
        ("recursion", "dynamic-stack"),
        ("variable_array", "dynamic-stack"),
        ("float_atomic", "unsafe-fp-atomics"),
        ("null_call", "null-call"),
        ("removed", "empty-kernel"),
        ("spills", "spills"),
    ];
    let cases: Vec<_> =
        FAMILIES.into_iter().flat_map(|target| pairs.map(|pair| (target, pair))).collect();
    check_all(&cases, |&(target, (kernel, name))| {
        let file = findings(target, "-munsafe-fp-atomics");
        let raised =
            |kernel| names(&file, &format!("-k {kernel}")).iter().any(|found| found == name);
        let wanted = name != "unsafe-fp-atomics" || !["gfx942", "gfx1201"].contains(&target);
        let found = (raised(kernel.to_owned()), raised(format!("{kernel}_twin")));
        if found == (wanted, false) {
            Ok(())
        } else {
            Err(format!("{target} {kernel} and its twin: {found:?}"))
        }
    });
}

#[test]
#[ignore = "needs clang"]
fn the_fix_for_float_atomics_works_and_a_stripped_file_still_shows_them() {
    for target in ["gfx90a", "gfx1030", "gfx1100"] {
        assert_eq!(
            names(&findings(target, "-fatomic-fine-grained-memory"), "-k float_atomic"),
            NOTHING
        );
    }
    let stripped = findings("gfx90a", "-munsafe-fp-atomics -Xoffload-linker --strip-all");
    assert_eq!(names(&stripped, "-k float_atomic"), ["unsafe-fp-atomics"]);
}

#[test]
#[ignore = "needs clang"]
fn a_null_is_followed_through_branches_and_spills() {
    assert_eq!(names(&handwritten("64"), "-k null_call"), ["null-call"]);
    assert_eq!(names(&handwritten("64"), "-k null_call_twin"), NOTHING);
}

#[test]
#[ignore = "needs clang"]
fn an_empty_kernel_is_seen_behind_the_header_that_loads_its_arguments() {
    let source = "kernel void empty(global int *p) {} kernel void busy(global int *p) { *p = 1; }";
    let file =
        Compile::text("preload.cl", source).flags("-mllvm -amdgpu-kernarg-preload-count=2").build();
    assert_eq!(names(&file, "-k empty"), ["empty-kernel"]);
    assert_eq!(names(&file, "-k busy"), NOTHING);
}

#[test]
#[ignore = "needs clang"]
fn a_kernel_without_code_is_found_and_never_launched() {
    let source = "kernel void first(global int *p) { __builtin_unreachable(); }
        kernel void busy(global int *p) { *p = 1; }
        kernel void last(global int *p) { __builtin_unreachable(); }";
    for (target, flags) in [
        ("gfx906", ""),
        ("gfx942", ""),
        ("gfx942", "-mllvm -amdgpu-kernarg-preload-count=2"),
        ("gfx1100", ""),
    ] {
        let file = Compile::text("undefined.cl", source).target(target).flags(flags).build();
        assert_eq!(names(&file, "-k busy"), NOTHING);
        for kernel in ["first", "last"] {
            assert_eq!(
                names(&file, &format!("-k {kernel}")),
                ["empty-kernel"],
                "{target} {kernel}"
            );
            hiprun()
                .arg(&file)
                .args(["--device", "emu", "-k", kernel, "1xi32"])
                .run()
                .exits(1)
                .says("has no code");
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn wave32_is_wrong_where_only_wave64_exists() {
    assert_eq!(names(&handwritten("32"), "-k null_call_twin"), ["wave-size"]);
    for flags in ["", "-mwavefrontsize64"] {
        assert_eq!(names(&findings("gfx1100", flags), "-k recursion_twin"), NOTHING);
    }
}

#[test]
#[ignore = "needs clang"]
fn formats_that_amd_misprints_are_named() {
    assert_eq!(names(&printing("[%10s] %d\\n"), ""), ["misprinted-format"]);
    assert_eq!(names(&printing("[%s] %10d\\n"), ""), NOTHING);
}

#[test]
#[ignore = "needs clang"]
fn an_undefined_symbol_makes_an_object_unloadable() {
    let source = "#include \"kit.h\"\nEXTERN __device__ __attribute__((visibility(\"default\"))) int v;\n__global__ void k() { v = 1; }";
    let compile = Compile::text("symbol.hip", source)
        .flags("-Xoffload-linker --unresolved-symbols=ignore-all");
    assert_eq!(names(&compile.clone().flags("-DEXTERN=extern").build(), ""), ["unloadable"]);
    assert_eq!(names(&compile.flags("-DEXTERN=").build(), ""), NOTHING);
}

#[test]
#[ignore = "needs clang"]
fn a_launch_is_held_to_the_kernels_bounds() {
    let file = findings("gfx942", "");
    for fits in
        ["--block 16,16", "--block 256 --grid 16777215", "--shared 60K", "--device emu --block 64"]
    {
        assert_eq!(names(&file, &format!("-k bounded {fits}")), NOTHING, "{fits}");
    }
    for misfit in [
        "--block 257",
        "--block 256 --grid 16777216",
        "--shared 61K",
        "--device emu --block 16,16,2",
    ] {
        assert_eq!(names(&file, &format!("-k bounded {misfit}")), ["launch-shape"], "{misfit}");
    }
    let file = Compile::file("check/occupancy.cl").build();
    assert_eq!(names(&file, "-k two_waves_4 --grid 9"), NOTHING);
    assert_eq!(names(&file, "-k two_waves_4 --block 64,2"), ["launch-shape"]);
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_launch_is_held_to_the_gpu() {
    let on = |target| {
        let mut command = hiprun();
        rocm::over_standin(&mut command, target);
        command
    };
    let file = findings("gfx942", "");
    assert_eq!(names_from(on("gfx942"), &file, "-k bounded --device hip"), NOTHING);
    assert_eq!(names_from(on("gfx1100"), &file, "-k bounded --device hip"), ["wrong-target"]);
    assert_eq!(
        names_from(on("gfx942"), &file, "-k indirect --device hip --allow dynamic-stack"),
        ["needs-hostcall"]
    );
    let mut without_atomics = on("gfx942");
    without_atomics.env("HSA_STANDIN_NO_ATOMICS", "1");
    assert_eq!(
        names_from(
            without_atomics,
            &file,
            "-k indirect --device hip --allow dynamic-stack,needs-hostcall"
        ),
        ["no-host-atomics"]
    );
}

#[test]
#[ignore = "needs clang"]
fn allowed_findings_and_notes_exit_0() {
    let file = findings("gfx942", "");
    assert_eq!(names(&file, "-k indirect --allow null-call"), ["dynamic-stack", "needs-hostcall"]);
    assert_eq!(
        names(&file, "-k indirect --allow null-call --allow Dynamic-Stack"),
        ["needs-hostcall"]
    );
    hiprun()
        .arg("check")
        .arg(&file)
        .args(["--allow", "dynamic"])
        .run()
        .exits(2)
        .says("dynamic-stack");
    assert_eq!(
        names(&Compile::text("old.cl", "kernel void k() {}").target("gfx700").build(), ""),
        ["code-not-read"]
    );
    assert_eq!(names(&Compile::text("none.cl", "").build(), ""), ["no-kernels"]);
}

#[test]
#[ignore = "needs clang"]
fn the_manual_shows_a_real_finding_and_lists_every_name() {
    let manual = std::fs::read_to_string(root().join("docs/inspect.md")).unwrap();
    let file = findings("gfx90a", "-munsafe-fp-atomics -g -fdebug-compilation-dir=.");
    let text = hiprun()
        .arg("check")
        .arg(file)
        .args(["-k", "float_atomic"])
        .run()
        .exits(4)
        .says("1 finding in 1 kernel")
        .stdout;
    assert!(manual.contains(text.trim_end()), "docs/inspect.md lacks:\n{text}");

    let refusal = hiprun().args(["check", "file", "--allow", "?"]).run().exits(2).stderr;
    let listed = refusal.split_once("possible values:").unwrap().1.split_once(']').unwrap().0;
    listed
        .split(',')
        .for_each(|name| assert!(manual.contains(&format!("| `{}` |", name.trim())), "{name}"));
}

#[test]
#[ignore = "needs clang"]
fn correct_kernels_raise_nothing_about_their_code() {
    let cases: Vec<_> = conformance()
        .into_iter()
        .flat_map(|case| FAMILIES.map(|target| case.compile().target(target)))
        .collect();
    check_all(&cases, |compile| {
        let allowed =
            "--allow dynamic-stack,spills,misprinted-format,needs-hostcall,unsafe-fp-atomics";
        let found =
            names(&compile.clone().flags("-Rpass-analysis=kernel-resource-usage").build(), allowed);
        if found.is_empty() { Ok(()) } else { Err(format!("{compile:?}: {found:?}")) }
    });
}
