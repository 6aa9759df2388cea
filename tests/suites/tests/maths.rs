//! AMD's maths library and that of our own headers, on the emulator, held to the host's C library within OpenCL's error bounds.
//!
//! `tests/kernels/maths/functions.h` lists the functions and their bounds. `--nocapture` shows the largest errors.

use std::f64::consts::{FRAC_PI_2, LN_2};
use std::path::{Path, PathBuf};
use std::process::Command;

use hiprun_suites::*;

/// Rows of inputs for each target and precision; each gives `RESULTS` values.
const ROWS: usize = 4096;
const RESULTS: usize = 64;

/// A floating-point format.
struct Precision {
    name: &'static str,
    digits: i32,
    max_exponent: i32,
    encode: fn(f64) -> Vec<u8>,
}

const PRECISIONS: [Precision; 2] = [
    Precision {
        name: "f32",
        digits: 24,
        max_exponent: 128,
        encode: |value| (value as f32).to_le_bytes().into(),
    },
    Precision {
        name: "f64",
        digits: 53,
        max_exponent: 1024,
        encode: |value| value.to_le_bytes().into(),
    },
];

impl Precision {
    fn special_values(&self) -> Vec<f64> {
        let epsilon = f64::from(1 - self.digits).exp2();
        let least_normal = f64::from(2 - self.max_exponent).exp2();
        let greatest = f64::from(self.max_exponent - 1).exp2() * (2.0 - epsilon);
        let tiny = [0.0, least_normal * epsilon, least_normal * (1.0 - epsilon), least_normal];
        let ordinary = [0.5, 1.0 - epsilon / 2.0, 1.0, 1.0 + epsilon, FRAC_PI_2, 2.0, 2.5, 3.0];
        let huge =
            [f64::from(self.max_exponent) * LN_2, 1.0 / epsilon + 1.0, greatest, f64::INFINITY];
        let sizes = tiny.into_iter().chain(ordinary).chain(huge);
        sizes.flat_map(|size| [size, -size]).chain([f64::NAN]).collect()
    }

    fn random_value(&self, rng: &mut Rng) -> f64 {
        let mut scaled = |exponents| (1.0 + rng.f64()) * f64::from(rng.i32(exponents)).exp2();
        let choices = [
            scaled(3 - self.max_exponent - self.digits..self.max_exponent),
            scaled(-30..60),
            scaled(-4..4),
            scaled(-1..10),
            1.0 + scaled(-self.digits..-1),
            1.0 - scaled(-self.digits..-1),
            // Argument reduction loses most near a multiple of a quarter turn.
            scaled(0..40).round() * FRAC_PI_2,
            scaled(0..7).round() / 2.0,
        ];
        choices[rng.usize(..choices.len())] * if rng.u8(..3) == 0 { -1.0 } else { 1.0 }
    }

    /// Rows of x, y, z and n: every pair of special values, then random ones.
    fn inputs(&self, rng: &mut Rng) -> Vec<u8> {
        let special = self.special_values();
        let row = |index: usize| {
            let [x, y, z] = match special.get(index / special.len()) {
                Some(&x) => {
                    [x, special[index % special.len()], special[rng.usize(..special.len())]]
                }
                None => [(); 3].map(|()| self.random_value(rng)),
            };
            [x, y, z, rng.i32(-2 * self.max_exponent..2 * self.max_exponent).into()]
        };
        (0..ROWS).flat_map(row).flat_map(self.encode).collect()
    }
}

/// `maths/library.hip` as a shared library for this machine: AMD's arithmetic with no emulator under it.
fn library_on_the_host() -> PathBuf {
    let flags = "-S -emit-llvm -ffp-contract=off";
    let device = rocm::clang_hip(CLANG, "maths/library.hip", "gfx942", flags);
    let device = std::fs::read_to_string(device).unwrap();
    let about_the_gpu = ["target ", "attributes ", "@"];
    let mut host: String = device
        .split_inclusive('\n')
        .filter(|line| !about_the_gpu.iter().any(|start| line.starts_with(start)))
        .filter(|line| !(line.starts_with("declare") && line.contains("@llvm.amdgcn.rcp")))
        .collect::<String>()
        .replace("define internal", "define")
        .replace("@llvm.amdgcn.rcp", "@reciprocal")
        .replace("@llvm.fmuladd.f32", "@fmaf");
    for (suffix, float) in [("f32", "float"), ("f64", "double")] {
        host += &format!(
            "define {float} @reciprocal.{suffix}({float} %x) {{\n  %y = fdiv {float} 1.0, %x\n  ret {float} %y\n}}\n"
        );
    }
    let write = |path: &Path| std::fs::write(path, &host).unwrap();
    rocm::host_program(cached("library.ll", &[host.as_bytes()], write), "-shared -fPIC -lm")
}

