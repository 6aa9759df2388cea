//! The formulas of vector float operations. Each must give the bits that `alu` gives.

use super::fields::{self, Fields};
use super::graph::Value;
use super::operands::{Inputs, Outputs};
use super::reals::{Real, direction, predicate};
use super::words::Test;
use crate::alu::approximate::{EXP2_TERMS, LOG2_TERMS, ROUNDER, RSQ_GUESS, SINE_TERMS};
use crate::float::Format;
use crate::x86::opcodes as op;

const SIGN: u32 = 1 << 31;
const INFINITY: u32 = f32::INFINITY.to_bits();
const SMALLEST_NORMAL: u32 = f32::MIN_POSITIVE.to_bits();

pub(super) fn formula<'g>(inputs: &Inputs<'g>) -> Option<Outputs<'g>> {
    of_one_type(inputs).or_else(|| of_any_type(inputs))
}

/// Conversions, and the others whose name does not say it all.
fn of_one_type<'g>(inputs: &Inputs<'g>) -> Option<Outputs<'g>> {
    let [a, b, c] = inputs.low_words();
    let [x, y, z] = [a, b, c].map(Real::Single);
    let read = |format: Format| Real::read(format, inputs.words[0]);
    let half = |value: Real<'g>| value.words(Format::F16)[0];
    let of_integer = |value: Value<'g>| Real::Single(value.unary(op::SINGLE_OF_INTEGER));
    let unless_nan = |result: Real<'g>| inputs.mended([result.bits(); 2], result.is_nan());
    let mad = || flush(flush(flush(x) * flush(y)) + flush(z));
    let word = match inputs.name {
        "flush_32" => flush(x).bits(),
        "flush_16" => flush_halves(a, Format::F16),
        "flush_bf16" => flush_halves(a, Format::BF16),
        "v_mad_f16" => {
            let flushed =
                |bits: Value<'g>| Real::read(Format::F16, [flush_halves(bits, Format::F16); 2]);
            let sum = flushed(half(flushed(a) * flushed(b))) + flushed(c);
            inputs.mended([flush_halves(half(sum), Format::F16); 2], sum.is_nan())[0]
        }
        "clamp_32" if b.constant() == Some(1) => {
            x.binary(op::MAX_FLOATS, x.of(0.0)).at_most(1.0).bits()
        }
        "clamp_16" if b.constant() == Some(1) => {
            half(read(Format::F16).binary(op::MAX_FLOATS, x.of(0.0)).at_most(1.0))
        }
        "v_mad_f32" => unless_nan(mad())[0],
        "v_fma_mixlo_f16" => half(x.mul_add(y, z)),
        "v_mad_mixlo_f16" => inputs.mended([half(mad()); 2], mad().is_nan())[0],
        "v_pack_b32_num_f16" => a & 0xffff | b << 16,
        "v_pack_b32_f16" => {
            let both = a & 0xffff | b << 16;
            // Only the magnitude of a NaN carries into the sign's place.
            both | (((both & 0x7fff_7fff) + 0x03ff_03ff) & 0x8000_8000) >> 6
        }
        "v_dot2_f32_f16" => unless_nan((dot_of_halves(a, b) + z.double()).single())[0],
        "v_dot2_f16_f16" => {
            let sum = dot_of_halves(a, b) + Real::read(Format::F16, [c; 2]).double();
            let near = sum.single();
            inputs.mended([half(to_odd(near, (sum - near.double()).single())); 2], near.is_nan())[0]
        }
        "v_ldexp_f16" => {
            half(ldexp(read(Format::F16), b.extended(16, true).clamp(-64, 64), Format::F32))
        }
        "v_frexp_mant_f16" => {
            let bits = read(Format::F16).bits();
            half(Real::Single(is_normal(bits).select(bits & !INFINITY | 0.5_f32.to_bits(), bits)))
        }
        "v_frexp_exp_i16_f16" => {
            let bits = read(Format::F16).bits();
            is_normal(bits).select(((bits >> 23 & 255) - 126) & 0xffff, 0)
        }
        "v_dot2_f32_bf16" => {
            let [low, high] = [[a << 16, b << 16], [a & !0xffff, b & !0xffff]]
                .map(|[a, b]| Real::Single(a).double() * Real::Single(b).double());
            unless_nan((low + high + z.double()).single())[0]
        }

        "v_cvt_f32_i32" => of_integer(a).bits(),
        "v_cvt_f32_u32" => {
            of_integer(a >> 16).mul_add(x.of(65536.0), of_integer(a & 0xffff)).bits()
        }
        "v_cvt_f32_ubyte0" => of_integer(a & 255).bits(),
        "v_cvt_f32_ubyte1" => of_integer(a >> 8 & 255).bits(),
        "v_cvt_f32_ubyte2" => of_integer(a >> 16 & 255).bits(),
        "v_cvt_f32_ubyte3" => of_integer(a >> 24).bits(),
        "v_cvt_i32_f32" => to_signed(x),
        "v_cvt_u32_f32" => to_unsigned(x),
        "v_cvt_f16_f32" => half(x),
        "v_cvt_f32_f16" => read(Format::F16).bits(),
        "v_cvt_f16_i16" => half(of_integer(a.extended(16, true))),
        "v_cvt_f16_u16" => half(of_integer(a & 0xffff)),
        "v_cvt_i16_f16" => to_signed(read(Format::F16)).clamp(-32768, 32767) & 0xffff,
        "v_cvt_u16_f16" => to_signed(read(Format::F16)).clamp(0, 65535),
        "v_cvt_pk_f16_f32" => half(x) | half(y) << 16,
        "v_cvt_pkrtz_f16_f32" => {
            let cut = op::HALF_OF_SINGLE.with(direction::TOWARD_ZERO);
            a.unary(cut).unary(op::EXTEND_HALVES) | b.unary(cut).unary(op::EXTEND_HALVES) << 16
        }
        "v_cvt_pk_bf16_f32" => {
            let [low, high] = [a, b].map(|bits| bits + 0x7fff + (bits >> 16 & 1));
            inputs.mended([low >> 16 | high & !0xffff; 2], x.compare(predicate::UNORDERED, y))[0]
        }
        "v_cvt_f32_f64" => read(Format::F64).single().bits(),
        "v_cvt_i32_f64" => {
            let double = read(Format::F64);
            double
                .is_nan()
                .select(0, double.at_most(i32::MAX.into()).narrowed(op::INTEGER_OF_DOUBLE))
        }
        "v_cvt_f64_f32" => return Some(x.double().words(Format::F64).into()),
        "v_cvt_f64_i32" => {
            return Some(Real::widened(a, op::DOUBLE_OF_INTEGER).words(Format::F64).into());
        }
        "v_cvt_f64_u32" => {
            let lowered = Real::widened(a ^ SIGN, op::DOUBLE_OF_INTEGER);
            return Some((lowered + lowered.of(SIGN.into())).words(Format::F64).into());
        }
        _ => return None,
    };
    Some(word.into())
}

