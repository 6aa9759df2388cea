//! `--capture` on both devices, and `hiprun replay`.

use serde_json::json;

use super::gpu::{gpu_case, saved};
use super::*;

/// Runs a case of `saved.hip` with `--capture`, and returns the folder too.
fn capture(device: &str, options: &[&str], name: &str) -> (Command, TempDir) {
    let folder = temp_dir();
    let options = [&["--capture", folder.path().to_str().unwrap()], options].concat();
    let mut command = exec(&options, saved());
    command.arg(name);
    (if device == "hip" { gpu_case(&options, name) } else { command }, folder)
}

fn replay(folder: &TempDir, launch: u32, options: &[&str]) -> Command {
    let mut command = hiprun();
    command.arg("replay").arg(folder.path().join(format!("{launch}.capture"))).args(options);
    command
}

fn files(folder: &TempDir) -> Vec<String> {
    let entries = std::fs::read_dir(folder.path()).unwrap();
    let mut names =
        Vec::from_iter(entries.map(|it| it.unwrap().file_name().into_string().unwrap()));
    names.sort();
    names
}

/// The kernels alone, as a code object.
fn rebuilt(defines: &str) -> String {
    let flags = format!(
        "--offload-arch=gfx942 --rocm-path=$TOOLS/rocm -O2 --cuda-device-only -mprintf-kind=buffered \
         -DKERNELS_ONLY {defines}"
    );
    build(CLANG, "saved.hip", "saved.co", &flags).to_str().unwrap().to_owned()
}

const EQUAL: &str = "the result equals the captured one";

#[test]
#[ignore = "needs clang and ROCm"]
fn an_overrun_through_a_struct_is_captured_named_and_passes_once_fixed() {
    for device in ["emu", "hip"] {
        let (mut command, folder) = capture(device, &[], "overrun");
        command.run().exits(3).says("saved launch 1");
        assert_eq!(files(&folder), ["1.capture"]);
        replay(&folder, 1, &[])
            .run()
            .exits(3)
            .says(&line_of("saved.hip", "@smooth"))
            .says(&format!("hipMalloc at {}", line_of("saved.hip", "@zeroed")))
            .says("thread 7")
            .says("argument 1");
        // Sums of neighbouring squares.
        let text = "1 5 13 25 41 61 85 0\n0 1 4 9 16 25 36 49\n";
        let shown = ["--show", "0,1.1", "--type", "1.1=i32"];
        replay(&folder, 1, &shown)
            .args(["--code", &rebuilt("-DFIXED")])
            .run()
            .exits(0)
            .prints(text);
        if device == "emu" {
            let mut from_source = replay(&folder, 1, &shown);
            from_source.args(["--code", "tests/programs/saved.hip", "-DFIXED", "-DKERNELS_ONLY"]);
            from_source.env("ROCM_PATH", rocm::rocm_path()).run().exits(0).prints(text);
            replay(&folder, 1, &["--code"]).arg(saved()).run().exits(3).says("past its end");
        }
    }
}

