//! Damaged dumps, through the command. The decoder's own tests cut and change every byte.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use hiprun_suites::*;

use crate::packets::mangle;
use crate::{Folder, numbered};

#[test]
fn a_cut_dump_gives_its_whole_records_and_says_where_it_ends() {
    let (dump, text) = numbered(3);
    // The last block has 28 bytes.
    let cut = dump.len() - 28 - 1;
    let whole: String = text.split_inclusive('\n').take(2).collect();
    let ran = Folder::new().decode_piped("-", &dump[..cut]).exits(4);
    ran.prints(&whole).says(&format!("at offset {cut}: the input is cut short"));
}

#[test]
fn a_dump_that_lost_its_head_is_called_damaged() {
    let (dump, _) = numbered(3);
    let find = |tag: &[u8]| dump.windows(4).position(|bytes| bytes == tag).unwrap();
    // The zeros of a length take the place of the head's checksum.
    let headless = [&dump[..find(b"HEAD") + 4], &dump[find(b"DONE")..]].concat();
    let folder = Folder::new();
    folder.decode_piped("- --sort", &headless).exits(4);
}

/// `HIPRUN_TEST_SCALE=100` tries 10,000.
#[test]
fn random_damage_never_passes_for_a_whole_dump_and_never_crashes() {
    let scale = std::env::var("HIPRUN_TEST_SCALE").map_or(1, |text| text.parse().unwrap());
    let stored = std::fs::read(root().join("decoder/tests/dumps/v1.dump")).unwrap();
    let dumps = [stored, numbered(50).0, numbered(5000).0];
    // Exit 1 passes below, so first see that the whole dumps open.
    for dump in &dumps {
        let ran = Folder::new().write("dump", dump).decode("dump --json --uniq --stats -j3");
        assert!(ran.code != 1 && ran.json_lines().len() > 1, "{ran}");
    }
    let damage_seen = AtomicBool::new(false);
    let seeds: Vec<u64> = (0..100 * scale).collect();
    check_all(&seeds, |&seed| {
        let mut rng = rng(seed);
        let whole = &dumps[if rng.u8(..20) == 0 { 2 } else { rng.usize(..2) }];
        let mut dump = whole.clone();
        mangle(&mut rng, &mut dump);
        let flags = ["--json", "--ids", "--sort", "--uniq", "--stats", "--only=thread=..9", "-j3"];
        let flags: Vec<_> = flags.into_iter().filter(|_| rng.u8(..3) == 0).collect();
        let ran = Folder::new().write("dump", &dump).decode(&format!("dump {}", flags.join(" ")));
        if flags.contains(&"--json") {
            ran.json_lines();
        }
        damage_seen.fetch_or(ran.code == 4 && !ran.stdout.is_empty(), Relaxed);
        match ran.code {
            1 | 3 | 4 => Ok(()),
            0 if dump.starts_with(whole) => Ok(()),
            _ => Err(format!("seed {seed}: {ran}")),
        }
    });
    assert!(damage_seen.into_inner(), "no damaged dump gave any record");
}
