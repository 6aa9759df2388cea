//! Compiler options, file names, templates and the cache.

use std::os::unix::fs::PermissionsExt;

use crate::*;

const ANSWER: &str = "#include \"n.h\"\n__global__ void k() { printf(\"%d %s\\n\", N + M, S); }\n";

#[test]
#[ignore = "needs clang"]
fn options_reach_the_compiler_from_every_subcommand() {
    let folder = Folder::new();
    folder.write("k.cc", ANSWER).write("my headers/n.h", "#define N 40\n");
    let options = "-I 'my headers' -DM=2 -D 'S=\"a b;$c\"' -O1 -X -Wall";
    folder.run(&format!("k.cc {options}")).exits(0).prints("42 a b;$c\n");
    for subcommand in ["inspect", "check", "extract -o objects", "build -o k.co"] {
        folder.run(&format!("{subcommand} k.cc {options}")).exits(0);
    }
    folder.run("k.co").exits(0).prints("42 a b;$c\n");
    folder.run("k.co -DM=3").exits(2).says("-D is for source");
}

#[test]
#[ignore = "needs clang"]
fn a_source_as_windows_saves_it_runs_the_same() {
    let folder = Folder::new();
    let text = "#define FILL(p, n) \\\n  p[threadIdx.x] = n\ntemplate <int N> __global__ void fill(int *p) {\n  FILL(p, N);\n}\n";
    folder.write("мои ядра/核 1.CPP", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    folder.write("мои ядра/вход 1.NPY", flat_npy("<i4", 2, &[1, 0, 0, 0, 2, 0, 0, 0]));
    let line = "'мои ядра/核 1.CPP' -k fill<7> '@мои ядра/вход 1.NPY' --show 0 --block";
    folder.run(&format!("{line} 1")).exits(0).prints("7 2\n");
    folder.run(&format!("{line} 3")).exits(3).says("核 1.CPP:4");
}

#[test]
#[ignore = "needs clang"]
fn a_template_is_instantiated_and_found_however_it_is_spelt() {
    let folder = Folder::new();
    let text = "namespace ns { template <class T, unsigned N = 2> __global__ void size() { printf(\"%u\\n\", N * (unsigned)sizeof(T)); } }\n\
        template __global__ void ns::size<unsigned, 64>();\ntypedef double real;\n";
    folder.write("k.hip", text).run("build k.hip -o k.co").exits(0);
    for name in [
        "size<unsigned int, 64u>",
        "ns::size<uint32_t,64>",
        "void ns::size<unsigned int, (unsigned int)64>()",
    ] {
        folder.run(&format!("k.co -k '{name}'")).exits(0).prints("256\n");
    }
    folder.run("k.hip -k ns::size<real>").exits(0).prints("16\n");
    assert!(
        folder
            .run("inspect k.hip -k ns::size<float4,3>")
            .exits(0)
            .stdout
            .contains("HIP_vector_type<float")
    );
    folder.run("k.hip -k 'ns::size<int>;void*x=(void*)&ns::size<int>'").exits(2);
}

#[test]
#[ignore = "needs clang"]
fn source_that_defines_what_the_headers_do_still_compiles() {
    let text = "struct float4 { float x; };\n__device__ float tanhf(float x) { return x; }\n\
        __global__ void k() { printf(\"%g\\n\", tanhf(float4{2}.x) + min(3u, -1)); }\n";
    assert_eq!(Folder::new().write("k.hip", text).run("k.hip").exits(0).prints("1\n").stderr, "");
}

#[test]
#[ignore = "needs clang"]
fn the_cache_is_used_until_anything_that_went_in_changes() {
    let folder = Folder::new();
    folder.write("clang", format!("#!/bin/sh\ncase \"$*\" in *kernel.co*) echo >>compilations;; esac\nexec {CLANG} \"$@\"\n"));
    std::fs::set_permissions(folder.path("clang"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let source = "#include \"n.h\"\n#warning kept\nkernel void k() { printf(\"%d\\n\", N + M); }\n";
    folder.write("k.cl", source).write("b/n.h", "#define N 40\n").write("a/other.h", "");
    let compiles = |options: &str, printed: &str| {
        folder.write("compilations", "");
        let mut command = folder.command(&format!("k.cl -Ia -Ib {options}"));
        command
            .env("HIPRUN_CLANG", folder.path("clang"))
            .run()
            .exits(0)
            .prints(printed)
            .says("kept");
        !std::fs::read(folder.path("compilations")).unwrap().is_empty()
    };
    assert!(compiles("-DM=1", "41\n"));
    assert!(!compiles("-DM=1", "41\n"));
    assert!(compiles("-DM=2", "42\n"));
    assert!(compiles("-DM=1 -O1", "41\n"));
    folder.write("b/n.h", "#define N 50\n");
    assert!(compiles("-DM=1", "51\n"));
    // A new header that hides the old one.
    folder.write("a/n.h", "#define N 60\n");
    assert!(compiles("-DM=1", "61\n"));
    for entry in std::fs::read_dir(folder.path("cache")).unwrap() {
        std::fs::File::options()
            .write(true)
            .open(entry.unwrap().path())
            .unwrap()
            .set_len(999)
            .unwrap();
    }
    assert!(compiles("-DM=1", "61\n"));
    assert!(!compiles("-DM=1", "61\n"));
}

#[test]
fn an_endless_source_is_refused() {
    let folder = Folder::new();
    std::os::unix::fs::symlink("/dev/zero", folder.path("k.hip")).unwrap();
    folder.run("k.hip").exits(1).says("plain file");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn macros_with_common_names_do_not_reach_into_the_headers() {
    let source = "#define U 4\n#include <hip/hip_fp16.h>\n\
                  __global__ void k() { printf(\"%g\\n\", (Real)(N + U + Size)); assert(false); }";
    let folder = Folder::new();
    folder.write("k.hip", source);
    for rocm in ["/nonexistent".into(), rocm::rocm_path()] {
        let mut command = folder.command("k.hip -DN=1 -DReal=float -X -D -X Size=8 -DNDEBUG");
        command.env("ROCM_PATH", rocm).run().exits(0).prints("13\n");
    }
}
