//! Vector floating-point operations, rounded to nearest. `NAME_num_TYPE` also serves `NAME_TYPE`
//! outside IEEE mode.

use super::approximate::{cos_of_turns, exp2, log2, rsq, sin_of_turns};
use super::division::{div_fixup, prescale};
use super::real::spread::{ALL as ANY_NAN, NONE as NO_NAN, SIGNALLING};
use super::real::{
    at_most, cube, dot2, dot2_toward_zero, flush, fma_half, frexp, is_nan, ldexp, ldexp_narrow,
    mad, max, median, min, trig_preop, truncate_to_bf16,
};
use super::value::{Bf16, F16, Float, Half, Value};
use super::{Operation, operations};
use crate::float::Format;

/// Zero times anything is zero.
#[inline(always)]
fn mul_legacy(a: f32, b: f32) -> f32 {
    if (a == 0.0) | (b == 0.0) { 0.0 } else { a * b }
}

/// Rounds twice, and has no denormals in any mode.
fn mad_half(a: F16, b: F16, c: F16) -> F16 {
    let product = flush(F16::round(flush(a).wide() * flush(b).wide()));
    flush(F16::round(product.wide() + flush(c).wide()))
}

#[inline(always)]
fn quieted(a: F16) -> u32 {
    (a.raw() | if is_nan(a) { Format::F16.quiet() } else { 0 }) as u32
}

#[inline(always)]
fn dot4(a: u32, a_format: Format, b: u32, b_format: Format, sum: f32) -> f32 {
    let mut products = -0.0;
    for shift in [0, 8, 16, 24] {
        products += a_format.decode((a >> shift).into()) * b_format.decode((b >> shift).into());
    }
    (products + f64::from(sum)) as f32
}

/// The minimum and maximum of two.
macro_rules! of_two {
    ($suffix:literal, $type:ty) => {
        operations! {
            vector concat!("v_min_", $suffix), |a: $type, b: $type| min::<SIGNALLING, _>(a, b);
            vector concat!("v_max_", $suffix), |a: $type, b: $type| max::<SIGNALLING, _>(a, b);
            vector concat!("v_min_num_", $suffix), |a: $type, b: $type| min::<NO_NAN, _>(a, b);
            vector concat!("v_max_num_", $suffix), |a: $type, b: $type| max::<NO_NAN, _>(a, b);
            vector concat!("v_minimum_", $suffix), |a: $type, b: $type| min::<ANY_NAN, _>(a, b);
            vector concat!("v_maximum_", $suffix), |a: $type, b: $type| max::<ANY_NAN, _>(a, b);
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
            $(vector concat!("v_", $name, $suffix), |a: $type, b: $type, c: $type| {
                $second::<$spread, _>($first::<$spread, _>(a, b), c)
            };)*
            vector concat!("v_med3_", $suffix), |a: $type, b: $type, c: $type| median::<SIGNALLING, _>(a, b, c);
            vector concat!("v_med3_num_", $suffix), |a: $type, b: $type, c: $type| median::<NO_NAN, _>(a, b, c);
        }
    };
}

