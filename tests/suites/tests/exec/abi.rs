//! The runtime's constants and structs, and our own host header, agree with HIP's headers.
//!
//! Each test gathers facts as C++ expressions with values, and has clang assert them against HIP 7.1's.

use std::collections::BTreeSet;

use super::functions::words;
use super::*;

/// Compiles assertions of `facts`, which has a line `EXPRESSION == NUMBER` for each, and then `more`.
fn hold_to_hip(facts: &str, more: &str) {
    let mut text =
        "#include <stddef.h>\n#include <hip/hip_runtime_api.h>\n#include <hip/hip_deprecated.h>\n"
            .to_owned();
    text.extend(facts.lines().map(|fact| {
        let (expression, value) = fact.split_once(" == ").expect("a fact");
        // Only a fold takes the pointers that some constants are.
        format!("static_assert(__builtin_constant_p(1) ? (long){expression} == {value} : 0);\n")
    }));
    let folder = temp_dir();
    let path = folder.path().join("facts.cpp");
    std::fs::write(&path, text + more).unwrap();
    let mut clang = Command::new(CLANG);
    clang.args(["-fsyntax-only", "-w", "-D__HIP_PLATFORM_AMD__", "-I"]);
    clang.arg(rocm::rocm_path().join("include")).arg(path).run().exits(0);
}

/// What the program that `compiler` makes of `text` prints.
fn output_of(mut compiler: Command, name: &str, text: &str, key: &str) -> String {
    read(cached("facts", &[text.as_bytes(), key.as_bytes()], |path| {
        let source = path.with_file_name(name);
        let program = path.with_file_name("program");
        std::fs::write(&source, text).unwrap();
        compiler.arg(source).arg("-o").arg(&program).run().exits(0);
        std::fs::write(path, Command::new(&program).run().exits(0).stdout).unwrap();
        std::fs::remove_file(program).unwrap();
    }))
}

/// A Rust statement for each constant, struct and public field in `code`, that prints it as a fact.
fn rust_facts(code: &str) -> String {
    let mut statements = String::new();
    let mut show = |in_c: String, value: String| {
        statements += &format!("println!(\"{} == {{}}\", {value});\n", in_c.replace("r#", ""));
    };
    let mut current = "";
    for line in code.lines() {
        let name = |prefix: &str| line.strip_prefix(prefix)?.split([':', ' ']).next();
        if let Some(constant) = name("pub const ") {
            show(constant.into(), constant.into());
        } else if let Some(status) = name("    ").filter(|_| line.contains(", c\"")) {
            show(status.into(), format!("{status}.0"));
        } else if let Some(item) = name("pub struct ").filter(|_| line.ends_with('{')) {
            current = item;
            show(format!("sizeof({item})"), format!("size_of::<{item}>()"));
        } else if let Some(field) = name("    pub ").filter(|&word| word != "fn") {
            let member = format!("(({current} *)0)->{field}");
            show(
                format!("offsetof({current}, {field})"),
                format!("offset_of!({current}, {field})"),
            );
            show(format!("sizeof({member})"), format!("width(|it: {current}| it.{field})"));
        }
    }
    statements
}

#[test]
#[ignore = "needs clang and ROCm"]
fn the_runtimes_constants_and_structs_are_hips() {
    let folder = root().join("host/runtime/src/abi");
    let file = |name: &str| read(folder.join(name).with_extension("rs"));
    let data = ["constants", "properties", "status", "structs"];
    let mut text = "#![allow(warnings)]\nuse std::mem::offset_of;\n".to_owned();
    for name in data.into_iter().chain(["pointers"]) {
        text += &format!("use {name}::*;\nmod {name} {{\n{}}}\n", file(name));
    }
    text += "fn width<S, F>(_: fn(S) -> F) -> usize { size_of::<F>() }\n";
    text += &format!("fn main() {{\n{}}}\n", rust_facts(&data.map(file).concat()));
    let mut rustc = Command::new("rustc");
    rustc.arg("--edition=2024");
    let facts = output_of(rustc, "facts.rs", &text, "");
    assert!(facts.lines().count() > 550, "{facts}");
    hold_to_hip(&facts, "");
}

#[test]
#[ignore = "needs clang and ROCm"]
fn our_host_header_is_hips() {
    let includes = root().join("host/src/compile/include");
    let types = read(includes.join("hiprun/host_types.h"));
    let functions = read(includes.join("hiprun/host_calls.h"));

    let mut expressions = BTreeSet::new();
    for block in types.split("\nenum ").skip(1) {
        let body = block.split(['{', '}']).nth(1).expect("an enum's body");
        expressions
            .extend(words(body).filter(|word| word.starts_with(['h', 'H'])).map(String::from));
    }
    for line in types.lines().filter_map(|line| line.strip_prefix("#define ")) {
        expressions.insert(words(line).next().expect("a macro's name").to_owned());
    }
    for block in types.split("\nstruct ").skip(1) {
        let (name, body) = block.split_once(" {").expect("a struct's body");
        let (body, _) = body.split_once("\n};").expect("a struct's end");
        expressions.insert(format!("sizeof({name})"));
        let fields = body.split([';', ',']).filter(|field| !field.contains(':'));
        let names = fields.filter_map(|field| words(field.split('[').next()?).last());
        let is_whole = !body.contains(':');
        expressions
            .extend(names.filter(|_| is_whole).map(|field| format!("offsetof({name}, {field})")));
    }

    let show = |fact: &String| format!("printf(\"{fact} == %ld\\n\", (long){fact});\n");
    let shows: String = expressions.iter().map(show).collect();
    let text = format!(
        "#include <stddef.h>\n#include <stdio.h>\nstruct dim3 {{ unsigned x, y, z; }};\n{types}\n\
         int main() {{\n{shows}}}\n"
    );
    let facts = output_of(Command::new(CLANG), "facts.cpp", &text, "");
    assert!(facts.lines().count() > 450, "{facts}");
    // Two declarations of one C function conflict unless their types agree.
    hold_to_hip(&facts, &format!("#define HIPRUN_OR(value)\n{functions}"));
}
