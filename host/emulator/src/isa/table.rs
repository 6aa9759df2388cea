//! Tells an instruction's encoding, name and length from its first words.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::Family;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Encoding {
    Sop1,
    Sop2,
    Sopk,
    Sopc,
    Sopp,
    Smem,
    Vop1,
    Vop2,
    Vopc,
    Vop3,
    Vop3p,
    Vopd,
    Ds,
    Flat,
    Scratch,
    Global,
    Buffer,
    Typed,
    Image,
    Sample,
    Export,
    Interpolation,
    Direct,
}

use Encoding::*;

/// As `opcodes.txt` spells them.
const SPELLINGS: [(&str, Encoding); 23] = [
    ("sop1", Sop1),
    ("sop2", Sop2),
    ("sopk", Sopk),
    ("sopc", Sopc),
    ("sopp", Sopp),
    ("smem", Smem),
    ("vop1", Vop1),
    ("vop2", Vop2),
    ("vopc", Vopc),
    ("vop3", Vop3),
    ("vop3p", Vop3p),
    ("vopd", Vopd),
    ("ds", Ds),
    ("flat", Flat),
    ("scratch", Scratch),
    ("global", Global),
    ("buffer", Buffer),
    ("typed", Typed),
    ("image", Image),
    ("sample", Sample),
    ("export", Export),
    ("interpolation", Interpolation),
    ("direct", Direct),
];

/// Every opcode that LLVM knows for a family, with its name.
pub(super) fn opcodes(family: Family) -> impl Iterator<Item = ((Encoding, u32), &'static str)> {
    include_str!("opcodes.txt").lines().skip(1).filter_map(move |line| {
        let opcode = u32::from_str_radix(&line[4 * family as usize..][..3], 16).ok()?;
        let (spelling, name) = line[4 * Family::COUNT..].split_once(' ')?;
        let &(_, encoding) = SPELLINGS.iter().find(|&&(known, _)| known == spelling)?;
        Some(((encoding, opcode), name))
    })
}

pub(super) fn name(family: Family, encoding: Encoding, opcode: u32) -> Option<&'static str> {
    type Names = HashMap<(Encoding, u32), &'static str>;
    static COLUMNS: [OnceLock<Names>; Family::COUNT] = [const { OnceLock::new() }; _];
    let names = COLUMNS[family as usize].get_or_init(|| opcodes(family).collect());
    names.get(&(encoding, opcode)).copied()
}

/// An instruction's bits, and those that follow it.
#[derive(Clone, Copy)]
pub(super) struct Word(pub u128);

impl Word {
    pub fn field(self, high: u32, low: u32) -> u32 {
        (self.0 >> low) as u32 & u32::MAX >> (31 - (high - low))
    }

    pub fn signed(self, high: u32, low: u32) -> i32 {
        let spare = 31 - (high - low);
        (self.field(high, low) << spare).cast_signed() >> spare
    }

    pub fn bit(self, bit: u32) -> bool {
        self.0 >> bit & 1 != 0
    }
}

