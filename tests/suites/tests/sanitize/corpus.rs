//! Each planted bug is reported with its kind and its lines, and no correct kernel is.

use hiprun_suites::*;

use crate::{case, is_clean, launch, marked_lines, object, of_type};

const BUILDS: [(&str, &str); 6] = [
    ("gfx942", "-O2"),
    ("gfx1100", "-O2"),
    ("gfx90a", "-O2"),
    ("gfx1201", "-O2"),
    ("gfx942", "-O0"),
    ("gfx1100", "-O0"),
];

fn cases(folder: &str) -> Vec<Case> {
    let entries = std::fs::read_dir(root().join("tests/kernels/sanitize").join(folder)).unwrap();
    let mut sources: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    sources.retain(|path| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.starts_with("bug_") || name.starts_with("ok_")
    });
    sources.sort();
    sources.iter().map(Case::new).collect()
}

fn header(case: &Case, key: &str) -> String {
    let text = std::fs::read_to_string(&case.source).unwrap();
    text.lines().find_map(|line| line.strip_prefix(&format!("// {key}: "))).unwrap().to_owned()
}

fn meets_expectation(case: &Case, target: &str, level: &str, option: &str) -> Result<(), String> {
    let ran = launch(case, &object(case, target, level), &format!("{option} --json"));
    let kind = header(case, "expect");
    if kind == "clean" {
        return is_clean(ran);
    }
    let findings = of_type(ran.json_lines(), "finding");
    let of_kind = findings.iter().filter(|finding| finding["kind"] == *kind);
    let places = Vec::from_iter(of_kind.flat_map(|finding| finding["places"].as_array().unwrap()));
    let is_named = |line: &u64| {
        places.iter().any(|place| {
            place["line"] == *line && place["file"].as_str().unwrap().contains(&case.name)
        })
    };
    let marked = marked_lines(&case.source, "here");
    // A deadlock is a fault too.
    let is_met = !marked.is_empty() && marked.iter().all(is_named) && matches!(ran.code, 3 | 4);
    if is_met { Ok(()) } else { Err(format!("wanted {kind} at {marked:?}: {ran}")) }
}

/// Unless the run is full, the kernels take the builds in turn.
fn runs_of(folder: &str) -> Vec<(Case, (&'static str, &'static str))> {
    let mut runs = Vec::new();
    for (number, case) in cases(folder).into_iter().enumerate() {
        let builds = if is_full() { &BUILDS[..] } else { &BUILDS[number % BUILDS.len()..][..1] };
        runs.extend(builds.iter().map(|&build| (case.clone(), build)));
    }
    runs
}

fn holds_in(folder: &str, option: &str) {
    check_all(&runs_of(folder), |(case, (target, level))| {
        meets_expectation(case, target, level, option)
    });
}

#[test]
#[ignore = "needs clang"]
fn races_unset_values_and_barriers() {
    holds_in("", "--sanitize");
}

/// The corpus is too short for its traces to get hot.
#[test]
#[ignore = "needs clang"]
fn compiled_code_gives_the_interpreters_findings() {
    check_all(&runs_of(""), |(case, (target, level))| {
        let [compiled, interpreted] = [0, u32::MAX].map(|warm_up| {
            let mut command = hiprun();
            command.env("HIPRUN_WARM_UP", warm_up.to_string());
            command.arg(object(case, target, level)).args(&case.launch);
            let ran = command.args(["--sanitize", "--json", "-j1"]).run();
            (ran.code, of_type(ran.json_lines(), "finding"))
        });
        let is_same = compiled == interpreted;
        is_same.then_some(()).ok_or(format!("{}: {compiled:?}, not {interpreted:?}", case.name))
    });
}

#[test]
#[ignore = "needs clang"]
fn nans_and_infinities() {
    holds_in("nan", "--sanitize=nan");
}

#[test]
#[ignore = "needs clang"]
fn waits_in_assembly() {
    check_all(&cases("waits"), |case| {
        meets_expectation(case, &header(case, "target"), "-mcode-object-version=5", "--sanitize")
    });
}

#[test]
#[ignore = "needs clang"]
fn each_checker_works_alone() {
    let runs = [
        ("bug_reverse_no_barrier.hip", "race"),
        ("ok_speculated_load.hip", "race"),
        ("bug_bins_not_cleared.hip", "uninit"),
        ("bug_barrier_in_branch.hip", "barrier"),
        ("waits/bug_count_off_by_one.s", "wait"),
        ("waits/bug_store_before_barrier.s", "race"),
    ];
    check_all(&runs, |(name, checker)| {
        let level = if name.ends_with(".s") { "-mcode-object-version=5" } else { "-O2" };
        meets_expectation(&case(name), "gfx942", level, &format!("--sanitize={checker}"))
    });
}

#[test]
#[ignore = "needs clang"]
fn what_shows_only_on_some_targets_shows_there() {
    let runs = [
        ("bug_wave64_assumed", "gfx1100", "-O2"),
        ("bug_folded_away", "gfx942", "-O0"),
        ("ok_no_acquire", "gfx942", "-O2"),
        ("ok_relaxed_stores", "gfx942", "-O2"),
    ];
    check_all(&runs, |(name, target, level)| {
        meets_expectation(&case(&format!("limits/{name}.hip")), target, level, "--sanitize")
    });
    let wave64 = case("limits/bug_wave64_assumed.hip");
    launch(&wave64, &object(&wave64, "gfx942", "-O2"), "--sanitize").exits(0);
}
