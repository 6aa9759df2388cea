//! Other people's libraries and Python packages, unmodified. `tests/setup.d/clients.sh` installs them.

use super::*;

const DEBIAN_LIBRARIES: &str = "usr/lib/x86_64-linux-gnu";

fn installed(name: &str) -> PathBuf {
    let path = tool_dir(name);
    assert!(path.exists(), "{} is missing; run tests/setup.d/clients.sh", path.display());
    path
}

#[derive(Clone, Copy)]
enum Way {
    Emulated,
    Sanitized,
    /// On AMD's runtime over the stand-in.
    OnGpu,
}

fn ways() -> impl Iterator<Item = Way> {
    [Way::Emulated].into_iter().chain(is_full().then_some(Way::OnGpu))
}

/// Runs `program` as `target`, with more `folders` of libraries.
fn client(way: Way, target: &str, program: impl AsRef<OsStr>, folders: &[PathBuf]) -> Command {
    let mut folders = folders.to_vec();
    let mut command = match way {
        Way::Emulated => exec(&["--target", target], program),
        Way::Sanitized => exec(&["--target", target, "--sanitize"], program),
        Way::OnGpu => {
            folders.push(installed("runtime/lib"));
            gpu::on_gpu(&[], program, target)
        }
    };
    if !folders.is_empty() {
        command.env("LD_LIBRARY_PATH", std::env::join_paths(folders).unwrap());
    }
    command
}

/// Runs a C program against a binary library of Debian's, which asks for HIP 5.
fn debian_client(way: Way, target: &str, file: &str, package: &str, library: &str) -> Command {
    let folder = installed(package).join(DEBIAN_LIBRARIES);
    let flags = format!(
        "$TOOLS/{package}/{DEBIAN_LIBRARIES}/{library} -fuse-ld=lld -Wl,--unresolved-symbols=ignore-all"
    );
    client(way, target, build(CLANG, &format!("clients/{file}"), "client", &flags), &[folder])
}

#[test]
#[ignore = "needs clang, ROCm and the clients"]
fn debians_binary_libraries_give_right_numbers() {
    // The last three take minutes in a build without optimisation.
    let generators = ["philox", "sobol32", "mtgp32", "xorwow", "mrg32k3a"];
    let generators = &generators[..if is_full() { 5 } else { 2 }];
    let run = |way, target| {
        let mut command = debian_client(way, target, "rand.c", "debian-rocm", "librocrand.so.1");
        command.args(generators).run().exits(0).stdout
    };
    let text = run(Way::Emulated, "gfx90a");
    // Random123's test vector for Philox 4x32-10 with a zero key and counter.
    assert!(text.contains("philox: status 0, 6627e8d5 e169c58d bc57ac4c 9b00dbd8"), "{text}");
    assert_eq!(text.lines().count(), generators.len(), "{text}");
    for line in text.lines() {
        let number = |name: &str| -> f64 {
            let (_, rest) = line.split_once(name).expect("a figure");
            rest.split(',').next().unwrap().parse().unwrap()
        };
        let is_normal = number("mean ").abs() < 0.04 && (number("variance ") - 1.0).abs() < 0.05;
        assert!(number("status ") == 0.0 && is_normal, "{line}");
    }
    assert_eq!(run(Way::Sanitized, "gfx90a"), text);
    assert_eq!(run(Way::OnGpu, "gfx90a"), text);
    if is_full() {
        assert_eq!(run(Way::Emulated, "gfx1030"), text);
        for way in ways() {
            let mut product =
                debian_client(way, "gfx90a", "sparse.c", "rocsparse", "librocsparse.so.0");
            product.run().exits(0).prints("status 0: 201 30 504\n");
        }
    }
}

