//! Our `__printf_alloc`: it loses nothing while there is room, and counts exactly what it drops.

use hiprun::{CodeObject, Device, Report};
use hiprun_suites::rocm::{amd_prints, clang_hip, hiprun_on_hip};

use crate::*;

const WORDS: &str = "a rather long line of words";
/// The last wave of each block is partly empty.
const SHAPE: &str = "--grid 5 --block 100";

/// The calls of `flood`, as `line(id, round)` gives them.
fn flood(line: impl Fn(usize, usize) -> String) -> String {
    let calls = (0..500).flat_map(|id| (0..id % 4).map(move |round| (id, round)));
    calls.map(|(id, round)| format!("{id} {round} {}\n", line(id, round))).collect()
}

fn flood_of_words() -> String {
    flood(|id, round| WORDS[(id * 7 + round) % 27..].into())
}

/// With buffers of seeded sizes, printed and lost records add up, and the size that is advised is the least that does.
fn assert_exact_losses(object: &Path, all: &str) {
    let code = CodeObject::open(object).unwrap();
    let module = Device::emulator_for(&code).unwrap().load(&code).unwrap();
    let run = |bytes| -> Report {
        let launch = module.launch("flood").unwrap().grid(5).block(100);
        launch.printf_buffer(bytes).threads(2).run().unwrap()
    };
    let text = |report: &Report| -> String {
        report.output().records().map(|record| record.unwrap().text()).collect()
    };
    let calls = sorted(all);
    let needed = run(16).loss().and_then(|loss| loss.needed).expect("an advised size");

    let enough = run(needed);
    enough.check().unwrap();
    assert_eq!(sorted(&text(&enough)), calls, "{}", object.display());

    let mut rng = rng(4);
    for bytes in [16, needed - 4, rng.u64(16..200), rng.u64(16..needed), rng.u64(16..needed)] {
        let report = run(bytes);
        let (loss, text) = (report.loss().expect("a loss"), text(&report));
        let mut printed = sorted(&text);
        printed.dedup();
        assert!(printed.iter().all(|line| calls.binary_search(line).is_ok()), "{text}");
        let lost = (calls.len() - printed.len()) as u64;
        assert_eq!(
            (loss.records, loss.needed),
            (Some(lost), Some(needed)),
            "{} in {bytes}",
            object.display()
        );
    }
}

#[test]
#[ignore = "needs rust-src"]
fn printed_and_lost_add_up_from_rust() {
    for object in rust_kernels() {
        assert_exact_losses(object, &flood_of_words());
    }
}

#[test]
#[ignore = "needs clang"]
fn printed_and_lost_add_up_from_cpp() {
    let twins = || Compile::file("device/twins.hip");
    let others = [
        twins().flags("-O0"),
        twins().flags("-mcode-object-version=4"),
        twins().target("gfx1100").flags("-mwavefrontsize64"),
        twins().target("gfx1030").clang(CLANG_19).flags("-O1"),
    ];
    for compile in FAMILIES.map(|target| twins().target(target)).iter().chain(&others) {
        assert_exact_losses(&compile.build(), &flood_of_words());
    }
}

#[test]
#[ignore = "needs clang"]
fn printed_and_lost_add_up_where_whole_waves_print_different_sizes() {
    let letters = "abcd".repeat(100);
    let lines = |id: usize| {
        format!("{id} {}\n{id}: {}\n", &letters[400 - id * 7 % 40..], &letters[id * 37 % 400..])
    };
    let all: String = (0..500).map(lines).collect();
    let sizes = || Compile::file("device/sizes.hip");
    let others = [sizes().flags("-O0"), sizes().target("gfx90a").clang(CLANG_19)];
    for compile in FAMILIES.map(|target| sizes().target(target)).iter().chain(&others) {
        assert_exact_losses(&compile.build(), &all);
    }
}

#[test]
#[ignore = "needs clang and ROCm"]
fn printed_and_lost_add_up_beside_rocms_headers() {
    let flags = format!("-mprintf-kind=buffered -I{}", root().join("device/include").display());
    assert_exact_losses(&clang_hip(CLANG, "device/twins.hip", "gfx942", &flags), &flood_of_words());
}

#[test]
#[ignore = "needs clang"]
fn printed_and_lost_add_up_from_opencl() {
    let folder = temp_dir();
    let object = folder.path().join("flood.co");
    compiling().args(["build", "tests/kernels/device/flood.cl", "-o"]).arg(&object).run().exits(0);
    let line = |id, round| {
        if round % 2 == 1 { "odd".into() } else { format!("-{id}") }
    };
    assert_exact_losses(&object, &flood(line));
}

#[test]
#[ignore = "needs clang and ROCm"]
fn the_command_reports_the_count_on_both_back_ends() {
    let object = Compile::file("device/twins.hip").build();
    for mut command in [hiprun(), hiprun_on_hip("gfx942")] {
        command.arg(&object).args(["-k", "flood", "--printf-buffer", "4K", "--json"]);
        let lines = command.args(SHAPE.split(' ')).run().exits(4).says("would do").json_lines();
        let (summary, prints) = lines.split_last().unwrap();
        assert_eq!(summary["records"], prints.len());
        assert_eq!(summary["lost"], flood_of_words().lines().count() - prints.len());
    }
}

#[test]
#[ignore = "needs clang and ROCm"]
fn amds_runtime_prints_what_our_allocator_reserved() {
    let object = Compile::file("device/twins.hip").build();
    let ran = amd_prints(&object, "gfx942", "flood", [5, 1, 1], [100, 1, 1]).exits(0);
    assert_eq!(sorted(&ran.stdout), sorted(&flood_of_words()));
}