#[test]
#[ignore = "needs clang and ROCm"]
fn every_kind_of_memory_replays_with_an_equal_result_also_under_rebuilt_code() {
    for device in ["emu", "hip"] {
        let (mut command, folder) = capture(device, &["--launch", "0,1,2"], "state");
        command.run().exits(0).prints("gathered 42\n42 10 4 111 4 7 \n");
        assert_eq!(files(&folder), ["0.capture", "1.capture", "2.capture"]);
        for code in [&[][..], &["--code", &rebuilt("-DMOVED -DFIXED")]] {
            replay(&folder, 0, code).run().exits(0).says(EQUAL);
            replay(&folder, 2, code).run().exits(0).says(EQUAL);
            let mut gather = replay(&folder, 1, code);
            let ran = gather.args(["--show", "0,visits:i32,tally:i32"]).run().exits(0).says(EQUAL);
            assert!(!ran.stderr.contains("warning"), "{ran}");
            ran.prints("gathered 42\n42 10 4 111 4 7\n111\n0 0 7 0\n");
        }
    }
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_result_that_differs_is_described_and_tolerances_apply_to_floats() {
    let (mut command, folder) = capture("emu", &["-k", "scale", "-k", "gather"], "state");
    command.run().exits(0);
    assert_eq!(files(&folder), ["1.capture", "2.capture"]);

    let ran = replay(&folder, 1, &["--set", "bias=i32=1", "--rtol", "1", "--json"]).run().exits(4);
    let records = ran.says("[1] is 11, expected 10").says("global `bias` differs").json_lines();
    let mismatch = records.iter().find(|record| record["argument"] == 0).unwrap();
    assert_eq!(mismatch["first"], json!([{"index": [1], "found": 11, "expected": 10}]));
    assert!(
        records.contains(&json!({"type": "replay", "captured": "finished", "result": "different"}))
    );

    let code = rebuilt("-DROUNDED");
    let rounded = |options: &[&str]| replay(&folder, 2, &["--code", &code]).args(options).run();
    rounded(&["--rtol", "1e-5"]).exits(4).says("state one, as in `--type f32`");
    rounded(&["--type", "f32"]).exits(4).says("4 of 2,048 elements").says("expected 4.5");
    rounded(&["--type", "0=f32", "--rtol", "1e-5"]).exits(0).says("within the tolerance");
    rounded(&["--type", "f32", "--rtol", "1e-8", "--atol", "0"]).exits(4);
    rounded(&["--type", "3=f32"]).exits(2).says("argument 3 is no captured memory");
    rounded(&["-k", "smooth"]).exits(1).says("does not take the arguments of the captured scale");

    let saved_to = folder.path().join("out.bin");
    replay(&folder, 2, &["--save", &format!("0={}", saved_to.display())]).run().exits(0);
    assert_eq!(
        std::fs::read(saved_to).unwrap()[..8],
        [4.5_f32, 6.75].map(f32::to_le_bytes).concat()
    );
    let own_name = format!("0={}", folder.path().join("2.capture").display());
    replay(&folder, 2, &["--save", &own_name]).run().exits(2).says("would overwrite the input");

    // Of its three pages, two are zero.
    let mut inspect = hiprun();
    let described = inspect.args(["inspect", "--json"]).arg(folder.path().join("2.capture")).run();
    let described = &described.exits(0).json_lines()[0]["capture"];
    let areas = described["areas"].as_array().unwrap();
    let floats = areas.iter().find(|area| area["bytes"] == 12288).unwrap();
    assert_eq!(
        json!([floats["stored"], floats["changed"], described["block"]]),
        json!([4096, 4096, [4, 1, 1]])
    );
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_replay_has_the_checkers_the_profile_and_a_measured_stack() {
    let (mut command, folder) = capture("emu", &["-k", "racy", "-j", "1"], "state");
    command.run().exits(0);
    let line = line_of("saved.hip", "@racy");
    replay(&folder, 3, &["--sanitize"]).run().exits(4).says("error[race]").says(&line);
    let ran = replay(&folder, 3, &["--profile", "--json", "-j", "1"]).run().exits(0);
    assert!(ran.json_lines().iter().any(|record| record["type"] == "profile"), "{ran}");

    let (mut command, folder) = capture("emu", &[], "stack");
    command.env("DEPTH", "50").run().exits(3);
    replay(&folder, 0, &[]).run().exits(3).says("the limit is 1024").says("hipDeviceSetLimit");
    replay(&folder, 0, &["--stack", "1024"]).run().exits(3).says("stack overflow in `descend");
    replay(&folder, 0, &["--stack", "8K", "--show", "0"]).run().exits(0).prints("1275\n");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_stale_argument_is_still_stale_in_the_replay() {
    for device in ["emu", "hip"] {
        let (mut command, folder) = capture(device, &["--launch", "1"], "stale");
        command.run();
        let freed = format!("freed by hipFree at {}", line_of("saved.hip", "@freed"));
        replay(&folder, 1, &[]).run().exits(3).says("use after free").says(&freed);
    }
}

#[test]
#[ignore = "needs clang and ROCm"]
fn launches_in_streams_threads_and_graphs_replay_equal() {
    let seed = rng(2).u16(..).to_string();
    let launches = Vec::from_iter((0..12).map(|index| (index * 71).to_string())).join(",");
    let folder = temp_dir();
    let options = ["--capture", folder.path().to_str().unwrap(), "--launch", &launches];
    case(&options, "shuffles").env("SEED", seed).run().exits(0).prints("shuffled\n");
    for launch in (0..12).map(|index| index * 71) {
        replay(&folder, launch, &[]).run().exits(0).says(EQUAL);
    }
    // It ends only if the launch that is being captured does not shut out the kernel that it waits for.
    let options = ["--capture", folder.path().to_str().unwrap(), "--launch", "0"];
    case(&options, "rescue")
        .run()
        .exits(0)
        .prints("rescued\n")
        .says("other work ran beside launch 0");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn captures_of_several_processes_do_not_replace_each_other() {
    let folder = temp_dir();
    let mut command = exec(&["--capture", folder.path().to_str().unwrap(), "--launch", "0"], "sh");
    command.args(["-c", "$0 lasting && $0 lasting"]).arg(saved()).run().exits(0);
    assert_eq!(files(&folder).iter().filter(|name| name.ends_with(".capture")).count(), 2);

    let (mut command, folder) = capture("emu", &["-k", "absent"], "lasting");
    command.run().exits(0).says("warning: nothing was captured");
    assert!(files(&folder).is_empty());
    exec(&["--capture", "README.md"], "true").run().exits(1).says("cannot write captures to");
    exec(&["--launch", "1"], "true").run().exits(2).says("--capture");
}
