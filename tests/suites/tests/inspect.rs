//! `hiprun inspect`, held to clang's resource remarks.

use std::path::Path;

use hiprun_suites::*;
use serde_json::{Value, json};

const REMARKS: &str = "-Rpass-analysis=kernel-resource-usage";
const FIELDS: [(&str, &str); 9] = [
    ("TotalSGPRs", "sgprs"),
    ("VGPRs", "vgprs"),
    ("AGPRs", "agprs"),
    ("ScratchSize [bytes/lane]", "scratch"),
    ("Dynamic Stack", "dynamic_stack"),
    ("Occupancy [waves/SIMD]", "occupancy"),
    ("SGPRs Spill", "sgpr_spills"),
    ("VGPRs Spill", "vgpr_spills"),
    ("LDS Size [bytes/block]", "lds"),
];

fn inspect(file: &Path, args: &[&str]) -> Value {
    let ran = hiprun().args(["inspect", "--json"]).arg(file).args(args).run().exits(0);
    ran.json_lines().remove(0)["objects"][0].take()
}

/// Where a remark is an expression, as after an indirect call, clang's assembler evaluates it.
fn evaluate(compile: &Compile, target: &str, expression: &str) -> String {
    let assembly = std::fs::read_to_string(compile.clone().flags("-S").build()).unwrap();
    let source = format!(
        "{assembly}\n.data\n.globl answer\nanswer: .long {expression}\n.type answer,@object\n.size answer, 4\n"
    );
    let file = std::fs::read(Compile::text("remark.s", &source).target(target).build()).unwrap();
    let object = hiprun_object::Object::parse(file).unwrap();
    let answer = object.read(object.symbol("answer").unwrap().address, 4).unwrap();
    u32::from_le_bytes(answer.try_into().unwrap()).to_string()
}

fn compare_with_remarks(compile: Compile, target: &str) -> Result<(), String> {
    let compile = compile.target(target);
    let (file, messages) = compile.clone().flags(REMARKS).build_with_messages();
    let object = inspect(&file, &[]);
    let mut differences = Vec::new();
    for kernel in object["kernels"].as_array().unwrap() {
        let name = kernel["name"].as_str().unwrap();
        let remarks = messages
            .split("Function Name: ")
            .find(|part| part.starts_with(&format!("{name} ")))
            .unwrap();
        for (label, key) in FIELDS {
            let wanted = match remarks.split_once(&format!("    {label}: ")) {
                Some((_, rest)) => rest.split_once(" [-Rpass").unwrap().0.to_owned(),
                None if key == "agprs" => "0".to_owned(),
                None => panic!("no {label} in {remarks}"),
            };
            let wanted = if wanted.contains('.') {
                evaluate(&compile, target, &wanted)
            } else {
                wanted.to_lowercase()
            };
            let found = kernel[key].to_string();
            if found != wanted {
                differences.push(format!("{name} {key}: {found}, not {wanted}"));
            }
        }
    }
    if differences.is_empty() {
        Ok(())
    } else {
        Err(format!("{compile:?}\n  {}", differences.join("\n  ")))
    }
}

#[test]
#[ignore = "needs clang"]
fn conformance_kernels_have_the_resources_that_clang_reports() {
    let cases: Vec<_> = conformance()
        .into_iter()
        .flat_map(|case| FAMILIES.map(|target| (case.compile(), target)))
        .collect();
    check_all(&cases, |(compile, target)| compare_with_remarks(compile.clone(), target));
}

