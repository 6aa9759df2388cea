//! Asks LLVM's disassembler what every opcode of every encoding is.

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::io::Write as _;
use std::process::{Command, Stdio};

/// The processors that are columns of the opcode table.
pub const COLUMNS: [&str; 11] = [
    "gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1012", "gfx1030", "gfx1100",
    "gfx1150", "gfx1200",
];

/// What else may have opcodes of a column: its other processors, and its other settings of LLVM's
/// features. A column is swept in waves of 32 where it has them, and with `+real-true16` from gfx11.
pub const VARIANTS: [(&str, &str); 11] = [
    ("gfx900", "gfx902 gfx909 gfx90c gfx9-generic"),
    ("gfx906", "gfx904"),
    ("gfx908", ""),
    ("gfx90a", ""),
    ("gfx942", "gfx9-4-generic"),
    ("gfx950", ""),
    ("gfx1012", "gfx1010 gfx1011 gfx1013 gfx10-1-generic -wavefrontsize32,+wavefrontsize64"),
    ("gfx1030", "gfx1031 gfx1036 gfx10-3-generic -wavefrontsize32,+wavefrontsize64"),
    ("gfx1100", "gfx1103 gfx11-generic -real-true16 -wavefrontsize32,+wavefrontsize64"),
    ("gfx1150", "gfx1151 gfx1153 -real-true16 -wavefrontsize32,+wavefrontsize64"),
    ("gfx1200", "gfx1201 gfx12-generic -real-true16 -wavefrontsize32,+wavefrontsize64"),
];

/// One encoding of one generation: its fixed bits, its opcode field, and operand bits of which at
/// least one set suits each opcode.
pub struct Template {
    pub encoding: &'static str,
    pub fixed: u128,
    pub opcode_shift: u32,
    pub opcodes: u32,
    /// Where the opcode's top bit is, if it is apart from the others.
    pub top_bit: Option<u32>,
    pub fillings: Vec<u128>,
}

pub fn generation(processor: &str) -> u32 {
    processor[3..processor.len() - 2].parse().unwrap()
}