/// An f32 has over twice the digits of an f16, so a sum, product or root may be rounded to both.
const HALF: &[Operation] = operations! {
    vector "v_add_f16", |a: Half, b: Half| Half(a.0 + b.0);
    vector "v_sub_f16", |a: Half, b: Half| Half(a.0 - b.0);
    vector "v_subrev_f16", |a: Half, b: Half| Half(b.0 - a.0);
    vector "v_mul_f16", |a: Half, b: Half| Half(a.0 * b.0);
    vector "v_fma_f16 v_fma_legacy_f16 v_fmac_f16 v_fmaak_f16 v_fmamk_f16", |a: Half, b: Half, c: Half| fma_half(a, b, c);
    rare "v_mad_f16 v_mad_legacy_f16 v_mac_f16 v_madak_f16 v_madmk_f16", |a: F16, b: F16, c: F16| mad_half(a, b, c);
    vector "v_fma_mixlo_f16 v_fma_mixhi_f16", |a: f32, b: f32, c: f32| Half(a.mul_add(b, c));
    vector "v_mad_mixlo_f16 v_mad_mixhi_f16", |a: f32, b: f32, c: f32| Half(mad(a, b, c));
    vector "v_floor_f16", |a: Half| Half(a.0.floor());
    vector "v_ceil_f16", |a: Half| Half(a.0.ceil());
    vector "v_trunc_f16", |a: Half| Half(a.0.trunc());
    vector "v_rndne_f16", |a: Half| Half(a.0.round_ties_even());
    vector "v_fract_f16", |a: Half| Half(at_most(a.0 - a.0.floor(), 2047.0 / 2048.0));
    vector "v_ldexp_f16", |a: Half, exponent: i16| Half(ldexp_narrow(a.0, exponent.clamp(-64, 64).into()));
    vector "v_frexp_mant_f16", |a: Half| Half::round(frexp(a.wide()).0);
    vector "v_frexp_exp_i16_f16", |a: Half| frexp(a.wide()).1 as i16;
    vector "v_rcp_f16", |a: Half| Half(a.0.recip());
    vector "v_sqrt_f16", |a: Half| Half(a.0.sqrt());
    vector "v_rsq_f16", |a: Half| Half(rsq(a.0));
    vector "v_exp_f16", |a: Half| Half(exp2(a.0));
    vector "v_log_f16", |a: Half| Half(log2(a.0));
    vector "v_sin_f16", |a: Half| Half(sin_of_turns(a.0));
    vector "v_cos_f16", |a: Half| Half(cos_of_turns(a.0));
    vector "v_div_fixup_f16 v_div_fixup_legacy_f16", |a: F16, b: F16, c: F16| div_fixup(a, b, c);
    vector "v_pack_b32_f16", |a: F16, b: F16| quieted(a) | quieted(b) << 16;
    vector "v_pack_b32_num_f16", |a: F16, b: F16| (a.raw() | b.raw() << 16) as u32;
    rare "v_dot2_f16_f16", |a: [Half; 2], b: [Half; 2], c: F16| F16::round(dot2(a, b, c.wide()));
    rare "v_dot2_bf16_bf16", |a: [Bf16; 2], b: [Bf16; 2], c: Bf16| {
        let sum = dot2_toward_zero(a, b, c.wide());
        Bf16::from_raw(if sum.is_nan() { Format::BF16.default_nan() } else { truncate_to_bf16(sum) })
    };
};

pub(super) const FMA: &[Operation] = operations! {
    vector "v_fma_f32 v_fmac_f32 v_fmaak_f32 v_fmamk_f32 v_fma_mix_f32", |a: f32, b: f32, c: f32| a.mul_add(b, c);
    vector "v_fma_f64 v_fmac_f64", |a: f64, b: f64, c: f64| a.mul_add(b, c);
};

