//! What the cross-crate tests share: the built command, compiled kernels and scratch space.

mod command;
mod compile;
mod conformance;
pub mod rocm;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

pub use command::{Ran, Run, cargo_build, hiprun, hiprun_path};
pub use compile::{CLANG, CLANG_19, Compile, FAMILIES, TARGETS, cached};
pub use conformance::{Case, conformance, sorted_lines};
pub use fastrand::Rng;
pub use tempfile::TempDir;

/// The values of `HIPRUN_SIMD`.
pub const SIMD_LEVELS: [&str; 3] = ["portable", "avx2", "avx512"];

/// The top of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("this crate is tests/suites")
}

/// Where `tests/run` installs the tool `name`: under `HIPRUN_TOOLS`, or else `target/tools`.
pub fn tool_dir(name: &str) -> PathBuf {
    std::env::var_os("HIPRUN_TOOLS")
        .map_or_else(|| root().join("target/tools"), PathBuf::from)
        .join(name)
}

/// A folder that is removed when dropped.
pub fn temp_dir() -> TempDir {
    tempfile::tempdir().expect("a temporary folder")
}

/// A generator that repeats. `HIPRUN_TEST_SEED` is added to `seed`, to try other cases.
pub fn rng(seed: u64) -> Rng {
    let offset = std::env::var("HIPRUN_TEST_SEED")
        .map_or(0, |text| text.parse().expect("HIPRUN_TEST_SEED is a number"));
    Rng::with_seed(seed.wrapping_add(offset))
}

/// Whether to run all of a matrix that is otherwise sampled.
pub fn is_full() -> bool {
    std::env::var_os("HIPRUN_TEST_FULL").is_some()
}

/// Runs `check` on every item, on all cores, then fails with every complaint at once.
pub fn check_all<T: Sync>(items: &[T], check: impl Fn(&T) -> Result<(), String> + Sync) {
    assert!(!items.is_empty(), "nothing to check");
    let next = AtomicUsize::new(0);
    let work = || -> Vec<String> {
        let share = std::iter::from_fn(|| items.get(next.fetch_add(1, Ordering::Relaxed)));
        share.filter_map(|item| check(item).err()).collect()
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let mut complaints: Vec<String> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().expect("a check panicked")).collect()
    });
    complaints.sort();
    assert!(
        complaints.is_empty(),
        "{} of {} failed:\n{}",
        complaints.len(),
        items.len(),
        complaints.join("\n")
    );
}
