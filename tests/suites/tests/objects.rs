//! Reading and editing code objects, held to LLVM's own tools.

use std::path::Path;
use std::process::Command;

use hiprun_object::{Edits, Hidden, Object, Scalar, SymbolKind, Target, find_kernels};
use hiprun_suites::*;

fn read(path: impl AsRef<Path>) -> Object {
    Object::parse(std::fs::read(path).unwrap()).unwrap()
}

fn target(text: &str) -> Target {
    text.parse().unwrap()
}

/// The metadata as LLVM reads it.
fn notes(file: &[u8]) -> String {
    let folder = temp_dir();
    let path = folder.path().join("edited.co");
    std::fs::write(&path, file).unwrap();
    let ran = Command::new("llvm-readelf-22").arg("--notes").arg(path).run().exits(0);
    assert_eq!(ran.stderr, "");
    ran.stdout
}

#[test]
fn targets_are_read_as_people_and_bundles_write_them() {
    for text in [
        "gfx90a:sramecc+:xnack-",
        " GFX90A:XNACK-:sramecc+\n",
        "hipv4-amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-",
    ] {
        assert_eq!(target(text).to_string(), "gfx90a:sramecc+:xnack-");
    }
    assert_eq!(target("amdgcn-amd-amdhsa--gfx10-3-generic").version(), (10, 3, 0));
    assert_eq!(target("gfx1310").version(), (13, 1, 0));
    for text in [
        "",
        "942",
        "gfx",
        "gfx9",
        "gfx94",
        "gfx+942",
        "gfx942:xnack",
        "gfx942/../x",
        "gfx9é2",
        "sm_80",
    ] {
        assert!(text.parse::<Target>().is_err(), "{text}");
    }
}

#[test]
fn the_closest_fitting_target_is_chosen() {
    let code =
        ["gfx9-4-generic", "gfx942:xnack+", "gfx942", "gfx942:xnack-", "gfx11-generic"].map(target);
    let best = |device| target(device).best_of(&code, |code| code).map(Target::to_string);
    assert_eq!(best("gfx942:sramecc+:xnack-").unwrap(), "gfx942:xnack-");
    assert_eq!(best("gfx942:sramecc+:xnack+").unwrap(), "gfx942:xnack+");
    assert_eq!(best("gfx942").unwrap(), "gfx942");
    assert_eq!(best("gfx950:xnack-").unwrap(), "gfx9-4-generic");
    assert_eq!(best("gfx1151").unwrap(), "gfx11-generic");
    assert_eq!(best("gfx90a"), None);
    assert!(!target("gfx1100").fits(&target("gfx11-generic")));
}

#[test]
#[ignore = "needs clang"]
fn every_processor_of_llvm_is_recognised() {
    let help = Command::new("llc-22").args(["-march=amdgcn", "-mcpu=help"]).run().stderr;
    let processors = help
        .lines()
        .filter(|line| line.ends_with("processor."))
        .filter_map(|line| line.split_whitespace().next());
    let mut targets: Vec<&str> = processors.filter(|name| name.starts_with("gfx")).collect();
    targets.extend(["gfx90a:xnack+", "gfx942:sramecc+:xnack-", "gfx906:sramecc-"]);
    assert!(targets.len() > 50);
    check_all(&targets, |&name| {
        let object = read(Compile::text("empty.cl", "kernel void k() {}").target(name).build());
        let (found, wave) = (object.target(), object.kernels()[0].descriptor.wave_size());
        let right = found.to_string() == name
            && found.default_wave_size() == wave
            && found.has_wave_size(wave);
        if right { Ok(()) } else { Err(format!("{name}: found {found}, wave{wave}")) }
    });
}

#[test]
#[ignore = "needs clang"]
fn kernels_are_found_by_any_of_their_names() {
    let object = read(Compile::file("object/names.hip").build());
    let find = |name: &str| -> Vec<String> {
        find_kernels(object.kernels(), |kernel| kernel, name)
            .iter()
            .map(|kernel| kernel.signature())
            .collect()
    };
    let blur = "image::filters::blur<float, 3>(float*, Tile<float, 3>, float)";
    for name in [blur, "image::filters::blur<float,3>", "blur<float, 3>", &format!("void {blur}")] {
        assert_eq!(find(name), [blur], "{name}");
    }
    for name in ["twice(int *)", "_Z5twicePi", "_Z5twicePi.kd"] {
        assert_eq!(find(name), ["twice(int*)"], "{name}");
    }
    assert_eq!(find("blur").len(), 2);
    assert_eq!(find("twice").len(), 2);
    assert!(matches!(&find("fill")[..], [global] if global.starts_with("fill(")));
    assert_eq!(find("filters::fill"), ["image::filters::fill(unsigned char*)"]);
    assert_eq!(find("nothing()"), ["nothing()"]);
    assert_eq!(find("f"), ["f(pointer, 4-byte value)"]);
    for name in ["", "lur", "ters::fill", "twice(char*)", "float"] {
        assert!(find(name).is_empty(), "{name}");
    }
}

