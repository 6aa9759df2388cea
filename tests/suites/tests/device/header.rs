//! What `hiprun.h` gives plain clang, and the examples that use it.

use hiprun_suites::rocm::clang_hip;

use crate::*;

#[test]
#[ignore = "needs clang and ROCm"]
fn the_header_behaves_as_rocms_headers_do() {
    let folder = temp_dir();
    for (target, clang) in [("gfx942", CLANG), ("gfx1100", CLANG_19)] {
        let ours = folder.path().join(target);
        let build = ["build", "tests/kernels/device/language.hip", "--target", target, "-o"];
        compiling().env("HIPRUN_CLANG", clang).args(build).arg(&ours).run().exits(0);
        let rocms = clang_hip(CLANG, "device/language.hip", target, "");
        for kernel in ["atomics", "lanes", "arithmetic"] {
            let words = format!("-k {kernel} --block 128");
            let (found, wanted) = (launch(&ours, &words).exits(0), launch(&rocms, &words).exits(0));
            assert!(wanted.stdout.lines().count() > 10, "{wanted}");
            assert_eq!(sorted(&found.stdout), sorted(&wanted.stdout));
        }
        launch(&ours, "-k coordinates --grid 2,3,2 --block 3,2,4 --sort")
            .exits(0)
            .prints(&coordinates());
    }
}

/// Runs the command in an example's first line, with `change` applied to it.
fn example(name: &str, change: impl Fn(&str) -> String) -> Ran {
    let source = std::fs::read_to_string(root().join("examples").join(name)).unwrap();
    let (_, words) = source.lines().next().unwrap().split_once(": hiprun ").unwrap();
    compiling().args(change(words).split(' ')).run()
}

#[test]
#[ignore = "needs clang"]
fn the_recursive_example_runs() {
    let line = |start: u64| {
        let next = |&n: &u64| (n > 1).then_some(if n % 2 == 1 { 3 * n + 1 } else { n / 2 });
        let walk: Vec<_> = std::iter::successors(Some(start), next).collect();
        let (steps, highest) = (walk.len() - 1, walk.iter().max().unwrap());
        format!("{start} reaches 1 in {steps} steps, by way of {highest}\n")
    };
    let ran = example("collatz.hip", |words| format!("{words} --sort")).exits(0);
    ran.prints(&(25..29).map(line).collect::<String>()).says("hipLimitStackSize");
}

#[test]
#[ignore = "needs clang"]
fn the_example_with_buffers_runs() {
    example("histogram.hip", str::to_owned).exits(0).prints("0 2 1 1 1 1 1 0 0 1\n");
}

#[test]
#[ignore = "needs clang"]
fn a_failed_assertion_shows_its_place_and_exits_3() {
    example("histogram.hip", |words| words.replace(",9,", ",10,")).exits(3).prints("").says(
        "examples/histogram.hip:12: void histogram(const int *, unsigned int, unsigned int *): \
         Device-side assertion `digits[i] >= 0 && digits[i] < BINS' failed.\n",
    );
}
