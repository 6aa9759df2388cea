//! Each opcode's values: the rows of `tests/vectors`, and what rows cannot show.

mod record;
mod refusals;
mod row;
mod wave;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use hiprun_suites::*;

use crate::row::{FAMILIES, Gpu, Row};

static ROWS: LazyLock<Vec<Row>> = LazyLock::new(|| row::read(&root().join("tests/vectors")));

const LEVELS: [&str; 5] = ["portable", "avx2", "avx512", "avx2 compiled", "avx512 compiled"];

/// The levels share their decoding. So a row runs at all of them on the first family that has it in
/// each wave size, and at one on the others.
fn check_rows(rows: &[Row]) {
    assert!(rows.len() > 1000, "only {} rows", rows.len());
    check_all(&Gpu::all(), |&gpu| {
        let is_new = |row: &&Row| !(0..gpu.family).any(|family| row.is_for(Gpu { family, ..gpu }));
        let (new, known): (Vec<_>, Vec<_>) =
            rows.iter().filter(|row| row.is_for(gpu)).partition(is_new);
        let mut complaints = wave::run(gpu, &new, &LEVELS);
        let levels =
            if is_full() { &LEVELS[..] } else { &LEVELS[gpu.family % LEVELS.len()..][..1] };
        complaints.extend(wave::run(gpu, &known, levels));
        if complaints.is_empty() { Ok(()) } else { Err(complaints.join("\n")) }
    });
}

fn generate(folder: &Path, options: &[&str]) {
    Command::new(root().join("tests/vectors/generate")).arg(folder).args(options).run().exits(0);
}

/// With `HIPRUN_TEST_FULL=1` the model also makes many more rows, from `HIPRUN_TEST_SEED`.
#[test]
#[ignore = "needs clang"]
fn every_row_gives_its_results_at_every_simd_level() {
    check_rows(&ROWS);
    if is_full() {
        let folder = temp_dir();
        generate(folder.path(), &["--seed", &rng(1).u32(1..).to_string(), "--variants", "6"]);
        check_rows(&row::read(folder.path()));
    }
}

/// For each mnemonic, whether rows have it with `_e64`, without, or both.
fn tested_forms(family: usize) -> BTreeMap<&'static str, BTreeSet<bool>> {
    let is_for_family =
        |row: &&Row| [32, 64].iter().any(|&lanes| row.is_for(Gpu { family, lanes }));
    let texts = ROWS.iter().filter(is_for_family).flat_map(|row| &row.instructions);
    let mut forms = BTreeMap::<_, BTreeSet<_>>::new();
    for instruction in texts.flat_map(|text| text.split(" :: ")) {
        let mnemonic = instruction.split(' ').next().unwrap();
        let suffixes = ["_e64_dpp", "_e64", "_e32", "_dpp", "_sdwa"];
        let name = suffixes.iter().find_map(|suffix| mnemonic.strip_suffix(suffix));
        forms.entry(name.unwrap_or(mnemonic)).or_default().insert(mnemonic.contains("_e64"));
    }
    forms
}

/// The matrix suite checks these against a plain product, and a cooperative program the barrier, which has no value.
fn is_tested_elsewhere(name: &str) -> bool {
    ["mfma", "wmma", "_tr_", "gws_barrier"].iter().any(|kind| name.contains(kind))
}

/// `untested.txt` is changed by hand, and only to remove a name.
#[test]
fn under_one_in_fifty_of_the_opcodes_that_run_lack_a_row() {
    let mut untested = BTreeSet::new();
    let mut table = String::new();
    for (family, name) in FAMILIES.iter().enumerate() {
        let target = format!("gfx{name}");
        let opcodes = hiprun_emulator::opcodes(&target).unwrap();
        let mut running = BTreeMap::<_, usize>::new();
        for (name, _) in opcodes.filter(|(_, refusal)| refusal.is_none()) {
            *running.entry(name).or_default() += 1;
        }
        let tested = tested_forms(family);
        let mut lacking = 0;
        for (&name, &forms) in running.iter().filter(|(name, _)| !is_tested_elsewhere(name)) {
            let missing = forms.saturating_sub(tested.get(name).map_or(0, BTreeSet::len));
            lacking += missing;
            untested.extend((missing > 0).then_some(name));
        }
        let all: usize = running.values().sum();
        writeln!(table, "gfx{name}: {lacking} of {all} lack a row").unwrap();
        assert!(50 * lacking < all, "{table}{untested:?}");
    }
    print!("{table}");
    let list = std::fs::read_to_string(root().join("tests/vectors/untested.txt")).unwrap();
    let listed = list.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace);
    let listed: BTreeSet<_> = listed.collect();
    assert_eq!(untested.difference(&listed).collect::<Vec<_>>(), [&""; 0], "these need rows");
    assert_eq!(
        listed.difference(&untested).collect::<Vec<_>>(),
        [&""; 0],
        "remove these from the list"
    );
}

#[test]
fn every_modifier_has_rows() {
    let modifiers = "abs( -v sext( clamp mul:2 mul:4 div:2 op_sel: op_sel_hi: neg_lo: neg_hi: .h \
        BYTE_0 BYTE_1 BYTE_2 BYTE_3 WORD_0 WORD_1 UNUSED_PAD UNUSED_SEXT UNUSED_PRESERVE quad_perm \
        row_shl row_shr row_ror wave_shl wave_shr wave_rol wave_ror row_mirror row_half_mirror \
        row_bcast:15 row_bcast:31 row_share row_xmask row_newbcast dpp8 row_mask bank_mask \
        bound_ctrl fi:1 byte_sel bitop3: offen idxen offset0 offset1 gpr_idx";
    let texts: Vec<_> = ROWS.iter().flat_map(|row| &row.instructions).collect();
    for modifier in modifiers.split_whitespace() {
        assert!(texts.iter().any(|text| text.contains(modifier)), "no row has {modifier}");
    }
}
