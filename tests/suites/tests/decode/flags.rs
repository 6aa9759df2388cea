//! What each flag does to the lines of a dump.

use serde_json::json;

use crate::packets::Arg::{Double, Int, Long, Str};
use crate::packets::Buffer;
use crate::{Folder, dump};

/// Two threads print one line each in two calls, as a wave does; then three threads print whole lines.
fn folder() -> Folder {
    let mut buffer = Buffer::default();
    buffer.hashed("x=", &[]).hashed("x=", &[]);
    buffer.hashed("%d\n", &[Int(1)]).hashed("%d\n", &[Int(0)]);
    buffer.hashed("done\tnow\n", &[]).hashed("done\tnow\n", &[]);
    buffer.packet(1, Str(b"oops\n"), &[]);
    let threads = [(0, 1), (0, 0), (0, 1), (0, 0), (3, 5), (2, 7), (0, 0)];
    let folder = Folder::new();
    folder.write("emu", dump(&buffer, threads)).write("gpu", dump(&buffer, []));
    folder
}

#[test]
fn lines_are_labelled_ordered_filtered_and_folded() {
    let folder = folder();
    for (flags, text) in [
        ("", "x=x=1\n0\ndone\tnow\ndone\tnow\n"),
        ("--sort", "x=0\nx=1\ndone\tnow\ndone\tnow\n"),
        ("--only thread=1", "x=1\n"),
        ("--only block=1..3 --ids", "[block 2, thread 7] done\tnow\n"),
        ("--only block=0 --sort --ids", "[block 0, thread 0] x=0\n[block 0, thread 1] x=1\n"),
        ("--match x= --ids", "[block 0, thread 1] x=\n[block 0, thread 0] x=\n"),
        ("--match %d", "1\n0\n"),
        (r"--match e\tnow\n --only block=3", "done\tnow\n"),
        ("--uniq", "      1 x=1\n      1 x=0\n      2 done\tnow\n"),
        ("emu --uniq --match done", "      4 done\tnow\n"),
    ] {
        folder.decode(&format!("emu {flags}")).exits(0).prints(text);
    }
    assert_eq!(folder.decode("emu").stderr, "oops\n");
    folder.decode("emu --match absent").exits(0).prints("").says("selects none");
    folder.decode("emu --only thread=4..4").exits(2).says("is empty");
}

#[test]
fn a_gpus_dump_has_no_origins() {
    let folder = folder();
    for flag in ["--ids", "--sort", "--only block=0"] {
        folder.decode(&format!("gpu {flag}")).exits(2).prints("").says("device hip:0");
    }
    let ranks = folder.decode("gpu gpu --ids --match %d").exits(0);
    ranks.prints(&"[gpu] 1\n[gpu] 0\n".repeat(2)).says("only the file");
}

#[test]
fn stats_count_the_records_and_bytes_of_each_format() {
    let ran = folder().decode("emu --stats").exits(0);
    let rows = ran.stderr.lines().map(|row| row.split_whitespace().collect::<Vec<_>>().join(" "));
    let expected = [
        "oops",
        "records bytes format",
        r#"2 40 "%d\n""#,
        r#"2 24 "done\tnow\n""#,
        r#"2 24 "x=""#,
        r#"1 12 "oops\n""#,
        "7 100 total",
    ];
    assert_eq!(rows.collect::<Vec<_>>(), expected);
}

#[test]
fn json_is_typed_and_valid_for_any_value() {
    let mut buffer = Buffer::default();
    let floats = [0.5, f64::NAN, f64::NEG_INFINITY].map(Double);
    let others = [Int(-1), Long(u64::MAX), Long(16)];
    buffer.hashed("%g %f %e %d %lu %p", &[floats, others].concat());
    buffer.hashed("%s", &[Str(b"\"\\\n\xff")]);
    let ran = Folder::new().decode_piped("- --json", &dump(&buffer, [(1, 2), (3, 4)]));
    let expected = [
        json!({"type": "print", "text": "0.5 nan -inf -1 18446744073709551615 0x10", "stream": "stdout",
            "format": "%g %f %e %d %lu %p", "args": [0.5, "NaN", "-Infinity", -1, u64::MAX, "0x10"],
            "block": 1, "thread": 2}),
        json!({"type": "print", "text": "\"\\\n\u{fffd}", "stream": "stdout", "format": "%s",
            "args": ["\"\\\n\u{fffd}"], "block": 3, "thread": 4, "bytes": [34, 92, 10, 255]}),
        json!({"type": "summary", "device": "emu", "target": "gfx942", "records": 2, "lost": 0}),
    ];
    assert_eq!(ran.exits(0).json_lines(), expected);
}