/// Those that end in `f16`, `f32` or `f64`.
fn of_any_type<'g>(inputs: &Inputs<'g>) -> Option<Outputs<'g>> {
    let (verb, kind) = inputs.name.strip_prefix("v_")?.rsplit_once('_')?;
    let formats = [("f16", Format::F16), ("f32", Format::F32), ("f64", Format::F64)];
    let (_, format) = formats.into_iter().find(|(name, _)| *name == kind)?;
    let [a, b, c] = inputs.words.map(|words| Real::read(format, words));
    let is_single = format == Format::F32;
    let mended =
        |usual: Real<'g>, doubt: Test<'g>| Some(inputs.mended(usual.words(format), doubt).into());
    let is_not_normal = || (a.bits() - SMALLEST_NORMAL).above(INFINITY - SMALLEST_NORMAL - 1);
    let result = match verb {
        "add" => a + b,
        "sub" => a - b,
        "subrev" => a.negated_mul_add(a.of(1.0), b),
        "mul" => a * b,
        "fma" if format == Format::F16 => fma_to_odd(a, b, c),
        "fma" => a.mul_add(b, c),
        "div_fmas" => {
            let sum = a.mul_add(b, c);
            return mended(sum, inputs.flag & !sum.is_nan());
        }
        "floor" => a.round(direction::DOWN),
        "ceil" => a.round(direction::UP),
        "trunc" => a.round(direction::TOWARD_ZERO),
        "rndne" => a.round(direction::NEAREST),
        "fract" => {
            (a - a.round(direction::DOWN)).at_most(1.0 - 0.5_f64.powi(format.mantissa as i32 + 1))
        }
        "ldexp" if format != Format::F16 => ldexp(a, inputs.words[1][0], format),
        "rcp" if is_single => flush(a.of(1.0) / flush(a)),
        "rcp" => a.of(1.0) / a,
        "sqrt" if is_single => flush(a).sqrt(),
        "sqrt" => a.sqrt(),
        "rsq" if format == Format::F64 => a.of(1.0) / a.sqrt(),
        "rsq" => return mended(rsq(a), is_not_normal()),
        "log" => return mended(log2(a), is_not_normal()),
        "exp" => return mended(exp2(a), a.is_nan()),
        "sin" | "cos" => {
            let near = a - a.round(direction::NEAREST);
            return mended(if verb == "sin" { sine(a, near) } else { cosine(near) }, near.is_nan());
        }
        "cmp_class" => {
            return Some(Fields::new(format, inputs.words[0]).is_in(inputs.words[1][0]).into());
        }
        _ if verb.starts_with("cmp_") => return compare(&verb[4..], a, b).map(Outputs::from),
        _ => {
            let Some((chosen, doubt)) =
                choose(&verb.replace("_num", "").replace("imum", ""), [a, b, c])
            else {
                return fields::formula(verb, format, inputs);
            };
            return mended(chosen, doubt);
        }
    };
    Some(result.words(format).into())
}

