//! Bundles, programs and libraries: listing, running and extracting what they hold, and refusing the rest.

use std::path::{Path, PathBuf};
use std::process::Command;

use hiprun_object::Container;
use hiprun_suites::*;
use md5::{Digest, Md5};

const ID: &str = "hipv4-amdgcn-amd-amdhsa--gfx942";
const ZLIB: u16 = 0;
const ZSTD: u16 = 1;

fn hello() -> Vec<u8> {
    Container::open(root().join("examples/hello.co")).unwrap().entries()[0]
        .bytes()
        .unwrap()
        .to_vec()
}

fn bundle(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut head = [b"__CLANG_OFFLOAD_BUNDLE__".as_slice(), &entries.len().to_le_bytes()].concat();
    let mut offset = head.len() + entries.iter().map(|(id, _)| 24 + id.len()).sum::<usize>();
    for (id, payload) in entries {
        head.extend(
            [offset, payload.len(), id.len()]
                .into_iter()
                .flat_map(usize::to_le_bytes)
                .chain(id.bytes()),
        );
        offset += payload.len();
    }
    head.extend(entries.iter().flat_map(|entry| entry.1));
    head
}

fn compressed(plain: &[u8], version: u16, method: u16) -> Vec<u8> {
    let stream = match method {
        ZLIB => miniz_oxide::deflate::compress_to_vec_zlib(plain, 1),
        _ => ruzstd::encoding::compress_to_vec(plain, ruzstd::encoding::CompressionLevel::Fastest),
    };
    let sizes = match version {
        1 => (plain.len() as u32).to_le_bytes().to_vec(),
        2 => [24 + stream.len() as u32, plain.len() as u32].map(u32::to_le_bytes).concat(),
        _ => [32 + stream.len(), plain.len()].map(usize::to_le_bytes).concat(),
    };
    [
        b"CCOB".as_slice(),
        &version.to_le_bytes(),
        &method.to_le_bytes(),
        &sizes,
        &Md5::digest(plain)[..8],
        &stream,
    ]
    .concat()
}

