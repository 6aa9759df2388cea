//! Hands the checked-in bitcode of `shim/` to the linker of a GPU build.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=shim/shim.bc");
    if env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "amdgpu") {
        let package = env::var("CARGO_MANIFEST_DIR").expect("Cargo names the package's folder");
        println!("cargo::rustc-link-search=native={package}/shim");
        println!("cargo::rustc-link-lib=static:-bundle,+verbatim=shim.bc");
    }
}
