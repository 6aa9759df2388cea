//! SIGINT, SIGTERM and SIGHUP, at any moment.

use std::io::Read;
use std::time::{Duration, Instant};

use hiprun_suites::*;

use crate::{Counters, Running, launch, names_in, replay, script};

const SIGNALS: [i32; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];

/// `HIPRUN_TEST_FULL=1` sends each signal 200 times.
#[test]
#[ignore = "needs clang"]
fn a_signal_at_a_random_moment_leaves_a_dump_with_all_that_was_shown() {
    let words = "lines 4 --grid 12 --block 256 --dump d";
    let folder = temp_dir();
    launch(&folder, words).run().exits(0);
    let started = Instant::now();
    launch(&folder, words).run().exits(0);
    let whole_run = started.elapsed();

    let times = if is_full() { 200 } else { 8 };
    let mut random = rng(12);
    let mut dumps = 0;
    for signal in SIGNALS.repeat(times) {
        let folder = temp_dir();
        let shown = tempfile::NamedTempFile::new().unwrap();
        let mut command = launch(&folder, words);
        command.stdout(shown.reopen().unwrap()).stderr(std::process::Stdio::piped());
        let child = command.spawn().unwrap();
        std::thread::sleep(whole_run.mul_f64(1.1 * random.f64()));
        // SAFETY: the child has not been waited for, so the id is still its own.
        unsafe { libc::kill(child.id().cast_signed(), signal) };
        let ran = Ran::new(&command, child.wait_with_output().unwrap());
        let shown = std::fs::read_to_string(shown).unwrap();
        // Before the launch there is nothing to keep.
        if ran.code == -signal {
            assert!(shown.is_empty() && names_in(&folder).is_empty(), "{ran}");
            continue;
        }
        assert!([0, 128 + signal].contains(&ran.code), "{ran}");
        assert_eq!(names_in(&folder), ["d"], "{ran}");
        Counters::of(&shown);
        let replayed = replay(&folder.path().join("d")).prints(&shown);
        assert!(
            [0, 4].contains(&replayed.code) && !replayed.stderr.contains("cut short"),
            "{replayed}"
        );
        dumps += 1;
    }
    assert!(dumps > times, "only {dumps} signals came after the launch");
}

/// The dump goes to a named pipe, so that it is surely being written when the signal comes.
#[test]
#[ignore = "needs clang"]
fn a_signal_while_the_dump_is_written_costs_neither_it_nor_the_output() {
    for signal in SIGNALS {
        let folder = temp_dir();
        script(&folder, "mkfifo pipe").run().exits(0);
        let words = "lines 20 --block 256 --sort --dump pipe";
        let mut running = Running::start(launch(&folder, words));
        let mut pipe = std::fs::File::open(folder.path().join("pipe")).unwrap();
        running.signal(signal);
        std::thread::sleep(Duration::from_millis(300));
        let mut dump = Vec::new();
        pipe.read_to_end(&mut dump).unwrap();
        assert_eq!(Counters::of(&running.end().exits(128 + signal).stdout), 20 * 256);
        std::fs::write(folder.path().join("d"), dump).unwrap();
        assert_eq!(Counters::of(&replay(&folder.path().join("d")).exits(0).stdout), 20 * 256);
    }
}

#[test]
#[ignore = "needs clang"]
fn a_signal_is_obeyed_although_the_reader_takes_nothing() {
    let folder = temp_dir();
    let mut running = Running::start(launch(&folder, "endless_long --block 256 --dump d"));
    let first = running.line();
    running.signal(libc::SIGTERM);
    running.child.wait().unwrap();
    let shown = first + &running.end().exits(143).says("the reader took no more").stdout;
    assert!(replay(&folder.path().join("d")).exits(4).stdout.starts_with(&shown));
    assert_eq!(names_in(&folder), ["d"]);
}

#[test]
#[ignore = "needs clang"]
fn a_hangup_is_ignored_under_nohup() {
    let folder = temp_dir();
    let words = r#"exec nohup "$HIPRUN" "$KERNELS" -k hang 1xi32 str=x --timeout 1s"#;
    let mut running = Running::start(script(&folder, words));
    running.line();
    running.signal(libc::SIGHUP);
    running.end().exits(124);
}

#[test]
#[ignore = "needs clang"]
fn a_signal_during_compilation_leaves_no_scratch_folder() {
    let folder = temp_dir();
    let scratch = temp_dir();
    // The compiler waits for this header for as long as we hold it open.
    script(&folder, r#"mkfifo slow.h; echo '#include "slow.h"' >k.hip"#).run().exits(0);
    let mut command = hiprun();
    command
        .current_dir(&folder)
        .env("TMPDIR", scratch.path())
        .args(["build", "k.hip", "-o", "k.co"]);
    let mut running = Running::start(command);
    let header = std::fs::File::create(folder.path().join("slow.h")).unwrap();
    running.signal(libc::SIGTERM);
    running.child.wait().unwrap();
    drop(header);
    running.end().exits(-libc::SIGTERM);
    assert_eq!(names_in(&scratch), [""; 0]);
    assert_eq!(names_in(&folder), ["k.hip", "slow.h"]);
}
