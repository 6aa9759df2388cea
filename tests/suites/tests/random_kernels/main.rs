//! Random kernels must give the results that a host build of the same source gives.
//!
//! `HIPRUN_TEST_SEED` picks other kernels, and `HIPRUN_RANDOM_KERNELS` says how many. They come in packs of one source
//! file each, and successive packs go round all the ways to compile one.

mod kernel;
mod memory;
mod operations;
mod types;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt, fs, panic};

use hiprun_suites::*;
use kernel::SLOTS;

const BLOCKS: usize = 4;
/// Leaves half a wave64 empty.
const THREADS: usize = 96;
const RESULTS: usize = SLOTS * BLOCKS * THREADS;
const DEFAULT_KERNELS: usize = 48;

/// SIMD levels, and how often a trace is interpreted before it is compiled. A kernel runs in one of these
/// ways, or with `HIPRUN_TEST_FULL=1` in all.
const WAYS: [(&str, &str); 3] = [("avx512", "2"), ("avx2", "2"), ("portable", "0")];

const SHARED_FLAGS: &str = "-std=c++17 -w -fwrapv -fno-strict-aliasing -ffp-contract=off";
/// The host stops at any undefined behaviour that the generator lets through.
const HOST_FLAGS: &str =
    "--driver-mode=g++ -x c++ -O0 -fexcess-precision=16 -fsanitize=undefined -fsanitize-trap=all";
const LEVELS: [&str; 6] =
    ["-O3", "-O0", "-O2 -munsafe-fp-atomics", "-O1", "-Os", "-O3 -mcode-object-version=4"];
/// With this feature clang-22 at `-O0` loses half of each word of a 64-bit byte swap.
const NO_TRUE16: &str = " -Xclang -target-feature -Xclang -real-true16";
/// Eleven processors and wave sizes, at each level, with each compiler.
const VARIANTS: usize = 11 * LEVELS.len() * 2;
/// Each family at `-O3` and `-O0` comes first, so that a short run has them all.
const BASICS: usize = 2 * FAMILIES.len();

struct Build {
    target: &'static str,
    clang: &'static str,
    flags: String,
}

impl Build {
    fn new(target: &'static str, clang: &'static str, level: &str, wave: &str) -> Self {
        let halves = if (clang, level) == (CLANG, "-O0") && target.starts_with("gfx11") {
            NO_TRUE16
        } else {
            ""
        };
        Self { target, clang, flags: [level, wave, halves].concat() }
    }

    fn nth(number: usize) -> Self {
        match number.checked_sub(BASICS) {
            None => Self::new(FAMILIES[number / 2], CLANG, LEVELS[number % 2], ""),
            // Counting down puts wave64 first.
            Some(rest) => Self::variant(VARIANTS - 1 - rest % VARIANTS),
        }
    }

    /// Of the first 2,000 kernels, one in each of three packs meets a fault of clang's that docs/emulator.md lists.
    fn for_pack(mut self, pack: usize) -> Self {
        match (pack, self.target) {
            (40, "gfx950") => self.flags += " -Xclang -target-feature -Xclang -bitop3-insts",
            (88, "gfx1151") => self.clang = CLANG,
            (125, "gfx1151") => self.flags += " -O0",
            _ => {}
        }
        self
    }

    /// No two are alike, except that only one compiler knows gfx950.
    fn variant(number: usize) -> Self {
        let native = TARGETS.map(|target| (target, ""));
        let rdna = TARGETS.iter().filter(|target| !target.starts_with("gfx9"));
        let wide = rdna.map(|&target| (target, " -mwavefrontsize64"));
        let machines: Vec<_> = native.into_iter().chain(wide).collect();
        let (target, wave) = machines[number % machines.len()];
        let older = (number % machines.len() + number / (VARIANTS / 2)) % 2 == 1;
        let clang = if older && target != "gfx950" { CLANG_19 } else { CLANG };
        Self::new(target, clang, LEVELS[number % LEVELS.len()], wave)
    }
}

impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.clang, self.target, self.flags)
    }
}

struct Pack {
    kernels: Vec<String>,
    source: PathBuf,
}

impl Pack {
    fn generate(number: usize, size: usize) -> Self {
        let mut rng = rng((number as u64) << 32);
        let names: Vec<_> = (0..size).map(|index| format!("k{index}")).collect();
        let kernels: Vec<_> = names.iter().map(|name| kernel::write(name, &mut rng)).collect();
        let text = [
            format!("#define BLOCKS {BLOCKS}\n#define THREADS {THREADS}\n#define SLOTS {SLOTS}\n"),
            include_str!("../../../kernels/random/support.h").replace("#pragma once", ""),
            types::tables(&mut rng),
            kernels.concat(),
            format!("RUN_ON_HOST({})\n", names.join(", ")),
        ]
        .concat();
        let source = cached(&format!("pack{number}.hip"), &[text.as_bytes()], |path| {
            fs::write(path, &text).unwrap()
        });
        Self { kernels, source }
    }