fn compare<'g>(relation: &str, a: Real<'g>, b: Real<'g>) -> Option<Test<'g>> {
    let predicate = match relation {
        "lt" => predicate::LESS,
        "le" => predicate::AT_MOST,
        "gt" => predicate::GREATER,
        "ge" => predicate::AT_LEAST,
        "eq" => predicate::EQUAL,
        "lg" => predicate::DIFFERENT,
        "u" => predicate::UNORDERED,
        "o" => return Some(!compare("u", a, b)?),
        _ => return Some(!compare(relation.strip_prefix('n')?, a, b)?),
    };
    Some(a.compare(predicate, b))
}

/// A minimum, maximum or median of numbers, and the lanes that have a NaN instead.
fn choose<'g>(verb: &str, [a, b, c]: [Real<'g>; 3]) -> Option<(Real<'g>, Test<'g>)> {
    let min = a.min_or_max(b, false);
    let max = a.min_or_max(b, true);
    let has_nan = a.compare(predicate::UNORDERED, b);
    let of_three = match verb {
        "min" => return Some((min, has_nan)),
        "max" => return Some((max, has_nan)),
        "min3" => min.min_or_max(c, false),
        "max3" => max.min_or_max(c, true),
        "minmax" => min.min_or_max(c, true),
        "maxmin" => max.min_or_max(c, false),
        "med3" => min.min_or_max(max.min_or_max(c, false), true),
        _ => return None,
    };
    // No f64 operation has three, and all ones is a NaN.
    Some((of_three, c.compare(predicate::UNORDERED, Real::Single(has_nan.ones()))))
}

