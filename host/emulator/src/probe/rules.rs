//! For each operation, which bits of its result depend on junk in its inputs.

use super::bits::Bits;
use crate::alu::{Operation, Type};

/// The last input is the rule's own `detail`.
pub(crate) type Formula = fn([Bits; 4]) -> Bits;

#[derive(Clone, Copy)]
pub(crate) enum Rule {
    /// Any junk in a lane makes all of its result junk.
    Whole,
    /// It only moves, masks or tests bits, as a copy of a struct does. Its flag is "not zero".
    Moves {
        formula: Formula,
        detail: u64,
    },
    /// Arithmetic, in which low bits do not depend on high ones.
    Computes(Formula),
    /// As `Moves`, but the result goes to EXEC, and the old EXEC to the output.
    SavesExec(Formula),
    ReadsLane,
    WritesLane,
    /// Each lane gets some lane's value of these inputs.
    MovesLanes {
        data: [bool; 2],
    },
    /// A move whose second and third inputs are added to its registers' numbers.
    MovesRelative,
    /// It works on many registers and lanes, so it is run with other junk to see what changes.
    Trial,
}

impl Rule {
    pub fn of(operation: &Operation) -> Self {
        let name = operation.name().trim_end_matches(":saturate");
        let moves = |formula| Self::Moves { formula, detail: operation.detail };
        let signature = operation.signature;
        match name {
            "read_lane" => Self::ReadsLane,
            "write_lane" => Self::WritesLane,
            "move_lanes" => Self::MovesLanes { data: [true, false] },
            "permute_lanes" => Self::MovesLanes { data: [false, true] },
            "interleave" => Self::MovesLanes { data: [true, true] },
            "move_relative" => Self::MovesRelative,
            "truth_table" => moves(look_up),
            _ if matches!(signature.inputs[0], Type::Words(_)) => Self::Trial,
            _ if name.contains(':') => Self::Whole,
            _ if name.contains("_saveexec_") => logic(name).map_or(Self::Whole, Self::SavesExec),
            _ => (logic(name).or_else(|| movement(name)).map(moves))
                .or_else(|| comparison(name))
                .or_else(|| arithmetic(name).map(Self::Computes))
                .unwrap_or(Self::Whole),
        }
    }
}

/// By the word after `s_` or `v_`, for operations of any width.
fn logic(name: &str) -> Option<Formula> {
    Some(match name.split('_').nth(1)? {
        _ if name == "v_and_or_b32" => |[a, b, c, _]| a & b | c,
        "mov" => |[a, ..]| a,
        "not" => |[a, ..]| !a,
        "and" => |[a, b, ..]| a & b,
        "or" => |[a, b, ..]| a | b,
        "xor" => |[a, b, ..]| a ^ b,
        "nand" => |[a, b, ..]| !(a & b),
        "nor" => |[a, b, ..]| !(a | b),
        "xnor" => |[a, b, ..]| !(a ^ b),
        "andn1" => |[a, b, ..]| !a & b,
        "andn2" => |[a, b, ..]| a & !b,
        "orn1" => |[a, b, ..]| !a | b,
        "orn2" => |[a, b, ..]| a | !b,
        "or3" => |[a, b, c, _]| a | b | c,
        "xor3" => |[a, b, c, _]| a ^ b ^ c,
        "bfi" => |[mask, a, b, _]| mask & a | !mask & b,
        "cndmask" => |[a, b, flag, _]| b.if_else(flag, a),
        "cselect" => |[a, b, flag, _]| a.if_else(flag, b),
        _ => return None,
    })
}

