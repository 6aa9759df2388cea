//! The emulator's instruction decoder, held to LLVM's disassembler.

mod assembly;
mod sweep;

use std::collections::BTreeMap;
use std::process::Command;

use hiprun_emulator::disassemble;
use hiprun_suites::*;

/// With `SNAPSHOTS=overwrite` it writes the table.
#[test]
#[ignore = "needs clang"]
fn the_opcode_table_is_what_llvm_knows() {
    let file = snapbox::Data::read_from(&root().join("host/emulator/src/isa/opcodes.txt"), None);
    snapbox::assert_data_eq!(sweep::table(), file.raw());
}

/// Tries gfx12's variants, and with `HIPRUN_TEST_FULL=1` all.
#[test]
#[ignore = "needs clang"]
fn no_other_processor_or_feature_has_more_opcodes() {
    let columns = sweep::VARIANTS.iter().filter(|(column, _)| is_full() || *column == "gfx1200");
    let variants: Vec<_> = columns
        .flat_map(|&(column, variants)| variants.split_whitespace().map(move |each| (column, each)))
        .filter(|(_, variant)| is_full() || variant.starts_with('-'))
        .collect();
    check_all(&variants, |&(column, variant)| {
        let known: Vec<_> =
            hiprun_emulator::opcodes(column).unwrap().map(|(name, _)| name).collect();
        let mut names: Vec<_> =
            sweep::opcodes(column, variant).into_iter().map(|each| each.name).collect();
        assert!(names.len() > 1000, "{column} as {variant} has {} opcodes", names.len());
        // gfx1013 alone of its family traces rays, which is refused all the same.
        names.retain(|name| !known.contains(&&**name) && !name.starts_with("image_"));
        if names.is_empty() { Ok(()) } else { Err(format!("{column} as {variant} has {names:?}")) }
    });
}

/// The address, length and text of each instruction in `llvm-objdump`'s listing.
fn listed(listing: &str) -> impl Iterator<Item = (u64, usize, &str)> {
    listing.lines().filter_map(|line| {
        let (text, comment) = line.strip_prefix('\t')?.split_once("// ")?;
        let (address, words) = comment.split_once(": ")?;
        let length = 4 * words
            .split(' ')
            .take_while(|word| word.len() == 8 && !word.starts_with('<'))
            .count();
        Some((u64::from_str_radix(address, 16).ok()?, length, text.trim()))
    })
}

#[test]
#[ignore = "needs clang"]
fn every_instruction_of_the_conformance_objects_decodes_as_in_llvm() {
    let mut builds = Vec::new();
    for case in conformance() {
        for target in FAMILIES {
            builds.extend(
                ["-O0", "-O3"].map(|level| (target, case.compile().target(target).flags(level))),
            );
        }
    }
    check_all(&builds, |(target, build)| {
        let path = build.build();
        let object = hiprun_object::Object::parse(std::fs::read(&path).unwrap()).unwrap();
        let listing = Command::new("llvm-objdump-22").arg("-d").arg(&path).run().exits(0).stdout;
        let listing = String::from_utf8_lossy(listing.as_ref()).into_owned();
        let (wave32, mut count) = (object.kernels()[0].descriptor.wave32, 0);
        for (address, length, text) in listed(&listing) {
            let bytes = object.read(address, length as u64).unwrap();
            let ours = disassemble(target, wave32, bytes).unwrap().next().unwrap();
            assembly::compare(text, length, &ours)
                .map_err(|complaint| format!("{target}: {complaint}"))?;
            if let Some(reason) = ours.refusal.filter(|_| text != "s_code_end") {
                return Err(format!("{target}: {text} is refused: {reason}"));
            }
            count += 1;
        }
        if count > 10 { Ok(()) } else { Err(format!("{} has no listing", path.display())) }
    });
}

/// LLVM disassembles a few forms that no processor has.
fn is_impossible(processor: &str, text: &str, bytes: &[u8]) -> bool {
    let has_literal_offset = text.starts_with("buffer_")
        && text.contains(", 0x")
        && bytes.len() == 12
        && processor != "gfx1200";
    let lacks_agprs = matches!(processor, "gfx900" | "gfx906" | "gfx908")
        && text.contains("_atomic_")
        && text.contains(" a");
    let is_from_gfx9 =
        sweep::generation(processor) > 9 && text.starts_with("v_fma_mix") && bytes[3] == 0xd3;
    is_from_gfx9
        || text.to_lowercase().contains("invalid")
        || bytes.len() > 12
        || has_literal_offset
        || lacks_agprs
}

/// Flips a few bits of each opcode's word, or many, so that every form and kind of operand comes up.
#[test]
#[ignore = "needs clang"]
fn every_opcode_with_random_operands_decodes_as_in_llvm() {
    const TRIES: u32 = 12;
    let wave_sizes = |&processor: &&'static str| [false, true].map(|wave32| (processor, wave32));
    let has_size =
        |&(processor, wave32): &(&str, bool)| !wave32 || sweep::generation(processor) > 9;
    let processors: Vec<_> = sweep::COLUMNS.iter().flat_map(wave_sizes).filter(has_size).collect();
    check_all(&processors, |&(processor, wave32)| {
        let (mut random, mut words) = (rng(2), Vec::new());
        for opcode in sweep::opcodes(processor, "") {
            let form_bits = if matches!(opcode.encoding, "sop1" | "sopc" | "sopp") {
                0x1ff << 23
            } else {
                0x3f << 26
            };
            for attempt in 0..TRIES {
                let flips = (0..1 + attempt % 4).fold(u128::MAX, |bits, _| bits & random.u128(..));
                let mut word = opcode.word ^ flips & !opcode.field & !form_bits;
                // DPP, SDWA and literals, which chance alone rarely hits.
                if let (0..4, "vop1" | "vop2" | "vopc") = (attempt, opcode.encoding) {
                    word = word & !0x1ff | [255, 250, 249, 233][attempt as usize];
                }
                words.push(word);
            }
        }
        let (mut complaints, mut run) = (BTreeMap::new(), 0);
        for (text, bytes) in sweep::disassemble(processor, "", wave32, &words).into_iter().flatten()
        {
            if is_impossible(processor, &text, &bytes) {
                continue;
            }
            let ours = disassemble(processor, wave32, &bytes).unwrap().next().unwrap();
            run += usize::from(ours.refusal.is_none());
            if let Err(complaint) = assembly::compare(&text, bytes.len(), &ours) {
                complaints.insert(ours.mnemonic, format!("{bytes:02x?}: {complaint}"));
            }
        }
        assert!(run > words.len() / 8, "only {run} of {} words run on {processor}", words.len());
        if complaints.is_empty() {
            Ok(())
        } else {
            Err(format!("{processor}:\n{}", Vec::from_iter(complaints.into_values()).join("\n")))
        }
    });
}

#[test]
fn the_manual_has_the_current_opcode_counts() {
    let folder = cargo_build(&["--example", "opcodes"]);
    let table = Command::new(folder.join("examples/opcodes")).run().exits(0).stdout;
    let (table, manual) = (
        String::from_utf8_lossy(table.as_ref()),
        std::fs::read_to_string(root().join("docs/emulator.md")).unwrap(),
    );
    assert!(
        table.lines().count() > 2 && manual.contains(&*table),
        "docs/emulator.md should have:\n{table}"
    );
}
