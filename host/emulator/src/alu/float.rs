//! Vector floating-point operations. `NAME_num_TYPE` also serves `NAME_TYPE` outside IEEE mode.

use super::real::spread::{ALL as ANY_NAN, NONE as NO_NAN, SIGNALLING};
use super::real::{
    cos_of_turns, div_fixup, div_fmas, div_scale, flush, fma, fract, frexp, ldexp, mad, max,
    median, min, sin_of_turns, trig_preop, via_f64, without_denormals,
};
use super::value::{Bf16, F16, Float, Value};
use super::{Operation, operations};
use crate::float::Format;

/// Zero times anything is zero.
fn mul_legacy(a: f32, b: f32) -> f32 {
    if a == 0.0 || b == 0.0 { 0.0 } else { a * b }
}

fn dot2<F: Float>(a: [F; 2], b: [F; 2], sum: f64) -> f64 {
    a[0].wide() * b[0].wide() + a[1].wide() * b[1].wide() + sum
}

fn dot4(a: u32, a_format: Format, b: u32, b_format: Format, sum: f32) -> f32 {
    let product =
        |shift: u32| a_format.decode((a >> shift).into()) * b_format.decode((b >> shift).into());
    ([0, 8, 16, 24].map(product).iter().sum::<f64>() + f64::from(sum)) as f32
}

/// The face of a cube map, its two coordinates, and twice the major axis.
fn cube(x: f32, y: f32, z: f32) -> [f32; 4] {
    if z.abs() >= x.abs() && z.abs() >= y.abs() {
        if z < 0.0 { [5.0, -x, -y, 2.0 * z] } else { [4.0, x, -y, 2.0 * z] }
    } else if y.abs() >= x.abs() {
        if y < 0.0 { [3.0, x, -z, 2.0 * y] } else { [2.0, x, z, 2.0 * y] }
    } else if x < 0.0 {
        [1.0, z, -y, 2.0 * x]
    } else {
        [0.0, -z, -y, 2.0 * x]
    }
}

/// What every width has.
macro_rules! common {
    ($kind:ident, $suffix:literal, $type:ty) => {
        operations! {
            $kind concat!("v_min_", $suffix), |a: $type, b: $type| min::<SIGNALLING, _>(a, b);
            $kind concat!("v_max_", $suffix), |a: $type, b: $type| max::<SIGNALLING, _>(a, b);
            $kind concat!("v_min_num_", $suffix), |a: $type, b: $type| min::<NO_NAN, _>(a, b);
            $kind concat!("v_max_num_", $suffix), |a: $type, b: $type| max::<NO_NAN, _>(a, b);
            each_lane concat!("v_minimum_", $suffix), |a: $type, b: $type| min::<ANY_NAN, _>(a, b);
            each_lane concat!("v_maximum_", $suffix), |a: $type, b: $type| max::<ANY_NAN, _>(a, b);
            $kind concat!("v_floor_", $suffix), |a: $type| via_f64(a, f64::floor);
            $kind concat!("v_trunc_", $suffix), |a: $type| via_f64(a, f64::trunc);
            $kind concat!("v_rndne_", $suffix), |a: $type| via_f64(a, f64::round_ties_even);
            each_lane concat!("v_ceil_", $suffix), |a: $type| via_f64(a, f64::ceil);
            each_lane concat!("v_fract_", $suffix), |a: $type| fract(a);
            each_lane concat!("v_frexp_mant_", $suffix), |a: $type| frexp(a).0;
        }
    };
}

/// The minimum and maximum of three.
macro_rules! of_three {
    ($suffix:literal, $type:ty) => {
        of_three!($suffix, $type,
            "min3_" min min SIGNALLING, "min3_num_" min min NO_NAN, "minimum3_" min min ANY_NAN,
            "max3_" max max SIGNALLING, "max3_num_" max max NO_NAN, "maximum3_" max max ANY_NAN,
            "minmax_" min max SIGNALLING, "minmax_num_" min max NO_NAN, "minimummaximum_" min max ANY_NAN,
            "maxmin_" max min SIGNALLING, "maxmin_num_" max min NO_NAN, "maximumminimum_" max min ANY_NAN)
    };
    ($suffix:literal, $type:ty, $($name:literal $first:ident $second:ident $spread:ident),*) => {
        operations! {
            $(each_lane concat!("v_", $name, $suffix), |a: $type, b: $type, c: $type| {
                $second::<$spread, _>($first::<$spread, _>(a, b), c)
            };)*
            each_lane concat!("v_med3_", $suffix), |a: $type, b: $type, c: $type| median::<SIGNALLING, _>(a, b, c);
            each_lane concat!("v_med3_num_", $suffix), |a: $type, b: $type, c: $type| median::<NO_NAN, _>(a, b, c);
        }
    };
}

