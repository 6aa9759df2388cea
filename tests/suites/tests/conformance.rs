//! Every conformance kernel prints what its host build prints, and nothing else, on every target, from both compilers.

use std::process::Command;

use hiprun_suites::{
    CLANG, CLANG_19, Compile, FAMILIES, Run, SIMD_LEVELS, TARGETS, check_all, conformance, hiprun,
    is_full,
};

/// Avoids the fault that `clang_22_miscompiles_bswap64_on_gfx11` shows.
const WHOLE_REGISTERS: &str = "-Xclang -target-feature -Xclang -real-true16";

fn conforms(clang: &str, targets: &[&str], flags: &str) {
    let cases = conformance();
    assert!(cases.len() >= 24);
    // These kernels are short, so most of their traces would never be compiled.
    let compiles_early = clang == CLANG && !flags.contains("-O0");
    let pairs = cases.iter().flat_map(|case| targets.iter().map(move |target| (case, target)));
    let runs = pairs.enumerate().flat_map(|(number, (case, target))| {
        let turn = if compiles_early { number % SIMD_LEVELS.len() } else { SIMD_LEVELS.len() - 1 };
        let levels = if is_full() { &SIMD_LEVELS[..] } else { &SIMD_LEVELS[turn..][..1] };
        levels.iter().map(move |level| (case, target, level))
    });
    check_all(&Vec::from_iter(runs), |(case, target, level)| {
        let is_miscompiled = clang == CLANG
            && case.name == "bit_tricks"
            && target.starts_with("gfx11")
            && flags.contains("-O0");
        let object = case
            .compile()
            .clang(clang)
            .target(target)
            .flags(flags)
            .flags(if is_miscompiled { WHOLE_REGISTERS } else { "" })
            .build();
        let mut command = hiprun();
        command.env("HIPRUN_SIMD", level).envs(compiles_early.then_some(("HIPRUN_WARM_UP", "1")));
        let ran = command.arg(&object).args(&case.launch).args(["--timeout", "2m"]).run();
        let is_silent = ran.stderr.is_empty() || is_stack_note(&ran.stderr);
        let silent = || {
            if is_silent { Ok(()) } else { Err(format!("not silent: {:.300}", ran.stderr)) }
        };
        let complain = |why| {
            format!(
                "{} {target} at {level}: {why}\n    {} {}",
                case.name,
                object.display(),
                case.launch.join(" ")
            )
        };
        case.judge(&ran).and_then(|()| silent()).map_err(complain)
    });
}

/// Whether all that was said is the one note which a deep recursion earns.
fn is_stack_note(stderr: &str) -> bool {
    stderr.starts_with("note: `k` used") && stderr.lines().skip(1).all(|line| line.starts_with(' '))
}

fn known_to_clang_19() -> Vec<&'static str> {
    TARGETS.into_iter().filter(|&target| target != "gfx950").collect()
}

#[test]
#[ignore = "needs clang"]
fn clang_22_optimised() {
    conforms(CLANG, &TARGETS, "-O3");
}

#[test]
#[ignore = "needs clang"]
fn clang_22_unoptimised() {
    conforms(CLANG, &TARGETS, "-O0");
}

#[test]
#[ignore = "needs clang"]
fn clang_19_optimised() {
    conforms(CLANG_19, &known_to_clang_19(), "-O3");
}

#[test]
#[ignore = "needs clang"]
fn clang_19_unoptimised() {
    conforms(CLANG_19, &known_to_clang_19(), "-O0");
}

#[test]
#[ignore = "needs clang"]
fn wave64_on_gfx10_and_later() {
    for flags in ["-O3 -mwavefrontsize64", "-O0 -mwavefrontsize64"] {
        conforms(CLANG, &["gfx1030", "gfx1100", "gfx1201"], flags);
    }
}

#[test]
#[ignore = "needs clang"]
fn generic_targets() {
    let targets =
        ["gfx9-generic", "gfx9-4-generic", "gfx10-3-generic", "gfx11-generic", "gfx12-generic"];
    conforms(CLANG, &targets, "-O3 -mcode-object-version=6");
}

#[test]
#[ignore = "needs clang"]
fn the_older_members_of_gfx9() {
    conforms(CLANG, &["gfx900", "gfx906", "gfx908"], "-O3");
}

/// LLVM then turns each atomic into a scan across the wave, made of every kind of DPP move.
#[test]
#[ignore = "needs clang"]
fn atomics_as_wave_wide_scans() {
    let scans = "-O3 -mllvm -amdgpu-atomic-optimizer-strategy=DPP";
    conforms(CLANG, &FAMILIES, scans);
}

/// LLVM's `fp16SrcZerosHighBits` lists these for gfx9, and omits the mask that would zero-extend their results.
#[test]
#[ignore = "needs clang"]
fn gfx9_clears_the_high_half_in_a_16_bit_median() {
    let source = r#"#include "kit.h"
        #define TRY(name) { u32 r = 0xdead0000; asm(name " %0, 1.0, 4.0, 2.0" : "+v"(r)); printf("%08x\n", r); }
        extern "C" __global__ void k() { TRY("v_min3_f16") TRY("v_med3_f16") TRY("v_max3_f16") }"#;
    for (target, high) in [("gfx942", "0000"), ("gfx1030", "dead")] {
        let object = Compile::text("median.hip", source).target(target).build();
        let expected = format!("{high}3c00\n{high}4000\n{high}4400\n");
        hiprun().arg(object).run().exits(0).prints(&expected);
    }
}

/// At -O0, clang 22 copies only the low 16 bits of each word before it reverses the word's four bytes. The emulator
/// must give that wrong answer too. When this test fails because clang is mended, drop [`WHOLE_REGISTERS`].
#[test]
#[ignore = "needs clang"]
fn clang_22_miscompiles_bswap64_on_gfx11() {
    let source = r#"#include "kit.h"
        extern "C" __global__ void k(u64 word) { printf("%016llx\n", (u64)__builtin_bswap64(word)); }"#;
    let compile = Compile::text("bswap.hip", source).target("gfx1100");
    let (plain, avoided) = (compile.clone(), compile.flags(WHOLE_REGISTERS));
    for (compile, is_right) in [(plain, false), (avoided, true)] {
        let object = compile.flags("-O0").build();
        let listing = Command::new("llvm-objdump-22").arg("-d").arg(&object).run();
        let listing = listing.exits(0).stdout;
        let words: Vec<Vec<&str>> = listing
            .lines()
            .map(|line| line.split([' ', '\t', ',']).filter(|word| !word.is_empty()).collect())
            .collect();
        let permutes_half_a_copy =
            words.windows(2).any(|pair| match (&pair[0][..], &pair[1][..]) {
                (["v_mov_b16_e32", half, ..], ["v_perm_b32", _, "0", whole, ..]) => {
                    half.strip_suffix(".l") == Some(whole)
                }
                _ => false,
            });
        assert_eq!(permutes_half_a_copy, !is_right, "{listing}");
        let ran = hiprun().arg(&object).arg("0x0102030405060708").run().exits(0);
        assert_eq!(ran.stdout == "0807060504030201\n", is_right, "{ran}");
    }
}
