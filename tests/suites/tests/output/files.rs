//! No file is destroyed, and no output fails without a word.

use std::os::unix::fs::{PermissionsExt, symlink};

use hiprun_suites::*;

use crate::{launch, names_in, replay, script};

const SEVEN: &[u8] = &[7, 0, 0, 0];

fn read(folder: &TempDir, name: &str) -> Vec<u8> {
    std::fs::read(folder.path().join(name)).unwrap()
}

#[test]
#[ignore = "needs clang"]
fn streams_are_appended_to_by_any_name() {
    let folder = temp_dir();
    symlink("/dev/stdout", folder.path().join("link")).unwrap();
    let routes =
        ["/dev/stdout >>", "- >>", "link >>", "/dev/fd/1 >>", "/dev/stderr 2>>", "/dev/fd/5 5>>"];
    for route in routes {
        let words = format!("echo old >log; P fill 1xi32 0 --save 0={route}log");
        script(&folder, &words).run().exits(0);
        assert_eq!(read(&folder, "log"), [b"old\n", SEVEN].concat(), "{route}");
    }
    script(&folder, "P fill 1xi32 1 --save 0=/dev/stdout --show 0 >log").run().exits(0);
    assert_eq!(read(&folder, "log"), [b"line 0\n", SEVEN, b"7\n"].concat());
}

#[test]
#[ignore = "needs clang"]
fn a_dump_on_stdout_takes_the_place_of_the_text() {
    let folder = temp_dir();
    script(&folder, "P fill 1xi32 2 --dump - | H decode -")
        .run()
        .exits(0)
        .prints("line 0\nline 1\n");
    launch(&folder, "fill 1xi32 2 --dump - --json").run().exits(2).says("cannot share stdout");
    assert_eq!(names_in(&folder), [""; 0]);
}

#[test]
#[ignore = "needs clang"]
fn an_output_that_fails_is_reported_and_stops_no_other() {
    let folder = temp_dir();
    let failures = [
        ("--save 0=>(head -c10 >/dev/null)", "Broken pipe"),
        ("--dump >(head -c10 >/dev/null)", "Broken pipe"),
        ("--save 0=/dev/full", "No space"),
    ];
    for (output, cause) in failures {
        let words = format!("rm -f b.bin; P fill 100000xi32 8000 {output} --save 0=b.bin");
        let ran = script(&folder, &words).run().exits(1).says("cannot write /dev/").says(cause);
        assert_eq!(ran.stdout.lines().count(), 8000);
        assert_eq!(read(&folder, "b.bin").len(), 400_000);
    }
    let words = "echo old >big; ulimit -f 16; P fill 100000xi32 1 --save 0=big --dump d";
    script(&folder, words).run().exits(1).says("cannot write big: File too large");
    assert_eq!(read(&folder, "big"), b"old\n");
    assert_eq!(names_in(&folder), ["b.bin", "big", "d"]);
}

#[test]
#[ignore = "needs clang"]
fn an_output_that_would_destroy_something_is_refused_before_the_run() {
    let folder = temp_dir();
    let path = |name: &str| folder.path().join(name);
    let kept = ["x.bin", "with space", "locked", "b.hip"];
    for name in kept {
        std::fs::write(path(name), b"kept").unwrap();
    }
    std::fs::set_permissions(path("locked"), std::fs::Permissions::from_mode(0o444)).unwrap();
    std::fs::hard_link(path("x.bin"), path("hard")).unwrap();
    symlink("x.bin", path("soft")).unwrap();
    symlink("new", path("dangling")).unwrap();
    symlink("loop", path("loop")).unwrap();
    std::fs::write(path("a.hip"), "__global__ void k() {}").unwrap();
    let before = names_in(&folder);
    let refusals = [
        ("P fill 1xi32=@x.bin 1 --dump x.bin", 2, "would overwrite the input"),
        ("P fill 1xi32=@soft 1 --save 0=hard", 2, "would overwrite the input"),
        ("P fill '1xi32=@with space' 1 --save '0=./with space'", 2, "would overwrite the input"),
        ("P fill 1xi32 1 --expect 0=x.bin --save 0=x.bin", 2, "would overwrite the input"),
        ("P fill 1xi32 1 --save 0=new --dump dangling", 2, "would be written twice"),
        ("P fill 1xi32 1 --dump x.bin >>x.bin", 2, "is where stdout goes"),
        ("P fill 1xi32 1 --dump b.hip", 2, "would overwrite a source file"),
        ("H build a.hip -o b.hip", 2, "would overwrite a source file"),
        ("H build a.hip -o locked", 1, "read-only"),
        ("P fill 1xi32 1 --save 0=locked", 1, "read-only"),
        ("P fill 1xi32 1 --dump newdir/", 1, "directory"),
        ("P fill 1xi32 1 --dump .", 1, "directory"),
        ("P fill 1xi32 1 --dump absent/d", 1, "No such file"),
        ("P fill 1xi32 1 --dump x.bin/d", 1, "Not a directory"),
        ("P fill 1xi32 1 --dump loop", 1, "symbolic links"),
        ("P fill 1xi32 1 --dump /dev/fd/77", 1, "No such file"),
        ("P fill 1xi32 1 --dump $(printf %0300d 0)", 1, "too long"),
    ];
    for (words, code, reason) in refusals {
        script(&folder, words).run().exits(code).prints("").says(reason);
    }
    assert_eq!(names_in(&folder), before);
    assert!(kept.iter().all(|name| read(&folder, name) == b"kept"));
}

#[test]
#[ignore = "needs clang"]
fn a_link_stays_and_its_target_is_written_even_if_missing() {
    let folder = temp_dir();
    std::fs::create_dir(folder.path().join("sub")).unwrap();
    symlink("../target", folder.path().join("sub/link")).unwrap();
    for _ in 0..2 {
        launch(&folder, "fill 1xi32 0 --save 0=sub/link").run().exits(0);
        assert!(folder.path().join("sub/link").is_symlink());
        assert_eq!(read(&folder, "target"), SEVEN);
    }
}

#[test]
fn extract_leaves_a_read_only_file_alone() {
    let folder = temp_dir();
    let extract = || hiprun().args(["extract", "examples/hello.co", "-o"]).arg(folder.path()).run();
    let listed = extract().exits(0).stdout;
    let last = listed.lines().last().unwrap();
    std::fs::write(last, b"kept").unwrap();
    std::fs::set_permissions(last, std::fs::Permissions::from_mode(0o444)).unwrap();
    assert_eq!(
        extract().exits(1).says("read-only").stdout.lines().count(),
        listed.lines().count() - 1
    );
    assert_eq!(std::fs::read(last).unwrap(), b"kept");
}

#[test]
#[ignore = "needs clang"]
fn a_dump_that_is_emptied_while_it_is_read_is_cut_short() {
    let folder = temp_dir();
    launch(&folder, "lines 1 --grid 200 --block 256 --dump d").run().exits(0);
    replay(&folder.path().join("d")).exits(0);
    let words = "set -o pipefail; H decode d -j1 | { head -c 1000; : >d; cat; }";
    script(&folder, words).run().exits(4).says("cut short");
}