fn movement(name: &str) -> Option<Formula> {
    Some(match name {
        "flush_16" | "flush_bf16" | "flush_32" | "flush_64" => |[a, ..]| a,
        "clear_flip_b32" | "clear_flip_b64" => |[a, clear, flip, _]| a & !clear ^ flip,
        "v_lshlrev_b16" => |[by, a, ..]| a.shl(by, 16),
        "v_lshlrev_b32" => |[by, a, ..]| a.shl(by, 32),
        "v_lshlrev_b64" => |[by, a, ..]| a.shl(by, 64),
        "v_lshrrev_b16" => |[by, a, ..]| a.shr(by, 16),
        "v_lshrrev_b32" => |[by, a, ..]| a.shr(by, 32),
        "v_lshrrev_b64" => |[by, a, ..]| a.shr(by, 64),
        "v_ashrrev_i16" => |[by, a, ..]| a.sar(by, 16),
        "v_ashrrev_i32" => |[by, a, ..]| a.sar(by, 32),
        "v_ashrrev_i64" => |[by, a, ..]| a.sar(by, 64),
        "s_lshl_b32" => |[a, by, ..]| a.shl(by, 32),
        "s_lshl_b64" => |[a, by, ..]| a.shl(by, 64),
        "s_lshr_b32" => |[a, by, ..]| a.shr(by, 32),
        "s_lshr_b64" => |[a, by, ..]| a.shr(by, 64),
        "s_ashr_i32" => |[a, by, ..]| a.sar(by, 32),
        "s_ashr_i64" => |[a, by, ..]| a.sar(by, 64),
        "v_lshl_or_b32" => |[a, by, c, _]| a.shl(by, 32) | c,
        "v_bfe_u32" => |[a, by, width, _]| width.steering(5, |width| a.shr(by, 32).low(width)),
        "v_bfe_i32" => {
            |[a, by, width, _]| width.steering(5, |width| a.sar(by, 32).sign_extended(width))
        }
        "s_bfe_u32" => |[a, control, ..]| field(a.shr(control, 32), control, Bits::low),
        "s_bfe_u64" => |[a, control, ..]| field(a.shr(control, 64), control, Bits::low),
        "s_bfe_i32" => |[a, control, ..]| field(a.sar(control, 32), control, Bits::sign_extended),
        "s_bfe_i64" => |[a, control, ..]| field(a.sar(control, 64), control, Bits::sign_extended),
        "s_sext_i32_i8" => |[a, ..]| a.sign_extended(8),
        "s_sext_i32_i16" | "v_cvt_i32_i16" => |[a, ..]| a.sign_extended(16),
        "v_cvt_u32_u16" => |[a, ..]| a,
        "v_alignbit_b32" => |[high, low, by, _]| (high.left(32) | low).shr(by, 32),
        "v_alignbyte_b32" => |[high, low, by, _]| (high.left(32) | low).shr(by.left(3), 32),
        "v_perm_b32" => permute_bytes,
        "v_bfrev_b32" | "s_brev_b32" => |[a, ..]| a.reversed(32),
        "s_pack_ll_b32_b16" | "v_pack_b32_f16" | "v_pack_b32_num_f16" => {
            |[a, b, ..]| a.low(16) | b.left(16)
        }
        "s_pack_lh_b32_b16" => |[a, b, ..]| a.low(16) | b.right(16).left(16),
        "s_pack_hl_b32_b16" => |[a, b, ..]| a.right(16) | b.left(16),
        "s_pack_hh_b32_b16" => |[a, b, ..]| a.right(16) | b.right(16).left(16),
        "s_bitset0_b32" => |[bit, a, ..]| a & !Bits::known(1).shl(bit, 32),
        "s_bitset0_b64" => |[bit, a, ..]| a & !Bits::known(1).shl(bit, 64),
        "s_bitset1_b32" => |[bit, a, ..]| a | Bits::known(1).shl(bit, 32),
        "s_bitset1_b64" => |[bit, a, ..]| a | Bits::known(1).shl(bit, 64),
        "s_bitcmp0_b32" | "s_bitcmp1_b32" => |[a, bit, ..]| a.shr(bit, 32).low(1),
        "s_bitcmp0_b64" | "s_bitcmp1_b64" => |[a, bit, ..]| a.shr(bit, 64).low(1),
        "extract_bits" => |[a, by, mask, _]| a.shr(by, 32) & mask,
        _ => return None,
    })
}

