//! `exec --device hip`, in front of AMD's unmodified runtime over the stand-in.

use super::*;

/// `hiprun exec --device hip OPTIONS -- PROGRAM`. The loader finds AMD's library, as it would without hiprun.
pub fn on_gpu(options: &[&str], program: impl AsRef<OsStr>, target: &str) -> Command {
    let mut command = exec(&[&["--device", "hip"], options].concat(), program);
    rocm::over_standin(&mut command, target).env_remove("HIPRUN_HIP_LIBRARY");
    command.env("LD_LIBRARY_PATH", tool_dir("runtime/lib"));
    command
}

pub fn saved() -> PathBuf {
    program("saved", "gfx942", "-mprintf-kind=buffered")
}

/// Runs one case of `saved.hip`. A small buffer is quicker to prepare.
pub fn gpu_case(options: &[&str], name: &str) -> Command {
    let size: &[&str] =
        if options.contains(&"--printf-buffer") { &[] } else { &["--printf-buffer", "64K"] };
    let mut command = on_gpu(&[options, size].concat(), saved(), "gfx942");
    command.arg(name);
    command
}

#[test]
#[ignore = "needs clang and ROCm"]
fn the_programs_print_what_they_do_without_hiprun() {
    check_all(&programs::builds(), |&(name, target)| {
        let program = program(name, target, "");
        // The stand-in has no images, which pitched memory needs, and no cooperative queues.
        let parts: &[&str] = match name {
            "3_memory" if is_full() => &["pinned", "managed", "variable", "pool"],
            "3_memory" => &["variable"],
            _ => &[""],
        };
        for part in parts {
            let mut command = on_gpu(&[], &program, target);
            let ran =
                command.args(part.split_whitespace()).current_dir(module_folder(target)).run();
            let (code, text) = match name {
                "3_memory" | "6_cooperative" => {
                    let alone =
                        oracle::on_amd(&program, target).args(part.split_whitespace()).run();
                    (if alone.code < 0 { 128 - alone.code } else { alone.code }, alone.stdout)
                }
                _ => (0, read(source(&format!("{name}.expected")))),
            };
            if (ran.code, &ran.stdout) != (code, &text) {
                return Err(format!("{ran}\n--- without hiprun, exit {code}\n{text}"));
            }
        }
        Ok(())
    });
}

#[test]
#[ignore = "needs clang and ROCm"]
fn calls_get_amds_own_answers() {
    let program = oracle::calls();
    let alone = oracle::on_amd(&program, "gfx942").run().exits(0).stdout;
    on_gpu(&[], &program, "gfx942")
        .current_dir(module_folder("gfx942"))
        .run()
        .exits(0)
        .prints(&alone);
}

#[test]
#[ignore = "needs clang and ROCm"]
fn no_line_is_lost_beyond_the_4_mib_of_amds_buffer() {
    let program = program("many_waves", "gfx942", "-mprintf-kind=buffered");
    let ran = on_gpu(&["--printf-buffer", "16M"], program, "gfx942").run().exits(0);
    let short = ran.stdout.lines().filter(|line| *line == "short").count();
    let long = ran.stdout.lines().filter(|line| line.starts_with("a text") && line.len() == 88);
    assert_eq!([short, long.count(), ran.stdout.lines().count()], [76_800, 76_800, 153_600]);
}

const GREET: &str = r#"#include <hiprun.h>
extern "C" __global__ void greet(int number) { printf("module %d\n", number); }
"#;

