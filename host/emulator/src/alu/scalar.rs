//! Scalar integer operations. A `bool` argument is SCC, and so is a `bool` result.

use super::integer::{add_carry, first_unlike_sign, or_none, subtract_borrow};
use super::value::Value;
use super::{Operation, operations};

#[inline(always)]
fn tested<V: Value>(value: V) -> (V, bool) {
    (value, value.raw() != 0)
}

/// The field whose offset is in the low bits of `control`, and whose width is in bits 22 to 16.
fn field(value: i128, bits: u32, control: u32, signed: bool) -> i128 {
    let spare = 128 - (control >> 16 & 0x7f);
    let top = (value >> (control & (bits - 1))).unbounded_shl(spare);
    if signed { top.unbounded_shr(spare) } else { (top as u128).unbounded_shr(spare) as i128 }
}

fn shift_add(a: u32, shift: u32, b: u32) -> (u32, bool) {
    let sum = (u64::from(a) << shift) + u64::from(b);
    (sum as u32, sum >> 32 != 0)
}

/// Puts `bits` at `stride` times the number of each group of four that has a bit set.
fn per_quad(mask: u64, bits: u64, stride: u32) -> u64 {
    (0..16).filter(|quad| mask >> (4 * quad) & 15 != 0).map(|quad| bits << (stride * quad)).sum()
}

