//! The checkers and the profile under `hiprun exec`.

use std::path::PathBuf;

use hiprun_suites::*;
use serde_json::Value;

use crate::{marked_lines, of_type};

fn source() -> PathBuf {
    root().join("tests/kernels/sanitize/program.hip")
}

/// The run, and the lines of its `--report`.
fn exec(options: &str, mistake: &str) -> (Ran, Vec<Value>) {
    let folder = temp_dir();
    let report = folder.path().join("report");
    let mut command = hiprun();
    command.env("XDG_CACHE_HOME", root().join("target/cache"));
    command.arg("exec").args(options.split(' ')).arg("--report").arg(&report);
    let ran = command.arg("--").arg(source()).arg(mistake).run();
    let text = std::fs::read_to_string(report).unwrap_or_default();
    (ran, text.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
}

#[test]
#[ignore = "needs clang"]
fn a_finding_is_shown_once_for_all_launches() {
    exec("--sanitize", "none").0.exits(0);
    let (ran, lines) = exec("--sanitize", "race");
    let ran = ran.exits(4).says("1 finding, seen");
    assert_eq!(ran.stderr.matches("error[race]").count(), 1, "{ran}");
    let findings = of_type(lines, "finding");
    assert_eq!(findings.len(), 1);
    assert_eq!(findings[0]["places"][0]["line"], marked_lines(&source(), "plain")[0]);
    exec("--sanitize --allow race:program.hip", "race").0.exits(0);
}

#[test]
#[ignore = "needs clang"]
fn what_no_copy_wrote_is_unset() {
    let line = marked_lines(&source(), "accumulate")[0];
    let (ran, _) = exec("--sanitize=uninit", "uninit");
    ran.exits(4)
        .says(&format!("program.hip:{line}"))
        .says("loaded from offset 0 of")
        .says("hipMalloc");
    exec("--sanitize", "short-copy")
        .0
        .exits(4)
        .says("loaded from offset 128 of")
        .says("argument 0");
}

#[test]
#[ignore = "needs clang"]
fn profiles_are_summed_by_kernel() {
    let (ran, lines) = exec("--profile", "none");
    let ran = ran.exits(0);
    assert_eq!(ran.stderr.matches("summed over 3 launches").count(), 2, "{ran}");
    let line = marked_lines(&source(), "accumulate")[0];
    let row = of_type(lines, "profile").into_iter().find(|row| row["line"] == line).unwrap();
    assert_eq!(row["global_bytes_used"], 3 * 3 * 128 * 4);
}
