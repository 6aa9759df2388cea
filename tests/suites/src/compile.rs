//! Compiling test kernels, once: results are kept under `target/`, named by all that went into them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;

use md5::{Digest, Md5};

use crate::{Run, root};

/// The default compiler.
pub const CLANG: &str = "clang-22";
/// The older compiler. It does not know gfx950.
pub const CLANG_19: &str = "clang-19";

/// One target of each instruction-set family.
pub const FAMILIES: [&str; 5] = ["gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201"];
/// The targets that the conformance kernels run on.
pub const TARGETS: [&str; 7] =
    ["gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1151", "gfx1201"];

const HIP_FLAGS: &str = "-x hip -std=c++17 --cuda-device-only --no-gpu-bundle-output -nogpulib -nogpuinc \
    -fuse-cuid=none -mprintf-kind=buffered -ffp-contract=off -Wno-format -Wno-format-security";
const OPENCL_FLAGS: &str = "-x cl -cl-std=CL2.0 -target amdgcn-amd-amdhsa -nogpulib";
const ASSEMBLY_FLAGS: &str = "-target amdgcn-amd-amdhsa -nogpulib";
const INCLUDE_FOLDERS: [&str; 2] = ["tests/kernels", "device/include"];

/// A compilation with plain clang and no ROCm: by default clang-22, gfx942, `-O3`, buffered printf, a bare ELF.
/// `kit.h` and `hiprun.h` are on the include path.
#[derive(Clone, Debug)]
pub struct Compile {
    source: PathBuf,
    clang: String,
    target: String,
    flags: Vec<String>,
}

impl Compile {
    /// A `.hip`, `.cl`, `.s` or `.ll` file, relative to `tests/kernels` unless absolute.
    pub fn file(source: impl AsRef<Path>) -> Self {
        let source = root().join("tests/kernels").join(source);
        Self { source, clang: CLANG.into(), target: "gfx942".into(), flags: Vec::new() }
    }

    /// Source text, as a file called `name`.
    pub fn text(name: &str, text: &str) -> Self {
        Self::file(cached(name, &[text.as_bytes()], |path| {
            std::fs::write(path, text).expect("writing a source")
        }))
    }

    /// The compiler to use.
    pub fn clang(mut self, clang: &str) -> Self {
        self.clang = clang.into();
        self
    }

    /// The GPU to compile for.
    pub fn target(mut self, target: &str) -> Self {
        self.target = target.into();
        self
    }

    /// More flags, separated by spaces. They come last, so `-O0` or `--gpu-bundle-output` overrides a default.
    pub fn flags(mut self, flags: &str) -> Self {
        self.flags.extend(flags.split_whitespace().map(String::from));
        self
    }

    /// The compiled file. Panics if the compiler is missing or fails.
    pub fn build(&self) -> PathBuf {
        self.build_with_messages().0
    }

    /// The compiled file, and what the compiler wrote to stderr.
    pub fn build_with_messages(&self) -> (PathBuf, String) {
        let args = self.args();
        let version = version(&self.clang);
        let line = args.join("\0");
        // Line tables hold the checkout's path.
        let has_lines = args.iter().any(|arg| arg.starts_with("-g"));
        let checkout = if has_lines { root().as_os_str().as_encoded_bytes() } else { b"" };
        let key = [version.as_bytes(), &self.inputs(), line.as_bytes(), checkout];
        let stem = self.source.file_stem().expect("a source has a name").to_string_lossy();
        let name = format!("{stem}.{}.co", self.target.replace(':', "_"));
        let object = cached(&name, &key, |path| {
            let ran = Command::new(&self.clang)
                .current_dir(root())
                .args(&args)
                .arg("-o")
                .arg(path)
                .run()
                .exits(0);
            std::fs::write(path.with_file_name("messages"), ran.stderr)
                .expect("writing the compiler's messages");
        });
        let messages = std::fs::read_to_string(object.with_file_name("messages"))
            .expect("the compiler's messages");
        (object, messages)
    }

    fn args(&self) -> Vec<String> {
        let includes = INCLUDE_FOLDERS.map(|folder| format!("-I{folder}")).join(" ");
        let target = &self.target;
        let defaults = match self.source.extension().and_then(|extension| extension.to_str()) {
            Some("cl") => format!("{OPENCL_FLAGS} {includes} -O3 -mcpu={target}"),
            Some("s" | "ll") => format!("{ASSEMBLY_FLAGS} -mcpu={target}"),
            _ => format!("{HIP_FLAGS} {includes} -O3 --offload-arch={target}"),
        };
        let source = self.source.strip_prefix(root()).unwrap_or(&self.source).display().to_string();
        defaults
            .split_whitespace()
            .map(String::from)
            .chain(self.flags.clone())
            .chain([source])
            .collect()
    }

    /// The source, and every file of ours that it includes.
    fn inputs(&self) -> Vec<u8> {
        let mut files = vec![self.source.clone()];
        let mut contents = Vec::new();
        let mut next = 0;
        while let Some(file) = files.get(next).cloned() {
            next += 1;
            let bytes =
                std::fs::read(&file).unwrap_or_else(|error| panic!("{}: {error}", file.display()));
            for line in String::from_utf8_lossy(&bytes).lines() {
                let Some(name) = line
                    .strip_prefix("#include")
                    .and_then(|rest| rest.split(['"', '<', '>']).nth(1))
                else {
                    continue;
                };
                let shared = INCLUDE_FOLDERS.map(|folder| root().join(folder).join(name));
                let found = [file.with_file_name(name)]
                    .into_iter()
                    .chain(shared)
                    .find_map(|path| path.canonicalize().ok());
                files.extend(found.filter(|path| !files.contains(path)));
            }
            contents.extend(bytes);
        }
        contents
    }
}

fn version(clang: &str) -> String {
    static VERSIONS: Mutex<BTreeMap<String, String>> = Mutex::new(BTreeMap::new());
    let mut versions = VERSIONS.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    versions
        .entry(clang.into())
        .or_insert_with(|| Command::new(clang).arg("--version").run().exits(0).stdout)
        .clone()
}

/// A file called `name` that depends only on `key`. If it is not there yet, `make` writes it to the path it is given;
/// files written beside it are kept too.
pub fn cached(name: &str, key: &[&[u8]], make: impl FnOnce(&Path)) -> PathBuf {
    let mut hasher = Md5::new();
    for part in [name.as_bytes()].iter().chain(key) {
        hasher.update(part.len().to_le_bytes());
        hasher.update(part);
    }
    let cache = root().join("target/kernel-cache");
    let folder = cache.join(format!("{:032x}", u128::from_be_bytes(hasher.finalize().into())));
    if !folder.exists() {
        std::fs::create_dir_all(&cache).expect("creating the cache");
        let draft = tempfile::tempdir_in(&cache).expect("a folder in the cache");
        make(&draft.path().join(name));
        // The rename fails when another test made the same file meanwhile.
        let renamed = std::fs::rename(draft.path(), &folder);
        assert!(renamed.is_ok() || folder.exists(), "{}: {renamed:?}", folder.display());
    }
    folder.join(name)
}