pub(super) const ALL: &[Operation] = operations! {
    scalar "s_mov_b32 s_movk_i32", |a: u32| a;
    scalar "s_mov_b64", |a: u64| a;
    scalar "s_cselect_b32 s_cmov_b32 s_cmovk_i32", |a: u32, b: u32, scc: bool| if scc { a } else { b };
    scalar "s_cselect_b64 s_cmov_b64", |a: u64, b: u64, scc: bool| if scc { a } else { b };

    scalar "s_add_u32 s_add_co_u32", |a: u32, b: u32| a.overflowing_add(b);
    scalar "s_sub_u32 s_sub_co_u32", |a: u32, b: u32| a.overflowing_sub(b);
    scalar "s_add_i32 s_add_co_i32 s_addk_i32 s_addk_co_i32", |a: i32, b: i32| a.overflowing_add(b);
    scalar "s_sub_i32 s_sub_co_i32", |a: i32, b: i32| a.overflowing_sub(b);
    scalar "s_addc_u32 s_add_co_ci_u32", |a: u32, b: u32, scc: bool| add_carry(a, b, scc);
    scalar "s_subb_u32 s_sub_co_ci_u32", |a: u32, b: u32, scc: bool| subtract_borrow(a, b, scc);
    scalar "s_add_nc_u64", |a: u64, b: u64| a.wrapping_add(b);
    scalar "s_sub_nc_u64", |a: u64, b: u64| a.wrapping_sub(b);
    scalar "s_mul_i32 s_mulk_i32", |a: i32, b: i32| a.wrapping_mul(b);
    scalar "s_mul_u64", |a: u64, b: u64| a.wrapping_mul(b);
    scalar "s_mul_hi_u32", |a: u32, b: u32| ((u64::from(a) * u64::from(b)) >> 32) as u32;
    scalar "s_mul_hi_i32", |a: i32, b: i32| ((i64::from(a) * i64::from(b)) >> 32) as i32;
    scalar "s_lshl1_add_u32", |a: u32, b: u32| shift_add(a, 1, b);
    scalar "s_lshl2_add_u32", |a: u32, b: u32| shift_add(a, 2, b);
    scalar "s_lshl3_add_u32", |a: u32, b: u32| shift_add(a, 3, b);
    scalar "s_lshl4_add_u32", |a: u32, b: u32| shift_add(a, 4, b);
    scalar "s_min_i32", |a: i32, b: i32| (a.min(b), a < b);
    scalar "s_min_u32", |a: u32, b: u32| (a.min(b), a < b);
    scalar "s_max_i32", |a: i32, b: i32| (a.max(b), a >= b);
    scalar "s_max_u32", |a: u32, b: u32| (a.max(b), a >= b);
    scalar "s_abs_i32", |a: i32| tested(a.wrapping_abs());
    scalar "s_absdiff_i32", |a: i32, b: i32| tested(a.wrapping_sub(b).wrapping_abs());

    scalar "s_not_b32", |a: u32| tested(!a);
    scalar "s_not_b64", |a: u64| tested(!a);
    scalar "s_and_b32", |a: u32, b: u32| tested(a & b);
    scalar "s_and_b64", |a: u64, b: u64| tested(a & b);
    scalar "s_or_b32", |a: u32, b: u32| tested(a | b);
    scalar "s_or_b64", |a: u64, b: u64| tested(a | b);
    scalar "s_xor_b32", |a: u32, b: u32| tested(a ^ b);
    scalar "s_xor_b64", |a: u64, b: u64| tested(a ^ b);
    scalar "s_nand_b32", |a: u32, b: u32| tested(!(a & b));
    scalar "s_nand_b64", |a: u64, b: u64| tested(!(a & b));
    scalar "s_nor_b32", |a: u32, b: u32| tested(!(a | b));
    scalar "s_nor_b64", |a: u64, b: u64| tested(!(a | b));
    scalar "s_xnor_b32", |a: u32, b: u32| tested(!(a ^ b));
    scalar "s_xnor_b64", |a: u64, b: u64| tested(!(a ^ b));
    scalar "s_andn2_b32 s_and_not1_b32 s_andn2_wrexec_b32 s_and_not1_wrexec_b32", |a: u32, b: u32| tested(a & !b);
    scalar "s_andn2_b64 s_and_not1_b64 s_andn2_wrexec_b64 s_and_not1_wrexec_b64", |a: u64, b: u64| tested(a & !b);
    scalar "s_andn1_wrexec_b32 s_and_not0_wrexec_b32", |a: u32, b: u32| tested(!a & b);
    scalar "s_andn1_wrexec_b64 s_and_not0_wrexec_b64", |a: u64, b: u64| tested(!a & b);
    scalar "s_orn2_b32 s_or_not1_b32", |a: u32, b: u32| tested(a | !b);
    scalar "s_orn2_b64 s_or_not1_b64", |a: u64, b: u64| tested(a | !b);

    save_exec "s_and_saveexec_b32", |a: u32, exec: u32| a & exec;
    save_exec "s_and_saveexec_b64", |a: u64, exec: u64| a & exec;
    save_exec "s_or_saveexec_b32", |a: u32, exec: u32| a | exec;
    save_exec "s_or_saveexec_b64", |a: u64, exec: u64| a | exec;
    save_exec "s_xor_saveexec_b32", |a: u32, exec: u32| a ^ exec;
    save_exec "s_xor_saveexec_b64", |a: u64, exec: u64| a ^ exec;
    save_exec "s_nand_saveexec_b32", |a: u32, exec: u32| !(a & exec);
    save_exec "s_nand_saveexec_b64", |a: u64, exec: u64| !(a & exec);
    save_exec "s_nor_saveexec_b32", |a: u32, exec: u32| !(a | exec);
    save_exec "s_nor_saveexec_b64", |a: u64, exec: u64| !(a | exec);
    save_exec "s_xnor_saveexec_b32", |a: u32, exec: u32| !(a ^ exec);
    save_exec "s_xnor_saveexec_b64", |a: u64, exec: u64| !(a ^ exec);
    save_exec "s_andn1_saveexec_b32 s_and_not0_saveexec_b32", |a: u32, exec: u32| !a & exec;
    save_exec "s_andn1_saveexec_b64 s_and_not0_saveexec_b64", |a: u64, exec: u64| !a & exec;
    save_exec "s_andn2_saveexec_b32 s_and_not1_saveexec_b32", |a: u32, exec: u32| a & !exec;
    save_exec "s_andn2_saveexec_b64 s_and_not1_saveexec_b64", |a: u64, exec: u64| a & !exec;
    save_exec "s_orn1_saveexec_b32 s_or_not0_saveexec_b32", |a: u32, exec: u32| !a | exec;
    save_exec "s_orn1_saveexec_b64 s_or_not0_saveexec_b64", |a: u64, exec: u64| !a | exec;
    save_exec "s_orn2_saveexec_b32 s_or_not1_saveexec_b32", |a: u32, exec: u32| a | !exec;
    save_exec "s_orn2_saveexec_b64 s_or_not1_saveexec_b64", |a: u64, exec: u64| a | !exec;

    scalar "s_lshl_b32", |a: u32, shift: u32| tested(a.wrapping_shl(shift));
    scalar "s_lshl_b64", |a: u64, shift: u32| tested(a.wrapping_shl(shift));
    scalar "s_lshr_b32", |a: u32, shift: u32| tested(a.wrapping_shr(shift));
    scalar "s_lshr_b64", |a: u64, shift: u32| tested(a.wrapping_shr(shift));
    scalar "s_ashr_i32", |a: i32, shift: u32| tested(a.wrapping_shr(shift));
    scalar "s_ashr_i64", |a: i64, shift: u32| tested(a.wrapping_shr(shift));
    scalar "s_bfm_b32", |width: u32, offset: u32| (1_u32.wrapping_shl(width) - 1).wrapping_shl(offset);
    scalar "s_bfm_b64", |width: u32, offset: u32| (1_u64.wrapping_shl(width) - 1).wrapping_shl(offset);
    scalar "s_bfe_u32", |a: u32, control: u32| tested(field(a.into(), 32, control, false) as u32);
    scalar "s_bfe_i32", |a: i32, control: u32| tested(field(a.into(), 32, control, true) as u32);
    scalar "s_bfe_u64", |a: u64, control: u32| tested(field(a.into(), 64, control, false) as u64);
    scalar "s_bfe_i64", |a: i64, control: u32| tested(field(a.into(), 64, control, true) as u64);
    scalar "s_sext_i32_i8", |a: u32| i32::from(a as i8);
    scalar "s_sext_i32_i16", |a: u32| i32::from(a as i16);
    scalar "s_pack_ll_b32_b16", |a: u32, b: u32| a & 0xffff | b << 16;
    scalar "s_pack_lh_b32_b16", |a: u32, b: u32| a & 0xffff | b & 0xffff_0000;
    scalar "s_pack_hl_b32_b16", |a: u32, b: u32| a >> 16 | b << 16;
    scalar "s_pack_hh_b32_b16", |a: u32, b: u32| a >> 16 | b & 0xffff_0000;

    scalar "s_bitset0_b32", |bit: u32, old: u32| old & !1_u32.wrapping_shl(bit);
    scalar "s_bitset0_b64", |bit: u32, old: u64| old & !1_u64.wrapping_shl(bit);
    scalar "s_bitset1_b32", |bit: u32, old: u32| old | 1_u32.wrapping_shl(bit);
    scalar "s_bitset1_b64", |bit: u32, old: u64| old | 1_u64.wrapping_shl(bit);
    scalar "s_bitcmp0_b32", |a: u32, bit: u32| a.wrapping_shr(bit) & 1 == 0;
    scalar "s_bitcmp0_b64", |a: u64, bit: u32| a.wrapping_shr(bit) & 1 == 0;
    scalar "s_bitcmp1_b32", |a: u32, bit: u32| a.wrapping_shr(bit) & 1 == 1;
    scalar "s_bitcmp1_b64", |a: u64, bit: u32| a.wrapping_shr(bit) & 1 == 1;
    scalar "s_brev_b32", |a: u32| a.reverse_bits();
    scalar "s_brev_b64", |a: u64| a.reverse_bits();
    scalar "s_bcnt0_i32_b32", |a: u32| tested(a.count_zeros());
    scalar "s_bcnt0_i32_b64", |a: u64| tested(a.count_zeros());
    scalar "s_bcnt1_i32_b32", |a: u32| tested(a.count_ones());
    scalar "s_bcnt1_i32_b64", |a: u64| tested(a.count_ones());
    scalar "s_ff0_i32_b32", |a: u32| or_none(a.trailing_ones(), 32);
    scalar "s_ff0_i32_b64", |a: u64| or_none(a.trailing_ones(), 64);
    scalar "s_ff1_i32_b32 s_ctz_i32_b32", |a: u32| or_none(a.trailing_zeros(), 32);
    scalar "s_ff1_i32_b64 s_ctz_i32_b64", |a: u64| or_none(a.trailing_zeros(), 64);
    scalar "s_flbit_i32_b32 s_clz_i32_u32", |a: u32| or_none(a.leading_zeros(), 32);
    scalar "s_flbit_i32_b64 s_clz_i32_u64", |a: u64| or_none(a.leading_zeros(), 64);
    scalar "s_flbit_i32 s_cls_i32", |a: i32| first_unlike_sign(a);
    scalar "s_flbit_i32_i64 s_cls_i32_i64", |a: i64| or_none((a ^ a >> 63).leading_zeros(), 64);
    scalar "s_bitreplicate_b64_b32", |a: u32| (0..32).map(|bit| (u64::from(a >> bit & 1) * 3) << (2 * bit)).sum::<u64>();
    scalar "s_wqm_b32", |a: u32| tested(per_quad(a.into(), 15, 4) as u32);
    scalar "s_wqm_b64", |a: u64| tested(per_quad(a, 15, 4));
    scalar "s_quadmask_b32", |a: u32| tested(per_quad(a.into(), 1, 1) as u32);
    scalar "s_quadmask_b64", |a: u64| tested(per_quad(a, 1, 1));

    scalar "is_zero_b32", |a: u32| u32::from(a == 0);
    scalar "is_zero_b64", |a: u64| u32::from(a == 0);
    scalar "extract_bits", |a: u32, shift: u32, mask: u32| a >> shift & mask;
    scalar "count_bits_b32", |a: u32| a.count_ones();
    scalar "count_bits_b64", |a: u64| a.count_ones();
    scalar "mask_if_bit", |mask: u64, a: u32, bit: u32| mask * u64::from(a >> bit & 1);
    scalar "test_bit", |a: u32, bit: u32| a.wrapping_shr(bit) & 1;
    scalar "insert_bits", |old: u32, new: u32, mask: u32| old & !mask | new << mask.trailing_zeros() & mask;
    scalar "add_offset", |base: u64, offset: u32| base.wrapping_add(offset.into());
};
