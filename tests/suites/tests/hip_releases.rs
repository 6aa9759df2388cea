//! ROCm's releases and settings, and the stand-in's likeness to a driver.
//!
//! Real runtimes are used where conda-forge or Debian has them, and `hip/release.c` imitates the others.

use std::path::PathBuf;
use std::process::Command;

use hiprun_suites::rocm::{clang_hip, hip_library, hiprun_on_hip, host_program, over_standin};
use hiprun_suites::*;

const GREETINGS: &str = "thread 0 was here\nthread 1 was here\n";

fn shim() -> PathBuf {
    host_program("hip/release.c", "-shared -fPIC -Wl,--no-as-needed -l:libamdhip64.so.6")
}

/// The command on a runtime that answers as `release` does, which is 64 for 6.4.
fn as_release(release: u32, target: &str) -> Command {
    let mut command = hiprun_on_hip(target);
    command.env("HIPRUN_HIP_LIBRARY", shim()).env("SHIM_REAL", hip_library());
    command.env("SHIM_RELEASE", release.to_string());
    command.env("SHIM_STACK", if target == "gfx942" { "131004" } else { "262072" });
    command
}

fn hostcall(target: &str, flags: &str) -> PathBuf {
    clang_hip(CLANG, "output/hostcall.hip", target, flags)
}

/// 6.3.3, and with `HIPRUN_TEST_FULL=1` those of `tests/setup.d/old-runtimes.sh`.
#[test]
#[ignore = "needs clang, ROCm and its older runtimes"]
fn each_real_runtime_prints_and_recurses_and_survives_a_trap() {
    let mut runtimes = vec![(tool_dir("runtime"), "")];
    if is_full() {
        let old = [("6.1.0", ""), ("6.0.2", ""), ("5.2.3", "-mcode-object-version=4")];
        runtimes.extend(old.map(|(name, flags)| (tool_dir("old-runtimes").join(name), flags)));
    }
    for (root, flags) in runtimes {
        let run = |object: PathBuf, words: &str| {
            let mut command = hiprun_on_hip("gfx90a");
            command.env_remove("HIPRUN_HIP_LIBRARY").env("LD_LIBRARY_PATH", root.join("lib"));
            command.arg(object).args(words.split(' ')).run()
        };
        let build = |name: &str| Compile::file(name).target("gfx90a").flags(flags).build();
        run(build("output/print.hip"), "-k fill 1xi32 2 --show 0")
            .exits(0)
            .prints("line 0\nline 1\n7\n");
        run(hostcall("gfx90a", flags), "-k trap").exits(3).prints("before\n");
        // Code object v4 has no dynamic stack.
        if flags.is_empty() {
            run(build("hip/stack.hip"), "-k recurse --stack 40000 300")
                .exits(0)
                .prints("sum 45150\n");
        }
    }
}

#[test]
#[ignore = "needs ROCm"]
fn a_launch_that_blocks_is_served_and_can_be_stopped() {
    let cases = [
        ("HIP_LAUNCH_BLOCKING", "1", "lines 1", 0, "0 0 0\n"),
        ("AMD_SERIALIZE_KERNEL", "3", "lines 1", 0, "0 0 0\n"),
        ("HIP_LAUNCH_BLOCKING", "1", "trap", 3, "before\n"),
        ("AMD_SERIALIZE_KERNEL", "2", "hang 1xi32 --timeout 2s", 124, "before\n"),
    ];
    for (name, value, words, code, text) in cases {
        let mut command = hiprun_on_hip("gfx942");
        command.env(name, value).arg(hostcall("gfx942", "")).arg("-k").args(words.split(' '));
        command.run().exits(code).prints(text);
    }
}

