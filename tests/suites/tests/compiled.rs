//! What compiled code does in its own way: loads, stores, the ends of allocations, and registers.

use std::process::Command;

use hiprun_suites::*;

fn sorted(text: &[u8]) -> Vec<String> {
    let mut lines = Vec::from_iter(String::from_utf8_lossy(text).lines().map(str::to_owned));
    lines.sort();
    lines
}

fn bounds(target: &str, arguments: &str) -> Command {
    let mut command = hiprun();
    command.arg(Compile::file("compiled/bounds.hip").target(target).flags("-O2").build());
    command.args(arguments.split(' ')).args(["--block", "64"]);
    command
}

/// Each of 64 threads prints so many hashes.
fn agrees_with_a_host_build(name: &str, hashes: usize, flags: &str) {
    let source = root().join(format!("tests/kernels/compiled/{name}.hip"));
    let key = [&std::fs::read(&source).unwrap()[..], include_bytes!("../../kernels/kit.h")];
    let host = cached(name, &key, |path| {
        let mut clang = Command::new(CLANG);
        clang
            .args("--driver-mode=g++ -x c++ -std=c++17 -w -I".split(' '))
            .arg(root().join("tests/kernels"));
        clang.arg(&source).arg("-o").arg(path).run().exits(0);
    });
    let expected = sorted(&Command::new(host).args(["--block", "64"]).output().unwrap().stdout);
    assert_eq!(expected.len(), hashes * 64);
    for target in ["gfx942", "gfx1100"] {
        let object = Compile::file(&source).target(target).flags(flags).build();
        for level in SIMD_LEVELS {
            let mut command = hiprun();
            command.env("HIPRUN_SIMD", level).env("HIPRUN_WARM_UP", "0");
            let ran = command.arg(&object).args(["--block", "64"]).run().exits(0);
            assert_eq!(sorted(ran.stdout.as_ref()), expected, "{target} at {level}");
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn accesses_of_every_size_and_pattern_agree_with_a_host_build() {
    agrees_with_a_host_build("accesses", 14, "-O1");
}

#[test]
#[ignore = "needs clang"]
fn registers_that_are_read_later_agree_with_a_host_build() {
    agrees_with_a_host_build("registers", 5, "-O2");
}

#[test]
#[ignore = "needs clang"]
fn a_hot_loop_faults_at_the_first_word_past_the_end() {
    for (target, level) in
        [("gfx942", "avx2"), ("gfx942", "avx512"), ("gfx1100", "avx2"), ("gfx1100", "avx512")]
    {
        let run = |arguments: &str| bounds(target, arguments).env("HIPRUN_SIMD", level).run();
        for (kernel, thread) in [("load", 63), ("store", 63), ("uniform", 0), ("shared", 63)] {
            run(&format!("-k {kernel} 319xu32 256 0")).exits(0);
            let ran = run(&format!("-k {kernel} 319xu32 257 0")).exits(3);
            ran.says("at offset 1276").says(&format!("thread {thread}"));
        }
        run("-k leaps 319xu32 257 0").exits(0);
        run("-k leaps 319xu32 257 1073741824").exits(3).says("thread 63");
    }
}

#[test]
#[ignore = "needs clang"]
fn an_atomic_on_the_last_byte_may_use_its_whole_word() {
    for target in ["gfx942", "gfx1100"] {
        for checks in ["-q", "--sanitize"] {
            bounds(target, "-k narrow 5xu8 5 --show 0")
                .arg(checks)
                .run()
                .exits(0)
                .prints("0 0 0 0 64\n");
        }
        bounds(target, "-k narrow 4xu8 5").run().exits(3).says("out-of-bounds");
        bounds(target, "-k whole_word 7xu8").run().exits(3).says("out-of-bounds");
    }
}

#[test]
#[ignore = "needs clang"]
fn a_buffer_of_format_0_earns_a_warning() {
    let run = |flags: u32| {
        bounds("gfx942", &format!("-k unbound 2xu32=7 {flags} --show 0")).run().exits(0)
    };
    run(0).prints("0 7\n").says("descriptor of format 0");
    assert_eq!(run(0x20000).prints("7 7\n").stderr, "");
}
