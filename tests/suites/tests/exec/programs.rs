//! Correct programs give their text, with no library of AMD's to be found.

use super::*;

const NUMBERED: [&str; 7] =
    ["1_basics", "2_streams", "3_memory", "4_module", "5_graphs", "6_cooperative", "7_errors"];
const GPUS: [&str; 4] = ["gfx90a", "gfx1201", "gfx942", "gfx1100"];

/// Each numbered program with a target. A sample has each program and each target.
pub fn builds() -> Vec<(&'static str, &'static str)> {
    if is_full() {
        return NUMBERED.into_iter().flat_map(|name| GPUS.map(|target| (name, target))).collect();
    }
    // Only there does AMD's library synchronise a grid with an instruction.
    NUMBERED
        .into_iter()
        .zip(GPUS.into_iter().cycle())
        .chain([("6_cooperative", "gfx90a")])
        .collect()
}

#[test]
#[ignore = "needs clang and ROCm"]
fn each_program_prints_its_text_and_draws_no_finding() {
    let runs = builds().into_iter().flat_map(|build| [(build, &[][..]), (build, &["--sanitize"])]);
    check_all(&Vec::from_iter(runs), |&((name, target), options)| {
        let mut command = exec(options, program(name, target, ""));
        if name == "4_module" {
            command.current_dir(module_folder(target));
        }
        let ran = command.run();
        let expected = read(source(&format!("{name}.expected")));
        let is_quiet = ran.stderr.is_empty() || expected.contains("hipError");
        (ran.code == 0 && ran.stdout == expected && is_quiet).then_some(()).ok_or(ran.to_string())
    });
}

#[test]
#[ignore = "needs clang and ROCm"]
fn random_work_on_streams_and_in_graphs_keeps_its_order() {
    let seed = rng(1).u16(..).to_string();
    case(&[], "shuffles").env("SEED", seed).run().exits(0).prints("shuffled\n");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_wait_that_another_stream_or_thread_ends_is_no_deadlock() {
    for jobs in ["1", "2"] {
        case(&["-j", jobs], "rescue").run().exits(0).prints("rescued\n");
    }
}

#[test]
#[ignore = "needs clang and ROCm"]
fn calls_work_before_registration_and_after_main() {
    let ran = case(&[], "target").env("EARLY", "1").run().exits(0);
    assert!(ran.stdout.contains("freed late: hipSuccess\n"), "{ran}");
    assert!(ran.stdout.contains("kernel 1\n"), "{ran}");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn the_target_is_the_programs_own_unless_it_is_given() {
    case(&[], "target").run().exits(0).prints("gfx942:sramecc+:xnack- 64\nhipSuccess\nkernel 1\n");
    case(&["--target", "gfx1100"], "target")
        .run()
        .exits(1)
        .prints("gfx1100 32\nhipErrorNoBinaryForGpu\n")
        .says("the code is for gfx942, and the device is gfx1100");
    case(&["--target", "gfx803"], "target").run().exits(1).prints("").says("gfx803");
}

#[test]
fn the_exit_code_is_the_programs_own() {
    let script = |text: &str| exec(&[], "sh").args(["-c", text]).run();
    script("echo hello; exit 7").exits(7).prints("hello\n").says("sh never called HIP");
    script("kill -TERM $$").exits(143).says("sh was ended by SIGTERM");
}

#[test]
fn a_program_that_cannot_start_is_named() {
    exec(&[], "./absent").run().exits(1).says("cannot start ./absent: No such file");
    exec(&[], "README.md").run().exits(1).says("write ./README.md");
    exec(&["--only", "wave=1"], "true").run().exits(2).says("block=RANGE");
    exec(&["--report", "a%z"], "true").run().exits(2).says("`%` must be followed by");
    exec(&["--report", "absent/r.%p"], "true").run().exits(1).says("absent");
    isolated().arg("exec").run().exits(2);
}

#[test]
fn a_code_object_is_not_started_as_a_program() {
    let folder = temp_dir();
    let file = folder.path().join("hello.co");
    std::fs::copy(root().join("examples/hello.co"), &file).unwrap();
    std::fs::set_permissions(&file, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    exec(&[], &file).run().exits(1).says("hello.co is device code, not a program");
}

#[test]
fn a_list_of_checkers_without_its_equals_sign_is_pointed_out() {
    let hint = "write --sanitize=race,nan";
    exec(&["--sanitize", "race,nan"], "true").run().exits(1).says(hint);
    isolated().args(["examples/hello.co", "--sanitize", "race,nan"]).run().exits(2).says(hint);
}

#[test]
fn the_time_limit_ends_the_programs_children_too() {
    // If the inner shell lived on, it would keep the pipe open and then print.
    let script = "sh -c 'sleep 20; echo late' & wait";
    let ran = exec(&["--timeout", "200ms"], "sh").args(["-c", script]).run();
    ran.exits(124).prints("").says("time limit of 200ms");
}
