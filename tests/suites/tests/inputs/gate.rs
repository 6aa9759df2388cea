//! `check` as a gate: no alarm by design, callees' spills, baselines, budgets and folding.

use crate::*;

/// The names of the findings, without the notes.
fn findings(folder: &Folder, line: &str) -> Vec<String> {
    let ran = folder.run(&format!("check --json {line}"));
    let lines = ran.json_lines().into_iter().filter(|line| line["type"] == "finding");
    let names: Vec<String> = lines.map(|line| line["name"].as_str().unwrap().to_owned()).collect();
    ran.exits(if names.is_empty() { 0 } else { 4 });
    names
}

fn compile(folder: &Folder, name: &str, text: &str, flags: &str) {
    let source = format!("#include \"kit.h\"\n{text}");
    folder.copy(name, &Compile::text("gate.hip", &source).target("gfx90a").flags(flags).build());
}

#[test]
#[ignore = "needs clang"]
fn a_kernel_that_is_empty_by_design_is_a_note() {
    let folder = Folder::new();
    folder.copy(
        "template.co",
        &Compile::file("inputs/empty_by_design.hip").flags("-include hiprun.h").build(),
    );
    assert!(findings(&folder, "template.co").is_empty());
    assert!(folder.run("check template.co").stdout.contains("note[empty-by-design]"));

    let guarded = "__global__ void k(int *p) {\n#ifdef __gfx942__\n*p = 1;\n#endif\n}\n";
    compile(&folder, "one.co", guarded, "");
    compile(&folder, "both.co", guarded, "--offload-arch=gfx942 --gpu-bundle-output");
    assert_eq!(findings(&folder, "one.co"), ["empty-kernel"]);
    assert!(findings(&folder, "both.co").is_empty());
    assert!(findings(&folder, "both.co --target gfx90a").is_empty());
}

#[test]
#[ignore = "needs clang"]
fn a_callees_spills_are_found_where_the_compiler_marks_them() {
    check_all(&["gfx90a", "gfx942", "gfx1100", "gfx1201"], |target| {
        let compile = Compile::file("inputs/spill.hip").target(target).flags("-include hiprun.h");
        let assembly = std::fs::read_to_string(compile.clone().flags("-S").build()).unwrap();
        assert!(assembly.matches("Folded Spill").count() > 10, "{target}");
        let folder = Folder::new();
        folder.copy("k.co", &compile.build());
        assert_eq!(findings(&folder, "k.co -k viacall"), ["spills"], "{target}");
        assert!(findings(&folder, "k.co -k twin").is_empty(), "{target}");
        Ok(())
    });
}

const GROWING: &str = "
__device__ NOINLINE int walk(int n) { return n < 2 ? n : walk(n - 1) * walk(n - 2) + 1; }
__global__ void deep(int *p) { *p = walk(*p); }
__global__ void sum(float *p) { __builtin_amdgcn_global_atomic_fadd_f32((__attribute__((address_space(1))) float *)p, 1); }
#ifdef ANOTHER
__global__ void another(float *p) { __builtin_amdgcn_global_atomic_fadd_f32((__attribute__((address_space(1))) float *)p, 2); }
#endif
__global__ void table(int *p) { int a[SIZE]; for (int i = 0; i < SIZE; i++) a[i] = p[i]; *p = a[p[1]]; }
";

#[test]
#[ignore = "needs clang"]
fn a_baseline_lets_through_only_what_is_new_or_worse() {
    let folder = Folder::new();
    compile(&folder, "old.co", GROWING, "-DSIZE=200");
    let baseline = folder.run("inspect --json old.co").exits(0).stdout;
    folder.write("baseline.json", format!("\u{feff}{}", baseline.replace('\n', "\r\n")));
    assert_eq!(findings(&folder, "old.co"), ["dynamic-stack", "unsafe-fp-atomics"]);
    assert!(findings(&folder, "old.co --baseline baseline.json").is_empty());

    compile(&folder, "new.co", GROWING, "-DSIZE=400 -DANOTHER");
    assert_eq!(
        findings(&folder, "new.co --baseline baseline.json"),
        ["worse", "unsafe-fp-atomics"]
    );
    folder.write("new.json", folder.run("inspect --json new.co").stdout);
    assert!(findings(&folder, "old.co --baseline new.json").is_empty());
    folder
        .write("other.json", "{\"type\": \"summary\"}")
        .run("check old.co --baseline other.json")
        .exits(1)
        .says("inspect --json");
}

#[test]
#[ignore = "needs clang"]
fn a_budget_is_met_exactly_at_the_figures_of_inspect() {
    let folder = Folder::new();
    compile(&folder, "k.co", GROWING, "-DSIZE=200");
    let kernel =
        &folder.run("inspect --json k.co -k table").json_lines()[0]["objects"][0]["kernels"][0];
    for (option, key, step) in [
        ("max-vgprs", "vgprs", -1),
        ("max-scratch", "scratch", -1),
        ("min-occupancy", "occupancy", 1),
    ] {
        let figure = kernel[key].as_i64().unwrap();
        assert!(findings(&folder, &format!("k.co -k table --{option} {figure}")).is_empty());
        assert_eq!(
            findings(&folder, &format!("k.co -k table --{option} {}", figure + step)),
            ["over-budget"]
        );
    }
    assert_eq!(
        findings(&folder, "k.co -k deep --max-scratch 1M --allow dynamic-stack"),
        ["over-budget"]
    );
}

#[test]
#[ignore = "needs clang"]
fn findings_of_one_kind_are_folded() {
    let folder = Folder::new();
    let kernels: String = (0..40).map(|n| format!("__global__ void k{n}(int *) {{}}\n")).collect();
    compile(&folder, "k.co", &kernels, "");
    let ran = folder.run("check k.co").exits(4).says("40 findings");
    assert!(ran.stdout.lines().count() < 12 && ran.stdout.contains("40 of this kind"), "{ran}");
    assert_eq!(folder.run("check k.co --all").stdout.matches("warning[empty-kernel]").count(), 40);
    assert_eq!(findings(&folder, "k.co").len(), 40);
}
