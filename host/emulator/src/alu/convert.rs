//! Conversions between integers and floats of 16 bits or more.

use super::integer::{fit_i16, fit_u16};
use super::value::{Bf16, F16, Float, Half, Value};
use super::{Operation, operations};

#[inline(always)]
fn pack(low: impl Value, high: impl Value) -> u32 {
    (low.raw() | high.raw() << 16) as u32
}

/// The low 32 bits of the nearest integer to `a`, once it is within the limits. NaN gives zero.
/// Compilers do not vectorise `as`, which does the like.
#[inline(always)]
fn nearest(a: f64, least: impl Into<f64>, most: impl Into<f64>) -> u32 {
    /// Adding this rounds to an integer, which is left in the low bits.
    const SHIFT: f64 = (3_u64 << 51) as f64;
    let bits = (a.clamp(least.into(), most.into()) + SHIFT).to_bits() as u32;
    if a.is_nan() { 0 } else { bits }
}

#[inline(always)]
fn to_i32(whole: impl Into<f64>) -> u32 {
    nearest(whole.into(), i32::MIN, i32::MAX)
}

/// As measured on gfx1100 and gfx1201, a NaN saturates by its sign.
#[inline(always)]
fn floor_to_i32(a: f32, addend: f64) -> u32 {
    let number = if a.is_nan() { f32::INFINITY.copysign(a) } else { a };
    to_i32((f64::from(number) + addend).floor())
}

#[inline(always)]
fn to_i16(a: f32) -> i16 {
    nearest(a.trunc().into(), i16::MIN, i16::MAX) as i16
}

#[inline(always)]
fn to_u16(a: f32) -> u16 {
    nearest(a.trunc().into(), 0, u16::MAX) as u16
}

#[inline(always)]
fn signed_norm(a: impl Float) -> i16 {
    nearest(a.wide() * 32767.0, -32767, 32767) as i16
}

#[inline(always)]
fn unsigned_norm(a: impl Float) -> u16 {
    nearest(a.wide() * 65535.0, 0, 65535) as u16
}

#[inline(always)]
fn half_toward_zero(a: f32) -> F16 {
    const REBIAS: u32 = (127 - 15) << 23;
    let size = a.abs().to_bits();
    let normal = (size.wrapping_sub(REBIAS) >> 13).min(0x7bff);
    let denormal = (size & 0x7f_ffff | 1 << 23) >> 126_u32.wrapping_sub(size >> 23).min(31);
    let finite = if size < REBIAS + (1 << 23) { denormal } else { normal };
    let special = size >> 13 & 0x7fff | if a.is_nan() { 0x200 } else { 0 };
    F16::from_raw((if a.is_finite() { finite } else { special } | a.to_bits() >> 31 << 15).into())
}

/// What would round to an infinite f16 becomes the largest finite one.
#[inline(always)]
fn saturated(a: f32) -> Half {
    Half(if a.is_finite() { a.clamp(-65504.0, 65504.0) } else { a })
}

#[inline(always)]
fn nearest_bf16(a: f32) -> Bf16 {
    let bits = a.to_bits();
    let rounded = bits.wrapping_add(0x7fff + (bits >> 16 & 1));
    Bf16::from_raw((if a.is_nan() { bits | 1 << 22 } else { rounded } >> 16).into())
}

#[inline(always)]
fn with_byte(a: f32, byte: u32, others: u32) -> u32 {
    let shift = 8 * (byte & 3);
    others & !(0xff << shift) | nearest(a.into(), 0, 255) << shift
}

