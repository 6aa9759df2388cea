//! Randomly damaged code objects give an error or a fault: never a panic, a crash or a hang.
//! `HIPRUN_DAMAGED_OBJECTS` sets how many each test tries.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use hiprun_object::Object;
use hiprun_suites::*;

/// Changes a few places: anywhere, in the headers and metadata at the start, or in one section.
fn damage(file: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut regions =
        vec![0..file.len(), 0..file.len().min(2048), file.len().saturating_sub(1024)..file.len()];
    if let Ok(object) = Object::parse(file.to_vec()) {
        for section in object.sections() {
            let Some(bytes) =
                object.read(section.range.start, section.range.end - section.range.start)
            else {
                continue;
            };
            let start = bytes.as_ptr().addr() - object.bytes().as_ptr().addr();
            // Damaged code and descriptors get furthest, so they are tried most.
            let weight = if section.executable || section.name == ".rodata" { 5 } else { 1 };
            regions.extend(std::iter::repeat_n(start..start + bytes.len(), weight));
        }
    }
    let mut damaged = file.to_vec();
    let region = rng.choice(regions).unwrap();
    for _ in 0..rng.usize(1..8) {
        let at = rng.usize(region.clone());
        let word = at & !3..file.len().min((at & !3) + rng.choice([4, 8]).unwrap());
        match rng.u8(..16) {
            0..6 => damaged[at] ^= 1 << rng.u8(..8),
            6..10 => damaged[at] = rng.u8(..),
            10..13 => rng.fill(&mut damaged[word]),
            _ => damaged[word].fill(rng.choice([0, 0x7f, 0xff]).unwrap()),
        }
    }
    if rng.u8(..32) == 0 {
        damaged.truncate(rng.usize(..file.len()));
    }
    damaged
}

const RUN: &str = "run --device emu --grid 2 --block 64 --printf-buffer 1M --timeout";

fn hiprun_on(file: &Path, args: &str) -> Ran {
    // A hang ends in SIGKILL, which is no exit code of ours.
    let mut command = Command::new("timeout");
    command.args(["-s", "KILL", "60"]).arg(hiprun_path()).args(args.split(' ')).arg(file).run()
}

fn survives_damage(originals: &[PathBuf], default_count: u64) {
    // Unless the whole files run, the damaged ones would only test a refusal of the command line.
    check_all(originals, |path| {
        hiprun_on(path, "inspect --json").exits(0);
        let checked = hiprun_on(path, "check");
        assert!(matches!(checked.code, 0 | 4), "{checked}");
        let ran = hiprun_on(path, &format!("{RUN} 50s")).exits(0);
        if ran.stdout.is_empty() { Err(format!("nothing was printed: {ran}")) } else { Ok(()) }
    });

    let count = std::env::var("HIPRUN_DAMAGED_OBJECTS")
        .map_or(default_count, |count| count.parse().unwrap());
    let originals: Vec<_> = originals.iter().map(|path| std::fs::read(path).unwrap()).collect();
    let folder = temp_dir();
    let run_codes = Mutex::new(BTreeSet::new());
    check_all(&Vec::from_iter(0..count), |&seed| {
        let path = folder.path().join(format!("{seed}.co"));
        let damaged = damage(&originals[seed as usize % originals.len()], &mut rng(seed));
        std::fs::write(&path, &damaged).unwrap();
        for args in ["inspect --json", "check", &format!("{RUN} 200ms")] {
            let ran = hiprun_on(&path, args);
            if !matches!(ran.code, 0..=4 | 124) || ran.stderr.contains("panicked") {
                let kept = cached("damaged.co", &[&damaged], |kept| {
                    std::fs::write(kept, &damaged).unwrap()
                });
                return Err(format!(
                    "hiprun {args} {}: exit {}\n{:.600}",
                    kept.display(),
                    ran.code,
                    ran.stderr
                ));
            }
            if args.starts_with(RUN) {
                run_codes.lock().unwrap().insert(ran.code);
            }
        }
        std::fs::remove_file(path).map_err(|error| error.to_string())
    });
    let run_codes = run_codes.into_inner().unwrap();
    for (code, outcome) in [(0, "ran"), (1, "was refused"), (3, "faulted")] {
        assert!(run_codes.contains(&code), "no damaged file {outcome}: {run_codes:?}");
    }
}

#[test]
fn the_example_survives_damage() {
    survives_damage(&[root().join("examples/hello.co")], 40);
}

#[test]
#[ignore = "needs clang"]
fn objects_of_every_family_and_bundles_survive_damage() {
    let mut compiles = Vec::new();
    for name in ["recursion", "lds_scan", "indirect", "half_convert"] {
        compiles.extend(FAMILIES.map(|target| {
            Compile::file(format!("conformance/{name}.hip"))
                .target(target)
                .flags("-gline-tables-only")
        }));
    }
    for flags in [
        "--gpu-bundle-output",
        "--gpu-bundle-output --offload-compress",
        "--offload-host-device -c",
    ] {
        compiles.push(Compile::file("object/unit.hip").flags("-DUNIT=0").flags(flags));
    }
    // The allocator of the kernels above knows only v5's hidden arguments.
    let prints = "#include <hiprun.h>\n__global__ void k() { printf(\"%d\\n\", threadIdx.x); }";
    compiles.push(Compile::text("v4.hip", prints).flags("-mcode-object-version=4"));
    survives_damage(&compiles.iter().map(Compile::build).collect::<Vec<_>>(), 120);
}
