//! Comparisons. `v_cmpx_*` and the scalar float comparisons use those of `v_cmp_*`.

use super::value::{F16, Float};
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
            each_lane concat!("v_cmp_f_", $suffix), |_a: $type, _b: $type| false;
            each_lane concat!("v_cmp_t_", $suffix, " v_cmp_tru_", $suffix), |_a: $type, _b: $type| true;
        )*}
    };
}

macro_rules! floats {
    ($kind:ident, $suffix:literal, $type:ty, $value:expr) => {
        operations! {
            $kind concat!("v_cmp_lt_", $suffix), |a: $type, b: $type| $value(a) < $value(b);
            $kind concat!("v_cmp_le_", $suffix), |a: $type, b: $type| $value(a) <= $value(b);
            $kind concat!("v_cmp_gt_", $suffix), |a: $type, b: $type| $value(a) > $value(b);
            $kind concat!("v_cmp_ge_", $suffix), |a: $type, b: $type| $value(a) >= $value(b);
            $kind concat!("v_cmp_eq_", $suffix), |a: $type, b: $type| $value(a) == $value(b);
            $kind concat!("v_cmp_neq_", $suffix), |a: $type, b: $type| $value(a) != $value(b);
            $kind concat!("v_cmp_nlt_", $suffix), |a: $type, b: $type| !$value(a).lt(&$value(b));
            $kind concat!("v_cmp_nle_", $suffix), |a: $type, b: $type| !$value(a).le(&$value(b));
            $kind concat!("v_cmp_ngt_", $suffix), |a: $type, b: $type| !$value(a).gt(&$value(b));
            $kind concat!("v_cmp_nge_", $suffix), |a: $type, b: $type| !$value(a).ge(&$value(b));
            each_lane concat!("v_cmp_lg_", $suffix), |a: $type, b: $type| differ(a, b);
            each_lane concat!("v_cmp_nlg_", $suffix), |a: $type, b: $type| !differ(a, b);
            each_lane concat!("v_cmp_o_", $suffix), |a: $type, b: $type| !unordered(a, b);
            each_lane concat!("v_cmp_u_", $suffix), |a: $type, b: $type| unordered(a, b);
            $kind concat!("v_cmp_class_", $suffix), |a: $type, classes: u16| classes >> class(a) & 1 != 0;
        }
    };
}

fn unordered<F: Float>(a: F, b: F) -> bool {
    a.wide().is_nan() || b.wide().is_nan()
}

fn differ<F: Float>(a: F, b: F) -> bool {
    !unordered(a, b) && a.wide() != b.wide()
}

/// From 0: signalling and quiet NaN, then negative infinity up to positive infinity.
#[inline(always)]
fn class<F: Float>(value: F) -> u16 {
    let format = F::FORMAT;
    let bits = value.raw();
    let size = format.magnitude(bits);
    let rank = u16::from(size > 0)
        + u16::from(size >> format.mantissa > 0)
        + u16::from(size == format.infinity());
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
    integers!(rows, "v_cmp_", "u16", u16),
    integers!(each_lane, "v_cmp_", "i16", i16),
    integers!(rows, "v_cmp_", "u32", u32),
    integers!(rows, "v_cmp_", "i32", i32),
    integers!(rows, "v_cmp_", "u64", u64),
    integers!(rows, "v_cmp_", "i64", i64),
    floats!(each_lane, "f16", F16, F16::wide),
    floats!(rows, "f32", f32, f32::from),
    floats!(rows, "f64", f64, f64::from),
    constants!("u16" u16, "i16" i16, "u32" u32, "i32" i32, "u64" u64, "i64" i64, "f16" F16, "f32" f32, "f64" f64),
];
