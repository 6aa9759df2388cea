//! What kernels print: its order among the host's text, and the dump and the report.

use serde_json::{Value, json};

use super::*;

/// `cases.hip` with each dialect of printf.
fn dialects() -> [PathBuf; 2] {
    ["", "-mprintf-kind=buffered"].map(|flags| program("cases", "gfx942", flags))
}

fn objects(report: &Path) -> Vec<Value> {
    read(report).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
#[ignore = "needs clang and ROCm"]
fn kernels_print_in_order_with_the_host() {
    for program in dialects() {
        let ran = exec(&[], &program).arg("order").run().exits(0);
        // Whether a kernel prints before the host goes on is a race on any device.
        assert!(ran.stdout.contains("launched\n"), "{ran}");
        let text = ran.stdout.replace("launched\n", "");
        assert_eq!(text, "before\nkernel 1\nbetween\nkernel 2\nkernel 3\nafter\n");
        exec(&[], &program).arg("unawaited").run().exits(0).prints("kernel 1\n");
    }
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_line_arrives_while_its_kernel_runs() {
    use std::io::{BufRead, BufReader};

    for program in dialects() {
        let mut command = exec(&[], program);
        let mut child =
            command.arg("endless").stdout(std::process::Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        assert_eq!(lines.next().unwrap().unwrap(), "hanging");
        // The pipe closes only once the program has ended with hiprun.
        child.kill().unwrap();
        assert!(lines.next().is_none());
        child.wait().unwrap();
    }
}

#[test]
#[ignore = "needs clang and ROCm"]
fn there_is_no_cap_unless_one_is_asked_for() {
    let [_, buffered] = dialects();
    let ran = exec(&[], &buffered).arg("flood").run().exits(0);
    assert!(ran.stdout == ("x".repeat(1023) + "\n").repeat(5120), "{}", ran.stdout.len());
    let ran = exec(&["--printf-buffer", "64K"], buffered).arg("flood").run();
    ran.exits(4).says("try `--printf-buffer");
    if is_full() {
        let ran = exec(&[], program("many_waves", "gfx942", "")).run().exits(0);
        assert_eq!(ran.stdout.lines().filter(|&line| line == "short").count(), 76_800);
        assert_eq!(ran.stdout.lines().filter(|line| line.ends_with("can carry")).count(), 76_800);
    }
}

#[test]
#[ignore = "needs clang and ROCm"]
fn lines_are_labelled_and_chosen() {
    let ran = case(&["--ids", "--only", "block=1,thread=1"], "grid").run().exits(0);
    assert_eq!(ran.stdout.lines().count(), 1, "{ran}");
    let line = marked("roll").replace("tests/programs/", "");
    assert!(ran.stdout.contains(&line) && ran.stdout.ends_with("block 1 thread 1\n"), "{ran}");
    case(&["--match", "kernel"], "grid").run().exits(0).prints("kernel 7\n");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_dump_replays_all_launches_and_survives_a_crash() {
    let folder = temp_dir();
    let dump = folder.path().join("run.dump");
    let options = ["--dump", dump.to_str().unwrap()];
    let replay = || hiprun().arg("decode").arg(&dump).run();
    for program in dialects() {
        let live = exec(&options, &program).arg("grid").run().exits(0);
        assert_eq!(live.stdout.lines().count(), 5, "{live}");
        replay().exits(0).prints(&live.stdout);
        exec(&options, &program).arg("crash").run().exits(137);
        replay().prints("kernel 1\n");
    }
    case(&options, "rescue").run().exits(0);
    replay().exits(0).prints("");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn the_report_has_records_faults_errors_and_a_summary() {
    let folder = temp_dir();
    let report = folder.path().join("100%.jsonl");
    let run = |name| case(&["--report", "100%%.jsonl"], name).current_dir(folder.path()).run();

    run("unawaited").exits(0).prints("kernel 1\n");
    let [print, summary] = &objects(&report)[..] else { panic!("{}", read(&report)) };
    assert_eq!(
        [&print["type"], &print["args"], &print["thread"]],
        [&json!("print"), &json!([1]), &json!(0)]
    );
    assert_eq!([&summary["records"], &summary["lost"]], [1, 0]);

    run("field").exits(3);
    let fault = &objects(&report)[0];
    assert_eq!(
        [&fault["type"], &fault["kind"], &fault["kernel"]],
        ["fault", "out_of_bounds", "store_last"]
    );
    assert!(marked("store_last").ends_with(&format!(":{}", fault["line"])), "{fault}");

    run("textured").exits(1);
    let error = &objects(&report)[0];
    assert!(error["exit"] == 1 && error["message"].as_str().unwrap().contains("hipMallocArray"));

    run("0").exits(0).says("never called HIP");
    assert_eq!(read(&report), "");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn processes_share_a_report_or_have_their_own() {
    let folder = temp_dir();
    let twice = |options: &[&str]| {
        let mut command = exec(options, "sh");
        command.args(["-c", "cd /; \"$0\" unawaited & \"$0\" unawaited; wait"]);
        command.arg(program("cases", "gfx942", "")).current_dir(folder.path()).run()
    };
    twice(&["--report", "%p.jsonl", "--dump", "%p.dump"]).exits(0);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 4);
    twice(&["--report", "all"]).exits(0);
    assert_eq!(objects(&folder.path().join("all")).len(), 4);
    twice(&["--dump", "one"]).exits(0);
    hiprun()
        .arg("decode")
        .arg(folder.path().join("one"))
        .run()
        .exits(0)
        .prints(&"kernel 1\n".repeat(2));
}

#[test]
#[ignore = "needs clang and ROCm"]
fn counters_are_summed_by_kernel() {
    let ran = case(&["--stats"], "order").run().exits(0).says("on the emulator (gfx942");
    let row = ran.stderr.lines().find(|line| line.ends_with("say(int)")).expect("a row");
    assert_eq!(row.split_whitespace().next(), Some("3"), "{ran}");
}
