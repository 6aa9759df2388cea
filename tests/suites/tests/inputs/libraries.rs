//! kpack archives, Windows files, OpenMP libraries, and files that are named but not read.

use hiprun_object::Container;

use crate::*;

const GREETING: &str = "Hello from thread 0 of block 0\n";

fn hello() -> Vec<u8> {
    Container::open(root().join("examples/hello.co")).unwrap().entries()[0]
        .bytes()
        .unwrap()
        .to_vec()
}

/// Just enough msgpack.
fn text(text: &str) -> Vec<u8> {
    [&[0xd9, text.len() as u8], text.as_bytes()].concat()
}

fn number(number: usize) -> Vec<u8> {
    [&[0xcf], &number.to_be_bytes()[..]].concat()
}

fn list(items: &[Vec<u8>]) -> Vec<u8> {
    [vec![0x90 + items.len() as u8], items.concat()].concat()
}

fn map(entries: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let pairs = entries.iter().flat_map(|(key, value)| [text(key), value.clone()].concat());
    [0x80 + entries.len() as u8].into_iter().chain(pairs).collect()
}

/// An archive with the same object for each of `keys`.
fn kpack(keys: &[&str], target: &str, object: &[u8], is_compressed: bool) -> Vec<u8> {
    const START: usize = 16;
    let frame =
        ruzstd::encoding::compress_to_vec(object, ruzstd::encoding::CompressionLevel::Fastest);
    let toc: Vec<_> = keys
        .iter()
        .zip(0..)
        .map(|(key, ordinal)| (*key, map(&[(target, map(&[("ordinal", number(ordinal))]))])))
        .collect();
    let (body, scheme, place) = if is_compressed {
        let framed = [&(frame.len() as u32).to_le_bytes()[..], &frame].concat().repeat(keys.len());
        (
            [(keys.len() as u32).to_le_bytes().into(), framed].concat(),
            "zstd-per-kernel",
            ("zstd_offset", number(START)),
        )
    } else {
        let blob = |index| {
            map(&[("offset", number(START + index * object.len())), ("size", number(object.len()))])
        };
        (
            object.repeat(keys.len()),
            "none",
            ("blobs", list(&Vec::from_iter((0..keys.len()).map(blob)))),
        )
    };
    let index = map(&[("toc", map(&toc)), ("compression_scheme", text(scheme)), place]);
    [b"KPAK\x01\0\0\0", &(START + body.len()).to_le_bytes()[..], &body, &index].concat()
}

/// Assembles, for `triple`, an object file whose `section` holds `contents`.
fn host_object(folder: &Folder, triple: &str, section: &str, contents: &[u8]) {
    folder
        .write("contents", contents)
        .write("host.s", format!(".section {section}\n.incbin \"contents\"\n"));
    tool(folder, &format!("{CLANG} -target {triple} -c host.s -o host.o"));
}

fn tool(folder: &Folder, line: &str) {
    let words = words(line);
    Command::new(words[0]).current_dir(&folder.0).args(&words[1..]).run().exits(0);
}