#[test]
#[ignore = "needs clang"]
fn occupancy_is_clangs_at_the_edge_of_every_resource() {
    let older = [
        "gfx803",
        "gfx906",
        "gfx908",
        "gfx1010",
        "gfx1102",
        "gfx1150",
        "gfx1250",
        "gfx11-generic",
        "gfx9-4-generic",
    ];
    let mut cases: Vec<_> = TARGETS.into_iter().chain(older).map(|target| (target, "")).collect();
    cases.extend([
        ("gfx1030", "-mwavefrontsize64"),
        ("gfx1100", "-mwavefrontsize64"),
        ("gfx1100", "-mcumode"),
        ("gfx1201", "-mcumode -mwavefrontsize64"),
    ]);
    check_all(&cases, |(target, flags)| {
        compare_with_remarks(Compile::file("check/occupancy.cl").flags(flags), target)
    });

    let file = Compile::file("check/occupancy.cl").build();
    for (kernel, limit) in [
        ("up_to_v23", json!(null)),
        ("up_to_v128", json!("vgprs")),
        ("up_to_s99", json!("sgprs")),
        ("any_65536", json!("lds")),
        ("waves_2", json!("waves_per_eu")),
        ("odd_4", json!("block")),
    ] {
        assert_eq!(
            inspect(&file, &["-k", kernel])["kernels"][0]["occupancy_limit"],
            limit,
            "{kernel}"
        );
    }
}

#[test]
#[ignore = "needs clang"]
fn a_dynamic_stack_is_traced_to_its_cause() {
    let cases: Vec<_> = FAMILIES
        .into_iter()
        .flat_map(|target| ["-O0", "-O3"].map(|level| (target, level)))
        .collect();
    check_all(&cases, |(target, level)| {
        let object =
            inspect(&Compile::file("check/findings.hip").target(target).flags(level).build(), &[]);
        let causes = |name| {
            &object["kernels"]
                .as_array()
                .unwrap()
                .iter()
                .find(|kernel| kernel["name"] == name)
                .unwrap()["dynamic_stack_causes"]
        };
        let found =
            json!(["recursion", "indirect", "variable_array", "variable_array_twin"].map(causes));
        let wanted = json!([
            ["recursion in `fib`"],
            ["an indirect call in `indirect`"],
            ["an alloca or variable-length array in `variable_array`"],
            []
        ]);
        if found == wanted { Ok(()) } else { Err(format!("{target} {level}: {found}")) }
    });
}

#[test]
#[ignore = "needs clang"]
fn rows_and_details_are_those_of_the_manual() {
    let file = Compile::file("object/image.hip").build();
    let manual = std::fs::read_to_string(root().join("docs/inspect.md")).unwrap();
    for args in [&[][..], &["-k", "k"]] {
        let text = hiprun().arg("inspect").arg(&file).args(args).run().exits(0).stdout;
        assert!(manual.contains(&text), "docs/inspect.md lacks:\n{text}");
    }
    hiprun()
        .arg("inspect")
        .arg(&file)
        .args(["-k", "absent"])
        .run()
        .exits(2)
        .says("`flat`, `k`")
        .prints("");
}

#[test]
#[ignore = "needs clang"]
fn json_has_arguments_dialect_and_formats() {
    let source = r#"
        global char *__printf_alloc(uint bytes) { return *(global char *constant *)(__builtin_amdgcn_implicitarg_ptr() + 72); }
        kernel __attribute__((reqd_work_group_size(8, 4, 2))) void k(global int *p, float x) { printf("a: %f\n", x); }"#;
    let object =
        inspect(&Compile::text("dialect.cl", source).flags("-cl-kernel-arg-info").build(), &[]);
    let kernel = &object["kernels"][0];
    assert_eq!(
        (&object["target"], &object["version"], &object["formats"]),
        (&json!("gfx942"), &json!(6), &json!(["a: %f\n"]))
    );
    assert_eq!(
        (&kernel["printf"], &kernel["required_block"], &kernel["max_block"]),
        (&json!("opencl"), &json!([8, 4, 2]), &json!(64))
    );
    assert_eq!(kernel["signature"], "k(int* p, float x)");
    assert_eq!(
        kernel["args"][1],
        json!({"name": "x", "type": "float", "kind": "by_value", "offset": 8, "size": 4})
    );
}
