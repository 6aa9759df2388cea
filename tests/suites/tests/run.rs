//! `hiprun FILE` from end to end: files, output, exit codes and help.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use hiprun_suites::{Case, Compile, Ran, Run, hiprun, root, sorted_lines, temp_dir};

const HELLO: &str = "examples/hello.co";

fn hello_lines(threads: u32) -> String {
    (0..threads).map(|thread| format!("Hello from thread {thread} of block 0\n")).collect()
}

#[test]
fn hello_prints_a_line_for_each_thread() {
    let ran = hiprun().args([HELLO, "--block", "4"]).run().exits(0).prints(&hello_lines(4));
    assert_eq!(ran.stderr, "");
    hiprun()
        .args(["run", "--block=2x2", "-j1", HELLO])
        .run()
        .exits(0)
        .prints(&hello_lines(2).repeat(2));
}

#[test]
fn auto_says_which_device_it_took_unless_quiet() {
    let auto = |args: &[&str]| {
        hiprun().env_remove("HIPRUN_DEVICE").args(args).run().exits(0).prints(&hello_lines(1))
    };
    auto(&[HELLO]).says("gfx942");
    assert_eq!(auto(&["-q", "run", HELLO]).stderr + &auto(&["-q", HELLO]).stderr, "");
}

#[test]
fn json_is_records_then_a_summary() {
    let lines = hiprun().args([HELLO, "--block", "2", "--json"]).run().exits(0).json_lines();
    let [_, print, summary] = lines.as_slice() else { panic!("{lines:?}") };
    assert_eq!(print["type"], "print");
    assert_eq!(print["text"], "Hello from thread 1 of block 0\n");
    assert_eq!(print["stream"], "stdout");
    assert_eq!(print["args"], serde_json::json!([1, 0]));
    assert_eq!(
        (&print["block"], &print["thread"], &print["line"]),
        (&0.into(), &1.into(), &5.into())
    );
    assert_eq!((&summary["type"], &summary["target"]), (&"summary".into(), &"gfx942".into()));
    assert_eq!((&summary["records"], &summary["lost"]), (&2.into(), &0.into()));
    assert!(summary["wave_instructions"].as_u64().unwrap() > 10);
}

#[test]
fn stats_go_to_stderr() {
    hiprun()
        .args([HELLO, "--stats"])
        .run()
        .exits(0)
        .prints(&hello_lines(1))
        .says("wave instructions");
}

#[test]
fn a_bad_file_is_named_with_its_cause() {
    let (folder, hello) = (temp_dir(), std::fs::read(root().join(HELLO)).unwrap());
    let run = |name: &str, bytes: &[u8]| {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        let ran = hiprun().current_dir(&folder).arg(name).run().exits(1).prints("");
        assert!(ran.stderr.lines().count() <= 2 && !ran.stderr.contains('\x1b'), "{ran}");
        ran
    };
    hiprun().arg("absent.co").run().exits(1).says("absent.co").says("No such file");
    run(
        "notes.txt",
        b"this is no code object, but it is long enough to have been one, had it tried",
    )
    .says("notes.txt");
    let dump = std::fs::read(root().join("decoder/tests/dumps/v1.dump")).unwrap();
    run("run.dump", &dump).says("hiprun decode");
    run("empty.co", b"").says("empty.co");
    run("cut.co", &hello[..hello.len() / 2]).says("cut.co");
}

#[test]
fn a_mistyped_subcommand_gets_a_suggestion() {
    hiprun().args(["inspekt", HELLO]).run().exits(2).says("inspect");
}

#[test]
fn options_that_do_not_fit_exit_2() {
    for (line, cause) in [
        ("--block 0", "at least 1"),
        ("--block 2048", "1024"),
        ("--grid 1,024", "thousands"),
        ("--shared lots", "size"),
        ("--printf-buffer 8G", "out of range"),
        ("--stack much", "auto"),
        ("--timeout soon", "30s"),
        ("--device cuda", "emu"),
        ("--kernel other", "hello"),
        ("--show 0", "not a buffer"),
        ("42", "takes 0 arguments"),
        ("--blocks 4", "--block"),
    ] {
        hiprun().arg(HELLO).args(line.split(' ')).run().exits(2).says(cause).prints("");
    }
}

#[test]
fn a_dump_replays_the_run() {
    let folder = temp_dir();
    let dump = folder.path().join("hello.dump");
    let live =
        hiprun().args([HELLO, "--grid", "3", "--block", "70", "--dump"]).arg(&dump).run().exits(0);
    hiprun().arg("decode").arg(&dump).run().exits(0).prints(&live.stdout);
    let only = hiprun().arg("decode").arg(&dump).args(["--only", "block=2,thread=69"]).run();
    only.exits(0).prints("Hello from thread 69 of block 2\n");
    hiprun()
        .args([HELLO, "--dump", "absent/hello.dump"])
        .run()
        .exits(1)
        .says("cannot write")
        .prints("");
}

