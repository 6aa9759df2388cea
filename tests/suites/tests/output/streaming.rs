//! Lines come while the kernel runs, whole, and in memory that does not grow.

use hiprun_suites::*;

use crate::{Counters, Running, kernels, launch, replay, script, thousand_digits};

#[test]
#[ignore = "needs clang"]
fn a_kernel_that_hangs_has_shown_its_line_when_it_is_killed() {
    let folder = temp_dir();
    for flags in ["", " --ids", " --json"] {
        let mut running = Running::start(launch(&folder, &format!("hang 1xi32 str=now{flags}")));
        assert!(running.line().contains("before the hang: now"));
        running.signal(libc::SIGKILL);
        running.end().exits(-libc::SIGKILL);
    }
}

fn no_line_is_half_written(mut command: std::process::Command, lines: usize) {
    command.args(["-k", "endless_strings", "--grid", "3", "--block", "200"]);
    let mut running = Running::start(command);
    let mut counters = Counters::default();
    let digits = thousand_digits();
    for _ in 0..lines {
        let line = running.line();
        let (thread, count, text) = counters.add(&line);
        assert_eq!(text, &digits[1000 - (thread + count) as usize % 61..]);
    }
}

#[test]
#[ignore = "needs clang"]
fn no_line_is_half_written_on_the_emulator() {
    for (target, level) in [("gfx942", "-O3"), ("gfx1100", "-O0")] {
        let mut command = hiprun();
        command.arg(Compile::file("output/print.hip").target(target).flags(level).build());
        no_line_is_half_written(command, 10_000);
    }
}

#[test]
#[ignore = "needs clang and ROCm"]
fn no_line_is_half_written_on_hip() {
    let mut command = rocm::hiprun_on_hip("gfx942");
    command.arg(kernels());
    no_line_is_half_written(command, 20_000);
}

/// With so little address space, the buffer has 64 MiB, and so these lines go through it more than once.
#[test]
#[ignore = "needs clang"]
fn an_endless_kernel_prints_more_than_its_buffer_holds_in_little_memory() {
    let folder = temp_dir();
    let words = r#"ulimit -v 2000000; exec "$HIPRUN" "$KERNELS" -k endless_long --block 128 --ids --dump /dev/null"#;
    let mut running = Running::start(script(&folder, words));
    let mut counters = Counters::default();
    let digits = thousand_digits();
    for _ in 0..70_000 {
        let line = running.line();
        let (label, line) = line.split_once("] ").unwrap();
        let (thread, _, text) = counters.add(line);
        assert!(text == digits && label == format!("[block 0, thread {thread}"), "{label} {line}");
    }
    let status = std::fs::read_to_string(format!("/proc/{}/status", running.child.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    let kibibytes: u64 = peak.trim().trim_end_matches(" kB").parse().unwrap();
    assert!(kibibytes < 56 << 10, "{peak}");
}

#[test]
#[ignore = "needs clang"]
fn a_dump_replays_to_the_bytes_of_the_live_run() {
    let folder = temp_dir();
    for flags in [&[][..], &["--ids"]] {
        let live =
            launch(&folder, "lines 30 --grid 5 --block 256 --dump d").args(flags).run().exits(0);
        assert_eq!(live.stdout.lines().count(), 30 * 5 * 256);
        hiprun()
            .arg("decode")
            .arg(folder.path().join("d"))
            .args(flags)
            .run()
            .exits(0)
            .prints(&live.stdout);
    }
}

#[test]
#[ignore = "needs ROCm"]
fn packets_and_messages_keep_the_order_of_their_calls() {
    let folder = temp_dir();
    let dump = folder.path().join("d");
    let object = rocm::clang_hip(CLANG, "output/mixed.hip", "gfx942", "-mprintf-kind=buffered");
    for mut command in [hiprun(), rocm::hiprun_on_hip("gfx942")] {
        let live = command.arg(&object).args(["600", "--dump"]).arg(&dump).run().exits(0);
        assert_eq!(Counters::of(&live.stdout), 600);
        replay(&dump).exits(0).prints(&live.stdout);
    }
}

#[test]
#[ignore = "needs clang"]
fn sorting_and_folding_say_when_memory_runs_out() {
    let folder = temp_dir();
    for flag in ["--sort", "--uniq"] {
        let words = format!("ulimit -v 180000; P endless_long --block 256 -j1 {flag}");
        let ran = script(&folder, &words).env("MALLOC_ARENA_MAX", "1").run();
        ran.exits(1).prints("").says(&format!("out of memory: {flag} had to hold"));
    }
}
