//! Which of ROCm's files a compilation uses.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use hiprun_object::Target;

/// How clang's messages say that a name or a header is missing.
const LACKS_A_DECLARATION: [&str; 6] = [
    "undeclared identifier",
    "unknown type name",
    "no matching function",
    "__host__ function",
    "fatal error: 'hip",
    "fatal error: 'roc",
];
const LACKS_A_DEFINITION: [&str; 2] = ["undefined hidden symbol", "undefined symbol"];

pub struct Rocm {
    /// Where the installation is or would be.
    root: PathBuf,
    /// What we found, where the user's flags say nothing.
    found: Option<OsString>,
    pub headers: bool,
    pub libraries: bool,
}

impl Rocm {
    pub fn find(flags: &[OsString], target: &Target) -> Self {
        let given =
            |name: &str| flags.iter().rev().find_map(|flag| flag.to_str()?.strip_prefix(name));
        let is_given = |name: &str| given(name).is_some();
        let root = PathBuf::from(env::var_os("ROCM_PATH").unwrap_or("/opt/rocm".into()));
        let is_complete = root.join("include/hip/hip_runtime.h").is_file()
            && root.join("amdgcn/bitcode").is_dir();
        let is_installed = is_complete || is_given("--rocm-path");
        let names_libraries = is_given("--rocm-device-lib-path") || is_given("--hip-device-lib");
        let found = if is_given("--rocm-path") {
            None
        } else if is_complete {
            Some(joined("--rocm-path=", &root))
        } else {
            let folder = libraries_alone(&root, target).filter(|_| !names_libraries);
            folder.map(|folder| joined("--rocm-device-lib-path=", &folder))
        };
        let libraries =
            !is_given("-nogpulib") && (is_installed || names_libraries || found.is_some());
        Self {
            root: given("--hip-path=").or(given("--rocm-path=")).map_or(root, PathBuf::from),
            found,
            headers: libraries
                && !is_given("-nogpuinc")
                && (is_installed || is_given("--hip-path")),
            libraries,
        }
    }

    pub fn has_header(&self, name: &str) -> bool {
        self.headers && self.root.join("include").join(name).is_file()
    }

    pub fn flags(&self, is_hip: bool) -> Vec<OsString> {
        let mut flags = Vec::from_iter(self.found.clone());
        flags.push(if self.libraries { "-DHIPRUN_DEVICE_LIBRARIES" } else { "-nogpulib" }.into());
        if is_hip && !self.headers {
            // Told of a recent HIP, clang makes `std::min`, `std::complex` and `new` work in kernels.
            flags.extend(["-nogpuinc", "--hip-version=7.1.0"].map(OsString::from));
        }
        flags
    }

    /// What to do if a failed compilation, by its `messages`, lacked something that ROCm may have.
    pub fn advice(&self, is_hip: bool, messages: &str) -> Option<String> {
        let says = |signs: &[&str]| signs.iter().any(|sign| messages.contains(sign));
        let (lacking, wanted) = if !is_hip && !self.libraries && says(&LACKS_A_DEFINITION) {
            (
                "device libraries were not found, so only the basic built-in functions are defined",
                "any other",
            )
        } else if is_hip && !self.libraries && says(&["symbol: __ocml_", "symbol: __ockl_"]) {
            (
                "device libraries were not found, so hiprun's own maths functions are used",
                "the Bessel functions or others of those libraries",
            )
        } else if is_hip && !self.headers && says(&LACKS_A_DECLARATION) {
            (
                "headers were not found, so hiprun's own are used",
                "textures, fp8 types, other hip/ headers or one of ROCm's libraries",
            )
        } else {
            return None;
        };
        Some(format!("ROCm's {lacking}\nif the file uses {wanted}, install ROCm or set ROCM_PATH"))
    }
}

/// Device libraries that were installed without HIP's headers, if they know `target`.
fn libraries_alone(root: &Path, target: &Target) -> Option<PathBuf> {
    let own_file = format!("oclc_isa_version_{}.bc", target.processor().trim_start_matches("gfx"));
    let chosen = env::var_os("HIP_DEVICE_LIB_PATH").map(PathBuf::from);
    let usual = ["amdgcn/bitcode", "lib/amdgcn/bitcode"].map(|folder| root.join(folder));
    chosen.into_iter().chain(usual).find(|folder| folder.join(&own_file).is_file())
}

/// A flag that ends in a path.
pub fn joined(flag: &str, path: &Path) -> OsString {
    [flag.as_ref(), path.as_os_str()].into_iter().collect()
}