#[test]
#[ignore = "needs clang and ROCm"]
fn every_way_to_launch_gets_the_buffer_and_reaches_the_dump() {
    let folder = temp_dir();
    let dump = folder.path().join("dump");
    let kernels = |numbers: &[u32]| -> String {
        numbers.iter().map(|number| format!("kernel {number} 0x1p-1\n")).collect()
    };
    let text = kernels(&[1, 2, 3]) + "module 4\n" + &kernels(&[5, 6, 5, 6]);
    let mut command = gpu_case(&["--dump", dump.to_str().unwrap()], "ways");
    command.env("MODULE", Compile::text("greet.hip", GREET).build());
    command.run().exits(0).prints(&format!("{text}refused\n"));
    hiprun().arg("decode").arg(dump).run().exits(0).prints(&text);
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_full_buffer_is_owned_up_to() {
    let ran = gpu_case(&["--printf-buffer", "256"], "chatter").run().exits(4);
    assert!((1..64).contains(&ran.stdout.lines().count()), "{ran}");
    ran.says("the output of `chat()`").says("--printf-buffer");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn lines_before_a_fault_a_trap_or_a_hang_appear() {
    let text = "the host's words\nlast words\n";
    let folder = temp_dir();
    let dump = folder.path().join("dump");
    let mut faulting = gpu_case(&["--dump", dump.to_str().unwrap()], "dying");
    faulting
        .run()
        .exits(3)
        .prints(text)
        .says("error[out_of_bounds]")
        .says("launch 0 (`last_words`)");
    assert_eq!(hiprun().arg("decode").arg(dump).run().stdout, "last words\n");
    gpu_case(&[], "dying").env("HOW", "1").run().exits(3).prints(text).says("error[trap]");

    // The lines come while the kernel hangs, however long the machine takes.
    let mut hanging = gpu_case(&[], "dying");
    let mut child = hanging.env("HOW", "2").stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut lines = vec![0; text.len()];
    std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut lines).unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(lines, text.as_bytes());
}

#[test]
#[ignore = "needs clang and ROCm"]
fn the_time_limit_ends_a_hang() {
    let folder = temp_dir();
    let options = ["--timeout", "3s", "--capture", folder.path().to_str().unwrap()];
    let ran = gpu_case(&options, "dying").env("HOW", "2").run().exits(124);
    // A busy machine may not get as far as the kernel.
    if ran.stdout.contains("last words") {
        ran.says("launch 0 (`last_words`)");
        let mut replay = hiprun();
        replay.args(["replay", "--timeout", "100ms"]).arg(folder.path().join("0.capture"));
        replay.run().exits(124).says("saved.hip");
    }
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_fault_names_its_launch_among_those_in_flight() {
    let folder = temp_dir();
    let report = folder.path().join("report");
    let ran = gpu_case(&["--report", report.to_str().unwrap()], "overrun").run();
    ran.exits(3).says(", in launch 1 (`smooth`)\n").says("--launch 1");
    let first: serde_json::Value = read(report).lines().next().unwrap().parse().unwrap();
    assert_eq!(
        serde_json::json!([first["type"], first["kernel"], first["launch"]]),
        serde_json::json!(["fault", "smooth", 1])
    );
}

/// Has HIP answer a fault as release 7 does, with an error in place of an abort.
#[test]
#[ignore = "needs clang and ROCm"]
fn a_fault_that_is_only_an_error_code_is_reported_too() {
    // The shim links AMD's library under another name, since its own leads to hiprun's.
    let stub = build(CLANG, "sticky.c", "amds.so", "-shared -fPIC -Wl,-soname,amds.so");
    let flags = format!("-shared -fPIC -Wl,--no-as-needed {}", stub.display());
    let shim = build(CLANG, "sticky.c", "sticky.so", &flags);
    let folder = temp_dir();
    std::os::unix::fs::symlink(rocm::hip_library(), folder.path().join("amds.so")).unwrap();
    let path = std::env::join_paths([folder.path(), &tool_dir("runtime/lib")]).unwrap();
    let mut command = gpu_case(&["--capture", folder.path().to_str().unwrap()], "dying");
    command.env("HIPRUN_HIP_LIBRARY", shim).env("LD_LIBRARY_PATH", path);
    let text = "the host's words\nlast words\nhipErrorIllegalAddress\n";
    command.run().exits(3).prints(text).says("launch 0 (`last_words`)").says("saved launch 0");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn the_programs_own_abort_and_destructors_stay_its_own() {
    let ran = gpu_case(&[], "aborting").run().exits(134).says("SIGABRT");
    assert!(!ran.stderr.contains("error["), "{ran}");
    gpu_case(&["--no-audit"], "lasting").run().exits(0).prints("freed late: hipSuccess\n");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn stack_sizes_a_dynamic_stack_and_the_default_draws_one_warning() {
    let run = |options: &[&str], depth: u32| {
        let mut command = gpu_case(options, "stack");
        command.env("DEPTH", depth.to_string()).env("HSA_STANDIN_TRACE", "1").run().exits(0)
    };
    let shallow = run(&[], 2).prints("3\n").says("stack 1024");
    assert_eq!(shallow.stderr.matches("warning: `recurse` has a dynamic stack").count(), 1);
    let deep = run(&["--stack", "8K"], 50).prints("1275\n").says("stack 8192");
    assert!(!deep.stderr.contains("warning"), "{deep}");
    // This release would cut it to 16 KiB.
    run(&["--stack", "64K"], 400).prints("80200\n").says("stack 65536");
}

#[test]
fn what_only_the_emulator_can_do_is_refused_by_name() {
    let options = [
        "--sanitize",
        "--profile",
        "--stats",
        "--ids",
        "--only=block=1",
        "--target=gfx942",
        "--jobs=2",
    ];
    for option in options {
        let name = option.split('=').next().unwrap();
        let ran = exec(&["--device", "hip", option], "true").run();
        ran.exits(2).says(&format!("`{name}` cannot be used on a GPU"));
    }
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_runtime_or_a_gpu_that_is_missing_is_named() {
    let mut command = gpu_case(&[], "lasting");
    command.env("HIPRUN_HIP_LIBRARY", "/absent/libamdhip64.so").run().exits(1).says("/absent/lib");
    let mut command = exec(&["--device", "hip:1"], "true");
    rocm::over_standin(&mut command, "gfx942").run().exits(1).says("there is no hip:1");
}
