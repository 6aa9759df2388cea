//! `--profile`, on kernels whose counts can be worked out by hand.

use std::path::PathBuf;

use hiprun_suites::*;
use serde_json::Value;

use crate::{case, launch, marked_lines, object, of_type};

const TRANSPOSE: &str = "64x64xf32=iota 64x64xf32 64 --grid 2,2 --block 32,32";

fn source() -> PathBuf {
    root().join("tests/kernels/sanitize/profile.hip")
}

fn profile(target: &str, kernel: &str, launch: &str) -> Ran {
    let object = Compile::file(source()).target(target).flags("-g").build();
    hiprun()
        .arg(object)
        .args(["-k", kernel, "--profile", "--json"])
        .args(launch.split(' '))
        .run()
        .exits(0)
}

/// The start of what is said about the marked line.
fn remark(mark: &str, words: &str) -> String {
    format!("profile.hip:{}: {words}", marked_lines(&source(), mark)[0])
}

fn row(ran: &Ran, mark: &str) -> Value {
    let line = marked_lines(&source(), mark)[0];
    of_type(ran.json_lines(), "profile").into_iter().find(|row| row["line"] == line).unwrap()
}

#[test]
#[ignore = "needs clang"]
fn the_three_transposes_are_told_apart() {
    const ELEMENTS: u64 = 64 * 64;
    for (target, cache_line) in [("gfx90a", 64), ("gfx942", 128), ("gfx1100", 128)] {
        let naive = profile(target, "naive", TRANSPOSE).says(&remark("scattered", "uncoalesced"));
        // A wave of 64 has two rows of threads, which write next to each other.
        let lines = if target == "gfx1100" { ELEMENTS } else { ELEMENTS / 2 };
        assert_eq!(row(&naive, "scattered")["global_bytes_used"], 4 * ELEMENTS);
        assert_eq!(row(&naive, "scattered")["global_bytes_moved"], lines * cache_line);

        let conflicts =
            profile(target, "conflicts", TRANSPOSE).says(&remark("columns", "bank conflicts"));
        assert_eq!(row(&conflicts, "columns")["lds_extra_passes"], ELEMENTS / 32 * 31);
        assert_eq!(row(&conflicts, "columns")["global_bytes_moved"], 4 * ELEMENTS);
        assert_eq!(row(&conflicts, "rows")["lds_extra_passes"], 0);
        assert!(!conflicts.stderr.contains("uncoalesced"), "{conflicts}");

        let padded = profile(target, "padded", TRANSPOSE).says("= tile[x][y];");
        assert_eq!(row(&padded, "columns")["lds_extra_passes"], 0);
        assert!(
            !padded.stderr.contains("uncoalesced") && !padded.stderr.contains("bank"),
            "{padded}"
        );
    }
}

#[test]
#[ignore = "needs clang"]
fn doubles_scratch_and_divergence_are_named() {
    profile("gfx942", "doubles", "64xf32 --block 64").says(&remark("double", "double precision"));
    profile("gfx942", "private_array", "128xu32=iota --block 64")
        .says(&remark("scratch", "scratch memory"));
    let ran = profile("gfx942", "one_in_four", "65xu32=500 --block 64");
    ran.says(&remark("divergent", "divergence: only 25%"));
}

/// Among them are calls, waves that yield before an atomic, printf and a fault.
#[test]
#[ignore = "needs clang"]
fn instructions_add_up_to_the_summary() {
    let names = [
        "ok_recursion",
        "ok_spin_lock",
        "ok_printf",
        "ok_repeated_grid_barrier",
        "bug_barrier_under_lock",
    ];
    check_all(&names, |name| {
        let case = case(&format!("{name}.hip"));
        let lines =
            launch(&case, &object(&case, "gfx942", "-O2"), "--profile --json -j 3").json_lines();
        let total = lines.last().unwrap()["wave_instructions"].as_u64().unwrap();
        let sum: u64 =
            of_type(lines, "profile").iter().map(|row| row["instructions"].as_u64().unwrap()).sum();
        if sum == total { Ok(()) } else { Err(format!("{name}: {sum} of {total}")) }
    });
}
