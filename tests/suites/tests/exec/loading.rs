//! Each way in which a program finds HIP leads to our library.

use super::*;

fn ours(release: u32) -> String {
    format!("hiprun emulator, HIP {release}\n")
}

/// A library that stands for AMD's, with its symbol versions.
fn other_library(name: &str) -> PathBuf {
    let script = cached("versions", &[], |path| {
        std::fs::write(path, "hip_4.2 { global: hip*; };").unwrap();
    });
    let script = script.strip_prefix(root()).unwrap().display();
    let flags = format!("-DOTHER -shared -fPIC -Wl,-soname,{name},--version-script={script}");
    build(CLANG, "loader.c", name, &flags)
}

/// A program that links `library`. `$HERE` in `flags` is that library's folder.
fn linking(library: &Path, flags: &str) -> PathBuf {
    let library = library.strip_prefix(root()).unwrap();
    let flags = flags.replace("$HERE", &library.parent().unwrap().display().to_string());
    build(CLANG, "loader.c", "linked", &format!("-DLINKED {} {flags}", library.display()))
}

fn opener() -> PathBuf {
    build(CLANG, "loader.c", "opener", "")
}

const RUNPATH: &str = "-Wl,--enable-new-dtags,-rpath,$HERE";
const RPATH: &str = "-Wl,--disable-new-dtags,-rpath,$HERE";

#[test]
#[ignore = "needs clang"]
fn a_linked_library_is_replaced_wherever_the_program_looks() {
    for (name, flags, release) in [
        ("libamdhip64.so.5", "", 5),
        ("libamdhip64.so.6", "", 6),
        ("libamdhip64.so.7", "", 7),
        ("libamdhip64.so.6", RUNPATH, 6),
        ("libamdhip64.so.6", RPATH, 6),
        ("libamdhip64-1a2b3c.so.6", RPATH, 6),
    ] {
        let program = linking(&other_library(name), flags);
        if !flags.is_empty() {
            Command::new(&program).current_dir(root()).run().exits(0).prints("another, HIP 0\n");
        }
        let ran = exec(&[], program).run().exits(0).prints(&ours(release));
        assert_eq!(ran.stderr, "", "{name} {flags}");
    }
}

#[test]
#[ignore = "needs clang"]
fn an_opened_library_is_replaced_under_any_name() {
    let existing = other_library("libamdhip64.so.6").display().to_string();
    for (name, release) in [
        ("libamdhip64.so", 7),
        ("libamdhip64.so.5", 5),
        ("libamdhip64.so.6.3.42134", 6),
        (&existing, 6),
        ("/absent/lib/libamdhip64.so.7", 7),
    ] {
        exec(&[], opener()).arg(name).run().exits(0).prints(&ours(release));
    }
}

#[test]
#[ignore = "needs clang"]
fn one_process_may_ask_for_it_under_two_names() {
    for name in ["libamdhip64.so.6", "libamdhip64-1a2b3c.so.6"] {
        let program = linking(&other_library(name), RPATH);
        let ran = exec(&[], "env").arg("LD_PRELOAD=libamdhip64.so.5").arg(program).run();
        ran.exits(0).prints(&ours(5));
    }
}

#[test]
#[ignore = "needs clang"]
fn children_get_it_too_also_under_a_second_exec() {
    let script = "cd / && \"$0\" libamdhip64.so.6 && \"$1\" exec -- \"$0\" libamdhip64.so.5";
    let ran = exec(&[], "sh").args(["-c", script]).arg(opener()).arg(hiprun_path()).run();
    ran.exits(0).prints(&(ours(6) + &ours(5)));
}

#[test]
#[ignore = "needs clang"]
fn without_the_auditor_only_the_search_path_is_changed() {
    let library = other_library("libamdhip64.so.6");
    exec(&["--no-audit"], linking(&library, RUNPATH)).run().exits(0).prints(&ours(6));
    let ran = exec(&["--no-audit"], linking(&library, RPATH)).run();
    ran.exits(0).prints("another, HIP 0\n").says("never called HIP");
}

#[test]
#[ignore = "needs clang"]
fn a_library_with_static_thread_storage_still_loads() {
    let library = build(CLANG, "loader.c", "libstorage.so", "-DTLS -shared -fPIC");
    let library = library.strip_prefix(root()).unwrap().display();
    let program = build(CLANG, "loader.c", "opener", &format!("-Wl,--no-as-needed {library}"));
    exec(&[], program).arg("libamdhip64.so").run().exits(0).prints(&ours(7));
}

#[test]
#[ignore = "needs clang"]
fn a_program_can_link_it_and_run_by_itself() {
    let folder = temp_dir();
    let program = folder.path().join("linked");
    let mut clang = Command::new(CLANG);
    clang.arg("-DLINKED").arg(source("loader.c")).arg("-L").arg(lib_dir()).arg("-lamdhip64");
    clang.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(lib_dir()).arg("-o").arg(&program);
    clang.run().exits(0);
    Command::new(program).run().exits(0).prints(&ours(7));
}

#[test]
#[ignore = "needs clang"]
fn no_cache_folder_is_needed() {
    let ran = exec(&[], opener()).arg("libamdhip64.so").env("XDG_CACHE_HOME", "/dev/null").run();
    ran.exits(0).prints(&ours(7));
}
