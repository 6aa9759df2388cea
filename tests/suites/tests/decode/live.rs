//! Launches on the emulator: their origins, and their dumps.

use std::os::unix::process::CommandExt;
use std::path::Path;

use hiprun_suites::rocm::clang_hip;
use hiprun_suites::*;

use crate::Folder;

/// The lines of `decode/who.hip` for these threads, labelled and in order.
fn labelled(blocks: std::ops::Range<usize>, threads: std::ops::Range<usize>) -> String {
    let mut text = String::new();
    for block in blocks {
        for thread in threads.clone() {
            let start =
                |line| format!("[block {block}, thread {thread}, who.hip:{line}] {block} {thread}");
            text += &format!("{} 0 line 14\n", start(14));
            for call in 1..=(block + thread) % 3 {
                text +=
                    &format!("{} {call} line 9 {}\n", start(9), &"of a function"[thread % 13..]);
            }
        }
    }
    text
}

fn knows_its_threads(object: &Path) {
    let folder = Folder::new();
    folder.write("k.co", std::fs::read(object).unwrap());
    let run = |flags: &str| {
        folder.hiprun(&format!("k.co --grid 2,2 --block 35,2 {flags}")).run().exits(0)
    };
    let (all, some) = (labelled(0..4, 0..70), labelled(3..4, 62..66));
    let only = "--sort --ids --only block=3,thread=62..66";
    for jobs in [1, 4] {
        run(&format!("--sort --ids -j {jobs}")).prints(&all);
    }
    run(only).prints(&some);
    assert_eq!(sorted_lines(&run("--ids").stdout_bytes), sorted_lines(all.as_bytes()));

    let live = run("--dump dump -j 3");
    std::fs::remove_file(folder.0.path().join("k.co")).unwrap();
    folder.decode("dump").exits(0).prints(&live.stdout);
    folder.decode("dump --sort --ids").exits(0).prints(&all);
    folder.decode(&format!("dump {only}")).exits(0).prints(&some);
}

#[test]
#[ignore = "needs clang"]
fn buffered_lines_know_their_thread_live_and_after_the_object_is_gone() {
    for (target, level) in [("gfx942", "-O3"), ("gfx1100", "-O0")] {
        let compile = Compile::file("decode/who.hip").target(target).flags(level);
        knows_its_threads(&compile.flags("-gline-tables-only").build());
    }
}

#[test]
#[ignore = "needs clang and ROCm"]
fn hostcall_lines_know_their_thread_live_and_after_the_object_is_gone() {
    let flags = "-DHOSTCALL -gline-tables-only";
    knows_its_threads(&clang_hip(CLANG, "decode/who.hip", "gfx942", flags));
}

fn with_hello() -> Folder {
    let folder = Folder::new();
    folder.write("k.co", std::fs::read(root().join("examples/hello.co")).unwrap());
    folder
}

#[test]
fn a_replay_gives_the_same_json_and_tells_of_the_loss() {
    let folder = with_hello();
    let live =
        folder.hiprun("k.co --block 8 --printf-buffer 128 --json --dump dump").run().exits(4);
    folder.decode("dump --json").exits(4).prints(&live.stdout).says("4 records lost");
}

#[test]
fn a_disk_that_fills_up_leaves_the_old_dump_and_no_other_file() {
    let folder = with_hello();
    let mut command = folder.write("dump", "old").hiprun("k.co --block 256 --dump dump");
    let limit = libc::rlimit { rlim_cur: 4096, rlim_max: 4096 };
    // SAFETY: both calls are safe between fork and exec. Writes past the limit then fail, as on a full disk.
    unsafe {
        command.pre_exec(move || {
            libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
            libc::setrlimit(libc::RLIMIT_FSIZE, &limit);
            Ok(())
        })
    };
    let ran = command.run().exits(1).says("cannot write dump");
    assert_eq!(ran.stdout.lines().count(), 256);
    assert_eq!(folder.read("dump"), b"old");
    assert_eq!(std::fs::read_dir(&folder.0).unwrap().count(), 2);
}