#[test]
fn a_kpack_archive_runs_and_survives_any_cut_or_change_of_its_index() {
    for is_compressed in [false, true] {
        let archive = kpack(&["lib/liba.so#1", "lib/liba.so#0"], "gfx942", &hello(), is_compressed);
        Folder::new().write("a.kpack", &archive).run("a.kpack").exits(0).prints(GREETING);
        let units = Container::parse(archive.clone())
            .unwrap()
            .entries()
            .iter()
            .map(|entry| entry.unit())
            .collect::<Vec<_>>();
        assert_eq!(units, [0, 1]);
        for at in (0..24).chain(archive.len() - 200..archive.len()) {
            assert!(Container::parse(archive[..at].to_vec()).is_err());
            let mut changed = archive.clone();
            changed[at] ^= 0x55;
            drop(Container::parse(changed).map(|container| container.entries()[0].bytes()));
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn a_library_leads_to_its_own_kernels_in_the_archives_beside_it() {
    let folder = Folder::new();
    let reference = map(&[
        ("kernel_name", text("lib/liba.so")),
        ("kpack_search_paths", list(&[text("../.kpack/a_@GFXARCH@.kpack")])),
    ]);
    host_object(&folder, "x86_64-linux-gnu", ".rocm_kpack_ref,\"a\"", &reference);
    folder.copy("lib/liba.so", &folder.path("host.o"));
    folder.run("lib/liba.so").exits(1).says("../.kpack/a_@GFXARCH@.kpack");

    folder.write(
        ".kpack/a_gfx942.kpack",
        kpack(&["lib/liba.so#0", "lib/other.so#0"], "gfx942", &hello(), true),
    );
    folder.write(".kpack/b_gfx942.kpack", "not ours");
    folder.run("lib/liba.so").exits(0).prints(GREETING);
    assert_eq!(Container::open(folder.path("lib/liba.so")).unwrap().entries().len(), 1);
}

#[test]
#[ignore = "needs clang and lld"]
fn windows_objects_libraries_and_dlls_are_read() {
    let folder = Folder::new();
    let mut bundle = Vec::new();
    hiprun_object::write_bundle(&[("gfx942".parse().unwrap(), hello())], &mut bundle).unwrap();
    host_object(&folder, "x86_64-pc-windows-msvc", ".hip_fatbin,\"dr\"", &bundle);
    tool(&folder, "lld-link-22 /dll /noentry host.o /out:k.dll");
    tool(&folder, "lld-link-22 /lib host.o /out:k.lib");
    for file in ["host.o", "k.dll", "k.lib"] {
        folder.run(file).exits(0).prints(GREETING);
    }
}

#[test]
#[ignore = "needs clang and LLVM"]
fn an_openmp_library_is_read_once_it_is_linked() {
    let folder = Folder::new();
    folder.write("linked.o", hello()).write("unlinked.bc", b"BC\xc0\xde    ");
    for (image, exit) in [("linked.o", 0), ("unlinked.bc", 1)] {
        tool(
            &folder,
            &format!(
                "llvm-offload-binary-22 -o packed --image=file={image},triple=amdgcn-amd-amdhsa,arch=gfx942,kind=openmp"
            ),
        );
        host_object(
            &folder,
            "x86_64-linux-gnu",
            ".llvm.offloading,\"a\"",
            &std::fs::read(folder.path("packed")).unwrap(),
        );
        let ran = folder.run("host.o").exits(exit);
        assert!(ran.stdout == GREETING || ran.stderr.contains("not linked yet"), "{ran}");
    }
}

#[test]
fn newer_targets_are_named_and_their_code_is_refused_by_name() {
    /// Where an ELF header has the processor's number.
    const MACHINE: usize = 48;
    let folder = Folder::new();
    for (machine, name) in
        [(0x5d, "gfx1170"), (0x50, "gfx1310"), (0x5b, "gfx12-5-generic"), (0x62, "gfx11-7-generic")]
    {
        let mut object = hello();
        object[MACHINE] = machine;
        assert!(folder.write("k.co", object).run("inspect k.co").exits(0).stdout.starts_with(name));
        folder.run("k.co").exits(1).says(name);
    }
    assert_eq!("gfx1250-strict".parse::<hiprun_object::Target>().unwrap().version(), (12, 5, 0));
}

#[test]
#[ignore = "needs clang"]
fn what_is_not_read_is_named_and_not_called_damaged() {
    let source = std::fs::read_to_string(kernel_file("undeclared.s")).unwrap();
    let bare = Compile::text("bare.s", source.split(".amdgpu_metadata").next().unwrap()).build();
    for (contents, named) in [
        (&std::fs::read(bare).unwrap()[..], "no metadata note"),
        (b"PK\x03\x04 a wheel", "zip"),
        (b"MZ of DOS", "Windows"),
        (b"KPAK\x02\0\0\0", "version 2"),
    ] {
        let ran = Folder::new().write("file", contents).run("inspect file").exits(1).says(named);
        assert!(!ran.stderr.contains("damaged"), "{ran}");
    }
}

#[test]
#[ignore = "needs clang"]
fn of_several_targets_one_with_the_kernel_is_taken() {
    let folder = Folder::new();
    build_into(&folder, "k.co", "kernel_in_other_target.hip", "--target gfx1030,gfx1100");
    folder.run("k.co -k only_new").exits(0).prints("new\n");
    folder.run("k.co -k only_new --target gfx1030").exits(2).says("--target gfx1100");
}
