//! Time limits, Ctrl-C, and what a terminal shows meanwhile.

use std::fs::File;
use std::io::Read;
use std::os::fd::FromRawFd;
use std::process::{Child, Command, Stdio};

use hiprun_suites::{Compile, Ran, Run, hiprun, temp_dir};

/// A kernel that prints and never ends.
fn spin(flags: &str) -> Command {
    let mut command = hiprun();
    command
        .arg(Compile::file("faults/faults.hip").flags(flags).build())
        .args(["-k", "spin", "1xi32"]);
    command
}

/// A pseudo-terminal: the end that shows the text, and the end that a program writes to.
fn terminal() -> (File, File) {
    let (mut screen, mut program) = (0, 0);
    // SAFETY: the last three arguments may be null, and nothing else owns the two new descriptors.
    unsafe {
        let opened = libc::openpty(
            &mut screen,
            &mut program,
            std::ptr::null_mut(),
            std::ptr::null(),
            std::ptr::null(),
        );
        assert_eq!(opened, 0);
        (File::from_raw_fd(screen), File::from_raw_fd(program))
    }
}

fn read_until(screen: &mut File, wanted: &str) -> String {
    let (mut seen, mut piece) = (Vec::new(), [0; 4096]);
    while !String::from_utf8_lossy(&seen).contains(wanted) {
        let length = screen.read(&mut piece).unwrap_or(0);
        assert!(length > 0, "no {wanted:?} in {:?}", String::from_utf8_lossy(&seen));
        seen.extend(&piece[..length]);
    }
    String::from_utf8_lossy(&seen).into_owned()
}

fn send(child: &Child, signal: i32) {
    // SAFETY: the child has not been waited for, so the id is still its own.
    assert_eq!(unsafe { libc::kill(child.id() as i32, signal) }, 0);
}

#[test]
#[ignore = "needs clang"]
fn a_time_limit_keeps_the_output_and_says_where_the_waves_were() {
    let folder = temp_dir();
    let dump = folder.path().join("spin.dump");
    let ran = spin("-g")
        .args(["--timeout", "1s", "--block", "65", "--show", "0", "--dump"])
        .arg(&dump)
        .run();
    let lines = "spinning\n".repeat(65);
    let ran = ran.exits(124).prints(&lines).says("time limit of 1s").says("2 waves were here");
    let ran = ran.says("faults.hip:67").says("no buffer was shown");
    assert!(!ran.stderr.contains(['\x1b', '\r']), "a pipe gets no colour and no progress: {ran}");
    hiprun().arg("decode").arg(&dump).run().exits(4).prints(&lines).says("time limit");
}

#[test]
#[ignore = "needs clang"]
fn a_flood_that_is_stopped_shows_only_whole_lines() {
    let source = r#"#include "kit.h"
        __global__ void k() { for (u32 n = 1;; n++) printf("%u %s %u\n", n, "is half of", 2 * n); }"#;
    let object = Compile::text("endless.hip", source).build();
    let options = ["--grid=4", "--block=256", "--timeout=300ms"];
    let ran = hiprun().arg(object).args(options).run().exits(124);
    assert!(ran.stderr.matches("warning").count() <= 1, "{}", ran.stderr);
    assert!(!ran.stdout.is_empty());
    for line in ran.stdout.lines() {
        let n: u32 = line.split(' ').next().unwrap().parse().unwrap();
        assert!(n > 0 && line == format!("{n} is half of {}", 2 * n), "{line}");
    }
}

#[test]
#[ignore = "needs clang"]
fn a_terminal_shows_progress_and_ctrl_c_keeps_the_output() {
    a_signal_keeps_the_output(libc::SIGINT, 130);
}

#[test]
#[ignore = "needs clang"]
fn sigterm_keeps_the_output() {
    a_signal_keeps_the_output(libc::SIGTERM, 143);
}

fn a_signal_keeps_the_output(signal: i32, code: i32) {
    let (mut screen, program) = terminal();
    let mut command = spin("");
    command
        .args(["--timeout", "1m"])
        .env("TERM", "xterm")
        .env_remove("NO_COLOR")
        .stdout(Stdio::piped());
    let child = command.stderr(program).spawn().unwrap();
    // Drops our copy of the program's end, so that reading stops when the child ends.
    command.stderr(Stdio::null());
    read_until(&mut screen, "0/1 blocks");
    send(&child, signal);
    let shown = read_until(&mut screen, "compile with `-g`");
    assert!(shown.contains("the kernel was interrupted") && shown.contains("spin+0x"), "{shown}");
    assert!(shown.contains("\x1b[1m"), "a terminal gets colour: {shown:?}");
    Ran::new(&command, child.wait_with_output().unwrap()).exits(code).prints("spinning\n");
}
