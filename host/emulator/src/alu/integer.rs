//! Vector integer operations. A `bool` argument or result is a lane's bit of a mask.

use super::{Operation, operations};

#[inline(always)]
pub(super) fn add_carry(a: u32, b: u32, carry: bool) -> (u32, bool) {
    let sum = a.wrapping_add(b).wrapping_add(carry.into());
    (sum, (sum < a) | (carry & (sum == a)))
}

#[inline(always)]
pub(super) fn subtract_borrow(a: u32, b: u32, borrow: bool) -> (u32, bool) {
    (a.wrapping_sub(b).wrapping_sub(borrow.into()), (a < b) | (borrow & (a == b)))
}

/// A search for a bit gives all ones when there is none.
#[inline(always)]
pub(super) fn or_none(count: u32, bits: u32) -> u32 {
    if count == bits { u32::MAX } else { count }
}

#[inline(always)]
pub(super) fn first_unlike_sign(a: i32) -> u32 {
    or_none((a ^ a >> 31).leading_zeros(), 32)
}

#[inline(always)]
pub(super) fn next_random(a: u32) -> u32 {
    (a << 1) ^ ((a >> 31) * 197)
}

#[inline(always)]
fn saturate((value, carried): (u32, bool), limit: u32) -> (u32, bool) {
    (if carried { limit } else { value }, carried)
}

#[inline(always)]
fn fit_u32(value: i64) -> u32 {
    value.clamp(0, u32::MAX.into()) as u32
}

