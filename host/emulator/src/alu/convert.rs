//! Conversions between integers and floats of 16 bits or more.

use super::integer::{fit_i16, fit_u16};
use super::value::{Bf16, F16, Float, Value};
use super::{Operation, operations};
use crate::float::{Format, Rounding};

fn pack(low: impl Value, high: impl Value) -> u32 {
    (low.raw() | high.raw() << 16) as u32
}

fn signed_norm(a: impl Float) -> i16 {
    (a.wide().clamp(-1.0, 1.0) * 32767.0).round_ties_even() as i16
}

fn unsigned_norm(a: impl Float) -> u16 {
    (a.wide().clamp(0.0, 1.0) * 65535.0).round_ties_even() as u16
}

fn narrowed<F: Float>(a: f32, rounding: Rounding) -> F {
    let nan = F::FORMAT.carry_nan(Format::F32, a.raw());
    F::from_raw(if a.is_nan() { nan } else { F::FORMAT.encode(a.into(), rounding) })
}

fn with_byte(a: f32, byte: u32, others: u32) -> u32 {
    let mut bytes = others.to_le_bytes();
    bytes[byte as usize % 4] = a.round_ties_even() as u8;
    u32::from_le_bytes(bytes)
}

pub(super) const ALL: &[Operation] = operations! {
    rows "v_cvt_f32_i32", |a: i32| a as f32;
    rows "v_cvt_f32_u32", |a: u32| a as f32;
    rows "v_cvt_f64_i32", |a: i32| f64::from(a);
    rows "v_cvt_f64_u32", |a: u32| f64::from(a);
    rows "v_cvt_i32_f32", |a: f32| a as i32;
    rows "v_cvt_u32_f32", |a: f32| a as u32;
    rows "v_cvt_i32_f64", |a: f64| a as i32;
    rows "v_cvt_u32_f64", |a: f64| a as u32;
    rows "v_cvt_f32_f64", |a: f64| a as f32;
    rows "v_cvt_f64_f32", |a: f32| f64::from(a);
    rows "v_cvt_f32_ubyte0", |a: u32| f32::from(a as u8);
    each_lane "v_cvt_f32_ubyte1", |a: u32| f32::from((a >> 8) as u8);
    each_lane "v_cvt_f32_ubyte2", |a: u32| f32::from((a >> 16) as u8);
    each_lane "v_cvt_f32_ubyte3", |a: u32| f32::from((a >> 24) as u8);
    each_lane "v_cvt_flr_i32_f32 v_cvt_floor_i32_f32", |a: f32| a.floor() as i32;
    each_lane "v_cvt_rpi_i32_f32 v_cvt_nearest_i32_f32", |a: f32| (f64::from(a) + 0.5).floor() as i32;
    each_lane "v_cvt_off_f32_i4", |a: i32| (a << 28 >> 28) as f32 / 16.0;

    each_lane "v_cvt_f16_f32", |a: f32| F16::round(a.into());
    rows "v_cvt_f32_f16", |a: F16| a.wide() as f32;
    each_lane "v_cvt_f32_bf16", |a: Bf16| a.wide() as f32;
    each_lane "v_cvt_f16_i16", |a: i16| F16::round(a.into());
    each_lane "v_cvt_f16_u16", |a: u16| F16::round(a.into());
    each_lane "v_cvt_i16_f16", |a: F16| a.wide() as i16;
    each_lane "v_cvt_u16_f16", |a: F16| a.wide() as u16;
    each_lane "v_cvt_i32_i16", |a: i16| i32::from(a);
    each_lane "v_cvt_u32_u16", |a: u16| u32::from(a);
    each_lane "v_cvt_norm_i16_f16", |a: F16| signed_norm(a);
    each_lane "v_cvt_norm_u16_f16", |a: F16| unsigned_norm(a);

    each_lane "v_cvt_pkrtz_f16_f32 v_cvt_pk_rtz_f16_f32", |a: f32, b: f32| [a, b].map(|a| narrowed::<F16>(a, Rounding::TowardZero));
    each_lane "v_cvt_pk_f16_f32", |a: f32, b: f32| [a, b].map(|a| narrowed::<F16>(a, Rounding::NearestEven));
    each_lane "v_cvt_pk_bf16_f32", |a: f32, b: f32| [a, b].map(|a| narrowed::<Bf16>(a, Rounding::NearestEven));
    each_lane "v_cvt_pk_i16_f32", |a: f32, b: f32| pack(a as i16, b as i16);
    each_lane "v_cvt_pk_u16_f32", |a: f32, b: f32| pack(a as u16, b as u16);
    each_lane "v_cvt_pk_i16_i32", |a: i32, b: i32| pack(fit_i16(a.into()), fit_i16(b.into()));
    each_lane "v_cvt_pk_u16_u32", |a: u32, b: u32| pack(fit_u16(a.into()), fit_u16(b.into()));
    each_lane "v_cvt_pknorm_i16_f32 v_cvt_pk_norm_i16_f32", |a: f32, b: f32| pack(signed_norm(a), signed_norm(b));
    each_lane "v_cvt_pknorm_u16_f32 v_cvt_pk_norm_u16_f32", |a: f32, b: f32| pack(unsigned_norm(a), unsigned_norm(b));
    each_lane "v_cvt_pknorm_i16_f16 v_cvt_pk_norm_i16_f16", |a: F16, b: F16| pack(signed_norm(a), signed_norm(b));
    each_lane "v_cvt_pknorm_u16_f16 v_cvt_pk_norm_u16_f16", |a: F16, b: F16| pack(unsigned_norm(a), unsigned_norm(b));
    each_lane "v_cvt_pk_u8_f32 v_cvt_pkaccum_u8_f32", |a: f32, byte: u32, others: u32| with_byte(a, byte, others);
};
