//! Kernel arguments on the command line, and buffers after the run.

use std::path::Path;
use std::process::Command;

use hiprun_suites::{Compile, Ran, Run, hiprun, root, temp_dir};

/// A launch of a kernel of `arguments.hip`, written as in a shell.
fn command(line: &str) -> Command {
    let mut command = hiprun();
    command.arg(Compile::file("run/arguments.hip").build()).arg("-k").args(line.split(' '));
    command.current_dir(root().join("tests/data/npy"));
    command
}

fn run(line: &str) -> Ran {
    command(line).run()
}

fn run_in(folder: impl AsRef<Path>, line: &str) -> Ran {
    command(line).current_dir(folder).run()
}

#[test]
#[ignore = "needs clang"]
fn scalars_take_their_type_from_the_mangled_name() {
    let printed = "-128 31 -7 18446744073709551615 2 -0.001 1 1.5\n";
    run("typed -128 0x1f -0x7 18446744073709551615 2 -1e-3 true 1.5").exits(0).prints(printed);
    run("typed I8=-128 u16=31 -7 --grid 1 bytes=FFffFFffFFffFFff F32=2 -.001 TRUE f16=1.5")
        .exits(0)
        .prints(printed);
    run("typed 0 0 0 0 -inf nan 0 0").exits(0).prints("0 0 0 0 -inf nan 0 0\n");
}

#[test]
#[ignore = "needs clang"]
fn without_types_the_literal_decides() {
    run("untyped -1 2.5 1e3 -5000000000").exits(0).prints("-1 2.5 1000 -5000000000\n");
    run("untyped 4294967295 f32=2 f64=3 7").exits(0).prints("-1 2 3 7\n");
    run("untyped 4294967296 1.0 1.0 1").exits(2).says("does not fit");
    run("scale_c 1xf32=1 2").exits(0).says("taken as integer: `2`");
    assert!(!run("scale_c 1xf32=1 2.0").exits(0).stderr.contains("integer"));
}

#[test]
#[ignore = "needs clang"]
fn structs_strings_and_null() {
    run("point bytes=01000000feffffff03000000").exits(0).prints("1 -2 3\n");
    run("point i32=1,-2,3").exits(0).prints("1 -2 3\n");
    run("text str=Hello=%s,@x --show 0").exits(0).prints("[Hello=%s,@x]\n*ello=%s,@x\n");
    run("text null").exits(0).prints("null\n");
}

#[test]
#[ignore = "needs clang"]
fn an_argument_that_does_not_fit_shows_the_signature() {
    for (line, cause) in [
        ("scale 4xf32", "takes 2 arguments, but got 1"),
        ("scale 4xf32 1 2", "takes 2 arguments, but got 3"),
        ("scale 4 1", "takes a pointer"),
        ("scale 4xf32 4xf32", "not a pointer"),
        ("scale 4xf32 null", "not a pointer"),
        ("scale 4xf32 f64=1", "it is f64, but the kernel takes f32"),
        ("scale 4xf32 i32=1", "it is i32, but the kernel takes f32"),
        ("scale 4xf32 bytes=00", "it is 1 byte, but the kernel takes 4"),
        ("scale 4xf32 1e39", "out of the range of f32"),
        ("scale 4xf32 2,5", "no comma"),
        ("scale 4xi32 1", "it holds i32, but the kernel reads f32"),
        ("scale @double.npy 1", "it holds f64, but the kernel reads f32"),
        ("scale 3x2xf32=@little.npy 1", "holds 2x3xf32, not 3x2xf32"),
        ("scale 300xu8=iota 1", "does not fit u8"),
    ] {
        run(line).exits(2).says(cause).says("scale(float*, float)").prints("");
    }
    run("typed 128 0 0 0 0 0 0 0").exits(2).says("128 does not fit i8");
    run("typed 0 -1 0 0 0 0 0 0").exits(2).says("does not fit u16");
    run("typed 0 0 2.5 0 0 0 0 0").exits(2).says("not an integer");
    run("point 1").exits(2).says("bytes=");
    run("point 1,-2,3").exits(2).says("TYPE=1,2,3");
}

