//! `hiprun exec`, on the whole programs of `tests/programs`.

mod abi;
mod clients;
mod faults;
mod functions;
mod gpu;
mod loading;
mod oracle;
mod output;
mod programs;
mod replay;
mod source;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock};

use hiprun_suites::*;

fn source(name: &str) -> PathBuf {
    root().join("tests/programs").join(name)
}

fn read(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    std::fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// The command, with its cache under `target` and no path to any other HIP library.
fn isolated() -> Command {
    let mut command = hiprun();
    command.env("XDG_CACHE_HOME", root().join("target/cache")).env_remove("LD_LIBRARY_PATH");
    command
}

/// `hiprun exec OPTIONS -- PROGRAM`.
fn exec(options: &[&str], program: impl AsRef<OsStr>) -> Command {
    let mut command = isolated();
    command.arg("exec").args(options).arg("--").arg(program);
    command
}

/// The folder of the runtime, under each of HIP's names.
fn lib_dir() -> PathBuf {
    isolated().args(["exec", "--lib-dir"]).run().exits(0).stdout.trim_end().into()
}

/// The file called `name` that `clang` makes of a source of `tests/programs`. `flags` are split at
/// white space, and `$TOOLS` in them is the folder of the installed tools.
fn build(clang: &str, file: &str, name: &str, flags: &str) -> PathBuf {
    /// Many tests want one program at once, and only the first is to compile it.
    static BUILDS: Mutex<BTreeMap<String, Arc<OnceLock<PathBuf>>>> = Mutex::new(BTreeMap::new());

    let tools = tool_dir("").display().to_string();
    let mut command = Command::new(clang);
    command.current_dir(root()).arg(Path::new("tests/programs").join(file));
    command.args(flags.split_whitespace().map(|flag| flag.replace("$TOOLS/", &tools)));
    let inputs = [source(file), source("check.h"), root().join("tests/setup.d/rocm.sh")].map(read);
    let line = format!("{command:?}");
    let result = BUILDS.lock().unwrap().entry(line.clone() + name).or_default().clone();
    let compile = |path: &Path| drop(command.arg("-o").arg(path).run().exits(0));
    result
        .get_or_init(|| cached(name, &[inputs.concat().as_bytes(), line.as_bytes()], compile))
        .clone()
}

/// Links AMD's runtime 6.3.3, and leaves no path by which to find it.
const LINK_HIP: &str = "-L$TOOLS/rocm/lib -lamdhip64 -Wl,--allow-shlib-undefined";

/// A program as its users would build it: with HIP's headers, for AMD's runtime.
fn program(name: &str, target: &str, flags: &str) -> PathBuf {
    // There clang 22 moves the first load of the ring below the barrier, which makes a real race.
    let is_miscompiled = name == "6_cooperative" && target == "gfx90a";
    let remedy = if is_miscompiled { "-mllvm -disable-machine-sink" } else { "" };
    let flags = format!(
        "--driver-mode=g++ --offload-arch={target} --rocm-path=$TOOLS/rocm -O2 -gline-tables-only \
         {remedy} {flags} {LINK_HIP}"
    );
    build(CLANG, &format!("{name}.hip"), name, &flags)
}

/// The folder of the code that `4_module` and `calls` load.
fn module_folder(target: &str) -> PathBuf {
    let flags = format!("--offload-arch={target} --rocm-path=$TOOLS/rocm -O2 --cuda-device-only");
    build(CLANG, "4_module_kernels.hip", "4_module.co", &flags).with_file_name("")
}

/// Runs one case of `cases.hip`, whose printf is hostcall.
fn case(options: &[&str], name: &str) -> Command {
    let mut command = exec(options, program("cases", "gfx942", ""));
    command.arg(name);
    command
}

/// `FILE:LINE` of the first line of a program that holds `text`.
fn line_of(file: &str, text: &str) -> String {
    let index = read(source(file)).lines().position(|line| line.contains(text));
    format!("tests/programs/{file}:{}", index.expect("the line is there") + 1)
}

/// The line of `cases.hip` that ends in `// @name`.
fn marked(name: &str) -> String {
    let index =
        read(source("cases.hip")).lines().position(|line| line.ends_with(&format!("@{name}")));
    format!("tests/programs/cases.hip:{}", index.expect("the mark is there") + 1)
}
