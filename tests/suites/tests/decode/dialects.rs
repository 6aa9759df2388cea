//! What real compilers store for the awkward calls of each printf scheme, live and replayed.

use std::path::Path;

use hiprun_suites::rocm::clang_hip;
use hiprun_suites::*;

use crate::Folder;

#[track_caller]
fn prints_live_and_replayed(object: &Path, arguments: &str, expected: &str) {
    let folder = Folder::new();
    folder.write("k.co", std::fs::read(object).unwrap());
    let live = folder.hiprun(&format!("k.co {arguments} --dump dump")).run();
    live.exits(0).prints(expected);
    folder.decode("dump").exits(0).prints(expected);
}

#[test]
#[ignore = "needs clang"]
fn opencl_has_vectors_escapes_and_short_literals() {
    let expected = include_str!("../../../kernels/decode/opencl.expected");
    for (clang, level) in [(CLANG, "-O3"), (CLANG, "-O0"), (CLANG_19, "-O3")] {
        let object = Compile::file("decode/opencl.cl").clang(clang).flags(level);
        prints_live_and_replayed(&object.build(), "0 1.5", expected);
    }
}

#[test]
#[ignore = "needs clang and ROCm"]
fn hostcall_and_buffered_printf_agree_on_awkward_strings() {
    let expected = include_str!("../../../kernels/decode/strings.expected");
    for kind in ["hostcall", "buffered"] {
        let flags = format!("-w -mprintf-kind={kind}");
        let object = clang_hip(CLANG, "decode/strings.hip", "gfx942", &flags);
        prints_live_and_replayed(&object, "", expected);
    }
}