#[test]
#[ignore = "needs clang, ROCm and the clients"]
fn rocprim_reduces_scans_and_sorts() {
    installed("debian-rocm");
    let flags = format!(
        "--driver-mode=g++ --offload-arch=gfx90a -O2 -w -Wno-missing-template-arg-list-after-template-kw \
         -nogpuinc -idirafter $TOOLS/debian-rocm/usr/include -include __clang_hip_runtime_wrapper.h \
         --rocm-path=$TOOLS/rocm --rocm-device-lib-path=$TOOLS/debian-rocm/{DEBIAN_LIBRARIES}/amdgcn/bitcode \
         {LINK_HIP}"
    );
    let program = build(CLANG_19, "clients/primitives.hip", "primitives", &flags);
    let count = if is_full() { "100000" } else { "10000" };
    for way in ways().chain([Way::Sanitized]) {
        let ran = client(way, "gfx90a", &program, &[]).arg(count).run();
        ran.exits(0).prints("reduce agrees\nscan agrees\nsort agrees\n");
    }
}

/// Runs a script with some installed folders on its path.
fn python(way: Way, script: &str, packages: &[&str]) -> Command {
    let mut command = client(way, "gfx942", "python3", &[]);
    let path = std::env::join_paths(packages.iter().map(|name| installed(name))).unwrap();
    command.arg(source("clients").join(script)).env("PYTHONPATH", path);
    command.env("PYTHONPYCACHEPREFIX", root().join("target/cache/python"));
    command
}

#[test]
#[ignore = "needs Triton and the clients"]
fn triton_launches_through_its_own_driver() {
    for way in ways() {
        let mut command = python(way, "triton_plain.py", &["triton", "python"]);
        let ran = command.env("TRITON_HOME", root().join("target")).run().exits(0);
        assert!(ran.stdout.starts_with("gfx942\nsoftmax True\nmatmul True\n"), "{ran}");
        assert_eq!(
            ran.stdout.lines().filter(|line| line.ends_with("first: 7")).count(),
            64,
            "{ran}"
        );
    }
}

#[test]
#[ignore = "needs ROCm and the clients"]
fn packages_that_compile_with_amds_libraries_give_right_numbers() {
    for way in ways() {
        // tinygrad's compiler is AMD's comgr, which it looks for beside AMD's runtime.
        let mut command = python(way, "tinygrad_net.py", &["python"]);
        command.env("DEV", "HIP").env("ROCM_PATH", installed("runtime"));
        command.run().exits(0).prints("HIP\nmatmul True\nsoftmax True\ngradient True\n");
        if is_full() {
            let mut command = python(way, "openmm_steps.py", &["openmm", "python"]);
            command.env("LD_LIBRARY_PATH", installed("runtime/lib"));
            command.run().exits(0).prints("forces True\n");
        }
    }
}

const SQUARE: &str = r#"#include <hiprun.h>
extern "C" __global__ void square(int *out, int rank) {
  if (threadIdx.x == 0) printf("rank %d\n", rank);
  out[threadIdx.x] = (rank + threadIdx.x) * (rank + threadIdx.x);
}
"#;

#[test]
#[ignore = "needs clang, ROCm and the clients"]
fn each_mpi_rank_has_its_own_emulator_report_and_dump() {
    let flags =
        format!("-I$TOOLS/mpi/include -L$TOOLS/mpi/lib -lmpi -Wl,-rpath,$TOOLS/mpi/lib {LINK_HIP}");
    let program = build(CLANG, "clients/ranks.c", "ranks", &flags);
    let module = Compile::text("square.hip", SQUARE).build();
    let folder = temp_dir();
    let run = |faulting_rank: &str| {
        let options = ["--report", "%q{PMI_RANK}.jsonl", "--dump", "%q{PMI_RANK}.dump"];
        let mut command = exec(&options, installed("mpi/bin/mpiexec"));
        command.args(["-n", "2"]).arg(&program).arg(&module).arg(faulting_rank);
        command.current_dir(folder.path()).run()
    };

    let ran = run("-1").exits(0);
    assert_eq!(sorted_lines(ran.stdout.as_bytes()), sorted_lines(b"rank 0\nrank 1\nsum 13\n"));
    for rank in 0..2 {
        let dump = folder.path().join(format!("{rank}.dump"));
        hiprun().arg("decode").arg(dump).run().exits(0).prints(&format!("rank {rank}\n"));
    }

    run("1").exits(3).says("4 bytes past its end");
    let has_fault = |rank| read(folder.path().join(format!("{rank}.jsonl"))).contains("\"fault\"");
    assert_eq!([0, 1].map(has_fault), [false, true]);
}
