//! Why source could not be compiled.

use std::io;
use std::path::PathBuf;

const INSTALL_CLANG: &str =
    "install it with `apt install clang-19 lld-19` or `dnf install clang lld`, or set HIPRUN_CLANG";

/// Each message is complete without its source. The compiler's own messages have gone to the caller's sink.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CompileError {
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{} is not a .hip, .cu, .cpp, .cc or .cl file, or a folder with a Cargo.toml", path.display())]
    NotSource { path: PathBuf },
    #[error("cannot compile {}: source must be a plain file of at most {} MiB", path.display(), limit >> 20)]
    NotAFile { path: PathBuf, limit: u64 },
    #[error("{option} means nothing to a Cargo package")]
    NotForPackages { option: &'static str },
    #[error("compiling a kernel needs clang, and there is none on PATH\n{INSTALL_CLANG}")]
    NoClang,
    #[error("{} is clang {release}, and kernels need {oldest} or later\n{INSTALL_CLANG}", path.display())]
    OldClang { path: PathBuf, release: u32, oldest: u32 },
    #[error("cannot start HIPRUN_CLANG={}: {cause}\nunset it, or {INSTALL_CLANG}", path.display())]
    BadChosenClang { path: PathBuf, cause: io::Error },
    #[error("building a package needs Rust: {0}\ninstall it with `rustup default stable`")]
    NoRust(io::Error),
    #[error(
        "a Rust kernel needs the source of `core`, and {}\n\
         install it with `rustup component add rust-src`, or set RUST_SRC_PATH to the `library` folder of this Rust release",
        named.as_ref().map_or("it is not installed".into(), |path| format!("RUST_SRC_PATH={} does not hold it", path.display()))
    )]
    NoRustSource { named: Option<PathBuf> },
    #[error("cannot start {}: {cause}", program.display())]
    CannotStart { program: PathBuf, cause: io::Error },
    #[error("cannot use a temporary folder: {0}")]
    Scratch(io::Error),
    /// `advice` has a line for each thing to try.
    #[error(
        "{} could not compile {} for {target}{}",
        compiler.display(),
        path.display(),
        advice.iter().flat_map(|line| ["\n", line]).collect::<String>()
    )]
    Rejected { compiler: PathBuf, path: PathBuf, target: String, advice: Vec<String> },
    #[error("{} has no `main`; to launch one of its kernels, use `hiprun run`", path.display())]
    NoMain { path: PathBuf },
    #[error("cannot link {}\nname each library or object that it needs with -X, as in `-X -lfoo`", path.display())]
    NotLinked { path: PathBuf },
    #[error("Cargo could not build {} for {target}", manifest.display())]
    PackageRejected { manifest: PathBuf, target: String },
    #[error("{} wrote no code object", compiler.display())]
    NoObject { compiler: PathBuf },
    #[error("cannot use what the compiler made of {}: {cause}", path.display())]
    Unusable { path: PathBuf, cause: hiprun_object::Error },
}
