//! Kernels in Rust, built by `hiprun build` with the stable toolchain.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;

use hiprun::{CodeObject, Device};
use hiprun_object::Object;
use hiprun_suites::rocm::amd_prints;

use crate::*;

/// What glibc prints for the kernel `calls`, in thread 0.
const CALLS: &str = "\
no arguments: 100%
-2 4294967295 0 -3 65535 x
-9223372036854775808 18446744073709551615 ff
0.100000 -1.235e+03 1e-09 0x1.8p+0
[    42] [0.67] [0x1000]
|seven..|eight...|rather long line of words|1
n16
";

fn parse(object: &Path) -> Object {
    Object::parse(fs::read(object).unwrap()).unwrap()
}

/// The bytes that the kernel `packets` finds in the printf buffer.
fn packets(object: &Path) -> hiprun::Result<Vec<u8>> {
    let code = CodeObject::open(object)?;
    let device = Device::emulator_for(&code)?;
    let mut bytes = device.zeroed::<u8>(512)?;
    let report = device.load(&code)?.launch("packets")?.arg(&mut bytes).run()?;
    report.check()?;
    let records = report.output().records();
    assert_eq!(records.map(|record| record.unwrap().text()).collect::<String>(), CALLS);
    bytes.to_vec()
}

/// The hash and the text of each format, read as AMD's runtime reads them.
fn table(object: &Path) -> BTreeSet<(u64, String)> {
    let read = |entry: &Vec<u8>| {
        let entry = String::from_utf8_lossy(entry);
        let (hash, format) = entry.splitn(3, ':').last().unwrap().split_once(',').unwrap();
        (u64::from_str_radix(hash, 16).unwrap(), format.replace("\\n", "\n").replace("\\72", ":"))
    };
    parse(object).printf_entries().iter().map(read).collect()
}

#[test]
#[ignore = "needs clang and rust-src"]
fn the_macro_and_clang_write_the_same_packets_and_hashes() {
    let ours = &rust_kernels()[0];
    for clang in [CLANG, CLANG_19] {
        let clangs = Compile::file("device/twins.hip").clang(clang).build();
        let wanted = packets(&clangs).unwrap();
        assert_eq!(wanted[..4], (12_u32 << 2 | 2).to_le_bytes());
        assert_eq!(packets(ours).unwrap(), wanted);

        let (clangs, ours) = (table(&clangs), table(ours));
        let unmatched: Vec<_> = clangs.difference(&ours).map(|(_, format)| format).collect();
        // In Rust, `flood` has a Rust format.
        assert_eq!(unmatched, ["%u %u %s\n"]);
        assert_eq!(clangs.len(), CALLS.lines().count() + 1);
    }
}

#[test]
#[ignore = "needs rust-src and ROCm"]
fn amds_runtime_prints_the_unedited_object() {
    for (object, target) in rust_kernels().iter().zip(["gfx942", "gfx1100"]) {
        launch(object, "-k calls").exits(0).prints(CALLS);
        amd_prints(object, target, "calls", [1; 3], [1; 3]).exits(0).prints(CALLS);
        // Rust formats too, where C has a conversion for them.
        let ours = launch(object, "-k flood --grid 2 --block 70").exits(0);
        let amds = amd_prints(object, target, "flood", [2, 1, 1], [70, 1, 1]).exits(0);
        assert_eq!(sorted(&amds.stdout), sorted(&ours.stdout));
    }
}

#[test]
#[ignore = "needs rust-src and ROCm"]
fn amds_runtime_prints_the_nearest_c_conversion_of_a_rust_format() {
    let amds = amd_prints(&rust_kernels()[0], "gfx942", "formats", [1; 3], [1; 3]).exits(0);
    assert_eq!(amds.stdout.lines().count(), 4, "{amds}");
    assert!(amds.stdout.starts_with("0 0     0|0    |0 0000.100 "), "{amds}");
    assert!(amds.stdout.ends_with(" 100% {} C:\\new\n"), "{amds}");
}

#[test]
#[ignore = "needs rust-src"]
fn rust_formats_give_stds_text_on_the_emulator() {
    let mut wanted = String::new();
    macro_rules! println {
        ($($call:tt)*) => { writeln!(wanted, $($call)*).unwrap() };
    }
    (0..70).for_each(include!("../../../kernels/device/rust/src/formats.rs"));
    for object in rust_kernels() {
        launch(object, "-k formats --block 70 --sort").exits(0).prints(&wanted);
    }
}

#[test]
#[ignore = "needs rust-src"]
fn a_rust_kernel_knows_its_coordinates_and_reaches_stderr() {
    for object in rust_kernels() {
        let ran = launch(object, "-q -k coordinates --grid 2,3,2 --block 3,2,4 --sort");
        assert_eq!(ran.exits(0).prints(&coordinates()).stderr, "done\n".repeat(288));
    }
}

#[test]
#[ignore = "needs rust-src"]
fn a_panic_shows_its_place_and_exits_3() {
    let mut source = include_str!("../../../kernels/device/rust/src/lib.rs").lines();
    let line = 1 + source.position(|line| line.ends_with("// out of bounds here")).unwrap();
    for object in rust_kernels() {
        launch(object, "-k index 2").exits(0).prints("looking up 2\n30\n");
        let ran = launch(object, "-k index 3").exits(3).prints("looking up 3\n");
        ran.says(&format!("kernel panicked at src/lib.rs:{line}:20\n"));
        launch(object, "-k refuse --block 2").exits(0);
        launch(object, "-k refuse --block 4").exits(3).says(": not thread 2\n");
    }
}

#[test]
#[ignore = "needs rust-src"]
fn the_rust_example_runs_and_is_small_with_a_static_stack() {
    let run = || compiling().args(["examples/rust-kernel", "2.5", "--block", "2", "--sort"]).run();
    with_cargo(run).exits(0).prints(
        "hello from block 0, thread 0\n0 steps of 2.5 make 0.00\nhello from block 0, thread 1\n1 steps of 2.5 make 2.50\n",
    );
    let object = build_package("examples/rust-kernel", "gfx942");
    let size = fs::metadata(&object).unwrap().len();
    assert!(size < 16_000, "{size} bytes");
    let listed = hiprun().args(["inspect", "--json"]).arg(&object).run().exits(0);
    let listed: serde_json::Value = serde_json::from_str(&listed.stdout).unwrap();
    assert_eq!(listed["objects"][0]["kernels"][0]["dynamic_stack"], false);
}
