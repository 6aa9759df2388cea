//! Kernels from the compilers that users have: hiprtc, clang with HIP's headers, OpenCL C and Triton.

use std::path::Path;
use std::process::Command;

use hiprun_suites::rocm::{clang_hip, clang_opencl, hiprtc, hiprun_on_hip, triton};
use hiprun_suites::*;

const HOSTCALL: &str = "-mprintf-kind=hostcall";
const BUFFERED: &str = "-mprintf-kind=buffered";

/// Whether a run exited 0 with these lines, in any order.
fn has_lines(ran: &Ran, expected: &str) -> Result<(), String> {
    if ran.code == 0 && sorted_lines(&ran.stdout_bytes) == sorted_lines(expected.as_bytes()) {
        Ok(())
    } else {
        Err(format!("{ran}--- expected\n{expected:.2000}"))
    }
}

/// The command on the emulator and, for one wave64 and one wave32 target, through AMD's runtime.
fn back_ends(target: &str) -> impl Iterator<Item = Command> {
    [hiprun()]
        .into_iter()
        .chain(matches!(target, "gfx942" | "gfx1100").then(|| hiprun_on_hip(target)))
}

fn check_launch(target: &str, object: &Path, launch: &str, expected: &str) -> Result<(), String> {
    back_ends(target).try_for_each(|mut command| {
        has_lines(&command.arg(object).args(launch.split(' ')).run(), expected)
    })
}

const REDUCE: &str = "--grid 2 --block 128 256xi32=iota 1xi32 0.5 --show 1";

fn reduce_prints() -> String {
    let mut expected = format!("{}\n", (0..256).sum::<i32>());
    for block in 0..2 {
        let sum: i32 = (block * 128..block * 128 + 128).sum();
        let root = (sum as f32 * 0.5).sqrt();
        expected += &format!("block {block} of 2: sum {sum}, root {root:.3}, ");
        expected += "a string that is longer than the fifty-six bytes of one hostcall packet\n";
        for (thread, parity) in [(0, "even"), (50, "odd"), (100, "even")] {
            expected += &format!("thread {block}.{thread:03} is {parity:4}|\n");
        }
    }
    expected
}

#[test]
#[ignore = "needs clang and ROCm"]
fn hiprtc_kernels_print_in_both_modes() {
    check_all(
        FAMILIES.map(|target| [(target, HOSTCALL), (target, BUFFERED)]).as_flattened(),
        |&(target, kind)| {
            check_launch(
                target,
                &hiprtc("producers/reduce.hip", target, kind),
                REDUCE,
                &reduce_prints(),
            )
        },
    );
}

#[test]
#[ignore = "needs clang and ROCm"]
fn kernels_with_real_headers_print_in_both_modes() {
    let builds = [
        (CLANG, "gfx950", "-O2"),
        (CLANG_19, "gfx1030", "-O2"),
        (CLANG, "gfx90a", "-O0"),
        (CLANG, "gfx1201", "-O0"),
        (CLANG, "gfx1100", "-mcode-object-version=4"),
    ];
    check_all(
        builds.map(|build| [(build, HOSTCALL), (build, BUFFERED)]).as_flattened(),
        |&(build, kind)| {
            let (clang, target, flags) = build;
            let object =
                clang_hip(clang, "producers/reduce.hip", target, &format!("{flags} {kind}"));
            check_launch(target, &object, REDUCE, &reduce_prints())
        },
    );
}