#[test]
fn no_output_replaces_the_file_being_run() {
    let folder = temp_dir();
    std::fs::copy(root().join(HELLO), folder.path().join("k.co")).unwrap();
    std::os::unix::fs::symlink("k.co", folder.path().join("link")).unwrap();
    let run = |args: &[&str]| hiprun().current_dir(&folder).arg("k.co").args(args).run();
    for name in ["k.co", "./k.co", "link"] {
        run(&["--dump", name]).exits(2).says("overwrite the input");
    }
    run(&[]).exits(0).prints(&hello_lines(1));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let mut command = hiprun();
    command
        .args([HELLO, "--grid", "100", "--block", "256"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    assert_eq!(Ran::new(&command, child.wait_with_output().unwrap()).exits(0).stderr, "");
}

#[test]
fn a_full_disk_is_an_error() {
    hiprun()
        .arg(HELLO)
        .stdout(std::fs::File::create("/dev/full").unwrap())
        .run()
        .exits(1)
        .says("No space");
}

#[test]
fn a_counted_loss_says_what_size_would_do() {
    let run = |size: &str| hiprun().args([HELLO, "--block", "100", "--printf-buffer", size]).run();
    let short = run("1K").exits(4).says(&format!("{} records were lost", 100 - (1024 - 16) / 28));
    let advice = short
        .stderr
        .split("--printf-buffer ")
        .nth(1)
        .unwrap()
        .split(['`', ' ', '\n'])
        .next()
        .unwrap();
    assert_eq!(run(advice).exits(0).stdout.lines().count(), 100);
}

#[test]
fn every_help_has_examples_and_every_shell_completions() {
    for command in ["", "run", "decode", "inspect", "check", "extract", "build", "completions"] {
        let help = hiprun().args(command.split_terminator(' ')).arg("--help").run().exits(0);
        assert!(help.stdout.contains("Example") && !help.stdout.contains('\x1b'), "{help}");
    }
    for shell in ["bash", "zsh", "Fish"] {
        assert!(
            hiprun().args(["completions", shell]).run().exits(0).stdout.contains("printf-buffer")
        );
    }
}

#[test]
#[ignore = "needs clang"]
fn the_checked_in_object_matches_its_source() {
    let folder = temp_dir();
    let rebuilt = folder.path().join("hello.co");
    Command::new(root().join("examples/rebuild.sh")).arg(&rebuilt).run().exits(0);
    let run = |file: &std::path::Path| {
        hiprun().arg(file).args(["--grid=2", "--block=3", "--ids", "--sort"]).run()
    };
    run(&rebuilt).exits(0).prints(&run(HELLO.as_ref()).exits(0).stdout);
    hiprun()
        .args(["examples/hello.hip", "--block", "4", "--target", "GFX1100"])
        .run()
        .exits(0)
        .prints(&hello_lines(4));
}

#[test]
#[ignore = "needs clang"]
fn target_picks_an_object_of_a_bundle() {
    let hello = || Compile::file(root().join("examples/hello.hip"));
    let bundle =
        hello().flags("--gpu-bundle-output --offload-arch=gfx1100 --offload-arch=gfx803").build();
    let run = |target| hiprun().arg(&bundle).args(["--json", "--target", target]).run();
    for target in ["gfx942", "gfx1100"] {
        assert_eq!(run(target).exits(0).json_lines()[1]["target"], target);
    }
    run("gfx1030").exits(1).says("gfx942").says("--offload-arch=gfx1030");
    run("gfx803").exits(1).says("gfx803");
    hiprun().arg(&bundle).run().exits(0).prints(&hello_lines(1));
    hiprun().arg(hello().target("gfx803").build()).run().exits(1).says("gfx803");
}

#[test]
#[ignore = "needs clang"]
fn an_unsupported_instruction_is_named_with_its_address() {
    let source = r#"#include "kit.h"
        extern "C" __global__ void k() {
          printf("before\n");
          asm volatile("v_mfma_f32_4x4x1_16b_f32 v[0:3], v0, v1, 0 cbsz:2" ::: "v0", "v1", "v2", "v3", "memory");
        }"#;
    let object = Compile::text("matrix.hip", source).build();
    hiprun()
        .arg(object)
        .run()
        .exits(1)
        .says("v_mfma_f32_4x4x1_16b_f32")
        .says("at 0x")
        .prints("before\n");
}

#[test]
#[ignore = "needs clang"]
fn a_flood_arrives_whole_or_is_called_out() {
    let flood = Case::new("bench/printf_flood.hip");
    let run =
        |more: &[&str]| hiprun().arg(flood.compile().build()).args(&flood.launch).args(more).run();
    let whole = run(&[]).exits(0);
    let lines = sorted_lines(&whole.stdout_bytes);
    assert_eq!(lines.len(), 1_000_000);
    assert!(
        lines
            .iter()
            .enumerate()
            .all(|(n, line)| line.starts_with(format!("line {n:07} ").as_bytes()))
    );
    let short = run(&["--printf-buffer", "4M", "-q"]).exits(4).says("lost").says("--printf-buffer");
    assert_eq!(short.stdout.lines().count(), 116_508);
}