#[test]
#[ignore = "needs clang"]
fn parameter_types_come_from_the_mangled_name_or_opencl() {
    use Scalar::*;
    let types = |object: &Object, name| -> Vec<_> {
        let kernel = find_kernels(object.kernels(), |kernel| kernel, name)[0];
        kernel.parameters().iter().map(|parameter| (parameter.scalar, parameter.pointee)).collect()
    };
    let hip = read(Compile::file("object/names.hip").build());
    let scalars = [Bool, I8, U8, I16, U16, I32, U32, I64, U64, F16, Bf16, F32, F64];
    assert_eq!(types(&hip, "scalars"), scalars.map(|scalar| (Some(scalar), None)));
    assert_eq!(
        types(&hip, "fill"),
        [(None, Some(I32)), (None, None), (None, None), (None, Some(U64))]
    );
    assert_eq!(types(&hip, "blur<double,2>"), [(None, Some(F64)), (None, None), (Some(F64), None)]);
    assert_eq!(types(&hip, "f"), [(None, None); 2]);

    let source = "typedef float real; kernel void k(global const uchar *a, local int *b, ulong c, float4 d, real e) {}";
    let opencl = read(Compile::text("types.cl", source).build());
    assert_eq!(
        types(&opencl, "k"),
        [(None, Some(U8)), (None, Some(I32)), (Some(U64), None), (None, None), (None, None)]
    );
}

#[test]
#[ignore = "needs clang"]
fn the_image_is_relocated() {
    const BASE: u64 = 0x7f12_3400_0000;
    let object = read(Compile::file("object/image.hip").build());
    let mut image = vec![0; object.image_size() as usize];
    object.write_image(BASE, &mut image).unwrap();
    let address = |name| object.symbol(name).unwrap().address;
    let value = |name| u64::from_le_bytes(*image[address(name) as usize..].first_chunk().unwrap());
    assert_eq!(value("counter") as u32, 7);
    assert_eq!(value("hidden_pointer"), BASE + address("zeros") + 12);
    assert_eq!(value("default_pointer"), BASE + address("shared_value") + 4);
    assert_eq!(object.symbol_at(address("zeros") + 3999).unwrap().name, "zeros");

    let source = r#"#include "kit.h"
        extern __device__ __attribute__((visibility("default"))) int elsewhere;
        __global__ void k() { elsewhere = 1; }"#;
    let object = read(
        Compile::text("undefined.hip", source)
            .flags("-Xoffload-linker --unresolved-symbols=ignore-all")
            .build(),
    );
    let error = object.write_image(BASE, &mut vec![0; object.image_size() as usize]).unwrap_err();
    assert!(error.to_string().contains("needs the symbol `elsewhere`"), "{error}");
}

#[test]
#[ignore = "needs clang"]
fn source_positions_are_those_of_llvm_symbolizer() {
    for flags in [
        "-g",
        "-gline-tables-only",
        "-gdwarf-4 -O0",
        "-g -Xoffload-linker --compress-debug-sections=zlib",
    ] {
        let path = Compile::file("object/image.hip").flags(flags).build();
        let object = read(&path);
        assert!(object.has_line_tables());
        let functions =
            object.symbols().iter().filter(|symbol| symbol.kind == SymbolKind::Function);
        let addresses: Vec<u64> = functions
            .flat_map(|symbol| (symbol.address..symbol.address + symbol.size).step_by(4))
            .collect();
        let mut symbolizer = Command::new("llvm-symbolizer-22");
        symbolizer
            .args(["--output-style=JSON", "--obj"])
            .arg(&path)
            .args(addresses.iter().map(|address| format!("{address:#x}")));
        let answers = symbolizer.run().exits(0).json_lines().remove(0);
        for (&address, answer) in addresses.iter().zip(answers.as_array().unwrap()) {
            let position = |frame: &serde_json::Value| {
                (
                    frame["Line"].as_u64().unwrap() as u32,
                    frame["FileName"].as_str().unwrap().to_owned(),
                )
            };
            let wanted: Vec<_> =
                answer["Symbol"].as_array().unwrap().iter().map(position).collect();
            let frames = object.locate(address).frames.into_iter();
            let found: Vec<_> =
                frames.map(|frame| (frame.line.unwrap_or(0), frame.file.unwrap())).collect();
            assert_eq!(found, wanted, "{flags} at {address:#x}");
        }
    }
    let object = read(Compile::file("object/image.hip").build());
    let location = object.locate(object.symbol("math::walk(int)").unwrap().address + 8);
    assert_eq!(
        (location.function.as_deref(), location.offset, location.frames.len()),
        (Some("math::walk"), 8, 0)
    );
}

