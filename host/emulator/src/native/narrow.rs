//! The formula of conversions to and from floats of 8 bits or fewer. It follows `alu::narrow` step by step,
//! but has shorter ways between f32 and those when there is no scale.

use super::graph::Value;
use super::operands::{Inputs, Outputs};
use super::reals::Real;
use super::words::Test;
use crate::alu::narrow::{Codes, Conversion, NAN_SCALE};
use crate::float::{Format, power_of_two};
use crate::x86::opcodes as op;

pub(super) fn formula<'g>(inputs: &Inputs<'g>, conversion: Conversion) -> Option<Outputs<'g>> {
    if conversion.stochastic || conversion.count > 2 {
        return None;
    }
    let words = inputs.low_words();
    let zero = words[0].graph.word(0);
    let mut power = zero;
    let mut has_nan_scale = Test::constant(zero.graph, false);
    if conversion.scaled {
        let field = words[usize::from(conversion.sources)] >> 23 & 255;
        has_nan_scale = field.equals(255);
        let exponent = if conversion.widens() { field - 127 } else { zero + 127 - field };
        power = has_nan_scale.select(NAN_SCALE.cast_unsigned(), exponent);
    }
    let mut results = [zero; 2];
    for element in 0..u32::from(conversion.count) {
        let code = match conversion.sources {
            1 => words[0] >> (element * conversion.source().bits()),
            _ => words[element as usize],
        };
        let first = element * conversion.result().bits();
        let result = &mut results[first as usize / 32];
        *result = *result | recode(conversion, code, power, has_nan_scale) << (first % 32);
    }
    Some(results.into())
}

fn recode<'g>(
    conversion: Conversion,
    code: Value<'g>,
    power: Value<'g>,
    has_nan_scale: Test<'g>,
) -> Value<'g> {
    let [from, to]: [Codes; 2] = conversion.codes();
    let size = code & (from.sign - 1);
    let too_large = if conversion.saturates { to.largest } else { to.overflow };
    let limited = |rounded: Value<'g>| rounded.above(to.largest).select(too_large, rounded);
    let finite = match [conversion.source(), conversion.result()] {
        [_, Format::F32] if !conversion.scaled => widened(size, from),
        [Format::F32, _] if !conversion.scaled => limited(narrowed(size, to)),
        _ => size.equals(0).select(0, limited(scaled(size, power, from, to))),
    };
    let never = Test::constant(code.graph, false);
    let is_infinite = if from.infinity == u32::MAX { never } else { size.equals(from.infinity) };
    let is_special = match from.zero_sign {
        0 => (code & (2 * from.sign - 1)).equals(from.sign),
        _ => size.greater(if from.infinity == u32::MAX { from.largest } else { from.infinity }),
    };
    let nan = to.nan | if conversion.has_one_nan { to.sign } else { 0 };
    let number = is_special.select(nan, is_infinite.select(to.overflow, finite));
    let result = has_nan_scale.select(nan, number);
    let places = [from.sign, to.sign].map(u32::ilog2);
    let sign = (code << (31 - places[0]) >> (31 - places[1])) & to.sign;
    result | if to.zero_sign == 0 { result.equals(0).select(0, sign) } else { sign }
}

/// The bits of the f32 with that magnitude.
fn widened(size: Value<'_>, from: Codes) -> Value<'_> {
    let normal = (size << (23 - from.mantissa)) + ((127 - from.bias.cast_unsigned()) << 23);
    let places = Real::Single(size.unary(op::SINGLE_OF_INTEGER));
    let denormal = places * places.of(last_place(from));
    size.greater((1 << from.mantissa) - 1).select(normal, denormal.bits())
}

/// The magnitude that is nearest to that of an f32. It may be beyond the largest.
fn narrowed(size: Value<'_>, to: Codes) -> Value<'_> {
    let dropped = 23 - to.mantissa;
    let rebias = (127 - to.bias.cast_unsigned()) << 23;
    let half = (1_u32 << (dropped - 1)) - 1;
    let normal = (size + half.wrapping_sub(rebias) + (size >> dropped & 1)) >> dropped;
    // In a sum with this, the last place is that of a denormal.
    let rounder = Real::Single(size).of(last_place(to) * f64::from(1 << 23));
    let denormal = (Real::Single(size) + rounder).bits() - rounder.bits();
    size.greater(rebias + (1 << 23)).select(normal, denormal)
}

/// The smallest denormal.
fn last_place(codes: Codes) -> f64 {
    power_of_two(1 - codes.bias - codes.mantissa.cast_signed())
}

/// For any formats, and a magnitude that is not zero.
fn scaled<'g>(size: Value<'g>, power: Value<'g>, from: Codes, to: Codes) -> Value<'g> {
    let one = size.graph.word(1);
    let dropped = 24 - to.mantissa;
    let field = (size >> from.mantissa).with(op::MAX, 1);
    let normal = (size - ((field - 1) << from.mantissa)).unary(op::SINGLE_OF_INTEGER);
    let significand = (normal & 0x7f_ffff | 1 << 23) << 1;
    let rebias = to.bias - (127 + from.bias + from.mantissa.cast_signed());
    let exponent = field + (normal >> 23) + power + rebias.cast_unsigned();

    let shift = (one - exponent).clamp(0, 31 - dropped.cast_signed()) + dropped;
    let places = (significand + (one << (shift - 1)) - 1 + (significand >> shift & 1)) >> shift;
    ((exponent.clamp(1, 256) - 1) << to.mantissa) + places
}
