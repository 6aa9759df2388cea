//! What atomic instructions make of the value in memory.

use super::real::spread::NONE as NO_NAN;
use super::real::{flush, max, min};
use super::value::{Bf16, F16, Float, Value};
use crate::float::Format;

/// The new value, from the old one and two operands. A compare-and-swap has the new value first.
pub(crate) type Update = fn(u64, u64, u64) -> u64;

macro_rules! typed {
    ($type:ty, |$old:pat_param, $a:pat_param, $b:pat_param| $new:expr) => {
        |old, a, b| {
            let [$old, $a, $b] = [old, a, b].map(<$type>::from_raw);
            Value::raw($new)
        }
    };
}

macro_rules! integer_update {
    ($name:expr, $signed:expr, $unsigned_type:ty, $signed_type:ty) => {
        match $name {
            "swap" | "wrxchg" | "storexchg" => |_, a, _| a,
            "cmpswap" | "cmpst" | "cmpstore" => |old, a, b| if old == b { a } else { old },
            "add" => typed!($unsigned_type, |old, a, _| old.wrapping_add(a)),
            "sub" => typed!($unsigned_type, |old, a, _| old.wrapping_sub(a)),
            "rsub" => typed!($unsigned_type, |old, a, _| a.wrapping_sub(old)),
            "csub" | "sub_clamp" => |old, a, _| old.saturating_sub(a),
            "cond_sub" => |old, a, _| old.checked_sub(a).unwrap_or(old),
            "wrap" => typed!($unsigned_type, |old, a, b| old
                .checked_sub(a)
                .unwrap_or(old.wrapping_add(b))),
            "inc" => |old, a, _| if old >= a { 0 } else { old + 1 },
            "dec" => |old, a, _| if old == 0 || old > a { a } else { old - 1 },
            "and" => |old, a, _| old & a,
            "or" => |old, a, _| old | a,
            "xor" => |old, a, _| old ^ a,
            "mskor" => |old, a, b| old & !a | b,
            "min" | "smin" if $signed => typed!($signed_type, |old, a, _| old.min(a)),
            "max" | "smax" if $signed => typed!($signed_type, |old, a, _| old.max(a)),
            "min" | "umin" => |old, a, _| old.min(a),
            "max" | "umax" => |old, a, _| old.max(a),
            "condxchg32" => |old, a, _| {
                let chosen = (a >> 31 & 0x1_0000_0001) * 0xffff_ffff;
                old & !chosen | a & chosen & 0x7fff_ffff_7fff_ffff
            },
            _ => return None,
        }
    };
}

fn add<F: Float>(old: F, a: F) -> F {
    let sum = F::round(old.wide() + a.wide());
    let nan = [old, a].into_iter().find(|value| value.wide().is_nan());
    let nan = nan.map_or(F::FORMAT.default_nan(), |nan| nan.raw() | F::FORMAT.quiet());
    if sum.wide().is_nan() { F::from_raw(nan) } else { sum }
}

/// `KEPT` has a bit for keeping denormal inputs, then one for results.
fn add_flushing<const KEPT: u8, F: Float>(old: F, a: F) -> F {
    let sum = if KEPT & 1 != 0 { add(old, a) } else { add(flush(old), flush(a)) };
    if KEPT & 2 != 0 { sum } else { flush(sum) }
}

fn flushing_update<const KEPT: u8>(format: Format) -> Update {
    match format {
        Format::F32 => typed!(f32, |old, a, _| add_flushing::<KEPT, _>(old, a)),
        _ => typed!([F16; 2], |old, a, _| [0, 1].map(|at| add_flushing::<KEPT, _>(old[at], a[at]))),
    }
}

fn float_update<F: Float>(name: &str) -> Option<Update> {
    Some(match name {
        "add" => typed!(F, |old, a, _| add(old, a)),
        "pk_add" => typed!([F; 2], |old, a, _| [add(old[0], a[0]), add(old[1], a[1])]),
        "min" | "min_num" | "fmin" => typed!(F, |old, a, _| min::<NO_NAN, F>(old, a)),
        "max" | "max_num" | "fmax" => typed!(F, |old, a, _| max::<NO_NAN, F>(old, a)),
        "cmpswap" | "fcmpswap" | "cmpst" | "cmpstore" => {
            typed!(F, |old, a, b| if old.wide() == b.wide() { a } else { old })
        }
        _ => return None,
    })
}

#[derive(Clone, Copy)]
pub(crate) struct Atomic {
    pub update: Update,
    /// Registers per value.
    pub words: usize,
    pub operands: usize,
    /// The format that it adds, if that is one whose denormals some memories flush.
    pub adds: Option<Format>,
    /// It adds integers.
    pub counts: bool,
    /// It is a compare-and-swap of integers.
    pub compares: bool,
}

impl Atomic {
    /// What `update` gives, in the low bits. The commonest need no call.
    #[inline(always)]
    pub fn apply(&self, old: u64, a: u64, b: u64) -> u64 {
        match (self.counts, self.compares) {
            (true, _) => old.wrapping_add(a),
            (_, true) => std::hint::select_unpredictable(old == b, a, old),
            _ => (self.update)(old, a, b),
        }
    }

    /// The same, but flushing the inputs or the results of such a sum.
    pub fn flushing(self, inputs: bool, results: bool) -> Self {
        let update = match (self.adds, inputs, results) {
            (Some(format), true, true) => flushing_update::<0>(format),
            (Some(format), false, true) => flushing_update::<1>(format),
            (Some(format), true, false) => flushing_update::<2>(format),
            _ => self.update,
        };
        Self { update, ..self }
    }
}

/// Reads the end of a name, such as `umax_x2` or `pk_add_bf16`.
pub(crate) fn find(name: &str) -> Option<Atomic> {
    const TYPES: [&str; 11] =
        ["x2", "b32", "b64", "u32", "u64", "i32", "i64", "f32", "f64", "f16", "bf16"];
    let typed = name.rsplit_once('_').filter(|(_, kind)| TYPES.contains(kind));
    let (name, kind) = typed.unwrap_or((name, ""));
    let words = if kind == "x2" || kind.ends_with("64") { 2 } else { 1 };
    let signed = kind.starts_with('i') || name.starts_with("sm");
    let update: Update = match (kind, kind.starts_with('f') || name.starts_with('f'), words) {
        ("f16", ..) => float_update::<F16>(name)?,
        ("bf16", ..) => float_update::<Bf16>(name)?,
        (_, true, 1) => float_update::<f32>(name)?,
        (_, true, _) => float_update::<f64>(name)?,
        (_, false, 1) => integer_update!(name, signed, u32, i32),
        (_, false, _) => integer_update!(name, signed, u64, i64),
    };
    let operands = if name.contains("cmps") || name == "mskor" || name == "wrap" { 2 } else { 1 };
    let adds = match (name, kind) {
        ("add", "f32") => Some(Format::F32),
        ("pk_add", "f16") => Some(Format::F16),
        _ => None,
    };
    let counts = name == "add" && !kind.starts_with('f');
    let compares = name.starts_with("cmps") && !kind.starts_with('f');
    Some(Atomic { update, words, operands, adds, counts, compares })
}
