//! Structs, pointers, random buffers, globals, and what is said of a launch's shape.

use crate::*;

fn structs() -> Folder {
    let folder = Folder::new();
    build_into(&folder, "k.co", "structs.hip", "");
    folder
}

#[test]
#[ignore = "needs clang"]
fn structs_and_arrays_hold_buffers() {
    let folder = structs();
    folder.write("a b", 3_f32.to_le_bytes());
    for (line, printed) in [
        ("byval '{4xf32=iota 4xf32 i32=3 f32=0.5}' --block 4 --show 0.1", "0.0 0.5 1.0 0.0\n"),
        ("byval '{1xf32=@\"a b\", 1xf32, i32=1, f32=2}' --show 0", "3.0\n6.0\n"),
        ("batched '[2xf32 2xf32=5]' --block 2 --show 0", "1.0 0.0\n1.0 5.0\n"),
        ("mixed '{i32=3 f32=1.5}' 1xf32 --show 1", "4.5\n"),
        ("padded '{i8=-1 f64=2.5 i16=3 {str=hi [null 4xf32=iota]}}'", "-1 2.5 3 hi 2\n"),
        ("wrapped '{1xf32}' --show 0", "7.0\n"),
        ("pointed '{2xf32=iota 1xf32 i32=0 f32=4}' --show 0.1", "4.0\n"),
        ("by_address 4xi32 --block 4 --show 0", "0 1 2 3\n"),
    ] {
        folder.run(&format!("k.co -k {line}")).exits(0).prints(printed);
    }
    folder
        .run("k.co -k byval '{4xf32 2xf32 i32=4 f32=1}' --block 4")
        .exits(3)
        .says("of argument 0.1, which has 8 bytes");
    for (line, cause) in [
        ("byval '{4xf32 4xf32}'", "it is 16 bytes, but the kernel takes 24"),
        ("byval '{4xf32 4xf32 4 1.0}'", "needs its type"),
        ("byval {4xf32 4xf32}", "in quotes"),
        ("conv '[4xf32]'", "buffer of pointers"),
        ("batched '[2xf32 2xf32]' --save 0=out", "name one of 0.0, 0.1"),
        ("byval '{1xf32=@\"a b\" 1xf32 i32=1 f32=2}' --save '0.1=a b'", "a b"),
    ] {
        folder.run(&format!("k.co -k {line}")).exits(2).says(cause);
    }
}

#[test]
#[ignore = "needs clang"]
fn random_buffers_follow_the_seed() {
    let folder = structs();
    let shown = |line: &str| folder.run(&format!("k.co -k keep {line} --show 0")).exits(0).stdout;
    assert_eq!(shown("9xf32=rand"), shown("9xf32=RAND --seed 0"));
    assert_ne!(shown("9xf32=rand"), shown("9xf32=rand --seed 1"));
    let pair = shown("'[9xf32=randn 9xf32=randn]'");
    assert_ne!(pair.lines().next(), pair.lines().nth(1));
    assert!(shown("99xi8=rand").contains('-') && !shown("99xf16=rand").contains(" -"));
    assert_eq!(shown("1xu32=uninit"), format!("{}\n", 0xcdcd_cdcd_u32));
}

#[test]
#[ignore = "needs clang"]
fn globals_take_their_type_from_the_source_or_the_command_line() {
    let line = "-k conv 4xf32 --block 4 --set coef=1,2,3,4 --set counter=-10 --show 0,counter,coef";
    run_source("structs.hip", line).exits(0).prints("1.0 2.0 3.0 4.0\n-6\n1.0 2.0 3.0 4.0\n");
    let line = "-k through_global 1xf32 --set target=4xf32=iota --set tuning::table=0.5 --show 0,tuning::table";
    run_source("structs.hip", line).exits(0).prints("2.5\n0.5 0.5\n0.5 0.5\n");
    run_source("structs.hip", "-k conv 4xf32 --set coef=4xi32").exits(2).says("reads f32");

    let folder = structs();
    folder
        .run("k.co -k conv 4xf32 --block 4 --set coef=4xf32=iota --show coef")
        .exits(0)
        .prints("0.0 1.0 2.0 3.0\n");
    folder
        .run("k.co -k conv 4xf32 --block 4 --show counter")
        .exits(0)
        .prints("4\n")
        .says("taken as i32");
    let ran = folder.run("k.co -k conv 4xf32 --block 2 --show counter:u16 --json").exits(0);
    assert_eq!(
        (&ran.json_lines()[0]["name"], &ran.json_lines()[0]["values"]),
        (&"counter".into(), &vec![2, 0].into())
    );
    folder.run("k.co -k conv 4xf32 --set coef=3xf32").exits(2).says("the variable has 16");
    folder.run("k.co -k conv 4xf32 --show missing").exits(2).says("counter");
}

#[test]
#[ignore = "needs clang"]
fn a_shape_left_at_one_thread_is_noted_only_if_the_kernel_reads_its_index() {
    let folder = structs();
    folder.run("k.co -k conv 4xf32 --grid 2").exits(0).says("2 blocks of 1 thread");
    for line in [
        "conv 4xf32 --block 1",
        "mixed '{i32=1 f32=1}' 1xf32",
        "padded '{i8=1 f64=1 i16=1 {str=a [null 4xf32]}}'",
    ] {
        assert_eq!(folder.run(&format!("k.co -k {line}")).exits(0).stderr, "");
    }
}

#[test]
#[ignore = "needs clang"]
fn a_read_of_undeclared_arguments_draws_a_warning() {
    let object = Compile::file("inputs/undeclared.s").build();
    hiprun().arg(object).arg("1xi32").run().exits(0).says("does not declare, at offset 16;");
}

#[test]
#[ignore = "needs clang"]
fn a_file_is_read_no_further_than_it_can_be_used() {
    let folder = structs();
    folder.run("k.co -k keep 2xf32=@/dev/zero --show 0").exits(0).prints("0.0 0.0\n");
    folder.run("k.co -k keep @/dev/zero").exits(1).says("state a size");
    folder.write("sparse", "").write("claims.npy", flat_npy("<f4", 1 << 40, &[]));
    std::fs::File::options()
        .write(true)
        .open(folder.path("sparse"))
        .unwrap()
        .set_len(1 << 40)
        .unwrap();
    folder.run("k.co -k keep @sparse").exits(1).says("over the limit");
    folder.run("k.co -k keep @claims.npy").exits(1).says("over the limit");
    folder.run("k.co -k keep 2xf32=@sparse").exits(2).says("has 1099511627776");
    folder.run("k.co -k keep 2xf32 --expect 0=sparse").exits(4).says("has 1099511627776");
}

#[test]
#[ignore = "needs Triton"]
fn tritons_objects_take_their_lds_and_scratch_from_its_cache() {
    let folder = Folder::new();
    folder.copy("total.py", &kernel_file("total.py"));
    let mut python = Command::new("python3");
    python
        .current_dir(&folder.0)
        .env("PYTHONPATH", tool_dir("triton"))
        .env("TRITON_CACHE_DIR", folder.path("triton"));
    let object = python.arg("total.py").run().exits(0).stdout;
    let line = format!("'{}' 1024xi32=iota 1xi32 --show 1", object.trim());
    folder.run(&line).exits(0).prints(&format!("{}\n", (0..1024).sum::<u32>()));
    // The sum crosses waves, so it needs its LDS.
    folder.run(&format!("{line} --shared 0")).exits(3);
    std::fs::remove_file(Path::new(object.trim()).with_extension("json")).unwrap();
    folder.run(&line).exits(3).says("give --shared");
}
