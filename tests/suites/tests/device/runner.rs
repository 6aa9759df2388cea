//! hiprun as Cargo's runner, set up as the manual says.

use std::process::Command;
use std::{env, fs};

use hiprun_suites::*;

const MANUAL: &str = include_str!("../../../../docs/device.md");

#[test]
#[ignore = "needs rust-src"]
fn cargo_run_launches_the_kernel() {
    let (_, section) = MANUAL.split_once("### `cargo run`").unwrap();
    let block = |language: &str| {
        let (_, rest) = section.split_once(&format!("```{language}\n")).unwrap();
        rest.split_once("```").unwrap().0
    };
    let example =
        |file: &str| fs::read_to_string(root().join("examples/rust-kernel").join(file)).unwrap();
    let package = root().join("target/runner");
    let manifest = example("Cargo.toml").replace("[lib]\ncrate-type = [\"cdylib\"]\n", "");
    let source = example("src/lib.rs").replace("#![no_std]", "#![no_std]\n#![no_main]");
    for (file, text) in [
        ("Cargo.toml", &*manifest),
        ("Cargo.lock", &example("Cargo.lock")),
        ("src/main.rs", &source),
        (".cargo/config.toml", block("toml")),
    ] {
        let path = package.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    let mut shell = Command::new("sh");
    let folder = hiprun_path().parent().unwrap().display();
    shell.env("PATH", format!("{folder}:{}", env::var("PATH").unwrap()));
    let library = tool_dir("rust-src").join("lib/rustlib/src/rust/library");
    if library.exists() {
        shell.env("__CARGO_TESTS_ONLY_SRC_ROOT", library.canonicalize().unwrap());
    }
    shell.env("HIPRUN_DEVICE", "emu").env_remove("RUSTFLAGS");
    shell.current_dir(package).args(["-ec", block("sh")]);
    let ran = shell.run().exits(0);
    assert!(ran.stdout.ends_with("3 steps of 2.5 make 7.50\n"), "{ran}");
}