/// The width of a scalar bit field is in bits 22 to 16 of `control`.
fn field(shifted: Bits, control: Bits, cut: fn(Bits, u32) -> Bits) -> Bits {
    control.right(16).steering(7, |width| cut(shifted, width))
}

fn permute_bytes([high, low, selectors, _]: [Bits; 4]) -> Bits {
    let bytes = high.left(32) | low;
    let pick = |selector: u32| match selector {
        0..8 => bytes.right(8 * selector),
        8..12 => bytes.right(16 * (selector - 8) + 15).sign_extended(1),
        12 => Bits::known(0),
        _ => Bits::known(0xff),
    };
    let byte = |shift| selectors.right(shift).steering(8, pick).low(8).left(shift);
    byte(0) | byte(8) | byte(16) | byte(24)
}

/// A bit is known if the table gives the same for every value that the junk may have.
fn look_up([a, b, c, table]: [Bits; 4]) -> Bits {
    let mut possible = [0_u64; 2];
    for row in 0..8 {
        let fits = |input: Bits, bit: u32| {
            input.junk | if row >> bit & 1 == 1 { input.value } else { !input.value }
        };
        possible[(table.value >> row & 1) as usize] |= fits(a, 2) & fits(b, 1) & fits(c, 0);
    }
    Bits { value: possible[1], junk: possible[0] & possible[1] }
}

/// Of integers. `detail` is the sign bit, if they have one.
fn comparison(name: &str) -> Option<Rule> {
    let (relation, kind) = name.get(1..)?.strip_prefix("_cmp_")?.split_once('_')?;
    let detail = match kind.split_at(1) {
        ("u", _) => 0,
        ("i", bits) => 1 << (bits.parse::<u32>().ok()? - 1),
        _ => return None,
    };
    let formula: Formula = match relation {
        "eq" | "ne" => |[a, b, ..]| a.equals(b),
        "lt" | "ge" => |[a, b, _, sign]| (a ^ sign).is_below(b ^ sign),
        "gt" | "le" => |[a, b, _, sign]| (b ^ sign).is_below(a ^ sign),
        _ => return None,
    };
    Some(Rule::Moves { formula, detail })
}

fn difference(a: Bits, b: Bits) -> Bits {
    !(!a + b)
}

