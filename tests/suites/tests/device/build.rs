//! `hiprun build`, and running source directly.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use hiprun_suites::rocm::{amd_prints, hiprun_on_hip, rocm_path};

use crate::*;

const HELLO: &str = "extern \"C\" __global__ void k() { printf(\"hello %u\\n\", threadIdx.x); }\n";

/// A folder of source files, in which commands run.
struct Project(TempDir);

impl Project {
    fn with(name: &str, text: &str) -> Self {
        let project = Self(temp_dir());
        fs::write(project.path(name), text).unwrap();
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, words: &str) -> Command {
        let mut command = compiling();
        command.current_dir(self.0.path()).args(words.split(' '));
        command
    }

    fn run(&self, words: &str) -> Ran {
        self.command(words).run()
    }

    /// Builds `k.hip` with only the project's own programs on `PATH`.
    fn build_with_own_tools(&self) -> Ran {
        self.command("build k.hip -o k.co")
            .env_remove("HIPRUN_CLANG")
            .env("PATH", self.0.path())
            .run()
    }

    /// A program that fails, and says its name.
    fn add_program(&self, name: &str) {
        fs::write(self.path(name), format!("#!/bin/sh\necho 'I am {name}' >&2\nexit 1\n")).unwrap();
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
}

fn targets(object: &Path) -> Vec<String> {
    let listed = hiprun().args(["inspect", "--json"]).arg(object).run().exits(0);
    let listed: serde_json::Value = serde_json::from_str(&listed.stdout).unwrap();
    let objects = listed["objects"].as_array().unwrap().iter();
    objects.map(|object| object["target"].as_str().unwrap().into()).collect()
}

#[test]
#[ignore = "needs clang"]
fn a_source_may_bring_any_part_of_the_language_itself() {
    let heads = [
        "",
        "\u{feff}#include \"hiprun.h\"\r\n",
        "#include <hip/hip_runtime.h>\n#include <stdio.h>\n#include <assert.h>\n#include <stdint.h>\n",
        "#include <cstdio>\n#include <cstdlib>\n#include <cmath>\n#include <hiprun.h>\n",
        "#include \"kit.h\"\n",
        "#define __global__ __attribute__((global))\nconstexpr struct { unsigned x; } threadIdx{};\n\
         extern \"C\" __attribute__((device)) int printf(const char *, ...);\n",
    ];
    for head in heads {
        let project = Project::with("k.hip", &[head, HELLO].concat());
        symlink(root().join("tests/kernels/kit.h"), project.path("kit.h")).unwrap();
        assert_eq!(project.run("-q k.hip").exits(0).prints("hello 0\n").stderr, "");
    }
}

#[test]
#[ignore = "needs clang"]
fn a_file_name_stays_a_name() {
    for name in ["-o.hip", "@k.hip", "a b;$(c).HIP"] {
        let project = Project::with(name, HELLO);
        project.command("run --").arg(name).run().exits(0).prints("hello 0\n");
    }
}

#[test]
#[ignore = "needs clang"]
fn targets_and_flags_reach_the_compiler() {
    let project =
        Project::with("k.hip", "__global__ void k() { printf(\"%d %d\\n\", N, (int)warpSize); }");
    project.run("build k.hip -o k.co -- -DN=1").exits(0).prints("");
    assert_eq!(targets(&project.path("k.co")), ["gfx942"]);

    project
        .run("build k.hip -o k.co --target gfx90a:xnack+,gfx1100 --target gfx1100 -- -DN=2")
        .exits(0);
    assert_eq!(targets(&project.path("k.co")), ["gfx90a:xnack+", "gfx1100"]);
    project.run("k.co --target gfx90a").exits(0).prints("2 64\n");
    project.run("k.co --target gfx1100").exits(0).prints("2 32\n");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn the_default_target_is_the_gpu_present() {
    let project = Project::with("k.hip", HELLO);
    let run = |words: &str| {
        let mut command = hiprun_on_hip("gfx1030");
        command
            .env("HIPRUN_CLANG", CLANG)
            .current_dir(project.0.path())
            .args(words.split(' '))
            .run()
            .exits(0)
    };
    run("build k.hip -o k.co");
    assert_eq!(targets(&project.path("k.co")), ["gfx1030"]);
    run("k.hip").prints("hello 0\n");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn amds_runtime_loads_our_bundle_and_prints_a_format_used_twice() {
    let project = Project::with(
        "k.hip",
        r#"extern "C" __global__ void k() { printf("%d\n", 1); printf("%d\n", 2); }"#,
    );
    project.run("build k.hip -o k.co --target gfx942,gfx1100").exits(0);
    amd_prints(&project.path("k.co"), "gfx1100", "k", [1; 3], [1; 3]).exits(0).prints("1\n2\n");
}

#[test]
#[ignore = "needs clang"]
fn a_fault_in_source_shows_its_line() {
    let project = Project::with(
        "k.cl",
        "__kernel void k(__global int *out) {\n  out[get_global_id(0)] = 1;\n}\n",
    );
    project.run("k.cl 2xi32 --block 2 --show 0").exits(0).prints("1 1\n");
    project.run("k.cl 2xi32 --block 3").exits(3).says("k.cl:2");
}

#[test]
#[ignore = "needs clang"]
fn compiler_errors_pass_through_and_the_old_output_stays() {
    let project = Project::with("k.hip", "__global__ void k() { int x = ; }\n");
    fs::write(project.path("k.co"), "old").unwrap();
    let ran = project.run("build k.hip -o k.co").exits(1).prints("");
    assert!(ran.stderr.starts_with("k.hip:1:31: error: expected expression\n"), "{ran}");
    assert!(!ran.stderr.contains("ROCm"), "{ran}");
    assert_eq!(fs::read(project.path("k.co")).unwrap(), b"old");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn what_needs_rocm_says_so_and_runs_with_it() {
    let opencl = "__kernel void k(float x) { printf(\"%.3f\\n\", sin(x)); }";
    let hip = "__global__ void k(float x) { printf(\"%.3f\\n\", j0f(x) + 0.076f); }";
    for (name, text) in [("k.hip", hip), ("k.cl", opencl)] {
        let project = Project::with(name, text);
        let words = format!("{name} 1.0");
        project.run(&words).exits(1).says("install ROCm or set ROCM_PATH");
        project.command(&words).env("ROCM_PATH", rocm_path()).run().exits(0).prints("0.841\n");
    }
    Project::with("k.hip", "#include <hip/hip_fp8.h>\n").run("k.hip").exits(1).says("install ROCm");
}

#[test]
fn the_newest_clang_is_chosen_and_a_missing_one_is_named() {
    let project = Project::with("k.hip", HELLO);
    project.build_with_own_tools().exits(1).says("apt install clang");
    project.add_program("clang-9");
    project.build_with_own_tools().exits(1).says("17 or later");
    for name in ["clang-18", "clang-100", "clang-format-200"] {
        project.add_program(name);
    }
    project.build_with_own_tools().exits(1).says("I am clang-100\n").says("apt install lld-100");
    project
        .command("k.hip")
        .env("HIPRUN_CLANG", "no-such-clang")
        .run()
        .exits(1)
        .says("HIPRUN_CLANG=no-such-clang");
}

#[test]
fn a_missing_rust_is_named() {
    let project = Project::with("Cargo.toml", "");
    project.command("build . -o k.co").env("PATH", "").run().exits(1).says("rustup default stable");
    // Its sysroot is empty.
    project.add_program("rustc");
    let mut build = project.command("build . -o k.co");
    build.env("PATH", project.0.path()).env_remove("RUST_SRC_PATH");
    build.run().exits(1).says("rustup component add rust-src");
}

#[test]
fn a_wrong_command_line_is_refused_before_compiling() {
    let project = Project::with("k.hip", HELLO);
    fs::write(project.path("k.txt"), HELLO).unwrap();
    project.run("build k.hip -o ./k.hip").exits(2).says("overwrite the input");
    project.run("build k.txt -o k.co").exits(2).says("is not a .hip, .cu");
    project.run("build k.hip -o k.co --target sm_80").exits(2).says("sm_80");
    project.run("build gone.hip -o k.co").exits(1).says("gone.hip");
    project.run("build k.hip -o gone/k.co").exits(1).says("cannot write gone/k.co");
    assert_eq!(fs::read_to_string(project.path("k.hip")).unwrap(), HELLO);
}