pub fn templates(processor: &str) -> Vec<Template> {
    let generation = generation(processor);
    let by = |values: [u128; 4]| values[generation as usize - 9];
    let mut all = Vec::new();
    let mut add = |encoding, fixed, opcode_shift: u128, opcodes: u128, fillings: &[u128]| {
        all.push(Template {
            encoding,
            fixed,
            opcode_shift: opcode_shift as u32,
            opcodes: opcodes as u32,
            top_bit: match (generation, encoding) {
                (10, "typed") => Some(53),
                (10, "image") => Some(0),
                _ => None,
            },
            fillings: fillings.to_vec(),
        });
    };
    add("sop2", 0x8000_0000, 23, 96, &[0]);
    add("sopk", 0xb000_0000, 23, 29, &[0]);
    add("sop1", 0xbe80_0000, 8, 256, &[0, 0x80, 0x7d]);
    add("sopc", 0xbf00_0000, 16, 128, &[0]);
    add("sopp", 0xbf80_0000, 16, 128, &[0]);
    let smem = by([0xc000_0000, 0xf400_0000, 0xf400_0000, 0xf400_0000]);
    add("smem", smem, by([18, 18, 18, 13]), by([256, 256, 256, 64]), &[0, 1 << 17]);
    add("vop2", 0, 25, 62, &[0x100]);
    add("vop1", 0x7e00_0000, 9, 256, &[0x100, 0]);
    add("vopc", 0x7c00_0000, 17, 256, &[0x100]);
    let (a, b, c, exec) = (0x100 << 32, 0x100 << 41, 0x100 << 50, 0x7e);
    let sources = [a | b | c, a | b, a, 0, a | b | exec, a | exec, a | c, b];
    let vop3 = by([0xd000_0000, 0xd400_0000, 0xd400_0000, 0xd400_0000]);
    add("vop3", vop3, 16, by([896, 1024, 1024, 1024]), &sources);
    let vop3p = by([0xd380_0000, 0xcc00_0000, 0xcc00_0000, 0xcc00_0000]);
    let packed = [sources, sources.map(|bits| bits | 1 << 14 | 3 << 59)].concat();
    add("vop3p", vop3p, 16, 128, &packed);
    if generation >= 11 {
        add("vopd", 0xca00_0000, 17, 32, &[0x100 | 0x101 << 32]);
    }
    let gds = by([1 << 16, 1 << 17, 1 << 17, 0]);
    add("ds", 0xd800_0000, by([17, 18, 18, 18]), 256, &[0, gds]);
    let off = by([0x7f << 48, 0x7d << 48, 0x7c << 48, 0x7c]);
    let returns = by([1 << 16, 1 << 16, 1 << 14, 1 << 52]);
    let flat = by([0xdc00_0000, 0xdc00_0000, 0xdc00_0000, 0xec00_0000]);
    for (segment, encoding) in (0..).zip(["flat", "scratch", "global"]) {
        let fixed = flat | segment << by([14, 14, 16, 24]);
        let fillings = [0, off, returns, off | returns];
        add(encoding, fixed, by([18, 18, 18, 14]), by([128, 128, 128, 256]), &fillings);
    }
    let buffer = by([0xe000_0000, 0xe000_0000, 0xe000_0000, 0xc400_0000 | 1 << 55]);
    let fillings = [0, by([1 << 14, 1 << 14, 1 << 14, 1 << 52]), by([1 << 16, 1 << 16, 0, 0])];
    add("buffer", buffer, by([18, 18, 18, 14]), by([128, 256, 256, 256]), &fillings);
    // The rest are refused, so only their names matter.
    let (channel, fp32) = (1 << 8, 22 << 19);
    if generation < 12 {
        add("typed", 0xe800_0000, by([15, 16, 15, 0]), by([16, 8, 16, 0]), &[fp32]);
        let fillings = [
            channel,
            3 << 8,
            15 << 8,
            channel | 1 << 3,
            15 << 8 | 1 << 3,
            channel | 1 << 2,
            15 << 8 | 1 << 2,
        ];
        add("image", 0xf000_0000, 18, by([128, 128, 256, 0]), &fillings);
    } else {
        let fillings = [1 << 22, 3 << 22, 15 << 22, 1 << 22 | 1, 15 << 22 | 1, 15 << 22 | 1 << 4];
        add("image", 0xd000_0000, 14, 256, &fillings);
        add("sample", 0xe400_0000, 14, 256, &fillings);
    }
    add("export", by([0xc400_0000, 0xf800_0000, 0xf800_0000, 0xf800_0000]), 0, 1, &[0]);
    let interpolation = by([0xd400_0000, 0xc800_0000, 0xcd00_0000, 0xcd00_0000]);
    add("interpolation", interpolation, 16, by([4, 4, 128, 128]), &[0, a | b | c]);
    if generation >= 11 {
        add("direct", 0xce00_0000, 20, 4, &[0]);
    }
    all
}

/// What LLVM makes of each word: its text and the bytes that it would assemble that to, or nothing.
/// It crashes on a few words; those count as invalid. `variant` is one of [`VARIANTS`], or empty.
pub fn disassemble(
    processor: &str,
    variant: &str,
    wave32: bool,
    words: &[u128],
) -> Vec<Option<(String, Vec<u8>)>> {
    let nop = |number: u32| 0xbf80_0000 | number;
    let (filler, separator) = (nop(0x7777), nop(0x5a5a));
    let mut input = String::new();
    for word in words {
        let own = &word.to_le_bytes()[..12];
        for part in [&[own, &filler.to_le_bytes()].concat()[..], &separator.to_le_bytes()] {
            writeln!(input, "{part:?}").unwrap();
        }
    }
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(input.as_bytes()).unwrap();
    let size = if wave32 { 32 } else { 64 };
    let halves = if generation(processor) >= 11 { "+real-true16" } else { "" };
    let (cpu, features) =
        if variant.starts_with("gfx") { (variant, "") } else { (processor, variant) };
    let output = Command::new("llvm-mc-22")
        .args(["-triple=amdgcn-amd-amdhsa", "-disassemble", "-show-encoding"])
        .args([format!("-mcpu={cpu}"), format!("-mattr=+wavefrontsize{size},{halves},{features}")])
        .arg(file.path())
        .stderr(Stdio::null())
        .output()
        .expect("llvm-mc-22 is needed");
    if output.status.code().is_none() {
        let (left, right) = words.split_at(words.len() / 2);
        return match words {
            [_] => vec![None],
            _ => [left, right].map(|half| disassemble(processor, variant, wave32, half)).concat(),
        };
    }
    let text = String::from_utf8(output.stdout).unwrap();
    let first_line = |group: &str| {
        let (text, bytes) = group.lines().find_map(|line| line.split_once("; encoding:"))?;
        let bytes = bytes
            .split(['[', ',', ']'])
            .filter_map(|byte| u8::from_str_radix(byte.strip_prefix("0x")?, 16).ok());
        Some((text.trim().to_owned(), bytes.collect()))
    };
    let groups = text.split("s_nop 0x5a5a").map(|group| group.split_once('\n').unwrap_or(("", "")));
    let mut found: Vec<_> = groups.map(|(_, group)| first_line(group)).collect();
    found[0] = first_line(text.split("s_nop 0x5a5a").next().unwrap());
    found.pop();
    assert_eq!(found.len(), words.len());
    found
}