fn device_code(target: &str) -> PathBuf {
    rocm::clang_hip(CLANG, "maths/device.hip", target, "-ffp-contract=off")
}

/// The launch that applies every function to the file `inputs`, and saves the file `results`.
fn launch(object: &Path, name: &str, inputs: &Path, results: &Path) -> Command {
    let mut launch = hiprun();
    launch
        .arg(object)
        .args(["-k", name, "--block", "128", "--grid"])
        .arg((ROWS / 128).to_string())
        .arg(format!("{}x{name}=@{}", ROWS * 4, inputs.display()))
        .arg(format!("{}x{name}", ROWS * RESULTS))
        .arg("--save")
        .arg(format!("1={}", results.display()));
    launch
}

#[test]
#[ignore = "needs clang and ROCm"]
fn every_simd_level_gives_the_same_bits() {
    let folder = temp_dir();
    let (inputs, results) = (folder.path().join("inputs"), folder.path().join("results"));
    for (target, precision) in ["gfx942", "gfx1100"].into_iter().zip(&PRECISIONS) {
        std::fs::write(&inputs, precision.inputs(&mut rng(9))).unwrap();
        let [portable, avx2, avx512] = ["portable", "avx2", "avx512"].map(|level| {
            let mut launch = launch(&device_code(target), precision.name, &inputs, &results);
            launch.env("HIPRUN_SIMD", level).run().exits(0);
            std::fs::read(&results).unwrap()
        });
        assert!(portable == avx2 && portable == avx512, "{target}");
    }
}

#[test]
#[ignore = "needs clang and ROCm"]
fn the_maths_library_is_within_opencl_bounds() {
    let library = library_on_the_host();
    let families: Vec<_> = (0..).zip(FAMILIES).collect();
    check_all(&families, |&(seed, target)| judge(&device_code(target), &library, target, seed));
}

#[test]
#[ignore = "needs clang"]
fn the_maths_of_our_own_headers_is_within_opencl_bounds() {
    check_all(&[(7, "gfx942", CLANG), (8, "gfx1100", CLANG_19)], |&(seed, target, clang)| {
        let folder = temp_dir();
        let object = folder.path().join("maths.co");
        let mut build = hiprun();
        build.env("HIPRUN_CLANG", clang).env("ROCM_PATH", "/nonexistent");
        build.args([
            "build",
            "tests/kernels/maths/device.hip",
            "-X",
            "-ffp-contract=off",
            "--target",
            target,
        ]);
        build.arg("-o").arg(&object).run().exits(0);
        // This library has no function that would excuse a miss.
        judge(&object, Path::new("libm.so.6"), target, seed)
    });
}

/// Holds every function of `object` to the host's C library.
fn judge(object: &Path, library: &Path, target: &str, seed: u64) -> Result<(), String> {
    let judge = rocm::host_program("maths/judge.cpp", "-ffp-contract=off -lm -ldl");
    let mut complaints = String::new();
    for precision in &PRECISIONS {
        let name = precision.name;
        let folder = temp_dir();
        let inputs = folder.path().join("inputs");
        let results = folder.path().join("results");
        std::fs::write(&inputs, precision.inputs(&mut rng(seed))).unwrap();
        let mut ran = launch(object, name, &inputs, &results).run();
        if ran.code == 0 {
            ran = Command::new(&judge).arg(name).args([library, &inputs, &results]).run();
            println!("{target} {name}\n{}", ran.stdout);
        }
        if !ran.stdout.ends_with(&format!("\n{ROWS} rows, 0 failures\n")) {
            complaints += &format!("{target} {name}:\n{}", ran.stderr);
        }
    }
    if complaints.is_empty() { Ok(()) } else { Err(complaints) }
}
