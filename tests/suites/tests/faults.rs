//! What the command says of a kernel that faults, or that needs a deep stack.
//!
//! The five families share one transcript with line tables and one without. In them, `[..]` stands for what
//! differs between families. `SNAPSHOTS=overwrite` rewrites the lines that no longer match.

use std::fmt::Write;
use std::path::Path;

use hiprun_suites::{Compile, FAMILIES, Ran, Run, hiprun, root, temp_dir};
use snapbox::{Data, assert_data_eq};

/// Each launch, with the kind, block, thread and line of its fault.
const LAUNCHES: [(&str, &str, u64, u32, u32); 13] = [
    ("write_past_argument 100xi32 --grid 4 --block 64", "out_of_bounds", 1, 36, 7),
    ("read_past_global 9xi32 --block 9", "out_of_bounds", 0, 8, 18),
    ("write_past_shared 1xi32 --block 17,2", "out_of_bounds", 0, 16, 23),
    ("write_past_stack 400", "out_of_bounds", 0, 0, 7),
    ("null_pointer null --block 4", "out_of_bounds", 0, 0, 29),
    ("recurse 5 2xi32 --block 3", "out_of_bounds", 0, 2, 33),
    ("recurse 500 1xi32 --stack 1K", "stack_overflow", 0, 0, 0),
    ("recurse -1 1xi32", "stack_overflow", 0, 0, 0),
    ("call null 1xi32", "bad_call", 0, 0, 43),
    ("call_data 4xi32", "bad_call", 0, 0, 47),
    ("trap --block 8", "trap", 0, 3, 52),
    ("failed_assert 5 --block 6", "trap", 0, 5, 56),
    ("deadlock 1xi32 --block 128", "deadlock", 0, 0, 61),
];

fn kernels(target: &str, flags: &str) -> std::path::PathBuf {
    Compile::file("faults/faults.hip").target(target).flags(flags).build()
}

fn launch(object: &Path, line: &str) -> Ran {
    hiprun().arg(object).args(["--timeout", "1m", "-k"]).args(line.split(' ')).run()
}

fn matches_on_every_family(flags: &str, snapshot: &str) {
    for target in FAMILIES {
        let (object, mut transcript) = (kernels(target, flags), String::new());
        for (line, ..) in LAUNCHES {
            let ran = launch(&object, line).exits(3);
            writeln!(transcript, "$ hiprun faults.co -k {line}\n{}{}", ran.stdout, ran.stderr)
                .unwrap();
        }
        println!("{target}");
        assert_data_eq!(
            transcript,
            Data::read_from(&root().join("tests/kernels/faults").join(snapshot), None)
        );
    }
}

#[test]
#[ignore = "needs clang"]
fn reports_with_line_tables() {
    matches_on_every_family("-g", "with-lines.txt");
}

#[test]
#[ignore = "needs clang"]
fn reports_without_line_tables() {
    matches_on_every_family("", "without-lines.txt");
}