fn arithmetic(name: &str) -> Option<Formula> {
    Some(match name {
        "v_add_u16" | "v_add_u32" | "v_add_co_u32" | "v_addc_co_u32" | "v_add3_u32"
        | "s_add_u32" | "s_add_i32" | "s_addc_u32" | "s_add_nc_u64" => |[a, b, c, _]| a + b + c,
        "v_sub_u16" | "v_sub_u32" | "v_sub_co_u32" | "v_subb_co_u32" | "s_sub_u32"
        | "s_sub_i32" | "s_subb_u32" | "s_sub_nc_u64" => |[a, b, c, _]| difference(a, b + c),
        "v_subrev_u16" | "v_subrev_u32" | "v_subrev_co_u32" | "v_subbrev_co_u32" => {
            |[a, b, c, _]| difference(b, a + c)
        }
        "v_xad_u32" => |[a, b, c, _]| (a ^ b) + c,
        "v_add_lshl_u32" => |[a, b, by, _]| (a + b).shl(by, 32),
        "v_lshl_add_u32" => |[a, by, c, _]| a.shl(by, 32) + c,
        "v_lshl_add_u64" => |[a, by, c, _]| a.shl(by, 8) + c,
        "v_mul_lo_u16" | "v_mul_lo_u32" | "v_mad_u16" | "v_mad_u32_u16" | "v_mad_u64_u32"
        | "s_mul_i32" | "s_mul_u64" => |[a, b, c, _]| a * b + c,
        "v_mul_u32_u24" | "v_mad_u32_u24" => |[a, b, c, _]| a.low(24) * b.low(24) + c,
        "v_mul_i32_i24" | "v_mad_i32_i24" => {
            |[a, b, c, _]| a.sign_extended(24) * b.sign_extended(24) + c
        }
        "v_mad_i32_i16" => |[a, b, c, _]| a.sign_extended(16) * b.sign_extended(16) + c,
        "v_mad_i64_i32" => |[a, b, c, _]| a.sign_extended(32) * b.sign_extended(32) + c,
        "v_cvt_f32_ubyte0" => |[a, ..]| a.low(8).smeared(32),
        "v_cvt_f32_ubyte1" => |[a, ..]| a.right(8).low(8).smeared(32),
        "v_cvt_f32_ubyte2" => |[a, ..]| a.right(16).low(8).smeared(32),
        "v_cvt_f32_ubyte3" => |[a, ..]| a.right(24).smeared(32),
        "v_cvt_pkrtz_f16_f32"
        | "v_cvt_pk_f16_f32"
        | "v_cvt_pk_bf16_f32"
        | "v_cvt_pk_i16_i32"
        | "v_cvt_pk_u16_u32" => |[a, b, ..]| a.smeared(16).low(16) | b.smeared(16).left(16),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::alu;
    use crate::isa::{self, Family};
    use crate::registers::{FIRST_TEMPORARY, Operand, Registers, Step, sgpr};

    /// The result and the flag of lane 0, from the emulator's own arithmetic.
    fn run(operation: &Operation, values: [u64; 3]) -> (u64, u64) {
        let mut registers = Registers::new(1);
        registers.reach(2);
        registers.set_word(sgpr::EXEC, 1);
        let is_scalar = operation.name().starts_with("s_");
        let output = if is_scalar { Operand::Sgpr(0) } else { Operand::Vgpr(FIRST_TEMPORARY) };
        let inputs = values.map(Operand::Constant);
        let mut step = Step::new(operation.step_fns[0], output, sgpr::SCC, &inputs);
        step.find_rows(operation.signature.inputs.map(|kind| kind.bits() > 1), true);
        // SAFETY: the first level runs on every processor.
        unsafe { (step.step_fn)(&mut registers, &step) };
        let word = |index: i16| u64::from(registers.row(FIRST_TEMPORARY + index, 0).0[0]);
        let result = if is_scalar { registers.pair(0) } else { word(0) | word(1) << 32 };
        (result, registers.word(sgpr::SCC).into())
    }

    #[test]
    fn a_bit_that_a_formula_calls_known_does_not_change_with_the_junk() {
        let mut random = fastrand::Rng::with_seed(15);
        let names = [Family::Gfx950, Family::Gfx1200].into_iter().flat_map(isa::coverage);
        let mut tried = 0;
        for operation in names.filter_map(|(name, _)| alu::find(name)) {
            let signature = operation.signature;
            let (formula, detail) = match Rule::of(&operation) {
                Rule::Moves { formula, detail } => (formula, detail),
                Rule::Computes(formula) => (formula, 0),
                _ => continue,
            };
            tried += 1;
            for _ in 0..200 {
                let mut inputs = [Bits::known(detail); 4];
                for (input, kind) in inputs[..3].iter_mut().zip(signature.inputs) {
                    let junk = [0, 1, 0xff][random.usize(..3)] << random.u32(..kind.bits().max(1));
                    let value = random.u64(..) >> [0, 40, 61][random.usize(..3)];
                    *input = Bits { value, junk }.low(kind.bits());
                }
                let claimed = formula(inputs);
                let mut sample = || {
                    let vary =
                        |index: usize| inputs[index].value ^ inputs[index].junk & random.u64(..);
                    run(&operation, [0, 1, 2].map(vary))
                };
                let (first, first_flag) = sample();
                let (second, second_flag) = sample();
                let is_sound = match signature.output.bits() {
                    0 => first_flag == second_flag || claimed.may_be_zero_or_not(),
                    bits => Bits::known((first ^ second) & !claimed.junk).low(bits).value == 0,
                };
                assert!(is_sound, "{} of {inputs:x?} gave {claimed:x?}", operation.name());
            }
        }
        assert!(tried > 300, "only {tried} operations have a formula");
    }
}