/// A mnemonic without the suffix that names its form.
pub fn plain(mnemonic: &str) -> &str {
    let bare = ["_e64_dpp", "_e32", "_e64", "_dpp", "_sdwa"];
    bare.iter().find_map(|suffix| mnemonic.strip_suffix(suffix)).unwrap_or(mnemonic)
}

/// One opcode that LLVM knows, with a word that it accepts.
pub struct Opcode {
    pub encoding: &'static str,
    pub number: u32,
    pub name: String,
    pub word: u128,
    /// The bits of the opcode.
    pub field: u128,
}

pub fn opcodes(processor: &str, variant: &str) -> Vec<Opcode> {
    let mut tries = Vec::new();
    for template in templates(processor) {
        let field = u128::from(template.opcodes.next_power_of_two() - 1) << template.opcode_shift;
        let top = template.top_bit.map_or(0, |bit| 1 << bit);
        for number in 0..template.opcodes << u32::from(top != 0) {
            let (high, low) = (number / template.opcodes, number % template.opcodes);
            let word = template.fixed
                | u128::from(low) << template.opcode_shift
                | (top * u128::from(high));
            tries.extend(
                template
                    .fillings
                    .iter()
                    .map(|bits| (template.encoding, number, field, word | bits)),
            );
        }
    }
    let words: Vec<_> = tries.iter().map(|&(.., word)| word).collect();
    let texts = disassemble(processor, variant, generation(processor) > 9, &words);
    let mut found: Vec<Opcode> = Vec::new();
    for ((encoding, number, field, word), text) in tries.into_iter().zip(texts) {
        let Some((text, _)) = text else { continue };
        let name = plain(text.rsplit(":: ").next().unwrap().split(' ').next().unwrap()).to_owned();
        if found.last().is_none_or(|last| (last.encoding, last.number) != (encoding, number)) {
            found.push(Opcode { encoding, number, name, word, field });
        }
    }
    found
}

/// The text of `host/emulator/src/isa/opcodes.txt`.
pub fn table() -> String {
    let mut rows = BTreeMap::<_, Vec<[Option<u32>; COLUMNS.len()]>>::new();
    for (column, processor) in COLUMNS.iter().enumerate() {
        for opcode in opcodes(processor, "") {
            // A few names have two opcodes on one processor, and so two rows.
            let same = rows.entry((opcode.encoding, opcode.name)).or_default();
            if same.iter().all(|row| row[column].is_some()) {
                same.push([None; COLUMNS.len()]);
            }
            same.iter_mut().find(|row| row[column].is_none()).unwrap()[column] =
                Some(opcode.number);
        }
    }
    let mut text =
        format!("# Opcodes (hex) as LLVM 22 disassembles them on {}.\n", COLUMNS.join(" "));
    for ((encoding, name), same) in rows {
        for row in same {
            for number in row {
                text += &number.map_or("--- ".into(), |number| format!("{number:03x} "));
            }
            writeln!(text, "{encoding} {name}").unwrap();
        }
    }
    text
}