#[test]
#[ignore = "needs clang"]
fn json_has_the_fault_before_the_summary() {
    for (target, flags) in [("gfx942", "-g -O0"), ("gfx1100", "-gline-tables-only")] {
        let object = kernels(target, flags);
        for (line, kind, block, thread, source_line) in LAUNCHES {
            // -O0 makes every stack dynamic, and there a stray index looks like a larger frame.
            if flags.contains("-O0") && line.starts_with("write_past_stack") {
                continue;
            }
            let ran = launch(&object, &format!("{line} --json")).exits(3);
            let lines = ran.json_lines();
            let [.., fault, summary] = lines.as_slice() else { panic!("{ran}") };
            assert!(fault["type"] == "fault" && summary["type"] == "summary", "{ran}");
            assert!(
                fault["kind"] == kind && fault["block"] == block && fault["thread"] == thread,
                "{ran}"
            );
            assert!(
                fault["file"].as_str().is_some_and(|file| file.ends_with("faults.hip")),
                "{ran}"
            );
            // Which line of a function first touches its frame is the compiler's choice.
            assert!(fault["line"] == source_line || kind == "stack_overflow", "{ran}");
            assert!(ran.stderr.contains(fault["message"].as_str().unwrap()), "{ran}");
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn the_same_kernels_are_silent_within_bounds() {
    for target in FAMILIES {
        let object = kernels(target, "");
        for line in [
            "write_past_argument 256xi32 --grid 4 --block 64",
            "read_past_global 8xi32 --block 8",
            "write_past_shared 1xi32 --block 16,2",
            "write_past_stack 0",
            "recurse 5 3xi32 --block 3",
            "failed_assert 6 --block 6",
            "deadlock 1xi32=1 --block 128",
        ] {
            assert_eq!(launch(&object, line).exits(0).stderr, "", "{target} {line}");
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn a_dump_keeps_the_output_and_the_fault() {
    let folder = temp_dir();
    let dump = folder.path().join("trap.dump");
    launch(&kernels("gfx942", "-g"), &format!("trap --block 8 --dump {}", dump.display())).exits(3);
    hiprun()
        .arg("decode")
        .arg(dump)
        .run()
        .exits(3)
        .prints("before the trap\n")
        .says("faults.hip:52");
}

#[test]
#[ignore = "needs clang"]
fn a_report_does_without_the_source_file() {
    let object = kernels("gfx942", "-g -fdebug-compilation-dir=/absent");
    launch(&object, "trap --block 8").exits(3).says("faults.hip:52").says("block 0, thread 3");
}

#[test]
#[ignore = "needs clang"]
fn the_excerpt_is_right_for_any_line_end_and_encoding() {
    let folder = temp_dir();
    let source = folder.path().join("k.hip");
    for (end, accent) in [("\r\n", "é".as_bytes()), ("\r", b"e"), ("\n", b"\xe9")] {
        let start = format!("__global__ void k(int *p, int *q) {{{end}{end}/*");
        let text = [start.as_bytes(), accent, b"*/ *p = 1;", end.as_bytes(), b"}"];
        std::fs::write(&source, text.concat()).unwrap();
        let ran = hiprun().arg(&source).args(["null", "null"]).run().exits(3);
        ran.says("*/ *p = 1;\n  |          ^ block 0");
    }
}

#[test]
#[ignore = "needs clang"]
fn code_without_a_line_gets_no_advice_to_add_line_tables() {
    let source = r#"#include <hiprun.h>
        __global__ void k(int *p, int *q, int c) {
          if (c) { q[c] = 1;
            *p = 7;
          } else { q[9] += c + 5;
            *p = 7;
          }
        }"#;
    let object = Compile::text("merged.hip", source).flags("-g").build();
    let ran = launch(&object, "k null 10xi32 1").exits(3).says("`-O0`");
    assert!(!ran.stderr.contains("`-g`"), "{ran}");
}

#[test]
#[ignore = "needs clang"]
fn a_read_past_a_constant_table_names_it() {
    let source = r#"#include "kit.h"
        __constant__ int table[3] = {1, 2, 3};
        __global__ void k(int *out) { *out = table[threadIdx.x]; }"#;
    let object = Compile::text("constant.hip", source).build();
    launch(&object, "k 1xi32 --block 3").exits(0);
    launch(&object, "k 1xi32 --block 4")
        .exits(3)
        .says("offset 12 of global `table`, which has 12 bytes");
}

#[test]
#[ignore = "needs clang"]
fn a_deep_stack_gets_the_line_that_hip_needs() {
    for target in ["gfx942", "gfx1100"] {
        let object = kernels(target, "");
        let run = |more: &str| launch(&object, &format!("recurse {more}"));
        let deep = run("200 1xi32 --json").exits(0);
        let peak = deep.json_lines()[0]["stack_peak"].as_u64().unwrap();
        let deep =
            deep.says(&format!("hipDeviceSetLimit(hipLimitStackSize, {peak});")).says("no bound");
        assert!((1025..16384).contains(&peak) && !deep.stderr.contains("ROCm"), "{deep}");

        run(&format!("200 1xi32 --stack {peak}")).exits(0);
        run(&format!("201 1xi32 --stack {peak}")).exits(3).says("stack_overflow").says("`--stack`");
        run("2000 1xi32").exits(0).says("ROCm up to 6.3 silently cuts");
        run("1 1xi32 --stack 1G").exits(2).says(target);
        assert_eq!(run("2000 1xi32 -q").exits(0).stderr, "");
    }
}

#[test]
#[ignore = "needs clang"]
fn a_wrong_guess_in_a_v4_object_is_a_named_overflow() {
    // Clang 17 leaves the descriptor's dynamic-stack bit, bit 3 of byte 57, clear in v4; later ones set it.
    let mut file = std::fs::read(kernels("gfx90a", "-mcode-object-version=4")).unwrap();
    let parsed = hiprun_object::Object::parse(file.clone()).unwrap();
    let address = parsed.symbol("_Z7recurseiPi.kd").unwrap().address;
    let descriptor = parsed.read(address, 64).unwrap();
    let at = file.windows(64).position(|bytes| bytes == descriptor);
    file[at.unwrap() + 57] &= !8;
    let folder = temp_dir();
    let object = folder.path().join("v4.co");
    std::fs::write(&object, file).unwrap();
    launch(&object, "recurse 10 1xi32").exits(0);
    launch(&object, "recurse 5000 1xi32")
        .exits(3)
        .says("stack_overflow")
        .says("-mcode-object-version=5");
}