#[inline(always)]
fn fit_i32(value: i64) -> i32 {
    value.clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

#[inline(always)]
pub(super) fn fit_u16(value: u32) -> u16 {
    value.min(u16::MAX.into()) as u16
}

#[inline(always)]
pub(super) fn fit_i16(value: i32) -> i16 {
    value.clamp(i16::MIN.into(), i16::MAX.into()) as i16
}

#[inline(always)]
fn product<T: Into<i64>>(a: T, b: T) -> i64 {
    a.into().wrapping_mul(b.into())
}

#[inline(always)]
fn u24(a: u32) -> u32 {
    a & 0xff_ffff
}

#[inline(always)]
fn i24(a: i32) -> i32 {
    a << 8 >> 8
}

#[inline(always)]
fn median<T: Ord + Copy>(a: T, b: T, c: T) -> T {
    a.min(b).max(a.max(b).min(c))
}

#[inline(always)]
fn signed_field(a: i32, offset: u32, width: u32) -> i32 {
    let spare = 32 - (width & 31);
    if spare == 32 { 0 } else { a.wrapping_shr(offset) << spare >> spare }
}

#[inline(always)]
fn joined(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

#[inline(always)]
fn permute_bytes(high: u32, low: u32, selectors: u32) -> u32 {
    let mut bytes = 0;
    for shift in [0, 8, 16, 24] {
        let selector = selectors >> shift & 255;
        let byte = if selector & 4 != 0 { high } else { low } >> (8 * (selector & 3));
        // From 8 to 11 it is the sign of a half.
        let halves = if selector & 2 != 0 { high } else { low };
        let sign = ((halves << (16 * (!selector & 1))).cast_signed() >> 31).cast_unsigned();
        let special = if selector < 12 { sign } else { 0_u32.wrapping_sub((selector > 12).into()) };
        bytes |= (if selector < 8 { byte } else { special } & 255) << shift;
    }
    bytes
}

#[inline(always)]
fn element(packed: u32, index: u32, bits: u32, signed: bool) -> i32 {
    let top = packed << (32 - (index + 1) * bits);
    if signed { top.cast_signed() >> (32 - bits) } else { (top >> (32 - bits)).cast_signed() }
}

#[inline(always)]
fn dot(a: u32, b: u32, bits: u32, [a_signed, b_signed]: [bool; 2], sum: impl Into<i64>) -> i64 {
    let mut wide = sum.into();
    let mut narrow = 0;
    let mut index = 0;
    while index < 32 / bits {
        let [a, b] = [element(a, index, bits, a_signed), element(b, index, bits, b_signed)];
        // Only the products of 16 bits may not fit a word, and words vectorise better.
        if bits == 16 {
            wide += product(a, b)
        } else {
            narrow += a * b
        }
        index += 1;
    }
    wide + i64::from(narrow)
}

/// The sum of absolute differences. `masked` leaves out the elements whose reference is zero.
#[inline(always)]
fn sad(a: u32, reference: u32, bits: u32, masked: bool) -> u32 {
    let mut sum = 0;
    let mut index = 0;
    while index < 32 / bits {
        let [a, b] = [element(a, index, bits, false), element(reference, index, bits, false)];
        sum += if masked && b == 0 { 0 } else { a.abs_diff(b) };
        index += 1;
    }
    sum
}

fn quad_sad(a: u64, reference: u32, sums: u64, masked: bool, fit: fn(u32) -> u16) -> u64 {
    let window = |index: u32| {
        let sum = sad((a >> (8 * index)) as u32, reference, 8, masked);
        u64::from(fit(sum + u32::from((sums >> (16 * index)) as u16))) << (16 * index)
    };
    (0..4).map(window).sum()
}

/// Each byte is rounded up if bit 0 of its byte of `rounding` is set.
#[inline(always)]
fn average_bytes(a: u32, b: u32, rounding: u32) -> u32 {
    (a & b) + ((a ^ b) >> 1 & 0x7f7f_7f7f) + ((a ^ b) & rounding & 0x0101_0101)
}

#[inline(always)]
fn pack_bytes(low: i32, high: i32, least: i32) -> u16 {
    (low.clamp(least, least + 255) & 255 | high.clamp(least, least + 255) << 8) as u16
}

/// The flag is bit 64 of the exact sum.
#[inline(always)]
fn signed_mad(a: i32, b: i32, c: i64) -> (i64, bool) {
    let (sum, overflowed) = product(a, b).overflowing_add(c);
    (sum, (sum < 0) != overflowed)
}

const UNSIGNED: [bool; 2] = [false, false];
const SIGNED: [bool; 2] = [true, true];
const FIRST_SIGNED: [bool; 2] = [true, false];

pub(super) const ALL: &[Operation] = operations! {
    vector "v_mov_b32 v_accvgpr_mov_b32 v_accvgpr_read_b32 v_accvgpr_write_b32", |a: u32| a;
    vector "v_mov_b64", |a: u64| a;
    vector "v_cndmask_b32", |a: u32, b: u32, take_b: bool| if take_b { b } else { a };
    vector "v_not_b32", |a: u32| !a;
    vector "v_and_b32", |a: u32, b: u32| a & b;
    vector "v_or_b32", |a: u32, b: u32| a | b;
    vector "v_xor_b32", |a: u32, b: u32| a ^ b;
    vector "v_xnor_b32", |a: u32, b: u32| !(a ^ b);
    vector "v_or3_b32", |a: u32, b: u32, c: u32| a | b | c;
    vector "v_xor3_b32", |a: u32, b: u32, c: u32| a ^ b ^ c;
    vector "v_and_or_b32", |a: u32, b: u32, c: u32| a & b | c;
    vector "v_bfi_b32", |mask: u32, a: u32, b: u32| mask & a | !mask & b;

    vector "v_lshlrev_b32", |shift: u32, a: u32| a.wrapping_shl(shift);
    vector "v_lshrrev_b32", |shift: u32, a: u32| a.wrapping_shr(shift);
    vector "v_ashrrev_i32", |shift: u32, a: i32| a.wrapping_shr(shift);
    vector "v_lshlrev_b64", |shift: u32, a: u64| a.wrapping_shl(shift);
    vector "v_lshrrev_b64", |shift: u32, a: u64| a.wrapping_shr(shift);
    vector "v_ashrrev_i64", |shift: u32, a: i64| a.wrapping_shr(shift);
    vector "v_lshl_or_b32", |a: u32, shift: u32, c: u32| a.wrapping_shl(shift) | c;
    vector "v_bfe_u32", |a: u32, offset: u32, width: u32| a.wrapping_shr(offset) & (1_u32.wrapping_shl(width) - 1);
    vector "v_bfe_i32", |a: i32, offset: u32, width: u32| signed_field(a, offset, width);
    vector "v_alignbit_b32", |high: u32, low: u32, shift: u32| (joined(high, low) >> (shift & 31)) as u32;
    vector "v_alignbyte_b32", |high: u32, low: u32, bytes: u32| (joined(high, low) >> (8 * (bytes & 3))) as u32;
    vector "v_bfm_b32", |width: u32, offset: u32| (1_u32.wrapping_shl(width) - 1).wrapping_shl(offset);
    vector "v_perm_b32", |high: u32, low: u32, selectors: u32| permute_bytes(high, low, selectors);
    vector "v_bfrev_b32", |a: u32| a.reverse_bits();
    vector "v_bcnt_u32_b32", |a: u32, sum: u32| a.count_ones().wrapping_add(sum);
    vector "v_ffbh_u32 v_clz_i32_u32", |a: u32| or_none(a.leading_zeros(), 32);
    vector "v_ffbl_b32 v_ctz_i32_b32", |a: u32| or_none(a.trailing_zeros(), 32);
    vector "v_ffbh_i32 v_cls_i32", |a: i32| first_unlike_sign(a);
    vector "v_prng_b32", |a: u32| next_random(a);

    vector "v_add_u32 v_add_nc_u32 v_add_i32 v_add_nc_i32", |a: u32, b: u32| a.wrapping_add(b);
    vector "v_sub_u32 v_sub_nc_u32 v_sub_i32 v_sub_nc_i32", |a: u32, b: u32| a.wrapping_sub(b);
    vector "v_subrev_u32 v_subrev_nc_u32", |a: u32, b: u32| b.wrapping_sub(a);
    vector "v_add_co_u32", |a: u32, b: u32| add_carry(a, b, false);
    vector "v_sub_co_u32", |a: u32, b: u32| subtract_borrow(a, b, false);
    vector "v_subrev_co_u32", |a: u32, b: u32| subtract_borrow(b, a, false);
    vector "v_addc_co_u32 v_add_co_ci_u32", |a: u32, b: u32, carry: bool| add_carry(a, b, carry);
    vector "v_subb_co_u32 v_sub_co_ci_u32", |a: u32, b: u32, borrow: bool| subtract_borrow(a, b, borrow);
    vector "v_subbrev_co_u32 v_subrev_co_ci_u32", |a: u32, b: u32, borrow: bool| subtract_borrow(b, a, borrow);
    vector "v_add3_u32", |a: u32, b: u32, c: u32| a.wrapping_add(b).wrapping_add(c);
    vector "v_xad_u32", |a: u32, b: u32, c: u32| (a ^ b).wrapping_add(c);
    vector "v_add_lshl_u32", |a: u32, b: u32, shift: u32| a.wrapping_add(b).wrapping_shl(shift);
    vector "v_lshl_add_u32", |a: u32, shift: u32, c: u32| a.wrapping_shl(shift).wrapping_add(c);
    vector "v_lshl_add_u64", |a: u64, shift: u32, c: u64| (a << (shift & 7)).wrapping_add(c);
    vector "v_add_u32:clamp v_add_nc_u32:clamp", |a: u32, b: u32| a.saturating_add(b);
    vector "v_sub_u32:clamp v_sub_nc_u32:clamp", |a: u32, b: u32| a.saturating_sub(b);
    vector "v_subrev_u32:clamp v_subrev_nc_u32:clamp", |a: u32, b: u32| b.saturating_sub(a);
    vector "v_add_i32:clamp v_add_nc_i32:clamp", |a: i32, b: i32| a.saturating_add(b);
    vector "v_sub_i32:clamp v_sub_nc_i32:clamp", |a: i32, b: i32| a.saturating_sub(b);
    rare "v_add_co_u32:clamp", |a: u32, b: u32| saturate(a.overflowing_add(b), u32::MAX);
    rare "v_sub_co_u32:clamp", |a: u32, b: u32| saturate(a.overflowing_sub(b), 0);
    rare "v_subrev_co_u32:clamp", |a: u32, b: u32| saturate(b.overflowing_sub(a), 0);
    rare "v_addc_co_u32:clamp v_add_co_ci_u32:clamp", |a: u32, b: u32, c: bool| saturate(add_carry(a, b, c), u32::MAX);
    rare "v_subb_co_u32:clamp v_sub_co_ci_u32:clamp", |a: u32, b: u32, c: bool| saturate(subtract_borrow(a, b, c), 0);
    rare "v_subbrev_co_u32:clamp v_subrev_co_ci_u32:clamp", |a: u32, b: u32, c: bool| saturate(subtract_borrow(b, a, c), 0);

    vector "v_mul_lo_u32 v_mul_lo_i32", |a: u32, b: u32| a.wrapping_mul(b);
    vector "v_mul_hi_u32", |a: u32, b: u32| (product(a, b) >> 32) as u32;
    vector "v_mul_hi_i32", |a: i32, b: i32| (product(a, b) >> 32) as u32;
    vector "v_mul_u32_u24", |a: u32, b: u32| u24(a).wrapping_mul(u24(b));
    vector "v_mul_i32_i24", |a: i32, b: i32| i24(a).wrapping_mul(i24(b));
    vector "v_mad_u32_u24", |a: u32, b: u32, c: u32| u24(a).wrapping_mul(u24(b)).wrapping_add(c);
    vector "v_mad_i32_i24", |a: i32, b: i32, c: i32| i24(a).wrapping_mul(i24(b)).wrapping_add(c);
    vector "v_mad_u64_u32 v_mad_co_u64_u32", |a: u32, b: u32, c: u64| {
        let sum = (product(a, b) as u64).wrapping_add(c);
        (sum, sum < c)
    };
    vector "v_mad_i64_i32 v_mad_co_i64_i32", |a: i32, b: i32, c: i64| signed_mad(a, b, c);
    vector "v_mul_hi_u32_u24", |a: u32, b: u32| (product(u24(a), u24(b)) >> 32) as u32;
    vector "v_mul_hi_i32_i24", |a: i32, b: i32| (product(i24(a), i24(b)) >> 32) as u32;
    vector "v_mad_u32_u16", |a: u16, b: u16, c: u32| (product(a, b) as u32).wrapping_add(c);
    vector "v_mad_i32_i16", |a: i16, b: i16, c: u32| (product(a, b) as u32).wrapping_add(c);
    rare "v_mul_u32_u24:clamp", |a: u32, b: u32| fit_u32(product(u24(a), u24(b)));
    rare "v_mul_i32_i24:clamp", |a: i32, b: i32| fit_i32(product(i24(a), i24(b)));
    rare "v_mad_u32_u24:clamp", |a: u32, b: u32, c: u32| fit_u32(product(u24(a), u24(b)) + i64::from(c));
    rare "v_mad_i32_i24:clamp", |a: i32, b: i32, c: i32| fit_i32(product(i24(a), i24(b)) + i64::from(c));
    rare "v_mad_u32_u16:clamp", |a: u16, b: u16, c: u32| fit_u32(product(a, b) + i64::from(c));
    rare "v_mad_i32_i16:clamp", |a: i16, b: i16, c: i32| fit_i32(product(a, b) + i64::from(c));

    vector "v_min_u32", |a: u32, b: u32| a.min(b);
    vector "v_max_u32", |a: u32, b: u32| a.max(b);
    vector "v_min_i32", |a: i32, b: i32| a.min(b);
    vector "v_max_i32", |a: i32, b: i32| a.max(b);
    vector "v_min3_u32", |a: u32, b: u32, c: u32| a.min(b).min(c);
    vector "v_max3_u32", |a: u32, b: u32, c: u32| a.max(b).max(c);
    vector "v_med3_u32", |a: u32, b: u32, c: u32| median(a, b, c);
    vector "v_minmax_u32", |a: u32, b: u32, c: u32| a.min(b).max(c);
    vector "v_maxmin_u32", |a: u32, b: u32, c: u32| a.max(b).min(c);
    vector "v_min3_i32", |a: i32, b: i32, c: i32| a.min(b).min(c);
    vector "v_max3_i32", |a: i32, b: i32, c: i32| a.max(b).max(c);
    vector "v_med3_i32", |a: i32, b: i32, c: i32| median(a, b, c);
    vector "v_minmax_i32", |a: i32, b: i32, c: i32| a.min(b).max(c);
    vector "v_maxmin_i32", |a: i32, b: i32, c: i32| a.max(b).min(c);

    vector "v_mov_b16", |a: u16| a;
    vector "v_cndmask_b16", |a: u16, b: u16, take_b: bool| if take_b { b } else { a };
    vector "v_not_b16", |a: u16| !a;
    vector "v_and_b16", |a: u16, b: u16| a & b;
    vector "v_or_b16", |a: u16, b: u16| a | b;
    vector "v_xor_b16", |a: u16, b: u16| a ^ b;
    vector "v_lshlrev_b16", |shift: u16, a: u16| a << (shift & 15);
    vector "v_lshrrev_b16", |shift: u16, a: u16| a >> (shift & 15);
    vector "v_ashrrev_i16", |shift: u16, a: i16| a >> (shift & 15);
    vector "v_add_u16 v_add_nc_u16 v_add_i16 v_add_nc_i16", |a: u16, b: u16| a.wrapping_add(b);
    vector "v_sub_u16 v_sub_nc_u16 v_sub_i16 v_sub_nc_i16", |a: u16, b: u16| a.wrapping_sub(b);
    vector "v_subrev_u16", |a: u16, b: u16| b.wrapping_sub(a);
    vector "v_mul_lo_u16", |a: u16, b: u16| a.wrapping_mul(b);
    vector "v_mad_u16 v_mad_i16 v_mad_legacy_u16 v_mad_legacy_i16", |a: u16, b: u16, c: u16| a.wrapping_mul(b).wrapping_add(c);
    vector "v_add_u16:clamp v_add_nc_u16:clamp", |a: u16, b: u16| a.saturating_add(b);
    vector "v_add_i16:clamp v_add_nc_i16:clamp", |a: i16, b: i16| a.saturating_add(b);
    vector "v_sub_u16:clamp v_sub_nc_u16:clamp", |a: u16, b: u16| a.saturating_sub(b);
    vector "v_sub_i16:clamp v_sub_nc_i16:clamp", |a: i16, b: i16| a.saturating_sub(b);
    vector "v_subrev_u16:clamp", |a: u16, b: u16| b.saturating_sub(a);
    vector "v_mad_u16:clamp v_mad_legacy_u16:clamp", |a: u16, b: u16, c: u16| fit_u16(u32::from(a) * u32::from(b) + u32::from(c));
    vector "v_mad_i16:clamp v_mad_legacy_i16:clamp", |a: i16, b: i16, c: i16| fit_i16(i32::from(a) * i32::from(b) + i32::from(c));
    vector "v_min_u16", |a: u16, b: u16| a.min(b);
    vector "v_max_u16", |a: u16, b: u16| a.max(b);
    vector "v_min_i16", |a: i16, b: i16| a.min(b);
    vector "v_max_i16", |a: i16, b: i16| a.max(b);
    vector "v_min3_u16", |a: u16, b: u16, c: u16| a.min(b).min(c);
    vector "v_max3_u16", |a: u16, b: u16, c: u16| a.max(b).max(c);
    vector "v_med3_u16", |a: u16, b: u16, c: u16| median(a, b, c);
    vector "v_min3_i16", |a: i16, b: i16, c: i16| a.min(b).min(c);
    vector "v_max3_i16", |a: i16, b: i16, c: i16| a.max(b).max(c);
    vector "v_med3_i16", |a: i16, b: i16, c: i16| median(a, b, c);

    vector "v_sat_pk_u8_i16", |a: i32| pack_bytes((a as i16).into(), a >> 16, 0);
    vector "v_ashr_pk_u8_i32", |a: i32, b: i32, shift: u32| pack_bytes(a.wrapping_shr(shift), b.wrapping_shr(shift), 0);
    vector "v_ashr_pk_i8_i32", |a: i32, b: i32, shift: u32| pack_bytes(a.wrapping_shr(shift), b.wrapping_shr(shift), -128);
    vector "v_lerp_u8", |a: u32, b: u32, rounding: u32| average_bytes(a, b, rounding);
    vector "v_sad_u8", |a: u32, b: u32, c: u32| sad(a, b, 8, false).wrapping_add(c);
    rare "v_sad_hi_u8", |a: u32, b: u32, c: u32| (sad(a, b, 8, false) << 16).wrapping_add(c);
    vector "v_sad_u16", |a: u32, b: u32, c: u32| sad(a, b, 16, false).wrapping_add(c);
    vector "v_sad_u32", |a: u32, b: u32, c: u32| a.abs_diff(b).wrapping_add(c);
    vector "v_msad_u8", |a: u32, b: u32, c: u32| sad(a, b, 8, true).wrapping_add(c);
    rare "v_sad_u8:clamp", |a: u32, b: u32, c: u32| sad(a, b, 8, false).saturating_add(c);
    rare "v_sad_hi_u8:clamp", |a: u32, b: u32, c: u32| (sad(a, b, 8, false) << 16).saturating_add(c);
    rare "v_sad_u16:clamp", |a: u32, b: u32, c: u32| sad(a, b, 16, false).saturating_add(c);
    rare "v_sad_u32:clamp", |a: u32, b: u32, c: u32| a.abs_diff(b).saturating_add(c);
    rare "v_msad_u8:clamp", |a: u32, b: u32, c: u32| sad(a, b, 8, true).saturating_add(c);
    rare "v_qsad_pk_u16_u8", |a: u64, b: u32, c: u64| quad_sad(a, b, c, false, |sum| sum as u16);
    rare "v_mqsad_pk_u16_u8", |a: u64, b: u32, c: u64| quad_sad(a, b, c, true, |sum| sum as u16);
    rare "v_qsad_pk_u16_u8:clamp", |a: u64, b: u32, c: u64| quad_sad(a, b, c, false, fit_u16);
    rare "v_mqsad_pk_u16_u8:clamp", |a: u64, b: u32, c: u64| quad_sad(a, b, c, true, fit_u16);

    vector "v_dot2_u32_u16", |a: u32, b: u32, c: u32| dot(a, b, 16, UNSIGNED, c) as u32;
    vector "v_dot4_u32_u8", |a: u32, b: u32, c: u32| dot(a, b, 8, UNSIGNED, c) as u32;
    vector "v_dot8_u32_u4", |a: u32, b: u32, c: u32| dot(a, b, 4, UNSIGNED, c) as u32;
    vector "v_dot2_i32_i16 v_dot2c_i32_i16", |a: u32, b: u32, c: i32| dot(a, b, 16, SIGNED, c) as u32;
    vector "v_dot4_i32_i8 v_dot4c_i32_i8", |a: u32, b: u32, c: i32| dot(a, b, 8, SIGNED, c) as u32;
    vector "v_dot8_i32_i4 v_dot8c_i32_i4", |a: u32, b: u32, c: i32| dot(a, b, 4, SIGNED, c) as u32;
    vector "dot4_mixed", |a: u32, b: u32, c: i32| dot(a, b, 8, FIRST_SIGNED, c) as u32;
    vector "dot8_mixed", |a: u32, b: u32, c: i32| dot(a, b, 4, FIRST_SIGNED, c) as u32;
    vector "v_dot2_u32_u16:clamp", |a: u32, b: u32, c: u32| fit_u32(dot(a, b, 16, UNSIGNED, c));
    vector "v_dot4_u32_u8:clamp", |a: u32, b: u32, c: u32| fit_u32(dot(a, b, 8, UNSIGNED, c));
    vector "v_dot8_u32_u4:clamp", |a: u32, b: u32, c: u32| fit_u32(dot(a, b, 4, UNSIGNED, c));
    vector "v_dot2_i32_i16:clamp", |a: u32, b: u32, c: i32| fit_i32(dot(a, b, 16, SIGNED, c));
    vector "v_dot4_i32_i8:clamp", |a: u32, b: u32, c: i32| fit_i32(dot(a, b, 8, SIGNED, c));
    vector "v_dot8_i32_i4:clamp", |a: u32, b: u32, c: i32| fit_i32(dot(a, b, 4, SIGNED, c));
    vector "dot4_mixed:clamp", |a: u32, b: u32, c: i32| fit_i32(dot(a, b, 8, FIRST_SIGNED, c));
    vector "dot8_mixed:clamp", |a: u32, b: u32, c: i32| fit_i32(dot(a, b, 4, FIRST_SIGNED, c));
};