const SINGLE: &[Operation] = operations! {
    vector "v_add_f32", |a: f32, b: f32| a + b;
    vector "v_sub_f32", |a: f32, b: f32| a - b;
    vector "v_subrev_f32", |a: f32, b: f32| b - a;
    vector "v_mul_f32", |a: f32, b: f32| a * b;
    vector "v_mad_f32 v_mac_f32 v_madak_f32 v_madmk_f32 v_mad_mix_f32", |a: f32, b: f32, c: f32| mad(a, b, c);
    vector "v_mul_legacy_f32 v_mul_dx9_zero_f32", |a: f32, b: f32| mul_legacy(a, b);
    rare "v_mad_legacy_f32 v_mac_legacy_f32", |a: f32, b: f32, c: f32| mad(mul_legacy(flush(a), flush(b)), 1.0, c);
    vector "v_fma_legacy_f32 v_fmac_legacy_f32 v_fma_dx9_zero_f32 v_fmac_dx9_zero_f32", |a: f32, b: f32, c: f32| {
        if (a == 0.0) | (b == 0.0) { c } else { a.mul_add(b, c) }
    };
    rare "v_mullit_f32", |a: f32, b: f32, c: f32| if b > f32::MIN && c > 0.0 { mul_legacy(a, b) } else { f32::MIN };
    vector "v_floor_f32", |a: f32| a.floor();
    vector "v_ceil_f32", |a: f32| a.ceil();
    vector "v_trunc_f32", |a: f32| a.trunc();
    vector "v_rndne_f32", |a: f32| a.round_ties_even();
    vector "v_fract_f32", |a: f32| at_most(a - a.floor(), const { 1.0_f32.next_down() });
    vector "v_ldexp_f32", |a: f32, exponent: i32| ldexp_narrow(a, exponent);
    vector "v_frexp_mant_f32", |a: f32| frexp(a.into()).0 as f32;
    vector "v_frexp_exp_i32_f32", |a: f32| frexp(a.into()).1;
    vector "v_rcp_f32 v_rcp_iflag_f32", |a: f32| flush(flush(a).recip());
    vector "v_sqrt_f32", |a: f32| flush(a).sqrt();
    vector "v_rsq_f32", |a: f32| rsq(a);
    vector "v_exp_f32 v_exp_legacy_f32", |a: f32| exp2(a);
    vector "v_log_f32 v_log_legacy_f32", |a: f32| log2(a);
    vector "v_sin_f32", |a: f32| sin_of_turns(a);
    vector "v_cos_f32", |a: f32| cos_of_turns(a);
    vector "v_div_scale_f32", |a: f32, b: f32, c: f32| {
        let (factor, flag) = prescale(a, b, c);
        (a * factor, flag)
    };
    vector "v_div_fixup_f32", |a: f32, b: f32, c: f32| div_fixup(a, b, c);
    rare "v_cubeid_f32", |x: f32, y: f32, z: f32| cube(x, y, z)[0];
    rare "v_cubesc_f32", |x: f32, y: f32, z: f32| cube(x, y, z)[1];
    rare "v_cubetc_f32", |x: f32, y: f32, z: f32| cube(x, y, z)[2];
    rare "v_cubema_f32", |x: f32, y: f32, z: f32| 2.0 * cube(x, y, z)[3] + 0.0;
    vector "v_dot2_f32_f16 v_dot2c_f32_f16 v_dot2acc_f32_f16", |a: [Half; 2], b: [Half; 2], c: f32| {
        (f64::from(a[0].0 * b[0].0) + f64::from(a[1].0 * b[1].0) + f64::from(c)) as f32
    };
    vector "v_dot2_f32_bf16 v_dot2c_f32_bf16 v_dot2acc_f32_bf16", |a: [Bf16; 2], b: [Bf16; 2], c: f32| dot2(a, b, c.into()) as f32;
    rare "v_dot4_f32_fp8_fp8", |a: u32, b: u32, c: f32| dot4(a, Format::FP8, b, Format::FP8, c);
    rare "v_dot4_f32_fp8_bf8", |a: u32, b: u32, c: f32| dot4(a, Format::FP8, b, Format::BF8, c);
    rare "v_dot4_f32_bf8_fp8", |a: u32, b: u32, c: f32| dot4(a, Format::BF8, b, Format::FP8, c);
    rare "v_dot4_f32_bf8_bf8", |a: u32, b: u32, c: f32| dot4(a, Format::BF8, b, Format::BF8, c);
};

const DOUBLE: &[Operation] = operations! {
    vector "v_add_f64", |a: f64, b: f64| a + b;
    vector "v_mul_f64", |a: f64, b: f64| a * b;
    vector "v_floor_f64", |a: f64| a.floor();
    vector "v_ceil_f64", |a: f64| a.ceil();
    vector "v_trunc_f64", |a: f64| a.trunc();
    vector "v_rndne_f64", |a: f64| a.round_ties_even();
    vector "v_fract_f64", |a: f64| at_most(a - a.floor(), const { 1.0_f64.next_down() });
    vector "v_ldexp_f64", |a: f64, exponent: i32| ldexp(a, exponent);
    vector "v_frexp_mant_f64", |a: f64| frexp(a).0;
    vector "v_frexp_exp_i32_f64", |a: f64| frexp(a).1;
    vector "v_rcp_f64", |a: f64| a.recip();
    vector "v_sqrt_f64", |a: f64| a.sqrt();
    vector "v_rsq_f64", |a: f64| a.sqrt().recip();
    vector "v_div_scale_f64", |a: f64, b: f64, c: f64| {
        let (factor, flag) = prescale(a, b, c);
        (a * factor, flag)
    };
    vector "v_div_fixup_f64", |a: f64, b: f64, c: f64| div_fixup(a, b, c);
    rare "v_trig_preop_f64", |a: f64, piece: u32| trig_preop(a, piece);
};

pub(super) const ALL: &[&[Operation]] = &[
    HALF,
    FMA,
    SINGLE,
    DOUBLE,
    of_two!("f16", F16),
    of_two!("f32", f32),
    of_two!("f64", f64),
    of_three!("f16", F16),
    of_three!("f32", f32),
];
