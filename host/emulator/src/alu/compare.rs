//! Comparisons. `v_cmpx_*` and the scalar float comparisons use those of `v_cmp_*`.

use super::value::{F16, Float, Half};
use super::{Operation, operations};

macro_rules! integers {
    ($kind:ident, $prefix:literal, $suffix:literal, $type:ty) => {
        operations! {
            $kind concat!($prefix, "lt_", $suffix), |a: $type, b: $type| a < b;
            $kind concat!($prefix, "le_", $suffix), |a: $type, b: $type| a <= b;
            $kind concat!($prefix, "gt_", $suffix), |a: $type, b: $type| a > b;
            $kind concat!($prefix, "ge_", $suffix), |a: $type, b: $type| a >= b;
            $kind concat!($prefix, "eq_", $suffix), |a: $type, b: $type| a == b;
            $kind concat!($prefix, "ne_", $suffix, " ", $prefix, "lg_", $suffix), |a: $type, b: $type| a != b;
        }
    };
}

macro_rules! constants {
    ($($suffix:literal $type:ty),*) => {
        operations! {$(
            rare concat!("v_cmp_f_", $suffix), |_a: $type, _b: $type| false;
            rare concat!("v_cmp_t_", $suffix, " v_cmp_tru_", $suffix), |_a: $type, _b: $type| true;
        )*}
    };
}

macro_rules! floats {
    ($suffix:literal, $type:ty, $value:expr, $bits:ty) => {
        operations! {
            vector concat!("v_cmp_lt_", $suffix), |a: $type, b: $type| $value(a) < $value(b);
            vector concat!("v_cmp_le_", $suffix), |a: $type, b: $type| $value(a) <= $value(b);
            vector concat!("v_cmp_gt_", $suffix), |a: $type, b: $type| $value(a) > $value(b);
            vector concat!("v_cmp_ge_", $suffix), |a: $type, b: $type| $value(a) >= $value(b);
            vector concat!("v_cmp_eq_", $suffix), |a: $type, b: $type| $value(a) == $value(b);
            vector concat!("v_cmp_neq_", $suffix), |a: $type, b: $type| $value(a) != $value(b);
            vector concat!("v_cmp_nlt_", $suffix), |a: $type, b: $type| !$value(a).lt(&$value(b));
            vector concat!("v_cmp_nle_", $suffix), |a: $type, b: $type| !$value(a).le(&$value(b));
            vector concat!("v_cmp_ngt_", $suffix), |a: $type, b: $type| !$value(a).gt(&$value(b));
            vector concat!("v_cmp_nge_", $suffix), |a: $type, b: $type| !$value(a).ge(&$value(b));
            vector concat!("v_cmp_lg_", $suffix), |a: $type, b: $type| differ($value(a), $value(b));
            vector concat!("v_cmp_nlg_", $suffix), |a: $type, b: $type| !differ($value(a), $value(b));
            vector concat!("v_cmp_o_", $suffix), |a: $type, b: $type| !($value(a).is_nan() | $value(b).is_nan());
            vector concat!("v_cmp_u_", $suffix), |a: $type, b: $type| $value(a).is_nan() | $value(b).is_nan();
            vector concat!("v_cmp_class_", $suffix), |a: $bits, classes: u16| u32::from(classes) >> class(a) & 1 != 0;
        }
    };
}

#[inline(always)]
fn single(a: Half) -> f32 {
    a.0
}

#[inline(always)]
fn differ<T: PartialOrd>(a: T, b: T) -> bool {
    a.lt(&b) | a.gt(&b)
}

/// From 0: signalling and quiet NaN, then negative infinity up to positive infinity.
#[inline(always)]
fn class<F: Float>(value: F) -> u32 {
    let format = F::FORMAT;
    let bits = value.raw();
    let size = format.magnitude(bits);
    let rank = u32::from(size > 0)
        + u32::from(size >> format.mantissa > 0)
        + u32::from(size == format.infinity());
    match (format.is_nan(bits), bits & format.sign() != 0) {
        (true, _) => (bits & format.quiet() != 0).into(),
        (false, true) => 5 - rank,
        (false, false) => 6 + rank,
    }
}

pub(super) const ALL: &[&[Operation]] = &[
    integers!(scalar, "s_cmp_", "i32", i32),
    integers!(scalar, "s_cmp_", "u32", u32),
    integers!(scalar, "s_cmp_", "u64", u64),
    integers!(vector, "v_cmp_", "u16", u16),
    integers!(vector, "v_cmp_", "i16", i16),
    integers!(vector, "v_cmp_", "u32", u32),
    integers!(vector, "v_cmp_", "i32", i32),
    integers!(vector, "v_cmp_", "u64", u64),
    integers!(vector, "v_cmp_", "i64", i64),
    floats!("f16", Half, single, F16),
    floats!("f32", f32, f32::from, f32),
    floats!("f64", f64, f64::from, f64),
    constants!("u16" u16, "i16" i16, "u32" u32, "i32" i32, "u64" u64, "i64" i64, "f16" F16, "f32" f32, "f64" f64),
];