#[test]
#[ignore = "needs ROCm"]
fn rocm_5_opens_although_it_says_nothing_of_atomics() {
    let ran = as_release(57, "gfx942").arg(hostcall("gfx942", "")).args(["-k", "lines", "1"]).run();
    ran.exits(0).prints("0 0 0\n");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_large_frame_gets_a_stack_within_the_bounds_of_6_4() {
    for (target, words, stack) in [("gfx942", 17_000, 130_992), ("gfx1100", 40_000, 262_064)] {
        let source = Compile::file("hip/large_frame.hip").flags(&format!("-DWORDS={words}"));
        let mut command = as_release(64, target);
        command.env("HSA_STANDIN_TRACE", "1").arg(source.target(target).build()).arg("0");
        command.run().exits(0).prints("6\n").says(&format!("stack {stack}\n"));
    }
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_lasting_error_of_hip_7_is_a_fault_with_its_output_and_dump() {
    let folder = temp_dir();
    let dump = folder.path().join("d");
    let cases = [
        ("fault", 700, "memory fault in the page of 0x1000"),
        ("fault", 999, "memory fault in the page of 0x1000"),
        ("end_well", 719, "HIP error 719"),
        ("end_well", 218, "HIP error 218"),
        ("end_well", 1, "HIP error 1)"),
    ];
    for (kernel, code, message) in cases {
        let mut command = as_release(70, "gfx942");
        command.env("SHIM_ERROR", code.to_string()).arg(Compile::file("hip/endings.hip").build());
        command.args(["-k", kernel, "--block", "2", "--dump"]).arg(&dump);
        command.run().exits(3).prints(GREETINGS).says(message);
        hiprun().arg("decode").arg(&dump).run().exits(3).prints(GREETINGS).says(message);
    }
}

#[test]
#[ignore = "needs ROCm"]
fn the_library_is_looked_for_in_the_users_order() {
    let folder = temp_dir();
    let place = |name: &str| {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.with_file_name("")).unwrap();
        path
    };
    for name in ["first/libamdhip64.so.5", "root/lib64/libamdhip64.so.5"] {
        std::os::unix::fs::symlink(shim(), place(name)).unwrap();
    }
    for name in ["second/libamdhip64.so.7", "broken/lib/libamdhip64.so.7"] {
        std::fs::write(place(name), "no library").unwrap();
    }
    let devices = |name: &str, value: std::ffi::OsString| {
        let mut command = as_release(63, "gfx942");
        command.env_remove("HIPRUN_HIP_LIBRARY").env_remove("ROCM_PATH");
        command.env(name, value).arg("devices");
        command
    };
    let finds_gpu = |command: &mut Command| command.run().exits(0).stdout.starts_with("hip:0");
    let list = |names: [&str; 2]| {
        std::env::join_paths(names.map(|name| folder.path().join(name))).unwrap()
    };
    assert!(finds_gpu(&mut devices("LD_LIBRARY_PATH", list(["first", "second"]))));
    assert!(!finds_gpu(&mut devices("LD_LIBRARY_PATH", list(["second", "first"]))));
    assert!(finds_gpu(&mut devices("ROCM_PATH", folder.path().join("root").into())));

    let mut broken = devices("ROCM_PATH", folder.path().join("broken").into());
    assert!(!finds_gpu(&mut broken));
    let preloaded = std::env::join_paths([rocm::standin(), &hip_library()]).unwrap();
    assert!(finds_gpu(broken.env("LD_PRELOAD", preloaded)));
}

#[test]
#[ignore = "needs ROCm"]
fn the_stand_in_runs_no_more_waves_than_it_advertises() {
    let mut command = hiprun_on_hip("gfx942");
    command
        .arg(hostcall("gfx942", ""))
        .args(["-k", "lines", "1", "--grid", "300", "--block", "65"]);
    assert_eq!(command.run().exits(0).stdout.lines().count(), 300 * 65);
}

#[test]
#[ignore = "needs clang and ROCm"]
fn the_stand_in_catches_an_overrun_by_one_element() {
    let source = "#include \"kit.h\"\n__global__ void k(int *p, int at) { p[at] = 1; }";
    let object = Compile::text("overrun.hip", source).build();
    let store = |at: &str| hiprun_on_hip("gfx942").arg(&object).args(["4xi32", at]).run();
    store("3").exits(0);
    store("4").exits(3).says("memory fault");
}

#[test]
#[ignore = "needs ROCm"]
fn the_stand_in_has_pitched_allocations() {
    let mut program = Command::new(host_program("hip/pitch.c", "-l:libamdhip64.so.6"));
    over_standin(&mut program, "gfx942").run().exits(0).prints("status 0, pitch 256, allocated\n");
}