fn flush(a: Real<'_>) -> Real<'_> {
    let bits = a.bits();
    Real::Single((bits & INFINITY).equals(0).select(bits & SIGN, bits))
}

fn flush_halves(pair: Value<'_>, format: Format) -> Value<'_> {
    let exponents = format.infinity() as u32 * 0x1_0001;
    // An exponent that is not zero carries into the sign's place.
    let are_normal = ((pair & exponents) + exponents) & 0x8000_8000;
    pair & (are_normal.unary(op::HALVES_RIGHT_SIGNED_BY.with(15)) | 0x8000_8000)
}

/// The host gives the least integer for a NaN, and for whatever is out of range.
fn to_signed(a: Real<'_>) -> Value<'_> {
    let is_large = a.compare(predicate::AT_LEAST, a.of(SIGN.into()));
    a.is_nan().select(0, a.bits().unary(op::INTEGER_OF_SINGLE) ^ is_large.ones())
}

fn to_unsigned(a: Real<'_>) -> Value<'_> {
    let positive = a.binary(op::MAX_FLOATS, a.of(0.0));
    let [small, large] = [positive, positive - a.of(SIGN.into())]
        .map(|part| part.bits().unary(op::INTEGER_OF_SINGLE));
    small | (large | large.sar(31)) & small.sar(31)
}

/// Of an f32.
fn is_normal(bits: Value<'_>) -> Test<'_> {
    !((bits & INFINITY) - SMALLEST_NORMAL).above(INFINITY - SMALLEST_NORMAL - 1)
}

/// Of two pairs of f16, as a double.
fn dot_of_halves<'g>(a: Value<'g>, b: Value<'g>) -> Real<'g> {
    let product = |shift: u32| {
        let [a, b] = [a, b].map(|pair| Real::read(Format::F16, [pair >> shift; 2]));
        (a * b).double()
    };
    product(0) + product(16)
}

fn fma_to_odd<'g>(a: Real<'g>, b: Real<'g>, c: Real<'g>) -> Real<'g> {
    let product = a * b;
    let sum = a.mul_add(b, c);
    let of_c = sum - product;
    to_odd(sum, (product - (sum - of_c)) + (c - of_c))
}

/// An inexact sum is rounded to its odd neighbour, so that rounding it to an f16 counts as once.
fn to_odd<'g>(sum: Real<'g>, error: Real<'g>) -> Real<'g> {
    let odd = (sum.bits() + (error.bits() ^ sum.bits()).sar(31)) | 1;
    Real::Single(error.compare(predicate::DIFFERENT, sum.of(0.0)).select(odd, sum.bits()))
}

/// Of three factors the furthest from 1 comes last, so only that product can round and still count.
fn ldexp<'g>(a: Real<'g>, exponent: Value<'g>, format: Format) -> Real<'g> {
    if exponent.graph.is_avx512 {
        let power = match a {
            Real::Single(_) => Real::Single(exponent.unary(op::SINGLE_OF_INTEGER)),
            Real::Double(_) => Real::widened(exponent, op::DOUBLE_OF_INTEGER),
        };
        return a.binary(op::SCALE, power);
    }
    let mut rest = exponent;
    let factors = [(); 3].map(|()| {
        let part = rest.clamp(1 - format.bias, format.bias);
        rest = rest - part;
        let top = (part + format.bias.cast_unsigned()) << (format.mantissa % 32);
        Real::read(format, if format == Format::F64 { [top.graph.word(0), top] } else { [top; 2] })
    });
    factors.into_iter().rfold(a, |product, factor| product * factor)
}

// These follow `alu::approximate` step by step.

fn exp2(a: Real<'_>) -> Real<'_> {
    let x = a.at_least(-126.0).at_most(128.0);
    let shifted = x + a.of(ROUNDER.into());
    let fraction = (x - (shifted - a.of(ROUNDER.into()))).polynomial(&EXP2_TERMS.map(f64::from));
    let result = fraction.bits() + (shifted.bits() << 23);
    Real::Single(a.compare(predicate::LESS, a.of(-126.0)).select(0, result))
}

fn log2(a: Real<'_>) -> Real<'_> {
    let lowest = std::f32::consts::FRAC_1_SQRT_2.to_bits();
    let above = a.bits() - lowest;
    let exponent = Real::Single(above.sar(23).unary(op::SINGLE_OF_INTEGER));
    let x = Real::Single((above & 0x7f_ffff) + lowest) - a.of(1.0);
    x.mul_add(a.of(std::f64::consts::LOG2_E), x * x.polynomial(&LOG2_TERMS.map(f64::from)))
        + exponent
}

fn rsq(a: Real<'_>) -> Real<'_> {
    let mut root = Real::Single(a.bits().graph.word(RSQ_GUESS) - (a.bits() >> 1));
    for _ in 0..2 {
        root = root * (a * root).mul_add(root * a.of(-0.5), a.of(1.5));
    }
    let product = a * root;
    let error =
        a.negated_mul_add(root, product).mul_add(root, product.negated_mul_add(root, a.of(1.0)));
    error.mul_add(root * a.of(0.5), root)
}

fn small_sine(turns: Real<'_>) -> Real<'_> {
    (turns * (turns * turns).polynomial(&SINE_TERMS)).single()
}

fn sine<'g>(turns: Real<'g>, near: Real<'g>) -> Real<'g> {
    let is_far = Real::Single(near.bits() & !SIGN).compare(predicate::GREATER, near.of(0.25));
    let half = Real::Single(near.bits() & SIGN | 0.5_f32.to_bits());
    let folded = is_far.select((half - near).bits(), near.bits());
    let is_zero = turns.compare(predicate::EQUAL, turns.of(0.0));
    small_sine(Real::Single(is_zero.select(turns.bits(), folded)).double())
}

fn cosine(near: Real<'_>) -> Real<'_> {
    let size = Real::Single(near.bits() & !SIGN).double();
    small_sine(size.of(0.25) - size)
}