const HALF: &[Operation] = operations! {
    each_lane "v_add_f16", |a: F16, b: F16| F16::round(a.wide() + b.wide());
    each_lane "v_sub_f16", |a: F16, b: F16| F16::round(a.wide() - b.wide());
    each_lane "v_subrev_f16", |a: F16, b: F16| F16::round(b.wide() - a.wide());
    each_lane "v_mul_f16", |a: F16, b: F16| F16::round(a.wide() * b.wide());
    each_lane "v_fma_f16 v_fma_legacy_f16 v_fmac_f16 v_fmaak_f16 v_fmamk_f16", |a: F16, b: F16, c: F16| fma(a, b, c);
    each_lane "v_mad_f16 v_mad_legacy_f16 v_mac_f16 v_madak_f16 v_madmk_f16", |a: F16, b: F16, c: F16| mad(a, b, c);
    each_lane "v_fma_mixlo_f16 v_fma_mixhi_f16", |a: f32, b: f32, c: f32| F16::round(fma(a, b, c).into());
    each_lane "v_mad_mixlo_f16 v_mad_mixhi_f16", |a: f32, b: f32, c: f32| F16::round(mad(a, b, c).into());
    each_lane "v_ldexp_f16", |a: F16, exponent: i16| ldexp(a, exponent.into());
    each_lane "v_frexp_exp_i16_f16", |a: F16| frexp(a).1 as i16;
    each_lane "v_rcp_f16", |a: F16| via_f64(a, f64::recip);
    each_lane "v_sqrt_f16", |a: F16| via_f64(a, f64::sqrt);
    each_lane "v_rsq_f16", |a: F16| via_f64(a, |a| a.sqrt().recip());
    each_lane "v_exp_f16", |a: F16| via_f64(a, libm::exp2);
    each_lane "v_log_f16", |a: F16| via_f64(a, libm::log2);
    each_lane "v_sin_f16", |a: F16| via_f64(a, sin_of_turns);
    each_lane "v_cos_f16", |a: F16| via_f64(a, cos_of_turns);
    each_lane "v_div_fixup_f16 v_div_fixup_legacy_f16", |a: F16, b: F16, c: F16| div_fixup(a, b, c);
    each_lane "v_pack_b32_f16", |a: F16, b: F16| (a.raw() | b.raw() << 16) as u32;
    each_lane "v_dot2_f16_f16", |a: [F16; 2], b: [F16; 2], c: F16| F16::round(dot2(a, b, c.wide()));
    each_lane "v_dot2_bf16_bf16", |a: [Bf16; 2], b: [Bf16; 2], c: Bf16| Bf16::round(dot2(a, b, c.wide()));
};