/// `NAME:saturate` is the form for `FP16_OVFL`.
pub(super) const ALL: &[Operation] = operations! {
    vector "v_cvt_f32_i32", |a: i32| a as f32;
    vector "v_cvt_f32_u32", |a: u32| a as f32;
    vector "v_cvt_f64_i32", |a: i32| f64::from(a);
    vector "v_cvt_f64_u32", |a: u32| f64::from(a);
    vector "v_cvt_i32_f32", |a: f32| to_i32(a.trunc());
    vector "v_cvt_u32_f32", |a: f32| nearest(a.trunc().into(), 0, u32::MAX);
    vector "v_cvt_i32_f64", |a: f64| to_i32(a.trunc());
    vector "v_cvt_u32_f64", |a: f64| nearest(a.trunc(), 0, u32::MAX);
    vector "v_cvt_f32_f64", |a: f64| a as f32;
    vector "v_cvt_f64_f32", |a: f32| f64::from(a);
    vector "v_cvt_f32_ubyte0", |a: u32| f32::from(a as u8);
    vector "v_cvt_f32_ubyte1", |a: u32| f32::from((a >> 8) as u8);
    vector "v_cvt_f32_ubyte2", |a: u32| f32::from((a >> 16) as u8);
    vector "v_cvt_f32_ubyte3", |a: u32| f32::from((a >> 24) as u8);
    vector "v_cvt_flr_i32_f32 v_cvt_floor_i32_f32", |a: f32| floor_to_i32(a, 0.0);
    vector "v_cvt_rpi_i32_f32 v_cvt_nearest_i32_f32", |a: f32| floor_to_i32(a, 0.5);
    vector "v_cvt_off_f32_i4", |a: i32| (a << 28 >> 28) as f32 / 16.0;

    vector "v_cvt_f16_f32", |a: f32| Half(a);
    vector "v_cvt_f32_f16", |a: Half| a.0;
    vector "v_cvt_f32_bf16", |a: Bf16| f32::from_raw(a.raw() << 16);
    vector "v_cvt_f16_i16", |a: i16| Half(a.into());
    vector "v_cvt_f16_u16", |a: u16| Half(a.into());
    vector "v_cvt_i16_f16", |a: Half| to_i16(a.0);
    vector "v_cvt_u16_f16", |a: Half| to_u16(a.0);
    vector "v_cvt_i32_i16", |a: i16| i32::from(a);
    vector "v_cvt_u32_u16", |a: u16| u32::from(a);
    rare "v_cvt_norm_i16_f16", |a: Half| signed_norm(a);
    rare "v_cvt_norm_u16_f16", |a: Half| unsigned_norm(a);

    vector "v_cvt_pkrtz_f16_f32 v_cvt_pk_rtz_f16_f32", |a: f32, b: f32| [half_toward_zero(a), half_toward_zero(b)];
    vector "v_cvt_pk_f16_f32", |a: f32, b: f32| [Half(a), Half(b)];
    vector "v_cvt_pk_f16_f32:saturate", |a: f32, b: f32| [saturated(a), saturated(b)];
    vector "v_cvt_f16_f32:saturate", |a: f32| saturated(a);
    vector "v_cvt_pk_bf16_f32", |a: f32, b: f32| [nearest_bf16(a), nearest_bf16(b)];
    vector "v_cvt_pk_i16_f32", |a: f32, b: f32| pack(to_i16(a), to_i16(b));
    vector "v_cvt_pk_u16_f32", |a: f32, b: f32| pack(to_u16(a), to_u16(b));
    vector "v_cvt_pk_i16_i32", |a: i32, b: i32| pack(fit_i16(a), fit_i16(b));
    vector "v_cvt_pk_u16_u32", |a: u32, b: u32| pack(fit_u16(a), fit_u16(b));
    rare "v_cvt_pknorm_i16_f32 v_cvt_pk_norm_i16_f32", |a: f32, b: f32| pack(signed_norm(a), signed_norm(b));
    rare "v_cvt_pknorm_u16_f32 v_cvt_pk_norm_u16_f32", |a: f32, b: f32| pack(unsigned_norm(a), unsigned_norm(b));
    rare "v_cvt_pknorm_i16_f16 v_cvt_pk_norm_i16_f16", |a: Half, b: Half| pack(signed_norm(a), signed_norm(b));
    rare "v_cvt_pknorm_u16_f16 v_cvt_pk_norm_u16_f16", |a: Half, b: Half| pack(unsigned_norm(a), unsigned_norm(b));
    vector "v_cvt_pk_u8_f32 v_cvt_pkaccum_u8_f32", |a: f32, byte: u32, others: u32| with_byte(a, byte, others);
};