/// The encoding, the opcode, and the length without a literal or a DPP or SDWA word.
pub(super) fn classify(family: Family, word: Word) -> Option<(Encoding, u32, u64)> {
    let field = |high, low| word.field(high, low);
    let segment = |low| [Flat, Scratch, Global].get(field(low + 1, low) as usize).copied();
    Some(match (family.generation(), field(31, 23)) {
        (_, 0x0f8..=0x0fb) => (Vopc, field(24, 17), 4),
        (_, 0x0fc..=0x0ff) => (Vop1, field(16, 9), 4),
        (_, 0x000..=0x0f7) => (Vop2, field(30, 25), 4),
        (_, 0x17d) => (Sop1, field(15, 8), 4),
        (_, 0x17e) => (Sopc, field(22, 16), 4),
        (_, 0x17f) => (Sopp, field(22, 16), 4),
        (_, 0x160..=0x17c) => (Sopk, field(27, 23), 4),
        (_, 0x100..=0x15f) => (Sop2, field(29, 23), 4),
        (9, 0x1a7) | (10.., 0x198 | 0x199) => (Vop3p, field(22, 16), 8),
        (generation, _) => match (generation, field(31, 24)) {
            (9, 0xc0..=0xc3) | (10 | 11, 0xf4..=0xf7) => (Smem, field(25, 18), 8),
            (12, 0xf4..=0xf7) => (Smem, field(18, 13), 8),
            (9, 0xd0..=0xd3) | (10.., 0xd4..=0xd7) => (Vop3, field(25, 16), 8),
            (11.., 0xc8..=0xcb) => (Vopd, field(21, 17), 8),
            (9, 0xd8..=0xdb) => (Ds, field(24, 17), 8),
            (_, 0xd8..=0xdb) => (Ds, field(25, 18), 8),
            (9 | 10, 0xdc..=0xdf) => (segment(14)?, field(24, 18), 8),
            (11, 0xdc..=0xdf) => (segment(16)?, field(24, 18), 8),
            (12, 0xec..=0xef) => (segment(24)?, field(21, 14), 12),
            (9, 0xe0..=0xe3) => (Buffer, field(24, 18), 8),
            (10 | 11, 0xe0..=0xe3) => (Buffer, field(25, 18), 8),
            (12, 0xc4..=0xc7) => (Buffer, field(21, 14), 12),
            (9 | 11, 0xe8..=0xeb) => (Typed, field(18, 15), 8),
            (10, 0xe8..=0xeb) => (Typed, field(18, 16) | field(53, 53) << 3, 8),
            (9, 0xf0..=0xf3) => (Image, field(24, 18), 8),
            (10, 0xf0..=0xf3) => {
                (Image, field(24, 18) | field(0, 0) << 7, 8 + 4 * u64::from(field(2, 1)))
            }
            (11, 0xf0..=0xf3) => (Image, field(25, 18), 8 + 4 * u64::from(field(0, 0))),
            (12, 0xd0..=0xd3) => (Image, field(21, 14), 12),
            (12, 0xe4..=0xe7) => (Sample, field(21, 14), 12),
            (9, 0xc4..=0xc7) | (10.., 0xf8..=0xfb) => (Export, 0, 8),
            (9, 0xd4..=0xd7) | (10, 0xc8..=0xcb) => (Interpolation, field(17, 16), 4),
            (11.., 0xcd) => (Interpolation, field(22, 16), 8),
            (11.., 0xce) => (Direct, field(21, 20), 4),
            _ => return None,
        },
    })
}

/// Codes of the first source that say what the next word is.
pub(super) mod code {
    pub const DPP8: u32 = 233;
    pub const DPP8_FETCH_INACTIVE: u32 = 234;
    pub const SDWA: u32 = 249;
    pub const DPP: u32 = 250;
    pub const LITERAL: u32 = 255;
}

/// The multiply-adds that always have a literal.
pub(super) fn has_constant(name: &str) -> bool {
    ["madak", "madmk", "fmaak", "fmamk"].iter().any(|kind| name.contains(kind))
}

/// A literal, or a DPP or SDWA word, follows.
pub(super) fn is_extended(family: Family, encoding: Encoding, name: &str, word: Word) -> bool {
    let literal = |lows: &[u32], bits: u32| {
        lows.iter().any(|&low| word.field(low + bits - 1, low) == code::LITERAL)
    };
    let dpp = |low: u32| {
        matches!(word.field(low + 8, low), code::DPP | code::DPP8 | code::DPP8_FETCH_INACTIVE)
    };
    has_constant(name)
        || match encoding {
            Sop1 => literal(&[0], 8) && !name.starts_with("s_sendmsg") && name != "s_getpc_b64",
            Sop2 => literal(&[0, 8], 8),
            Sopc => literal(&[0, 8][..if name == "s_set_gpr_idx_on" { 1 } else { 2 }], 8),
            Sopk => name == "s_setreg_imm32_b32",
            Vop1 | Vop2 | Vopc => literal(&[0], 9) || dpp(0) || word.field(8, 0) == code::SDWA,
            Vop3 | Vop3p => family.generation() > 9 && (literal(&[32, 41, 50], 9) || dpp(32)),
            Vopd => {
                literal(&[0, 32], 9)
                    || self::name(family, Vopd, word.field(25, 22)).is_some_and(has_constant)
            }
            _ => false,
        }
}