    /// The result slots of each kernel in turn.
    fn run_on_host(&self) -> Vec<u64> {
        let key = [
            self.source.as_os_str().as_encoded_bytes(),
            HOST_FLAGS.as_bytes(),
            SHARED_FLAGS.as_bytes(),
            include_bytes!("../../../kernels/kit.h"),
        ];
        let program = cached("host", &key, |path| {
            let mut clang = Command::new(CLANG);
            clang.args(HOST_FLAGS.split(' ')).args(SHARED_FLAGS.split(' '));
            clang.arg("-I").arg(root().join("tests/kernels"));
            clang.arg(&self.source).arg("-o").arg(path).run().exits(0);
        });
        let mut host = Command::new(program);
        host.args(["--grid", &BLOCKS.to_string(), "--block", &THREADS.to_string()]);
        // A shuffled schedule shows up any race in the kernels themselves.
        let ran = host.env("KIT_SEED", "1").output().expect("the host build starts");
        assert!(
            ran.status.success(),
            "the host build of {} failed: {}",
            self.source.display(),
            ran.status
        );
        assert_eq!(ran.stdout.len(), 8 * RESULTS * self.kernels.len());
        bytemuck::pod_collect_to_vec(&ran.stdout)
    }

    /// `None` if LLVM's back end crashes, as it does on a few valid programs.
    fn compile(&self, build: &Build) -> Option<PathBuf> {
        let compile = Compile::file(&self.source).clang(build.clang).target(build.target);
        let compile =
            compile.flags(SHARED_FLAGS).flags(&build.flags).flags("-fno-crash-diagnostics");
        let failure = match panic::catch_unwind(|| compile.build()) {
            Ok(object) => return Some(object),
            Err(failure) => failure,
        };
        let crashed = |message: &String| {
            ["Stack dump:", "error in backend"].iter().any(|sign| message.contains(sign))
        };
        if failure.downcast_ref().is_some_and(crashed) {
            None
        } else {
            panic::resume_unwind(failure)
        }
    }

    /// One for each kernel that disagrees.
    fn complaints(&self, object: &Path) -> Vec<String> {
        let wanted = self.run_on_host();
        let kernels = self.kernels.iter().zip(wanted.chunks(RESULTS)).enumerate();
        let complaints = kernels.filter_map(|(index, (text, wanted))| {
            let ways = if is_full() { &WAYS[..] } else { &WAYS[index % WAYS.len()..][..1] };
            ways.iter().find_map(|&way| {
                let complaint = match emulate(object, &format!("k{index}"), way) {
                    Ok(found) => difference(text, wanted, &found)?,
                    Err(error) => error,
                };
                Some(format!("  k{index}, {way:?}: {complaint}"))
            })
        });
        complaints.collect()
    }
}

/// The result slots of one kernel, or why it did not finish.
fn emulate(
    object: &Path,
    kernel: &str,
    (level, warm_up): (&str, &str),
) -> Result<Vec<u64>, String> {
    let folder = temp_dir();
    let words = format!(
        "-k {kernel} {RESULTS}xu64 --grid {BLOCKS} --block {THREADS} -j1 --timeout 600s --save 0=slots"
    );
    let mut command = hiprun();
    command.env("HIPRUN_SIMD", level).env("HIPRUN_WARM_UP", warm_up);
    let ran = command.current_dir(folder.path()).arg(object).args(words.split(' ')).run();
    if ran.code != 0 {
        return Err(ran.to_string());
    }
    let slots = fs::read(folder.path().join("slots")).unwrap();
    assert_eq!(slots.len(), 8 * RESULTS);
    Ok(bytemuck::pod_collect_to_vec(&slots))
}

/// The first result that differs, with the lines that compute it.
fn difference(kernel: &str, wanted: &[u64], found: &[u64]) -> Option<String> {
    let at = wanted.iter().zip(found).position(|(wanted, found)| wanted != found)?;
    let (slot, thread) = (at / (BLOCKS * THREADS), at % (BLOCKS * THREADS));
    let lines: Vec<_> = kernel.lines().collect();
    let keeps = |line: &&str| {
        ["KEEP", "KEEP_ALL"].iter().any(|keep| line.contains(&format!("{keep}({slot},")))
    };
    let excerpt = lines
        .iter()
        .position(keeps)
        .map(|last| lines[last.saturating_sub(3)..=last].join("\n    "));
    let (wanted, found, excerpt) = (wanted[at], found[at], excerpt.unwrap_or_default());
    Some(format!(
        "slot {slot}, thread {thread}: the host has {wanted:#x}, the emulator {found:#x}\n    {excerpt}"
    ))
}

#[test]
#[ignore = "needs clang"]
fn random_kernels_agree_with_their_host_builds() {
    let count = env::var("HIPRUN_RANDOM_KERNELS")
        .map_or(DEFAULT_KERNELS, |count| count.parse().expect("a number of kernels"));
    // Large packs save compiler time; small ones spread a short run over more builds.
    let size = count.div_ceil(BASICS + VARIANTS).clamp(4, 16);
    let packs: Vec<_> = (0..count.div_ceil(size)).collect();
    check_all(&packs, |&number| {
        let size = size.min(count - number * size);
        let pack = Pack::generate(number, size);
        let mut builds = (number..number + 4).map(|nth| Build::nth(nth).for_pack(number));
        let compiled = builds.find_map(|build| Some((pack.compile(&build)?, build)));
        let (object, build) =
            compiled.ok_or(format!("LLVM crashes on {}", pack.source.display()))?;
        let complaints = pack.complaints(&object);
        println!("pack {number}, {build}: {} of {size} kernels agree", size - complaints.len());
        if complaints.is_empty() {
            return Ok(());
        }
        let files = format!("{} from {}", object.display(), pack.source.display());
        println!("  {files}\n{}", complaints.join("\n"));
        Err(format!("pack {number}, {build}"))
    });
}