#[test]
#[ignore = "needs clang"]
fn buffers_are_zeroed_filled_counting_or_listed() {
    run("keep 3xf32 --show 0").exits(0).prints("0.0 0.0 0.0\n");
    run("keep 2x2xbf16=1.5 --show 0").exits(0).prints("1.5 1.5\n1.5 1.5\n");
    run("keep 4xi64=iota --show 0").exits(0).prints("0 1 2 3\n");
    run("scale 4xf32=3,1,4,1 -2 --block 4 --show 0").exits(0).prints("-6.0 -2.0 -8.0 -2.0\n");
    let long = run("keep 70000xu32=iota --show 0").exits(0);
    assert!(long.stdout.split_whitespace().map(|value| value.parse::<u32>().unwrap()).eq(0..70000));
    run("keep 70000xu8=7 --show 0").exits(0).prints(&format!("{}7\n", "7 ".repeat(69999)));
}

#[test]
#[ignore = "needs clang"]
fn shown_buffers_are_json_before_the_summary() {
    let lines = run("keep 1x3xf32=1.5,nan,-inf --show 0 --json").exits(0).json_lines();
    let buffer = serde_json::json!({
        "type": "buffer", "argument": 0, "element": "f32", "shape": [1, 3], "values": [1.5, "NaN", "-Infinity"],
    });
    assert_eq!((lines.len(), &lines[0], lines[1]["type"].as_str()), (2, &buffer, Some("summary")));
}

#[test]
#[ignore = "needs clang"]
fn numpy_files_read_alike_in_any_byte_and_memory_order() {
    for name in ["little", "big", "fortran", "version2", "double", "half"] {
        run(&format!("keep @{name}.npy --show 0")).exits(0).prints("0.0 1.5 3.0\n4.5 6.0 7.5\n");
        run(&format!("scale 6xf32=iota 1.5 --block 6 --expect 0={name}.npy")).exits(0);
    }
    run("keep @int.npy --show 0").exits(0).prints("0 1 3\n4 6 7\n");
    run("keep @bool.npy --show 0").exits(0).prints("0 0 1\n1 1 1\n");
    run("keep @complex.npy --show 0")
        .exits(0)
        .prints("0.0 0.0\n1.5 -3.0\n3.0 -6.0\n4.5 -9.0\n6.0 -12.0\n7.5 -15.0\n");
    run("keep @structured.npy").exits(1).says("structured array");
    run("keep @text.npy").exits(1).says("U3");
    run("keep @absent.npy").exits(1).says("absent.npy");
}

#[test]
#[ignore = "needs clang"]
fn a_damaged_numpy_file_is_refused() {
    let (folder, whole) =
        (temp_dir(), std::fs::read(root().join("tests/data/npy/little.npy")).unwrap());
    let header = |shape: &str| {
        let text = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}\n");
        [b"\x93NUMPY\x01\x00", &(text.len() as u16).to_le_bytes()[..], text.as_bytes()].concat()
    };
    let cut = [0, 5, 9, 40, 128, whole.len() - 1].map(|length| whole[..length].to_vec());
    let shapes =
        ["(4294967296, 4294967296, 2)", "(-1,)", "[4294967296, 4294967296, 2]", &"(".repeat(9000)]
            .map(header);
    for bytes in cut.iter().chain(&shapes) {
        std::fs::write(folder.path().join("in.npy"), bytes).unwrap();
        run_in(&folder, "keep @in.npy").exits(1).says("cannot read in.npy");
    }
}