#[test]
#[ignore = "needs clang"]
fn a_function_of_no_stated_size_reaches_to_the_next() {
    let function =
        |name| format!(".globl {name}\n.type {name},@function\n{name}:\ns_nop 0\ns_endpgm\n");
    let metadata =
        ".amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels: []\n.end_amdgpu_metadata\n";
    let source = function("first") + &function("last") + metadata;
    let object = read(Compile::text("unsized.s", &source).build());
    for name in ["first", "last"] {
        let location = object.locate(object.symbol(name).unwrap().address + 4);
        assert_eq!((location.function.as_deref(), location.offset), (Some(name), 4));
    }
}

#[test]
#[ignore = "needs clang"]
fn edits_change_the_metadata_and_nothing_moves() {
    for (clang, version) in [(CLANG_19, 4), (CLANG_19, 5), (CLANG, 4), (CLANG, 5), (CLANG, 6)] {
        let object = read(
            Compile::file("object/image.hip")
                .clang(clang)
                .flags(&format!("-mcode-object-version={version}"))
                .build(),
        );
        assert_eq!(object.version(), version);
        assert_eq!(object.edited(&Edits::default()).unwrap().bytes(), object.bytes());
        assert!(object.printf_entries()[0].ends_with(b",%d \xff\n"));

        let edited = object
            .edited(&Edits { printf: true, stack: Some(100_000), ..Edits::default() })
            .unwrap();
        assert_eq!(edited.bytes().len(), object.bytes().len());
        let text = notes(edited.bytes());
        assert!(
            !text.contains("printf") && text.contains(".private_segment_fixed_size: 100000"),
            "{text}"
        );
        for (before, after) in object.kernels().iter().zip(edited.kernels()) {
            assert_eq!(before.hidden_offset(Hidden::PrintfBuffer), Some(after.args[0].offset));
            assert_eq!(before.descriptor.dynamic_stack, before.name == "k");
            let stack = if before.name == "k" { 100_000 } else { before.descriptor.private_size };
            assert_eq!(
                (after.descriptor.private_size, after.descriptor.dynamic_stack),
                (stack, false)
            );
        }

        assert_eq!(object.printf_entries().len(), 2);
        let once = Object::parse(object.without_repeated_formats().unwrap()).unwrap();
        assert_eq!(once.printf_entries(), &object.printf_entries()[..1]);
    }
}

#[test]
#[ignore = "needs clang and ROCm"]
fn the_notes_of_linked_objects_are_all_read_and_become_one() {
    let folder = temp_dir();
    let linked = folder.path().join("linked.co");
    let parts: Vec<_> = (0..3)
        .map(|unit| {
            let assembly =
                Compile::file("object/unit.hip").flags(&format!("-DUNIT={unit} -S")).build();
            Compile::text("unit.s", &std::fs::read_to_string(assembly).unwrap()).flags("-c").build()
        })
        .collect();
    hiprun().arg(&parts[0]).run().exits(1).says("unlinked relocatable object");
    Command::new("ld.lld-22")
        .args(["-shared", "-z", "muldefs"])
        .args(parts)
        .arg("-o")
        .arg(&linked)
        .run()
        .exits(0);

    let checked = hiprun().arg("check").arg(&linked).run();
    assert!(checked.stdout.contains("note[several-notes]"), "{checked}");

    let object = read(&linked);
    assert_eq!(
        (object.note_count(), object.kernels().len(), object.printf_entries().len()),
        (3, 3, 3)
    );
    let merged = object.edited(&Edits::default()).unwrap();
    assert_eq!((merged.note_count(), merged.printf_entries()), (1, object.printf_entries()));
    assert_eq!(notes(merged.bytes()).matches(".symbol:").count(), 3);
    hiprun().arg(&linked).args(["-k", "kernel2"]).run().exits(0).prints("unit 2, wave 64\n");
    assert!(
        hiprun()
            .args(["check", "--allow", "misprinted-format"])
            .arg(&linked)
            .run()
            .exits(0)
            .stdout
            .contains("note[several-notes]")
    );
    rocm::hiprun_on_hip("gfx942")
        .arg(&linked)
        .args(["-k", "kernel2"])
        .run()
        .exits(0)
        .prints("unit 2, wave 64\n");
}
