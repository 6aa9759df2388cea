//! Files, pipes and raw buffers in; files and pipes out.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use hiprun_suites::*;

use crate::packets::Arg::Int;
use crate::packets::Buffer;
use crate::{Folder, dump, numbered};

const HELLO: &str = "Hello from thread %u of block %u\n";

#[test]
fn a_large_dump_gives_one_text_for_any_source_and_thread_count() {
    let (folder, (dump, text)) = (Folder::new(), numbered(30_000));
    assert!(dump.len() > 6 << 17, "large enough for many batches");
    folder.write("big", &dump);
    let reversed: String = text.split_inclusive('\n').rev().collect();
    for jobs in [1, 2, 7] {
        let ran = folder.decode(&format!("big -j {jobs}")).exits(0);
        assert!(ran.stdout == text && ran.stderr.is_empty(), "{ran}");
    }
    assert!(folder.decode_piped("- -j 3", &dump).exits(0).stdout == text);
    assert!(folder.decode("big --sort -j 3").exits(0).stdout == reversed);

    let mut command = folder.hiprun("decode big -j 2");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next();
    assert_eq!(first.unwrap().unwrap(), "line 0 is 0.00");
    let closed = Ran::new(&command, child.wait_with_output().unwrap()).exits(0);
    assert_eq!(closed.stderr, "", "a closed pipe ends the run quietly");
}

#[test]
fn a_closed_stdout_ends_threads_that_read_a_pipe() {
    let (dump, _) = numbered(200_000);
    for jobs in ["1", "2", "7"] {
        let mut command = hiprun();
        command.args(["decode", "-", "-j", jobs]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let stdout = child.stdout.take().unwrap();
        std::thread::scope(|scope| {
            // The input never ends, so only the closed stdout can end the command.
            scope.spawn(|| while stdin.write_all(&dump).is_ok() {});
            // This is many batches in, so the helpers are at work.
            let line = BufReader::new(stdout).lines().nth(100_000);
            assert_eq!(line.unwrap().unwrap(), "line 100000 is 25000.00");
        });
        let closed = Ran::new(&command, child.wait_with_output().unwrap()).exits(0);
        assert_eq!(closed.stderr, "");
    }
}

#[test]
fn the_stored_dump_of_each_version_replays() {
    let ran = hiprun().args(["decode", "decoder/tests/dumps/v1.dump", "--ids"]).run();
    ran.exits(3)
        .prints(
            "[block 1099511627776, thread 0, walk.hip:12] x=-2 y=0.12 hey\n\
             [block 1099511627776, thread 36] run-time from the device\n\
             [block 1099511627776, thread 84] **0.1** true\n",
        )
        .says("hostcall text 3\n")
        .says("9 records lost")
        .says("time limit")
        .says("src/walk.hip:14");
}

#[test]
fn dumps_print_in_turn_and_a_bad_one_hides_no_other() {
    let (folder, (dump, text)) = (Folder::new(), numbered(2));
    folder.write("a", &dump).write("b", &dump);
    let twice = text.repeat(2);
    folder.decode("a missing b").exits(1).prints(&twice).says("cannot read missing");
    folder.decode_piped("-", &dump.repeat(2)).exits(0).prints(&twice);
    folder.decode_piped("a - --ids --only thread=1", &dump).exits(0).prints(
        "[a, block 0, thread 1] line 0 is 0.00\n[stdin, block 0, thread 1] line 0 is 0.00\n",
    );
}

#[test]
fn what_is_no_dump_of_ours_is_named() {
    let (folder, (dump, _)) = (Folder::new(), numbered(2));
    let mut newer = dump.clone();
    newer[8] = 7;
    let with_returns = [&dump[..7], b"\r", &dump[7..]].concat();
    for (bytes, message) in [
        (&newer[..], "version 7"),
        (b"some text\n", "--code FILE"),
        (b"\x1f\x8b\x08\0", "gzip -dc"),
        (b"\x7fELF\x02\x01\x01", "--dump"),
        (&with_returns, "copied as text"),
        (String::from_utf8_lossy(&dump).as_bytes(), "copied as text"),
    ] {
        folder.write("file", bytes).decode("file").exits(1).prints("").says(message);
    }
    folder.decode(".").exits(1).says("directory");
    folder.write("empty", "").decode("empty").exits(4).says("cut short");
}

#[test]
fn a_raw_buffer_needs_its_own_code_object() {
    let folder = Folder::new();
    folder.write("hello.co", std::fs::read(root().join("examples/hello.co")).unwrap());
    let raw = |format| Buffer::default().hashed(format, &[Int(1), Int(2)]).raw();
    folder.write("raw", [raw(HELLO), vec![0xaa; 999]].concat());
    let line = "Hello from thread 1 of block 2\n";
    folder.decode("--code hello.co raw").exits(0).prints(line);
    folder.decode_piped("--code hello.co -", &raw(HELLO)).exits(0).prints(line);
    for flag in ["--ids", "--sort", "--only block=0"] {
        let ran = folder.decode(&format!("--code hello.co raw {flag}"));
        ran.exits(2).prints("").says("packets carry no thread id");
    }
    folder.write("other", raw("%d %d\n"));
    folder.decode("--code hello.co other").exits(1).says("is the wrong code object");
    folder.write("opencl", b"\x08\0\0\0\0\0\x40\0\x01\0\0\0\x05\0\0\0");
    folder.decode("--code hello.co opencl").exits(4).says("wrong code object");
}

#[test]
fn a_width_in_the_billions_is_refused_at_the_limit() {
    let mut buffer = Buffer::default();
    buffer.hashed("%*d|%d\n", &[Int(2_000_000_000), Int(1), Int(2)]);
    let ran = Folder::new().decode_piped("-", &dump(&buffer, []));
    ran.exits(4).prints("%*d|2\n").says("16777216");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_under_stdout_is_an_error() {
    let full = std::fs::File::create("/dev/full").unwrap();
    let folder = Folder::new();
    let mut command = folder.write("a", numbered(2).0).hiprun("decode a");
    command.stdout(full).run().exits(1).says("No space left");
}

#[test]
fn a_replay_tells_of_hostcall_messages_that_never_ended() {
    let mut run = hiprun_decoder::Run::default();
    run.unfinished = 2;
    let mut dump = Vec::new();
    hiprun_decoder::internal::Builder::default().take(run).write_dump(&mut dump).unwrap();
    let ran = Folder::new().decode_piped("-", &dump);
    ran.exits(4).says("2 half-written records");
}

#[test]
fn a_dump_that_is_emptied_while_it_is_read_counts_as_cut_short() {
    let (dump, text) = numbered(100_000);
    assert!(dump.len() > 2 << 20);
    let folder = Folder::new();
    let mut command = folder.write("a.dump", dump).hiprun("decode a.dump -j1");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // The pipe holds far less than the text, so most of the dump is still unread.
    let mut start = [0; 1000];
    std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut start).unwrap();
    folder.write("a.dump", "");
    let ended = child.wait_with_output().unwrap();
    assert!(text.as_bytes().starts_with(&[&start[..], &ended.stdout].concat()));
    Ran::new(&command, ended).exits(4).says("cut short");
}
