//! Holds a decoded instruction to LLVM's text for the same bytes.

use std::collections::BTreeSet;

use hiprun_emulator::{Decoded, TextOperand};

use crate::sweep::plain;

/// A register operand of LLVM's, without its modifiers.
fn register(word: &str) -> Option<TextOperand> {
    let word = word.trim_end_matches(".l").trim_end_matches(".h");
    for (name, first) in [("flat_scratch", 102), ("xnack_mask", 104), ("vcc", 106), ("exec", 126)] {
        match word.strip_prefix(name) {
            Some("") => return Some(TextOperand::Sgpr { first, count: 2 }),
            Some("_lo") => return Some(TextOperand::Sgpr { first, count: 1 }),
            Some("_hi") => {
                return Some(TextOperand::Sgpr { first: first + 1, count: 1 });
            }
            _ => {}
        }
    }
    let (kind, numbers) = word.split_at(word.find(|letter: char| !letter.is_ascii_lowercase())?);
    let numbers = numbers.trim_matches(['[', ']']);
    let (first, last) = numbers.split_once(':').unwrap_or((numbers, numbers));
    let (first, last): (u32, u32) = (first.parse().ok()?, last.parse().ok()?);
    let count = last - first + 1;
    match kind {
        "s" => Some(TextOperand::Sgpr { first, count }),
        "ttmp" => Some(TextOperand::Sgpr { first: 108 + first, count }),
        "m" => Some(TextOperand::Sgpr { first: 124, count }),
        "v" => Some(TextOperand::Vgpr { first, count }),
        "a" => Some(TextOperand::Vgpr { first: 256 + first, count }),
        _ => None,
    }
}

/// The operands of one instruction's text, without the modifiers around and after them.
fn operands(text: &str) -> Vec<&str> {
    let rest = text.trim().split_once(' ').map_or("", |(_, rest)| rest);
    let words = rest
        .split(", ")
        .filter_map(|operand| operand.split(' ').next())
        .filter(|word| !word.is_empty());
    words.map(bare).collect()
}

fn bare(word: &str) -> &str {
    let is_number =
        word.trim_start_matches('-').starts_with(|letter: char| letter.is_ascii_digit());
    let word = if is_number { word } else { word.trim_start_matches('-') };
    let inner = ["neg(", "sext(", "lit(", "abs("]
        .iter()
        .find_map(|wrapper| word.strip_prefix(wrapper)?.strip_suffix(')'));
    inner.map_or(word.trim_matches('|'), bare)
}

fn is_constant(word: &str, ours: u64) -> bool {
    let whole = word.strip_prefix("0x").map_or(word.parse().ok(), |digits| {
        u64::from_str_radix(digits, 16).ok().map(u64::cast_signed)
    });
    if let Some(value) = whole.map(i64::cast_unsigned) {
        // LLVM shows only the half that a 16-bit operand uses, and the high word of a double.
        return ours == value
            || ours as u32 == value as u32
            || ours >> 32 == value
            || value >> 16 == 0 && ours & 0xffff == value
            || ours == value & 0xffff && word.len() > 6;
    }
    let Ok(value) = word.parse::<f64>() else {
        return false;
    };
    let single = (value as f32).to_bits();
    [
        value.to_bits(),
        single.into(),
        (single >> 16).into(),
        half::f16::from_f64(value).to_bits().into(),
    ]
    .contains(&ours)
}

fn is_same(word: &str, ours: TextOperand) -> bool {
    match ours {
        TextOperand::Const(value) => is_constant(word, value),
        TextOperand::Other => word == "null" || word.starts_with("src_"),
        _ => register(word) == Some(ours),
    }
}

fn each_register(operands: impl Iterator<Item = TextOperand>) -> BTreeSet<(bool, u32)> {
    let numbered = operands.filter_map(|operand| match operand {
        TextOperand::Sgpr { first, count } => Some((first..first + count, false)),
        TextOperand::Vgpr { first, count } => Some((first..first + count, true)),
        _ => None,
    });
    numbered
        .flat_map(|(numbers, is_vector)| numbers.map(move |number| (is_vector, number)))
        .collect()
}

/// The mnemonic and length always, and all the registers. For arithmetic also every operand in its
/// place, constants included, and for a branch its target.
pub fn compare(text: &str, length: usize, ours: &Decoded) -> Result<(), String> {
    let name = plain(text.split(' ').next().unwrap_or_default());
    let mut words: Vec<_> = text.split(" :: ").flat_map(operands).collect();
    words.extend(text.contains("v_dual_cndmask").then_some("vcc_lo"));
    let all = || ours.writes.iter().chain(&ours.reads).copied();
    let is_memory = !name.starts_with("v_") && !name.starts_with("s_")
        || ["load", "store", "atomic"].iter().any(|kind| name.contains(kind));
    let is_hint = ours.writes.is_empty() && ours.reads.is_empty() && !is_memory;
    let has_order = !is_memory
        && !["dual", "reg_", "gpr_idx", "sendmsg", "s_call"].iter().any(|kind| name.contains(kind));
    let agrees = match ours.branch {
        _ if name != ours.mnemonic || length as u64 != ours.length => false,
        _ if ours.refusal.is_some() => true,
        Some(target) => words[0].parse::<i32>().is_ok_and(|steps| {
            target == (ours.offset + 4).wrapping_add_signed(4 * i64::from(steps as i16))
        }),
        None if is_hint => !name.contains("branch"),
        None => {
            let in_order = words.len() <= all().count()
                && words.iter().zip(all()).all(|(word, ours)| is_same(word, ours));
            // Where a compare-and-swap returns in place, LLVM names both its operands.
            let is_first = |ours: TextOperand| {
                let lowest = |operand| each_register([operand].into_iter()).pop_first();
                is_same(words[0], ours)
                    || name.contains("cmpswap")
                        && register(words[0]).and_then(lowest) == lowest(ours)
            };
            let first_is_written = ours.writes.first().is_none_or(|&ours| is_first(ours));
            let same_registers = each_register(words.iter().filter_map(|word| register(word)))
                == each_register(all());
            same_registers && first_is_written && (in_order || !has_order)
        }
    };
    if agrees { Ok(()) } else { Err(format!("{text} ({length} bytes) is {ours:?}")) }
}
