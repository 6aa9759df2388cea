//! Source with a `main` is compiled and run, with or without ROCm.

use super::*;

/// The command, with no ROCm in sight.
fn without_rocm() -> Command {
    let mut command = isolated();
    command.env("HIPRUN_CLANG", CLANG).env("ROCM_PATH", "/nonexistent");
    command
}

fn with_rocm() -> Command {
    let mut command = without_rocm();
    command.env("ROCM_PATH", rocm::rocm_path());
    command
}

/// Runs `hiprun WORDS` in a folder that holds `text` as the file `name`.
fn run_text(name: &str, text: &str, words: &[&str]) -> Ran {
    let folder = temp_dir();
    std::fs::write(folder.path().join(name), text).unwrap();
    without_rocm().current_dir(&folder).args(words).run()
}

#[test]
#[ignore = "needs clang and ROCm"]
fn each_program_prints_its_text_when_built_with_our_headers() {
    check_all(&programs::builds(), |&(name, target)| {
        let mut command = without_rocm();
        command.args(["exec", "--target", target]).arg(source(&format!("{name}.hip")));
        if name == "4_module" {
            command.current_dir(module_folder(target));
        }
        let ran = command.run();
        let expected = read(source(&format!("{name}.expected")));
        (ran.code == 0 && ran.stdout == expected).then_some(()).ok_or(ran.to_string())
    });
}

#[test]
#[ignore = "needs clang and ROCm"]
fn a_file_with_a_main_is_run_whole_unless_a_launch_is_described() {
    let file = source("hello_main.hip");
    for mut command in [without_rocm(), with_rocm()] {
        let ran = command.arg(&file).args(["--only", "block=1,thread=3"]).run();
        ran.exits(0).prints("hi from 3\nhost done\n");
    }
    without_rocm()
        .arg(&file)
        .args(["--block", "2"])
        .run()
        .exits(0)
        .prints("hi from 0\nhi from 1\n");
    without_rocm().arg("run").arg(&file).run().exits(0).prints("hi from 0\n");
}

#[test]
#[ignore = "needs clang"]
fn only_a_main_that_is_compiled_counts() {
    let text = "// int main() is optional.\n__global__ void domain() { printf(\"kernel\\n\"); }\n\
                #ifdef WHOLE\nint\nmain (int count, char **words) { puts(words[count - 1]); return 7; }\n#endif\n";
    run_text("a.hip", text, &["a.hip"]).exits(0).prints("kernel\n");
    run_text("a.hip", text, &["exec", "a.hip"]).exits(1).says("a.hip has no `main`");
    run_text("a.hip", text, &["a.hip", "-DWHOLE"]).exits(7);
    run_text("a.hip", text, &["a.hip", "-DWHOLE", "5"]).exits(2).says("`hiprun exec a.hip ARG...`");
    assert!(!run_text("a.hip", text, &["a.hip", "5"]).exits(2).stderr.contains("exec"));
    run_text("a.hip", text, &["exec", "-DWHOLE", "--", "a.hip", "-x"]).exits(7).prints("-x\n");
    run_text("a.hip", text, &["exec", "-DWHOLE", "true"]).exits(2).says("-D is for source");
}

#[test]
#[ignore = "needs clang"]
fn a_fault_names_the_kernels_line_and_the_allocations() {
    let mut command = without_rocm();
    let ran = command.current_dir(root()).args(["exec", "examples/vadd.hip", "1000"]).run();
    ran.exits(3).says("examples/vadd.hip:8").says("hipMallocManaged").says("examples/vadd.hip:14");
}

#[test]
#[ignore = "needs clang"]
fn cuda_source_runs_and_kernels_have_a_heap() {
    let ran = without_rocm().args(["exec", "--sanitize"]).arg(source("heap.cu")).run();
    ran.exits(0).prints("wrong 0, refused 1\n");
}

#[test]
#[ignore = "needs clang"]
fn a_missing_library_is_explained_and_a_named_one_linked() {
    let text = "extern \"C\" const char *from_library();\nint main() { puts(from_library()); }\n";
    run_text("a.hip", text, &["a.hip"]).exits(1).says("from_library").says("-X -lfoo");

    let folder = temp_dir();
    let library = folder.path().join("library.c");
    std::fs::write(&library, "const char *from_library(void) { return \"linked\"; }").unwrap();
    Command::new(CLANG).current_dir(&folder).arg("-c").arg(&library).run().exits(0);
    let object = library.with_extension("o").display().to_string();
    run_text("a.hip", text, &["a.hip", "-X", &object, "-X", "-lm"]).exits(0).prints("linked\n");
}

#[test]
#[ignore = "needs clang"]
fn a_program_that_is_meant_for_a_gpu_does_not_run_on_the_emulator() {
    let mut command = without_rocm();
    command.envs([("HIPRUN_DEVICE", "hip"), ("HIPRUN_HIP_LIBRARY", "/nonexistent")]);
    command.arg("examples/vadd.hip").run().exits(1).prints("");
}
