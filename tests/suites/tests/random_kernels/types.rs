//! The types of random kernels, and values that find their edges.

use half::{bf16, f16};
use hiprun_suites::Rng;

/// A name that `support.h` defines, such as `u32` or `f16x2`.
pub type Type = &'static str;

/// The types in a list of types and classes, such as `int,f32`.
pub fn members(list: &'static str) -> Vec<Type> {
    let expand = |name| match name {
        "any" => members("scalar,scalar,ivec,fvec,bool,b16,b16x2"),
        "scalar" => members("int,float"),
        "int" => members("sint,uint,word"),
        "sint" => members("i8,i16,i32,i64"),
        "uint" => members("u8,u16,u32,u64"),
        "word" => members("i32,u32"),
        "long" => members("i64,u64"),
        "float" => members("f16,f32,f64"),
        "ivec" => members("u8x4,i8x4,u16x2,i16x2,u16x4,i16x4,u32x2,u32x4"),
        "fvec" => members("f16x2,f16x4,f32x2"),
        plain => vec![plain],
    };
    list.split(',').flat_map(expand).collect()
}

/// The type of one lane.
fn element(vector: Type) -> Type {
    vector.split_once('x').map_or(vector, |(element, _)| element)
}

fn width(scalar: Type) -> u32 {
    scalar[1..].parse().expect("a type ends in its width")
}

/// The table in the generated source that holds inputs of this type.
pub fn table(of: Type) -> String {
    format!("inputs_{}", element(of).replace('i', "u"))
}

/// The definitions of all tables. The longest load is four lanes from the 256th place.
pub fn tables(rng: &mut Rng) -> String {
    let define = |of| {
        let length = if width(of) < 32 { 256 * 32 / width(of) } else { 256 };
        let values: Vec<_> = (0..length).map(|_| format!("{:#x}", value_bits(of, rng))).collect();
        format!(
            "alignas(16) __device__ const u{} {}[] = {{{}}};\n",
            width(of),
            table(of),
            values.join(",")
        )
    };
    members("uint,float,b16").into_iter().map(define).collect()
}

/// A constant; a vector has it in every lane.
pub fn literal(of: Type, rng: &mut Rng) -> String {
    if of == "bool" {
        return rng.bool().to_string();
    }
    let lane = element(of);
    format!("({of})as<{lane}>((u{}){:#x})", width(lane), value_bits(lane, rng))
}

fn value_bits(scalar: Type, rng: &mut Rng) -> u64 {
    match scalar {
        "f16" => f16::from_f64(real(rng, 10, 15)).to_bits().into(),
        "b16" => bf16::from_f64(real(rng, 7, 127)).to_bits().into(),
        "f32" => (real(rng, 23, 127) as f32).to_bits().into(),
        "f64" => real(rng, 52, 1023).to_bits(),
        integer => whole(rng, width(integer)) & (u64::MAX >> (64 - width(integer))),
    }
}

fn whole(rng: &mut Rng, width: u32) -> u64 {
    let near = |rng: &mut Rng, value: u64| value.wrapping_add_signed(rng.i64(-1..=1));
    match rng.u8(..10) {
        0 => near(rng, 0),
        1 => near(rng, 1 << (width - 1)),
        2 => {
            let power = 1 << rng.u32(..width);
            near(rng, power)
        }
        3 | 4 => rng.i64(-16..=64) as u64,
        5 => (rng.i64(..) >> rng.u32(64 - width..64)) as u64,
        _ => rng.u64(..),
    }
}

/// For a format with that many bits of fraction and that largest exponent.
fn real(rng: &mut Rng, fraction: i32, top: i32) -> f64 {
    let sign = if rng.u8(..3) == 0 { -1.0 } else { 1.0 };
    let exponent = match rng.u8(..20) {
        0 | 1 => return [0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN][rng.usize(..5)],
        2..=4 => {
            return sign * [0.5, 1.0, 2.0, 4.0, 0.5 * std::f64::consts::FRAC_1_PI][rng.usize(..5)];
        }
        5 | 6 => return sign * f64::from(rng.u8(..40)) / 2.0,
        7 => 1 - top - rng.i32(0..=fraction),
        8 => top - rng.i32(0..3),
        9 => rng.i32(-top..=top),
        10 | 11 => rng.i32(0..=top.min(65)),
        _ => rng.i32(-6..8),
    };
    // In two steps, as a power of two below the normal range would be computed as 0.
    sign * (1.0 + rng.f64()) * 2_f64.powi(exponent / 2) * 2_f64.powi(exponent - exponent / 2)
}