#[test]
#[ignore = "needs clang and ROCm"]
fn hostcall_printf_returns_its_length() {
    let object = clang_hip(CLANG, "producers/services.hip", "gfx942", HOSTCALL);
    let expected = " x\n  x\nthread 0 printed 3\nthread 1 printed 4\n";
    check_launch("gfx942", &object, "-k counted --block 2", expected).unwrap();
    // AMD's own host side agrees.
    has_lines(&rocm::amd_prints(&object, "gfx942", "counted", [1; 3], [2, 1, 1]), expected)
        .unwrap();
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_failing_assert_names_itself_and_exits_3() {
    // With buffered printf, the kernel uses both schemes at once.
    for (target, kind) in [("gfx942", HOSTCALL), ("gfx1100", BUFFERED)] {
        let object = clang_hip(CLANG, "producers/services.hip", target, kind);
        let launch = |mut command: Command, limit| {
            command.arg(&object).args(["-k", "checked", "--block", "4", limit]).run()
        };
        launch(hiprun(), "4").exits(0).prints("checking 4 threads\n");
        for command in back_ends(target) {
            let ran = launch(command, "3").exits(3).prints("checking 4 threads\n");
            ran.says("services.hip:8: void checked(int): Device-side assertion `threadIdx.x < limit' failed.");
        }
    }
}

#[test]
#[ignore = "needs clang and ROCm"]
fn device_malloc_works() {
    check_all(&FAMILIES, |target| {
        let object = clang_hip(CLANG, "producers/services.hip", target, HOSTCALL);
        [(70_u32, 9_u32), (2, 2000)].into_iter().try_for_each(|(threads, words)| {
            let line =
                |thread| format!("thread {thread} sum {}\n", (thread..thread + words).sum::<u32>());
            let expected: String = (0..threads).map(line).collect();
            check_launch(
                target,
                &object,
                &format!("-k allocate --block {threads} {words}"),
                &expected,
            )
        })
    });
}

#[test]
#[ignore = "needs clang and ROCm"]
fn managed_variables_have_their_values() {
    let object = clang_hip(CLANG, "producers/managed.hip", "gfx942", HOSTCALL);
    check_launch("gfx942", &object, "2", "managed 15\n").unwrap();
}

#[test]
#[ignore = "needs clang and ROCm"]
fn hostcall_is_refused_without_pcie_atomics() {
    let launch = |kind| {
        let object = hiprtc("producers/reduce.hip", "gfx942", kind);
        hiprun_on_hip("gfx942")
            .env("HSA_STANDIN_NO_ATOMICS", "1")
            .arg(object)
            .args(REDUCE.split(' '))
            .run()
    };
    launch(HOSTCALL).exits(1).prints("").says("PCIe atomics").says(BUFFERED);
    has_lines(&launch(BUFFERED), &reduce_prints()).unwrap();
}

#[test]
#[ignore = "needs clang and ROCm"]
fn opencl_kernels_print() {
    let expected = "group 0 of 2: ends 6\t0.5,1.0,1.5,3.0 -1,3\ngroup 1 of 2: ends 22\t0.5,1.0,1.5,11.0 -1,3\n";
    check_all(&FAMILIES, |target| {
        let object = clang_opencl("producers/scan.cl", target, "");
        check_launch(target, &object, "--grid 2 --block 4 8xi32=iota local=16 0.5", expected)
    });
}

#[test]
#[ignore = "needs Triton"]
fn triton_kernels_print() {
    // Triton refuses gfx1030.
    check_all(
        &[("gfx90a", 256), ("gfx942", 256), ("gfx1100", 128), ("gfx1201", 128)],
        |&(target, block)| {
            let line = |index| {
                let (program, lane) = (index / block, index % block);
                format!(
                    "pid ({program}, 0, 0) idx ({lane:3}) doubled: {:.6}\n",
                    f64::from(index * 2)
                )
            };
            let expected: String = (0..2 * block).map(line).collect();
            // Triton appends two scratch pointers, which this kernel does not use.
            // The block is left to hiprun.
            let launch = format!("--grid 2 {}xf32=iota null null", 2 * block);
            check_launch(target, &triton("producers/triton_print.py", target), &launch, &expected)
        },
    );
}

#[test]
#[ignore = "needs Triton"]
fn a_triton_kernel_is_refused_a_block_that_it_was_not_made_for() {
    let mut command = hiprun();
    command.arg(triton("producers/triton_print.py", "gfx942"));
    command.args("--block 64 256xf32 null null".split(' ')).run().exits(2).prints("").says("256");
}
