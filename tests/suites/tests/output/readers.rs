//! Readers who pause, and readers who leave.

use std::time::{Duration, Instant};

use hiprun_suites::*;

use crate::{Counters, Running, hostcall_kernels, launch, replay};

/// What the command prints to a reader who takes one line, pauses, and takes the rest.
fn read_with_a_pause(command: std::process::Command, pause: Duration) -> String {
    let mut running = Running::start(command);
    let first = running.line();
    std::thread::sleep(pause);
    first + &running.end().exits(0).stdout
}

#[test]
#[ignore = "needs ROCm"]
fn waves_that_wait_for_a_reader_are_no_deadlock() {
    let launches =
        [("lines 1 --grid 120 --block 256", 120 * 256), ("steps 1500 --block 128", 1500)];
    check_all(&launches, |(words, lines)| {
        let mut command = hiprun();
        command.arg(hostcall_kernels()).arg("-k").args(words.split(' '));
        assert_eq!(Counters::of(&read_with_a_pause(command, Duration::from_secs(3))), *lines);
        Ok(())
    });
}

/// Had the pause counted, the kernel would be stopped as soon as the reader goes on.
#[test]
#[ignore = "needs clang"]
fn a_readers_pause_does_not_count_towards_the_time_limit() {
    let folder = temp_dir();
    let started = Instant::now();
    let mut running = Running::start(launch(&folder, "endless_long --block 64 --timeout 2s"));
    running.line();
    let before_the_pause = started.elapsed();
    std::thread::sleep(Duration::from_secs(3));
    running.end().exits(124).says("time limit of 2s");
    // Up to a second may pass before the pipe is full.
    assert!(started.elapsed() > Duration::from_secs(4), "the first line took {before_the_pause:?}");
}

#[test]
#[ignore = "needs clang"]
fn a_reader_who_leaves_ends_the_run_quietly() {
    let folder = temp_dir();
    for words in ["endless --block 256", "endless_strings --block 256 --json", "hang 1xi32 str=x"] {
        let mut running = Running::start(launch(&folder, words));
        running.line();
        running.leave();
        assert_eq!(running.end().exits(0).stderr, "");
    }
}

#[test]
#[ignore = "needs clang"]
fn a_reader_who_leaves_costs_no_file() {
    let folder = temp_dir();
    let dump = folder.path().join("d");
    let mut running = Running::start(launch(&folder, "fill 1xi32 20000 --save 0=out --dump d"));
    running.leave();
    running.end().exits(0);
    assert_eq!(std::fs::read(folder.path().join("out")).unwrap(), [7, 0, 0, 0]);
    assert_eq!(replay(&dump).exits(0).stdout.lines().count(), 20_000);

    let mut running = Running::start(launch(&folder, "hang 1xi32 str=x --dump d"));
    let line = running.line();
    running.leave();
    running.end().exits(0).says("the dump ends there");
    replay(&dump).exits(4).prints(&line).says("was stopped");
}
