//! The command keeps what the last release promised. The crate in `tests/interface` holds the libraries to it.

use std::process::Command;

use hiprun_suites::*;

#[test]
#[ignore = "needs clang"]
fn the_command_keeps_its_flags_exit_codes_and_json_keys() {
    let mut python = Command::new("python3");
    python.arg(root().join("tests/interface/command.py")).arg("check").arg(hiprun_path());
    let ran = python.run().exits(0);
    let facts: usize = ran.stdout.split(' ').next().unwrap().parse().unwrap();
    assert!(facts > 500, "the record was not read: {ran}");
}