/// Runs a subcommand on a file called `input`, in a folder of its own.
fn on_file(bytes: &[u8], subcommand: &str, args: &[&str]) -> (Ran, TempDir) {
    let folder = temp_dir();
    std::fs::write(folder.path().join("input"), bytes).unwrap();
    (hiprun().current_dir(&folder).args([subcommand, "input"]).args(args).run(), folder)
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn bundles_of_every_version_and_method_follow_each_other() {
    let (hello, mut file) = (hello(), Vec::new());
    let plain = bundle(&[("host-x86_64-unknown-linux--", b""), (ID, &hello)]);
    for version in 1..=3 {
        for method in [ZLIB, ZSTD] {
            file.extend(compressed(&plain, version, method));
        }
        file.extend(&plain);
        file.resize(file.len().next_multiple_of(4096), 0);
    }
    let container = Container::parse(file).unwrap();
    assert_eq!(container.entries().len(), 9);
    for (unit, entry) in container.entries().iter().enumerate() {
        assert_eq!((entry.unit(), entry.object().unwrap().bytes()), (unit, hello.as_slice()));
    }
}

#[test]
#[ignore = "needs clang"]
fn llvm_reads_the_bundles_that_these_tests_write() {
    let (folder, plain) = (temp_dir(), bundle(&[(ID, &hello())]));
    for (version, method) in [(1, ZLIB), (1, ZSTD), (2, ZLIB), (3, ZLIB)] {
        std::fs::write(folder.path().join("input"), compressed(&plain, version, method)).unwrap();
        let mut bundler = Command::new("clang-offload-bundler-22");
        bundler
            .current_dir(&folder)
            .args(["--list", "--type=o", "--input=input"])
            .run()
            .exits(0)
            .prints(&format!("{ID}\n"));
    }
}

#[test]
fn only_the_unit_that_is_read_is_expanded() {
    let mut filler = vec![0; 1 << 20];
    rng(1).fill(&mut filler);
    for method in [ZLIB, ZSTD] {
        let mut damaged =
            compressed(&bundle(&[("hipv4-amdgcn-amd-amdhsa--gfx906", &filler)]), 3, method);
        let near_the_end = damaged.len() - 100;
        damaged[near_the_end] ^= 1;
        let file = [damaged, compressed(&bundle(&[(ID, &hello())]), 3, method)].concat();
        on_file(&file, "inspect", &["--target", "gfx942"]).0.exits(0);
        let all = on_file(&file, "inspect", &[])
            .0
            .exits(1)
            .says("input (gfx906, unit 0): damaged compressed bundle at byte 0");
        assert!(all.stdout.contains("gfx942, unit 1"), "{all}");
    }
}

#[test]
fn a_large_file_that_shrinks_leaves_its_objects_whole_and_gives_an_error() {
    let plain = bundle(&[(ID, &hello())]);
    for unit in [plain.clone(), compressed(&plain, 3, ZSTD)] {
        let folder = temp_dir();
        let path = folder.path().join("large");
        std::fs::write(&path, unit).unwrap();
        let file = std::fs::File::options().write(true).open(&path).unwrap();
        // Large enough to be mapped. Zeros may follow a bundle.
        file.set_len(16 << 20).unwrap();
        let container = Container::open(&path).unwrap();
        let object = container.entries()[0].object().unwrap();
        file.set_len(0).unwrap();
        assert_eq!(object.bytes()[..], hello());
        let error = container.entries()[0].object().unwrap_err();
        assert_eq!(error.to_string(), "the file became shorter while it was being read");
    }
}

#[test]
fn a_claimed_size_is_not_believed() {
    let mut file = compressed(&bundle(&[(ID, &hello())]), 3, ZSTD);
    file[16..24].copy_from_slice(&(1_u64 << 40).to_le_bytes());
    on_file(&file, "inspect", &[])
        .0
        .exits(1)
        .says("claims 1099511627776 bytes, over the limit of 8 GiB");
    file[16..24].copy_from_slice(&(7_u64 << 30).to_le_bytes());
    on_file(&file, "inspect", &[]).0.exits(1).says("does not expand to the size that it states");

    let mut file = bundle(&[(ID, &hello())]);
    file[24..32].fill(0xff);
    on_file(&file, "inspect", &[]).0.exits(1).says("truncated");
}

#[test]
fn a_file_cut_anywhere_is_called_truncated() {
    let plain = bundle(&[(ID, &hello())]);
    for file in [hello(), compressed(&plain, 2, ZSTD), plain] {
        for len in (24..file.len()).step_by(7) {
            let error = Container::parse(file[..len].to_vec()).unwrap_err();
            assert!(error.to_string().contains("truncated"), "{len}: {error}");
        }
    }
}

#[test]
fn other_files_are_named_for_what_they_are() {
    let with_byte = |offset: usize, value| {
        let mut file = hello();
        file[offset] = value;
        file
    };
    // The size, the entry's place and size, and in the entry's last words the image's place and size.
    let fields = [80_u64, 32, 40, 0, 0, 0, 72, 8].map(u64::to_le_bytes);
    let offloaded_bitcode =
        [b"\x10\xff\x10\xad\x01\0\0\0", fields.as_flattened(), b"BC\xc0\xde\x35\x14\0\0"].concat();
    let spirv = [3, 2, 0x23, 7, 0, 0, 1, 0];
    let cases = [
        (Vec::new(), "the file is empty"),
        (b"hello, world\n".to_vec(), "not a code object: expected an AMDGPU ELF file"),
        (b"BC\xc0\xde\x35\x14\0\0".to_vec(), "LLVM bitcode"),
        (bundle(&[("hip-amdgcn-amd-amdhsa--gfx942", b"BC\xc0\xde\x35\x14\0\0")]), "LLVM bitcode"),
        (spirv.to_vec(), "SPIR-V"),
        (bundle(&[("hip-spirv64-amd-amdhsa--amdgcnspirv", &spirv)]), "SPIR-V"),
        (bundle(&[("host-x86_64-unknown-linux--", b"")]), "no entry for an AMD GPU"),
        (offloaded_bitcode, "-fgpu-rdc"),
        (with_byte(7, 65), "PAL"),
        (with_byte(8, 0), "code object v2"),
        (with_byte(8, 1), "code object v3"),
        (bundle(&[(ID, &with_byte(8, 1))]), "code object v3"),
        (with_byte(16, 1), "unlinked relocatable object"),
        (with_byte(18, 62), "no .hip_fatbin section"),
        (compressed(b"", 4, ZSTD), "bundle version 4"),
        (compressed(b"", 3, 2), "compression method 2"),
    ];
    for (file, message) in cases {
        on_file(&file, "inspect", &[]).0.exits(1).says(message).prints("");
    }
    hiprun().args(["inspect", "/dev/zero"]).run().exits(1).says("not a code object");
}

#[test]
fn extracted_names_are_safe_and_unique_whatever_the_ids_say() {
    let hello = hello();
    let ids = [
        ID,
        ID,
        "../escaped",
        "/absolute",
        "hipv4-amdgcn-amd-amdhsa--gfx942/../../up",
        "",
        "a\0\n\x1b[2J",
    ];
    let plain = bundle(&ids.map(|id| (id, hello.as_slice())));
    for file in [compressed(&plain, 3, ZSTD), plain] {
        let (ran, folder) = on_file(&file, "extract", &["-o", "new/out"]);
        assert_eq!(ran.exits(0).stdout.lines().count(), ids.len());
        assert_eq!(
            (names_in(folder.path()), names_in(&folder.path().join("new"))),
            (vec!["input".into(), "new".into()], vec!["out".into()])
        );
        let out = folder.path().join("new/out");
        assert_eq!(
            names_in(&out),
            ["2.co", "3.co", "4.co", "5.co", "6.co", "7.co", "co"]
                .map(|end| format!("input.gfx942.{end}"))
        );
        assert!(names_in(&out).iter().all(|name| std::fs::read(out.join(name)).unwrap() == hello));
    }
    on_file(&hello, "extract", &["-o", "input"]).0.exits(1).says("cannot create input");
}

/// A host object file with a compressed bundle for gfx942 and gfx1100.
fn unit(clang: &str, unit: usize) -> PathBuf {
    let flags = format!(
        "-DUNIT={unit} -cuid={unit} --offload-arch=gfx1100 --offload-host-device --offload-compress -fPIC -c"
    );
    Compile::file("object/unit.hip").clang(clang).flags(&flags).build()
}

#[test]
#[ignore = "needs clang"]
fn a_library_of_three_units_and_two_targets_lists_runs_and_extracts() {
    let folder = temp_dir();
    let (library, archive, out) = (
        folder.path().join("libunits.so"),
        folder.path().join("libunits.a"),
        folder.path().join("out"),
    );
    // Clang 19 writes version 2 of the compressed bundle, and clang 22 version 3.
    let units = [unit(CLANG, 0), unit(CLANG_19, 1), unit(CLANG, 2)];
    Command::new("ld.lld-22").arg("-shared").args(&units).arg("-o").arg(&library).run().exits(0);
    Command::new("llvm-ar-22").arg("qc").arg(&archive).args(&units).run().exits(0);

    let listed = |file: &Path| -> Vec<String> {
        let document =
            hiprun().args(["inspect", "--json"]).arg(file).run().exits(0).json_lines().remove(0);
        let objects = document["objects"].as_array().unwrap().iter();
        objects
            .map(|object| {
                format!("{} {}", object["kernels"][0]["name"], object["target"]).replace('"', "")
            })
            .collect()
    };
    let all: Vec<_> = (0..3)
        .flat_map(|unit| ["gfx1100", "gfx942"].map(|target| format!("kernel{unit} {target}")))
        .collect();
    assert_eq!((listed(&library), listed(&archive)), (all.clone(), all.clone()));
    assert_eq!(listed(&units[1]), all[2..4]);

    hiprun().arg("extract").arg(&library).arg("-o").arg(&out).run().exits(0);
    assert_eq!(names_in(&out).len(), 6);
    for unit in 0..3 {
        for (target, wave) in [("gfx942", 64), ("gfx1100", 32)] {
            let line = format!("unit {unit}, wave {wave}\n");
            hiprun()
                .arg(&library)
                .args(["--target", target, "-k", &format!("kernel{unit}")])
                .run()
                .exits(0)
                .prints(&line);
            hiprun()
                .arg(out.join(format!("libunits.{target}.unit{unit}.co")))
                .run()
                .exits(0)
                .prints(&line);
        }
    }
    hiprun()
        .args(["inspect", "--target", "gfx90a"])
        .arg(&library)
        .run()
        .exits(1)
        .says("gfx1100, gfx942");
}

#[test]
#[ignore = "needs clang"]
fn device_code_that_is_not_linked_yet_says_so() {
    for (flags, message) in [
        ("-emit-llvm -c", "LLVM bitcode"),
        ("--offload-host-device --gpu-bundle-output -fgpu-rdc -c", "-fgpu-rdc"),
        ("--offload-host-device -fgpu-rdc --offload-new-driver -c", "-fgpu-rdc"),
    ] {
        let file = Compile::file("object/unit.hip").flags("-DUNIT=0").flags(flags).build();
        hiprun().arg(file).run().exits(1).says(message);
    }
}
