//! The same programs on AMD's runtime 6.3.3 over the stand-in, with every difference pinned.

use super::*;

pub fn on_amd(program: &Path, target: &str) -> Command {
    let mut command = Command::new(program);
    rocm::over_standin(&mut command, target).env("LD_LIBRARY_PATH", tool_dir("runtime/lib"));
    command.current_dir(module_folder(target));
    command
}

/// A program that prints the answer to each of many calls.
pub fn calls() -> PathBuf {
    let flags = format!("-D__HIP_PLATFORM_AMD__ -I$TOOLS/rocm/include {LINK_HIP}");
    build(CLANG, "calls.cpp", "calls", &flags)
}

/// The lines that only `text` has, in order.
fn only_in<'a>(text: &'a str, other: &str) -> Vec<&'a str> {
    let mut others = Vec::from_iter(other.lines());
    let mut is_shared = |line| {
        let found = others.iter().position(|other| *other == line);
        found.map(|index| others.remove(index)).is_some()
    };
    text.lines().filter(|&line| !is_shared(line)).collect()
}

#[test]
#[ignore = "needs clang and ROCm"]
fn the_programs_print_the_same() {
    check_all(&programs::builds(), |&(name, target)| {
        let program = program(name, target, "");
        let expected = read(source(&format!("{name}.expected")));
        // The stand-in has no images, which pitched memory needs, and no cooperative queues.
        let (got, wanted) = match name {
            "3_memory" => {
                let parts = ["pinned", "managed", "variable", "pool"];
                let got = parts.map(|part| on_amd(&program, target).arg(part).run().stdout);
                (got.concat(), expected.split_inclusive('\n').take(parts.len()).collect())
            }
            "6_cooperative" => {
                let got = on_amd(&program, target).run().stdout;
                (got.lines().take(1).collect(), "cooperative 0".to_owned())
            }
            _ => (on_amd(&program, target).run().stdout, expected),
        };
        (got == wanted).then_some(()).ok_or(format!("{name} on {target}:\n{got}"))
    });
}

#[test]
#[ignore = "needs clang and ROCm"]
fn calls_get_the_same_answers() {
    let program = calls();
    let amd = on_amd(&program, "gfx942").run().exits(0).stdout;
    let ours = exec(&[], &program).current_dir(module_folder("gfx942")).run().exits(0).stdout;
    assert!(ours.lines().count() > 250, "{ours}");

    let amd_only = only_in(&amd, &ours).into_iter().map(|line| format!("- {line}"));
    let ours_only = only_in(&ours, &amd).into_iter().map(|line| format!("+ {line}"));
    let mut found = Vec::from_iter(amd_only.chain(ours_only));
    let pinned = read(source("calls.differences"));
    let mut pinned = Vec::from_iter(pinned.lines().filter(|line| line.starts_with(['-', '+'])));
    found.sort();
    pinned.sort();
    assert_eq!(found, pinned);
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_program_that_asks_for_hip_7_gets_its_codes() {
    // The first name by which the library is loaded decides.
    let mut command = exec(&[], "env");
    command.arg("LD_PRELOAD=libamdhip64.so.7").arg(program("7_errors", "gfx942", ""));
    let ours = command.run().exits(0).stdout;
    assert_eq!(
        only_in(&ours, &read(source("7_errors.expected"))),
        ["block of 2048: hipErrorInvalidConfiguration", "grid of 0: hipErrorInvalidValue"]
    );
}
