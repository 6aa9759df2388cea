//! AMD's runtime prints unedited objects, and its text is compared with ours.

use std::path::Path;

use hiprun_suites::rocm::amd_launch;
use hiprun_suites::*;

/// The calls of `hip/misprints.hip`: what we print, what AMD's runtime prints, and why that differs.
const DIFFERENCES: [(&str, &str, &str); 6] = [
    (
        "[        ab] [7]\n",
        "[        ab] [",
        "it steps over a string's printed length, not its stored one",
    ),
    (
        "[ab] [7]\n",
        "[ab] [1818978921]\n",
        "the same, so it reads the string's bytes as the next argument",
    ),
    ("twice 1\ntwice 2\n", "", "it takes a format with two call sites for a hash collision"),
    ("[1] [%d] end\n", "[1] [", "it stops at the first conversion without an argument"),
    ("C:\\new 1\n", "C:\new 1\n", "it applies OpenCL's unescaping to HIP's raw formats"),
    (
        "[] [65]\n",
        "[A] [",
        "a null string takes no room in the packet, so it prints the next argument as text",
    ),
];

fn amd_run(case: &Case, object: &Path, target: &str) -> Ran {
    let [grid, block] = ["--grid", "--block"].map(|name| case.option(name).unwrap_or([1; 3]));
    let shared = case.option("--shared").map_or(0, |[bytes, ..]| bytes);
    amd_launch(object, target, "k", grid, block).env("SHARED", shared.to_string()).run()
}

#[test]
#[ignore = "needs clang and ROCm"]
fn amds_runtime_prints_the_same_lines() {
    let cases = conformance();
    check_all(&cases, |case| {
        let object = case.compile().build();
        let ours = hiprun().arg(&object).args(&case.launch).run();
        // Two runs that print nothing would agree too.
        case.judge(&ours)?;
        let amds = amd_run(case, &object, "gfx942");
        let mut ours = sorted_lines(&ours.stdout_bytes);
        let theirs = sorted_lines(&amds.stdout_bytes);
        let same = match case.name.as_str() {
            // These have one format at several call sites.
            "fmt_strings" | "int_widths" => {
                theirs.is_empty() && amds.stderr.contains("hipErrorIllegalState")
            }
            // Its `str` lines give strings a width or a precision before other arguments, and may lose their ends.
            "fmt_star" => {
                ours.retain(|line| !line[2..].starts_with(b" str "));
                let found = |line: &&[u8]| amds.stdout.contains(&*String::from_utf8_lossy(line));
                amds.code == 0 && !ours.is_empty() && ours.iter().all(found)
            }
            _ => amds.code == 0 && ours == theirs,
        };
        if same { Ok(()) } else { Err(format!("{}: {:?}", case.name, case.judge(&amds))) }
    });
}

#[test]
#[ignore = "needs clang and ROCm"]
fn each_known_difference_is_as_listed() {
    let cases: Vec<_> = DIFFERENCES.iter().enumerate().collect();
    check_all(&cases, |&(case, &(ours, amds, reason))| {
        let object = Compile::file("hip/misprints.hip").flags(&format!("-DCASE={case}")).build();
        let found = (
            hiprun().arg(&object).run().stdout,
            amd_launch(&object, "gfx942", "k", [1; 3], [1; 3]).run().stdout,
        );
        if found == (ours.into(), amds.into()) {
            Ok(())
        } else {
            Err(format!("case {case} ({reason}): {found:?}"))
        }
    });
}
