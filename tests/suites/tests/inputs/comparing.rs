//! Tolerances, the records of a mismatch and of an error, and `.npy` files as others write them.

use serde_json::json;

use crate::*;

/// A folder with a kernel that leaves its buffer as it is.
fn idle() -> Folder {
    let folder = Folder::new();
    let source = "#include \"kit.h\"\nextern \"C\" __global__ void k(void *) {}";
    folder.copy("k.co", &Compile::text("idle.hip", source).build());
    folder
}

#[test]
#[ignore = "needs clang"]
fn a_tolerance_that_would_pass_zeros_is_noted_and_rtol_fails_them() {
    let folder = idle();
    folder.write("small", bytemuck::cast_slice(&[1.0_f32 / 4096.0; 4096]));
    folder.run("k.co 4096xf32 --expect 0=small --tolerance 1e-3").exits(0).says("zeros would pass");
    let ran =
        folder.run("k.co 4096xf32 --expect 0=small --rtol 1e-3").exits(4).says("4096 of 4,096");
    assert!(!ran.stderr.contains("zeros"), "{ran}");
}

/// Each verdict is that of `numpy.isclose(found, expected, rtol, atol)`.
#[test]
#[ignore = "needs clang"]
fn rtol_and_atol_are_numpys() {
    let folder = idle();
    folder.write("hundred.npy", flat_npy("<f8", 1, &100_f64.to_le_bytes()));
    for (found, options, is_close) in [
        ("1xf64=110", "--rtol 0.1 --atol 0", true),
        ("1xf64=111", "--rtol 0.1 --atol 0", false),
        ("1xf64=111", "--rtol 0.1 --atol 1", true),
        ("1xf64=100.0009", "--atol 0", true),
        ("1xf64=100.002", "--atol 0", false),
        ("1xi32=101", "--atol 1", true),
        ("1xf64=nan", "--atol 1e300", false),
        ("1xf64=inf", "--rtol 1e300", false),
    ] {
        folder.run(&format!("k.co {found} --expect 0=hundred.npy {options}")).exits(if is_close {
            0
        } else {
            4
        });
    }
}

#[test]
#[ignore = "needs clang"]
fn a_mismatch_is_a_record_before_the_summary() {
    let folder = idle();
    folder.write("wanted", bytemuck::cast_slice(&[0.0_f32, 1.5, 2.0, -1.0]));
    let lines = folder.run("k.co 2x2xf32=iota --expect 0=wanted --json").exits(4).json_lines();
    assert_eq!([&lines[0]["type"], &lines[1]["type"]], ["mismatch", "summary"]);
    assert_eq!(
        [&lines[0]["argument"], &lines[0]["count"], &lines[0]["largest_error"]],
        [&json!(0), &json!(2), &json!(4.0)]
    );
    assert_eq!(lines[0]["first"][1], json!({"index": [1, 1], "found": 3.0, "expected": -1.0}));
}

#[test]
fn under_json_every_error_is_a_record() {
    let hello = root().join("examples/hello.co");
    let folder = Folder::new();
    folder.copy("k.co", &hello);
    for (line, exit, word) in [
        ("'no \"such\".co' --json", 1, "no \"such\".co"),
        ("k.co --json --blok 4", 2, "--blok"),
        ("k.co --json 1", 2, "takes 0 arguments"),
        ("k.co --json --block 4096", 2, "4096"),
        ("check --json missing", 1, "missing"),
        ("inspect --json missing", 1, "missing"),
        ("decode --json missing", 1, "missing"),
    ] {
        let record = folder.run(line).exits(exit).json_lines().pop().unwrap();
        assert_eq!([&record["type"], &record["exit"]], [&json!("error"), &json!(exit)], "{line}");
        assert!(record["message"].as_str().unwrap().replace(',', "").contains(word), "{record}");
    }
}

#[test]
#[ignore = "needs clang"]
fn headers_are_read_as_other_writers_spell_them() {
    let folder = idle();
    for header in [
        "{'descr': '=f4', 'fortran_order': False, 'shape': (2,), }",
        "{'descr': '<f4', 'fortran_order': False, 'shape': (2L,), }",
        "{u'descr': u'<f4', u'fortran_order': False, u'shape': (2L,)}",
        "{\"shape\": [2], \"fortran_order\": false, \"descr\": \"float32\"}\r\n",
        "{'descr':'f4','fortran_order':0,'shape':(2)}",
    ] {
        folder.write("x.npy", npy(header, bytemuck::cast_slice(&[1.5_f32, -2.0])));
        folder.run("k.co @x.npy --show 0").exits(0).prints("1.5 -2.0\n");
    }
}

/// The dtypes and bits are those that NumPy saves for `ml_dtypes`, and for a view as integers.
#[test]
#[ignore = "needs clang"]
fn bf16_and_fp8_are_read_as_numpy_users_save_them() {
    let folder = idle();
    for (element, dtype, bytes) in [
        ("bf16", "<V2", &[0xc0, 0x3f, 0x00, 0xc0][..]),
        ("bf16", "<u2", &[0xc0, 0x3f, 0x00, 0xc0]),
        ("bf16", "<f4", bytemuck::cast_slice(&[1.5_f32, -2.0])),
        ("f8e4m3", "<V1", &[0x3c, 0xc0]),
        ("f8e4m3fnuz", "|u1", &[0x44, 0xc8]),
        ("f8e5m2", "<f1", &[0x3e, 0xc0]),
    ] {
        folder.write("x.npy", flat_npy(dtype, 2, bytes));
        folder
            .run(&format!("k.co 2x{element}=@x.npy --show 0 --save 0=saved.npy"))
            .exits(0)
            .prints("1.5 -2.0\n");
        folder.run(&format!("k.co 2x{element}=@saved.npy --expect 0=x.npy")).exits(0);
        folder
            .run(&format!("k.co 2x{element}=1.5 --expect 0=x.npy"))
            .exits(4)
            .says("[1] is 1.5, expected -2.0");
    }
    folder.write("x.npy", flat_npy("<f4", 1, &1.001_f32.to_le_bytes()));
    folder.run("k.co 1xbf16=@x.npy").exits(2).says("cannot hold exactly");
}