#[test]
#[ignore = "needs clang"]
fn saved_files_are_what_numpy_writes_or_raw_bytes() {
    let folder = temp_dir();
    let read = |name: &str| std::fs::read(folder.path().join(name)).unwrap();
    let numpys = std::fs::read(root().join("tests/data/npy/little.npy")).unwrap();
    run_in(&folder, "scale 2x3xf32=iota 1.5 --block 6 --save 0=out.NPY --save 0=out.bin")
        .exits(0)
        .prints("");
    assert_eq!((read("out.NPY"), &read("out.bin")[..]), (numpys.clone(), &numpys[128..]));
    run_in(&folder, "keep 2x3xbf16=0,1.5,3,4.5,6,7.5 --save 0=wide.npy").exits(0);
    assert_eq!(read("wide.npy"), numpys);

    run_in(&folder, "scale 6xf32=@out.bin 2 --block 6 --show 0")
        .exits(0)
        .prints("0.0 3.0 6.0 9.0 12.0 15.0\n");
    run_in(&folder, "scale @out.bin 1 --expect 0=out.bin").exits(0).says("as 6xf32");
    run_in(&folder, "scale 5xf32=@out.bin 2").exits(2).says("20 bytes, but out.bin has 24");
    run_in(&folder, "scale 6xf32=@out.bin 2 --block 7 --save 0=out.NPY").exits(3);
    assert_eq!(read("out.NPY"), numpys, "a faulted run must not replace the file");
    run_in(&folder, "text str=x --save 0=absent/out.npy")
        .exits(1)
        .says("cannot write absent/out.npy")
        .prints("");
    run_in(&folder, "scale @out.NPY 1 --expect 0=@out.NPY").exits(0);
    run_in(&folder, "scale out.NPY 1").exits(2).says("write @out.NPY");
    run_in(&folder, "keep 4xf32 --save 0=out.csv").exits(0).says("not text");
    run_in(&folder, "keep 4xf32 --save 0=new --dump ./new").exits(2).says("twice");
    run_in(&folder, "keep 4xf32 --save 0=/dev/null --dump /dev/null").exits(0);
    run_in(&folder, "keep 4xf32 --save 0=/dev/full").exits(1).says("cannot write /dev/full");
    run_in(&folder, "scale 4xf32 2 --save 1=out.npy").exits(2).says("not a buffer");
}

#[test]
#[ignore = "needs clang"]
fn expect_names_the_elements_that_differ() {
    let off = "keep 2x3xf32=0,1.5,3,4.5,6.001,7.5 --expect 0=double.npy";
    run(off).exits(4).says("1 of 6 elements").says("[1][1] is 6.001, expected 6.0");
    run(&format!("{off} --tolerance 1e-3")).exits(0);
    run(&format!("{off} --tolerance 1e-5")).exits(4);
    run("keep 6xf32=0,1.5,3,4.5,6,nan --expect 0=little.npy --tolerance 1e9").exits(4);
    run("keep 6xi32=0,1,3,4,6,7 --expect 0=int.npy").exits(0);
    run("keep 6xi32=0,1,3,4,6,8 --expect 0=int.npy --tolerance 1").exits(4);
    run("keep 5xf32 --expect 0=little.npy")
        .exits(4)
        .says("the buffer is 5xf32, but the file is 2x3xf32");
}

#[test]
#[ignore = "needs clang"]
fn kernels_are_found_by_any_of_their_names() {
    run("space::echo<double> 2").exits(0).prints("8 bytes: 2\n");
    run("_ZN5space4echoIiEEvT_ 2").exits(0).prints("4 bytes: 2\n");
    run("space::echo 2").exits(2).says("echo<int>").says("echo<double>");
    run("absent").exits(2).says("`absent`").says("scale");
    hiprun().arg(Compile::file("run/arguments.hip").build()).run().exits(2).says("-k");
}

#[test]
#[ignore = "needs clang"]
fn the_launch_is_checked_against_the_kernels_bounds() {
    run("shared --block 64 --shared 256").exits(0).prints("126\n");
    run("shared --block 8,8,2 --shared 1K").exits(2).says("64");
    run("shared --block 64 --shared 64k").exits(2).says("65536");
    run("shared --block 64 --grid 4294967295").exits(2).says("too large");
}

#[test]
#[ignore = "needs clang"]
fn opencl_has_local_pointers_vectors_and_a_required_block() {
    let object = Compile::file("run/reverse.cl").build();
    let run = |line: &str| hiprun().arg(&object).args(line.split(' ')).run();
    run("4xf32=iota local=16 f32=2,1 --show 0").exits(0).prints("7.0 5.0 3.0 1.0\n");
    run("4xf32 local=16 f32=2,1 --block 8").exits(2).says("requires block 4");
    run("4xf32 4xf32 f32=2,1").exits(2).says("local=SIZE");
    run("4xf32 local=1M f32=2,1").exits(2).says("65536");
}