const SINGLE: &[Operation] = operations! {
    rows "v_add_f32", |a: f32, b: f32| a + b;
    rows "v_sub_f32", |a: f32, b: f32| a - b;
    rows "v_subrev_f32", |a: f32, b: f32| b - a;
    rows "v_mul_f32", |a: f32, b: f32| a * b;
    rows "v_fma_f32 v_fmac_f32 v_fmaak_f32 v_fmamk_f32 v_fma_mix_f32", |a: f32, b: f32, c: f32| a.mul_add(b, c);
    rows "v_mad_f32 v_mac_f32 v_madak_f32 v_madmk_f32 v_mad_mix_f32", |a: f32, b: f32, c: f32| {
        flush(flush(flush(a) * flush(b)) + flush(c))
    };
    each_lane "v_mul_legacy_f32 v_mul_dx9_zero_f32", |a: f32, b: f32| mul_legacy(a, b);
    each_lane "v_mad_legacy_f32 v_mac_legacy_f32", |a: f32, b: f32, c: f32| mad(mul_legacy(flush(a), flush(b)), 1.0, c);
    each_lane "v_fma_legacy_f32 v_fmac_legacy_f32 v_fma_dx9_zero_f32 v_fmac_dx9_zero_f32", |a: f32, b: f32, c: f32| {
        if a == 0.0 || b == 0.0 { c } else { a.mul_add(b, c) }
    };
    each_lane "v_mullit_f32", |a: f32, b: f32, c: f32| if b > f32::MIN && c > 0.0 { mul_legacy(a, b) } else { f32::MIN };
    each_lane "v_ldexp_f32", |a: f32, exponent: i32| ldexp(a, exponent);
    each_lane "v_frexp_exp_i32_f32", |a: f32| frexp(a).1;
    rows "v_rcp_f32 v_rcp_iflag_f32", |a: f32| flush(flush(a).recip());
    rows "v_sqrt_f32", |a: f32| flush(a).sqrt();
    rows "v_rsq_f32", |a: f32| without_denormals(a, |a| a.sqrt().recip());
    each_lane "v_exp_f32 v_exp_legacy_f32", |a: f32| without_denormals(a, libm::exp2);
    each_lane "v_log_f32 v_log_legacy_f32", |a: f32| without_denormals(a, libm::log2);
    each_lane "v_sin_f32", |a: f32| via_f64(a, sin_of_turns);
    each_lane "v_cos_f32", |a: f32| via_f64(a, cos_of_turns);
    rows "v_div_scale_f32", |a: f32, b: f32, c: f32| div_scale(a, b, c);
    rows "v_div_fmas_f32", |a: f32, b: f32, c: f32, scaled: bool| div_fmas(a, b, c, scaled);
    rows "v_div_fixup_f32", |a: f32, b: f32, c: f32| div_fixup(a, b, c);
    each_lane "v_cubeid_f32", |x: f32, y: f32, z: f32| cube(x, y, z)[0];
    each_lane "v_cubesc_f32", |x: f32, y: f32, z: f32| cube(x, y, z)[1];
    each_lane "v_cubetc_f32", |x: f32, y: f32, z: f32| cube(x, y, z)[2];
    each_lane "v_cubema_f32", |x: f32, y: f32, z: f32| cube(x, y, z)[3];
    each_lane "v_dot2_f32_f16 v_dot2c_f32_f16 v_dot2acc_f32_f16", |a: [F16; 2], b: [F16; 2], c: f32| dot2(a, b, c.into()) as f32;
    each_lane "v_dot2_f32_bf16 v_dot2c_f32_bf16 v_dot2acc_f32_bf16", |a: [Bf16; 2], b: [Bf16; 2], c: f32| dot2(a, b, c.into()) as f32;
    each_lane "v_dot4_f32_fp8_fp8", |a: u32, b: u32, c: f32| dot4(a, Format::FP8, b, Format::FP8, c);
    each_lane "v_dot4_f32_fp8_bf8", |a: u32, b: u32, c: f32| dot4(a, Format::FP8, b, Format::BF8, c);
    each_lane "v_dot4_f32_bf8_fp8", |a: u32, b: u32, c: f32| dot4(a, Format::BF8, b, Format::FP8, c);
    each_lane "v_dot4_f32_bf8_bf8", |a: u32, b: u32, c: f32| dot4(a, Format::BF8, b, Format::BF8, c);
};

const DOUBLE: &[Operation] = operations! {
    rows "v_add_f64", |a: f64, b: f64| a + b;
    rows "v_mul_f64", |a: f64, b: f64| a * b;
    rows "v_fma_f64 v_fmac_f64", |a: f64, b: f64, c: f64| a.mul_add(b, c);
    each_lane "v_ldexp_f64", |a: f64, exponent: i32| ldexp(a, exponent);
    each_lane "v_frexp_exp_i32_f64", |a: f64| frexp(a).1;
    rows "v_rcp_f64", |a: f64| a.recip();
    each_lane "v_sqrt_f64", |a: f64| a.sqrt();
    rows "v_rsq_f64", |a: f64| a.sqrt().recip();
    rows "v_div_scale_f64", |a: f64, b: f64, c: f64| div_scale(a, b, c);
    rows "v_div_fmas_f64", |a: f64, b: f64, c: f64, scaled: bool| div_fmas(a, b, c, scaled);
    rows "v_div_fixup_f64", |a: f64, b: f64, c: f64| div_fixup(a, b, c);
    each_lane "v_trig_preop_f64", |a: f64, piece: u32| trig_preop(a, piece);
};

pub(super) const ALL: &[&[Operation]] = &[
    HALF,
    SINGLE,
    DOUBLE,
    common!(each_lane, "f16", F16),
    common!(rows, "f32", f32),
    common!(rows, "f64", f64),
    of_three!("f16", F16),
    of_three!("f32", f32),
];
