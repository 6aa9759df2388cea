//! Triton's matmul and attention kernels, held to NumPy.

use std::process::Command;

use hiprun_suites::*;

/// A target, the rows of an MFMA, and cases of `make_cases.py`; with none named, all.
type Batch = (&'static str, &'static str, &'static str);

const SAMPLE: [Batch; 6] = [
    ("gfx908", "32", "matmul-bf16"),
    ("gfx90a", "16", "matmul-f64 matmul-f16-thin"),
    ("gfx942", "32", "matmul-fp8-bf8 attention-f16"),
    ("gfx950", "16", "matmul-f16 matmul-i8 scaled-fp8-fp4 attention-f16"),
    ("gfx1100", "16", "matmul-f16"),
    ("gfx1201", "16", "matmul-i8"),
];

fn batches() -> Vec<Batch> {
    if !is_full() {
        return SAMPLE.into();
    }
    SAMPLE.iter().flat_map(|&(target, ..)| ["16", "32"].map(|tile| (target, tile, ""))).collect()
}

#[test]
#[ignore = "needs Triton and NumPy"]
fn kernels_match_numpy_and_draw_no_finding() {
    let script = root().join("tests/kernels/matrix/make_cases.py");
    let packages = std::env::join_paths(["triton", "numpy"].map(tool_dir)).unwrap();
    let inputs = [script.clone(), tool_dir("triton/.installed"), tool_dir("numpy/.installed")];
    let key = inputs.map(|path| std::fs::read(path).expect("tests/run installs these")).concat();
    check_all(&batches(), |&(target, tile, names)| {
        let folder = cached(&format!("{target}-{tile}"), &[&key, names.as_bytes()], |folder| {
            let mut python = Command::new("python3");
            python.env("PYTHONPATH", &packages).env("TRITON_HOME", root().join("target"));
            python.arg(&script).arg(target).arg(folder).args(names.split_whitespace());
            python.args(["--tile", tile]).run().exits(0);
        });
        let cases: Vec<_> =
            std::fs::read_dir(folder).unwrap().map(|case| case.unwrap().path()).collect();
        assert!(cases.len() >= names.split(' ').count());
        let mut complaints = Vec::new();
        for case in cases {
            let command = std::fs::read_to_string(case.join("command")).unwrap();
            assert!(command.contains("--expect"));
            for options in [&[][..], &["--sanitize"]] {
                let words = command.split_whitespace().skip(1);
                let ran = hiprun().current_dir(&case).args(words).args(options).run();
                if ran.code != 0 {
                    complaints.push(ran.to_string());
                }
            }
        }
        if complaints.is_empty() { Ok(()) } else { Err(complaints.join("\n")) }
    });
}
