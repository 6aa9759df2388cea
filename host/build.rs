//! Links the runtime, which Cargo takes for a program, as a shared library. See `runtime/src/main.rs`.

use std::path::PathBuf;

/// HIP's symbol versions, with room for later releases. A program that imports `hipMalloc@hip_4.2`
/// needs the version to exist, but is content with a symbol that has none.
fn versions() -> impl Iterator<Item = String> {
    let numbered =
        (4..=9).flat_map(|major| (0..=30).map(move |minor| format!("hip_{major}.{minor}")));
    numbered.chain(["hip_profiler_ext".to_owned()])
}

fn main() -> std::io::Result<()> {
    let script =
        PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets it")).join("versions.map");
    let empty: String = versions().map(|version| version + " {};\n").collect();
    std::fs::write(&script, format!("hiprun {{ local: _R*; _ZN*; __rust*; }};\n{empty}"))?;
    let arguments = [
        "-shared",
        // rustc has asked for a position-independent program, and the last word counts.
        "-Wl,-no-pie,-shared",
        "-Wl,-Bsymbolic,--exclude-libs,ALL,-z,nodelete,-soname,libamdhip64.so.7",
        "-Xlinker",
        &format!("--version-script={}", script.display()),
    ];
    for argument in arguments {
        println!("cargo::rustc-link-arg-bin=libhiprun-runtime={argument}");
    }
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
